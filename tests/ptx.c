/* What the PTX target writes and refuses. tests/ptx_kernels.c compares its results with the host's. */
#include "base/buffer.h"
#include "ptx/compile.h"
#include "ptx/simulator.h"

#define KERNEL(params, body) "define ptx_kernel void @k(" params ") { " body " ret void }\n"

static const struct {
    const char *ir, *options, *wanted;
} spellings[] = {
    {KERNEL("", ""), "", ".version 6.3\n.target sm_75\n"},
    {KERNEL("", ""), "--cpu=sm_80", ".version 7.0\n.target sm_80\n"},
    {KERNEL("", ""), "--cpu=sm_86", ".version 7.1\n.target sm_86\n"},
    {KERNEL("", ""), "--cpu=sm_87", ".version 7.4\n.target sm_87\n"},
    {KERNEL("", ""), "--cpu=sm_89", ".version 7.8\n.target sm_89\n"},
    {KERNEL("", ""), "--cpu=sm_90 --features=+ptx85", ".version 7.8\n.target sm_90\n"},
    {KERNEL("", ""), "--cpu=sm_90a", ".version 8.0\n.target sm_90a\n"},
    {"define ptx_kernel void @k() \"target-cpu\"=\"sm_86\" { ret void }", "", ".target sm_86\n"},
    {KERNEL("i32 %n", "%p = alloca i8, i32 %n store volatile i8 1, ptr %p"), "", ".version 7.3\n"},
    {KERNEL("ptr byval([5000 x i8]) %x", ""), "", ".version 8.1\n"},
    {KERNEL("i32 %n", "%top = call ptr @llvm.stacksave() %p = alloca i8, i32 %n store volatile i8 1, ptr %p call void "
                      "@llvm.stackrestore(ptr %top)"),
     "-O0", "stackrestore.u64"},
    {KERNEL("ptr %p", "%x = call float @llvm.nvvm.atomic.add.gen.f.cta.f32.p0(ptr %p, float 1.0)"), "",
     "atom.relaxed.cta.global.add.f32"},
    {KERNEL("ptr %p", "%x = call i64 @llvm.nvvm.atomic.cas.gen.i.sys.i64.p0(ptr %p, i64 1, i64 2)"), "",
     "atom.relaxed.sys.global.cas.b64"},
    {"@a = global i8 0 @b = global <{i8, ptr}> <{i8 1, ptr @a}>", "", "{1, 0xFF(generic(a)), 0xFF00(generic(a))"},
    {KERNEL("ptr %p", "%v = load <4 x float>, ptr %p %w = fneg <4 x float> %v store <4 x float> %w, ptr %p"), "",
     "ld.global.v4.b32"},
    {KERNEL("ptr %p, <2 x i64> %v", "store <2 x i64> %v, ptr %p"), "", "st.global.v2.b64"},
    {KERNEL("ptr %p, <4 x i32> %v", "store <4 x i32> %v, ptr %p, align 8"), "", "st.global.v2.b32"},
    {KERNEL("ptr noalias %p, ptr %q", "%v = load i32, ptr %p store i32 %v, ptr %q"), "", "ld.global.nc.b32"},
    {KERNEL("ptr %p, half %x", "%y = fmul half %x, %x store half %y, ptr %p"), "", "mul.rn.f16"},
    {KERNEL("ptr %p, float %x", "%y = call afn float @llvm.sin.f32(float %x) store float %y, ptr %p"), "",
     "sin.approx.f32"},
    {KERNEL("ptr %p, float %x", "%y = call afn float @llvm.pow.f32(float %x, float %x) store float %y, ptr %p"), "",
     "ex2.approx.f32"},
    {KERNEL("ptr %p, float %x", "%y = call float @llvm.minimum.f32(float %x, float 2.0) store float %y, ptr %p"),
     "--cpu=sm_80", "min.NaN.f32"},
    {KERNEL("ptr %p", "%x = atomicrmw add ptr %p, i32 1 syncscope(\"device\") seq_cst"), "",
     "fence.sc.gpu;\n\tatom.acq_rel.gpu.global.add.u32"},
    {KERNEL("ptr %p", "store atomic i32 1, ptr %p syncscope(\"block\") release, align 4"), "",
     "st.release.cta.global.b32"},
    {KERNEL("ptr %p", "%x = call i64 @llvm.nvvm.read.ptx.sreg.clock64() store i64 %x, ptr %p"), "", "%clock64;"},
    {"@__ptx_sreg_dynamic_smem_size = external global i32 " KERNEL(
         "ptr %p", "%x = load i32, ptr @__ptx_sreg_dynamic_smem_size store i32 %x, ptr %p"),
     "", "%dynamic_smem_size;"},
    {KERNEL("float %x", "%y = call i16 @llvm.nvvm.f2h.rn(float %x) %z = call i64 @llvm.nvvm.f2ull.rp.ftz(float %x)"),
     "-O0", "cvt.rpi.ftz.u64.f32"},
    {KERNEL("i64 %t, float %x", "%v = call {i32, i32, i32, i32} @llvm.nvvm.tex.unified.2d.array.level.v4s32.f32(i64 "
                                "%t, i32 1, float %x, float %x, float 0.0)"),
     "-O0", "tex.level.a2d.v4.s32.f32"},
    {KERNEL("i64 %t, float %x", "%v = call {float, float, float, float} @llvm.nvvm.tex.unified.cube.v4f32.f32(i64 %t, "
                                "float %x, float %x, float %x)"),
     "-O0", "tex.cube.v4.f32.f32"},
    {"define {i8, <2 x float>} @f({i8, <2 x float>} %x, i16 signext %y, i128 %z) { ret {i8, <2 x float>} %x }", "",
     ".visible .func (.param .align 8 .b8 $result[16]) f(.param .align 8 .b8 $p0[16], .param .b32 $p1, .param .align "
     "16 .b8 $p2[16])"},
    {"define void @f(i64 %x) noinline { ret void } " KERNEL("", "call void @f(i32 1, i32 2)"), "-O0", ".callprototype"},
    {"define void @used() noinline { fence seq_cst ret void } define void @unused() { call void @used() ret void }", "",
     ".visible .entry unused"},
};

TEST_EACH(text_has_the_wanted_form, COUNT_OF(spellings)) {
    EXPECT_CONTAINS(ptx_of(spellings[row].ir, spellings[row].options), spellings[row].wanted);
}

static const struct {
    const char *ir, *reason;
} refusals[] = {
    {"define ptx_kernel i32 @k() { ret i32 0 }", "kernel, so it can neither return a value"},
    {KERNEL("", "") "define void @f() { call void @k() ret void }", "only the host can start it"},
    {"define i32 @f(ptr %p) { %x = musttail call i32 %p(ptr %p) ret i32 %x }", "no tail calls"},
    {KERNEL("ptr addrspace(9) %p", "store i8 0, ptr addrspace(9) %p"), "no address space 9"},
    {KERNEL("ptr addrspace(4) %p", "store i8 0, ptr addrspace(4) %p"), "writes constant memory"},
    {KERNEL("ptr %p, fp128 %x", "%y = fmul fp128 %x, %x store fp128 %y, ptr %p"), "'fmul' of type fp128"},
    {KERNEL("ptr %p", "%x = atomicrmw add ptr %p, i128 1 seq_cst"), "'atomicrmw' of type i128"},
    {KERNEL("ptr %p", "%x = call ptr @llvm.returnaddress(i32 0) store ptr %x, ptr %p"), "'returnaddress'"},
    {KERNEL("<8 x i1> %x", ""), "no way to pass <8 x i1>"},
    {KERNEL("ptr byval([40000 x i8]) %x", ""), "parameters of a kernel"},
    {KERNEL("", "call void @llvm.nvvm.wgmma.fence.sync.aligned()"),
     "llvm.nvvm.wgmma.fence.sync.aligned is not supported"},
    {KERNEL("", "%x = call float @llvm.nvvm.add.rz.f(i32 1, i32 2)"), "wrong types"},
    {"@x = addrspace(3) global i32 1", "@x is in shared memory, which cannot be initialized"},
    {"@x = addrspace(3) global i32 undef @y = global ptr addrspace(3) @x", "not known until a launch"},
    {"@x = addrspace(4) global [70000 x i8] zeroinitializer", "64 KiB"},
    {KERNEL("ptr %f", "call void %f(ptr byval([70000 x i8]) %f)"), "too many to pass by value"},
    {"declare i32 @personality() define void @f(ptr %g) personality ptr @personality { invoke void %g() to label %a "
     "unwind label %b "
     "a: ret void b: %x = landingpad {ptr, i32} cleanup ret void }",
     "not supported on nvptx64"},
    {"@x = thread_local global i32 0", "thread-local"},
    {"@x = global ptr @y @y = global ptr @x", "cycle of initializers"},
    {"@x = global i8 0 @y = alias i8, ptr @x", "@y is an alias"},
    {"@__ptx_sreg_tid_x = global i32 0 " KERNEL("", "store i32 1, ptr @__ptx_sreg_tid_x"), "special register"},
    {"@x = addrspace(5) global i32 0 define internal void @f() { store volatile i32 1, ptr addrspace(5) @x ret void "
     "} " KERNEL("ptr %p", "store ptr @f, ptr %p"),
     "@f uses a variable in local memory"},
    {"@x = addrspace(5) global i32 0 define void @f() { call void @f() store volatile i32 1, ptr addrspace(5) @x ret "
     "void } " KERNEL("", "call void @f()"),
     "could not be inlined"},
};

TEST_EACH(what_cannot_be_done_is_refused_with_its_place, COUNT_OF(refusals)) {
    write_temp("bad.ll", str_from(refusals[row].ir));
    Outcome outcome = run_command("'%s/tools/codegen' --target=ptx -O0 -S bad.ll -o bad.ptx", BUILD_DIR);
    EXPECT_CONTAINS(outcome.err, refusals[row].reason);
    EXPECT_CONTAINS(outcome.err, "bad.ll:");
    ck_assert_int_eq(outcome.status, 1);
}

TEST(an_unknown_architecture_is_refused) {
    write_temp("empty.ll", STR(""));
    EXPECT_CONTAINS(run_command("'%s/tools/codegen' --target=ptx --cpu=sm_52 -S empty.ll -o -", BUILD_DIR).err,
                    "use sm_70");
}

/* Each names a function and a variable in turn, and no two may become one. */
TEST_EACH(odd_names_keep_their_meaning, 2) {
    static const char *const names[] = {
        "a.b",    "a_b",  "a$2eb",    "$_a$2eb",       "$p0", "$L2",     "$s3", "$result",     "%r1",
        "%tid.x", "1st",  "_",        "WARP_SZ",       "A7",  "generic", "ret", "x;\\0Atrap;", "x // y",
        "/*",     "\\22", "\\C3\\A9", "function_name", "x+4", "{",
    };
    Buffer ir = buffer_make(test_arena()), body = buffer_make(test_arena());
    for (u32 i = 0; i < COUNT_OF(names); i++) {
        buffer_printf(&ir, (i + row) % 2 ? "@\"%s\" = global i32 %u\n" : "define i32 @\"%s\"() { ret i32 %u }\n",
                      names[i], i);
        buffer_printf(&body, (i + row) % 2 ? "%%v%u = load i32, ptr @\"%s\"\n" : "%%v%u = call i32 @\"%s\"()\n", i,
                      names[i]);
        buffer_printf(&body, "%%p%u = getelementptr i32, ptr %%out, i32 %u store i32 %%v%u, ptr %%p%u\n", i, i, i, i);
    }
    buffer_printf(&ir, "define ptx_kernel void @\"my kernel\"(ptr %%out) { %s ret void }", buffer_as_str(&body).data);
    Launch launch = launch_parse(test_format("$_my$20kernel 1 1 i32[%zu]", COUNT_OF(names)));
    ptx_run(ptx_load(ptx_of(buffer_as_str(&ir).data, "-O0")), &launch);
    for (u32 i = 0; i < COUNT_OF(names); i++) ck_assert_uint_eq(((u32 *)launch.arguments[0].data)[i], i);
}

TEST_EACH(variadic_calls_and_printf, 2) {
    const char *ir =
        "@format = private constant [11 x i8] c\"%d %g %ld\\0A\\00\"\n"
        "declare i32 @printf(ptr, ...)\n"
        "define i64 @second(i32 %unused, ...) { %list = alloca ptr call void @llvm.va_start(ptr %list)\n"
        "  %first = load ptr, ptr %list %at = getelementptr i8, ptr %first, i64 8 %x = load i64, ptr %at ret i64 %x "
        "}\n" KERNEL("i32 %n", "%x = call i64 (i32, ...) @second(i32 0, i32 1, i64 -77)\n"
                               "call i32 (ptr, ...) @printf(ptr @format, i32 %n, double 2.5, i64 %x)");
    Simulated *program = simulator_load(ptx_of(ir, row ? "-O2" : "-O0"));
    Launch launch = launch_parse("k 1 1 i32=42");
    simulator_run(program, &launch);
    ck_assert_str_eq(simulator_output(program), "42 2.5 -77\n");
}

TEST(a_rounded_sum_is_shared_and_a_partial_barrier_is_not_copied) {
    const char *ptx = ptx_of(
        KERNEL("ptr %p, float %x, i1 %c",
               "entry: %y = call float @llvm.nvvm.add.rz.f(float %x, float %x) br i1 %c, label %first, label %meet\n"
               "first: store volatile float %y, ptr %p br label %meet\n"
               "meet: call void @llvm.nvvm.barrier.cta.sync.aligned.count(i32 1, i32 64) br i1 %c, label %second, "
               "label %end\n"
               "second: %z = call float @llvm.nvvm.add.rz.f(float %x, float %x) store volatile float %z, ptr %p br "
               "label %end end:"),
        "-O2");
    EXPECT(!strstr(strstr(ptx, "add.rz") + 1, "add.rz") && !strstr(strstr(ptx, "bar.sync") + 1, "bar.sync"), "%s", ptx);
}

TEST(atomics_in_local_memory_are_plain) {
    const char *ir = KERNEL(
        "ptr %out", "%own = alloca i32 store i32 5, ptr %own %x = atomicrmw add ptr %own, i32 2 seq_cst\n"
                    "%y = load atomic i32, ptr %own seq_cst, align 4 %z = mul i32 %x, %y store i32 %z, ptr %out");
    Launch launch = launch_parse("k 1 1 i32[1]");
    ptx_run(ptx_load(ptx_of(ir, "-O0")), &launch);
    ck_assert_int_eq(*(i32 *)launch.arguments[0].data, 35);
}

/* Forty values that one parameter gives are used both before and after a loop. */
TEST(cheap_values_are_made_again_under_pressure) {
    enum { VALUES = 40 };
    Buffer ir = buffer_make(test_arena());
    buffer_text(&ir, "; launch: k 1 1 i32=3 i32[1]\ndefine ptx_kernel void @k(i32 %n, ptr %out) { entry:\n");
    for (u32 i = 0; i < VALUES; i++)
        buffer_printf(&ir, "%%v%u = xor i32 %%n, %u store volatile i32 %%v%u, ptr %%out\n", i, i + 1, i);
    buffer_text(&ir, "br label %loop loop: %x = load volatile i32, ptr %out %more = icmp eq i32 %x, 0\n"
                     "br i1 %more, label %loop, label %after after:\n");
    for (u32 i = 0; i < VALUES; i++)
        buffer_printf(&ir, "%%old%u = atomicrmw add ptr %%out, i32 %%v%u monotonic\n", i, i);
    buffer_text(&ir, "ret void }");
    KernelFile file = kernel_open(write_temp("crowded.ll", buffer_as_str(&ir)));
    const char *ptx = ptx_of(file.ir, "-O2");
    EXPECT_CONTAINS(strstr(ptx, "ld.volatile"), "xor.b32");
    EXPECT(!strstr(strstr(ptx_of(file.ir, "-O2 --skip=gpu-pressure"), "ld.volatile"), "xor.b32"),
           "the test shows nothing");
    kernel_check(&file, "under pressure", ptx_run, ptx_load(ptx));
}

TEST(the_example_launches_or_prints_a_working_kernel) {
    const char *out = run_ok("'%s/examples/cuda_launch'", BUILD_DIR);
    if (ptx_uses_gpu() || !strstr(out, "no CUDA GPU")) {
        ck_assert_str_eq(out, "y[999] = 1999\n");
        return;
    }
    ptx_assemble(out);
    Launch launch = launch_parse("saxpy 2 4 i32=7 f32=2 f32[7]=3 f32[8]=1");
    simulator_run(simulator_load(out), &launch);
    for (u32 i = 0; i < 8; i++) ck_assert_float_eq(((float *)launch.arguments[3].data)[i], i < 7 ? 7 : 1);
}
