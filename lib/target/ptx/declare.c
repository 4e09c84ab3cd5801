/* Parameters and results. A scalar takes at least 32 bits, except in a kernel; anything else is an array of bytes that
 * holds it as memory would. */
#include "target/ptx/ptx.h"

#include <inttypes.h>

enum { MAX_PARAM_ALIGN = 128, MAX_PARAM_BYTES = 1 << 16 };
enum { USUAL_KERNEL_BYTES = 4096, MAX_KERNEL_BYTES = 32764, VERSION_WITH_LARGE_PARAMS = 81 };

typedef struct Shape {
    u64 size;
    u32 align;
    bool is_scalar;
} Shape;

static Shape shape_of(const Module *module, const Param *param) {
    bool is_copy = param->flags & PARAM_BYVAL;
    const TypeInfo *info = type_info(&module->types, is_copy ? param->pointee : param->type);
    u64 align = MAX(info->align, is_copy ? (u64)1 << param->align_log2 : 1);
    bool is_scalar = !is_copy && info->kind < KIND_VECTOR && info->bits <= 64 && param->type != TYPE_F16;
    return (Shape){(u64)info->size.fixed, (u32)MIN(align, (u64)MAX_PARAM_ALIGN), is_scalar};
}

Type ptx_words_of(Module *module, const Param *param, Loc loc) {
    Shape shape = shape_of(module, param);
    if (shape.size > MAX_PARAM_BYTES)
        ir_fail(module, STATUS_UNSUPPORTED, loc, "%" PRIu64 " bytes are too many to pass by value; pass a pointer",
                shape.size);
    u32 word = 1U << trailing_zeros(shape.size | shape.align | sizeof(u32));
    return type_array(&module->types, type_int(&module->types, 8 * word), shape.size / word);
}

typedef struct Flattening {
    Job *job;
    Leaves *leaves;
    u32 param, align;
    Loc loc;
} Flattening;

static void flatten(const Flattening *f, Type type, u32 offset) { /* NOLINT(misc-no-recursion): MAX_TYPE_DEPTH */
    Module *module = f->job->module;
    TypeInfo info = *type_info(&module->types, type);
    if (info.scalable || (info.kind == KIND_VECTOR && (info.bits < 8 || !is_power_of_two(info.bits))))
        ir_fail(module, STATUS_UNSUPPORTED, f->loc, "PTX has no way to pass %s to or from a function",
                type_name(&module->types, type, &f->job->scratch));
    if (info.kind == KIND_VECTOR) {
        for (u32 i = 0; i < info.count; i++) flatten(f, info.element, offset + i * info.bits / 8);
    } else if (type_is_aggregate(&info)) {
        for (u64 i = 0; info.size.fixed && i < info.count; i++) {
            Field member = type_member(&info, i);
            flatten(f, member.type, offset + (u32)member.offset.fixed);
        }
    } else {
        for (u32 at = 0, size = (u32)MIN(info.size.fixed, 8); 8 * at < info.bits; at += size)
            vec_push(&f->job->scratch, f->leaves, (Leaf){f->param, offset + at, size, (offset | f->align) % size == 0});
    }
}

void ptx_add_leaves(Job *job, Leaves *leaves, const Param *param, u32 index, Loc loc) {
    Shape shape = shape_of(job->module, param);
    Type type = param->flags & PARAM_BYVAL ? ptx_words_of(job->module, param, loc) : param->type;
    flatten(&(Flattening){job, leaves, index, shape.align, loc}, type, 0);
    if (shape.is_scalar) vec_last(leaves).size = (u32)MAX(shape.size, sizeof(u32));
}

void ptx_declare_param(const Module *module, Buffer *out, const Param *param, bool of_kernel, const char *stem,
                       i64 index) {
    Shape shape = shape_of(module, param);
    if (!shape.is_scalar) {
        buffer_printf(out, ".param .align %u .b8 %s", shape.align, stem);
    } else if (of_kernel) {
        bool is_float = type_info(&module->types, param->type)->kind == KIND_FLOAT;
        buffer_printf(out, ".param .%c%u %s", is_float ? 'f' : 'u', 8 * (u32)shape.size, stem);
    } else {
        buffer_printf(out, ".param .b%u %s", shape.size > sizeof(u32) ? 64 : 32, stem);
    }
    if (index >= 0) buffer_printf(out, "%" PRId64, index);
    if (!shape.is_scalar) buffer_printf(out, "[%" PRIu64 "]", MAX(shape.size, 1));
}

static void declare_result(const Module *module, Buffer *out, const Signature *signature, const char *name) {
    if (signature->result.type == TYPE_VOID) return;
    buffer_byte(out, '(');
    ptx_declare_param(module, out, &signature->result, false, name, -1);
    buffer_text(out, ") ");
}

/* One more parameter points to the variadic arguments. */
static void declare_params(const Module *module, Buffer *out, const Signature *signature, bool of_kernel, bool named) {
    static const Param pointer = {.type = TYPE_PTR};
    u32 fixed = signature->variadic ? signature->fixed : signature->count;
    buffer_byte(out, '(');
    for (u32 i = 0; i < fixed + signature->variadic; i++) {
        if (i) buffer_text(out, ", ");
        ptx_declare_param(module, out, i < fixed ? &signature->params[i] : &pointer, of_kernel, named ? "$p" : "_",
                          named ? (i64)i : -1);
    }
    buffer_byte(out, ')');
}

Str ptx_prototype(const Module *module, Arena *arena, SignatureId signature) {
    Buffer out = buffer_make(arena);
    declare_result(module, &out, ir_signature(module, signature), "_");
    buffer_byte(&out, '_');
    declare_params(module, &out, ir_signature(module, signature), false, false);
    return buffer_as_str(&out);
}

static u64 parameter_bytes(const Module *module, const Signature *signature) {
    u64 size = 0;
    for (u32 i = 0; i < signature->count && size <= MAX_KERNEL_BYTES; i++) {
        Shape shape = shape_of(module, &signature->params[i]);
        size = align_up(size, shape.align) + shape.size;
    }
    return size;
}

u32 ptx_version_for_kernel(const Module *module, const Symbol *kernel) {
    return parameter_bytes(module, ir_signature(module, kernel->signature)) > USUAL_KERNEL_BYTES
               ? VERSION_WITH_LARGE_PARAMS
               : 0;
}

void ptx_function_head(const Module *module, Buffer *out, const Symbol *symbol) {
    const Signature *signature = ir_signature(module, symbol->signature);
    bool is_kernel = symbol->flags & FN_KERNEL;
    if (is_kernel && parameter_bytes(module, signature) > MAX_KERNEL_BYTES)
        ir_fail(module, STATUS_UNSUPPORTED, symbol->loc, "the parameters of a kernel may take at most %d bytes",
                MAX_KERNEL_BYTES);
    buffer_text(out, is_kernel ? ".entry " : ".func ");
    declare_result(module, out, signature, "$result");
    ptx_identifier(out, symbol->name);
    declare_params(module, out, signature, is_kernel, true);
}

const char *ptx_linkage(const Symbol *symbol) {
    if (!symbol->defined || symbol->linkage == LINKAGE_AVAILABLE_EXTERNALLY) return ".extern ";
    if (symbol_is_private(symbol)) return "";
    return symbol->linkage == LINKAGE_EXTERNAL ? ".visible " : ".weak ";
}
