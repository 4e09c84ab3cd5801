/* Moves values through PTX's parameters: on entry, at a call and at a return. */
#include "target/ptx/writer.h"

#include <stdio.h>

enum { FIRST_ARGUMENT = 2 }; /* after the callee and the signature: see lower.c */

typedef struct Where {
    char name[16];
    Leaf leaf;
} Where;

static Where in_parameter(const char *stem, Leaf leaf) {
    Where where = {.leaf = leaf};
    (void)snprintf(where.name, sizeof where.name, "%s%u", stem, leaf.param);
    return where;
}

/* PTX has no unaligned access, and a packed struct has such members. */
static void load_bytes(Writer *w, Reg reg, Where from, u32 size) {
    Reg whole = ptx_new_register(w, REG_64), byte = ptx_new_register(w, REG_64);
    ptx_line(w, "mov.b64 #r, 0", whole);
    for (u32 i = 0; i < size; i++) {
        ptx_line(w, "ld.param.u8 #r, [#s+#u]", byte, from.name, from.leaf.offset + i);
        ptx_line(w, "bfi.b64 #r, #r, #r, #u, 8", whole, byte, whole, 8 * i);
    }
    ptx_line(w, "cvt.u#u.u64 #r, #r", 8U << reg % REG_KINDS, reg, whole);
}

static void store_bytes(Writer *w, Where to, Reg reg) {
    Reg rest = ptx_new_register(w, REG_64);
    ptx_line(w, "cvt.u64.u#u #r, #r", 8U << reg % REG_KINDS, rest, reg);
    for (u32 i = 0; i < to.leaf.size; i++) {
        if (i) ptx_line(w, "shr.u64 #r, #r, 8", rest, rest);
        ptx_line(w, "st.param.b8 [#s+#u], #r", to.name, to.leaf.offset + i, rest);
    }
}

static void load(Writer *w, Reg reg, u32 size, Where from) {
    Reg loaded = reg % REG_KINDS == REG_PREDICATE ? ptx_new_register(w, REG_32) : reg;
    if (from.leaf.is_aligned)
        ptx_line(w, "ld.param.b#u #r, [#s+#u]", 8 * size, loaded, from.name, from.leaf.offset);
    else
        load_bytes(w, loaded, from, size);
    if (loaded != reg) ptx_test_low_bit(w, reg, loaded);
}

/* A register with what the leaf is to hold. */
static Reg passed(Writer *w, Ref value, Leaf leaf, u32 flags) {
    Reg reg = ptx_register(w, value);
    u32 bits = ir_bits(w->fn, value);
    if (bits >= 8 * leaf.size || ir_type(w->fn, value) == TYPE_F16) return reg;
    Reg wide = ptx_new_register(w, REG_32);
    const char *sign = flags & PARAM_SEXT ? "s" : "u";
    if (bits == 1)
        ptx_line(w, "selp.b32 #r, #s, 0, #r", wide, flags & PARAM_SEXT ? "-1" : "1", reg);
    else
        ptx_line(w, "cvt.#s32.#s#u #r, #r", sign, sign, bits, wide, reg);
    return wide;
}

static void store(Writer *w, Where to, Reg reg) {
    if (to.leaf.is_aligned)
        ptx_line(w, "st.param.b#u [#s+#u], #r", 8 * to.leaf.size, to.name, to.leaf.offset, reg);
    else
        store_bytes(w, to, reg);
}

static Leaves leaves_of_result(Writer *w, const Param *result) {
    Leaves leaves = {0};
    if (result->type != TYPE_VOID) ptx_add_leaves(w->job, &leaves, result, 0, w->inst->loc);
    return leaves;
}

static Signature own_signature(const Writer *w) {
    return *ir_signature(w->fn->module, ir_own_symbol(w->fn)->signature);
}

void ptx_describe_parameters(Writer *w) {
    Signature declared = own_signature(w);
    for (u32 i = 0; i < declared.count; i++) {
        if (declared.params[i].flags & PARAM_BYVAL)
            vec_push(&w->job->scratch, &w->parameters, (Leaf){.param = i});
        else
            ptx_add_leaves(w->job, &w->parameters, &declared.params[i], i, ir_own_symbol(w->fn)->loc);
    }
    ENSURE(w->job->env, w->parameters.count == ir_signature(w->fn->module, w->fn->signature)->count,
           "each legal parameter has a place");
    for (u32 i = 0; i < w->parameters.count; i++) w->values[ir_param(i)].declared = w->parameters.items[i].param;
}

void ptx_load_parameters(Writer *w) {
    Signature declared = own_signature(w);
    for (u32 i = 0; i < w->parameters.count; i++) {
        const Value *value = &w->values[ir_param(i)];
        Leaf leaf = w->parameters.items[i];
        if (!value->reg || !value->is_needed) continue;
        u32 size = leaf.size; /* a kernel's narrow scalars are not widened */
        if (ir_own_symbol(w->fn)->flags & FN_KERNEL)
            size = MIN(size, (u32)ir_info(w->fn, declared.params[leaf.param].type)->size.fixed);
        load(w, value->reg, size, in_parameter("$p", leaf));
    }
}

void ptx_write_return(Writer *w) {
    Param result = own_signature(w).result;
    Leaves leaves = leaves_of_result(w, &result);
    ENSURE(w->job->env, leaves.count == w->inst->list.count, "each legal result has a place");
    for (u32 i = 0; i < leaves.count; i++)
        store(w, (Where){"$result", leaves.items[i]},
              passed(w, ir_arg(w->fn, w->ref, i), leaves.items[i], result.flags));
    ptx_line(w, "ret");
}

Reg ptx_result(const Writer *w, u32 index) {
    Reg own = w->values[w->ref].reg;
    return ir_info(w->fn, w->inst->type)->kind == KIND_STRUCT ? w->results.items[own + index] : own;
}

static void declare(Writer *w, const Param *param, const char *stem, i64 index) {
    ptx_declare_param(w->fn->module, &w->line, param, false, stem, index);
    ptx_line(w, "");
}

/* Nothing may come between the stores and the call, so their values are made first. */
static void pass_arguments(Writer *w, const Signature *signature) {
    Leaves leaves = {0};
    for (u32 i = 0; i < signature->count; i++) ptx_add_leaves(w->job, &leaves, &signature->params[i], i, w->inst->loc);
    ENSURE(w->job->env, FIRST_ARGUMENT + leaves.count == w->inst->list.count, "each legal argument has a place");
    Reg *registers = arena_array(&w->job->scratch, Reg, leaves.count);
    for (u32 i = 0; i < leaves.count; i++)
        registers[i] = passed(w, ir_arg(w->fn, w->ref, FIRST_ARGUMENT + i), leaves.items[i],
                              signature->params[leaves.items[i].param].flags);
    for (u32 i = 0; i < signature->count; i++) declare(w, &signature->params[i], "$a", i);
    if (signature->result.type != TYPE_VOID) declare(w, &signature->result, "$answer", -1);
    for (u32 i = 0; i < leaves.count; i++) store(w, in_parameter("$a", leaves.items[i]), registers[i]);
}

/* ptxas refuses a direct call that differs from the declaration, so such a call goes through a pointer. */
static bool calls_directly(Writer *w, const Symbol *callee, Str prototype) {
    if (!callee || callee->kind != SYMBOL_FUNCTION) return false;
    if (callee->flags & FN_KERNEL)
        ir_fail(w->fn->module, STATUS_UNSUPPORTED, w->inst->loc, "@%s is a kernel, so only the host can start it",
                callee->name.data);
    return str_equal(prototype, ptx_prototype(w->fn->module, &w->job->scratch, callee->signature));
}

void ptx_write_call(Writer *w) {
    const Function *fn = w->fn;
    const Symbol *callee = ir_callee(fn, w->ref) ? ir_symbol(fn->module, ir_callee(fn, w->ref)) : NULL;
    if (callee && is_nvvm_name(callee->name)) {
        ptx_write_intrinsic(w, callee->name, FIRST_ARGUMENT);
        return;
    }
    SignatureId id = (SignatureId)ir_const_bits(fn, ir_arg(fn, w->ref, 1));
    Signature signature = *ir_signature(fn->module, id);
    Str prototype = ptx_prototype(fn->module, &w->job->scratch, id);
    Reg pointer = calls_directly(w, callee, prototype) ? 0 : ptx_register(w, ir_arg(fn, w->ref, 0));
    buffer_text(&w->text, "\t{\n");
    if (pointer) ptx_line(w, "$type#u: .callprototype #s", w->ref, prototype.data);
    pass_arguments(w, &signature);
    ptx_put(w, "call #s", signature.result.type == TYPE_VOID ? "" : "($answer), ");
    pointer ? ptx_put(w, "#r, (", pointer) : ptx_put(w, "#n, (", ir_arg(fn, w->ref, 0));
    for (u32 i = 0; i < signature.count; i++) ptx_put(w, i ? ", $a#u" : "$a#u", i);
    ptx_line(w, pointer ? "), $type#u" : ")", w->ref);
    Leaves results = leaves_of_result(w, &signature.result);
    for (u32 i = 0; i < results.count; i++)
        load(w, ptx_result(w, i), results.items[i].size, (Where){"$answer", results.items[i]});
    buffer_text(&w->text, "\t}\n");
}
