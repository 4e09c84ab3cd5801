/* A user's first program, in the common part of C and C++. */
#include <codegen/codegen.h>
#include <stdio.h>

int main(void) {
    cg_module *module = cg_module_new("user");
    cg_type *i32 = cg_type_int(module, 32);
    cg_builder *b = cg_function_define(cg_function_new(module, "twice", cg_signature_new(module, i32, &i32, 1)));
    cg_build_return(b, cg_build_binary(b, CG_OP_ADD, cg_builder_param(b, 0), cg_builder_param(b, 0)));
    cg_jit *jit = cg_jit_new();
    int (*twice)(int) = (int (*)(int))cg_code_find(cg_jit_add(jit, module), "twice");
    if (twice)
        printf("%d\n", twice(21));
    else
        puts(cg_module_error(module));
    cg_jit_free(jit);
    cg_module_free(module);
    return 0;
}
