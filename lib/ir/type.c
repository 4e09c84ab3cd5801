#include "ir/type.h"

#include <inttypes.h>

enum { MAX_SCALABLE_ALIGN = 16, MAX_VECTOR_BITS = 1 << 22 };
/* Types share their members, so a short definition can have a spelling of any length. */
enum { LONGEST_SPELLING = 1 << 24, LONGEST_NAME = 160 };

static _Noreturn void refuse(const Types *types, Status status, const char *why) {
    env_fail(types->arena->env, status, NOWHERE, "%s", why);
}

static Size checked_size(const Types *types, Size base, Size step, u64 count) {
    if (count > (u64)(MAX_OBJECT_SIZE - MAX(base.fixed, base.scaled)) / (u64)MAX(MAX(step.fixed, step.scaled), 1))
        refuse(types, STATUS_UNSUPPORTED, "the type is larger than 2^62 bytes");
    return (Size){base.fixed + step.fixed * (i64)count, base.scaled + step.scaled * (i64)count};
}

static void lay_out_struct(const Types *types, TypeInfo *info) {
    Field *fields = (Field *)info->fields;
    Size end = {0};
    info->align = 1;
    for (u64 i = 0; i < info->count; i++) {
        const TypeInfo *field = type_info(types, fields[i].type);
        u32 align = info->packed ? 1 : field->align;
        info->align = MAX(info->align, align);
        end.fixed = (i64)align_up((u64)end.fixed, align);
        fields[i].offset = end;
        end = checked_size(types, end, field->size, 1);
    }
    info->size = (Size){(i64)align_up((u64)end.fixed, info->align), end.scaled};
}

static void lay_out(const Types *types, TypeInfo *info) {
    if (info->kind == KIND_STRUCT) {
        lay_out_struct(types, info);
    } else if (info->kind == KIND_ARRAY) {
        const TypeInfo *element = type_info(types, info->element);
        info->align = element->align;
        info->size = checked_size(types, (Size){0}, element->size, info->count);
    } else {
        u64 bytes = (info->bits * info->count + 7) / 8;
        u32 most = info->kind == KIND_VECTOR ? types->layout.max_vector_align : types->layout.max_scalar_align;
        if (info->scalable) most = MAX_SCALABLE_ALIGN;
        info->align = (u32)MIN((u64)1 << log2_ceil(bytes), (u64)most);
        i64 padded = (i64)align_up(bytes, info->align);
        info->size = info->scalable ? (Size){0, padded} : (Size){padded, 0};
    }
}

static bool is_wanted(const TypeInfo *known, const TypeInfo *wanted, const Type *fields) {
    if (known->kind != wanted->kind || known->count != wanted->count || known->bits != wanted->bits ||
        known->address_space != wanted->address_space || known->scalable != wanted->scalable ||
        known->packed != wanted->packed || (wanted->element && known->element != wanted->element))
        return false;
    for (u64 i = 0; fields && i < wanted->count; i++)
        if (known->fields[i].type != fields[i]) return false;
    return true;
}

static Type intern(Types *types, TypeInfo wanted, const Type *fields) {
    u64 state = hash_mix(hash_mix(map_pair(wanted.kind, wanted.bits), wanted.count),
                         map_pair(wanted.element, wanted.address_space));
    for (u64 i = 0; fields && i < wanted.count; i++) state = hash_mix(state, fields[i]);
    index_each_match (known, &types->index, (u32)state)
        if (is_wanted(type_info(types, known), &wanted, fields)) return known;

    ENSURE_NOT_BORROWING(types->arena->env);
    if (wanted.depth > MAX_TYPE_DEPTH) refuse(types, STATUS_UNSUPPORTED, "the type is nested more than 256 deep");
    Type type = types->infos.count;
    if (wanted.kind != KIND_VECTOR) wanted.lane_kind = wanted.kind;
    if (wanted.kind < KIND_VECTOR) wanted.element = type;
    if (fields) {
        Field *laid = arena_array(types->arena, Field, wanted.count);
        for (u64 i = 0; i < wanted.count; i++) laid[i].type = fields[i];
        wanted.fields = laid;
    }
    lay_out(types, &wanted);
    vec_push(types->arena, &types->infos, wanted);
    index_add(types->arena, &types->index, (u32)state, type);
    return type;
}

static Type scalar(Types *types, TypeKind kind, u32 bits, u32 address_space) {
    TypeInfo info = {.kind = kind, .bits = bits, .address_space = address_space, .count = 1, .sized = bits != 0};
    return intern(types, info, NULL);
}

void types_init(Types *types, Arena *arena, Layout layout) {
    static const u8 int_bits[] = {1, 8, 16, 32, 64, 128}, float_bits[] = {16, 32, 64, 80, 128};
    *types = (Types){.arena = arena, .layout = layout};
    vec_reserve(arena, &types->infos, FIXED_TYPE_COUNT + 8);
    index_reserve(arena, &types->index, FIXED_TYPE_COUNT);
    vec_extend_to(arena, &types->infos, TYPE_VOID);
    scalar(types, KIND_VOID, 0, 0);
    for (u32 i = 0; i < COUNT_OF(int_bits); i++) scalar(types, KIND_INT, int_bits[i], 0);
    for (u32 i = 0; i < COUNT_OF(float_bits); i++) scalar(types, KIND_FLOAT, float_bits[i], 0);
    scalar(types, KIND_POINTER, POINTER_BITS, 0);
}

void types_set_layout(Types *types, Layout layout) {
    types->layout = layout;
    for (Type type = TYPE_VOID; type < types->infos.count; type++) lay_out(types, &types->infos.items[type]);
}

Type type_int(Types *types, u32 bits) {
    if (bits == 1) return TYPE_I1;
    if (bits >= 8 && bits <= 128 && is_power_of_two(bits)) return TYPE_I8 + log2_floor(bits / 8);
    if (!bits) refuse(types, STATUS_INVALID, "an integer needs at least one bit");
    if (bits > MAX_INT_BITS) refuse(types, STATUS_UNSUPPORTED, "the integer is wider than 65536 bits");
    return scalar(types, KIND_INT, bits, 0);
}

/* LLVM's spaces for x86's segments, and for C's `__ptr32` and `__ptr64`. */
static bool has_own_addressing(u32 space) { return (space >= 256 && space <= 258) || (space >= 270 && space <= 272); }

Type type_pointer(Types *types, u32 address_space) {
    if (has_own_addressing(address_space))
        refuse(types, STATUS_UNSUPPORTED, "address spaces for segments or for 32-bit pointers are not supported");
    return address_space ? scalar(types, KIND_POINTER, POINTER_BITS, address_space) : TYPE_PTR;
}

Type type_vector(Types *types, Type element, u64 lanes, bool scalable) {
    const TypeInfo *lane = type_info(types, element);
    if (lane->kind == KIND_VOID || lane->kind >= KIND_VECTOR)
        refuse(types, STATUS_INVALID, "a vector holds integers, floats or pointers");
    if (!lanes) refuse(types, STATUS_INVALID, "a vector needs at least one lane");
    if (lanes > MAX_LANES) refuse(types, STATUS_UNSUPPORTED, "the vector has more than 65536 lanes");
    if (lanes * lane->bits > MAX_VECTOR_BITS)
        refuse(types, STATUS_UNSUPPORTED, "the vector is too large: it has more than 512 KiB");
    TypeInfo info = {.kind = KIND_VECTOR,
                     .lane_kind = lane->kind,
                     .scalable = scalable,
                     .sized = true,
                     .bits = lane->bits,
                     .address_space = lane->address_space,
                     .element = element,
                     .count = lanes};
    return intern(types, info, NULL);
}

Type type_array(Types *types, Type element, u64 count) {
    const TypeInfo *member = type_info(types, element);
    if (member->kind == KIND_VOID) refuse(types, STATUS_INVALID, "an array cannot hold void");
    if (member->scalable) refuse(types, STATUS_INVALID, "an array cannot hold a scalable type");
    TypeInfo info = {.kind = KIND_ARRAY, .sized = true, .depth = member->depth + 1, .element = element, .count = count};
    return intern(types, info, NULL);
}

Type type_struct(Types *types, const Type *fields, u32 count, bool packed) {
    TypeInfo info = {.kind = KIND_STRUCT, .packed = packed, .count = count, .tuple = count != 0};
    for (u32 i = 0; i < count; i++) {
        const TypeInfo *field = type_info(types, fields[i]);
        if (field->kind == KIND_VOID) refuse(types, STATUS_INVALID, "a struct cannot hold void");
        info.scalable |= field->scalable;
        info.tuple &= field->kind == KIND_VECTOR && field->scalable && fields[i] == fields[0];
        info.depth = MAX(info.depth, field->depth + 1);
    }
    info.sized = info.tuple || !info.scalable;
    if (info.tuple) info.element = fields[0];
    return intern(types, info, count ? fields : NULL);
}

Type type_with_element(Types *types, Type shape, Type element) {
    const TypeInfo *info = type_info(types, shape);
    return info->kind == KIND_VECTOR ? type_vector(types, element, info->count, info->scalable) : element;
}

Field type_member(const TypeInfo *info, u64 index) {
    if (info->kind == KIND_STRUCT) return info->fields[index];
    return (Field){info->element, {(i64)((u64)info->size.fixed / info->count * index), 0}};
}

Size type_store_size(const TypeInfo *info) {
    if (type_is_aggregate(info)) return info->size;
    i64 bytes = (i64)(info->bits * info->count + 7) / 8;
    return info->scalable ? (Size){0, bytes} : (Size){bytes, 0};
}

static void print_until(const Types *types, Type type, Buffer *out, size_t end);

static void print_struct(const Types *types, const TypeInfo *info, Buffer *out, size_t end) {
    buffer_text(out, info->packed ? "<{" : "{");
    for (u64 i = 0; i < info->count && out->size <= end; i++) {
        buffer_text(out, i ? ", " : " ");
        print_until(types, info->fields[i].type, out, end);
    }
    if (info->count) buffer_byte(out, ' ');
    buffer_text(out, info->packed ? "}>" : "}");
}

/* What passes `end` is incomplete. */
static void print_until(const Types *types, Type type, Buffer *out, size_t end) {
    static const char *const names[FIXED_TYPE_COUNT] = {"no type", "void",     "i1",    "i8",   "i16",
                                                        "i32",     "i64",      "i128",  "half", "float",
                                                        "double",  "x86_fp80", "fp128", "ptr"};
    const TypeInfo *info = type_info(types, type);
    if (type < FIXED_TYPE_COUNT) {
        buffer_text(out, names[type]);
    } else if (info->kind == KIND_INT) {
        buffer_printf(out, "i%u", info->bits);
    } else if (info->kind == KIND_POINTER) {
        buffer_printf(out, "ptr addrspace(%u)", info->address_space);
    } else if (info->kind == KIND_STRUCT) {
        print_struct(types, info, out, end);
    } else {
        bool is_array = info->kind == KIND_ARRAY;
        buffer_printf(out, "%c%s%" PRIu64 " x ", is_array ? '[' : '<', info->scalable ? "vscale x " : "", info->count);
        print_until(types, info->element, out, end);
        buffer_byte(out, is_array ? ']' : '>');
    }
}

void type_print(const Types *types, Type type, Buffer *out) {
    size_t end = out->size + LONGEST_SPELLING;
    print_until(types, type, out, end);
    if (out->size > end) refuse(types, STATUS_UNSUPPORTED, "the type is too large to print: it takes more than 16 MiB");
}

const char *type_name(const Types *types, Type type, Arena *arena) {
    Buffer name = buffer_make(arena);
    print_until(types, type, &name, LONGEST_NAME);
    if (name.size > LONGEST_NAME) {
        name.size = LONGEST_NAME;
        buffer_text(&name, "...");
    }
    return buffer_as_str(&name).data;
}
