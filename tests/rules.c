/* Checks every rewrite rule against the interpreter: on all instances at small widths, and on random ones at larger
 * widths, on floats, pointers and vectors. RULE_EFFORT=100 goes to larger widths, and tries more. */
#include "ir/clone.h"
#include "support/twins.h"

#include <stdlib.h>

enum { MAX_NODES = 20, MAX_GROUPS = 6, MAX_CHOICES = 64, MAX_RULES = 4096, SHARDS = 16 };
enum { EXHAUSTIVE_BUDGET = 12000, ALWAYS_EXHAUSTIVE_BITS = 2, RANDOM_FIRINGS = 24, RANDOM_TRIES = 40000 };

/* A node of a pattern: OP_PARAM is any value, and OP_CONST any constant unless it is a literal. */
typedef struct Node {
    Op op;
    u32 group; /* of nodes with one type */
    u32 operands[3];
    u32 flags, predicate; /* a predicate of 0 is any */
    bool is_literal;
    u64 literal;
    u32 float_literal;
} Node;

typedef struct Sample {
    const char *label;
    const char *kinds[MAX_GROUPS]; /* b for i1, q for i64, i for other integers, f, p */
    u32 count;
    Node nodes[MAX_NODES]; /* operands first */
} Sample;

#include "opt/rules/samples.h"

/* This copy of the matcher takes the place of the library's. */
static u32 firings[MAX_RULES];
#define RULE_FIRED(number) firings[number]++
#include "opt/rules/matcher.c" /* NOLINT(bugprone-suspicious-include) */

/* Choices are either random or, in turn, every sequence there is. */
typedef struct Prover {
    Twins twins;
    const Sample *sample;
    u32 exhaustive_bits; /* 0 when random */
    u32 digits[MAX_CHOICES], bases[MAX_CHOICES], choices;
    Type types[MAX_GROUPS];
} Prover;

static u32 choose(Prover *prover, u32 count) {
    if (!prover->exhaustive_bits) return (u32)(test_random(&prover->twins.random) % count);
    prover->bases[prover->choices] = count;
    return prover->digits[prover->choices++];
}

static bool next_sequence(Prover *prover) {
    for (u32 i = prover->choices; i--; prover->digits[i] = 0)
        if (++prover->digits[i] < prover->bases[i]) return prover->choices = 0, true;
    return prover->choices = 0, false;
}

static Type choose_scalar(Prover *prover, const char *kinds) {
    static const u8 widths[] = {1, 3, 4, 4, 5, 8, 8, 16, 32, 32, 64, 64, 65, 128};
    Types *types = &prover->twins.module.types;
    if (!strchr(kinds, 'i')) {
        if (*kinds == 'f') return TYPE_F16 + choose(prover, 5);
        return *kinds == 'b' ? TYPE_I1 : *kinds == 'q' ? TYPE_I64 : TYPE_PTR;
    }
    if (prover->exhaustive_bits) return type_int(types, 1 + choose(prover, prover->exhaustive_bits));
    if (strchr(kinds, 'p') && !choose(prover, 8)) return TYPE_PTR;
    if (strchr(kinds, 'f') && !choose(prover, 8)) return TYPE_F32 + choose(prover, 2);
    return type_int(types, widths[choose(prover, COUNT_OF(widths))]);
}

static bool suits_types(Prover *prover, const Node *node) {
    const Types *types = &prover->twins.module.types;
    const TypeInfo *to = type_info(types, prover->types[node->group]);
    const TypeInfo *from = type_info(types, prover->types[prover->sample->nodes[node->operands[0]].group]);
    if (node->op == OP_ZEXT || node->op == OP_SEXT || node->op == OP_FPEXT) return to->bits > from->bits;
    if (node->op == OP_TRUNC || node->op == OP_FPTRUNC) return to->bits < from->bits;
    if (node->op == OP_BITCAST)
        return to->bits == from->bits && to->lane_kind != KIND_POINTER && from->lane_kind != KIND_POINTER;
    if (node->op == OP_CONST && to->lane_kind == KIND_FLOAT) return to->bits == 32 || to->bits == 64;
    return node->op != OP_BSWAP || to->bits % 16 == 0;
}

static bool choose_types(Prover *prover) {
    Types *types = &prover->twins.module.types;
    bool is_vector = !prover->exhaustive_bits && !choose(prover, 6);
    u32 widest = 0;
    for (u32 i = 0; i < MAX_GROUPS && prover->sample->kinds[i]; i++) {
        Type scalar = choose_scalar(prover, prover->sample->kinds[i]);
        prover->types[i] = is_vector ? type_vector(types, scalar, 2, false) : scalar;
        widest = MAX(widest, type_info(types, scalar)->bits);
    }
    for (u32 i = 0; i < prover->sample->count; i++)
        if (!suits_types(prover, &prover->sample->nodes[i])) return false;
    return !prover->exhaustive_bits || widest == prover->exhaustive_bits;
}

static Ref make_constant(Prover *prover, const Node *node, Type type) {
    Twins *twins = &prover->twins;
    const TypeInfo *info = ir_info(&twins->before, type);
    if (node->is_literal && info->lane_kind == KIND_FLOAT)
        return ir_const(&twins->before, type, info->bits == 32 ? node->float_literal : node->literal);
    if (node->is_literal) return ir_const_signed(&twins->before, type, (i64)node->literal);
    u64 bits = prover->exhaustive_bits ? choose(prover, 1U << info->bits) : twins_pick_bits(twins, info);
    if (info->lane_kind == KIND_POINTER) bits %= 2;
    twins->landmarks[twins->landmark_count++] = bits;
    return ir_const(&twins->before, type, bits);
}

/* Some rules fire only on operands of which something is known. */
static Ref disguise(Prover *prover, Builder *b, Ref value) {
    static const Op ops[] = {OP_AND, OP_AND, OP_OR, OP_LSHR, OP_ASHR, OP_FREEZE};
    const TypeInfo *info = ir_info_of(b->fn, value);
    if (prover->exhaustive_bits || info->lane_kind != KIND_INT || choose(prover, 2)) return value;
    Op op = ops[choose(prover, COUNT_OF(ops))];
    if (op == OP_FREEZE) return ir_unary(b, op, value);
    u64 bits = op == OP_AND || op == OP_OR ? twins_pick_bits(&prover->twins, info) : choose(prover, info->bits);
    value = ir_binary(b, op, value, ir_const(b->fn, ir_type(b->fn, value), bits));
    /* A second copy hides the first from other rules' patterns, but not from the search for known bits. */
    return choose(prover, 2) ? value : ir_binary(b, OP_SMIN, value, value);
}

/* More flags only make the pattern more often poison, unless the rule looks at them. */
static u32 choose_flags(Prover *prover, const Node *node) {
    u32 flags = node->flags, optional = op_allowed_flags(node->op) & ~flags & (2 * FLAG_NO_INF - 1);
    if (prover->exhaustive_bits && !strcasestr(prover->sample->label, "flags")) return flags;
    for (; optional; optional &= optional - 1)
        if (choose(prover, prover->exhaustive_bits ? 2 : 3) == 1) flags |= optional & -optional;
    return flags;
}

static Ref make_operation(Prover *prover, Builder *b, const Node *node, const Ref *values) {
    static const u8 predicates[] = {ICMP_EQ,  ICMP_NE,  ICMP_UGT, ICMP_UGE, ICMP_ULT,
                                    ICMP_ULE, ICMP_SGT, ICMP_SGE, ICMP_SLT, ICMP_SLE};
    Inst inst = {.op = node->op, .type = prover->types[node->group], .predicate = (u8)node->predicate};
    inst.flags = (u16)choose_flags(prover, node);
    if (node->op == OP_ICMP && !node->predicate) inst.predicate = predicates[choose(prover, COUNT_OF(predicates))];
    if (node->op == OP_FCMP && !node->predicate) inst.predicate = (u8)choose(prover, FCMP_TRUE + 1);
    for (u32 i = 0; i < op_infos[node->op].operands; i++) inst.args[i] = values[node->operands[i]];
    bool is_compare = node->op == OP_ICMP;
    if (!prover->exhaustive_bits && (is_compare || op_has(node->op, COMMUTES)) && !ir_is_const(b->fn, inst.args[1]) &&
        choose(prover, 2)) {
        SWAP(inst.args[0], inst.args[1]);
        if (is_compare) inst.predicate = predicate_swapped(inst.predicate);
    }
    return ir_insert(b, &inst);
}

/* Range rules relate two values in their guards, so the second is often the first, or near it. */
static Ref make_variable(Prover *prover, Builder *b, Ref param, Ref previous) {
    bool is_related =
        strstr(prover->sample->label, "RANGE_") && previous && ir_type(b->fn, previous) == ir_type(b->fn, param);
    if (!is_related) return disguise(prover, b, param);
    if (prover->exhaustive_bits || ir_info_of(b->fn, param)->lane_kind != KIND_INT || choose(prover, 2))
        return previous;
    return ir_binary(b, OP_ADD, previous, make_constant(prover, &(Node){0}, ir_type(b->fn, param)));
}

static void build_pattern(Prover *prover) {
    const Sample *sample = prover->sample;
    Type params[MAX_TWIN_PARAMS];
    u32 count = 0;
    for (u32 i = 0; i < sample->count; i++)
        if (sample->nodes[i].op == OP_PARAM) params[count++] = prover->types[sample->nodes[i].group];
    twins_reset(&prover->twins, prover->types[sample->nodes[sample->count - 1].group], params, count);
    prover->twins.landmark_count = 0;

    Builder b = ir_builder_at_end(&prover->twins.before, ENTRY_BLOCK);
    Ref values[MAX_NODES], variable = 0, root = 0;
    for (u32 i = 0, param = 0; i < sample->count; i++) {
        const Node *node = &sample->nodes[i];
        if (node->op == OP_PARAM)
            root = variable = make_variable(prover, &b, ir_param(param++), variable);
        else if (node->op == OP_CONST)
            root = make_constant(prover, node, prover->types[node->group]);
        else if (node->op == OP_POISON)
            root = ir_poison(b.fn, prover->types[node->group]);
        else
            root = make_operation(prover, &b, node, values);
        values[i] = root;
    }
    ir_return(&b, &root, 1);
}

/* Says whether the sample's own rule fired. */
static bool check_instance(Prover *prover) {
    if (!choose_types(prover)) return false;
    Twins *twins = &prover->twins;
    build_pattern(prover);
    ir_function_free(&twins->after);
    ir_function_copy(&twins->after, &twins->before, &twins->scratch);

    Function *fn = &twins->after;
    Ref root = ir_arg(fn, ir_terminator(fn, ENTRY_BLOCK), 0);
    Builder b = ir_builder_before(fn, root);
    b.fold = fold_inst;
    if (prover->exhaustive_bits || choose(prover, 4)) b.uses = firings; /* with none counted, each is used once */
    u32 *own = &firings[prover->sample - samples], earlier = *own;
    twins->ignores_sign_of_zero = ir_inst(fn, root)->flags & FLAG_NO_SIGNED_ZERO;
    ir_replace(fn, root, ir_emit(&b, *ir_inst(fn, root)));
    if (*own == earlier) return false;
    twins_compare(twins, prover->exhaustive_bits ? UINT32_MAX : 300, 40);
    return true;
}

static bool has_only_small_types(const Sample *sample) {
    for (u32 i = 0; i < MAX_GROUPS && sample->kinds[i]; i++)
        if (!strchr(sample->kinds[i], 'b')) return false;
    return true;
}

/* Goes on to the next width as long as the work seems to stay within the budget. */
static void check_exhaustively(Prover *prover, u64 budget) {
    u32 unknowns = 0;
    for (u32 i = 0; i < prover->sample->count; i++) {
        const Node *node = &prover->sample->nodes[i];
        unknowns += node->op == OP_PARAM || (node->op == OP_CONST && !node->is_literal);
    }
    for (u32 bits = 1; bits <= 8; bits++) {
        prover->exhaustive_bits = bits;
        u64 start = prover->twins.comparisons, instances = 0;
        do instances++, check_instance(prover);
        while (next_sequence(prover));
        if (bits >= ALWAYS_EXHAUSTIVE_BITS && (prover->twins.comparisons - start + instances) << unknowns > budget)
            break;
    }
    prover->exhaustive_bits = 0;
}

TEST_EACH(rules_agree_with_the_interpreter, SHARDS) {
    ck_assert_uint_le(COUNT_OF(samples), MAX_RULES);
    const char *setting = getenv("RULE_EFFORT");
    u64 effort = setting ? strtoull(setting, NULL, 10) : 1;
    Prover *prover = arena_new(test_arena(), Prover);
    twins_init(&prover->twins, false);
    Buffer idle = buffer_make(test_arena());
    for (size_t number = (size_t)row; number < COUNT_OF(samples); number += SHARDS) {
        prover->sample = &samples[number];
        prover->twins.label = prover->sample->label;
        firings[number] = 0;
        if (has_only_small_types(prover->sample)) check_exhaustively(prover, EXHAUSTIVE_BUDGET * effort);
        for (u64 tries = 0, fired = 0; fired < RANDOM_FIRINGS * effort && tries < RANDOM_TRIES * effort; tries++) {
            fired += check_instance(prover);
            if (firings[number]) tries += 40;
        }
        if (!firings[number]) buffer_printf(&idle, "\n%s", prover->sample->label);
    }
    EXPECT(!idle.size, "these rules never fired:%s", buffer_as_str(&idle).data);
}
