/* The type rules of each instruction, for the verifier and the public builder. A rule returns what it needs if the
 * instruction lacks that, and the caller adds the types that it has. */
#include "analysis/verify.h"
#include "ir/lanes.h"

enum { MAX_ALIGN_LOG2 = 32, ALL_FLOAT_CLASSES = 0x3ff, MAX_PREFETCH_INDEX = 7 };

/* An instruction with the types of its first three operands. */
typedef struct Typed {
    const Function *fn;
    const Inst *inst;
    Type result, x, y, z;
} Typed;

#define NEED(condition, what)                                                                                          \
    do {                                                                                                               \
        if (UNLIKELY(!(condition))) return what;                                                                       \
    } while (0)

static const TypeInfo *about(const Typed *t, Type type) { return ir_info(t->fn, type); }
static bool has_lanes_of(const Typed *t, Type type, TypeKind kind) { return about(t, type)->lane_kind == kind; }
static bool is_pointer(const Typed *t, Type type) { return type == TYPE_PTR || about(t, type)->kind == KIND_POINTER; }
static bool is_vector(const Typed *t, Type type) { return about(t, type)->kind == KIND_VECTOR; }

/* Both are scalars, or both are vectors of as many lanes. */
static bool same_shape(const Typed *t, Type a, Type b) {
    const TypeInfo *first = about(t, a), *second = about(t, b);
    if (first->kind != KIND_VECTOR) return first->kind < KIND_VECTOR && second->kind < KIND_VECTOR;
    return second->kind == KIND_VECTOR && first->count == second->count && first->scalable == second->scalable;
}

/* Whether `type` is `element` in each lane of `shape`. */
static bool is_per_lane(const Typed *t, Type type, Type element, Type shape) {
    return about(t, type)->element == element && same_shape(t, type, shape);
}

static const char *arithmetic_rule(const Typed *t, TypeKind kind) {
    const Inst *inst = t->inst;
    u32 count = op_infos[inst->op].operands;
    NEED(t->x == t->result && (count < 2 || t->y == t->result) && (count < 3 || t->z == t->result),
         "operands and a result of one type");
    NEED(has_lanes_of(t, t->x, kind), kind == KIND_INT ? "integers" : "floating-point numbers");
    if (inst->op == OP_BSWAP) NEED(about(t, t->x)->bits % 16 == 0, "an even number of bytes");
    if (inst->op == OP_ROUND) NEED(inst->rounding <= ROUND_EVEN, "a known rounding");
    if (inst->op == OP_MATH1) NEED(inst->math < MATH_POW, "a function of one operand");
    if (inst->op == OP_MATH2) NEED(inst->math >= MATH_POW && inst->math < MATH_COUNT, "a function of two operands");
    return NULL;
}

static const char *test_rule(const Typed *t) {
    const Inst *inst = t->inst;
    if (inst->op == OP_ICMP) {
        u32 order = inst->predicate & ~(u32)IS_SIGNED;
        NEED(has_lanes_of(t, t->x, KIND_INT) || has_lanes_of(t, t->x, KIND_POINTER), "integers or pointers");
        NEED(icmp_is_equality(inst->predicate) || (order >= ICMP_UGT && order <= ICMP_ULE), "an integer predicate");
    } else if (inst->op == OP_FCMP || inst->op == OP_IS_CLASS) {
        NEED(has_lanes_of(t, t->x, KIND_FLOAT), "floating-point numbers");
        NEED(inst->predicate <= FCMP_TRUE, "a floating-point predicate");
    } else {
        NEED(has_lanes_of(t, t->x, KIND_INT), "integers");
    }
    if (inst->op == OP_IS_CLASS) NEED(inst->index <= ALL_FLOAT_CLASSES, "a mask of ten bits");
    NEED(inst->op == OP_IS_CLASS || t->x == t->y, "two operands of one type");
    NEED(is_per_lane(t, t->result, TYPE_I1, t->x), "a result of one i1 for each lane");
    return NULL;
}

static const char *bitcast_rule(const Typed *t) {
    const TypeInfo *from = about(t, t->x), *to = about(t, t->result);
    NEED(from->bits && to->bits, "scalars or vectors");
    NEED((from->lane_kind == KIND_POINTER) == (to->lane_kind == KIND_POINTER) &&
             from->address_space == to->address_space,
         "no pointers, or only pointers of one address space");
    NEED(from->bits * from->count == to->bits * to->count && from->scalable == to->scalable, "types of the same size");
    return NULL;
}

static const char *cast_rule(const Typed *t) {
    const TypeInfo *from = about(t, t->x), *to = about(t, t->result);
    bool ints = from->lane_kind == KIND_INT && to->lane_kind == KIND_INT;
    bool floats = from->lane_kind == KIND_FLOAT && to->lane_kind == KIND_FLOAT;
    switch (t->inst->op) {
    case OP_TRUNC: NEED(ints && to->bits < from->bits, "an integer and a narrower result"); break;
    case OP_ZEXT:
    case OP_SEXT: NEED(ints && to->bits > from->bits, "an integer and a wider result"); break;
    case OP_FPTRUNC: NEED(floats && to->bits < from->bits, "a floating-point number and a narrower result"); break;
    case OP_FPEXT: NEED(floats && to->bits > from->bits, "a floating-point number and a wider result"); break;
    case OP_UITOFP:
    case OP_SITOFP:
        NEED(from->lane_kind == KIND_INT && to->lane_kind == KIND_FLOAT, "an integer and a floating-point result");
        break;
    case OP_PTRTOINT:
        NEED(from->lane_kind == KIND_POINTER && to->element == TYPE_I64, "a pointer and an integer result");
        break;
    case OP_INTTOPTR:
        NEED(from->element == TYPE_I64 && to->lane_kind == KIND_POINTER, "an integer and a pointer result");
        break;
    case OP_SPACE_CAST:
        NEED(from->lane_kind == KIND_POINTER && to->lane_kind == KIND_POINTER &&
                 from->address_space != to->address_space,
             "pointers of two address spaces");
        break;
    default:
        NEED(from->lane_kind == KIND_FLOAT && to->lane_kind == KIND_INT,
             "a floating-point number and an integer result");
    }
    NEED(same_shape(t, t->x, t->result), "as many lanes in its result as in its operand");
    return NULL;
}

static const char *member_rule(const Typed *t) {
    const TypeInfo *aggregate = about(t, t->x);
    NEED(type_is_aggregate(aggregate) && t->inst->index < aggregate->count, "an aggregate that has such a member");
    Type member = type_member(aggregate, t->inst->index).type;
    if (t->inst->op == OP_EXTRACT) return t->result == member ? NULL : "a result of the member's type";
    NEED(t->y == member && t->result == t->x, "a value of the member's type");
    return NULL;
}

static const char *shuffle_rule(const Typed *t) {
    const TypeInfo *source = about(t, t->x), *result = about(t, t->result);
    NEED(source->kind == KIND_VECTOR && !source->scalable && t->x == t->y, "two fixed vectors of one type");
    Words lanes = ir_words(t->fn, t->inst);
    NEED(result->kind == KIND_VECTOR && !result->scalable && result->element == source->element &&
             result->count == lanes.count,
         "a result with a lane for each entry of its mask");
    for (u32 i = 0; i < lanes.count; i++)
        NEED(lanes.items[i] < 2 * source->count || lanes.items[i] == POISON_LANE, "a mask that names existing lanes");
    return NULL;
}

static const char *reduce_rule(const Typed *t) {
    Op op = t->inst->combiner;
    bool is_ordered = t->inst->op == OP_REDUCE_IN_ORDER, is_sum = op == OP_FADD || op == OP_FMUL;
    Type vector = is_ordered ? t->y : t->x;
    NEED(is_vector(t, vector) && about(t, vector)->element == t->result, "a vector and a result of its element type");
    if (is_ordered) NEED(is_sum && t->x == t->result, "a sum or a product, and a start of the element type");
    bool on_floats = is_sum || (op >= OP_MINNUM && op <= OP_MAXIMUM);
    bool on_ints = op == OP_ADD || op == OP_MUL || (op >= OP_AND && op <= OP_XOR) || (op >= OP_UMIN && op <= OP_SMAX);
    NEED(on_floats ? has_lanes_of(t, vector, KIND_FLOAT) : on_ints && has_lanes_of(t, vector, KIND_INT),
         "an operation that suits its lanes");
    return NULL;
}

static const char *vector_rule(const Typed *t) {
    const TypeInfo *result = about(t, t->result);
    switch (t->inst->op) {
    case OP_SPLAT:
        NEED(result->kind == KIND_VECTOR && result->element == t->x, "a result that is a vector of its operand");
        break;
    case OP_EXTRACT_LANE:
        NEED(is_vector(t, t->x) && about(t, t->x)->element == t->result && t->y == TYPE_I64,
             "a vector, an i64 and a result of the element type");
        break;
    case OP_INSERT_LANE:
        NEED(result->kind == KIND_VECTOR && t->x == t->result && t->y == result->element && t->z == TYPE_I64,
             "a vector, a value of its element type and an i64");
        break;
    case OP_STEP_VECTOR:
        NEED(result->kind == KIND_VECTOR && result->lane_kind == KIND_INT, "a vector of integers");
        break;
    case OP_LANE_MASK:
        NEED(about(t, t->x)->kind == KIND_INT && t->x == t->y && result->kind == KIND_VECTOR &&
                 result->element == TYPE_I1,
             "two integers of one type and a result that is a vector of i1");
        break;
    case OP_SHUFFLE: return shuffle_rule(t);
    case OP_VSCALE: NEED(result->kind == KIND_INT, "an integer result"); break;
    default: return reduce_rule(t);
    }
    return NULL;
}

/* Both are vectors of one element, and the first is `times` as long. */
static bool is_longer(const Typed *t, Type longer, Type shorter, u64 times) {
    const TypeInfo *first = about(t, longer), *second = about(t, shorter);
    return is_vector(t, longer) && is_vector(t, shorter) && first->element == second->element &&
           first->scalable == second->scalable && first->count == times * second->count;
}

/* The type of each field of a struct of 2 to 8 like vectors, or TYPE_NONE. */
static Type like_vectors(const Typed *t, Type type) {
    const TypeInfo *info = about(t, type);
    if (info->kind != KIND_STRUCT || info->packed || info->count < 2 || info->count > MAX_FIELDS) return TYPE_NONE;
    for (u32 i = 1; i < info->count; i++)
        if (info->fields[i].type != info->fields[0].type) return TYPE_NONE;
    return is_vector(t, info->fields[0].type) ? info->fields[0].type : TYPE_NONE;
}

static const char *rearrangement_rule(const Typed *t) {
    Op op = t->inst->op;
    if (op == OP_INTERLEAVE || op == OP_DEINTERLEAVE) {
        Type fields = op == OP_INTERLEAVE ? t->x : t->result, whole = op == OP_INTERLEAVE ? t->result : t->x;
        NEED(is_longer(t, whole, like_vectors(t, fields), about(t, fields)->count),
             "a struct of 2 to 8 like vectors, and one vector as long as them all");
    } else if (op == OP_SUBVECTOR) {
        u64 parts = is_vector(t, t->result) ? about(t, t->x)->count / about(t, t->result)->count : 0;
        NEED(is_longer(t, t->x, t->result, parts) && t->inst->index < parts,
             "a vector that falls into parts of the result's type, and the number of one");
    } else if (op == OP_CONCAT) {
        NEED(t->x == t->y && is_longer(t, t->result, t->x, 2), "two vectors of one type, and a result twice as long");
    } else {
        NEED(is_vector(t, t->x) && t->x == t->result, "a vector and a result of its type");
        if (op == OP_SPLICE) NEED(t->y == t->x && t->z == TYPE_I64, "two vectors of one type and an i64");
    }
    return NULL;
}

static const char *fields_rule(const Typed *t) {
    enum { FIRST_FIELD = 3 };
    Refs operands = ir_operands(t->fn, t->inst);
    Type field = is_vector(t, t->result) ? t->result : like_vectors(t, t->result);
    if (t->inst->op == OP_STORE_FIELDS) {
        NEED(operands.count > FIRST_FIELD && operands.count <= FIRST_FIELD + MAX_FIELDS && t->result == TYPE_VOID,
             "a pointer, a mask, a stride and 1 to 8 fields");
        field = ir_type(t->fn, operands.items[FIRST_FIELD]);
    }
    for (u32 i = FIRST_FIELD; i < operands.count; i++)
        NEED(ir_type(t->fn, operands.items[i]) == field, "fields of one type");
    NEED(is_vector(t, field) && about(t, field)->bits % 8 == 0, "1 to 8 like vectors whose elements are whole bytes");
    NEED(is_pointer(t, ir_type(t->fn, operands.items[0])), "a pointer");
    NEED(is_per_lane(t, ir_type(t->fn, operands.items[1]), TYPE_I1, field), "a mask of one i1 for each record");
    NEED(ir_type(t->fn, operands.items[2]) == TYPE_I64, "a stride that is an i64");
    NEED(t->inst->align_log2 <= trailing_zeros(about(t, field)->bits / 8), "an alignment that each element can have");
    return NULL;
}

static bool is_mask_for(const Typed *t, Type mask, Type data) {
    return is_vector(t, mask) && has_lanes_of(t, mask, KIND_INT) && same_shape(t, mask, data) &&
           about(t, mask)->bits == about(t, data)->bits;
}

/* For the instructions that only legalization makes. */
static const char *register_rule(const Typed *t) {
    const TypeInfo *from = about(t, t->x), *to = about(t, t->result);
    switch (t->inst->op) {
    case OP_BLEND:
        NEED(is_mask_for(t, t->x, t->result) && t->y == t->result && t->z == t->result,
             "a mask and two vectors with its lanes");
        break;
    case OP_MASK_BITS: NEED(is_mask_for(t, t->x, t->x) && t->result == TYPE_I64, "a mask and an i64 result"); break;
    case OP_MASK_CAST: NEED(from->element == TYPE_I1 && to->element == TYPE_I1, "two vectors of i1"); break;
    case OP_UNPACK:
        NEED(to->bits > from->bits && t->inst->index + to->count <= from->count, "wider lanes from within its operand");
        break;
    case OP_PACK:
        NEED(t->x == t->y && 2 * to->bits == from->bits && to->count == 2 * from->count,
             "two vectors of one type, and twice as many lanes of half the width");
        break;
    default: NEED(t->x == t->y && is_mask_for(t, t->result, t->x), "two vectors of one type and a mask of their lanes");
    }
    return NULL;
}

static const char *access_rule(const Typed *t, Type value) {
    const TypeInfo *info = about(t, value);
    NEED(is_pointer(t, t->x), "a pointer");
    NEED(info->sized, info->scalable ? "a type with a size, which a struct of scalable vectors has only if all its "
                                       "members are one vector type"
                                     : "a type with a size");
    NEED(t->inst->align_log2 <= MAX_ALIGN_LOG2, "an alignment of at most 2^32");
    return NULL;
}

static const char *masked_rule(const Typed *t) {
    Op op = t->inst->op;
    bool stores = op_has(op, WRITES);
    Type value = stores ? t->y : t->z, mask = stores ? t->z : t->y;
    NEED(is_vector(t, value) && t->result == (stores ? TYPE_VOID : value), "a vector");
    NEED(is_per_lane(t, mask, TYPE_I1, value) || is_mask_for(t, mask, value), "a mask of one i1 for each lane");
    if (op == OP_MASKED_LOAD || op == OP_MASKED_STORE) return access_rule(t, value);
    NEED(has_lanes_of(t, t->x, KIND_POINTER) && same_shape(t, t->x, value), "a pointer for each lane");
    return NULL;
}

static const char *ordered_rule(const Typed *t) {
    Op op = t->inst->op;
    Atomic atomic = t->inst->atomic;
    Type value = op == OP_ORDERED_STORE ? t->y : t->result;
    const TypeInfo *info = about(t, value);
    NEED(atomic.ordering <= ORDER_SEQ_CST && atomic.scope <= SCOPE_DEVICE, "a known ordering and scope");
    if (op == OP_FENCE) return atomic.ordering > ORDER_RELAXED ? NULL : "an ordering of acquire or stronger";
    if (op == OP_ORDERED_LOAD || op == OP_ORDERED_STORE) {
        Ordering opposite = op == OP_ORDERED_LOAD ? ORDER_RELEASE : ORDER_ACQUIRE;
        NEED(atomic.ordering != opposite && atomic.ordering != ORDER_ACQ_REL, "an ordering that suits its direction");
    } else {
        NEED(atomic.ordering, "an ordering");
        NEED(t->y == value && (op == OP_ATOMIC_RMW || t->z == value), "values and a result of one type");
    }
    u64 bits = info->bits * info->count;
    if (atomic.ordering)
        NEED(bits >= 8 && is_power_of_two(bits) && !info->scalable,
             "a size of 1, 2, 4, 8 or more bytes that is a power of two");
    if (op == OP_CMPXCHG) NEED(info->kind == KIND_INT || info->kind == KIND_POINTER, "integers or pointers");
    if (op == OP_ATOMIC_RMW && atomic.update != UPDATE_XCHG)
        NEED(atomic.update < UPDATE_FADD ? info->kind == KIND_INT
                                         : atomic.update <= UPDATE_FMIN && info->lane_kind == KIND_FLOAT,
             "an operation that suits its type");
    return access_rule(t, value);
}

static const char *call_rule(const Typed *t) {
    const Function *fn = t->fn;
    Refs operands = ir_operands(fn, t->inst);
    NEED(t->inst->signature && t->inst->signature < fn->module->signatures.count, "a signature");
    const Signature *signature = ir_signature(fn->module, t->inst->signature);
    NEED(operands.count == signature->count + 1, "one argument for each parameter");
    NEED(ir_type(fn, operands.items[0]) == TYPE_PTR, "a pointer to call");
    for (u32 i = 0; i < signature->count; i++)
        NEED(ir_type(fn, operands.items[i + 1]) == signature->params[i].type, "arguments of its parameters' types");
    NEED(t->result == signature->result.type, "the result type of its signature");
    return NULL;
}

static const char *list_rule(const Typed *t) {
    Refs operands = ir_operands(t->fn, t->inst);
    Type wanted = t->result;
    if (t->inst->op == OP_RETURN) {
        wanted = ir_signature(t->fn->module, t->fn->signature)->result.type;
        NEED(operands.count == (wanted != TYPE_VOID),
             wanted == TYPE_VOID ? "no value" : "a value of the function's result type");
    } else {
        NEED(wanted != TYPE_VOID, "a type other than void");
    }
    for (u32 i = 0; i < operands.count; i++)
        NEED(ir_type(t->fn, operands.items[i]) == wanted,
             t->inst->op == OP_PHI ? "values of its own type" : "a value of the function's result type");
    return NULL;
}

static const char *stack_rule(const Typed *t) {
    const Inst *inst = t->inst;
    switch (inst->op) {
    case OP_PREFETCH:
        NEED(inst->index <= MAX_PREFETCH_INDEX, "a direction of 0 or 1 and a locality of 0 to 3");
        FALLTHROUGH;
    case OP_STACK_RESTORE:
    case OP_VA_START: NEED(is_pointer(t, t->x) && t->result == TYPE_VOID, "a pointer, and no result"); break;
    case OP_ALLOCA: NEED(t->x == TYPE_I64 && inst->align_log2 <= MAX_ALIGN_LOG2, "a size that is an i64"); FALLTHROUGH;
    default: NEED(t->result == TYPE_PTR, "a pointer as its result");
    }
    if (inst->op == OP_VA_START) NEED(ir_signature(t->fn->module, t->fn->signature)->variadic, "a variadic function");
    return NULL;
}

static const char *symbol_rule(const Typed *t) {
    const Module *module = t->fn->module;
    SymbolId id = t->inst->symbol;
    NEED(id && id < module->symbols.count && ir_symbol(module, id)->kind != SYMBOL_REMOVED, "a symbol that exists");
    bool is_tls = ir_symbol(module, id)->tls;
    NEED(is_tls == (t->inst->op == OP_TLS_ADDRESS),
         is_tls ? "a symbol that is not thread-local" : "a thread-local symbol");
    NEED(is_pointer(t, t->result), "a pointer as its result");
    return NULL;
}

static const char *gpu_rule(const Typed *t) {
    Op op = t->inst->op;
    if (op >= OP_WARP_BARRIER && op <= OP_BALLOT) NEED(t->x == TYPE_I32, "a mask of lanes that is an i32");
    if (op == OP_BARRIER_COUNT || op == OP_BALLOT) NEED((op == OP_BALLOT ? t->y : t->x) == TYPE_I1, "a condition");
    if (op == OP_GPU_ID) NEED(t->inst->variant < ID_COUNT, "a known id");
    if (op == OP_BARRIER || op == OP_WARP_BARRIER) return t->result == TYPE_VOID ? NULL : "no result";
    if (op != OP_WARP_SHUFFLE) return t->result == TYPE_I32 ? NULL : "an i32 result";
    NEED((t->y == TYPE_I32 || t->y == TYPE_F32) && t->result == t->y, "an i32 or a float to exchange");
    NEED(t->z == TYPE_I32 && t->inst->variant < SHUFFLE_MODE_COUNT, "a lane that is an i32");
    return NULL;
}

static const char *other_rule(const Typed *t) {
    Op op = t->inst->op;
    if (op >= OP_UADD_OVERFLOWS && op <= OP_SMUL_OVERFLOWS) return test_rule(t);
    if (op >= OP_ADD && op <= OP_BITREVERSE) return arithmetic_rule(t, KIND_INT);
    if (op >= OP_TRUNC && op <= OP_SPACE_CAST) return op == OP_BITCAST ? bitcast_rule(t) : cast_rule(t);
    if (op >= OP_FADD && op <= OP_MATH2) return arithmetic_rule(t, KIND_FLOAT);
    if (op >= OP_SPLAT && op <= OP_LANE_MASK) return vector_rule(t);
    if (op >= OP_SUBVECTOR && op <= OP_DEINTERLEAVE) return rearrangement_rule(t);
    if (op == OP_LOAD_FIELDS || op == OP_STORE_FIELDS) return fields_rule(t);
    if (op >= OP_ICMP_MASK && op <= OP_PACK) return register_rule(t);
    if (op >= OP_MASKED_LOAD && op <= OP_SCATTER) return masked_rule(t);
    if (op >= OP_ORDERED_LOAD && op <= OP_FENCE) return ordered_rule(t);
    if (op >= OP_PREFETCH && op <= OP_RETURN_ADDRESS) return stack_rule(t);
    if (op_is_for_gpu(op)) return gpu_rule(t);
    return op_has(op, IS_FLOATING) ? NULL : "a known opcode";
}

static const char *rule(const Typed *t) {
    const Inst *inst = t->inst;
    switch ((Op)inst->op) {
    case OP_LOAD:
    case OP_STORE:
        NEED(inst->alias_tag < t->fn->module->alias_tags.count, "an alias tag that exists");
        NEED(inst->op == OP_LOAD || t->result == TYPE_VOID, "no result");
        return access_rule(t, inst->op == OP_LOAD ? t->result : t->y);
    case OP_PTRADD:
        NEED(t->x == t->result && has_lanes_of(t, t->x, KIND_POINTER) && is_per_lane(t, t->y, TYPE_I64, t->x),
             "a pointer and an i64 for each lane");
        return NULL;
    case OP_ICMP:
    case OP_FCMP:
    case OP_IS_CLASS: return test_rule(t);
    case OP_SELECT:
        NEED(t->x == TYPE_I1 || (is_vector(t, t->x) && is_per_lane(t, t->x, TYPE_I1, t->result)),
             "a condition of one i1, or of one for each lane");
        NEED(t->y == t->result && t->z == t->result, "two values of one type");
        return NULL;
    case OP_OPAQUE: NEED(about(t, t->x)->sized, "a type with a size"); FALLTHROUGH;
    case OP_FREEZE: return t->x == t->result ? NULL : "a result of its operand's type";
    case OP_EXTRACT:
    case OP_INSERT: return member_rule(t);
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET:
        NEED(is_pointer(t, t->x) && t->z == TYPE_I64 && t->result == TYPE_VOID,
             "a pointer to write to and an i64 length");
        NEED(inst->op == OP_MEMSET ? t->y == TYPE_I8 : is_pointer(t, t->y),
             inst->op == OP_MEMSET ? "an i8 to fill with" : "a pointer to read from");
        return NULL;
    case OP_SYMBOL:
    case OP_TLS_ADDRESS: return symbol_rule(t);
    case OP_CALL: return call_rule(t);
    case OP_PHI:
    case OP_RETURN: return list_rule(t);
    case OP_BRANCH: return t->x == TYPE_I1 ? NULL : "a condition of the type i1";
    case OP_SWITCH:
        return about(t, t->x)->kind == KIND_INT && about(t, t->x)->bits <= 64 ? NULL : "an integer of at most 64 bits";
    case OP_LANDING_PAD: return t->result == TYPE_PTR ? NULL : "a pointer as its result";
    case OP_SELECTOR:
    case OP_TYPE_ID: return t->x == TYPE_PTR && t->result == TYPE_I32 ? NULL : "a pointer, and an i32 as its result";
    case OP_RESUME: return t->x == TYPE_PTR && t->y == TYPE_I32 ? NULL : "a pointer and an i32";
    case OP_INVOKE:
    case OP_JUMP:
    case OP_UNREACHABLE:
    case OP_TRAP:
    case OP_DEBUG_TRAP: return t->result == TYPE_VOID ? NULL : "no result";
    default: return other_rule(t);
    }
}

static COLD const char *describe(const Function *fn, const Inst *inst, const char *need, Arena *arena) {
    enum { MOST_SHOWN = 8 };
    const Types *types = &fn->module->types;
    Refs operands = ir_operands(fn, inst);
    Buffer text = buffer_make(arena);
    buffer_printf(&text, "'%s' needs %s, but here it takes (", op_name(inst->op), need);
    for (u32 i = 0; i < MIN(operands.count, (u32)MOST_SHOWN); i++) {
        if (i) buffer_text(&text, ", ");
        buffer_text(&text, type_name(types, ir_type(fn, operands.items[i]), arena));
    }
    buffer_text(&text, operands.count > MOST_SHOWN ? ", ...)" : ")");
    bool returns = inst->op == OP_RETURN;
    if (returns || inst->type != TYPE_VOID) {
        buffer_text(&text, returns ? " and the function returns " : " and gives ");
        Type result = returns ? ir_signature(fn->module, fn->signature)->result.type : inst->type;
        buffer_text(&text, type_name(types, result, arena));
    }
    return buffer_as_str(&text).data;
}

const char *inst_type_fault(const Function *fn, const Inst *inst, Arena *arena) {
    Typed typed = {fn, inst, inst->type, 0, 0, 0};
    u32 count = op_infos[inst->op].operands;
    if (count && count != MANY) {
        typed.x = ir_type(fn, inst->args[0]);
        typed.y = count > 1 ? ir_type(fn, inst->args[1]) : 0;
        typed.z = count > 2 ? ir_type(fn, inst->args[2]) : 0;
    }
    const char *need = rule(&typed);
    return need ? describe(fn, inst, need, arena) : NULL;
}

static const char *param_fault(const Module *module, Param param) {
    const TypeInfo *info = type_info(&module->types, param.type);
    NEED(!(param.flags & PARAM_ZEXT) || !(param.flags & PARAM_SEXT), "a value cannot be both zeroext and signext");
    if (param.flags & (PARAM_ZEXT | PARAM_SEXT))
        NEED(info->lane_kind == KIND_INT, "only an integer can be zeroext or signext");
    if (!(param.flags & (PARAM_BYVAL | PARAM_SRET))) return NULL;
    const TypeInfo *pointee = type_info(&module->types, param.pointee);
    NEED(info->kind == KIND_POINTER, "only a pointer can be byval or sret");
    if (param.flags & PARAM_BYVAL) NEED(pointee->sized && !pointee->scalable, "byval needs a type of a fixed size");
    return NULL;
}

const char *signature_fault(const Module *module, const Signature *signature) {
    NEED(signature->result.type, "the result needs a type");
    NEED(!(signature->result.flags & (PARAM_BYVAL | PARAM_SRET)), "a result cannot be byval or sret");
    NEED(signature->fixed <= signature->count, "there are fewer arguments than fixed parameters");
    const char *fault = param_fault(module, signature->result);
    for (u32 i = 0; i < signature->count && !fault; i++) {
        NEED(signature->params[i].type > TYPE_VOID, "a parameter cannot have the type void");
        fault = param_fault(module, signature->params[i]);
    }
    return fault;
}
