/* Modules from LLVM IR text, below the public API. */
#pragma once

#include "analysis/verify.h"
#include "support/test.h"
#include "text/print.h"
#include "text/read.h"

static inline Layout layout_for_triple(void *user, Str triple, Place place) {
    (void)user, (void)place;
    return str_starts_with(triple, STR("s390x")) ? (Layout){true, 8, 8, 32} : (Layout){false, 16, 32768, 24};
}

/* Read and verified. The text is first copied to memory of its exact size, so a sanitizer sees any read past it. */
static inline Module *module_from(Str text) {
    Module *module = arena_new(test_arena(), Module);
    ir_module_init(module, test_env(), STR("in.ll"), layout_for_triple(NULL, STR(""), NOWHERE));
    text_read_module(module, (Str){arena_copy(test_arena(), text.data, text.length), text.length}, layout_for_triple,
                     NULL);
    Arena scratch = arena_make(test_env());
    verify_module(module, &scratch);
    arena_clear(&scratch);
    return module;
}

static inline Str text_of(Module *module) {
    Buffer out = buffer_make(&module->arena);
    text_print_module(module, NULL, &out);
    return buffer_as_str(&out);
}
