/* One JIT on many threads. `tools/dev threads` runs this under ThreadSanitizer. */
#include "support/api.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 4 };

typedef struct Team {
    cg_jit *jit;
    void (*work)(struct Team *team, u32 number);
    void *shared;
    atomic_uint next_number, count;
    pthread_barrier_t barrier;
} Team;

static void *start_member(void *data) {
    Team *team = data;
    u32 number = team->next_number++;
    pthread_barrier_wait(&team->barrier);
    team->work(team, number);
    return NULL;
}

static void run_team(Team *team) {
    pthread_t threads[THREADS];
    pthread_barrier_init(&team->barrier, NULL, THREADS);
    for (u32 i = 0; i < THREADS; i++) ck_assert_int_eq(pthread_create(&threads[i], NULL, start_member, team), 0);
    for (u32 i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

static i64 call_entry(cg_entry *entry) { return ((Constant *)cg_entry_address(entry))(); }

static const char user_text[] = "@calls = external thread_local global i64\n"
                                "@own = thread_local global i64 %u\n"
                                "declare i64 @base()\n"
                                "declare i64 @labs(i64)\n"
                                "define i64 @f(i64 %%n) {\n"
                                "entry: %%start = call i64 @base()\n"
                                "  br label %%loop\n"
                                "loop: %%i = phi i64 [0, %%entry], [%%next, %%loop]\n"
                                "  %%sum = phi i64 [%%start, %%entry], [%%more, %%loop]\n"
                                "  %%step = load i64, ptr @own\n"
                                "  %%size = call i64 @labs(i64 %%step) nobuiltin\n"
                                "  %%more = add i64 %%sum, %%size\n"
                                "  %%next = add i64 %%i, 1\n"
                                "  %%goes_on = icmp slt i64 %%next, %%n\n"
                                "  br i1 %%goes_on, label %%loop, label %%done\n"
                                "done: %%old = atomicrmw add ptr @calls, i64 1 monotonic\n"
                                "  ret i64 %%more\n}";

static cg_code *added_by_way_of_bytes(cg_jit *jit, cg_module *module) {
    size_t size;
    const void *bytes = cg_module_emit_saved_code(module, &size);
    cg_code *code = cg_jit_add_saved_code(jit, module, bytes, size);
    EXPECT_NO_ERROR(module);
    cg_module_free(module);
    return code;
}

/* Each round's user may be bound to a `base` that another thread is about to free. */
static void compile_and_free(Team *team, u32 number) {
    enum { ROUNDS = 150 };
    for (u32 round = 0; round < ROUNDS; round++) {
        char text[sizeof user_text + 16];
        (void)snprintf(text, sizeof text, user_text, round + number);
        cg_code *base = added(team->jit, returning("base", 1000));
        cg_code *user = (round % 2 ? added : added_by_way_of_bytes)(team->jit, parsed(text));
        cg_code_free(base);
        EXPECT(((i64 (*)(i64))cg_code_find(user, "f"))(3) == 1000 + 3 * (round + number), "a function is wrong");
        cg_code_free(user);
        cg_jit_bind(team->jit, "labs", (void *)labs);
    }
    EXPECT(*(i64 *)cg_jit_find(team->jit, "calls") == ROUNDS, "another thread changed this one's variable");
}

TEST(threads_compile_link_and_free_at_once) {
    Team team = {cg_jit_new(), .work = compile_and_free};
    added(team.jit, parsed("@calls = thread_local global i64 0"));
    run_team(&team);
    cg_jit_free(team.jit);
}

static void meet(void *team, const char *step, uint64_t nanoseconds) {
    (void)step, (void)nanoseconds;
    pthread_barrier_wait(&((Team *)team)->barrier);
}

static void compile_in_step(Team *team, u32 number) {
    cg_module *module = returning("f", number);
    cg_module_on_time(module, meet, team);
    EXPECT(((Constant *)cg_code_find(added(team->jit, module), "f"))() == number, "a function is wrong");
}

/* All threads meet after each pass, which they could not do if compiling held a lock. */
TEST(compiling_holds_no_lock) {
    Team team = {cg_jit_new(), .work = compile_in_step};
    run_team(&team);
    cg_jit_free(team.jit);
}

enum { ENTRIES = 100 };

static void *compile_counted(void *data, const char *name) {
    Team *team = data;
    team->count++;
    sched_yield();
    return cg_code_find(added(team->jit, returning(name, strtol(name, NULL, 10))), name);
}

static void call_every_entry(Team *team, u32 number) {
    cg_entry **entries = (cg_entry **)team->shared;
    for (u32 i = 0; i < ENTRIES; i++) EXPECT(call_entry(entries[i]) == i, "thread %u got the wrong code", number);
}

TEST(racing_first_calls_compile_once) {
    cg_entry *entries[ENTRIES];
    Team team = {cg_jit_new(), .work = call_every_entry, .shared = (void *)entries};
    for (u32 i = 0; i < ENTRIES; i++)
        entries[i] = cg_entry_new_lazy(team.jit, test_format("%u", i), compile_counted, &team, (void *)abort);
    run_team(&team);
    ck_assert_uint_eq(team.count, ENTRIES);
    cg_jit_free(team.jit);
}

enum { VERSIONS = 200 };

typedef struct Replacing {
    cg_entry *entry;
    _Atomic i64 seen[THREADS];
} Replacing;

/* A version is freed once every caller has returned from a later one. */
static void replace_versions(Team *team, Replacing *replacing) {
    cg_code *old = NULL;
    for (i64 version = 1; version <= VERSIONS; version++) {
        cg_code *code = added(team->jit, returning("f", version));
        cg_entry_replace(replacing->entry, cg_code_find(code, "f"), NULL);
        for (u32 i = 1; i < THREADS; i++)
            while (replacing->seen[i] < version) sched_yield();
        cg_code_free(old);
        old = code;
    }
}

static void call_or_replace(Team *team, u32 number) {
    Replacing *replacing = team->shared;
    if (!number) replace_versions(team, replacing);
    for (u32 calls = 0; number && replacing->seen[number] < VERSIONS; calls++) {
        i64 version = call_entry(replacing->entry), step = version - replacing->seen[number];
        EXPECT(step == 0 || step == 1, "a call went to the wrong version");
        replacing->seen[number] = version;
        if (calls % 64 == 0) sched_yield();
    }
}

TEST(a_function_is_replaced_while_others_run_it) {
    Replacing replacing = {0};
    Team team = {cg_jit_new(), .work = call_or_replace, .shared = &replacing};
    replacing.entry = cg_entry_new(team.jit, "f", cg_code_find(added(team.jit, returning("f", 0)), "f"));
    run_team(&team);
    cg_jit_free(team.jit);
}

typedef struct Pair {
    cg_caller *caller;
    cg_callback *callback;
} Pair;

static void add_to_count(void *team, const void *const *arguments, void *result) {
    ((Team *)team)->count += *(const u8 *)arguments[0];
    *(u8 *)result = 1;
}

static void call_dynamically(Team *team, u32 number) {
    const Pair *pair = team->shared;
    for (u32 i = 0; i < 1000; i++) {
        _Alignas(16) u8 argument[16] = {(u8)number}, result[16] = {0};
        cg_caller_call(pair->caller, cg_callback_address(pair->callback), (const void *[]){argument}, 1, result);
        EXPECT(result[0] == 1, "the result is wrong");
    }
}

/* libffi serves the first width, and a compiled bridge the second. */
TEST_EACH(threads_share_a_caller_and_a_callback, 2) {
    Pair pair;
    Team team = {cg_jit_new(), .work = call_dynamically, .shared = &pair};
    cg_module *module = cg_module_new("dynamic");
    cg_type *type = cg_type_int(module, row ? 128 : 8);
    cg_signature *signature = cg_signature_new(module, type, &type, 1);
    pair = (Pair){cg_caller_new(team.jit, signature), cg_callback_new(team.jit, signature, add_to_count, &team)};
    cg_module_free(module);
    run_team(&team);
    ck_assert_uint_eq(team.count, 1000 * THREADS * (THREADS - 1) / 2);
    cg_caller_free(pair.caller);
    cg_callback_free(pair.callback);
    cg_jit_free(team.jit);
}
