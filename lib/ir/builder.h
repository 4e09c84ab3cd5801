/* Makes instructions at a position. It trusts its caller about types; the verifier does not.
 *
 *     Builder b = ir_builder_before(fn, call);
 *     Ref next = ir_binary_const(&b, OP_ADD, count, 1);
 */
#pragma once

#include "ir/cfg.h"

typedef struct Builder Builder;

struct Builder {
    Function *fn;
    Block block;
    Ref before; /* 0 for the end of the block */
    Loc loc;
    /* Optional. Sees each pure instruction before it exists. Returns a value to use instead, which it may build, or 0
     * to have the instruction made; it may have changed it. */
    Ref (*fold)(Builder *b, Inst *inst);
    /* Optional, for `fold`: about how often each of the first `counted` values is used. A wrong count costs only
     * quality. */
    const u32 *uses;
    u32 counted;
    u32 nesting; /* of calls of `fold`, which keeps the count */
};

static inline Builder ir_builder_at_end(Function *fn, Block block) { return (Builder){.fn = fn, .block = block}; }
static inline Builder ir_builder_before(Function *fn, Ref ref) {
    return (Builder){.fn = fn, .block = ir_inst(fn, ref)->block, .before = ref, .loc = ir_inst(fn, ref)->loc};
}

static inline void ir_build_at_end(Builder *b, Block block) { b->block = block, b->before = 0; }
static inline void ir_build_before(Builder *b, Ref ref) {
    b->block = ir_inst(b->fn, ref)->block, b->before = ref, b->loc = ir_inst(b->fn, ref)->loc;
}

/* Places the instruction as it is. */
static inline Ref ir_insert(Builder *b, const Inst *inst) {
    Ref ref = ir_new_inst(b->fn, inst);
    ir_inst(b->fn, ref)->loc = b->loc;
    ir_link(b->fn, ref, b->block, b->before);
    return ref;
}

/* Offers it to `fold` first. */
Ref ir_emit(Builder *b, Inst inst);

/* These have the type of their first operand. */
Ref ir_unary(Builder *b, Op op, Ref x);
Ref ir_binary(Builder *b, Op op, Ref x, Ref y);
Ref ir_binary_flags(Builder *b, Op op, Ref x, Ref y, u32 flags);
Ref ir_binary_const(Builder *b, Op op, Ref x, i64 y);
Ref ir_ternary(Builder *b, Op op, Ref x, Ref y, Ref z);

/* Gives i1 in each lane: OP_ICMP, OP_FCMP, or an overflow test, which ignores the predicate. */
Ref ir_test(Builder *b, Op op, Predicate predicate, Ref x, Ref y);
static inline Ref ir_icmp(Builder *b, Predicate p, Ref x, Ref y) { return ir_test(b, OP_ICMP, p, x, y); }
static inline Ref ir_fcmp(Builder *b, Predicate p, Ref x, Ref y) { return ir_test(b, OP_FCMP, p, x, y); }
Ref ir_icmp_const(Builder *b, Predicate predicate, Ref x, i64 y);
Ref ir_select(Builder *b, Ref condition, Ref if_true, Ref if_false);
/* `x` itself if it has that type. */
Ref ir_cast(Builder *b, Op op, Ref x, Type type);
/* Truncates, or extends with OP_ZEXT or OP_SEXT. */
Ref ir_resize(Builder *b, Op extension, Ref x, Type type);
/* The pointer itself if the offset is 0. */
Ref ir_offset(Builder *b, Ref pointer, Size offset, u32 flags);
/* As an i64. */
Ref ir_size(Builder *b, Size size);
Ref ir_extract(Builder *b, Ref aggregate, u32 index);
Ref ir_insert_member(Builder *b, Ref aggregate, Ref member, u32 index);

Ref ir_load(Builder *b, Type type, Ref pointer, u32 align_log2);
Ref ir_store(Builder *b, Ref pointer, Ref value, u32 align_log2);
/* What is left of an alignment at an offset. */
static inline u32 align_log2_at(u32 align_log2, Size offset) {
    return MIN(align_log2, trailing_zeros((u64)(offset.fixed | offset.scaled)));
}

/* One argument for each parameter of the signature. */
Ref ir_call(Builder *b, SignatureId signature, Ref callee, const Ref *arguments);
/* At the start of the block, with an operand of 0 for each predecessor so far. */
Ref ir_phi(Function *fn, Block block, Type type);

/* Terminators add their edges, and leave the new phi operands to the caller. A jump returns `ir_add_edge`'s result. */
u32 ir_jump(Builder *b, Block to);
Ref ir_branch(Builder *b, Ref condition, Block if_true, Block if_false);
/* The caller adds the edges, the default first. */
Ref ir_switch(Builder *b, Ref value, Cases cases);
Ref ir_return(Builder *b, const Ref *values, u32 count);
Ref ir_unreachable(Builder *b);
