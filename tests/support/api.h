/* For tests of the public API. */
#pragma once

#include "support/test.h"

#include <codegen/codegen.h>

#define EXPECT_NO_ERROR(module) EXPECT(!cg_module_error(module), "%s", cg_module_error(module))

static inline cg_module *parsed(const char *text) {
    cg_module *module = cg_module_new("test.ll");
    cg_module_parse(module, text, strlen(text));
    EXPECT_NO_ERROR(module);
    return module;
}

static inline const char *printed(cg_module *module) {
    const char *text = cg_module_print(module, NULL);
    EXPECT_NO_ERROR(module);
    return text;
}

/* Defines a function whose `count` parameters all have one type. */
static inline cg_builder *define(cg_module *module, const char *name, cg_type *result, cg_type *param, u32 count) {
    cg_type *params[] = {param, param, param, param};
    return cg_function_define(cg_function_new(module, name, cg_signature_new(module, result, params, count)));
}

/* Loads the module into a JIT of its own, frees it, and finds a name. */
static inline void *compiled(cg_module *module, const char *name) {
    void *address = cg_code_find(cg_jit_add(cg_jit_new(), module), name);
    EXPECT_NO_ERROR(module);
    EXPECT(address, "there is no '%s'", name);
    cg_module_free(module);
    return address;
}

/* Loads the module, and frees it. */
static inline cg_code *added(cg_jit *jit, cg_module *module) {
    cg_code *code = cg_jit_add(jit, module);
    EXPECT_NO_ERROR(module);
    cg_module_free(module);
    return code;
}

typedef int64_t Constant(void);

/* A module with one Constant. */
static inline cg_module *returning(const char *name, int64_t value) {
    cg_module *module = cg_module_new(name);
    cg_type *type = cg_type_int(module, 64);
    cg_builder *b = define(module, name, type, NULL, 0);
    cg_build_return(b, cg_const_int(b, type, value));
    return module;
}
