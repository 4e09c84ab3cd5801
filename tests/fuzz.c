/* The fuzzers from fixed seeds, and all that they have found. docs/robustness.md lists the settings. */
#include "fuzz/fuzz.h"

#include "base/vec.h"
#include "support/api.h"
#include "support/families.h"
#include "support/generator.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCHES = 8, MOST_MUTATIONS = 3, SCRIPTS = 400, LONGEST_SCRIPT = 500, SUBJECTS_PER_FAMILY = 6 };

typedef Vec(Str) Inputs;

static u32 effort(void) {
    const char *setting = getenv("FUZZ_EFFORT");
    return setting ? (u32)strtoul(setting, NULL, 10) : 1;
}

static u64 first_random(int row) {
    const char *setting = getenv("FUZZ_SEED");
    return ((setting ? strtoull(setting, NULL, 10) : 0) + (u64)row) << 32;
}

static Inputs files_matching(const char *pattern) {
    Inputs files = {0};
    glob_t found;
    ck_assert_int_eq(glob(pattern, GLOB_BRACE, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) vec_push(test_arena(), &files, read_file(found.gl_pathv[i]));
    globfree(&found);
    return files;
}

typedef struct Sampler {
    Subject chosen[SUBJECTS_PER_FAMILY];
    u32 seen;
    u64 random;
} Sampler;

static void sample_subject(Subject subject, void *data) {
    Sampler *sampler = data;
    u32 place = sampler->seen < SUBJECTS_PER_FAMILY ? sampler->seen : fuzz_below(&sampler->random, sampler->seen);
    if (place < SUBJECTS_PER_FAMILY) sampler->chosen[place] = subject;
    sampler->seen++;
}

static const char *as_function(Subject s) {
    return test_format("define %s @f(%s %%a, %s %%b, %s %%c, ptr %%m) noinline {\n%s\nret %s %%r\n}\n", s.result, s.a,
                       s.b, s.c, s.body, s.result);
}

static const char *as_kernel(Subject s) {
    return test_format("define ptx_kernel void @f(ptr %%m, ptr %%p2, ptr %%p3) {\n%%a = load %s, ptr %%m\n"
                       "%%b = load %s, ptr %%p2\n%%c = load %s, ptr %%p3\n%s\nstore %s %%r, ptr %%m\nret void\n}\n",
                       s.a, s.b, s.c, s.body, s.result);
}

static void add_family(Inputs *seeds, const Family *family, bool is_scalable) {
    Sampler sampler = {.random = seeds->count};
    each_subject(family, sample_subject, &sampler);
    for (u32 i = 0; i < MIN(sampler.seen, (u32)SUBJECTS_PER_FAMILY); i++) {
        Subject s = sampler.chosen[i];
        u32 machine = is_scalable ? 1 + i % 2 : fuzz_below(&sampler.random, MACHINERY_COUNT);
        const char *text = machinery(machine).is_gpu || i % 3 == 2 ? as_kernel(s) : as_function(s);
        vec_push(test_arena(), seeds,
                 fuzz_text_input(test_arena(), machine, fuzz_below(&sampler.random, FUZZ_WAYS), str_from(text)));
    }
}

static Inputs text_seeds(void) {
    const char *chosen = getenv("FUZZ_FILES");
    Inputs files = files_matching(chosen ? chosen : SOURCE_DIR "/tests/{passes,programs,fuzz/seeds}/*.ll"), seeds = {0};
    vec_each (file, &files)
        for (u32 machine = 0; machine < TARGET_COUNT; machine++)
            vec_push(test_arena(), &seeds,
                     fuzz_text_input(test_arena(), machine, 2 * seeds.count + machine / 2 * 6, *file));
    if (chosen) return seeds;
    for (u32 i = 0; i < family_count; i++) add_family(&seeds, &families[i], false);
    for (u32 i = 0; i < scalable_family_count; i++) add_family(&seeds, &scalable_families[i], true);
    return seeds;
}

static Inputs builder_seeds(u64 random) {
    Inputs seeds = {0};
    for (u32 i = 0; i < SCRIPTS; i++) {
        Buffer script = buffer_make(test_arena());
        for (u32 left = fuzz_below(&random, LONGEST_SCRIPT); left; left--)
            buffer_byte(&script, (u8)fuzz_below(&random, 256));
        vec_push(test_arena(), &seeds, buffer_as_str(&script));
    }
    return seeds;
}

static Inputs saved_seeds(void) {
    Inputs files = files_matching(SOURCE_DIR "/tests/fuzz/seeds/{symbols,lines}.ll"), seeds = {0};
    vec_each (file, &files)
        for (u32 machine = 0; machine < CPU_TARGET_COUNT; machine++) {
            cg_module *module = aimed_at(cg_module_new("m"), machinery(machine));
            cg_module_parse(module, file->data, file->length);
            Str saved = {0};
            saved.data = cg_module_emit_saved_code(module, &saved.length);
            EXPECT_NO_ERROR(module);
            vec_push(test_arena(), &seeds, arena_copy_str(test_arena(), saved));
            cg_module_free(module);
        }
    return seeds;
}

static void write_corpus(const Fuzzer *fuzzer, Inputs seeds) {
    const char *corpus = getenv("FUZZ_CORPUS"),
               *folder = test_format("%s/%s", corpus ? corpus : temp_dir(), fuzzer->name);
    ck_assert_uint_gt(seeds.count, 0);
    run_ok("mkdir -p '%s'", folder);
    for (u32 i = 0; corpus && i < seeds.count; i++) {
        FILE *file = fopen(test_format("%s/seed-%u", folder, i), "wb");
        Str seed = seeds.items[i];
        ck_assert(file && fwrite(seed.data, 1, seed.length, file) == seed.length && !fclose(file));
    }
}

/* For libFuzzer, which starts from what this writes in FUZZ_CORPUS. */
TEST(seeds) {
    write_corpus(&text_fuzzer, text_seeds());
    write_corpus(&builder_fuzzer, builder_seeds(0));
    write_corpus(&saved_fuzzer, saved_seeds());
}

/* Mutations must often give code, or the back ends would go untested. */
static void fuzz(const Fuzzer *fuzzer, Inputs seeds, u64 random, u32 rounds) {
    u32 compiled = 0;
    for (u32 round = 0; round < rounds; round++) {
        ArenaMark mark = arena_mark(test_arena());
        Str input = seeds.items[fuzz_below(&random, seeds.count)];
        for (u32 left = 1 + fuzz_below(&random, MOST_MUTATIONS); left; left--)
            input = fuzzer->mutate(test_arena(), input, &random);
        compiled += fuzzer->run(input);
        arena_release(test_arena(), mark);
    }
    ck_assert_uint_gt(compiled, rounds / 8);
}

TEST_EACH(mutated_text, BATCHES *effort()) { fuzz(&text_fuzzer, text_seeds(), first_random(row), 600); }
TEST_EACH(builder_calls, BATCHES *effort()) {
    fuzz(&builder_fuzzer, builder_seeds(first_random(row)), first_random(row), 150);
}
TEST_EACH(damaged_saved_code, BATCHES *effort()) { fuzz(&saved_fuzzer, saved_seeds(), first_random(row), 300); }

/* Each finding is kept as text, whose first line chooses the machine and the way. */
TEST(past_findings_compile) {
    Inputs findings = files_matching(SOURCE_DIR "/tests/fuzz/findings/*.ll");
    vec_each (finding, &findings) EXPECT(text_fuzzer.run(*finding), "this is refused:\n%s", finding->data);
}

/* Its text is a store and a load. */
TEST(an_opaque_value_needs_a_size) {
    cg_module *module = cg_module_new("m");
    cg_type *word = cg_type_int(module, 32), *fields[] = {word, cg_type_scalable_vector(module, word, 4)};
    cg_builder *b = define(module, "f", word, cg_type_struct(module, fields, COUNT_OF(fields)), 1);
    ck_assert_ptr_null(cg_build_unary(b, CG_OP_OPAQUE, cg_builder_param(b, 0)));
    EXPECT_CONTAINS(cg_module_error(module), "a type with a size");
}
