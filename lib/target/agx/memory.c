/* Loads, stores and atomics. Up to four consecutive words go in one instruction. */
#include "target/agx/select.h"

#include "analysis/known_bits.h"
#include "gpu/gpu.h"
#include "target/agx/hooks.h"

enum {
    COHERENT = 3,
    MAX_STEPS = 4,
    MAX_NEIGHBOUR_DISTANCE = 24, /* in instructions */
};

/* A pointer, as another and a constant. */
typedef struct Offset {
    Ref base;
    i64 bytes;
} Offset;

static Offset offset_of(const AgxSelector *s, Ref pointer) {
    const Inst *inst = inst_of(s, pointer);
    if (inst->op != OP_PTRADD || !ir_is_const(s->fn, inst->args[1]) ||
        !fits_signed(ir_const_value(s->fn, inst->args[1]), 32))
        return (Offset){pointer, 0};
    return (Offset){inst->args[0], ir_const_value(s->fn, inst->args[1])};
}

/* Addresses. An index counts elements, and their format is the logarithm of their size. */

static void address_device(AgxSelector *s, AgxInst *access, Ref pointer, u32 size_log2) {
    const Inst *inst = inst_of(s, pointer);
    Offset offset = offset_of(s, pointer);
    Operand index = agx_immediate(0);
    if (offset.base != pointer && trailing_zeros((u64)offset.bytes) >= size_log2) {
        i64 elements = offset.bytes / (1 << size_log2);
        index = fits_signed(elements, 16) ? agx_immediate((u32)elements) : word((u64)elements);
        pointer = offset.base;
    } else if (inst->op == OP_PTRADD && !ir_is_const(s->fn, inst->args[1])) {
        u32 amount, most = size_log2 + (access->op == AGX_ATOMIC ? 0 : AGX_MAX_INDEX_SHIFT);
        Operand scaled = agx_word_of(s, agx_unshifted(s, inst->args[1], most, &amount));
        if (is_register(scaled) && amount >= size_log2) {
            access->is_unsigned = !scaled.modifiers;
            access->amount = (u8)(amount - size_log2);
            index = modified(scaled, scaled.modifiers);
            pointer = inst->args[0];
        }
    }
    access->operands[AT_BASE] = agx_pair_of(s, pointer);
    access->operands[AT_INDEX] = index;
}

/* Whether a pointer is known not to lie before its variable. */
static bool is_not_before(const AgxSelector *s, Ref pointer) {
    for (u32 steps = 0; steps < MAX_STEPS && ir_op(s->fn, pointer) == OP_PTRADD; steps++) {
        const Inst *inst = inst_of(s, pointer);
        if (inst->flags & FLAG_INBOUNDS) return true;
        if (!known_nonnegative(s->fn, inst->args[1])) return false;
        pointer = inst->args[0];
    }
    return ir_op(s->fn, pointer) == OP_SYMBOL;
}

/* Whether the sum wraps is not known, so neither of its terms may be negative. */
static void address_threadgroup(const AgxSelector *s, AgxInst *access, Ref pointer, u32 size_log2) {
    const Inst *inst = inst_of(s, pointer);
    Offset offset = offset_of(s, pointer);
    Operand index = agx_immediate(0);
    u32 amount;
    if (inst->op == OP_PTRADD && is_not_before(s, pointer)) {
        Ref scaled = agx_unshifted(s, inst->args[1], size_log2, &amount);
        if (offset.bytes > 0 && offset.bytes < AGX_THREADGROUP_BYTES &&
            trailing_zeros((u64)offset.bytes) >= size_log2) {
            index = agx_immediate((u32)offset.bytes >> size_log2);
            pointer = offset.base;
        } else if (ir_op(s->fn, inst->args[0]) == OP_SYMBOL && amount == size_log2 && is_register(low_of(s, scaled)) &&
                   ir_symbol(s->fn->module, inst_of(s, inst->args[0])->symbol)->kind == SYMBOL_VARIABLE) {
            index = operand_part(agx_unsigned_of(s, scaled), 0, 1);
            pointer = inst->args[0];
        }
    }
    access->operands[AT_BASE] = operand_part(low_of(s, pointer), 0, 1);
    access->operands[AT_INDEX] = index;
}

/* `op` is the instruction for device memory. */
static AgxInst start_access(AgxSelector *s, const Inst *inst, AgxOp op, u32 bits) {
    u32 size_log2 = MIN(log2_floor(bits / 8), 2U);
    AgxInst access = {.op = op, .format = (u8)size_log2, .mask = (u8)low_mask((bits + 31) / 32)};
    if (inst->op == OP_ORDERED_LOAD || inst->op == OP_ORDERED_STORE) access.coherence = COHERENT;
    switch (gpu_accessed_space(s->fn, inst)) {
    case SPACE_GENERIC:
    case SPACE_GLOBAL:
    case SPACE_CONSTANT:
        if (op == AGX_ATOMIC) access.coherence = cpu_has(s->shader->job->cpu, AGX_MANY_CLUSTERS);
        address_device(s, &access, inst->args[0], size_log2);
        return access;
    case SPACE_SHARED:
        access.op += AGX_THREADGROUP_LOAD - AGX_DEVICE_LOAD;
        address_threadgroup(s, &access, inst->args[0], size_log2);
        return access;
    case SPACE_LOCAL:
        access.op += AGX_STACK_LOAD - AGX_DEVICE_LOAD;
        access.operands[AT_INDEX] = low_of(s, inst->args[0]);
        return access;
    default:
        ir_fail(s->fn->module, STATUS_UNSUPPORTED, inst->loc, "address space %u is not supported on agx",
                gpu_accessed_space(s->fn, inst));
    }
}

/* Neighbours. */

static bool moves_word(const AgxSelector *s, const Inst *inst, Op op) {
    return inst->op == op && (op == OP_LOAD ? ir_info(s->fn, inst->type)->bits : ir_bits(s->fn, inst->args[1])) == 32;
}

/* A later access of the same kind, `words` further on, that may be done together with `first`; or 0. */
static Ref find_neighbour(const AgxSelector *s, const Inst *first, u32 words) {
    if (!s->shader->job->options->level || first->op > OP_STORE || !moves_word(s, first, first->op)) return 0;
    Offset wanted = offset_of(s, first->args[0]);
    u32 obstacles = HAS_EFFECT | (first->op == OP_STORE ? READS : 0);
    Ref ref = first->next;
    for (u32 distance = 0; distance < MAX_NEIGHBOUR_DISTANCE; distance++, ref = inst_of(s, ref)->next) {
        const Inst *inst = inst_of(s, ref);
        if (moves_word(s, inst, first->op) && !low_of(s, ref).kind) {
            Offset found = offset_of(s, inst->args[0]);
            if (found.base == wanted.base && found.bytes == wanted.bytes + 4 * (i64)words) return ref;
        }
        if (op_has(inst->op, obstacles)) break;
    }
    return 0;
}

static Value read_uniform(AgxSelector *s, Ref ref) {
    Operand offset = low_of(s, inst_of(s, ref)->args[0]);
    u32 bits = ir_bits(s->fn, ref);
    if (offset.kind != OPERAND_CONSTANT || (u64)offset.value + bits / 8 > s->shader->kernel->uniforms.size)
        job_refuse(s->shader->job, inst_of(s, ref));
    Value value = agx_uniform_value(offset.value, bits);
    if (bits > 8) return value;
    Operand first_bit = word(offset.value % 2 * 8);
    return narrow(
        define(s, 1, (AgxInst){.op = AGX_BFEIL, .amount = 8, .operands = {{0}, word(0), value.low, first_bit}}));
}

static Value select_load(AgxSelector *s, Ref ref) {
    const Inst *inst = inst_of(s, ref);
    if ((u32)gpu_accessed_space(s->fn, inst) == AGX_SPACE_UNIFORM) return read_uniform(s, ref);
    Ref group[AGX_QUAD] = {ref};
    u32 count = 1;
    while (count < AGX_QUAD && (group[count] = find_neighbour(s, inst, count))) count++;
    u32 bits = count * (inst->op == OP_LOAD && width_of(s, ref) == 2 ? 32 : ir_bits(s->fn, ref));
    Operand loaded = define(s, (bits + 15) / 16, start_access(s, inst, AGX_DEVICE_LOAD, bits)), words[AGX_QUAD];
    if (count == 1) return bits == 64 ? agx_from_pair(s, loaded) : narrow(loaded);
    agx_split(s, loaded, words);
    for (u32 i = 1; i < count; i++) s->values[group[i]] = narrow(words[i]);
    return narrow(words[0]);
}

static void select_store(AgxSelector *s, Ref ref) {
    s->stores[s->store_count++] = ref;
    if (s->store_count < AGX_QUAD && find_neighbour(s, inst_of(s, ref), 1)) return;
    const Inst *first = inst_of(s, s->stores[0]);
    u32 bits = ir_bits(s->fn, first->args[1]), count = s->store_count;
    Operand words[AGX_QUAD];
    for (u32 i = 0; i < count; i++) words[i] = low_of(s, inst_of(s, s->stores[i])->args[1]);
    AgxInst store = start_access(s, first, AGX_DEVICE_STORE, count * bits);
    store.operands[AT_DATA] = count > 1    ? agx_collect(s, words, count)
                              : bits == 64 ? agx_pair_of(s, first->args[1])
                                           : words[0];
    shader_append(s->shader, store);
    s->store_count = 0;
}

static Value select_update(AgxSelector *s, const Inst *inst) {
    static const u8 updates[] = {
        [UPDATE_XCHG] = AGX_ATOMIC_XCHG, [UPDATE_ADD] = AGX_ATOMIC_ADD,   [UPDATE_SUB] = AGX_ATOMIC_SUB,
        [UPDATE_AND] = AGX_ATOMIC_AND,   [UPDATE_OR] = AGX_ATOMIC_OR,     [UPDATE_XOR] = AGX_ATOMIC_XOR,
        [UPDATE_SMAX] = AGX_ATOMIC_IMAX, [UPDATE_SMIN] = AGX_ATOMIC_IMIN, [UPDATE_UMAX] = AGX_ATOMIC_UMAX,
        [UPDATE_UMIN] = AGX_ATOMIC_UMIN,
    };
    AgxInst update = start_access(s, inst, AGX_ATOMIC, 32);
    Operand value = low_of(s, inst->args[1]);
    bool compares = inst->op == OP_CMPXCHG;
    update.variant = compares ? AGX_ATOMIC_CMPXCHG : updates[inst->atomic.update];
    update.operands[AT_DATA] = compares ? agx_collect(s, (Operand[]){low_of(s, inst->args[2]), value}, 2) : value;
    return narrow(define(s, 2, update));
}

Value agx_select_access(AgxSelector *s, Ref ref) {
    const Inst *inst = inst_of(s, ref);
    Op op = inst->op;
    Ordering ordering =
        op >= OP_ORDERED_LOAD && inst->atomic.scope != SCOPE_THREAD ? inst->atomic.ordering : NOT_ATOMIC;
    const AgxInst fence = {.op = AGX_MEMORY_BARRIER};
    Value result = {0};
    if (ordering >= ORDER_RELEASE) shader_append(s->shader, fence);
    if (op == OP_STORE || op == OP_ORDERED_STORE)
        select_store(s, ref);
    else
        result = op >= OP_ATOMIC_RMW ? select_update(s, inst) : select_load(s, ref);
    if (ordering >= ORDER_ACQUIRE && ordering != ORDER_RELEASE) shader_append(s->shader, fence);
    return result;
}
