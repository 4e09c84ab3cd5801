/* The API of AGX's programs, the command's options, and what is refused. */
#include "agx/driver.h"

#include "base/buffer.h"

static const AgxSettings usual = {.level = 2};

static const char two_kernels[] =
    "@table = constant [2 x i32] [i32 5, i32 6]\n"
    "@last = global ptr getelementptr (i32, ptr @table, i32 1)\n"
    "@tile = internal addrspace(3) global [10 x i32] undef\n"
    "define ptx_kernel void @first(i8 %a, ptr %out, {i16, i32} %pair, half %h) {\n"
    "  %p = load ptr, ptr @last\n  %x = load i32, ptr %p\n  %y = extractvalue {i16, i32} %pair, 1\n"
    "  %rows = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.y()\n"
    "  %sum = add i32 %x, %y\n  %all = mul i32 %sum, %rows\n  store i32 %all, ptr %out\n  ret void\n}\n"
    "define ptx_kernel void @second() {\n  %slot = alloca [3 x i32]\n  store volatile i32 1, ptr %slot\n"
    "  store volatile i32 1, ptr addrspace(3) @tile\n  ret void\n}\n"
    "declare i32 @llvm.nvvm.read.ptx.sreg.nctaid.y()\n";

TEST(a_program_tells_a_driver_what_it_needs) {
    const cg_agx_program *program = agx_compile(two_kernels, usual);
    ck_assert_uint_eq(cg_agx_kernel_count(program), 2);
    ck_assert_str_eq(cg_agx_kernel_name(program, 1), "second");
    ck_assert_uint_eq(cg_agx_kernel_figure(program, 0, CG_AGX_ARGUMENT_COUNT), 4);
    static const u32 places[][2] = {{0, 1}, {8, 8}, {16, 8}, {24, 2}};
    for (u32 i = 0; i < COUNT_OF(places); i++) {
        ck_assert_uint_eq(cg_agx_argument_offset(program, 0, i), places[i][0]);
        ck_assert_uint_eq(cg_agx_argument_size(program, 0, i), places[i][1]);
    }
    ck_assert_uint_eq(cg_agx_kernel_figure(program, 0, CG_AGX_THREADGROUP_BYTES), 0);
    ck_assert_uint_eq(cg_agx_kernel_figure(program, 1, CG_AGX_THREADGROUP_BYTES), 40);
    ck_assert_uint_eq(cg_agx_kernel_figure(program, 1, CG_AGX_STACK_BYTES), 12);
    ck_assert_uint_eq(cg_agx_kernel_figure(program, 1, CG_AGX_MAX_THREADS), 1024);
    ck_assert_uint_eq(cg_agx_variable_count(program), 2);
    u32 table = cg_agx_find_variable(program, "table");
    ck_assert_str_eq(cg_agx_variable_name(program, table), "table");
    ck_assert_uint_eq(cg_agx_variable_size(program, table), 8);
    u8 data[16];
    ck_assert_uint_eq(cg_agx_data_size(program), sizeof data);
    ck_assert_int_eq(cg_agx_write_data(program, 0x7000, data), CG_OK);
    u32 last = cg_agx_variable_offset(program, cg_agx_find_variable(program, "last"));
    ck_assert_uint_eq(load_integer(data + last, 8, false), 0x7004 + cg_agx_variable_offset(program, table));

    Launch launch = launch_parse("first 1x3 1 u8=1 i32[1] &i32[2]=100 i16=0");
    agx_run((void *)program, &launch);
    ck_assert_int_eq(*(i32 *)launch.arguments[1].data, (6 + 100) * 3);
}

TEST(misuse_of_a_program_is_harmless) {
    const cg_agx_program *program = agx_compile(two_kernels, usual);
    const u32 grid[] = {1, 1, 1};
    u8 room[1024];
    ck_assert_uint_eq(cg_agx_find_kernel(program, "third"), CG_AGX_NONE);
    ck_assert_uint_eq(cg_agx_find_kernel(NULL, "first"), CG_AGX_NONE);
    ck_assert_uint_eq(cg_agx_find_variable(program, NULL), CG_AGX_NONE);
    ck_assert_ptr_null(cg_agx_kernel_code(program, CG_AGX_NONE));
    ck_assert_uint_eq(cg_agx_kernel_figure(program, 0, (cg_agx_figure)99), 0);
    ck_assert_uint_eq(cg_agx_argument_size(program, 0, 4), 0);
    ck_assert_int_eq(cg_agx_write_uniforms(program, 1, NULL, 0, grid, 0, room), CG_OK);
    ck_assert_int_eq(cg_agx_write_uniforms(program, 0, NULL, 0, grid, 0, room), CG_ERROR_INVALID);
    ck_assert_int_eq(cg_agx_write_uniforms(program, 0, (const void *[4]){0}, 4, grid, 0, room), CG_ERROR_INVALID);
    ck_assert_int_eq(cg_agx_write_data(program, 4, room), CG_ERROR_INVALID);
    ck_assert_int_eq(cg_agx_write_data(NULL, 0, room), CG_ERROR_INVALID);

    cg_module *module = cg_module_new("m");
    ck_assert_int_eq(cg_module_set_agx_cmpsel(module, (cg_agx_cmpsel)7), CG_ERROR_INVALID);
    cg_module_free(module);
    module = cg_module_new("m");
    ck_assert_int_eq(cg_module_set_agx_threadgroup_size(module, 1025), CG_ERROR_INVALID);
    cg_module_free(module);
}

/* What is let through must be safe to read, which the sanitizers check. */
TEST(a_damaged_file_is_refused) {
    cg_module *module = agx_module(two_kernels, usual);
    size_t size;
    const void *bytes = cg_module_emit_object(module, &size);
    ck_assert_ptr_null(cg_agx_program_from(NULL, size));
    for (size_t cut = 0; cut < size; cut++)
        EXPECT(!cg_agx_program_from(arena_copy(test_arena(), bytes, cut), cut), "took %zu bytes", cut);
    for (size_t at = 0; at < size; at++) {
        u8 *copy = arena_copy(test_arena(), bytes, size), uniforms[2048], zeros[2048] = {0};
        copy[at] ^= 0x90;
        const cg_agx_program *program = cg_agx_program_from(copy, size);
        EXPECT(at >= 4 || !program, "took another magic number");
        cg_agx_find_variable(program, "none");
        cg_agx_write_uniforms(program, cg_agx_find_kernel(program, "first"),
                              (const void *[]){zeros, zeros, zeros, zeros}, 4, (u32[]){1, 1, 1}, 0, uniforms);
    }
    cg_module_free(module);
}

#define KERNEL(body) "define ptx_kernel void @k(ptr %p, i32 %n) {\n" body "ret void\n}\n"

static const struct {
    const char *ir, *error;
} refusals[] = {
    {KERNEL("%x = load double, ptr %p\n%y = fmul double %x, %x\nstore double %y, ptr %p\n"),
     "in.ll:3:1: cg_module_emit_assembly: 'fmul' of type double is not supported: agx computes only in half and float"},
    {KERNEL("%x = sitofp i32 %n to double\nstore double %x, ptr %p\n"),
     "in.ll:2:1: cg_module_emit_assembly: 'sitofp' of type double"},
    {KERNEL("call void @f(ptr %p)\n") "define void @f(ptr %p) {\n%c = load volatile i1, ptr %p\nbr i1 %c, label %a, "
                                      "label %b\n"
                                      "a:\ncall void @g(ptr %p)\nstore volatile i8 0, ptr %p\nbr label %b\nb:\nret "
                                      "void\n}\n"
                                      "define void @g(ptr %p) {\ncall void @f(ptr %p)\nret void\n}\n",
     "is recursive, and recursion is not supported"},
    {KERNEL("call void %p()\n"), "in.ll:2:1: cg_module_emit_assembly: an indirect call is not supported"},
    {KERNEL("call void @puts()\n") "declare void @puts()\n",
     "in.ll:2:1: cg_module_emit_assembly: 'puts' is not defined"},
    {KERNEL(
         "%x = call i32 @llvm.nvvm.read.ptx.sreg.smid()\nstore i32 %x, ptr %p\n") "declare i32 "
                                                                                  "@llvm.nvvm.read.ptx.sreg.smid()\n",
     "only for NVIDIA's GPUs"},
    {KERNEL("%x = atomicrmw add ptr %p, i64 1 monotonic\n"),
     "in.ll:2:1: cg_module_emit_assembly: 'atomicrmw' of type i64 is not supported on agx"},
    {KERNEL("%x = alloca i32, i32 %n\nstore volatile i32 1, ptr %x\n"), "in.ll:2:1: cg_module_emit_assembly: 'alloca'"},
    {KERNEL("%x = alloca [9000 x i32]\nstore volatile i32 1, ptr %x\n"), "32768 bytes of stack"},
    {KERNEL("store volatile i32 1, ptr addrspace(3) @s\n") "@s = addrspace(3) global [9000 x i32] undef\n",
     "32768 bytes of threadgroup memory"},
    {KERNEL("store volatile i32 1, ptr addrspace(3) @s\n") "@s = addrspace(3) global i32 4\n",
     "cannot have an initializer"},
    {KERNEL("store i32 1, ptr @e\n") "@e = external global i32\n", "'e' is not defined"},
    {KERNEL("store ptr @k, ptr %p\n"), "'k' is a function"},
    {KERNEL("%q = addrspacecast ptr %p to ptr addrspace(7)\nstore i32 1, ptr addrspace(7) %q\n"), "address space 7"},
    {KERNEL("%c = icmp eq i32 %n, 0\nbr i1 %c, label %a, label %b\na:\n%d = load volatile i1, ptr %p\nbr i1 %d, label "
            "%b, label %e\n"
            "b:\n%f = load volatile i1, ptr %p\nbr i1 %f, label %a, label %e\ne:\n"),
     "a loop with more than one entry"},
    {"define ptx_kernel void @k(ptr byval([300 x i32]) %p) {\nret void\n}\n", "1024 bytes of uniforms"},
    {"define i32 @f() {\nret i32 0\n}\n", "defines no kernel"},
};

TEST_EACH(what_cannot_be_done_is_refused, 2 * COUNT_OF(refusals)) {
    cg_module *module = agx_module(refusals[row / 2].ir, (AgxSettings){.level = row % 2 * 2U});
    ck_assert_ptr_null(cg_module_emit_assembly(module, NULL));
    EXPECT_CONTAINS(cg_module_error(module), refusals[row / 2].error);
    ck_assert_int_eq(cg_module_status(module), CG_ERROR_UNSUPPORTED);
    cg_module_free(module);
}

TEST(a_trap_stops_only_if_a_thread_reaches_it) {
    const cg_agx_program *program =
        agx_compile(KERNEL("%c = icmp eq i32 %n, 0\nbr i1 %c, label %a, label %b\na:\ncall void "
                           "@llvm.trap()\nunreachable\nb:\n") "declare void @llvm.trap()\n",
                    usual);
    Launch launch = launch_parse("k 1 1 i32[1] i32=1");
    agx_run((void *)program, &launch);
    launch = launch_parse("k 1 1 i32[1] i32=0");
    Dispatch dispatch = agx_dispatch(program, &launch, NULL);
    EXPECT_CONTAINS(agx_simulate(&dispatch), "a trap");
}

#define CODEGEN "'" BUILD_DIR "/tools/codegen' --target=agx in.ll "

TEST(the_command_takes_the_options) {
    write_temp("in.ll", STR(KERNEL("%x = atomicrmw add ptr %p, i32 1 monotonic\n%c = icmp slt i32 %x, %n\n"
                                   "%s = select i1 %c, i32 %x, i32 7\nstore i32 %s, ptr %p\n")));
    EXPECT_CONTAINS(run_ok(CODEGEN "-S --cmpsel=off"), "icmpsel ueq");
    ck_assert_ptr_null(strstr(run_ok(CODEGEN "-S --cmpsel all-users --threadgroup-size=1024"), "icmpsel ueq"));
    EXPECT_CONTAINS(run_ok(CODEGEN "-S --cpu=g13x"), "atomic.coherent add");
    EXPECT_CONTAINS(run_command(CODEGEN "--stats").err, "register-halves ");
    Str file = read_file(temp_path("in.o"));
    ck_assert_str_eq(cg_agx_kernel_name(cg_agx_program_from(file.data, file.length), 0), "k");
    ck_assert_int_eq(run_command(CODEGEN "--cmpsel=eager").status, 2);
    ck_assert_int_eq(run_command(CODEGEN "--threadgroup-size=2048").status, 2);
    EXPECT_CONTAINS(run_command(CODEGEN "--cpu=sm_90").err, "use g13g or g13x");
    EXPECT_CONTAINS(run_command(CODEGEN "--run").err, "cannot run on this machine");
}
