/* The intrinsics that become calls of the C library or of the compiler's runtime. */
#include "ir/lanes.h"
#include "text/intrinsics.h"

static Ref call_runtime(Reader *r, Str name, Type result, const Ref *args, u32 count, u32 flags) {
    Param params[2];
    for (u32 i = 0; i < count; i++) {
        Type type = ir_type(&r->work, args[i]);
        params[i] = (Param){.type = type, .flags = type == TYPE_I32 ? PARAM_SEXT : 0};
    }
    SignatureId signature = ir_intern_signature(r->module, (Signature){{.type = result}, params, .count = count});
    Ref callee = ir_symbol_address(&r->work, use_runtime_function(r, name, signature));
    Ref ref = ir_call(&r->b, signature, callee, args);
    ir_inst(&r->work, ref)->flags = (u16)(flags | FN_NO_UNWIND | FN_WILL_RETURN);
    return ref;
}

/* The first argument as a type that the C library has. */
static Ref library_operand(Reader *r, const Intrinsic *row, const Call *call) {
    Ref x = call->args[0];
    if (ir_info_of(&r->work, x)->kind != KIND_FLOAT)
        refuse(r, "llvm.%s is not supported for %s", row->name, spelled(r, ir_type(&r->work, x)));
    return ir_type(&r->work, x) == TYPE_F16 ? ir_cast(&r->b, OP_FPEXT, x, TYPE_F32) : x;
}

/* The C function of the row's name, for the type of the first of `args`. */
static Ref call_math(Reader *r, const Intrinsic *row, Type result, const Ref *args, u32 count, u32 flags) {
    static const char suffixes[][5] = {"f", "", "l", "f128"}, modes[] = "sdxt";
    u32 precision = ir_type(&r->work, args[0]) - TYPE_F32;
    Buffer name = buffer_make(&r->scratch);
    if (!strcmp(row->name, "powi")) {
        buffer_printf(&name, "__powi%cf2", modes[precision]);
    } else {
        buffer_printf(&name, "%s%s", row->name, suffixes[precision]);
    }
    return call_runtime(r, buffer_as_str(&name), result, args, count, flags);
}

static Ref to_long(Reader *r, const Intrinsic *row, const Call *call) {
    Ref x = library_operand(r, row, call);
    return ir_resize(&r->b, OP_SEXT, call_math(r, row, TYPE_I64, &x, 1, FN_NO_READ | FN_NO_WRITE), call->type);
}

static Ref with_exponent(Reader *r, const Intrinsic *row, const Call *call) {
    Ref args[] = {library_operand(r, row, call), call->args[1]};
    if (ir_bits(&r->work, args[1]) > 32)
        refuse(r, "llvm.%s is not supported with an exponent above 32 bits", row->name);
    args[1] = ir_resize(&r->b, OP_SEXT, args[1], TYPE_I32);
    Ref result = call_math(r, row, ir_type(&r->work, args[0]), args, 2, FN_NO_READ | FN_NO_WRITE);
    return ir_cast(&r->b, OP_FPTRUNC, result, call->type);
}

/* The C function returns its second result through a pointer; `op` converts that. */
static Ref split_float(Reader *r, const Intrinsic *row, const Call *call) {
    Builder *b = &r->b;
    const TypeInfo *pair = info_of_type(r, call->type);
    if (pair->kind != KIND_STRUCT || pair->count != 2) reject(r, "llvm.%s returns a pair", row->name);
    Type first = pair->fields[0].type, second = pair->fields[1].type;
    Ref x = library_operand(r, row, call);
    Type stored = row->op == OP_SEXT ? TYPE_I32 : ir_type(b->fn, x);
    u32 align_log2 = log2_floor(info_of_type(r, stored)->align);
    Ref slot = ir_new_slot(b->fn, info_of_type(r, stored)->size, align_log2);
    Ref fraction = call_math(r, row, ir_type(b->fn, x), (Ref[]){x, slot}, 2, FN_ARGUMENT_MEMORY);
    fraction = ir_cast(b, OP_FPTRUNC, fraction, first);
    Ref rest = ir_load(b, stored, slot, align_log2);
    return build_pair(r, fraction,
                      row->op == OP_SEXT ? ir_resize(b, OP_SEXT, rest, second) : ir_cast(b, row->op, rest, second));
}

static Ref with_lane(Builder *b, Ref vector, Ref element, u32 lane) {
    return ir_ternary(b, OP_INSERT_LANE, vector, element, ir_const(b->fn, TYPE_I64, lane));
}

/* A fixed vector takes a call for each lane. The result is a vector, or a pair of them. */
static Ref for_each_lane(Reader *r, const Intrinsic *row, const Call *call, Expansion *scalar) {
    Builder *b = &r->b;
    TypeInfo shape = *ir_info_of(b->fn, call->args[0]), whole = *info_of_type(r, call->type);
    if (shape.kind != KIND_VECTOR || shape.scalable) return scalar(r, row, call);
    bool is_pair = whole.kind == KIND_STRUCT && whole.count == 2;
    Ref results[2], args[2];
    Type elements[2];
    for (u32 i = 0; i <= is_pair; i++) {
        Type vector = is_pair ? whole.fields[i].type : call->type;
        elements[i] = info_of_type(r, vector)->element;
        if (info_of_type(r, vector)->kind != KIND_VECTOR || info_of_type(r, vector)->count != shape.count)
            reject(r, "llvm.%s gives as many lanes as it takes", row->name);
        results[i] = ir_poison(b->fn, vector);
    }
    Call one = {is_pair ? type_struct(r->types, elements, 2, false) : elements[0], call->flags, args, call->params,
                row->least_arguments};
    for (u32 lane = 0; lane < shape.count; lane++) {
        for (u32 i = 0; i < one.count; i++) {
            bool is_vector = ir_info_of(b->fn, call->args[i])->kind == KIND_VECTOR;
            args[i] = is_vector ? ir_lane(b, call->args[i], ir_const(b->fn, TYPE_I64, lane)) : call->args[i];
        }
        Ref result = scalar(r, row, &one);
        for (u32 i = 0; i <= is_pair; i++)
            results[i] = with_lane(b, results[i], is_pair ? ir_extract(b, result, i) : result, lane);
    }
    return is_pair ? build_pair(r, results[0], results[1]) : results[0];
}

Ref library_to_long(Reader *r, const Intrinsic *row, const Call *call) { return for_each_lane(r, row, call, to_long); }

Ref library_with_exponent(Reader *r, const Intrinsic *row, const Call *call) {
    return for_each_lane(r, row, call, with_exponent);
}

Ref library_split_float(Reader *r, const Intrinsic *row, const Call *call) {
    return for_each_lane(r, row, call, split_float);
}

Ref library_clear_cache(Reader *r, const Intrinsic *row, const Call *call) {
    return (void)row, call_runtime(r, STR("__clear_cache"), TYPE_VOID, call->args, 2, 0);
}
