/* Before legalization: has every call inlined, refuses what the GPU cannot do, and gives the arguments their uniforms.
 * Afterwards a parameter that is still used is a scalar, which the selector finds by its index. */
#include "base/bitset.h"
#include "target/agx/hooks.h"
#include "target/agx/program.h"

/* What a call does while threads are masked is not known, so only kernels are compiled. */
void agx_adopt(Job *job) {
    for (SymbolId id = 1; id < job->module->symbols.count; id++) {
        Symbol *symbol = ir_symbol(job->module, id);
        if (!symbol->body) continue;
        symbol->flags = (symbol->flags | FN_ALWAYS_INLINE) & ~(u32)(FN_NO_INLINE | FN_NO_OPTIMIZE);
        if (!(symbol->flags & FN_KERNEL)) {
            symbol->linkage = LINKAGE_INTERNAL;
            symbol->visibility = VISIBILITY_DEFAULT;
            symbol->comdat = (Str){0};
        }
        vec_each (inst, &symbol->body->insts)
            if (inst->op == OP_CALL) inst->flags &= (u16)~FN_NO_INLINE, inst->tail = TAIL_UNKNOWN;
    }
}

/* Refusals. */

static bool calls_itself(Job *job, SymbolId start) {
    u64 *seen = bitset_new(&job->scratch, job->module->symbols.count);
    U32Vec pending = {0};
    vec_push(&job->scratch, &pending, start);
    while (pending.count) {
        const Function *fn = ir_symbol(job->module, vec_pop(&pending))->body;
        for (Ref ref = 1; fn && ref < fn->insts.count; ref++) {
            SymbolId callee = ir_op(fn, ref) == OP_CALL ? ir_callee(fn, ref) : 0;
            if (callee && bitset_insert(seen, callee)) vec_push(&job->scratch, &pending, callee);
        }
    }
    return bitset_has(seen, start);
}

static Loc place_of(const Function *fn, const Inst *inst) { return inst->loc ? inst->loc : ir_own_symbol(fn)->loc; }

static _Noreturn void refuse_call(Job *job, Ref call) {
    SymbolId id = ir_callee(job->fn, call);
    Loc loc = place_of(job->fn, ir_inst(job->fn, call));
    if (!id) ir_fail(job->module, STATUS_UNSUPPORTED, loc, "an indirect call is not supported: agx inlines every call");
    const Symbol *callee = ir_symbol(job->module, id);
    const char *reason = is_nvvm_name(callee->name) ? "is only for NVIDIA's GPUs, not for agx"
                         : !callee->body            ? "is not defined, and agx kernels are not linked"
                         : calls_itself(job, id)
                             ? "is recursive, and recursion is not supported: agx inlines every call"
                             : "cannot be inlined, and agx inlines every call";
    ir_fail(job->module, STATUS_UNSUPPORTED, loc, "'%s' %s", callee->name.data, reason);
}

static void require_short_float(Job *job, const Inst *inst, Type type) {
    const TypeInfo *info = ir_info(job->fn, type);
    if (info->lane_kind != KIND_FLOAT || info->bits <= 32) return;
    ir_fail(job->module, STATUS_UNSUPPORTED, place_of(job->fn, inst),
            "'%s' of type %s is not supported: agx computes only in half and float", op_name(inst->op),
            type_name(&job->module->types, type, &job->scratch));
}

/* A `double` can still be moved about. */
static void refuse_unsupported(Job *job) {
    const Function *fn = job->fn;
    for (Ref ref = 1; ref < fn->insts.count; ref++) {
        const Inst *inst = ir_inst(fn, ref);
        Op op = inst->op;
        if (op == OP_CALL) refuse_call(job, ref);
        bool computes = (op >= OP_FADD && op <= OP_FCMP) || (op >= OP_FPTRUNC && op <= OP_SITOFP) || op == OP_REDUCE ||
                        op == OP_REDUCE_IN_ORDER || op == OP_ATOMIC_RMW;
        if (!computes) continue;
        require_short_float(job, inst, inst->type);
        require_short_float(job, inst, ir_type(fn, inst->args[0]));
    }
}

/* Arguments. */

static void lay_out_arguments(Job *job, Kernel *kernel, Signature signature) {
    const Symbol *symbol = ir_own_symbol(job->fn);
    for (u32 i = 0; i < signature.count; i++) {
        const Param *param = &signature.params[i];
        bool is_copied = param->flags & PARAM_BYVAL;
        const TypeInfo *info = ir_info(job->fn, is_copied ? param->pointee : param->type);
        u64 alignment = MAX(info->align, is_copied ? (u64)1 << MIN(param->align_log2, 3) : 1);
        u32 offset = agx_add_uniforms(kernel, (u64)info->size.fixed, MIN(alignment, sizeof(u64)));
        if (offset == AGX_NO_OFFSET)
            ir_fail(job->module, STATUS_UNSUPPORTED, symbol->loc,
                    "the arguments of '%s' take more than the %u bytes of uniforms that agx has", symbol->name.data,
                    2 * AGX_UNIFORM_HALVES);
        vec_push(kernel->code.arena, &kernel->arguments, offset);
        vec_push(kernel->code.arena, &kernel->arguments, (u32)info->size.fixed);
    }
}

static Ref uniform_at(Function *fn, u64 offset) {
    return ir_const(fn, type_pointer(&fn->module->types, AGX_SPACE_UNIFORM), offset);
}

static u32 alignment_at(u64 offset) { return MIN(trailing_zeros(offset), 3U); }

/* A pointer to a known byte of a `byval` parameter. */
typedef struct Within {
    Ref param;
    u64 offset;
} Within;

static bool reads_within(const Function *fn, const Kernel *kernel, const Inst *load, Within at) {
    u64 size = kernel->arguments.items[2 * (at.param - 1) + 1];
    return load->op == OP_LOAD && at.offset < size &&
           (u64)type_store_size(ir_info(fn, load->type)).fixed <= size - at.offset;
}

/* Returns, by parameter, whether it needs a copy on the stack. The others are read where they lie. */
static const bool *read_in_place(Job *job, const Kernel *kernel, Signature signature) {
    Function *fn = job->fn;
    Within *within = arena_zeroed(&job->scratch, Within, fn->insts.count);
    bool *needs_copy = arena_zeroed(&job->scratch, bool, signature.count + 1);
    for (u32 i = 0; i < signature.count; i++)
        if (signature.params[i].flags & PARAM_BYVAL) within[ir_param(i)].param = ir_param(i);
    Blocks order = ir_reverse_postorder(fn, &job->scratch);
    for (u32 i = 0; i < order.count; i++)
        ir_each_inst (ref, fn, order.items[i]) {
            const Inst *inst = ir_inst(fn, ref);
            bool steps = inst->op == OP_PTRADD && ir_is_const(fn, inst->args[1]);
            if (steps || inst->op == OP_SPACE_CAST) within[ref] = within[inst->args[0]];
            if (steps) within[ref].offset += ir_const_bits(fn, inst->args[1]);
        }
    U32Vec loads = {0};
    for (Ref ref = 1; ref < fn->insts.count; ref++) {
        const Inst *inst = ir_inst(fn, ref);
        if (!inst->block || within[ref].param) continue;
        ir_each_operand (operand, fn, inst) {
            if (!within[*operand].param) continue;
            if (reads_within(fn, kernel, inst, within[*operand]))
                vec_push(&job->scratch, &loads, ref);
            else
                needs_copy[within[*operand].param] = true;
        }
    }
    vec_each (load, &loads) {
        Within at = within[ir_arg(fn, *load, 0)];
        if (needs_copy[at.param]) continue;
        u64 offset = kernel->arguments.items[2 * (at.param - 1)] + at.offset;
        ir_set_arg(fn, *load, 0, uniform_at(fn, offset));
        ir_inst(fn, *load)->align_log2 = (u8)alignment_at(offset);
    }
    return needs_copy;
}

static Ref copy_to_stack(Builder *b, const Param *param, u32 offset, u32 size) {
    Function *fn = b->fn;
    u32 align_log2 = MAX(MAX(param->align_log2, log2_floor(ir_info(fn, param->pointee)->align)), 2U);
    Ref slot = ir_new_slot(fn, (Size){(i64)align_up(size, 2), 0}, align_log2);
    Ref local = ir_cast(b, OP_SPACE_CAST, slot, type_pointer(&fn->module->types, SPACE_LOCAL));
    for (u32 done = 0, step; done < size; done += step) {
        step = offset % 4 == 0 && size - done >= 4 ? 4 : 2;
        Ref piece = ir_load(b, step == 4 ? TYPE_I32 : TYPE_I16, uniform_at(fn, offset + done), step / 2);
        ir_store(b, ir_offset(b, local, (Size){done, 0}, 0), piece, step / 2);
    }
    return slot;
}

static bool is_legal_scalar(const Function *fn, Type type) {
    return type <= TYPE_I64 || type == TYPE_F16 || type == TYPE_F32 || ir_info(fn, type)->kind == KIND_POINTER;
}

/* A parameter that legalization would split becomes an unused byte, so that the others keep their indices. */
static void lower_arguments(Job *job, const Kernel *kernel, Signature signature) {
    Function *fn = job->fn;
    const bool *needs_copy = read_in_place(job, kernel, signature);
    Ref *values = arena_zeroed(&job->scratch, Ref, signature.count + 1);
    Param *params = arena_zeroed(&job->scratch, Param, signature.count + 1);
    Builder b = ir_builder_before(fn, ir_block(fn, ENTRY_BLOCK)->first);
    for (u32 i = 0; i < signature.count; i++) {
        u32 offset = kernel->arguments.items[2 * i], size = kernel->arguments.items[2 * i + 1];
        Type type = params[i].type = signature.params[i].type;
        if (needs_copy[ir_param(i)]) values[ir_param(i)] = copy_to_stack(&b, &signature.params[i], offset, size);
        if (is_legal_scalar(fn, type)) continue;
        values[ir_param(i)] = ir_load(&b, type, uniform_at(fn, offset), alignment_at(offset));
        params[i].type = ir_inst(fn, ir_param(i))->type = TYPE_I8;
    }
    ir_substitute_parameters(fn, values);
    signature.params = params;
    fn->signature = ir_intern_signature(job->module, signature);
}

Changed agx_lower(Job *job) {
    Signature signature = *ir_signature(job->module, job->fn->signature);
    refuse_unsupported(job);
    Kernel *kernel = agx_add_kernel(job);
    lay_out_arguments(job, kernel, signature);
    lower_arguments(job, kernel, signature);
    return CHANGED_CODE;
}
