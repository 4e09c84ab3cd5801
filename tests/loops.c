/* The shapes that the loop passes promise. Each loop is also run, before and after, for every short length. */
#include "support/loops.h"

#include "analysis/loops.h"
#include "compile/passes.h"

enum { LONGEST = 40, ARRAY_BYTES = 4096 };

typedef struct Shape {
    u32 loops, variables;                    /* the phis of the loops' headers */
    u32 inside[OP_COUNT], outside[OP_COUNT]; /* instructions, by opcode */
    u32 pointer_phis;                        /* anywhere */
} Shape;

static Shape shape_of(Module *module) {
    const Function *fn = ir_symbol(module, ir_find_symbol(module, STR("f")))->body;
    Dominators tree = dominators_find(fn, test_arena());
    Loops loops = loops_find(fn, &tree, test_arena());
    Shape shape = {.loops = loops.all.count - 1};
    ir_each_block (block, fn) {
        ir_each_inst (ref, fn, block) {
            (loops.of_block[block] ? shape.inside : shape.outside)[ir_op(fn, ref)]++;
            shape.variables += ir_op(fn, ref) == OP_PHI && loop_at(&loops, block)->header == block;
            shape.pointer_phis += ir_op(fn, ref) == OP_PHI && ir_type(fn, ref) == TYPE_PTR;
        }
    }
    return shape;
}

static u64 run(Module *module, u64 length, u8 *memory) {
    for (u32 i = 0; i < 3 * ARRAY_BYTES; i++) memory[i] = (u8)(i * 7 + i / 256);
    const u8 *a = memory, *b = a + ARRAY_BYTES, *c = b + ARRAY_BYTES;
    const void *arguments[] = {(const void *)&a, (const void *)&b, (const void *)&c, &length};
    Interp *interp =
        interp_new(test_arena(), module, &(InterpOptions){.step_limit = 1000000, .vscale = 1 + length % 2});
    u64 result = 0;
    EXPECT(interp_call(interp, ir_find_symbol(module, STR("f")), arguments, &result), "the result is poison");
    interp_free(interp);
    return result;
}

static const char *function(const char *attributes, const char *body) {
    return test_format("define i64 @f(ptr %s %%a, ptr %%b, ptr %%c, i64 %%n) {\n%s}\n"
                       "declare i64 @llvm.vscale.i64()\n",
                       attributes, body);
}

static Shape checked_shape(const char *text, SampleMachine machine, Options options) {
    options.level = 2;
    Module *before = read_loops(text), *after = optimize_loops(text, sample_costs(machine), options);
    u8 *expected = arena_alloc(test_arena(), (size_t)6 * ARRAY_BYTES), *memory = expected + (size_t)3 * ARRAY_BYTES;
    for (u64 length = 0; length <= LONGEST; length++) {
        u64 result = run(before, length, memory);
        memcpy(expected, memory, (size_t)3 * ARRAY_BYTES);
        EXPECT(run(after, length, memory) == result && memcmp(expected, memory, (size_t)3 * ARRAY_BYTES) == 0,
               "a difference at length %d in\n%s", (int)length, print_loops(after));
    }
    return shape_of(after);
}

static const Options not_unrolled = {.skipped = (u64)1 << PASS_UNROLL};

static Shape rolled_shape(const char *body, SampleMachine machine) {
    return checked_shape(function("noalias", body), machine, not_unrolled);
}

/* for (i = first; i < limit; i++) body, with its test at the top, then `after`. */
static const char *counted(const char *first, const char *limit, const char *phis, const char *body,
                           const char *after) {
    return test_format("entry:\n br label %%top\n"
                       "top:\n %%i = phi i64 [%s, %%entry], [%%i.next, %%latch]\n%s"
                       " %%more = icmp slt i64 %%i, %s\n br i1 %%more, label %%body, label %%done\n"
                       "body:\n%s br label %%latch\n"
                       "latch:\n %%i.next = add nsw i64 %%i, 1\n br label %%top\n"
                       "done:\n%s",
                       first, phis, limit, body, after);
}

static const char *plain_loop(const char *body) { return counted("0", "%n", "", body, " ret i64 0\n"); }

/* Three pointers and an unsigned 32-bit counter advance together, and one pointer is the result. */
static const char *three_pointers(const char *type, const char *bytes, const char *elements) {
    return test_format(
        "entry:\n %%vscale = call i64 @llvm.vscale.i64()\n %%vector = shl nuw i64 %%vscale, 4\n"
        " %%count = trunc i64 %%n to i32\n %%step = trunc i64 %s to i32\n %%wide = zext i32 %%count to i64\n"
        " %%room = sub i64 4294967294, %%vector\n %%fits = icmp ult i64 %%wide, %%room\n"
        " br i1 %%fits, label %%top, label %%skip\n"
        "top:\n %%i = phi i32 [0, %%entry], [%%i.next, %%body]\n %%to = phi ptr [%%a, %%entry], [%%to.next, %%body]\n"
        " %%x = phi ptr [%%b, %%entry], [%%x.next, %%body]\n %%y = phi ptr [%%c, %%entry], [%%y.next, %%body]\n"
        " %%more = icmp ult i32 %%i, %%count\n br i1 %%more, label %%body, label %%done\n"
        "body:\n %%u = load %s, ptr %%x, align 1\n %%v = load %s, ptr %%y, align 1\n %%w = add %s %%u, %%v\n"
        " store %s %%w, ptr %%to, align 1\n %%to.next = getelementptr inbounds i8, ptr %%to, i64 %s\n"
        " %%x.next = getelementptr inbounds i8, ptr %%x, i64 %s\n %%y.next = getelementptr inbounds i8, ptr %%y, i64 "
        "%s\n"
        " %%i.next = add i32 %%i, %%step\n br label %%top\n"
        "done:\n %%end = ptrtoint ptr %%x to i64\n ret i64 %%end\nskip:\n ret i64 0\n",
        elements, type, type, type, type, bytes, bytes, bytes);
}

static const char *scalar_pointers(void) { return three_pointers("i32", "4", "1"); }
static const char *scalable_pointers(void) { return three_pointers("<vscale x 16 x i8>", "%vector", "%vector"); }

TEST(one_index_serves_three_pointers_and_the_use_after_the_loop) {
    Shape shape = rolled_shape(scalar_pointers(), MACHINE_X86);
    ck_assert_uint_eq(shape.variables, 1);
    ck_assert_uint_eq(shape.inside[OP_ADD], 2); /* the sum and the index */
    ck_assert_uint_eq(shape.inside[OP_PTRADD], 3);
}

TEST(one_index_serves_steps_of_vscale) {
    Shape shape = rolled_shape(scalable_pointers(), MACHINE_POST_INCREMENT);
    ck_assert_uint_eq(shape.variables, 1);
    ck_assert_uint_eq(shape.inside[OP_PTRADD], 3);
    ck_assert_uint_eq(shape.outside[OP_UDIV], 0);
}

TEST_EACH(without_indexing_the_pointers_stay_and_the_counter_goes, 2) {
    Shape shape = rolled_shape(row ? scalable_pointers() : scalar_pointers(), MACHINE_BASE_ONLY);
    ck_assert_uint_eq(shape.variables, 3);
    ck_assert_uint_eq(shape.inside[OP_ADD], 1);
    ck_assert_uint_eq(shape.outside[OP_UDIV], 0);
}

TEST(a_post_increment_keeps_its_pointer) {
    const char *body = " %p = getelementptr [3 x i32], ptr %a, i64 %i\n store i32 5, ptr %p\n";
    Shape shape = rolled_shape(plain_loop(body), MACHINE_POST_INCREMENT);
    ck_assert_uint_eq(shape.inside[OP_PTRADD], 1);
    ck_assert_uint_eq(shape.inside[OP_MUL], 0);
}

TEST(a_counter_used_only_after_the_loop_is_no_variable) {
    Shape shape = rolled_shape("entry:\n br label %top\n"
                               "top:\n %p = phi ptr [%a, %entry], [%p.next, %top]\n"
                               " %i = phi i64 [0, %entry], [%i.next, %top]\n %i.next = add i64 %i, %n\n"
                               " %p.next = getelementptr i8, ptr %p, i64 12\n %byte = load i8, ptr %p\n"
                               " %more = icmp ult i8 %byte, 250\n br i1 %more, label %top, label %done\n"
                               "done:\n ret i64 %i.next\n",
                               MACHINE_BASE_ONLY);
    ck_assert_uint_eq(shape.variables, 1);
}

TEST(a_narrow_counter_that_runs_down_is_widened_and_ends_the_loop) {
    Shape shape =
        rolled_shape("entry:\n %count = trunc i64 %n to i32\n %last = add nsw i32 %count, -1\n br label %top\n"
                     "top:\n %i = phi i32 [%last, %entry], [%i.next, %body]\n"
                     " %more = icmp sge i32 %i, 0\n br i1 %more, label %body, label %done\n"
                     "body:\n %w = sext i32 %i to i64\n %p = getelementptr i32, ptr %a, i64 %w\n"
                     " store i32 77, ptr %p\n %i.next = add nsw i32 %i, -1\n br label %top\n"
                     "done:\n ret i64 0\n",
                     MACHINE_X86);
    ck_assert_uint_eq(shape.variables, 1);
    ck_assert_uint_eq(shape.inside[OP_SEXT] + shape.inside[OP_ZEXT] + shape.inside[OP_TRUNC], 0);
    ck_assert_uint_eq(shape.inside[OP_ADD], 1);
}

TEST(consecutive_loops_share_their_variable) {
    Shape shape = rolled_shape(
        "entry:\n %half = lshr i64 %n, 1\n br label %one\n"
        "one:\n %i = phi i64 [0, %entry], [%i.next, %first]\n %p = phi ptr [%a, %entry], [%p.next, %first]\n"
        " %early = icmp ult i64 %i, %half\n br i1 %early, label %first, label %two\n"
        "first:\n store i32 1, ptr %p\n %p.next = getelementptr i32, ptr %p, i64 1\n %i.next = add i64 %i, 1\n"
        " br label %one\n"
        "two:\n %j = phi i64 [%i, %one], [%j.next, %second]\n %q = phi ptr [%p, %one], [%q.next, %second]\n"
        " %late = icmp ult i64 %j, %n\n br i1 %late, label %second, label %done\n"
        "second:\n store i32 2, ptr %q\n %q.next = getelementptr i32, ptr %q, i64 1\n %j.next = add i64 %j, 1\n"
        " br label %two\n"
        "done:\n ret i64 0\n",
        MACHINE_X86);
    ck_assert_uint_eq(shape.variables, 2);
    ck_assert_uint_eq(shape.pointer_phis, 0);
}

static void record_stat(void *user, const char *name, u64 amount) { buffer_printf(user, "%s %d\n", name, (int)amount); }

static void record_remark(void *user, const char *pass, Place place, const char *message) {
    buffer_printf(user, "%s at line %u: %s\n", pass, place.line, message);
}

TEST(ivopts_says_what_it_chose_and_why) {
    Buffer log = buffer_make(test_arena());
    Options options = {
        .skipped = not_unrolled.skipped, .user = &log, .on_stat = record_stat, .on_remark = record_remark};
    checked_shape(function("noalias", scalar_pointers()), MACHINE_X86, options);
    const char *text = buffer_as_str(&log).data;
    EXPECT_CONTAINS(text, "induction-variables-before 4\ninduction-variables-after 1\n");
    EXPECT_CONTAINS(text,
                    "ivopts at line 17: induction variables: 4 before, 1 after (an index that counts up to zero)");
    EXPECT_CONTAINS(text, "uses: 3 address, 1 exit test, 0 other, 1 after the loop");
}

static const char accumulate[] = " %p = getelementptr i64, ptr %b, i64 %i\n %x = load i64, ptr %p\n"
                                 " %old = load i64, ptr %a\n %new = add i64 %old, %x\n store i64 %new, ptr %a\n";

TEST_EACH(a_sum_in_memory_is_stored_once_unless_it_may_be_read, 2) {
    Shape shape = checked_shape(function(row ? "" : "noalias", plain_loop(accumulate)), MACHINE_X86, not_unrolled);
    ck_assert_uint_eq(shape.inside[OP_LOAD], 1);
    ck_assert_uint_eq(shape.inside[OP_STORE], row);
}

TEST_EACH(an_invariant_load_leaves_unless_it_may_be_written, 2) {
    const char *body = " %x = load i64, ptr %b\n %y = udiv i64 %x, %n\n %z = add i64 %y, %i\n"
                       " %p = getelementptr i64, ptr %a, i64 %i\n store i64 %z, ptr %p\n";
    Shape shape = checked_shape(function(row ? "" : "noalias", plain_loop(body)), MACHINE_X86, not_unrolled);
    ck_assert_uint_eq(shape.inside[OP_LOAD], row);
    ck_assert_uint_eq(shape.inside[OP_UDIV], row);
}

TEST(a_limit_that_is_loaded_in_the_test_still_gives_a_trip_count) {
    Shape shape = rolled_shape("entry:\n br label %top\n"
                               "top:\n %i = phi i64 [0, %entry], [%i.next, %body]\n %byte = load i8, ptr %c\n"
                               " %limit = zext i8 %byte to i64\n %more = icmp ult i64 %i, %limit\n"
                               " br i1 %more, label %body, label %done\n"
                               "body:\n %p = getelementptr i64, ptr %a, i64 %i\n store i64 %limit, ptr %p\n"
                               " %i.next = add i64 %i, 1\n br label %top\ndone:\n ret i64 0\n",
                               MACHINE_X86);
    ck_assert_uint_eq(shape.variables, 1);
    ck_assert_uint_eq(shape.outside[OP_LOAD], 1);
}

TEST(two_limits_on_one_counter_become_one_test) {
    const char *body = " %short = icmp slt i64 %i, 25\n br i1 %short, label %work, label %done\n"
                       "work:\n %p = getelementptr i64, ptr %a, i64 %i\n store i64 %n, ptr %p\n";
    Shape shape = rolled_shape(counted("0", "%n", "", body, " ret i64 %i\n"), MACHINE_X86);
    ck_assert_uint_eq(shape.inside[OP_ICMP], 1);
}

TEST(what_may_trap_or_race_stays_behind_its_condition) {
    const char *body = " %rare = icmp eq i64 %i, 1000\n br i1 %rare, label %then, label %join\n"
                       "then:\n %x = load i64, ptr %b\n %y = udiv i64 1, %n\n %z = add i64 %x, %y\n"
                       " store i64 %z, ptr %a\n br label %join\njoin:\n";
    Shape shape = rolled_shape(plain_loop(body), MACHINE_X86);
    ck_assert_uint_eq(shape.inside[OP_LOAD] + shape.inside[OP_UDIV] + shape.inside[OP_STORE], 3);
}

static const char fill[] = " %p = getelementptr i32, ptr %a, i64 %i\n store i32 -1, ptr %p\n";
static const char copy[] = " %q = getelementptr i32, ptr %b, i64 %i\n %x = load i32, ptr %q\n"
                           " %p = getelementptr i32, ptr %a, i64 %i\n store i32 %x, ptr %p\n";

TEST_EACH(a_fill_or_a_copy_becomes_one_operation, 2) {
    Shape shape = rolled_shape(plain_loop(row ? copy : fill), MACHINE_X86);
    ck_assert_uint_eq(shape.loops, 0);
    ck_assert_uint_eq(shape.outside[row ? OP_MEMCPY : OP_MEMSET], 1);
}

TEST(a_copy_that_may_overlap_stays_a_loop) {
    ck_assert_uint_eq(checked_shape(function("", plain_loop(copy)), MACHINE_X86, not_unrolled).loops, 1);
}

TEST_EACH(no_call_of_memset_is_made_where_it_is_forbidden, 2) {
    const char *head = row ? "@memset(ptr %a, i64 %n)" : "@f(ptr %a, i64 %n) \"no-builtins\"";
    const char *text = test_format("define i64 %s {\n%s}\n", head, plain_loop(fill));
    ck_assert_ptr_null(
        strstr(print_loops(optimize_loops(text, sample_costs(MACHINE_X86), (Options){.level = 2})), "call"));
}

TEST(a_loop_that_only_counts_becomes_a_formula) {
    const char *text = counted("3", "%n", " %s = phi i64 [1, %entry], [%s.next, %latch]\n",
                               " %s.next = add i64 %s, 5\n", " ret i64 %s\n");
    ck_assert_uint_eq(rolled_shape(text, MACHINE_X86).loops, 0);
}

TEST(a_loop_that_may_not_end_is_kept) {
    const char *text = function("", "entry:\n br label %top\ntop:\n %i = phi i64 [0, %entry], [%i.next, %top]\n"
                                    " %i.next = add i64 %i, 2\n %more = icmp ne i64 %i.next, %n\n"
                                    " br i1 %more, label %top, label %done\ndone:\n ret i64 0\n");
    ck_assert_uint_eq(shape_of(optimize_loops(text, sample_costs(MACHINE_X86), (Options){.level = 2})).loops, 1);
}

TEST(a_short_constant_loop_is_unrolled_completely) {
    Shape shape =
        checked_shape(function("", counted("0", "6", "", accumulate, " ret i64 %i\n")), MACHINE_X86, (Options){0});
    ck_assert_uint_eq(shape.loops, 0);
    ck_assert_uint_eq(shape.outside[OP_STORE], 6);
}

TEST(a_small_loop_is_unrolled_with_a_remainder) {
    Shape shape = checked_shape(function("noalias", scalar_pointers()), MACHINE_X86, (Options){0});
    ck_assert_uint_eq(shape.loops, 2);
    ck_assert_uint_eq(shape.inside[OP_STORE], sample_costs(MACHINE_X86)->max_unroll_factor + 1);
}

TEST_EACH(a_loop_that_waits_for_its_last_result_stays_rolled, 2) {
    const char *text = test_format(
        "entry:\n br label %%top\ntop:\n %%i = phi i64 [0, %%entry], [%%i.next, %%top]\n"
        " %%hash = phi i64 [1, %%entry], [%%next, %%top]\n %%x = mul i64 %s, 1000003\n %%y = lshr i64 %%x, 7\n"
        " %%next = xor i64 %%y, %%hash\n %%i.next = add nuw i64 %%i, 1\n %%more = icmp ult i64 %%i.next, %%n\n"
        " br i1 %%more, label %%top, label %%done\ndone:\n ret i64 %%next\n",
        row ? "%hash" : "%i");
    Costs costs = *sample_costs(MACHINE_X86);
    costs.issue_width = 3;
    Shape shape = shape_of(optimize_loops(function("", text), &costs, (Options){.level = 2}));
    ck_assert_int_eq(shape.inside[OP_XOR] == 1, row);
}

TEST(a_cycle_with_two_entries_inside_a_loop_keeps_its_meaning) {
    const char *body = " %odd = trunc i64 %i to i1\n br i1 %odd, label %left, label %right\n"
                       "left:\n %l = phi i64 [%i, %body], [%r.next, %right]\n %l.next = add i64 %l, 3\n"
                       " %old = load i64, ptr %a\n %new = add i64 %old, %l\n store i64 %new, ptr %a\n"
                       " %again = icmp slt i64 %l.next, %n\n br i1 %again, label %right, label %join\n"
                       "right:\n %r = phi i64 [%i, %body], [%l.next, %left]\n %r.next = add i64 %r, 1\n"
                       " %p = getelementptr i64, ptr %b, i64 %i\n store i64 %r, ptr %p\n br label %left\njoin:\n";
    ck_assert_uint_ge(checked_shape(function("noalias", plain_loop(body)), MACHINE_X86, (Options){0}).loops, 1);
}
