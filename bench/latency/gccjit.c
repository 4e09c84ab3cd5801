#include "latency.h"

#include <libgccjit.h>

void *gccjit_start(int level) {
    (void)level;
    return NULL;
}

static gcc_jit_rvalue *value_of(gcc_jit_lvalue *variable) { return gcc_jit_lvalue_as_rvalue(variable); }

static void build(gcc_jit_context *c, Request request) {
    gcc_jit_type *u64 = gcc_jit_context_get_int_type(c, 8, 0), *i64 = gcc_jit_context_get_int_type(c, 8, 1);
    gcc_jit_type *pointer = gcc_jit_type_get_pointer(gcc_jit_context_get_int_type(c, 4, 0));
    gcc_jit_param *params[] = {gcc_jit_context_new_param(c, NULL, pointer, "data"),
                               gcc_jit_context_new_param(c, NULL, i64, "count")};
    gcc_jit_function *f =
        gcc_jit_context_new_function(c, NULL, GCC_JIT_FUNCTION_EXPORTED, u64, request.name, 2, params, 0);
    gcc_jit_lvalue *i = gcc_jit_function_new_local(f, NULL, i64, "i");
    gcc_jit_lvalue *hash = gcc_jit_function_new_local(f, NULL, u64, "hash");
    gcc_jit_lvalue *mixed = gcc_jit_function_new_local(f, NULL, u64, "mixed");
    gcc_jit_block *entry = gcc_jit_function_new_block(f, NULL), *test = gcc_jit_function_new_block(f, NULL);
    gcc_jit_block *body = gcc_jit_function_new_block(f, NULL), *small = gcc_jit_function_new_block(f, NULL);
    gcc_jit_block *step = gcc_jit_function_new_block(f, NULL), *done = gcc_jit_function_new_block(f, NULL);

    gcc_jit_block_add_assignment(entry, NULL, i, gcc_jit_context_zero(c, i64));
    gcc_jit_block_add_assignment(entry, NULL, hash, gcc_jit_context_new_rvalue_from_long(c, u64, request.seed));
    gcc_jit_block_end_with_jump(entry, NULL, test);
    gcc_jit_rvalue *count = gcc_jit_param_as_rvalue(params[1]);
    gcc_jit_rvalue *goes_on = gcc_jit_context_new_comparison(c, NULL, GCC_JIT_COMPARISON_LT, value_of(i), count);
    gcc_jit_block_end_with_conditional(test, NULL, goes_on, body, done);

    gcc_jit_lvalue *cell = gcc_jit_context_new_array_access(c, NULL, gcc_jit_param_as_rvalue(params[0]), value_of(i));
    gcc_jit_rvalue *item = gcc_jit_context_new_cast(c, NULL, value_of(cell), u64);
    gcc_jit_rvalue *multiplier = gcc_jit_context_new_rvalue_from_int(c, u64, MULTIPLIER);
    gcc_jit_rvalue *shift = gcc_jit_context_new_rvalue_from_int(c, u64, SHIFT);
    gcc_jit_rvalue *limit = gcc_jit_context_new_rvalue_from_int(c, u64, LIMIT);
    gcc_jit_rvalue *high =
        gcc_jit_context_new_binary_op(c, NULL, GCC_JIT_BINARY_OP_RSHIFT, u64, value_of(mixed), shift);
    gcc_jit_rvalue *index = gcc_jit_context_new_cast(c, NULL, value_of(i), u64);
    gcc_jit_block_add_assignment(body, NULL, mixed, request.is_chained ? value_of(hash) : index);
    gcc_jit_block_add_assignment_op(body, NULL, mixed, GCC_JIT_BINARY_OP_BITWISE_XOR, item);
    gcc_jit_block_add_assignment_op(body, NULL, mixed, GCC_JIT_BINARY_OP_MULT, multiplier);
    gcc_jit_block_add_assignment_op(body, NULL, mixed, GCC_JIT_BINARY_OP_BITWISE_XOR, high);
    gcc_jit_rvalue *is_small = gcc_jit_context_new_comparison(c, NULL, GCC_JIT_COMPARISON_LT, item, limit);
    gcc_jit_block_end_with_conditional(body, NULL, is_small, small, step);
    gcc_jit_block_add_assignment_op(small, NULL, mixed, GCC_JIT_BINARY_OP_PLUS, index);
    gcc_jit_block_end_with_jump(small, NULL, step);
    if (request.is_chained) gcc_jit_block_add_assignment(step, NULL, hash, item);
    gcc_jit_block_add_assignment_op(step, NULL, hash, GCC_JIT_BINARY_OP_PLUS, value_of(mixed));
    gcc_jit_block_add_assignment_op(step, NULL, i, GCC_JIT_BINARY_OP_PLUS, gcc_jit_context_one(c, i64));
    gcc_jit_block_end_with_jump(step, NULL, test);
    gcc_jit_block_end_with_return(done, NULL, value_of(hash));
}

Loop *gccjit_compile(void *state, Request request) {
    (void)state;
    gcc_jit_context *context = gcc_jit_context_acquire();
    gcc_jit_context_set_int_option(context, GCC_JIT_INT_OPTION_OPTIMIZATION_LEVEL, request.level);
    build(context, request);
    gcc_jit_result *result = gcc_jit_context_compile(context);
    gcc_jit_context_release(context);
    return result ? (Loop *)gcc_jit_result_get_code(result, request.name) : NULL;
}
