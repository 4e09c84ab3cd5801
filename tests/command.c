/* The codegen command, as a user runs it. */
#include "support/test.h"

#define CODEGEN "'" BUILD_DIR "/tools/codegen' "

/* Exits with three times its number of arguments, and prints the last. */
static const char program[] = "declare i32 @puts(ptr)\n"
                              "define internal i32 @triple(i32 %x) {\n"
                              "  %y = mul i32 %x, 3\n"
                              "  ret i32 %y\n"
                              "}\n"
                              "define i32 @main(i32 %argc, ptr %argv) {\n"
                              "  %index = sub i32 %argc, 1\n"
                              "  %at = getelementptr ptr, ptr %argv, i32 %index\n"
                              "  %last = load ptr, ptr %at\n"
                              "  call i32 @puts(ptr %last)\n"
                              "  %status = call i32 @triple(i32 %argc)\n"
                              "  ret i32 %status\n"
                              "}\n";
static const char broken[] = "define i32 @f() {\r\n\tret i32 %missing\r\n}\r\n";

static Outcome run_on_samples(const char *command) {
    write_temp("p.ll", STR(program));
    write_temp("broken.ll", STR(broken));
    return run_command("%s", command);
}

static const char *const ways_to_run[] = {
    CODEGEN "--run p.ll -- a b",
    CODEGEN "-O0 --run --stress-registers --check-registers --verify-after=all p.ll -- a b",
    "ulimit -f 1 && " CODEGEN "--run p.ll -- a b",
    "cat p.ll | " CODEGEN "--run -- a b",
    CODEGEN "--interpret p.ll -- a b",
    CODEGEN "p.ll && cc p.o && ./a.out a b",
    CODEGEN "-O1 --cpu=native -c - -o - <p.ll >x.o && cc x.o && ./a.out a b",
    CODEGEN "-S p.ll >x.s && cc x.s && ./a.out a b",
    CODEGEN "--emit-ir p.ll -o x.ll && " CODEGEN "--run --fuel=1 x.ll -- a b",
};

TEST_EACH(runs_the_program, COUNT_OF(ways_to_run)) {
    Outcome outcome = run_on_samples(ways_to_run[row]);
    ck_assert_str_eq(outcome.err, "");
    ck_assert_str_eq(outcome.out, "b\n");
    ck_assert_int_eq(outcome.status, 9);
}

static const struct {
    const char *command, *out, *err;
} reports[] = {
    {CODEGEN "--help", "Usage: codegen", ""},
    {CODEGEN "--version", "codegen " CG_VERSION "\n", ""},
    {CODEGEN "--list-passes", "\ninline\n", ""},
    {CODEGEN "--emit-ir --skip=inline p.ll", "call i32 @triple", ""},
    {CODEGEN "--emit-ir --target=x86_64-linux-musl p.ll", "target triple = \"x86_64-linux-musl\"", ""},
    {CODEGEN "--time p.ll", "", "\nverify "},
    {CODEGEN "--stats p.ll", "", " 1\n"},
    {CODEGEN "--print-after sroa p.ll", "", "; after sroa\n"},
};

TEST_EACH(reports, COUNT_OF(reports)) {
    Outcome outcome = run_on_samples(reports[row].command);
    EXPECT_CONTAINS(outcome.err, reports[row].err);
    EXPECT_CONTAINS(outcome.out, reports[row].out);
    ck_assert_int_eq(outcome.status, 0);
}

static const struct {
    const char *command;
    int status;
    const char *message;
} failures[] = {
    {CODEGEN "--polish p.ll", 2, "unknown option '--polish'"},
    {CODEGEN "p.ll -o", 2, "-o needs a value"},
    {CODEGEN "p.ll broken.ll", 2, "two inputs"},
    {CODEGEN "-c -S p.ll", 2, "choose one of -c and -S"},
    {CODEGEN "-S p.ll -o ./p.ll", 2, "would replace the input"},
    {CODEGEN "--target=aarch64 --features=+reserve-x20 p.ll", 1, "cannot set a register aside"},
    {"echo 'define i32 @f(ptr %p) { %x = load atomic i32, ptr %p acquire, align 2 ret i32 %x }' | " CODEGEN
     "-S --target=ptx",
     1, "must be aligned"},
    {CODEGEN "--fuel=-1 p.ll", 2, "whole number"},
    {CODEGEN "--skip=polish p.ll", 2, "no pass named 'polish'"},
    {CODEGEN "--target=i686-linux-gnu p.ll", 1, "no target for 'i686-linux-gnu'"},
    {CODEGEN "--cpu=abacus p.ll", 1, "abacus"},
    {"echo '@g = constant [9000000 x i8] zeroinitializer' | " CODEGEN "--memory-limit=8 -o g.o", 1, "memory limit"},
    {CODEGEN "absent.ll", 1, "cannot read 'absent.ll': No such file"},
    {CODEGEN "-S .", 1, "Is a directory"},
    {CODEGEN "p.ll -o absent/p.o", 1, "cannot write 'absent/p.o'"},
    {CODEGEN "p.ll -o /dev/full", 1, "No space left"},
    {CODEGEN "--help >/dev/full", 1, "No space left"},
    {"mkfifo pipe && exec 3<>pipe 4>pipe 3<&- && " CODEGEN "-S p.ll >&4", 1, "Broken pipe"},
    {CODEGEN "--run </dev/null", 1, "no external function 'main'"},
    {"sed s/puts/absent_routine/ p.ll | " CODEGEN "--run", 1, "'absent_routine'"},
};

TEST_EACH(fails_clearly, COUNT_OF(failures)) {
    Outcome outcome = run_on_samples(failures[row].command);
    EXPECT_CONTAINS(outcome.err, "error: ");
    EXPECT_CONTAINS(outcome.err, failures[row].message);
    ck_assert_int_eq(outcome.status, failures[row].status);
}

TEST(an_error_shows_its_line_with_a_caret) {
    Outcome outcome = run_on_samples(CODEGEN "broken.ll");
    ck_assert_int_eq(outcome.status, 1);
    EXPECT_CONTAINS(outcome.err, "broken.ll:2:2: error: ");
    EXPECT_CONTAINS(outcome.err, "\n\tret i32 %missing\n\t^\n");
    ck_assert_str_eq(run_ok("ls"), "broken.ll\np.ll\n");
}

static const char *const failed_writes[] = {
    CODEGEN "broken.ll -o kept/out",
    "(ulimit -f 0; " CODEGEN "p.ll -o kept/out 2>/dev/null)",
    "ln -s kept/out link && (ulimit -f 0; " CODEGEN "p.ll -o link 2>/dev/null)",
};

TEST_EACH(a_failed_run_leaves_the_output_as_it_was, COUNT_OF(failed_writes)) {
    run_ok("mkdir kept && echo before >kept/out");
    ck_assert_int_eq(run_on_samples(failed_writes[row]).status, 1);
    ck_assert_str_eq(run_ok("ls -A kept; cat kept/out"), "out\nbefore\n");
}

TEST(writing_keeps_a_link_and_a_mode) {
    run_ok("touch real && chmod 640 real && ln -s real link");
    ck_assert_int_eq(run_on_samples(CODEGEN "--emit-ir p.ll -o link").status, 0);
    ck_assert_str_eq(run_ok("readlink link; stat -c %%a real; grep -c 'define.*@main' real"), "real\n640\n1\n");
}

TEST(version_is_printed) { EXPECT_CONTAINS(run_ok("'%s/tools/codegen' --version", BUILD_DIR), "codegen"); }
