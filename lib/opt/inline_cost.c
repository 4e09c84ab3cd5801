#include "opt/inline_cost.h"

#include "opt/conditions.h"
#include "opt/fold.h"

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
    *summary = (Summary){.is_current = true, .can_inline = true, .has_loop = has_cycle(fn, &job->scratch)};
    for (Ref ref = 1; ref < fn->insts.count; ref++) {
        const Inst *inst = ir_inst(fn, ref);
        if (inst->op == OP_SLOT)
            summary->frame_bytes +=
                MIN(ir_slot_size(inst).fixed, HUGE_SLOT) + ASSUMED_VSCALE * ir_slot_size(inst).scaled;
        if (!inst->block) continue;
        summary->size += cost_of(fn, inst);
        summary->can_inline &= !needs_own_frame(fn, ref);
        summary->has_dynamic_alloca |= inst->op == OP_ALLOCA;
    }
    return summary;
}

/* A dry run of the callee. */
typedef struct Trial {
    Function *fn;
    Ref *constants; /* by Ref: the constant of the callee's that it is, or IN_SLOT, or 0 */
    u32 *taken;     /* by Block: NOT_REACHED, ANY_EDGE, or FIRST_EDGE plus the only edge that it leaves by */
} Trial;

#define IN_SLOT UINT32_MAX
enum { NOT_REACHED, ANY_EDGE, FIRST_EDGE };

static Ref constant_of(const Trial *trial, Ref ref) {
    return ir_is_const(trial->fn, ref) ? ref : trial->constants[ref];
}
static bool is_number(Ref constant) { return constant && constant != IN_SLOT; }

static bool is_taken(const Trial *trial, Edge pred) {
    return trial->taken[pred.block] == ANY_EDGE || trial->taken[pred.block] == FIRST_EDGE + pred.index;
}

static Ref try_phi(const Trial *trial, Ref phi, const bool *is_past) {
    const Edges *preds = &ir_block(trial->fn, ir_inst(trial->fn, phi)->block)->preds;
    Ref shared = 0;
    for (u32 i = 0; i < preds->count; i++) {
        if (!is_past[preds->items[i].block]) return 0;
        if (!is_taken(trial, preds->items[i])) continue;
        Ref constant = constant_of(trial, ir_arg(trial->fn, phi, i));
        if (!is_number(constant) || (shared && shared != constant)) return 0;
        shared = constant;
    }
    return shared;
}

static Ref try_pure(const Trial *trial, Inst inst) {
    Ref first = inst.args[0] ? constant_of(trial, inst.args[0]) : 0;
    if (!first) return 0;
    if (first == IN_SLOT) {
        if (inst.op == OP_PTRADD) return is_number(constant_of(trial, inst.args[1])) ? IN_SLOT : 0;
        bool is_null_test =
            inst.op == OP_ICMP && icmp_is_equality(inst.predicate) && ir_is_const(trial->fn, inst.args[1]);
        return is_null_test ? ir_const(trial->fn, TYPE_I1, inst.predicate == ICMP_NE) : 0;
    }
    ir_each_operand (operand, trial->fn, &inst) {
        *operand = constant_of(trial, *operand);
        if (!is_number(*operand)) return 0;
    }
    Ref folded = fold_constants(trial->fn, &inst);
    return ir_is_const(trial->fn, folded) ? folded : 0;
}

static u32 try_block(const Trial *trial, Block block, const bool *is_past) {
    Function *fn = trial->fn;
    u32 size = 0;
    trial->taken[block] = ANY_EDGE;
    ir_each_inst (ref, fn, block) {
        Inst inst = *ir_inst(fn, ref);
        bool is_free = false;
        if (inst.op == OP_PHI) {
            trial->constants[ref] = try_phi(trial, ref, is_past);
        } else if (op_is_pure(inst.op)) {
            is_free = (trial->constants[ref] = try_pure(trial, inst));
        } else if (inst.op == OP_LOAD || inst.op == OP_STORE) {
            is_free = constant_of(trial, inst.args[0]) == IN_SLOT;
        } else if ((inst.op == OP_BRANCH || inst.op == OP_SWITCH) && is_number(constant_of(trial, inst.args[0]))) {
            trial->taken[block] =
                FIRST_EDGE + successor_for(fn, ref, ir_const_bits(fn, constant_of(trial, inst.args[0])));
            is_free = true;
        }
        if (!is_free) size += cost_of(fn, &inst);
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
    enum { MAX_SHRINKAGE = 8 };
    u32 size = summary_of(job, callee)->size, count = ir_signature(job->module, callee->signature)->count;
    bool knows_any = false;
    if (size <= limit || size > MAX_SHRINKAGE * limit) return size;
    for (u32 i = 0; i < count; i++) knows_any |= known_argument(job->fn, ir_arg(job->fn, call, i + 1), callee) != 0;
    if (!knows_any) return size;

    Arena *scratch = &job->scratch;
    ArenaMark mark = arena_mark(scratch);
    Trial trial = {callee, arena_zeroed(scratch, Ref, callee->insts.count), NULL};
    trial.taken = arena_zeroed(scratch, u32, callee->blocks.count);
    bool *is_past = arena_zeroed(scratch, bool, callee->blocks.count);
    for (u32 i = 0; i < count; i++)
        trial.constants[ir_param(i)] = known_argument(job->fn, ir_arg(job->fn, call, i + 1), callee);
    Blocks order = ir_reverse_postorder(callee, scratch);
    size = 0;
    for (u32 i = 0; i < order.count && size <= limit; i++) {
        Block block = order.items[i];
        bool is_reached = !i;
        vec_each (pred, &ir_block(callee, block)->preds) is_reached |= is_taken(&trial, *pred);
        if (is_reached) size += try_block(&trial, block, is_past);
        is_past[block] = true;
    }
    arena_release(scratch, mark);
    return size;
}
