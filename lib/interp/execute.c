/* Runs functions. Frames live in an arena, so a program's calls do not nest the interpreter's. */
#include "interp/big.h"
#include "interp/state.h"
#include "ir/lanes.h"

#include <inttypes.h>

enum { MAX_CALL_DEPTH = 1 << 20, MAX_STACK_BYTES = 1 << 30 };

/* Where a function's values are: constants in the plan itself, and the others in a frame. */
struct Plan {
    const Function *fn;
    u32 *offsets; /* in words, by Ref */
    u64 *constants;
    u32 frame_words;
};

typedef struct Frame {
    const Plan *plan;
    struct Frame *caller;
    ArenaMark start;
    Ref at;
    u32 depth;
    u64 stack_bytes; /* with the callers' */
    Lane *result;
    const u8 *extra_arguments;
    u64 values[];
} Frame;

static bool is_in_plan(Op op) { return op == OP_CONST || op == OP_WIDE || op == OP_POISON || op == OP_UNDEF; }

static void write_constant(Interp *interp, const Function *fn, Ref ref, Lane *value) {
    const TypeInfo *info = ir_info_of(fn, ref);
    value_clear(interp, ir_type(fn, ref), value, ir_op(fn, ref) == OP_POISON);
    if (type_is_aggregate(info) || ir_op(fn, ref) == OP_POISON || ir_op(fn, ref) == OP_UNDEF) return;
    for (u32 lane = 0; lane < lane_count(interp, info); lane++)
        for (u32 word = 0; word < ir_lane_words(info); word++)
            lane_at(value, info, lane)->bits[word] = ir_const_word(fn, ref, lane, word);
}

static const Plan *plan_of(Interp *interp, SymbolId symbol) {
    if (interp->entities[symbol].plan) return interp->entities[symbol].plan;
    const Function *fn = ir_symbol(interp->module, symbol)->body;
    Plan *plan = arena_new(&interp->heap, Plan);
    plan->fn = fn;
    plan->offsets = arena_array(&interp->heap, u32, fn->insts.count);
    u64 words[2] = {0, 0};
    for (Ref ref = 1; ref < fn->insts.count; ref++) {
        if (ir_op(fn, ref) == OP_NONE || ir_op(fn, ref) == OP_FORWARD) continue;
        u64 *used = &words[is_in_plan(ir_op(fn, ref))];
        plan->offsets[ref] = (u32)*used;
        *used += value_words(interp, ir_type(fn, ref));
    }
    if ((words[0] + words[1]) * sizeof(u64) > MAX_STACK_BYTES)
        interp_fail(interp, STATUS_UNSUPPORTED, "the function's values are too large to interpret");
    plan->frame_words = (u32)words[0];
    plan->constants = arena_array(&interp->heap, u64, words[1]);
    for (Ref ref = 1; ref < fn->insts.count; ref++)
        if (is_in_plan(ir_op(fn, ref))) write_constant(interp, fn, ref, (Lane *)(plan->constants + plan->offsets[ref]));
    return interp->entities[symbol].plan = plan;
}

static Lane *place_of(Frame *frame, Ref ref) { return (Lane *)(frame->values + frame->plan->offsets[ref]); }

static const Lane *value_of(Interp *interp, Frame *frame, Ref ref) {
    const Plan *plan = frame->plan;
    ref = ir_resolve(plan->fn, ref);
    const Inst *inst = ir_inst(plan->fn, ref);
    if (is_in_plan(inst->op)) return (const Lane *)(plan->constants + plan->offsets[ref]);
    if (inst->op == OP_SYMBOL) lane_set(place_of(frame, ref), (uintptr_t)interp_address(interp, inst->symbol));
    return place_of(frame, ref);
}

static u64 defined_bits(Interp *interp, const Lane *value, const char *otherwise) {
    if (value->is_poison) interp_undefined(interp, otherwise);
    return value->bits[0];
}

static void reserve_stack(Interp *interp, Frame *frame, u64 size) {
    if (size > MAX_STACK_BYTES - frame->stack_bytes || frame->depth > MAX_CALL_DEPTH)
        interp_fail(interp, STATUS_NO_MEMORY, "the interpreted program overflowed its stack");
    frame->stack_bytes += size;
}

static void allocate(Interp *interp, Frame *frame, Lane *pointer, u64 size, u32 align_log2) {
    reserve_stack(interp, frame, size);
    lane_set(pointer, (uintptr_t)allocate_zeroed(&interp->stack, size, align_log2));
}

static void pass_arguments(Interp *interp, Frame *frame, const Signature *call, const Lane *const *arguments) {
    const Function *fn = frame->plan->fn;
    const Signature *own = ir_signature(interp->module, fn->signature);
    bool matches =
        call->count >= own->count && (call->result.type == own->result.type || call->result.type == TYPE_VOID);
    for (u32 i = 0; matches && i < own->count; i++) matches = call->params[i].type == own->params[i].type;
    if (!matches)
        interp_fail(interp, STATUS_INVALID, "undefined behaviour: the call does not match the signature of '%s'",
                    ir_own_symbol(fn)->name.data);
    for (u32 i = 0; i < own->count; i++) {
        const Param *param = &own->params[i];
        Lane *value = place_of(frame, ir_param(i));
        big_copy(value_words(interp, param->type), (u64 *)value, (const u64 *)arguments[i]);
        if (!(param->flags & PARAM_BYVAL)) continue;
        const TypeInfo *pointee = interp_type(interp, param->pointee);
        if (!defined_bits(interp, value, "a byval argument is poison"))
            interp_undefined(interp, "a byval argument is null");
        allocate(interp, frame, value, bytes_of(interp, pointee->size),
                 MAX(param->align_log2, log2_floor(pointee->align)));
        memory_copy(interp, lane_pointer(value), lane_pointer(arguments[i]), bytes_of(interp, pointee->size));
    }
    if (own->variadic) frame->extra_arguments = spill_extra_arguments(interp, call, own->count, arguments);
}

static Frame *enter(Interp *interp, Frame *caller, SymbolId symbol, const Signature *call,
                    const Lane *const *arguments) {
    const Plan *plan = plan_of(interp, symbol);
    const Function *fn = plan->fn;
    ArenaMark start = arena_mark(&interp->stack);
    size_t size = sizeof(Frame) + plan->frame_words * sizeof(u64);
    Frame *frame = arena_alloc(&interp->stack, size);
    *frame = (Frame){.plan = plan, .caller = caller, .start = start, .at = ir_block(fn, ENTRY_BLOCK)->first};
    if (caller) frame->depth = caller->depth + 1, frame->stack_bytes = caller->stack_bytes;
    reserve_stack(interp, frame, size);
    pass_arguments(interp, frame, call, arguments);
    vec_each (ref, &fn->slots) {
        const Inst *slot = ir_inst(fn, *ref);
        if (slot->op == OP_SLOT)
            allocate(interp, frame, place_of(frame, *ref), bytes_of(interp, ir_slot_size(slot)), slot->align_log2);
    }
    return frame;
}

static Frame *leave(Interp *interp, Frame *frame, const Inst *inst) {
    const Function *fn = frame->plan->fn;
    u64 *to = (u64 *)frame->result;
    Refs parts = ir_operands(fn, inst);
    for (u32 i = 0; i < parts.count && to; i++) {
        u32 words = value_words(interp, ir_type(fn, parts.items[i]));
        big_copy(words, to, (const u64 *)value_of(interp, frame, parts.items[i]));
        to += words;
    }
    Frame *caller = frame->caller;
    arena_release(&interp->stack, frame->start);
    return caller;
}

static Frame *make_call(Interp *interp, Frame *frame, Ref ref) {
    const Function *fn = frame->plan->fn;
    const Inst *inst = ir_inst(fn, ref);
    const Signature *signature = ir_signature(interp->module, inst->signature);
    ArenaMark start = arena_mark(&interp->stack);
    const Lane **arguments = arena_array(&interp->stack, const Lane *, signature->count);
    for (u32 i = 0; i < signature->count; i++) arguments[i] = value_of(interp, frame, ir_arg(fn, ref, i + 1));
    Lane *result = place_of(frame, ref);
    value_clear(interp, inst->type, result, false);

    SymbolId callee = ir_callee(fn, ref);
    const Symbol *named = callee ? ir_symbol(interp->module, callee) : NULL;
    if (!named || named->body || !intercept_call(interp, named, signature, arguments)) {
        const Lane *target = named && named->body ? NULL : value_of(interp, frame, ir_arg(fn, ref, 0));
        if (target && !defined_bits(interp, target, "the callee is poison"))
            interp_undefined(interp, "the callee is null");
        if (target) callee = map_get(&interp->functions, target->bits[0]);
        if (callee) {
            Frame *inner = enter(interp, frame, callee, signature, arguments);
            inner->start = start;
            inner->result = inst->type == TYPE_VOID ? NULL : result;
            return inner;
        }
        call_native(interp, lane_pointer(target), signature, arguments, result);
    }
    arena_release(&interp->stack, start);
    return frame;
}

/* All the phis read before any writes. */
static void follow_edge(Interp *interp, Frame *frame, Block from, u64 succ) {
    const Function *fn = frame->plan->fn;
    Edge edge = ir_block(fn, from)->succs.items[succ];
    ArenaMark mark = arena_mark(&interp->stack);
    size_t words = 0;
    ir_each_phi (phi, fn, edge.block) words += value_words(interp, ir_type(fn, phi));
    u64 *saved = arena_array(&interp->stack, u64, words), *next = saved;
    ir_each_phi (phi, fn, edge.block) {
        u32 count = value_words(interp, ir_type(fn, phi));
        big_copy(count, next, (const u64 *)value_of(interp, frame, ir_arg(fn, phi, edge.index)));
        next += count;
    }
    ir_each_phi (phi, fn, edge.block) {
        u32 count = value_words(interp, ir_type(fn, phi));
        big_copy(count, (u64 *)place_of(frame, phi), saved);
        saved += count;
    }
    arena_release(&interp->stack, mark);
    frame->at = ir_first_non_phi(fn, edge.block);
}

static u64 choose_successor(Interp *interp, const Function *fn, const Operation *op) {
    if (op->inst->op == OP_JUMP) return 0;
    u64 value = defined_bits(interp, op->operands[0], "the branch depends on poison");
    if (op->inst->op == OP_BRANCH) return !value;
    Cases cases = ir_cases(fn, op->inst);
    for (u32 i = 0; i < cases.count; i++)
        if (cases.items[i].value == value) return cases.items[i].succ;
    return 0;
}

/* What `stacksave` gives: a record on the stack, which outlives a restore so that it can serve again. */
typedef struct SavedStack {
    ArenaMark mark;
    u64 stack_bytes;
} SavedStack;

static void save_stack(Interp *interp, Frame *frame, Lane *result) {
    reserve_stack(interp, frame, sizeof(SavedStack));
    SavedStack *saved = arena_new(&interp->stack, SavedStack);
    *saved = (SavedStack){arena_mark(&interp->stack), frame->stack_bytes};
    lane_set(result, (uintptr_t)saved);
}

static void perform(Interp *interp, Frame *frame, const Operation *op) {
    const Inst *inst = op->inst;
    switch (inst->op) {
    case OP_JUMP:
    case OP_BRANCH:
    case OP_SWITCH: follow_edge(interp, frame, inst->block, choose_successor(interp, frame->plan->fn, op)); break;
    case OP_UNREACHABLE: interp_undefined(interp, "reached 'unreachable'");
    case OP_TRAP:
    case OP_DEBUG_TRAP: interp_fail(interp, STATUS_INVALID, "the interpreted program trapped");
    case OP_FRAME_ADDRESS:
    case OP_RETURN_ADDRESS: interp_fail(interp, STATUS_UNSUPPORTED, "the interpreter has no '%s'", op_name(inst->op));
    case OP_FENCE:
    case OP_PREFETCH: break;
    case OP_TLS_ADDRESS: lane_set(op->result, (uintptr_t)interp_address(interp, inst->symbol)); break;
    case OP_VA_START: start_va_list(interp, lane_pointer(op->operands[0]), frame->extra_arguments); break;
    case OP_ALLOCA:
        allocate(interp, frame, op->result, defined_bits(interp, op->operands[0], "the size is poison"),
                 inst->align_log2);
        break;
    case OP_STACK_SAVE: save_stack(interp, frame, op->result); break;
    case OP_STACK_RESTORE: {
        const SavedStack *saved = lane_pointer(op->operands[0]);
        frame->stack_bytes = saved->stack_bytes;
        arena_release(&interp->stack, saved->mark);
        break;
    }
    default:
        if (op_is_for_gpu(inst->op)) interp_fail(interp, STATUS_UNSUPPORTED, "'%s' needs a GPU", op_name(inst->op));
        (op_has(inst->op, READS | WRITES) ? evaluate_access : evaluate_pure)(interp, op);
    }
}

/* Returns the frame in which to go on. */
static Frame *step(Interp *interp, Frame *frame) {
    const Function *fn = frame->plan->fn;
    Ref ref = frame->at;
    const Inst *inst = ir_inst(fn, ref);
    frame->at = inst->next;
    interp->loc = inst->loc;
    if (interp->options.step_limit && ++interp->steps > interp->options.step_limit)
        interp_fail(interp, STATUS_UNSUPPORTED, "the interpreter reached its limit of %" PRIu64 " steps",
                    interp->options.step_limit);
    if (op_is_for_exceptions(inst->op) || ir_op(fn, inst->next) == OP_INVOKE)
        interp_fail(interp, STATUS_UNSUPPORTED, "the interpreter has no exceptions");
    if (inst->op == OP_CALL) return make_call(interp, frame, ref);
    if (inst->op == OP_RETURN) return leave(interp, frame, inst);
    Operation op = {.inst = inst, .info = ir_info(fn, inst->type), .result = place_of(frame, ref)};
    if (inst->op == OP_SHUFFLE) op.words = ir_words(fn, inst);
    Refs operands = ir_operands(fn, inst);
    for (u32 i = 0; i < MIN(operands.count, COUNT_OF(op.operands)); i++) {
        op.operands[i] = value_of(interp, frame, operands.items[i]);
        op.infos[i] = ir_info_of(fn, operands.items[i]);
    }
    const Lane *fields[MAX_FIELDS];
    for (u32 i = COUNT_OF(op.operands); i < operands.count; i++) {
        fields[i - COUNT_OF(op.operands)] = value_of(interp, frame, operands.items[i]);
        op.info = ir_info_of(fn, operands.items[i]);
        op.fields = fields;
    }
    perform(interp, frame, &op);
    return frame;
}

void execute(Interp *interp, SymbolId function, const Signature *call, const Lane *const *arguments, Lane *result) {
    Frame *frame = enter(interp, NULL, function, call, arguments);
    frame->result = result;
    while (frame) frame = step(interp, frame);
}
