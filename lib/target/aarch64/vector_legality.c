/* Which vector instructions the selector takes. */
#include "ir/lanes.h"
#include "target/aarch64/vector.h"

enum { MOST_FIELDS = 4 };

u32 neon_vector_sizes(Cpu cpu, Type element) {
    (void)cpu;
    return element == TYPE_F128 || element == TYPE_F80 ? 0 : 8 | 16;
}

bool a64_is_scalable(const Function *fn, const Inst *inst) {
    Refs operands = ir_operands(fn, inst);
    for (u32 i = 0; i < MIN(operands.count, 2U); i++)
        if (ir_info_of(fn, operands.items[i])->scalable) return true;
    return ir_info(fn, inst->type)->scalable;
}

static bool has_neon_cast(Op cast, const TypeInfo *from, const TypeInfo *to) {
    if (cast == OP_ZEXT || cast == OP_SEXT || cast == OP_FPEXT) return to->bits == 2 * from->bits;
    return (cast == OP_TRUNC || cast == OP_FPTRUNC) && from->bits == 2 * to->bits;
}

static bool has_neon_fields(const Function *fn, const Inst *inst) {
    u32 count = ir_field_count(fn, inst);
    return count > 1 && count <= MOST_FIELDS && ir_info(fn, ir_field_type(fn, inst))->count > 1 &&
           ir_fields_are_contiguous(fn, inst) &&
           ir_is_const_bits(fn, ir_resolve(fn, ir_operands(fn, inst).items[1]), 1);
}

static bool is_lane_below(const Function *fn, Ref lane, u64 limit) {
    lane = ir_resolve(fn, lane);
    return ir_is_const(fn, lane) && ir_const_bits(fn, lane) < limit;
}

static bool neon_takes(const Function *fn, const Inst *inst, const TypeInfo *operand, const TypeInfo *result) {
    switch (inst->op) {
    case OP_LOAD:
    case OP_STORE:
    case OP_FREEZE:
    case OP_OPAQUE:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_PTRTOINT:
    case OP_INTTOPTR:
    case OP_BLEND:
    case OP_SPLAT:
    case OP_SHUFFLE:
    case OP_BSWAP:
    case OP_COPYSIGN: return true;
    case OP_BITCAST: return operand->kind == result->kind;
    case OP_SELECT: return operand->kind != KIND_VECTOR;
    case OP_EXTRACT_LANE: return is_lane_below(fn, inst->args[1], operand->count);
    case OP_INSERT_LANE: return is_lane_below(fn, inst->args[2], operand->count);
    case OP_REDUCE: return neon_reduction_op(inst->combiner, operand);
    case OP_UMULH:
    case OP_SMULH: return result->bits < 64;
    case OP_ICMP_MASK: return inst->predicate != ICMP_NE || is_lane_below(fn, inst->args[1], 1);
    case OP_FCMP_MASK: return operand->bits >= 32 && neon_compare_op(inst->op, inst->predicate);
    case OP_UNPACK: return has_neon_cast(inst->combiner, operand, result) && (!inst->index || result->size.fixed == 16);
    case OP_PACK:
        return has_neon_cast(inst->combiner, operand, result) &&
               (inst->combiner == OP_TRUNC || result->size.fixed == 16);
    default:
        return has_neon_cast(inst->op, operand, result) ||
               (operand->bits == result->bits && neon_lanewise_op(inst->op, result));
    }
}

Action neon_action(const Function *fn, const Inst *inst) {
    if (inst->op == OP_LOAD_FIELDS || inst->op == OP_STORE_FIELDS) return legal_if(has_neon_fields(fn, inst));
    const TypeInfo *result = ir_info(fn, inst->type), *operand = inst->args[0] ? ir_info_of(fn, inst->args[0]) : result;
    return legal_if(neon_takes(fn, inst, operand, result));
}

bool sve_keeps(Cpu cpu, const TypeInfo *vector) {
    u32 bits = vector->bits;
    return cpu_has(cpu, HAS_SVE) && (bits == 1 || (is_power_of_two(bits) && bits >= 8)) &&
           is_power_of_two(vector->count) && vector->count >= 2 && MAX(bits, 8U) * vector->count <= 128;
}

/* `taken` counts vector registers in its first byte, and predicates in its second. */
bool sve_takes_argument(u64 *taken, const TypeInfo *type, u32 fields) {
    if (type->kind != KIND_VECTOR && type->kind != KIND_FLOAT) return true;
    bool is_predicate = type->scalable && type->bits == 1;
    u32 shift = is_predicate ? 8 : 0, used = (u8)(*taken >> shift), most = is_predicate ? 4 : 8;
    if (used + fields > most && type->scalable) return false;
    *taken += (u64)MIN(fields, most - used) << shift;
    return true;
}

static bool is_packed(const TypeInfo *vector) { return vector->bits * vector->count == 128; }

static bool has_sve_conversion(const TypeInfo *real, const TypeInfo *integer) {
    return integer->bits >= MIN(real->bits, 32U);
}

/* For an instruction whose first operand, and perhaps result, is a predicate. */
static bool predicates_take(const Function *fn, const Inst *inst) {
    switch (inst->op) {
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_ZEXT:
    case OP_SEXT:
    case OP_MASK_CAST: return true;
    case OP_EXTRACT_LANE: return is_lane_below(fn, inst->args[1], 1);
    case OP_REDUCE: return inst->combiner >= OP_AND && inst->combiner <= OP_XOR;
    default: return false;
    }
}

static bool data_take(const Function *fn, const Inst *inst, const TypeInfo *operand, const TypeInfo *result) {
    switch (inst->op) {
    case OP_PTRTOINT:
    case OP_INTTOPTR:
    case OP_ICMP:
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_SEXT:
    case OP_FPTRUNC:
    case OP_FPEXT:
    case OP_SPLICE:
    case OP_COPYSIGN:
    case OP_CTTZ:
    case OP_EXTRACT_LANE: return true;
    case OP_BITCAST:
        return result->bits > 1 && (operand->count == result->count || (is_packed(operand) && is_packed(result)));
    case OP_FCMP: return sve_compare_op(inst->op, inst->predicate);
    case OP_UITOFP:
    case OP_SITOFP: return has_sve_conversion(result, operand);
    case OP_FPTOUI:
    case OP_FPTOSI:
    case OP_FPTOUI_SAT:
    case OP_FPTOSI_SAT: return has_sve_conversion(operand, result);
    case OP_UNPACK:
        return inst->combiner != OP_FPEXT && has_neon_cast(inst->combiner, operand, result) && is_packed(operand);
    case OP_PACK: return inst->combiner == OP_TRUNC;
    case OP_INSERT_LANE: return is_lane_below(fn, inst->args[2], 1);
    case OP_REDUCE: return sve_reduction_op(inst->combiner);
    case OP_REDUCE_IN_ORDER: return inst->combiner == OP_FADD;
    default: return sve_lanewise_op(inst->op, result);
    }
}

static bool sve_takes(const Function *fn, const Inst *inst, const TypeInfo *operand, const TypeInfo *result) {
    const TypeInfo *moved = inst->type == TYPE_VOID ? ir_info_of(fn, inst->args[1]) : result;
    switch (inst->op) {
    case OP_FREEZE:
    case OP_OPAQUE:
    case OP_SELECT:
    case OP_REVERSE:
    case OP_CONCAT: return true;
    case OP_SUBVECTOR: return operand->count == 2 * result->count;
    case OP_LANE_MASK: return operand->bits >= 32;
    case OP_LOAD:
    case OP_ORDERED_LOAD:
    case OP_ORDERED_STORE:
    case OP_STORE: return moved->bits > 1 || moved->count == 16;
    case OP_SPLAT:
    case OP_STEP_VECTOR:
    case OP_MASKED_LOAD:
    case OP_MASKED_STORE:
    case OP_GATHER:
    case OP_SCATTER: return moved->bits > 1;
    default: return operand->bits == 1 ? predicates_take(fn, inst) : data_take(fn, inst, operand, result);
    }
}

static bool has_sve_fields(const Function *fn, const Inst *inst) {
    const TypeInfo *field = ir_info(fn, ir_field_type(fn, inst));
    u32 count = ir_field_count(fn, inst);
    return field->bits > 1 && count <= MOST_FIELDS && (count == 1 || is_packed(field)) &&
           ir_fields_are_contiguous(fn, inst);
}

Action sve_action(const Function *fn, const Inst *inst) {
    if (inst->op == OP_LOAD_FIELDS || inst->op == OP_STORE_FIELDS) return legal_if(has_sve_fields(fn, inst));
    const TypeInfo *result = ir_info(fn, inst->type), *operand = inst->args[0] ? ir_info_of(fn, inst->args[0]) : result;
    if (inst->op >= OP_UDIV && inst->op <= OP_SREM && result->bits < 32) return ACTION_WIDEN;
    return legal_if(sve_takes(fn, inst, operand, result));
}
