/* The intrinsics that LLVM's vectorizer writes, other than those that are one instruction. */
#include "text/vector/intrinsic.h"

static Ref lanes_of_result(const VectorCall *c) { return ir_lane_count(c->b, c->type); }
static Ref sign_extended(const VectorCall *c, u32 index) { return ir_resize(c->b, OP_SEXT, c->x[index], TYPE_I64); }

static Ref merge(VectorCall *c) { return ir_select(c->b, active_lanes(c, c->type), c->x[0], c->x[1]); }

static Ref divide_active(VectorCall *c) {
    Ref divisor = ir_select(c->b, active_lanes(c, c->type), c->x[1], ir_const(c->fn, c->type, 1));
    return ir_binary(c->b, c->row->op, c->x[0], divisor);
}

static Ref vector_length(VectorCall *c) {
    i64 lanes = (i64)constant_of(c, 1);
    return ir_binary(c->b, OP_UMIN, c->x[0], ir_size(c->b, constant_of(c, 2) ? (Size){0, lanes} : (Size){lanes, 0}));
}

static Ref first_nonzero(VectorCall *c) {
    bool is_mask = vector_info(c, type_of_value(c, c->x[0])).bits == 1;
    Ref mask = is_mask ? c->x[0] : ir_icmp_const(c->b, ICMP_NE, c->x[0], 0);
    Ref first = ir_first_set_lane(c->b, c->mask ? set_active_lanes(c, mask) : mask);
    return ir_resize(c->b, OP_ZEXT, c->length ? ir_binary(c->b, OP_UMIN, first, c->length) : first, c->type);
}

static Ref last_active(VectorCall *c) {
    Ref end = ir_end_of_set_lanes(c->b, c->mask);
    Ref last = ir_lane(c->b, c->x[0], ir_binary_const(c->b, OP_USUB_SAT, end, 1));
    return ir_select(c->b, ir_icmp_const(c->b, ICMP_NE, end, 0), last, c->x[1]);
}

static Ref reverse_active(VectorCall *c) {
    Ref skipped = c->length ? ir_binary(c->b, OP_SUB, lanes_of_result(c), c->length) : number(c, 0);
    return splice_at(c, ir_unary(c->b, OP_REVERSE, c->x[0]), ir_undef(c->fn, c->type), skipped);
}

enum { BY_SIGN, FROM_START, FROM_END };

static Ref splice(VectorCall *c) {
    Ref offset = c->row->variant == BY_SIGN ? sign_extended(c, 2) : c->x[2];
    if (c->row->variant == FROM_END) offset = ir_binary(c->b, OP_SUB, lanes_of_result(c), offset);
    if (c->row->variant == BY_SIGN && ir_const_value(c->fn, c->x[2]) < 0)
        offset = ir_binary(c->b, OP_ADD, lanes_of_result(c), offset);
    return splice_at(c, c->x[0], c->x[1], offset);
}

/* The active lanes of the first vector are moved to its end, where the second joins them. */
static Ref splice_active(VectorCall *c) {
    Ref length = c->x[3], offset = ir_binary(c->b, OP_ADD, lanes_of_result(c), sign_extended(c, 2));
    if (ir_const_value(c->fn, c->x[2]) >= 0) offset = ir_binary(c->b, OP_SUB, offset, length);
    return splice_at(c, splice_at(c, ir_undef(c->fn, c->type), c->x[0], length), c->x[1], offset);
}

static Ref interleave(VectorCall *c) { return ir_interleave(c->b, (Refs){c->x, c->count}); }
static Ref deinterleave(VectorCall *c) { return ir_cast(c->b, OP_DEINTERLEAVE, c->x[0], c->type); }

/* Whether `whole` falls into parts of that type, one of which starts at `first`. */
static bool is_cut_evenly(const VectorCall *c, Type whole, Type part, u64 first) {
    TypeInfo outer = vector_info(c, whole), inner = vector_info(c, part);
    require_types(c, outer.element == inner.element && outer.scalable >= inner.scalable && first % inner.count == 0);
    require_types(c, outer.scalable != inner.scalable || (first < outer.count && first + inner.count <= outer.count));
    return outer.scalable == inner.scalable && outer.count % inner.count == 0;
}

static Ref address_of_lane(const VectorCall *c, Ref slot, Type part, u64 lane) {
    return ir_offset(c->b, slot, ir_lanes_size(c->fn, part, lane), 0);
}

static Ref extract_part(VectorCall *c) {
    u64 first = constant_of(c, 1);
    if (is_cut_evenly(c, type_of_value(c, c->x[0]), c->type, first))
        return ir_subvector(c->b, c->x[0], c->type, (u32)(first / vector_info(c, c->type).count));
    return ir_load(c->b, c->type, address_of_lane(c, spill_vector(c, c->x[0]), c->type, first), 0);
}

static Ref insert_part(VectorCall *c) {
    Type part = type_of_value(c, c->x[1]);
    u64 first = constant_of(c, 2), lanes = vector_info(c, part).count, all = vector_info(c, c->type).count;
    if (!is_cut_evenly(c, c->type, part, first) || !is_power_of_two(all / lanes)) {
        Ref slot = spill_vector(c, c->x[0]);
        ir_store(c->b, address_of_lane(c, slot, part, first), c->x[1], 0);
        return ir_load(c->b, c->type, slot, 0);
    }
    Ref result = c->x[1];
    for (; lanes < all; lanes *= 2) {
        u32 index = (u32)(first / lanes);
        Ref beside = ir_subvector(c->b, c->x[0], type_of_value(c, result), index ^ 1);
        result = index & 1 ? ir_concat(c->b, beside, result) : ir_concat(c->b, result, beside);
    }
    return result;
}

static Ref reduce_partly(VectorCall *c) {
    Type whole = type_of_value(c, c->x[1]);
    require_types(c, is_cut_evenly(c, whole, c->type, 0));
    Ref total = c->x[0];
    for (u32 i = 0; i < vector_info(c, whole).count / vector_info(c, c->type).count; i++)
        total = apply_to(c, c->row->op, (Ref[]){total, ir_subvector(c->b, c->x[1], c->type, i)});
    return total;
}

/* clang-format off */
static const VectorIntrinsic rows[] = {
    {"vp.load",                        "pml",      load_lanes,     0, AS_ALIGNED},
    {"vp.gather",                      "pml",      load_lanes,     0, AS_ALIGNED},
    {"experimental.vp.strided.load",   "peml",     load_lanes,     0, AS_ALIGNED},
    {"vp.store",                       "vpml",     store_lanes,    0, AS_ALIGNED},
    {"vp.scatter",                     "vpml",     store_lanes,    0, AS_ALIGNED},
    {"experimental.vp.strided.store",  "vpeml",    store_lanes,    0, AS_ALIGNED},
    {"vp.merge",                       "mvvl",     merge,          0, 0},
    {"vp.select",                      "mvvl",     choose_by_mask, 0, 0},
    {"vp.udiv",                        "vvml",     divide_active,  OP_UDIV, 0},
    {"vp.sdiv",                        "vvml",     divide_active,  OP_SDIV, 0},
    {"vp.urem",                        "vvml",     divide_active,  OP_UREM, 0},
    {"vp.srem",                        "vvml",     divide_active,  OP_SREM, 0},
    {"vp.reduce.add",                  "evml",     reduce_active,  OP_ADD, 0},
    {"vp.reduce.mul",                  "evml",     reduce_active,  OP_MUL, 0},
    {"vp.reduce.and",                  "evml",     reduce_active,  OP_AND, 0},
    {"vp.reduce.or",                   "evml",     reduce_active,  OP_OR, 0},
    {"vp.reduce.xor",                  "evml",     reduce_active,  OP_XOR, 0},
    {"vp.reduce.umin",                 "evml",     reduce_active,  OP_UMIN, 0},
    {"vp.reduce.umax",                 "evml",     reduce_active,  OP_UMAX, 0},
    {"vp.reduce.smin",                 "evml",     reduce_active,  OP_SMIN, 0},
    {"vp.reduce.smax",                 "evml",     reduce_active,  OP_SMAX, 0},
    {"vp.reduce.fmin",                 "evml",     reduce_active,  OP_MINNUM, 0},
    {"vp.reduce.fmax",                 "evml",     reduce_active,  OP_MAXNUM, 0},
    {"vp.reduce.fminimum",             "evml",     reduce_active,  OP_MINIMUM, 0},
    {"vp.reduce.fmaximum",             "evml",     reduce_active,  OP_MAXIMUM, 0},
    {"vp.reduce.fadd",                 "evml",     reduce_active,  OP_FADD, OP_REDUCE_IN_ORDER},
    {"vp.reduce.fmul",                 "evml",     reduce_active,  OP_FMUL, OP_REDUCE_IN_ORDER},
    {"experimental.get.vector.length", "icc",      vector_length,  0, 0},
    {"experimental.cttz.elts",         "vc",       first_nonzero,  0, 0},
    {"vp.cttz.elts",                   "vcml",     first_nonzero,  0, 0},
    {"experimental.vector.extract.last.active", "vme", last_active, 0, 0},
    {"vector.reverse",                 "v",        apply,          OP_REVERSE, 0},
    {"experimental.vp.reverse",        "vml",      reverse_active, 0, 0},
    {"vector.splice",                  "vvc",      splice,         0, BY_SIGN},
    {"vector.splice.left",             "vvi",      splice,         0, FROM_START},
    {"vector.splice.right",            "vvi",      splice,         0, FROM_END},
    {"experimental.vp.splice",         "vvcmil",   splice_active,  0, 0},
    {"vector.interleave2",             "vv",       interleave,     0, 0},
    {"vector.interleave3",             "vvv",      interleave,     0, 0},
    {"vector.interleave4",             "vvvv",     interleave,     0, 0},
    {"vector.interleave5",             "vvvvv",    interleave,     0, 0},
    {"vector.interleave6",             "vvvvvv",   interleave,     0, 0},
    {"vector.interleave7",             "vvvvvvv",  interleave,     0, 0},
    {"vector.interleave8",             "vvvvvvvv", interleave,     0, 0},
    {"vector.deinterleave#",           "v",        deinterleave,   0, 0},
    {"vector.extract",                 "vc",       extract_part,   0, 0},
    {"vector.insert",                  "vvc",      insert_part,    0, 0},
    {"vector.partial.reduce.add",      "vv",       reduce_partly,  OP_ADD, 0},
    {"vector.partial.reduce.fadd",     "vv",       reduce_partly,  OP_FADD, 0},
};
/* clang-format on */

const VectorIntrinsics llvm_vector_intrinsics = {"llvm.", rows, COUNT_OF(rows)};
