/* Which narrow integers are kept extended to 64 bits, so that their users need not do it.
 *
 * Wishes flow backwards from the users that need an extension. Promises then flow forwards, over the wanted values
 * alone, from the instructions that extend for free. Whatever makes a promise is selected in its 64-bit form.
 *
 *     sext (add nsw (load i32), 1)  is  lgf, aghi
 */
#include "analysis/known_bits.h"
#include "target/s390x/select.h"

enum { EITHER = ZERO_EXTENDED | SIGN_EXTENDED, MAX_SWEEPS = 4 };

typedef struct Planner {
    Selector *s;
    Extension *of;
    U32Vec pending;
} Planner;

static u32 of_flags(u32 flags) {
    return (flags & PARAM_ZEXT ? ZERO_EXTENDED : 0) | (flags & PARAM_SEXT ? SIGN_EXTENDED : 0);
}
static u32 kept_by_arithmetic(const Inst *inst) {
    return (inst->flags & FLAG_NUW ? ZERO_EXTENDED : 0) | (inst->flags & FLAG_NSW ? SIGN_EXTENDED : 0);
}
static u32 suiting_cast(const Inst *cast) {
    return cast->op == OP_SEXT ? SIGN_EXTENDED : cast->flags & FLAG_NONNEGATIVE ? EITHER : ZERO_EXTENDED;
}

static void wish(Planner *p, Ref ref, u32 kinds) {
    Type type = ir_type(p->s->fn, ref);
    if (type > TYPE_I32 || !(kinds & ~p->of[ref].wanted)) return;
    p->of[ref].wanted |= kinds;
    vec_push(&p->s->job->scratch, &p->pending, ref);
}

static void wish_for_call(Planner *p, const Inst *call) {
    const Signature *signature = ir_signature(p->s->fn->module, call->signature);
    const Ref *arguments = ir_operands(p->s->fn, call).items + 1;
    for (u32 i = 0; i < signature->count; i++)
        if (!ir_is_const(p->s->fn, arguments[i])) wish(p, arguments[i], of_flags(signature->params[i].flags));
}

static void note_needs(Planner *p, const Inst *inst) {
    const Function *fn = p->s->fn;
    switch (inst->op) {
    case OP_ZEXT:
    case OP_SEXT: wish(p, inst->args[0], suiting_cast(inst)); break;
    case OP_SDIV:
    case OP_SREM: wish(p, inst->args[0], SIGN_EXTENDED); break;
    case OP_LSHR:
    case OP_ASHR:
        if (inst->type < TYPE_I32) wish(p, inst->args[0], inst->op == OP_LSHR ? ZERO_EXTENDED : SIGN_EXTENDED);
        break;
    case OP_ICMP:
        for (u32 i = 0; i < 2 && ir_type(fn, inst->args[0]) < TYPE_I32; i++)
            if (!ir_is_const(fn, inst->args[i]))
                wish(p, inst->args[i], icmp_is_signed(inst->predicate) ? SIGN_EXTENDED : ZERO_EXTENDED);
        break;
    case OP_BRANCH: wish(p, inst->args[0], ZERO_EXTENDED); break;
    case OP_CALL: wish_for_call(p, inst); break;
    case OP_RETURN:
        if (inst->list.count == 1)
            wish(p, ir_operands(fn, inst).items[0], of_flags(ir_signature(fn->module, fn->signature)->result.flags));
        break;
    default: break;
    }
}

static bool masks_a_run(const Function *fn, const Inst *inst) {
    return ir_is_const(fn, inst->args[1]) && s390_find_run(ir_const_bits(fn, inst->args[1]), 64, &(i64){0});
}

static void pass_wishes_on(Planner *p, Ref ref) {
    const Function *fn = p->s->fn;
    const Inst *inst = ir_inst(fn, ref);
    u32 kinds = p->of[ref].wanted;
    switch (inst->op) {
    case OP_PHI:
        ir_each_operand (operand, fn, inst) wish(p, *operand, kinds);
        return;
    case OP_SELECT: wish(p, inst->args[1], kinds), wish(p, inst->args[2], kinds); return;
    case OP_TRUNC: wish(p, inst->args[0], kinds); return;
    case OP_LSHR:
        if (!ir_is_const(fn, inst->args[1])) wish(p, inst->args[0], ZERO_EXTENDED);
        return;
    case OP_ASHR: wish(p, inst->args[0], SIGN_EXTENDED); return;
    case OP_SHL:
        if (kinds == SIGN_EXTENDED) wish(p, inst->args[0], kept_by_arithmetic(inst) & kinds);
        return;
    case OP_ADD:
    case OP_SUB:
    case OP_MUL: kinds &= kept_by_arithmetic(inst); break;
    case OP_AND: kinds = masks_a_run(fn, inst) ? 0 : ZERO_EXTENDED; break;
    case OP_OR:
    case OP_XOR: kinds = ZERO_EXTENDED; break;
    default: return;
    }
    wish(p, inst->args[0], kinds);
    if (!ir_is_const(fn, inst->args[1])) wish(p, inst->args[1], kinds);
}

i64 s390_constant_image(const Selector *s, Ref constant) {
    u32 wanted = s390_state(s)->extensions[constant].wanted;
    bool has_zeros = wanted == ZERO_EXTENDED || ir_type(s->fn, constant) == TYPE_I1;
    return has_zeros ? (i64)ir_const_bits(s->fn, constant) : ir_const_value(s->fn, constant);
}

u32 s390_extension(const Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    switch (inst->op) {
    case OP_CONST:
        if (ir_const_value(s->fn, ref) >= 0) return EITHER;
        return s390_constant_image(s, ref) < 0 ? SIGN_EXTENDED : ZERO_EXTENDED;
    case OP_PARAM: return of_flags(ir_signature(s->fn->module, s->fn->signature)->params[inst->index].flags);
    default: return s390_state(s)->extensions[ref].promised;
    }
}

static u32 of_truncation(const Selector *s, Ref ref) {
    Ref source = select_inst(s, ref)->args[0];
    u32 bits = ir_bits(s->fn, ref), from = ir_bits(s->fn, source),
        kinds = from == 64 ? EITHER : s390_extension(s, source);
    u32 flagged = kept_by_arithmetic(select_inst(s, ref)), wanted = s390_state(s)->extensions[ref].wanted;
    if (kinds & ~flagged & wanted & ZERO_EXTENDED &&
        (known_bits(s->fn, source).zeros | low_mask(bits)) == low_mask(from))
        flagged |= ZERO_EXTENDED;
    if (kinds & ~flagged & wanted & SIGN_EXTENDED && known_sign_bits(s->fn, source) > from - bits)
        flagged |= SIGN_EXTENDED;
    return kinds & flagged;
}

static u32 of_shift(const Selector *s, const Inst *inst, u32 wanted) {
    bool is_constant = ir_is_const(s->fn, inst->args[1]);
    u32 of_source = s390_extension(s, inst->args[0]);
    if (inst->op == OP_SHL) {
        u32 kept = of_source & kept_by_arithmetic(inst);
        return is_constant && !(kept & wanted & SIGN_EXTENDED) ? ZERO_EXTENDED : kept;
    }
    if (inst->type < TYPE_I32) of_source = EITHER;
    if (inst->op == OP_ASHR) return of_source & SIGN_EXTENDED;
    return is_constant ? ZERO_EXTENDED : of_source & ZERO_EXTENDED;
}

static u32 of_result(const Selector *s, Ref ref, u32 wanted) {
    const Inst *inst = select_inst(s, ref);
    const Ref *args = inst->args;
    u32 kinds = EITHER;
    switch (inst->op) {
    case OP_LOAD:
    case OP_ORDERED_LOAD:
        return wanted == SIGN_EXTENDED || (wanted == EITHER && inst->type == TYPE_I32) ? SIGN_EXTENDED : ZERO_EXTENDED;
    case OP_ZEXT: return EITHER;
    case OP_SEXT:
    case OP_SDIV:
    case OP_SREM: return SIGN_EXTENDED;
    case OP_ICMP:
    case OP_FCMP:
    case OP_IS_CLASS: return ZERO_EXTENDED;
    case OP_EXTRACT_LANE: return s390_inserted_element(s, inst) ? 0 : ZERO_EXTENDED;
    case OP_CALL: return of_flags(ir_signature(s->fn->module, inst->signature)->result.flags);
    case OP_TRUNC: return of_truncation(s, ref);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return of_shift(s, inst, wanted);
    case OP_ADD:
    case OP_SUB:
    case OP_MUL: return kept_by_arithmetic(inst) & s390_extension(s, args[0]) & s390_extension(s, args[1]);
    case OP_AND:
    case OP_OR:
    case OP_XOR:
        if (inst->op == OP_AND && masks_a_run(s->fn, inst)) return ZERO_EXTENDED;
        kinds = s390_extension(s, args[0]);
        if (ir_is_const(s->fn, args[1])) return kinds & ZERO_EXTENDED;
        return (inst->op == OP_AND ? kinds | s390_extension(s, args[1]) : kinds & s390_extension(s, args[1])) &
               ZERO_EXTENDED;
    case OP_SELECT: return s390_extension(s, args[1]) & s390_extension(s, args[2]);
    case OP_PHI:
        ir_each_operand (operand, s->fn, inst) kinds &= s390_extension(s, *operand);
        return kinds;
    default: return 0;
    }
}

/* Every value starts with both promises, and a phi never regains one. Returns whether any changed. */
static bool sweep(Planner *p, U32Vec wanted, bool distrusts_phis) {
    bool changed = false;
    vec_each (ref, &wanted) {
        Extension *own = &p->of[*ref];
        bool is_phi = ir_op(p->s->fn, *ref) == OP_PHI;
        u32 kinds = is_phi && distrusts_phis ? 0 : of_result(p->s, *ref, own->wanted);
        if (kinds && own->wanted & ~kinds && known_nonnegative(p->s->fn, *ref)) kinds = EITHER;
        if (is_phi) kinds &= own->promised;
        changed |= kinds != own->promised;
        own->promised = (u8)kinds;
    }
    return changed;
}

void s390_plan_extensions(Selector *s) {
    const Function *fn = s->fn;
    Arena *scratch = &s->job->scratch;
    Planner p = {.s = s, .of = s390_state(s)->extensions = arena_zeroed(scratch, Extension, fn->insts.count)};
    for (u32 ref = 1; ref < fn->insts.count; ref++)
        if (ir_inst(fn, ref)->block) note_needs(&p, ir_inst(fn, ref));
    if (!p.pending.count) return;
    while (p.pending.count) pass_wishes_on(&p, p.pending.items[--p.pending.count]);

    U32Vec wanted = {0};
    for (u32 i = 0; i < s->loops->order.count; i++)
        ir_each_inst (ref, fn, s->loops->order.items[i]) {
            if (!p.of[ref].wanted) continue;
            p.of[ref].promised = EITHER;
            vec_push(scratch, &wanted, ref);
        }
    for (u32 count = 1; sweep(&p, wanted, count > MAX_SWEEPS);) count++;
}

bool s390_extends_for_free(const Selector *s, const Inst *cast) {
    return s390_extension(s, cast->args[0]) & suiting_cast(cast);
}

u32 s390_extending_op(u32 bits, bool is_signed) {
    if (is_signed) return bits == 8 ? S390_LGBR : bits == 16 ? S390_LGHR : S390_LGFR;
    return bits == 8 ? S390_LLGCR : bits == 16 ? S390_LLGHR : S390_LLGFR;
}

void s390_extend(Selector *s, Reg result, Ref ref, bool is_signed) {
    u32 bits = ir_bits(s->fn, ref);
    if (bits > 1) {
        u32 op = s390_extending_op(bits, is_signed);
        s390_unary(s, s390(op), result, s390_operand(s, ref, op));
        return;
    }
    if (is_signed && select_has_one_use(s, ref) && s390_is_test(s, ref)) {
        s390_select_flag(s, result, ref, -1);
        return;
    }
    Reg bit = is_signed ? s390_extended(s, ref, false) : select_use(s, ref);
    i64 lowest = 0;
    s390_find_run(1, 64, &lowest);
    EMIT(s, is_signed ? s390(S390_LCGR) : s390_imm(S390_RISBGN, lowest | CLEARS_OTHER_BITS), def(result), use(bit));
}

Reg s390_extended(Selector *s, Ref ref, bool is_signed) {
    if (ir_bits(s->fn, ref) == 64 || s390_extension(s, ref) & (is_signed ? SIGN_EXTENDED : ZERO_EXTENDED))
        return select_use(s, ref);
    if (ir_is_const(s->fn, ref))
        return s390_constant(s, is_signed ? (u64)ir_const_value(s->fn, ref) : ir_const_bits(s->fn, ref));
    Reg result = s390_gpr(s);
    s390_extend(s, result, ref, is_signed);
    return result;
}
