/* Floats in XMM registers. Rows come in pairs, so a double's instruction follows a float's. */
#include "target/x86_64/vector.h"

enum { ROUND_QUIETLY = 8, ROUND_AS_SET = 4 };

Reg x86_zero_vector(Selector *s) {
    Reg zero = mir_new_reg(s->machine, CLASS_SCALAR);
    EMIT(s, ((MInst){.op = X86_ZERO_VECTOR, .flags = MI_REPEATABLE}), def(zero));
    return zero;
}

static MInst for_type(u32 float_op, Type type, i64 immediate) {
    return x86_imm(float_op + (type == TYPE_F64), 0, immediate);
}

static void select_binary(Selector *s, Ref ref, u32 float_op, Ref left, Ref right) {
    MInst binary = for_type(float_op, ir_type(s->fn, ref), 0);
    if (float_op == X86_ADDSS || float_op == X86_MULSS) {
        binary.flags = MI_COMMUTES;
        if (select_can_fold_load(s, left) && !select_can_fold_load(s, right)) SWAP(left, right);
    }
    Reg first = select_use(s, left);
    Rm second = x86_rm(s, right);
    x86_binary(s, binary, select_def(s, ref), first, second);
}

/* These keep the upper lanes of their first operand; naming the source twice avoids waiting for another value. */
static void select_unary(Selector *s, Ref ref, MInst inst) {
    Reg source = select_use(s, select_inst(s, ref)->args[0]);
    x86_binary(s, inst, select_def(s, ref), source, in_register(source));
}

/* The sign bit alone, or all the bits below it. */
static Rm sign_mask(const Selector *s, Ref ref, bool inverted) {
    u32 size = x86_size(s, ref);
    u8 bytes[16] = {0};
    memset(bytes, inverted ? 0xff : 0, size);
    bytes[size - 1] ^= 0x80;
    return anchored(ANCHOR_SYMBOL, select_bytes(s, bytes, sizeof bytes), 0);
}

static Reg masked(Selector *s, u32 op, Reg result, Ref source, bool inverted) {
    Reg value = select_use(s, source);
    x86_binary(s, x86(op, 16), result, value, sign_mask(s, source, inverted));
    return result;
}

static void select_copysign(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Reg magnitude = masked(s, X86_ANDPS, select_temp(s, inst->type), inst->args[0], true);
    Reg sign = masked(s, X86_ANDPS, select_temp(s, inst->type), inst->args[1], false);
    x86_binary(s, x86(X86_ORPS, 16), select_def(s, ref), magnitude, in_register(sign));
}

bool x86_select_fused(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref), *product = inst;
    const TypeInfo *type = ir_info(s->fn, inst->type);
    Ref addend = inst->args[2];
    u32 row = type->element == TYPE_F64;
    if (inst->op != OP_FMA) {
        int side = select_fusable_product(s, inst);
        if (side < 0 || !cpu_has(s->cpu, HAS_FMA) || (type->element != TYPE_F32 && !row)) return false;
        product = select_inst(s, inst->args[side]);
        addend = inst->args[!side];
        if (inst->op == OP_FSUB) row += (side ? X86_FNMADDSS : X86_FMSUBSS) - X86_FMADDSS;
    }
    Ref left = product->args[0], right = product->args[1];
    if (select_can_fold_load(s, left)) SWAP(left, right);
    bool is_vector = type->kind == KIND_VECTOR;
    MInst fused = is_vector ? x86(X86_FMADDPS + row, shape_of(s->fn, inst->type).size) : x86(X86_FMADDSS + row, 0);
    Reg sum = select_use(s, addend), factor = select_use(s, left);
    Rm other = is_vector ? vector_rm(s, right) : x86_rm(s, right);
    EMIT_RM(s, fused, other, tied(select_def(s, ref)), use(sum), use(factor));
    return true;
}

i32 x86_mask_predicate(Cpu cpu, Predicate predicate) {
    enum { LAST_WITHOUT_AVX = 7 };
    static const u8 numbers[] = {11, 0, 14, 13, 1, 2, 12, 7, 3, 8, 6, 5, 9, 10, 4, 15};
    return numbers[predicate] <= LAST_WITHOUT_AVX || cpu_has(cpu, HAS_AVX) ? numbers[predicate] : -1;
}

/* A choice between floats by a compare of their own type needs no branch. */
bool x86_select_float_choice(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref), *test = select_inst(s, inst->args[0]);
    Type type = inst->type;
    if ((type != TYPE_F32 && type != TYPE_F64) || test->op != OP_FCMP || ir_type(s->fn, test->args[0]) != type ||
        !select_is_near(s, inst->args[0]))
        return false;
    Ref left = test->args[0], right = test->args[1], if_true = inst->args[1], if_false = inst->args[2];
    Predicate predicate = test->predicate;
    if (predicate == FCMP_UGE || predicate == FCMP_ULE) {
        predicate = fcmp_inverse(predicate);
        SWAP(if_true, if_false);
    }
    bool in_order = if_true == left && if_false == right, reversed = if_true == right && if_false == left;
    if ((in_order || reversed) && (predicate == FCMP_OLT || predicate == FCMP_OGT)) {
        select_binary(s, ref, (predicate == FCMP_OLT) == in_order ? X86_MINSS : X86_MAXSS, if_true, if_false);
        return true;
    }
    if (x86_mask_predicate(s->cpu, predicate) < 0) {
        SWAP(left, right);
        predicate = predicate_swapped(predicate);
    }
    i32 number = x86_mask_predicate(s->cpu, predicate);
    if (number < 0) return false;
    Reg mask = select_temp(s, type), first = select_use(s, left);
    Rm second = x86_rm(s, right);
    x86_binary(s, for_type(X86_CMPSS, type, number), mask, first, second);
    if (ir_is_const_bits(s->fn, if_false, 0) || ir_is_const_bits(s->fn, if_true, 0)) {
        bool keeps_true = ir_is_const_bits(s->fn, if_false, 0);
        Reg kept = select_use(s, keeps_true ? if_true : if_false);
        x86_binary(s, x86(keeps_true ? X86_ANDPS : X86_ANDNPS, 16), select_def(s, ref), mask, in_register(kept));
        return true;
    }
    Reg taken = select_use(s, if_true);
    select_result(s, ref, vector_blend(s, (Shape){XMM_BYTES, 2}, mask, taken, select_use(s, if_false), false));
    return true;
}

static void select_bitcast(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (select_can_fold_load(s, inst->args[0])) {
        x86_load(s, select_def(s, ref), inst->type, x86_address(s, select_inst(s, inst->args[0])->args[0]));
        return;
    }
    u32 op = (x86_is_integer(s, inst->type) ? X86_MOVD_OUT : X86_MOVD_IN) + (x86_size_of(s, inst->type) == 8);
    Reg source = select_use(s, inst->args[0]);
    EMIT(s, x86(op, 0), def(select_def(s, ref)), use(source));
}

static void select_conversion(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Ref source = inst->args[0];
    Type from = ir_type(s->fn, source);
    if (inst->op == OP_SITOFP) {
        Rm integer = x86_rm(s, source);
        Reg zero = x86_zero_vector(s);
        x86_binary(s, x86(X86_CVTSI2SS + (inst->type == TYPE_F64), x86_size(s, source)), select_def(s, ref), zero,
                   integer);
    } else if (inst->op == OP_FPTOSI) {
        Rm value = x86_rm(s, source);
        EMIT_RM(s, x86(X86_CVTTSS2SI + (from == TYPE_F64), x86_alu_size(s, ref)), value, def(select_def(s, ref)));
    } else if (from == TYPE_F16 || inst->type == TYPE_F16) {
        Reg value = select_use(s, source);
        EMIT(s, x86_imm(from == TYPE_F16 ? X86_CVTPH2PS : X86_CVTPS2PH, 16, ROUND_AS_SET), def(select_def(s, ref)),
             use(value));
    } else {
        select_unary(s, ref, for_type(X86_CVTSS2SD, from, 0));
    }
}

u32 x86_rounding_mode(Rounding rounding) {
    static const u8 rounding_modes[] = {
        [ROUND_FLOOR] = ROUND_QUIETLY | 1, [ROUND_CEIL] = ROUND_QUIETLY | 2,
        [ROUND_TRUNC] = ROUND_QUIETLY | 3, [ROUND_EVEN] = ROUND_QUIETLY,
        [ROUND_RINT] = ROUND_AS_SET,       [ROUND_NEARBYINT] = ROUND_QUIETLY | ROUND_AS_SET,
    };
    return rounding_modes[rounding];
}

bool x86_select_float(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    switch (inst->op) {
    case OP_FADD: select_binary(s, ref, X86_ADDSS, inst->args[0], inst->args[1]); break;
    case OP_FSUB: select_binary(s, ref, X86_SUBSS, inst->args[0], inst->args[1]); break;
    case OP_FMUL: select_binary(s, ref, X86_MULSS, inst->args[0], inst->args[1]); break;
    case OP_FDIV: select_binary(s, ref, X86_DIVSS, inst->args[0], inst->args[1]); break;
    case OP_SQRT: select_unary(s, ref, for_type(X86_SQRTSS, inst->type, 0)); break;
    case OP_ROUND: select_unary(s, ref, for_type(X86_ROUNDSS, inst->type, x86_rounding_mode(inst->rounding))); break;
    case OP_FNEG: masked(s, X86_XORPS, select_def(s, ref), inst->args[0], false); break;
    case OP_FABS: masked(s, X86_ANDPS, select_def(s, ref), inst->args[0], true); break;
    case OP_COPYSIGN: select_copysign(s, ref); break;
    case OP_BITCAST: select_bitcast(s, ref); break;
    case OP_SITOFP:
    case OP_FPTOSI:
    case OP_FPEXT:
    case OP_FPTRUNC: select_conversion(s, ref); break;
    default: return false;
    }
    return true;
}
