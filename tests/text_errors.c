/* Bad text and broken IR get an error that names the cause and the place. */
#include "support/text.h"

#include "ir/builder.h"

static void read_text(void *text) { module_from(*(Str *)text); }

static const Failure *failure_of(Str text) {
    return env_protect(test_env(), read_text, &text) ? NULL : &test_env()->failure;
}

#define BODY(lines) "define i32 @f(i32 %x, ptr %p, i1 %c) {\n" lines "\n}\n"

static const struct {
    const char *text;
    u32 line, column;
    const char *cause;
} faults[] = {
    {"BC\xc0\xde\x35\x14", 1, 1, "llvm-dis"},
    {"\n#include <stdio.h>\n", 2, 1, "looks like C"},
    {"int main(void) { return 0; }", 1, 1, "looks like C"},
    {"declare i8* @malloc(i64)", 1, 11, "typed pointers"},
    {"define void @f() {\n  br label", 2, 12, "truncated"},
    {"@s = constant [3 x i8] c\"ab", 1, 25, "truncated"},
    {"define void @f() #0 {\n  ret void\n}\n", 1, 1, "#0 is not defined"},
    {"%t = type { i8, %t }", 1, 17, "contains itself"},
    {"@x = global i8 0\n@x = global i8 1", 2, 1, "defined twice"},
    {"@x = global ptr @y", 1, 1, "@y is used, but"},
    {"@x = global float 0.1", 1, 19, "not exactly a float"},
    {"@x = global [2 x i8] [i8 1]", 1, 27, "next member"},
    {"@x = global <vscale x 2 x i8> zeroinitializer", 1, 1, "scalable"},
    {"@x = global i99999 0", 1, 20, "wider than"},
    {"@a = alias i8, ptr @a", 1, 1, "back to itself"},
    {"declare win64cc void @f()", 1, 9, "'win64cc' is not supported"},
    {"declare void @f(ptr swiftself)", 1, 21, "'swiftself' is not supported"},
    {"declare void @f(ptr addrspace(256))", 1, 35, "segments"},
    {"\n!0 = !{i32 1, !\"target-abi\", !\"lp64\"}", 2, 1, "the ABI 'lp64'"},
    {"module asm \"nop\"", 1, 1, "assembly"},
    {BODY("  ret i32 %y"), 2, 3, "%y is not defined"},
    {BODY("  ret i64 %x"), 2, 3, "%x has the type i32, but is used as i64"},
    {BODY("  ret void"), 2, 3, "the function returns i32"},
    {BODY("  %y = add i32 %x, 1"), 3, 1, "no terminator"},
    {BODY("  %x = add i32 1, 1"), 2, 3, "%x is defined twice"},
    {BODY("  %y = frobnicate i32 %x"), 2, 8, "'frobnicate'"},
    {BODY("  %y = fadd i32 %x, %x\n  ret i32 %y"), 2, 3, "'fadd' needs floating-point"},
    {BODY("  %y = zext i32 %x to i8\n  ret i32 0"), 2, 3, "a wider result"},
    {BODY("  %y = add i32 %y, 1\n  ret i32 %y"), 2, 3, "before its definition"},
    {BODY("  br i1 %c, label %a, label %b\na:\n  %y = add i32 1, 1\n  br label %b\nb:\n  ret i32 %y"), 7, 3,
     "dominate"},
    {BODY("  br i1 %c, label %a, label %b\na:\n  br label %b\nb:\n  %y = phi i32 [1, %a]\n  ret i32 %y"), 6, 3,
     "no value for"},
    {BODY("top:\n  br label %top"), 3, 3, "entry block"},
    {BODY("  switch i32 %x, label %a [i32 1, label %a i32 1, label %a]\na:\n  ret i32 0"), 2, 3, "two cases"},
    {BODY("  %q = getelementptr {i8}, ptr %p, i32 0, i32 1"), 2, 3, "no field 1"},
    {BODY("  %t = load {<vscale x 2 x i8>, i8}, ptr %p\n  ret i32 0"), 2, 3, "one vector type"},
    {BODY("  store atomic i32 %x, ptr %p acquire, align 4\n  ret i32 0"), 2, 3, "ordering"},
    {BODY("  call void asm \"nop\", \"\"()"), 2, 3, "inline assembly"},
    {BODY("  call void @llvm.x86.sse2.lfence()"), 2, 3, "llvm.x86.sse2.lfence is not supported"},
    {BODY("  %y = call i32 @llvm.smax.i32(i32 %x)"), 2, 3, "takes 2 arguments"},
    {BODY("  call void @llvm.masked.store(<2 x i8> undef, ptr %p, <2 x i8> undef)\n  ret i32 0"), 2, 3, "lanes of i1"},
    {BODY("  cleanupret from %p unwind to caller"), 2, 3, "exceptions"},
};

TEST_EACH(fault_is_named_and_placed, COUNT_OF(faults)) {
    const Failure *failure = failure_of(str_from(faults[row].text));
    ck_assert_ptr_nonnull(failure);
    EXPECT_CONTAINS(failure->message, faults[row].cause);
    ck_assert_str_eq(failure->place.file, "in.ll");
    ck_assert_uint_eq(failure->place.line, faults[row].line);
    if (!strstr(faults[row].cause, "truncated")) ck_assert_uint_eq(failure->place.column, faults[row].column);
}

TEST(deep_nesting_is_refused) {
    Buffer text = buffer_make(test_arena());
    buffer_text(&text, "@x = external global ");
    buffer_fill(&text, '{', 100000);
    EXPECT_CONTAINS(failure_of(buffer_as_str(&text))->message, "nested");
}

TEST(damaged_text_is_read_or_gets_a_placed_error) {
    Str sample = read_file(SOURCE_DIR "/tests/text/meaning.ll");
    u64 state = 1;
    for (u32 round = 0; round < 1500; round++) {
        char *text = arena_copy(test_arena(), sample.data, sample.length);
        size_t at = test_random(&state) % sample.length;
        text[at] = sample.data[test_random(&state) % sample.length];
        const Failure *failure = failure_of((Str){text, round % 3 ? sample.length : at});
        EXPECT(!failure || (failure->place.line && failure->status != STATUS_INTERNAL), "round %u: %s", round,
               failure->message);
    }
}

static void verify(void *fn) { verify_function(fn, false, test_arena()); }

/* What a faulty pass could leave. */
TEST_EACH(broken_structure_is_found, 5) {
    static const char *const causes[] = {"edge disagree", "list of instructions", "has been removed", "one value per",
                                         "another type"};
    Module *module = module_from(STR(BODY("%y = add i32 %x, 1 br label %a\na: %z = phi i32 [%y, %0] ret i32 %z")));
    Function *fn = ir_symbol(module, 1)->body;
    Ref sum = ir_block(fn, ENTRY_BLOCK)->first;
    switch (row) {
    case 0: ir_block(fn, ENTRY_BLOCK)->succs.items[0].index = 1; break;
    case 1: ir_inst(fn, ir_terminator(fn, ENTRY_BLOCK))->previous = 0; break;
    case 2: ir_remove(fn, sum); break;
    case 3: ir_append_operand(fn, ir_block(fn, ir_succ(fn, ENTRY_BLOCK, 0))->first, sum); break;
    default: ir_replace(fn, sum, ir_param(1));
    }
    ck_assert(!env_protect(test_env(), verify, fn));
    EXPECT_CONTAINS(test_env()->failure.message, causes[row]);
}
