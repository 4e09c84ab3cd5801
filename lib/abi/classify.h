/* What each target's classifier gives, and the tools that they share. */
#pragma once

#include "abi/abi.h"

typedef enum Route {
    ROUTE_DIRECT,    /* a scalar or a vector, as it is */
    ROUTE_PIECES,    /* as up to two values that are read from its bytes; none if it is empty */
    ROUTE_REFERENCE, /* as a pointer to a copy; a result, through PARAM_SRET */
    ROUTE_STACK,     /* copied among the stack's arguments: PARAM_BYVAL */
} Route;

typedef struct Piece {
    Type type;
    u32 offset;
} Piece;

typedef struct Passing {
    u8 route, count;
    u16 flags; /* for what is passed */
    Piece pieces[2];
} Passing;

typedef struct Classifier {
    Types *types;
    u32 integers, floats; /* registers that are taken */
    u32 steps;            /* since unions can share members, a small type may take long to walk */
} Classifier;

typedef struct CArgument {
    Type type;
    u16 extension; /* PARAM_ZEXT or PARAM_SEXT, for an integer of less than 64 bits */
    bool is_result, is_variadic;
} CArgument;

struct CAbi {
    const char *target;
    bool has_half, has_x87;
    /* Asked about the result, unless it is void, and then about each argument. A `bool` comes as i8. */
    Passing (*classify)(Classifier *classifier, CArgument argument);
    /* Advances a va_list, and returns the address of the argument, or of the pointer to it. `classifier` has seen only
     * this argument. */
    Ref (*next_argument)(Builder *b, Ref list, Type type, const Passing *passing, const Classifier *classifier);
};

extern const CAbi x86_64_c_abi, aarch64_c_abi, riscv_c_abi, s390x_c_abi;

static inline Passing pass_as(Type type, u16 flags) { return (Passing){ROUTE_PIECES, 1, flags, {{type, 0}}}; }
static inline u64 size_of_type(const Types *types, Type type) { return (u64)type_info(types, type)->size.fixed; }
/* As the one value that fills the one or two integer registers which a type of up to 16 bytes needs. */
Passing pass_in_integers(Types *types, Type type);

/* Of a struct, a union or an array. */
u64 c_member_count(const Types *types, Type type);
Piece c_member(Classifier *classifier, Type type, u64 index);

enum { MAX_LEAVES = 2 };

/* A summary of the scalars and vectors in a small type. */
typedef struct Leaves {
    u32 count;
    Piece first[MAX_LEAVES];
    bool are_alike; /* all have one type, or are vectors of one size */
    bool has_union, has_array;
} Leaves;

Leaves c_leaves(Classifier *classifier, Type type);

/* For walking a va_list. */

static inline Ref c_offset(Builder *b, Ref pointer, i64 offset) { return ir_offset(b, pointer, (Size){offset, 0}, 0); }
Ref c_load_field(Builder *b, Ref list, u32 offset, Type type);
void c_store_field(Builder *b, Ref list, u32 offset, Ref value);
/* The pointer in a field, plus an integer. */
Ref c_index_field(Builder *b, Ref list, u32 offset, Ref bytes);
/* Returns the field's pointer, aligned for the type; and moves the field past it, unless `in_registers` is true when
 * the code runs. That may be 0. */
Ref c_take_from_stack(Builder *b, Ref list, u32 offset, Type type, Ref in_registers);
/* A slot for the type, with room for any pieces that stick out. */
Ref c_temporary(Builder *b, Type type);
/* Copies a piece from `source` to its place in `whole`. */
void c_gather(Builder *b, Ref whole, Piece piece, Ref source);
