/* Machine IR: a target's instructions over virtual registers, on the blocks and edges of the IR function.
 *
 * Selection leaves SSA with no critical edge, so a predecessor of a block with phis has one successor. Allocation gives
 * every operand a unit, removes the phis, and adds only MOP_COPY, MOP_SPILL, MOP_RELOAD and repeats of instructions
 * marked MI_REPEATABLE. None of those changes the condition flags, so flags need no modelling. */
#pragma once

#include "mir/registers.h"
#include "pass/pass.h"

typedef u32 Reg; /* 0 means none */

/* Each target numbers its own from MOP_FIRST_OWN. */
enum {
    MOP_NONE,    /* emits nothing; may use and define registers */
    MOP_ENTRY,   /* defines the parameters that arrive in registers */
    MOP_PHI,     /* result, then one use per predecessor, where register 0 stands for any value */
    MOP_UNDEF,   /* defines its operand as anything */
    MOP_COPY,    /* to, from, in one bank; after allocation `variant` is the class to move, and the units differ */
    MOP_SPILL,   /* from; `variant` is the class, and the anchor is the slot */
    MOP_RELOAD,  /* to; the same */
    MOP_SPLIT,   /* fields, which may be unused, then the tuple; gone after allocation */
    MOP_COLLECT, /* the tuple, then fields, of which any may be left out; gone after allocation */
    MOP_JUMP,
    MOP_INVOKE, /* a jump to successor 0; successor 1 goes on from just after the last call of the block */
    MOP_UNREACHABLE,
    MOP_FIRST_OWN,
};

/* An instruction reads its uses, then suffers its clobbers, then writes its definitions. */
enum {
    ROLE_USE = 0,
    ROLE_DEF = 1 << 0,
    ROLE_EARLY = 1 << 1,     /* a definition or a temporary that shares its unit with no use */
    ROLE_TIED = 1 << 2,      /* a definition, at operand 0, in the unit of operand 1 */
    ROLE_FIXED = 1 << 3,     /* `unit` is given; one register may be used in several */
    ROLE_OR_MEMORY = 1 << 4, /* a use that may stay spilled: its unit becomes NO_UNIT, and the anchor its slot */
    ROLE_LATE = 1 << 5,      /* a use that shares its unit with no definition and no clobber */
};

typedef struct MOperand {
    Reg reg;
    Unit unit;
    u8 role;
    u8 part; /* for a field of MOP_SPLIT or MOP_COLLECT: its first unit within the tuple */
} MOperand;

enum {
    MI_REPEATABLE = 1 << 0, /* has one operand, a definition, and gives the same value anywhere */
    MI_COMMUTES = 1 << 1,   /* the registers of operands 1 and 2 may be exchanged, to suit ROLE_TIED */
    MI_BRANCH = 1 << 2,     /* goes to successor 0 if its condition holds, and else to successor 1 */
    MI_CALL = 1 << 3,
    MI_RETURN = 1 << 4,   /* leaves the function, so the frame is undone before it */
    MI_HAS_BASE = 1 << 5, /* the address has these registers, which are the last operands, in this order */
    MI_HAS_INDEX = 1 << 6,
    MI_TAIL_CALL = 1 << 7, /* with MI_RETURN */
};

/* What an address starts from, besides its registers and its offset. */
typedef enum AnchorKind {
    ANCHOR_NONE,     /* the instruction has no address */
    ANCHOR_ABSOLUTE, /* nothing */
    ANCHOR_SLOT,
    ANCHOR_INCOMING, /* the stack arguments of this function */
    ANCHOR_OUTGOING, /* those of its calls */
    ANCHOR_SYMBOL,   /* an MSymbol */
    ANCHOR_GOT,      /* that symbol's entry in the global offset table */
} AnchorKind;

/* An anchor that names a symbol of the module or one of the function's constants. Emission begins by making each an
 * ImageSymbolId, so that selection and allocation change nothing outside their function. */
typedef u32 MSymbol;
#define MSYMBOL_OF_MODULE 0x80000000U
#define MSYMBOL_OF_CONSTANT 0xc0000000U

typedef struct MInst {
    u16 op;
    u8 size, variant; /* the target's to use; usually bytes operated on, and a condition */
    u8 flags, clobbers;
    u8 anchor_kind, scale_log2 : 7;
    bool is_commuted : 1; /* set by allocation */
    u32 first, count;     /* in `MFunction.operands` */
    i64 immediate;
    u32 anchor;
    i32 offset;
    u32 extra; /* the target's to use */
    Loc loc;
} MInst;

typedef struct MBlock {
    u32 first, count; /* in `MFunction.insts`; phis first, and last the one terminator */
} MBlock;

typedef struct Slot {
    Size size;
    u8 align_log2;
    Size offset; /* from the start of the locals, once the frame is laid out */
} Slot;

struct MFunction {
    Arena arena;
    const Registers *registers;
    UnitSet reserved;     /* never allocated, though an operand may be fixed there */
    UnitSet callee_saved; /* the first use of one costs a save and a restore */
    Vec(MInst) insts;     /* block after block, in `Loops.order` */
    Vec(MOperand) operands;
    MBlock *blocks;  /* by Block */
    Vec(u8) classes; /* by Reg */
    Vec(Slot) slots;
    Vec(Str) constants;
    u32 outgoing_size, outgoing_align; /* of the stack arguments of its calls */
    bool has_calls;
    bool returns_twice; /* calls setjmp or its like, so no two values share a spill slot */
    bool needs_frame_pointer;
    bool moves_stack; /* has dynamic allocas */
    UnitSet written;  /* set by allocation: the units that a definition was given */
};

static inline MOperand *mir_operands(const MFunction *machine, const MInst *inst) {
    return machine->operands.items + inst->first;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define mir_each_operand(operand, machine, inst)                                                                       \
    for (MOperand *operand = mir_operands(machine, inst), *end_##operand = operand + (inst)->count;                    \
         operand < end_##operand; operand++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline bool mir_is_def(const MOperand *operand) { return operand->role & (ROLE_DEF | ROLE_EARLY | ROLE_TIED); }

static inline const RegClass *mir_class(const MFunction *machine, Reg reg) {
    return &machine->registers->classes[machine->classes.items[reg]];
}

static inline Reg mir_new_reg(MFunction *machine, u32 class) {
    vec_push(&machine->arena, &machine->classes, (u8) class);
    return machine->classes.count - 1;
}

static inline u32 mir_new_slot(MFunction *machine, Size size, u32 align_log2) {
    vec_push(&machine->arena, &machine->slots, (Slot){.size = size, .align_log2 = (u8)align_log2});
    return machine->slots.count - 1;
}

/* The call that a block's MOP_INVOKE is about, or null if it has another terminator. */
static inline const MInst *mir_invoked_call(const MFunction *machine, Block block) {
    const MInst *first = machine->insts.items + machine->blocks[block].first;
    const MInst *inst = first + machine->blocks[block].count - 1;
    if (LIKELY(inst->op != MOP_INVOKE)) return NULL;
    while (inst > first && !(inst->flags & MI_CALL)) inst--;
    ENSURE(machine->arena.env, inst->flags & MI_CALL, "an invoke has its call in its block");
    return inst;
}
