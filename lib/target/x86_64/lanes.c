/* Between a lane and a scalar. */
#include "target/x86_64/vector.h"

static u32 lane_of(const Selector *s, Ref index) { return (u32)ir_const_bits(s->fn, index); }
static bool starts_a_vector(const Selector *s, const Inst *insert) {
    Op rest = ir_op(s->fn, insert->args[0]);
    return insert->op == OP_INSERT_LANE && (rest == OP_UNDEF || rest == OP_POISON) && !lane_of(s, insert->args[2]);
}

bool vector_low_part_in_memory(Selector *s, Ref ref, u32 size, Rm *address) {
    while (ir_op(s->fn, ref) == OP_BITCAST && select_has_one_use(s, ref)) ref = select_inst(s, ref)->args[0];
    const Inst *inst = select_inst(s, ref);
    if (inst->op == OP_INSERT_LANE && select_has_one_use(s, ref) && starts_a_vector(s, inst)) ref = inst->args[1];
    if (!select_can_fold_load(s, ref) || x86_size_of(s, ir_type(s->fn, ref)) < size) return false;
    *address = x86_address(s, select_inst(s, ref)->args[0]);
    return true;
}

/* A register with the scalar in its first lane. */
static Reg in_first_lane(Selector *s, Ref scalar) {
    u32 size = x86_size(s, scalar);
    if (!x86_is_integer(s, ir_type(s->fn, scalar))) return select_use(s, scalar);
    Rm source = size < 4 ? in_register(select_use(s, scalar)) : x86_rm(s, scalar);
    return vector_unary(s, x86(size == 8 ? X86_MOVQ_IN : X86_MOVD_IN, 0), source);
}

Reg select_splat(Selector *s, const Inst *inst) {
    Shape shape = shape_of(s->fn, inst->type);
    if (cpu_has(s->cpu, HAS_AVX2) && select_can_fold_load(s, inst->args[0]))
        return vector_unary(s, x86(X86_PBROADCASTB + shape.lane_log2, shape.size), x86_rm(s, inst->args[0]));
    return vector_broadcast(s, shape, in_first_lane(s, inst->args[0]));
}

static Reg word_of(Selector *s, Reg vector, u32 lane) {
    Reg word = x86_gpr(s);
    EMIT(s, x86_imm(X86_PEXTRW, 0, lane), def(word), use(vector));
    return word;
}

static Reg integer_step(Selector *s, u32 op, Reg value, i64 immediate) {
    Reg result = x86_gpr(s);
    EMIT(s, x86_imm(op, 4, immediate), tied(result), use(value));
    return result;
}

static Reg insert_byte_by_word(Selector *s, Reg vector, Ref element, u32 lane) {
    Reg neighbour = integer_step(s, X86_AND_IMM, word_of(s, vector, lane / 2), lane % 2 ? 0x00ff : 0xff00);
    Reg byte = x86_extended(s, element, false, 4), word = x86_gpr(s);
    if (lane % 2) byte = integer_step(s, X86_SHL_IMM, byte, 8);
    x86_binary(s, x86(X86_OR, 4), word, neighbour, in_register(byte));
    return vector_binary(s, x86_imm(X86_PINSRW, 0, lane / 2), vector, in_register(word));
}

/* SSE2 can replace only the first 32 bits, so the lane changes places with the first, and back. */
static Reg insert_dword_by_exchange(Selector *s, Reg vector, Reg element, u32 lane) {
    static const u8 exchanges[] = {0xe4, 0xe1, 0xc6, 0x27};
    if (lane) vector = vector_by_imm(s, X86_PSHUFD, XMM_BYTES, vector, exchanges[lane]);
    vector = vector_pair(s, X86_MERGE_SS, 0, vector, element);
    return lane ? vector_by_imm(s, X86_PSHUFD, XMM_BYTES, vector, exchanges[lane]) : vector;
}

static Reg insert_in_half(Selector *s, Reg vector, Ref element, u32 lane) {
    static const u16 from_integer[] = {X86_PINSRB, X86_PINSRW, X86_PINSRD, X86_PINSRQ};
    u32 size = x86_size(s, element);
    bool is_integer = x86_is_integer(s, ir_type(s->fn, element));
    if (is_integer && (size == 2 || has_sse4(s)))
        return vector_binary(s, x86_imm(from_integer[log2_floor(size)], 0, lane), vector, x86_rm(s, element));
    if (size == 1) return insert_byte_by_word(s, vector, element, lane);
    Reg scalar = in_first_lane(s, element);
    if (size == 2) return vector_binary(s, x86_imm(X86_PINSRW, 0, lane), vector, in_register(word_of(s, scalar, 0)));
    if (size == 8) return vector_pair(s, lane ? X86_PUNPCKLQDQ : X86_MERGE_SD, XMM_BYTES, vector, scalar);
    if (!has_sse4(s)) return insert_dword_by_exchange(s, vector, scalar, lane);
    return vector_binary(s, x86_imm(X86_INSERTPS, 0, lane << 4), vector, in_register(scalar));
}

Reg select_insert(Selector *s, const Inst *inst) {
    Shape shape = shape_of(s->fn, inst->type);
    if (starts_a_vector(s, inst)) return in_first_lane(s, inst->args[1]);
    u32 lane = lane_of(s, inst->args[2]), half_lanes = XMM_BYTES >> shape.lane_log2;
    Reg vector = select_use(s, inst->args[0]);
    if (shape.size == XMM_BYTES && shape.lane_log2 == 2 && lane == 1 && !has_sse4(s) &&
        starts_a_vector(s, select_inst(s, inst->args[0])))
        return vector_pair(s, X86_PUNPCKLDQ, XMM_BYTES, vector, in_first_lane(s, inst->args[1]));
    if (shape.size == XMM_BYTES) return insert_in_half(s, vector, inst->args[1], lane);
    Reg half = insert_in_half(s, vector_half(s, vector, lane >= half_lanes), inst->args[1], lane % half_lanes);
    return vector_binary(s, x86_imm(X86_INSERTF128, YMM_BYTES, lane >= half_lanes), vector, in_register(half));
}

Reg select_extract(Selector *s, const Inst *inst) {
    static const u16 to_integer[] = {X86_PEXTRB, X86_PEXTRW, X86_PEXTRD, X86_PEXTRQ};
    u32 size = x86_size_of(s, inst->type), start = lane_of(s, inst->args[1]) * size;
    Reg vector = select_use(s, inst->args[0]);
    if (start >= XMM_BYTES) vector = vector_half(s, vector, true);
    start %= XMM_BYTES;
    bool is_integer = x86_is_integer(s, inst->type);
    Reg result = is_integer ? x86_gpr(s) : 0;
    if (start && is_integer && (size == 2 || has_sse4(s))) {
        EMIT(s, x86_imm(to_integer[log2_floor(size)], 0, start / size), def(result), use(vector));
        return result;
    }
    if (start % 4)
        vector = vector_by_imm(s, X86_PSRLDQ, XMM_BYTES, vector, start);
    else if (start)
        vector = vector_by_imm(s, X86_PSHUFD, XMM_BYTES, vector, 0x0c | start / 4);
    if (!is_integer) return vector;
    EMIT(s, x86(size == 8 ? X86_MOVQ_OUT : X86_MOVD_OUT, 0), def(result), use(vector));
    return result;
}

bool x86_store_first_lane(Selector *s, Ref value, Rm address) {
    const Inst *inst = select_inst(s, value);
    u32 size = x86_size(s, value);
    if (inst->op != OP_EXTRACT_LANE || lane_of(s, inst->args[1]) || size < 4 || !select_is_near(s, value)) return false;
    EMIT_RM(s, x86(size == 4 ? X86_STORE_SS : X86_STORE_SD, 0), address, use(select_use(s, inst->args[0])));
    return true;
}
