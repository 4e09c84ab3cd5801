/* Jump threading: when the way into a small block decides its branch, that way gets a copy of the block which jumps
 * straight on. Loop headers are left alone, so loops stay reducible.
 *
 * While the CFG changes, each value of a copied block is a variable with several definitions. SSA is restored once, at
 * the end, in one walk. */
#include "analysis/known_bits.h"
#include "base/sort.h"
#include "ir/clone.h"
#include "opt/conditions.h"
#include "opt/fold.h"
#include "opt/opt.h"
#include "opt/ssa.h"

enum {
    MAX_COPIED = 8, /* instructions, besides phis */
    MAX_PHIS = 24,
    MAX_DEPTH = 3,           /* of the condition */
    MAX_EDGES_CONSULTED = 3, /* back from the block */
    LARGE_FUNCTION = 1024,   /* in blocks; from here on, restoring SSA has a budget */
    CROSSINGS_PER_BLOCK = 64,
};

typedef struct Definition {
    Block block;
    Ref value;
    u32 next;
} Definition;

typedef struct Threader {
    Job *job;
    Function *fn;
    Arena *arena;
    const Dominators *tree;
    u32 *uses; /* counted on demand */
    Builder b;
    Cloner cloner;
    u32 *definitions_of; /* by Ref: a list, for the values of blocks that were copied */
    Vec(Definition) definitions;
    Vec(SortItem) decided; /* the successor, and the edge that leads there */
    u32 *reach;            /* by Ref: how many blocks on its last use is */
    u64 crossings_left;
} Threader;

/* One way into a block. */
typedef struct Way {
    Function *fn;
    Block block;
    u32 pred;
    Comparison facts[MAX_EDGES_CONSULTED * MAX_EDGE_FACTS];
    u32 fact_count;
} Way;

static bool is_original(const Threader *t, Block block) { return block < t->tree->count; }

static bool is_loop_header(const Threader *t, Block block) {
    vec_each (pred, &ir_block(t->fn, block)->preds)
        if (is_original(t, pred->block) && dominates(t->tree, block, pred->block)) return true;
    return false;
}

static bool ends_in_choice(const Function *fn, Block block) { return ir_block(fn, block)->succs.count > 1; }

/* Joins that only feed the next join, which hide constants from it. */

static bool only_feeds_successor(Threader *t, Block block, Edge exit) {
    Function *fn = t->fn;
    if (!t->uses) t->uses = ir_count_uses(fn, t->arena);
    i64 other_uses = 0;
    ir_each_phi (phi, fn, block) other_uses += t->uses[phi];
    ir_each_phi (phi, fn, exit.block) other_uses -= ir_inst(fn, ir_arg(fn, phi, exit.index))->block == block;
    return !other_uses;
}

static bool merge_join(Threader *t, Block block) {
    enum { MAX_MOVED_EDGES = 32 };
    Function *fn = t->fn;
    const BlockInfo *info = ir_block(fn, block);
    if (ir_op(fn, info->first) != OP_PHI || ir_op(fn, ir_first_non_phi(fn, block)) != OP_JUMP) return false;
    Block target = ir_succ(fn, block, 0);
    if (!ends_in_choice(fn, target) || info->preds.count > MAX_MOVED_EDGES || is_loop_header(t, target) ||
        is_loop_header(t, block) || !only_feeds_successor(t, block, info->succs.items[0]) || !job_may_rewrite(t->job))
        return false;
    ir_each_phi (phi, fn, target) {
        for (u32 i = 0; i < info->preds.count; i++) {
            Ref value = ir_arg(fn, phi, info->succs.items[0].index);
            vec_push(t->arena, &t->decided,
                     (SortItem){0, ir_inst(fn, value)->block == block ? ir_arg(fn, value, i) : value});
        }
    }
    vec_each (moved, &t->decided) t->uses[moved->value]++;
    ir_each_phi (phi, fn, block)
        ir_each_operand (operand, fn, ir_inst(fn, phi)) t->uses[*operand]--;
    ir_each_phi (phi, fn, target) t->uses[ir_arg(fn, phi, info->succs.items[0].index)]--;
    for (u32 count = info->preds.count, i = count; i--;) {
        u32 index = ir_redirect_edge(fn, info->preds.items[i].block, info->preds.items[i].index, target), at = i;
        ir_each_phi (phi, fn, target) ir_set_arg(fn, phi, index, (Ref)t->decided.items[at].value), at += count;
    }
    t->decided.count = 0;
    ir_remove_block(fn, block);
    return true;
}

/* Deciding. */

static void gather_facts(const Threader *t, Way *way) {
    Edge edge = ir_block(t->fn, way->block)->preds.items[way->pred];
    way->fact_count = 0;
    for (u32 steps = 0; steps < MAX_EDGES_CONSULTED && is_original(t, edge.block); steps++) {
        way->fact_count += edge_facts(t->fn, edge.block, edge.index, way->facts + way->fact_count);
        const Edges *preds = &ir_block(t->fn, edge.block)->preds;
        if (preds->count != 1) break;
        edge = preds->items[0];
    }
}

/* It does not look through phis, whose operands may have moved to copies. */
static bool is_never_null(const Function *fn, Ref ref) {
    if (ir_op(fn, ref) == OP_PTRADD && ir_inst(fn, ref)->flags & FLAG_INBOUNDS) ref = ir_arg(fn, ref, 0);
    return op_has(ir_op(fn, ref), IS_FLOATING) && known_nonzero(fn, ref);
}

static Ref decide(const Way *way, Comparison question) {
    Truth truth = facts_decide(way->fn, way->facts, way->fact_count, question);
    if (!truth && icmp_is_equality(question.predicate) && ir_is_const_bits(way->fn, question.y, 0) &&
        is_never_null(way->fn, question.x))
        truth = question.predicate == ICMP_NE ? IS_TRUE : IS_FALSE;
    return truth ? ir_const(way->fn, TYPE_I1, truth == IS_TRUE) : 0;
}

static Ref value_before(const Way *way, Ref ref) {
    for (u32 i = 0; i < way->fact_count; i++)
        if (way->facts[i].x == ref && way->facts[i].predicate == ICMP_EQ && ir_is_const(way->fn, way->facts[i].y))
            return way->facts[i].y;
    if (ir_op(way->fn, ref) != OP_ICMP || ir_type(way->fn, ref) != TYPE_I1) return ref;
    const Inst *test = ir_inst(way->fn, ref);
    Ref decided = decide(way, (Comparison){test->predicate, test->args[0], test->args[1]});
    return decided ? decided : ref;
}

/* What a value is on this way in, in terms of what comes before the block; or 0. */
static Ref value_along(const Way *way, Ref ref, u32 depth) { /* NOLINT(misc-no-recursion) */
    Function *fn = way->fn;
    Inst inst = *ir_inst(fn, ref);
    if (inst.block != way->block) return value_before(way, ref);
    if (inst.op == OP_PHI) return value_before(way, ir_arg(fn, ref, way->pred));
    if (!op_is_pure(inst.op) || depth == MAX_DEPTH) return 0;
    ir_each_operand (operand, fn, &inst) {
        *operand = value_along(way, *operand, depth + 1);
        if (!*operand) return 0;
    }
    Ref folded = fold_constants(fn, &inst);
    if (folded || inst.op != OP_ICMP || inst.type != TYPE_I1) return folded;
    return decide(way, (Comparison){inst.predicate, inst.args[0], inst.args[1]});
}

static bool is_cheap_to_copy(const Function *fn, Block block) {
    u32 phis = 0, others = 0;
    ir_each_inst (ref, fn, block) {
        Op op = ir_op(fn, ref);
        if (op == OP_CALL || op == OP_ALLOCA || op == OP_OPAQUE || op_has(op, IS_CONVERGENT)) return false;
        if (op == OP_PHI ? ++phis > MAX_PHIS : ++others > MAX_COPIED + 1) return false;
    }
    return true;
}

static void measure_reaches(Threader *t) {
    const Function *fn = t->fn;
    u32 *position = arena_zeroed(t->arena, u32, fn->blocks.count);
    for (u32 i = 0; i < t->tree->order.count; i++) position[t->tree->order.items[i]] = i;
    t->reach = arena_zeroed(t->arena, u32, fn->insts.count);
    t->crossings_left = (u64)CROSSINGS_PER_BLOCK * fn->blocks.count;
    vec_each (user, &fn->insts) {
        if (!user->block) continue;
        ir_each_operand (operand, fn, user) {
            u32 from = position[ir_inst(fn, *operand)->block], to = position[user->block];
            if (to > from) t->reach[*operand] = MAX(t->reach[*operand], to - from);
        }
    }
}

/* Each value of a copied block costs the blocks that lie between it and its last use. */
static bool can_afford_copying(Threader *t, Block block) {
    if (t->tree->order.count < LARGE_FUNCTION) return true;
    if (!t->reach) measure_reaches(t);
    u64 crossings = 0;
    ir_each_inst (ref, t->fn, block) crossings += t->reach[ref];
    if (crossings > t->crossings_left) return false;
    t->crossings_left -= crossings;
    return true;
}

/* Copying. */

static void define(Threader *t, Ref original, Block block, Ref value) {
    vec_push(t->arena, &t->definitions, (Definition){block, value, t->definitions_of[original]});
    t->definitions_of[original] = t->definitions.count - 1;
}

static Edge unpack_edge(u64 pair) { return (Edge){(Block)(pair >> 32), (u32)pair}; }

/* A phi's copy is a phi even with one operand, since that may be a variable too, and has to be read on the edge. */
static void move_edges(Threader *t, Block block, Block copy, const SortItem *ways, u32 count) {
    Function *fn = t->fn;
    ir_each_phi (phi, fn, block) t->cloner.values[phi] = ir_phi(fn, copy, ir_type(fn, phi));
    for (u32 i = 0; i < count; i++) {
        Edge edge = unpack_edge(ways[i].value);
        Ref incoming[MAX_PHIS], *next = incoming;
        ir_each_phi (phi, fn, block) *next++ = ir_arg(fn, phi, ir_block(fn, edge.block)->succs.items[edge.index].index);
        u32 index = ir_redirect_edge(fn, edge.block, edge.index, copy);
        next = incoming;
        ir_each_phi (phi, fn, block) ir_set_arg(fn, t->cloner.values[phi], index, *next++);
    }
    ir_each_phi (phi, fn, block) {
        Ref own = t->cloner.values[phi], first = ir_arg(fn, own, 0);
        bool is_constant = ir_is_const(fn, first);
        ir_each_operand (operand, fn, ir_inst(fn, own)) is_constant &= *operand == first;
        if (!is_constant) continue;
        ir_remove(fn, own);
        t->cloner.values[phi] = first;
    }
}

static void copy_block(Threader *t, Block block, const SortItem *ways, u32 count) {
    Function *fn = t->fn;
    Block copy = ir_new_block(fn);
    Ref terminator = ir_terminator(fn, block);
    move_edges(t, block, copy, ways, count);
    ir_build_at_end(&t->b, copy);
    ir_each_inst (ref, fn, block)
        if (ir_op(fn, ref) != OP_PHI && ref != terminator) clone_inst(&t->cloner, ref);
    Edge exit = ir_block(fn, block)->succs.items[ways->key];
    t->b.loc = ir_inst(fn, terminator)->loc;
    u32 index = ir_jump(&t->b, exit.block);
    ir_each_phi (phi, fn, exit.block) ir_set_arg(fn, phi, index, clone_value(&t->cloner, ir_arg(fn, phi, exit.index)));
    ir_each_inst (ref, fn, block) {
        if (ir_type(fn, ref) != TYPE_VOID) {
            if (!t->definitions_of[ref]) define(t, ref, block, ref);
            define(t, ref, copy, t->cloner.values[ref]);
        }
        t->cloner.values[ref] = 0;
    }
}

static void thread_block(Threader *t, Block block) {
    Function *fn = t->fn;
    u32 pred_count = ir_block(fn, block)->preds.count;
    if (pred_count < 2 || !ends_in_choice(fn, block) || !is_cheap_to_copy(fn, block) || is_loop_header(t, block))
        return;
    Ref terminator = ir_terminator(fn, block);
    Way way;
    way.fn = fn, way.block = block;
    t->decided.count = 0;
    for (way.pred = 0; way.pred < pred_count; way.pred++) {
        gather_facts(t, &way);
        Ref tested = value_along(&way, ir_arg(fn, terminator, 0), 0);
        if (!ir_is_const(fn, tested) && ir_op(fn, tested) != OP_UNDEF) continue;
        u32 succ = successor_for(fn, terminator, ir_const_bits(fn, tested));
        Edge edge = ir_block(fn, block)->preds.items[way.pred];
        if (job_may_rewrite(t->job))
            vec_push(t->arena, &t->decided, (SortItem){succ, map_pair(edge.block, edge.index)});
    }
    if (!t->decided.count || !can_afford_copying(t, block)) return;
    if (!t->definitions_of) {
        t->cloner = cloner_make(t->arena, fn, &t->b);
        t->definitions_of = arena_zeroed(t->arena, u32, fn->insts.count);
        vec_extend_to(t->arena, &t->definitions, 1);
    }
    sort_items(t->arena, t->decided.items, t->decided.count);
    for (u32 start = 0, end = 0; start < t->decided.count; start = end) {
        while (end < t->decided.count && t->decided.items[end].key == t->decided.items[start].key) end++;
        copy_block(t, block, t->decided.items + start, end - start);
    }
}

/* Restoring SSA. */

static void find_distant_uses(Threader *t) {
    Function *fn = t->fn;
    t->decided.count = 0;
    for (Ref user = 1; user < fn->insts.count; user++) {
        const Inst *inst = ir_inst(fn, user);
        Refs operands = inst->block ? ir_operands(fn, inst) : (Refs){0};
        for (u32 i = 0; i < operands.count; i++) {
            Ref value = operands.items[i];
            if (value >= t->cloner.value_count || !t->definitions_of[value]) continue;
            if (ir_inst(fn, value)->block != (inst->op == OP_PHI ? ir_pred(fn, inst->block, i) : inst->block))
                vec_push(t->arena, &t->decided, (SortItem){value, map_pair(user, i)});
        }
    }
    sort_items(t->arena, t->decided.items, t->decided.count);
}

static void restore_ssa(Threader *t) {
    ir_remove_unreachable_blocks(t->fn, t->arena);
    find_distant_uses(t);
    SsaUpdater ssa = ssa_updater_make(t->fn, t->arena);
    Ref variable = 0;
    vec_each (use, &t->decided) {
        if (use->key != variable) {
            variable = (Ref)use->key;
            ssa_begin(&ssa, ir_type(t->fn, variable));
            for (u32 at = t->definitions_of[variable]; at; at = t->definitions.items[at].next)
                ssa_define(&ssa, t->definitions.items[at].block, t->definitions.items[at].value);
        }
        ssa_rewrite_use(&ssa, (Ref)(use->value >> 32), (u32)use->value);
    }
}

Changed opt_thread_jumps(Job *job) {
    Function *fn = job->fn;
    if (!ir_block(fn, ENTRY_BLOCK)->succs.count) return CHANGED_NOTHING;
    Threader t = {job, fn, &job->scratch, job_dominators(job), .b = {.fn = fn}};
    Blocks order = t.tree->order;
    bool merged = false;
    for (u32 i = order.count; i--;) merged |= merge_join(&t, order.items[i]);
    for (u32 i = 0; i < order.count; i++) thread_block(&t, order.items[i]);
    if (t.definitions_of) restore_ssa(&t);
    return merged || t.definitions_of ? CHANGED_CFG : CHANGED_NOTHING;
}
