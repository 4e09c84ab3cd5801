/* What the selector takes as it is. */
#include "target/riscv/cpu.h"

static bool has_arithmetic(Type type) { return type == TYPE_F32 || type == TYPE_F64; }
static Action float_action(Type type, bool is_legal) { return type == TYPE_F16 ? ACTION_WIDEN : legal_if(is_legal); }

static Action access_action(Cpu cpu, const Function *fn, const Inst *inst) {
    const TypeInfo *info = inst->type == TYPE_VOID ? ir_info_of(fn, inst->args[1]) : ir_info(fn, inst->type);
    return legal_if(cpu_has(cpu, HAS_FAST_UNALIGNED) || (i64)1 << inst->align_log2 >= info->size.fixed);
}

static Action atomic_action(const Function *fn, const Inst *inst) {
    const TypeInfo *info = ir_info(fn, inst->type);
    if (info->kind == KIND_FLOAT || (u64)8 << inst->align_log2 < info->bits) return ACTION_EXPAND;
    return info->bits < 32 ? ACTION_WIDEN : legal_if(inst->op == OP_CMPXCHG || inst->atomic.update != UPDATE_NAND);
}

Action rv_action(Cpu cpu, const Function *fn, const Inst *inst) {
    if (rv_is_for_vectors(cpu, fn, inst)) return rvv_action(cpu, fn, inst);
    Type type = inst->type;
    Type operand = op_infos[inst->op].operands ? ir_type(fn, inst->args[0]) : TYPE_NONE;
    switch (inst->op) {
    case OP_UMULH:
    case OP_SMULH: return type == TYPE_I64 ? ACTION_LEGAL : ACTION_WIDEN;
    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FDIV:
    case OP_SQRT:
    case OP_MINNUM:
    case OP_MAXNUM:
    case OP_FCMP: return float_action(operand, true);
    case OP_FMA:
    case OP_FNEG:
    case OP_FABS:
    case OP_COPYSIGN:
    case OP_IS_CLASS:
    case OP_FPTOSI:
    case OP_FPTOUI: return legal_if(has_arithmetic(operand));
    case OP_FPTOSI_SAT:
    case OP_FPTOUI_SAT: return legal_if(has_arithmetic(operand) && type >= TYPE_I32);
    case OP_SITOFP:
    case OP_UITOFP: return legal_if(has_arithmetic(type));
    case OP_ROUND: return float_action(type, inst->rounding != ROUND_NEARBYINT);
    case OP_FPEXT:
    case OP_FPTRUNC: return legal_if(has_arithmetic(operand) && has_arithmetic(type));
    case OP_LOAD:
    case OP_STORE: return access_action(cpu, fn, inst);
    case OP_ATOMIC_RMW:
    case OP_CMPXCHG: return atomic_action(fn, inst);
    case OP_UMIN:
    case OP_UMAX:
    case OP_SMIN:
    case OP_SMAX: return ACTION_LEGAL;
    case OP_FREM:
    case OP_MINIMUM:
    case OP_MAXIMUM:
    case OP_MATH1:
    case OP_MATH2:
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: return ACTION_EXPAND;
    default: return legal_if(inst->op < OP_UADD_SAT || inst->op > OP_BITREVERSE);
    }
}
