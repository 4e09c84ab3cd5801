/* Between a lane and a scalar. */
#include "target/s390x/select.h"

enum { MAX_LANE_COUNT = VECTOR_BYTES };

static bool is_undefined(const Selector *s, Ref ref) {
    return ir_op(s->fn, ref) == OP_UNDEF || ir_op(s->fn, ref) == OP_POISON;
}
static bool is_float(const Selector *s, Ref scalar) { return !s390_is_integer(s, ir_type(s->fn, scalar)); }
static u32 lane_of(const Selector *s, Ref index) { return (u32)ir_const_bits(s->fn, index); }
static bool inserts_at_constant(const Selector *s, const Inst *inst) {
    return inst->op == OP_INSERT_LANE && ir_is_const(s->fn, inst->args[2]);
}

/* A lane's number is an address. One out of range gives an unspecified result, and no exception. */
static Rm lane_address(Selector *s, Ref index) {
    return ir_is_const(s->fn, index) ? based(0, (i32)lane_of(s, index)) : based(select_use(s, index), 0);
}

Ref s390_inserted_element(const Selector *s, const Inst *extract) {
    const Inst *source = select_inst(s, extract->args[0]);
    for (u32 i = 0; i < MAX_LANE_COUNT && ir_is_const(s->fn, extract->args[1]) && inserts_at_constant(s, source); i++) {
        if (source->args[2] == extract->args[1]) return source->args[1];
        source = select_inst(s, source->args[0]);
    }
    return 0;
}

static Rm address_of_load(Selector *s, Ref load) { return s390_address(s, select_inst(s, load)->args[0], S390_VL); }

static Reg load_everywhere(Selector *s, Ref load) {
    Rm address = address_of_load(s, load);
    Reg result = s390_vector(s);
    EMIT_RM(s, s390_lanes(S390_VLREP, s390_size(s, load), 0), address, def(result));
    return result;
}

Reg s390_select_splat(Selector *s, const Inst *inst) {
    Ref element = inst->args[0];
    u32 size = s390_size(s, element);
    if (select_can_fold_load(s, element)) return load_everywhere(s, element);
    Reg scalar = select_use(s, element);
    if (is_float(s, element)) return s390_vector_op(s, s390_lanes(S390_VREP, size, 0), scalar, 0);
    Reg words = s390_vector_op(s, s390(S390_VLVGP), scalar, scalar);
    return size == WORD ? words : s390_vector_op(s, s390_lanes(S390_VREP, size, WORD / size - 1), words, 0);
}

static Reg read_lane(Selector *s, Reg result, Reg vector, u32 size, Rm lane) {
    EMIT_RM(s, s390_lanes(S390_VLGV, size, 0), lane, def(result), use(vector));
    return result;
}

/* `vector` is 0 if the other lanes do not matter. */
static Reg insert(Selector *s, Reg vector, Ref element, Ref index) {
    static const u16 loads[] = {S390_VLEB, S390_VLEH, S390_VLEF, S390_VLEG};
    enum { KEEP_SECOND = 1 };
    u32 size = s390_size(s, element);
    bool is_known = ir_is_const(s->fn, index);
    if (select_can_fold_load(s, element) && !vector) return load_everywhere(s, element);
    Reg result = s390_vector(s);
    if (select_can_fold_load(s, element) && is_known) {
        Rm address = address_of_load(s, element);
        EMIT_RM(s, s390_imm(loads[log2_floor(size)], lane_of(s, index)), address, tied(result), use(vector));
        return result;
    }
    Reg scalar = select_use(s, element);
    if (is_float(s, element) && !vector)
        return is_known && !lane_of(s, index) ? scalar : s390_vector_op(s, s390_lanes(S390_VREP, size, 0), scalar, 0);
    if (is_float(s, element) && size == WORD && is_known)
        return lane_of(s, index) ? s390_vector_op(s, s390_imm(S390_VPDI, 0), vector, scalar)
                                 : s390_vector_op(s, s390_imm(S390_VPDI, KEEP_SECOND), scalar, vector);
    if (is_float(s, element)) scalar = read_lane(s, s390_gpr(s), scalar, size, based(0, 0));
    Rm lane = lane_address(s, index);
    if (vector)
        EMIT_RM(s, s390_lanes(S390_VLVG, size, 0), lane, tied(result), use(vector), use(scalar));
    else
        EMIT_RM(s, s390_lanes(S390_VLVG, size, 0), lane, def(result), use(scalar));
    return result;
}

/* The elements of a vector that is built from nothing by inserts, none of them from memory. Returns how many. */
static u32 find_elements(const Selector *s, Ref ref, Ref *elements) {
    u32 count = 0, lanes = VECTOR_BYTES / s390_size(s, ref);
    for (; count < lanes && !is_undefined(s, ref); ref = select_inst(s, ref)->args[0], count++) {
        const Inst *inst = select_inst(s, ref);
        if (!inserts_at_constant(s, inst) || (count && !select_is_near(s, ref)) ||
            (count && select_is_wanted(s, ref)) || elements[lane_of(s, inst->args[2])] ||
            select_can_fold_load(s, inst->args[1]))
            return 0;
        elements[lane_of(s, inst->args[2])] = inst->args[1];
    }
    return count;
}

/* Floats are in vector registers already, so neighbours are merged until one register has them all. */
static Reg merge_floats(Selector *s, const Ref *elements, u32 size) {
    Reg parts[MAX_LANE_COUNT] = {0};
    for (u32 i = 0; i < VECTOR_BYTES / size; i++) parts[i] = elements[i] ? select_use(s, elements[i]) : 0;
    for (; size < VECTOR_BYTES; size *= 2)
        for (size_t i = 0; i < VECTOR_BYTES / size / 2; i++) {
            Reg first = parts[2 * i], second = parts[2 * i + 1];
            parts[i] =
                second ? s390_vector_op(s, s390_lanes(S390_VMRH, size, 0), first ? first : second, second) : first;
        }
    return parts[0];
}

Reg s390_select_insert(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    u32 size = s390_size(s, ref);
    Ref elements[MAX_LANE_COUNT] = {0};
    if ((is_float(s, inst->args[1]) || size == WORD) && find_elements(s, ref, elements) > 1) {
        if (is_float(s, inst->args[1])) return merge_floats(s, elements, size);
        Reg first = select_use(s, elements[0]), second = select_use(s, elements[1]);
        return s390_vector_op(s, s390(S390_VLVGP), first, second);
    }
    return insert(s, is_undefined(s, inst->args[0]) ? 0 : select_use(s, inst->args[0]), inst->args[1], inst->args[2]);
}

void s390_select_extract(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Ref index = inst->args[1];
    u32 size = s390_size(s, ref);
    Reg vector = select_use(s, inst->args[0]), result = select_def(s, ref);
    if (!is_float(s, ref)) {
        read_lane(s, result, vector, size, lane_address(s, index));
    } else if (!ir_is_const(s->fn, index)) {
        Rm lane = lane_address(s, index);
        Reg bits = read_lane(s, s390_gpr(s), vector, size, lane);
        EMIT_RM(s, s390_lanes(S390_VLVG, size, 0), based(0, 0), def(result), use(bits));
    } else if (lane_of(s, index)) {
        EMIT(s, s390_lanes(S390_VREP, size, lane_of(s, index)), def(result), use(vector));
    } else {
        select_copy(s, result, vector);
    }
}

bool s390_store_lane(Selector *s, Ref pointer, Ref value) {
    static const u16 stores[] = {S390_VSTEB, S390_VSTEH, S390_VSTEF, S390_VSTEG};
    const Inst *inst = select_inst(s, value);
    if (inst->op != OP_EXTRACT_LANE || !ir_is_const(s->fn, inst->args[1]) || !select_is_near(s, value) ||
        s390_inserted_element(s, inst))
        return false;
    MInst store = s390_imm(stores[log2_floor(s390_size(s, value))], lane_of(s, inst->args[1]));
    Rm address = s390_address(s, pointer, store.op);
    EMIT_RM(s, store, address, use(select_use(s, inst->args[0])));
    return true;
}
