/* Files as people save them, through the command. */
#include "support/hosts.h"
#include "support/machinery.h"

#include "base/buffer.h"

static const int old_clangs[] = {15, 16, 19};

/* Clang 22 is what every other test reads. */
TEST_EACH(older_clangs_give_the_same_program, COUNT_OF(old_clangs)) {
    static const char *const flags[] = {"-O0 -g", "-O2 -g", "-O2 -Xclang -disable-llvm-passes"};
    const char *expected = run_ok("cc -w '%s/spellings.c' -lm && ./a.out", FRONT_ENDS);
    for (u32 i = 0; i < COUNT_OF(flags); i++) {
        run_ok("clang-%d -w -fPIC %s -S -emit-llvm '%s/spellings.c' -o old.ll", old_clangs[row], flags[i], FRONT_ENDS);
        ck_assert_str_eq(run_ok(CODEGEN " --run old.ll"), expected);
    }
    const Host *host = &hosts[1 + row];
    run_ok("clang-%d %s -w -fPIC -O2 -S -emit-llvm '%s/spellings.c' -o old.ll && " CODEGEN " old.ll", old_clangs[row],
           strchr(host->clang, ' '), FRONT_ENDS);
    ck_assert_str_eq(output_of(host, "old.o"), expected);
}

/* With a byte-order mark, CRLF, tabs, a comment that is not ASCII, and no final newline. */
static Str untidy(Str clean) {
    Buffer text = buffer_make(test_arena());
    buffer_text(&text, "\xef\xbb\xbf; gr\xc3\xbc\xc3\x9f \xe9\r\n");
    for (size_t i = 0; i + 1 < clean.length; i++)
        buffer_text(&text, clean.data[i] == '\n' ? "\r\n" : (char[]){clean.data[i] == ' ' ? '\t' : clean.data[i], 0});
    return buffer_as_str(&text);
}

#define ODD_PATH "caf\xc3\xa9 \xe6\x96\x87.ll"

TEST_EACH(an_untidy_file_gives_the_same_bytes, TARGET_COUNT) {
    Machinery machine = machinery((u32)row);
    Str clean = read_file(SOURCE_DIR "/tests/fuzz/seeds/sum_loops.ll");
    write_temp("clean.ll", clean);
    write_temp(ODD_PATH, untidy(clean));
    const char *command = test_format(CODEGEN " --target=%s --cpu=%s -c", machine.triple, machine.cpu);
    run_ok("%s clean.ll -o clean.o && %s '" ODD_PATH "' -o '" ODD_PATH ".o' && cmp clean.o '" ODD_PATH ".o'", command,
           command);
}

#define CLANG(version, flags) "echo 'int f(int *p) { return *p; }' >in.c && clang-" version " " flags " in.c -o in"

static const struct {
    const char *make, *cause, *remedy;
} wrong_files[] = {
    {CLANG("22", "-c -emit-llvm"), "bitcode", "llvm-dis"},
    {CLANG("22", "-c"), "an object file", "-S -emit-llvm"},
    {CLANG("22", "-E"), "looks like C", "-S -emit-llvm"},
    {CLANG("22", "-S"), "looks like assembly", "-emit-llvm"},
    {CLANG("15", "-S -emit-llvm -Xclang -no-opaque-pointers"), "typed pointers", "Clang 15"},
    {CLANG("22", "-S -emit-llvm -m32"), "32-bit", "x86_64"},
    {CLANG("22", "-S -emit-llvm --target=armv7-linux-gnueabihf"), "32-bit", "aarch64"},
    {CLANG("22", "-S -emit-llvm --target=riscv32-linux-gnu"), "32-bit", "riscv64"},
    {CLANG("22", "-S -emit-llvm --target=x86_64-linux-gnux32"), "not a 64-bit ELF system", "x86_64-unknown-linux-gnu"},
    {CLANG("22", "-S -emit-llvm --target=powerpc64le-linux-gnu"), "no target for", "s390x"},
    {CLANG("22", "-S -emit-llvm") " && sed -i '/ret /,$d' in", "ends", "truncated"},
    {CLANG("22", "-S -emit-llvm") " && sed -i '/^attributes/,$d' in", "not defined", "truncated"},
    {"echo '@x = global i8 0' | iconv -t UTF-16 >in", "UTF-16", "UTF-8"},
};

TEST_EACH(a_wrong_file_gets_its_cause_and_a_remedy, COUNT_OF(wrong_files)) {
    run_ok("%s", wrong_files[row].make);
    Outcome outcome = run_command(CODEGEN " in -o out");
    ck_assert_int_eq(outcome.status, 1);
    EXPECT_CONTAINS(outcome.err, wrong_files[row].cause);
    EXPECT_CONTAINS(outcome.err, wrong_files[row].remedy);
    run_ok("test ! -e out");
}

TEST(the_caret_counts_characters_and_skips_the_mark) {
    write_temp(ODD_PATH, STR("\xef\xbb\xbf@\"\xc3\xa9\" = global i8 oops\r\n"));
    const char *message = run_command(CODEGEN " '" ODD_PATH "'").err;
    EXPECT_CONTAINS(message, ODD_PATH ":1:");
    EXPECT_CONTAINS(message, "\n@\"\xc3\xa9\" = global i8 oops\n                 ^\n");
}
