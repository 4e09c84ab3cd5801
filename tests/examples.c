/* The examples, as built against the shared library. */
#include "support/test.h"

TEST(sum) { ck_assert_str_eq(run_ok("'%s/examples/sum'", BUILD_DIR), "sum(100) = 5050\n"); }

TEST(host_call) {
    const char *out = run_ok("'%s/examples/host_call'", BUILD_DIR);
    EXPECT_CONTAINS(out, "the host got 144\n");
    EXPECT(!strstr(out, "@square"), "the call was not inlined:\n%s", out);
}

TEST(filter) { ck_assert_str_eq(run_ok("'%s/examples/filter'", BUILD_DIR), "desk lamp\nchair\n"); }

TEST(tiers) {
    ck_assert_str_eq(run_ok("'%s/examples/tiers'", BUILD_DIR),
                     "square: compiled\nsum_of_squares: compiled\nthe total is 83667083500\n"
                     "square: 100 calls were interpreted\nsum_of_squares: 100 calls were interpreted\n");
}

TEST(rgb_planes) {
    ck_assert_str_eq(run_ok("'%s/examples/rgb_planes'", BUILD_DIR), "3000 of 3000 bytes are in their plane\n");
}
