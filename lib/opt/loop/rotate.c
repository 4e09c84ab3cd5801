/* Moves a loop's test from its top to its bottom, and guards the loop with a copy.
 *
 *     while (i < n) body        becomes        if (i < n) do body while (i < n)
 *
 * The header's instructions are copied into the preheader and into the latch, and each becomes a phi of its two
 * copies. No use in the loop has to be found, so a rotation costs the size of the header. */
#include "opt/loop/loop.h"

enum { MAX_HEADER_SIZE = 20, MAX_SMALL_HEADER_SIZE = 4 };

static Ref *copy_header(LoopWalk *walk, u32 pred, Block into, Block exit, u32 count) {
    Function *fn = walk->fn;
    Block header = walk->loop.header;
    Cloner *cloner = walk_take_cloner(walk);
    ir_build_before(cloner->to, ir_terminator(fn, into));
    Ref *copies = arena_array(&walk->arena, Ref, count), *next = copies;
    ir_each_inst (ref, fn, header) {
        if (ir_op(fn, ref) == OP_PHI)
            cloner->values[ref] = ir_arg(fn, ref, pred);
        else if (ir_op(fn, ref) != OP_BRANCH)
            *next++ = clone_inst(cloner, ref);
    }
    /* The jump to the header becomes the branch, which keeps that edge and its phi operands. */
    Inst branch = *ir_inst(fn, ir_terminator(fn, header)), *jump = ir_inst(fn, ir_terminator(fn, into));
    jump->op = OP_BRANCH;
    jump->loc = branch.loc;
    jump->args[0] = clone_value(cloner, branch.args[0]);
    u32 place = ir_add_edge(fn, into, exit);
    ir_each_phi (phi, fn, exit) ir_set_arg(fn, phi, place, clone_value(cloner, ir_arg(fn, phi, 0)));
    if (ir_succ(fn, header, 0) == exit) ir_swap_successors(fn, into);
    ir_inst(fn, ir_terminator(fn, into))->likelihood = branch.likelihood;
    cloner_forget(cloner, (Blocks){&header, 1});
    return copies;
}

/* It tests after its work already. */
static bool is_rotated(const SimpleLoop *loop) {
    const Function *fn = loop->fn;
    Block last = loop->latch;
    if (ir_op(fn, ir_block(fn, last)->first) == OP_JUMP && ir_block(fn, last)->preds.count == 1)
        last = ir_pred(fn, last, 0);
    return last == loop->header || (loop_exit_edge(loop, last) >= 0 && loop_at(loop->loops, last) == loop->loop);
}

static bool is_counter(const SimpleLoop *loop, Ref phi) {
    Ref next = loop_next_of(loop, phi);
    Op op = ir_op(loop->fn, next);
    return (op == OP_ADD || op == OP_SUB || op == OP_PTRADD) && ir_arg(loop->fn, next, 0) == phi;
}

/* Arithmetic on counters stays in the header as it is: a phi of it would be one more counter, and hide its form. */
static bool follows_counters(const SimpleLoop *loop, Ref ref) {
    const Inst *inst = ir_inst(loop->fn, ref);
    Op op = inst->op;
    if (op != OP_ADD && op != OP_SUB && op != OP_PTRADD && op != OP_MUL && op != OP_SHL && op != OP_SEXT &&
        op != OP_ZEXT)
        return false;
    ir_each_operand (operand, loop->fn, inst) {
        Ref value = ir_resolve(loop->fn, *operand);
        if (loop_defines(loop, value) && ir_op(loop->fn, value) == OP_PHI && !is_counter(loop, value)) return false;
    }
    return true;
}

static void rotate(LoopWalk *walk) {
    Function *fn = walk->fn;
    const SimpleLoop *loop = &walk->loop;
    int leaving = loop_exit_edge(loop, loop->header);
    u32 limit = ir_own_symbol(fn)->flags & FN_SMALL ? MAX_SMALL_HEADER_SIZE : MAX_HEADER_SIZE;
    if (leaving < 0 || is_rotated(loop) || block_copy_size(fn, loop->header, limit) > limit) return;
    Block exit = ir_succ(fn, loop->header, (u32)leaving), latch = loop->latch;
    if (!job_may_rewrite(walk->job)) return;
    walk_close_loops(walk, CLOSE_HEADERS);
    if (ir_op(fn, ir_terminator(fn, latch)) != OP_JUMP)
        latch = ir_split_edge(fn, latch, ir_block(fn, loop->header)->preds.items[loop->back].index);

    /* An invariant would turn into a phi of two equal values, which hides that it is one. */
    hoist_from_header(walk);
    u32 count = 0;
    ir_each_inst (ref, fn, loop->header) count++;
    const Ref *first = copy_header(walk, loop->entry, loop->preheader, exit, count);
    const Ref *later = copy_header(walk, loop->back, latch, exit, count);
    ir_keep_only_edge(fn, loop->header, !leaving);
    ir_each_inst (ref, fn, loop->header) {
        if (ir_op(fn, ref) == OP_PHI || ir_op(fn, ref) == OP_JUMP) continue;
        Ref on_entry = *first++, from_latch = *later++;
        if (follows_counters(loop, ref)) continue;
        if (ir_type(fn, ref) == TYPE_VOID) {
            ir_remove(fn, ref);
            continue;
        }
        Ref phi = ir_phi(fn, loop->header, ir_type(fn, ref));
        ir_set_arg(fn, phi, loop->entry, on_entry);
        ir_set_arg(fn, phi, loop->back, from_latch);
        ir_replace(fn, ref, phi);
    }
    walk_changed(walk, CHANGED_CFG);
}

Changed loop_rotate(Job *job) { return walk_loops(job, OUTER_FIRST, rotate, hoister_new(job)); }
