/* No name changes the meaning of what is written. graph.c, ptx.c and debugging.c try Graphviz, PTX and perf maps. */
#include "base/buffer.h"
#include "support/api.h"
#include "support/machinery.h"

static const char *const spellable[] = {
    "a b", "x#y", "x//y", "x/*y",  "a+4",  "(a)", "$1",     "rax",     "x0",       "sp",       "a0", "1f",
    "0",   "a:b", "a=b",  "tab\t", "it's", "{a}", "%lo(a)", ":lo12:a", "\xc3\xa9", "\xff\x02", ".t",
};
static const char *const unspellable[] = {
    "x\";nop;\"", "x;nop", "a\\", "x\n\tnop", "x\rnop", ".", ".L1", ".LB2_1", ".text", ".bss", "own",
};

/* Calls each name and takes its address. Every other one is defined. */
static cg_module *using_names(u32 target, const char *file, const char *const *names, u32 count) {
    cg_module *module = aimed_at(cg_module_new(file), machinery(target));
    cg_type *pointer = cg_type_pointer(module, 0), *nothing = cg_type_void(module);
    cg_builder *b = define(module, "f", nothing, pointer, 1);
    cg_symbol *table = cg_global_new(module, "table", cg_type_array(module, pointer, count));
    cg_symbol_set_section(table, "own");
    cg_module_set_level(module, 0);
    cg_module_set_debug_lines(module, true);
    for (u32 i = 0; i < count; i++) {
        cg_symbol *function = cg_function_new(module, names[i], cg_signature_new(module, nothing, NULL, 0));
        if (i % 2) cg_build_return(cg_function_define(function), NULL);
        cg_builder_set_location(b, file, 1 + i, 1);
        cg_build_call(b, function, NULL, 0);
        cg_build_store(b, cg_builder_param(b, 0), cg_build_address(b, function));
        cg_global_set_address(table, sizeof(void *) * i, function, 0);
    }
    cg_build_return(b, NULL);
    EXPECT_NO_ERROR(module);
    return module;
}

static const char odd_file[] = "a\"\n\t.error \"injected\" \\;\xff.c";

static const char *symbols_of(const char *object) {
    return run_ok(
        "llvm-nm-22 -gj %s | grep -av _GLOBAL_OFFSET_TABLE_; llvm-nm-22 -uj %s | grep -av _GLOBAL_OFFSET_TABLE_",
        object, object);
}

TEST_EACH(assembly_has_the_symbols_of_the_object, CPU_TARGET_COUNT) {
    cg_module *module = using_names((u32)row, odd_file, spellable, COUNT_OF(spellable));
    Str object = {0};
    object.data = cg_module_emit_object(module, &object.length);
    write_temp("direct.o", object);
    const char *text = cg_module_emit_assembly(module, NULL);
    EXPECT_NO_ERROR(module);
    run_ok("%s-as '%s' -o assembled.o", machinery((u32)row).triple, write_temp("text.s", str_from(text)));
    ck_assert_str_eq(symbols_of("assembled.o"), symbols_of("direct.o"));
}

TEST_EACH(what_an_assembler_would_misread_needs_an_object, COUNT_OF(unspellable)) {
    for (u32 target = 0; target < CPU_TARGET_COUNT; target++) {
        cg_module *module = using_names(target, "m", &unspellable[row], 1);
        ck_assert_ptr_nonnull(cg_module_emit_object(module, &(size_t){0}));
        ck_assert_ptr_null(cg_module_emit_assembly(module, NULL));
        EXPECT_CONTAINS(cg_module_error(module), "assembly text cannot spell the name");
    }
}

TEST(printed_ir_keeps_every_name) {
    const char *const *lists[] = {spellable, unspellable};
    const u32 counts[] = {COUNT_OF(spellable), COUNT_OF(unspellable)};
    for (u32 list = 0; list < COUNT_OF(lists); list++) {
        cg_module *module = using_names(0, odd_file, lists[list], counts[list]);
        cg_symbol *table = cg_module_find_symbol(module, "table");
        cg_symbol_set_section(table, odd_file);
        cg_symbol_set_comdat(table, odd_file);
        cg_function_set_cpu(cg_module_find_symbol(module, "f"), odd_file, NULL);
        const char *text = printed(module);
        run_ok("llvm-as-22 '%s' -o /dev/null", write_temp("printed.ll", str_from(text)));
        cg_module *copy = parsed(text);
        for (u32 i = 0; i < counts[list]; i++)
            ck_assert_int_eq(cg_symbol_is_defined(cg_module_find_symbol(copy, lists[list][i])), i % 2);
        table = cg_module_find_symbol(copy, "table");
        ck_assert_str_eq(cg_symbol_section(table), odd_file);
        ck_assert_str_eq(cg_symbol_comdat(table), odd_file);
        ck_assert_str_eq(cg_function_cpu(cg_module_find_symbol(copy, "f")), odd_file);
    }
}

static size_t lines_of_listing(u32 target, const char *name) {
    cg_module *module = aimed_at(cg_module_new(name), machinery(target));
    cg_type *pointer = cg_type_pointer(module, 0);
    cg_builder *b = define(module, name, cg_type_void(module), pointer, 1);
    cg_symbol *variable = cg_global_new(module, test_format("%s2", name), pointer);
    cg_function_set_attributes(cg_module_find_symbol(module, name), CG_FUNCTION_KERNEL);
    cg_module_set_debug_lines(module, true);
    cg_global_define(variable);
    cg_builder_set_location(b, name, 1, 1);
    cg_build_store(b, cg_build_address(b, variable), cg_builder_param(b, 0));
    cg_build_return(b, NULL);
    const char *text = cg_module_emit_assembly(module, NULL);
    EXPECT_NO_ERROR(module);
    size_t lines = 0;
    for (; *text; text++) lines += *text == '\n' || *text == '\r';
    return lines;
}

TEST_EACH(no_name_adds_a_line_to_the_text_of_a_gpu, TARGET_COUNT - CPU_TARGET_COUNT) {
    u32 target = CPU_TARGET_COUNT + (u32)row;
    ck_assert_uint_eq(lines_of_listing(target, "k\n\ttrap;\r\""), lines_of_listing(target, "k"));
}
