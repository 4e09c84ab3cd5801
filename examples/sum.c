/* JIT-compiles and calls a loop: sum(n) is 1 + 2 + ... + n, for an n of at least 1.
 *
 *     cc sum.c $(pkg-config --cflags --libs codegen) && ./a.out
 */
#include <codegen/codegen.h>
#include <stdio.h>

int main(void) {
    cg_module *module = cg_module_new("sum");
    cg_type *i64 = cg_type_int(module, 64);
    cg_builder *b = cg_function_define(cg_function_new(module, "sum", cg_signature_new(module, i64, &i64, 1)));
    cg_block *loop = cg_block_new(b), *done = cg_block_new(b);
    cg_variable *i = cg_variable_new(b, i64), *total = cg_variable_new(b, i64);
    cg_variable_set(b, i, cg_const_int(b, i64, 0));
    cg_variable_set(b, total, cg_const_int(b, i64, 0));
    cg_build_jump(b, loop);

    cg_builder_move_to(b, loop);
    cg_value *next = cg_build_binary(b, CG_OP_ADD, cg_variable_get(b, i), cg_const_int(b, i64, 1));
    cg_variable_set(b, i, next);
    cg_variable_set(b, total, cg_build_binary(b, CG_OP_ADD, cg_variable_get(b, total), next));
    cg_build_branch(b, cg_build_binary(b, CG_OP_SLT, next, cg_builder_param(b, 0)), loop, done);

    cg_builder_move_to(b, done);
    cg_build_return(b, cg_variable_get(b, total));

    cg_jit *jit = cg_jit_new();
    int64_t (*sum)(int64_t) = (int64_t (*)(int64_t))cg_code_find(cg_jit_add(jit, module), "sum");
    if (sum)
        printf("sum(100) = %lld\n", (long long)sum(100));
    else
        printf("%s\n", cg_module_error(module)); /* the first mistake, wherever it was made */
    cg_module_free(module);
    cg_jit_free(jit);
    return !sum;
}
