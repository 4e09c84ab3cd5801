/* Special registers, barriers, ballots and shuffles. A warp is a SIMD group, whose threads always run in step. */
#include "target/agx/select.h"

static Operand special(AgxSelector *s, u32 number, u32 width) {
    return define(s, width, (AgxInst){.op = AGX_GET_SR, .variant = (u8)number});
}

static Operand select_id(AgxSelector *s, GpuId id) {
    static const u8 firsts[] = {AGX_SR_THREAD, AGX_SR_GROUP, AGX_SR_GROUP_SIZE};
    Kernel *kernel = s->shader->kernel;
    if (id == ID_LANE) return special(s, AGX_SR_LANE, 2);
    if (id < ID_GRID_SIZE_X) return special(s, firsts[id / 3] + id % 3, 2);
    if (kernel->grid_offset == AGX_NO_OFFSET)
        kernel->grid_offset = agx_add_uniforms(kernel, 3 * sizeof(u32), sizeof(u32));
    if (kernel->grid_offset == AGX_NO_OFFSET) agx_refuse_uniforms(s);
    return agx_uniform_value(kernel->grid_offset + 4 * (id - ID_GRID_SIZE_X), 32).low;
}

static void append_plain(AgxSelector *s, AgxOp op) { shader_append(s->shader, (AgxInst){.op = op}); }

static void barrier(AgxSelector *s) {
    append_plain(s, AGX_MEMORY_BARRIER);
    append_plain(s, AGX_THREADGROUP_BARRIER);
}

static Operand count_at_barrier(AgxSelector *s, Ref condition) {
    AgxInst access = {.op = AGX_THREADGROUP_STORE, .variant = AGX_ATOMIC_ADD, .format = AGX_I32, .mask = 1};
    access.operands[AT_BASE] = agx_constant(s->counter_offset, 1);
    access.operands[AT_INDEX] = agx_immediate(0);
    access.operands[AT_DATA] = word(0);
    shader_append(s->shader, access);
    barrier(s);
    access.op = AGX_THREADGROUP_ATOMIC;
    access.operands[AT_DATA] = agx_choose(s, agx_test_of(s, condition), 2, word(1), word(0));
    shader_append(s->shader, access);
    append_plain(s, AGX_THREADGROUP_BARRIER);
    access.op = AGX_THREADGROUP_LOAD;
    access.operands[AT_DATA] = NO_OPERAND;
    Operand count = define(s, 2, access);
    append_plain(s, AGX_THREADGROUP_BARRIER);
    return count;
}

static Operand ballot(AgxSelector *s, Test test, Operand mask) {
    Operand votes =
        define(s, 2, (AgxInst){.op = AGX_ICMP_BALLOT, .variant = test.condition, .operands = {{0}, test.a, test.b}});
    return is_constant(mask, UINT32_MAX) ? votes : bitop(s, AGX_TABLE_AND, 2, votes, mask);
}

/* The low two bits of a shuffle's operand must agree among four lanes, masked ones too. So one that varies becomes
 * four, each through a reserved half whose low two bits are set while all threads still run, and never change. */
static Operand lane_half(u32 low_bits) { return (Operand){AGX_FIRST_LANE_HALF + low_bits, OPERAND_RESERVED, 1, 0, 0}; }

void agx_prepare_shuffles(AgxSelector *s) {
    bool is_needed = false;
    vec_each (inst, &s->fn->insts)
        is_needed |= inst->op == OP_WARP_SHUFFLE && low_of(s, inst->args[2]).kind != OPERAND_CONSTANT;
    if (!is_needed) return;
    s->shader->reserved = AGX_FIRST_LANE_HALF + AGX_QUAD;
    for (u32 i = 0; i < AGX_QUAD; i++)
        shader_append(s->shader, (AgxInst){.op = AGX_MOV_IMM16, .operands = {lane_half(i), agx_immediate(i)}});
}

static Operand source_lane(AgxSelector *s, WarpShuffle mode, Operand operand) {
    operand = bitop(s, AGX_TABLE_AND, 1, operand, word(WARP_SIZE - 1));
    if (mode == SHUFFLE_INDEX) return operand;
    Operand own = special(s, AGX_SR_LANE, 1);
    if (mode == SHUFFLE_XOR) return bitop(s, AGX_TABLE_XOR, 1, own, operand);
    Operand lane = compute(s, mode == SHUFFLE_UP ? AGX_ISUB : AGX_IADD, 1, own, operand, NO_OPERAND);
    return agx_choose(s, (Test){false, AGX_ULT, lane, word(WARP_SIZE)}, 1, lane, own);
}

static Operand shuffle(AgxSelector *s, const Inst *inst) {
    Operand value = low_of(s, inst->args[1]), operand = low_of(s, inst->args[2]), result = NO_OPERAND;
    if (operand.kind == OPERAND_CONSTANT)
        return compute(s, AGX_SHUFFLE + inst->variant, 2, value, agx_constant(operand.value % WARP_SIZE, 1),
                       NO_OPERAND);
    Operand lane = source_lane(s, inst->variant, operand),
            in_quad = bitop(s, AGX_TABLE_AND, 1, lane, word(AGX_QUAD - 1));
    for (u32 i = 0; i < AGX_QUAD; i++) {
        shader_append(s->shader,
                      (AgxInst){.op = AGX_BFEIL, .amount = 2, .operands = {lane_half(i), lane, word(i), word(0)}});
        Operand read = compute(s, AGX_SHUFFLE, 2, value, lane_half(i), NO_OPERAND);
        result = i ? agx_choose(s, (Test){false, AGX_UEQ, in_quad, word(i)}, 2, read, result) : read;
    }
    return result;
}

Value agx_select_gpu(AgxSelector *s, Ref ref) {
    const Inst *inst = inst_of(s, ref);
    switch (inst->op) {
    case OP_GPU_ID: return narrow(select_id(s, inst->variant));
    case OP_BARRIER_COUNT: return narrow(count_at_barrier(s, inst->args[0]));
    case OP_WARP_SHUFFLE: return narrow(shuffle(s, inst));
    case OP_BALLOT: return narrow(ballot(s, agx_test_of(s, inst->args[1]), low_of(s, inst->args[0])));
    case OP_ACTIVE_LANES: return narrow(ballot(s, (Test){false, AGX_UEQ, word(0), word(0)}, word(UINT32_MAX)));
    case OP_BARRIER: barrier(s); return (Value){0};
    default: append_plain(s, AGX_MEMORY_BARRIER); return (Value){0};
    }
}
