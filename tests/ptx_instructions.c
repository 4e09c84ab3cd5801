/* PTX gives the interpreter's answers for each instruction on many types. ptxas is slow, so only one subject in
 * CODEGEN_STRIDE is taken. */
#include "base/vec.h"
#include "ptx/compile.h"
#include "support/families.h"

#include <stdlib.h>

enum { RUNS = 8, DEFAULT_STRIDE = 8 };

static void run(void *loaded, u32 number, u8 *in, size_t in_size, u8 *out, size_t out_size) {
    Argument arguments[] = {{in, in_size, .is_buffer = true}, {out, out_size, .is_buffer = true}};
    ptx_run(loaded, &(Launch){test_format("run%u", number), {1, 1, 1}, {1, 1, 1}, arguments, COUNT_OF(arguments)});
}

static void *load(const char *ir, const char *level) { return ptx_load(ptx_of(ir, level)); }

static bool is_refused(Subject subject) {
    const char *types = test_format("%s,%s,%s,%s", subject.result, subject.a, subject.b, subject.c);
    const char *all = test_format("%s %s", types, subject.body);
    for (const char *at = types; (at = strstr(at, " x i")); at++) {
        u64 bits = strtoul(at + strlen(" x i"), NULL, 10);
        if (bits < 8 || !is_power_of_two(bits)) return true;
    }
    bool is_atomic = strstr(all, "atomic") || strstr(all, "cmpxchg");
    return strstr(all, "x86_fp80") || strstr(all, "fp128") || strstr(all, "vscale") ||
           (is_atomic && strstr(all, "i128"));
}

typedef struct Choice {
    Vec(Subject) subjects;
    u32 seen, stride;
} Choice;

static void choose(Subject subject, void *data) {
    Choice *choice = data;
    if (!is_refused(subject) && choice->seen++ % choice->stride == 0)
        vec_push(test_arena(), &choice->subjects, subject);
}

TEST_EACH(instructions_keep_their_meaning, family_count) {
    static const Simulator simulator = {"nvptx64", load, run};
    const char *stride = getenv("CODEGEN_STRIDE");
    Choice choice = {.stride = stride ? (u32)strtoul(stride, NULL, 10) : DEFAULT_STRIDE};
    each_subject(&families[row], choose, &choice);
    if (!choice.subjects.count) return;
    const char *level = (row + choice.stride) % 2 ? "-O2" : "-O0";
    ck_assert_uint_gt(check_in_simulator(&simulator, level, choice.subjects.items, choice.subjects.count, RUNS), 0);
}
