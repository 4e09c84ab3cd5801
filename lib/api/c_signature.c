#include "api/c_signature.h"

static const CAbi *abi_of(cg_module *module) { return c_abi_for(&module->env, api_target(module)->name); }

SignatureId api_declared_signature(cg_module *module, SymbolId function) {
    SignatureId declared = function < module->drafts.count ? module->drafts.items[function].c_signature : 0;
    return declared ? declared : ir_symbol(&module->ir, function)->signature;
}

CLowering api_lower(cg_module *module, Arena *arena, SignatureId signature) {
    return c_lower(&module->ir, abi_of(module), arena, signature);
}

void api_receive_c_params(cg_builder *builder, SignatureId signature) {
    cg_module *module = module_of(builder);
    Arena *arena = &module->ir.arena;
    CLowering lowering = api_lower(module, arena, signature);
    builder->c_lowering = arena_copy(arena, &lowering, sizeof lowering);
    builder->c_params = arena_array(arena, Ref, ir_signature(&module->ir, signature)->count);
    c_receive(&builder->at, &lowering, builder->c_params);
}

Ref api_build_c_call(cg_builder *builder, SignatureId signature, Ref callee, const Ref *arguments) {
    cg_module *module = module_of(builder);
    Signature shape = *ir_signature(&module->ir, signature);
    require_type(builder, callee, TYPE_PTR, "the callee");
    for (u32 i = 0; i < shape.count; i++) require_type(builder, arguments[i], shape.params[i].type, "an argument");
    CLowering lowering = api_lower(module, &module->scratch, signature);
    Ref call, result = c_call(&builder->at, &lowering, callee, arguments, &call);
    map_put(&module->ir.arena, &builder->c_calls, result, call << 1 | lowering.uses_memory);
    builder->last_c_call = call;
    builder->last_c_end = ir_terminator(builder->at.fn, builder->at.block);
    return result;
}

CCall api_find_c_call(const cg_builder *builder, Ref result) {
    u32 found = map_get(&builder->c_calls, result);
    return (CCall){found >> 1, found & 1};
}

u32 flags_with_memory_arguments(u32 flags) {
    u32 untouched = FN_NO_READ | FN_NO_WRITE;
    return (flags & ~untouched) | ((flags & untouched) == untouched ? FN_ARGUMENT_MEMORY : 0);
}

cg_type *cg_type_union(cg_module *module, cg_type *const *members, uint32_t count) {
    ENTER(module, NULL);
    REQUIRE(module, members && count, "a union needs a member");
    Type *types = arena_array(scratch_of(module), Type, count);
    for (u32 i = 0; i < count; i++) {
        types[i] = type_in(module, members[i], "a member");
        const TypeInfo *info = type_info(types_of(module), types[i]);
        REQUIRE(module, info->sized && !info->scalable, "a union cannot hold %s, which has no fixed size",
                name_of_type(module, types[i]));
    }
    return type_handle(module, c_union(types_of(module), types, count, scratch_of(module)));
}

cg_type *cg_type_union_member(cg_type *type, uint32_t index) {
    ENTER(type, NULL);
    Type inner = type_in(type, type, "the type");
    if (index >= c_union_member_count(types_of(type), inner)) return NULL;
    return type_handle(type, c_union_member(types_of(type), inner, index));
}

cg_signature *cg_signature_with_c_types(cg_signature *signature) {
    ENTER(signature, NULL);
    Signature shape = *ir_signature(ir_of(signature), signature_in(signature, signature));
    shape.has_c_types = true;
    return handle_for(signature, HANDLE_SIGNATURE, ir_intern_signature(ir_of(signature), shape));
}

bool cg_signature_has_c_types(cg_signature *signature) {
    ENTER(signature, false);
    return has_c_types(signature, signature_in(signature, signature));
}

cg_signature *cg_signature_lowered(cg_signature *signature) {
    ENTER(signature, NULL);
    SignatureId id = signature_in(signature, signature);
    if (!has_c_types(signature, id)) return signature;
    return handle_for(signature, HANDLE_SIGNATURE, api_lower(module_of(signature), scratch_of(signature), id).lowered);
}

cg_signature *cg_function_declared_signature(cg_symbol *function) {
    ENTER(function, NULL);
    SymbolId id = symbol_in(function, function, SYMBOL_FUNCTION, "the function");
    return handle_for(function, HANDLE_SIGNATURE, api_declared_signature(module_of(function), id));
}

cg_value *cg_build_va_arg(cg_builder *builder, cg_value *list, cg_type *type) {
    ENTER(builder, NULL);
    Builder *at = builder_position(builder);
    Ref pointer = value_in(builder, list, "the list");
    require_type(builder, pointer, TYPE_PTR, "the list");
    Type wanted = type_in(builder, type, "the type");
    REQUIRE(builder, wanted != TYPE_VOID, "there is no value of type void");
    return value_handle(builder, c_next_argument(at, abi_of(module_of(builder)), scratch_of(builder), pointer, wanted));
}
