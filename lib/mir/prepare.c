/* The last rewrites of the IR. Selection needs stack objects that the frame can align and a graph with no critical
 * edge; it does better with a branch per compare and a return per path. */
#include "mir/select.h"
#include "target/costs.h"

enum { MAX_SPLIT_CONDITIONS = 8 }; /* of one branch */

static Ref align_pointer(Builder *b, Ref pointer, u32 align_log2) {
    i64 alignment = (i64)1 << align_log2;
    Ref address = ir_cast(b, OP_PTRTOINT, ir_offset(b, pointer, (Size){alignment - 1, 0}, 0), TYPE_I64);
    return ir_cast(b, OP_INTTOPTR, ir_binary_const(b, OP_AND, address, -alignment), TYPE_PTR);
}

/* An over-aligned object is cut from a larger one, so no target has to realign its stack. */
static void align_slots(Function *fn, u32 stack_align_log2) {
    for (u32 i = 0, count = fn->slots.count; i < count; i++) {
        Ref slot = fn->slots.items[i];
        Inst old = *ir_inst(fn, slot);
        if (old.op != OP_SLOT || old.align_log2 <= stack_align_log2) continue;
        Size size = ir_slot_size(&old);
        size.fixed += (i64)1 << old.align_log2;
        Builder b = ir_builder_before(fn, ir_block(fn, ENTRY_BLOCK)->first);
        ir_replace(fn, slot, align_pointer(&b, ir_new_slot(fn, size, stack_align_log2), old.align_log2));
    }
}

/* Also rounds the size up, to keep the stack aligned. */
static void align_alloca(Function *fn, Ref ref, u32 stack_align_log2) {
    Inst alloca = *ir_inst(fn, ref);
    Builder b = ir_builder_before(fn, ref);
    u32 align_log2 = alloca.align_log2;
    i64 unit = (i64)1 << stack_align_log2, slack = align_log2 > stack_align_log2 ? (i64)1 << align_log2 : 0;
    alloca.args[0] =
        ir_binary_const(&b, OP_AND, ir_binary_const(&b, OP_ADD, ir_arg(fn, ref, 0), slack + unit - 1), -unit);
    alloca.align_log2 = (u8)stack_align_log2;
    Ref memory = ir_insert(&b, &alloca);
    ir_replace(fn, ref, slack ? align_pointer(&b, memory, align_log2) : memory);
}

/* A tail call writes its arguments over the caller's own, so those passed by value are first copied out of the way. */
static void copy_tail_arguments(Function *fn, Ref call) {
    enum { MAX_COPIED = 1 << 16 };
    Signature callee = *ir_signature(fn->module, ir_inst(fn, call)->signature);
    for (u32 i = 0; i < callee.count; i++) {
        Ref from = ir_arg(fn, call, i + 1);
        bool stays = fn->signature == ir_inst(fn, call)->signature && from == ir_param(i);
        if (!(callee.params[i].flags & PARAM_BYVAL) || stays || ir_op(fn, from) == OP_SLOT) continue;
        i64 size = ir_info(fn, callee.params[i].pointee)->size.fixed;
        Builder b = ir_builder_before(fn, call);
        if (size > MAX_COPIED)
            ir_fail(fn->module, STATUS_UNSUPPORTED, b.loc, "this must be a tail call, but it moves more than 64 KiB");
        Ref copy = ir_new_slot(fn, (Size){size, 0}, 3);
        for (Size at = {0}; at.fixed < size;) {
            bool is_word = size - at.fixed >= 8;
            Ref piece = ir_load(&b, is_word ? TYPE_I64 : TYPE_I8, ir_offset(&b, from, at, 0), 0);
            ir_store(&b, ir_offset(&b, copy, at, 0), piece, 0);
            at.fixed += is_word ? 8 : 1;
        }
        ir_set_arg(fn, call, i + 1, copy);
    }
}

static bool is_private_to(const Function *fn, const u32 *uses, Ref ref, Block block) {
    return ir_inst(fn, ref)->block == block && uses[ref] == 1;
}

/* The halves of an `and` or an `or` of conditions, in either spelling. */
static Op logic_of(const Function *fn, Ref ref, Ref halves[2]) {
    const Inst *inst = ir_inst(fn, ref);
    halves[0] = inst->args[0];
    halves[1] = inst->args[1];
    if (inst->op == OP_AND || inst->op == OP_OR) return inst->op;
    if (inst->op != OP_SELECT) return OP_NONE;
    if (ir_is_const_bits(fn, inst->args[2], 0)) return OP_AND;
    halves[1] = inst->args[2];
    return ir_is_const_bits(fn, inst->args[1], 1) ? OP_OR : OP_NONE;
}

/* `if (a && b)` becomes `if (a) if (b)`. Returns the block of the second test, or 0. */
static Block split_condition(Function *fn, const u32 *uses, Block home, Block block) {
    Ref branch = ir_terminator(fn, block), halves[2];
    Ref condition = ir_inst(fn, branch)->args[0];
    Op logic = is_private_to(fn, uses, condition, home) ? logic_of(fn, condition, halves) : OP_NONE;
    if (!logic || !is_private_to(fn, uses, halves[0], home) || !is_private_to(fn, uses, halves[1], home)) return 0;

    u32 decided = logic == OP_AND, likelihood = ir_inst(fn, branch)->likelihood; /* where the first half alone leads */
    Builder b = ir_builder_before(fn, branch);
    Block second = ir_split_block(fn, branch);
    Edge out = ir_block(fn, second)->succs.items[decided];
    ir_build_at_end(&b, block);
    Ref first = decided ? ir_branch(&b, halves[0], second, out.block) : ir_branch(&b, halves[0], out.block, second);
    u32 pred = ir_block(fn, block)->succs.items[decided].index;
    ir_each_phi (phi, fn, out.block) ir_set_arg(fn, phi, pred, ir_arg(fn, phi, out.index));
    if (likelihood) ir_inst(fn, first)->likelihood = decided ? (CERTAIN + likelihood) / 2 : (likelihood + 1) / 2;
    ir_set_arg(fn, branch, 0, halves[1]);
    ir_remove(fn, condition);
    return second;
}

static void split_conditions(Function *fn, const u32 *uses, Block home) {
    Block pending[MAX_SPLIT_CONDITIONS + 1] = {home};
    for (u32 count = 1, splits = 0; count && splits < MAX_SPLIT_CONDITIONS;) {
        Block second = split_condition(fn, uses, home, pending[count - 1]);
        if (second)
            pending[count++] = second, splits++;
        else
            count--;
    }
}

/* `a && b ? x : y` becomes `a ? (b ? x : y) : y`, so that neither condition needs a register. */
static void split_selects(Function *fn, const u32 *uses) {
    for (Ref ref = 1, end = fn->insts.count; ref < end; ref++) {
        Inst select = *ir_inst(fn, ref);
        Ref condition = select.args[0], halves[2];
        if (select.op != OP_SELECT || select.type == TYPE_I1 || ir_info(fn, select.type)->kind > KIND_POINTER) continue;
        Op logic = is_private_to(fn, uses, condition, select.block) ? logic_of(fn, condition, halves) : OP_NONE;
        if (!logic || ir_op(fn, halves[0]) != OP_ICMP || ir_op(fn, halves[1]) != OP_ICMP) continue;
        Builder b = ir_builder_before(fn, ref);
        Ref inner = ir_select(&b, halves[1], select.args[1], select.args[2]);
        ir_set_arg(fn, ref, 0, halves[0]);
        ir_set_arg(fn, ref, logic == OP_AND ? 1 : 2, inner);
        ir_remove(fn, condition);
    }
}

/* Gives each predecessor of a bare return its own, which allows tail calls and paths with no frame. */
static void spread_return(Function *fn, Block block, Arena *scratch) {
    Ref ret = ir_first_non_phi(fn, block);
    if (ir_op(fn, ret) != OP_RETURN) return;
    u32 count = ir_inst(fn, ret)->list.count;
    Ref *values = arena_array(scratch, Ref, count);
    while (ir_block(fn, block)->preds.count > 1) {
        u32 index = ir_block(fn, block)->preds.count - 1;
        Edge pred = ir_block(fn, block)->preds.items[index];
        for (u32 i = 0; i < count; i++) {
            values[i] = ir_arg(fn, ret, i);
            if (ir_inst(fn, values[i])->block == block) values[i] = ir_arg(fn, values[i], index);
        }
        Builder b = ir_builder_before(fn, ret);
        if (ir_block(fn, pred.block)->succs.count == 1) {
            ir_remove_terminator(fn, pred.block);
            ir_build_at_end(&b, pred.block);
        } else {
            ir_build_at_end(&b, ir_new_block(fn));
            ir_redirect_edge(fn, pred.block, pred.index, b.block);
        }
        ir_return(&b, values, count);
    }
    if (block != ENTRY_BLOCK && ir_block(fn, ir_pred(fn, block, 0))->succs.count == 1)
        ir_merge_successor(fn, ir_pred(fn, block, 0));
}

void split_critical_edges(Function *fn, Block block) {
    if (ir_op(fn, ir_terminator(fn, block)) == OP_JUMP) return;
    for (u32 succ = 0; succ < ir_block(fn, block)->succs.count; succ++) {
        Block target = ir_succ(fn, block, succ);
        if (ir_block(fn, target)->preds.count > 1)
            ir_split_edge(fn, block, succ);
        else
            ir_each_phi (phi, fn, target) ir_replace(fn, phi, ir_arg(fn, phi, 0));
    }
}

/* Even unoptimized, code behind a constant condition must go: it may name what is defined nowhere. */
static void fold_constant_branches(Job *job) {
    Function *fn = job->fn;
    bool folded = false;
    ir_each_block (block, fn) {
        const Inst *branch = ir_inst(fn, ir_terminator(fn, block));
        if (branch->op != OP_BRANCH || !ir_is_const(fn, branch->args[0])) continue;
        ir_keep_only_edge(fn, block, !ir_const_bits(fn, branch->args[0]));
        folded = true;
    }
    if (folded) ir_remove_unreachable_blocks(fn, &job->scratch);
}

Changed prepare_for_selection(Job *job) {
    Function *fn = job->fn;
    u32 stack_align_log2 = job->target->backend->stack_align_log2;
    fold_constant_branches(job);
    if (job->options->level) {
        const u32 *uses = ir_count_uses(fn, &job->scratch);
        delay_increments(fn, uses, &job->scratch);
        for (Block block = ENTRY_BLOCK, end = fn->blocks.count; block < end; block++)
            if (ir_op(fn, ir_terminator(fn, block)) == OP_BRANCH) split_conditions(fn, uses, block);
        if (job->target->costs->select <= INSTRUCTION_COST && !job->target->backend->chains_compares)
            split_selects(fn, uses);
        ir_each_block (block, fn)
            if (ir_block(fn, block)->preds.count > 1) spread_return(fn, block, &job->scratch);
    }
    for (Ref ref = 1, end = fn->insts.count; ref < end; ref++) {
        if (ir_op(fn, ref) == OP_ALLOCA) align_alloca(fn, ref, stack_align_log2);
        if (ir_op(fn, ref) == OP_CALL && ir_inst(fn, ref)->tail == TAIL_REQUIRED) copy_tail_arguments(fn, ref);
    }
    align_slots(fn, stack_align_log2);
    if (job->target->backend->before_selection) job->target->backend->before_selection(job);
    ir_each_block (block, fn) split_critical_edges(fn, block);
    return CHANGED_CFG;
}
