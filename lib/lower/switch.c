/* Switches as a balanced search over clusters of cases: ranges, bit tests and jump tables. O(n log n) in the cases.
 *
 *     1, 2, 3, 5, 6, 8, 1000  becomes  if (x - 1 <= 7) goto table[x - 1]; else if (x == 1000) ...
 */
#include "analysis/known_bits.h"
#include "base/sort.h"
#include "lower/lowering.h"

enum {
    LEAST_TABLE_RANGES = 4,
    ENTRIES_PER_CASE = 10,      /* at most, in a table */
    SMALL_ENTRIES_PER_CASE = 3, /* the same where size matters */
    MOST_BIT_TARGETS = 3,
    MOST_CHAINED = 3,        /* clusters that are tested one after the other */
    FEW_RANGES = 6,          /* at -O0, so many are not worth clustering */
    MOST_PADDING_ENTRIES = 4 /* added so that a table can start at 0 */
};

/* Neighbouring values with one successor. */
typedef struct Range {
    i64 low, high;
    u32 succ;
} Range;

typedef enum ClusterKind { CLUSTER_RANGE, CLUSTER_BITS, CLUSTER_TABLE } ClusterKind;

typedef struct Cluster {
    ClusterKind kind;
    u32 first, end; /* its ranges; their number is also its weight */
    i64 low, high;
} Cluster;

typedef struct Switch {
    Lowering *l;
    Function *fn;
    Ref value;
    Block old; /* holds the switch, whose edges say what phis get, until the new code is complete */
    bool has_default;
    Vec(Range) ranges;
    Vec(Cluster) clusters;
    u32 *table_succ; /* by old successor: its number in the table under construction, plus one */
} Switch;

/* The values that can reach a test. */
typedef struct Bounds {
    i64 low, high;
} Bounds;

static Edge old_edge(const Switch *s, u32 succ) { return ir_block(s->fn, s->old)->succs.items[succ]; }

static bool passes_same_values(const Switch *s, Edge one, Edge other) {
    ir_each_phi (phi, s->fn, one.block)
        if (ir_arg(s->fn, phi, one.index) != ir_arg(s->fn, phi, other.index)) return false;
    return true;
}

/* By successor: the first that does just the same. */
static u32 *merge_successors(const Switch *s) {
    u32 count = ir_block(s->fn, s->old)->succs.count, *merged = arena_array(s->l->arena, u32, count);
    Map first_to = {0};
    for (u32 succ = 0; succ < count; succ++) {
        u32 *first = map_slot(s->l->arena, &first_to, old_edge(s, succ).block);
        if (!*first) *first = succ + 1;
        merged[succ] = passes_same_values(s, old_edge(s, succ), old_edge(s, *first - 1)) ? *first - 1 : succ;
    }
    return merged;
}

static void find_ranges(Switch *s, Cases cases) {
    Arena *arena = s->l->arena;
    u32 *merged = merge_successors(s), bits = bits_of(s->l, s->value), count = 0;
    SortItem *sorted = arena_array(arena, SortItem, cases.count);
    for (const Case *item = cases.items; item < cases.items + cases.count; item++)
        if (merged[item->succ])
            sorted[count++] = (SortItem){sort_key_signed(sign_extend(item->value, bits)), merged[item->succ]};
    sort_items(arena, sorted, count);
    for (u32 i = 0; i < count; i++) {
        i64 value = (i64)sort_key_signed((i64)sorted[i].key);
        if (i && sorted[i - 1].key + 1 == sorted[i].key && sorted[i - 1].value == sorted[i].value) {
            vec_last(&s->ranges).high = value;
        } else {
            vec_push(arena, &s->ranges, (Range){value, value, (u32)sorted[i].value});
        }
    }
}

static u64 distance(i64 low, i64 high) { return (u64)high - (u64)low; }

/* The end of the longest run from `first` that pays as bit tests, or `first`. */
static u32 end_of_bit_tests(const Switch *s, u32 first) {
    static const u8 least_compares[MOST_BIT_TARGETS + 1] = {0, 3, 5, 6};
    const Range *ranges = s->ranges.items;
    u32 targets[MOST_BIT_TARGETS], count = 0, compares = 0, best = first;
    for (u32 at = first; at < s->ranges.count && distance(ranges[first].low, ranges[at].high) < 64; at++) {
        u32 known = 0;
        while (known < count && targets[known] != ranges[at].succ) known++;
        if (known == MOST_BIT_TARGETS) break;
        if (known == count) targets[count++] = ranges[at].succ;
        compares += ranges[at].low == ranges[at].high ? 1 : 2;
        if (at > first && compares >= least_compares[count]) best = at + 1;
    }
    return best;
}

/* A run of ranges is dense when its entries, less an allowance for each case, come to at most 0. With running totals of
 * that, the longest dense run from a range is a binary search among the least totals still to come. */
typedef struct Density {
    i64 *before, *least_after; /* by range */
} Density;

static Density measure_density(const Switch *s, i64 allowance) {
    u32 count = s->ranges.count;
    const Range *ranges = s->ranges.items;
    Density density = {arena_array(s->l->arena, i64, count), NULL};
    density.least_after = arena_array(s->l->arena, i64, count);
    i64 total = 0;
    for (u32 i = 0; i < count; i++) {
        if (i) total += (i64)MIN(distance(ranges[i - 1].high, ranges[i].low) - 1, (u64)UINT32_MAX);
        density.before[i] = total;
        total -= (allowance - 1) * (i64)(distance(ranges[i].low, ranges[i].high) + 1);
        density.least_after[i] = total;
    }
    for (u32 i = count; i-- > 1;) density.least_after[i - 1] = MIN(density.least_after[i - 1], density.least_after[i]);
    return density;
}

static u32 end_of_table(const Switch *s, Density density, u32 first) {
    u32 end = first, beyond = s->ranges.count;
    while (end < beyond) {
        u32 middle = end + (beyond - end) / 2;
        if (density.least_after[middle] <= density.before[first]) {
            end = middle + 1;
        } else {
            beyond = middle;
        }
    }
    return end - first >= LEAST_TABLE_RANGES ? end : first;
}

static void find_clusters(Switch *s, bool has_tables) {
    bool groups = s->l->job->options->level > 0 || s->ranges.count > FEW_RANGES;
    Density density =
        measure_density(s, ir_own_symbol(s->fn)->flags & FN_SMALL ? SMALL_ENTRIES_PER_CASE : ENTRIES_PER_CASE);
    for (u32 first = 0; first < s->ranges.count;) {
        u32 bits = groups ? end_of_bit_tests(s, first) : first;
        u32 table = groups && has_tables ? end_of_table(s, density, first) : first;
        Cluster cluster = {table > bits ? CLUSTER_TABLE : CLUSTER_BITS, first, MAX(bits, table), 0, 0};
        if (cluster.end == first) cluster = (Cluster){CLUSTER_RANGE, first, first + 1, 0, 0};
        cluster.low = s->ranges.items[first].low;
        cluster.high = s->ranges.items[cluster.end - 1].high;
        /* Starting at 0 saves the subtraction, if no other case lies in between. */
        bool is_cheap = cluster.kind == CLUSTER_BITS ? cluster.high < 64 : cluster.low <= MOST_PADDING_ENTRIES;
        if (cluster.kind != CLUSTER_RANGE && cluster.low > 0 && is_cheap &&
            (!first || s->ranges.items[first - 1].high < 0))
            cluster.low = 0;
        vec_push(s->l->arena, &s->clusters, cluster);
        first = cluster.end;
    }
}

/* Where a test leads: an old successor, or else a new block. */
typedef struct Way {
    u32 succ;
    Block block;
} Way;

static void add_way(Switch *s, Way way) {
    Block from = s->l->b.block;
    if (way.block) {
        ir_add_edge(s->fn, from, way.block);
        return;
    }
    Edge old = old_edge(s, way.succ);
    u32 pred = ir_add_edge(s->fn, from, old.block);
    ir_each_phi (phi, s->fn, old.block) ir_set_arg(s->fn, phi, pred, ir_arg(s->fn, phi, old.index));
}

static void jump(Switch *s, Way way) {
    ir_insert(&s->l->b, &(Inst){.op = OP_JUMP, .type = TYPE_VOID});
    add_way(s, way);
}

static void branch(Switch *s, Ref condition, Way yes, u32 yes_weight, Way no, u32 no_weight) {
    u32 likelihood = (u32)((u64)CERTAIN * yes_weight / ((u64)yes_weight + no_weight));
    likelihood = MIN(MAX(likelihood, 1U), CERTAIN - 1U);
    ir_insert(&s->l->b, &(Inst){.op = OP_BRANCH, .type = TYPE_VOID, .args = {condition}, .likelihood = likelihood});
    add_way(s, yes);
    add_way(s, no);
}

static Way new_way(Switch *s) { return (Way){.block = ir_new_block(s->fn)}; }

static void emit_table(Switch *s, const Cluster *cluster, Ref index) {
    u32 size = (u32)distance(cluster->low, cluster->high) + 1;
    Case *entries = arena_array(s->l->arena, Case, size);
    const Range *range = s->ranges.items + cluster->first;
    U32Vec targets = {0};
    for (u32 i = 0; i < size; i++) {
        i64 value = cluster->low + i;
        if (value > range->high) range++;
        u32 succ = value >= range->low || !s->has_default ? range->succ : 0;
        if (!s->table_succ[succ]) {
            vec_push(s->l->arena, &targets, succ);
            s->table_succ[succ] = targets.count;
        }
        entries[i] = (Case){i, s->table_succ[succ] - 1};
    }
    ir_switch(&s->l->b, index, (Cases){entries, size});
    vec_each (succ, &targets) {
        add_way(s, (Way){.succ = *succ});
        s->table_succ[*succ] = 0;
    }
}

static void emit_bit_tests(Switch *s, const Cluster *cluster, Ref index) {
    Lowering *l = s->l;
    const Range *ranges = s->ranges.items;
    u64 tested = 0, all = low_mask((u32)distance(cluster->low, cluster->high) + 1);
    u32 left = cluster->end - cluster->first;
    for (u32 first = cluster->first; left; first++) {
        if (tested >> distance(cluster->low, ranges[first].low) & 1) continue;
        u64 bits = 0;
        u32 weight = 0;
        for (const Range *range = ranges + first; range < ranges + cluster->end; range++) {
            if (range->succ != ranges[first].succ) continue;
            bits |= low_mask((u32)distance(range->low, range->high) + 1) << distance(cluster->low, range->low);
            weight++;
        }
        tested |= bits;
        left -= weight;
        Way hit = {.succ = ranges[first].succ};
        if (!left && (tested == all || !s->has_default)) {
            jump(s, hit);
            return;
        }
        Way miss = left ? new_way(s) : (Way){0};
        Ref bit = binary_const(l, OP_AND, binary(l, OP_LSHR, ir_const(s->fn, TYPE_I64, bits), index), 1);
        branch(s, icmp_const(l, ICMP_NE, bit, 0), hit, weight, miss, left + 1);
        if (left) ir_build_at_end(&l->b, miss.block);
    }
}

static Ref is_within(Switch *s, const Cluster *cluster, Bounds bounds, Ref offset) {
    if (cluster->low == cluster->high) return icmp_const(s->l, ICMP_EQ, s->value, cluster->low);
    if (cluster->low <= bounds.low) return icmp_const(s->l, ICMP_SLE, s->value, cluster->high);
    if (cluster->high >= bounds.high) return icmp_const(s->l, ICMP_SGE, s->value, cluster->low);
    if (!offset) offset = binary_const(s->l, OP_SUB, s->value, cluster->low);
    return icmp_const(s->l, ICMP_ULE, offset, (i64)distance(cluster->low, cluster->high));
}

static Ref as_index(Lowering *l, const Cluster *cluster, Ref offset) {
    if (type_of(l, offset) == TYPE_I64) return offset;
    bool is_small = distance(cluster->low, cluster->high) <= low_mask(bits_of(l, offset) - 1);
    return lower_emit(
        l, (Inst){.op = OP_ZEXT, .flags = is_small ? FLAG_NONNEGATIVE : 0, .type = TYPE_I64, .args = {offset}});
}

/* Goes on to `miss` if the value is outside the cluster, unless that has no weight and so cannot happen. */
static void emit_cluster(Switch *s, const Cluster *cluster, Bounds bounds, Way miss, u32 miss_weight) {
    Lowering *l = s->l;
    bool is_range = cluster->kind == CLUSTER_RANGE;
    Ref offset = is_range ? 0 : binary_const(l, OP_SUB, s->value, cluster->low);
    Way hit = {.succ = s->ranges.items[cluster->first].succ};
    if (miss_weight) {
        if (!is_range) hit = new_way(s);
        branch(s, is_within(s, cluster, bounds, offset), hit, cluster->end - cluster->first, miss, miss_weight);
        if (is_range) return;
        ir_build_at_end(&l->b, hit.block);
    }
    if (is_range) {
        jump(s, hit);
    } else {
        (cluster->kind == CLUSTER_TABLE ? emit_table : emit_bit_tests)(s, cluster, as_index(l, cluster, offset));
    }
}

static u32 weight_of(const Cluster *first, const Cluster *end) { return first < end ? end[-1].end - first->first : 0; }

static void emit_chain(Switch *s, const Cluster *cluster, const Cluster *end, Bounds bounds) {
    for (; cluster + 1 < end; cluster++) {
        Way next = new_way(s);
        emit_cluster(s, cluster, bounds, next, weight_of(cluster + 1, end) + s->has_default);
        ir_build_at_end(&s->l->b, next.block);
        if (cluster->low <= bounds.low) bounds.low = cluster->high + 1;
    }
    bool may_miss = s->has_default && (cluster->low > bounds.low || cluster->high < bounds.high);
    emit_cluster(s, cluster, bounds, (Way){0}, may_miss);
}

static void emit_search(Switch *s, const Cluster *first, const Cluster *end, Bounds bounds) {
    if (end - first <= MOST_CHAINED) {
        emit_chain(s, first, end, bounds);
        return;
    }
    const Cluster *middle = first + (end - first) / 2;
    Way below = new_way(s), above = new_way(s);
    Ref is_below = icmp_const(s->l, ICMP_SLT, s->value, middle->low);
    branch(s, is_below, below, weight_of(first, middle), above, weight_of(middle, end));
    ir_build_at_end(&s->l->b, below.block);
    emit_search(s, first, middle, (Bounds){bounds.low, middle->low - 1});
    ir_build_at_end(&s->l->b, above.block);
    emit_search(s, middle, end, (Bounds){middle->low, bounds.high});
}

/* A table that covers all that a masked value can be needs no range check. */
static Bounds bounds_of(const Lowering *l, Ref value) {
    u64 highest = low_mask(bits_of(l, value) - 1), zeros = known_bits(l->fn, value).zeros;
    return zeros > highest ? (Bounds){0, (i64)(highest & ~zeros)} : (Bounds){-(i64)highest - 1, (i64)highest};
}

static void lower_switch(Lowering *l, Block block) {
    Function *fn = l->fn;
    Ref terminator = ir_terminator(fn, block);
    l->source = *ir_inst(fn, terminator);
    l->b.loc = l->source.loc;
    Switch s = {.l = l, .fn = fn, .value = ir_arg(fn, terminator, 0), .old = ir_split_block(fn, terminator)};
    s.has_default = ir_op(fn, ir_first_non_phi(fn, old_edge(&s, 0).block)) != OP_UNREACHABLE;
    s.table_succ = arena_zeroed(l->arena, u32, ir_block(fn, s.old)->succs.count);
    find_ranges(&s, ir_cases(fn, &l->source));
    ir_build_at_end(&l->b, block);
    if (s.ranges.count) {
        find_clusters(&s, l->legality->action(l->job->cpu, fn, &l->source) == ACTION_LEGAL);
        emit_search(&s, s.clusters.items, s.clusters.items + s.clusters.count, bounds_of(l, s.value));
    } else {
        jump(&s, (Way){0});
    }
    ir_remove_block(fn, s.old);
}

Changed lower_switches(Job *job) {
    Function *fn = job->fn;
    Lowering l;
    u32 blocks = fn->blocks.count;
    for (Block block = ENTRY_BLOCK; block < blocks; block++) {
        if (ir_op(fn, ir_terminator(fn, block)) != OP_SWITCH) continue;
        if (fn->blocks.count == blocks) lowering_init(&l, job);
        lower_switch(&l, block);
    }
    if (fn->blocks.count == blocks) return CHANGED_NOTHING;
    ir_remove_unreachable_blocks(fn, &job->scratch);
    return CHANGED_CFG;
}
