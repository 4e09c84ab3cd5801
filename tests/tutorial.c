/* The language of docs/tutorial.md, and the code on that page. */
#include "support/test.h"

#define PEBBLE "'" BUILD_DIR "/examples/pebble' "

static Outcome typed(const char *input) { return run_command(PEBBLE "<'%s'", write_temp("input", str_from(input))); }

static const struct {
    const char *input, *out, *err;
} dialogues[] = {
    {"fn square(x) { return x * x; }\nlet side = 12;\nprint square(side) + 1;\n", "145\n", ""},
    {"fn f(n) {\n if n < 2 { return n; } else { return f(n - 1) + f(n - 2); }\n}\nprint f(20);\n", "6765\n", ""},
    {"let n = 0;\nfn bump() { n = n + 1; }\nwhile n < 5 { bump(); }\nprint n;\n", "5\n", ""},
    {"fn d(x, y) { return x / y; }\nprint d(7, 0); print d(7, -1); print d(-7, 2); print 7 % 0;\n", "0\n-7\n-3\n0\n",
     ""},
    {"fn f() { return 1; }\nfn g() { return f(); }\nfn f() { return 2; }\nprint 10 * f() + g();\n", "21\n", ""},
    {"let x = 1; print y;\nprint x;\nprint 2 * -(3 - 4);\n", "2\n",
     "input:1:18: error: 'y' is not defined\ninput:1:7: error: 'x' is not defined\n"},
};

TEST_EACH(the_repl_answers, COUNT_OF(dialogues)) {
    Outcome outcome = typed(dialogues[row].input);
    ck_assert_str_eq(outcome.err, dialogues[row].err);
    ck_assert_str_eq(outcome.out, dialogues[row].out);
    ck_assert_int_eq(outcome.status, 0);
}

TEST(gdb_steps_through_an_executable) {
    ck_assert_str_eq(run_ok(PEBBLE "'" SOURCE_DIR "/examples/pebble/gcd.pb' gcd.o && cc gcd.o -o gcd && ./gcd"),
                     "21\n");
    const char *shown = run_ok("gdb -batch -nx -ex 'break gcd.pb:3' -ex run -ex next -ex bt ./gcd");
    EXPECT_CONTAINS(shown, "let rest = a %");
    EXPECT_CONTAINS(shown, "a = b;");
    EXPECT_CONTAINS(shown, "gcd.pb:10");
}

TEST(the_page_quotes_the_source) {
    const char *source = run_ok("cat '%s'/examples/pebble/*", SOURCE_DIR);
    char *quoted = test_format(
        "%s", run_ok("sed -n '/^```\\(c\\|pebble\\)$/,/^```$/{/^```/!p}' '%s/docs/tutorial.md'", SOURCE_DIR));
    u32 lines = 0;
    for (const char *line = strtok(quoted, "\n"); line; line = strtok(NULL, "\n"), lines++)
        EXPECT_CONTAINS(source, line);
    ck_assert_uint_gt(lines, 20);
}
