/* Calls between interpreted and native code, through libffi. */
#include "interp/state.h"

#ifdef CG_HAVE_LIBFFI
#include <ffi.h>
#include <float.h>

enum { MAX_NATIVE_DEPTH = 256, MAX_FFI_MEMBERS = 1 << 16, SCRATCH_ALIGN_LOG2 = 4 };

#if defined(__x86_64__)
enum { PASSES_FLOAT_PAIR_AS_DOUBLE = true, PASSES_RESULT_POINTER_FIRST = true };
#elif defined(__aarch64__)
enum { PASSES_FLOAT_PAIR_AS_DOUBLE = true, PASSES_RESULT_POINTER_FIRST = false };
#else
enum { PASSES_FLOAT_PAIR_AS_DOUBLE = false, PASSES_RESULT_POINTER_FIRST = true };
#endif

struct Callback {
    Interp *interp;
    SymbolId function;
    bool is_callable;
    ffi_cif cif;
    ffi_closure *closure;
    Callback *next;
};

static ffi_type *new_ffi_struct(Arena *arena, u64 members) {
    ffi_type *type = arena_new(arena, ffi_type);
    type->type = FFI_TYPE_STRUCT;
    type->elements = arena_zeroed(arena, ffi_type *, members + 1);
    return type;
}

static ffi_type *describe_integer(Arena *arena, u32 bits, bool is_signed) {
    if (bits <= 8) return is_signed ? &ffi_type_sint8 : &ffi_type_uint8;
    if (bits <= 16) return is_signed ? &ffi_type_sint16 : &ffi_type_uint16;
    if (bits <= 32) return is_signed ? &ffi_type_sint32 : &ffi_type_uint32;
    if (bits <= 64) return &ffi_type_uint64;
    if (bits > 128 || __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) return NULL;
    ffi_type *pair = new_ffi_struct(arena, 2);
    pair->elements[0] = pair->elements[1] = &ffi_type_uint64;
    pair->size = pair->alignment = 16;
    return pair;
}

/* Null for a type that libffi cannot pass. */
static ffi_type *describe(const Interp *interp, Arena *arena, Type type, u32 flags) {
    const TypeInfo *info = interp_type(interp, type);
    if (info->kind == KIND_VOID) return &ffi_type_void;
    if (info->kind == KIND_POINTER) return &ffi_type_pointer;
    if (info->kind == KIND_INT) return describe_integer(arena, info->bits, flags & PARAM_SEXT);
    if (type == TYPE_F32) return &ffi_type_float;
    if (type == TYPE_F64) return &ffi_type_double;
    if (type == (LDBL_MANT_DIG == 64 ? TYPE_F80 : TYPE_F128)) return &ffi_type_longdouble;
    if (info->kind == KIND_VECTOR && info->size.fixed == 8 && PASSES_FLOAT_PAIR_AS_DOUBLE) return &ffi_type_double;
    if (!type_is_aggregate(info) || !info->count || info->count > MAX_FFI_MEMBERS || info->packed) return NULL;
    ffi_type *whole = new_ffi_struct(arena, info->count);
    for (u64 i = 0; i < info->count; i++) {
        bool is_repeat = i && info->kind == KIND_ARRAY;
        whole->elements[i] = is_repeat ? whole->elements[0] : describe(interp, arena, type_member(info, i).type, 0);
        if (!whole->elements[i]) return NULL;
    }
    return whole;
}

static bool prepare(const Interp *interp, Arena *arena, const Signature *call, ffi_cif *cif) {
    if (interp->module->types.layout.big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)) return false;
    ffi_type **params = arena_array(arena, ffi_type *, call->count);
    for (u32 i = 0; i < call->count; i++) {
        const Param *param = &call->params[i];
        params[i] = describe(interp, arena, param->flags & PARAM_BYVAL ? param->pointee : param->type, param->flags);
        if (!params[i] || param->flags & PARAM_NEST || (param->flags & PARAM_SRET && !PASSES_RESULT_POINTER_FIRST))
            return false;
    }
    ffi_type *result = describe(interp, arena, call->result.type, call->result.flags);
    if (!result) return false;
    if (call->variadic)
        return ffi_prep_cif_var(cif, FFI_DEFAULT_ABI, call->fixed, call->count, result, params) == FFI_OK;
    return ffi_prep_cif(cif, FFI_DEFAULT_ABI, call->count, result, params) == FFI_OK;
}

static u8 *scratch_for(Interp *interp, Type type) {
    u64 size = bytes_of(interp, interp_type(interp, type)->size);
    return allocate_zeroed(&interp->stack, size + sizeof(ffi_arg), SCRATCH_ALIGN_LOG2);
}

/* libffi returns such an integer in a whole `ffi_arg`. */
static bool is_widened(const TypeInfo *info) { return info->kind == KIND_INT && info->bits < 64; }

void call_native(Interp *interp, void *code, const Signature *call, const Lane *const *arguments, Lane *result) {
    ffi_cif cif;
    if (!prepare(interp, &interp->stack, call, &cif))
        interp_fail(interp, STATUS_UNSUPPORTED, "the interpreter cannot call native code with this signature");
    if (interp->native_depth == MAX_NATIVE_DEPTH)
        interp_fail(interp, STATUS_UNSUPPORTED, "native and interpreted calls alternate too deeply");
    void **values = arena_array(&interp->stack, void *, call->count);
    for (u32 i = 0; i < call->count; i++) {
        bool is_copy = call->params[i].flags & PARAM_BYVAL;
        values[i] = is_copy ? lane_pointer(arguments[i]) : scratch_for(interp, call->params[i].type);
        if (!is_copy) memory_store(interp, call->params[i].type, arguments[i], values[i]);
    }
    void *returned = scratch_for(interp, call->result.type);
    interp->native_depth++;
    ffi_call(&cif, FFI_FN(code), returned, values);
    interp->native_depth--;
    const TypeInfo *info = interp_type(interp, call->result.type);
    if (is_widened(info))
        lane_set(result, *(ffi_arg *)returned & low_mask(info->bits));
    else
        memory_load(interp, call->result.type, result, returned);
}

static void call_back(ffi_cif *cif, void *returned, void **values, void *data) {
    const Callback *callback = data;
    Interp *interp = callback->interp;
    const Symbol *symbol = ir_symbol(interp->module, callback->function);
    const Signature *signature = ir_signature(interp->module, symbol->signature);
    if (!callback->is_callable)
        interp_fail(interp, STATUS_UNSUPPORTED, "native code cannot call '%s' in the interpreter", symbol->name.data);
    ArenaMark mark = arena_mark(&interp->stack);
    const void **arguments = arena_array(&interp->stack, const void *, cif->nargs);
    for (u32 i = 0; i < cif->nargs; i++)
        arguments[i] = signature->params[i].flags & PARAM_BYVAL ? (void *)&values[i] : values[i];
    execute_from_memory(interp, callback->function, arguments, 0, returned);
    arena_release(&interp->stack, mark);
    const TypeInfo *info = interp_type(interp, signature->result.type);
    if (!is_widened(info)) return;
    u64 bits = load_integer(returned, (info->bits + 7) / 8, interp->module->types.layout.big_endian);
    *(ffi_arg *)returned = signature->result.flags & PARAM_SEXT ? (u64)sign_extend(bits, info->bits) : bits;
}

void *make_callback(Interp *interp, SymbolId function) {
    const Signature *signature = ir_signature(interp->module, ir_symbol(interp->module, function)->signature);
    Callback *callback = arena_new(&interp->heap, Callback);
    *callback = (Callback){.interp = interp, .function = function, .next = interp->callbacks};
    callback->is_callable = !signature->variadic && prepare(interp, &interp->heap, signature, &callback->cif);
    if (!callback->is_callable) ffi_prep_cif(&callback->cif, FFI_DEFAULT_ABI, 0, &ffi_type_void, NULL);
    void *code;
    callback->closure = ffi_closure_alloc(sizeof(ffi_closure), &code);
    if (callback->closure) interp->callbacks = callback;
    if (!callback->closure ||
        ffi_prep_closure_loc(callback->closure, &callback->cif, call_back, callback, code) != FFI_OK)
        interp_fail(interp, STATUS_SYSTEM, "libffi could not make a closure");
    return code;
}

void free_callbacks(Interp *interp) {
    for (; interp->callbacks; interp->callbacks = interp->callbacks->next) ffi_closure_free(interp->callbacks->closure);
}

#else

void call_native(Interp *interp, void *code, const Signature *call, const Lane *const *arguments, Lane *result) {
    (void)code, (void)call, (void)arguments, (void)result;
    interp_fail(interp, STATUS_UNSUPPORTED, "the interpreter was built without libffi, and cannot call native code");
}

/* No native code runs, so any distinct address will do. */
void *make_callback(Interp *interp, SymbolId function) { return &interp->entities[function]; }
void free_callbacks(Interp *interp) { (void)interp; }

#endif
