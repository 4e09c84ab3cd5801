/* When each strategy fuses, and when it must not. The kernels are compiled at level 0, so that they stay as written. */
#include "agx/driver.h"

#include "base/buffer.h"

enum { STRATEGIES = 6 };

/* %a and %b are often NaN, or equal. */
static const char prologue[] =
    "define ptx_kernel void @k%u(ptr %%reals, ptr %%words, ptr %%out, float %%u, i32 %%n) {\n"
    "  %%t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n"
    "  %%pa = getelementptr [4 x float], ptr %%reals, i32 %%t\n"
    "  %%pb = getelementptr float, ptr %%pa, i32 1\n"
    "  %%pi = getelementptr [2 x i32], ptr %%words, i32 %%t\n"
    "  %%pj = getelementptr i32, ptr %%pi, i32 1\n"
    "  %%o = getelementptr i32, ptr %%out, i32 %%t\n"
    "  %%x1 = load float, ptr %%pa\n  %%x2 = call float @llvm.ceil.f32(float %%x1)\n"
    "  %%y1 = load float, ptr %%pb\n  %%y2 = call float @llvm.ceil.f32(float %%y1)\n"
    "  %%a = call float @llvm.sqrt.f32(float %%x2)\n  %%b = call float @llvm.sqrt.f32(float %%y2)\n"
    "  %%i = load i32, ptr %%pi\n  %%j = load i32, ptr %%pj\n";
static const char declarations[] = "declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n"
                                   "declare float @llvm.ceil.f32(float)\ndeclare float @llvm.sqrt.f32(float)\n"
                                   "declare i32 @llvm.nvvm.vote.ballot.sync(i32, i1)\n";

#define SELECT "%r = select i1 %c, i32 %i, i32 %j\n"

typedef struct Shape {
    const char *body;       /* computes %r */
    const char *fusions;    /* a digit for each of off, greedy, backward, forward, all-users and pressure */
    const char *when_fused; /* part of the listing; `_` is a register */
} Shape;

static const Shape shapes[] = {
    /* Four registers. */
    {"%c = fcmp olt float %a, %b\n" SELECT, "010011", "fcmpsel lt, _, _, _, _, _"},
    {"%c = icmp sgt i32 %i, %t\n" SELECT, "010011", "icmpsel sgt, _, _, _, _, _"},
    /* Constants and uniforms. */
    {"%c = fcmp olt float %a, %b\n%r = select i1 %c, i32 7, i32 %n\n", "011011", "fcmpsel lt, _, _, _, 7, u7"},
    {"%c = fcmp olt float %a, %b\n%r = select i1 %c, i32 7, i32 %j\n", "010011", "fcmpsel lt, _, _, _, 7, _"},
    {"%c = fcmp ogt float %a, 0.5\n" SELECT, "010111", "fcmpsel gt, _, _, 0.5, _, _"},
    {"%c = fcmp oge float %u, %b\n" SELECT, "010111", "fcmpsel gte, _, u6, _, _, _"},
    {"%c = icmp ult i32 %i, %n\n%r = select i1 %c, i32 3, i32 4\n", "011111", "icmpsel ult, _, _, u7, 3, 4"},
    /* An inverse exchanges the arms, and keeps the condition that is false for NaN. */
    {"%c = fcmp uge float %a, %b\n%r = select i1 %c, i32 3, i32 4\n", "011011", "fcmpsel lt, _, _, _, 4, 3"},
    {"%d = fcmp ole float %a, %b\n%c = xor i1 %d, true\n%r = select i1 %c, i32 3, i32 4\n", "011011",
     "fcmpsel lte, _, _, _, 4, 3"},
    {"%d = fcmp une float %a, %b\n%c = xor i1 %d, true\n%r = select i1 %c, i32 3, i32 4\n", "011011",
     "fcmpsel eq, _, _, _, 3, 4"},
    {"%c = icmp sge i32 %i, %j\n%r = select i1 %c, i32 3, i32 4\n", "011011", "icmpsel slt, _, _, _, 4, 3"},
    /* Modifiers go with their source. */
    {"%m = fneg float %a\n%c = fcmp olt float %m, %b\n" SELECT, "010011", "fcmpsel lt, _, _.neg, _, _, _"},
    /* Several users. */
    {"%c = fcmp olt float %a, %b\n%s = select i1 %c, i32 %t, i32 9\n%r = select i1 %c, i32 %s, i32 %j\n", "020022",
     "fcmpsel lt, _, _, _, _, 9"},
    {"%c = fcmp olt float %a, %b\n%s = select i1 %c, i32 5, i32 9\n%r = select i1 %c, i32 %i, i32 %s\n", "021022",
     "fcmpsel lt, _, _, _, 5, 9"},
    /* The boolean is also a value. */
    {"%c = fcmp olt float %a, %b\n%p = trunc i32 %i to i1\n%d = xor i1 %c, %p\n%s = select i1 %d, i32 5, i32 9\n"
     "%r = select i1 %c, i32 %s, i32 %j\n",
     "010001", "fcmpsel lt, _, _, _, 1, 0"},
    /* Other things are no compares. */
    {"%c = trunc i32 %i to i1\n" SELECT, "000000", ""},
    {"%d = trunc i32 %i to i1\n%h = select i1 %d, i16 2, i16 0\n%c = icmp ne i16 %h, 0\n" SELECT, "010111",
     "icmpsel ueq, _, _, 0, 0, 2"},
    /* Masks and ballots. */
    {"%c = fcmp ult float %a, %b\nbr i1 %c, label %then, label %else\nthen:\n%x = add i32 %i, 1\nbr label %end\n"
     "else:\n%y = add i32 %j, 2\nbr label %end\nend:\n%r = phi i32 [%x, %then], [%y, %else]\n",
     "010011", "if_fcmp r0l, ngte, _, _, "},
    {"br label %top\ntop:\n%p = phi i32 [0, %0], [%r, %top]\n%r = add i32 %p, 3\n%c = icmp slt i32 %r, %t\n"
     "br i1 %c, label %top, label %end\nend:\n",
     "010011", "while_icmp r0l, slt, _, _, 1"},
    {"%c = fcmp ule float %a, 1.0\n%r = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %c)\n", "010111",
     "fcmp_ballot _, ngt, _, 1.0"},
};

static const char *kernel_of(u32 number, const char *body) {
    return test_format("%s%s  store i32 %%r, ptr %%o\n  ret void\n}\n", test_format(prologue, number), body);
}

static const char *without_registers(const char *listing) {
    Buffer out = buffer_make(test_arena());
    for (const char *at = listing; *at; at++) {
        size_t digits = *at == 'r' && at > listing && at[-1] == ' ' ? strspn(at + 1, "0123456789") : 0;
        if (strncmp(at, "r0l", 3) == 0) digits = 0;
        buffer_byte(&out, digits ? '_' : (u8)*at);
        if (digits) at += digits + strspn(at + 1 + digits, "lh");
    }
    return buffer_as_str(&out).data;
}

static void count_fusions(void *user, const char *name, uint64_t amount) {
    if (strcmp(name, "fused-compares") == 0) *(u64 *)user += amount;
}

TEST_EACH(strategies_fire_where_they_should, COUNT_OF(shapes)) {
    const char *ir = test_format("%s%s", declarations, kernel_of(0, shapes[row].body));
    for (u32 i = 0; i < STRATEGIES; i++) {
        cg_module *module = agx_module(ir, (AgxSettings){.cmpsel = CG_AGX_CMPSEL_OFF + i});
        u64 count = 0;
        cg_module_on_stat(module, count_fusions, &count);
        const char *listing = cg_module_emit_assembly(module, NULL);
        EXPECT(listing, "%s", cg_module_error(module));
        EXPECT(count == (u64)(shapes[row].fusions[i] - '0'), "strategy %u fused %u times:\n%s", i, (u32)count, listing);
        if (count) EXPECT_CONTAINS(without_registers(listing), shapes[row].when_fused);
        cg_module_free(module);
    }
}

TEST(fused_code_gives_the_hosts_results_even_for_nan) {
    Buffer ir = buffer_make(test_arena());
    buffer_text(&ir, declarations);
    for (u32 i = 0; i < COUNT_OF(shapes); i++)
        buffer_printf(&ir, "; launch: k%u 1 256 f32[1024]=-2..2 i32[512]=-300..300 i32[256] f32=0.25 i32=99\n%s", i,
                      kernel_of(i, shapes[i].body));
    KernelFile file = kernel_open(write_temp("shapes.ll", buffer_as_str(&ir)));
    for (u32 i = 0; i < STRATEGIES; i++)
        kernel_check(&file, test_format("strategy %u", i), agx_run,
                     (void *)agx_compile(file.ir, (AgxSettings){.cmpsel = CG_AGX_CMPSEL_OFF + i}));
}

TEST(backward_moves_the_select_to_the_compare) {
    const char *ir = test_format(
        "%s%s", declarations,
        kernel_of(0, "%c = fcmp olt float %a, %b\nstore i32 %i, ptr %pj\n%r = select i1 %c, i32 7, i32 8\n"));
    const char *backward = agx_listing(ir, (AgxSettings){.cmpsel = CG_AGX_CMPSEL_BACKWARD});
    const char *greedy = agx_listing(ir, (AgxSettings){.cmpsel = CG_AGX_CMPSEL_GREEDY});
    ck_assert(strstr(backward, "fcmpsel lt") < strstr(backward, "device_store"));
    ck_assert(strstr(greedy, "fcmpsel lt") > strstr(greedy, "device_store"));
}

/* Eight pairs are compared; then `crowd` values are loaded and stored; then the eight booleans are used. */
static const char *crowded_kernel(u32 crowd) {
    Buffer ir = buffer_make(test_arena());
    buffer_text(&ir, "define ptx_kernel void @k(ptr %p) {\n");
    for (u32 i = 0; i < 8; i++)
        buffer_printf(&ir,
                      "%%a%u = load volatile float, ptr %%p\n%%b%u = load volatile float, ptr %%p\n"
                      "%%c%u = fcmp olt float %%a%u, %%b%u\n",
                      i, i, i, i, i);
    for (u32 i = 0; i < crowd; i++) buffer_printf(&ir, "%%v%u = load volatile i32, ptr %%p\n", i);
    for (u32 i = 0; i < crowd; i++) buffer_printf(&ir, "store volatile i32 %%v%u, ptr %%p\n", i);
    for (u32 i = 0; i < 8; i++)
        buffer_printf(&ir,
                      "%%x%u = load volatile i32, ptr %%p\n%%s%u = select i1 %%c%u, i32 %%x%u, i32 0\n"
                      "store volatile i32 %%s%u, ptr %%p\n",
                      i, i, i, i, i);
    buffer_text(&ir, "ret void\n}\n");
    return buffer_as_str(&ir).data;
}

static u32 figure_of(u32 crowd, cg_agx_cmpsel strategy, u32 threadgroup_size, cg_agx_figure figure) {
    AgxSettings settings = {.level = 2, .cmpsel = strategy, .threadgroup_size = threadgroup_size};
    return cg_agx_kernel_figure(agx_compile(crowded_kernel(crowd), settings), 0, figure);
}

TEST(pressure_fuses_all_while_there_is_room) {
    ck_assert_str_eq(agx_listing(crowded_kernel(20), (AgxSettings){.level = 2, .cmpsel = CG_AGX_CMPSEL_PRESSURE}),
                     agx_listing(crowded_kernel(20), (AgxSettings){.level = 2, .cmpsel = CG_AGX_CMPSEL_GREEDY}));
}

TEST(pressure_stops_where_greedy_loses_threads_or_spills) {
    ck_assert_uint_lt(figure_of(40, CG_AGX_CMPSEL_GREEDY, 0, CG_AGX_MAX_THREADS), 1024);
    ck_assert_uint_eq(figure_of(40, CG_AGX_CMPSEL_PRESSURE, 0, CG_AGX_MAX_THREADS), 1024);
    ck_assert_uint_gt(figure_of(40, CG_AGX_CMPSEL_GREEDY, 1024, CG_AGX_SPILLS), 0);
    ck_assert_uint_eq(figure_of(40, CG_AGX_CMPSEL_PRESSURE, 1024, CG_AGX_SPILLS), 0);
    ck_assert_uint_lt(figure_of(40, CG_AGX_CMPSEL_PRESSURE, 0, CG_AGX_INSTRUCTIONS),
                      figure_of(40, CG_AGX_CMPSEL_OFF, 0, CG_AGX_INSTRUCTIONS));
}

TEST(the_default_never_costs_threads) {
    for (u32 crowd = 30; crowd < 130; crowd++) {
        ck_assert_uint_ge(figure_of(crowd, CG_AGX_CMPSEL_DEFAULT, 0, CG_AGX_MAX_THREADS),
                          figure_of(crowd, CG_AGX_CMPSEL_OFF, 0, CG_AGX_MAX_THREADS));
        ck_assert_uint_le(figure_of(crowd, CG_AGX_CMPSEL_DEFAULT, 0, CG_AGX_SPILLS),
                          figure_of(crowd, CG_AGX_CMPSEL_OFF, 0, CG_AGX_SPILLS));
    }
}
