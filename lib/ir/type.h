/* Types, interned per module: two are the same exactly when their numbers are. Structs have no names. */
#pragma once

#include "base/buffer.h"
#include "base/hash.h"
#include "base/vec.h"

typedef u32 Type;

/* These have the same number in every module. */
enum {
    TYPE_NONE,
    TYPE_VOID,
    TYPE_I1,
    TYPE_I8,
    TYPE_I16,
    TYPE_I32,
    TYPE_I64,
    TYPE_I128,
    TYPE_F16,
    TYPE_F32,
    TYPE_F64,
    TYPE_F80,
    TYPE_F128,
    TYPE_PTR,
    FIXED_TYPE_COUNT,
};

typedef enum TypeKind { KIND_VOID, KIND_INT, KIND_FLOAT, KIND_POINTER, KIND_VECTOR, KIND_ARRAY, KIND_STRUCT } TypeKind;

enum { POINTER_BITS = 64, MAX_INT_BITS = 1 << 16, MAX_LANES = 1 << 16, MAX_TYPE_DEPTH = 256, MAX_VSCALE = 1024 };
#define MAX_OBJECT_SIZE ((i64)1 << 62)

/* What the target decides about memory. Alignments are in bytes. */
typedef struct Layout {
    bool big_endian;
    u8 max_scalar_align;
    u16 max_vector_align;
    u8 va_list_size;
} Layout;

typedef struct Field {
    Type type;
    Size offset;
} Field;

typedef struct TypeInfo {
    u8 kind;
    u8 lane_kind;  /* of a vector's element; for other types, the kind */
    bool scalable; /* is or holds a scalable vector */
    bool sized;    /* may be loaded, stored and allocated */
    bool packed;
    bool tuple; /* a struct whose fields are all one scalable vector type */
    u16 depth;  /* of nesting */
    u32 bits;   /* of a scalar, or of a vector's element */
    u32 address_space;
    Type element; /* of a vector, an array or a tuple; a scalar is its own */
    u32 align;
    u64 count; /* lanes (per vscale if scalable), elements or fields; 1 for a scalar */
    Size size; /* with padding: the distance between array elements */
    const Field *fields;
} TypeInfo;

typedef struct Types {
    Arena *arena;
    Layout layout;
    Vec(TypeInfo) infos;
    Index index;
} Types;

void types_init(Types *types, Arena *arena, Layout layout);
/* Lays every type out again. Sizes and offsets that were already used are not revisited. */
void types_set_layout(Types *types, Layout layout);

/* The pointer is good until the next new type. */
static inline const TypeInfo *type_info(const Types *types, Type type) { return &types->infos.items[type]; }

/* These fail, with no place, on a type that cannot exist or is past a limit. */
Type type_int(Types *types, u32 bits);
Type type_pointer(Types *types, u32 address_space);
Type type_vector(Types *types, Type element, u64 lanes, bool scalable);
Type type_array(Types *types, Type element, u64 count);
Type type_struct(Types *types, const Type *fields, u32 count, bool packed);
/* `element` if `shape` is a scalar, or else a vector of it with the lanes of `shape`. */
Type type_with_element(Types *types, Type shape, Type element);

static inline bool type_is_aggregate(const TypeInfo *info) { return info->kind >= KIND_ARRAY; }
/* The type and the offset of an aggregate's member. */
Field type_member(const TypeInfo *info, u64 index);
/* The bytes that a load or a store touches. */
Size type_store_size(const TypeInfo *info);
/* In LLVM's spelling. */
void type_print(const Types *types, Type type, Buffer *out);
/* The same as a string, for messages. */
const char *type_name(const Types *types, Type type, Arena *arena);
