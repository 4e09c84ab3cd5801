/* NVVM's intrinsics. Those that any GPU can do become instructions; the others stay calls, for the PTX target. */
#include "text/reader.h"

typedef struct NvvmRow NvvmRow;
typedef Ref NvvmExpansion(Reader *r, const NvvmRow *row, const Call *call);

struct NvvmRow {
    const char *name; /* after `llvm.nvvm.`, and before the type if it ends in a dot */
    NvvmExpansion *expand;
    u8 arguments;
    u8 op, variant;
};

static Ref word(Reader *r, u64 bits) { return ir_const(&r->work, TYPE_I32, bits); }
static Ref gpu_id(Reader *r, GpuId id) {
    return ir_emit(&r->b, (Inst){.op = OP_GPU_ID, .variant = (u8)id, .type = TYPE_I32});
}

static Ref with_flags(Reader *r, const NvvmRow *row, const Call *call, u32 flags) {
    Inst inst = {.op = row->op, .variant = row->variant, .type = call->type};
    inst.flags = (u16)((flags | call->flags) & op_allowed_flags(row->op));
    for (u32 i = 0; i < op_infos[row->op].operands; i++) inst.args[i] = call->args[i];
    return ir_emit(&r->b, inst);
}

static Ref direct(Reader *r, const NvvmRow *row, const Call *call) { return with_flags(r, row, call, 0); }
static Ref approximate(Reader *r, const NvvmRow *row, const Call *call) {
    return with_flags(r, row, call, FLAG_APPROXIMATE);
}

/* One over the operand, or over its square root. */
static Ref reciprocal(Reader *r, const NvvmRow *row, const Call *call) {
    if (call->type != TYPE_F32) reject(r, "llvm.nvvm.%s gives float", row->name);
    Ref divisor = row->op == OP_SQRT ? approximate(r, row, call) : call->args[0];
    return ir_binary_flags(&r->b, OP_FDIV, ir_const(&r->work, TYPE_F32, 0x3f800000), divisor, FLAG_APPROXIMATE);
}

static Ref warp_size(Reader *r, const NvvmRow *row, const Call *call) {
    return (void)row, (void)call, word(r, WARP_SIZE);
}

/* The lanes that compare with this one as the row's predicate says. */
static Ref lane_mask(Reader *r, const NvvmRow *row, const Call *call) {
    Builder *b = &r->b;
    (void)call;
    u64 from_zero = row->variant == ICMP_EQ ? 1 : row->variant == ICMP_UGE || row->variant == ICMP_ULT ? ~0U : ~1U;
    Ref mask = ir_binary(b, OP_SHL, word(r, from_zero), gpu_id(r, ID_LANE));
    return row->variant & IF_LESS ? ir_binary_const(b, OP_XOR, mask, -1) : mask;
}

static Ref fence(Reader *r, const NvvmRow *row, const Call *call) {
    return (void)call,
           ir_emit(&r->b, (Inst){.op = OP_FENCE, .type = TYPE_VOID, .atomic = {ORDER_SEQ_CST, row->variant}});
}

/* atomic.OPERATION.gen.KIND.SCOPE, where the kind is `i` or `f`. */
static Ref scoped_atomic(Reader *r, const NvvmRow *row, const Call *call) {
    const TypeInfo *info = info_of_type(r, call->type);
    Inst inst = {.op = row->op, .align_log2 = (u8)log2_floor(info->align), .type = call->type};
    memcpy(inst.args, call->args, row->arguments * sizeof(Ref));
    inst.atomic = (Atomic){ORDER_RELAXED, strstr(row->name, ".cta.") ? SCOPE_BLOCK : SCOPE_SYSTEM, row->variant};
    return ir_emit(&r->b, inst);
}

/* A barrier's number does not matter when the whole block takes part. Without a predicate the result is the count; with
 * one, whether the condition holds in all threads (ICMP_EQ) or in some (ICMP_NE). */
static Ref barrier_vote(Reader *r, const NvvmRow *row, const Call *call) {
    Builder *b = &r->b;
    Ref condition = call->args[row->arguments - 1];
    if (ir_type(b->fn, condition) == TYPE_I32) condition = ir_icmp_const(b, ICMP_NE, condition, 0);
    if (row->variant == ICMP_EQ) condition = ir_binary_const(b, OP_XOR, condition, -1);
    Ref count = ir_emit(b, (Inst){.op = OP_BARRIER_COUNT, .type = TYPE_I32, .args = {condition}});
    return row->variant ? ir_cast(b, OP_ZEXT, ir_icmp_const(b, row->variant, count, 0), call->type) : count;
}

static Ref holds_in_none(Reader *r, Ref mask, Ref condition) {
    Ref ballot = ir_emit(&r->b, (Inst){.op = OP_BALLOT, .type = TYPE_I32, .args = {mask, condition}});
    return ir_icmp_const(&r->b, ICMP_EQ, ballot, 0);
}

static Ref vote_any(Reader *r, const NvvmRow *row, const Call *call) {
    return (void)row, ir_binary_const(&r->b, OP_XOR, holds_in_none(r, call->args[0], call->args[1]), -1);
}

static Ref vote_all(Reader *r, const NvvmRow *row, const Call *call) {
    return (void)row, holds_in_none(r, call->args[0], ir_binary_const(&r->b, OP_XOR, call->args[1], -1));
}

static Ref vote_same(Reader *r, const NvvmRow *row, const Call *call) {
    Ref all = vote_all(r, row, call);
    return ir_binary(&r->b, OP_OR, all, holds_in_none(r, call->args[0], call->args[1]));
}

/* The lane that PTX's shfl reads. `bounds` has the last lane of a segment in bits 0 to 4, or for SHUFFLE_UP the first,
 * and in bits 8 to 12 the bits of a lane's number that tell segments apart. */
static Ref source_lane(Reader *r, WarpShuffle mode, Ref operand, Ref bounds, Ref *is_inside) {
    static const u8 steps[] = {[SHUFFLE_UP] = OP_SUB, [SHUFFLE_DOWN] = OP_ADD, [SHUFFLE_XOR] = OP_XOR};
    Builder *b = &r->b;
    Ref lane = gpu_id(r, ID_LANE), n = ir_binary_const(b, OP_AND, operand, WARP_SIZE - 1);
    Ref segment_bits = ir_binary_const(b, OP_AND, ir_binary_const(b, OP_LSHR, bounds, 8), WARP_SIZE - 1);
    Ref inner_bits = ir_binary_const(b, OP_XOR, segment_bits, WARP_SIZE - 1);
    Ref first = ir_binary(b, OP_AND, lane, segment_bits);
    Ref limit = ir_binary(b, OP_OR, first, ir_binary(b, OP_AND, bounds, inner_bits));
    Ref source = mode == SHUFFLE_INDEX ? ir_binary(b, OP_OR, first, ir_binary(b, OP_AND, n, inner_bits))
                                       : ir_binary(b, steps[mode], lane, n);
    *is_inside = ir_icmp(b, mode == SHUFFLE_UP ? ICMP_SGE : ICMP_SLE, source, limit);
    return ir_select(b, *is_inside, source, lane);
}

/* The forms that end in `p` also say whether the lane was inside the segment. */
static Ref shuffle(Reader *r, const NvvmRow *row, const Call *call) {
    Ref value = call->args[1], is_inside = 0;
    Inst inst = {.op = OP_WARP_SHUFFLE, .variant = row->variant, .type = ir_type(&r->work, value)};
    memcpy(inst.args, call->args, sizeof inst.args);
    bool is_paired = call->type != inst.type;
    if (is_paired || !ir_is_const_bits(&r->work, call->args[3], row->variant == SHUFFLE_UP ? 0 : WARP_SIZE - 1)) {
        inst.args[2] = source_lane(r, row->variant, call->args[2], call->args[3], &is_inside);
        inst.variant = SHUFFLE_INDEX;
    }
    Ref result = ir_emit(&r->b, inst);
    return is_paired ? build_pair(r, result, is_inside) : result;
}

/* clang-format off */
#define SCOPED(name, ...) \
    {"atomic." name ".cta.", scoped_atomic, __VA_ARGS__}, {"atomic." name ".sys.", scoped_atomic, __VA_ARGS__}

static const NvvmRow rows[] = {
    {"read.ptx.sreg.warpsize",           warp_size,    0, 0, 0},
    {"read.ptx.sreg.lanemask.eq",        lane_mask,    0, 0, ICMP_EQ},
    {"read.ptx.sreg.lanemask.lt",        lane_mask,    0, 0, ICMP_ULT},
    {"read.ptx.sreg.lanemask.le",        lane_mask,    0, 0, ICMP_ULE},
    {"read.ptx.sreg.lanemask.gt",        lane_mask,    0, 0, ICMP_UGT},
    {"read.ptx.sreg.lanemask.ge",        lane_mask,    0, 0, ICMP_UGE},

    {"barrier0",                         direct,       0, OP_BARRIER, 0},
    {"barrier.n",                        direct,       1, OP_BARRIER, 0},
    {"bar.sync",                         direct,       1, OP_BARRIER, 0},
    {"barrier.cta.sync.aligned.all",     direct,       1, OP_BARRIER, 0},
    {"barrier0.popc",                    barrier_vote, 1, 0, 0},
    {"barrier0.and",                     barrier_vote, 1, 0, ICMP_EQ},
    {"barrier0.or",                      barrier_vote, 1, 0, ICMP_NE},
    {"barrier.cta.red.popc.aligned.all", barrier_vote, 2, 0, 0},
    {"barrier.cta.red.and.aligned.all",  barrier_vote, 2, 0, ICMP_EQ},
    {"barrier.cta.red.or.aligned.all",   barrier_vote, 2, 0, ICMP_NE},
    {"membar.cta",                       fence,        0, 0, SCOPE_BLOCK},
    {"membar.gl",                        fence,        0, 0, SCOPE_DEVICE},
    {"membar.sys",                       fence,        0, 0, SCOPE_SYSTEM},

    SCOPED("add.gen.i",                                2, OP_ATOMIC_RMW, UPDATE_ADD),
    SCOPED("add.gen.f",                                2, OP_ATOMIC_RMW, UPDATE_FADD),
    SCOPED("exch.gen.i",                               2, OP_ATOMIC_RMW, UPDATE_XCHG),
    SCOPED("max.gen.i",                                2, OP_ATOMIC_RMW, UPDATE_SMAX),
    SCOPED("min.gen.i",                                2, OP_ATOMIC_RMW, UPDATE_SMIN),
    SCOPED("and.gen.i",                                2, OP_ATOMIC_RMW, UPDATE_AND),
    SCOPED("or.gen.i",                                 2, OP_ATOMIC_RMW, UPDATE_OR),
    SCOPED("xor.gen.i",                                2, OP_ATOMIC_RMW, UPDATE_XOR),
    SCOPED("cas.gen.i",                                3, OP_CMPXCHG, 0),

    {"bar.warp.sync",                    direct,       1, OP_WARP_BARRIER, 0},
    {"activemask",                       direct,       0, OP_ACTIVE_LANES, 0},
    {"vote.ballot.sync",                 direct,       2, OP_BALLOT, 0},
    {"vote.any.sync",                    vote_any,     2, 0, 0},
    {"vote.all.sync",                    vote_all,     2, 0, 0},
    {"vote.uni.sync",                    vote_same,    2, 0, 0},
    {"shfl.sync.idx.",                   shuffle,      4, 0, SHUFFLE_INDEX},
    {"shfl.sync.up.",                    shuffle,      4, 0, SHUFFLE_UP},
    {"shfl.sync.down.",                  shuffle,      4, 0, SHUFFLE_DOWN},
    {"shfl.sync.bfly.",                  shuffle,      4, 0, SHUFFLE_XOR},

    {"sin.approx.",                      approximate,  1, OP_MATH1, MATH_SIN},
    {"cos.approx.",                      approximate,  1, OP_MATH1, MATH_COS},
    {"ex2.approx.",                      approximate,  1, OP_MATH1, MATH_EXP2},
    {"lg2.approx.",                      approximate,  1, OP_MATH1, MATH_LOG2},
    {"sqrt.approx.",                     approximate,  1, OP_SQRT, 0},
    {"div.approx.",                      approximate,  2, OP_FDIV, 0},
    {"div.full",                         approximate,  2, OP_FDIV, 0},
    {"rsqrt.approx.f",                   reciprocal,   1, OP_SQRT, 0},
    {"rsqrt.approx.ftz.f",               reciprocal,   1, OP_SQRT, 0},
    {"rcp.approx.ftz.f",                 reciprocal,   1, OP_FDIV, 0},

    {"sqrt.f",                           direct,       1, OP_SQRT, 0},
    {"fabs.f32",                         direct,       1, OP_FABS, 0},
    {"fabs.f64",                         direct,       1, OP_FABS, 0},
    {"fmin.f",                           direct,       2, OP_MINNUM, 0},
    {"fmin.d",                           direct,       2, OP_MINNUM, 0},
    {"fmax.f",                           direct,       2, OP_MAXNUM, 0},
    {"fmax.d",                           direct,       2, OP_MAXNUM, 0},
    {"floor.f",                          direct,       1, OP_ROUND, ROUND_FLOOR},
    {"floor.d",                          direct,       1, OP_ROUND, ROUND_FLOOR},
    {"ceil.f",                           direct,       1, OP_ROUND, ROUND_CEIL},
    {"ceil.d",                           direct,       1, OP_ROUND, ROUND_CEIL},
    {"trunc.f",                          direct,       1, OP_ROUND, ROUND_TRUNC},
    {"trunc.d",                          direct,       1, OP_ROUND, ROUND_TRUNC},
    {"round.f",                          direct,       1, OP_ROUND, ROUND_EVEN},
    {"round.d",                          direct,       1, OP_ROUND, ROUND_EVEN},
    {"mulhi.i",                          direct,       2, OP_SMULH, 0},
    {"mulhi.ll",                         direct,       2, OP_SMULH, 0},
    {"mulhi.ui",                         direct,       2, OP_UMULH, 0},
    {"mulhi.ull",                        direct,       2, OP_UMULH, 0},
};
/* clang-format on */

static Ref keep_call(Reader *r, Str name, const Call *call) {
    Param *params = arena_zeroed(&r->scratch, Param, call->count);
    for (u32 i = 0; i < call->count; i++) params[i].type = call->params[i].type;
    SignatureId signature = ir_intern_signature(
        r->module, (Signature){{.type = call->type}, params, .count = call->count, .fixed = call->count});
    Ref callee = ir_symbol_address(&r->work, use_runtime_function(r, name, signature));
    return ir_call(&r->b, signature, callee, call->args);
}

static Ref expand(Reader *r, Str name, const Call *call) {
    static const char special[] = "llvm.nvvm.read.ptx.sreg.";
    if (str_starts_with(name, STR(special)))
        for (GpuId id = 0; id < ID_COUNT; id++)
            if (str_equal((Str){name.data + strlen(special), name.length - strlen(special)}, str_from(gpu_id_name(id))))
                return gpu_id(r, id);
    Str rest = {name.data + strlen("llvm.nvvm."), name.length - strlen("llvm.nvvm.")};
    for (const NvvmRow *row = rows; row < rows + COUNT_OF(rows); row++) {
        Str stem = str_from(row->name);
        if (!(stem.data[stem.length - 1] == '.' ? str_starts_with(rest, stem) : str_equal(rest, stem))) continue;
        if (call->count != row->arguments) reject(r, "%.*s takes %d arguments", STR_ARG(name), row->arguments);
        return row->expand(r, row, call);
    }
    return keep_call(r, name, call);
}

Ref build_nvvm_intrinsic(Reader *r, Str name, const Call *call) {
    Ref result = expand(r, name, call);
    Type type = ir_type(&r->work, result);
    if (type != call->type)
        reject(r, "%.*s gives %s here, not %s", STR_ARG(name), spelled(r, type), spelled(r, call->type));
    return type == TYPE_VOID ? 0 : result;
}
