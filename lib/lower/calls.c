/* Signatures, calls and returns, flattened as LLVM flattens them, so that code from Clang keeps the C ABI.
 *
 *     {i64, double} f(i128, [2 x float])  becomes  {i64, double} f(i64, i64, float, float)
 */
#include "lower/lowering.h"

enum { PACKED_VECTOR_BYTES = 16 };

typedef Vec(Param) Params;

/* A signature in its legal shape. */
typedef struct Shape {
    SignatureId id;
    U32Vec results; /* their types */
    bool result_in_memory;
    bool *by_reference; /* for each parameter of the original */
} Shape;

static bool goes_by_copy(const Lowering *l, const Param *param) {
    return l->legality->passes_byval_by_reference && param->flags & PARAM_BYVAL;
}

static bool copies_an_argument(const Lowering *l, const Inst *call) {
    const Signature *signature = ir_signature(l->fn->module, call->signature);
    for (u32 i = 0; i < signature->count; i++)
        if (goes_by_copy(l, &signature->params[i])) return true;
    return false;
}

bool lower_passes_specially(const Lowering *l, const Inst *inst) {
    if (inst->op != OP_CALL && inst->op != OP_RETURN) return false;
    if (inst->op == OP_CALL && l->legality->passes_byval_by_reference && copies_an_argument(l, inst)) return true;
    Type wide = l->legality->passes_wide_by_reference ? TYPE_F128 : TYPE_NONE;
    ir_each_operand (operand, l->fn, inst)
        if (type_of(l, *operand) == wide || is_scalable(l, type_of(l, *operand))) return true;
    return inst->type == wide;
}

/* A tuple or a long vector finds registers for all its parts, or for none. Other structs have no size, and so must. */
static bool claims_registers(Lowering *l, Type type, u64 *taken) {
    TypeInfo info = *info_of_type(l, type);
    bool may_be_in_the_way =
        l->legality->floats_share_scalable_registers && info.kind != KIND_INT && info.kind != KIND_POINTER;
    if (!info.scalable && !may_be_in_the_way) return true;
    if (!info.sized && info.scalable) {
        for (u32 i = 0; i < info.count; i++)
            if (!claims_registers(l, info.fields[i].type, taken)) lower_refuse(l);
        return true;
    }
    U32Vec leaves = {0};
    lower_leaf_types(l, type, &leaves);
    return !leaves.count || l->legality->takes_scalable(taken, info_of_type(l, leaves.items[0]), leaves.count);
}

static bool is_passed_as_too_wide(const Lowering *l, Type type) {
    const TypeInfo *info = info_of_type(l, type);
    return l->legality->passes_wide_by_reference && info->kind < KIND_VECTOR && info->bits > 64;
}

/* `taken` says which registers earlier scalable arguments have. */
static bool goes_by_reference(Lowering *l, Type type, u64 *taken) {
    return !claims_registers(l, type, taken) || is_passed_as_too_wide(l, type);
}

/* The type with the same bits in which a value crosses a call. */
static Type passed_type(Lowering *l, Type type) {
    if (!l->legality->packs_vector_arguments || form_of(l, type).kind != FORM_SCALARS) return type;
    u32 bits = bits_in(l, type) * lanes_in(l, type);
    if (bits_in(l, type) < 8 || !is_power_of_two(bits) || bits > 8 * PACKED_VECTOR_BYTES) return type;
    Type bytes = type_vector(l->types, TYPE_I8, bits / 8, false);
    if (form_of(l, bytes).kind != FORM_SCALARS) return bytes;
    for (Type real = TYPE_F16; real <= TYPE_F128; real++)
        if (bits_in(l, real) == bits && is_plain_type(l, real)) return real;
    return type;
}

/* Only a struct holds vectors that need packing: that is how Clang returns two of them. */
static void passed_leaf_types(Lowering *l, Type type, U32Vec *types) {
    u32 unusable = l->legality->widest_passed_vector ? l->legality->widest_passed_vector(l->job->cpu) : 0;
    if (unusable && is_vector(l, type) && info_of_type(l, type)->size.fixed >= unusable)
        ir_fail(l->fn->module, STATUS_UNSUPPORTED, l->source.loc ? l->source.loc : ir_own_symbol(l->fn)->loc,
                "this CPU passes %s in %u-bit registers, which are not supported; pass it by pointer",
                type_name(l->types, type, l->arena), 8 * unusable);
    if (info_of_type(l, type)->kind != KIND_STRUCT || is_legal_type(l, type)) {
        lower_leaf_types(l, passed_type(l, type), types);
        return;
    }
    for (u32 i = 0; i < lanes_in(l, type); i++) passed_leaf_types(l, info_of_type(l, type)->fields[i].type, types);
}

static void passed_leaves(Lowering *l, Ref value, u32 flags, U32Vec *leaves) {
    Type type = type_of(l, value);
    Form form = form_of(l, type);
    if (form.kind == FORM_MEMBERS && info_of_type(l, type)->kind == KIND_STRUCT) {
        for (u32 i = 0; i < form.count; i++) passed_leaves(l, part_of(l, value, i), 0, leaves);
    } else if (form.kind == FORM_PROMOTED && flags & (PARAM_ZEXT | PARAM_SEXT)) {
        lower_leaves(l, cast(l, flags & PARAM_SEXT ? OP_SEXT : OP_ZEXT, value, form.part), leaves);
    } else {
        lower_leaves(l, cast(l, OP_BITCAST, value, passed_type(l, type)), leaves);
    }
}

static Ref received(Lowering *l, Type type, const Ref **next) {
    if (info_of_type(l, type)->kind != KIND_STRUCT || is_legal_type(l, type))
        return cast(l, OP_BITCAST, lower_from_leaves(l, passed_type(l, type), next), type);
    Refs members = new_refs(l, lanes_in(l, type));
    for (u32 i = 0; i < members.count; i++) members.items[i] = received(l, info_of_type(l, type)->fields[i].type, next);
    return lower_bundle(l, type, members);
}

static u8 align_log2_of(const Lowering *l, Type type) { return (u8)log2_floor(info_of_type(l, type)->align); }

static void add_param(Lowering *l, Param param, Params *params) {
    if (is_legal_type(l, param.type)) {
        vec_push(l->arena, params, param);
        return;
    }
    U32Vec types = {0};
    passed_leaf_types(l, param.type, &types);
    TypeKind kind = info_of_type(l, param.type)->kind;
    bool is_whole = kind < KIND_VECTOR || (is_scalable(l, param.type) && info_of_type(l, param.type)->sized);
    for (u32 i = 0; i < types.count; i++) {
        Param leaf = {.type = types.items[i], .flags = kind == KIND_INT && types.count == 1 ? param.flags : 0};
        if (kind == KIND_VECTOR && types.count == 1 && bits_in(l, param.type) > 1) leaf.pointee = param.type;
        if (!i && (kind == KIND_ARRAY || (is_whole && types.count > 1))) {
            leaf.parts = (u8)MIN(types.count, 255U);
            leaf.flags |= param.flags & PARAM_STACK_ALIGN_16;
            leaf.align_log2 = align_log2_of(l, param.type);
        }
        vec_push(l->arena, params, leaf);
    }
}

static bool fits_result_registers(const Lowering *l, U32Vec types) {
    u32 integers = 0, floats = 0, vectors = 0, most = MAX(l->legality->result_registers, 1);
    vec_each (type, &types) {
        const TypeInfo *info = info_of_type(l, *type);
        if (info->scalable) continue; /* see `claims_registers` */
        if (is_passed_as_too_wide(l, *type)) return false;
        vectors += info->kind == KIND_VECTOR;
        floats += info->kind == KIND_FLOAT;
        integers += info->kind == KIND_INT || info->kind == KIND_POINTER;
    }
    u32 most_vectors = l->legality->vector_result_registers;
    return integers <= most && (most_vectors ? floats <= most && vectors <= most_vectors : floats + vectors <= most);
}

static Shape legal_shape(Lowering *l, SignatureId id) {
    Signature old = *ir_signature(l->fn->module, id), legal = old;
    Type result = old.result.type;
    Shape shape = {.by_reference = arena_array(l->arena, bool, old.count)};
    Params params = {0};
    if (result != TYPE_VOID) passed_leaf_types(l, result, &shape.results);
    shape.result_in_memory = goes_by_reference(l, result, &(u64){0}) || !fits_result_registers(l, shape.results);
    if (shape.result_in_memory) {
        vec_push(l->arena, &params, (Param){TYPE_PTR, result, PARAM_SRET, align_log2_of(l, result), 0});
        shape.results.count = 0;
    }
    if (shape.results.count == 1) {
        legal.result.type = shape.results.items[0];
    } else if (shape.results.count) {
        legal.result = (Param){.type = type_struct(l->types, shape.results.items, shape.results.count, false)};
    } else {
        legal.result = (Param){.type = TYPE_VOID};
    }
    legal.fixed = params.count;
    u64 taken = 0;
    for (u32 i = 0; i < old.count; i++) {
        bool is_extra =
            i >= old.fixed && is_scalable(l, old.params[i].type) && info_of_type(l, old.params[i].type)->sized;
        shape.by_reference[i] = is_extra || goes_by_reference(l, old.params[i].type, &taken);
        bool is_address = shape.by_reference[i] || goes_by_copy(l, &old.params[i]);
        add_param(l, is_address ? (Param){.type = TYPE_PTR} : old.params[i], &params);
        if (i < old.fixed) legal.fixed = params.count;
    }
    legal.params = params.items;
    legal.count = params.count;
    shape.id = ir_intern_signature(l->fn->module, legal);
    return shape;
}

static Inst access_through(const Lowering *l, Ref pointer, Type type) {
    return (Inst){.op = OP_LOAD, .align_log2 = align_log2_of(l, type), .args = {pointer}};
}

SignatureId lower_parameters(Lowering *l, U32Vec *params) {
    Function *fn = l->fn;
    Signature old = *ir_signature(fn->module, fn->signature);
    l->source = (Inst){.op = OP_PARAM, .type = old.result.type};
    for (u32 i = 0; i < old.count; i++)
        if (form_of(l, old.params[i].type).kind == FORM_IMPOSSIBLE) l->source.type = old.params[i].type;
    Shape shape = legal_shape(l, fn->signature);
    if (shape.id == fn->signature) return shape.id;
    Signature legal = *ir_signature(fn->module, shape.id);
    vec_reserve(l->arena, params, legal.count + 1);
    for (u32 i = 0; i < legal.count; i++)
        vec_push(l->arena, params, ir_new_inst(fn, &(Inst){.op = OP_PARAM, .type = legal.params[i].type, .index = i}));
    const Ref *next = params->items;
    if (shape.result_in_memory) l->result_address = *next++;
    for (u32 i = 0; i < old.count; i++) {
        Type type = old.params[i].type;
        if (shape.by_reference[i]) {
            Inst access = access_through(l, *next++, type);
            ir_replace(fn, ir_param(i), lower_load_at(l, &access, bytes_at(0), type));
        } else {
            ir_replace(fn, ir_param(i), received(l, type, &next));
        }
    }
    return shape.id;
}

static bool is_required_tail_call(const Inst *inst) { return inst->op == OP_CALL && inst->tail == TAIL_REQUIRED; }

Ref lower_return(Lowering *l, const Inst *inst) {
    Ref value = ir_operands(l->fn, inst).items[0];
    U32Vec leaves = {0};
    if (is_required_tail_call(ir_inst(l->fn, ir_inst(l->fn, l->b.before)->previous))) {
        /* The callee returns, so there is nothing to pass. */
    } else if (l->result_address) {
        Inst access = access_through(l, l->result_address, type_of(l, value));
        lower_store_at(l, &access, bytes_at(0), value);
    } else {
        passed_leaves(l, value, ir_signature(l->fn->module, l->fn->signature)->result.flags, &leaves);
    }
    ir_return(&l->b, leaves.items, leaves.count);
    return NO_VALUE;
}

static Ref call_result(Lowering *l, Ref call, Type type, U32Vec types) {
    Refs leaves = new_refs(l, MAX(types.count, 1U));
    leaves.items[0] = call;
    for (u32 i = 0; types.count > 1 && i < types.count; i++)
        leaves.items[i] =
            ir_insert(&l->b, &(Inst){.op = OP_EXTRACT, .type = types.items[i], .args = {call}, .index = i});
    const Ref *next = leaves.items;
    return received(l, type, &next);
}

static Ref copy_pointee(Lowering *l, Ref pointer, const Param *param) {
    Size size = info_of_type(l, param->pointee)->size;
    Ref copy = ir_new_slot(l->fn, size, MAX(param->align_log2, align_log2_of(l, param->pointee)));
    lower_emit(l,
               (Inst){.op = OP_MEMCPY, .type = TYPE_VOID, .args = {copy, pointer, constant(l, TYPE_I64, size.fixed)}});
    return copy;
}

Ref lower_call(Lowering *l, const Inst *call) {
    Function *fn = l->fn;
    Signature old = *ir_signature(fn->module, call->signature);
    Shape shape = legal_shape(l, call->signature);
    U32Vec operands = {0};
    vec_push(l->arena, &operands, ir_operands(fn, call).items[0]);
    Inst result = {0};
    bool returns_for_caller = is_required_tail_call(call) && call->type != TYPE_VOID;
    bool uses_stack = shape.result_in_memory && !returns_for_caller;
    if (shape.result_in_memory && returns_for_caller) {
        vec_push(l->arena, &operands, l->result_address);
    } else if (shape.result_in_memory) {
        result = lower_temporary(l, call->type);
        vec_push(l->arena, &operands, result.args[0]);
    }
    for (u32 i = 0; i < old.count; i++) {
        Ref argument = ir_operands(fn, call).items[i + 1];
        if (shape.by_reference[i]) {
            Inst copy = lower_temporary(l, old.params[i].type);
            lower_store_at(l, &copy, bytes_at(0), argument);
            argument = copy.args[0];
            uses_stack = true;
        } else if (goes_by_copy(l, &old.params[i])) {
            argument = copy_pointee(l, argument, &old.params[i]);
            uses_stack = true;
        }
        passed_leaves(l, argument, old.params[i].flags, &operands);
    }
    Inst legal = *call;
    legal.signature = shape.id;
    legal.type = ir_signature(fn->module, shape.id)->result.type;
    if (uses_stack) {
        if (call->tail == TAIL_REQUIRED)
            ir_fail(fn->module, STATUS_UNSUPPORTED, call->loc,
                    "this must be a tail call, but an argument goes by reference to a copy in the caller's frame");
        legal.tail = TAIL_NEVER;
        legal.flags &= ~(FN_NO_READ | FN_NO_WRITE);
        /* What is known of the callee is not true of this call, so it must not name it. */
        if (ir_op(fn, operands.items[0]) == OP_SYMBOL &&
            ir_symbol(fn->module, ir_inst(fn, operands.items[0])->symbol)->flags & (FN_NO_READ | FN_NO_WRITE))
            operands.items[0] =
                ir_insert(&l->b, &(Inst){.op = OP_OPAQUE, .type = TYPE_PTR, .args = {operands.items[0]}});
    }
    ir_set_operands(fn, &legal, operands.items, operands.count);
    Ref placed = ir_insert(&l->b, &legal);
    if (returns_for_caller && (legal.type != call->type || shape.result_in_memory)) return ir_poison(fn, call->type);
    if (shape.result_in_memory) return lower_load_at(l, &result, bytes_at(0), call->type);
    return call->type == TYPE_VOID ? NO_VALUE : call_result(l, placed, call->type, shape.results);
}

Ref lower_call_runtime(Lowering *l, const char *name, Type result, Refs arguments, u32 flags) {
    enum { MOST_ARGUMENTS = 6 };
    if (l->legality->freestanding) lower_refuse(l);
    Module *module = l->fn->module;
    Param params[MOST_ARGUMENTS];
    Ref operands[1 + MOST_ARGUMENTS];
    for (u32 i = 0; i < arguments.count; i++) {
        Type type = type_of(l, operands[i + 1] = arguments.items[i]);
        params[i] = (Param){.type = type, .flags = type == TYPE_I32 ? PARAM_SEXT : 0};
    }
    Signature signature = {.result = {.type = result}, .params = params, .count = arguments.count};
    Inst call = {.op = OP_CALL, .type = result, .flags = (u16)(flags | FN_NO_UNWIND | FN_WILL_RETURN)};
    call.signature = ir_intern_signature(module, signature);
    operands[0] = ir_symbol_address(l->fn, ir_runtime_function(module, str_from(name), call.signature));
    ir_set_operands(l->fn, &call, operands, arguments.count + 1);
    return lower_call(l, &call);
}
