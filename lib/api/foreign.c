/* Dynamic calls by libffi. */
#include "api/foreign.h"

#ifdef CG_HAVE_LIBFFI
#include "api/jit.h"

#include <ffi.h>

enum { MAX_PARAMS = 16, MAX_STRUCTS = 8, MAX_MEMBERS = 48, MAX_RESULT_SIZE = MAX_MEMBERS * sizeof(u64) };
enum { SEEN_INTEGER = 1, SEEN_FLOAT = 2, LARGEST_IN_REGISTERS = 16 };

struct Foreign {
    ffi_cif cif;
    CodeRoom closure;
    Handler handler;
    u32 struct_count, member_count;
    ffi_type *params[MAX_PARAMS], *members[MAX_MEMBERS];
    ffi_type structs[MAX_STRUCTS];
};

static ffi_type *describe_scalar(Type type, bool is_signed) {
    switch (type) {
    case TYPE_VOID: return &ffi_type_void;
    case TYPE_I8: return is_signed ? &ffi_type_sint8 : &ffi_type_uint8;
    case TYPE_I16: return is_signed ? &ffi_type_sint16 : &ffi_type_uint16;
    case TYPE_I32: return is_signed ? &ffi_type_sint32 : &ffi_type_uint32;
    case TYPE_I64: return &ffi_type_uint64;
    case TYPE_F32: return &ffi_type_float;
    case TYPE_F64: return &ffi_type_double;
    case TYPE_PTR: return &ffi_type_pointer;
    default: return NULL;
    }
}

static ffi_type *describe_member(Foreign *ffi, const Types *types, Type type, u32 *seen) {
    const TypeInfo *info = type_info(types, type);
    if (!type_is_aggregate(info)) {
        *seen |= info->kind == KIND_FLOAT ? SEEN_FLOAT : SEEN_INTEGER;
        return describe_scalar(type, true);
    }
    /* libffi has no arrays, and s390x tells one of a single float from a struct. A union has empty arrays. */
    bool is_plain = !info->packed && info->count > (info->kind == KIND_ARRAY);
    if (!is_plain || ffi->struct_count == MAX_STRUCTS || info->count >= MAX_MEMBERS - ffi->member_count) return NULL;
    ffi_type *whole = &ffi->structs[ffi->struct_count++];
    *whole = (ffi_type){.type = FFI_TYPE_STRUCT, .elements = ffi->members + ffi->member_count};
    ffi->member_count += (u32)info->count + 1;
    for (u64 i = 0; i < info->count; i++)
        if (!(whole->elements[i] = describe_member(ffi, types, type_member(info, i).type, seen))) return NULL;
    return whole;
}

static ffi_type *describe(Foreign *ffi, const Types *types, const Signature *signature, Param param) {
    const TypeInfo *info = type_info(types, param.type);
    if (param.flags & (PARAM_BYVAL | PARAM_SRET | PARAM_NEST | PARAM_STACK_ALIGN_16)) return NULL;
    if (!type_is_aggregate(info)) return describe_scalar(param.type, !(param.flags & PARAM_ZEXT));
    if (!signature->has_c_types) return NULL;
    u32 seen = 0;
    ffi_type *whole = describe_member(ffi, types, param.type, &seen);
    /* libffi 3.4 misplaces some structs that are split between integer and float registers. */
    return seen == (SEEN_INTEGER | SEEN_FLOAT) && info->size.fixed <= LARGEST_IN_REGISTERS ? NULL : whole;
}

static bool prepare(Foreign *ffi, const Types *types, const Signature *signature) {
    if (signature->count > MAX_PARAMS || signature->convention != CONVENTION_C) return false;
    ffi_type *result = describe(ffi, types, signature, signature->result);
    for (u32 i = 0; i < signature->count; i++)
        if (!(ffi->params[i] = describe(ffi, types, signature, signature->params[i]))) return false;
    if (!result || (signature->variadic && !signature->fixed)) return false;
    if (!signature->variadic)
        return ffi_prep_cif(&ffi->cif, FFI_DEFAULT_ABI, signature->count, result, ffi->params) == FFI_OK;
    return ffi_prep_cif_var(&ffi->cif, FFI_DEFAULT_ABI, signature->fixed, signature->count, result, ffi->params) ==
           FFI_OK;
}

/* libffi returns such an integer in a whole `ffi_arg`. */
static bool is_widened(const ffi_type *type) { return type->type >= FFI_TYPE_UINT8 && type->type <= FFI_TYPE_SINT32; }
static bool is_signed(const ffi_type *type) { return (type->type - FFI_TYPE_UINT8) % 2; }
static const bool is_big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

static void call_handler(ffi_cif *cif, void *result, void **arguments, void *data) {
    const Foreign *ffi = data;
    ffi->handler.function(ffi->handler.user, (const void *const *)arguments,
                          cif->rtype == &ffi_type_void ? NULL : result);
    if (!is_widened(cif->rtype)) return;
    u32 size = (u32)cif->rtype->size;
    u64 bits = load_integer(result, size, is_big_endian);
    *(ffi_arg *)result = is_signed(cif->rtype) ? (u64)sign_extend(bits, 8 * size) : bits;
}

/* It lives with the JIT's code, since libffi's own memory may be both writable and executable. */
static bool make_closure(Foreign *ffi, Jit *jit) {
    CodeRoom room = ffi->closure = jit_take_room(jit, sizeof(ffi_closure));
    if (!room.module) return false;
    ffi_closure *closure = memset(room.writable, 0, sizeof *closure);
    ffi_status status = ffi_prep_closure_loc(closure, &ffi->cif, call_handler, ffi, room.code);
    __builtin___clear_cache((char *)room.code, (char *)room.code + sizeof *closure);
    return status == FFI_OK;
}

Foreign *foreign_new(const cg_jit *jit, const Types *types, const Signature *signature, Handler handler) {
    const Allocator *allocator = &jit->env.allocator;
    Foreign *ffi = allocator->allocate(allocator->user, sizeof *ffi);
    if (!ffi) return NULL;
    *ffi = (Foreign){.handler = handler};
    if (prepare(ffi, types, signature) && (!handler.function || make_closure(ffi, jit->jit))) return ffi;
    foreign_free(allocator, ffi);
    return NULL;
}

void foreign_call(Foreign *ffi, void *function, const void *const *arguments, void *result) {
    /* libffi may change the array, and write past the end of a result. */
    void *values[MAX_PARAMS];
    ffi_arg returned[MAX_RESULT_SIZE / sizeof(ffi_arg)];
    for (u32 i = 0; i < ffi->cif.nargs; i++) values[i] = (void *)arguments[i];
    ffi_call(&ffi->cif, FFI_FN(function), returned, values);
    const ffi_type *type = ffi->cif.rtype;
    if (is_widened(type))
        store_integer(result, returned[0], (u32)type->size, is_big_endian);
    else if (type != &ffi_type_void)
        memcpy(result, returned, type->size);
}

void *foreign_address(const Foreign *ffi) { return ffi->closure.code; }

void foreign_free(const Allocator *allocator, Foreign *ffi) {
    if (ffi->closure.module) jit_unload(ffi->closure.module);
    allocator->release(allocator->user, ffi, sizeof *ffi);
}

#else

Foreign *foreign_new(const cg_jit *jit, const Types *types, const Signature *signature, Handler handler) {
    (void)jit, (void)types, (void)signature, (void)handler;
    return NULL;
}

void foreign_call(Foreign *ffi, void *function, const void *const *arguments, void *result) {
    (void)ffi, (void)function, (void)arguments, (void)result;
}

void *foreign_address(const Foreign *ffi) { return (void *)ffi; }
void foreign_free(const Allocator *allocator, Foreign *ffi) { (void)allocator, (void)ffi; }

#endif
