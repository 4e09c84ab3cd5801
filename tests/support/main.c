/* Collects the tests of one program and hands them to Check. */
#include "test.h"

#include "base/hash.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { SECONDS_PER_TEST = 300, LONGEST_MESSAGE = 6000 };

static TestEntry *first_entry, **next_entry = &first_entry;
static Env env;
static Arena arena = {.env = &env};

/* A test ends with its process, and need not free its modules and JITs. What they have lost hold of is still a leak. */
/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl*, readability-identifier-naming) */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void) { return "leak:new_module\nleak:new_jit\nleak:jit_create\n"; }
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl*, readability-identifier-naming) */

void test_register(TestEntry *entry) {
    *next_entry = entry;
    next_entry = &entry->next;
}

void test_fail(const char *file, int line, const char *format, ...) {
    char message[LONGEST_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    _ck_assert_failed(file, line, "failed", "%s", message);
    abort();
}

void test_expect_contains(const char *file, int line, const char *text, const char *part) {
    if (!text || !strstr(text, part)) test_fail(file, line, "expected \"%s\" in:\n%s", part, text ? text : "(null)");
}

Env *test_env(void) { return &env; }
Arena *test_arena(void) { return &arena; }
u64 test_random(u64 *state) { return hash_mix(hash_mix(0, *state += 0x9e3779b97f4a7c15U), 1); }

static TestEntry *find_entry(const char *name) {
    TestEntry *entry = first_entry;
    while (strcmp(entry->test.name, name) != 0) entry = entry->next;
    return entry;
}

static void run_row(void *row) { find_entry(tcase_name())->test.fn(*(int *)row); }

static void run_protected(int row) {
    if (env_protect(&env, run_row, &row)) return;
    Place place = env.failure.place;
    const TTest *test = &find_entry(tcase_name())->test;
    test_fail(test->file, test->line, "%s:%u:%u: %s", place.file ? place.file : "", place.line, place.column,
              env.failure.message);
}

static void add_test(Suite *suite, const TestEntry *entry) {
    TTest *wrapper = arena_copy(&arena, &entry->test, sizeof entry->test);
    wrapper->fn = run_protected;
    TCase *group = tcase_create(entry->test.name);
    tcase_set_timeout(group, SECONDS_PER_TEST);
    tcase_add_loop_test(group, wrapper, 0, entry->row_count);
    suite_add_tcase(suite, group);
}

int main(int argc, char **argv) {
    env_init(&env, NULL);
    check_set_max_msg_size((size_t)2 * LONGEST_MESSAGE);
    Suite *suite = suite_create(argv[0]);
    for (const TestEntry *entry = first_entry; entry; entry = entry->next)
        if (argc < 2 || strstr(entry->test.name, argv[1])) add_test(suite, entry);

    temp_root_create();
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    temp_root_remove();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
