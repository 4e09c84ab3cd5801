/* Each allocation and each mapping fails in turn, alone or with all that follow. */
#include "support/api.h"
#include "support/machinery.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct Ration {
    i64 left; /* before the failure */
    bool recovers, has_failed;
} Ration;

static const Ration plenty = {INT64_MAX, false, false};
static Ration allocations = {INT64_MAX, false, false}, mappings = {INT64_MAX, false, false};
static size_t bytes_held, most_held;

static bool is_denied(Ration *ration) {
    if (ration->left-- > 0 || (ration->recovers && ration->has_failed)) return false;
    errno = ENOMEM;
    return ration->has_failed = true;
}

static void *allocate(void *user, size_t size) {
    (void)user;
    if (is_denied(&allocations)) return NULL;
    bytes_held += size;
    most_held = MAX(most_held, bytes_held);
    return malloc(size);
}

static void release(void *user, void *memory, size_t size) {
    (void)user;
    bytes_held -= size;
    free(memory);
}

/* The library is linked into this program, so it gets these in place of the C library's. */
/* NOLINTBEGIN(performance-no-int-to-ptr, readability-inconsistent-declaration-parameter-name) */
void *mmap(void *at, size_t size, int access, int flags, int file, off_t offset) {
    return is_denied(&mappings) ? MAP_FAILED : (void *)syscall(SYS_mmap, at, size, access, flags, file, offset);
}

void *mremap(void *old, size_t old_size, size_t size, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    void *at = flags & MREMAP_FIXED ? va_arg(arguments, void *) : NULL;
    va_end(arguments);
    return is_denied(&mappings) ? MAP_FAILED : (void *)syscall(SYS_mremap, old, old_size, size, flags, at);
}

int mprotect(void *at, size_t size, int access) {
    return is_denied(&mappings) ? -1 : (int)syscall(SYS_mprotect, at, size, access);
}

int memfd_create(const char *name, unsigned flags) {
    return is_denied(&mappings) ? -1 : (int)syscall(SYS_memfd_create, name, flags);
}

int ftruncate(int file, off_t size) { return is_denied(&mappings) ? -1 : (int)syscall(SYS_ftruncate, file, size); }
/* NOLINTEND(performance-no-int-to-ptr, readability-inconsistent-declaration-parameter-name) */

static Str seed(const char *name) { return read_file(test_format("%s/tests/fuzz/seeds/%s.ll", SOURCE_DIR, name)); }

static cg_module *new_module(void) { return cg_module_new_with_allocator("in.ll", allocate, release, NULL); }

static void expect_no_memory(cg_module *module) {
    EXPECT(!module || cg_module_status(module) == CG_ERROR_NO_MEMORY, "%s", cg_module_error(module));
}

/* Enough blocks and values that each pass needs memory of its own. */
static void build_ladder(cg_module *module, const char *name, u32 rungs) {
    cg_type *word = cg_type_int(module, 32), *pointer = cg_type_pointer(module, 0);
    cg_builder *b = define(module, name, cg_type_void(module), pointer, 1);
    cg_function_set_attributes(cg_module_find_symbol(module, name), CG_FUNCTION_KERNEL);
    cg_value *at = cg_builder_param(b, 0);
    cg_variable *total = cg_variable_new(b, word);
    cg_variable_set(b, total, cg_build_load(b, word, at));
    for (u32 i = 0; i < rungs; i++) {
        cg_block *then = cg_block_new(b), *next = cg_block_new(b);
        cg_value *old = cg_variable_get(b, total), *step = cg_const_int(b, word, 3 + i);
        cg_build_branch(b, cg_build_binary(b, CG_OP_UGT, old, step), then, next);
        cg_builder_move_to(b, then);
        cg_variable_set(b, total, cg_build_binary(b, CG_OP_UDIV, old, step));
        cg_value_set_flags(cg_build_store(b, at, old), CG_FLAG_VOLATILE);
        cg_build_jump(b, next);
        cg_builder_move_to(b, next);
    }
    cg_build_return(b, NULL);
}

/* Reads, builds, prints and compiles. Returns a copy of the object, or nothing. */
static Str object_from(cg_module *module, u32 target, Str text) {
    Str object = {0};
    cg_module_parse(aimed_at(module, machinery(target)), text.data, text.length);
    build_ladder(module, "ladder", 30);
    cg_module_print(module, NULL);
    cg_module_print_graph(module, NULL, NULL);
    cg_module_emit_assembly(module, NULL);
    object.data = cg_module_emit_object(module, &object.length);
    return arena_copy_str(test_arena(), object);
}

static Str expected_object(u32 target, Str text) {
    cg_module *module = new_module();
    Str object = object_from(module, target, text);
    EXPECT_NO_ERROR(module);
    cg_module_free(module);
    return object;
}

TEST_EACH(compiling_fails_cleanly_at_each_allocation, 2 * TARGET_COUNT) {
    u32 target = (u32)row / 2;
    Str text = seed(row % 2 ? "sum_loops" : machinery(target).is_gpu ? "map_loop" : "exceptions");
    Str expected = expected_object(target, text);
    for (i64 allowed = 0;; allowed++) {
        allocations = (Ration){allowed, row % 2, false};
        cg_module *module = new_module();
        Str object = object_from(module, target, text);
        if (allocations.has_failed) expect_no_memory(module);
        cg_module_free(module);
        EXPECT(!bytes_held, "%zu bytes leak", bytes_held);
        if (allocations.has_failed) continue;
        ck_assert(allowed > 10 && str_equal(object, expected));
        return;
    }
}

TEST(threads_fail_cleanly_at_any_allocation) {
    for (i64 allowed = 0;; allowed += 1 + allowed / 16) {
        allocations = (Ration){allowed, true, false};
        cg_module *module = new_module();
        cg_module_set_level(module, 1);
        cg_module_set_threads(module, 3);
        for (u32 i = 0; i < 100; i++) build_ladder(module, test_format("f%u", i), 30);
        bool is_compiled = cg_module_emit_object(module, &(size_t){0});
        if (!is_compiled) expect_no_memory(module);
        cg_module_free(module);
        EXPECT(!bytes_held && (is_compiled || allocations.has_failed), "%zu bytes leak", bytes_held);
        if (!allocations.has_failed) return;
    }
}

TEST_EACH(the_memory_limit_is_never_passed, TARGET_COUNT) {
    enum { FIRST_LIMIT = 1 << 15, THE_MODULE_ITSELF = 1 << 12 };
    Str text = seed("sum_loops"), expected = expected_object((u32)row, text);
    for (size_t limit = FIRST_LIMIT;; limit += limit / 4) {
        cg_module *module = new_module();
        most_held = 0;
        cg_module_set_memory_limit(module, limit);
        Str object = object_from(module, (u32)row, text);
        ck_assert_uint_le(most_held, limit + THE_MODULE_ITSELF);
        if (!object.length) {
            expect_no_memory(module);
            EXPECT_CONTAINS(cg_module_error(module), test_format("memory limit of %zu bytes", limit));
        }
        cg_module_free(module);
        if (!object.length) continue;
        ck_assert(limit > FIRST_LIMIT && str_equal(object, expected));
        return;
    }
}

static void cancel(void *module, const char *stage, uint64_t done, uint64_t total) {
    (void)stage, (void)done, (void)total;
    cg_module_cancel(module);
}

TEST_EACH(every_target_can_be_cancelled, TARGET_COUNT) {
    cg_module *module = aimed_at(new_module(), machinery((u32)row));
    build_ladder(module, "first", 30);
    build_ladder(module, "second", 30);
    cg_module_optimize(module);
    row % 2 ? (void)cg_module_on_progress(module, cancel, module) : cg_module_cancel(module);
    ck_assert_ptr_null(cg_module_emit_assembly(module, NULL));
    ck_assert_int_eq(cg_module_status(module), CG_ERROR_CANCELLED);
    cg_module_free(module);
    ck_assert_uint_eq(bytes_held, 0);
}

typedef enum Way { WAY_PLAIN, WAY_SAVED, WAY_DEBUGGED, WAY_PROFILED, WAY_COUNT } Way;

/* Its data is too large to share a mapping with what is loaded. */
static cg_code *add_large(cg_jit *jit, Way way, Str text) {
    cg_module *module = new_module();
    cg_module_parse(module, text.data, text.length);
    cg_global_define(cg_global_new(module, "large", cg_type_array(module, cg_type_int(module, 8), 1 << 20)));
    size_t size = 0;
    const void *saved = way == WAY_SAVED ? cg_module_emit_saved_code(module, &size) : NULL;
    cg_code *code = way == WAY_SAVED ? cg_jit_add_saved_code(jit, module, saved, size) : cg_jit_add(jit, module);
    if (!code) expect_no_memory(module);
    cg_module_free(module);
    return code;
}

static size_t count_mappings_and_files(void) {
    size_t count = 0;
    for (const char *at = read_file("/proc/self/maps").data; (at = strstr(at + 1, " rw-s "));) count++;
    int lowest_free = dup(0);
    close(lowest_free);
    return count + (size_t)lowest_free;
}

TEST_EACH(loading_fails_cleanly_and_loaded_code_runs_on, 2 * WAY_COUNT) {
    Way way = (Way)(row / 2);
    Ration *ration = row % 2 ? &mappings : &allocations;
    Str text = seed("symbols");
    size_t resources = count_mappings_and_files();
    for (i64 allowed = 0, has_failed = true; has_failed; allowed++) {
        cg_jit *jit = cg_jit_new_with_allocator(allocate, release, NULL);
        if (way == WAY_DEBUGGED) cg_jit_enable_debugger(jit);
        if (way == WAY_PROFILED) ck_assert_int_eq(cg_jit_enable_jitdump(jit, temp_dir()), CG_OK);
        Constant *earlier = (Constant *)cg_code_find(added(jit, returning("earlier", 42)), "earlier");
        *ration = (Ration){allowed, allowed % 2, false};
        cg_code *code = add_large(jit, way, text);
        has_failed = ration->has_failed;
        *ration = plenty;
        EXPECT(code ? allowed > 0 : has_failed && !cg_jit_find(jit, "f"), "the JIT is not as it was");
        if (!code) code = add_large(jit, way, text);
        EXPECT(earlier() == 42 && ((double (*)(int))cg_code_find(code, "f"))(0) == 3 * 1.25e10, "the code is wrong");
        cg_jit_free(jit);
        EXPECT(!bytes_held && count_mappings_and_files() == resources, "something leaks");
    }
}
