/* Joins two tests of one value against invariant limits, so that the loop has one exit, which can be counted.
 *
 *     while (i < n && i < 258)        becomes        while (i < min(n, 258))
 */
#include "analysis/known_bits.h"
#include "opt/loop/loop.h"

/* The loop goes on while `value predicate limit`. */
typedef struct Bound {
    Predicate predicate;
    Ref value, limit;
} Bound;

static bool read_bound(const SimpleLoop *loop, Ref test, bool stays_if, Bound *bound) {
    const Function *fn = loop->fn;
    if (ir_op(fn, test) != OP_ICMP) return false;
    *bound = (Bound){ir_inst(fn, test)->predicate, ir_arg(fn, test, 0), ir_arg(fn, test, 1)};
    if (!stays_if) bound->predicate = icmp_inverse(bound->predicate);
    if (loop_defines(loop, bound->limit))
        *bound = (Bound){predicate_swapped(bound->predicate), bound->limit, bound->value};
    return !icmp_is_equality(bound->predicate) && ir_info_of(fn, bound->value)->kind == KIND_INT &&
           !loop_defines(loop, bound->limit);
}

/* Returns the one test, or 0. The second may not have run, so poison in its limit must not spread. */
static Ref fuse_tests(LoopWalk *walk, Ref branch, Ref first, Ref second, bool stays_if, bool second_stays_if) {
    Function *fn = walk->fn;
    Bound a, b;
    if (!read_bound(&walk->loop, first, stays_if, &a) || !read_bound(&walk->loop, second, second_stays_if, &b))
        return 0;
    if (a.value != b.value || a.predicate != b.predicate || !job_may_rewrite(walk->job)) return 0;
    Builder builder = ir_builder_before(fn, ir_terminator(fn, walk->loop.preheader));
    if (!known_well_defined(fn, b.limit)) b.limit = ir_unary(&builder, OP_FREEZE, b.limit);
    bool is_signed = icmp_is_signed(a.predicate);
    Op nearer = a.predicate & IF_LESS ? (is_signed ? OP_SMIN : OP_UMIN) : (is_signed ? OP_SMAX : OP_UMAX);
    Ref limit = ir_binary(&builder, nearer, a.limit, b.limit);
    ir_build_before(&builder, branch);
    walk_changed(walk, CHANGED_CODE);
    return ir_icmp(&builder, stays_if ? a.predicate : icmp_inverse(a.predicate), a.value, limit);
}

/* Whether two exit blocks only pass the same values on to the same block. */
static bool exits_are_alike(const Function *fn, Block a, Block b) {
    if (ir_op(fn, ir_block(fn, a)->first) != OP_JUMP || ir_op(fn, ir_block(fn, b)->first) != OP_JUMP) return false;
    Edge from_a = ir_block(fn, a)->succs.items[0], from_b = ir_block(fn, b)->succs.items[0];
    if (from_a.block != from_b.block) return false;
    ir_each_phi (phi, fn, from_a.block)
        if (ir_arg(fn, phi, from_a.index) != ir_arg(fn, phi, from_b.index)) return false;
    return true;
}

static void fuse_with_successor(LoopWalk *walk, Block block, u32 leaving) {
    Function *fn = walk->fn;
    Block next = ir_succ(fn, block, !leaving);
    int next_leaving = loop_exit_edge(&walk->loop, next);
    if (next_leaving < 0 || ir_block(fn, next)->preds.count != 1) return;
    Ref branch = ir_terminator(fn, block), second = ir_arg(fn, ir_terminator(fn, next), 0);
    Block exit = ir_succ(fn, next, (u32)next_leaving);
    if (ir_block(fn, next)->first != second || ir_inst(fn, second)->next != ir_terminator(fn, next) ||
        !exits_are_alike(fn, ir_succ(fn, block, leaving), exit))
        return;
    Ref fused = fuse_tests(walk, branch, ir_arg(fn, branch, 0), second, leaving, next_leaving);
    if (!fused) return;
    ir_set_arg(fn, branch, 0, fused);
    ir_keep_only_edge(fn, next, !next_leaving);
    ir_remove_block(fn, exit);
    walk_changed(walk, CHANGED_CFG);
}

static void fuse_exits(LoopWalk *walk) {
    Function *fn = walk->fn;
    loop_each_block (block, &walk->loop) {
        int leaving = loop_exit_edge(&walk->loop, block);
        if (leaving < 0) continue;
        Ref branch = ir_terminator(fn, block), condition = ir_arg(fn, branch, 0);
        Op op = ir_op(fn, condition);
        /* `select c, d, false` is c && d, and `select c, true, d` is c || d. */
        bool is_logical = op == OP_SELECT && ir_is_const_bits(fn, ir_arg(fn, condition, leaving ? 2 : 1), !leaving);
        if (is_logical || op == (leaving ? OP_AND : OP_OR)) {
            Ref second = ir_arg(fn, condition, is_logical && !leaving ? 2 : 1);
            Ref fused = fuse_tests(walk, branch, ir_arg(fn, condition, 0), second, leaving, leaving);
            if (fused) ir_set_arg(fn, branch, 0, fused);
        }
        fuse_with_successor(walk, block, (u32)leaving);
    }
}

Changed loop_fuse_exits(Job *job) { return walk_loops(job, INNERMOST_ONLY, fuse_exits, NULL); }
