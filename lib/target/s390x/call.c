/* The calling convention of the ELF ABI with its vector extension, for signatures that a front end has lowered. */
#include "target/s390x/select.h"

enum { GPRS, FPRS, VECTORS }; /* in `Placement.used` */
enum { GPR_ARGUMENTS = 5, FPR_ARGUMENTS = 4, VECTOR_ARGUMENTS = 8 };
enum { FIRST_GPR_PLACE = 16, FIRST_FPR_PLACE = 128 }; /* in the save area */

static const u8 argument_units[][VECTOR_ARGUMENTS] = {
    [GPRS] = {R2, R3, R4, R5, R6},
    [FPRS] = {F0, F2, F4, F6},
    [VECTORS] = {V24, V24 + 2, V24 + 4, V24 + 6, V24 + 1, V24 + 3, V24 + 5, V24 + 7},
};
static const u8 argument_counts[] = {GPR_ARGUMENTS, FPR_ARGUMENTS, VECTOR_ARGUMENTS};

static u32 bank_of(const Selector *s, Type type) {
    return s390_is_integer(s, type) ? GPRS : ir_info(s->fn, type)->kind == KIND_VECTOR ? VECTORS : FPRS;
}

static bool is_short_vector(const Selector *s, const Param *param) {
    return bank_of(s, param->type) == VECTORS && param->pointee && ir_info(s->fn, param->pointee)->size.fixed <= WORD;
}

/* An fp128 comes here only as a member of an aggregate. */
void s390_place_arguments(const Selector *s, const Signature *signature, Placement *placement) {
    for (u32 i = 0; i < signature->count; i++) {
        const Param *param = &signature->params[i];
        u32 bank = bank_of(s, param->type), *used = &placement->used[bank];
        bool is_long = ir_info(s->fn, param->type)->size.fixed > WORD && !is_short_vector(s, param);
        if (*used < argument_counts[bank] && param->type != TYPE_F128 && (bank != VECTORS || i < signature->fixed))
            placement->locations[i] = in_unit(argument_units[bank][(*used)++]);
        else
            placement->locations[i] = place_on_stack(s, placement, is_long ? VECTOR_BYTES : WORD, WORD);
    }
}

void s390_place_results(const Selector *s, const Signature *signature, Placement *placement) {
    for (u32 i = 0; i < placement->count; i++) {
        u32 bank = bank_of(s, result_part(s, signature, i));
        placement->locations[i] = in_unit(argument_units[bank][placement->used[bank]++]);
    }
}

Reg s390_pass_value(Selector *s, Ref value, const Param *param) {
    if (!(param->flags & (PARAM_ZEXT | PARAM_SEXT)) || ir_type(s->fn, value) > TYPE_I32)
        return select_use_here(s, value);
    bool is_signed = param->flags & PARAM_SEXT;
    if (!ir_is_const(s->fn, value)) return s390_extended(s, value, is_signed);
    return s390_constant(s, is_signed ? (u64)ir_const_value(s->fn, value) : ir_const_bits(s->fn, value));
}

/* An integer fills its word. A short float stands at the end of it, and a short vector at the start. */
static Rm stack_place(const Selector *s, AnchorKind area, const Param *param, i32 offset) {
    i32 size = (i32)ir_info(s->fn, param->type)->size.fixed;
    return anchored(area, 0, offset + (bank_of(s, param->type) == FPRS && size < WORD ? WORD - size : 0));
}

void s390_store_argument(Selector *s, Ref value, const Param *param, i32 offset) {
    u32 op = s390_is_integer(s, param->type) ? S390_STG
             : is_short_vector(s, param)     ? S390_VSTEG
                                             : s390_store_op(s, param->type);
    EMIT_RM(s, s390(op), stack_place(s, ANCHOR_OUTGOING, param, offset), use(s390_pass_value(s, value, param)));
}

void s390_load_argument(Selector *s, Reg reg, const Param *param, i32 offset) {
    Rm place = stack_place(s, ANCHOR_INCOMING, param, offset);
    if (is_short_vector(s, param))
        EMIT_RM(s, s390_lanes(S390_VLREP, WORD, 0), place, def(reg));
    else
        s390_load(s, reg, s390_is_integer(s, param->type) ? TYPE_I64 : param->type, place);
    /* The caller's copy lasts, so it serves as the spill slot. */
    vec_last(&s->machine->insts).flags |= MI_REPEATABLE;
}

static void select_variadic_entry(Selector *s) {
    MOperand unnamed[GPR_ARGUMENTS + FPR_ARGUMENTS] = {0};
    i32 places[COUNT_OF(unnamed)];
    u32 count = 0;
    for (u32 bank = GPRS; bank <= FPRS; bank++)
        for (u32 i = s->parameters.used[bank]; i < argument_counts[bank]; i++, count++) {
            unnamed[count] = def_in(select_temp(s, bank == GPRS ? TYPE_I64 : TYPE_F64), argument_units[bank][i]);
            places[count] = (bank == GPRS ? FIRST_GPR_PLACE : FIRST_FPR_PLACE) + WORD * (i32)i - SAVE_AREA;
        }
    select_parameters(s, unnamed, count);
    for (u32 i = 0; i < count; i++)
        EMIT_RM(s, s390(unnamed[i].unit < F0 ? S390_STG : S390_STD), anchored(ANCHOR_INCOMING, 0, places[i]),
                use(unnamed[i].reg));
}

void s390_select_entry(Selector *s) {
    MFunction *machine = s->machine;
    const S390State *state = s390_state(s);
    bool keeps_r1 = state->loads_vector_constants && !state->jumps_through_r1;
    machine->needs_frame_pointer |= machine->moves_stack;
    machine->reserved.words[0] = 1 << R0 | 1 << R15 | machine->needs_frame_pointer << R11 | keeps_r1 << R1;
    if (state->takes_varargs)
        select_variadic_entry(s);
    else
        select_parameters(s, NULL, 0);
}

void s390_select_va_start(Selector *s, Ref ref) {
    const Placement *named = &s->parameters;
    const i32 areas[] = {(i32)named->stack_size, -SAVE_AREA};
    Rm field = s390_address(s, select_inst(s, ref)->args[0], S390_MVGHI);
    s390_state(s)->takes_varargs = true;
    for (u32 bank = GPRS; bank <= FPRS; bank++, field.offset += WORD)
        select_emit_m(s, s390_imm(S390_MVGHI, named->used[bank]), field);
    for (u32 i = 0; i < COUNT_OF(areas); i++, field.offset += WORD) {
        Reg area = s390_gpr(s);
        EMIT_RM(s, s390(S390_LA), anchored(ANCHOR_INCOMING, 0, areas[i]), def(area));
        EMIT_RM(s, s390(S390_STG), field, use(area));
    }
}

void s390_select_call(Selector *s, Ref ref) {
    Call call = call_begin(s, ref);
    SymbolId callee = ir_callee(s->fn, ref);
    MInst inst = {.op = callee ? S390_CALL : S390_CALL_VALUE, .clobbers = CLOBBERS_CALL};
    MOperand target = {0};
    if (callee) {
        inst.anchor = select_symbol(callee);
    } else {
        Reg address = select_use_here(s, ir_arg(s->fn, ref, 0));
        target = call.is_tail ? use_in(address, R1) : use(address);
        s390_state(s)->jumps_through_r1 |= call.is_tail;
    }
    call_finish(s, ref, &call, inst, &target, !callee);
}
