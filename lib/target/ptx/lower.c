/* Before legalization: calls get the operands that PTX passes, and parameters that are only read stay where they are.
 *
 * Legalization flattens a call's signature, but PTX declares the original. So its number rides along as a new first
 * argument, for call.c to find. */
#include "target/ptx/ptx.h"

enum { MOST_WORDS_IN_FLIGHT = 16 };

static u8 align_log2_of(const Function *fn, Type type) { return (u8)log2_floor(ir_info(fn, type)->align); }

static Ref load_copy(Builder *b, const Param *param, Ref pointer) {
    Type words = ptx_words_of(b->fn->module, param, b->loc);
    return ir_load(b, words, pointer, param->align_log2);
}

/* Side by side, each at its own alignment, as vprintf and va_arg expect them. */
static Ref pack_variadic_arguments(Builder *b, Ref call, const Signature *signature, Arena *arena) {
    Function *fn = b->fn;
    u64 *offsets = arena_array(arena, u64, signature->count), size = 0;
    u32 align_log2 = 3;
    for (u32 i = signature->fixed; i < signature->count; i++) {
        const Param *param = &signature->params[i];
        Type type = param->flags & PARAM_BYVAL ? param->pointee : param->type;
        align_log2 = MAX(align_log2, align_log2_of(fn, type));
        offsets[i] = align_up(size, ir_info(fn, type)->align);
        size = offsets[i] + (u64)ir_info(fn, type)->size.fixed;
    }
    if (!size) return ir_const(fn, TYPE_PTR, 0);
    Ref slot = ir_new_slot(fn, (Size){(i64)size, 0}, align_log2);
    for (u32 i = signature->fixed; i < signature->count; i++) {
        const Param *param = &signature->params[i];
        Size offset = {(i64)offsets[i], 0};
        Ref value = ir_arg(fn, call, i + 1);
        if (param->flags & PARAM_BYVAL) value = load_copy(b, param, value);
        ir_store(b, ir_offset(b, slot, offset, 0), value, align_log2_at(align_log2, offset));
    }
    return slot;
}

static bool calls_printf(const Function *fn, Ref call) {
    const Symbol *callee = ir_callee(fn, call) ? ir_symbol(fn->module, ir_callee(fn, call)) : NULL;
    const Signature *signature = ir_signature(fn->module, ir_inst(fn, call)->signature);
    return callee && !callee->defined && str_equal(callee->name, STR("printf")) && signature->variadic &&
           signature->fixed == 1;
}

static void lower_call(Job *job, Ref call) {
    Function *fn = job->fn;
    Module *module = job->module;
    Builder b = ir_builder_before(fn, call);
    Signature old = *ir_signature(module, ir_inst(fn, call)->signature);
    if (ir_inst(fn, call)->tail == TAIL_REQUIRED)
        ir_fail(module, STATUS_UNSUPPORTED, b.loc, "PTX has no tail calls, so it cannot promise 'musttail'");
    u32 fixed = old.variadic ? old.fixed : old.count, count = fixed + old.variadic;
    Param *params = arena_zeroed(&job->scratch, Param, count + 1);
    Ref *operands = arena_array(&job->scratch, Ref, count + 2);
    params[0].type = TYPE_I32;
    operands[0] = ir_arg(fn, call, 0);
    for (u32 i = 0; i < fixed; i++) params[i + 1] = old.params[i], operands[i + 2] = ir_arg(fn, call, i + 1);
    if (old.variadic)
        params[count].type = TYPE_PTR, operands[count + 1] = pack_variadic_arguments(&b, call, &old, &job->scratch);

    SignatureId declared =
        ir_intern_signature(module, (Signature){old.result, params + 1, .count = count, .fixed = count});
    operands[1] = ir_const(fn, TYPE_I32, declared);
    if (calls_printf(fn, call))
        operands[0] = ir_symbol_address(fn, ir_runtime_function(module, STR("vprintf"), declared));
    for (u32 i = 1; i <= fixed; i++) {
        if (!(params[i].flags & PARAM_BYVAL)) continue;
        operands[i + 1] = load_copy(&b, &params[i], operands[i + 1]);
        params[i] = (Param){.type = ir_type(fn, operands[i + 1])};
    }
    Inst *inst = ir_inst(fn, call);
    inst->signature =
        ir_intern_signature(module, (Signature){old.result, params, .count = count + 1, .fixed = count + 1});
    inst->tail = TAIL_NEVER;
    ir_set_operands(fn, inst, operands, count + 2);
}

/* All the loads come first, so that they and the stores can become vectors. */
static void lower_short_copy(Function *fn, Ref ref) {
    Inst copy = *ir_inst(fn, ref);
    if (!ir_is_const(fn, copy.args[2]) || copy.flags & FLAG_VOLATILE) return;
    u64 size = ir_const_bits(fn, copy.args[2]);
    u32 word_log2 = MIN(MIN(copy.align_log2, 2U), trailing_zeros(size));
    if (size >> word_log2 > MOST_WORDS_IN_FLIGHT) return;
    Types *types = &fn->module->types;
    Builder b = ir_builder_before(fn, ref);
    Ref words = ir_load(&b, type_array(types, type_int(types, 8U << word_log2), size >> word_log2), copy.args[1],
                        copy.align_log2);
    ir_store(&b, copy.args[0], words, copy.align_log2);
    ir_remove(fn, ref);
}

/* Parameters with PARAM_BYVAL. */

static bool is_kernel(const Function *fn) { return ir_own_symbol(fn)->flags & FN_KERNEL; }

/* Only a kernel's parameters have addresses to compute with. */
static bool stays_in_parameter(const Function *fn, const Inst *inst) {
    if (inst->op != OP_PTRADD) return inst->op == OP_SPACE_CAST;
    return is_kernel(fn) || (ir_is_const(fn, inst->args[1]) && fits_unsigned(ir_const_bits(fn, inst->args[1]), 16));
}

/* `roots` gives by Ref the parameter that a pointer leads into. */
static bool *find_escapes(Job *job, Blocks order, Ref *roots) {
    const Function *fn = job->fn;
    bool *escapes = arena_zeroed(&job->scratch, bool, fn->insts.count);
    for (u32 i = 0; i < order.count; i++)
        ir_each_inst (ref, fn, order.items[i])
            if (stays_in_parameter(fn, ir_inst(fn, ref))) roots[ref] = roots[ir_arg(fn, ref, 0)];
    vec_each (inst, &fn->insts) {
        if (!inst->block || inst->op == OP_LOAD || stays_in_parameter(fn, inst)) continue;
        ir_each_operand (operand, fn, inst) escapes[roots[*operand]] = true;
    }
    return escapes;
}

/* A device function's parameter that escapes needs no copy, since ptxas makes one when its address is taken. */
static void place_copies(Job *job) {
    Function *fn = job->fn;
    Signature signature = *ir_signature(job->module, fn->signature);
    Ref *roots = arena_zeroed(&job->scratch, Ref, fn->insts.count), count = fn->insts.count;
    for (u32 i = 0; i < signature.count; i++)
        if (signature.params[i].flags & PARAM_BYVAL) roots[ir_param(i)] = ir_param(i);
    const bool *escapes = find_escapes(job, ir_reverse_postorder(fn, &job->scratch), roots);
    Type pointer = type_pointer(&job->module->types, SPACE_PARAM);
    Ref *homes = arena_zeroed(&job->scratch, Ref, signature.count + 1);
    Builder b = ir_builder_before(fn, ir_block(fn, ENTRY_BLOCK)->first);
    for (Ref param = ir_param(0); param < ir_param(signature.count); param++) {
        if (!roots[param] || (escapes[param] && !is_kernel(fn))) continue;
        homes[param] = ir_cast(&b, OP_SPACE_CAST, param, pointer);
        if (!escapes[param]) continue;
        const Param *declared = &signature.params[ir_inst(fn, param)->index];
        Size size = ir_info(fn, declared->pointee)->size;
        Ref slot = ir_new_slot(fn, size, MAX(declared->align_log2, align_log2_of(fn, declared->pointee)));
        ir_insert(&b, &(Inst){.op = OP_MEMCPY,
                              .align_log2 = declared->align_log2,
                              .type = TYPE_VOID,
                              .args = {slot, homes[param], ir_size(&b, size)}});
        homes[param] = slot;
    }
    for (Ref ref = 1; ref < count; ref++) {
        Inst *inst = ir_inst(fn, ref);
        if (!inst->block) continue;
        ir_each_operand (operand, fn, inst)
            if (*operand <= signature.count && homes[*operand]) *operand = homes[*operand];
        if (!roots[ref] || escapes[roots[ref]]) continue;
        inst->type = pointer;
        if (inst->op == OP_SPACE_CAST) ir_replace(fn, ref, inst->args[0]);
    }
}

Changed ptx_lower(Job *job) {
    Function *fn = job->fn;
    for (Ref ref = 1, count = fn->insts.count; ref < count; ref++) {
        if (ir_op(fn, ref) == OP_CALL) lower_call(job, ref);
        if (ir_op(fn, ref) == OP_MEMCPY || ir_op(fn, ref) == OP_MEMMOVE) lower_short_copy(fn, ref);
    }
    const Signature *signature = ir_signature(job->module, fn->signature);
    bool has_copies = false;
    for (u32 i = 0; i < signature->count; i++) has_copies |= signature->params[i].flags & PARAM_BYVAL;
    if (has_copies) place_copies(job);
    return CHANGED_CODE;
}
