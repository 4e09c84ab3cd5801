/* The C code in the manual is compiled and run, or is quoted from code that is. Its links lead somewhere. */
#include "support/test.h"

#ifdef __SANITIZE_ADDRESS__
#define SANITIZER_FLAGS "-fsanitize=address,undefined"
#else
#define SANITIZER_FLAGS ""
#endif

#define PAGES "README.md docs/*.md docs/targets/*.md"
#define START                                                                                                          \
    "int main(void) { cg_module *m = cg_module_new(0); cg_jit *j = cg_jit_new(); cg_type *i32 = cg_type_int(m, 32);"   \
    "cg_signature *unary = cg_signature_new(m, i32, &i32, 1); cg_symbol *function = cg_function_new(m, \"f\", unary);" \
    "cg_builder *b = cg_function_define(function);"
#define CALL_F "int (*f)(int) = cg_code_find(cg_jit_add(j, m), \"f\"); printf(\"%d\", f(21)); }"

/* What a page's code needs around it, and what it then prints. */
static const struct {
    const char *page, *before, *after, *output;
    const char *between; /* after its first line, if that is a definition */
} frames[] = {
    {"README.md", "", "", "sum(100) = 5050\n", NULL},
    {"docs/api.md", "int main(void) {", "printf(\"%d\", twice(21)); }", "42", NULL},
    {"docs/c-signatures.md",
     "struct Point { float x, y; };"
     "static struct Point scale(struct Point p, unsigned char by) { return (struct Point){p.x * by, p.y * by}; }" START
     "cg_jit_bind(j, \"scale\", scale); cg_type *f32 = cg_type_float(m, 32);"
     "cg_value *zeros = cg_const_zero(b, cg_type_struct(m, (cg_type *[]){f32, f32}, 2));"
     "cg_value *arguments[] = {cg_build_insert(b, zeros, cg_const_float(b, f32, 1.5), 0),"
     "                         cg_const_int(b, cg_type_int(m, 8), 200)};",
     "cg_build_return(b, cg_build_convert(b, CG_OP_FPTOSI, x, i32));" CALL_F, "300", NULL},
    {"docs/front-ends.md",
     START
     "cg_symbol *personality = cg_function_new(m, \"__gcc_personality_v0\", unary);"
     "cg_symbol *may_throw = cg_function_new(m, \"toupper\", unary); cg_value *arguments[] = {cg_builder_param(b, 0)};"
     "cg_block *returned = cg_block_new(b), *thrown = cg_block_new(b);",
     "cg_builder_move_to(b, returned); cg_build_return(b, result);" CALL_F, "21", NULL},
    {"docs/jit.md",
     "#include <stdlib.h>\n#include <string.h>\nstatic int report_failure(int x) { return x; }"
     "static cg_module *build(const char *name) { const char *text = \"define i32 @f(i32 %x) { ret i32 7 }\";"
     "cg_module *m = cg_module_new(name); cg_module_parse(m, text, strlen(text)); return m; }",
     "printf(\"%d\", ((int (*)(int))cg_entry_address(f))(-3)); }", "3",
     "int main(void) { cg_jit *jit = cg_jit_new(); void *better = abs, *old = NULL;"},
};

static const char *code_of(const char *page) {
    return run_ok("sed -n '/^```c$/,/^```$/{/^```/!p}' '%s/%s'", SOURCE_DIR, page);
}

TEST_EACH(code_runs, COUNT_OF(frames)) {
    const char *code = code_of(frames[row].page), *between = frames[row].between;
    int first = between ? (int)strcspn(code, "\n") : 0;
    const char *program =
        test_format("#include <codegen/codegen.h>\n#include <stdio.h>\n%s\n%.*s%s%s%s\n", frames[row].before, first,
                    code, between ? between : "", code + first, frames[row].after);
    write_temp("page.c", str_from(program));
    run_ok("cc " SANITIZER_FLAGS " -Wall -Werror page.c -I'%s/include' -L'%s/lib' -lcodegen", SOURCE_DIR, BUILD_DIR);
    ck_assert_str_eq(run_ok("ASAN_OPTIONS=detect_leaks=0 LD_LIBRARY_PATH='%s/lib' ./a.out", BUILD_DIR),
                     frames[row].output);
}

static bool has_frame(const char *page) {
    for (size_t i = 0; i < COUNT_OF(frames); i++)
        if (strcmp(frames[i].page, page) == 0) return true;
    return false;
}

TEST(other_code_is_quoted) {
    const char *sources = run_ok("cd '%s' && cat examples/*.c examples/pebble/*.c tests/command.c", SOURCE_DIR);
    char *pages = test_format("%s", run_ok("cd '%s' && ls " PAGES, SOURCE_DIR)), *more_pages = NULL, *more_lines = NULL;
    for (char *page; (page = strtok_r(pages, "\n", &more_pages)); pages = NULL) {
        char *code = test_format("%s", has_frame(page) ? "" : code_of(page));
        for (char *line; (line = strtok_r(code, "\n", &more_lines)); code = NULL)
            EXPECT(strstr(sources, line), "%s has a line that nothing runs: %s", page, line);
    }
}

TEST(links_lead_to_files) {
    ck_assert_str_eq(run_ok("cd '%s' && for page in " PAGES "; do"
                            " for link in $(grep -o '](\\([^):#]*\\)[)#]' $page | tr -d ']()#'); do"
                            " [ -e $(dirname $page)/$link ] || echo $page: $link; done; done",
                            SOURCE_DIR),
                     "");
}
