/* What the upper bits of each integer's register hold. Compares and calls look at whole registers, so knowing this
 * saves most extensions. Linear.
 *
 * First each user's wish for an extension flows back through phis, selects and logic. Loads, phis and selects grant it:
 * a load by its opcode, the others by extending their inputs. Then the facts flow forwards. They describe the
 * instructions that the other files choose, and must change with them. */
#include "target/riscv/select.h"

enum { WANTS_SIGN = 1, WANTS_ZEROS = 2, WANTS_EITHER = 4, ALL = 64 };

typedef struct Wishes {
    const Selector *s;
    u8 *of; /* by Ref */
    U32Vec pending;
} Wishes;

static const Extension unknown = {ALL, ALL};

static bool is_narrow(const Function *fn, Ref ref) {
    return ir_type(fn, ref) >= TYPE_I1 && ir_type(fn, ref) <= TYPE_I32;
}
static bool passes_wishes_on(Op op) {
    return op == OP_PHI || op == OP_SELECT || op == OP_FREEZE || op == OP_AND || op == OP_OR || op == OP_XOR;
}

static void wish(Wishes *w, Ref ref, u32 wanted) {
    if (!is_narrow(w->s->fn, ref) || !(wanted & ~w->of[ref])) return;
    w->of[ref] |= (u8)wanted;
    if (passes_wishes_on(ir_op(w->s->fn, ref))) vec_push(&w->s->job->scratch, &w->pending, ref);
}

static void wish_passed(Wishes *w, Ref value, const Param *param) {
    if (param->flags & PARAM_ZEXT)
        wish(w, value, WANTS_ZEROS);
    else if (param->flags & PARAM_SEXT || param->type == TYPE_I32)
        wish(w, value, WANTS_SIGN);
}

static void wish_both(Wishes *w, const Inst *inst, u32 wanted) {
    wish(w, inst->args[0], wanted);
    wish(w, inst->args[1], wanted);
}

static void note_wishes(Wishes *w, const Inst *inst) {
    const Function *fn = w->s->fn;
    bool is_word = inst->type == TYPE_I32;
    switch (inst->op) {
    case OP_SEXT: wish(w, inst->args[0], WANTS_SIGN); break;
    case OP_ZEXT: wish(w, inst->args[0], inst->flags & FLAG_NONNEGATIVE ? WANTS_EITHER : WANTS_ZEROS); break;
    case OP_ICMP: wish_both(w, inst, icmp_is_signed(inst->predicate) ? WANTS_SIGN : WANTS_EITHER); break;
    case OP_SMIN:
    case OP_SMAX: wish_both(w, inst, WANTS_SIGN); break;
    case OP_UMIN:
    case OP_UMAX: wish_both(w, inst, WANTS_EITHER); break;
    case OP_ASHR: wish(w, inst->args[0], is_word ? 0 : WANTS_SIGN); break;
    case OP_LSHR: wish(w, inst->args[0], is_word ? 0 : WANTS_ZEROS); break;
    case OP_BRANCH:
    case OP_SELECT: wish(w, inst->args[0], WANTS_ZEROS); break;
    case OP_RETURN:
        if (inst->list.count == 1)
            wish_passed(w, ir_operands(fn, inst).items[0], &ir_signature(fn->module, fn->signature)->result);
        break;
    case OP_CALL:
        for (u32 i = 1; i < inst->list.count; i++)
            wish_passed(w, ir_operands(fn, inst).items[i], &ir_signature(fn->module, inst->signature)->params[i - 1]);
        break;
    default: break;
    }
}

static const u8 *find_wishes(const Selector *s) {
    const Function *fn = s->fn;
    Wishes w = {s, arena_zeroed(&s->job->scratch, u8, fn->insts.count), {0}};
    vec_each (inst, &fn->insts)
        if (inst->block) note_wishes(&w, inst);
    while (w.pending.count) {
        Ref ref = vec_pop(&w.pending);
        const Inst *inst = ir_inst(fn, ref);
        if (inst->op == OP_AND && ir_is_const(fn, inst->args[1]) && ir_const_value(fn, inst->args[1]) >= 0) continue;
        ir_each_operand (operand, fn, inst)
            if (ir_type(fn, *operand) == inst->type) wish(&w, *operand, w.of[ref]);
    }
    return w.of;
}

static Extension make(u32 zeros, u32 sign) {
    return (Extension){(u8)MIN(zeros, ALL), (u8)MIN(MIN(sign, zeros + 1), ALL)};
}
static Extension extended(u32 bits, bool is_signed) { return is_signed ? make(ALL, bits) : make(bits, ALL); }
static Extension either(Extension x, Extension y) { return make(MAX(x.zeros, y.zeros), MAX(x.sign, y.sign)); }
static bool includes(Extension x, u32 bits, bool is_signed) { return (is_signed ? x.sign : x.zeros) <= bits; }

static Extension of_constant(i64 value) {
    u32 length = value == 0 || value == -1 ? 0 : log2_floor((u64)(value < 0 ? ~value : value)) + 1;
    return make(value < 0 ? ALL : length, length + 1);
}

/* After `rv_extended`. */
static Extension once_extended(const Selector *s, Ref ref, bool is_signed) {
    return rv_is_extended(s, ref, is_signed) ? rv_extension(s, ref) : extended(ir_bits(s->fn, ref), is_signed);
}

static Extension of_passed(const Param *param, u32 bits) {
    return param->flags & (PARAM_SEXT | PARAM_ZEXT) ? extended(bits, param->flags & PARAM_SEXT) : unknown;
}

/* A `w` instruction gives the low half of what the plain one would, extended. */
static Extension as_word(Extension whole) { return whole.sign <= 32 ? whole : make(ALL, 32); }

static Extension of_shift(const Selector *s, const Inst *inst) {
    bool is_word = inst->type == TYPE_I32, is_signed = inst->op == OP_ASHR;
    u32 bits = ir_info(s->fn, inst->type)->bits;
    u32 count = ir_is_const(s->fn, inst->args[1]) ? (u32)(ir_const_bits(s->fn, inst->args[1]) % bits) : 0;
    if (inst->op == OP_SHL) {
        Extension x = rv_extension(s, inst->args[0]);
        Extension whole = ir_is_const(s->fn, inst->args[1]) ? make(x.zeros + count, x.sign + count) : unknown;
        return is_word ? as_word(whole) : whole;
    }
    Extension x = once_extended(s, inst->args[0], is_signed);
    u32 zeros = x.zeros - MIN(x.zeros, count), sign = x.sign - MIN(x.sign - 1U, count);
    Extension whole = is_signed ? make(x.zeros < ALL ? zeros : ALL, sign) : make(zeros, ALL);
    return is_word ? as_word(whole) : whole;
}

static Extension of_arithmetic(const Selector *s, const Inst *inst) {
    Extension x = rv_extension(s, inst->args[0]), y = rv_extension(s, inst->args[1]), both = either(x, y),
              whole = unknown;
    switch (inst->op) {
    case OP_AND: return make(MIN(x.zeros, y.zeros), both.sign);
    case OP_OR:
    case OP_XOR: return both;
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return of_shift(s, inst);
    case OP_ADD: whole = make(both.zeros + 1U, both.sign + 1U); break;
    case OP_SUB: whole = make(ALL, both.sign + 1U); break;
    case OP_MUL: whole = make(x.zeros + y.zeros, x.sign + y.sign); break;
    default: break;
    }
    return inst->type == TYPE_I32 ? as_word(whole) : whole;
}

static bool wishes_sign(u32 wishes, u32 bits) {
    return bits == 32 ? wishes != WANTS_ZEROS : wishes & WANTS_SIGN && !(wishes & WANTS_ZEROS);
}

/* An input that comes round a loop is not known yet, but these say something whatever their operands turn out to be. */
static Extension of_input(const Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (rv_extension(s, ref).sign < ALL) return rv_extension(s, ref);
    if (inst->op == OP_TRUNC) inst = select_inst(s, inst->args[0]);
    bool cuts = (inst->op == OP_AND || inst->op == OP_LSHR) && ir_is_const(s->fn, inst->args[1]);
    return cuts && rv_is_integer(s, inst->type) ? of_arithmetic(s, inst) : unknown;
}

static Extension of_merge(const Selector *s, const Inst *inst, u32 wishes) {
    Refs inputs = ir_operands(s->fn, inst);
    Extension common = {0, 1};
    for (u32 i = inst->op == OP_SELECT; i < inputs.count; i++) common = either(common, of_input(s, inputs.items[i]));
    u32 bits = ir_info(s->fn, inst->type)->bits;
    if (bits == 1) return make(1, ALL);
    if (!wishes || (bits == 32 && wishes == WANTS_ZEROS)) return common;
    bool is_signed = wishes_sign(wishes, bits);
    return includes(common, bits, is_signed) ? common : extended(bits, is_signed);
}

static Extension of_extreme(const Selector *s, const Inst *inst) {
    bool is_signed = rv_compares_signed(s, inst->op >= OP_SMIN ? ICMP_SLT : ICMP_ULT, inst->args[0], inst->args[1]);
    Extension x = once_extended(s, inst->args[0], is_signed), y = once_extended(s, inst->args[1], is_signed);
    Extension both = either(x, y);
    if (inst->op == OP_UMIN) return make(MIN(x.zeros, y.zeros), both.sign);
    return inst->op == OP_SMAX && MIN(x.zeros, y.zeros) < ALL ? make(both.sign - 1U, ALL) : both;
}

static Extension of_instruction(const Selector *s, const Inst *inst, u32 wishes) {
    const Function *fn = s->fn;
    u32 bits = ir_info(fn, inst->type)->bits;
    switch (inst->op) {
    case OP_ICMP:
    case OP_FCMP:
    case OP_IS_CLASS: return make(1, ALL);
    case OP_VSCALE: return of_constant(MAX_VSCALE);
    case OP_EXTRACT_LANE: return extended(bits, bits > 1);
    case OP_REDUCE: return bits == 32 ? make(ALL, 32) : unknown;
    case OP_LOAD:
    case OP_ORDERED_LOAD: return extended(bits, wishes_sign(wishes, bits));
    case OP_PHI:
    case OP_SELECT: return of_merge(s, inst, wishes);
    case OP_TRUNC:
    case OP_FREEZE: return rv_extension(s, inst->args[0]);
    case OP_ZEXT:
    case OP_SEXT: return once_extended(s, inst->args[0], rv_extends_sign(s, inst));
    case OP_UMIN:
    case OP_UMAX:
    case OP_SMIN:
    case OP_SMAX: return of_extreme(s, inst);
    case OP_CALL: return of_passed(&ir_signature(fn->module, inst->signature)->result, bits);
    case OP_BITCAST: return ir_type(fn, inst->args[0]) == TYPE_F32 ? make(ALL, 32) : unknown;
    case OP_FPTOSI:
    case OP_FPTOUI:
    case OP_FPTOSI_SAT:
    case OP_FPTOUI_SAT:
    case OP_ATOMIC_RMW:
    case OP_CMPXCHG: return make(ALL, MAX(bits, 32U));
    default: return rv_is_arithmetic(inst->op) ? of_arithmetic(s, inst) : unknown;
    }
}

void rv_find_extensions(Selector *s) {
    const Function *fn = s->fn;
    const u8 *wishes = find_wishes(s);
    const Signature *signature = ir_signature(fn->module, fn->signature);
    Extension *all = rv_state(s)->extensions = arena_array(&s->job->scratch, Extension, fn->insts.count);
    for (Ref ref = 0; ref < fn->insts.count; ref++)
        all[ref] = ir_is_const(fn, ref) && ir_bits(fn, ref) ? of_constant(rv_constant_value(s, ref)) : unknown;
    for (u32 i = 0; i < signature->count; i++)
        all[ir_param(i)] = of_passed(&signature->params[i], ir_bits(fn, ir_param(i)));
    for (u32 i = 0; i < s->loops->order.count; i++)
        ir_each_inst (ref, fn, s->loops->order.items[i]) {
            const Inst *inst = ir_inst(fn, ref);
            if (inst->type >= TYPE_I1 && inst->type <= TYPE_I64) all[ref] = of_instruction(s, inst, wishes[ref]);
        }
}

bool rv_extends_sign(const Selector *s, const Inst *cast) {
    Ref source = cast->args[0];
    if (cast->op == OP_SEXT || !(cast->flags & FLAG_NONNEGATIVE)) return cast->op == OP_SEXT;
    return !rv_is_extended(s, source, false) && (ir_type(s->fn, source) == TYPE_I32 || rv_is_extended(s, source, true));
}

static u32 extension_cost(const Selector *s, Ref ref, bool is_signed) {
    if (ir_is_const(s->fn, ref) || rv_is_extended(s, ref, is_signed)) return 0;
    return (is_signed ? ir_bits(s->fn, ref) == 32 : ir_bits(s->fn, ref) <= 8) ? 1 : 2;
}

/* Extending the signs keeps the unsigned order too. */
bool rv_compares_signed(const Selector *s, Predicate predicate, Ref x, Ref y) {
    return icmp_is_signed(predicate) || extension_cost(s, x, true) + extension_cost(s, y, true) <=
                                            extension_cost(s, x, false) + extension_cost(s, y, false);
}

Reg rv_extended(Selector *s, Ref ref, bool is_signed) {
    if (rv_is_extended(s, ref, is_signed)) return rv_use(s, ref);
    if (ir_is_const(s->fn, ref))
        return rv_constant(s, is_signed ? ir_const_value(s->fn, ref) : (i64)ir_const_bits(s->fn, ref));
    u32 bits = ir_bits(s->fn, ref);
    Reg value = select_use(s, ref);
    if (is_signed && bits == 32) return rv_i(s, RV_ADDIW, value, 0);
    if (is_signed && rv_extension(s, ref).zeros == 1) return rv_r(s, RV_SUB, 0, value);
    if (!is_signed && bits <= 8) return rv_i(s, RV_ANDI, value, (i64)low_mask(bits));
    return rv_i(s, is_signed ? RV_SRAI : RV_SRLI, rv_i(s, RV_SLLI, value, 64 - bits), 64 - bits);
}

bool rv_conforms(const Selector *s, Ref input, Ref result) {
    bool is_signed = !rv_is_extended(s, result, false);
    return !rv_is_extended(s, result, is_signed) || rv_is_extended(s, input, is_signed);
}

Reg rv_conforming(Selector *s, Ref input, Ref result) {
    if (rv_conforms(s, input, result)) return rv_use(s, input);
    Op op = ir_op(s->fn, input);
    return op == OP_UNDEF || op == OP_POISON ? 0 : rv_extended(s, input, !rv_is_extended(s, result, false));
}

Reg rv_phi_input(Selector *s, Ref phi, Ref input) {
    return !is_narrow(s->fn, phi) || rv_conforms(s, input, phi) ? 0 : rv_held(s, rv_conforming(s, input, phi));
}
