/* Types, values and instructions of the builder fuzzer. */
#include "script.h"

enum { MOST_FIELDS = 4, MOST_SHUFFLED = 64, ANY_OP = 256 };

i64 script_number(Script *s) {
    u32 kind = choose(s, 8);
    if (kind < 4) return (i64)choose(s, kind < 2 ? 9 : 256) - (kind % 2 ? 2 : 0);
    u64 power = (u64)1 << choose(s, 64);
    return (i64)(kind == 4 ? power : kind == 5 ? power - 1 : kind == 6 ? -power : power / 3);
}

cg_type *script_int(Script *s) {
    static const u8 widths[] = {32, 64, 8, 16, 1, 32, 64, 8, 16, 32, 64, 128, 7, 24, 48, 65, 192};
    return cg_type_int(s->module, ONE_OF(s, widths));
}

static cg_type *any_float(Script *s) {
    static const u8 widths[] = {32, 64, 32, 64, 16, 128, 80};
    u32 bits = ONE_OF(s, widths);
    if (bits == 80 && s->machine.triple[0] != 'x') bits = 64;
    return cg_type_float(s->module, s->machine.is_gpu && bits > 32 ? 32 : bits);
}

static cg_type *any_scalar(Script *s) {
    u32 kind = choose(s, 8);
    return kind < 5 ? script_int(s) : kind < 7 ? any_float(s) : cg_type_pointer(s->module, 0);
}

static cg_type *fixed_vector(Script *s, cg_type *element) {
    static const u8 lanes[] = {4, 2, 8, 16, 1, 3, 4, 2, 8, 32, 5, 12};
    return cg_type_vector(s->module, element, ONE_OF(s, lanes));
}

static cg_type *any_vector(Script *s, cg_type *element) {
    u32 bits = cg_type_bits(element);
    bool may_scale = s->machine.has_scalable_vectors && bits <= 64 && is_power_of_two(bits);
    return may_scale && choose(s, 2) ? cg_type_scalable_vector(s->module, element, 1U << choose(s, 6))
                                     : fixed_vector(s, element);
}

static cg_type *any_shape(Script *s, cg_type *element) { return choose(s, 3) == 1 ? any_vector(s, element) : element; }

static cg_type *in_lanes_of(Script *s, cg_type *shape, cg_type *element) {
    if (cg_type_kind_of(shape) != CG_TYPE_KIND_VECTOR) return element;
    u32 lanes = (u32)cg_type_count(shape);
    return (cg_type_is_scalable(shape) ? cg_type_scalable_vector : cg_type_vector)(s->module, element, lanes);
}

static cg_type *any_aggregate(Script *s, u32 depth) {
    cg_type *fields[MOST_FIELDS];
    u32 count = 1 + choose(s, MOST_FIELDS), kind = choose(s, 8);
    for (u32 i = 0; i < count; i++) {
        u32 shape = choose(s, 8);
        fields[i] = shape == 1 && depth ? any_aggregate(s, depth - 1) : any_scalar(s);
        if (shape == 2) fields[i] = fixed_vector(s, fields[i]);
    }
    if (kind == 1) return cg_type_array(s->module, fields[0], choose(s, 6));
    if (kind == 2) return cg_type_packed_struct(s->module, fields, count - 1);
    if (kind == 3) return cg_type_union(s->module, fields, count);
    if (kind != 4 || !s->machine.has_scalable_vectors) return cg_type_struct(s->module, fields, count);
    return cg_type_tuple(s->module, cg_type_scalable_vector(s->module, cg_type_int(s->module, 32), 4), count);
}

cg_type *script_type(Script *s) {
    if (misuses(s)) return choose(s, 2) ? cg_type_void(s->module) : cg_type_int(s->module, (u32)script_number(s));
    return choose(s, 8) == 1 ? any_aggregate(s, 2) : any_shape(s, any_scalar(s));
}

/* That of a recent value if one suits, so that instructions form chains. */
static cg_type *type_with_lanes(Script *s, cg_type_kind kind, bool needs_vector) {
    for (u32 i = choose(s, 4) == 1 ? 0 : s->value_count; i-- > 0;) {
        cg_type *type = cg_value_type(s->values[i]);
        bool is_vector = cg_type_kind_of(type) == CG_TYPE_KIND_VECTOR;
        if (is_vector ? cg_type_kind_of(cg_type_element(type)) == kind : !needs_vector && cg_type_kind_of(type) == kind)
            return type;
    }
    cg_type *element = kind == CG_TYPE_KIND_INT ? script_int(s) : any_float(s);
    return needs_vector ? any_vector(s, element) : any_shape(s, element);
}

void script_keep(Script *s, cg_value *value) {
    if (value && cg_type_kind_of(cg_value_type(value)) != CG_TYPE_KIND_VOID && s->value_count < MOST_VALUES)
        s->values[s->value_count++] = value;
}

cg_value *script_pointer(Script *s) {
    u32 kind = choose(s, 8);
    if (kind == 1) return cg_build_sized_slot(s->b, 512, 0, (u64)1 << choose(s, 8));
    if (kind == 2 && s->global_count) return cg_build_address(s->b, s->globals[choose(s, s->global_count)]);
    if (kind == 3) return script_value(s, cg_type_pointer(s->module, 0));
    if (kind < 4) return s->values[0];
    cg_value *index = script_value(s, cg_type_int(s->module, kind % 2 ? 32 : 64));
    return cg_build_element_address(s->b, any_scalar(s), s->values[0], &index, 1, kind < 6 ? CG_FLAG_INBOUNDS : 0);
}

static cg_value *any_constant(Script *s, cg_type *type) {
    u32 kind = choose(s, 16);
    if (kind == 1) return cg_const_poison(s->b, type);
    if (kind == 2) return cg_const_undef(s->b, type);
    if (kind == 3 || cg_type_kind_of(type) >= CG_TYPE_KIND_ARRAY) return cg_const_zero(s->b, type);
    if (cg_type_kind_of(cg_type_element(type)) != CG_TYPE_KIND_FLOAT) return cg_const_int(s->b, type, script_number(s));
    return cg_const_float(s->b, type, (double)script_number(s) / (kind - 4.0));
}

cg_value *script_value(Script *s, cg_type *type) {
    if (misuses(s)) return choose(s, 2) ? s->stale : s->values[choose(s, s->value_count)];
    u32 kind = choose(s, 8), skipped = kind % 3;
    if (kind >= 6) return any_constant(s, type);
    for (u32 i = s->value_count; i-- > 0;)
        if (cg_value_type(s->values[i]) == type && !skipped--) return s->values[i];
    return cg_build_load(s->b, type, s->values[0]);
}

static cg_op op_between(Script *s, cg_op first, cg_op last) { return (cg_op)(first + choose(s, last - first + 1)); }
static cg_value *any_i64(Script *s) { return script_value(s, cg_type_int(s->module, 64)); }
static cg_type *mask_type(Script *s, cg_type *shape) { return in_lanes_of(s, shape, cg_type_int(s->module, 1)); }

/* The operands are made in order, which arguments of a C call are not. */
static cg_value *build_on(Script *s, cg_op op, cg_type *result, cg_type *x, cg_type *y, cg_type *z) {
    cg_type *types[] = {x, y, z};
    cg_value *operands[COUNT_OF(types)];
    u32 count = 0;
    for (; count < COUNT_OF(types) && types[count]; count++) operands[count] = script_value(s, types[count]);
    return cg_build(s->b, op, result, operands, count, op == CG_OP_IS_CLASS ? 4 * choose(s, 256) : 0);
}

static cg_value *integer_operation(Script *s) {
    cg_op op = op_between(s, CG_OP_ADD, choose(s, 2) ? CG_OP_BITREVERSE : CG_OP_ASHR);
    cg_type *type = type_with_lanes(s, CG_TYPE_KIND_INT, false);
    if (op == CG_OP_BSWAP && cg_type_bits(type) % 16) op = CG_OP_CTPOP;
    cg_value *result =
        build_on(s, op, NULL, type, op < CG_OP_ABS ? type : NULL, op == CG_OP_FSHL || op == CG_OP_FSHR ? type : NULL);
    if (op <= CG_OP_MUL) cg_value_set_flags(result, choose(s, 4));
    return result;
}

static cg_value *float_operation(Script *s) {
    cg_op op = op_between(s, CG_OP_FADD, choose(s, 4) == 1 ? CG_OP_LOG10 : CG_OP_ROUNDEVEN);
    cg_type *type = type_with_lanes(s, CG_TYPE_KIND_FLOAT, false);
    cg_value *result = build_on(s, op, NULL, type, op <= CG_OP_FMA ? type : NULL, op == CG_OP_FMA ? type : NULL);
    if (choose(s, 2)) cg_value_set_flags(result, CG_FLAG_NO_NAN * choose(s, 128));
    return result;
}

static cg_value *comparison(Script *s) {
    cg_op op = op_between(s, CG_OP_EQ, choose(s, 2) ? CG_OP_IS_CLASS : CG_OP_SGE);
    cg_type *type = type_with_lanes(s, op <= CG_OP_SGE ? CG_TYPE_KIND_INT : CG_TYPE_KIND_FLOAT, false);
    return build_on(s, op, NULL, type, op == CG_OP_IS_CLASS ? NULL : type, NULL);
}

static cg_value *conversion(Script *s) {
    bool from_float = choose(s, 3) == 1, to_float = choose(s, 3) == 1;
    cg_type *from = type_with_lanes(s, from_float ? CG_TYPE_KIND_FLOAT : CG_TYPE_KIND_INT, false);
    cg_type *to = in_lanes_of(s, from, to_float ? any_float(s) : script_int(s));
    bool narrows = cg_type_bits(to) < cg_type_bits(from);
    cg_op op = narrows ? CG_OP_TRUNC : op_between(s, CG_OP_ZEXT, CG_OP_SEXT);
    if (from_float)
        op = to_float ? narrows ? CG_OP_FPTRUNC : CG_OP_FPEXT : op_between(s, CG_OP_FPTOUI, CG_OP_FPTOSI_SAT);
    if (to_float && !from_float) op = op_between(s, CG_OP_UITOFP, CG_OP_SITOFP);
    if (from == to || choose(s, 8) == 1) {
        op = CG_OP_BITCAST;
        if (cg_type_is_scalable(from)) return build_on(s, op, from, from, NULL, NULL);
        to = cg_type_int(s->module, cg_type_bits(from) * (u32)cg_type_count(from));
        if (!narrows) SWAP(from, to);
    }
    return build_on(s, op, to, from, NULL, NULL);
}

static cg_value *shuffle(Script *s, cg_type *vector) {
    i32 lanes[MOST_SHUFFLED];
    u32 count = choose(s, 2) ? 1 + choose(s, 16) : (u32)MIN(cg_type_count(vector), MOST_SHUFFLED);
    u32 lane = choose(s, 8), step = choose(s, 4);
    for (u32 i = 0; i < count; i++, lane += step < 3 ? step : choose(s, 64))
        lanes[i] = (i32)(lane % (2 * cg_type_count(vector) + 1)) - 1;
    cg_value *x = script_value(s, vector);
    return cg_build_shuffle(s->b, x, script_value(s, vector), lanes, count);
}

static cg_value *vector_operation(Script *s) {
    bool is_float = choose(s, 3) == 1;
    cg_type *vector = type_with_lanes(s, is_float ? CG_TYPE_KIND_FLOAT : CG_TYPE_KIND_INT, true);
    cg_type *lane = cg_type_element(vector), *wide = cg_type_int(s->module, 64);
    switch (choose(s, 10)) {
    case 0: return build_on(s, CG_OP_SPLAT, vector, lane, NULL, NULL);
    case 1: return build_on(s, CG_OP_EXTRACT_LANE, NULL, vector, wide, NULL);
    case 2: return build_on(s, CG_OP_INSERT_LANE, NULL, vector, lane, wide);
    case 3: return build_on(s, CG_OP_LANE_MASK, mask_type(s, vector), wide, wide, NULL);
    case 4: return build_on(s, CG_OP_REVERSE, NULL, vector, NULL, NULL);
    case 5:
        return is_float ? build_on(s, CG_OP_REDUCE_FADD_IN_ORDER, NULL, lane, vector, NULL)
                        : build_on(s, CG_OP_STEP_VECTOR, in_lanes_of(s, vector, wide), NULL, NULL, NULL);
    case 6:
    case 7:
        if (!cg_type_is_scalable(vector)) return shuffle(s, vector);
        return cg_build_lane_count(s->b, vector);
    default: {
        cg_op op = is_float ? op_between(s, CG_OP_REDUCE_FADD, CG_OP_REDUCE_MAXIMUM)
                            : op_between(s, CG_OP_REDUCE_ADD, CG_OP_REDUCE_SMAX);
        return build_on(s, op, NULL, vector, NULL, NULL);
    }
    }
}

static cg_value *vector_access(Script *s) {
    cg_type *vector = type_with_lanes(s, choose(s, 3) == 1 ? CG_TYPE_KIND_FLOAT : CG_TYPE_KIND_INT, true);
    if (cg_type_bits(vector) % 8) vector = in_lanes_of(s, vector, cg_type_int(s->module, 16));
    cg_type *mask = mask_type(s, vector), *pointer = cg_type_pointer(s->module, 0);
    cg_op op = op_between(s, CG_OP_MASKED_LOAD, CG_OP_SCATTER);
    bool loads = op == CG_OP_MASKED_LOAD || op == CG_OP_GATHER;
    if (op >= CG_OP_GATHER) pointer = in_lanes_of(s, vector, pointer);
    if (choose(s, 3) != 1) return build_on(s, op, NULL, pointer, loads ? mask : vector, loads ? vector : mask);
    cg_value *fields[MOST_FIELDS], *active = op >= CG_OP_GATHER ? script_value(s, mask) : NULL;
    u32 count = 1 + choose(s, MOST_FIELDS);
    if (loads) return cg_build_load_interleaved(s->b, vector, count, s->values[0], active);
    for (u32 i = 0; i < count; i++) fields[i] = script_value(s, vector);
    return cg_build_store_interleaved(s->b, s->values[0], fields, count, active);
}

static cg_value *memory_operation(Script *s) {
    cg_type *pointer = cg_type_pointer(s->module, 0), *wide = cg_type_int(s->module, 64);
    cg_type *word = cg_type_int(s->module, 8U << choose(s, 4));
    switch (choose(s, s->machine.is_gpu ? 5 : 8)) {
    case 0: return build_on(s, op_between(s, CG_OP_MEMCPY, CG_OP_MEMMOVE), NULL, pointer, pointer, wide);
    case 1: return build_on(s, CG_OP_MEMSET, NULL, pointer, cg_type_int(s->module, 8), wide);
    case 2: return build_on(s, op_between(s, CG_OP_ATOMIC_XCHG, CG_OP_ATOMIC_UMIN), NULL, pointer, word, NULL);
    case 3: return build_on(s, CG_OP_CMPXCHG, NULL, pointer, word, word);
    case 4: return build_on(s, op_between(s, CG_OP_ATOMIC_FADD, CG_OP_ATOMIC_FMIN), NULL, pointer, any_float(s), NULL);
    case 5: return build_on(s, CG_OP_ALLOCA, NULL, wide, NULL, NULL);
    case 6: return build_on(s, op_between(s, CG_OP_FRAME_ADDRESS, CG_OP_DEBUG_TRAP), NULL, NULL, NULL, NULL);
    default: return build_on(s, choose(s, 2) ? CG_OP_STACK_SAVE : CG_OP_FENCE, NULL, NULL, NULL, NULL);
    }
}

static cg_value *plain_access(Script *s) {
    cg_value *pointer = script_pointer(s), *stored = choose(s, 2) ? s->values[s->value_count - 1] : NULL;
    cg_value *access = stored ? cg_build_store(s->b, pointer, stored) : cg_build_load(s->b, script_type(s), pointer);
    if (choose(s, 4) == 1) cg_value_set_alignment(access, (u64)1 << choose(s, 7));
    if (choose(s, 8) == 1) cg_value_set_flags(access, CG_FLAG_VOLATILE);
    if (misuses(s)) cg_value_set_ordering(access, (cg_ordering)choose(s, 8), CG_SCOPE_SYSTEM);
    return access;
}

static cg_value *moved_value(Script *s) {
    cg_value *value = s->values[s->value_count - 1 - choose(s, MIN(s->value_count, 4U))];
    cg_type *type = cg_value_type(value);
    u32 kind = choose(s, 6);
    if (kind == 1) return cg_build_unary(s->b, op_between(s, CG_OP_FREEZE, CG_OP_OPAQUE), value);
    if (kind > 1 && cg_type_kind_of(type) >= CG_TYPE_KIND_ARRAY && cg_type_count(type)) {
        u32 index = choose(s, cg_type_count(type));
        cg_value *member = cg_build_extract(s->b, value, index);
        return kind % 2 ? member : cg_build_insert(s->b, value, script_value(s, cg_value_type(member)), index);
    }
    return build_on(s, CG_OP_SELECT, NULL, mask_type(s, kind == 2 ? script_int(s) : type), type, type);
}

/* Any operation on any operands, which is nearly always wrong. */
static cg_value *wild_operation(Script *s) {
    cg_value *operands[MOST_FIELDS];
    cg_op op = (cg_op)choose(s, ANY_OP);
    u32 count = choose(s, MOST_FIELDS + 1);
    for (u32 i = 0; i < count; i++) operands[i] = s->values[choose(s, s->value_count)];
    cg_type *type = choose(s, 2) ? script_type(s) : NULL;
    return cg_build(s->b, op, type, operands, count, choose(s, 2) ? (u64)script_number(s) : 0);
}

static cg_value *machine_operation(Script *s) {
    if (!s->machine.is_gpu)
        return build_on(s, CG_OP_PTRTOINT, cg_value_type(any_i64(s)), cg_value_type(s->values[0]), NULL, NULL);
    return build_on(s, op_between(s, CG_OP_GPU_THREAD_X, CG_OP_GPU_BARRIER), NULL, NULL, NULL, NULL);
}

cg_value *script_instruction(Script *s) {
    static cg_value *(*const kinds[])(Script *) = {
        integer_operation, integer_operation, integer_operation, float_operation,  comparison,        comparison,
        conversion,        conversion,        vector_operation,  vector_operation, vector_access,     memory_operation,
        plain_access,      plain_access,      moved_value,       moved_value,      machine_operation,
    };
    return misuses(s) ? wild_operation(s) : ONE_OF(s, kinds)(s);
}
