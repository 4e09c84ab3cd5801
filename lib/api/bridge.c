/* Compiles the function that stands between an array of arguments and a real call, in a module of its own. */
#include "api/c_signature.h"
#include "api/foreign.h"

typedef struct Bridge {
    cg_module *module;
    const Module *source;
    Type *copies; /* of the source's types */
    Signature declared;
    Signature passed; /* C structs go by pointers, as they already lie in memory */
    u32 first;        /* 1 if `passed` starts with a pointer to the result */
} Bridge;

static Type copy_type(Bridge *bridge, Type type) {
    if (type < FIXED_TYPE_COUNT) return type;
    Type *copy = &bridge->copies[type];
    if (*copy) return *copy;
    const TypeInfo *info = type_info(&bridge->source->types, type);
    Types *types = types_of(bridge->module);
    switch (info->kind) {
    case KIND_INT: return *copy = type_int(types, info->bits);
    case KIND_POINTER: return *copy = type_pointer(types, info->address_space);
    case KIND_VECTOR: return *copy = type_vector(types, copy_type(bridge, info->element), info->count, info->scalable);
    case KIND_ARRAY: return *copy = type_array(types, copy_type(bridge, info->element), info->count);
    default: break;
    }
    Type *fields = arena_array(scratch_of(bridge->module), Type, info->count);
    for (u64 i = 0; i < info->count; i++) fields[i] = copy_type(bridge, info->fields[i].type);
    return *copy = type_struct(types, fields, (u32)info->count, info->packed);
}

static bool is_c_struct(const Bridge *bridge, Param param) {
    return bridge->declared.has_c_types && type_info(&bridge->source->types, param.type)->kind == KIND_STRUCT;
}

static u8 align_log2_of(const Bridge *bridge, Type type) {
    return (u8)log2_floor(type_info(types_of(bridge->module), type)->align);
}

static Param copy_param(Bridge *bridge, Param param, u16 flag_for_struct) {
    bool is_struct = is_c_struct(bridge, param);
    param.type = copy_type(bridge, param.type);
    param.pointee = copy_type(bridge, param.pointee);
    return is_struct ? (Param){TYPE_PTR, param.type, flag_for_struct, align_log2_of(bridge, param.type), 0} : param;
}

static cg_signature *copy_signature(Bridge *bridge) {
    Signature *passed = &bridge->passed;
    *passed = bridge->declared;
    Param *params = arena_array(&bridge->module->ir.arena, Param, passed->count + 1);
    bridge->first = is_c_struct(bridge, passed->result);
    params[0] = copy_param(bridge, passed->result, PARAM_SRET);
    passed->result = bridge->first ? (Param){.type = TYPE_VOID} : params[0];
    for (u32 i = 0; i < passed->count; i++)
        params[bridge->first + i] = copy_param(bridge, passed->params[i], PARAM_BYVAL);
    passed->params = params;
    passed->count += bridge->first;
    passed->fixed += bridge->first;
    return handle_for(bridge->module, HANDLE_SIGNATURE, ir_intern_signature(ir_of(bridge->module), *passed));
}

/* What the public calls will need. They cannot be mixed with internal ones, since each takes over the recovery point.
 */
typedef struct Parts {
    cg_signature *signature;
    cg_value **values; /* room for each parameter */
} Parts;

static Parts make_parts(Bridge *bridge) {
    cg_module *module = bridge->module;
    ENTER(module, (Parts){0});
    bridge->copies = arena_zeroed(scratch_of(module), Type, bridge->source->types.infos.count);
    cg_signature *signature = copy_signature(bridge);
    return (Parts){signature, arena_array(&module->ir.arena, cg_value *, bridge->passed.count)};
}

static cg_signature *three_pointers(cg_module *module) {
    cg_type *pointer = cg_type_pointer(module, 0);
    return cg_signature_new(module, cg_type_void(module), (cg_type *[]){pointer, pointer, pointer}, 3);
}

static cg_value *argument_cell(cg_builder *b, cg_module *module, cg_value *array, u32 index) {
    cg_value *offset = cg_const_int(b, cg_type_int(module, 64), (i64)(index * sizeof(void *)));
    return cg_build_binary(b, CG_OP_PTRADD, array, offset);
}

static void build_caller(const Bridge *bridge, Parts parts) {
    cg_module *module = bridge->module;
    cg_builder *b = cg_function_define(cg_function_new(module, BRIDGE_NAME, three_pointers(module)));
    cg_value *array = cg_builder_param(b, 1), *result = cg_builder_param(b, 2);
    if (bridge->first) parts.values[0] = result;
    for (u32 i = 0; i < bridge->declared.count; i++) {
        cg_value *place = cg_build_load(b, cg_type_pointer(module, 0), argument_cell(b, module, array, i));
        cg_type *type = cg_signature_type(parts.signature, (i32)(bridge->first + i));
        parts.values[bridge->first + i] =
            is_c_struct(bridge, bridge->declared.params[i]) ? place : cg_build_load(b, type, place);
    }
    cg_value *call =
        cg_build_indirect_call(b, parts.signature, cg_builder_param(b, 0), parts.values, bridge->passed.count);
    if (bridge->passed.result.type != TYPE_VOID) cg_build_store(b, result, call);
    cg_build_return(b, NULL);
}

static void build_callback(const Bridge *bridge, Parts parts, Handler handler) {
    cg_module *module = bridge->module;
    cg_type *pointer = cg_type_pointer(module, 0), *result_type = cg_signature_type(parts.signature, CG_RESULT);
    cg_builder *b = cg_function_define(cg_function_new(module, BRIDGE_NAME, parts.signature));
    cg_value *array = cg_build_slot(b, cg_type_array(module, pointer, bridge->declared.count + 1));
    for (u32 i = 0; i < bridge->declared.count; i++) {
        cg_value *param = cg_builder_param(b, bridge->first + i), *place = param;
        if (!is_c_struct(bridge, bridge->declared.params[i]))
            cg_build_store(b, place = cg_build_slot(b, cg_value_type(param)), param);
        cg_build_store(b, argument_cell(b, module, array, i), place);
    }
    bool has_result = bridge->passed.result.type != TYPE_VOID;
    cg_value *result = has_result      ? cg_build_slot(b, result_type)
                       : bridge->first ? cg_builder_param(b, 0)
                                       : cg_const_zero(b, pointer);
    cg_value *arguments[] = {cg_const_int(b, pointer, (intptr_t)handler.user), array, result};
    cg_build_indirect_call(b, three_pointers(module), cg_const_int(b, pointer, (intptr_t)handler.function), arguments,
                           3);
    cg_build_return(b, has_result ? cg_build_load(b, result_type, result) : NULL);
}

cg_code *bridge_compile(cg_module *module, cg_jit *jit, SignatureId signature, Handler handler) {
    const Allocator *allocator = &module->env.allocator;
    Bridge bridge = {
        cg_module_new_with_allocator(BRIDGE_NAME, allocator->allocate, allocator->release, allocator->user),
        &module->ir, .declared = *ir_signature(&module->ir, signature)};
    if (!bridge.module) env_fail(&module->env, STATUS_NO_MEMORY, NOWHERE, "out of memory");
    bridge.module->options.cpu = module->options.cpu; /* it decides how wide vectors are passed */
    Parts parts = make_parts(&bridge);
    if (parts.signature && handler.function) build_callback(&bridge, parts, handler);
    if (parts.signature && !handler.function) build_caller(&bridge, parts);
    cg_code *code = cg_jit_add(jit, bridge.module);
    Failure failure = bridge.module->env.failure;
    cg_module_free(bridge.module);
    if (!code) env_fail(&module->env, failure.status, NOWHERE, "%s", failure.message);
    return code;
}
