/* AAPCS64, for signatures that a front end has already lowered. */
#include "target/aarch64/emit.h"
#include "target/aarch64/select.h"

enum { GPRS, VECTORS, PREDICATES }; /* in `Placement.used` */
enum { WORD = 8, QUAD = 16, ARGUMENT_REGISTERS = 8, PREDICATE_ARGUMENTS = 4 };
enum { GPR_SAVE_SIZE = WORD * ARGUMENT_REGISTERS, SAVE_SIZE = GPR_SAVE_SIZE + QUAD * ARGUMENT_REGISTERS };
enum { TAIL_CALLEE = 9, STATIC_CHAIN = 15 };

static const u8 first_units[] = {[GPRS] = X0, [VECTORS] = V0, [PREDICATES] = P0};

bool a64_is_sve_signature(const Function *fn, SignatureId id) {
    const Signature *signature = ir_signature(fn->module, id);
    for (u32 i = 0; i < signature->count; i++)
        if (ir_info(fn, signature->params[i].type)->scalable) return true;
    return ir_info(fn, signature->result.type)->scalable;
}

/* A jump to an ordinary function would lose the registers that an SVE function must keep. */
void a64_forbid_tail_calls(Function *fn) {
    if (!a64_is_sve_signature(fn, fn->signature)) return;
    vec_each (inst, &fn->insts) {
        if (inst->op != OP_CALL || a64_is_sve_signature(fn, inst->signature)) continue;
        if (inst->tail == TAIL_REQUIRED)
            ir_fail(fn->module, STATUS_UNSUPPORTED, inst->loc,
                    "this must be a tail call, but the callee does not keep the SVE registers that its caller must");
        inst->tail = TAIL_NEVER;
    }
}

static u32 bank_of(const Selector *s, Type type) {
    u32 class = a64_class_of(s, type);
    return class == CLASS_GPR ? GPRS : class == CLASS_P ? PREDICATES : VECTORS;
}

/* Places the `count` parts of one argument, which go all in registers or all on the stack. */
static void place_parts(const Selector *s, const Param *param, u32 count, Location *locations, Placement *placement) {
    const TypeInfo *info = ir_info(s->fn, param->type);
    u32 bank = bank_of(s, param->type), *used = &placement->used[bank];
    bool is_aligned = param->flags & PARAM_STACK_ALIGN_16 || info->size.fixed == QUAD ||
                      (count > 1 && (u64)1 << param->align_log2 >= QUAD);
    if (bank == GPRS && is_aligned) *used += *used % 2;
    if (*used + count <= (bank == PREDICATES ? PREDICATE_ARGUMENTS : ARGUMENT_REGISTERS)) {
        for (u32 i = 0; i < count; i++) locations[i] = in_unit(first_units[bank] + (*used)++);
        return;
    }
    if (info->scalable)
        ir_fail(s->fn->module, STATUS_UNSUPPORTED, s->loc ? s->loc : ir_own_symbol(s->fn)->loc,
                "no register is left for a scalable argument");
    *used = ARGUMENT_REGISTERS;
    Location first =
        place_on_stack(s, placement, align_up((u64)info->size.fixed * count, WORD), is_aligned ? QUAD : WORD);
    for (u32 i = 0; i < count; i++, first.offset += (i32)info->size.fixed) locations[i] = first;
}

/* An array of narrow integers is no C type; as in LLVM, each takes a word. */
static u32 parts_together(const Selector *s, const Param *param) {
    if (param->parts < 2 || (bank_of(s, param->type) == GPRS && ir_info(s->fn, param->type)->bits < 64)) return 1;
    for (u32 i = 1; i < param->parts; i++)
        if (param[i].type != param->type) return 1;
    return param->parts;
}

void a64_place_arguments(const Selector *s, const Signature *signature, Placement *placement) {
    bool has_result_address = false;
    for (u32 i = 0, count; i < signature->count; i += count) {
        const Param *param = &signature->params[i];
        count = parts_together(s, param);
        if (param->flags & PARAM_BYVAL) {
            const TypeInfo *info = ir_info(s->fn, param->pointee);
            u64 alignment = param->align_log2 ? (u64)1 << param->align_log2 : info->align;
            placement->locations[i] = place_on_stack(s, placement, align_up((u64)MAX(info->size.fixed, 1), WORD),
                                                     alignment > WORD ? QUAD : WORD);
        } else if (param->flags & PARAM_SRET && !has_result_address) {
            placement->locations[i] = in_unit(X8);
            has_result_address = true;
        } else if (param->flags & PARAM_NEST) {
            placement->locations[i] = in_unit(STATIC_CHAIN);
        } else {
            place_parts(s, param, count, &placement->locations[i], placement);
        }
    }
}

void a64_place_results(const Selector *s, const Signature *signature, Placement *placement) {
    for (u32 i = 0; i < placement->count; i++) {
        u32 bank = bank_of(s, result_part(s, signature, i));
        if (placement->used[bank] == (bank == PREDICATES ? PREDICATE_ARGUMENTS : ARGUMENT_REGISTERS))
            ir_fail(s->fn->module, STATUS_UNSUPPORTED, s->loc ? s->loc : ir_own_symbol(s->fn)->loc,
                    "a scalable result may have at most 8 vectors and 4 predicates");
        placement->locations[i] = in_unit(first_units[bank] + placement->used[bank]++);
    }
}

/* The convention has no i1; a C function takes it for a byte that is 0 or 1. */
static bool is_extended(const Selector *s, Ref value, const Param *param) {
    Type type = ir_type(s->fn, value);
    return type == TYPE_I1 ||
           (param->flags & (PARAM_ZEXT | PARAM_SEXT) && a64_is_integer(s, type) && ir_bits(s->fn, value) < 32);
}

Reg a64_pass_value(Selector *s, Ref value, const Param *param) {
    return is_extended(s, value, param) ? a64_extended(s, value, param->flags & PARAM_SEXT, 4)
                                        : select_use_here(s, value);
}

void a64_store_argument(Selector *s, Ref value, const Param *param, i32 offset) {
    Rm place = anchored(ANCHOR_OUTGOING, 0, offset);
    if (param->flags & PARAM_BYVAL) {
        i64 size = ir_info(s->fn, param->pointee)->size.fixed;
        Reg source = select_use(s, value);
        if (size) EMIT_RM(s, a64_imm(A64_COPY_BYTES, 1, size), place, early(def(a64_gpr(s))), use(source));
    } else if (is_extended(s, value, param)) {
        a64_access(s, a64(A64_STR, 4), use(a64_pass_value(s, value, param)), (Address){.rm = place});
    } else {
        a64_store(s, value, place);
    }
}

void a64_load_argument(Selector *s, Reg reg, const Param *param, i32 offset) {
    Rm place = anchored(ANCHOR_INCOMING, 0, offset);
    if (param->flags & PARAM_BYVAL)
        EMIT_RM(s, a64(A64_ADDRESS, WORD), place, def(reg));
    else
        a64_load(s, reg, param->type, place);
    /* The caller's copy lasts, so it serves as the spill slot. */
    vec_last(&s->machine->insts).flags |= MI_REPEATABLE;
}

static Rm register_save_area(Selector *s, u32 offset) {
    A64State *state = s->state;
    if (!state->register_save_slot) state->register_save_slot = 1 + mir_new_slot(s->machine, (Size){SAVE_SIZE, 0}, 4);
    return anchored(ANCHOR_SLOT, state->register_save_slot - 1, (i32)offset);
}

static void select_variadic_entry(Selector *s) {
    MOperand unnamed[2 * ARGUMENT_REGISTERS] = {0};
    u32 count = 0;
    for (u32 i = s->parameters.used[GPRS]; i < ARGUMENT_REGISTERS; i++)
        unnamed[count++] = def_in(a64_gpr(s), (Unit)(X0 + i));
    for (u32 i = s->parameters.used[VECTORS]; i < ARGUMENT_REGISTERS; i++)
        unnamed[count++] = def_in(mir_new_reg(s->machine, CLASS_Q), (Unit)(V0 + i));
    select_parameters(s, unnamed, count);
    for (u32 i = 0; i < count; i++) {
        u32 unit = unnamed[i].unit;
        Rm place = register_save_area(s, unit < V0 ? WORD * unit : GPR_SAVE_SIZE + QUAD * (unit - V0));
        EMIT_RM(s, unit < V0 ? a64(A64_STR, WORD) : a64(A64_STR_F, QUAD), place, use(unnamed[i].reg));
    }
}

void a64_select_entry(Selector *s) {
    s->machine->reserved.words[0] = 1U << SCRATCH | 1U << SCRATCH2 | 1U << X18 | 1U << FP | 1U << SP;
    if (((A64State *)s->state)->register_save_slot)
        select_variadic_entry(s);
    else
        select_parameters(s, NULL, 0);
}

void a64_select_va_start(Selector *s, Ref ref) {
    const Placement *named = &s->parameters;
    Reg list = select_use(s, a64_arg(s, ref, 0));
    const Rm areas[] = {anchored(ANCHOR_INCOMING, 0, (i32)named->stack_size), register_save_area(s, GPR_SAVE_SIZE),
                        register_save_area(s, SAVE_SIZE)};
    for (i32 i = 0; i < (i32)COUNT_OF(areas); i++) {
        Reg address = a64_gpr(s);
        EMIT_RM(s, a64(A64_ADDRESS, WORD), areas[i], def(address));
        EMIT_RM(s, a64(A64_STR, WORD), based(list, WORD * i), use(address));
    }
    /* The unused registers lie at negative offsets from the ends of their areas. */
    u32 gprs = WORD * (named->used[GPRS] - ARGUMENT_REGISTERS),
        vectors = QUAD * (named->used[VECTORS] - ARGUMENT_REGISTERS);
    Reg offsets = a64_constant(s, (u64)vectors << 32 | gprs);
    EMIT_RM(s, a64(A64_STR, WORD), based(list, 3 * WORD), use(offsets));
}

void a64_select_call(Selector *s, Ref ref) {
    Call call = call_begin(s, ref);
    SymbolId callee = ir_callee(s->fn, ref);
    bool keeps_more = cpu_has(s->cpu, HAS_SVE) && a64_is_sve_signature(s->fn, select_inst(s, ref)->signature);
    MInst inst = a64_with(callee ? A64_CALL : A64_CALL_VALUE, 8, keeps_more, 0);
    /* An unwinder restores only what the base convention keeps. */
    inst.clobbers =
        keeps_more && ir_op(s->fn, ir_terminator(s->fn, s->block)) != OP_INVOKE ? CLOBBERS_SVE_CALL : CLOBBERS_CALL;
    MOperand target = {0};
    if (callee) {
        inst.anchor = select_symbol(callee);
    } else {
        Reg address = select_use_here(s, ir_arg(s->fn, ref, 0));
        target = call.is_tail ? use_in(address, TAIL_CALLEE) : use(address);
    }
    call_finish(s, ref, &call, inst, &target, !callee);
}
