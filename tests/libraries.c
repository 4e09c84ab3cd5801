/* What the installed libraries show to a host. */
#include "support/test.h"

TEST(the_shared_library_exports_only_the_api) {
    EXPECT_CONTAINS(run_ok("readelf -d '%s/lib/libcodegen.so'", BUILD_DIR), "[libcodegen.so.0]");
    run_ok("nm -D --defined-only -j '%s/lib/libcodegen.so' >symbols", BUILD_DIR);
    ck_assert_str_eq(run_command("grep -v -e '^cg_.*@CODEGEN_' -e '^CODEGEN_' -e '^__jit_debug_' symbols").out, "");
}

TEST(the_static_library_has_no_other_global_name) {
    run_ok("nm -g --defined-only -j '%s/lib/libcodegen.a' >symbols", BUILD_DIR);
    ck_assert_str_eq(run_command("grep -v -e '^cg_' -e '^$' -e ':$' symbols").out, "");
}

/* Writes `declared`: the functions of the public headers, one to a line and in order. */
static void list_declarations(void) {
    run_ok("cc -E -P '%s/include/codegen/codegen.h' | grep -o 'cg_[a-z0-9_]*(' | tr -d '(' | sort -u >declared",
           SOURCE_DIR);
}

TEST(the_exports_are_exactly_what_the_headers_declare) {
    list_declarations();
    run_ok("nm -D --defined-only -j '%s/lib/libcodegen.so' | grep -o '^cg_[a-z0-9_]*' | sort >exported", BUILD_DIR);
    ck_assert_str_eq(run_command("diff declared exported").out, "");
}

TEST(each_header_stands_alone_in_c_and_in_c_plus_plus) {
    run_ok("for header in '%s'/include/codegen/*.h; do"
           "  clang-22 -std=c99 -Wall -Wextra -pedantic -Werror -fsyntax-only \"$header\" &&"
           "  clang-22 -x c++-header -Wall -Wextra -pedantic -Werror -fsyntax-only \"$header\" || exit 1; done",
           SOURCE_DIR);
}

TEST(the_headers_need_nothing_that_an_ffi_lacks) {
    const char *search = "grep -h -E '^#define .* |inline |\\.\\.\\.\\)|struct [a-z_]* *\\{'";
    ck_assert_str_eq(run_command("%s '%s'/include/codegen/*.h | grep -v '/\\*'", search, SOURCE_DIR).out, "");
}
