/* The two ways to make a dynamic call. libffi costs no compiling, so it serves each signature that it is sure to get
 * right. For the rest a bridge is compiled. */
#pragma once

#include "api/handle.h"

typedef struct Handler {
    cg_callback_fn function;
    void *user;
} Handler;

/* foreign.c */

typedef struct Foreign Foreign;

/* With a handler it is also a function. Null if libffi cannot serve. */
Foreign *foreign_new(const cg_jit *jit, const Types *types, const Signature *signature, Handler handler);
void foreign_call(Foreign *ffi, void *function, const void *const *arguments, void *result);
void *foreign_address(const Foreign *ffi);
void foreign_free(const Allocator *allocator, Foreign *ffi);

/* bridge.c */

#define BRIDGE_NAME "cg.bridge"
typedef void CallerBridge(void *function, const void *const *arguments, void *result);

/* With a handler, a function of the signature that calls it; without, a CallerBridge. Fails through `module`. */
cg_code *bridge_compile(cg_module *module, cg_jit *jit, SignatureId signature, Handler handler);
