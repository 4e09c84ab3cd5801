/* JIT-compiles LLVM IR text that calls back into the host, and shows what the optimizer made of it. */
#include <codegen/codegen.h>
#include <stdio.h>

static const char source[] = "declare void @report(i32)\n"
                             "define internal i32 @square(i32 %x) {\n"
                             "  %product = mul i32 %x, %x\n"
                             "  ret i32 %product\n"
                             "}\n"
                             "define void @report_square(i32 %x) {\n"
                             "  %square = call i32 @square(i32 %x)\n"
                             "  call void @report(i32 %square)\n"
                             "  ret void\n"
                             "}\n";

static void report(int value) { printf("the host got %d\n", value); }

int main(void) {
    cg_jit *jit = cg_jit_new();
    cg_jit_bind(jit, "report", (void *)report);

    cg_module *module = cg_module_new("square.ll");
    cg_module_parse(module, source, sizeof source - 1);
    cg_code *code = cg_jit_add(jit, module);
    const char *optimized = cg_module_print(module, NULL);
    printf("%s\n", optimized ? optimized : cg_module_error(module));
    cg_module_free(module); /* the code does not need it */

    void (*report_square)(int) = (void (*)(int))cg_code_find(code, "report_square");
    if (report_square) report_square(12);
    cg_jit_free(jit);
    return !report_square;
}
