/* The lp64d calling convention, for signatures that a front end has already lowered. */
#include "target/riscv/vector.h"

enum { GPRS, FPRS }; /* in `Placement.used` */

static bool is_float(Type type) { return type >= TYPE_F16 && type <= TYPE_F64; }

static bool is_vector(const Selector *s, Type type) { return ir_info(s->fn, type)->kind == KIND_VECTOR; }

static _Noreturn void refuse_vectors(const Selector *s, const char *why) {
    ir_fail(s->fn->module, STATUS_UNSUPPORTED, s->loc ? s->loc : ir_own_symbol(s->fn)->loc, "%s", why);
}

static Location place_scalar(const Selector *s, const Param *param, bool is_variadic, Placement *placement) {
    if (param->flags & PARAM_NEST) return in_unit(T2);
    if (is_float(param->type) && !is_variadic && placement->used[FPRS] < ARGUMENT_REGISTERS)
        return in_unit(FA0 + placement->used[FPRS]++);
    bool is_aligned_pair = param->parts == 2 && param->align_log2 == log2_floor((u64)2 * WORD);
    if (is_aligned_pair && is_variadic) placement->used[GPRS] += placement->used[GPRS] % 2;
    if (placement->used[GPRS] < ARGUMENT_REGISTERS) return in_unit(A0 + placement->used[GPRS]++);
    return place_on_stack(s, placement, WORD, is_aligned_pair ? 2 * WORD : WORD);
}

void rv_place_arguments(const Selector *s, const Signature *signature, Placement *placement) {
    if (cpu_has(s->cpu, HAS_V)) rvv_place(s, signature->params, signature->count, placement->locations);
    for (u32 i = 0; i < signature->count; i++) {
        const TypeInfo *info = ir_info(s->fn, signature->params[i].type);
        if (info->kind != KIND_VECTOR)
            placement->locations[i] = place_scalar(s, &signature->params[i], i >= signature->fixed, placement);
        else if (i >= signature->fixed)
            refuse_vectors(s, "a vector cannot be a variadic argument; pass it by pointer");
        else if (placement->locations[i].unit == NO_UNIT)
            placement->locations[i] = place_on_stack(s, placement, align_up((u64)info->size.fixed, WORD), WORD);
    }
}

void rv_place_results(const Selector *s, const Signature *signature, Placement *placement) {
    Param *parts = arena_zeroed(&s->job->scratch, Param, placement->count);
    for (u32 i = 0; i < placement->count; i++) parts[i].type = result_part(s, signature, i);
    if (cpu_has(s->cpu, HAS_V)) rvv_place(s, parts, placement->count, placement->locations);
    for (u32 i = 0; i < placement->count; i++) {
        if (!is_vector(s, parts[i].type))
            placement->locations[i] = place_scalar(s, &parts[i], false, placement);
        else if (placement->locations[i].unit == NO_UNIT)
            refuse_vectors(s, "the vectors of this result do not fit in v8 to v23");
    }
}

/* C expects every 32-bit integer with its sign extended, so that is done even without an attribute. */
static Reg extended_as_passed(Selector *s, Ref value, const Param *param) {
    bool extends = param->flags & (PARAM_ZEXT | PARAM_SEXT) || ir_type(s->fn, value) == TYPE_I32;
    bool is_signed = !(param->flags & PARAM_ZEXT);
    if (!extends || !rv_is_integer(s, ir_type(s->fn, value)) || rv_is_extended(s, value, is_signed)) return 0;
    return rv_extended(s, value, is_signed);
}

Reg rv_pass_value(Selector *s, Ref value, const Param *param) {
    Reg extended = extended_as_passed(s, value, param);
    return extended ? extended : select_use_here(s, value);
}

static Reg address_of(Selector *s, Rm place) {
    Reg address = rv_gpr(s);
    EMIT_RM(s, rv(RV_ADDRESS, 0), place, def(address));
    return address;
}

void rv_store_argument(Selector *s, Ref value, const Param *param, i32 offset) {
    if (is_vector(s, param->type)) {
        rvv_store(s, value, address_of(s, anchored(ANCHOR_OUTGOING, 0, offset)), log2_floor(WORD));
        return;
    }
    Reg extended = extended_as_passed(s, value, param);
    rv_store(s, extended ? extended : rv_use(s, value), is_float(param->type) ? param->type : TYPE_I64,
             anchored(ANCHOR_OUTGOING, 0, offset));
}

void rv_load_argument(Selector *s, Reg reg, const Param *param, i32 offset) {
    Rm place = anchored(ANCHOR_INCOMING, 0, offset);
    if (is_vector(s, param->type)) {
        rvv_load_anchored(s, reg, param->type, place);
        return;
    }
    rv_load(s, is_float(param->type) ? param->type : TYPE_I64, true, place);
    MInst *load = &vec_last(&s->machine->insts);
    mir_operands(s->machine, load)->reg = reg;
    /* The caller's copy lasts, so it serves as the spill slot. */
    if (load->count == 1) load->flags |= MI_REPEATABLE;
}

static bool is_float_in_gpr(const Param *param, Location location) {
    return is_float(param->type) && location.unit < FS0;
}

static Rm unnamed_register_place(u32 index) {
    return anchored(ANCHOR_INCOMING, 0, WORD * ((i32)index - ARGUMENT_REGISTERS));
}

static bool has_vectors(const MFunction *machine) {
    vec_each (class, &machine->classes)
        if (*class >= CLASS_VECTOR) return true;
    vec_each (slot, &machine->slots)
        if (slot->size.scaled) return true;
    return machine->callee_saved.words[1];
}

void rv_select_entry(Selector *s) {
    MFunction *machine = s->machine;
    if (cpu_has(s->cpu, HAS_V) && has_vectors(machine)) {
        machine->reserved.words[0] |= 1U << VECTOR_SCRATCH;
        /* The unwinder of libgcc 12 cannot read the vector length. */
        machine->needs_frame_pointer |= machine->has_calls && !(ir_own_symbol(s->fn)->flags & FN_NO_UNWIND);
    }
    machine->needs_frame_pointer |= machine->moves_stack;
    machine->reserved.words[0] |=
        1U << ZERO | 1U << SP | 1U << GP | 1U << TP | 1U << SCRATCH | machine->needs_frame_pointer << FP;

    /* Floats that arrive in integer registers, then the unnamed arguments. */
    const Signature *signature = ir_signature(s->fn->module, s->fn->signature);
    MOperand own[ARGUMENT_REGISTERS];
    Ref floats[ARGUMENT_REGISTERS];
    u32 count = 0;
    for (u32 i = 0; i < signature->count; i++) {
        Location *location = &s->parameters.locations[i];
        if (!is_float_in_gpr(&signature->params[i], *location)) continue;
        floats[count] = ir_param(i);
        own[count++] = def_in(rv_gpr(s), location->unit);
        location->unit = NO_UNIT;
    }
    u32 float_count = count;
    for (u32 i = s->parameters.used[GPRS]; rv_state(s)->starts_va_list && i < ARGUMENT_REGISTERS; i++)
        own[count++] = def_in(rv_gpr(s), (Unit)(A0 + i));
    select_parameters(s, own, count);
    for (u32 i = 0; i < count; i++) {
        if (i < float_count)
            select_result(s, floats[i], rv_float_of_bits(s, own[i].reg, ir_type(s->fn, floats[i])));
        else
            rv_store(s, own[i].reg, TYPE_I64, unnamed_register_place(own[i].unit - A0));
    }
}

void rv_select_va_start(Selector *s, Ref ref) {
    const Placement *named = &s->parameters;

    rv_state(s)->starts_va_list = true;
    Reg first = address_of(s, displaced(unnamed_register_place(named->used[GPRS]), (i32)named->stack_size));
    rv_store(s, first, TYPE_PTR, rv_address(s, select_inst(s, ref)->args[0]));
}

void rv_select_call(Selector *s, Ref ref) {
    Call call = call_begin(s, ref);
    for (u32 i = 0; i < call.arguments.count; i++)
        if (is_float_in_gpr(&call.signature->params[i], call.arguments.locations[i]))
            call.regs[i] = rv_float_bits(s, call.regs[i], call.signature->params[i].type);
    SymbolId callee = ir_callee(s->fn, ref);
    /* Unwinders restore no vector register. */
    bool keeps_vectors = cpu_has(s->cpu, HAS_V) && rv_call_keeps_vectors(s->fn, ref) &&
                         ir_op(s->fn, select_inst(s, ref)->next) != OP_INVOKE;
    MInst inst = {.op = callee ? RV_CALL : RV_CALL_VALUE,
                  .clobbers = keeps_vectors ? CLOBBERS_VECTOR_CALL : CLOBBERS_CALL};
    if (callee) {
        inst.anchor = select_symbol(callee);
        inst.variant = symbol_map_is_close(s->job->symbols, s->fn->symbol, callee);
        call_finish(s, ref, &call, inst, NULL, 0);
    } else {
        Reg target = select_use_here(s, ir_arg(s->fn, ref, 0));
        call_finish(s, ref, &call, inst, OPERANDS(call.is_tail ? use_in(target, T3) : use(target)));
    }
}
