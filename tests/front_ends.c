/* C++ and Rust as their own compilers write them, and whole projects through `codegen-cc`. */
#include "support/hosts.h"

#define CC "'" BUILD_DIR "/tools/codegen-cc'"
#define CXX "'" BUILD_DIR "/tools/codegen-c++'"

static const char *const levels[] = {"-O0", "-O2"};

TEST(the_cxx_library_behaves_as_with_clang) {
    const char *ir = raw_ir(hosts, "library.cpp", "-gline-tables-only");
    run_ok("clang-22 -O0 -fPIC -c %s -o theirs.o", ir);
    const char *expected = output_of(hosts, "theirs.o");
    EXPECT_CONTAINS(expected, "negative side");
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        run_ok(CODEGEN " %s %s -o ours.o && llvm-dwarfdump-22 --verify ours.o", levels[i], ir);
        ck_assert_str_eq(output_of(hosts, "ours.o"), expected);
    }
    ck_assert_str_eq(run_ok(CODEGEN " -O1 --run %s", ir), expected);
}

TEST(a_header_only_library_works) {
    run_ok(CXX " -O2 '%s/json.cpp' -o json", FRONT_ENDS);
    ck_assert_str_eq(run_ok("./json"), "{\"a\":\"\xc3\xa9\",\"b\":[1,0.0025,null],\"c\":2.5}\n101 at 6\n");
}

TEST_EACH(x86_intrinsics_do_what_the_instructions_do, 2) {
    const char *cpu = row ? "-march=x86-64-v3" : "-march=x86-64";
    const char *expected = run_ok("gcc %s '%s/sse.c' -o theirs && ./theirs", cpu, FRONT_ENDS);
    const char *ir = raw_ir(hosts, "sse.c", cpu);
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        write_temp("ours", str_from(run_ok(CODEGEN " %s --run %s", levels[i], ir)));
        ck_assert_str_eq(run_command("diff ours '%s' | head", write_temp("expected", str_from(expected))).out, "");
    }
}

TEST(the_wrapper_compiles_coroutines) {
    ck_assert_str_eq(run_ok(CXX " -std=c++20 -O2 '%s/coroutine.cpp' && ./a.out", FRONT_ENDS), "0 7 14 threw 5\n");
}

TEST_EACH(rust_behaves_as_with_rustc, 2) {
    run_ok("rustc --edition=2021 %s -C prefer-dynamic -C rpath --emit=llvm-ir=library.ll,link=theirs '%s/library.rs'",
           row ? "-O" : "-C debuginfo=1", FRONT_ENDS);
    const char *expected = run_ok("LD_LIBRARY_PATH=$(rustc --print target-libdir) ./theirs");
    EXPECT_CONTAINS(expected, " true\n"); /* a destructor ran during a panic */
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        run_ok(CODEGEN " %s library.ll -o ours.o && std=$(rustc --print target-libdir) &&"
                       " cc ours.o \"$std\"/libstd-*.so -Wl,-rpath,\"$std\" -lm -o ours",
               levels[i]);
        ck_assert_str_eq(run_ok("timeout 60 ./ours"), expected);
    }
}

TEST_EACH(comdats_sections_and_visibility_link, HOST_COUNT) {
    const Host *host = &hosts[row];
    run_ok(CODEGEN " -O0 %s -o first.o", raw_ir(host, "shared.cpp", "-g"));
    run_ok(CODEGEN " -S %s -o second.s", raw_ir(host, "shared.cpp", "-g -DSECOND"));
    run_ok("%s -c second.s -o assembled.o && " CODEGEN " shared.cpp.ll -o second.o", host->clang);
    ck_assert_str_eq(output_of(host, "first.o second.o"), "started\n1 2 -3 7\n");
    ck_assert_str_eq(output_of(host, "assembled.o first.o"), "started\n1 2 -3 7\n");
    EXPECT_CONTAINS(run_ok("readelf -gW second.o"), "[_Z7checkedIiET_S0_]");
    EXPECT_CONTAINS(run_ok("llvm-objdump-22 -t second.o | grep 'placed_code.*other'"), ".hidden");
    EXPECT_CONTAINS(run_ok("llvm-objdump-22 -t second.o | grep 'placed_data.*placed$'"), ".protected");
}

TEST_EACH(tail_calls_rearrange_the_stack, HOST_COUNT) {
    const Host *host = &hosts[row];
    const char *ir = raw_ir(host, "stack_tails.c", "");
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        Outcome outcome = run_command(CODEGEN " %s --check-registers %s -o ours.o", levels[i], ir);
        if (strstr(host->triple, "s390x")) { /* its fifth integer argument is in a register that callees keep */
            EXPECT_CONTAINS(outcome.err, "this must be a tail call, but it changes an argument in a register");
            continue;
        }
        ck_assert_str_eq(outcome.err, "");
        output_of(host, "ours.o");
    }
}

static const struct {
    const char *body, *cause;
} impossible_tail_calls[] = {
    {"  %r = musttail call i32 %f()\n  %s = add i32 %r, 1\n  ret i32 %s", "its result is not returned at once"},
    {"  %r = musttail call i32 %f([12 x i64] zeroinitializer)\n  ret i32 %r", "more arguments on the stack"},
};

TEST_EACH(a_tail_call_that_cannot_be_is_an_error, COUNT_OF(impossible_tail_calls)) {
    write_temp("bad.ll", str_from(test_format("define i32 @f(ptr %%f) {\n%s\n}\n", impossible_tail_calls[row].body)));
    Outcome outcome = run_command(CODEGEN " bad.ll");
    ck_assert_int_eq(outcome.status, 1);
    EXPECT_CONTAINS(outcome.err, "bad.ll:2:3: error: this must be a tail call, but ");
    EXPECT_CONTAINS(outcome.err, impossible_tail_calls[row].cause);
}

static void write_project(void) {
    write_temp("answer.h", STR("int answer(void);\n"));
    write_temp("answer.c", STR("#include \"answer.h\"\nint answer(void) { return ANSWER; }\n"));
    write_temp("main.c", STR("#include \"answer.h\"\nint main(void) { return answer() != 42; }\n"));
}

static const struct {
    const char *file, *contents, *build;
} projects[] = {
    {"Makefile", "CFLAGS = -O2 -g -MMD -DANSWER=42\nout/main: main.o answer.o\n\tmkdir out && $(CC) $^ -o $@\n",
     "make && grep answer.h main.d"},
    {"meson.build",
     "project('p', 'c')\n"
     "executable('main', 'main.c', link_with: shared_library('answer', 'answer.c', c_args: '-DANSWER=42'))\n",
     "meson setup out && ninja -C out"},
    {"CMakeLists.txt",
     "cmake_minimum_required(VERSION 3.13)\nproject(p C)\nadd_compile_definitions(ANSWER=42)\n"
     "add_executable(main main.c answer.c)\n",
     "cmake -G Ninja -B out -DCMAKE_BUILD_TYPE=RelWithDebInfo && ninja -C out"},
};

TEST_EACH(a_project_builds_with_the_wrapper, COUNT_OF(projects)) {
    write_project();
    write_temp(projects[row].file, str_from(projects[row].contents));
    run_ok("export PATH='%s/tools':\"$PATH\" CC=codegen-cc; %s && out/main", BUILD_DIR, projects[row].build);
    EXPECT_CONTAINS(run_ok("readelf --debug-dump=info out/main | grep producer"), "libcodegen");
}

TEST(the_wrapper_takes_a_compilers_arguments) {
    write_project();
    write_temp("options", STR("-DANSWER=42 -flto"));
    run_ok("mkdir scratch && mv answer.c 'a \"$b.c' && TMPDIR=scratch " CC " @options main.c a*.c && ./a.out");
    run_ok("rmdir scratch");
    EXPECT_CONTAINS(run_ok("echo 'int x = 1;' | " CC " -xc - -S -o -"), ".section .data");
    EXPECT_CONTAINS(run_ok(CC " -E main.c"), "int answer(void);");
}

static const struct {
    const char *source, *options, *message;
} failures[] = {
    {"int x = ;", "", "bad.c:1:9: error: expected expression"},
    {"void f(void) { __asm__(\"nop\"); }", "", "error: inline assembly"},
    {"int x;", "-fsanitize=address", "instrumentation is not supported"},
    {"int x;", "missing.c", "no such file"},
};

TEST_EACH(the_wrapper_reports_a_failure, COUNT_OF(failures)) {
    write_temp("bad.c", str_from(failures[row].source));
    Outcome outcome = run_command(CC " -c bad.c %s", failures[row].options);
    ck_assert_int_eq(outcome.status, 1);
    EXPECT_CONTAINS(outcome.err, failures[row].message);
    run_ok("test ! -e bad.o");
}
