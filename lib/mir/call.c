#include "base/bitset.h"
#include "mir/select.h"

enum { MAX_STACK_ARGUMENTS = 1 << 30 }; /* bytes */

Location place_on_stack(const Selector *s, Placement *placement, u64 size, u64 alignment) {
    u64 offset = align_up(placement->stack_size, alignment);
    if (offset + size > MAX_STACK_ARGUMENTS || alignment > MAX_STACK_ARGUMENTS)
        ir_fail(s->fn->module, STATUS_UNSUPPORTED, s->loc ? s->loc : ir_own_symbol(s->fn)->loc,
                "the arguments take more than 1 GiB of stack");
    placement->stack_size = (u32)(offset + size);
    placement->stack_align = MAX(placement->stack_align, (u32)alignment);
    return (Location){NO_UNIT, true, (i32)offset};
}

Placement place_arguments(const Selector *s, const Signature *signature) {
    Placement placement = {arena_array(&s->job->scratch, Location, signature->count), .count = signature->count};
    s->backend->place_arguments(s, signature, &placement);
    return placement;
}

static bool has_fields(const TypeInfo *result) { return result->kind == KIND_STRUCT; }

Placement place_results(const Selector *s, const Signature *signature) {
    const TypeInfo *result = ir_info(s->fn, signature->result.type);
    u32 count = has_fields(result) ? (u32)result->count : result->kind != KIND_VOID;
    Placement placement = {arena_array(&s->job->scratch, Location, count), .count = count};
    if (count) s->backend->place_results(s, signature, &placement);
    return placement;
}

Type result_part(const Selector *s, const Signature *signature, u32 index) {
    const TypeInfo *result = ir_info(s->fn, signature->result.type);
    return has_fields(result) ? result->fields[index].type : signature->result.type;
}

static bool returns_result_of(const Selector *s, const Inst *ret, Ref call) {
    Refs values = ir_operands(s->fn, ret);
    if (values.count == 1 && values.items[0] == call) return true;
    for (u32 i = 0; i < values.count; i++) {
        const Inst *value = select_inst(s, values.items[i]);
        if (value->op != OP_EXTRACT || value->args[0] != call || value->index != i) return false;
    }
    return true;
}

static bool has_struct_result(const Signature *signature) {
    return signature->count && signature->params[0].flags & PARAM_SRET;
}

/* The argument is a parameter that is already in its place. */
static bool is_passed_on(const Selector *s, Ref call, u32 index, Location location) {
    const Inst *value = select_inst(s, ir_arg(s->fn, call, index + 1));
    if (value->op != OP_PARAM) return false;
    Param own = ir_signature(s->fn->module, s->fn->signature)->params[value->index];
    Param wanted = ir_signature(s->fn->module, select_inst(s, call)->signature)->params[index];
    Location home = s->parameters.locations[value->index];
    return !((own.flags ^ wanted.flags) & PARAM_ABI_FLAGS) && own.pointee == wanted.pointee &&
           home.unit == location.unit && home.on_stack == location.on_stack && home.offset == location.offset &&
           (home.on_stack || home.unit != NO_UNIT);
}

/* Why the call cannot be a jump, or null. */
static const char *tail_call_obstacle(const Selector *s, Ref ref) {
    const Inst *call = select_inst(s, ref), *next = select_inst(s, call->next);
    while (next->op == OP_EXTRACT && next->args[0] == ref) next = select_inst(s, next->next);
    if (next->op != OP_RETURN || !returns_result_of(s, next, ref)) return "its result is not returned at once";
    const Signature *own = ir_signature(s->fn->module, s->fn->signature);
    const Signature *callee = ir_signature(s->fn->module, call->signature);
    if (own->result.type != callee->result.type) {
        /* Some results must be taken even when they are not wanted, as from the x87 stack. */
        Placement results = place_results(s, callee);
        for (u32 i = 0; i < results.count; i++)
            if (results.locations[i].unit == NO_UNIT || own->result.type != TYPE_VOID) return "the results differ";
        if (own->result.type != TYPE_VOID) return "the results differ";
    }
    if (own->result.flags & ~callee->result.flags & (PARAM_ZEXT | PARAM_SEXT)) return "its result must be extended";
    if (has_struct_result(own) && !(has_struct_result(callee) && ir_arg(s->fn, ref, 1) == ir_param(0)))
        return "the caller returns a struct in memory";
    if (s->machine->returns_twice) return "the caller may be returned into twice";
    Placement arguments = place_arguments(s, callee);
    if (arguments.stack_size > s->parameters.stack_size) return "it has more arguments on the stack than its caller";
    for (u32 i = 0; i < arguments.count; i++) {
        Location location = arguments.locations[i];
        if (is_passed_on(s, ref, i, location)) continue;
        if (location.unit != NO_UNIT) {
            if (bitset_has(s->machine->callee_saved.words, location.unit))
                return "it changes an argument in a register that the caller must keep";
        } else if (!location.on_stack || call->tail != TAIL_REQUIRED) {
            return "it has arguments on the stack";
        }
    }
    return NULL;
}

static bool call_is_tail(const Selector *s, Ref call) {
    const Inst *inst = select_inst(s, call);
    if (inst->op != OP_CALL || !(inst->tail == TAIL_REQUIRED || (inst->tail == TAIL_ALLOWED && s->job->options->level)))
        return false;
    const char *obstacle = tail_call_obstacle(s, call);
    if (obstacle && inst->tail == TAIL_REQUIRED)
        ir_fail(s->fn->module, STATUS_UNSUPPORTED, inst->loc, "this must be a tail call, but %s", obstacle);
    return !obstacle;
}

/* A tail call's arguments go where the caller's own came. */
static void store_in_place_of_parameter(Selector *s, Ref value, const Param *param, i32 offset) {
    MFunction *machine = s->machine;
    u32 first = machine->insts.count;
    s->backend->store_argument(s, value, param, offset);
    for (MInst *inst = machine->insts.items + first; inst < machine->insts.items + machine->insts.count; inst++)
        if (inst->anchor_kind == ANCHOR_OUTGOING) inst->anchor_kind = ANCHOR_INCOMING;
    s->overwrites_parameters = true;
}

Call call_begin(Selector *s, Ref ref) {
    const Signature *signature = ir_signature(s->fn->module, select_inst(s, ref)->signature);
    Call call = {.signature = signature, .is_tail = call_is_tail(s, ref)};
    call.arguments = place_arguments(s, signature);
    call.results = place_results(s, signature);
    call.regs = arena_array(&s->job->scratch, Reg, signature->count);
    const Ref *values = ir_operands(s->fn, select_inst(s, ref)).items + 1;
    const Location *locations = call.arguments.locations;
    for (u32 i = 0; i < signature->count; i++) {
        if (!locations[i].on_stack) continue;
        if (!call.is_tail)
            s->backend->store_argument(s, values[i], &signature->params[i], locations[i].offset);
        else if (!is_passed_on(s, ref, i, locations[i]))
            store_in_place_of_parameter(s, values[i], &signature->params[i], locations[i].offset);
    }
    for (u32 i = 0; i < signature->count; i++)
        if (locations[i].unit != NO_UNIT) call.regs[i] = s->backend->pass_value(s, values[i], &signature->params[i]);
    if (call.is_tail) return call;
    s->machine->outgoing_size = MAX(s->machine->outgoing_size, call.arguments.stack_size);
    s->machine->outgoing_align = MAX(s->machine->outgoing_align, call.arguments.stack_align);
    s->machine->has_calls = true;
    return call;
}

/* The unwinder overwrites these even where a call that returns would not. */
static void clobber_exception_units(Selector *s) {
    for (u32 i = 0; i < COUNT_OF(s->backend->exception_units); i++) {
        Unit unit = s->backend->exception_units[i];
        if (bitset_has(s->machine->callee_saved.words, unit))
            select_add_operand(s, def_in(select_temp(s, TYPE_I64), unit));
    }
}

void call_finish(Selector *s, Ref ref, const Call *call, MInst inst, const MOperand *own, u32 own_count) {
    inst.flags |= call->is_tail ? MI_RETURN | MI_TAIL_CALL : MI_CALL;
    if (call->is_tail) inst.clobbers = 0;
    select_emit(s, inst, NULL, 0);
    for (u32 i = 0; i < call->results.count && select_is_wanted(s, ref); i++) {
        Unit unit = call->results.locations[i].unit;
        if (unit != NO_UNIT) select_add_operand(s, def_in(select_def(s, ref) + i, unit));
    }
    if (ir_op(s->fn, ir_terminator(s->fn, s->block)) == OP_INVOKE) clobber_exception_units(s);
    for (u32 i = 0; i < call->arguments.count; i++) {
        Unit unit = call->arguments.locations[i].unit;
        if (unit != NO_UNIT) select_add_operand(s, use_in(call->regs[i], unit));
    }
    for (u32 i = 0; i < own_count; i++) select_add_operand(s, own[i]);
}

void select_parameters(Selector *s, const MOperand *own, u32 own_count) {
    const Signature *signature = ir_signature(s->fn->module, s->fn->signature);
    const Location *locations = s->parameters.locations;
    select_emit(s, (MInst){.op = MOP_ENTRY}, own, own_count);
    for (u32 i = 0; i < signature->count; i++)
        if (select_is_wanted(s, ir_param(i)) && locations[i].unit != NO_UNIT)
            select_add_operand(s, def_in(select_def(s, ir_param(i)), locations[i].unit));
    u32 first_load = s->machine->insts.count;
    for (u32 i = 0; i < signature->count; i++)
        if (select_is_wanted(s, ir_param(i)) && locations[i].on_stack)
            s->backend->load_argument(s, select_def(s, ir_param(i)), &signature->params[i], locations[i].offset);
    for (u32 i = first_load; s->overwrites_parameters && i < s->machine->insts.count; i++)
        s->machine->insts.items[i].flags &= (u8)~MI_REPEATABLE;
}

void select_return(Selector *s, Ref ref, const Placement *results, MInst inst) {
    const Param *result = &ir_signature(s->fn->module, s->fn->signature)->result;
    MOperand *operands = arena_array(&s->job->scratch, MOperand, results->count);
    u32 count = 0;
    for (u32 i = 0; i < results->count; i++) {
        Unit unit = results->locations[i].unit;
        if (unit != NO_UNIT) operands[count++] = use_in(s->backend->pass_value(s, ir_arg(s->fn, ref, i), result), unit);
    }
    inst.flags |= MI_RETURN;
    select_emit(s, inst, operands, count);
}

bool return_follows_tail_call(const Selector *s, Ref ret) {
    Ref before = select_inst(s, ret)->previous;
    while (ir_op(s->fn, before) == OP_EXTRACT) before = select_inst(s, before)->previous;
    return call_is_tail(s, before);
}
