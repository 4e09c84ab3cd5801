/* Extreme modules compile on a small stack, in memory that grows as they do. */
#include "support/api.h"
#include "support/shapes.h"

#include <pthread.h>
#include <stdlib.h>

/* A sanitizer's frames are several times larger. */
#ifdef __SANITIZE_ADDRESS__
enum { STACK_BYTES = 1 << 20 };
#else
enum { STACK_BYTES = 1 << 18 };
#endif

enum { SMALL = 750, GROWTH = 4, ALLOWED_GROWTH = 7 };

static const char *const machines[][2] = {
    {"x86_64-linux-gnu", "+avx2"},
    {"aarch64-linux-gnu", "+sve"},
    {"riscv64-linux-gnu", "+v"},
    {"s390x-linux-gnu", ""},
};

static void *allocate_and_count(void *bytes, size_t size) { return *(size_t *)bytes += size, malloc(size); }

static void release(void *user, void *memory, size_t size) {
    (void)user, (void)size;
    free(memory);
}

static size_t bytes_to_compile(u32 shape, u32 size, u32 level) {
    Buffer text = buffer_make(test_arena());
    extreme_shapes[shape].write(&text, size);
    size_t bytes = 0, object_size = 0;
    cg_module *module = cg_module_new_with_allocator(extreme_shapes[shape].name, allocate_and_count, release, &bytes);
    const char *const *machine = machines[(shape + level / 2) % COUNT_OF(machines)];
    cg_module_set_target(module, machine[0]);
    cg_module_set_cpu(module, NULL, machine[1]);
    cg_module_set_level(module, level);
    cg_module_parse(module, buffer_as_str(&text).data, text.size);
    cg_module_emit_object(module, &object_size);
    EXPECT_NO_ERROR(module);
    EXPECT(object_size > size, "%s has no code", extreme_shapes[shape].name);
    cg_module_free(module);
    return bytes;
}

static void *compare_sizes(void *row) {
    u32 shape = *(int *)row / 2, level = *(int *)row % 2 * 2;
    size_t small = bytes_to_compile(shape, SMALL, level), large = bytes_to_compile(shape, GROWTH * SMALL, level);
    EXPECT(large <= ALLOWED_GROWTH * small, "%s: %zu bytes, then %zu", extreme_shapes[shape].name, small, large);
    return NULL;
}

TEST_EACH(memory_follows_the_input_and_the_stack_stays_small, 2 * EXTREME_SHAPE_COUNT) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    ck_assert_int_eq(pthread_create(&thread, &attributes, compare_sizes, &row), 0);
    pthread_join(thread, NULL);
}
