#include "latency.h"

#include <codegen/codegen.h>

void *codegen_start(int level) {
    (void)level;
    return cg_jit_new();
}

Loop *codegen_compile(void *state, Request request) {
    cg_module *module = cg_module_new(request.name);
    cg_module_set_level(module, (uint32_t)request.level);
    cg_type *i32 = cg_type_int(module, 32), *i64 = cg_type_int(module, 64);
    cg_type *params[] = {cg_type_pointer(module, 0), i64};
    cg_builder *b = cg_function_define(cg_function_new(module, request.name, cg_signature_new(module, i64, params, 2)));
    cg_block *entry = cg_builder_block(b), *loop = cg_block_new(b), *done = cg_block_new(b);
    cg_value *count = cg_builder_param(b, 1), *zero = cg_const_int(b, i64, 0),
             *first = cg_const_int(b, i64, request.seed);
    cg_build_branch(b, cg_build_binary(b, CG_OP_SGT, count, zero), loop, done);

    cg_builder_move_to(b, loop);
    cg_value *i = cg_build_phi(b, i64), *hash = cg_build_phi(b, i64);
    cg_value *address = cg_build_element_address(b, i32, cg_builder_param(b, 0), &i, 1, 0);
    cg_value *item = cg_build_convert(b, CG_OP_ZEXT, cg_build_load(b, i32, address), i64);
    cg_value *mixed = cg_build_binary(b, CG_OP_XOR, request.is_chained ? hash : i, item);
    mixed = cg_build_binary(b, CG_OP_MUL, mixed, cg_const_int(b, i64, MULTIPLIER));
    mixed = cg_build_binary(b, CG_OP_XOR, mixed, cg_build_binary(b, CG_OP_LSHR, mixed, cg_const_int(b, i64, SHIFT)));
    cg_value *is_small = cg_build_binary(b, CG_OP_ULT, item, cg_const_int(b, i64, LIMIT));
    cg_value *chosen = cg_build_select(b, is_small, cg_build_binary(b, CG_OP_ADD, mixed, i), mixed);
    cg_value *next_hash = cg_build_binary(b, CG_OP_ADD, chosen, request.is_chained ? item : hash);
    cg_value *next_i = cg_build_binary(b, CG_OP_ADD, i, cg_const_int(b, i64, 1));
    cg_build_branch(b, cg_build_binary(b, CG_OP_SLT, next_i, count), loop, done);
    cg_phi_add_incoming(i, zero, entry);
    cg_phi_add_incoming(i, next_i, loop);
    cg_phi_add_incoming(hash, first, entry);
    cg_phi_add_incoming(hash, next_hash, loop);

    cg_builder_move_to(b, done);
    cg_value *result = cg_build_phi(b, i64);
    cg_phi_add_incoming(result, first, entry);
    cg_phi_add_incoming(result, next_hash, loop);
    cg_build_return(b, result);

    Loop *compiled = (Loop *)cg_code_find(cg_jit_add(state, module), request.name);
    cg_module_free(module);
    return compiled;
}
