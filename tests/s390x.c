/* The instructions that s390x gets for small functions, and what it refuses. Other tests run its code. */
#include "support/api.h"

#include <ctype.h>

static cg_module *for_cpu(const char *cpu, const char *features, const char *text) {
    cg_module *module = parsed(test_format("target triple = \"s390x-linux-gnu\"\n%s", text));
    cg_module_set_cpu(module, cpu, features);
    cg_module_set_level(module, 2);
    return module;
}

static const char *mnemonics_of(const char *cpu, const char *text) {
    cg_module *module = for_cpu(cpu, "", text);
    const char *listing = cg_module_emit_assembly(module, NULL), *found = "";
    EXPECT_NO_ERROR(module);
    for (const char *line = listing; (line = strstr(line, "\n\t"));) {
        line += 2;
        if (isalpha((u8)*line))
            found = test_format("%s%s%.*s", found, *found ? " " : "", (int)strcspn(line, "\t\n"), line);
    }
    cg_module_free(module);
    return found;
}

/* Chooses between the last two arguments by comparing the first two. */
static const char *choice(u32 lanes, const char *compared, const char *test, const char *chosen) {
    const char *from = test_format("<%u x %s>", lanes, compared), *to = test_format("<%u x %s>", lanes, chosen);
    return test_format("define %2$s @f(%1$s %%a, %1$s %%b, %2$s %%c, %2$s %%d) {\n%%k = %3$s %1$s %%a, %%b\n"
                       "%%r = select <%4$u x i1> %%k, %2$s %%c, %2$s %%d\nret %2$s %%r\n}",
                       from, to, test, lanes);
}

TEST(a_choice_of_two_bytes_is_as_short_as_one_of_sixteen) {
    for (u32 lanes = 2; lanes <= 16; lanes++)
        ck_assert_str_eq(mnemonics_of("z13", choice(lanes, "i8", "icmp eq", "i8")), "vceqb vsel br");
}

static const struct {
    const char *cpu;
    u32 lanes;
    const char *compared, *test, *chosen, *mnemonics;
} choices[] = {
    {"z13", 2, "i8", "icmp ne", "i8", "vceqb vsel br"},
    {"z13", 2, "i32", "icmp sle", "i64", "vchf vuphf vsel br"},
    {"z13", 4, "i32", "icmp ult", "i16", "vchlf vpkf vsel br"},
    {"z13", 2, "float", "fcmp ogt", "double", "vmrhf vldeb vmrhf vldeb vfchdb vsel br"},
    {"z14", 4, "float", "fcmp ult", "i32", "vfchesb vsel br"},
};

TEST_EACH(a_mask_changes_width_only_where_it_must, COUNT_OF(choices)) {
    const char *text = choice(choices[row].lanes, choices[row].compared, choices[row].test, choices[row].chosen);
    ck_assert_str_eq(mnemonics_of(choices[row].cpu, text), choices[row].mnemonics);
}

/* Each computes %r from %a, %b and %c. */
static const struct {
    const char *cpu, *result, *parameter, *body, *mnemonics;
} shapes[] = {
    {"z13", "<4 x i16>", "<4 x i16>",
     "%k = icmp ult <4 x i16> %a, %b\n%r = select <4 x i1> %k, <4 x i16> %a, <4 x i16> %b", "vmnlh br"},
    {"z13", "<3 x i32>", "<3 x i32>", "%k = icmp sgt <3 x i32> %a, %b\n%r = sext <3 x i1> %k to <3 x i32>", "vchf br"},
    {"z13", "<2 x i64>", "<2 x i32>",
     "%x = sext <2 x i32> %a to <2 x i64>\n%y = sext <2 x i32> %b to <2 x i64>\n%r = mul <2 x i64> %x, %y",
     "vuphf vuphf vmof br"},
    {"z13", "<8 x i16>", "<8 x i16>",
     "%x = zext <8 x i16> %a to <8 x i32>\n%y = zext <8 x i16> %b to <8 x i32>\n%p = mul <8 x i32> %x, %y\n"
     "%h = lshr <8 x i32> %p, splat (i32 16)\n%r = trunc <8 x i32> %h to <8 x i16>",
     "vmlhh br"},
    {"z13", "<2 x double>", "<2 x double>",
     "%r = call <2 x double> @llvm.fmuladd(<2 x double> %a, <2 x double> %b, <2 x double> %c)", "vfmadb br"},
    {"z13", "<4 x i32>", "<4 x i32>",
     "%x = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 3, i32 6, i32 0, i32 0>\n"
     "%r = shufflevector <4 x i32> %x, <4 x i32> %c, <4 x i32> <i32 3, i32 6, i32 0, i32 0>",
     "larl vl vperm vperm br"},
    {"z14", "<4 x float>", "<4 x float>", "%r = fadd <4 x float> %a, %b", "vfasb br"},
    {"z13", "double", "double", "%r = call double @llvm.fmuladd(double %b, double %c, double %a)", "madbr br"},
    {"z13", "double", "double", "%p = fmul double %b, %c\n%r = fadd double %a, %p", "mdbr adbr br"},
    {"z13", "i1", "double", "%r = call i1 @llvm.is.fpclass(double %a, i32 504)", "tcdb lghi locghil br"},
    {"z13", "i64", "i64", "%r = call i64 @llvm.umin(i64 %a, i64 %b)", "clgr locgrnl br"},
    {"z13", "i64", "i32", "%s = lshr i32 %a, 8\n%m = and i32 %s, 255\n%w = zext i32 %m to i64\n%r = shl i64 %w, 2",
     "risbgn br"},
    {"z13", "i64", "ptr", "%x = load i32, ptr %a\n%y = add nsw i32 %x, 1\n%r = sext i32 %y to i64", "lgf aghik br"},
    {"z13", "i32", "ptr", "%x = load i32, ptr %a\n%y = lshr i32 %x, 8\n%r = and i32 %y, 255", "llgc br"},
    {"z15", "i64", "i64", "%n = xor i64 %b, -1\n%r = and i64 %a, %n", "ncgrk br"},
};

TEST_EACH(shapes_get_their_instructions, COUNT_OF(shapes)) {
    const char *text = test_format("define %1$s @f(%2$s %%a, %2$s %%b, %2$s %%c) {\n%3$s\nret %1$s %%r\n}",
                                   shapes[row].result, shapes[row].parameter, shapes[row].body);
    ck_assert_str_eq(mnemonics_of(shapes[row].cpu, text), shapes[row].mnemonics);
}

TEST(a_counted_loop_branches_on_its_count) {
    const char *text = "define void @f(ptr %p, i64 %n) optsize {\nentry: br label %loop\n"
                       "loop: %i = phi i64 [0, %entry], [%next, %loop]\nstore volatile i8 0, ptr %p\n"
                       "%next = add i64 %i, 1\n%more = icmp ne i64 %next, %n\nbr i1 %more, label %loop, label %end\n"
                       "end: ret void\n}";
    ck_assert_str_eq(mnemonics_of("z13", text), "mvi brctg br");
}

TEST(reading_the_fifth_argument_needs_no_frame) {
    ck_assert_str_eq(mnemonics_of("z13", "define i64 @f(i64, i64, i64, i64, i64 %e) { ret i64 %e }"), "lgr br");
}

TEST_EACH(another_abi_is_refused, 4) {
    static const char *const cpus[][2] = {
        {"z196", ""}, {"z13", "+soft-float"}, {"z13", "+backchain"}, {"z14", "-vector"}};
    cg_module *module = for_cpu(cpus[row][0], cpus[row][1], "define void @f() { ret void }");
    ck_assert_ptr_null(cg_module_emit_object(module, &(size_t){0}));
    EXPECT_CONTAINS(cg_module_error(module), row ? cpus[row][1] + 1 : cpus[row][0]);
    cg_module_free(module);
}
