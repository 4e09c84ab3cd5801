/* A JIT that lives long: entries, steady memory, and no system calls. */
#include "support/api.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
enum { IS_SANITIZED = true };
#else
enum { IS_SANITIZED = false };
#endif

TEST(the_guest_program_passes_on_the_host) { run_ok("'%s/guest'", BUILD_DIR); }

static i64 one(void) { return 1; }
static i64 two(void) { return 2; }
static i64 call_entry(cg_entry *entry) { return ((Constant *)cg_entry_address(entry))(); }

static cg_code *add_text(cg_jit *jit, const char *text) { return added(jit, parsed(text)); }
static const char calls_f[] = "declare i64 @f()\ndefine i64 @g() { %r = call i64 @f()\n ret i64 %r }";

TEST(loaded_callers_follow_a_replaced_entry) {
    cg_jit *jit = cg_jit_new();
    cg_entry *entry = cg_entry_new(jit, "f", (void *)one);
    void *newer = cg_code_find(added(jit, returning("f", 3)), "f"), *old;
    Constant *g = (Constant *)cg_code_find(add_text(jit, calls_f), "g");
    ck_assert_int_eq(g(), 1);
    ck_assert_int_eq(cg_entry_replace(entry, newer, &old), CG_OK);
    ck_assert_ptr_eq(old, (void *)one);
    ck_assert_int_eq(g(), 3);
    ck_assert_int_eq(cg_entry_replace(entry, NULL, NULL), CG_ERROR_INVALID);
    ck_assert_int_eq(cg_entry_replace(entry, cg_entry_address(entry), NULL), CG_ERROR_INVALID);

    cg_entry_free(entry);
    ck_assert_ptr_eq(cg_jit_find(jit, "f"), newer);
    for (int i = 0; i < 10000; i++) cg_entry_free(cg_entry_new(jit, NULL, (void *)two));
    ck_assert_int_eq(g(), 3);
    cg_jit_free(jit);
}

typedef struct Attempts {
    cg_entry *entry;
    int count;
} Attempts;

static void *succeed_the_second_time(void *user, const char *name) {
    Attempts *attempts = user;
    ck_assert_str_eq(name, "f");
    ck_assert_int_eq(call_entry(attempts->entry), 1);
    return ++attempts->count == 2 ? (void *)two : NULL;
}

TEST(a_lazy_entry_falls_back_until_it_has_code) {
    cg_jit *jit = cg_jit_new();
    Attempts attempts = {cg_entry_new_lazy(jit, "f", succeed_the_second_time, &attempts, (void *)one), 0};
    Constant *g = (Constant *)cg_code_find(add_text(jit, calls_f), "g");
    ck_assert_int_eq(attempts.count, 0);
    ck_assert_int_eq(g(), 1);
    ck_assert_ptr_null(cg_entry_target(attempts.entry));
    ck_assert_int_eq(g() + g(), 4);
    ck_assert_int_eq(attempts.count, 2);
    cg_jit_free(jit);
}

static void *give(void *target, const char *name) { return *name ? NULL : target; }

TEST(after_fork_each_process_has_its_own_targets) {
    cg_jit *jit = cg_jit_new();
    cg_entry *replaced = cg_entry_new(jit, NULL, (void *)one);
    cg_entry *lazy = cg_entry_new_lazy(jit, NULL, give, (void *)two, (void *)one);
    pid_t child = fork();
    if (!child) {
        cg_entry_replace(replaced, cg_code_find(added(jit, returning("f", 5)), "f"), NULL);
        _exit((int)(call_entry(replaced) + call_entry(lazy)));
    }
    int status;
    ck_assert(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 7);
    ck_assert_int_eq(call_entry(replaced), 1);
    ck_assert_ptr_null(cg_entry_target(lazy));
    cg_jit_free(jit);
}

/* Dynamic calls; tests/c_signatures.c has many more. */

static void negate(void *user, const void *const *arguments, void *result) {
    *(i16 *)result = (i16)(*(const i16 *)user - *(const i16 *)arguments[0]);
}

static const char calls_back[] = "declare signext i16 @host(i16 signext)\n"
                                 "define signext i16 @f(i16 signext %x) {\n"
                                 "  %r = call signext i16 @host(i16 signext %x)\n"
                                 "  ret i16 %r\n}";

TEST(compiled_code_is_called_and_calls_back_by_its_own_signature) {
    cg_jit *jit = cg_jit_new();
    cg_module *module = parsed(calls_back);
    cg_signature *signature = cg_function_signature(cg_module_find_symbol(module, "f"));
    i16 base = 2, x = 7, results[2] = {0, 99};
    cg_caller *caller = cg_caller_new(jit, signature);
    cg_callback *callback = cg_callback_new(jit, signature, negate, &base);
    cg_jit_bind(jit, "host", cg_callback_address(callback));
    void *f = cg_code_find(added(jit, module), "f");
    const void *arguments[] = {&x};
    ck_assert_int_eq(cg_caller_call(caller, f, arguments, 0, results), CG_ERROR_INVALID);
    ck_assert_int_eq(cg_caller_call(caller, f, arguments, 1, NULL), CG_ERROR_INVALID);
    ck_assert_int_eq(cg_caller_call(caller, f, arguments, 1, results), CG_OK);
    ck_assert(results[0] == -5 && results[1] == 99);
    ck_assert_ptr_null(strstr(read_file("/proc/self/maps").data, " rwx"));
    cg_caller_free(caller);
    cg_callback_free(callback);
    cg_jit_free(jit);
}

/* Memory. */

/* For i from 1 to n, the total becomes total * i + i. */
static cg_module *looping(const char *name, i64 seed) {
    cg_module *module = cg_module_new(name);
    cg_type *wide = cg_type_int(module, 64);
    cg_builder *b = define(module, name, wide, wide, 1);
    cg_block *loop = cg_block_new(b), *done = cg_block_new(b);
    cg_variable *i = cg_variable_new(b, wide), *total = cg_variable_new(b, wide);
    cg_variable_set(b, i, cg_const_int(b, wide, 0));
    cg_variable_set(b, total, cg_const_int(b, wide, seed));
    cg_build_jump(b, loop);
    cg_builder_move_to(b, loop);
    cg_value *next = cg_build_binary(b, CG_OP_ADD, cg_variable_get(b, i), cg_const_int(b, wide, 1));
    cg_value *product = cg_build_binary(b, CG_OP_MUL, cg_variable_get(b, total), next);
    cg_variable_set(b, i, next);
    cg_variable_set(b, total, cg_build_binary(b, CG_OP_ADD, product, next));
    cg_build_branch(b, cg_build_binary(b, CG_OP_SLT, next, cg_builder_param(b, 0)), loop, done);
    cg_builder_move_to(b, done);
    cg_build_return(b, cg_variable_get(b, total));
    return module;
}

static cg_code *add_and_run_loop(cg_jit *jit, const char *name, i64 seed) {
    cg_code *code = added(jit, looping(name, seed));
    EXPECT(((i64 (*)(i64))cg_code_find(code, name))(3) == 6 * seed + 15, "the loop is wrong");
    return code;
}

static size_t bytes_held;

static void *allocate_counted(void *user, size_t size) {
    *(size_t *)user += size;
    return malloc(size);
}

static void release_counted(void *user, void *memory, size_t size) {
    *(size_t *)user -= size;
    free(memory);
}

static cg_jit *counted_jit(void) { return cg_jit_new_with_allocator(allocate_counted, release_counted, &bytes_held); }

/* What the JIT has allocated, and the resident pages of both views of its code. */
static size_t footprint(void) {
    const char *sum =
        "awk '/-.* [0-9]+:[0-9]+ / { ours = /memfd:codegen/ } ours && /^Rss:/ { n += $2 } END { print n }'";
    return bytes_held + 1024 * strtoul(run_ok("%s /proc/%d/smaps", sum, getpid()), NULL, 10);
}

static int allocations_left;
static void *allocate_rationed(void *user, size_t size) {
    return allocations_left-- > 0 ? allocate_counted(user, size) : NULL;
}

static bool use_every_part(cg_jit *jit, cg_module *module) {
    cg_type *narrow = cg_type_int(module, 16), *either = cg_type_union(module, &narrow, 1);
    cg_entry *entry = cg_entry_new_lazy(jit, "e", give, NULL, (void *)one);
    cg_callback *by_libffi = cg_callback_new(jit, cg_signature_new(module, narrow, &narrow, 1), negate, NULL);
    cg_caller *by_bridge = cg_caller_new(jit, cg_signature_with_c_types(cg_signature_new(module, either, &either, 1)));
    cg_builder *b = define(module, "f", narrow, narrow, 1);
    cg_build_return(b, cg_builder_param(b, 0));
    size_t size;
    const void *bytes = cg_module_emit_saved_code(module, &size);
    bool succeeded = cg_jit_add_saved_code(jit, module, bytes, size) && entry && by_libffi && by_bridge;
    cg_callback_free(by_libffi);
    cg_caller_free(by_bridge);
    return succeeded;
}

TEST(each_allocation_may_fail_and_nothing_leaks) {
    for (int allowed = 0, succeeded = false; !succeeded; allowed++) {
        allocations_left = allowed;
        cg_jit *jit = cg_jit_new_with_allocator(allocate_rationed, release_counted, &bytes_held);
        cg_module *module = cg_module_new_with_allocator("m", allocate_rationed, release_counted, &bytes_held);
        succeeded = use_every_part(jit, module);
        EXPECT(succeeded || !module || cg_module_status(module) == CG_ERROR_NO_MEMORY, "%s", cg_module_error(module));
        cg_module_free(module);
        cg_jit_free(jit);
        EXPECT(!bytes_held, "with %d allocations, %zu bytes leaked", allowed, bytes_held);
    }
}

static long resident_pages(void) { return strtol(strchr(read_file("/proc/self/statm").data, ' '), NULL, 10); }

TEST(a_small_function_keeps_less_than_a_kilobyte) {
    enum { FUNCTIONS = 2000 };
    cg_jit *jit = counted_jit();
    for (int i = 0; i < FUNCTIONS; i++) add_and_run_loop(jit, test_format("function%d", i), i);
    ck_assert_uint_gt(footprint(), bytes_held);
    ck_assert_uint_le(footprint() / FUNCTIONS, 1024);
    cg_jit_free(jit);
    ck_assert_uint_eq(bytes_held, 0);
}

static void cycle(cg_jit *jit, i64 first, i64 end) {
    enum { LIVE = 100 };
    cg_code *live[LIVE] = {0};
    u64 random = 0;
    for (i64 i = first; i < end; i++) {
        char name[sizeof i + 1] = {0};
        for (size_t digit = 0; digit < sizeof i; digit++) name[digit] = (char)('a' + (i >> 4 * digit & 15));
        cg_module *module = returning(name, i);
        cg_module_set_level(module, i % 16 ? 0 : 2);
        cg_code **place = &live[test_random(&random) % LIVE];
        cg_code_free(*place);
        *place = added(jit, module);
        EXPECT(((Constant *)cg_code_find(*place, name))() == i, "a function is wrong");
    }
    for (size_t i = 0; i < LIVE; i++) cg_code_free(live[i]);
}

/* The sanitizer is slow and holds on to freed memory, but it finds leaks by itself. */
TEST(memory_is_flat_over_a_million_cycles) {
    enum { WARM = 10000, CYCLES = IS_SANITIZED ? WARM : 1000000, SLACK_PAGES = 64 };
    cg_jit *jit = counted_jit();
    cycle(jit, 0, WARM);
    size_t before = footprint();
    long pages = resident_pages();
    cycle(jit, WARM, WARM + CYCLES);
    ck_assert(IS_SANITIZED || resident_pages() <= pages + SLACK_PAGES);
    ck_assert_uint_eq(footprint(), before);
    cg_jit_free(jit);
}

/* From now on, any system call but the one that ends this process kills it. */
static void forbid_system_calls(void) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    struct sock_fprog filter = {COUNT_OF(steps), steps};
    EXPECT(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0,
           "the system has no seccomp");
}

/* The sanitizer's allocator makes calls of its own, so there this checks only the results. */
TEST(the_steady_state_makes_no_system_call) {
    pid_t child = fork();
    if (!child) {
        cg_jit *jit = cg_jit_new();
        for (int i = 0; i < 3000; i++) {
            if (i == 10 && !IS_SANITIZED) forbid_system_calls();
            cg_code *code = add_and_run_loop(jit, "f", i);
            cg_entry_free(cg_entry_new(jit, "g", cg_code_find(code, "f")));
            cg_code_free(code);
        }
        _exit(0);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}
