/* The meaning of float instructions. A NaN that arithmetic makes is the quiet one with no payload, and of the freedoms
 * that flags give, none is taken. Sines, logarithms and their like are the host's. */
#include "interp/big.h"
#include "interp/real.h"
#include "interp/state.h"

#include <float.h>
#include <math.h>

typedef struct MathRoutines {
    float (*of_float)(float);
    double (*of_double)(double);
    long double (*of_long_double)(long double);
} MathRoutines;

#define ROUTINES(name) {name##f, name, name##l}
static const MathRoutines math_routines[] = {
    [MATH_SIN] = ROUTINES(sin),   [MATH_COS] = ROUTINES(cos),   [MATH_TAN] = ROUTINES(tan),
    [MATH_ASIN] = ROUTINES(asin), [MATH_ACOS] = ROUTINES(acos), [MATH_ATAN] = ROUTINES(atan),
    [MATH_SINH] = ROUTINES(sinh), [MATH_COSH] = ROUTINES(cosh), [MATH_TANH] = ROUTINES(tanh),
    [MATH_EXP] = ROUTINES(exp),   [MATH_EXP2] = ROUTINES(exp2), [MATH_EXP10] = ROUTINES(exp10),
    [MATH_LOG] = ROUTINES(log),   [MATH_LOG2] = ROUTINES(log2), [MATH_LOG10] = ROUTINES(log10),
};

enum { HOST_LONG_DOUBLE_BITS = LDBL_MANT_DIG == 64 ? 80 : LDBL_MANT_DIG == 113 ? 128 : 64 };

/* Exact if the host has the precision. */
static long double to_host(Real x) {
    long double value = x.kind == REAL_NAN ? NAN : INFINITY;
    if (x.kind == REAL_FINITE) value = ldexpl(ldexpl(x.significand[1], 64) + x.significand[0], x.exponent);
    return x.negative ? -value : value;
}

static Real from_host(long double value) {
    Real x = {.kind = isnan(value) ? REAL_NAN : isinf(value) ? REAL_INFINITE : REAL_FINITE, .negative = signbit(value)};
    if (x.kind != REAL_FINITE) return x;
    long double high = ldexpl(frexpl(fabsl(value), &x.exponent), 64);
    x.significand[1] = (u64)high;
    x.significand[0] = (u64)ldexpl(high - x.significand[1], 64);
    x.exponent -= 128;
    return x;
}

static Real call_math(Interp *interp, Math math, u32 bits, Real first, Real second) {
    if (bits > HOST_LONG_DOUBLE_BITS || (bits > 64 && bits != HOST_LONG_DOUBLE_BITS))
        interp_fail(interp, STATUS_UNSUPPORTED, "the interpreter has no '%s' of %u bits here", math_name(math), bits);
    long double x = to_host(first), y = to_host(second);
    bool is_pow = math == MATH_POW;
    if (is_pow || math == MATH_ATAN2) {
        if (bits <= 32) return from_host((is_pow ? powf : atan2f)((float)x, (float)y));
        return from_host(bits == 64 ? (is_pow ? pow : atan2)((double)x, (double)y) : (is_pow ? powl : atan2l)(x, y));
    }
    const MathRoutines *routines = &math_routines[math];
    if (bits <= 32) return from_host(routines->of_float((float)x));
    return from_host(bits == 64 ? routines->of_double((double)x) : routines->of_long_double(x));
}

/* -0 is less than +0. */
static Real extreme(Real x, Real y, u32 wanted, bool keeps_nan) {
    u32 order = real_compare(x, y);
    if (order == IF_UNORDERED) return (x.kind == REAL_NAN) == keeps_nan ? x : y;
    if (order == IF_EQUAL) order = x.negative ? IF_LESS : IF_GREATER;
    return order == wanted ? x : y;
}

static Real compute(Interp *interp, const Operation *op, const Real *operands) {
    Real x = operands[0], y = operands[1];
    switch (op->inst->op) {
    case OP_FADD: return real_add(x, y);
    case OP_FSUB: return y.negative = !y.negative, real_add(x, y);
    case OP_FMUL: return real_multiply(x, y);
    case OP_FDIV: return real_divide(x, y);
    case OP_FREM: return real_remainder(x, y);
    case OP_FMA: return real_add(real_multiply(x, y), operands[2]);
    case OP_SQRT: return real_sqrt(x);
    case OP_ROUND: return real_round(x, op->inst->rounding);
    case OP_MINNUM:
    case OP_MINIMUM: return extreme(x, y, IF_LESS, op->inst->op == OP_MINIMUM);
    case OP_MAXNUM:
    case OP_MAXIMUM: return extreme(x, y, IF_GREATER, op->inst->op == OP_MAXIMUM);
    case OP_MATH1:
    case OP_MATH2: return call_math(interp, op->inst->math, op->info->bits, x, y);
    case OP_FPEXT:
    case OP_FPTRUNC: return x;
    default:
        interp_fail(interp, STATUS_UNSUPPORTED, "the interpreter cannot run '%s' on floats", op_name(op->inst->op));
    }
}

static bool convert_to_integer(Interp *interp, const Operation *op, Real x) {
    Op opcode = op->inst->op;
    bool is_signed = opcode == OP_FPTOSI || opcode == OP_FPTOSI_SAT;
    u32 bits = op->info->bits, n = bits / 64 + 1;
    u64 *number = interp->temporaries[0];
    if (!real_to_integer(x, n, number, bits) || !big_fits(n, number, bits, is_signed)) {
        if (opcode == OP_FPTOSI || opcode == OP_FPTOUI) return false;
        big_set(n, number, 0);
        if (x.kind != REAL_NAN && is_signed) big_set_bit(number, bits - 1);
        for (u32 i = 0; i < n && x.kind != REAL_NAN && !x.negative; i++) number[i] = ~number[i];
    }
    big_extend(ir_lane_words(op->info), op->result->bits, number, bits, false);
    return true;
}

static bool convert_from_integer(Interp *interp, const Operation *op) {
    u32 bits = op->infos[0]->bits, n = bits / 64 + 1;
    big_extend(n, interp->temporaries[0], op->operands[0]->bits, bits, op->inst->op == OP_SITOFP);
    real_pack(real_from_integer(n, interp->temporaries[0]), op->result->bits, op->info->bits);
    return !(op->inst->flags & FLAG_NONNEGATIVE && big_bit(op->operands[0]->bits, bits - 1));
}

static void copy_with_sign(const Operation *op, bool negative) {
    big_extend(ir_lane_words(op->info), op->result->bits, op->operands[0]->bits, op->info->bits - 1, false);
    if (negative) big_set_bit(op->result->bits, op->info->bits - 1);
}

static bool is_forbidden(const Inst *inst, RealKind kind) {
    return inst->flags & (kind == REAL_NAN ? FLAG_NO_NAN : kind == REAL_INFINITE ? FLAG_NO_INF : 0);
}

bool evaluate_float_lane(Interp *interp, const Operation *op) {
    const Inst *inst = op->inst;
    if (inst->op == OP_SITOFP || inst->op == OP_UITOFP) return convert_from_integer(interp, op);
    Real operands[3] = {0};
    for (u32 i = 0; i < op_infos[inst->op].operands; i++) {
        operands[i] = real_unpack(op->operands[i]->bits, op->infos[i]->bits);
        if (is_forbidden(inst, operands[i].kind)) return false;
    }
    u64 *result = op->result->bits;
    switch (inst->op) {
    case OP_FNEG: return copy_with_sign(op, !operands[0].negative), true;
    case OP_FABS: return copy_with_sign(op, false), true;
    case OP_COPYSIGN: return copy_with_sign(op, operands[1].negative), true;
    case OP_FCMP: return *result = (inst->predicate & real_compare(operands[0], operands[1])) != 0, true;
    case OP_IS_CLASS: return *result = (inst->index & real_class(op->operands[0]->bits, op->infos[0]->bits)) != 0, true;
    case OP_FPTOUI:
    case OP_FPTOSI:
    case OP_FPTOUI_SAT:
    case OP_FPTOSI_SAT: return convert_to_integer(interp, op, operands[0]);
    default:
        real_pack(compute(interp, op, operands), result, op->info->bits);
        return !inst->flags || !is_forbidden(inst, real_unpack(result, op->info->bits).kind);
    }
}
