/* What is particular to AArch64: the shapes of its loops, its conventions against GCC's, and its long reaches. */
#include "base/buffer.h"
#include "support/families.h"
#include "support/listing.h"

#define CODEGEN "'" BUILD_DIR "/tools/codegen' --check-registers"
#define QEMU "qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu max"
#define PROGRAMS SOURCE_DIR "/tests/aarch64/"

static const char *const levels[] = {"-O0", "-O2", "-O2 --stress-registers"};

static void write_ir(const char *source, const char *flags) {
    run_ok("clang-22 --target=aarch64-linux-gnu -march=armv8.2-a+sve -w -fPIC -O2 -Xclang -disable-llvm-passes %s -S "
           "-emit-llvm '" PROGRAMS "%s' -o in.ll",
           flags, source);
}

static void run_at_every_length(const char *options, const char *other_objects) {
    run_ok(CODEGEN " %s -c in.ll -o ours.o && aarch64-linux-gnu-g++ ours.o %s -Wl,--as-needed -o program", options,
           other_objects);
    for (u32 bytes = 16; bytes <= 256; bytes *= 4)
        run_ok("timeout 60 " QEMU ",sve-default-vector-length=%u ./program", bytes);
}

static const char *listing(void) { return run_ok(CODEGEN " -O2 --skip=unroll -S in.ll -o ours.s && cat ours.s"); }

TEST(a_pointer_wanted_after_the_loop_shares_its_one_variable) {
    write_ir("shared_index.c", "");
    ck_assert_str_eq(mnemonics_in_loop(listing(), "bar"), "ld1b ld1b add st1b addvl cmp b.lo ");
    run_at_every_length("-O2", "");
}

TEST(pointers_step_in_their_accesses_and_tuples_need_no_copies) {
    write_ir("loops.c", "");
    ck_assert_str_eq(mnemonics_in_loop(listing(), "copy_string"), "ldrb strb cbnz ");
    const char *brighten = mnemonics_in_loop(listing(), "brighten");
    EXPECT_CONTAINS(brighten, "ld3b add st3b ");
    EXPECT(!strstr(brighten, "orr") && !strstr(brighten, "mov"), "the loop has a copy: %s", brighten);
    run_at_every_length("-O2", "");
}

TEST(neon_fields_step_and_need_no_copies) {
    write_temp(
        "in.ll",
        STR("target triple = \"aarch64-linux-gnu\"\n"
            "define void @f(ptr %start, ptr %end) {\nentry: br label %loop\nloop: %p = phi ptr [%start, %entry], "
            "[%next, %loop]\n"
            "%all = load <8 x i32>, ptr %p, align 4\n%both = call {<4 x i32>, <4 x i32>} @llvm.vector.deinterleave2(<8 "
            "x i32> %all)\n"
            "%x = extractvalue {<4 x i32>, <4 x i32>} %both, 0\n%y = extractvalue {<4 x i32>, <4 x i32>} %both, 1\n"
            "%sum = add <4 x i32> %x, %y\n%new = call <8 x i32> @llvm.vector.interleave2(<4 x i32> %sum, <4 x i32> "
            "%y)\n"
            "store <8 x i32> %new, ptr %p, align 4\n%next = getelementptr i8, ptr %p, i64 32\n"
            "%again = icmp ne ptr %next, %end\nbr i1 %again, label %loop, label %done\ndone: ret void\n}\n"));
    ck_assert_str_eq(mnemonics_in_loop(listing(), "f"), "ld2 add st2 cmp b.ne ");
}

TEST_EACH(conventions_agree_with_gcc, 2) {
    static const char *const halves[] = {"-DCALLER_ONLY", "-DCALLEE_ONLY"};
    write_ir("convention.c", halves[row]);
    run_ok("aarch64-linux-gnu-gcc -march=armv8.2-a+sve -w -O1 %s -c '" PROGRAMS "convention.c' -o theirs.o",
           halves[!row]);
    for (u32 i = 0; i < COUNT_OF(levels); i++) run_at_every_length(levels[i], "theirs.o");
    EXPECT_CONTAINS(run_ok("llvm-readelf-22 --symbols ours.o | grep keeps_registers"), "VARIANT_PCS");
}

TEST(exceptions_pass_through_scalable_frames) {
    write_ir("unwind.cpp", "");
    for (u32 i = 0; i < COUNT_OF(levels); i++) run_at_every_length(levels[i], "");
}

typedef Vec(Subject) Subjects;

static void collect_atomic(Subject subject, void *subjects) { vec_push(test_arena(), (Subjects *)subjects, subject); }

TEST(atomics_of_lse_keep_their_meaning) {
    Subjects subjects = {0};
    for (const Family *family = families; family < families + family_count; family++)
        if (strstr(family->subject.body, "atomicrmw") || strstr(family->subject.body, "cmpxchg"))
            each_subject(family, collect_atomic, &subjects);
    ck_assert_uint_gt(check_on_guest(&(Guest){"aarch64-linux-gnu", "--features=+lse", QEMU}, "-O2", subjects.items,
                                     subjects.count, 4),
                      0);
    run_ok("llvm-objdump-22 -d guest.o | grep casal");
}

TEST(strict_alignment_is_refused) {
    write_temp("in.ll", STR("define void @f() { ret void }"));
    EXPECT_CONTAINS(run_command(CODEGEN " --target=aarch64 --features=+strict-align -c in.ll -o ours.o").err,
                    "'strict-align' is not");
}

/* Its tables and its ends are out of the reach of ADR and of conditional branches. */
TEST(a_function_may_be_longer_than_a_mebibyte) {
    enum { STEPS = 270000 };
    Buffer text = buffer_make(test_arena());
    buffer_text(&text, "target triple = \"aarch64-linux-gnu\"\n@g = global i32 0\ndefine i32 @main(i32 %n) {\n"
                       "entry: %p = freeze ptr @g\nswitch i32 %n, label %bad [i32 1, label %long i32 2, label %two i32 "
                       "3, label %three i32 4, label %four i32 5, label %long]\n"
                       "bad: ret i32 1\ntwo: ret i32 2\nthree: ret i32 3\nfour: ret i32 4\n"
                       "long: %i = phi i32 [0, %entry], [0, %entry], [%j, %long]\n");
    for (u32 i = 0; i < STEPS; i++) buffer_text(&text, "store volatile i32 %i, ptr %p\n");
    buffer_text(&text, "%j = add i32 %i, 1\n%again = icmp ult i32 %j, 3\nbr i1 %again, label %long, label %end\n"
                       "end: %last = load i32, ptr @g\n%r = sub i32 %last, 2\nret i32 %r\n}\n");
    write_temp("in.ll", buffer_as_str(&text));
    run_ok(CODEGEN " -O0 -c in.ll -o ours.o && aarch64-linux-gnu-gcc ours.o -o program && " QEMU " ./program");
    ck_assert_uint_gt(read_file(temp_path("ours.o")).length, 1 << 20);
}
