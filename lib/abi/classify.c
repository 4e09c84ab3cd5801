#include "abi/classify.h"

enum { WORD = 8, MAX_STEPS = 1 << 20, UNION_EXTRA_FIELDS = 2 };

const CAbi *c_abi_for(Env *env, const char *target) {
    static const CAbi *const abis[] = {&x86_64_c_abi, &aarch64_c_abi, &riscv_c_abi, &s390x_c_abi};
    for (size_t i = 0; i < COUNT_OF(abis); i++)
        if (strcmp(abis[i]->target, target) == 0) return abis[i];
    env_fail(env, STATUS_UNSUPPORTED, NOWHERE, "C signatures are not lowered for %s", target);
}

Type c_union(Types *types, const Type *members, u32 count, Arena *scratch) {
    Type *fields = arena_array(scratch, Type, (size_t)count + UNION_EXTRA_FIELDS);
    u64 size = 0, align = 1;
    for (u32 i = 0; i < count; i++) {
        fields[i] = type_array(types, members[i], 0);
        size = MAX(size, size_of_type(types, members[i]));
        align = MAX(align, type_info(types, members[i])->align);
    }
    u32 unit = (u32)MIN(align, WORD);
    fields[count] = type_struct(types, fields, 0, false);
    fields[count + 1] = type_array(types, type_int(types, 8 * unit), align_up(size, align) / unit);
    return type_struct(types, fields, count + UNION_EXTRA_FIELDS, false);
}

static bool is_empty(const Types *types, Type type, TypeKind kind) {
    return type_info(types, type)->kind == kind && !type_info(types, type)->count;
}

u32 c_union_member_count(const Types *types, Type type) {
    const TypeInfo *info = type_info(types, type);
    if (info->kind != KIND_STRUCT || info->count <= UNION_EXTRA_FIELDS) return 0;
    u32 count = (u32)info->count - UNION_EXTRA_FIELDS;
    if (!is_empty(types, info->fields[count].type, KIND_STRUCT)) return 0;
    for (u32 i = 0; i < count; i++)
        if (!is_empty(types, info->fields[i].type, KIND_ARRAY)) return 0;
    return count;
}

Type c_union_member(const Types *types, Type type, u32 index) {
    return type_info(types, type_info(types, type)->fields[index].type)->element;
}

u64 c_member_count(const Types *types, Type type) {
    u32 members = c_union_member_count(types, type);
    return members ? members : size_of_type(types, type) ? type_info(types, type)->count : 0;
}

Piece c_member(Classifier *classifier, Type type, u64 index) {
    const Types *types = classifier->types;
    if (++classifier->steps > MAX_STEPS)
        env_fail(types->arena->env, STATUS_UNSUPPORTED, NOWHERE, "the signature's types have too many members");
    if (c_union_member_count(types, type)) return (Piece){c_union_member(types, type, (u32)index), 0};
    Field field = type_member(type_info(types, type), index);
    return (Piece){field.type, (u32)field.offset.fixed};
}

static bool are_alike(const Types *types, Type a, Type b) {
    bool are_vectors = type_info(types, a)->kind == KIND_VECTOR && type_info(types, b)->kind == KIND_VECTOR;
    return a == b || (are_vectors && size_of_type(types, a) == size_of_type(types, b));
}

static void add_leaves(Classifier *classifier, Piece piece, Leaves *leaves) {
    const Types *types = classifier->types;
    if (!type_is_aggregate(type_info(types, piece.type))) {
        if (leaves->count < MAX_LEAVES) leaves->first[leaves->count] = piece;
        leaves->count++;
        leaves->are_alike &= are_alike(types, leaves->first[0].type, piece.type);
        return;
    }
    leaves->has_union |= c_union_member_count(types, piece.type) > 0;
    leaves->has_array |= type_info(types, piece.type)->kind == KIND_ARRAY;
    for (u64 i = 0, count = c_member_count(types, piece.type); i < count; i++) {
        Piece member = c_member(classifier, piece.type, i);
        add_leaves(classifier, (Piece){member.type, piece.offset + member.offset}, leaves);
    }
}

Leaves c_leaves(Classifier *classifier, Type type) {
    Leaves leaves = {.are_alike = true};
    add_leaves(classifier, (Piece){type, 0}, &leaves);
    return leaves;
}

Passing pass_in_integers(Types *types, Type type) {
    u64 size = size_of_type(types, type);
    if (!size) return (Passing){.route = ROUTE_PIECES};
    if (size <= WORD) return pass_as(TYPE_I64, 0);
    return pass_as(type_info(types, type)->align > WORD ? TYPE_I128 : type_array(types, TYPE_I64, 2), 0);
}

static u32 align_log2_of(const Builder *b, Type type) { return log2_floor(ir_info(b->fn, type)->align); }

Ref c_load_field(Builder *b, Ref list, u32 offset, Type type) {
    return ir_load(b, type, c_offset(b, list, offset), align_log2_of(b, type));
}

void c_store_field(Builder *b, Ref list, u32 offset, Ref value) {
    ir_store(b, c_offset(b, list, offset), value, align_log2_of(b, ir_type(b->fn, value)));
}

Ref c_index_field(Builder *b, Ref list, u32 offset, Ref bytes) {
    Ref base = c_load_field(b, list, offset, TYPE_PTR);
    return ir_binary(b, OP_PTRADD, base, ir_resize(b, OP_SEXT, bytes, TYPE_I64));
}

Ref c_take_from_stack(Builder *b, Ref list, u32 offset, Type type, Ref in_registers) {
    Ref old = c_load_field(b, list, offset, TYPE_PTR), start = old;
    i64 align = ir_info(b->fn, type)->align, size = ir_info(b->fn, type)->size.fixed;
    if (align > WORD) {
        Ref negated = ir_binary_const(b, OP_MUL, ir_cast(b, OP_PTRTOINT, old, TYPE_I64), -1);
        start = ir_binary(b, OP_PTRADD, old, ir_binary_const(b, OP_AND, negated, align - 1));
    }
    Ref next = c_offset(b, start, (i64)align_up((u64)size, WORD));
    c_store_field(b, list, offset, in_registers ? ir_select(b, in_registers, old, next) : next);
    return start;
}

Ref c_temporary(Builder *b, Type type) {
    u64 size = align_up(size_of_type(&b->fn->module->types, type), WORD);
    return ir_new_slot(b->fn, (Size){(i64)size, 0}, MAX(align_log2_of(b, type), log2_floor(WORD)));
}

void c_gather(Builder *b, Ref whole, Piece piece, Ref source) {
    Ref value = ir_load(b, piece.type, source, 0);
    ir_store(b, c_offset(b, whole, piece.offset), value, 0);
}
