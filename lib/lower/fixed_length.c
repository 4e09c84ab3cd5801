/* Lets code for scalable vectors run on a CPU that has none, with a vscale of 1.
 *
 *     {<vscale x 4 x i32>, <vscale x 4 x i32>}  becomes  {<4 x i32>, <4 x i32>}
 */
#include "lower/vector.h"

static bool cpu_scales(Lowering *l) {
    if (!l->legality->keeps_scalable) return false;
    return l->legality->keeps_scalable(l->job->cpu, info_of_type(l, type_vector(l->types, TYPE_I8, 16, true)));
}

static bool scales(const Lowering *l, const Inst *inst) {
    if (inst->op <= OP_FORWARD) return false;
    return inst->op == OP_VSCALE || (inst->op == OP_SLOT && ir_slot_size(inst).scaled) || is_scalable(l, inst->type);
}

static Type fixed_type(Lowering *l, Type type) {
    TypeInfo info = *info_of_type(l, type);
    if (!info.scalable) return type;
    if (info.kind == KIND_VECTOR) return vector_of(l, info.element, (u32)info.count);
    Type *fields = arena_array(l->arena, Type, info.count);
    for (u32 i = 0; i < info.count; i++) fields[i] = fixed_type(l, info.fields[i].type);
    return type_struct(l->types, fields, (u32)info.count, info.packed);
}

static SignatureId fixed_signature(Lowering *l, SignatureId id) {
    Signature signature = *ir_signature(l->fn->module, id);
    Param *params = arena_array(l->arena, Param, signature.count);
    for (u32 i = 0; i < signature.count; i++) {
        params[i] = signature.params[i];
        params[i].type = fixed_type(l, params[i].type);
    }
    signature.result.type = fixed_type(l, signature.result.type);
    signature.params = params;
    return ir_intern_signature(l->fn->module, signature);
}

/* Fixed vectors may be padded differently, so the offsets must come from the tuple. */
static void split_tuple_access(Function *fn, Ref ref) {
    Inst whole = *ir_inst(fn, ref);
    bool stores = whole.type == TYPE_VOID;
    Type type = stores ? ir_type(fn, whole.args[1]) : whole.type;
    if (!ir_info(fn, type)->tuple) return;
    Builder b = ir_builder_before(fn, ref);
    Ref loaded = ir_poison(fn, type);
    for (u32 i = 0; i < ir_info(fn, type)->count; i++) {
        Field field = type_member(ir_info(fn, type), i);
        Inst part = whole;
        part.type = stores ? TYPE_VOID : field.type;
        part.align_log2 = (u8)align_log2_at(whole.align_log2, field.offset);
        part.args[0] = ir_offset(&b, whole.args[0], bytes_at((u64)field.offset.scaled), 0);
        part.args[1] = stores ? ir_extract(&b, whole.args[1], i) : 0;
        Ref placed = ir_insert(&b, &part);
        if (!stores) loaded = ir_insert_member(&b, loaded, placed, i);
    }
    stores ? ir_remove(fn, ref) : ir_replace(fn, ref, loaded);
}

/* What replaces a value that floats, or vscale itself; 0 for one that only changes its type. */
static Ref fixed_value(Lowering *l, const Inst *inst) {
    Type type = fixed_type(l, inst->type);
    switch (inst->op) {
    case OP_VSCALE: return ir_const(l->fn, type, 1);
    case OP_CONST: return ir_const(l->fn, type, inst_const_bits(inst));
    case OP_POISON: return ir_poison(l->fn, type);
    case OP_UNDEF: return ir_undef(l->fn, type);
    case OP_SLOT: {
        Size size = ir_slot_size(inst);
        return ir_new_slot(l->fn, (Size){size.fixed + size.scaled, 0}, inst->align_log2);
    }
    case OP_WIDE: {
        Words lane = ir_words(l->fn, inst);
        u64 *words = new_words(l, lane.count * lanes_in(l, type));
        for (u32 i = 0; i < lane.count * lanes_in(l, type); i++) words[i] = lane.items[i % lane.count];
        return ir_const_words(l->fn, type, words);
    }
    default: return 0;
    }
}

bool lower_fix_vector_length(Lowering *l) {
    Function *fn = l->fn;
    bool found = is_scalable(l, ir_signature(fn->module, fn->signature)->result.type);
    for (Ref ref = 1; ref < fn->insts.count && !found; ref++) found = scales(l, ir_inst(fn, ref));
    if (!found || cpu_scales(l)) return false;
    for (Ref ref = 1, end = fn->insts.count; ref < end; ref++) {
        Op op = ir_op(fn, ref);
        if (op == OP_LOAD || op == OP_STORE || op == OP_ORDERED_LOAD || op == OP_ORDERED_STORE)
            split_tuple_access(fn, ref);
    }
    fn->signature = fixed_signature(l, fn->signature);
    for (Ref ref = 1, end = fn->insts.count; ref < end; ref++) {
        Inst inst = *ir_inst(fn, ref);
        if (inst.op == OP_CALL) ir_inst(fn, ref)->signature = fixed_signature(l, inst.signature);
        if (!scales(l, &inst)) continue;
        Ref value = fixed_value(l, &inst);
        ir_inst(fn, ref)->type = fixed_type(l, inst.type);
        if (value) ir_replace(fn, ref, value);
    }
    ir_resolve_forwards(fn);
    return true;
}
