/* What the two halves of the program generator share. Values are the text that names them. */
#pragma once

#include "base/buffer.h"
#include "ir/type.h"
#include "test.h"

enum { MAX_VARIABLES = 40, MAX_RECENT = 12, MAX_COUNTERS = 4, MAX_HELPERS = 5, MAX_PARAMS = 14, MAX_PALETTE = 8 };
enum { MEMORY_BYTES = 512, WIDEST_ACCESS = 64, MAX_TRIPS = 20, SMALL_SLOT_BYTES = 32 };

typedef struct Value {
    Type type;
    const char *text;
} Value;

typedef struct Helper {
    Type result, params[MAX_PARAMS];
    u32 count;
    u64 cost;
} Helper;

/* The values that may be used at a point, all of which dominate it. */
typedef struct Visible {
    Value variables[MAX_VARIABLES];
    Value recent[MAX_RECENT];
    Value counters[MAX_COUNTERS]; /* of the loops around; from 0 to MAX_TRIPS */
    u32 recent_count, counter_count;
    u32 block;
} Visible;

typedef struct Generator {
    Arena *arena;
    Types types;
    u64 random;
    Buffer *out;
    Type palette[MAX_PALETTE]; /* the types that this program favours */
    u32 palette_count;
    Helper helpers[MAX_HELPERS];
    u32 helper_count;

    Visible visible;
    u32 variable_count, names;
    u64 cost, weight; /* instructions run by the function at most, and how often the next one is */
} Generator;

static inline u32 below(Generator *g, u32 limit) { return (u32)(test_random(&g->random) % limit); }
static inline bool one_in(Generator *g, u32 count) { return below(g, count) == 0; }
#define PICK(g, array) ((array)[below(g, COUNT_OF(array))])
static inline const TypeInfo *info_of(const Generator *g, Type type) { return type_info(&g->types, type); }
static inline const char *name_of(const Generator *g, Type type) { return type_name(&g->types, type, g->arena); }

/* Writes a line. `%T` takes a Type, `%v` a Value, `%V` the same with its type, `%s` a string and `%d` an int. */
void line(Generator *g, const char *format, ...);
/* The same, for an instruction with a result. */
Value emit(Generator *g, Type type, const char *format, ...);

Value constant(Generator *g, Type type, i64 value);
Value expression(Generator *g, Type type, u32 depth);
Value convert(Generator *g, Value value, Type type);
/* An i64 that depends on all of the value. */
Value digest(Generator *g, Value value);
/* With NaNs made 0, since their bits are left open. */
Value without_nan(Generator *g, Value value);
/* Whether each of its bits in memory is defined, and any bits there are a value. */
bool is_plain_in_memory(const Generator *g, Type type);
Value address(Generator *g, Type type);
