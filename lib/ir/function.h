/* A function's body: SSA over a control-flow graph.
 *
 * Every value is an `Inst` in one array, named by its index. Parameters, constants, symbols and stack slots float in no
 * block; the others are linked into theirs, phis first and a terminator last. There are no use lists: a replaced value
 * forwards to its replacement, and `ir_resolve_forwards` clears that up between passes.
 *
 * The arrays move when they grow, so an `Inst *`, a `BlockInfo *` or a `Refs` is dead once anything has been built,
 * a constant included. Keep the `Ref`, or a copy of the `Inst`. */
#pragma once

#include "ir/module.h"
#include "ir/opcodes.h"

typedef u32 Ref, Block; /* 0 means none */
enum { ENTRY_BLOCK = 1 };

typedef struct Inst {
    u8 op;
    union {
        u8 variant; /* any of the following */
        u8 predicate, align_log2, rounding, math, tail, loop_hints;
        u8 combiner; /* an Op */
    };
    u16 flags;
    Type type; /* TYPE_VOID when there is no result */
    union {
        Ref args[3]; /* unused ones are 0 */
        struct {
            u32 first, count, capacity;
        } list; /* MANY operands, in `Function.operands` */
    };
    union {
        u32 detail; /* any of the following */
        u32 index, alias_tag, likelihood, words;
        SymbolId symbol;
        SignatureId signature;
        Atomic atomic;
    };
    Block block;
    Ref previous, next;
    Loc loc;
} Inst;

/* One end of an edge: the block at the other end, and the edge's position in that block's opposite list.
 * Two edges may join the same blocks, with different values for a phi. */
typedef struct Edge {
    Block block;
    u32 index;
} Edge;

typedef Vec(Edge) Edges;

typedef struct BlockInfo {
    Ref first, last; /* a block with no instructions has been removed */
    Edges preds, succs;
} BlockInfo;

struct Function {
    Module *module;
    SymbolId symbol;
    SignatureId signature;
    Arena arena;
    Vec(Inst) insts; /* parameter i is value i + 1 */
    Vec(BlockInfo) blocks;
    Vec(Ref) operands, slots; /* a removed slot stays listed, as OP_NONE or OP_FORWARD */
    Vec(u64) words;
    Index constants;
    bool has_forwards;
};

typedef struct Refs {
    Ref *items;
    u32 count;
} Refs;

typedef struct Words {
    const u64 *items;
    u32 count;
} Words;

/* With its parameters and an empty entry block, which never has a predecessor. The counts are guesses, or 0. */
void ir_function_init(Function *fn, Module *module, SymbolId symbol, SignatureId signature, u32 insts, u32 blocks);
/* Gives a function symbol an empty body. */
Function *ir_define_function(Module *module, SymbolId symbol, u32 insts, u32 blocks);
/* The values of all functions. */
u64 ir_module_size(const Module *module);
/* Copies `fn` as it is into one new allocation that leaves little room to spare. */
void ir_function_pack(Function *packed, const Function *fn);
/* Packing such a one would gain nothing: its arrays leave no old copies behind. */
static inline bool ir_function_is_huge(const Function *fn) {
    return fn->insts.count >= ARENA_LARGE_TABLE / sizeof(Inst);
}
static inline void ir_function_free(Function *fn) { arena_clear(&fn->arena); }

static inline Inst *ir_inst(const Function *fn, Ref ref) { return &fn->insts.items[ref]; }
static inline BlockInfo *ir_block(const Function *fn, Block block) { return &fn->blocks.items[block]; }
static inline Op ir_op(const Function *fn, Ref ref) { return ir_inst(fn, ref)->op; }
static inline Type ir_type(const Function *fn, Ref ref) { return ir_inst(fn, ref)->type; }
static inline const TypeInfo *ir_info(const Function *fn, Type type) { return type_info(&fn->module->types, type); }
static inline const TypeInfo *ir_info_of(const Function *fn, Ref ref) { return ir_info(fn, ir_type(fn, ref)); }
static inline u32 ir_bits(const Function *fn, Ref ref) { return ir_info_of(fn, ref)->bits; }
static inline Symbol *ir_own_symbol(const Function *fn) { return ir_symbol(fn->module, fn->symbol); }
static inline Ref ir_param(u32 index) { return index + 1; }
static inline Ref ir_terminator(const Function *fn, Block block) { return ir_block(fn, block)->last; }
static inline Block ir_succ(const Function *fn, Block block, u32 i) {
    return ir_block(fn, block)->succs.items[i].block;
}
static inline Block ir_pred(const Function *fn, Block block, u32 i) {
    return ir_block(fn, block)->preds.items[i].block;
}

/* As stored, so some may forward. */
static inline Refs ir_operands(const Function *fn, const Inst *inst) {
    u32 count = op_infos[inst->op].operands;
    if (count != MANY) return (Refs){(Ref *)inst->args, count};
    return (Refs){inst->list.count ? fn->operands.items + inst->list.first : (Ref *)inst->args, inst->list.count};
}

static inline Ref ir_resolve(const Function *fn, Ref ref) {
    while (UNLIKELY(ir_op(fn, ref) == OP_FORWARD)) ref = ir_inst(fn, ref)->args[0];
    return ref;
}

/* An operand, never one that forwards. */
static inline Ref ir_arg(const Function *fn, Ref ref, u32 index) {
    return ir_resolve(fn, ir_operands(fn, ir_inst(fn, ref)).items[index]);
}

static inline void ir_set_arg(Function *fn, Ref ref, u32 index, Ref value) {
    ir_operands(fn, ir_inst(fn, ref)).items[index] = value;
}

/* The instruction in hand may be removed or moved, and what is inserted beside it is not visited. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define ir_each_inst(ref, fn, block)                                                                                   \
    for (Ref ref = ir_block(fn, block)->first, after_##ref; ref && (after_##ref = ir_inst(fn, ref)->next, true);       \
         ref = after_##ref)
#define ir_each_inst_reverse(ref, fn, block)                                                                           \
    for (Ref ref = ir_block(fn, block)->last, after_##ref; ref && (after_##ref = ir_inst(fn, ref)->previous, true);    \
         ref = after_##ref)
#define ir_each_phi(ref, fn, block)                                                                                    \
    for (Ref ref = ir_block(fn, block)->first, after_##ref;                                                            \
         ir_op(fn, ref) == OP_PHI && (after_##ref = ir_inst(fn, ref)->next, true); ref = after_##ref)
#define ir_each_block(block, fn)                                                                                       \
    for (Block block = ENTRY_BLOCK; block < (fn)->blocks.count; block++)                                               \
        if (!ir_block(fn, block)->first) {                                                                             \
        } else
/* `operand` is a `Ref *`; nothing may be built in the loop. */
#define ir_each_operand(operand, fn, inst)                                                                             \
    for (Ref *operand = ir_operands(fn, inst).items, *end_##operand = operand + ir_operands(fn, inst).count;           \
         operand < end_##operand; operand++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Adds a value that stands in no block yet. */
static inline Ref ir_new_inst(Function *fn, const Inst *inst) {
    vec_push(&fn->arena, &fn->insts, *inst);
    return fn->insts.count - 1;
}

/* Gives an instruction of MANY operands these, or zeros if `operands` is null. They may be another's. */
void ir_set_operands(Function *fn, Inst *inst, const Ref *operands, u32 count);
void ir_append_operand(Function *fn, Ref ref, Ref operand);
/* For `Inst.words`. They must not be the function's own. */
u32 ir_add_words(Function *fn, const u64 *words, u32 count);

static inline Words ir_words(const Function *fn, const Inst *inst) {
    return (Words){fn->words.items + inst->words + 1, (u32)fn->words.items[inst->words]};
}

/* Before `before`, or at the end if that is 0. */
static inline void ir_link(Function *fn, Ref ref, Block block, Ref before) {
    BlockInfo *info = ir_block(fn, block);
    Inst *inst = ir_inst(fn, ref);
    Ref *backward = before ? &ir_inst(fn, before)->previous : &info->last;
    inst->block = block;
    inst->next = before;
    inst->previous = *backward;
    *(inst->previous ? &ir_inst(fn, inst->previous)->next : &info->first) = ref;
    *backward = ref;
}

void ir_unlink(Function *fn, Ref ref);
void ir_move(Function *fn, Ref ref, Block block, Ref before);
/* Nothing may use it any longer. Not for a terminator; see cfg.h. */
void ir_remove(Function *fn, Ref ref);
/* Removes `old`; its users get `replacement`. */
void ir_replace(Function *fn, Ref old, Ref replacement);
void ir_resolve_forwards(Function *fn);
/* Gives the users of each parameter `values[parameter]` instead, unless that is 0. */
void ir_substitute_parameters(Function *fn, const Ref *values);
Ref ir_first_non_phi(const Function *fn, Block block);
/* How often each value is an operand, by Ref. Forwards must be resolved. */
u32 *ir_count_uses(const Function *fn, Arena *arena);

/* Constants are interned, so equal ones are the same Ref. `bits` is cut to the width of the type. */
Ref ir_const(Function *fn, Type type, u64 bits);
/* Sign-extended to any width. */
Ref ir_const_signed(Function *fn, Type type, i64 value);
/* Any scalar or fixed vector, from `ir_lane_words` words per lane with no stray bits; OP_CONST if that can hold it.
 * A scalable vector takes one lane. */
Ref ir_const_words(Function *fn, Type type, const u64 *words);
Ref ir_poison(Function *fn, Type type);
Ref ir_undef(Function *fn, Type type);
Ref ir_symbol_address(Function *fn, SymbolId symbol);
Ref ir_new_slot(Function *fn, Size size, u32 align_log2);

static inline u32 ir_lane_words(const TypeInfo *info) { return (info->bits + 63) / 64; }
static inline bool ir_is_const(const Function *fn, Ref ref) { return ir_op(fn, ref) == OP_CONST; }
static inline u64 inst_const_bits(const Inst *inst) { return (u64)inst->args[1] << 32 | inst->args[0]; }
/* Zero-extended, which matters for types of more than 64 bits. */
static inline u64 ir_const_bits(const Function *fn, Ref ref) { return inst_const_bits(ir_inst(fn, ref)); }
static inline i64 ir_const_value(const Function *fn, Ref ref) {
    return sign_extend(ir_const_bits(fn, ref), ir_bits(fn, ref));
}
static inline bool ir_is_const_bits(const Function *fn, Ref ref, u64 bits) {
    return ir_is_const(fn, ref) && ir_const_bits(fn, ref) == bits;
}
/* One word of one lane of an OP_CONST or an OP_WIDE. */
u64 ir_const_word(const Function *fn, Ref ref, u32 lane, u32 word);
static inline Size ir_slot_size(const Inst *slot) { return (Size){(i64)inst_const_bits(slot), slot->args[2]}; }

typedef struct Case {
    u64 value; /* zero-extended */
    u64 succ;
} Case;

typedef struct Cases {
    const Case *items;
    u32 count;
} Cases;

static inline Cases ir_cases(const Function *fn, const Inst *inst) {
    Words words = ir_words(fn, inst);
    return (Cases){(const Case *)words.items, words.count / 2};
}

/* The symbol that a call names, or 0 if it is indirect. */
static inline SymbolId ir_callee(const Function *fn, Ref call) {
    const Inst *callee = ir_inst(fn, ir_arg(fn, call, 0));
    return callee->op == OP_SYMBOL ? callee->symbol : 0;
}

/* The FunctionFlags of a call and of its callee together. */
u32 ir_call_flags(const Function *fn, Ref call);
/* The traits of its opcode, made exact for calls and volatile copies. */
u32 ir_traits(const Function *fn, Ref ref);

/* Its result or one of its first two operands is a vector. Not for an instruction of MANY operands. */
static inline bool ir_involves_vectors(const Function *fn, const Inst *inst) {
    return ir_info(fn, inst->type)->kind == KIND_VECTOR || ir_info_of(fn, inst->args[0])->kind == KIND_VECTOR ||
           ir_info_of(fn, inst->args[1])->kind == KIND_VECTOR;
}
