#include "analysis/sum.h"

#include "analysis/known_bits.h"

#define RANGE_LIMIT ((i64)1 << 60)
#define UNBOUNDED ((Range){0})
enum { MAX_RANGE_DEPTH = 4 };

static i64 wrapping_product(i64 a, i64 b) { return (i64)((u64)a * (u64)b); }

bool sum_equal(const Sum *a, const Sum *b) {
    if (a->count != b->count || a->constant != b->constant || !sum_is_known(a)) return false;
    for (u32 i = 0; i < a->count; i++)
        if (a->atoms[i] != b->atoms[i] || a->factors[i] != b->factors[i]) return false;
    return true;
}

u32 sum_hash(const Sum *sum) {
    u64 hash = hash_mix(1, (u64)sum->constant);
    for (u32 i = 0; i < sum->count; i++) hash = hash_mix(hash_mix(hash, sum->atoms[i]), (u64)sum->factors[i]);
    return (u32)hash;
}

static Sum intern(Atoms *atoms, const Atom *atom) {
    if (!sum_is_known(&atom->x) || !sum_is_known(&atom->y)) return UNKNOWN_SUM;
    for (u32 i = 0; i < atoms->all.count; i++) {
        const Atom *known = atoms->all.items[i];
        if (known->op != atom->op) continue;
        if (atom->op == OP_NONE ? known->value == atom->value
                                : known->bits == atom->bits && known->is_exact == atom->is_exact &&
                                      sum_equal(&known->x, &atom->x) && sum_equal(&known->y, &atom->y))
            return sum_of_atom((AtomId)(i + 1));
    }
    if (atoms->all.count == MAX_ATOMS) return UNKNOWN_SUM;
    vec_push(atoms->arena, &atoms->all, (Atom *)arena_copy(atoms->arena, atom, sizeof *atom));
    return sum_of_atom((AtomId)atoms->all.count);
}

Sum sum_of_value(Atoms *atoms, Ref value) { return intern(atoms, &(Atom){.op = OP_NONE, .value = value}); }

Sum sum_of_size(Atoms *atoms, Size size) {
    if (!size.scaled) return sum_constant(size.fixed);
    return sum_plus(sum_scale(intern(atoms, &(Atom){.op = OP_VSCALE}), size.scaled), size.fixed);
}

Sum sum_merge_terms(const Sum *a, const Sum *b, i64 factor) {
    if (!sum_is_known(a) || !sum_is_known(b)) return UNKNOWN_SUM;
    Sum result = sum_plus(sum_constant(a->constant), wrapping_product(b->constant, factor));
    for (u32 i = 0, j = 0; i < a->count || j < b->count;) {
        AtomId atom = j == b->count || (i < a->count && a->atoms[i] < b->atoms[j]) ? a->atoms[i] : b->atoms[j];
        u64 total = i < a->count && a->atoms[i] == atom ? (u64)a->factors[i++] : 0;
        if (j < b->count && b->atoms[j] == atom) total += (u64)b->factors[j++] * (u64)factor;
        if (!total) continue;
        if (result.count == MAX_TERMS) return UNKNOWN_SUM;
        result.atoms[result.count] = atom;
        result.factors[result.count++] = (i64)total;
    }
    return result;
}

/* Scaling undoes an exact division. */
static Sum scale_and_cancel(const Atoms *atoms, const Sum *sum, i64 factor) {
    if (!sum_is_known(sum)) return UNKNOWN_SUM;
    Sum result = sum_constant(wrapping_product(sum->constant, factor));
    for (u32 i = 0; i < sum->count; i++) {
        const Atom *atom = atom_at(atoms, sum->atoms[i]);
        i64 total = wrapping_product(sum->factors[i], factor), divisor = atom->y.constant;
        bool cancels = atom->is_exact && !atom->y.count && divisor > 0 && total % divisor == 0;
        Sum term = cancels ? atom->x : sum_of_atom(sum->atoms[i]);
        result = sum_add_scaled(&result, &term, cancels ? total / divisor : total);
    }
    return result;
}

Sum sum_multiply(Atoms *atoms, Sum a, Sum b) {
    if (!a.count && !b.count) return sum_constant(wrapping_product(a.constant, b.constant));
    if (!a.count) return scale_and_cancel(atoms, &b, a.constant);
    if (!b.count) return scale_and_cancel(atoms, &a, b.constant);
    /* With the constants multiplied out, (i + 1) * n and i * n share their atom. */
    Atom product = {.op = OP_MUL, .x = a, .y = b};
    product.x.constant = product.y.constant = 0;
    Sum result = intern(atoms, &product);
    result = sum_add_scaled(&result, &product.x, b.constant);
    return sum_add_scaled(&result, &b, a.constant);
}

Sum sum_divide(Atoms *atoms, Sum a, Sum divisor, bool is_exact) {
    if (sum_is(&divisor, 1)) return a;
    if (!a.count && !divisor.count) return sum_constant((i64)((u64)a.constant / (u64)divisor.constant));
    return intern(atoms, &(Atom){.op = OP_UDIV, .is_exact = is_exact, .x = a, .y = divisor});
}

Sum sum_extreme(Atoms *atoms, Op op, Sum a, Sum b) {
    if (a.count || b.count) return intern(atoms, &(Atom){.op = op, .x = a, .y = b});
    bool is_less = op == OP_SMAX || op == OP_SMIN ? a.constant < b.constant : (u64)a.constant < (u64)b.constant;
    return is_less == (op == OP_SMIN || op == OP_UMIN) ? a : b;
}

static bool is_extension(const Atom *atom) { return atom->op == OP_SEXT || atom->op == OP_ZEXT; }

Sum sum_narrow(const Atoms *atoms, Sum sum, u32 bits) {
    if (!sum_is_known(&sum)) return sum;
    Sum bare = sum_constant(sum.constant);
    for (u32 i = 0; i < sum.count; i++) {
        const Atom *atom = atom_at(atoms, sum.atoms[i]);
        Sum term = is_extension(atom) && atom->bits >= bits ? atom->x : sum_of_atom(sum.atoms[i]);
        bare = sum_add_scaled(&bare, &term, sum.factors[i]);
    }
    if (!sum_is_known(&bare)) return bare;
    Sum result = sum_constant(sign_extend((u64)bare.constant, bits));
    for (u32 i = 0; i < bare.count; i++) {
        result.atoms[result.count] = bare.atoms[i];
        result.factors[result.count] = sign_extend((u64)bare.factors[i], bits);
        result.count += result.factors[result.count] != 0;
    }
    return result;
}

Sum sum_extend(Atoms *atoms, Op extension, Sum sum, u32 bits) {
    if (bits == 64) return sum;
    sum = sum_truncate(atoms, sum, bits);
    if (!sum.count) return extension == OP_SEXT ? sum : sum_constant((i64)((u64)sum.constant & low_mask(bits)));
    Range width = range_of_width(extension, bits);
    if (width.is_bounded && range_is_within(sum_range(atoms, &sum), width.low, width.high)) return sum;
    return intern(atoms, &(Atom){.op = extension, .bits = (u8)bits, .x = sum});
}

bool sum_ratio(const Sum *a, const Sum *b, i64 *ratio) {
    if (a->count != b->count || !sum_is_known(a)) return false;
    i64 top = a->count ? a->factors[0] : a->constant, bottom = b->count ? b->factors[0] : b->constant;
    if (!top || !bottom || top == INT64_MIN) return false;
    *ratio = top == bottom ? 1 : top / bottom;
    if (!a->count) return *ratio * bottom == top;
    Sum rest = sum_add_scaled(a, b, -*ratio);
    return sum_is(&rest, 0);
}

Size sum_take_size(const Atoms *atoms, Sum *sum) {
    if (!sum_is_known(sum)) return (Size){0};
    Size size = {sum->constant, 0};
    u32 kept = 0;
    for (u32 i = 0; i < sum->count; i++) {
        if (atom_at(atoms, sum->atoms[i])->op == OP_VSCALE) {
            size.scaled = sum->factors[i];
        } else {
            sum->atoms[kept] = sum->atoms[i];
            sum->factors[kept++] = sum->factors[i];
        }
    }
    sum->count = kept;
    sum->constant = 0;
    return size;
}

static Range range_between(i64 low, i64 high) {
    return low >= -RANGE_LIMIT && high <= RANGE_LIMIT ? (Range){true, low, high} : UNBOUNDED;
}

Range range_of_width(Op extension, u32 bits) {
    i64 greatest = (i64)low_mask(extension == OP_SEXT ? bits - 1 : bits);
    return range_between(extension == OP_SEXT ? -greatest - 1 : 0, greatest);
}

static Range range_of_value(const Function *fn, Ref value, Op extension, u32 bits) {
    if (ir_info_of(fn, value)->kind != KIND_INT || ir_bits(fn, value) != bits) return UNBOUNDED;
    u64 greatest = ~known_bits(fn, value).zeros & low_mask(bits);
    return extension == OP_SEXT && greatest >> (bits - 1) ? UNBOUNDED : range_between(0, (i64)greatest);
}

static Range range_at_depth(const Atoms *atoms, const Sum *sum, u32 depth);

static Range range_of_atom(const Atoms *atoms, const Atom *atom, u32 depth) {
    if (atom->op == OP_VSCALE) return range_between(1, MAX_VSCALE);
    if (atom->op == OP_NONE) return range_of_value(atoms->fn, atom->value, OP_SEXT, 64);
    if (is_extension(atom)) {
        const Atom *inner = sum_lone_atom(&atom->x) ? atom_at(atoms, atom->x.atoms[0]) : NULL;
        Range known = inner && !inner->op ? range_of_value(atoms->fn, inner->value, atom->op, atom->bits) : UNBOUNDED;
        return known.is_bounded ? known : range_of_width(atom->op, atom->bits);
    }
    if (atom->op == OP_MUL || depth == MAX_RANGE_DEPTH) return UNBOUNDED;
    Range x = range_at_depth(atoms, &atom->x, depth + 1), y = range_at_depth(atoms, &atom->y, depth + 1);
    if (!x.is_bounded || !y.is_bounded) return UNBOUNDED;
    if (atom->op == OP_SMAX) return range_between(MAX(x.low, y.low), MAX(x.high, y.high));
    if (atom->op == OP_SMIN) return range_between(MIN(x.low, y.low), MIN(x.high, y.high));
    if (x.low < 0 || y.low < 0) return UNBOUNDED;
    return range_between(0, atom->op == OP_UDIV ? x.high : MAX(x.high, y.high));
}

static Range range_at_depth(const Atoms *atoms, const Sum *sum, u32 depth) {
    if (!sum_is_known(sum)) return UNBOUNDED;
    Range total = range_between(sum->constant, sum->constant);
    for (u32 i = 0; i < sum->count && total.is_bounded; i++) {
        Range term = range_of_atom(atoms, atom_at(atoms, sum->atoms[i]), depth);
        i64 from = 0, to = 0;
        if (!term.is_bounded || __builtin_mul_overflow(term.low, sum->factors[i], &from) ||
            __builtin_mul_overflow(term.high, sum->factors[i], &to))
            return UNBOUNDED;
        term = range_between(MIN(from, to), MAX(from, to));
        total = term.is_bounded ? range_between(total.low + term.low, total.high + term.high) : UNBOUNDED;
    }
    return total;
}

Range sum_range(const Atoms *atoms, const Sum *sum) { return range_at_depth(atoms, sum, 0); }
