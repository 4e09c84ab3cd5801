#include "analysis/affine.h"

enum { MAX_DEPTH = 24, MAX_INVARIANT_DEPTH = 4, MAX_INCREMENTS = 64 };

static const Affine *analyze(Inductions *all, Ref ref, View view, u32 depth);

Inductions *inductions_new(const SimpleLoop *loop, Arena *arena) {
    Inductions *all = arena_new(arena, Inductions);
    all->loop = *loop;
    all->arena = arena;
    all->atoms = (Atoms){.fn = loop->fn, .arena = arena};
    all->first_transparent = UINT32_MAX;
    return all;
}

static const Affine *keep(Inductions *all, Affine affine) {
    return sum_is_known(&affine.base) && sum_is_known(&affine.step) ? arena_copy(all->arena, &affine, sizeof affine)
                                                                    : NULL;
}

static const Affine *invariant(Inductions *all, Sum value) { return keep(all, (Affine){.base = value}); }

/* Whether the extension can be moved to the operands. */
static bool is_exact_in(const Inst *inst, View view) {
    if (inst->op == OP_OR) return inst->flags & FLAG_DISJOINT;
    return view == VIEW_BITS || inst->flags & (view == VIEW_SIGNED ? FLAG_NSW : FLAG_NUW);
}

static bool is_addition(Op op) { return op == OP_ADD || op == OP_SUB || op == OP_OR || op == OP_PTRADD; }
static bool is_resize(Op op) { return op == OP_TRUNC || op == OP_SEXT || op == OP_ZEXT; }

/* By its shape alone, so that asking never leads back to a phi that is being analysed. */
static bool looks_invariant(const SimpleLoop *loop, Ref ref, u32 depth) {
    if (!loop_defines(loop, ref)) return true;
    const Inst *inst = ir_inst(loop->fn, ref);
    if (depth == MAX_INVARIANT_DEPTH || !op_is_pure(inst->op)) return false;
    ir_each_operand (operand, loop->fn, inst)
        if (!looks_invariant(loop, ir_resolve(loop->fn, *operand), depth + 1)) return false;
    return true;
}

/* What the chain of additions from the phi round to itself adds up to. */
static Sum step_of_phi(Inductions *all, Ref phi, View view, u32 depth) {
    const Function *fn = all->loop.fn;
    Sum step = {0};
    Ref link = loop_next_of(&all->loop, phi);
    for (u32 links = 0; link != phi; links++) {
        const Inst *inst = ir_inst(fn, link);
        if (links == MAX_INCREMENTS || !loop_defines(&all->loop, link) || !is_exact_in(inst, view)) return UNKNOWN_SUM;
        if (is_resize(inst->op) && view == VIEW_BITS && ir_bits(fn, ir_arg(fn, link, 0)) >= ir_bits(fn, phi)) {
            link = ir_arg(fn, link, 0);
            continue;
        }
        if (!is_addition(inst->op)) return UNKNOWN_SUM;
        Ref rest = ir_arg(fn, link, 0), amount = ir_arg(fn, link, 1);
        if (op_has(inst->op, COMMUTES) && !looks_invariant(&all->loop, amount, 0)) SWAP(rest, amount);
        const Affine *added = looks_invariant(&all->loop, amount, 0) ? analyze(all, amount, view, depth) : NULL;
        if (!added) return UNKNOWN_SUM;
        step = sum_add_scaled(&step, &added->base, inst->op == OP_SUB ? -1 : 1);
        link = rest;
    }
    return step;
}

static const Affine *of_phi(Inductions *all, Ref phi, View view, u32 depth) {
    const Function *fn = all->loop.fn;
    if (ir_inst(fn, phi)->block != all->loop.header) return NULL;
    Sum step = step_of_phi(all, phi, view, depth);
    Ref next = loop_next_of(&all->loop, phi);
    if (!sum_is_known(&step) && ir_op(fn, next) != OP_PHI) return NULL;
    const Affine *start = analyze(all, loop_start_of(&all->loop, phi), view, depth);
    if (!start) return NULL;
    if (sum_is_known(&step)) return keep(all, (Affine){start->base, step, start->pointer});

    /* A phi may trail another by one iteration. */
    const Affine *ahead = analyze(all, next, view, depth);
    if (!ahead || ahead->pointer != start->pointer) return NULL;
    Sum gap = sum_subtract(sum_add(start->base, ahead->step), ahead->base);
    gap = sum_truncate(&all->atoms, gap, view == VIEW_BITS ? ir_bits(fn, phi) : 64);
    return sum_is(&gap, 0) ? keep(all, (Affine){start->base, ahead->step, start->pointer}) : NULL;
}

static const Affine *of_arithmetic(Inductions *all, Ref ref, View view, u32 depth) {
    const Function *fn = all->loop.fn;
    Op op = ir_op(fn, ref);
    Ref right = ir_arg(fn, ref, 1);
    if (!is_exact_in(ir_inst(fn, ref), view)) return NULL;
    if (op == OP_SHL && (!ir_is_const(fn, right) || ir_const_bits(fn, right) + 1 >= ir_bits(fn, ref))) return NULL;
    bool has_constant = ir_is_const(fn, right) || ir_is_const(fn, ir_arg(fn, ref, 0));
    if (!loop_defines(&all->loop, ref) && !has_constant && ref < all->first_transparent) return NULL;
    const Affine *x = analyze(all, ir_arg(fn, ref, 0), view, depth), *y = x ? analyze(all, right, view, depth) : NULL;
    if (!y) return NULL;
    if (is_addition(op)) {
        i64 sign = op == OP_SUB ? -1 : 1;
        return keep(all, (Affine){sum_add_scaled(&x->base, &y->base, sign), sum_add_scaled(&x->step, &y->step, sign),
                                  x->pointer});
    }
    if (affine_varies(y)) SWAP(x, y);
    if (affine_varies(y)) return NULL;
    Sum factor = op == OP_SHL ? sum_constant((i64)((u64)1 << ir_const_bits(fn, right))) : y->base;
    Affine product = {.base = sum_multiply(&all->atoms, x->base, factor)};
    product.step = sum_multiply(&all->atoms, x->step, factor);
    return keep(all, product);
}

static const Affine *of_extension(Inductions *all, Ref ref, View view, u32 depth) {
    const Function *fn = all->loop.fn;
    const Inst *inst = ir_inst(fn, ref);
    Ref source = ir_arg(fn, ref, 0);
    if (inst->op == OP_SEXT && view == VIEW_UNSIGNED) return NULL;
    bool is_signed = inst->op == OP_SEXT || inst->flags & FLAG_NONNEGATIVE;
    const Affine *result = analyze(all, source, is_signed ? VIEW_SIGNED : VIEW_UNSIGNED, depth);
    if (!result && is_signed && inst->op == OP_ZEXT) result = analyze(all, source, VIEW_UNSIGNED, depth);
    if (!result || !sum_lone_atom(&result->base) || loop_defines(&all->loop, ref) || inst->type != TYPE_I64)
        return result;
    /* Expanding the atom can then reuse this instruction. */
    Atom *atom = atom_at(&all->atoms, result->base.atoms[0]);
    const Atom *inner = atom->op == inst->op && sum_lone_atom(&atom->x) ? atom_at(&all->atoms, atom->x.atoms[0]) : NULL;
    if (inner && !inner->op && inner->value == source) atom->value = ref;
    return result;
}

static bool may_be_affine(Op op) {
    return op == OP_PHI || is_addition(op) || is_resize(op) || op == OP_MUL || op == OP_SHL || op == OP_VSCALE ||
           op == OP_PTRTOINT;
}

static const Affine *of_instruction(Inductions *all, Ref ref, View view, u32 depth) {
    const Function *fn = all->loop.fn;
    const Inst *inst = ir_inst(fn, ref);
    switch (inst->op) {
    case OP_PHI: return of_phi(all, ref, view, depth);
    case OP_ADD:
    case OP_SUB:
    case OP_OR:
    case OP_PTRADD:
    case OP_MUL:
    case OP_SHL: return of_arithmetic(all, ref, view, depth);
    case OP_SEXT:
    case OP_ZEXT: return of_extension(all, ref, view, depth);
    case OP_TRUNC: return is_exact_in(inst, view) ? analyze(all, ir_arg(fn, ref, 0), view, depth) : NULL;
    case OP_VSCALE: return ir_bits(fn, ref) >= 16 ? invariant(all, sum_of_size(&all->atoms, (Size){0, 1})) : NULL;
    case OP_PTRTOINT: {
        const Affine *pointer = analyze(all, ir_arg(fn, ref, 0), VIEW_BITS, depth);
        return pointer ? keep(all, (Affine){pointer->base, pointer->step, 0}) : NULL;
    }
    default: return NULL;
    }
}

static bool same_low_bits(const Atoms *atoms, Sum a, Sum b, u32 bits) {
    Sum difference = sum_truncate(atoms, sum_subtract(a, b), bits);
    return sum_is(&difference, 0);
}

/* With no flag to vouch for it, a value may still be kept from wrapping by the exit test or by the trip count. */
static const Affine *extend_by_trips(Inductions *all, const Affine *low, View view, u32 bits) {
    const Trips *trips = trips_of(all);
    if (!trips) return NULL;
    Atoms *atoms = &all->atoms;
    const Affine *tested = &trips->tested;
    bool is_as_wide = bits == ir_bits(all->loop.fn, ir_arg(all->loop.fn, trips->test, 0));
    if (trips->view == view && is_as_wide && same_low_bits(atoms, low->step, tested->step, bits)) {
        Affine earlier = {sum_subtract(tested->base, tested->step), tested->step, 0};
        if (same_low_bits(atoms, low->base, tested->base, bits)) return tested;
        if (trips->holds_a_step_earlier && same_low_bits(atoms, low->base, earlier.base, bits))
            return keep(all, earlier);
    }
    Affine wide = {sum_extend(atoms, view_extension(view), low->base, bits), sum_truncate(atoms, low->step, bits), 0};
    if (wide.step.count || trips->most > UINT32_MAX || !fits_signed(wide.step.constant, 24)) return NULL;
    i64 travel = wide.step.constant * (i64)(trips->most - 1);
    Range width = range_of_width(view_extension(view), bits);
    Sum last = sum_plus(wide.base, travel);
    return width.is_bounded && range_is_within(sum_range(atoms, &last), width.low, width.high) ? keep(all, wide) : NULL;
}

/* A value that starts at zero or above and rises with no signed wrap is the same in both views. */
static const Affine *unsigned_from_signed(Inductions *all, Ref ref, u32 depth) {
    bool may_assume = all->may_assume;
    all->may_assume = false; /* it would be the wrong view */
    const Affine *affine = analyze(all, ref, VIEW_SIGNED, depth);
    all->may_assume = may_assume;
    bool is_nonnegative = affine && range_is_within(sum_range(&all->atoms, &affine->base), 0, INT64_MAX) &&
                          range_is_within(sum_range(&all->atoms, &affine->step), 0, INT64_MAX);
    return is_nonnegative ? affine : NULL;
}

static const Affine *assume_no_wrap(Inductions *all, const Affine *low, View view) {
    Affine wide = {sum_extend(&all->atoms, view_extension(view), low->base, 32),
                   sum_truncate(&all->atoms, low->step, 32), 0};
    if (wide.step.count || !fits_signed(wide.step.constant, 16) || !sum_is_known(&wide.base)) return NULL;
    if (all->assumptions.count == MAX_ASSUMPTIONS) return NULL;
    vec_push(all->arena, &all->assumptions, (Assumption){wide, view});
    return keep(all, wide);
}

static const Affine *of_opaque(Inductions *all, Ref ref, View view, u32 depth) {
    const Function *fn = all->loop.fn;
    if (view == VIEW_BITS) {
        /* An undefined value may differ each time that it is used. */
        if (loop_defines(&all->loop, ref) || ir_op(fn, ref) == OP_UNDEF || ir_op(fn, ref) == OP_POISON) return NULL;
        Sum atom = sum_of_value(&all->atoms, ref);
        return keep(all, (Affine){.base = atom, .pointer = ir_info_of(fn, ref)->kind == KIND_INT ? 0 : atom.atoms[0]});
    }
    const Affine *low = analyze(all, ref, VIEW_BITS, depth);
    if (!low) return NULL;
    u32 bits = ir_bits(fn, ref);
    if (!affine_varies(low)) return invariant(all, sum_extend(&all->atoms, view_extension(view), low->base, bits));
    const Affine *wide = extend_by_trips(all, low, view, bits);
    if (!wide && view == VIEW_UNSIGNED) wide = unsigned_from_signed(all, ref, depth);
    return wide || !all->may_assume || bits != 32 ? wide : assume_no_wrap(all, low, view);
}

static const Affine *analyze(Inductions *all, Ref ref, View view, u32 depth) {
    const Function *fn = all->loop.fn;
    if (!may_be_affine(ir_op(fn, ref)) && loop_defines(&all->loop, ref)) return NULL;
    const TypeInfo *info = ir_info_of(fn, ref);
    if (info->kind != KIND_POINTER && (info->kind != KIND_INT || info->bits > 64 || info->bits == 1)) return NULL;
    if (info->bits == 64) view = VIEW_BITS;
    u32 place = map_get(&all->known, map_pair(ref, view));
    if (place) return all->forms.items[place - 1];

    const Affine *affine = NULL;
    if (ir_is_const(fn, ref) && info->kind == KIND_INT)
        affine =
            invariant(all, sum_constant(view == VIEW_UNSIGNED ? (i64)ir_const_bits(fn, ref) : ir_const_value(fn, ref)));
    else if (depth < MAX_DEPTH)
        affine = of_instruction(all, ref, view, depth + 1);
    if (!affine && depth <= MAX_DEPTH) affine = of_opaque(all, ref, view, depth + 1);
    vec_push(all->arena, &all->forms, affine);
    map_put(all->arena, &all->known, map_pair(ref, view), all->forms.count);
    if (!affine && all->state == TRIPS_IN_PROGRESS) vec_push(all->arena, &all->premature, map_pair(ref, view));
    return affine;
}

const Affine *affine_of(Inductions *all, Ref value, View view) {
    return analyze(all, ir_resolve(all->loop.fn, value), view, 0);
}

Sum affine_at_exit(Inductions *all, const Affine *affine) {
    return sum_add(affine->base, sum_multiply(&all->atoms, sum_plus(all->trips.count, -1), affine->step));
}
