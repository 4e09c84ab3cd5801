/* Scalar floats. The rows for float, double and fp128 follow one another. */
#include "target/s390x/select.h"

enum { QUIETLY = 4 << 4 }; /* no exception for an inexact result */

u32 s390_rounding_fields(Rounding rounding) {
    static const u8 fields[] = {
        [ROUND_FLOOR] = QUIETLY | 7,
        [ROUND_CEIL] = QUIETLY | 6,
        [ROUND_TRUNC] = QUIETLY | ROUND_TO_ZERO,
        [ROUND_EVEN] = QUIETLY | 4,
        [ROUND_AWAY] = QUIETLY | 1,
        [ROUND_NEARBYINT] = QUIETLY,
        [ROUND_RINT] = 0,
    };
    return fields[rounding];
}

/* The vector facility has the same instructions with three addresses. */
static void select_binary(Selector *s, Ref ref, u32 tied_op, u32 untied_op) {
    const Inst *inst = select_inst(s, ref);
    Ref left = inst->args[0], right = inst->args[1];
    bool is_untied = inst->type == TYPE_F64 || (inst->type == TYPE_F32 && cpu_has(s->cpu, HAS_FLOAT_VECTORS));
    MInst binary = s390(s390_for_float(is_untied ? untied_op : tied_op, inst->type));
    if (op_has(inst->op, COMMUTES)) {
        binary.flags = MI_COMMUTES;
        if (select_can_fold_load(s, left) && !select_can_fold_load(s, right)) SWAP(left, right);
    }
    Reg first = select_use(s, left);
    Rm second = s390_operand(s, right, binary.op);
    s390_binary(s, binary, select_def(s, ref), first, second);
}

static void unary(Selector *s, Reg result, MInst inst, Ref operand) {
    s390_unary(s, inst, result, s390_operand(s, operand, inst.op));
}

static void select_fused(Selector *s, Ref ref, const Ref *factors, Ref addend, bool subtracts) {
    const Inst *inst = select_inst(s, ref);
    Ref left = factors[0], right = factors[1];
    if (select_is_private(s, addend, OP_FNEG)) addend = select_inst(s, addend)->args[0], subtracts = !subtracts;
    if (select_can_fold_load(s, left)) SWAP(left, right);
    u32 op = s390_for_float(subtracts ? S390_MSEBR : S390_MAEBR, inst->type);
    Reg sum = select_use(s, addend), factor = select_use(s, left);
    Rm other = s390_operand(s, right, op);
    EMIT_RM(s, s390(other.reg ? op : s390_rows[op].next), other, tied(select_def(s, ref)), use(sum), use(factor));
}

static void select_sum_or_difference(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    bool subtracts = inst->op == OP_FSUB;
    int side = s390_fused_side(s, inst);
    if (side >= 0 && inst->type != TYPE_F128)
        select_fused(s, ref, select_inst(s, inst->args[side])->args, inst->args[!side], subtracts);
    else
        select_binary(s, ref, subtracts ? S390_SEBR : S390_AEBR, subtracts ? S390_WFSSB : S390_WFASB);
}

static void select_extremum(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    u32 op = inst->op == OP_MINNUM || inst->op == OP_MINIMUM ? S390_WFMIN : S390_WFMAX;
    Reg left = select_use(s, inst->args[0]), right = select_use(s, inst->args[1]);
    EMIT(s, s390_lanes(op, s390_size(s, ref), s390_extremum_field(inst->op)), def(select_def(s, ref)), use(left),
         use(right));
}

static void select_copysign(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Reg magnitude = select_use(s, inst->args[0]), sign = select_use(s, inst->args[1]);
    if (inst->type != TYPE_F128) {
        EMIT(s, s390(S390_CPSDR), def(select_def(s, ref)), use(sign), use(magnitude));
        return;
    }
    Reg high = select_temp(s, TYPE_F64), low = select_temp(s, TYPE_F64), top = select_temp(s, TYPE_F64);
    Reg signed_high = select_temp(s, TYPE_F64);
    s390_split(s, sign, top, 0);
    s390_split(s, magnitude, high, low);
    EMIT(s, s390(S390_CPSDR), def(signed_high), use(top), use(high));
    select_result(s, ref, s390_pair(s, CLASS_FPR_PAIR, signed_high, low));
}

static void select_bitcast(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Ref source = inst->args[0];
    Reg result = select_def(s, ref);
    if (select_can_fold_load(s, source)) {
        s390_load(s, result, inst->type, s390_address(s, select_inst(s, source)->args[0], s390_load_op(s, inst->type)));
        return;
    }
    u32 size = s390_size(s, ref);
    bool gives_integer = s390_is_integer(s, inst->type);
    Reg bits = select_use(s, source);
    if (size == WORD)
        EMIT(s, s390(gives_integer ? S390_LGDR : S390_LDGR), def(result), use(bits));
    else
        EMIT_RM(s, s390_lanes(gives_integer ? S390_VLGV : S390_VLVG, size, 0), based(0, 0), def(result), use(bits));
}

static MInst conversion(const Selector *s, const Inst *inst) {
    Type from = ir_type(s->fn, inst->args[0]), to = inst->type;
    switch (inst->op) {
    case OP_SITOFP: return s390(s390_for_float(from == TYPE_I64 ? S390_CEGBR : S390_CEFBR, to));
    case OP_UITOFP: return s390(s390_for_float(from == TYPE_I64 ? S390_CELGBR : S390_CELFBR, to));
    case OP_FPTOSI: return s390_imm(s390_for_float(to == TYPE_I64 ? S390_CGEBR : S390_CFEBR, from), ROUND_TO_ZERO);
    case OP_FPTOUI: return s390_imm(s390_for_float(to == TYPE_I64 ? S390_CLGEBR : S390_CLFEBR, from), ROUND_TO_ZERO);
    case OP_FPEXT: return s390(to == TYPE_F64 ? S390_LDEBR : from == TYPE_F32 ? S390_LXEBR : S390_LXDBR);
    default: return s390(from == TYPE_F64 ? S390_LEDBR : to == TYPE_F32 ? S390_LEXBR : S390_LDXBR);
    }
}

/* What rounds an fp128 must name a pair for its result. */
static void select_conversion(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    bool names_pair = inst->op == OP_FPTRUNC && ir_type(s->fn, inst->args[0]) == TYPE_F128;
    Reg result = names_pair ? select_temp(s, TYPE_F128) : select_def(s, ref);
    unary(s, result, conversion(s, inst), inst->args[0]);
    if (names_pair) s390_split(s, result, select_def(s, ref), 0);
}

static MInst unary_row(const Inst *inst) {
    switch (inst->op) {
    case OP_SQRT: return s390(s390_for_float(S390_SQEBR, inst->type));
    case OP_ROUND: return s390_imm(s390_for_float(S390_FIEBRA, inst->type), s390_rounding_fields(inst->rounding));
    case OP_FNEG: return s390(inst->type == TYPE_F128 ? S390_LCXBR : S390_LCDFR);
    default: return s390(inst->type == TYPE_F128 ? S390_LPXBR : S390_LPDFR);
    }
}

bool s390_select_float(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    switch (inst->op) {
    case OP_FADD:
    case OP_FSUB: select_sum_or_difference(s, ref); break;
    case OP_FMUL: select_binary(s, ref, S390_MEEBR, S390_WFMSB); break;
    case OP_FDIV: select_binary(s, ref, S390_DEBR, S390_WFDSB); break;
    case OP_FMA: select_fused(s, ref, inst->args, inst->args[2], false); break;
    case OP_MINNUM:
    case OP_MAXNUM:
    case OP_MINIMUM:
    case OP_MAXIMUM: select_extremum(s, ref); break;
    case OP_SQRT:
    case OP_ROUND:
    case OP_FNEG:
    case OP_FABS: unary(s, select_def(s, ref), unary_row(inst), inst->args[0]); break;
    case OP_COPYSIGN: select_copysign(s, ref); break;
    case OP_BITCAST: select_bitcast(s, ref); break;
    case OP_SITOFP:
    case OP_UITOFP:
    case OP_FPTOSI:
    case OP_FPTOUI:
    case OP_FPEXT:
    case OP_FPTRUNC: select_conversion(s, ref); break;
    default: return false;
    }
    return true;
}
