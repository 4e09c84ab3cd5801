/* Instruction selection, on demand and backwards.
 *
 * The driver visits each instruction after all its users, and has the target select it only if it has an effect or a
 * user asked for its register. So folding an operand, such as an address or a compare, is just not asking for it.
 *
 *     Reg left = select_use(s, inst->args[0]), right = select_use(s, inst->args[1]);
 *     EMIT(s, ((MInst){.op = X86_ADD, .size = 4}), tied(select_def(s, ref)), use(left), use(right));
 *
 * Asking for a register may emit, so ask in statements of their own, in a fixed order. */
#pragma once

#include "mir/call.h"
#include "mir/data.h"

typedef struct ValueState {
    Reg reg;    /* 0 until someone asks; of a floating value, the latest made */
    u32 uses;   /* in the IR */
    u32 epoch;  /* changes with each block and each write to memory; of a floating value, where `reg` serves */
    u32 region; /* changes with each block and each call; of a slot, 1 + its number in the frame */
    bool feeds_phi;
} ValueState;

typedef struct Hoisted {
    Ref ref;
    Reg reg;
    u32 next;
    MInst inst; /* if there is no `ref` */
} Hoisted;

struct Selector {
    Job *job;
    const Function *fn;
    MFunction *machine;
    const Backend *backend;
    const Loops *loops;
    Cpu cpu;
    void *state; /* the target's */
    Placement parameters;
    bool overwrites_parameters; /* on the stack, for a tail call */

    Block block;
    Ref root;          /* the instruction in hand */
    u32 first_emitted; /* for it */
    Loc loc;
    ValueState *values; /* by Ref */
    Block *hoist_to;    /* by LoopId: where its constants go, or 0 */
    u32 *first_hoisted; /* by Block */
    Vec(Hoisted) hoisted;
    Map hoisted_regs;
};

/* Rewrites the IR into the shape that selection needs. */
Changed prepare_for_selection(Job *job);
void delay_increments(Function *fn, const u32 *uses, Arena *scratch);
Changed select_instructions(Job *job);

/* The register that holds a value; its definition will now be selected. */
Reg select_use(Selector *s, Ref ref);
/* The same, but a constant is made right here, for a use that wants it in a fixed register. */
Reg select_use_here(Selector *s, Ref ref);
/* The result of `inst`, which has no other operand and gives the same anywhere: a constant that the IR does not have.
 */
Reg select_invariant(Selector *s, MInst inst, u32 class);
/* Where a result goes. A call that returns a struct has one register per field, numbered upwards from this one. */
Reg select_def(Selector *s, Ref ref);
static inline Reg select_temp(Selector *s, Type type) { return mir_new_reg(s->machine, s->backend->class_of(s, type)); }
/* Makes `reg`, which may just have been computed, the result. */
void select_result(Selector *s, Ref ref, Reg reg);
/* The frame slot of an OP_SLOT. */
u32 select_slot(Selector *s, Ref slot);
static inline MSymbol select_symbol(SymbolId symbol) { return MSYMBOL_OF_MODULE | symbol; }
/* Code may reach it relative to the PC. */
bool select_symbol_is_near(const Selector *s, SymbolId symbol);
/* In read-only data, aligned to the power of two that holds them. */
MSymbol select_bytes(const Selector *s, const void *bytes, u32 size);
/* A label on the bytes of a constant, in the target's byte order, padded with zeros to `size`. */
MSymbol select_constant(const Selector *s, Ref constant, u32 size);

static inline const Inst *select_inst(const Selector *s, Ref ref) { return ir_inst(s->fn, ref); }
static inline bool select_is_wanted(const Selector *s, Ref ref) { return s->values[ref].reg; }
static inline bool select_has_one_use(const Selector *s, Ref ref) { return s->values[ref].uses == 1; }
static inline bool select_is_local(const Selector *s, Ref ref) { return select_inst(s, ref)->block == s->block; }
/* Doing it here, instead of where it stands, does not take it into a loop. */
static inline bool select_is_near(const Selector *s, Ref ref) {
    Block block = select_inst(s, ref)->block;
    return block == s->block || (block && loop_contains(s->loops, loop_at(s->loops, s->block), block));
}
/* It is an `op` that only the instruction in hand needs, so it may as well be done here. */
static inline bool select_is_private(const Selector *s, Ref ref, Op op) {
    return ir_op(s->fn, ref) == op && select_has_one_use(s, ref) && select_is_near(s, ref);
}
/* A constant used here would be made once, before the loop. */
static inline bool select_hoists_constants(const Selector *s) { return s->hoist_to[s->loops->of_block[s->block]]; }

/* A load, with no other user, that would read the same from the instruction in hand. */
static inline bool select_can_fold_load(const Selector *s, Ref ref) {
    return select_inst(s, ref)->op == OP_LOAD && select_has_one_use(s, ref) && !select_is_wanted(s, ref) &&
           s->values[ref].epoch == s->values[s->root].epoch;
}

/* Which operand of this sum or difference of floats is a product that may be fused with it, or -1. */
static inline int select_fusable_product(const Selector *s, const Inst *sum) {
    for (int side = 0; side < 2 && sum->flags & FLAG_CONTRACT; side++)
        if (select_is_private(s, sum->args[side], OP_FMUL) && select_inst(s, sum->args[side])->flags & FLAG_CONTRACT)
            return side;
    return -1;
}

/* Whether to compute this part of an address in the access, and not once in a register. */
bool select_should_fold_into_address(const Selector *s, Ref ref);
/* Whether this i1 is a compare or an overflow test that is better done again here than kept in a register. */
bool select_should_repeat_compare(const Selector *s, Ref ref, u32 immediate_bits);
/* Whether a two-address select should overwrite `arm`, as one that is not needed afterwards, rather than `other`. */
bool select_prefers_overwriting(const Selector *s, Ref arm, Ref other);

static inline MOperand use(Reg reg) { return (MOperand){reg, NO_UNIT, ROLE_USE, 0}; }
static inline MOperand use_or_memory(Reg reg) { return (MOperand){reg, NO_UNIT, ROLE_OR_MEMORY, 0}; }
static inline MOperand use_in(Reg reg, Unit unit) { return (MOperand){reg, unit, ROLE_FIXED, 0}; }
static inline MOperand def(Reg reg) { return (MOperand){reg, NO_UNIT, ROLE_DEF, 0}; }
static inline MOperand def_in(Reg reg, Unit unit) { return (MOperand){reg, unit, ROLE_DEF | ROLE_FIXED, 0}; }
static inline MOperand tied(Reg reg) { return (MOperand){reg, NO_UNIT, ROLE_DEF | ROLE_TIED, 0}; }
static inline MOperand early(MOperand definition) {
    definition.role |= ROLE_EARLY;
    return definition;
}

static inline void select_emit(Selector *s, MInst inst, const MOperand *operands, u32 count) {
    MFunction *machine = s->machine;
    inst.first = machine->operands.count;
    inst.count = count;
    inst.loc = s->loc;
    vec_reserve(&machine->arena, &machine->operands, count);
    for (u32 i = 0; i < count; i++) machine->operands.items[machine->operands.count++] = operands[i];
    vec_push(&machine->arena, &machine->insts, inst);
}

/* Two arguments: the operands as an array, and their count. */
#define OPERANDS(...) (const MOperand[]){__VA_ARGS__}, sizeof((const MOperand[]){__VA_ARGS__}) / sizeof(MOperand)
#define EMIT(s, inst, ...) select_emit(s, inst, OPERANDS(__VA_ARGS__))

/* Adds an operand to the instruction emitted last. */
static inline void select_add_operand(Selector *s, MOperand operand) {
    vec_push(&s->machine->arena, &s->machine->operands, operand);
    vec_last(&s->machine->insts).count++;
}

static inline void select_copy(Selector *s, Reg to, Reg from) { EMIT(s, (MInst){.op = MOP_COPY}, def(to), use(from)); }

/* Those that leave the block. Also removes the phis of a successor that has no other predecessor. */
void split_critical_edges(Function *fn, Block block);
