/* Function signatures. */
#include "api/handle.h"

#include "analysis/verify.h"

static const Mapping conventions =
    MAPPING("cg_convention", CONVENTION_C, CONVENTION_FAST, CONVENTION_COLD, CONVENTION_VECTOR);
static const Mapping param_attributes =
    MAPPING("cg_param_attribute", PARAM_ZEXT, PARAM_SEXT, PARAM_NOEXT, PARAM_BYVAL, PARAM_SRET, PARAM_NEST,
            PARAM_NOALIAS, PARAM_NO_CAPTURE, PARAM_READ_ONLY, PARAM_NON_NULL, PARAM_STACK_ALIGN_16);

static cg_signature *intern(const void *owner, Signature shape) {
    const char *fault = signature_fault(ir_of(owner), &shape);
    REQUIRE(owner, !fault, "%s", fault);
    return handle_for(owner, HANDLE_SIGNATURE, ir_intern_signature(ir_of(owner), shape));
}

cg_signature *cg_signature_new(cg_module *module, cg_type *result, cg_type *const *params, uint32_t count) {
    ENTER(module, NULL);
    require_array(module, (const void *)params, count, "parameters");
    Param *list = arena_array(scratch_of(module), Param, count);
    for (u32 i = 0; i < count; i++) list[i] = (Param){.type = type_in(module, params[i], "a parameter's type")};
    Type type = type_in(module, result, "the result's type");
    return intern(module, (Signature){.result.type = type, .params = list, .count = count, .fixed = count});
}

static Signature shape_of(const cg_signature *signature) {
    return *ir_signature(ir_of(signature), signature_in(signature, signature));
}

static Param param_of(const cg_signature *signature, i32 index) {
    Signature shape = shape_of(signature);
    REQUIRE(signature, index == CG_RESULT || (u32)index < shape.count, "the signature has no parameter %d", index);
    return index == CG_RESULT ? shape.result : shape.params[index];
}

cg_signature *cg_signature_with_varargs(cg_signature *signature, uint32_t fixed) {
    ENTER(signature, NULL);
    Signature shape = shape_of(signature);
    REQUIRE(signature, fixed <= shape.count, "%u parameters cannot be fixed, as there are %u", fixed, shape.count);
    shape.variadic = true;
    shape.fixed = fixed;
    return intern(signature, shape);
}

cg_signature *cg_signature_with_convention(cg_signature *signature, cg_convention convention) {
    ENTER(signature, NULL);
    Signature shape = shape_of(signature);
    shape.convention = (u8)enum_in(signature, &conventions, convention);
    return intern(signature, shape);
}

cg_signature *cg_signature_with_attributes(cg_signature *signature, int32_t index, uint32_t attributes,
                                           cg_type *pointee, uint64_t alignment) {
    ENTER(signature, NULL);
    Param param = {.type = param_of(signature, index).type};
    param.flags = (u16)bits_in(signature, &param_attributes, attributes);
    if (param.flags & (PARAM_BYVAL | PARAM_SRET)) param.pointee = type_in(signature, pointee, "the pointee");
    REQUIRE(signature, param.pointee || !pointee, "a pointee goes only with CG_PARAM_BYVAL or CG_PARAM_SRET");
    u64 natural = param.pointee ? type_info(types_of(signature), param.pointee)->align : 1;
    param.align_log2 = alignment_in(signature, alignment ? alignment : natural);

    Signature shape = shape_of(signature);
    Param *params = arena_copy(scratch_of(signature), shape.params, shape.count * sizeof(Param));
    *(index == CG_RESULT ? &shape.result : &params[index]) = param;
    shape.params = params;
    return intern(signature, shape);
}

uint32_t cg_signature_param_count(cg_signature *signature) {
    ENTER(signature, 0);
    return shape_of(signature).count;
}

uint32_t cg_signature_fixed_count(cg_signature *signature) {
    ENTER(signature, 0);
    return shape_of(signature).fixed;
}

bool cg_signature_is_variadic(cg_signature *signature) {
    ENTER(signature, false);
    return shape_of(signature).variadic;
}

cg_convention cg_signature_convention(cg_signature *signature) {
    ENTER(signature, CG_CONVENTION_C);
    return enum_out(&conventions, shape_of(signature).convention);
}

cg_type *cg_signature_type(cg_signature *signature, int32_t index) {
    ENTER(signature, NULL);
    return type_handle(signature, param_of(signature, index).type);
}

uint32_t cg_signature_attributes(cg_signature *signature, int32_t index) {
    ENTER(signature, 0);
    return bits_out(&param_attributes, param_of(signature, index).flags);
}

cg_type *cg_signature_pointee(cg_signature *signature, int32_t index) {
    ENTER(signature, NULL);
    return type_handle(signature, param_of(signature, index).pointee);
}

uint64_t cg_signature_alignment(cg_signature *signature, int32_t index) {
    ENTER(signature, 0);
    return (u64)1 << param_of(signature, index).align_log2;
}
