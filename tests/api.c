/* Building, inspecting and running code through the public API. */
#include "support/api.h"
#include "support/copy.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const u32 levels[] = {0, 1, 2};

static cg_module *module_at(u32 level) {
    cg_module *module = cg_module_new("test");
    cg_module_set_level(module, level);
    cg_module_verify_after(module, "all");
    cg_module_set_check_registers(module, true);
    return module;
}

static cg_value *binary_with(cg_builder *b, cg_op op, cg_value *x, i64 y) {
    return cg_build_binary(b, op, x, cg_const_int(b, cg_value_type(x), y));
}

TEST_EACH(phis_compute_a_common_divisor, COUNT_OF(levels)) {
    cg_module *m = module_at(levels[row]);
    cg_type *word = cg_type_int(m, 32);
    cg_builder *b = define(m, "gcd", word, word, 2);
    cg_block *entry = cg_builder_block(b), *test = cg_block_new(b), *step = cg_block_new(b), *done = cg_block_new(b);
    cg_block_new(b);
    cg_builder_move_to(b, test);
    cg_value *x = cg_build_phi(b, word), *y = cg_build_phi(b, word);
    cg_phi_add_incoming(x, cg_builder_param(b, 0), entry);
    cg_value_set_likelihood(cg_build_branch(b, binary_with(b, CG_OP_EQ, y, 0), done, step), 0.1);
    cg_builder_move_to(b, step);
    cg_phi_add_incoming(y, cg_build_binary(b, CG_OP_UREM, x, y), step);
    cg_phi_add_incoming(x, y, step);
    cg_build_jump(b, test);
    cg_builder_move_to(b, entry);
    cg_build_jump(b, test);
    cg_phi_add_incoming(y, cg_builder_param(b, 1), entry);
    cg_builder_move_to(b, done);
    cg_build_return(b, x);

    u32 first = 1071, second = 462, result = 0;
    cg_module_interpret(m, "gcd", (const void *[]){&first, &second}, 2, &result);
    EXPECT_NO_ERROR(m);
    ck_assert_int_eq(result, 21);
    ck_assert_int_eq(((u32 (*)(u32, u32))compiled(m, "gcd"))(first, second), 21);
}

TEST_EACH(switches_and_indirect_jumps, COUNT_OF(levels)) {
    cg_module *m = module_at(levels[row]);
    cg_type *word = cg_type_int(m, 64), *ptr = cg_type_pointer(m, 0);
    cg_symbol *table = cg_global_new(m, "table", cg_type_array(m, ptr, 2));
    cg_builder *b = define(m, "pick", word, word, 1);
    cg_value *x = cg_builder_param(b, 0);
    cg_block *through_table = cg_block_new(b), *targets[] = {cg_block_new(b), cg_block_new(b)};
    cg_value *cases[] = {cg_const_int(b, word, -5), cg_const_int(b, word, 70)};
    cg_build_switch(b, x, through_table, cases, targets, 2);
    cg_builder_move_to(b, through_table);
    cg_value *entry = cg_build_element_address(b, ptr, cg_build_address(b, table), &x, 1, CG_FLAG_INBOUNDS);
    cg_build_indirect_jump(b, cg_build_load(b, ptr, entry), targets, 2);
    for (u32 i = 0; i < 2; i++) {
        cg_global_set_int(table, (u64)8 * i, 8, cg_block_number(targets[1 - i]));
        cg_builder_move_to(b, targets[i]);
        cg_build_return(b, cg_const_int(b, word, 100 + i));
    }
    i64 (*pick)(i64) = (i64 (*)(i64))compiled(m, "pick");
    ck_assert(pick(-5) == 100 && pick(70) == 101 && pick(0) == 101 && pick(1) == 100);
}

TEST_EACH(a_variadic_call_with_a_string_constant, COUNT_OF(levels)) {
    cg_module *m = module_at(levels[row]);
    cg_type *word = cg_type_int(m, 32), *size = cg_type_int(m, 64), *ptr = cg_type_pointer(m, 0);
    cg_signature *signature = cg_signature_with_varargs(cg_signature_new(m, word, (cg_type *[]){ptr, size, ptr}, 3), 3);
    cg_symbol *print = cg_function_new(m, "snprintf", signature);
    cg_symbol *format = cg_global_new(m, "format", cg_type_array(m, cg_type_int(m, 8), 8));
    cg_global_set_bytes(format, 0, "%d %.2f", 7);
    cg_symbol_set_linkage(format, CG_LINKAGE_PRIVATE);
    cg_symbol_set_flags(format, CG_SYMBOL_CONSTANT);
    cg_builder *b = define(m, "show", word, ptr, 1);
    cg_value *arguments[] = {cg_builder_param(b, 0), cg_const_int(b, size, 32), cg_build_address(b, format),
                             cg_const_int(b, word, -7), cg_const_float(b, cg_type_float(m, 64), 2.5)};
    cg_build_return(b, cg_build_call(b, print, arguments, 5));
    char text[32];
    ck_assert_int_eq(((int (*)(char *))compiled(m, "show"))(text), 7);
    ck_assert_str_eq(text, "-7 2.50");
}

TEST_EACH(globals_aliases_and_constructors, COUNT_OF(levels)) {
    cg_module *m = module_at(levels[row]);
    cg_type *word = cg_type_int(m, 32), *ptr = cg_type_pointer(m, 0);
    cg_type *record = cg_type_struct(m, (cg_type *[]){ptr, word, word, ptr}, 4);
    cg_symbol *global = cg_global_new(m, "record", record), *local = cg_global_new(m, "local", word);
    cg_global_set_int(global, 0, 8, UINT64_MAX);
    cg_global_set_address(global, cg_type_field_offset(record, 3), global, 8);
    cg_global_set_address(global, 0, global, 12);
    cg_global_set_int(global, 8, 4, 30);
    cg_alias_define(cg_alias_new(m, "second"), global, 12);
    cg_symbol_set_tls_model(local, CG_TLS_GENERAL_DYNAMIC);
    cg_global_set_int(local, 0, 4, 12);

    cg_builder *b = define(m, "start", cg_type_void(m), NULL, 0);
    cg_value *first = cg_build_load(b, word, cg_build_field_address(b, record, cg_build_address(b, global), 1));
    cg_value *total = cg_build_binary(b, CG_OP_ADD, first, cg_build_load(b, word, cg_build_address(b, local)));
    cg_build_store(b, cg_build_address(b, cg_module_find_symbol(m, "second")), total);
    cg_build_return(b, NULL);
    cg_module_add_constructor(m, cg_module_find_symbol(m, "start"), 65535);

    struct {
        int *to_second, first, second, *to_first;
    } *loaded = compiled(m, "record");
    ck_assert(loaded->to_first == &loaded->first && loaded->to_second == &loaded->second);
    ck_assert_int_eq(loaded->second, 42);
}

TEST(types_know_their_layout) {
    cg_module *m = cg_module_new(NULL);
    cg_type *fields[] = {cg_type_int(m, 8), cg_type_float(m, 64)};
    cg_type *plain = cg_type_struct(m, fields, 2), *packed = cg_type_packed_struct(m, fields, 2);
    ck_assert(cg_type_size(plain) == 16 && cg_type_field_offset(plain, 1) == 8 && cg_type_alignment(plain) == 8);
    ck_assert(cg_type_size(packed) == 9 && cg_type_is_packed(packed) && !cg_type_is_scalable(packed));
    ck_assert_ptr_eq(plain, cg_type_struct(m, fields, 2));

    cg_type *vector = cg_type_scalable_vector(m, cg_type_int(m, 32), 2), *tuple = cg_type_tuple(m, vector, 3);
    ck_assert(cg_type_is_tuple(tuple) && cg_type_is_scalable(tuple) && cg_type_is_sized(tuple));
    ck_assert(cg_type_size(tuple) == 24 && cg_type_field_offset(tuple, 2) == 16 && cg_type_element(tuple) == vector);
    ck_assert_str_eq(cg_type_name(vector), "<vscale x 2 x i32>");
    ck_assert(!cg_type_is_sized(cg_type_struct(m, (cg_type *[]){vector, fields[0]}, 2)));
    EXPECT_NO_ERROR(m);
}

static u64 float_word(cg_builder *b, cg_module *m, u32 bits, double value, u32 word) {
    return cg_const_word(cg_const_float(b, cg_type_float(m, bits), value), word);
}

TEST(float_constants_round_to_the_nearest) {
    cg_module *m = cg_module_new(NULL);
    cg_builder *b = define(m, "f", cg_type_void(m), NULL, 0);
    u64 seed = 1;
    for (u32 i = 0; i < 20000; i++) {
        u64 random = test_random(&seed); /* with few bits at times, for ties */
        double value = ldexp((double)((i64)random >> (i % 2 ? 38 : 11)), (int)(test_random(&seed) % 360) - 220);
        float narrow = (float)value;
        u32 expected = 0;
        memcpy(&expected, &narrow, sizeof narrow);
        EXPECT(float_word(b, m, 32, value, 0) == expected, "%a is wrong as a float", value);
    }
    const struct {
        double value;
        u64 half, x87_low, x87_high, quad_low, quad_high;
    } rows[] = {
        {-0.0, 0x8000, 0, 0x8000, 0, 0x8000000000000000},
        {0.1, 0x2e66, 0xccccccccccccd000, 0x3ffb, 0xa000000000000000, 0x3ffb999999999999},
        {65520, 0x7c00, 0xfff0000000000000, 0x400e, 0, 0x400effe000000000},
        {0x1p-24, 0x0001, 0x8000000000000000, 0x3fe7, 0, 0x3fe7000000000000},
        {0x1p-1074, 0, 0x8000000000000000, 0x3bcd, 0, 0x3bcd000000000000},
        {-INFINITY, 0xfc00, 0x8000000000000000, 0xffff, 0, 0xffff000000000000},
        {NAN, 0x7e00, 0xc000000000000000, 0x7fff, 0, 0x7fff800000000000},
    };
    for (u32 i = 0; i < COUNT_OF(rows); i++) {
        double x = rows[i].value;
        EXPECT(float_word(b, m, 16, x, 0) == rows[i].half, "%a is wrong as a half", x);
        EXPECT(float_word(b, m, 80, x, 0) == rows[i].x87_low && float_word(b, m, 80, x, 1) == rows[i].x87_high,
               "%a is wrong in 80 bits", x);
        EXPECT(float_word(b, m, 128, x, 0) == rows[i].quad_low && float_word(b, m, 128, x, 1) == rows[i].quad_high,
               "%a is wrong in 128 bits", x);
    }
}

/* A letter for each type that the table below needs. */
static cg_type *type_lettered(cg_module *m, char letter) {
    switch (letter) {
    case 'c': return cg_type_int(m, 1);
    case 'b': return cg_type_int(m, 8);
    case 'i': return cg_type_int(m, 32);
    case 'l': return cg_type_int(m, 64);
    case 'f': return cg_type_float(m, 32);
    case 'd': return cg_type_float(m, 64);
    case 'p': return cg_type_pointer(m, 0);
    case 'q': return cg_type_pointer(m, 1);
    case 'a': return cg_type_array(m, cg_type_int(m, 32), 2);
    case 'w': return cg_type_vector(m, cg_type_int(m, 32), 8);
    case 't': return cg_type_struct(m, (cg_type *[]){type_lettered(m, 'I'), type_lettered(m, 'I')}, 2);
    case '-': return cg_type_void(m);
    default: return cg_type_vector(m, type_lettered(m, (char)(letter - 'A' + 'a')), 4);
    }
}

/* Every operation, with its result's type, its operands' types, and how LLVM spells the last of each run. */
static const struct {
    cg_op last;
    const char *types, *spelling;
} runs[] = {
    {CG_OP_SSUB_SAT, "iii", "llvm.ssub.sat"},
    {CG_OP_SMUL_OVERFLOWS, "cii", "llvm.smul.with.overflow"},
    {CG_OP_FSHR, "iiii", "llvm.fshr"},
    {CG_OP_BITREVERSE, "ii", "llvm.bitreverse"},
    {CG_OP_ATAN2, "fff", "llvm.atan2"},
    {CG_OP_FMA, "ffff", "llvm.fma"},
    {CG_OP_ROUND, "ff", "llvm.round("},
    {CG_OP_LOG10, "ff", "llvm.log10"},
    {CG_OP_SGE, "CII", "icmp sge"},
    {CG_OP_FUNE, "cff", "fcmp une"},
    {CG_OP_FTRUE, "cff", "fcmp true"},
    {CG_OP_IS_CLASS, "cf", "llvm.is.fpclass"},
    {CG_OP_TRUNC, "il", "trunc"},
    {CG_OP_SEXT, "li", "sext"},
    {CG_OP_FPTRUNC, "fd", "fptrunc"},
    {CG_OP_FPEXT, "df", "fpext"},
    {CG_OP_FPTOSI_SAT, "if", "fptosi.sat"},
    {CG_OP_SITOFP, "fi", "sitofp"},
    {CG_OP_PTRTOINT, "lp", "ptrtoint"},
    {CG_OP_INTTOPTR, "pl", "inttoptr"},
    {CG_OP_BITCAST, "fi", "bitcast"},
    {CG_OP_SPACE_CAST, "qp", "addrspacecast"},
    {CG_OP_SELECT, "icii", "select"},
    {CG_OP_OPAQUE, "ii", "asm"},
    {CG_OP_EXTRACT, "ia", "extractvalue"},
    {CG_OP_INSERT, "aai", "insertvalue"},
    {CG_OP_SPLAT, "Ii", "shufflevector"},
    {CG_OP_EXTRACT_LANE, "iIl", "extractelement"},
    {CG_OP_INSERT_LANE, "IIil", "insertelement"},
    {CG_OP_VSCALE, "l", "llvm.vscale"},
    {CG_OP_STEP_VECTOR, "I", "llvm.stepvector"},
    {CG_OP_LANE_MASK, "Cll", "active.lane.mask"},
    {CG_OP_REDUCE_SMAX, "iI", "reduce.smax"},
    {CG_OP_REDUCE_MAXIMUM, "fF", "reduce.fmaximum"},
    {CG_OP_REDUCE_FMUL_IN_ORDER, "ffF", "reduce.fmul"},
    {CG_OP_PTRADD, "ppl", "getelementptr"},
    {CG_OP_LOAD, "dp", "align 8"},
    {CG_OP_STORE, "-pi", "align 4"},
    {CG_OP_MASKED_LOAD, "IpCI", "masked.load"},
    {CG_OP_MASKED_STORE, "-pIC", "masked.store"},
    {CG_OP_GATHER, "IPCI", "masked.gather"},
    {CG_OP_SCATTER, "-PIC", "masked.scatter"},
    {CG_OP_MEMMOVE, "-ppl", "llvm.memmove"},
    {CG_OP_MEMSET, "-pbl", "llvm.memset"},
    {CG_OP_PREFETCH, "-p", "llvm.prefetch"},
    {CG_OP_ATOMIC_UMIN, "ipi", "atomicrmw umin"},
    {CG_OP_ATOMIC_FMIN, "fpf", "atomicrmw fmin"},
    {CG_OP_CMPXCHG, "ipii", "cmpxchg"},
    {CG_OP_FENCE, "-", "fence seq_cst"},
    {CG_OP_ALLOCA, "pl", "alloca"},
    {CG_OP_STACK_SAVE, "p", "llvm.stacksave"},
    {CG_OP_VA_START, "-p", "llvm.va_start"},
    {CG_OP_RETURN_ADDRESS, "p", "llvm.returnaddress"},
    {CG_OP_DEBUG_TRAP, "-", "llvm.debugtrap"},
    {CG_OP_GPU_GRID_SIZE_Y, "i", "sreg.nctaid.y"},
    {CG_OP_GPU_LANE, "i", "sreg.laneid"},
    {CG_OP_GPU_BARRIER, "-", "barrier.cta.sync"},
    {CG_OP_GPU_BARRIER_COUNT, "ic", "barrier.cta.red.popc"},
    {CG_OP_GPU_WARP_BARRIER, "-i", "bar.warp.sync"},
    {CG_OP_GPU_SHUFFLE_UP, "fifi", "shfl.sync.up.f32"},
    {CG_OP_GPU_SHUFFLE_XOR, "iiii", "shfl.sync.bfly.i32"},
    {CG_OP_GPU_BALLOT, "iic", "vote.ballot"},
    {CG_OP_GPU_ACTIVE_LANES, "i", "activemask"},
    {CG_OP_SUBVECTOR, "Iw", "llvm.vector.extract"},
    {CG_OP_CONCAT, "wII", "llvm.vector.insert"},
    {CG_OP_SPLICE, "IIIl", "alloca <8 x i32>"},
    {CG_OP_REVERSE, "II", "llvm.vector.reverse"},
    {CG_OP_INTERLEAVE, "wt", "llvm.vector.interleave2"},
    {CG_OP_DEINTERLEAVE, "tw", "llvm.vector.deinterleave2"},
    {CG_OP_LOAD_FIELDS, "tpCl", "llvm.masked.gather"},
    {CG_OP_STORE_FIELDS, "-pClI", "llvm.masked.scatter"},
};

static cg_module *module_with(cg_op op, const char *letters) {
    cg_module *m = cg_module_new(NULL);
    u32 count = (u32)strlen(letters) - 1;
    cg_type *result = type_lettered(m, letters[0]), *params[4];
    cg_value *operands[4];
    for (u32 i = 0; i < count; i++) params[i] = type_lettered(m, letters[i + 1]);
    cg_signature *signature = cg_signature_with_varargs(cg_signature_new(m, result, params, count), count);
    cg_builder *b = cg_function_define(cg_function_new(m, "f", signature));
    for (u32 i = 0; i < count; i++) operands[i] = cg_builder_param(b, i);
    cg_value *value = cg_build(b, op, result, operands, count, 0);
    cg_build_return(b, letters[0] == '-' ? NULL : value);
    EXPECT(cg_value_op(value) == op, "operation %d: %s", (int)op, cg_module_error(m));
    return m;
}

TEST(every_operation_is_built_inspected_printed_and_read) {
    cg_op op = CG_OP_ADD;
    for (u32 run = 0; run < COUNT_OF(runs); run++)
        for (; op <= runs[run].last; op++) {
            if (op == CG_OP_INVOKE) op = CG_OP_SUBVECTOR; /* those between cannot stand alone: see exceptions.c */
            cg_module *m = module_with(op, runs[run].types);
            const char *text = printed(m);
            if (op == runs[run].last) EXPECT_CONTAINS(text, runs[run].spelling);
            EXPECT(strcmp(text, printed(copy_module(m))) == 0, "the copy differs:\n%s", text);
            printed(parsed(text));
        }

    cg_module *m = cg_module_new(NULL);
    cg_build(define(m, "f", cg_type_void(m), NULL, 0), op, NULL, NULL, 0, 0);
    EXPECT(strstr(cg_module_error(m), "is not an operation"), "the table above lacks operation %d", (int)op);
}

TEST(properties_reach_the_text) {
    cg_module *m = cg_module_new(NULL);
    cg_type *word = cg_type_int(m, 32), *ptr = cg_type_pointer(m, 0), *vector = cg_type_vector(m, word, 2);
    cg_signature *signature = cg_signature_new(m, word, &ptr, 1);
    signature = cg_signature_with_attributes(signature, 0, CG_PARAM_BYVAL | CG_PARAM_NO_ALIAS, vector, 0);
    cg_symbol *f = cg_function_new(m, "f", cg_signature_with_attributes(signature, CG_RESULT, CG_PARAM_SEXT, NULL, 0));
    cg_function_set_attributes(f, CG_FUNCTION_COLD | CG_FUNCTION_INLINE_HINT);
    cg_symbol_set_linkage(f, CG_LINKAGE_WEAK_ODR);
    cg_symbol_set_visibility(f, CG_VISIBILITY_PROTECTED);
    cg_builder *b = cg_function_define(f);
    cg_value *pointer = cg_builder_param(b, 0), *loaded = cg_build_load(b, word, pointer);
    cg_value_set_ordering(loaded, CG_ORDERING_ACQUIRE, CG_SCOPE_THREAD);
    cg_value *sum = binary_with(b, CG_OP_ADD, loaded, 1), *store = cg_build_store(b, pointer, sum);
    cg_value_set_flags(sum, CG_FLAG_NUW);
    cg_value_set_flags(store, CG_FLAG_VOLATILE);
    cg_value_set_alignment(store, 2);
    cg_value *pair = cg_const_words(b, vector, (u64[]){5, 6}, 2);
    cg_value *tagged = cg_build_store(b, pointer, cg_build_shuffle(b, pair, pair, (i32[]){3, -1}, 2));
    cg_tbaa *root = cg_tbaa_new(m, "root", NULL, NULL, 0), *leaf = cg_tbaa_new(m, "leaf", &root, (u64[]){0}, 1);
    cg_value_set_tbaa(tagged, leaf, leaf, 0);
    cg_value *call = cg_build_call(b, f, &pointer, 1);
    cg_call_set_tail(call, CG_TAIL_NEVER);
    cg_build_return(b, call);

    const char *text = printed(copy_module(m));
    const char *parts[] = {"weak_odr protected signext i32",
                           "byval(<2 x i32>)",
                           "noalias",
                           "cold",
                           "inlinehint",
                           "syncscope(\"singlethread\") acquire",
                           "add nuw",
                           "store volatile",
                           "align 2",
                           "<i32 5, i32 6>",
                           "<i32 3, i32 poison>",
                           "!\"leaf\"",
                           "notail call"};
    for (u32 i = 0; i < COUNT_OF(parts); i++) EXPECT_CONTAINS(text, parts[i]);
}

TEST(a_module_that_was_read_and_optimized_can_be_extended) {
    cg_module *m = parsed("define i32 @f(i32 %x) {\n %y = mul i32 %x, 3\n ret i32 %y\n}");
    cg_module_optimize(m);
    cg_symbol *f = cg_module_find_symbol(m, "f");
    cg_builder *b = cg_function_builder(f);
    cg_value *end = cg_block_terminator(cg_function_block(f, 1));
    cg_builder_move_before(b, end);
    cg_value_set_operand(end, 0, binary_with(b, CG_OP_ADD, cg_value_operand(end, 0), 1));
    ck_assert_int_eq(((int (*)(int))compiled(m, "f"))(5), 16);
}

static int twice(int x) { return 2 * x; }
static void *resolve_twice(void *user, const char *name) { return strcmp(name, user) == 0 ? (void *)twice : NULL; }

TEST_EACH(a_missing_symbol_can_be_supplied, 2) {
    cg_module *m = parsed("declare i32 @twice(i32)\n"
                          "define i32 @f(i32 %x) {\n %y = call i32 @twice(i32 %x)\n ret i32 %y\n}");
    cg_jit *jit = cg_jit_new();
    ck_assert_ptr_null(cg_jit_add(jit, m));
    ck_assert_int_eq(cg_module_status(m), CG_ERROR_UNRESOLVED);
    EXPECT_CONTAINS(cg_module_error(m), "'twice'");
    if (row)
        cg_jit_bind(jit, "twice", (void *)twice);
    else
        cg_jit_set_resolver(jit, resolve_twice, "twice");
    cg_code *code = cg_jit_add(jit, m);
    EXPECT_NO_ERROR(m);
    ck_assert_int_eq(((int (*)(int))cg_jit_find(jit, "f"))(21), 42);
    cg_code_free(code);
    ck_assert_ptr_null(cg_jit_find(jit, "f"));
}

typedef struct Budget {
    size_t allocations_left, bytes_held;
} Budget;

static void *allocate_within(void *user, size_t size) {
    Budget *budget = user;
    if (!budget->allocations_left) return NULL;
    budget->allocations_left--;
    budget->bytes_held += size;
    return malloc(size);
}

static void release_within(void *user, void *memory, size_t size) {
    ((Budget *)user)->bytes_held -= size;
    free(memory);
}

TEST(each_allocation_may_fail_and_nothing_leaks) {
    const char *text = "define i32 @f(i32 %x) {\n %y = mul i32 %x, 3\n ret i32 %y\n}";
    int (*f)(int) = NULL;
    for (size_t allowed = 0; !f; allowed++) {
        Budget budget = {allowed, 0};
        cg_jit *jit = cg_jit_new_with_allocator(allocate_within, release_within, &budget);
        cg_module *m = jit ? cg_module_new_with_allocator("f.ll", allocate_within, release_within, &budget) : NULL;
        cg_module_parse(m, text, strlen(text));
        cg_build_return(define(m, "g", cg_type_void(m), NULL, 0), NULL);
        f = (int (*)(int))cg_code_find(cg_jit_add(jit, m), "f");
        EXPECT(f ? f(4) == 12 : !m || cg_module_status(m) == CG_ERROR_NO_MEMORY, "%s", cg_module_error(m));
        cg_module_free(m);
        cg_jit_free(jit);
        EXPECT(!budget.bytes_held, "%zu bytes leak after %zu allocations", budget.bytes_held, allowed);
    }
}

TEST(emitting_twice_gives_the_same_bytes) {
    cg_module *m = parsed("define i128 @f(i128 %x, i128 %y) {\n %z = sdiv i128 %x, %y\n ret i128 %z\n}");
    Str first = {0}, second = {0};
    first.data = cg_module_emit_object(m, &first.length);
    first = arena_copy_str(test_arena(), first);
    EXPECT_CONTAINS(cg_module_emit_assembly(m, NULL), "__divti3");
    second.data = cg_module_emit_object(m, &second.length);
    ck_assert(first.length && str_equal(first, second));
}
