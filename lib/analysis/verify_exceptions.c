/* The rules of ir/exceptions.h, for a function whose structure and types are known to be right. */
#include "analysis/dominators.h"
#include "analysis/verify.h"
#include "ir/exceptions.h"

static void require(const Function *fn, bool holds, Ref ref, const char *fault) {
    if (holds) return;
    const Symbol *symbol = ir_own_symbol(fn);
    Loc loc = ir_inst(fn, ref)->loc;
    ir_fail(fn->module, STATUS_INVALID, loc ? loc : symbol->loc, "%s (in @%s)", fault, symbol->name.data);
}

static bool names_type(const Function *fn, Ref ref) {
    return ir_type(fn, ref) == TYPE_PTR && (ir_op(fn, ref) == OP_SYMBOL || ir_is_const_bits(fn, ref, 0));
}

static void check_pad(const Function *fn, Ref ref) {
    const Inst *pad = ir_inst(fn, ref);
    require(fn, ir_landing_pad(fn, pad->block) == ref && pad->block != ENTRY_BLOCK, ref,
            "a landing pad must come first in its block, after the phis, and not in the entry block");
    vec_each (pred, &ir_block(fn, pad->block)->preds)
        require(fn, ir_is_unwind_edge(fn, *pred), ref, "only the unwind edge of an invoke may lead to a landing pad");
    require(fn, pad->index || pad->list.count, ref, "a landing pad needs a clause, unless it is a cleanup");
    u64 filtered = 0;
    for (u32 i = 0; i < pad->list.count; i++) {
        Ref clause = ir_arg(fn, ref, i);
        if (!filtered && ir_type(fn, clause) == TYPE_I32 && ir_is_const(fn, clause)) {
            filtered = ir_const_bits(fn, clause);
            continue;
        }
        require(fn, names_type(fn, clause), ref, "the type in a clause must be a symbol or null");
        filtered -= filtered != 0;
    }
    require(fn, !filtered, ref, "a filter has fewer types than it says");
}

static void check_invoke(const Function *fn, Ref ref) {
    const Inst *invoke = ir_inst(fn, ref);
    Ref call = ir_arg(fn, ref, 0);
    require(fn, call == invoke->previous && ir_op(fn, call) == OP_CALL, ref, "an invoke must follow its call at once");
    require(fn, ir_inst(fn, call)->tail != TAIL_REQUIRED, ref, "an invoked call cannot be a tail call");
    require(fn, ir_landing_pad(fn, ir_succ(fn, invoke->block, 1)), ref,
            "the block that an invoke unwinds to must start with a landing pad");
}

/* By Block: whether it ends in an invoke whose normal edge is the only way into that edge's target. */
static bool *find_dominating_edges(const Function *fn, const Dominators *tree, Arena *scratch) {
    bool *dominating = arena_zeroed(scratch, bool, fn->blocks.count);
    ir_each_block (block, fn) {
        Edge way_in = {0};
        u32 ways = 0;
        vec_each (pred, &ir_block(fn, block)->preds)
            if (is_reachable(tree, pred->block) && !dominates(tree, block, pred->block)) way_in = *pred, ways++;
        if (ways == 1 && !way_in.index) dominating[way_in.block] = true;
    }
    return dominating;
}

static void check_results(const Function *fn, Arena *scratch) {
    Dominators tree = dominators_find(fn, scratch);
    const bool *dominating = find_dominating_edges(fn, &tree, scratch);
    for (Ref ref = 1; ref < fn->insts.count; ref++) {
        const Inst *user = ir_inst(fn, ref);
        if (!user->block || user->op == OP_INVOKE) continue;
        for (u32 i = 0; i < ir_operands(fn, user).count; i++) {
            Ref call = ir_arg(fn, ref, i);
            if (!ir_is_invoked(fn, call)) continue;
            Block home = ir_inst(fn, call)->block;
            Edge use = user->op == OP_PHI ? ir_block(fn, user->block)->preds.items[i] : (Edge){user->block, 1};
            if (!is_reachable(&tree, use.block) || (use.block == home && !use.index)) continue;
            require(fn, dominating[home] && dominates(&tree, ir_succ(fn, home, 0), use.block), ref,
                    "the result of an invoked call is used where the call may have unwound");
        }
    }
}

void verify_exceptions(const Function *fn, Arena *scratch) {
    bool has_results = false;
    for (Ref ref = 1; ref < fn->insts.count; ref++) {
        const Inst *inst = ir_inst(fn, ref);
        if (!inst->block || !op_is_for_exceptions(inst->op)) continue;
        require(fn, ir_own_symbol(fn)->personality, ref, "a function that handles exceptions needs a personality");
        if (inst->op == OP_LANDING_PAD) {
            check_pad(fn, ref);
        } else if (inst->op == OP_INVOKE) {
            check_invoke(fn, ref);
            has_results |= ir_type(fn, inst->previous) != TYPE_VOID;
        } else if (inst->op == OP_SELECTOR) {
            require(fn, ir_arg(fn, ref, 0) == inst->previous && ir_op(fn, inst->previous) == OP_LANDING_PAD, ref,
                    "a selector must follow its landing pad at once");
        } else if (inst->op == OP_RESUME) {
            require(fn, ir_op(fn, inst->next) == OP_UNREACHABLE, ref, "'unreachable' must follow a resume");
        } else if (inst->op == OP_TYPE_ID) {
            require(fn, names_type(fn, ir_arg(fn, ref, 0)), ref, "the operand of a type id must be a symbol or null");
        }
    }
    if (has_results) check_results(fn, scratch);
}
