/* What the installed libraries show to a host. */
#include "support/test.h"

TEST(the_shared_library_exports_only_the_api) {
    EXPECT_CONTAINS(run_ok("readelf -d '%s/lib/libcodegen.so'", BUILD_DIR), "[libcodegen.so.0]");
    run_ok("nm -D --defined-only -j '%s/lib/libcodegen.so' >symbols", BUILD_DIR);
    ck_assert_str_eq(run_command("grep -v -e '^cg_.*@CODEGEN_' -e '^CODEGEN_' symbols").out, "");
}

TEST(the_static_library_has_no_other_global_name) {
    run_ok("nm -g --defined-only -j '%s/lib/libcodegen.a' >symbols", BUILD_DIR);
    ck_assert_str_eq(run_command("grep -v -e '^cg_' -e '^$' -e ':$' symbols").out, "");
}
