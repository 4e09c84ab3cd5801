/* Scalable vectors and tuples: Clang's intrinsics against Clang's own code, and kernels built through the public API.
 */
#include "support/api.h"
#include "text/vector/intrinsic.h"

#define CODEGEN "timeout 100 '" BUILD_DIR "/tools/codegen'"

typedef struct Platform {
    const char *triple, *march, *cpu, *features;
    const char *emulator; /* ends where the vector length goes */
    u32 lengths[3];       /* the first makes vscale 2 */
    const char *intrinsics;
    const VectorIntrinsics *table;
    const char *segment_load;
} Platform;

/* clang-format off */
static const Platform platforms[] = {
    {"aarch64-linux-gnu", "armv8.2-a+sve", "generic", "+sve",
     "qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu max,sve-default-vector-length=", {32, 16, 128},
     "sve_intrinsics.c", &sve_intrinsics, "ld3b"},
    {"riscv64-linux-gnu", "rv64gcv", "generic-rv64", "+m,+a,+f,+d,+c,+v",
     "qemu-riscv64 -L /usr/riscv64-linux-gnu -cpu rv64,v=true,vext_spec=v1.0,rvv_ta_all_1s=true,rvv_ma_all_1s=true,vlen=",
     {128, 256, 1024}, "rvv_intrinsics.c", &rvv_intrinsics, "vlseg3e8"},
};
/* clang-format on */

static void write_intrinsics(const Platform *platform, const char *flags) {
    run_ok(
        "clang-22 --target=%s -march=%s -w -fPIC -ffp-contract=off -O2 -Xclang -disable-llvm-passes %s -S -emit-llvm "
        "'%s/tests/scalable/%s' -o in.ll",
        platform->triple, platform->march, flags, SOURCE_DIR, platform->intrinsics);
}

/* Leaves what Clang's code prints in `wanted-LENGTH`. */
static void run_clangs_code(const Platform *platform, u32 count) {
    write_intrinsics(platform, "");
    run_ok("clang-22 --target=%s -march=%s -w -c in.ll && %s-gcc in.o -o theirs", platform->triple, platform->march,
           platform->triple);
    for (u32 i = 0; i < count; i++)
        run_ok("%s%u ./theirs >wanted-%u", platform->emulator, platform->lengths[i], platform->lengths[i]);
}

TEST_EACH(intrinsics_mean_what_the_machine_does, COUNT_OF(platforms)) {
    const Platform *platform = &platforms[row];
    run_clangs_code(platform, 1);
    for (u32 level = 0; level <= 2; level += 2)
        run_ok(CODEGEN
               " -O%u --target=x86_64-linux-gnu --cpu=x86-64 --vscale=2 --interpret in.ll | diff - wanted-%u >&2",
               level, platform->lengths[0]);
}

TEST(sve_intrinsics_run_on_this_machine) {
    run_clangs_code(&platforms[0], 2);
    for (u32 level = 0; level <= 2; level += 2)
        run_ok(CODEGEN " -O%u --target=x86_64-linux-gnu --cpu=x86-64-v3 --run in.ll | diff - wanted-16 >&2", level);
}

/* Clang never writes some forms, such as a reversed operation whose inactive lanes do not matter. */
TEST_EACH(the_programs_use_every_intrinsic, COUNT_OF(platforms)) {
    const VectorIntrinsics *table = platforms[row].table;
    write_intrinsics(&platforms[row], "-DWITH_RTZ");
    run_ok(CODEGEN " -O0 --target=x86_64-linux-gnu --cpu=x86-64 --emit-ir in.ll");
    const char *text = read_file(temp_path("in.ll")).data;
    for (const VectorIntrinsic *entry = table->rows; entry < table->rows + table->count; entry++) {
        char *name = test_format("%s%s.", table->prefix, entry->name), *digit = strchr(name, '#');
        if (digit) *digit = '3';
        if (strstr(name, ".u.") || !strncmp(entry->name, "cnt", 3))
            name[strlen(name) - (strstr(name, ".u.") ? 2 : 1)] = 0;
        EXPECT(strstr(text, name), "no test uses %s", name);
    }
}

static const struct {
    const char *body, *error;
} refusals[] = {
    {"%r = call <vscale x 2 x i32> @llvm.riscv.vcompress.nxv2i32(<vscale x 2 x i32> %v)", "vcompress.nxv2i32 is not"},
    {"%r = call <vscale x 2 x i32> @llvm.riscv.vadd.nxv2i32(<vscale x 2 x i32> %v, i64 1)", "does not take these"},
    {"%r = call i32 @llvm.aarch64.sve.add.nxv4i32(i32 1, i32 2, i32 3)", "does not take these"},
    {"%r = call <vscale x 16 x i1> @llvm.aarch64.sve.zip1.b32(<vscale x 16 x i1> poison, <vscale x 16 x i1> poison)",
     "zip1.b32 is not supported"},
    {"%r = call <vscale x 2 x float> @llvm.riscv.vfcvt.f.x.v(<vscale x 2 x float> poison, <vscale x 2 x i32> %v, i64 "
     "1, "
     "i64 4)",
     "a rounding mode of its own"},
    {"%r = call <vscale x 1 x i32> @llvm.vector.extract(<vscale x 2 x i32> %v, i64 2)", "does not take these"},
};

TEST_EACH(wrong_intrinsics_are_refused, COUNT_OF(refusals)) {
    const char *text = test_format("define void @f(<vscale x 2 x i32> %%v) {\n%s\nret void\n}", refusals[row].body);
    cg_module *module = cg_module_new("test.ll");
    EXPECT(cg_module_parse(module, text, strlen(text)), "it was read");
    EXPECT_CONTAINS(cg_module_error(module), "test.ll:2:");
    EXPECT_CONTAINS(cg_module_error(module), refusals[row].error);
    cg_module_free(module);
}

#define INTS "<vscale x 2 x i32>"
#define MASK "<vscale x 2 x i1>"

/* With a vscale of 2, %x is 0 1 2 3, %y is 4 5 6 7, %m is 0 1 0 1, and %p points to 10, 11 and so on. */
static const struct {
    const char *call;
    i32 lanes[4]; /* -1 for one that may be anything */
} vectorizer_calls[] = {
    {"vp.load(ptr align 4 %p, " MASK " %m, i32 3)", {-1, 11, -1, -1}},
    {"experimental.vp.strided.load(ptr align 4 %p, i64 8, " MASK " splat (i1 true), i32 3)", {10, 12, 14, -1}},
    {"vp.merge(" MASK " %m, " INTS " %x, " INTS " %y, i32 3)", {4, 1, 6, 7}},
    {"vp.select(" MASK " %m, " INTS " %x, " INTS " %y, i32 3)", {4, 1, 6, -1}},
    {"vp.udiv(" INTS " %y, " INTS " %x, " MASK " %m, i32 4)", {-1, 5, -1, 2}},
    {"vector.reverse(" INTS " %x)", {3, 2, 1, 0}},
    {"experimental.vp.reverse(" INTS " %x, " MASK " splat (i1 true), i32 3)", {2, 1, 0, -1}},
    {"vector.splice(" INTS " %x, " INTS " %y, i32 -1)", {3, 4, 5, 6}},
    {"vector.splice.left(" INTS " %x, " INTS " %y, i32 1)", {1, 2, 3, 4}},
    {"vector.splice.right(" INTS " %x, " INTS " %y, i32 2)", {2, 3, 4, 5}},
    {"experimental.vp.splice(" INTS " %x, " INTS " %y, i32 -1, " MASK " splat (i1 true), i32 3, i32 4)", {2, 4, 5, 6}},
    {"experimental.vp.splice(" INTS " %x, " INTS " %y, i32 1, " MASK " splat (i1 true), i32 3, i32 4)", {1, 2, 4, 5}},
    {"vector.extract(<vscale x 4 x i32> %both, i64 2)", {2, 6, 3, 7}},
    {"vector.insert(" INTS " %x, <vscale x 1 x i32> splat (i32 9), i64 1)", {0, 1, 9, 9}},
    {"vector.insert(" INTS " %x, <2 x i32> <i32 8, i32 9>, i64 0)", {8, 9, 2, 3}},
    {"vector.partial.reduce.add(" INTS " %x, <vscale x 4 x i32> %both)", {2, 11, 6, 15}},
    {"i32 @llvm.vp.reduce.add(i32 100, " INTS " %y, " MASK " %m, i32 3)", {105}},
    {"i32 @llvm.experimental.get.vector.length(i64 9, i32 2, i1 true)", {4}},
    {"i32 @llvm.experimental.cttz.elts(" MASK " %m, i1 false)", {1}},
    {"i32 @llvm.vp.cttz.elts(" INTS " %x, i1 false, " MASK " zeroinitializer, i32 3)", {3}},
    {"i32 @llvm.experimental.vector.extract.last.active(" INTS " %y, " MASK " %m, i32 0)", {7}},
};

TEST_EACH(vectorizer_intrinsics, COUNT_OF(vectorizer_calls)) {
    const char *call = vectorizer_calls[row].call;
    bool is_scalar = !strncmp(call, "i32", 3);
    cg_module *module =
        parsed(test_format("define void @f(ptr %%p, ptr %%out) {\n%%x = call " INTS " @llvm.stepvector()\n"
                           "%%y = add " INTS " %%x, splat (i32 4)\n%%m = trunc " INTS " %%x to " MASK "\n"
                           "%%both = call <vscale x 4 x i32> @llvm.vector.interleave2(" INTS " %%x, " INTS " %%y)\n"
                           "%%r = call %s%s\nstore %s %%r, ptr %%out, align 4\nret void\n}",
                           is_scalar ? "" : INTS " @llvm.", call, is_scalar ? "i32" : INTS));
    i32 input[] = {10, 11, 12, 13, 14}, got[4] = {0}, *from = input, *to = got;
    cg_module_set_interpreter_vscale(module, 2);
    cg_module_interpret(module, "f", (const void *[]){(void *)&from, (void *)&to}, 2, NULL);
    EXPECT_NO_ERROR(module);
    for (u32 i = 0; i < COUNT_OF(got); i++)
        EXPECT(vectorizer_calls[row].lanes[i] < 0 || got[i] == vectorizer_calls[row].lanes[i], "lane %u is %d", i,
               got[i]);
    cg_module_free(module);
}

/* Kernels. Each moves the fields of every record some places to the left, through a function that takes a tuple. */

static cg_symbol *build_one_turn(cg_module *module, const char *name, cg_type *tuple, u32 fields) {
    cg_symbol *function =
        cg_function_new(module, test_format("%s_once", name), cg_signature_new(module, tuple, &tuple, 1));
    cg_function_set_attributes(function, CG_FUNCTION_NO_INLINE);
    cg_builder *b = cg_function_define(function);
    cg_value *turned = cg_const_poison(b, tuple);
    for (u32 i = 0; i < fields; i++)
        turned = cg_build_insert(b, turned, cg_build_extract(b, cg_builder_param(b, 0), (i + 1) % fields), i);
    cg_build_return(b, turned);
    return function;
}

static cg_value *build_turns(cg_builder *b, cg_symbol *once, cg_value *records, cg_value *turns) {
    cg_type *word = cg_value_type(turns);
    cg_variable *tuple = cg_variable_new(b, cg_value_type(records)), *left = cg_variable_new(b, word);
    cg_block *test = cg_block_new(b), *body = cg_block_new(b), *done = cg_block_new(b);
    cg_variable_set(b, tuple, records);
    cg_variable_set(b, left, turns);
    cg_build_jump(b, test);
    cg_builder_move_to(b, test);
    cg_build_branch(b, cg_build_binary(b, CG_OP_NE, cg_variable_get(b, left), cg_const_int(b, word, 0)), body, done);
    cg_builder_move_to(b, body);
    cg_variable_set(b, tuple, cg_build_call(b, once, (cg_value *[]){cg_variable_get(b, tuple)}, 1));
    cg_variable_set(b, left, cg_build_binary(b, CG_OP_SUB, cg_variable_get(b, left), cg_const_int(b, word, 1)));
    cg_build_jump(b, test);
    cg_builder_move_to(b, done);
    return cg_variable_get(b, tuple);
}

static void build_kernel(cg_module *module, const char *name, u32 bits, u32 lanes, u32 fields) {
    cg_type *element = cg_type_int(module, bits), *word = cg_type_int(module, 64),
            *pointer = cg_type_pointer(module, 0);
    cg_type *vector = cg_type_scalable_vector(module, element, lanes), *record = cg_type_array(module, element, fields);
    cg_symbol *once = build_one_turn(module, name, cg_type_tuple(module, vector, fields), fields);
    cg_signature *signature =
        cg_signature_new(module, cg_type_void(module), (cg_type *[]){pointer, pointer, word, word}, 4);
    cg_builder *b = cg_function_define(cg_function_new(module, name, signature));
    cg_block *loop = cg_block_new(b), *done = cg_block_new(b);
    cg_variable *next = cg_variable_new(b, word);
    cg_variable_set(b, next, cg_const_int(b, word, 0));
    cg_build_jump(b, loop);

    cg_builder_move_to(b, loop);
    cg_value *i = cg_variable_get(b, next), *active = cg_build_lane_mask(b, vector, i, cg_builder_param(b, 2));
    cg_value *from = cg_build_element_address(b, record, cg_builder_param(b, 1), &i, 1, 0), *values[MAX_FIELDS];
    cg_value *tuple =
        build_turns(b, once, cg_build_load_interleaved(b, vector, fields, from, active), cg_builder_param(b, 3));
    for (u32 field = 0; field < fields; field++) values[field] = cg_build_extract(b, tuple, field);
    cg_build_store_interleaved(b, cg_build_element_address(b, record, cg_builder_param(b, 0), &i, 1, 0), values, fields,
                               active);
    i = cg_build_binary(b, CG_OP_ADD, i, cg_build_lane_count(b, vector));
    cg_variable_set(b, next, i);
    cg_build_branch(b, cg_build_binary(b, CG_OP_ULT, i, cg_builder_param(b, 2)), loop, done);
    cg_builder_move_to(b, done);
    cg_build_return(b, NULL);
}

/* Leaves them in `./kernels`. */
static void link_kernels(const char *triple, const char *cpu, const char *features, u32 level) {
    cg_module *module = cg_module_new("kernels");
    cg_module_set_target(module, triple);
    cg_module_set_cpu(module, cpu, features);
    cg_module_set_level(module, level);
    cg_module_set_check_registers(module, true);
    build_kernel(module, "turn_bytes", 8, 16, 3);
    build_kernel(module, "turn_shorts", 16, 4, 7);
    build_kernel(module, "turn_words", 32, 8, 2);
    build_kernel(module, "turn_longs", 64, 2, 4);
    Str object = {0};
    object.data = cg_module_emit_object(module, &object.length);
    EXPECT_NO_ERROR(module);
    run_ok("%s-gcc '%s/tests/scalable/driver.c' %s -o kernels", triple, SOURCE_DIR, write_temp("kernels.o", object));
    cg_module_free(module);
}

static const struct {
    const char *triple, *cpu, *emulator;
} fixed_platforms[] = {
    {"x86_64-linux-gnu", "x86-64", ""},
    {"x86_64-linux-gnu", "x86-64-v3", ""},
    {"s390x-linux-gnu", "z13", "qemu-s390x -L /usr/s390x-linux-gnu -cpu max"},
};

TEST_EACH(kernels_run_with_fixed_vectors, COUNT_OF(fixed_platforms)) {
    for (u32 level = 0; level <= 2; level += 2) {
        link_kernels(fixed_platforms[row].triple, fixed_platforms[row].cpu, NULL, level);
        run_ok("timeout 60 %s ./kernels", fixed_platforms[row].emulator);
    }
}

TEST_EACH(kernels_run_at_any_length, COUNT_OF(platforms)) {
    const Platform *platform = &platforms[row];
    for (u32 level = 0; level <= 2; level += 2) {
        link_kernels(platform->triple, platform->cpu, platform->features, level);
        for (u32 i = 0; i < COUNT_OF(platform->lengths); i++)
            run_ok("timeout 60 %s%u ./kernels", platform->emulator, platform->lengths[i]);
    }
}

TEST_EACH(the_example_loads_a_tuple_and_needs_no_stack, COUNT_OF(platforms)) {
    const Platform *platform = &platforms[row];
    const char *code =
        run_ok("'%s/examples/rgb_planes' %s %s %s", BUILD_DIR, platform->triple, platform->cpu, platform->features);
    EXPECT_CONTAINS(code, platform->segment_load);
    EXPECT(!strstr(code, "sp,") && !strstr(code, "\tvmv") && !strstr(code, "mov\tz"), "%s", code);
}

TEST_EACH(intrinsics_run_on_their_own_machine, COUNT_OF(platforms)) {
    const Platform *platform = &platforms[row];
    run_clangs_code(platform, COUNT_OF(platform->lengths));
    for (u32 level = 0; level <= 2; level += 2) {
        run_ok(CODEGEN " -O%u --features=%s --check-registers -c in.ll && %s-gcc in.o -lm -o ours", level,
               platform->features, platform->triple);
        for (u32 i = 0; i < COUNT_OF(platform->lengths); i++)
            run_ok("%s%u ./ours | diff - wanted-%u >&2", platform->emulator, platform->lengths[i],
                   platform->lengths[i]);
    }
}

/* Functions that only move a tuple through slots, as Clang writes them before any pass. */
TEST_EACH(slots_of_tuples_vanish, COUNT_OF(platforms)) {
    cg_module *module = cg_module_new("slots");
    const char *text =
        "%pair = type {" INTS ", " INTS "}\n"
        "define %pair @exchanged(" INTS " %x, " INTS " %y) {\n%first = alloca %pair\n%second = alloca %pair\n"
        "%empty = load %pair, ptr %first\n%half = insertvalue %pair %empty, " INTS " %y, 0\n"
        "%whole = insertvalue %pair %half, " INTS " %x, 1\nstore %pair %whole, ptr %first\n"
        "%copy = load %pair, ptr %first\nstore %pair %copy, ptr %second\n"
        "%result = load %pair, ptr %second\nret %pair %result\n}\n"
        "define %pair @unset() {\n%slot = alloca %pair\n%result = load %pair, ptr %slot\nret %pair %result\n}\n";
    cg_module_set_target(module, platforms[row].triple);
    cg_module_set_cpu(module, platforms[row].cpu, platforms[row].features);
    cg_module_parse(module, text, strlen(text));
    const char *code = cg_module_emit_assembly(module, NULL);
    EXPECT_NO_ERROR(module);
    EXPECT(!strstr(code, "sp"), "%s", code);
    cg_module_free(module);
}
