#include "support/test.h"

#include "base/bitset.h"
#include "base/buffer.h"
#include "base/hash.h"
#include "base/sort.h"
#include "base/vec.h"

#include <stdlib.h>

TEST(bit_arithmetic_at_the_edges) {
    ck_assert_uint_eq(low_mask(0), 0);
    ck_assert_uint_eq(low_mask(64), UINT64_MAX);
    ck_assert_int_eq(sign_extend(0x80, 8), -128);
    ck_assert(fits_signed(-128, 8) && !fits_signed(128, 8));
    ck_assert_uint_eq(log2_ceil(1025), 11);
    ck_assert_uint_eq(log2_floor(1025), 10);
    ck_assert_uint_eq(trailing_zeros(0), 64);
}

TEST(arena_reuses_released_memory) {
    Arena arena = arena_make(test_env());
    int *kept = arena_new(&arena, int);
    *kept = 42;
    ArenaMark mark = arena_mark(&arena);
    void *first = arena_alloc(&arena, 3);
    for (size_t size = 1; size < 1 << 20; size *= 3)
        ck_assert_uint_eq((uintptr_t)arena_alloc_zeroed(&arena, size) % 8, 0);
    arena_release(&arena, mark);
    ck_assert_ptr_eq(arena_alloc(&arena, 3), first);
    ck_assert_int_eq(*kept, 42);
}

static void count_to(Arena *arena, U32Vec *numbers, u32 end) {
    for (u32 i = numbers->count; i < end; i++) vec_push(arena, numbers, i);
}

TEST(outgrown_large_tables_are_used_again) {
    enum { COUNT = ARENA_LARGE_TABLE };
    Arena arena = arena_make(test_env());
    U32Vec older = {0}, newer = {0}, last = {0};
    count_to(&arena, &older, COUNT / 2);
    const u32 *outgrown = older.items;
    count_to(&arena, &older, COUNT);
    ArenaMark mark = arena_mark(&arena);
    count_to(&arena, &newer, COUNT / 2);
    ck_assert_ptr_eq(newer.items, outgrown);
    count_to(&arena, &newer, COUNT);
    arena_release(&arena, mark);
    count_to(&arena, &last, COUNT);
    ck_assert_ptr_eq(last.items, newer.items);
    for (u32 i = 0; i < COUNT; i++)
        if (older.items[i] != i) ck_abort_msg("item %u has changed", i);
}

typedef struct Budget {
    size_t used, limit;
} Budget;

static void *allocate_within(void *user, size_t size) {
    Budget *budget = user;
    if (budget->used + size > budget->limit) return NULL;
    budget->used += size;
    return malloc(size);
}

static void release_within(void *user, void *memory, size_t size) {
    ((Budget *)user)->used -= size;
    free(memory);
}

static void allocate_too_much(void *env) {
    Arena arena = arena_make(env);
    for (int i = 0; i < 1000; i++) arena_alloc(&arena, 1000);
}

TEST(exhausted_memory_is_an_error_and_leaks_nothing) {
    Budget budget = {.limit = 100000};
    Env env;
    env_init(&env, &(Allocator){allocate_within, release_within, &budget});
    ck_assert(!env_protect(&env, allocate_too_much, &env));
    ck_assert_int_eq(env.failure.status, STATUS_NO_MEMORY);
    env_destroy(&env);
    ck_assert_uint_eq(budget.used, 0);
}

static void fail_inside(void *env) { env_fail(env, STATUS_INVALID, (Place){"a.ll", 3, 7}, "bad %s", "type"); }

static void pass_failure_on(void *env) {
    if (!env_protect(env, fail_inside, env)) env_fail_again(env);
}

TEST(failures_cross_nested_recovery_points) {
    ck_assert(!env_protect(test_env(), pass_failure_on, test_env()));
    ck_assert_str_eq(test_env()->failure.message, "bad type");
    ck_assert_uint_eq(test_env()->failure.place.column, 7);
}

TEST(vectors_keep_items_as_they_grow) {
    U32Vec squares = {0};
    for (u32 i = 0; i < 5000; i++) vec_push(test_arena(), &squares, i * i);
    vec_extend_to(test_arena(), &squares, 6000);
    for (u32 i = 0; i < 6000; i++) EXPECT(squares.items[i] == (i < 5000 ? i * i : 0), "item %u", i);
}

TEST(buffers_format_long_text_and_both_byte_orders) {
    Buffer buffer = buffer_make(test_arena());
    buffer_integer(&buffer, 0x616263, 3, true);
    buffer_integer(&buffer, 0x616263, 3, false);
    ck_assert_str_eq(buffer_as_str(&buffer).data, "abccba");
    buffer_printf(&buffer, "%1000d", 5);
    ck_assert_uint_eq(buffer.size, 1006);
    ck_assert_uint_eq(buffer.bytes[1005], '5');
}

TEST(maps_agree_with_an_array) {
    enum { KEYS = 3000 };
    u32 *expected = arena_zeroed(test_arena(), u32, KEYS);
    Map map = {0};
    u64 seed = 1;
    for (u32 step = 1; step < 5000; step++) {
        u32 key = (u32)(test_random(&seed) % KEYS);
        expected[key] = step;
        map_put(test_arena(), &map, map_pair(key, 0), step);
    }
    for (u32 key = 0; key < KEYS; key++) EXPECT(map_get(&map, map_pair(key, 0)) == expected[key], "key %u", key);
}

TEST(an_index_finds_every_id_of_a_hash) {
    Index index = {0};
    for (u32 id = 1; id <= 100; id++) index_add(test_arena(), &index, id % 10, id);
    u32 sum = 0;
    index_each_match (id, &index, 3) sum += id;
    ck_assert_uint_eq(sum, 480);
}

TEST(bit_sets_cross_words) {
    u64 *set = bitset_new(test_arena(), 130);
    ck_assert(bitset_insert(set, 129) && !bitset_insert(set, 129));
    ck_assert(!bitset_has(set, 65));
    bitset_remove(set, 129);
    ck_assert(!bitset_has(set, 129));
}

static const u32 sort_sizes[] = {0, 1, 2, 7, 33, 1000};

TEST_EACH(sorting_is_stable, COUNT_OF(sort_sizes)) {
    u32 count = sort_sizes[row];
    SortItem *items = arena_array(test_arena(), SortItem, count);
    u64 seed = count;
    for (u32 i = 0; i < count; i++) items[i] = (SortItem){test_random(&seed) % 16, i};
    sort_items(test_arena(), items, count);
    for (u32 i = 1; i < count; i++) {
        SortItem a = items[i - 1], b = items[i];
        EXPECT(a.key < b.key || (a.key == b.key && a.value < b.value), "items %u and %u are out of order", i - 1, i);
    }
}
