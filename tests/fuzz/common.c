#include "fuzz.h"

#include "base/hash.h"
#include "obj/unwind.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MEMORY_LIMIT = 1 << 25, LONGEST_RUN = 16 };

u32 fuzz_below(u64 *random, size_t limit) {
    u64 bits = hash_mix(hash_mix(0, *random += 0x9e3779b97f4a7c15U), 1);
    return limit ? (u32)((bits >> 16) % limit) : 0;
}

Str fuzz_mutate_bytes(Arena *arena, Str input, u64 *random) {
    static const u8 edges[] = {0, 1, 2, 0x7f, 0x80, 0xff};
    size_t at = fuzz_below(random, input.length), from = fuzz_below(random, input.length);
    size_t run = 1 + fuzz_below(random, LONGEST_RUN), replaced = 1;
    Buffer out = buffer_make(arena);
    buffer_append(&out, input.data, at);
    switch (fuzz_below(random, 8)) {
    case 0: replaced = run; break;
    case 1:
        buffer_append(&out, input.data + from, MIN(run, input.length - from));
        replaced = 0;
        break;
    case 2: buffer_uleb128(&out, ((u64)1 << fuzz_below(random, 64)) - run % 2); break;
    case 3: buffer_byte(&out, edges[run % COUNT_OF(edges)]); break;
    case 4: buffer_byte(&out, (u8)((input.length ? (u8)input.data[at] : 0) + run - LONGEST_RUN / 2)); break;
    default: buffer_byte(&out, (u8)fuzz_below(random, 256));
    }
    at = MIN(at + replaced, input.length);
    buffer_append(&out, input.data + at, input.length - at);
    return buffer_as_str(&out);
}

void fuzz_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)fputs("FINDING: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputs("\n", stderr);
    va_end(arguments);
    abort();
}

cg_module *fuzz_new_module(u32 machine) {
    cg_module *module = aimed_at(cg_module_new("fuzz.ll"), machinery(machine));
    cg_module_set_memory_limit(module, MEMORY_LIMIT);
    if (cg_module_status(module)) fuzz_fail("%s", cg_module_error(module));
    return module;
}

static void check_printed_text(cg_module *module) {
    size_t size;
    const char *text = cg_module_print(module, &size);
    if (!text) return;
    cg_module *copy = cg_module_new("printed.ll");
    cg_module_set_memory_limit(copy, MEMORY_LIMIT);
    cg_module_set_target(copy, cg_module_target(module));
    cg_module_parse(copy, text, size);
    cg_status status = cg_module_verify(copy);
    if (status == CG_ERROR_INVALID || status == CG_ERROR_INTERNAL) fuzz_fail("%s\n%s", cg_module_error(copy), text);
    cg_module_free(copy);
}

bool fuzz_compile(cg_module *module, u32 way) {
    static const u8 levels[] = {2, 0, 2, 1, 2, 0};
    u32 extra = way % FUZZ_WAYS / COUNT_OF(levels);
    const char *triple = cg_module_target(module);
    size_t size;
    cg_module_set_level(module, levels[way % COUNT_OF(levels)]);
    cg_module_set_check_registers(module, true);
    cg_module_set_stress_registers(module, extra == 1);
    if (extra == 2) cg_module_verify_after(module, "all");
    if (extra == 3) check_printed_text(module);
    extra == 3 ? (void)cg_module_emit_assembly(module, NULL) : (void)cg_module_emit_object(module, &size);

    cg_status status = cg_module_status(module);
    if (status == CG_ERROR_INTERNAL) fuzz_fail("%s, way %u: %s", triple, way % FUZZ_WAYS, cg_module_error(module));
    if (status && !*cg_module_error_cause(module)) fuzz_fail("an error has no cause");
    if (status && getenv("FUZZ_SHOW_REFUSALS")) (void)fprintf(stderr, "refused: %s\n", cg_module_error_cause(module));
    cg_module_free(module);
    return !status;
}
