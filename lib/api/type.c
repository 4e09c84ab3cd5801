/* Types. */
#include "api/handle.h"

enum { MAX_ADDRESS_SPACE = (1 << 24) - 1, MAX_TUPLE_FIELDS = 1 << 16 };

cg_type *cg_type_void(cg_module *module) {
    ENTER(module, NULL);
    return type_handle(module, TYPE_VOID);
}

cg_type *cg_type_int(cg_module *module, uint32_t bits) {
    ENTER(module, NULL);
    return type_handle(module, type_int(types_of(module), bits));
}

cg_type *cg_type_float(cg_module *module, uint32_t bits) {
    ENTER(module, NULL);
    for (Type type = TYPE_F16; type <= TYPE_F128; type++)
        if (type_info(types_of(module), type)->bits == bits) return type_handle(module, type);
    api_refuse(module, "a float has 16, 32, 64, 80 or 128 bits, not %u", bits);
}

cg_type *cg_type_pointer(cg_module *module, uint32_t address_space) {
    ENTER(module, NULL);
    REQUIRE(module, address_space <= MAX_ADDRESS_SPACE, "the address space does not fit in 24 bits");
    return type_handle(module, type_pointer(types_of(module), address_space));
}

cg_type *cg_type_vector(cg_module *module, cg_type *element, uint32_t lanes) {
    ENTER(module, NULL);
    return type_handle(module, type_vector(types_of(module), type_in(module, element, "the element"), lanes, false));
}

cg_type *cg_type_scalable_vector(cg_module *module, cg_type *element, uint32_t lanes) {
    ENTER(module, NULL);
    return type_handle(module, type_vector(types_of(module), type_in(module, element, "the element"), lanes, true));
}

cg_type *cg_type_array(cg_module *module, cg_type *element, uint64_t count) {
    ENTER(module, NULL);
    return type_handle(module, type_array(types_of(module), type_in(module, element, "the element"), count));
}

static cg_type *make_struct(cg_module *module, cg_type *const *fields, u32 count, bool packed) {
    require_array(module, (const void *)fields, count, "fields");
    Type *types = arena_array(scratch_of(module), Type, count);
    for (u32 i = 0; i < count; i++) types[i] = type_in(module, fields[i], "a field");
    return type_handle(module, type_struct(types_of(module), types, count, packed));
}

cg_type *cg_type_struct(cg_module *module, cg_type *const *fields, uint32_t count) {
    ENTER(module, NULL);
    return make_struct(module, fields, count, false);
}

cg_type *cg_type_packed_struct(cg_module *module, cg_type *const *fields, uint32_t count) {
    ENTER(module, NULL);
    return make_struct(module, fields, count, true);
}

cg_type *cg_type_tuple(cg_module *module, cg_type *vector, uint32_t count) {
    ENTER(module, NULL);
    Type field = type_in(module, vector, "the vector");
    const TypeInfo *info = type_info(types_of(module), field);
    REQUIRE(module, info->kind == KIND_VECTOR && info->scalable, "a tuple holds scalable vectors, not %s",
            name_of_type(module, field));
    REQUIRE(module, count && count <= MAX_TUPLE_FIELDS, "a tuple has from 1 to 65536 fields, not %u", count);
    Type *fields = arena_array(scratch_of(module), Type, count);
    for (u32 i = 0; i < count; i++) fields[i] = field;
    return type_handle(module, type_struct(types_of(module), fields, count, false));
}

cg_type *cg_type_va_list(cg_module *module) {
    ENTER(module, NULL);
    return type_handle(module, type_array(types_of(module), TYPE_PTR, api_target(module)->layout.va_list_size / 8));
}

static const TypeInfo *info_of(const cg_type *type) {
    return type_info(types_of(type), type_in(type, type, "the type"));
}

cg_type_kind cg_type_kind_of(cg_type *type) {
    static const cg_type_kind kinds[] = {
        [KIND_VOID] = CG_TYPE_KIND_VOID,       [KIND_INT] = CG_TYPE_KIND_INT,       [KIND_FLOAT] = CG_TYPE_KIND_FLOAT,
        [KIND_POINTER] = CG_TYPE_KIND_POINTER, [KIND_VECTOR] = CG_TYPE_KIND_VECTOR, [KIND_ARRAY] = CG_TYPE_KIND_ARRAY,
        [KIND_STRUCT] = CG_TYPE_KIND_STRUCT,
    };
    ENTER(type, CG_TYPE_KIND_NONE);
    return kinds[info_of(type)->kind];
}

uint32_t cg_type_bits(cg_type *type) {
    ENTER(type, 0);
    return info_of(type)->bits;
}

uint32_t cg_type_address_space(cg_type *type) {
    ENTER(type, 0);
    return info_of(type)->address_space;
}

uint64_t cg_type_count(cg_type *type) {
    ENTER(type, 0);
    return info_of(type)->count;
}

cg_type *cg_type_element(cg_type *type) {
    ENTER(type, NULL);
    REQUIRE(type, info_of(type)->element, "a struct has fields, not an element");
    return type_handle(type, info_of(type)->element);
}

static Field field_of(const cg_type *type, u32 index) {
    const TypeInfo *info = info_of(type);
    REQUIRE(type, info->kind == KIND_STRUCT && index < info->count, "%s has no field %u",
            name_of_type(type, type_in(type, type, "the type")), index);
    return info->fields[index];
}

cg_type *cg_type_field(cg_type *type, uint32_t index) {
    ENTER(type, NULL);
    return type_handle(type, field_of(type, index).type);
}

static u64 least_size(Size size) { return (u64)size.fixed + (u64)size.scaled; }

uint64_t cg_type_field_offset(cg_type *type, uint32_t index) {
    ENTER(type, 0);
    return least_size(field_of(type, index).offset);
}

uint64_t cg_type_size(cg_type *type) {
    ENTER(type, 0);
    REQUIRE(type, info_of(type)->sized, "%s has no size", name_of_type(type, type_in(type, type, "the type")));
    return least_size(info_of(type)->size);
}

uint64_t cg_type_alignment(cg_type *type) {
    ENTER(type, 0);
    return info_of(type)->align;
}

bool cg_type_is_scalable(cg_type *type) {
    ENTER(type, false);
    return info_of(type)->scalable;
}

bool cg_type_is_tuple(cg_type *type) {
    ENTER(type, false);
    return info_of(type)->tuple;
}

bool cg_type_is_packed(cg_type *type) {
    ENTER(type, false);
    return info_of(type)->packed;
}

bool cg_type_is_sized(cg_type *type) {
    ENTER(type, false);
    return info_of(type)->sized;
}

const char *cg_type_name(cg_type *type) {
    ENTER(type, NULL);
    Buffer name = buffer_make(scratch_of(type));
    type_print(types_of(type), type_in(type, type, "the type"), &name);
    return buffer_as_str(&name).data;
}
