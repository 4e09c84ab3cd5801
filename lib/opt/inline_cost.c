#include "opt/inline_cost.h"

#include "opt/trial.h"

enum { CALL_COST = 3 };

static u32 cost_of(const Function *fn, const Inst *inst) {
    switch (inst->op) {
    case OP_PHI:
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_FREEZE:
    case OP_PTRTOINT:
    case OP_INTTOPTR:
    case OP_EXTRACT:
    case OP_INSERT:
    case OP_LANDING_PAD:
    case OP_SELECTOR:
    case OP_TYPE_ID:
    case OP_INVOKE:
    case OP_JUMP:
    case OP_RETURN:
    case OP_UNREACHABLE: return 0;
    case OP_PTRADD: return !ir_is_const(fn, inst->args[1]);
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: return CALL_COST;
    case OP_CALL: return CALL_COST + inst->list.count - 1;
    case OP_SWITCH: return 2 + ir_block(fn, inst->block)->succs.count;
    default: return 1;
    }
}

/* These would mean something else in another function's frame. */
static bool needs_own_frame(const Function *fn, Ref ref) {
    const Inst *inst = ir_inst(fn, ref);
    if (inst->op != OP_CALL)
        return inst->op == OP_VA_START || inst->op == OP_FRAME_ADDRESS || inst->op == OP_RETURN_ADDRESS;
    return inst->tail == TAIL_REQUIRED || ir_call_flags(fn, ref) & FN_RETURNS_TWICE || ir_callee(fn, ref) == fn->symbol;
}

static bool has_cycle(const Function *fn, Arena *scratch) {
    if (!ir_block(fn, ENTRY_BLOCK)->succs.count) return false;
    ArenaMark mark = arena_mark(scratch);
    Blocks order = ir_reverse_postorder(fn, scratch);
    bool *is_past = arena_zeroed(scratch, bool, fn->blocks.count), found = false;
    for (u32 i = 0; i < order.count && !found; i++) {
        is_past[order.items[i]] = true;
        vec_each (succ, &ir_block(fn, order.items[i])->succs) found |= is_past[succ->block];
    }
    arena_release(scratch, mark);
    return found;
}

const Summary *summary_of(Job *job, const Function *fn) {
    enum { ASSUMED_VSCALE = 2, HUGE_SLOT = 1 << 30 };
    Summary *summary = &job->call_graph->nodes[fn->symbol].summary;
    if (summary->is_current) return summary;
    *summary =
        (Summary){.is_current = true, .can_inline = true, .is_leaf = true, .has_loop = has_cycle(fn, &job->scratch)};
    for (Ref ref = 1; ref < fn->insts.count; ref++) {
        const Inst *inst = ir_inst(fn, ref);
        if (inst->op == OP_SLOT)
            summary->frame_bytes +=
                MIN(ir_slot_size(inst).fixed, HUGE_SLOT) + ASSUMED_VSCALE * ir_slot_size(inst).scaled;
        if (!inst->block) continue;
        summary->size += cost_of(fn, inst);
        summary->can_inline &= !needs_own_frame(fn, ref);
        summary->is_leaf &= inst->op != OP_CALL || ir_op(fn, inst->next) == OP_UNREACHABLE;
        summary->has_dynamic_alloca |= inst->op == OP_ALLOCA;
    }
    return summary;
}

static u32 remaining_cost(const Trial *trial, Block block) {
    u32 size = 0;
    ir_each_inst (ref, trial->fn, block) {
        const Inst *inst = ir_inst(trial->fn, ref);
        bool is_free = trial->constants[ref];
        if (inst->op == OP_LOAD || inst->op == OP_STORE) is_free = trial_constant(trial, inst->args[0]) == IN_SLOT;
        if (inst->op == OP_BRANCH || inst->op == OP_SWITCH) is_free = trial_constant(trial, inst->args[0]);
        if (!is_free) size += cost_of(trial->fn, inst);
    }
    return size;
}

static Ref known_argument(const Function *caller, Ref argument, Function *callee) {
    const Inst *inst = ir_inst(caller, argument);
    if (inst->op == OP_CONST) return ir_const(callee, inst->type, inst_const_bits(inst));
    if (inst->op == OP_PTRADD && ir_is_const(caller, ir_arg(caller, argument, 1)))
        argument = ir_arg(caller, argument, 0);
    return ir_op(caller, argument) == OP_SLOT ? IN_SLOT : 0;
}

u32 inlined_size(Job *job, Ref call, Function *callee, u32 limit) {
    u32 size = summary_of(job, callee)->size, count = ir_signature(job->module, callee->signature)->count;
    bool knows_any = false;
    if (size <= limit || size > MAX_SHRINKAGE * limit) return size;
    for (u32 i = 0; i < count; i++) knows_any |= known_argument(job->fn, ir_arg(job->fn, call, i + 1), callee) != 0;
    if (!knows_any) return size;

    Arena *scratch = &job->scratch;
    ArenaMark mark = arena_mark(scratch);
    Trial trial = trial_make(callee, scratch, false);
    for (u32 i = 0; i < count; i++)
        trial.constants[ir_param(i)] = known_argument(job->fn, ir_arg(job->fn, call, i + 1), callee);
    Blocks order = ir_reverse_postorder(callee, scratch);
    size = 0;
    for (u32 i = 0; i < order.count && size <= limit; i++)
        if (trial_run_block(&trial, order.items[i])) size += remaining_cost(&trial, order.items[i]);
    arena_release(scratch, mark);
    return size;
}
