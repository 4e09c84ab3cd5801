/* Turns sums back into instructions. It folds nothing, so the forms that ivopts chooses are those that are built. */
#include "opt/loop/loop.h"

enum { MAX_REUSE_DISTANCE = 32, DIVISION_COST = 24 * INSTRUCTION_COST, MAX_COST_DEPTH = 4, MAX_COMMON_SHIFT = 6 };

Expander expander_before(Function *fn, Inductions *all, Ref position) {
    return (Expander){ir_builder_before(fn, position), &all->atoms, all->loop.preheader};
}

Expander expander_in_preheader(Function *fn, Inductions *all) {
    return expander_before(fn, all, ir_terminator(fn, all->loop.preheader));
}

static Ref find_before(Function *fn, Ref position, const Inst *wanted) {
    Ref ref = ir_inst(fn, position)->previous;
    for (u32 seen = 0; ref && seen < MAX_REUSE_DISTANCE; seen++, ref = ir_inst(fn, ref)->previous) {
        Inst *inst = ir_inst(fn, ref);
        if (inst->op == wanted->op && inst->type == wanted->type && inst->args[0] == wanted->args[0] &&
            inst->args[1] == wanted->args[1]) {
            inst->flags = 0; /* its promises were made for its old users */
            return ref;
        }
    }
    return 0;
}

static Ref build(Expander *e, Op op, Type type, Ref x, Ref y) {
    Function *fn = e->b.fn;
    Inst inst = {.op = op, .type = type, .args = {x, y}};
    Ref known = find_before(fn, e->b.before, &inst);
    if (!known && e->b.block != e->preheader) known = find_before(fn, ir_terminator(fn, e->preheader), &inst);
    return known ? known : ir_insert(&e->b, &inst);
}

Ref expand_binary(Expander *e, Op op, Ref x, Ref y) { return build(e, op, ir_type(e->b.fn, x), x, y); }

static Ref with_constant(Expander *e, Op op, Ref x, i64 y) {
    return expand_binary(e, op, x, ir_const(e->b.fn, ir_type(e->b.fn, x), (u64)y));
}

Ref expand_resize(Expander *e, Ref value, Type type) {
    Function *fn = e->b.fn;
    if (ir_type(fn, value) == type) return value;
    if (ir_info_of(fn, value)->kind == KIND_POINTER) value = build(e, OP_PTRTOINT, TYPE_I64, value, 0);
    if (ir_type(fn, value) == type) return value;
    return build(e, ir_bits(fn, value) < ir_info(fn, type)->bits ? OP_ZEXT : OP_TRUNC, type, value, 0);
}

static Ref scale(Expander *e, Ref value, i64 factor) {
    Function *fn = e->b.fn;
    u64 bits = (u64)factor & low_mask(ir_bits(fn, value));
    if (bits == 1) return value;
    if (factor == -1) return expand_binary(e, OP_SUB, ir_const(fn, ir_type(fn, value), 0), value);
    return is_power_of_two(bits) ? with_constant(e, OP_SHL, value, trailing_zeros(bits))
                                 : with_constant(e, OP_MUL, value, factor);
}

Ref expand_add_scaled(Expander *e, Ref total, Ref value, i64 factor) {
    if (!total) return scale(e, value, factor);
    if (ir_info_of(e->b.fn, total)->kind == KIND_POINTER)
        return expand_binary(e, OP_PTRADD, total, scale(e, value, factor));
    if (factor < 0) return expand_binary(e, OP_SUB, total, scale(e, value, (i64)(0 - (u64)factor)));
    Ref scaled = scale(e, value, factor);
    return ir_is_const(e->b.fn, total) ? expand_binary(e, OP_ADD, scaled, total)
                                       : expand_binary(e, OP_ADD, total, scaled);
}

static Ref expand_atom(Expander *e, AtomId id, Type type) {
    Function *fn = e->b.fn;
    const Atom *atom = atom_at(e->atoms, id);
    if (atom->value) return expand_resize(e, ir_resolve(fn, atom->value), type);
    if (atom->op == OP_VSCALE) return expand_resize(e, build(e, OP_VSCALE, TYPE_I64, 0, 0), type);
    if (atom->op == OP_SEXT || atom->op == OP_ZEXT) {
        if (atom->bits >= ir_info(fn, type)->bits) return expand_number(e, atom->x, type);
        return build(e, atom->op, type, expand_number(e, atom->x, type_int(&fn->module->types, atom->bits)), 0);
    }
    Type working = atom->op == OP_MUL ? type : TYPE_I64;
    Ref x = expand_number(e, atom->x, working);
    if (atom->op == OP_UDIV && !atom->y.count && is_power_of_two((u64)atom->y.constant))
        return expand_resize(e, with_constant(e, OP_LSHR, x, trailing_zeros((u64)atom->y.constant)), type);
    return expand_resize(e, expand_binary(e, atom->op, x, expand_number(e, atom->y, working)), type);
}

/* Divides the factors by the power of two that they share, so that one shift serves them all, and returns it. */
static i64 take_common_scale(Sum *sum) {
    u64 all = (u64)1 << MAX_COMMON_SHIFT;
    for (u32 i = 0; i < sum->count; i++) all |= (u64)sum->factors[i];
    i64 common = sum->count > 1 ? (i64)1 << trailing_zeros(all) : 1;
    for (u32 i = 0; i < sum->count; i++) sum->factors[i] /= common;
    return common;
}

Ref expand_number(Expander *e, Sum sum, Type type) {
    Function *fn = e->b.fn;
    ENSURE(fn->module->env, sum_is_known(&sum), "only a known sum is expanded");
    i64 common = take_common_scale(&sum);
    Ref total = 0;
    for (u32 i = 0; i < sum.count; i++)
        if (sum.factors[i] > 0) total = expand_add_scaled(e, total, expand_atom(e, sum.atoms[i], type), sum.factors[i]);
    if (!total && common == 1 && (sum.constant || !sum.count)) {
        total = ir_const(fn, type, (u64)sum.constant);
        sum.constant = 0;
    }
    for (u32 i = 0; i < sum.count; i++)
        if (sum.factors[i] < 0) total = expand_add_scaled(e, total, expand_atom(e, sum.atoms[i], type), sum.factors[i]);
    total = scale(e, total, common);
    return sum.constant ? with_constant(e, OP_ADD, total, sum.constant) : total;
}

Ref expand_pointer(Expander *e, Sum sum, AtomId pointer) {
    Function *fn = e->b.fn;
    Ref result = ir_resolve(fn, atom_at(e->atoms, pointer)->value);
    Sum offset = sum_subtract(sum, sum_of_atom(pointer));
    if (!sum_is_known(&offset)) {
        Ref address = expand_number(e, sum, TYPE_I64);
        return expand_add_scaled(e, result, expand_binary(e, OP_SUB, address, expand_resize(e, result, TYPE_I64)), 1);
    }
    i64 constant = offset.constant;
    offset.constant = 0;
    if (offset.count) result = expand_binary(e, OP_PTRADD, result, expand_number(e, offset, TYPE_I64));
    return constant ? expand_binary(e, OP_PTRADD, result, ir_const(fn, TYPE_I64, (u64)constant)) : result;
}

Ref expand_sum(Expander *e, Sum sum, AtomId pointer, Type type) {
    return pointer ? expand_pointer(e, sum, pointer) : expand_number(e, sum, type);
}

static bool has_atom(const Sum *sum, AtomId id) { return sum_is_known(sum) && memchr(sum->atoms, id, sum->count); }

static Cost cost_at_depth(const Costs *costs, const Atoms *atoms, const Sum *sum, const Sum *earlier, u32 depth) {
    if (!sum_is_known(sum) || depth == MAX_COST_DEPTH) return IMPOSSIBLE;
    Cost cost = sum->count ? (sum->count - 1 + (sum->constant != 0)) * INSTRUCTION_COST : 0;
    for (u32 i = 0; i < sum->count; i++) {
        const Atom *atom = atom_at(atoms, sum->atoms[i]);
        u64 size = sum->factors[i] < 0 ? 0 - (u64)sum->factors[i] : (u64)sum->factors[i];
        if (size != 1) cost += is_power_of_two(size) ? INSTRUCTION_COST / 4 : costs->multiply;
        if (atom->value || atom->op == OP_VSCALE || has_atom(earlier, sum->atoms[i])) continue;
        cost += cost_at_depth(costs, atoms, &atom->x, earlier, depth + 1) +
                cost_at_depth(costs, atoms, &atom->y, earlier, depth + 1);
        bool divides = atom->op == OP_UDIV && (atom->y.count || !is_power_of_two((u64)atom->y.constant));
        cost += divides ? DIVISION_COST : atom->op == OP_MUL ? costs->multiply : INSTRUCTION_COST;
    }
    return MIN(cost, (Cost)IMPOSSIBLE);
}

Cost expansion_cost_after(const Costs *costs, const Atoms *atoms, const Sum *sum, const Sum *earlier) {
    return cost_at_depth(costs, atoms, sum, earlier, 0);
}

Cost expansion_cost(const Costs *costs, const Atoms *atoms, const Sum *sum) {
    return cost_at_depth(costs, atoms, sum, &(Sum){0}, 0);
}
