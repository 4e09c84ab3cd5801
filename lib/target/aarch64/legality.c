/* Which scalar instructions the selector takes as they are. */
#include "target/aarch64/cpu.h"

static bool has_arithmetic(Type type) { return type == TYPE_F32 || type == TYPE_F64; }
static Action float_action(Type type) { return type == TYPE_F16 ? ACTION_WIDEN : legal_if(has_arithmetic(type)); }

static Action atomic_action(const Function *fn, const Inst *inst) {
    const TypeInfo *value = inst->op == OP_ORDERED_STORE ? ir_info_of(fn, inst->args[1]) : ir_info(fn, inst->type);
    if (inst->atomic.ordering == NOT_ATOMIC) return value->scalable ? sve_action(fn, inst) : ACTION_LEGAL;
    if (inst->op == OP_ATOMIC_RMW && (inst->atomic.update > UPDATE_XOR || inst->atomic.update == UPDATE_NAND))
        return ACTION_EXPAND;
    return legal_if((value->kind == KIND_INT || value->kind == KIND_POINTER) &&
                    (u64)8 << inst->align_log2 >= value->bits);
}

static bool is_funnel(const Function *fn, const Inst *inst) {
    return ir_resolve(fn, inst->args[0]) == ir_resolve(fn, inst->args[1]) ||
           ir_is_const(fn, ir_resolve(fn, inst->args[2]));
}

Action a64_action(Cpu cpu, const Function *fn, const Inst *inst) {
    (void)cpu;
    if (inst->op >= OP_ORDERED_LOAD && inst->op <= OP_CMPXCHG) return atomic_action(fn, inst);
    if (a64_involves_vectors(fn, inst)) return a64_is_scalable(fn, inst) ? sve_action(fn, inst) : neon_action(fn, inst);
    Type type = inst->type;
    Type operand = op_infos[inst->op].operands ? ir_type(fn, inst->args[0]) : TYPE_NONE;
    u32 bits = ir_info(fn, operand)->bits;
    switch (inst->op) {
    case OP_UDIV:
    case OP_SDIV:
    case OP_UMIN:
    case OP_UMAX:
    case OP_SMIN:
    case OP_SMAX:
    case OP_ABS:
    case OP_CTPOP:
    case OP_CTLZ:
    case OP_CTTZ:
    case OP_BITREVERSE: return bits < 32 ? ACTION_WIDEN : ACTION_LEGAL;
    case OP_UREM:
    case OP_SREM: return bits < 32 ? ACTION_WIDEN : ACTION_EXPAND;
    case OP_UMULH:
    case OP_SMULH: return legal_if(bits == 64);
    case OP_UADD_OVERFLOWS:
    case OP_SADD_OVERFLOWS:
    case OP_USUB_OVERFLOWS:
    case OP_SSUB_OVERFLOWS: return legal_if(bits >= 32);
    case OP_FSHL:
    case OP_FSHR: return legal_if(bits >= 32 && is_funnel(fn, inst));
    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FDIV:
    case OP_SQRT:
    case OP_ROUND:
    case OP_MINNUM:
    case OP_MAXNUM:
    case OP_MINIMUM:
    case OP_MAXIMUM: return float_action(type);
    case OP_FMA:
    case OP_FNEG:
    case OP_FABS:
    case OP_COPYSIGN:
    case OP_UITOFP:
    case OP_SITOFP: return legal_if(has_arithmetic(type));
    case OP_FCMP: /* the others need no flags, or two conditions */
        if (inst->predicate == FCMP_FALSE || inst->predicate == FCMP_TRUE || inst->predicate == FCMP_ONE ||
            inst->predicate == FCMP_UEQ)
            return ACTION_EXPAND;
        return float_action(operand);
    case OP_FPTOUI:
    case OP_FPTOSI: return legal_if(has_arithmetic(operand));
    case OP_FPTOUI_SAT:
    case OP_FPTOSI_SAT: return legal_if(has_arithmetic(operand) && ir_info(fn, type)->bits >= 32);
    case OP_FPEXT:
    case OP_FPTRUNC: return legal_if(type != TYPE_F128 && operand != TYPE_F128);
    case OP_UMUL_OVERFLOWS:
    case OP_SMUL_OVERFLOWS:
    case OP_UADD_SAT:
    case OP_SADD_SAT:
    case OP_USUB_SAT:
    case OP_SSUB_SAT:
    case OP_FREM:
    case OP_MATH1:
    case OP_MATH2:
    case OP_IS_CLASS:
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: return ACTION_EXPAND;
    default: return ACTION_LEGAL;
    }
}
