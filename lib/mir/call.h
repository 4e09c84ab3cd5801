/* Calls, parameters and returns, for any convention that a Backend can describe. */
#pragma once

#include "mir/backend.h"

/* With neither a unit nor a place on the stack, the value is the target's to move. */
typedef struct Location {
    Unit unit;
    bool on_stack;
    i32 offset; /* from the start of the stack arguments */
} Location;

struct Placement {
    Location *locations; /* one per parameter, or per part of the result */
    u32 count;
    u32 stack_size, stack_align;
    u32 used[4]; /* the convention's own counts of registers taken */
};

static inline Location in_unit(u32 unit) { return (Location){.unit = (Unit)unit}; }
/* The next place on the stack. */
Location place_on_stack(const Selector *s, Placement *placement, u64 size, u64 alignment);
Placement place_arguments(const Selector *s, const Signature *signature);
Placement place_results(const Selector *s, const Signature *signature);
/* A result has no part if it is void, one per field if it is a struct, and else one. */
Type result_part(const Selector *s, const Signature *signature, u32 index);

typedef struct Call {
    const Signature *signature;
    Placement arguments, results;
    Reg *regs; /* of the arguments that go in units */
    bool is_tail;
} Call;

/* Such a return is not selected: the call ends the function by a jump. */
bool return_follows_tail_call(const Selector *s, Ref ret);
/* Stores the stack arguments and readies the others. */
Call call_begin(Selector *s, Ref ref);
/* Emits `inst` with the results, the arguments, and last the target's own operands, such as the callee. */
void call_finish(Selector *s, Ref ref, const Call *call, MInst inst, const MOperand *own, u32 own_count);

/* Emits MOP_ENTRY with the parameters in use and the target's own definitions, then loads those on the stack. */
void select_parameters(Selector *s, const MOperand *own, u32 own_count);
/* Emits `inst` with the results that go in units. */
void select_return(Selector *s, Ref ref, const Placement *results, MInst inst);
