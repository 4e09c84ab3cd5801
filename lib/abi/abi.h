/* Lowers signatures that are written with C's types, as each CPU's ABI asks. The result is ordinary IR: a struct passes
 * through a slot, which the optimizer takes apart.
 *
 *     CLowering lowering = c_lower(module, abi, scratch, signature);
 *     Ref result = c_call(&builder, &lowering, callee, arguments, &call);
 */
#pragma once

#include "ir/builder.h"

typedef struct CAbi CAbi;
typedef struct CValue CValue;

/* By the name of a Target. Fails for one that has no C ABI. */
const CAbi *c_abi_for(Env *env, const char *target);

/* A union is a struct: an empty array of each member, which keeps the member's type and alignment, then an empty struct
 * as a mark, then integers that fill it. */
Type c_union(Types *types, const Type *members, u32 count, Arena *scratch);
/* 0 if it is not a union. */
u32 c_union_member_count(const Types *types, Type type);
Type c_union_member(const Types *types, Type type, u32 index);

typedef struct CLowering {
    Arena *arena;
    SignatureId lowered;
    CValue *result, *params;
    u32 param_count;  /* without a PARAM_SRET one, which stands for the result */
    bool uses_memory; /* to pass some value, so the callee reads or writes through a pointer */
} CLowering;

/* Fails for a type that C lacks on this target. */
CLowering c_lower(Module *module, const CAbi *abi, Arena *arena, SignatureId signature);

/* Returns the result, which is the call itself if there is none. */
Ref c_call(Builder *b, const CLowering *lowering, Ref callee, const Ref *arguments, Ref *call);
/* At the start of a function: fills in a value for each parameter of its C signature. */
void c_receive(Builder *b, const CLowering *lowering, Ref *params);
/* `params` are those of `c_receive`, and `value` is 0 if the signature's result is void. */
Ref c_return(Builder *b, const CLowering *lowering, const Ref *params, Ref value);
/* C's va_arg. It adds no block. */
Ref c_next_argument(Builder *b, const CAbi *abi, Arena *scratch, Ref list, Type type);
