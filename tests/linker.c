/* The JIT's linker and memory, on hand-assembled code. */
#include "support/sample.h"
#include "support/test.h"

#include "jit/jit.h"
#include "target/x86_64/machine.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

typedef int (*Getter)(void);
typedef u64 *(*Finder)(void);

static Jit *new_jit(void) { return jit_create(test_env(), &x86_64_machine); }
static Image *new_image(void) { return sample_image(test_arena(), IMAGE_FOR_JIT); }

static JitModule *load(Jit *jit, Image *image) {
    image_finish(image);
    return jit_load(jit, image);
}

static void *find(const JitModule *module, const char *name) {
    void *address = jit_module_find(module, str_from(name));
    EXPECT(address, "'%s' is missing", name);
    return address;
}

static int call(const JitModule *module, const char *name) { return ((Getter)find(module, name))(); }

static JitModule *load_returning(Jit *jit, Arena *arena, const char *name, u32 value, u64 padding) {
    ArenaMark mark = arena_mark(arena);
    Image *image = sample_image(arena, IMAGE_FOR_JIT);
    section_reserve(image, image_section(image, SECTION_CODE), padding, 1);
    sample_returning(image, name, value);
    sample_variable(image, "zero", SECTION_ZERO, 0, 8);
    JitModule *module = load(jit, image);
    arena_release(arena, mark);
    return module;
}

static JitModule *load_jumping_to(Jit *jit, const char *name, const char *callee) {
    Image *image = new_image();
    sample_jumping_to(image, name, callee);
    return load(jit, image);
}

static int host_seven(void) { return 7; }
static void *resolve_lazy(void *user, const char *name) { return strcmp(name, "lazy") == 0 ? user : NULL; }

TEST(finds_host_functions_by_address_by_resolver_and_by_name) {
    Jit *jit = new_jit();
    jit_bind(jit, test_env(), STR("bound"), (void *)host_seven);
    jit_set_resolver(jit, resolve_lazy, (void *)host_seven);
    ck_assert_int_eq(call(load_jumping_to(jit, "f", "bound"), "f"), 7);
    ck_assert_int_eq(call(load_jumping_to(jit, "f", "lazy"), "f"), 7);
    ck_assert_int_eq(call(load_jumping_to(jit, "f", "getpid"), "f"), getpid());
    jit_destroy(jit);
}

static const char *const routines[] = {"__divti3",      "__addtf3", "__extendhfsf2", "__floattidf",
                                       "__atomic_load", "cbrt",     "atexit",        "pthread_atfork"};

TEST_EACH(finds_runtime_routines_unaided, COUNT_OF(routines)) {
    Jit *jit = new_jit();
    Image *image = new_image();
    sample_address_of(image, "f", image_symbol_named(image, str_from(routines[row])));
    ck_assert_ptr_nonnull(((Finder)find(load(jit, image), "f"))());
    jit_destroy(jit);
}

static void load_with_missing(void *jit) {
    Image *image = new_image();
    sample_jumping_to(image, "g", "present");
    sample_jumping_to(image, "h", "nowhere");
    load(jit, image);
}

TEST(a_missing_symbol_is_named_unless_it_is_weak) {
    Jit *jit = new_jit();
    load_returning(jit, test_arena(), "present", 1, 0);
    ck_assert(!env_protect(test_env(), load_with_missing, jit));
    ck_assert_int_eq(test_env()->failure.status, STATUS_UNRESOLVED);
    EXPECT_CONTAINS(test_env()->failure.message, "'nowhere'");
    ck_assert_ptr_null(jit_find(jit, STR("g")));

    Image *image = new_image();
    ImageSymbolId weak = image_symbol_named(image, STR("nowhere"));
    image_symbol(image, weak)->binding = BINDING_WEAK;
    sample_address_of(image, "f", weak);
    sample_jumping_to(image, "never_called", "nowhere");
    ck_assert_ptr_null(((Finder)find(load(jit, image), "f"))());
    jit_destroy(jit);
}

TEST(the_newest_definition_wins_and_a_used_one_outlives_its_unloading) {
    Jit *jit = new_jit();
    JitModule *first = load_returning(jit, test_arena(), "f", 1, 0);
    JitModule *second = load_returning(jit, test_arena(), "f", 2, 1 << 20);
    JitModule *caller = load_jumping_to(jit, "g", "f");
    jit_unload(second);
    ck_assert_int_eq(call(caller, "g"), 2);
    ck_assert_ptr_eq(jit_find(jit, STR("f")), find(first, "f"));

    Image *image = new_image();
    image_symbol(image, sample_returning(image, "f", 3))->binding = BINDING_WEAK;
    sample_jumping_to(image, "h", "f");
    ck_assert_int_eq(call(load(jit, image), "h"), 1);
    jit_destroy(jit);
}

TEST(no_page_is_writable_and_executable) {
    Jit *jit = new_jit();
    load_returning(jit, test_arena(), "f", 1, 0);
    const char *maps = read_file("/proc/self/maps").data;
    EXPECT_CONTAINS(maps, "r-xs");
    ck_assert_ptr_null(strstr(maps, " rwx"));
    jit_destroy(jit);
}

TEST(data_keeps_a_large_alignment) {
    Jit *jit = new_jit();
    Image *image = new_image();
    sample_variable(image, "data", SECTION_DATA, 5, 1 << 17);
    sample_variable(image, "constant", SECTION_READ_ONLY, 6, 256);
    JitModule *module = load(jit, image);
    ck_assert_uint_eq((uintptr_t)find(module, "data") % (1 << 17) + (uintptr_t)find(module, "constant") % 256, 0);
    ck_assert_uint_eq(*(u64 *)find(module, "data") + *(u64 *)find(module, "constant"), 11);
    jit_destroy(jit);
}

static char events[8];
static void note_a(void) { events[strlen(events)] = 'a'; }
static void note_b(void) { events[strlen(events)] = 'b'; }
static void note_x(void) { events[strlen(events)] = 'x'; }

TEST(constructors_exit_handlers_and_destructors_run_in_order) {
    Jit *jit = new_jit();
    jit_bind(jit, test_env(), STR("a"), (void *)note_a);
    jit_bind(jit, test_env(), STR("b"), (void *)note_b);
    Image *image = new_image();
    for (SectionKind kind = SECTION_CONSTRUCTORS; kind <= SECTION_DESTRUCTORS; kind++) {
        image_add_initializer(image, kind, DEFAULT_PRIORITY, image_symbol_named(image, STR("b")));
        image_add_initializer(image, kind, 101, image_symbol_named(image, STR("a")));
    }
    sample_jumping_to(image, "register", "atexit");
    JitModule *module = load(jit, image);
    ck_assert_int_eq(((int (*)(void (*)(void)))find(module, "register"))(note_x), 0);
    ck_assert_str_eq(events, "ab");
    jit_unload(module);
    ck_assert_str_eq(events, "abxba");
    jit_destroy(jit);
}

static void *change_own_copies(void *module) {
    u64 *mine = ((Finder)find(module, "find_mine"))(), *zero = ((Finder)find(module, "find_zero"))();
    EXPECT(*mine == 5 && *zero == 0 && (uintptr_t)zero % 128 == 0, "a new thread sees the first values");
    EXPECT((void *)((Finder)find(module, "find_errno"))() == &errno, "a thread sees its own copy of the host's");
    *mine = *zero = 9;
    EXPECT(*(u64 *)find(module, "zero") == 9, "the host sees the same copy");
    return NULL;
}

TEST(each_thread_has_its_own_variables) {
    Jit *jit = new_jit();
    Image *owner = new_image(), *user = new_image();
    sample_variable(owner, "mine", SECTION_THREAD_DATA, 5, 8);
    sample_variable(user, "zero", SECTION_THREAD_ZERO, 0, 128);
    sample_thread_address_of(user, "find_mine", "mine");
    sample_thread_address_of(user, "find_zero", "zero");
    sample_thread_address_of(user, "find_errno", "errno");
    load(jit, owner);
    JitModule *module = load(jit, user);
    change_own_copies(module);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, change_own_copies, module), 0);
    pthread_join(thread, NULL);
    ck_assert_uint_eq(*(u64 *)jit_find(jit, STR("mine")), 9);
    jit_destroy(jit);
}

static void *churn(void *jit) {
    enum { LIVE = 64, ROUNDS = 5000 };
    static atomic_uint threads;
    Env env;
    env_init(&env, NULL);
    Arena arena = arena_make(&env);
    JitModule *modules[LIVE] = {0};
    u32 values[LIVE];
    u64 seed = threads++;
    for (u32 round = 0; round < ROUNDS; round++) {
        u64 draw = test_random(&seed), i = draw % LIVE;
        char name[] = {(char)('0' + i), 0};
        if (modules[i]) {
            EXPECT(call(modules[i], name) == (int)values[i], "live code was overwritten");
            jit_unload(modules[i]);
        }
        values[i] = (u32)(draw >> 33);
        modules[i] = load_returning(jit, &arena, name, values[i], (draw >> 8) % (round % 50 ? 3000 : 90000));
        EXPECT(++*(u64 *)find(modules[i], "zero") == 1, "reused data was not cleared");
    }
    for (u32 i = 0; i < LIVE; i++)
        if (modules[i]) jit_unload(modules[i]);
    env_destroy(&env);
    return NULL;
}

TEST(threads_load_and_unload_at_once_and_the_memory_goes_back) {
    Jit *jit = new_jit();
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++) ck_assert_int_eq(pthread_create(&threads[i], NULL, churn, jit), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) pthread_join(threads[i], NULL);
    ck_assert_str_eq(run_ok("grep -c memfd:codegen /proc/%d/maps", getpid()), "2\n");
    jit_destroy(jit);
}

/* Frees the module, and then loads enough to cover wherever it was. */
static void overwrite(Jit *jit, JitModule *module) {
    jit_unload(module);
    for (u32 i = 0; i < 10000; i++) jit_unload(load_returning(jit, test_arena(), "other", 0, 0));
}

TEST(after_fork_neither_process_changes_the_others_code) {
    Jit *jit = new_jit();
    JitModule *parents = load_returning(jit, test_arena(), "f", 1, 0);
    JitModule *childs = load_returning(jit, test_arena(), "f", 2, 0);
    int parent_done[2], status = 0;
    ck_assert_int_eq(pipe(parent_done), 0);
    pid_t child = fork();
    if (child == 0) {
        overwrite(jit, parents);
        close(parent_done[1]);
        _exit((int)read(parent_done[0], &status, 1) + call(childs, "f"));
    }
    overwrite(jit, childs);
    close(parent_done[1]);
    waitpid(child, &status, 0);
    ck_assert(WIFEXITED(status) && WEXITSTATUS(status) == 2);
    ck_assert_int_eq(call(parents, "f"), 1);
    jit_destroy(jit);
}

typedef struct Ration {
    int allocations_left;
    size_t bytes_held;
    Env env;
    Jit *jit;
} Ration;

static void *allocate_rationed(void *user, size_t size) {
    Ration *ration = user;
    if (ration->allocations_left-- <= 0) return NULL;
    ration->bytes_held += size;
    return malloc(size);
}

static void release_rationed(void *user, void *memory, size_t size) {
    ((Ration *)user)->bytes_held -= size;
    free(memory);
}

static void load_on_ration(void *data) {
    Ration *ration = data;
    Arena arena = arena_make(&ration->env);
    ration->jit = jit_create(&ration->env, &x86_64_machine);
    jit_bind(ration->jit, &ration->env, STR("bound"), (void *)host_seven);
    load_returning(ration->jit, &arena, "f", 1, 0);
    Image *image = sample_image(&arena, IMAGE_FOR_JIT);
    sample_jumping_to(image, "g", "f");
    sample_variable(image, "mine", SECTION_THREAD_DATA, 5, 8);
    ck_assert_int_eq(call(load(ration->jit, image), "g"), 1);
}

TEST(running_out_of_memory_anywhere_leaks_nothing) {
    bool succeeded = false;
    for (int allowed = 0; !succeeded; allowed++) {
        Ration ration = {.allocations_left = allowed};
        env_init(&ration.env, &(Allocator){allocate_rationed, release_rationed, &ration});
        succeeded = env_protect(&ration.env, load_on_ration, &ration);
        ck_assert(succeeded || ration.env.failure.status == STATUS_NO_MEMORY);
        if (ration.jit) jit_destroy(ration.jit);
        env_destroy(&ration.env);
        ck_assert_uint_eq(ration.bytes_held, 0);
    }
}
