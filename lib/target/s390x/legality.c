/* What the selector takes as it is. */
#include "target/s390x/select.h"

enum { MAX_INLINE_BLOCKS = 6 }; /* of a copy */

static Action legal_if(bool condition) { return condition ? ACTION_LEGAL : ACTION_EXPAND; }
static Action from_32_bits(u32 bits) { return bits < 32 ? ACTION_WIDEN : ACTION_LEGAL; }

u32 s390_vector_sizes(Cpu cpu, Type element) {
    (void)cpu, (void)element;
    return VECTOR_BYTES;
}

u32 s390_lanewise_op(Cpu cpu, Op op, u32 lane_bits) {
    enum { ANY = 8 | 16 | 32 | 64, NARROW = 8 | 16 | 32, FLOATS = 32 | 64 };
    /* clang-format off */
    static const struct {
        u16 op;
        u8 on_z13, from_z14; /* lane widths, or-ed */
    } rows[OP_COUNT] = {
        [OP_ADD] = {S390_VA, ANY, 0}, [OP_PTRADD] = {S390_VA, ANY, 0}, [OP_SUB] = {S390_VS, ANY, 0},
        [OP_MUL] = {S390_VML, NARROW, 0}, [OP_SMULH] = {S390_VMH, NARROW, 0}, [OP_UMULH] = {S390_VMLH, NARROW, 0},
        [OP_AND] = {S390_VN, ANY, 0}, [OP_OR] = {S390_VO, ANY, 0}, [OP_XOR] = {S390_VX, ANY, 0},
        [OP_SHL] = {S390_VESLV, ANY, 0}, [OP_LSHR] = {S390_VESRLV, ANY, 0}, [OP_ASHR] = {S390_VESRAV, ANY, 0},
        [OP_SMIN] = {S390_VMN, ANY, 0}, [OP_UMIN] = {S390_VMNL, ANY, 0},
        [OP_SMAX] = {S390_VMX, ANY, 0}, [OP_UMAX] = {S390_VMXL, ANY, 0}, [OP_ABS] = {S390_VLP, ANY, 0},
        [OP_CTLZ] = {S390_VCLZ, ANY, 0}, [OP_CTTZ] = {S390_VCTZ, ANY, 0}, [OP_CTPOP] = {S390_VPOPCT, 8, ANY},
        [OP_FADD] = {S390_VFA, 64, 32}, [OP_FSUB] = {S390_VFS, 64, 32}, [OP_FMUL] = {S390_VFM, 64, 32},
        [OP_FDIV] = {S390_VFD, 64, 32}, [OP_SQRT] = {S390_VFSQ, 64, 32}, [OP_FMA] = {S390_VFMA, 64, 32},
        [OP_FNEG] = {S390_VFLC, 64, 32}, [OP_FABS] = {S390_VFLP, 64, 32}, [OP_ROUND] = {S390_VFI, 64, 32},
        [OP_MINNUM] = {S390_VFMIN, 0, FLOATS}, [OP_MINIMUM] = {S390_VFMIN, 0, FLOATS},
        [OP_MAXNUM] = {S390_VFMAX, 0, FLOATS}, [OP_MAXIMUM] = {S390_VFMAX, 0, FLOATS},
        [OP_SITOFP] = {S390_VCDGB, 64, 0}, [OP_UITOFP] = {S390_VCDLGB, 64, 0},
        [OP_FPTOSI] = {S390_VCGDB, 64, 0}, [OP_FPTOUI] = {S390_VCLGDB, 64, 0},
    };
    /* clang-format on */
    bool converts = rows[op].op >= S390_VCDGB && rows[op].op <= S390_VCLGDB; /* the next row is for words */
    if (converts && lane_bits == 32 && cpu_has(cpu, HAS_FLOAT_CONVERSIONS)) return rows[op].op + 1U;
    u32 widths = rows[op].on_z13 | (cpu_has(cpu, HAS_FLOAT_VECTORS) ? rows[op].from_z14 : 0);
    return widths & lane_bits ? rows[op].op : 0;
}

static bool is_rotation(const Function *fn, const Inst *inst) {
    return ir_resolve(fn, inst->args[0]) == ir_resolve(fn, inst->args[1]);
}

static bool changes_lanes_by_half(Op cast, u32 narrow, u32 wide) {
    bool is_of_floats = cast == OP_FPEXT || cast == OP_FPTRUNC;
    return wide == 2 * narrow && (is_of_floats ? wide == 64 : cast >= OP_TRUNC && cast <= OP_SEXT);
}

static Action compare_action(Cpu cpu, const Inst *inst, u32 bits) {
    if (bits < 32) return ACTION_EXPAND;
    if (bits == 32 && !cpu_has(cpu, HAS_FLOAT_VECTORS)) return ACTION_WIDEN;
    return legal_if(inst->predicate >= FCMP_OEQ && inst->predicate <= FCMP_OGE);
}

static Action vector_action(Cpu cpu, const Function *fn, const Inst *inst) {
    const TypeInfo *result = ir_info(fn, inst->type), *operand = inst->args[0] ? ir_info_of(fn, inst->args[0]) : result;
    switch (inst->op) {
    case OP_LOAD:
    case OP_STORE:
    case OP_FREEZE:
    case OP_OPAQUE:
    case OP_PTRTOINT:
    case OP_INTTOPTR:
    case OP_MUL:
    case OP_CTPOP:
    case OP_BLEND:
    case OP_SPLAT: return ACTION_LEGAL;
    case OP_EXTRACT_LANE:
    case OP_INSERT_LANE: {
        Ref lane = ir_resolve(fn, inst->args[inst->op == OP_INSERT_LANE ? 2 : 1]);
        return legal_if(!ir_is_const(fn, lane) || ir_const_bits(fn, lane) < operand->count);
    }
    case OP_BITCAST: return legal_if(operand->kind == result->kind);
    case OP_SELECT: return legal_if(operand->kind != KIND_VECTOR);
    case OP_REDUCE: return legal_if(inst->combiner == OP_ADD && operand->bits < 64);
    case OP_SHUFFLE: return legal_if(operand == result);
    case OP_FSHL: return legal_if(is_rotation(fn, inst));
    case OP_ICMP_MASK:
        return legal_if(inst->predicate == ICMP_EQ || inst->predicate == ICMP_SGT || inst->predicate == ICMP_UGT);
    case OP_FCMP_MASK: return compare_action(cpu, inst, operand->bits);
    case OP_UNPACK: return legal_if(changes_lanes_by_half(inst->combiner, operand->bits, result->bits));
    case OP_PACK: return legal_if(changes_lanes_by_half(inst->combiner, result->bits, operand->bits));
    default: return legal_if(operand->bits == result->bits && s390_lanewise_op(cpu, inst->op, result->bits));
    }
}

static Action conversion_action(Type integer, Type real) {
    return real == TYPE_F16 ? ACTION_EXPAND : integer < TYPE_I32 ? ACTION_WIDEN : ACTION_LEGAL;
}

static Action atomic_action(const Function *fn, const Inst *inst) {
    const TypeInfo *type = ir_info(fn, inst->type);
    if (type->kind == KIND_FLOAT) return ACTION_EXPAND;
    if (type->bits < 32) return ACTION_WIDEN;
    u32 update = inst->atomic.update;
    return legal_if(inst->op == OP_CMPXCHG || (update >= UPDATE_ADD && update <= UPDATE_XOR && update != UPDATE_NAND));
}

/* A short fill is better done by stores. */
static bool suits_block_instruction(const Function *fn, const Inst *inst) {
    Ref size = ir_resolve(fn, inst->args[2]);
    bool clears = inst->op == OP_MEMSET && ir_is_const_bits(fn, ir_resolve(fn, inst->args[1]), 0);
    if (inst->flags & FLAG_VOLATILE) return false;
    if (!ir_is_const(fn, size)) return (inst->op == OP_MEMCPY || clears) && !(ir_own_symbol(fn)->flags & FN_SMALL);
    u64 bytes = ir_const_bits(fn, size);
    if (bytes > (u64)MAX_INLINE_BLOCKS * BLOCK_BYTES || !bytes) return false;
    if (inst->op == OP_MEMCPY) return true;
    return bytes > 2 * (u64)VECTOR_BYTES || (clears && bytes > WORD);
}

static Action float_action(const Inst *inst, Type operand) {
    if (operand == TYPE_F16) return ACTION_WIDEN;
    if (inst->op == OP_FCMP) return legal_if(inst->predicate != FCMP_FALSE && inst->predicate != FCMP_TRUE);
    return legal_if(operand != TYPE_F128 || inst->op != OP_FMA);
}

Action s390_action(Cpu cpu, const Function *fn, const Inst *inst) {
    if (ir_involves_vectors(fn, inst)) return vector_action(cpu, fn, inst);
    Type type = inst->type, operand = op_infos[inst->op].operands ? ir_type(fn, inst->args[0]) : TYPE_NONE;
    u32 bits = ir_info(fn, operand)->bits;
    switch (inst->op) {
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM:
    case OP_ABS: return from_32_bits(bits);
    case OP_CTLZ:
    case OP_CTPOP:
    case OP_UMULH: return bits < 64 ? ACTION_WIDEN : ACTION_LEGAL;
    case OP_CTTZ: return bits < 64 ? ACTION_WIDEN : legal_if(inst->flags & FLAG_NONZERO);
    case OP_SMULH: return bits < 64 ? ACTION_WIDEN : legal_if(cpu_has(cpu, HAS_MISCELLANEOUS_2));
    case OP_UADD_OVERFLOWS:
    case OP_SADD_OVERFLOWS:
    case OP_USUB_OVERFLOWS:
    case OP_SSUB_OVERFLOWS: return legal_if(bits >= 32);
    case OP_SMUL_OVERFLOWS: return legal_if(bits >= 32 && cpu_has(cpu, HAS_MISCELLANEOUS_2));
    case OP_FSHL: return legal_if(bits >= 32 && is_rotation(fn, inst));
    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FDIV:
    case OP_SQRT:
    case OP_FMA:
    case OP_ROUND:
    case OP_FCMP: return float_action(inst, operand);
    case OP_MINNUM:
    case OP_MAXNUM:
    case OP_MINIMUM:
    case OP_MAXIMUM: return legal_if(bits < 128 && s390_lanewise_op(cpu, inst->op, bits));
    case OP_IS_CLASS: return legal_if(operand != TYPE_F16);
    case OP_SITOFP:
    case OP_UITOFP: return conversion_action(operand, type);
    case OP_FPTOSI:
    case OP_FPTOUI: return conversion_action(type, operand);
    case OP_FPEXT:
    case OP_FPTRUNC: return legal_if(operand != TYPE_F16 && type != TYPE_F16);
    case OP_ATOMIC_RMW:
    case OP_CMPXCHG: return atomic_action(fn, inst);
    case OP_ORDERED_LOAD: return legal_if(type != TYPE_F128 || !inst->atomic.ordering);
    case OP_ORDERED_STORE: return legal_if(ir_type(fn, inst->args[1]) != TYPE_F128 || !inst->atomic.ordering);
    case OP_MEMCPY:
    case OP_MEMSET: return legal_if(suits_block_instruction(fn, inst));
    case OP_FSHR:
    case OP_UMIN:
    case OP_UMAX:
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMUL_OVERFLOWS:
    case OP_UADD_SAT:
    case OP_SADD_SAT:
    case OP_USUB_SAT:
    case OP_SSUB_SAT:
    case OP_BITREVERSE:
    case OP_FREM:
    case OP_MATH1:
    case OP_MATH2:
    case OP_FPTOUI_SAT:
    case OP_FPTOSI_SAT:
    case OP_MEMMOVE: return ACTION_EXPAND;
    default: return ACTION_LEGAL;
    }
}
