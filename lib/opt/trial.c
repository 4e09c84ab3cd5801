#include "opt/trial.h"

#include "opt/conditions.h"
#include "opt/fold.h"

enum { NOT_TRIED, NOT_REACHED, ANY_EDGE, ONLY_EDGE /* plus its number */ };

Trial trial_make(Function *fn, Arena *arena, bool is_optimistic) {
    Trial trial = {fn, arena_zeroed(arena, Ref, fn->insts.count), .is_optimistic = is_optimistic};
    trial.exits = arena_zeroed(arena, u32, fn->blocks.count);
    return trial;
}

static bool is_taken(const Trial *trial, Edge pred) {
    return trial->exits[pred.block] == ANY_EDGE || trial->exits[pred.block] == ONLY_EDGE + pred.index;
}

static Ref try_phi(const Trial *trial, Ref phi) {
    const Edges *preds = &ir_block(trial->fn, ir_inst(trial->fn, phi)->block)->preds;
    Ref shared = 0;
    for (u32 i = 0; i < preds->count; i++) {
        if (!trial->is_optimistic && trial->exits[preds->items[i].block] == NOT_TRIED) return 0;
        if (!is_taken(trial, preds->items[i])) continue;
        Ref constant = trial_constant(trial, ir_arg(trial->fn, phi, i));
        if (!trial_is_number(constant) || (shared && shared != constant)) return 0;
        shared = constant;
    }
    return shared;
}

static Ref try_slot_address(const Trial *trial, const Inst *inst) {
    Ref second = trial_constant(trial, inst->args[1]);
    if (inst->op == OP_PTRADD) return trial_is_number(second) ? IN_SLOT : 0;
    bool is_null_test = inst->op == OP_ICMP && icmp_is_equality(inst->predicate) && trial_is_number(second);
    return is_null_test ? ir_const(trial->fn, TYPE_I1, inst->predicate == ICMP_NE) : 0;
}

static Ref try_pure(const Trial *trial, Inst inst) {
    Ref first = trial_constant(trial, inst.args[0]);
    if (!first) return 0;
    if (first == IN_SLOT) return try_slot_address(trial, &inst);
    if (inst.op == OP_SELECT) return trial_constant(trial, inst.args[ir_const_bits(trial->fn, first) ? 1 : 2]);
    ir_each_operand (operand, trial->fn, &inst) {
        *operand = trial_constant(trial, *operand);
        if (!trial_is_number(*operand)) return 0;
    }
    Ref folded = fold_constants(trial->fn, &inst);
    return ir_is_const(trial->fn, folded) ? folded : 0;
}

static void update(Trial *trial, u32 *fact, u32 value) {
    trial->changed |= *fact != value;
    *fact = value;
}

bool trial_run_block(Trial *trial, Block block) {
    Function *fn = trial->fn;
    bool is_reached = block == ENTRY_BLOCK;
    vec_each (pred, &ir_block(fn, block)->preds) is_reached |= is_taken(trial, *pred);
    u32 exit = is_reached ? ANY_EDGE : NOT_REACHED;
    ir_each_inst (ref, fn, block) {
        if (!is_reached) break;
        Op op = ir_op(fn, ref);
        if (op == OP_PHI) {
            update(trial, &trial->constants[ref], try_phi(trial, ref));
        } else if (op_is_pure(op)) {
            update(trial, &trial->constants[ref], try_pure(trial, *ir_inst(fn, ref)));
        } else if (op == OP_BRANCH || op == OP_SWITCH) {
            Ref tested = trial_constant(trial, ir_arg(fn, ref, 0));
            if (trial_is_number(tested)) exit = ONLY_EDGE + successor_for(fn, ref, ir_const_bits(fn, tested));
        }
    }
    update(trial, &trial->exits[block], exit);
    return is_reached;
}
