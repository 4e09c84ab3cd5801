/* Between the API's words and the IR's: handles and numbers, public enums and internal ones.
 *
 * `owner` is the handle that the call was made on. An argument that is null, of another kind, foreign to the owner or
 * out of date fails the call, in words that use `what`. */
#pragma once

#include "api/api.h"

_Noreturn void handle_refuse(const void *owner, const void *handle, HandleKind kind, const char *what) COLD;

static inline u32 handle_id(const void *owner, const void *handle, HandleKind kind, const char *what) {
    const Handle *own = owner, *given = handle;
    bool is_right = given && given->kind == kind && given->module == own->module;
    if (is_right && kind >= HANDLE_BUILDER)
        is_right = given->builder == own->builder && given->builder->generation == own->module->generation;
    if (UNLIKELY(!is_right)) handle_refuse(owner, handle, kind, what);
    return given->id;
}

/* The one handle for this id, or null for 0. */
void *handle_for(const void *owner, HandleKind kind, u32 id);
/* Fails unless there is an array, or no need for one. */
void require_array(const void *owner, const void *array, size_t count, const char *what);

static inline Module *ir_of(const void *handle) { return &module_of(handle)->ir; }
static inline Types *types_of(const void *handle) { return &ir_of(handle)->types; }
static inline Arena *scratch_of(const void *handle) { return &module_of(handle)->scratch; }
static inline const char *name_of_type(const void *owner, Type type) {
    return type_name(types_of(owner), type, scratch_of(owner));
}

static inline Type type_in(const void *owner, const cg_type *type, const char *what) {
    return handle_id(owner, type, HANDLE_TYPE, what);
}

static inline SignatureId signature_in(const void *owner, const cg_signature *signature) {
    return handle_id(owner, signature, HANDLE_SIGNATURE, "the signature");
}

#define ANY_SYMBOL SYMBOL_REMOVED /* as a kind to ask for */
SymbolId symbol_in(const void *owner, const cg_symbol *symbol, SymbolKind kind, const char *what);

static inline cg_type *type_handle(const void *owner, Type type) { return handle_for(owner, HANDLE_TYPE, type); }
static inline cg_symbol *symbol_handle(const void *owner, SymbolId id) { return handle_for(owner, HANDLE_SYMBOL, id); }

/* Gives a further result to a caller who wants it. */
#define GIVE(pointer, value) ((pointer) ? (void)(*(pointer) = (value)) : (void)0)

u8 alignment_in(const void *owner, u64 alignment);

/* The internal value for each public one, or for each public bit by its position. */
typedef struct Mapping {
    const char *name;
    const u32 *inner;
    u32 count;
} Mapping;

#define MAPPING(name, ...) {name, (const u32[]){__VA_ARGS__}, COUNT_OF(((const u32[]){__VA_ARGS__}))}

u32 enum_in(const void *owner, const Mapping *mapping, u32 outer);
u32 enum_out(const Mapping *mapping, u32 inner);
u32 bits_in(const void *owner, const Mapping *mapping, u32 outer);
u32 bits_out(const Mapping *mapping, u32 inner);

extern const Mapping function_attributes;
