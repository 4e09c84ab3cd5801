/* What the selector takes as it is. */
#include "target/x86_64/cpu.h"

static Action legal_if(bool condition) { return condition ? ACTION_LEGAL : ACTION_EXPAND; }
static Action from_32_bits(u32 bits) { return bits < 32 ? ACTION_WIDEN : ACTION_LEGAL; }
static bool is_sse(Type type) { return type == TYPE_F32 || type == TYPE_F64; }
static bool has_arithmetic(Type type) { return is_sse(type) || type == TYPE_F80; }
static Action float_action(Type type, bool is_legal) { return type == TYPE_F16 ? ACTION_WIDEN : legal_if(is_legal); }

static Action conversion_action(Cpu cpu, Op op, Type from, Type to) {
    if (op == OP_SITOFP) return from < TYPE_I32 && has_arithmetic(to) ? ACTION_WIDEN : legal_if(has_arithmetic(to));
    if (op == OP_FPTOSI) return legal_if(has_arithmetic(from));
    if (from == TYPE_F16 || to == TYPE_F16)
        return legal_if(cpu_has(cpu, HAS_F16C) && (from == TYPE_F32 || to == TYPE_F32));
    return legal_if(has_arithmetic(from) && has_arithmetic(to));
}

Action x86_action(Cpu cpu, const Function *fn, const Inst *inst) {
    if (ir_involves_vectors(fn, inst)) return x86_vector_action(cpu, fn, inst);
    Type type = inst->type;
    Type operand = op_infos[inst->op].operands ? ir_type(fn, inst->args[0]) : TYPE_NONE;
    u32 bits = ir_info(fn, operand)->bits;
    switch (inst->op) {
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM:
    case OP_CTLZ:
    case OP_CTTZ:
    case OP_ABS: return from_32_bits(bits);
    case OP_UMULH:
    case OP_SMULH:
    case OP_UMUL_OVERFLOWS:
    case OP_SMUL_OVERFLOWS: return legal_if(bits >= 32);
    case OP_CTPOP: return bits < 32 ? ACTION_WIDEN : legal_if(cpu_has(cpu, HAS_POPCNT));
    case OP_FSHL:
    case OP_FSHR: return legal_if(ir_resolve(fn, inst->args[0]) == ir_resolve(fn, inst->args[1]));
    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FDIV:
    case OP_SQRT:
    case OP_FCMP: return float_action(operand, has_arithmetic(operand));
    case OP_FMA: return legal_if(is_sse(type) && cpu_has(cpu, HAS_FMA));
    case OP_ROUND: return float_action(type, is_sse(type) && cpu_has(cpu, HAS_SSE41) && inst->rounding != ROUND_AWAY);
    case OP_SITOFP:
    case OP_FPTOSI:
    case OP_FPEXT:
    case OP_FPTRUNC: return conversion_action(cpu, inst->op, operand, type);
    case OP_ATOMIC_RMW: return legal_if(inst->atomic.update <= UPDATE_SUB && ir_info(fn, type)->kind != KIND_FLOAT);
    case OP_UADD_SAT:
    case OP_SADD_SAT:
    case OP_USUB_SAT:
    case OP_SSUB_SAT:
    case OP_BITREVERSE:
    case OP_FREM:
    case OP_MINNUM:
    case OP_MAXNUM:
    case OP_MINIMUM:
    case OP_MAXIMUM:
    case OP_MATH1:
    case OP_MATH2:
    case OP_IS_CLASS:
    case OP_UITOFP:
    case OP_FPTOUI:
    case OP_FPTOUI_SAT:
    case OP_FPTOSI_SAT:
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: return ACTION_EXPAND;
    default: return ACTION_LEGAL;
    }
}
