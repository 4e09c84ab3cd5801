/* A thin harness over Check. Tests register themselves and each runs in a process of its own.
 *
 *     TEST(adds) { ck_assert_int_eq(1 + 1, 2); }
 *     TEST_EACH(doubles, COUNT_OF(rows)) { ck_assert_int_eq(2 * rows[row].in, rows[row].out); }
 *
 * `build/tests/test-NAME PART` runs the tests whose names contain PART; CK_FORK=no suits a debugger. */
#pragma once

#include "base/arena.h"

#include <check.h>

typedef struct TestEntry {
    TTest test;
    int row_count;
    struct TestEntry *next;
} TestEntry;

void test_register(TestEntry *entry);

/* The body runs once for each `row` below `count`, and each run counts as a test. */
#define TEST_EACH(name, count)                                                                                         \
    static void test_##name(int row);                                                                                  \
    __attribute__((constructor)) static void register_##name(void) {                                                   \
        static TestEntry entry = {{#name, test_##name, __FILE__, __LINE__}, 0, NULL};                                  \
        entry.row_count = (int)(count);                                                                                \
        test_register(&entry);                                                                                         \
    }                                                                                                                  \
    static void test_##name(__attribute__((unused)) int row)

#define TEST(name) TEST_EACH(name, 1)

/* Unlike Check's assertions, this makes no system call when it holds: use it in loops. */
#define EXPECT(condition, ...) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, __VA_ARGS__))
#define EXPECT_CONTAINS(text, part) test_expect_contains(__FILE__, __LINE__, text, part)
_Noreturn void test_fail(const char *file, int line, const char *format, ...) PRINTF_LIKE(3, 4);
void test_expect_contains(const char *file, int line, const char *text, const char *part);

/* Its memory needs no freeing. A failure that the test does not catch fails the test with its message. */
Env *test_env(void);
Arena *test_arena(void);
char *test_format(const char *format, ...) PRINTF_LIKE(1, 2);
/* The next number of a fixed sequence; any seed will do. */
u64 test_random(u64 *state);

/* A directory for this test alone, which is removed afterwards. */
const char *temp_dir(void);
const char *temp_path(const char *name);
/* Returns the file's path. */
const char *write_temp(const char *name, Str contents);
/* The contents are followed by a zero byte. */
Str read_file(const char *path);

typedef struct Outcome {
    int status; /* 128 + N after signal N */
    const char *out, *err;
} Outcome;

/* Runs a shell command in `temp_dir()`. SOURCE_DIR and BUILD_DIR are string literals that name the project's trees. */
Outcome run_command(const char *format, ...) PRINTF_LIKE(1, 2);
/* Fails the test unless the command succeeds; returns its standard output. */
const char *run_ok(const char *format, ...) PRINTF_LIKE(1, 2);

/* For the harness itself. */
void temp_root_create(void);
void temp_root_remove(void);
