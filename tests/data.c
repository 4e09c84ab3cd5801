/* A module's variables and aliases, from IR text to an object's symbol table. */
#include "support/sample.h"
#include "support/test.h"

#include "elf/elf.h"
#include "mir/data.h"
#include "text/read.h"

static Layout choose_layout(void *user, Str triple, Place place) {
    (void)user, (void)triple, (void)place;
    return (Layout){.max_scalar_align = 16, .max_vector_align = 64, .va_list_size = 24};
}

static void write_object(void *text) {
    Module module;
    ir_module_init(&module, test_env(), STR("data.ll"), choose_layout(NULL, STR(""), NOWHERE));
    text_read_module(&module, str_from(text), choose_layout, NULL);
    SymbolMap symbols = {.module = &module, .image = sample_image(test_arena(), IMAGE_FOR_OBJECT)};
    data_emit(&symbols);
    image_finish(symbols.image);
    Buffer object = buffer_make(test_arena());
    elf_write(symbols.image, &object);
    write_temp("data.o", buffer_as_str(&object));
}

/* The text, and how objdump describes `x`, with runs of spaces squeezed. */
static const char *const placements[][2] = {
    {"@x = global i32 1", "g O .data 0000000000000004 x"},
    {"@x = internal global [3 x i16] zeroinitializer", "l O .bss 0000000000000006 x"},
    {"@x = global {} zeroinitializer", "g O .bss 0000000000000001 x"},
    {"@x = hidden constant i8 0", "g O .rodata 0000000000000001 .hidden x"},
    {"@x = linkonce_odr constant ptr @x", "w O .data.rel.ro 0000000000000008 x"},
    {"@x = common global i64 0, align 32", "0000000000000008 O *COM* 0000000000000020 x"}, /* size, then alignment */
    {"@x = thread_local global i32 1", "g .tdata 0000000000000004 x"},
    {"@x = thread_local global i32 0", "g .tbss 0000000000000004 x"},
    {"@x = global i32 0, section \"own\"", "g O own 0000000000000004 x"},
    {"@\"\\01x\" = global i32 1", "g O .data 0000000000000004 x"},
    {"@a = global i8 1\n@x = global i64 1", "0000000000000008 g O .data"},
    {"@x = extern_weak global i8\n@p = global ptr @x", "w *UND* 0000000000000000 x"},
    {"@x = available_externally global i8 1\n@p = global ptr @x", "0 *UND* 0000000000000000 x"},
    {"@x = alias i8, getelementptr (i8, ptr @y, i64 1)\n@y = alias i8, getelementptr (i8, ptr @z, i64 2)\n"
     "@z = private global i32 1",
     "0000000000000003 g O .data 0000000000000000 x"},
};

TEST_EACH(a_variable_gets_its_section_and_binding, COUNT_OF(placements)) {
    write_object((void *)placements[row][0]);
    EXPECT_CONTAINS(run_ok("llvm-objdump-22 -t data.o | tr -s ' \\t' ' '"), placements[row][1]);
}

/* The fault is on the second line of each. */
static const char *const refusals[][2] = {
    {"\n@x = global i32 1, section \".bss\"", "section '.bss' cannot hold variable 'x'"},
    {"@a = global i8 1, section \"s\"\n@x = thread_local global i8 1, section \"s\"", "section 's'"},
    {"@a = thread_local global i8 1\n@x = global ptr @a", "thread-local 'a'"},
    {"@a = external global i8\n@x = alias i8, ptr @a", "alias 'x'"},
    {"\n@x = alias i8, ptr @x", "'x'"},
    {"\n@x = global [140737488355328 x i8] zeroinitializer", "too large"},
};

TEST_EACH(impossible_data_is_refused_with_its_place, COUNT_OF(refusals)) {
    ck_assert(!env_protect(test_env(), write_object, (void *)refusals[row][0]));
    EXPECT_CONTAINS(test_env()->failure.message, refusals[row][1]);
    ck_assert_uint_eq(test_env()->failure.place.line, 2);
}
