/* What the parts of the interpreter share.
 *
 * A value is a run of words. Each scalar in it, a `Lane`, is a word that says whether it is poison and then its bits,
 * zero-extended; a vector's lanes and an aggregate's members follow one another. */
#pragma once

#include "interp/interp.h"

typedef struct Lane {
    u64 is_poison;
    u64 bits[];
} Lane;

typedef struct Plan Plan;
typedef struct Callback Callback;

/* What is known of a symbol; all of it is found on first use. */
typedef struct Entity {
    void *address;
    Plan *plan;
} Entity;

enum { TEMPORARIES = 4, TEMPORARY_WORDS = 2 * MAX_INT_BITS / 64 + 1 };

struct Interp {
    Module *module;
    InterpOptions options;
    Arena stack, heap;
    Entity *entities;
    U32Vec value_words;   /* by type, or 0 */
    U32Vec uninitialized; /* variables that have an address but no contents yet */
    Map functions;        /* by address */
    Map poisoned;         /* by address / 32, a bit per byte */
    Callback *callbacks;
    U32Vec exit_handlers;
    u64 *temporaries[TEMPORARIES];
    u64 steps;
    u32 native_depth;
    Loc loc; /* of the instruction at hand */
    bool has_exited;
    int exit_status;
};

#define interp_fail(interp, status, ...) ir_fail((interp)->module, status, (interp)->loc, __VA_ARGS__)
#define interp_undefined(interp, what) interp_fail(interp, STATUS_INVALID, "undefined behaviour: %s", what)

static inline const TypeInfo *interp_type(const Interp *interp, Type type) {
    return type_info(&interp->module->types, type);
}
static inline u32 lane_count(const Interp *interp, const TypeInfo *info) {
    return (u32)info->count * (info->scalable ? interp->options.vscale : 1);
}
static inline u64 bytes_of(const Interp *interp, Size size) {
    return (u64)(size.fixed + size.scaled * interp->options.vscale);
}
static inline Lane *lane_at(const void *value, const TypeInfo *info, u64 index) {
    return (Lane *)((u64 *)value + index * (1 + ir_lane_words(info)));
}
static inline void *lane_pointer(const Lane *lane) {
    return (void *)(uintptr_t)lane->bits[0]; /* NOLINT(performance-no-int-to-ptr) */
}
static inline void lane_set(Lane *lane, u64 bits) { lane->is_poison = false, lane->bits[0] = bits; }

/* An instruction with its operands' values and types. */
typedef struct Operation {
    const Inst *inst;
    const TypeInfo *info, *infos[3];
    Lane *result;
    const Lane *operands[3]; /* unused ones are null */
    Words words;
    const Lane *const *fields; /* of OP_STORE_FIELDS, whose `info` is theirs */
} Operation;

/* integers.c and floats.c: one lane, with no operand poison. They return false to give poison. */
bool evaluate_integer_lane(Interp *interp, const Operation *op);
bool evaluate_float_lane(Interp *interp, const Operation *op);

/* values.c */
u32 value_words(Interp *interp, Type type);
/* Sets each lane to zero or to poison. */
void value_clear(Interp *interp, Type type, Lane *value, bool is_poison);
bool value_has_poison(Interp *interp, Type type, const Lane *value);
/* Between lanes and the bits of one integer as long as them all, as a bitcast has it. */
void value_to_bits(const Interp *interp, const TypeInfo *info, const Lane *value, u64 *bits, u64 *poison);
void value_from_bits(const Interp *interp, const TypeInfo *info, Lane *value, const u64 *bits, const u64 *poison);
void evaluate_pure(Interp *interp, const Operation *op);

/* memory.c */
void *allocate_zeroed(Arena *arena, u64 size, u32 align_log2);
void memory_load(Interp *interp, Type type, Lane *value, const u8 *from);
void memory_store(Interp *interp, Type type, const Lane *value, u8 *to);
void memory_copy(Interp *interp, u8 *to, const u8 *from, u64 size);
/* Loads, stores, copies and atomics. */
void evaluate_access(Interp *interp, const Operation *op);
/* Fills in a `va_list` that has used up its registers. */
void start_va_list(Interp *interp, u8 *list, const u8 *arguments);
/* On the stack, as the platform lays out the extra arguments that miss its registers. */
u8 *spill_extra_arguments(Interp *interp, const Signature *call, u32 first, const Lane *const *arguments);

/* native.c */
void call_native(Interp *interp, void *code, const Signature *call, const Lane *const *arguments, Lane *result);
void *make_callback(Interp *interp, SymbolId function);
void free_callbacks(Interp *interp);

/* execute.c: the arguments may be more than the function's own parameters. */
void execute(Interp *interp, SymbolId function, const Signature *call, const Lane *const *arguments, Lane *result);

/* interp.c: the same with arguments and result as in memory. Says whether the result is free of poison. */
bool execute_from_memory(Interp *interp, SymbolId function, const void *const *arguments, u64 poison, void *result);
/* Stands in for the library functions that must not be native; false for any other. */
bool intercept_call(Interp *interp, const Symbol *callee, const Signature *call, const Lane *const *arguments);
