/* Source lines as gdb and LLVM's symbolizer see them, and the files that perf reads. */
#include "support/api.h"
#include "support/hosts.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* LeakSanitizer cannot run in a process that is traced. */
#define GDB "ASAN_OPTIONS=detect_leaks=0 timeout 60 gdb -nx -batch -ex 'set breakpoint pending on' "
/* Leaves `function file:line` of each frame. */
#define FRAMES " | sed -nE 's|^#[0-9]+ +(0x[0-9a-f]+ in )?([^ ]+) .* at (.*/)?([^/]+)$|\\2 \\4|p'"

static const char backtrace[] =
    "leaf nested.c:5\ninner nested.c:9\nmiddle nested.c:14\nouter nested.c:19\nmain nested.c:24\n";

static const char *const routes[] = {
    CODEGEN " -O0 nested.c.ll -o ours.o",
    CODEGEN " -O2 nested.c.ll -o ours.o",
    CODEGEN " -O2 nested.c.ll -S -o ours.s && as ours.s -o ours.o",
    "opt-22 -O2 -S nested.c.ll | " CODEGEN " -O2 -o ours.o",
};

TEST_EACH(gdb_stops_in_an_object, COUNT_OF(routes)) {
    raw_ir(hosts, "nested.c", "-g");
    run_ok("%s && cc ours.o -o program", routes[row]);
    ck_assert_str_eq(run_ok(GDB "-ex 'break nested.c:5' -ex run -ex bt ./program" FRAMES), backtrace);
}

TEST(gdb_steps_by_lines) {
    run_ok(CODEGEN " -O0 %s -o ours.o && cc ours.o -o program", raw_ir(hosts, "nested.c", "-g"));
    ck_assert_str_eq(run_ok(GDB "-ex 'break middle' -ex run -ex step -ex next -ex next -ex next ./program"
                                " | grep -oE '^[0-9]+\t' | tr '\t\n' ' ,'"),
                     "14 ,8 ,9 ,10 ,11 ,");
}

TEST_EACH(gdb_stops_in_jit_code, 2) {
    const char *frames = run_ok(GDB "-ex 'break nested.c:5' -ex run -ex 'set backtrace past-main' -ex 'bt 5'"
                                    " --args '%s/tools/codegen' -O%d --run %s" FRAMES,
                                BUILD_DIR, 2 * row, raw_ir(hosts, "nested.c", "-g"));
    ck_assert_str_eq(frames, backtrace);
}

TEST_EACH(every_target_has_inlined_frames, HOST_COUNT) {
    const Host *host = &hosts[row];
    run_ok(CODEGEN " %s -o ours.o", raw_ir(host, "nested.c", "-g"));
    run_ok(CODEGEN " nested.c.ll -S -o ours.s && %s -c ours.s -o assembled.o", host->clang);
    for (u32 i = 0; i < 2; i++) {
        output_of(host, i ? "assembled.o" : "ours.o");
        run_ok("llvm-dwarfdump-22 --verify program");
        const char *frames =
            run_ok("%s-objdump --disassemble=outer program | grep '<leaf>' | sed -E 's/ *([0-9a-f]+):.*/0x\\1/'"
                   " | llvm-symbolizer-22 --obj=program | sed 's|.*/||'",
                   host->triple);
        ck_assert_str_eq(frames, "inner\nnested.c:9:5\nmiddle\nnested.c:14:5\nouter\nnested.c:19:5\n\n");
    }
}

TEST(lines_do_not_change_the_code) {
    const char *ir = raw_ir(hosts, "exceptions.cpp", "-g");
    run_ok(CODEGEN " %s -o with.o && " CODEGEN " -g0 %s -o without.o", ir, ir);
    run_ok("! readelf -S without.o | grep debug_");
    run_ok("objdump -d with.o | tail -n +3 >with && objdump -d without.o | tail -n +3 | cmp - with");
}

TEST(the_ir_can_be_its_own_source) {
    write_temp("own.ll", STR("define i32 @main() {\n  call i32 @getpid()\n  ret i32 0\n}\ndeclare i32 @getpid()\n"));
    ck_assert_str_eq(run_ok(GDB
                            "-ex 'break own.ll:2' -ex run -ex 'bt 1' --args '%s/tools/codegen' -g --run own.ll" FRAMES,
                            BUILD_DIR),
                     "main own.ll:2\n");
}

#define DESCRIBED "define void @f() !dbg !0 {\n  ret void, !dbg !1\n}\n!0 = distinct !DISubprogram(name: \"f\")\n"

static const struct {
    const char *text, *error;
} faults[] = {
    {DESCRIBED, "test.ll:2:3: cg_module_parse: !1 is not defined"},
    {DESCRIBED "!1 = !{}", "must be a DILocation"},
    {DESCRIBED "!1 = !DILocation(line: 1)", "leads to no DISubprogram"},
    {DESCRIBED "!1 = !DILocation(line: 1, scope: !2)\n!2 = !DILexicalBlock(scope: !2)", "runs in a circle"},
    {DESCRIBED "!1 = !DILocation(line: 1, scope: !0, inlinedAt: !1)", "runs in a circle"},
};

TEST_EACH(bad_debug_information_is_an_error, COUNT_OF(faults)) {
    cg_module *module = cg_module_new("test.ll");
    ck_assert_int_eq(cg_module_parse(module, faults[row].text, strlen(faults[row].text)), CG_ERROR_INVALID);
    EXPECT_CONTAINS(cg_module_error(module), faults[row].error);
    cg_module_free(module);
}

/* `name` calls `helper`, which is inlined and calls its parameter. */
static cg_module *script(const char *name, bool has_lines) {
    cg_module *module = cg_module_new("script.toy");
    cg_type *none = cg_type_void(module), *pointer = cg_type_pointer(module, 0);
    cg_module_set_debug_lines(module, has_lines);
    cg_symbol *helper = cg_function_new(module, "helper", cg_signature_new(module, none, &pointer, 1));
    cg_symbol_set_linkage(helper, CG_LINKAGE_INTERNAL);
    cg_builder *b = cg_function_define(helper);
    cg_builder_set_location(b, "library.toy", 70, 1);
    for (u32 i = 0; i < 2; i++)
        cg_build_indirect_call(b, cg_signature_new(module, none, NULL, 0), cg_builder_param(b, 0), NULL, 0);
    cg_build_return(b, NULL);
    b = define(module, name, none, pointer, 1);
    cg_builder_set_location(b, NULL, 3, 1);
    cg_build_call(b, helper, (cg_value *[]){cg_builder_param(b, 0)}, 1);
    cg_build_return(b, NULL);
    return module;
}

static void stop_here(void) {}

/* The next test runs this one under gdb. */
TEST(code_with_locations_runs) {
    cg_jit *jit = cg_jit_new();
    cg_module *modules[] = {script("first", true), script("second", false)};
    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        cg_code *code = cg_jit_add(jit, modules[i]);
        EXPECT_NO_ERROR(modules[i]);
        cg_module_free(modules[i]);
        ((void (*)(void (*)(void)))cg_code_find(code, i ? "second" : "first"))(stop_here);
        cg_code_free(code);
        ck_assert_int_eq(cg_jit_enable_debugger(jit), CG_OK);
    }
    cg_jit_free(jit);
}

TEST(gdb_sees_the_locations_of_the_api) {
    run_command("CK_FORK=no " GDB
                "-ex 'tbreak library.toy:70' -ex run -ex 'bt 3' -ex 'tbreak second' -ex continue -ex 'bt 2'"
                " -ex 'info line library.toy:70' --args '%s/tests/test-debugging' code_with_locations_runs >log 2>&1",
                BUILD_DIR);
    EXPECT_CONTAINS(run_ok("cat log" FRAMES), "helper library.toy:70\nfirst script.toy:3\n");
    EXPECT_CONTAINS(run_ok("grep ^#2 log"), "code_with_locations_runs");
    EXPECT_CONTAINS(run_ok("cat log"), " in second ()");
    EXPECT_CONTAINS(run_ok("tail -1 log"), "No source file named library.toy"); /* it was freed */
}

static void *add_script(cg_jit *jit, const char *name, bool has_lines) {
    cg_module *module = script(name, has_lines);
    void *address = cg_code_find(cg_jit_add(jit, module), name);
    EXPECT_NO_ERROR(module);
    cg_module_free(module);
    ((void (*)(void (*)(void)))address)(stop_here);
    return address;
}

static const char *map_path(pid_t process) { return test_format("/tmp/perf-%d.map", (int)process); }

static const char *take_map(pid_t process) {
    Str text = read_file(map_path(process));
    unlink(map_path(process));
    return text.data;
}

static const struct {
    const char *name, *listed;
} names[] = {
    {"a plain::name", "a plain::name"},
    {"x\n1000 10 forged", "x\\x0a1000 10 forged"},
    {" \r\\x0a\xe2\x80\xa8 ", "\\x20\\x0d\\x5cx0a\\xe2\\x80\\xa8\\x20"},
    {"f", "f  "},
};

TEST_EACH(a_perf_map_has_one_line_for_a_function, COUNT_OF(names)) {
    unlink(map_path(getpid()));
    cg_jit *jit = cg_jit_new();
    add_script(jit, "unlisted", false);
    ck_assert_int_eq(cg_jit_enable_perf_map(jit), CG_OK);
    uintptr_t address = (uintptr_t)add_script(jit, names[row].name, false);
    char *rest = (char *)take_map(getpid());
    ck_assert_uint_eq(strtoull(rest, &rest, 16), address);
    ck_assert_uint_gt(strtoull(rest, &rest, 16), 8);
    ck_assert_str_eq(rest, test_format(" %s\n", names[row].listed));
    /* perf reads the map only for memory that has no file. */
    EXPECT_CONTAINS(run_ok("grep ^%" PRIxPTR " /proc/%d/maps", address, (int)getpid()), "/dev/zero");
    cg_jit_free(jit);
}

TEST(a_child_has_a_perf_map_of_its_own) {
    unlink(map_path(getpid()));
    cg_jit *jit = cg_jit_new();
    cg_jit_enable_perf_map(jit);
    pid_t child = fork();
    if (!child) _exit(!add_script(jit, "in_child", false));
    waitpid(child, NULL, 0);
    EXPECT_CONTAINS(take_map(child), " in_child\n");
    ck_assert_str_eq(take_map(getpid()), "");
    cg_jit_free(jit);
}

TEST(files_that_cannot_be_written_are_errors) {
    cg_jit *jit = cg_jit_new();
    unlink(map_path(getpid()));
    ck_assert_int_eq(symlink(write_temp("other", STR("")), map_path(getpid())), 0);
    cg_status status = cg_jit_enable_perf_map(jit);
    unlink(map_path(getpid()));
    ck_assert_int_eq(status, CG_ERROR_SYSTEM);
    status = cg_jit_enable_jitdump(jit, temp_path("missing"));
    ck_assert(status == CG_ERROR_SYSTEM && errno == ENOENT);
    cg_jit_free(jit);
}

TEST(a_full_disk_leaves_no_half_of_a_line) {
    unlink(map_path(getpid()));
    cg_jit *jit = cg_jit_new();
    cg_jit_enable_perf_map(jit);
    add_script(jit, "first", false);
    Str before = read_file(map_path(getpid()));
    cg_module *module = script("second", false);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    (void)signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){before.length + 5, usual.rlim_max});
    cg_code *code = cg_jit_add(jit, module);
    setrlimit(RLIMIT_FSIZE, &usual);
    ck_assert_str_eq(take_map(getpid()), before.data);
    ck_assert(!code && cg_module_status(module) == CG_ERROR_SYSTEM && !cg_jit_find(jit, "second"));
    cg_jit_free(jit);
}

static u64 field(const char *bytes, size_t at, size_t size) {
    u64 value = 0;
    memcpy(&value, bytes + at, size);
    return value;
}

TEST(a_jitdump_has_lines_and_then_code) {
    cg_jit *jit = cg_jit_new();
    ck_assert_int_eq(cg_jit_enable_jitdump(jit, temp_dir()), CG_OK);
    const void *address = add_script(jit, "dumped", true);
    run_ok("grep 'r-xp.*/jit-%d.dump$' /proc/%d/maps && cp codegen-jit-*/jit-%d.dump dump", getpid(), getpid(),
           getpid());
    Str dump = read_file(temp_path("dump"));
    ck_assert_mem_eq(dump.data, "DTiJ\1\0\0\0", 8);
    const char *lines = dump.data + field(dump.data, 8, 4), *code = lines + field(lines, 4, 4);
    ck_assert_uint_eq(field(lines, 0, 4), 2);
    ck_assert_uint_eq(field(lines, 16, 8), (uintptr_t)address);
    ck_assert_ptr_nonnull(memmem(lines, (size_t)(code - lines), "\x46\0\0\0\0\0\0\0library.toy", 20));
    ck_assert_uint_eq(field(code, 0, 4), 0);
    ck_assert_uint_eq(field(code, 32, 8), (uintptr_t)address);
    ck_assert_str_eq(code + 56, "dumped");
    ck_assert_mem_eq(code + 56 + sizeof "dumped", address, field(code, 40, 8));
    ck_assert_ptr_eq(code + field(code, 4, 4), dump.data + dump.length);
    cg_jit_free(jit);
}
