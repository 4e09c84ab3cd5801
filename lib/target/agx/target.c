/* Apple's G13 GPU: what it can do, and what that costs. */
#include "target/agx/hooks.h"
#include "target/agx/program.h"
#include "target/costs.h"

static Cpu find_cpu(Env *env, Place place, CpuName name) {
    if (str_equal(name.cpu, STR("g13x"))) return (Cpu){AGX_MANY_CLUSTERS};
    if (name.cpu.length && !str_equal(name.cpu, STR("g13g")))
        env_fail(env, STATUS_UNSUPPORTED, place, "'%.*s' is not an agx GPU; use g13g or g13x", STR_ARG(name.cpu));
    return (Cpu){0};
}

static Action legal_if(bool condition) { return condition ? ACTION_LEGAL : ACTION_EXPAND; }

static Action access_action(const Function *fn, const Inst *inst) {
    bool stores = inst->op == OP_STORE || inst->op == OP_ORDERED_STORE;
    u32 bits = stores ? ir_bits(fn, inst->args[1]) : ir_info(fn, inst->type)->bits;
    bool is_atomic = inst->op >= OP_ORDERED_LOAD && inst->atomic.ordering != NOT_ATOMIC;
    return legal_if(inst->align_log2 >= MIN(log2_floor(bits / 8), 2U) && !(is_atomic && bits > 32));
}

static Action update_action(const Inst *inst) {
    if (inst->type == TYPE_I8 || inst->type == TYPE_I16) return ACTION_WIDEN;
    bool exists = inst->op == OP_CMPXCHG || (inst->atomic.update != UPDATE_NAND && inst->atomic.update <= UPDATE_UMIN);
    return legal_if(exists && inst->type == TYPE_I32 && inst->align_log2 >= 2);
}

static bool has_float_compare(const Function *fn, const Inst *inst) {
    Predicate ordered = inst->predicate & IF_UNORDERED ? fcmp_inverse(inst->predicate) : inst->predicate;
    if (ordered == FCMP_ORD) return inst->args[0] == inst->args[1] || ir_is_const_bits(fn, inst->args[1], 0);
    return ordered != FCMP_FALSE && ordered != FCMP_ONE;
}

static Action conversion_action(Type real, Type integer) {
    if (real == TYPE_F32 && integer < TYPE_I32) return ACTION_WIDEN;
    return legal_if(real == TYPE_F32 && integer == TYPE_I32);
}

/* A byte lies in a half whose other bits may be anything. */
static Action from_width(u32 bits, u32 least, u32 most) { return bits < least ? ACTION_WIDEN : legal_if(bits <= most); }

static Action action(Cpu cpu, const Function *fn, const Inst *inst) {
    (void)cpu;
    Op op = inst->op;
    Type from = ir_type(fn, inst->args[0]);
    u32 bits = ir_info(fn, from)->bits;
    if (op_is_for_gpu(op) || (op >= OP_TRUNC && op <= OP_FPEXT) || (op >= OP_PTRTOINT && op <= OP_PTRADD))
        return ACTION_LEGAL;
    if ((op >= OP_ADD && op <= OP_MUL) || (op >= OP_AND && op <= OP_XOR)) return ACTION_LEGAL;
    if (op >= OP_UMIN && op <= OP_SSUB_SAT) return from_width(bits, 16, 32);
    if (op >= OP_UADD_OVERFLOWS && op <= OP_SMUL_OVERFLOWS) return from_width(bits, 32, 0);
    /* clang-format off */
    switch (op) {
    case OP_SHL: case OP_LSHR: case OP_ASHR: case OP_ICMP: return from_width(bits, 16, 64);
    case OP_UDIV: case OP_UMULH: case OP_SMULH: return from_width(bits, 32, 32);
    case OP_SDIV: case OP_UREM: case OP_SREM: return from_width(bits, 32, 0);
    case OP_CTPOP: case OP_CTLZ: case OP_CTTZ: case OP_BITREVERSE: return from_width(bits, 32, 64);
    case OP_ABS: return from_width(bits, 16, 32);
    case OP_FSHR: return legal_if(bits == 32);
    case OP_FDIV: case OP_FREM: case OP_SQRT: case OP_MATH1: case OP_MATH2: return from_width(bits, 32, 32);
    case OP_ROUND: return legal_if(inst->rounding != ROUND_AWAY);
    case OP_FCMP: return legal_if(has_float_compare(fn, inst));
    case OP_FPTOUI: case OP_FPTOSI: return conversion_action(from, inst->type);
    case OP_UITOFP: case OP_SITOFP: return conversion_action(inst->type, from);
    case OP_LOAD: case OP_STORE: case OP_ORDERED_LOAD: case OP_ORDERED_STORE: return access_action(fn, inst);
    case OP_ATOMIC_RMW: case OP_CMPXCHG: return update_action(inst);
    case OP_FADD: case OP_FSUB: case OP_FMUL: case OP_FMA: case OP_FNEG: case OP_FABS: case OP_MINNUM: case OP_MAXNUM:
    case OP_SELECT: case OP_FREEZE: case OP_OPAQUE: case OP_FENCE: case OP_TRAP: case OP_DEBUG_TRAP: return ACTION_LEGAL;
    default: return ACTION_EXPAND;
    }
    /* clang-format on */
}

static bool adds_immediate(Cpu cpu, Size amount) { return (void)cpu, !amount.scaled; } /* from a uniform, at worst */
static bool compares_immediate(Cpu cpu, i64 value) { return adds_immediate(cpu, (Size){value, 0}); }
static u32 max_add_shift(Cpu cpu) { return (void)cpu, AGX_MAX_ADD_SHIFT; }

static Cost address(Cpu cpu, const TypeInfo *access, AddressMode mode) {
    (void)cpu, (void)access;
    return !mode.scale && fits_signed(mode.offset.fixed, 16) ? 0 : IMPOSSIBLE;
}

static const Costs costs = {
    .address = address,
    .adds_immediate = adds_immediate,
    .compares_immediate = compares_immediate,
    .max_add_shift = max_add_shift,
    .indexes_with_32_bits = true,
    .multiply = 2 * INSTRUCTION_COST,
    .select = INSTRUCTION_COST / 2,
    .mispredicted_branch = 64 * INSTRUCTION_COST, /* threads that part run both arms */
    .integer_registers = 52,
    .float_registers = 52,
    .spill = 8 * INSTRUCTION_COST,
    .assumed_trips = 8,
    .outside_use_percent = 100,
    .full_unroll_size = 400, /* which is what keeps small arrays off the stack */
    .max_unroll_factor = 1,
};

static const Device device = {
    .roomy_halves = 96,
    .compiles_only_kernels = true,
    .adopt = agx_adopt,
    .begin = agx_begin_program,
    .lower = agx_lower,
    .arrange = agx_arrange,
    .emit = agx_emit,
    .write = agx_write_program,
};

/* The layout is NVPTX's, so that one module serves both GPUs. */
const Target agx_target = {
    .name = "agx",
    .triple = "agx-apple-unknown",
    .data_layout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64",
    .layout = {.max_scalar_align = 16, .max_vector_align = 32768, .va_list_size = 8},
    .find_cpu = find_cpu,
    .legality = {.action = action,
                 .float_types = 1 << TYPE_F16 | 1 << TYPE_F32,
                 .long_double = TYPE_F64,
                 .inline_copy_bytes = 128,
                 .widest_copy = TYPE_I64,
                 .freestanding = true},
    .costs = &costs,
    .device = &device,
};
