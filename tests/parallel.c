/* Compiling one module on several threads, watching it, and stopping it. */
#include "support/api.h"

#include "base/buffer.h"
#include "base/hash.h"

#include <pthread.h>

enum { FUNCTIONS = 400 };

/* Some of its functions make the compiler add a type, a table or a runtime routine to the module. */
static const char *large_text(const char *last) {
    static const char *const steps[] = {
        "%%r = mul i64 %%next, %u",
        "%%w = zext i64 %%next to i128\n %%s = shl i128 %%w, 40\n %%d = zext i64 %%n to i128\n %%q = udiv i128 %%s, "
        "%%d\n"
        " %%t = trunc i128 %%q to i64\n %%r = add i64 %%t, %u",
        "%%d = uitofp i64 %%next to double\n %%m = fmul double %%d, %u.5\n %%r = fptoui double %%m to i64",
        "switch i64 %%next, label %%j [i64 0, label %%a i64 1, label %%b i64 2, label %%c i64 3, label %%d]\n"
        "a: br label %%j\nb: br label %%j\nc: br label %%j\nd: br label %%j\n"
        "j: %%r = phi i64 [5, %%end], [%u, %%a], [77, %%b], [3, %%c], [41, %%d]",
    };
    Buffer text = buffer_make(test_arena());
    for (u32 i = 0; i < FUNCTIONS; i++)
        buffer_printf(
            &text,
            "define i64 @f%u(ptr %%p, i64 %%n) {\nentry:\n br label %%top\n"
            "top:\n %%i = phi i64 [0, %%entry], [%%i1, %%top]\n %%sum = phi i64 [0, %%entry], [%%next, %%top]\n"
            " %%at = getelementptr i64, ptr %%p, i64 %%i\n %%x = load i64, ptr %%at\n"
            " %%next = add i64 %%sum, %%x\n %%i1 = add i64 %%i, 1\n %%more = icmp ult i64 %%i1, %%n\n"
            " br i1 %%more, label %%top, label %%end\nend:\n %s\n ret i64 %%r\n}\n",
            i, test_format(steps[i % COUNT_OF(steps)], i));
    buffer_text(&text, last);
    return buffer_as_str(&text).data;
}

typedef struct Seen {
    pthread_t thread;
    u64 amounts, reports, last_done;
    const char *stage;
    cg_module *to_cancel;
} Seen;

static void count(void *user, const char *name, uint64_t amount) {
    Seen *seen = user;
    EXPECT(pthread_equal(seen->thread, pthread_self()), "%s is reported on another thread", name);
    seen->amounts += amount;
}

static void watch(void *user, const char *stage, uint64_t done, uint64_t total) {
    Seen *seen = user;
    EXPECT(done <= total && (strcmp(stage, seen->stage) != 0 || done >= seen->last_done), "%s goes back", stage);
    seen->stage = test_format("%s", stage);
    seen->last_done = done;
    seen->reports++;
    cg_module_cancel(seen->to_cancel);
}

static cg_module *watched(const char *text, u32 threads, Seen *seen) {
    cg_module *module = parsed(text);
    *seen = (Seen){.thread = pthread_self(), .stage = ""};
    cg_module_set_threads(module, threads);
    cg_module_on_stat(module, count, seen);
    cg_module_on_progress(module, watch, seen);
    return module;
}

static Str output_of(cg_module *module, u32 level, bool as_text) {
    Str output = {0};
    cg_module_set_level(module, level);
    output.data =
        as_text ? cg_module_emit_assembly(module, &output.length) : cg_module_emit_object(module, &output.length);
    EXPECT_NO_ERROR(module);
    return output;
}

TEST_EACH(threads_give_the_bytes_and_counts_of_one, 4) {
    Seen alone, together;
    cg_module *one = watched(large_text(""), 1, &alone), *many = watched(large_text(""), 3, &together);
    EXPECT(str_equal(output_of(one, row & 2, row & 1), output_of(many, row & 2, row & 1)), "the output differs");
    ck_assert_uint_eq(alone.amounts, together.amounts);
    ck_assert_str_eq(together.stage, "generate");
    EXPECT(together.reports < alone.reports, "no batch was formed");
}

TEST(threads_give_the_error_of_one) {
    const char *text =
        large_text("define void @g(ptr %p) {\n %x = load atomic i256, ptr %p seq_cst, align 32\n"
                   " %y = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n store i32 %y, ptr %p\n ret void\n}\n"
                   "declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n");
    Seen seen;
    cg_module *one = watched(text, 1, &seen);
    ck_assert_ptr_null(cg_module_emit_assembly(one, NULL));
    cg_module *many = watched(text, 4, &seen);
    ck_assert_ptr_null(cg_module_emit_assembly(many, NULL));
    ck_assert_str_eq(cg_module_error(one), cg_module_error(many));
}

TEST_EACH(a_hook_can_cancel, 2) {
    Seen seen;
    cg_module *module = watched(large_text(""), 1 + row, &seen);
    seen.to_cancel = module;
    ck_assert_int_eq(cg_module_optimize(module), CG_ERROR_CANCELLED);
    ck_assert_uint_eq(seen.reports, 1);
}

static void *compile_until_it_fails(void *module) {
    while (cg_module_emit_assembly(module, NULL)) continue;
    return NULL;
}

TEST(another_thread_can_cancel) {
    cg_module *module = parsed(large_text(""));
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, compile_until_it_fails, module), 0);
    cg_module_cancel(module);
    pthread_join(thread, NULL);
    ck_assert_int_eq(cg_module_status(module), CG_ERROR_CANCELLED);
}
