/* Where the calls that build functions meet signatures with C types. The IR itself never holds one. */
#pragma once

#include "abi/abi.h"
#include "api/body.h"

static inline bool has_c_types(const void *owner, SignatureId signature) {
    return ir_signature(ir_of(owner), signature)->has_c_types;
}

/* What the function was made with. */
SignatureId api_declared_signature(cg_module *module, SymbolId function);
CLowering api_lower(cg_module *module, Arena *arena, SignatureId signature);
/* Starts a new body. */
void api_receive_c_params(cg_builder *builder, SignatureId signature);
/* Returns the result. */
Ref api_build_c_call(cg_builder *builder, SignatureId signature, Ref callee, const Ref *arguments);

typedef struct CCall {
    Ref call; /* 0 if the value is not the result of such a call */
    bool uses_memory;
} CCall;

CCall api_find_c_call(const cg_builder *builder, Ref result);
/* The FunctionFlags that still hold once values are passed through memory. */
u32 flags_with_memory_arguments(u32 flags);
