/* The text of each instruction that is no access, call or branch. */
#include "target/ptx/writer.h"

enum { VERSION_WITH_ACTIVEMASK = 62, VERSION_WITH_ALLOCA = 73 };

/* Those that always read the same. Without a rounding mode, ptxas would be free to fuse a sum with a product. */
static const char *const plain[OP_COUNT] = {
    [OP_ADD] = "add.s#w #d, #0, #1",
    [OP_PTRADD] = "add.s64 #d, #0, #1",
    [OP_SUB] = "sub.s#w #d, #0, #1",
    [OP_MUL] = "mul.lo.s#w #d, #0, #1",
    [OP_UDIV] = "div.u#w #d, #0, #1",
    [OP_SDIV] = "div.s#w #d, #0, #1",
    [OP_UREM] = "rem.u#w #d, #0, #1",
    [OP_SREM] = "rem.s#w #d, #0, #1",
    [OP_UMULH] = "mul.hi.u#w #d, #0, #1",
    [OP_SMULH] = "mul.hi.s#w #d, #0, #1",
    [OP_UMIN] = "min.u#w #d, #0, #1",
    [OP_UMAX] = "max.u#w #d, #0, #1",
    [OP_SMIN] = "min.s#w #d, #0, #1",
    [OP_SMAX] = "max.s#w #d, #0, #1",
    [OP_FSHL] = "shf.l.wrap.b32 #d, #1, #0, #2",
    [OP_FSHR] = "shf.r.wrap.b32 #d, #1, #0, #2",
    [OP_ABS] = "abs.s#w #d, #0",
    [OP_BSWAP] = "prmt.b32 #d, #0, 0, 0x0123",
    [OP_BITREVERSE] = "brev.b#w #d, #0",
    [OP_FADD] = "add.rn.f#w #d, #0, #1",
    [OP_FSUB] = "sub.rn.f#w #d, #0, #1",
    [OP_FMUL] = "mul.rn.f#w #d, #0, #1",
    [OP_FDIV] = "div.rn.f#w #d, #0, #1",
    [OP_COPYSIGN] = "copysign.f#w #d, #1, #0",
    [OP_MINNUM] = "min.f#w #d, #0, #1",
    [OP_MAXNUM] = "max.f#w #d, #0, #1",
    [OP_MINIMUM] = "min.NaN.f32 #d, #0, #1",
    [OP_MAXIMUM] = "max.NaN.f32 #d, #0, #1",
    [OP_FMA] = "fma.rn.f#w #d, #0, #1, #2",
    [OP_FNEG] = "neg.f#w #d, #0",
    [OP_FABS] = "abs.f#w #d, #0",
    [OP_SQRT] = "sqrt.rn.f#w #d, #0",
    [OP_FPTRUNC] = "cvt.rn.f#w.f#W #d, #0",
    [OP_FPEXT] = "cvt.f#w.f#W #d, #0",
    [OP_FPTOUI] = "cvt.rzi.u#w.f#W #d, #0",
    [OP_FPTOSI] = "cvt.rzi.s#w.f#W #d, #0",
    [OP_FPTOUI_SAT] = "cvt.rzi.u32.f32 #d, #0",
    [OP_FPTOSI_SAT] = "cvt.rzi.s32.f32 #d, #0",
    [OP_BITCAST] = "cvt.u#w.u#W #d, #0", /* between half and i16 */
    [OP_TRAP] = "trap",
    [OP_UNREACHABLE] = "trap",
    [OP_DEBUG_TRAP] = "brkpt",
    [OP_BARRIER] = "bar.sync 0",
    [OP_BARRIER_COUNT] = "bar.red.popc.u32 #d, 0, #0",
    [OP_WARP_BARRIER] = "bar.warp.sync #0",
    [OP_BALLOT] = "vote.sync.ballot.b32 #d, #1, #0",
};

static const Inst *operand(const Writer *w, u32 index) { return ir_inst(w->fn, w->inst->args[index]); }
static u32 low_word(const Inst *constant) { return (u32)inst_const_bits(constant); }

/* Integers. */

/* What a 64-bit value is the extension of, if that has 32 bits; or the value itself if it is a small constant. */
static Ref narrow_form(const Function *fn, Ref value, Op extension) {
    const Inst *inst = ir_inst(fn, value);
    if (inst->op == OP_CONST) return fits_unsigned(inst_const_bits(inst), 31) ? value : 0;
    return inst->op == extension && ir_type(fn, inst->args[0]) == TYPE_I32 ? inst->args[0] : 0;
}

static bool multiply_wide(Writer *w) {
    Op extension = operand(w, 0)->op;
    Ref x = narrow_form(w->fn, w->inst->args[0], extension), y = narrow_form(w->fn, w->inst->args[1], extension);
    if (w->inst->type != TYPE_I64 || (extension != OP_SEXT && extension != OP_ZEXT) || !x || !y) return false;
    bool is_shift = w->inst->op == OP_SHL;
    if (is_shift && (operand(w, 1)->op != OP_CONST || low_word(operand(w, 1)) > 30)) return false;
    ptx_put(w, "mul.wide.#s32 #d, #v, ", extension == OP_SEXT ? "s" : "u", x);
    is_shift ? ptx_line(w, "#u", 1U << low_word(operand(w, 1))) : ptx_line(w, "#v", y);
    return true;
}

/* The count always has 32 bits. */
static void shift(Writer *w, const char *name) {
    Ref count = w->inst->type == TYPE_I64 ? narrow_form(w->fn, w->inst->args[1], OP_ZEXT) : w->inst->args[1];
    if (count) {
        ptx_line(w, "#s#w #d, #0, #v", name, count);
        return;
    }
    Reg narrow = ptx_new_register(w, REG_32);
    ptx_line(w, "cvt.u32.u64 #r, #1", narrow);
    ptx_line(w, "#s#w #d, #0, #r", name, narrow);
}

static void count_bits(Writer *w, const char *name) {
    Reg count = w->inst->type == TYPE_I64 ? ptx_new_register(w, REG_32) : w->values[w->ref].reg;
    ptx_line(w, "#s.b#w #r, #0", name, count);
    if (w->inst->type == TYPE_I64) ptx_line(w, "cvt.u64.u32 #d, #r", count);
}

void ptx_test_low_bit(Writer *w, Reg predicate, Reg integer) {
    Reg bit = ptx_new_register(w, integer % REG_KINDS);
    u32 bits = 8U << integer % REG_KINDS;
    ptx_line(w, "and.b#u #r, #r, 1", bits, bit, integer);
    ptx_line(w, "setp.ne.b#u #r, #r, 0", bits, predicate, bit);
}

static void extend(Writer *w) {
    const char *sign = w->inst->op == OP_SEXT ? "s" : "u";
    Ref x = w->inst->args[0];
    if (ir_type(w->fn, x) == TYPE_I1)
        ptx_line(w, "selp.b#w #d, #s, 0, #0", w->inst->op == OP_SEXT ? "-1" : "1");
    else
        ptx_line(w, "cvt.#s#w.#s#u #d, #r", sign, sign, ir_bits(w->fn, x), ptx_register(w, x));
}

static void compare(Writer *w) {
    static const char names[][4] = {"",    "eq",  "gt",  "ge",  "lt",  "le",  "ne", "num",
                                    "nan", "equ", "gtu", "geu", "ltu", "leu", "neu"};
    Predicate predicate = w->inst->predicate;
    if (w->inst->op == OP_ICMP)
        ptx_line(w, "setp.#s.#s#W #d, #0, #1", names[predicate & ~IS_SIGNED], icmp_is_signed(predicate) ? "s" : "u");
    else if (predicate == FCMP_FALSE || predicate == FCMP_TRUE)
        ptx_line(w, "mov.pred #d, #u", predicate == FCMP_TRUE);
    else
        ptx_line(w, "setp.#s.f#W #d, #0, #1", names[predicate]);
}

static void logic(Writer *w) {
    ptx_put(w, w->inst->type == TYPE_I1 ? "#s.pred" : "#s.b#w", op_name(w->inst->op));
    ptx_line(w, " #d, #0, #1");
}

/* y ^ (condition & (x ^ y)) for predicates, which selp does not take. */
static void choose(Writer *w) {
    if (w->inst->type != TYPE_I1) {
        ptx_line(w, "selp.#s#w #d, #1, #2, #0", w->inst->type == TYPE_F32 || w->inst->type == TYPE_F64 ? "f" : "b");
        return;
    }
    ptx_line(w, "xor.pred #d, #1, #2");
    ptx_line(w, "and.pred #d, #d, #0");
    ptx_line(w, "xor.pred #d, #d, #2");
}

/* Floats. */

static Reg negated(Writer *w, Ref value) {
    Reg reg = ptx_new_register(w, ptx_kind_of(w->fn, w->inst->type));
    ptx_line(w, "neg.f#w #r, #v", reg, value);
    return reg;
}

static bool fuse(Writer *w) {
    for (u32 side = 0; side < 2 && w->inst->flags & FLAG_CONTRACT; side++) {
        const Inst *product = operand(w, side);
        if (product->op != OP_FMUL || !(product->flags & FLAG_CONTRACT)) continue;
        Ref x = product->args[0], y = product->args[1], z = w->inst->args[!side];
        if (w->inst->op == OP_FADD)
            ptx_line(w, "fma.rn.f#w #d, #v, #v, #v", x, y, z);
        else if (side)
            ptx_line(w, "fma.rn.f#w #d, #r, #v, #v", negated(w, x), y, z);
        else
            ptx_line(w, "fma.rn.f#w #d, #v, #v, #r", x, y, negated(w, z));
        return true;
    }
    return false;
}

static bool is_approximate(const Inst *inst) { return inst->flags & FLAG_APPROXIMATE && inst->type == TYPE_F32; }

static bool divide_quickly(Writer *w) {
    const Inst *divisor = operand(w, 1);
    if (!is_approximate(w->inst)) return false;
    if (!gpu_reciprocal_of(w->fn, w->inst))
        ptx_line(w, "div.full.f32 #d, #0, #1");
    else if (divisor->op == OP_SQRT && is_approximate(divisor))
        ptx_line(w, "rsqrt.approx.f32 #d, #v", divisor->args[0]);
    else
        ptx_line(w, "rcp.approx.f32 #d, #1");
    return true;
}

static bool take_reciprocal(Writer *w) {
    bool matches =
        ir_is_const_bits(w->fn, w->inst->args[0], w->inst->type == TYPE_F32 ? 0x3f800000 : 0x3ff0000000000000);
    if (matches) ptx_line(w, "rcp.rn.f#w #d, #1");
    return matches;
}

static const char *rounding_suffix(Rounding rounding) {
    return rounding == ROUND_FLOOR ? "rmi" : rounding == ROUND_CEIL ? "rpi" : rounding == ROUND_TRUNC ? "rzi" : "rni";
}

static const char *approximation_name(Math math) {
    return math == MATH_EXP2 ? "ex2" : math == MATH_LOG2 ? "lg2" : math_name(math);
}

/* Addresses. */

static void cast_space(Writer *w) {
    Ref pointer = w->inst->args[0], object = ptx_named_object(w, w->ref);
    const char *from = ptx_space_of(w, pointer), *to = ptx_space_of(w, w->ref);
    if (object) {
        ptx_line(w, "mov.u64 #d, #n", object);
        return;
    }
    Reg source = ptx_register(w, pointer);
    if (*from) ptx_line(w, "cvta#s.u64 #d, #r", from, source);
    if (*to) ptx_line(w, "cvta.to#s.u64 #d, #r", to, *from ? w->values[w->ref].reg : source);
}

static void use_stack(Writer *w) {
    ptx_need_version(w->program, VERSION_WITH_ALLOCA);
    Reg local = ptx_new_register(w, REG_64);
    if (w->inst->op == OP_STACK_RESTORE) {
        ptx_line(w, "cvta.to.local.u64 #r, #r", local, ptx_register(w, w->inst->args[0]));
        ptx_line(w, "stackrestore.u64 #r", local);
        return;
    }
    if (w->inst->op == OP_ALLOCA)
        ptx_line(w, "alloca.u64 #r, #0, #u", local, 1U << MAX(w->inst->align_log2, 3));
    else
        ptx_line(w, "stacksave.u64 #r", local);
    ptx_line(w, "cvta.local.u64 #d, #r", local);
}

static void start_variadic(Writer *w) {
    Reg arguments = ptx_new_register(w, REG_64);
    ptx_line(w, "ld.param.b64 #r, [$p#u]", arguments,
             ir_signature(w->fn->module, ir_own_symbol(w->fn)->signature)->count);
    ptx_line(w, "st#s.b64 #a, #r", ptx_space_of(w, w->inst->args[0]), w->inst->args[0], arguments);
}

/* True if something shorter than the plain text was written. */
static bool write_better(Writer *w) {
    switch (w->inst->op) {
    case OP_MUL:
    case OP_SHL: return multiply_wide(w);
    case OP_FADD:
    case OP_FSUB: return fuse(w);
    case OP_FDIV: return divide_quickly(w) || take_reciprocal(w);
    case OP_SQRT:
        if (is_approximate(w->inst)) ptx_line(w, "sqrt.approx.f32 #d, #0");
        return is_approximate(w->inst);
    default: return false;
    }
}

void ptx_write_instruction(Writer *w) {
    const Inst *inst = w->inst;
    if (write_better(w)) return;
    switch (inst->op) {
    case OP_AND:
    case OP_OR:
    case OP_XOR: logic(w); break;
    case OP_SHL: shift(w, "shl.b"); break;
    case OP_LSHR: shift(w, "shr.u"); break;
    case OP_ASHR: shift(w, "shr.s"); break;
    case OP_CTPOP: count_bits(w, "popc"); break;
    case OP_CTLZ: count_bits(w, "clz"); break;
    case OP_ROUND: ptx_line(w, "cvt.#s.f#w.f#w #d, #0", rounding_suffix(inst->rounding)); break;
    case OP_MATH1: ptx_line(w, "#s.approx.f32 #d, #0", approximation_name(inst->math)); break;
    case OP_ICMP:
    case OP_FCMP: compare(w); break;
    case OP_SELECT: choose(w); break;
    case OP_TRUNC:
        if (inst->type == TYPE_I1)
            ptx_test_low_bit(w, w->values[w->ref].reg, ptx_register(w, inst->args[0]));
        else
            ptx_line(w, "cvt.u32.u64 #d, #0");
        break;
    case OP_ZEXT:
    case OP_SEXT: extend(w); break;
    case OP_UITOFP:
    case OP_SITOFP:
        ptx_line(w, "cvt.rn.f#w.#s#u #d, #r", inst->op == OP_SITOFP ? "s" : "u", ir_bits(w->fn, inst->args[0]),
                 ptx_register(w, inst->args[0]));
        break;
    case OP_SPACE_CAST: cast_space(w); break;
    case OP_ALLOCA:
    case OP_STACK_SAVE:
    case OP_STACK_RESTORE: use_stack(w); break;
    case OP_VA_START: start_variadic(w); break;
    case OP_GPU_ID: ptx_line(w, "mov.u32 #d, %#s", gpu_id_name(inst->variant)); break;
    case OP_WARP_SHUFFLE:
        ptx_line(w, "shfl.sync.#s.b32 #d, #r, #2, #u, #0", warp_shuffle_name(inst->variant),
                 ptx_register(w, inst->args[1]), inst->variant == SHUFFLE_UP ? 0 : WARP_SIZE - 1);
        break;
    case OP_ACTIVE_LANES:
        ptx_need_version(w->program, VERSION_WITH_ACTIVEMASK);
        ptx_line(w, "activemask.b32 #d");
        break;
    case OP_CALL: ptx_write_call(w); break;
    case OP_RETURN: ptx_write_return(w); break;
    default:
        if (!plain[inst->op]) job_refuse(w->job, inst);
        ptx_line(w, plain[inst->op]);
    }
}
