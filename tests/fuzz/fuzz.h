/* Fuzz targets. libFuzzer drives them in `tools/dev fuzz`, and tests/fuzz.c from fixed seeds. */
#pragma once

#include "base/buffer.h"
#include "support/machinery.h"

typedef struct Fuzzer {
    const char *name;
    /* Aborts if the library breaks a promise. Returns whether the input was good enough to become code. */
    bool (*run)(Str input);
    Str (*mutate)(Arena *arena, Str input, u64 *random);
} Fuzzer;

extern const Fuzzer text_fuzzer, builder_fuzzer, saved_fuzzer;

/* The text fuzzer's input starts with a comment whose two letters choose the machine and the way to compile. */
enum { FUZZ_WAYS = 24 };
static inline Str fuzz_text_input(Arena *arena, u32 machine, u32 way, Str text) {
    Buffer input = buffer_make(arena);
    buffer_printf(&input, ";%c%c\n", 'a' + machine % MACHINERY_COUNT, 'a' + way % FUZZ_WAYS);
    buffer_str(&input, text);
    return buffer_as_str(&input);
}

u32 fuzz_below(u64 *random, size_t limit);
Str fuzz_mutate_bytes(Arena *arena, Str input, u64 *random);

_Noreturn void fuzz_fail(const char *format, ...) PRINTF_LIKE(1, 2);
cg_module *fuzz_new_module(u32 machine);
/* Frees the module, after checking that it prints as valid text, and compiles or is cleanly refused. */
bool fuzz_compile(cg_module *module, u32 way);
