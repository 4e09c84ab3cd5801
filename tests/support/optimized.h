/* For the tests of the scalar passes: IR text before and after the optimizer, judged by the interpreter. */
#pragma once

#include "compile/compile.h"
#include "interp/interp.h"
#include "support/text.h"

enum { PROBED_WORDS = 16 };

static inline Module *module_in_order(const char *text, bool big_endian) {
    return module_from(
        str_from(test_format("%s%s", big_endian ? "target triple = \"s390x-unknown-linux\"\n" : "", text)));
}

/* Verifies after every pass. */
static inline Module *optimized_module(const char *text, bool big_endian, Options options) {
    Module *module = module_in_order(text, big_endian);
    options.verified_after = UINT64_MAX;
    Job job;
    job_init(&job, module, target_for_triple(test_env(), NOWHERE, STR("x86_64-unknown-linux-gnu")), &options);
    compile_optimize(&job);
    job_free(&job);
    return module;
}

/* What a function `i64 (i64, i64, ptr)` returns and leaves behind its pointer. */
typedef struct Probe {
    u64 result, memory[PROBED_WORDS];
} Probe;

static inline Probe probe(Module *module, Str name, u64 x, u64 y, void *(*find_native)(const char *name)) {
    Probe seen = {0};
    for (u64 i = 0; i < PROBED_WORDS; i++) seen.memory[i] = (i + 1) * 0x0123456789abcdefU;
    u64 values[] = {x, y, (uintptr_t)seen.memory};
    for (u32 i = 0; i < COUNT_OF(values); i++)
        store_integer((u8 *)&values[i], values[i], 8, module->types.layout.big_endian);
    Arena arena = arena_make(test_env());
    Interp *interp = interp_new(&arena, module, &(InterpOptions){find_native, .step_limit = 10000000, .vscale = 2});
    const void *arguments[] = {&values[0], &values[1], &values[2]};
    EXPECT(interp_call(interp, ir_find_symbol(module, name), arguments, &seen.result), "%.*s gives poison:\n%s",
           STR_ARG(name), text_of(module).data);
    interp_free(interp);
    arena_clear(&arena);
    return seen;
}
