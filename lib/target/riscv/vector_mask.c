/* What makes masks and what uses them: compares, logic, selects and reductions. */
#include "target/riscv/vector.h"

/* 0 where there is none. A greater-than takes no vector. */
static u32 compare_op(bool is_float, Predicate predicate) {
    static const u16 of_integers[16] = {[ICMP_EQ] = RVV_SEQ,   [ICMP_NE] = RVV_SNE,   [ICMP_ULT] = RVV_SLTU,
                                        [ICMP_SLT] = RVV_SLT,  [ICMP_ULE] = RVV_SLEU, [ICMP_SLE] = RVV_SLE,
                                        [ICMP_UGT] = RVV_SGTU, [ICMP_SGT] = RVV_SGT};
    static const u16 of_floats[16] = {[FCMP_OEQ] = RVV_FEQ, [FCMP_UNE] = RVV_FNE, [FCMP_OLT] = RVV_FLT,
                                      [FCMP_OLE] = RVV_FLE, [FCMP_OGT] = RVV_FGT, [FCMP_OGE] = RVV_FGE};
    return (is_float ? of_floats : of_integers)[predicate];
}

Reg rvv_compare(Selector *s, const Inst *inst, Lanes lanes) {
    Ref x = inst->args[0], y = inst->args[1];
    Predicate predicate = inst->predicate;
    bool is_float = inst->op == OP_FCMP;
    lanes.shape = shape_of_info(ir_info_of(s->fn, x));
    if (rvv_is_uniform(s, x)) {
        SWAP(x, y);
        predicate = predicate_swapped(predicate);
    }
    u32 op = compare_op(is_float, predicate);
    if (op && (rvv_is_uniform(s, y) || rvv_traits(op) & VV)) {
        Reg first = select_use(s, x);
        return rvv_binary(s, lanes, op, first, rvv_input(s, op, y));
    }
    Reg first = select_use(s, y);
    return rvv_binary(s, lanes, compare_op(is_float, predicate_swapped(predicate)), first,
                      vector_input(select_use(s, x)));
}

/* What the mask is the opposite of, or 0. */
static Ref opposite_of(const Selector *s, Ref mask) {
    const Inst *inst = select_inst(s, mask);
    return inst->op == OP_XOR && ir_is_const_bits(s->fn, inst->args[1], 1) && select_is_near(s, mask) ? inst->args[0]
                                                                                                      : 0;
}

static Reg on_masks(Selector *s, Lanes lanes, u32 op, Ref x, Ref y) {
    Reg first = select_use(s, x);
    return rvv_binary(s, lanes, op, first, vector_input(select_use(s, y)));
}

Reg rvv_mask_logic(Selector *s, const Inst *inst, Lanes lanes) {
    static const u16 plain[] = {RVV_MAND, RVV_MOR, RVV_MXOR}, inverting[] = {RVV_MNAND, RVV_MNOR, RVV_MXNOR},
                     with_opposite[] = {RVV_MANDN, RVV_MORN, RVV_MXNOR};
    if (inst->op < OP_AND || inst->op > OP_XOR) return 0;
    Ref x = inst->args[0], y = inst->args[1];
    if (inst->op == OP_XOR && ir_is_const_bits(s->fn, y, 1)) {
        const Inst *inner = select_inst(s, x);
        bool folds = inner->op >= OP_AND && inner->op <= OP_XOR && select_is_private(s, x, inner->op);
        return folds ? on_masks(s, lanes, inverting[inner->op - OP_AND], inner->args[0], inner->args[1])
                     : on_masks(s, lanes, RVV_MNAND, x, x);
    }
    if (opposite_of(s, x)) SWAP(x, y);
    Ref opposite = opposite_of(s, y);
    return opposite ? on_masks(s, lanes, with_opposite[inst->op - OP_AND], x, opposite)
                    : on_masks(s, lanes, plain[inst->op - OP_AND], x, y);
}

static bool can_be_masked(const Selector *s, Ref arm) {
    Op op = ir_op(s->fn, arm);
    bool computes = (op >= OP_ADD && op <= OP_SQRT) || (op >= OP_TRUNC && op <= OP_SITOFP) || op == OP_PTRADD;
    return computes && select_has_one_use(s, arm) && select_is_local(s, arm);
}

/* The instruction that computes the chosen lanes writes them over the others, if it can. */
Reg rvv_choice(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    MaskParts mask = ir_mask_parts(s->fn, inst->args[0]);
    Ref chosen = inst->args[1], other = inst->args[2], demanded = rvv_demanded(s, ref);
    if (!mask.length && mask.rest && opposite_of(s, mask.rest)) {
        mask.rest = opposite_of(s, mask.rest);
        SWAP(chosen, other);
    }
    Lanes lanes = rvv_lanes(s, inst->type, mask.length ? mask.length : demanded);
    bool keeps_tail = mask.length && mask.length != demanded;
    if (!mask.rest && !keeps_tail) return select_use(s, chosen);
    Operation merge = {.old = select_use(s, other), .mask = mask.rest ? select_use(s, mask.rest) : 0};
    merge.flags = (keeps_tail ? V_KEEPS_TAIL : 0) | (mask.rest ? V_KEEPS_MASKED : 0);
    merge.op = mask.rest ? RVV_MERGE : RVV_MOVE;
    if (can_be_masked(s, chosen)) {
        merge.y = vector_input(rvv_lanewise(s, chosen, lanes));
        if (rvv_merge_into_last(s, merge.y.reg, merge)) return merge.y.reg;
    } else {
        if (ir_op(s->fn, chosen) == OP_SPLAT && rvv_has_floats(ir_info(s->fn, inst->type)))
            merge.op = mask.rest ? RVV_FMERGE : RVV_FMOVE;
        merge.y = rvv_input(s, merge.op, chosen);
    }
    merge.x = mask.rest ? merge.old : 0;
    merge.flags &= V_KEEPS_TAIL;
    if (!keeps_tail) merge.old = 0;
    return rvv_emit_operation(s, lanes, merge);
}

static Reg count_set(Selector *s, Ref mask, bool counts_clear) {
    MaskParts parts = ir_mask_parts(s->fn, mask);
    if (counts_clear || !parts.rest) parts = (MaskParts){0, mask};
    Lanes lanes = rvv_lanes(s, ir_type(s->fn, mask), parts.length);
    Reg set = counts_clear && opposite_of(s, mask) ? select_use(s, opposite_of(s, mask))
              : counts_clear                       ? on_masks(s, lanes, RVV_MNAND, mask, mask)
                                                   : select_use(s, parts.rest);
    return rvv_unary(s, with_class(lanes, CLASS_GPR), RVV_COUNT, set);
}

static Reg reduce_truths(Selector *s, Op combiner, Ref mask) {
    if (combiner == OP_ADD || combiner == OP_XOR) return count_set(s, mask, false);
    if (combiner == OP_OR || combiner == OP_UMAX || combiner == OP_SMIN)
        return rv_r(s, RV_SLTU, 0, count_set(s, mask, false));
    return rv_i(s, RV_SLTIU, count_set(s, mask, true), 1);
}

/* With a length of 0 the result is not written, so it starts as the first operand. */
Reg rvv_reduce(Selector *s, const Inst *inst) {
    bool in_order = inst->op == OP_REDUCE_IN_ORDER;
    Ref vector = inst->args[in_order];
    if (inst->type == TYPE_I1) return reduce_truths(s, inst->combiner, vector);
    u32 bits = ir_bits(s->fn, vector);
    u64 neutral = ir_neutral_bits(inst->combiner, bits);
    const Inst *select = select_inst(s, vector);
    MaskParts mask = {0};
    if (select->op == OP_SELECT && ir_is_const_bits(s->fn, select->args[2], neutral) && select_is_near(s, vector)) {
        if (inst->combiner == OP_ADD && ir_is_const_bits(s->fn, select->args[1], 1))
            return count_set(s, select->args[0], false);
        mask = ir_mask_parts(s->fn, select->args[0]);
        vector = select->args[1];
    }
    Lanes lanes = with_class(rvv_lanes(s, ir_type(s->fn, vector), mask.length), CLASS_VECTOR);
    Operation reduction = {in_order ? RVV_FREDOSUM : rvv_reduction_op(inst->combiner), .x = select_use(s, vector)};
    reduction.mask = mask.rest ? select_use(s, mask.rest) : 0;
    bool may_count_twice = inst->combiner != OP_ADD && inst->combiner != OP_XOR && inst->combiner != OP_FADD;
    reduction.y.reg = reduction.x;
    if (mask.length || mask.rest || !may_count_twice) {
        Reg start = in_order ? select_use(s, inst->args[0]) : rv_constant(s, sign_extend(neutral, bits));
        reduction.y.reg = rvv_with_first(s, lanes, start, 0);
    }
    if (mask.length) reduction.old = reduction.y.reg;
    return rvv_first_element(s, rvv_emit_operation(s, lanes, reduction), inst->type);
}

Reg rvv_mask_bits(Selector *s, const Inst *inst) {
    u32 spare = 64 - (u32)ir_info_of(s->fn, inst->args[0])->count;
    Reg bits = rvv_first_element(s, select_use(s, inst->args[0]), TYPE_I64);
    if (rv_fits((i64)(UINT64_MAX >> spare))) return spare ? rv_i(s, RV_ANDI, bits, (i64)(UINT64_MAX >> spare)) : bits;
    return rv_i(s, RV_SRLI, rv_i(s, RV_SLLI, bits, spare), spare);
}
