/* Callers and callbacks. */
#include "api/c_signature.h"
#include "api/foreign.h"
#include "api/jit.h"

/* Behind both handles. It has a Foreign or a bridge. */
typedef struct Dynamic {
    Allocator allocator;
    Foreign *foreign;
    cg_code *bridge;
    void *address; /* of the bridge, or of the callback */
    u32 param_count;
    bool has_result;
} Dynamic;

static void drop(const Dynamic *dynamic) {
    if (dynamic->foreign) foreign_free(&dynamic->allocator, dynamic->foreign);
    cg_code_free(dynamic->bridge);
}

static Dynamic *new_dynamic(cg_jit *jit, cg_signature *signature, Handler handler) {
    cg_module *module = module_of(signature);
    SignatureId id = signature_in(signature, signature);
    api_require_jit(module, jit);
    if (has_c_types(module, id)) api_lower(module, &module->scratch, id); /* refuses what C lacks */
    Signature shape = *ir_signature(&module->ir, id);
    REQUIRE(module, !handler.function || !shape.variadic, "a callback cannot be variadic");
    Dynamic dynamic = {jit->env.allocator, .param_count = shape.count, .has_result = shape.result.type != TYPE_VOID};
    dynamic.foreign = foreign_new(jit, types_of(module), &shape, handler);
    if (!dynamic.foreign) dynamic.bridge = bridge_compile(module, jit, id, handler);
    dynamic.address = dynamic.foreign ? foreign_address(dynamic.foreign) : cg_code_find(dynamic.bridge, BRIDGE_NAME);
    Dynamic *kept = dynamic.allocator.allocate(dynamic.allocator.user, sizeof *kept);
    if (kept) return memcpy(kept, &dynamic, sizeof dynamic);
    drop(&dynamic);
    env_fail(&module->env, STATUS_NO_MEMORY, NOWHERE, "out of memory");
}

static void free_dynamic(Dynamic *dynamic) {
    if (!dynamic) return;
    drop(dynamic);
    dynamic->allocator.release(dynamic->allocator.user, dynamic, sizeof *dynamic);
}

cg_caller *cg_caller_new(cg_jit *jit, cg_signature *signature) {
    ENTER(signature, NULL);
    return (cg_caller *)new_dynamic(jit, signature, (Handler){0});
}

cg_status cg_caller_call(cg_caller *caller, void *function, const void *const *arguments, uint32_t count,
                         void *result) {
    const Dynamic *dynamic = (const Dynamic *)caller;
    if (!dynamic || !function || count != dynamic->param_count || (dynamic->has_result && !result))
        return CG_ERROR_INVALID;
    for (u32 i = 0; i < count; i++)
        if (!arguments || !arguments[i]) return CG_ERROR_INVALID;
    if (dynamic->foreign)
        foreign_call(dynamic->foreign, function, arguments, result);
    else
        ((CallerBridge *)dynamic->address)(function, arguments, result);
    return CG_OK;
}

void cg_caller_free(cg_caller *caller) { free_dynamic((Dynamic *)caller); }

cg_callback *cg_callback_new(cg_jit *jit, cg_signature *signature, cg_callback_fn handler, void *user) {
    ENTER(signature, NULL);
    REQUIRE(signature, handler, "the handler is null");
    return (cg_callback *)new_dynamic(jit, signature, (Handler){handler, user});
}

void *cg_callback_address(cg_callback *callback) { return callback ? ((Dynamic *)callback)->address : NULL; }
void cg_callback_free(cg_callback *callback) { free_dynamic((Dynamic *)callback); }
