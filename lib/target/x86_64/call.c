/* The System V calling convention, for signatures that a front end has already lowered. */
#include "target/x86_64/select.h"

enum { GPRS, XMMS }; /* in `Placement.used` */
enum { WORD = 8, XMM_SIZE = 16, XMM_ARGUMENTS = 8, MAX_UNROLLED_COPY = 256 };

static const u8 argument_gprs[] = {RDI, RSI, RDX, RCX, R8, R9};
enum { GPR_ARGUMENTS = COUNT_OF(argument_gprs), GPR_SAVE_SIZE = WORD * GPR_ARGUMENTS };

static Location place_argument(const Selector *s, const Param *param, bool is_variadic, Placement *placement) {
    const TypeInfo *info = ir_info(s->fn, param->flags & PARAM_BYVAL ? param->pointee : param->type);
    u64 size = align_up((u64)info->size.fixed, WORD);
    if (param->flags & PARAM_NEST) return in_unit(R10);
    if (param->flags & PARAM_BYVAL) {
        u64 alignment = param->align_log2 ? (u64)1 << param->align_log2 : info->align;
        return place_on_stack(s, placement, MAX(size, (u64)WORD), MAX(alignment, (u64)WORD));
    }
    if (x86_is_integer(s, param->type)) {
        if (placement->used[GPRS] < GPR_ARGUMENTS) return in_unit(argument_gprs[placement->used[GPRS]++]);
    } else if (param->type != TYPE_F80 && placement->used[XMMS] < XMM_ARGUMENTS && !(is_variadic && size > XMM_SIZE)) {
        return in_unit(XMM0 + placement->used[XMMS]++);
    }
    return place_on_stack(s, placement, size, size);
}

void x86_place_arguments(const Selector *s, const Signature *signature, Placement *placement) {
    for (u32 i = 0; i < signature->count; i++) {
        const Param *param = &signature->params[i];
        /* The halves of an i128 stay together. */
        if (param->parts == 2 && param->type == TYPE_I64 && placement->used[GPRS] + 2 > GPR_ARGUMENTS) {
            placement->locations[i++] = place_on_stack(s, placement, WORD, 2 * (u64)WORD);
            placement->locations[i] = place_on_stack(s, placement, WORD, WORD);
        } else {
            placement->locations[i] = place_argument(s, param, i >= signature->fixed, placement);
        }
    }
}

/* An x86_fp80 gets no unit: it goes on the x87 stack. */
void x86_place_results(const Selector *s, const Signature *signature, Placement *placement) {
    static const u8 result_gprs[] = {RAX, RDX, RCX};
    for (u32 i = 0; i < placement->count; i++) {
        Type type = result_part(s, signature, i);
        placement->locations[i] = in_unit(type == TYPE_F80          ? NO_UNIT
                                          : x86_is_integer(s, type) ? result_gprs[placement->used[GPRS]++]
                                                                    : XMM0 + placement->used[XMMS]++);
    }
}

static bool is_extended(const Selector *s, Ref value, const Param *param) {
    return param->flags & (PARAM_ZEXT | PARAM_SEXT) && x86_is_integer(s, ir_type(s->fn, value)) &&
           ir_bits(s->fn, value) < 32;
}

Reg x86_pass_value(Selector *s, Ref value, const Param *param) {
    return is_extended(s, value, param) ? x86_extended(s, value, param->flags & PARAM_SEXT, 4)
                                        : select_use_here(s, value);
}

static void copy_by_string(Selector *s, Rm to, Ref from, u64 size) {
    Reg target = x86_gpr(s), source = select_use_here(s, from), count = x86_constant(s, size), spent = x86_gpr(s);
    x86_gpr(s), x86_gpr(s);
    EMIT_RM(s, x86(X86_LEA, 8), to, def(target));
    EMIT(s, x86(X86_REP_MOVSB, 0), use_in(target, RDI), use_in(source, RSI), use_in(count, RCX), def_in(spent, RDI),
         def_in(spent + 1, RSI), def_in(spent + 2, RCX));
}

static void copy_by_moves(Selector *s, Rm to, Rm from, u32 size) {
    static const Type pieces[] = {TYPE_I8, TYPE_I16, TYPE_I32, TYPE_I64, TYPE_F128};
    for (u32 done = 0, piece; done < size; done += piece) {
        u32 piece_log2 = log2_floor(MIN(size - done, (u32)XMM_SIZE));
        piece = 1U << piece_log2;
        Reg reg = select_temp(s, pieces[piece_log2]);
        x86_load(s, reg, pieces[piece_log2], displaced(from, (i32)done));
        EMIT_RM(s, x86(piece == XMM_SIZE ? X86_STORE_UPS : X86_STORE, piece), displaced(to, (i32)done), use(reg));
    }
}

void x86_store_argument(Selector *s, Ref value, const Param *param, i32 offset) {
    Rm place = anchored(ANCHOR_OUTGOING, 0, offset);
    if (param->flags & PARAM_BYVAL) {
        u64 size = (u64)ir_info(s->fn, param->pointee)->size.fixed;
        if (size > MAX_UNROLLED_COPY)
            copy_by_string(s, place, value, size);
        else
            copy_by_moves(s, place, x86_address(s, value), (u32)size);
    } else if (is_extended(s, value, param)) {
        EMIT_RM(s, x86(X86_STORE, 4), place, use(x86_pass_value(s, value, param)));
    } else {
        x86_store(s, value, place);
    }
}

void x86_load_argument(Selector *s, Reg reg, const Param *param, i32 offset) {
    Rm place = anchored(ANCHOR_INCOMING, 0, offset);
    if (param->flags & PARAM_BYVAL)
        EMIT_RM(s, x86(X86_LEA, 8), place, def(reg));
    else
        x86_load(s, reg, param->type, place);
    /* The caller's copy lasts, so it serves as the spill slot. */
    if (vec_last(&s->machine->insts).count == 1) vec_last(&s->machine->insts).flags |= MI_REPEATABLE;
}

static Rm register_save_area(Selector *s) {
    X86State *state = s->state;
    Size size = {GPR_SAVE_SIZE + XMM_SIZE * XMM_ARGUMENTS, 0};
    if (!state->register_save_slot) state->register_save_slot = 1 + mir_new_slot(s->machine, size, 4);
    return anchored(ANCHOR_SLOT, state->register_save_slot - 1, 0);
}

static void select_variadic_entry(Selector *s) {
    MOperand unnamed[GPR_ARGUMENTS + XMM_ARGUMENTS] = {0};
    i32 offsets[COUNT_OF(unnamed)];
    u32 count = 0;
    for (u32 i = s->parameters.used[GPRS]; i < GPR_ARGUMENTS; i++, count++) {
        unnamed[count] = def_in(x86_gpr(s), argument_gprs[i]);
        offsets[count] = (i32)(WORD * i);
    }
    for (u32 i = s->parameters.used[XMMS]; i < XMM_ARGUMENTS; i++, count++) {
        unnamed[count] = def_in(mir_new_reg(s->machine, CLASS_XMM), (Unit)(XMM0 + i));
        offsets[count] = (i32)(GPR_SAVE_SIZE + XMM_SIZE * i);
    }
    select_parameters(s, unnamed, count);
    for (u32 i = 0; i < count; i++) {
        MInst store = unnamed[i].unit < XMM0 ? x86(X86_STORE, WORD) : x86(X86_STORE_UPS, XMM_SIZE);
        EMIT_RM(s, store, displaced(register_save_area(s), offsets[i]), use(unnamed[i].reg));
    }
}

void x86_select_entry(Selector *s) {
    MFunction *machine = s->machine;
    machine->needs_frame_pointer |= machine->moves_stack || machine->outgoing_align > XMM_SIZE;
    machine->reserved.words[0] = 1 << RSP | machine->needs_frame_pointer << RBP;
    if (((X86State *)s->state)->register_save_slot)
        select_variadic_entry(s);
    else
        select_parameters(s, NULL, 0);
}

static void store_address(Selector *s, Rm to, Rm address) {
    Reg reg = x86_gpr(s);
    EMIT_RM(s, x86(X86_LEA, 8), address, def(reg));
    EMIT_RM(s, x86(X86_STORE, 8), to, use(reg));
}

void x86_select_va_start(Selector *s, Ref ref) {
    enum { GPR_OFFSET = 0, XMM_OFFSET = 4, OVERFLOW_AREA = 8, SAVE_AREA = 16 };
    const Placement *named = &s->parameters;
    Rm list = x86_address(s, select_inst(s, ref)->args[0]);
    select_emit_m(s, x86_imm(X86_STORE_IMM, 4, (i64)WORD * named->used[GPRS]), displaced(list, GPR_OFFSET));
    select_emit_m(s, x86_imm(X86_STORE_IMM, 4, GPR_SAVE_SIZE + XMM_SIZE * named->used[XMMS]),
                  displaced(list, XMM_OFFSET));
    store_address(s, displaced(list, OVERFLOW_AREA), anchored(ANCHOR_INCOMING, 0, (i32)named->stack_size));
    store_address(s, displaced(list, SAVE_AREA), register_save_area(s));
}

void x86_select_call(Selector *s, Ref ref) {
    Call call = call_begin(s, ref);
    MOperand own[2];
    u32 count = 0;
    if (call.signature->variadic) own[count++] = use_in(x86_constant(s, call.arguments.used[XMMS]), RAX);
    SymbolId callee = ir_callee(s->fn, ref);
    MInst inst = {.op = callee ? X86_CALL : X86_CALL_VALUE, .clobbers = CLOBBERS_CALL};
    if (callee) {
        inst.anchor = select_symbol(callee);
    } else {
        Reg target = select_use_here(s, ir_arg(s->fn, ref, 0));
        own[count++] = call.is_tail ? use_in(target, R11) : use(target);
    }
    call_finish(s, ref, &call, inst, own, count);
    for (u32 i = 0; i < call.results.count && !call.is_tail; i++) {
        if (call.results.locations[i].unit != NO_UNIT) continue;
        if (select_is_wanted(s, ref))
            x87_pop(s, select_def(s, ref) + i);
        else
            select_emit(s, x86(X86_FPOP, 0), NULL, 0);
    }
}

void x86_select_return(Selector *s, Ref ref) {
    const Signature *signature = ir_signature(s->fn->module, s->fn->signature);
    Placement results = place_results(s, signature);
    for (u32 i = results.count; i--;)
        if (results.locations[i].unit == NO_UNIT) x87_push(s, ir_arg(s->fn, ref, i));
    select_return(s, ref, &results, x86(X86_RET, 0));
    for (u32 i = 0; i < MIN(signature->count, 2U) && !results.count; i++)
        if (signature->params[i].flags & PARAM_SRET) select_add_operand(s, use_in(select_use(s, ir_param(i)), RAX));
}
