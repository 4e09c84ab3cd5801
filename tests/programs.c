/* Compiles each program in tests/programs with the `codegen` command, by every route, and runs it. A program exits with
 * 0 when it is right. One that has a CALLER_ONLY half is also linked, half and half, with GCC's code. */
#include "support/test.h"

#include <glob.h>

typedef struct Platform {
    const char *triple;
    const char *march;    /* for Clang and GCC */
    const char *options;  /* for `codegen`, when a module names no target */
    const char *emulator; /* a command prefix; empty for the host, where the JIT is tried too */
} Platform;

static const Platform platforms[] = {
    {"x86_64-linux-gnu", "x86-64", "--cpu=x86-64", ""},
    {"x86_64-linux-gnu", "x86-64-v3", "--cpu=x86-64-v3", ""},
    {"riscv64-linux-gnu", "rv64gc", "--cpu=generic-rv64", "qemu-riscv64 -L /usr/riscv64-linux-gnu"},
    {"aarch64-linux-gnu", "armv8-a", "--cpu=generic", "qemu-aarch64 -L /usr/aarch64-linux-gnu"},
    {"s390x-linux-gnu", "z13", "--cpu=z13", "qemu-s390x -L /usr/s390x-linux-gnu -cpu max"},
};

static const char *const levels[] = {"-O0", "-O2"};

static const glob_t *programs(void) {
    static glob_t found;
    if (!found.gl_pathc) glob(SOURCE_DIR "/tests/programs/*.{c,ll}", GLOB_BRACE, NULL, &found);
    return &found;
}

/* Returns the start of a command that compiles the program. */
static const char *front_end(const Platform *platform, const char *source, const char *flags) {
    const char *codegen = "timeout 60 '" BUILD_DIR "/tools/codegen'";
    if (strcmp(strrchr(source, '.'), ".ll") == 0)
        return test_format("%s --target=%s %s '%s'", codegen, platform->triple, platform->options, source);
    const char *ir = test_format("%s-%s%s.ll", strrchr(source, '/') + 1, platform->march, flags);
    run_ok(
        "clang-22 --target=%s -march=%s -w -fPIC -ffp-contract=off -O2 -Xclang -disable-llvm-passes %s -S -emit-llvm "
        "'%s' -o %s",
        platform->triple, platform->march, flags, source, ir);
    return test_format("%s %s", codegen, ir);
}

/* One command, so that a failure shows the whole route. */
static void build_and_run(const Platform *platform, const char *build, const char *objects) {
    run_ok("%s && %s-gcc %s -lm -pthread -Wl,--as-needed -latomic -o program && timeout 60 %s ./program", build,
           platform->triple, objects, platform->emulator);
}

static void try_every_route(const Platform *platform, const char *source) {
    const char *compile = front_end(platform, source, "");
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        build_and_run(platform, test_format("%s %s -c -o ours.o", compile, levels[i]), "ours.o");
        build_and_run(platform,
                      test_format("%s %s -S -o ours.s && clang-22 --target=%s -march=%s -c ours.s", compile, levels[i],
                                  platform->triple, platform->march),
                      "ours.o");
        if (!*platform->emulator) run_ok("%s %s --run", compile, levels[i]);
    }
}

static void try_with_gcc(const Platform *platform, const char *source, const char *our_half, const char *other_half) {
    const char *compile = front_end(platform, source, our_half);
    run_ok("%s-gcc -march=%s -w -fPIC %s -c '%s' -o theirs.o", platform->triple, platform->march, other_half, source);
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        build_and_run(platform, test_format("%s %s -c -o ours.o", compile, levels[i]), "ours.o theirs.o");
}

TEST_EACH(program_is_right, COUNT_OF(platforms) * programs()->gl_pathc) {
    const Platform *platform = &platforms[row % COUNT_OF(platforms)];
    const char *source = programs()->gl_pathv[row / COUNT_OF(platforms)];
    try_every_route(platform, source);
    if (!strstr(read_file(source).data, "CALLER_ONLY")) return;
    try_with_gcc(platform, source, "-DCALLER_ONLY", "-DCALLEE_ONLY");
    try_with_gcc(platform, source, "-DCALLEE_ONLY", "-DCALLER_ONLY");
}
