/* Vectors in calls. The first mask goes in v0, and any other vector in the first free group from v8 to v23. */
#include "target/riscv/vector.h"

enum { ARGUMENT_VECTORS = 16 };

/* `taken` has a bit per unit from V8. */
static Unit claim(u64 *taken, const TypeInfo *vector, u32 fields) {
    u32 each = rvv_registers(vector), count = each * fields, first = V0 - V8;
    if (vector->bits > 1 || fields > 1 || *taken >> first & 1) {
        for (first = 0; first + count <= ARGUMENT_VECTORS && *taken & low_mask(count) << first;) first += each;
        if (first + count > ARGUMENT_VECTORS) return NO_UNIT;
    }
    *taken |= low_mask(count) << first;
    return (Unit)(V8 + first);
}

bool rvv_takes_scalable(u64 *taken, const TypeInfo *vector, u32 fields) {
    return claim(taken, vector, fields) != NO_UNIT;
}

/* Scalable ones come first, since legalization has counted on those registers. A fixed one may get none. */
void rvv_place(const Selector *s, const Param *params, u32 count, Location *locations) {
    u64 taken = 0;
    for (u32 round = 0; round < 2; round++)
        for (u32 i = 0, fields; i < count; i += fields) {
            const TypeInfo *info = ir_info(s->fn, params[i].type);
            fields = info->scalable ? MAX(params[i].parts, 1) : 1;
            if (info->kind != KIND_VECTOR || info->scalable == round) continue;
            Unit first = claim(&taken, info, fields);
            for (u32 field = 0; field < fields; field++)
                locations[i + field] = in_unit(first + field * rvv_registers(info));
        }
}

static bool passes_scalable(const Function *fn, const Signature *signature) {
    for (u32 i = 0; i < signature->count; i++)
        if (ir_info(fn, signature->params[i].type)->scalable) return true;
    return ir_info(fn, signature->result.type)->scalable;
}

bool rv_keeps_vectors(const Function *fn, SignatureId id) {
    const Signature *signature = ir_signature(fn->module, id);
    return signature->convention == CONVENTION_VECTOR || passes_scalable(fn, signature);
}

/* LLVM's code keeps them only if the convention is named, so only our own is trusted without that. */
bool rv_call_keeps_vectors(const Function *fn, Ref call) {
    SymbolId callee = ir_callee(fn, call);
    const Signature *signature = ir_signature(fn->module, ir_inst(fn, call)->signature);
    if (signature->convention == CONVENTION_VECTOR) return true;
    return callee && symbol_is_private(ir_symbol(fn->module, callee)) && passes_scalable(fn, signature);
}

static bool has_vector_operand(const MFunction *machine, const MInst *inst) {
    mir_each_operand (operand, machine, inst)
        if (operand->reg && operand->unit >= V8) return true;
    return false;
}

/* Lazy binding would lose what is in vector registers, unless the symbol says so. */
static void mark_variant_calling(Job *job) {
    Image *image = job->symbols->image;
    bool is_own = job->machine->callee_saved.words[1];
    vec_each (inst, &job->machine->insts) {
        if (inst->op == MOP_ENTRY || inst->op == RV_RETURN) is_own |= has_vector_operand(job->machine, inst);
        if (inst->op == RV_CALL && (inst->clobbers == CLOBBERS_VECTOR_CALL || has_vector_operand(job->machine, inst)))
            image_symbol(image, inst->anchor)->has_variant_calling = true;
    }
    ImageSymbolId own = symbol_map_get(job->symbols, job->fn->symbol);
    image_symbol(image, own)->has_variant_calling |= is_own;
}

void rvv_after_allocation(Job *job) {
    if (!(job->machine->reserved.words[0] >> VECTOR_SCRATCH & 1)) return;
    mark_variant_calling(job);
    rvv_insert_configurations(job);
}
