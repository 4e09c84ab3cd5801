/* Whether two accesses can touch the same memory: by their offsets from one base, by the objects that they point into,
 * by whether a local object's address escapes, and by their types. A query takes constant time, after at most one walk
 * over the function.
 *
 * Answers compare the pointers as they are at one moment. Across the rounds of a loop they hold when at least one of
 * the two pointers is invariant. Instructions may be added and replaced between queries. */
#pragma once

#include "ir/function.h"

#define UNKNOWN_SIZE INT64_MAX

/* The `size` bytes at base + index + offset. */
typedef struct Location {
    Ref base, index; /* the index may be 0 */
    i64 offset, size;
    u32 tag;
} Location;

typedef struct Aliasing {
    const Function *fn;
    Arena *arena;
    /* Found on demand, for the values before `count`. */
    u32 count;
    Ref *groups;  /* of phis and selects that feed one another, as a union-find forest */
    Ref *sources; /* by a group's leader: the one object that it points into, or the leader itself */
    u64 *escaped;
} Aliasing;

static inline Aliasing aliasing_make(const Function *fn, Arena *arena) { return (Aliasing){.fn = fn, .arena = arena}; }

/* What both a call and the function that it names say of an argument, as PARAM_ flags. */
u32 argument_flags(const Function *fn, Ref call, u32 index);
/* An access that has a location, and is neither volatile nor atomic. */
bool is_plain_access(const Inst *inst);

Location location_at(const Function *fn, Ref pointer, i64 size, u32 tag);
/* Where the first operand points, for a load or a store, masked or not, a memset, a memcpy or a memmove. */
Location location_of(const Function *fn, Ref access);
/* What a memcpy or a memmove reads. */
Location location_copied_by(const Function *fn, Ref copy);

static inline bool locations_share_base(const Location *a, const Location *b) {
    return a->base == b->base && a->index == b->index;
}

static inline bool location_covers(const Location *outer, const Location *inner) {
    return locations_share_base(outer, inner) && outer->size != UNKNOWN_SIZE && inner->size <= outer->size &&
           (u64)inner->offset - (u64)outer->offset <= (u64)(outer->size - inner->size);
}

/* It lies inside a slot or a variable, so a load from it cannot trap. */
bool location_is_dereferenceable(const Function *fn, const Location *location);

/* The value that a pointer was derived from by arithmetic, phis and selects; 0 if it could be any. */
Ref alias_object(Aliasing *aliasing, Ref pointer);
/* Whether the function may let a pointer into the object out of sight, as by storing or returning it. */
bool alias_escapes(Aliasing *aliasing, Ref object);
/* A slot, a fresh allocation or a noalias parameter whose address no other code can have kept. */
bool alias_is_private(Aliasing *aliasing, Ref object);

bool may_alias(Aliasing *aliasing, const Location *a, const Location *b);
/* For any instruction. One that orders memory reads and writes all that is not private. */
bool may_write(Aliasing *aliasing, Ref ref, const Location *location);
bool may_read(Aliasing *aliasing, Ref ref, const Location *location);
