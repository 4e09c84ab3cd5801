/* The vectors that RVV has, and what it does on them in a few instructions. */
#include "target/riscv/vector.h"

enum { LARGEST_FIXED = MAX_GROUP * MIN_VSCALE * 8 }; /* bytes */

static u32 lane_bytes(Type element) {
    static const u8 sizes[FIXED_TYPE_COUNT] = {[TYPE_I8] = 1,  [TYPE_I16] = 2, [TYPE_I32] = 4, [TYPE_I64] = 8,
                                               [TYPE_F16] = 2, [TYPE_F32] = 4, [TYPE_F64] = 8};
    return element < FIXED_TYPE_COUNT ? sizes[element] : 0;
}

u32 rvv_vector_sizes(Cpu cpu, Type element) {
    return cpu_has(cpu, HAS_V) && lane_bytes(element) ? 2 * LARGEST_FIXED - lane_bytes(element) : 0;
}

bool rvv_keeps_scalable(Cpu cpu, const TypeInfo *vector) {
    u32 size = vector->bits == 1 ? 1 : lane_bytes(vector->element);
    return cpu_has(cpu, HAS_V) && size && is_power_of_two(vector->count) &&
           vector->count * size <= LARGEST_FIXED / MIN_VSCALE;
}

i64 rvv_run_start(const Function *fn, const Inst *shuffle) {
    Words picks = ir_words(fn, shuffle);
    i64 first = -1;
    for (u32 i = 0; i < picks.count; i++) {
        if (picks.items[i] == POISON_LANE) continue;
        if (picks.items[i] < i || (first >= 0 && picks.items[i] != (u64)first + i)) return -1;
        first = (i64)picks.items[i] - i;
    }
    return first;
}

u32 rvv_reduction_op(Op combiner) {
    static const u16 ops[] = {[OP_ADD] = RVV_REDSUM,     [OP_AND] = RVV_REDAND,    [OP_OR] = RVV_REDOR,
                              [OP_XOR] = RVV_REDXOR,     [OP_UMIN] = RVV_REDMINU,  [OP_UMAX] = RVV_REDMAXU,
                              [OP_SMIN] = RVV_REDMIN,    [OP_SMAX] = RVV_REDMAX,   [OP_FADD] = RVV_FREDUSUM,
                              [OP_MINNUM] = RVV_FREDMIN, [OP_MAXNUM] = RVV_FREDMAX};
    return combiner < COUNT_OF(ops) ? ops[combiner] : 0;
}

static bool takes_shuffle(const Function *fn, const Inst *inst) {
    const TypeInfo *source = ir_info_of(fn, inst->args[0]);
    u64 count = ir_info(fn, inst->type)->count;
    i64 first = rvv_run_start(fn, inst);
    if (source->bits == 1) return !first && count <= source->count;
    if (count > source->count) return !first && count == 2 * source->count;
    return count == source->count || (first >= 0 && (u64)first + count <= source->count);
}

static bool takes_cast(const Inst *inst, const TypeInfo *from, const TypeInfo *to) {
    if (from->bits == 1 || to->bits == 1) return false;
    if (inst->op == OP_ZEXT || inst->op == OP_SEXT) return true;
    return from->element != TYPE_F16 && to->element != TYPE_F16 && from->bits <= 2 * to->bits &&
           to->bits <= 2 * from->bits;
}

static bool takes_access(Cpu cpu, const Function *fn, const Inst *inst) {
    bool has_fields = inst->op == OP_LOAD_FIELDS || inst->op == OP_STORE_FIELDS;
    const TypeInfo *data = ir_info(fn, has_fields                ? ir_field_type(fn, inst)
                                       : inst->type == TYPE_VOID ? ir_type(fn, inst->args[1])
                                                                 : inst->type);
    if (inst->op >= OP_ORDERED_LOAD && inst->atomic.ordering != NOT_ATOMIC) return false;
    /* The bits that fill up the byte of a few lanes would be stored as anything. */
    if (inst->op < OP_MASKED_LOAD || inst->op >= OP_ORDERED_LOAD)
        return data->bits > 1 || data->scalable || data->count >= 8;
    bool is_aligned = (u64)8 << inst->align_log2 >= data->bits || cpu_has(cpu, HAS_FAST_UNALIGNED_VECTORS);
    return data->bits > 1 && is_aligned && (!has_fields || ir_field_count(fn, inst) * rvv_registers(data) <= MAX_GROUP);
}

static bool takes_float_compare(Predicate predicate) {
    return (predicate >= FCMP_OEQ && predicate <= FCMP_OLE) || predicate == FCMP_UNE;
}

static Action float_action(const Inst *inst, const TypeInfo *operand) {
    bool only_has_sign = inst->op == OP_FNEG || inst->op == OP_FABS || inst->op == OP_COPYSIGN;
    if (!rvv_has_floats(operand)) return only_has_sign || inst->op == OP_FMA ? ACTION_EXPAND : ACTION_WIDEN;
    if (inst->op == OP_ROUND) return legal_if(inst->rounding != ROUND_NEARBYINT);
    return legal_if(inst->op != OP_FCMP || takes_float_compare(inst->predicate));
}

Action rvv_action(Cpu cpu, const Function *fn, const Inst *inst) {
    if (op_has(inst->op, READS | WRITES)) return legal_if(takes_access(cpu, fn, inst));
    const TypeInfo *result = ir_info(fn, inst->type), *operand = ir_info_of(fn, inst->args[0]);
    bool gives_data = result->bits > 1;
    if (inst->op >= OP_TRUNC && inst->op <= OP_SITOFP) return legal_if(takes_cast(inst, operand, result));
    switch (inst->op) {
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_FREEZE:
    case OP_OPAQUE:
    case OP_PTRADD:
    case OP_PTRTOINT:
    case OP_INTTOPTR:
    case OP_SPACE_CAST:
    case OP_LANE_MASK: return ACTION_LEGAL;
    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FDIV:
    case OP_COPYSIGN:
    case OP_MINNUM:
    case OP_MAXNUM:
    case OP_FMA:
    case OP_FNEG:
    case OP_FABS:
    case OP_SQRT:
    case OP_ROUND:
    case OP_FCMP: return float_action(inst, operand);
    case OP_ICMP: return legal_if(operand->bits > 1);
    case OP_SELECT: return legal_if(gives_data && operand->kind == KIND_VECTOR);
    case OP_BITCAST: return legal_if(gives_data && operand->bits > 1 && operand->kind == result->kind);
    case OP_EXTRACT_LANE: return legal_if(gives_data || ir_is_const_bits(fn, ir_resolve(fn, inst->args[1]), 0));
    case OP_SHUFFLE: return legal_if(takes_shuffle(fn, inst));
    case OP_REDUCE: return legal_if(!gives_data || (rvv_reduction_op(inst->combiner) && inst->type != TYPE_F16));
    case OP_REDUCE_IN_ORDER: return legal_if(inst->combiner == OP_FADD && inst->type != TYPE_F16);
    case OP_MASK_BITS: return legal_if(rvv_is_mask(operand) && !operand->scalable && operand->count <= 64);
    case OP_SUBVECTOR: return legal_if(gives_data || !inst->index);
    case OP_REVERSE: return legal_if(gives_data && (result->bits > 8 || rvv_registers(result) < MAX_GROUP));
    case OP_ABS:
    case OP_SPLAT:
    case OP_INSERT_LANE:
    case OP_STEP_VECTOR:
    case OP_CONCAT:
    case OP_SPLICE: return legal_if(gives_data);
    default: return legal_if(gives_data && inst->op >= OP_ADD && inst->op <= OP_SSUB_SAT);
    }
}
