/* What instructions.c and memory.c take as it is. */
#include "target/ptx/ptx.h"

static Action legal_if(bool condition) { return condition ? ACTION_LEGAL : ACTION_EXPAND; }

static bool has_update(const Function *fn, const Inst *inst) {
    if (ir_info(fn, inst->type)->bits < 32 || gpu_accessed_space(fn, inst) == SPACE_LOCAL) return false;
    return inst->atomic.update != UPDATE_NAND && inst->atomic.update <= UPDATE_FADD;
}

static Action access_action(const Function *fn, const Inst *inst) {
    u32 bits = ir_info(fn, inst->type == TYPE_VOID ? ir_type(fn, inst->args[1]) : inst->type)->bits;
    if (8ULL << inst->align_log2 < bits) return ACTION_EXPAND;
    if (inst->op == OP_CMPXCHG) return legal_if(bits >= 32);
    return legal_if(inst->op != OP_ATOMIC_RMW || has_update(fn, inst));
}

Action ptx_action(Cpu cpu, const Function *fn, const Inst *inst) {
    Type type = inst->type, operand = op_infos[inst->op].operands ? ir_type(fn, inst->args[0]) : TYPE_NONE;
    u32 bits = ir_info(fn, operand)->bits;
    switch (inst->op) {
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM:
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
    case OP_UMULH:
    case OP_SMULH:
    case OP_UMIN:
    case OP_UMAX:
    case OP_SMIN:
    case OP_SMAX:
    case OP_ABS:
    case OP_CTPOP:
    case OP_CTLZ:
    case OP_BITREVERSE:
    case OP_ICMP:
    case OP_FDIV:
    case OP_FREM:
    case OP_SQRT:
    case OP_MINNUM:
    case OP_MAXNUM:
    case OP_MATH1:
    case OP_MATH2: return bits < 32 ? ACTION_WIDEN : ACTION_LEGAL;
    case OP_ROUND: return bits < 32 ? ACTION_WIDEN : legal_if(inst->rounding != ROUND_AWAY);
    case OP_BSWAP:
    case OP_CTTZ: return bits < 32 ? ACTION_WIDEN : legal_if(bits == 32 && inst->op == OP_BSWAP);
    case OP_FSHL:
    case OP_FSHR: return legal_if(bits == 32);
    case OP_FNEG:
    case OP_FABS:
    case OP_COPYSIGN: return legal_if(bits >= 32);
    case OP_MINIMUM:
    case OP_MAXIMUM: return legal_if(type == TYPE_F32 && ptx_architecture(cpu)->number >= 80);
    /* Every conversion saturates, but only this one gives 0 for a NaN. */
    case OP_FPTOUI_SAT:
    case OP_FPTOSI_SAT: return legal_if(operand == TYPE_F32 && type == TYPE_I32);
    case OP_LOAD:
    case OP_STORE:
    case OP_ORDERED_LOAD:
    case OP_ORDERED_STORE:
    case OP_ATOMIC_RMW:
    case OP_CMPXCHG: return access_action(fn, inst);
    case OP_IS_CLASS:
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET:
    case OP_PREFETCH:
    case OP_SWITCH: return ACTION_EXPAND;
    default: return legal_if(inst->op < OP_UADD_SAT || inst->op > OP_SMUL_OVERFLOWS);
    }
}
