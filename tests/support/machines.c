#include "support/machines.h"

static Action legal_if(bool condition) { return condition ? ACTION_LEGAL : ACTION_EXPAND; }
static const TypeInfo *subject(const Function *fn, const Inst *inst) {
    if (inst->op == OP_STORE) return ir_info_of(fn, inst->args[1]);
    return inst->op == OP_LOAD || !inst->args[0] ? ir_info(fn, inst->type) : ir_info_of(fn, inst->args[0]);
}

static bool has_vectors(const Function *fn, const Inst *inst) {
    bool found = ir_info(fn, inst->type)->kind == KIND_VECTOR;
    ir_each_operand (operand, fn, inst) found |= ir_info_of(fn, *operand)->kind == KIND_VECTOR;
    return found;
}

static bool has_half(const Function *fn, const Inst *inst) {
    return subject(fn, inst)->element == TYPE_F16 || ir_info(fn, inst->type)->element == TYPE_F16;
}

static Action bare(Cpu cpu, const Function *fn, const Inst *inst) {
    (void)cpu;
    Op op = inst->op;
    if (op == OP_LOAD || op == OP_STORE) return legal_if(8U << inst->align_log2 >= subject(fn, inst)->bits);
    if (op == OP_ICMP) return legal_if(inst->predicate == ICMP_EQ || inst->predicate == ICMP_SLT);
    if (op == OP_FCMP) return legal_if(inst->predicate == FCMP_OEQ || inst->predicate == FCMP_OLT);
    if (op == OP_CMPXCHG) return legal_if(ir_info(fn, inst->type)->bits >= 32);
    if (op == OP_FPTOSI) return legal_if(inst->type == TYPE_I32 || inst->type == TYPE_I64);
    if (op == OP_SITOFP) return legal_if(subject(fn, inst)->bits >= 32);
    return legal_if((op >= OP_ADD && op <= OP_MUL) || (op >= OP_AND && op <= OP_ASHR) || op == OP_SQRT ||
                    op == OP_FMA || (op >= OP_FADD && op <= OP_FREM) || (op >= OP_TRUNC && op <= OP_FPEXT) ||
                    (op >= OP_PTRTOINT && op <= OP_PTRADD) || op == OP_FREEZE || op == OP_ORDERED_LOAD ||
                    op == OP_ORDERED_STORE || op == OP_OPAQUE);
}

static Action widening(Cpu cpu, const Function *fn, const Inst *inst) {
    Op op = inst->op;
    bool computes = (op >= OP_ADD && op <= OP_MATH2) || op == OP_ICMP || op == OP_FCMP;
    u32 bits = op == OP_SWITCH ? 0 : subject(fn, inst)->bits;
    if (op == OP_ATOMIC_RMW || op == OP_CMPXCHG)
        return ir_info(fn, inst->type)->bits < 32 ? ACTION_WIDEN : ACTION_LEGAL;
    if (op == OP_SELECT) return inst->type == TYPE_I8 || inst->type == TYPE_F32 ? ACTION_WIDEN : ACTION_LEGAL;
    if (op >= OP_FPTRUNC && op <= OP_SITOFP) return has_half(fn, inst) ? ACTION_EXPAND : bare(cpu, fn, inst);
    if (computes && bits > 1 && bits < 32) return ACTION_WIDEN;
    if (op == OP_CTLZ) return legal_if(inst->flags & FLAG_NONZERO);
    if (op == OP_SWITCH || op == OP_UDIV || op == OP_FSHR || op == OP_SMULH || op == OP_SMAX || op == OP_LOAD ||
        op == OP_STORE)
        return ACTION_LEGAL;
    if (op == OP_ICMP) return legal_if(!(inst->predicate & IF_EQUAL));
    if (op == OP_FCMP) return legal_if(inst->predicate == FCMP_OGE || inst->predicate == FCMP_UNE);
    return bare(cpu, fn, inst);
}

static Action rich(Cpu cpu, const Function *fn, const Inst *inst) {
    (void)cpu, (void)fn;
    return legal_if(inst->op < OP_MEMCPY || inst->op > OP_MEMSET);
}

static Action sparse(Cpu cpu, const Function *fn, const Inst *inst) {
    if (!has_vectors(fn, inst)) return rich(cpu, fn, inst);
    Op op = inst->op;
    const TypeInfo *from = subject(fn, inst), *to = ir_info(fn, inst->type);
    switch (op) {
    case OP_LOAD:
    case OP_STORE: return legal_if(from->bits > 1);
    case OP_BITCAST: return legal_if(from->kind == to->kind && from->bits > 1 && to->bits > 1);
    case OP_EXTRACT_LANE: return legal_if(from->bits > 1 && ir_is_const(fn, inst->args[1]));
    case OP_INSERT_LANE: return legal_if(from->bits > 1 && ir_is_const(fn, inst->args[2]));
    case OP_SHUFFLE: return legal_if(from == to ? from->bits == 8 || from->bits == 32 : from->bits == 1);
    case OP_SELECT: return legal_if(from->kind == KIND_VECTOR && to->bits > 1);
    case OP_ICMP:
    case OP_ICMP_MASK: return legal_if(from->bits > 1 && (inst->predicate == ICMP_EQ || inst->predicate == ICMP_SGT));
    case OP_FCMP:
    case OP_FCMP_MASK: return legal_if(inst->predicate >= FCMP_OEQ && inst->predicate <= FCMP_OGE && from->bits > 16);
    case OP_MUL:
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return from->bits <= 8 ? ACTION_WIDEN : ACTION_LEGAL;
    case OP_ADD:
    case OP_SUB: return legal_if(from->bits > 1);
    case OP_UMIN: return legal_if(from->bits == 8);
    case OP_PACK: return legal_if(inst->flags & FLAG_NSW && from->bits < 64);
    case OP_SITOFP:
    case OP_FPTOSI: return legal_if(from->bits == 32 && to->bits == 32);
    default:
        if (op >= OP_FADD && op <= OP_FDIV) return has_half(fn, inst) ? ACTION_WIDEN : ACTION_LEGAL;
        return legal_if((op >= OP_AND && op <= OP_XOR) || op == OP_FREEZE || (op >= OP_PTRTOINT && op <= OP_PTRADD));
    }
}

static Action by_twos(Cpu cpu, const Function *fn, const Inst *inst) {
    if (inst->op == OP_UNPACK) return legal_if(ir_info(fn, inst->type)->bits == 2 * subject(fn, inst)->bits);
    if (inst->op == OP_ICMP_MASK) return legal_if(inst->predicate == ICMP_EQ || (inst->predicate & 7) == ICMP_UGT);
    if (inst->op == OP_MASK_BITS || inst->op == OP_REDUCE) return ACTION_EXPAND;
    return rich(cpu, fn, inst);
}

static u32 sixteen_bytes(Cpu cpu, Type element) { return (void)cpu, (void)element, 16; }
static u32 three_sizes(Cpu cpu, Type element) { return (void)cpu, element == TYPE_F16 ? 0 : 8 | 16 | 32; }
static u32 every_size(Cpu cpu, Type element) { return (void)cpu, (void)element, 63; }
static Cpu no_cpu(Env *env, Place place, CpuName name) { return (void)env, (void)place, (void)name, (Cpu){0}; }

enum { USUAL_FLOATS = 1 << TYPE_F32 | 1 << TYPE_F64, ALL_FLOATS = USUAL_FLOATS | 1 << TYPE_F16 | 1 << TYPE_F128 };

#define MACHINE(id, is_big, ...)                                                                                       \
    [MACHINE_##id] = {.name = #id,                                                                                     \
                      .layout = {is_big, 16, 16, 24},                                                                  \
                      .find_cpu = no_cpu,                                                                              \
                      .legality = {.freestanding = true, .inline_copy_bytes = 64, .result_registers = 2, __VA_ARGS__}}

const Target *machine(MachineId id) {
    static const Target machines[MACHINE_COUNT] = {
        MACHINE(BARE, false, .action = bare, .float_types = USUAL_FLOATS, .packs_vector_arguments = true),
        MACHINE(BARE_BIG, true, .action = widening, .float_types = ALL_FLOATS, .passes_wide_by_reference = true),
        MACHINE(SPARSE, false, .action = sparse, .float_types = ALL_FLOATS, .vector_sizes = sixteen_bytes),
        MACHINE(SPARSE_BIG, true, .action = sparse, .float_types = ALL_FLOATS, .vector_sizes = sixteen_bytes,
                .packs_vector_arguments = true),
        MACHINE(RICH, false, .action = rich, .float_types = ALL_FLOATS, .vector_sizes = three_sizes),
        MACHINE(RICH_BIG, true, .action = by_twos, .float_types = ALL_FLOATS, .vector_sizes = sixteen_bytes),
        MACHINE(PREDICATES, false, .action = rich, .float_types = ALL_FLOATS, .vector_sizes = every_size,
                .has_predicates = true),
        MACHINE(SPARSE_PREDICATES, false, .action = sparse, .float_types = ALL_FLOATS, .vector_sizes = sixteen_bytes,
                .has_predicates = true),
    };
    return &machines[id];
}
