/* Arithmetic on vectors, with the widening and the multiply-add forms. */
#include "target/riscv/vector.h"

static const u16 plain_ops[OP_PTRADD + 1] = {
    [OP_ADD] = RVV_ADD,       [OP_SUB] = RVV_SUB,        [OP_MUL] = RVV_MUL,       [OP_UDIV] = RVV_DIVU,
    [OP_SDIV] = RVV_DIV,      [OP_UREM] = RVV_REMU,      [OP_SREM] = RVV_REM,      [OP_AND] = RVV_AND,
    [OP_OR] = RVV_OR,         [OP_XOR] = RVV_XOR,        [OP_SHL] = RVV_SLL,       [OP_LSHR] = RVV_SRL,
    [OP_ASHR] = RVV_SRA,      [OP_UMULH] = RVV_MULHU,    [OP_SMULH] = RVV_MULH,    [OP_UMIN] = RVV_MINU,
    [OP_UMAX] = RVV_MAXU,     [OP_SMIN] = RVV_MIN,       [OP_SMAX] = RVV_MAX,      [OP_UADD_SAT] = RVV_SADDU,
    [OP_SADD_SAT] = RVV_SADD, [OP_USUB_SAT] = RVV_SSUBU, [OP_SSUB_SAT] = RVV_SSUB, [OP_FADD] = RVV_FADD,
    [OP_FSUB] = RVV_FSUB,     [OP_FMUL] = RVV_FMUL,      [OP_FDIV] = RVV_FDIV,     [OP_COPYSIGN] = RVV_FSGNJ,
    [OP_MINNUM] = RVV_FMIN,   [OP_MAXNUM] = RVV_FMAX,    [OP_PTRADD] = RVV_ADD,
};

/* The instruction that takes the operands the other way round, or 0. */
static u32 reversed_op(Op op) {
    if (op_has(op, COMMUTES) || op == OP_PTRADD) return plain_ops[op];
    return op == OP_SUB ? RVV_RSUB : op == OP_FSUB ? RVV_FRSUB : op == OP_FDIV ? RVV_FRDIV : 0;
}

/* The machine reads only the low bits of a count. */
static Ref without_count_mask(const Selector *s, Ref count) {
    const Inst *inst = select_inst(s, count);
    return inst->op == OP_AND && ir_is_const_bits(s->fn, inst->args[1], ir_bits(s->fn, count) - 1) ? inst->args[0]
                                                                                                   : count;
}

static Reg binary(Selector *s, const Inst *inst, Lanes lanes) {
    Ref x = inst->args[0], y = inst->args[1];
    u32 op = plain_ops[inst->op];
    if (inst->op >= OP_SHL && inst->op <= OP_ASHR) y = without_count_mask(s, y);
    if (rvv_is_uniform(s, x) && !rvv_is_uniform(s, y) && reversed_op(inst->op)) {
        SWAP(x, y);
        op = reversed_op(inst->op);
    }
    Reg first = select_use(s, x);
    return rvv_binary(s, lanes, op, first, rvv_input(s, op, y));
}

/* Widening. */

static bool extends_half(const Selector *s, Ref ref, Op extension) {
    const Inst *inst = select_inst(s, ref);
    return inst->op == extension && select_is_near(s, ref) && 2 * ir_bits(s->fn, inst->args[0]) == ir_bits(s->fn, ref);
}

/* It is that extension of a vector of half the width, or an integer splat that could be. */
static bool is_narrow(const Selector *s, Ref ref, Op extension) {
    u32 half = ir_bits(s->fn, ref) / 2;
    if (extension == OP_FPEXT || !rvv_is_uniform(s, ref)) return extends_half(s, ref, extension);
    if (ir_is_const(s->fn, ref))
        return extension == OP_SEXT ? fits_signed(ir_const_value(s->fn, ref), half)
                                    : fits_unsigned(ir_const_bits(s->fn, ref), half);
    Extension known = rv_extension(s, select_inst(s, ref)->args[0]);
    return (extension == OP_SEXT ? known.sign : known.zeros) <= half;
}

static Reg narrow_vector(Selector *s, Ref ref) { return select_use(s, select_inst(s, ref)->args[0]); }
static Input narrow_input(Selector *s, u32 op, Ref ref) {
    return rvv_input(s, op, rvv_is_uniform(s, ref) ? ref : select_inst(s, ref)->args[0]);
}

/* A widening instruction is configured for its sources. */
static Lanes widening(Lanes lanes) { return with_class(with_size(lanes, lanes.shape.size_log2 - 1U), lanes.class); }

typedef struct WideningOps {
    u8 extension;
    u16 add, subtract, add_to_wide, subtract_from_wide, multiply, accumulate;
} WideningOps;

/* Those for the extension that makes this operand, or null. */
static const WideningOps *widening_ops(const Selector *s, Ref operand) {
    static const WideningOps all[] = {
        {OP_ZEXT, RVV_WADDU, RVV_WSUBU, RVV_WADDU_W, RVV_WSUBU_W, RVV_WMULU, RVV_WMACCU},
        {OP_SEXT, RVV_WADD, RVV_WSUB, RVV_WADD_W, RVV_WSUB_W, RVV_WMUL, RVV_WMACC},
        {OP_FPEXT, RVV_FWADD, RVV_FWSUB, RVV_FWADD_W, RVV_FWSUB_W, RVV_FWMUL, RVV_FWMACC},
    };
    for (u32 i = 0; i < COUNT_OF(all); i++)
        if (extends_half(s, operand, all[i].extension)) return &all[i];
    return NULL;
}

static Reg widened(Selector *s, const Inst *inst, Lanes lanes) {
    bool subtracts = inst->op == OP_SUB || inst->op == OP_FSUB, multiplies = inst->op == OP_MUL || inst->op == OP_FMUL;
    Ref x = inst->args[0], y = inst->args[1];
    if (!subtracts && !widening_ops(s, x)) SWAP(x, y);
    const WideningOps *ops = widening_ops(s, x);
    if (ops && is_narrow(s, y, ops->extension)) {
        u32 op = multiplies ? ops->multiply : subtracts ? ops->subtract : ops->add;
        Reg first = narrow_vector(s, x);
        return rvv_binary(s, widening(lanes), op, first, narrow_input(s, op, y));
    }
    if (!subtracts) SWAP(x, y);
    ops = widening_ops(s, y);
    if (multiplies || !ops || rvv_is_uniform(s, x)) return 0;
    Reg wide = select_use(s, x);
    Operation operation = {subtracts ? ops->subtract_from_wide : ops->add_to_wide,
                           .y = vector_input(narrow_vector(s, y))};
    *(select_has_one_use(s, x) || ir_op(s->fn, x) == OP_PHI ? &operation.old : &operation.x) = wide;
    return rvv_emit_operation(s, widening(lanes), operation);
}

/* Multiply-add. */

typedef struct Fused {
    Ref x, y, addend;
    bool negates_product, negates_addend;
} Fused;

static void strip_negation(const Selector *s, Ref *ref, bool *is_negated) {
    if (ir_op(s->fn, *ref) != OP_FNEG) return;
    *ref = select_inst(s, *ref)->args[0];
    *is_negated ^= true;
}

static bool dies_here(const Selector *s, Ref ref) { return select_has_one_use(s, ref) && select_is_near(s, ref); }

/* The result overwrites the addend, or else a factor. */
static Reg multiply_add(Selector *s, Fused f, Lanes lanes) {
    static const u16 float_ops[2][2] = {{RVV_FMADD, RVV_FMSUB}, {RVV_FNMSUB, RVV_FNMADD}};
    strip_negation(s, &f.x, &f.negates_product);
    strip_negation(s, &f.y, &f.negates_product);
    strip_negation(s, &f.addend, &f.negates_addend);
    if (rvv_is_uniform(s, f.x) || (!rvv_is_uniform(s, f.y) && !dies_here(s, f.x))) SWAP(f.x, f.y);
    Reg addend = select_use(s, f.addend);
    const WideningOps *ops = widening_ops(s, f.x);
    if (ops && is_narrow(s, f.y, ops->extension) && !f.negates_product && !f.negates_addend) {
        Reg x = narrow_vector(s, f.x);
        return rvv_emit_operation(
            s, widening(lanes), (Operation){ops->accumulate, x, narrow_input(s, ops->accumulate, f.y), .old = addend});
    }
    bool accumulates = !dies_here(s, f.x) || dies_here(s, f.addend) || ir_op(s->fn, f.addend) == OP_PHI;
    u32 op = rvv_has_floats(ir_info_of(s->fn, f.x))
                 ? float_ops[f.negates_product][f.negates_addend] + accumulates * (RVV_FMACC - RVV_FMADD)
                 : RVV_MADD + f.negates_product + accumulates * (RVV_MACC - RVV_MADD);
    Reg x = select_use(s, f.x);
    return rvv_emit_operation(
        s, lanes, (Operation){op, accumulates ? x : addend, rvv_input(s, op, f.y), .old = accumulates ? addend : x});
}

static Reg fused_sum(Selector *s, const Inst *inst, Lanes lanes) {
    bool is_float = inst->op >= OP_FADD, subtracts = inst->op == OP_SUB || inst->op == OP_FSUB;
    for (u32 i = subtracts && !is_float; i < 2; i++) {
        const Inst *product = select_inst(s, inst->args[i]);
        if (!select_is_private(s, inst->args[i], is_float ? OP_FMUL : OP_MUL)) continue;
        if (is_float ? !(inst->flags & product->flags & FLAG_CONTRACT) : rvv_is_uniform(s, inst->args[!i])) continue;
        return multiply_add(
            s, (Fused){product->args[0], product->args[1], inst->args[!i], subtracts && i, subtracts && !i}, lanes);
    }
    return 0;
}

static Reg on_itself(Selector *s, const Inst *inst, Lanes lanes, u32 op) {
    Reg x = select_use(s, inst->args[0]);
    return rvv_binary(s, lanes, op, x,
                      vector_input(op == RVV_MAX ? rvv_binary(s, lanes, RVV_RSUB, x, immediate_input(0)) : x));
}

Reg rvv_arithmetic(Selector *s, const Inst *inst, Lanes lanes) {
    Reg result = 0;
    switch (inst->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_FADD:
    case OP_FSUB: result = fused_sum(s, inst, lanes); FALLTHROUGH;
    case OP_MUL:
    case OP_FMUL:
        if (!result) result = widened(s, inst, lanes);
        return result ? result : binary(s, inst, lanes);
    case OP_FMA: return multiply_add(s, (Fused){inst->args[0], inst->args[1], inst->args[2], false, false}, lanes);
    case OP_ABS: return on_itself(s, inst, lanes, RVV_MAX);
    case OP_FNEG: return on_itself(s, inst, lanes, RVV_FSGNJN);
    case OP_FABS: return on_itself(s, inst, lanes, RVV_FSGNJX);
    case OP_SQRT: return rvv_unary(s, lanes, RVV_FSQRT, select_use(s, inst->args[0]));
    default: return inst->op < COUNT_OF(plain_ops) && plain_ops[inst->op] ? binary(s, inst, lanes) : 0;
    }
}
