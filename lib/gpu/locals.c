/* A variable of SPACE_LOCAL is a slot of the kernel, into which `gpu_adopt_module` had all its users inlined. */
#include "gpu/gpu.h"

static void initialize(Builder *b, Ref slot, const Symbol *variable, u64 size) {
    Function *fn = b->fn;
    const Initializer *data = &variable->initializer;
    if (!variable->defined || data->addresses.count)
        ir_fail(fn->module, STATUS_UNSUPPORTED, variable->loc,
                "@%s is in local memory, so it must be defined here, and with no address in it", variable->name.data);
    ir_insert(b, &(Inst){.op = OP_MEMSET,
                         .align_log2 = variable->align_log2,
                         .type = TYPE_VOID,
                         .args = {slot, ir_const(fn, TYPE_I8, 0), ir_const(fn, TYPE_I64, size)}});
    for (u64 i = 0; i < data->length; i++)
        if (data->bytes[i])
            ir_store(b, ir_offset(b, slot, (Size){(i64)i, 0}, 0), ir_const(fn, TYPE_I8, data->bytes[i]), 0);
}

/* Such a callee has no code of its own. */
static void refuse_if_left_over(const Function *fn, Ref call) {
    const Symbol *callee = ir_callee(fn, call) ? ir_symbol(fn->module, ir_callee(fn, call)) : NULL;
    if (callee && callee->linkage == LINKAGE_AVAILABLE_EXTERNALLY && callee->body && callee->flags & FN_ALWAYS_INLINE)
        ir_fail(fn->module, STATUS_UNSUPPORTED, ir_inst(fn, call)->loc,
                "@%s could not be inlined, as a function that uses a variable in local memory must be",
                callee->name.data);
}

Changed gpu_place_local_variables(Job *job) {
    Function *fn = job->fn;
    Changed changed = CHANGED_NOTHING;
    for (Ref ref = 1, count = fn->insts.count; ref < count; ref++) {
        Inst inst = *ir_inst(fn, ref);
        if (inst.op == OP_CALL) refuse_if_left_over(fn, ref);
        const Symbol *variable = inst.op == OP_SYMBOL ? ir_symbol(job->module, inst.symbol) : NULL;
        if (!variable || variable->address_space != SPACE_LOCAL) continue;
        Builder b = ir_builder_before(fn, ir_block(fn, ENTRY_BLOCK)->first);
        Size size = ir_info(fn, variable->type)->size;
        Ref slot = ir_new_slot(fn, size, variable->align_log2);
        initialize(&b, slot, variable, (u64)size.fixed);
        ir_replace(fn, ref, ir_cast(&b, OP_SPACE_CAST, slot, inst.type));
        changed = CHANGED_CODE;
    }
    return changed;
}
