/* Images written as ELF and as assembly, judged by the system's linker and by LLVM's tools. */
#include "support/sample.h"
#include "support/test.h"

#include "elf/elf.h"
#include "obj/assembly.h"
#include "target/x86_64/machine.h"

#include <elf.h>

static void write_object(Image *image, const char *name) {
    Buffer out = buffer_make(test_arena());
    image_finish(image);
    if (image->purpose == IMAGE_FOR_OBJECT) {
        elf_write(image, &out);
        write_temp(name, buffer_as_str(&out));
        return;
    }
    image_write_assembly(image, &out);
    write_temp("text.s", buffer_as_str(&out));
    run_ok("clang-22 -c text.s -o %s", name);
}

static ImageSymbolId add_pointer(Image *image, const char *name, ImageSymbolId target, i64 addend) {
    ImageSymbolId pointer = sample_variable(image, name, SECTION_RELRO, 0, 8);
    const ImageSymbol *symbol = image_symbol(image, pointer);
    image_relocate(image, symbol->section, (Relocation){symbol->offset, image->machine->absolute64, target, addend});
    return pointer;
}

static void add_distance(Image *image, const char *name, ImageSymbolId target) {
    ImageSymbolId distance = sample_variable(image, name, SECTION_READ_ONLY, 0, 8);
    const ImageSymbol *symbol = image_symbol(image, distance);
    image_add_difference(image, symbol->section, (Difference){symbol->offset, target, distance, 1, 4});
}

static Image *everything(ImagePurpose purpose) {
    Image *image = sample_image(test_arena(), purpose);
    image->source_name = STR("every\"thing.c");
    ImageSymbolId answer = sample_returning(image, "answer", 42);
    image_define_alias(image, image_symbol_named(image, STR("reply")), answer, 0);
    image_symbol(image, sample_returning(image, "1 odd #name", 7))->binding = BINDING_LOCAL;
    sample_jumping_to(image, "odd", "1 odd #name");
    image_symbol(image, sample_returning(image, "overridden", 1))->binding = BINDING_WEAK;
    sample_calling(image, "framed", "count_frames");
    ImageSymbolId absent = image_symbol_named(image, STR("absent"));
    image_symbol(image, absent)->binding = BINDING_WEAK;
    sample_address_of(image, "find_absent", absent);

    sample_variable(image, "data", SECTION_DATA, 0x0102030405060708, 8);
    sample_variable(image, "zero", SECTION_ZERO, 0, 4096);
    sample_variable(image, "mine", SECTION_THREAD_DATA, 5, 8);
    sample_thread_address_of(image, "find_mine", "mine");
    image_define_common(image, image_symbol_named(image, STR("shared")), 8, 8);
    ImageSymbolId text = image_constant(image, "a \"b\"\\\n\3771", 10, 1);
    add_pointer(image, "text", text, 2);
    add_distance(image, "to_text", text);
    ImageSymbolId hidden = sample_variable(image, "hidden", SECTION_DATA, 9, 8);
    image_symbol(image, hidden)->exposure = EXPOSURE_HIDDEN;
    add_distance(image, "to_hidden", hidden);
    image_add_initializer(image, SECTION_CONSTRUCTORS, DEFAULT_PRIORITY, image_symbol_named(image, STR("second")));
    image_add_initializer(image, SECTION_CONSTRUCTORS, 200, image_symbol_named(image, STR("first")));
    image_add_initializer(image, SECTION_DESTRUCTORS, 200, image_symbol_named(image, STR("last")));
    return image;
}

static const char driver[] =
    "#include <execinfo.h>\n#include <stdio.h>\n"
    "int answer(void), reply(void), odd(void), framed(void);\n"
    "long *find_absent(void), *find_mine(void), shared;\n"
    "extern long data, zero; extern char *text; extern int to_text, to_hidden;\n"
    "int overridden(void) { return 2; }\n"
    "int count_frames(void) { void *frames[32]; return backtrace(frames, 32); }\n"
    "void first(void) { printf(\"first \"); } void second(void) { printf(\"second \"); }\n"
    "void last(void) { printf(\"last\"); }\n"
    "int main(void) {\n"
    "  printf(\"%d %d %d %d %d \", answer(), reply(), odd(), overridden(), framed() - count_frames());\n"
    "  printf(\"%d %lx %ld %ld %ld \", !find_absent(), data, zero + (long)&zero % 4096, shared, *find_mine());\n"
    "  printf(\"%s %c %d \", text, ((char *)&to_text)[to_text - 1], ((char *)&to_hidden)[to_hidden - 1]);\n"
    "}\n";

static const ImagePurpose routes[] = {IMAGE_FOR_OBJECT, IMAGE_FOR_ASSEMBLY};

TEST_EACH(links_and_runs_as_an_executable_and_as_a_library, COUNT_OF(routes)) {
    const char *expected = "first second 42 42 7 2 1 1 102030405060708 0 0 5 \"b\"\\\n\3771 a 9 last";
    write_object(everything(routes[row]), "image.o");
    write_temp("driver.c", STR(driver));
    run_ok("cc -fPIC -c driver.c");
    ck_assert_str_eq(run_ok("cc -Wl,--fatal-warnings,-z,text -pie driver.o image.o -o whole && ./whole"), expected);
    run_ok("cc -Wl,--fatal-warnings,-z,text -shared image.o -o image.so");
    ck_assert_str_eq(run_ok("cc driver.o ./image.so -o part && ./part"), expected);
}

TEST(unwind_tables_match_an_assemblers) {
    write_object(everything(IMAGE_FOR_OBJECT), "ours.o");
    write_object(everything(IMAGE_FOR_ASSEMBLY), "theirs.o");
    const char *rows = "llvm-dwarfdump-22 --eh-frame %s | grep -oE 'CFA=.*|DW_CFA_[a-mo-zA-Z].*'";
    const char *ours = run_ok(rows, "ours.o");
    EXPECT_CONTAINS(ours, "CFA=RBP+16");
    ck_assert_str_eq(ours, run_ok(rows, "theirs.o"));
}

TEST(a_big_endian_object_is_read_as_written) {
    Machine machine = x86_64_machine;
    machine.elf_machine = EM_S390;
    machine.big_endian = true;
    machine.absolute64 = R_390_64;
    Image *image = image_new(test_arena(), &machine, IMAGE_FOR_OBJECT);
    add_pointer(image, "pointer", sample_variable(image, "data", SECTION_DATA, 0x0102030405060708, 8), 3);
    write_object(image, "image.o");
    const char *dump = run_ok("llvm-objdump-22 -rst image.o");
    EXPECT_CONTAINS(dump, "elf64-s390");
    EXPECT_CONTAINS(dump, "01020304 05060708");
    EXPECT_CONTAINS(dump, "R_390_64                 data+0x3");
}

TEST(equal_constants_are_shared_if_aligned) {
    Image *image = sample_image(test_arena(), IMAGE_FOR_OBJECT);
    image_constant(image, "x", 1, 1);
    ImageSymbolId loose = image_constant(image, "12345678", 8, 1);
    ImageSymbolId aligned = image_constant(image, "12345678", 8, 8);
    ck_assert_uint_ne(loose, aligned);
    ck_assert_uint_eq(image_constant(image, "12345678", 8, 4), aligned);
    ck_assert_uint_ne(image_constant(image, "12345679", 8, 8), aligned);
}

TEST(a_named_section_suits_all_its_uses) {
    Image *image = sample_image(test_arena(), IMAGE_FOR_OBJECT);
    Section *table = image_named_section(image, STR("table"), SECTION_READ_ONLY);
    ck_assert_ptr_eq(image_named_section(image, STR("table"), SECTION_ZERO), table);
    ck_assert_int_eq(table->kind, SECTION_DATA);
    ck_assert_int_eq(image_named_section(image, STR(".init_array.00101"), SECTION_DATA)->priority, 101);
}

static void mix_code_and_data(void *image) {
    image_named_section(image, STR("mixed"), SECTION_CODE);
    image_named_section(image, STR("mixed"), SECTION_DATA);
}

static void subtract_across_sections(void *image) {
    ImageSymbolId a = sample_variable(image, "a", SECTION_DATA, 1, 8),
                  b = sample_variable(image, "b", SECTION_ZERO, 0, 8);
    image_add_difference(image, image_section(image, SECTION_DATA), (Difference){0, a, b, 0, 8});
    image_finish(image);
}

static void break_a_line(void *image) {
    sample_returning(image, "two\nlines", 0);
    write_object(image, "image.o");
}

static const struct {
    void (*action)(void *image);
    const char *message;
} refusals[] = {
    {mix_code_and_data, "section 'mixed'"},
    {subtract_across_sections, "between 'a' and 'b'"},
    {break_a_line, "line break"},
};

TEST_EACH(what_cannot_be_written_is_refused, COUNT_OF(refusals)) {
    ck_assert(!env_protect(test_env(), refusals[row].action, sample_image(test_arena(), IMAGE_FOR_ASSEMBLY)));
    EXPECT_CONTAINS(test_env()->failure.message, refusals[row].message);
}
