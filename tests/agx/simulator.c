#include "agx/simulator.h"

#include "agx/arithmetic.h"
#include "agx/decode.h"
#include "ir/gpu.h"
#include "support/test.h"

#include <setjmp.h>

enum { MAX_STEPS = 1 << 24 };

typedef struct Group {
    u16 registers[AGX_REGISTER_HALVES][WARP_SIZE];
    u8 awaited[AGX_REGISTER_HALVES]; /* 1 + the slot of the access that will write it */
    u32 pending[AGX_SLOTS];
    u32 first_thread, pc;
    u32 launched, active; /* lanes */
    u32 stack_bytes;
    bool has_stopped;
} Group;

typedef struct Decoded {
    AgxInst inst;
    u32 size;
} Decoded;

typedef struct Simulator {
    const Dispatch *dispatch;
    Decoded *decoded; /* by half the offset */
    Group *groups, *group;
    const AgxInst *inst;
    u8 *threadgroup, *stacks;
    u32 block, steps;
    const char *fault;
    jmp_buf exit;
} Simulator;

#define each_lane(lane, lanes) for (u32 left = (lanes), lane; lane = trailing_zeros(left), left; left &= left - 1)

static void require(Simulator *m, bool condition, const char *fault) {
    if (condition) return;
    Buffer text = buffer_make(test_arena());
    buffer_printf(&text, "%s, at %u: ", fault, m->group->pc);
    if (m->inst) agx_print(m->inst, &text);
    m->fault = buffer_as_str(&text).data;
    longjmp(m->exit, 1);
}

/* Operands. */

static void check_operands(Simulator *m) {
    agx_each_field(field, m->inst->op) {
        if (!agx_field_is_operand(field)) continue;
        Operand operand = m->inst->operands[field->index];
        bool is_list = field->form == FIELD_ELEMENTS;
        u32 alignment = is_list ? operand.width / count_ones(m->inst->mask) : operand.width;
        if (operand.kind != OPERAND_REGISTER && operand.kind != OPERAND_UNIFORM) continue;
        require(m, operand.value % alignment == 0, "a misaligned operand");
        require(m,
                operand.width <= 2 || is_list || field->form == FIELD_BASE || field->form == FIELD_NEW_VALUE ||
                    (m->inst->op >= AGX_IADD && m->inst->op <= AGX_ISUB) ||
                    (m->inst->op >= AGX_IMADD && m->inst->op <= AGX_IMSUB &&
                     (field->index == AT_RESULT || field->index == AT_C)),
                "a pair where none is allowed");
        if (operand.kind == OPERAND_UNIFORM) {
            require(m, 2 * ((size_t)operand.value + operand.width) <= m->dispatch->uniforms.size,
                    "a uniform beyond those declared");
            continue;
        }
        require(m, operand.value + operand.width <= m->dispatch->register_halves, "a register beyond those declared");
        for (u32 i = 0; i < operand.width; i++) require(m, !m->group->awaited[operand.value + i], "a missing wait");
    }
}

static u64 read_operand(const Simulator *m, Operand operand, u32 lane) {
    if (operand.kind == OPERAND_UNIFORM)
        return load_integer(m->dispatch->uniforms.bytes + 2 * (size_t)operand.value, 2U * operand.width, false);
    if (operand.kind != OPERAND_REGISTER) return operand.value;
    u64 value = 0;
    for (u32 i = 0; i < operand.width; i++) value |= (u64)m->group->registers[operand.value + i][lane] << 16 * i;
    return value;
}

static void write_operand(Simulator *m, Operand operand, u32 lane, u64 value) {
    for (u32 i = 0; i < operand.width; i++) m->group->registers[operand.value + i][lane] = (u16)(value >> 16 * i);
}

static u64 source(const Simulator *m, u32 at, u32 lane) { return read_operand(m, m->inst->operands[at], lane); }
static void set_result(Simulator *m, u32 lane, u64 value) {
    write_operand(m, m->inst->operands[AT_RESULT], lane, value);
}

static bool holds(const Simulator *m, u32 lane) {
    return agx_condition_holds(m->inst, (u64[]){0, source(m, AT_A, lane), source(m, AT_B, lane)});
}

static u32 coordinate(u32 index, const u32 *extent, u32 axis) {
    for (u32 i = 0; i < axis; i++) index /= extent[i];
    return index % extent[axis];
}

static u32 special_register(Simulator *m, u32 lane) {
    const Dispatch *dispatch = m->dispatch;
    u32 number = m->inst->variant, axis = number % 4;
    if (number == AGX_SR_LANE) return lane;
    require(m, axis < 3, "an unknown special register");
    u32 block = coordinate(m->block, dispatch->grid, axis);
    u32 thread = coordinate(m->group->first_thread + lane, dispatch->block, axis);
    switch (number - axis) {
    case AGX_SR_GROUP: return block;
    case AGX_SR_GROUP_SIZE: return dispatch->block[axis];
    case AGX_SR_THREAD: return thread;
    default:
        require(m, number - axis == AGX_SR_THREAD_IN_GRID, "an unknown special register");
        return block * dispatch->block[axis] + thread;
    }
}

/* Memory. */

static u8 *within(Simulator *m, Region region, u64 offset, u32 size) {
    require(m, offset % size == 0, "a misaligned access");
    require(m, offset < region.size && size <= region.size - offset, "an access out of bounds");
    return region.bytes + offset;
}

static u8 *element_at(Simulator *m, u32 lane, u32 element, u32 size) {
    const AgxInst *inst = m->inst;
    const Dispatch *dispatch = m->dispatch;
    u64 base = source(m, AT_BASE, lane), index = source(m, AT_INDEX, lane);
    if (inst->op >= AGX_THREADGROUP_LOAD)
        return within(m, (Region){m->threadgroup, dispatch->threadgroup_bytes}, base + (index + element) * size, size);
    if (inst->op >= AGX_STACK_LOAD) {
        u8 *stack = m->stacks + (size_t)(m->group->first_thread + lane) * dispatch->stack_bytes;
        return within(m, (Region){stack, m->group->stack_bytes}, index + (u64)element * size, size);
    }
    if (!inst->is_unsigned) index = (u64)sign_extend(index, 32);
    u64 address = base + ((index << MIN(inst->amount, 2)) + element) * size;
    const Region *buffer = dispatch->buffers, *end = buffer + dispatch->buffer_count;
    while (buffer < end && address - (uintptr_t)buffer->bytes >= buffer->size) buffer++;
    require(m, buffer < end, "an access out of bounds");
    return within(m, *buffer, address - (uintptr_t)buffer->bytes, size);
}

static void transfer(Simulator *m, u32 lane) {
    bool loads = agx_has(m->inst, AGX_READS);
    Operand data = m->inst->operands[loads ? AT_RESULT : AT_DATA];
    u32 size = 1U << m->inst->format;
    data.width /= count_ones(m->inst->mask);
    require(m, m->inst->format <= AGX_I32 && size <= 2U * data.width, "a format that does not fit its registers");
    u8 *places[4]; /* found first, as a load may overwrite its own address */
    each_lane(element, m->inst->mask) places[element] = element_at(m, lane, element, size);
    each_lane(element, m->inst->mask) {
        u8 *at = places[element];
        if (loads)
            write_operand(m, data, lane, load_integer(at, size, false));
        else
            store_integer(at, read_operand(m, data, lane), size, false);
        data.value += data.width;
    }
}

static void update(Simulator *m, u32 lane) {
    u8 *at = element_at(m, lane, 0, sizeof(u32));
    u64 data = source(m, AT_DATA, lane);
    u32 old = (u32)load_integer(at, sizeof old, false), x = (u32)data;
    const u32 results[] = {
        old + x,     old - x,
        x,           old == data >> 32 ? x : old,
        MIN(old, x), (u32)MIN((i32)old, (i32)x),
        MAX(old, x), (u32)MAX((i32)old, (i32)x),
        old & x,     old | x,
        old ^ x,
    };
    require(m, m->inst->variant < COUNT_OF(results), "an unknown atomic");
    store_integer(at, results[m->inst->variant], sizeof old, false);
    set_result(m, lane, old);
}

static void access_memory(Simulator *m) {
    const AgxInst *inst = m->inst;
    each_lane(lane, m->group->active)(inst->op == AGX_ATOMIC || inst->op == AGX_THREADGROUP_ATOMIC ? update
                                                                                                   : transfer)(m, lane);
    if (inst->op >= AGX_THREADGROUP_LOAD) return;
    require(m, ++m->group->pending[inst->slot] <= AGX_MAX_PENDING, "too many accesses in one slot");
    memset(m->group->awaited + inst->operands[AT_RESULT].value, 1 + inst->slot, inst->operands[AT_RESULT].width);
}

static void finish_slot(Group *group, u32 slot) {
    group->pending[slot] = 0;
    for (u32 half = 0; half < AGX_REGISTER_HALVES; half++)
        if (group->awaited[half] == 1 + slot) group->awaited[half] = 0;
}

/* Across lanes. */

static void ballot(Simulator *m) {
    u32 votes = 0;
    each_lane(lane, m->group->active) votes |= (u32)holds(m, lane) << lane;
    each_lane(lane, m->group->active) set_result(m, lane, votes);
}

static void shuffle(Simulator *m) {
    u64 values[WARP_SIZE];
    each_lane(lane, m->group->launched)
        require(m, (source(m, AT_B, lane) ^ source(m, AT_B, lane & ~3U)) % 4 == 0, "the lanes of a quad disagree");
    each_lane(lane, m->group->active) {
        u32 n = (u16)source(m, AT_B, lane), from = (u32[]){n, lane - n, lane + n, lane ^ n}[m->inst->op - AGX_SHUFFLE];
        values[lane] = source(m, AT_A, from < WARP_SIZE ? from : lane);
    }
    each_lane(lane, m->group->active) set_result(m, lane, values[lane]);
}

static u32 new_nesting(const Simulator *m, u32 lane, u32 old) {
    u32 n = m->inst->amount;
    switch (m->inst->op) {
    case AGX_IF_ICMP:
    case AGX_IF_FCMP: return old ? old + n : !holds(m, lane);
    case AGX_ELSE_ICMP:
    case AGX_ELSE_FCMP: return old > 1 ? old : old ? !holds(m, lane) : n;
    case AGX_POP_EXEC: return old - MIN(old, n);
    default: return old >= n ? old : holds(m, lane) ? 0 : n;
    }
}

static void change_mask(Simulator *m) {
    Group *group = m->group;
    group->active = 0;
    each_lane(lane, group->launched) {
        group->registers[0][lane] = (u16)new_nesting(m, lane, group->registers[0][lane]);
        group->active |= (u32)!group->registers[0][lane] << lane;
    }
}

/* Running. */

static void execute_in_lane(Simulator *m, u32 lane) {
    u64 sources[AGX_OPERANDS] = {0};
    for (u32 at = AT_A; at < AGX_OPERANDS && m->inst->operands[at].kind; at++) sources[at] = source(m, at, lane);
    if (m->inst->op == AGX_GET_SR) sources[AT_A] = special_register(m, lane);
    set_result(m, lane, m->inst->op <= AGX_GET_SR ? sources[AT_A] : agx_compute(m->inst, sources));
}

/* Returns the distance to the next instruction. */
static u32 execute(Simulator *m, u32 size) {
    Group *group = m->group;
    AgxOp op = m->inst->op;
    u32 word = m->inst->operands[AT_A].value;
    check_operands(m);
    if (op <= AGX_FCMPSEL) {
        each_lane(lane, group->active) execute_in_lane(m, lane);
    } else if (op <= AGX_SHUFFLE_XOR) {
        (op <= AGX_FCMP_BALLOT ? ballot : shuffle)(m);
    } else if (op <= AGX_THREADGROUP_ATOMIC) {
        access_memory(m);
    } else if (op == AGX_STACK_ADJUST) {
        group->stack_bytes = MIN(4 * word, m->dispatch->stack_bytes);
    } else if (op == AGX_WAIT) {
        finish_slot(group, m->inst->slot);
    } else if (op <= AGX_MEMORY_BARRIER) {
        require(m, !group->pending[0] && !group->pending[1], "a missing wait before a barrier");
    } else if (op <= AGX_POP_EXEC) {
        change_mask(m);
    } else if (op <= AGX_JMP_EXEC_NONE) {
        return (op == AGX_JMP_EXEC_ANY) == (group->active != 0) ? word : size;
    } else {
        require(m, op == AGX_STOP, "a trap");
        require(m, group->active == group->launched, "a stop while threads are masked");
        group->has_stopped = true;
    }
    return size;
}

/* Up to the next barrier. */
static void run_group(Simulator *m, Group *group) {
    Region code = m->dispatch->code;
    m->group = group;
    while (!group->has_stopped) {
        m->inst = NULL;
        require(m, group->pc < code.size && group->pc % 2 == 0, "a jump out of the code");
        require(m, m->steps++ < MAX_STEPS, "an endless loop");
        Decoded *decoded = &m->decoded[group->pc / 2];
        if (!decoded->size) decoded->size = agx_decode(code.bytes + group->pc, code.size - group->pc, &decoded->inst);
        require(m, decoded->size, "an unknown instruction");
        m->inst = &decoded->inst;
        group->pc += execute(m, decoded->size);
        if (m->inst->op == AGX_THREADGROUP_BARRIER) return;
    }
}

static void run_block(Simulator *m, u32 threads) {
    u32 count = (threads + WARP_SIZE - 1) / WARP_SIZE;
    u64 seed = m->block;
    memset(m->threadgroup, 0xa5, m->dispatch->threadgroup_bytes);
    memset(m->stacks, 0x5a, (size_t)threads * m->dispatch->stack_bytes);
    for (u32 i = 0; i < count; i++) {
        u32 lanes = (u32)low_mask(MIN(threads - i * WARP_SIZE, (u32)WARP_SIZE));
        m->groups[i] = (Group){.first_thread = i * WARP_SIZE, .launched = lanes, .active = lanes};
        for (u32 half = 0; half < MIN(m->dispatch->register_halves, (u32)AGX_REGISTER_HALVES); half++)
            each_lane(lane, UINT32_MAX) m->groups[i].registers[half][lane] = (u16)test_random(&seed);
    }
    for (bool is_running = true; is_running;) {
        is_running = false;
        for (u32 i = 0; i < count; i++) {
            Group *group = &m->groups[m->block % 2 ? count - 1 - i : i];
            run_group(m, group);
            is_running |= !group->has_stopped;
        }
    }
}

static void run_grid(Simulator *m, u32 threads) {
    const u32 *grid = m->dispatch->grid;
    if (setjmp(m->exit)) return;
    for (; m->block < grid[0] * grid[1] * grid[2]; m->block++) run_block(m, threads);
}

const char *agx_simulate(const Dispatch *dispatch) {
    u32 threads = dispatch->block[0] * dispatch->block[1] * dispatch->block[2];
    Arena arena = arena_make(test_env());
    Simulator m = {.dispatch = dispatch, .decoded = arena_zeroed(&arena, Decoded, dispatch->code.size / 2 + 1)};
    m.groups = arena_array(&arena, Group, threads / WARP_SIZE + 1);
    m.threadgroup = arena_alloc(&arena, dispatch->threadgroup_bytes);
    m.stacks = arena_alloc(&arena, (size_t)threads * dispatch->stack_bytes);
    run_grid(&m, threads);
    arena_clear(&arena);
    return m.fault;
}
