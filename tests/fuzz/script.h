/* The builder fuzzer reads its input as a script of choices. A module keeps its first error, so nearly every call must
 * be right for the back ends to see anything: operands are picked by type, and one choice in many is wrong on purpose.
 */
#pragma once

#include "fuzz.h"

enum { MOST_VALUES = 64, MOST_VARIABLES = 8, MOST_BLOCKS = 6, MOST_SYMBOLS = 8, MOST_PARAMS = 12 };

typedef struct Script {
    Str input;
    size_t at;
    Machinery machine;
    bool may_misuse;
    cg_module *module;
    cg_symbol *functions[MOST_SYMBOLS], *globals[MOST_SYMBOLS];
    u32 function_count, global_count;

    cg_builder *b;
    cg_value *values[MOST_VALUES]; /* that dominate the builder's place */
    u32 value_count;
    cg_value *stale; /* of an earlier block or function */
    cg_variable *variables[MOST_VARIABLES];
    cg_type *variable_types[MOST_VARIABLES];
    u32 variable_count;
} Script;

/* 0 once the input has run out. */
static inline u32 choose(Script *s, size_t count) {
    return s->at < s->input.length && count ? (u32)((u8)s->input.data[s->at++] % count) : 0;
}
static inline bool misuses(Script *s) { return s->may_misuse && choose(s, 64) == 1; }
#define ONE_OF(s, array) ((array)[choose(s, COUNT_OF(array))])

i64 script_number(Script *s);
cg_type *script_int(Script *s);
cg_type *script_type(Script *s);
cg_value *script_value(Script *s, cg_type *type);
cg_value *script_pointer(Script *s);
void script_keep(Script *s, cg_value *value);
/* Builds one instruction that is no call and no terminator. */
cg_value *script_instruction(Script *s);
