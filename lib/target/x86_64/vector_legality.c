/* Which vector instructions the selector takes. AVX without AVX2 has 32-byte registers, but few ways to use them. */
#include "target/x86_64/vector.h"

u32 x86_vector_sizes(Cpu cpu, Type element) {
    (void)element;
    return cpu_has(cpu, HAS_AVX) ? XMM_BYTES | YMM_BYTES : XMM_BYTES;
}

u32 x86_widest_passed_vector(Cpu cpu) { return cpu_has(cpu, HAS_AVX512) ? 2 * YMM_BYTES : 0; }

/* clang-format off */
static const struct {
    u16 first;
    u8 widths; /* a bit for each lane size in bytes; their rows follow one another */
} lanewise[OP_COUNT] = {
    [OP_ADD] = {X86_PADDB, 15}, [OP_PTRADD] = {X86_PADDQ, 8}, [OP_SUB] = {X86_PSUBB, 15}, [OP_MUL] = {X86_PMULLW, 6},
    [OP_SMULH] = {X86_PMULHW, 2}, [OP_UMULH] = {X86_PMULHUW, 2}, [OP_ABS] = {X86_PABSB, 7},
    [OP_SADD_SAT] = {X86_PADDSB, 3}, [OP_UADD_SAT] = {X86_PADDUSB, 3},
    [OP_SSUB_SAT] = {X86_PSUBSB, 3}, [OP_USUB_SAT] = {X86_PSUBUSB, 3},
    [OP_SMIN] = {X86_PMINSB, 7}, [OP_SMAX] = {X86_PMAXSB, 7}, [OP_UMIN] = {X86_PMINUB, 7}, [OP_UMAX] = {X86_PMAXUB, 7},
    [OP_SHL] = {X86_PSLLVD, 12}, [OP_LSHR] = {X86_PSRLVD, 12}, [OP_ASHR] = {X86_PSRAVD, 4},
    [OP_FADD] = {X86_ADDPS, 12}, [OP_FSUB] = {X86_SUBPS, 12}, [OP_FMUL] = {X86_MULPS, 12}, [OP_FDIV] = {X86_DIVPS, 12},
    [OP_SQRT] = {X86_SQRTPS, 12}, [OP_FMA] = {X86_FMADDPS, 12}, [OP_ROUND] = {X86_ROUNDPS, 12},
};
/* clang-format on */

u32 x86_lanewise_op(Cpu cpu, Op op, const TypeInfo *type) {
    u32 lane_size = type->bits / 8;
    if (!(lanewise[op].widths & lane_size)) return 0;
    u32 found = lanewise[op].first + count_ones(lanewise[op].widths & (lane_size - 1));
    const X86Row *row = &x86_rows[found];
    u64 needs = op == OP_FMA ? HAS_FMA : row->traits & VEX ? HAS_AVX2 : row->map > 1 ? HAS_SSE41 : 0;
    return cpu_has(cpu, needs) ? found : 0;
}

static bool is_uniform(const Function *fn, Ref ref) {
    Op op = ir_op(fn, ir_resolve(fn, ref));
    return op == OP_CONST || op == OP_SPLAT;
}

static Action shift_action(Cpu cpu, const Function *fn, const Inst *inst) {
    const TypeInfo *type = ir_info(fn, inst->type);
    if (ir_is_const(fn, ir_resolve(fn, inst->args[1])) || x86_lanewise_op(cpu, inst->op, type)) return ACTION_LEGAL;
    bool has_instruction = type->bits > 8 && !(type->bits == 64 && inst->op == OP_ASHR);
    if (is_uniform(fn, inst->args[1]) && has_instruction) return ACTION_LEGAL;
    return type->bits < 32 && cpu_has(cpu, HAS_AVX2) ? ACTION_WIDEN : ACTION_EXPAND;
}

static bool has_cast(Cpu cpu, Op cast, const TypeInfo *from, const TypeInfo *to) {
    switch (cast) {
    case OP_SEXT:
    case OP_ZEXT: return to->bits == 2 * from->bits || cpu_has(cpu, HAS_SSE41);
    case OP_TRUNC: return from->bits == 2 * to->bits;
    case OP_SITOFP:
    case OP_FPEXT: return from->bits == 32 && to->bits >= 32;
    case OP_FPTOSI:
    case OP_FPTRUNC: return to->bits == 32 && from->bits >= 32;
    default: return false;
    }
}

/* An aligned half of a vector, or two side by side. */
static bool is_slice_or_join(const Function *fn, const Inst *inst) {
    Words picks = ir_words(fn, inst);
    u64 lanes = ir_info_of(fn, inst->args[0])->count, first = picks.items[0];
    if (picks.count == lanes || first % picks.count || first >= lanes) return false;
    for (u32 i = 0; i < picks.count; i++)
        if (picks.items[i] != first + i && picks.items[i] != POISON_LANE) return false;
    return true;
}

static bool needs_no_avx2(const Function *fn, const Inst *inst) {
    Op op = inst->op;
    if (op == OP_SHUFFLE) return is_slice_or_join(fn, inst);
    return (op >= OP_FADD && op <= OP_ROUND) || (op >= OP_AND && op <= OP_XOR) || op == OP_FCMP_MASK || op == OP_LOAD ||
           op == OP_STORE || op == OP_BITCAST || op == OP_FREEZE || op == OP_SELECT || op == OP_OPAQUE ||
           op == OP_INSERT_LANE || op == OP_EXTRACT_LANE || op == OP_PTRTOINT || op == OP_INTTOPTR;
}

static bool is_legal(Cpu cpu, const Function *fn, const Inst *inst, const TypeInfo *operand, const TypeInfo *result) {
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
    case OP_MASK_BITS:
    case OP_SPLAT: return true;
    case OP_BITCAST: return operand->kind == result->kind;
    case OP_SELECT: return operand->kind != KIND_VECTOR;
    case OP_SHUFFLE: return operand == result || is_slice_or_join(fn, inst);
    case OP_EXTRACT_LANE:
    case OP_INSERT_LANE: {
        Ref lane = ir_resolve(fn, inst->args[inst->op == OP_INSERT_LANE ? 2 : 1]);
        return ir_is_const(fn, lane) && ir_const_bits(fn, lane) < operand->count;
    }
    case OP_MUL: return result->bits > 8;
    case OP_UMULH:
    case OP_SMULH:
        return result->bits == 16 || (result->bits == 32 && (inst->op == OP_UMULH || cpu_has(cpu, HAS_SSE41)));
    case OP_ICMP_MASK: return inst->predicate == ICMP_EQ || inst->predicate == ICMP_SGT;
    case OP_FCMP_MASK: return operand->bits >= 32 && x86_mask_predicate(cpu, inst->predicate) >= 0;
    case OP_ROUND: return inst->rounding != ROUND_AWAY && x86_lanewise_op(cpu, inst->op, result);
    case OP_UNPACK:
    case OP_PACK: return has_cast(cpu, inst->combiner, operand, result);
    case OP_MASKED_LOAD:
    case OP_MASKED_STORE: return cpu_has(cpu, HAS_AVX) && ir_bits(fn, inst->args[1]) >= 32;
    default: return has_cast(cpu, inst->op, operand, result) || x86_lanewise_op(cpu, inst->op, result);
    }
}

Action x86_vector_action(Cpu cpu, const Function *fn, const Inst *inst) {
    const TypeInfo *result = ir_info(fn, inst->type), *operand = inst->args[0] ? ir_info_of(fn, inst->args[0]) : result;
    if (MAX(result->size.fixed, operand->size.fixed) > XMM_BYTES && !cpu_has(cpu, HAS_AVX2) && !needs_no_avx2(fn, inst))
        return ACTION_EXPAND;
    if (inst->op >= OP_SHL && inst->op <= OP_ASHR) return shift_action(cpu, fn, inst);
    if (is_legal(cpu, fn, inst, operand, result)) return ACTION_LEGAL;
    return (inst->op == OP_MUL || inst->op == OP_UMULH || inst->op == OP_SMULH) && result->bits < 64 ? ACTION_WIDEN
                                                                                                     : ACTION_EXPAND;
}
