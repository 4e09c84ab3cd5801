/* Types and tags for type-based alias analysis. */
#include "api/body.h"

static u32 tbaa_in(const void *owner, const cg_tbaa *type, const char *what) {
    return handle_id(owner, type, HANDLE_TBAA, what);
}

cg_tbaa *cg_tbaa_new(cg_module *module, const char *name, cg_tbaa *const *members, const uint64_t *offsets,
                     uint32_t count) {
    ENTER(module, NULL);
    REQUIRE(module, name, "the name is null");
    require_array(module, (const void *)members, count, "members");
    require_array(module, offsets, count, "offsets");
    Module *ir = &module->ir;
    AliasMember *list = arena_array(&ir->arena, AliasMember, count);
    for (u32 i = 0; i < count; i++) {
        REQUIRE(module, !i || offsets[i] >= offsets[i - 1], "the offsets of the members must not fall");
        list[i] = (AliasMember){tbaa_in(module, members[i], "a member"), offsets[i]};
    }
    vec_push(&ir->arena, &ir->alias_types, (AliasType){arena_copy_str(&ir->arena, str_from(name)), list, count});
    return handle_for(module, HANDLE_TBAA, ir->alias_types.count - 1);
}

static const AliasType *alias_type_of(const cg_tbaa *type) {
    return &ir_of(type)->alias_types.items[tbaa_in(type, type, "the type")];
}

const char *cg_tbaa_name(cg_tbaa *type) {
    ENTER(type, NULL);
    Str name = alias_type_of(type)->name;
    return name.length ? name.data : "";
}

cg_tbaa *cg_tbaa_member(cg_tbaa *type, uint32_t index, uint64_t *offset) {
    ENTER(type, NULL);
    const AliasType *found = alias_type_of(type);
    if (index >= found->count) return NULL;
    GIVE(offset, found->members[index].offset);
    return handle_for(type, HANDLE_TBAA, found->members[index].type);
}

static u32 intern_tag(cg_module *module, AliasTag tag) {
    Module *ir = &module->ir;
    u32 hash = (u32)hash_mix(hash_mix(0, map_pair(tag.base, tag.access)), tag.offset);
    index_each_match (id, &module->tag_index, hash) {
        AliasTag known = ir->alias_tags.items[id];
        if (known.base == tag.base && known.access == tag.access && known.offset == tag.offset) return id;
    }
    vec_push(&ir->arena, &ir->alias_tags, tag);
    index_add(&ir->arena, &module->tag_index, hash, ir->alias_tags.count - 1);
    return ir->alias_tags.count - 1;
}

cg_status cg_value_set_tbaa(cg_value *instruction, cg_tbaa *base, cg_tbaa *access, uint64_t offset) {
    ENTER_STATUS(instruction);
    Inst *inst = inst_of(instruction);
    AliasTag tag = {.base = tbaa_in(instruction, base, "the base"), .offset = offset};
    tag.access = tbaa_in(instruction, access, "the access");
    if (inst->op == OP_ORDERED_LOAD || inst->op == OP_ORDERED_STORE) return CG_OK; /* nothing moves across these */
    REQUIRE(instruction, op_has_alias_tag(inst->op), "'%s' is not a load or a store", op_name(inst->op));
    builder_edit(builder_of(instruction));
    inst->alias_tag = intern_tag(module_of(instruction), tag);
    return CG_OK;
}

cg_tbaa *cg_value_tbaa(cg_value *value, cg_tbaa **access, uint64_t *offset) {
    ENTER(value, NULL);
    const Inst *inst = inst_of(value);
    AliasTag tag = ir_of(value)->alias_tags.items[op_has_alias_tag(inst->op) ? inst->alias_tag : 0];
    GIVE(access, handle_for(value, HANDLE_TBAA, tag.base ? tag.access : 0));
    GIVE(offset, tag.offset);
    return handle_for(value, HANDLE_TBAA, tag.base);
}
