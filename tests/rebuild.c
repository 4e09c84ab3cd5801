/* The proof that the public API is whole: a program that is read, and its copy made through inspection and building
 * calls alone, give the same object. */
#include "support/api.h"
#include "support/copy.h"

#include <glob.h>

static void expect_same_object(const char *path, u32 level) {
    Str text = read_file(path);
    cg_module *original = cg_module_new("program.ll");
    cg_module_parse(original, text.data, text.length);
    cg_module *copy = copy_module(original);
    EXPECT_NO_ERROR(original);
    EXPECT_NO_ERROR(copy);

    Str objects[2];
    cg_module *modules[] = {original, copy};
    for (u32 i = 0; i < COUNT_OF(modules); i++) {
        cg_module_set_level(modules[i], level);
        objects[i].data = cg_module_emit_object(modules[i], &objects[i].length);
        EXPECT_NO_ERROR(modules[i]);
    }
    EXPECT(str_equal(objects[0], objects[1]), "at -O%u, the copy of %s has another object", level, path);
    cg_module_free(original);
    cg_module_free(copy);
}

static void expect_same_objects(const char *source) {
    const char *path = source;
    if (!strstr(source, ".ll")) {
        path = temp_path(test_format("%s.ll", strrchr(source, '/') + 1));
        run_ok("clang-22 -O2 -Xclang -disable-llvm-passes -fPIC -w -I/usr/share/duktape -S -emit-llvm '%s' -o '%s'",
               source, path);
    }
    expect_same_object(path, 0);
    expect_same_object(path, 2);
}

TEST(a_javascript_engine) { expect_same_objects(SOURCE_DIR "/bench/programs/javascript.c"); }

/* These have what Duktape lacks: aliases, constructors, thread-locals, differences of addresses, wide numbers. */
TEST(the_test_programs) {
    glob_t found;
    ck_assert_int_eq(glob(SOURCE_DIR "/tests/programs/*.{c,ll}", GLOB_BRACE, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) expect_same_objects(found.gl_pathv[i]);
    globfree(&found);
}
