/* Code for other machines, run under QEMU, gives the interpreter's answers: for each instruction on many types, and for
 * random programs. EMULATED_EFFORT multiplies the runs and the programs; GUEST=WORD picks guests. */
#include "interp/interp.h"
#include "support/families.h"
#include "support/generator.h"
#include "support/text.h"

#include <stdlib.h>

enum { RUNS = 4, PROGRAMS = 6 };

#define QEMU_RISCV "qemu-riscv64 -L /usr/riscv64-linux-gnu -cpu rv64"
#define QEMU_AARCH64 "qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu max"
#define QEMU_RVV QEMU_RISCV ",v=true,vext_spec=v1.0,rvv_ta_all_1s=true,rvv_ma_all_1s=true"
#define WITH_RVV "--cpu=rv64gcv --features=+avoid-rtz-conversions"
#define QEMU_S390X "qemu-s390x -L /usr/s390x-linux-gnu -cpu max"

static const Guest guests[] = {
    {"aarch64-linux-gnu", "--cpu=generic", QEMU_AARCH64},  {"riscv64-linux-gnu", "--cpu=generic-rv64", QEMU_RISCV},
    {"riscv64-linux-gnu", WITH_RVV, QEMU_RVV ",vlen=256"}, {"s390x-linux-gnu", "--cpu=z13", QEMU_S390X},
    {"s390x-linux-gnu", "--cpu=z15", QEMU_S390X},
};

static const Guest scalable_guests[] = {
    {"aarch64-linux-gnu", "--cpu=neoverse-v1", QEMU_AARCH64 ",sve-default-vector-length=32"},
    {"riscv64-linux-gnu", WITH_RVV, QEMU_RVV ",vlen=128"},
};

static u32 effort(void) {
    const char *setting = getenv("EMULATED_EFFORT");
    return setting ? (u32)strtoul(setting, NULL, 10) : 1;
}

static bool is_chosen(const Guest *guest) {
    const char *chosen = getenv("GUEST");
    return !chosen || strstr(guest->triple, chosen) || strstr(guest->options, chosen);
}

typedef Vec(Subject) Subjects;

static void collect(Subject subject, void *subjects) {
    if (!strstr(subject.result, "x86_fp80") && !strstr(subject.a, "x86_fp80"))
        vec_push(test_arena(), (Subjects *)subjects, subject);
}

static void check_family(const Guest *guest, const Family *family, u32 turn) {
    if (!is_chosen(guest)) return;
    Subjects subjects = {0};
    each_subject(family, collect, &subjects);
    /* Linking and starting QEMU cost the most, so by default the levels take turns. */
    for (u32 i = 0; i < MIN(effort(), 2U); i++) {
        const char *level = (turn + i) % 2 ? "-O2" : "-O0";
        ck_assert_uint_gt(check_on_guest(guest, level, subjects.items, subjects.count, RUNS * effort()), 0);
    }
}

TEST_EACH(instructions_keep_their_meaning, COUNT_OF(guests) * family_count) {
    u32 guest = row % COUNT_OF(guests), family = row / COUNT_OF(guests);
    check_family(&guests[guest], &families[family], guest + family);
}

TEST_EACH(scalable_vectors_keep_their_meaning, COUNT_OF(scalable_guests) * scalable_family_count) {
    u32 guest = row % COUNT_OF(scalable_guests), family = row / COUNT_OF(scalable_guests);
    check_family(&scalable_guests[guest], &scalable_families[family], guest + family);
}

static u64 interpret_test(Module *module, Interp *interp, u64 x, u64 y) {
    bool big_endian = module->types.layout.big_endian;
    u8 first[sizeof x], second[sizeof y], result[sizeof x];
    store_integer(first, x, sizeof x, big_endian);
    store_integer(second, y, sizeof y, big_endian);
    ck_assert(interp_call(interp, ir_find_symbol(module, STR("test")), (const void *[]){first, second}, result));
    return load_integer(result, sizeof result, big_endian);
}

/* What the program's `main` prints. */
static u64 interpreted_answer(const Guest *guest, Str program) {
    Module *module = module_from(str_from(test_format("target triple = \"%s\"\n%s", guest->triple, program.data)));
    Interp *interp = interp_new(test_arena(), module, &(InterpOptions){0});
    u64 answer = interpret_test(module, interp, 1, (u64)-2);
    answer = interpret_test(module, interp, answer, 7);
    answer = interpret_test(module, interp, 0, answer);
    interp_free(interp);
    return answer;
}

static Str program_without_x87(u64 seed) {
    for (;; seed += UINT32_MAX) {
        Str program = generate_program(test_arena(), seed);
        if (!strstr(program.data, "x86_fp80")) return program;
    }
}

TEST_EACH(programs_keep_their_meaning, COUNT_OF(guests) * PROGRAMS * effort()) {
    static const char *const ways[] = {"-O0", "-O2", "-O2 --stress-registers"};
    const Guest *guest = &guests[row % COUNT_OF(guests)];
    if (!is_chosen(guest)) return;
    Str program = program_without_x87((u64)row);
    u64 wanted = interpreted_answer(guest, program);
    write_temp("program.ll", program);
    for (u32 i = 0; i < COUNT_OF(ways); i++)
        EXPECT(strtoull(run_on_guest(guest, "program.ll", ways[i]), NULL, 16) == wanted, "seed %d differs for %s at %s",
               row, guest->options, ways[i]);
}
