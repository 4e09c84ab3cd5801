/* From a C signature to the IR's, and the code on each side of a call. */
#include "abi/classify.h"

enum { WORD_ALIGN_LOG2 = 3 };

struct CValue {
    Type type;
    Type passed;     /* differs for a `bool`, and for what a variadic call promotes */
    u16 extension;   /* how an integer gets wider */
    bool is_pointer; /* the builder has a pointer to it, not its value */
    u8 align_log2;   /* of what that points to */
    Passing passing;
};

/* Signatures. */

typedef struct Lowerer {
    const CAbi *abi;
    Classifier classifier;
    Arena *arena;
    Map checked_types;
    Vec(Param) params;
} Lowerer;

static bool is_c_scalar(const CAbi *abi, Type type) {
    if (type == TYPE_F16) return abi->has_half;
    return type == TYPE_F80 ? abi->has_x87 : type > TYPE_VOID && type < FIXED_TYPE_COUNT;
}

static bool is_c_vector(const CAbi *abi, const TypeInfo *info) {
    bool has_c_lanes = is_c_scalar(abi, info->element) && info->bits >= 8 && info->bits <= 64 && info->count > 1;
    u64 bits = info->count * info->bits;
    return !info->scalable && has_c_lanes && (bits == 64 || bits == 128);
}

static _Noreturn void refuse_type(const Lowerer *lowerer, Type type, const char *cause) {
    env_fail(lowerer->arena->env, STATUS_UNSUPPORTED, NOWHERE, "%s cannot be passed as C passes it on %s: %s",
             type_name(lowerer->classifier.types, type, lowerer->arena), lowerer->abi->target, cause);
}

static void check_type(Lowerer *lowerer, Type type) {
    const TypeInfo *info = type_info(lowerer->classifier.types, type);
    if (is_c_scalar(lowerer->abi, type) || (*map_slot(lowerer->arena, &lowerer->checked_types, type))++) return;
    if (info->kind == KIND_VECTOR && !is_c_vector(lowerer->abi, info))
        refuse_type(lowerer, type, "how such a vector is passed depends on the CPU's features or on the compiler");
    if (info->kind < KIND_VECTOR) refuse_type(lowerer, type, "C has no such type there");
    if (info->kind == KIND_ARRAY) check_type(lowerer, info->element);
    for (u64 i = 0; info->kind == KIND_STRUCT && i < info->count; i++) check_type(lowerer, info->fields[i].type);
}

static Type promoted(Type type) { return type == TYPE_F32 ? TYPE_F64 : type <= TYPE_I16 ? TYPE_I32 : type; }

static CValue classify(Lowerer *lowerer, Param param, bool is_result, bool is_variadic) {
    CValue value = {.is_pointer = param.flags & (PARAM_BYVAL | PARAM_SRET), .align_log2 = param.align_log2};
    value.type = value.passed = value.is_pointer ? param.pointee : param.type;
    if (value.type == TYPE_VOID && !value.is_pointer) return value;
    check_type(lowerer, value.type);
    TypeKind kind = type_info(lowerer->classifier.types, value.type)->kind;
    if (kind == KIND_ARRAY) refuse_type(lowerer, value.type, "an array goes in a struct, or by a pointer");
    if (value.is_pointer && kind != KIND_STRUCT)
        refuse_type(lowerer, value.type, "only a struct or a union may be given by a pointer");
    if (value.type <= TYPE_I32)
        value.extension = param.flags & PARAM_ZEXT || value.type == TYPE_I1 ? PARAM_ZEXT : PARAM_SEXT;
    value.passed = is_variadic ? promoted(value.type) : value.type == TYPE_I1 ? TYPE_I8 : value.type;
    value.passing = lowerer->abi->classify(&lowerer->classifier,
                                           (CArgument){value.passed, value.extension, is_result, is_variadic});
    return value;
}

static u8 align_log2_of(const Types *types, Type type) { return (u8)log2_floor(type_info(types, type)->align); }
static u8 stack_align_log2(const Types *types, Type type) { return MAX(align_log2_of(types, type), WORD_ALIGN_LOG2); }

static Param direct_param(const CValue *value, Param declared) {
    u16 kept = declared.flags & (PARAM_NEST | (u16)~PARAM_ABI_FLAGS);
    return (Param){.type = value->passed, .flags = value->passing.flags | kept, .align_log2 = declared.align_log2};
}

static void add_params(Lowerer *lowerer, const CValue *value, Param declared) {
    const Passing *passing = &value->passing;
    Param param = {.type = TYPE_PTR};
    if (passing->route == ROUTE_DIRECT) param = direct_param(value, declared);
    if (passing->route == ROUTE_STACK)
        param =
            (Param){TYPE_PTR, value->type, PARAM_BYVAL, stack_align_log2(lowerer->classifier.types, value->type), 0};
    if (passing->route != ROUTE_PIECES) vec_push(lowerer->arena, &lowerer->params, param);
    for (u32 i = 0; i < passing->count; i++)
        vec_push(lowerer->arena, &lowerer->params, (Param){.type = passing->pieces[i].type, .flags = passing->flags});
}

static Param lower_result(Lowerer *lowerer, const CValue *value, Param declared) {
    const Passing *passing = &value->passing;
    Types *types = lowerer->classifier.types;
    if (passing->route == ROUTE_DIRECT) return direct_param(value, declared);
    if (passing->route == ROUTE_REFERENCE)
        vec_push(lowerer->arena, &lowerer->params,
                 (Param){TYPE_PTR, value->type, PARAM_SRET, align_log2_of(types, value->type), 0});
    Type pieces[] = {passing->pieces[0].type, passing->pieces[1].type};
    if (passing->count == 2) return (Param){.type = type_struct(types, pieces, 2, false)};
    return (Param){.type = passing->count ? pieces[0] : TYPE_VOID};
}

static bool is_in_memory(const CValue *value) { return value->passing.route >= ROUTE_REFERENCE; }

CLowering c_lower(Module *module, const CAbi *abi, Arena *arena, SignatureId signature) {
    Signature shape = *ir_signature(module, signature);
    Lowerer lowerer = {.abi = abi, .classifier.types = &module->types, .arena = arena};
    u32 first = shape.fixed && shape.params[0].flags & PARAM_SRET && shape.result.type == TYPE_VOID;
    CLowering lowering = {arena, 0, arena_new(arena, CValue), arena_array(arena, CValue, shape.count), 0, false};
    *lowering.result = classify(&lowerer, first ? shape.params[0] : shape.result, true, false);
    lowering.uses_memory = is_in_memory(lowering.result);
    Signature lowered = {.result = lower_result(&lowerer, lowering.result, shape.result), .variadic = shape.variadic};
    lowered.fixed = lowerer.params.count;
    for (u32 i = first; i < shape.count; i++) {
        if (shape.params[i].flags & PARAM_SRET)
            env_fail(arena->env, STATUS_INVALID, NOWHERE, "only the first parameter, with no result, can be sret");
        CValue *value = &lowering.params[lowering.param_count++];
        *value = classify(&lowerer, shape.params[i], false, i >= shape.fixed);
        lowering.uses_memory |= is_in_memory(value);
        add_params(&lowerer, value, shape.params[i]);
        if (i < shape.fixed) lowered.fixed = lowerer.params.count;
    }
    lowered.params = lowerer.params.items;
    lowered.count = lowerer.params.count;
    lowered.convention = shape.convention;
    lowering.lowered = ir_intern_signature(module, lowered);
    return lowering;
}

/* Code. */

static const Types *types_in(const Builder *b) { return &b->fn->module->types; }

static void copy_bytes(Builder *b, Ref to, Ref from, const CValue *value) {
    Ref size = ir_size(b, ir_info(b->fn, value->type)->size);
    u8 align_log2 = MIN(value->align_log2, align_log2_of(types_in(b), value->type));
    ir_insert(b, &(Inst){.op = OP_MEMCPY, .align_log2 = align_log2, .type = TYPE_VOID, .args = {to, from, size}});
}

/* A temporary that holds what the builder gave. */
static Ref spill(Builder *b, const CValue *value, Ref given) {
    Ref memory = c_temporary(b, value->type);
    if (value->is_pointer)
        copy_bytes(b, memory, given, value);
    else
        ir_store(b, memory, given, align_log2_of(types_in(b), value->type));
    return memory;
}

/* What the builder gets of a value in memory. */
static Ref present(Builder *b, const CValue *value, Ref memory) {
    return value->is_pointer ? memory : ir_load(b, value->type, memory, align_log2_of(types_in(b), value->type));
}

static u32 piece_align_log2(Piece piece) { return align_log2_at(WORD_ALIGN_LOG2, (Size){piece.offset, 0}); }

static Ref load_piece(Builder *b, Ref memory, Piece piece) {
    return ir_load(b, piece.type, c_offset(b, memory, piece.offset), piece_align_log2(piece));
}

static void store_piece(Builder *b, Ref memory, Piece piece, Ref value) {
    ir_store(b, c_offset(b, memory, piece.offset), value, piece_align_log2(piece));
}

static Ref widen(Builder *b, const CValue *value, Ref given) {
    Op op = value->extension == PARAM_ZEXT ? OP_ZEXT : value->extension ? OP_SEXT : OP_FPEXT;
    return ir_cast(b, op, given, value->passed);
}

/* Returns the place for the next argument. */
static Ref *send(Builder *b, const CValue *value, Ref given, Ref *arguments) {
    const Passing *passing = &value->passing;
    bool is_usable = passing->route == ROUTE_STACK && value->is_pointer &&
                     value->align_log2 >= stack_align_log2(types_in(b), value->type);
    Ref whole = passing->route == ROUTE_DIRECT ? widen(b, value, given) : is_usable ? given : spill(b, value, given);
    if (passing->route != ROUTE_PIECES) *arguments++ = whole;
    for (u32 i = 0; i < passing->count; i++) *arguments++ = load_piece(b, whole, passing->pieces[i]);
    return arguments;
}

Ref c_call(Builder *b, const CLowering *lowering, Ref callee, const Ref *arguments, Ref *call) {
    const CValue *result = lowering->result;
    const Passing *passing = &result->passing;
    Ref *sent = arena_array(lowering->arena, Ref, 2 * lowering->param_count + 1), *next = sent;
    /* The callee may assume that nothing else points to its result. */
    Ref memory = passing->route == ROUTE_DIRECT ? 0 : c_temporary(b, result->type);
    if (passing->route == ROUTE_REFERENCE) *next++ = memory;
    for (u32 i = 0; i < lowering->param_count; i++)
        next = send(b, &lowering->params[i], arguments[result->is_pointer + i], next);
    *call = ir_call(b, lowering->lowered, callee, sent);
    if (passing->route == ROUTE_DIRECT) return ir_cast(b, OP_TRUNC, *call, result->type);
    for (u32 i = 0; i < passing->count; i++)
        store_piece(b, memory, passing->pieces[i], passing->count > 1 ? ir_extract(b, *call, i) : *call);
    if (!result->is_pointer) return present(b, result, memory);
    copy_bytes(b, arguments[0], memory, result);
    return *call;
}

void c_receive(Builder *b, const CLowering *lowering, Ref *params) {
    const CValue *result = lowering->result;
    u32 next = result->passing.route == ROUTE_REFERENCE;
    if (result->is_pointer) *params++ = next ? ir_param(0) : c_temporary(b, result->type);
    for (const CValue *value = lowering->params; value < lowering->params + lowering->param_count; value++) {
        const Passing *passing = &value->passing;
        Ref whole = passing->route == ROUTE_PIECES ? c_temporary(b, value->type) : ir_param(next++);
        for (u32 i = 0; i < passing->count; i++) store_piece(b, whole, passing->pieces[i], ir_param(next++));
        *params++ =
            passing->route == ROUTE_DIRECT ? ir_cast(b, OP_TRUNC, whole, value->type) : present(b, value, whole);
    }
}

Ref c_return(Builder *b, const CLowering *lowering, const Ref *params, Ref value) {
    const CValue *result = lowering->result;
    Type type = ir_signature(b->fn->module, lowering->lowered)->result.type;
    if (value && result->passing.route == ROUTE_REFERENCE)
        ir_store(b, ir_param(0), value, align_log2_of(types_in(b), result->type));
    if (type == TYPE_VOID) return ir_return(b, NULL, 0);
    Ref pieces[2] = {0};
    send(b, result, result->is_pointer ? params[0] : value, pieces);
    Ref whole = pieces[1] ? ir_poison(b->fn, type) : pieces[0];
    for (u32 i = 0; pieces[1] && i < 2; i++) whole = ir_insert_member(b, whole, pieces[i], i);
    return ir_return(b, &whole, 1);
}

Ref c_next_argument(Builder *b, const CAbi *abi, Arena *scratch, Ref list, Type type) {
    Lowerer lowerer = {.abi = abi, .classifier.types = &b->fn->module->types, .arena = scratch};
    CValue value = classify(&lowerer, (Param){.type = type}, false, true);
    if (value.passing.route == ROUTE_PIECES && !value.passing.count) return ir_const(b->fn, type, 0);
    bool is_reference = value.passing.route == ROUTE_REFERENCE;
    Ref place =
        abi->next_argument(b, list, is_reference ? TYPE_PTR : value.passed, &value.passing, &lowerer.classifier);
    if (is_reference) place = ir_load(b, TYPE_PTR, place, WORD_ALIGN_LOG2);
    Ref passed = ir_load(b, value.passed, place, MIN(align_log2_of(types_in(b), value.passed), WORD_ALIGN_LOG2));
    return ir_cast(b, type == TYPE_F32 ? OP_FPTRUNC : OP_TRUNC, passed, type);
}
