/* Values in memory, in the module's byte order.
 *
 * A byte is poison if a table says so and it still holds POISON_BYTE. Native code does not keep the table, but what it
 * overwrites all but surely stops being poison. */
#include "interp/big.h"
#include "interp/state.h"
#include "ir/lanes.h"

enum { POISON_BYTE = 0xa7, FIRST_VALID_ADDRESS = 4096 };

void *allocate_zeroed(Arena *arena, u64 size, u32 align_log2) {
    u64 alignment = (u64)1 << align_log2;
    u8 *memory = arena_alloc_zeroed(arena, MAX(size, 1U) + (alignment > 8 ? alignment : 0));
    return memory + (-(uintptr_t)memory & (alignment - 1));
}

static bool is_poison_byte(const Interp *interp, const u8 *at) {
    return *at == POISON_BYTE && map_get(&interp->poisoned, (uintptr_t)at / 32) >> (uintptr_t)at % 32 & 1;
}

static void write_byte(Interp *interp, u8 *at, u8 byte, bool is_poison) {
    *at = is_poison ? POISON_BYTE : byte;
    if (is_poison == is_poison_byte(interp, at)) return;
    *map_slot(&interp->heap, &interp->poisoned, (uintptr_t)at / 32) ^= 1U << (uintptr_t)at % 32;
}

static u64 byte_offset(const Interp *interp, u64 significance, u64 size) {
    return interp->module->types.layout.big_endian ? size - 1 - significance : significance;
}

static u8 byte_of(const u64 *words, u64 index) { return (u8)(words[index / 8] >> index % 8 * 8); }

static void load_lane(const Interp *interp, u32 bits, Lane *lane, const u8 *from) {
    u32 size = (bits + 7) / 8, n = (bits + 63) / 64;
    big_set(1 + n, (u64 *)lane, 0);
    for (u32 i = 0; i < size; i++) {
        const u8 *at = from + byte_offset(interp, i, size);
        lane->is_poison |= is_poison_byte(interp, at);
        lane->bits[i / 8] |= (u64)*at << i % 8 * 8;
    }
    big_extend(n, lane->bits, lane->bits, bits, false);
}

static void store_lane(Interp *interp, u32 bits, const Lane *lane, u8 *to) {
    u32 size = (bits + 7) / 8;
    for (u32 i = 0; i < size; i++)
        write_byte(interp, to + byte_offset(interp, i, size), byte_of(lane->bits, i), lane->is_poison);
}

/* Lanes that are not whole bytes are packed as by a bitcast. */
static void transfer_packed(Interp *interp, const TypeInfo *info, Lane *value, u8 *memory, bool is_store) {
    ArenaMark mark = arena_mark(&interp->stack);
    u64 size = ((u64)info->bits * lane_count(interp, info) + 7) / 8, words = size / 8 + 1;
    u64 *bits = arena_zeroed(&interp->stack, u64, 2 * words), *poison = bits + words;
    if (is_store) value_to_bits(interp, info, value, bits, poison);
    for (u64 i = 0; i < size; i++) {
        u8 *at = memory + byte_offset(interp, i, size);
        if (is_store) write_byte(interp, at, byte_of(bits, i), byte_of(poison, i));
        bits[i / 8] |= (u64)*at << i % 8 * 8;
        if (is_poison_byte(interp, at)) poison[i / 8] |= (u64)UINT8_MAX << i % 8 * 8;
    }
    if (!is_store) value_from_bits(interp, info, value, bits, poison);
    arena_release(&interp->stack, mark);
}

static void transfer(Interp *interp, Type type, Lane *value, u8 *memory, bool is_store) {
    const TypeInfo *info = interp_type(interp, type);
    if (type_is_aggregate(info)) {
        for (u64 i = 0; i < info->count && value_words(interp, type); i++) {
            Field member = type_member(info, i);
            transfer(interp, member.type, value, memory + bytes_of(interp, member.offset), is_store);
            value = (Lane *)((u64 *)value + value_words(interp, member.type));
        }
    } else if (info->kind == KIND_VECTOR && info->bits % 8) {
        transfer_packed(interp, info, value, memory, is_store);
    } else if (info->kind != KIND_VOID) {
        for (u32 i = 0; i < lane_count(interp, info); i++, memory += info->bits / 8) {
            if (is_store)
                store_lane(interp, info->bits, lane_at(value, info, i), memory);
            else
                load_lane(interp, info->bits, lane_at(value, info, i), memory);
        }
    }
}

void memory_load(Interp *interp, Type type, Lane *value, const u8 *from) {
    transfer(interp, type, value, (u8 *)from, false);
}

void memory_store(Interp *interp, Type type, const Lane *value, u8 *to) {
    transfer(interp, type, (Lane *)value, to, true);
}

void memory_copy(Interp *interp, u8 *to, const u8 *from, u64 size) {
    if (!interp->poisoned.count) {
        memmove(to, from, size);
        return;
    }
    for (u64 step = 0; step < size; step++) {
        u64 i = (uintptr_t)to <= (uintptr_t)from ? step : size - 1 - step;
        write_byte(interp, to + i, from[i], is_poison_byte(interp, from + i));
    }
}

static u8 *checked_address(Interp *interp, const Lane *pointer, u32 align_log2) {
    if (pointer->is_poison) interp_undefined(interp, "the address is poison");
    if (pointer->bits[0] < FIRST_VALID_ADDRESS) interp_undefined(interp, "access through a null pointer");
    if (pointer->bits[0] & low_mask(align_log2)) interp_undefined(interp, "the address is not aligned as promised");
    return lane_pointer(pointer);
}

static void access_lanes(Interp *interp, const Operation *op) {
    bool is_store = op_has(op->inst->op, WRITES), is_scattered = op->infos[0]->kind == KIND_VECTOR;
    const TypeInfo *info = is_store ? op->infos[1] : op->info;
    if (info->bits % 8) interp_fail(interp, STATUS_UNSUPPORTED, "the interpreter cannot mask parts of bytes");
    if (!is_store) memcpy(op->result, op->operands[2], value_words(interp, op->inst->type) * sizeof(u64));
    for (u32 i = 0; i < lane_count(interp, info); i++) {
        const Lane *is_active = lane_at(op->operands[1 + is_store], op->infos[1 + is_store], i);
        if (is_active->is_poison) interp_undefined(interp, "the mask is poison");
        if (!is_active->bits[0]) continue;
        const Lane *pointer = lane_at(op->operands[0], op->infos[0], is_scattered ? i : 0);
        u8 *at = checked_address(interp, pointer, op->inst->align_log2) + (is_scattered ? 0 : (u64)i * info->bits / 8);
        if (is_store)
            store_lane(interp, info->bits, lane_at(op->operands[1], info, i), at);
        else
            load_lane(interp, info->bits, lane_at(op->result, info, i), at);
    }
}

static void access_fields(Interp *interp, const Operation *op) {
    const TypeInfo *info = op->info->kind == KIND_STRUCT ? interp_type(interp, op->info->fields[0].type) : op->info;
    u32 lanes = lane_count(interp, info);
    u32 count = op->fields ? op->inst->list.count - (u32)COUNT_OF(op->operands) : fields_count(op->info);
    if (!op->fields) value_clear(interp, op->inst->type, op->result, true);
    for (u32 i = 0; i < lanes; i++) {
        const Lane *is_active = lane_at(op->operands[1], op->infos[1], i);
        if (is_active->is_poison) interp_undefined(interp, "the mask is poison");
        if (!is_active->bits[0]) continue;
        if (op->operands[2]->is_poison) interp_undefined(interp, "the stride is poison");
        u8 *at = checked_address(interp, op->operands[0], op->inst->align_log2) + (i64)(i * op->operands[2]->bits[0]);
        for (u32 field = 0; field < count; field++, at += info->bits / 8) {
            if (op->fields)
                store_lane(interp, info->bits, lane_at(op->fields[field], info, i), at);
            else
                load_lane(interp, info->bits, lane_at(op->result, info, (u64)field * lanes + i), at);
        }
    }
}

static void access_block(Interp *interp, const Operation *op) {
    const Lane *source = op->operands[1];
    u64 size = op->operands[2]->bits[0];
    if (op->operands[2]->is_poison) interp_undefined(interp, "the length is poison");
    if (!size) return;
    u8 *to = checked_address(interp, op->operands[0], op->inst->align_log2);
    if (op->inst->op == OP_MEMSET) {
        for (u64 i = 0; i < size; i++) write_byte(interp, to + i, (u8)source->bits[0], source->is_poison);
        return;
    }
    const u8 *from = checked_address(interp, source, op->inst->align_log2);
    u64 distance = (uintptr_t)to - (uintptr_t)from;
    if (op->inst->op == OP_MEMCPY && distance && MIN(distance, -distance) < size)
        interp_undefined(interp, "the ranges of a memcpy overlap");
    memory_copy(interp, to, from, size);
}

static void update(Interp *interp, const Operation *op, u8 *at) {
    static const u8 opcodes[] = {
        [UPDATE_ADD] = OP_ADD,     [UPDATE_SUB] = OP_SUB,     [UPDATE_AND] = OP_AND,   [UPDATE_NAND] = OP_AND,
        [UPDATE_OR] = OP_OR,       [UPDATE_XOR] = OP_XOR,     [UPDATE_SMAX] = OP_SMAX, [UPDATE_SMIN] = OP_SMIN,
        [UPDATE_UMAX] = OP_UMAX,   [UPDATE_UMIN] = OP_UMIN,   [UPDATE_FADD] = OP_FADD, [UPDATE_FSUB] = OP_FSUB,
        [UPDATE_FMAX] = OP_MAXNUM, [UPDATE_FMIN] = OP_MINNUM,
    };
    Update kind = op->inst->atomic.update;
    Inst step = {.op = opcodes[kind], .type = op->inst->type};
    Lane *fresh = (Lane *)interp->temporaries[3];
    if (kind != UPDATE_XCHG)
        evaluate_pure(
            interp,
            &(Operation){&step, op->info, {op->info, op->info}, fresh, {op->result, op->operands[1]}, {0}, NULL});
    for (u32 i = 0; i < ir_lane_words(op->info) && kind == UPDATE_NAND; i++) fresh->bits[i] = ~fresh->bits[i];
    memory_store(interp, step.type, kind == UPDATE_XCHG ? op->operands[1] : fresh, at);
}

static void access_value(Interp *interp, const Operation *op) {
    u8 *at = checked_address(interp, op->operands[0], op->inst->align_log2);
    Type type = op->inst->type;
    memory_load(interp, type, op->result, at);
    if (op->inst->op == OP_ATOMIC_RMW) update(interp, op, at);
    if (op->inst->op == OP_STORE || op->inst->op == OP_ORDERED_STORE)
        memory_store(interp, (Type)(op->infos[1] - interp_type(interp, 0)), op->operands[1], at);
    if (op->inst->op != OP_CMPXCHG) return;
    if (op->result->is_poison || op->operands[1]->is_poison) interp_undefined(interp, "cmpxchg compares poison");
    if (!big_compare(ir_lane_words(op->info), op->result->bits, op->operands[1]->bits))
        memory_store(interp, type, op->operands[2], at);
}

void evaluate_access(Interp *interp, const Operation *op) {
    switch (op->inst->op) {
    case OP_MASKED_LOAD:
    case OP_MASKED_STORE:
    case OP_GATHER:
    case OP_SCATTER: access_lanes(interp, op); break;
    case OP_LOAD_FIELDS:
    case OP_STORE_FIELDS: access_fields(interp, op); break;
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: access_block(interp, op); break;
    default: access_value(interp, op);
    }
}

u8 *spill_extra_arguments(Interp *interp, const Signature *call, u32 first, const Lane *const *arguments) {
    enum { SLOT = 8, MAX_ALIGN_LOG2 = 6 };
    u64 room = 0, used = 0;
    for (u32 i = first; i < call->count; i++) {
        const Param *param = &call->params[i];
        room += bytes_of(interp, interp_type(interp, param->flags & PARAM_BYVAL ? param->pointee : param->type)->size);
        room += (u64)2 << MAX_ALIGN_LOG2;
    }
    u8 *area = allocate_zeroed(&interp->stack, room, MAX_ALIGN_LOG2);
    for (u32 i = first; i < call->count; i++) {
        const Param *param = &call->params[i];
        bool is_copy = param->flags & PARAM_BYVAL;
        const TypeInfo *info = interp_type(interp, is_copy ? param->pointee : param->type);
        u64 size = bytes_of(interp, info->size), alignment = is_copy ? (u64)1 << param->align_log2 : info->align;
        used = align_up(used, MIN(MAX(alignment, SLOT), (u64)1 << MAX_ALIGN_LOG2));
        if (size < SLOT && interp->module->types.layout.big_endian) used += SLOT - size;
        if (is_copy)
            memory_copy(interp, area + used, checked_address(interp, arguments[i], 0), size);
        else
            memory_store(interp, param->type, arguments[i], area + used);
        used += size;
    }
    return area;
}

/* Front ends expand `va_arg` themselves, and native code may get the list, so it must be the platform's own. */
void start_va_list(Interp *interp, u8 *list, const u8 *arguments) {
    enum { SYSV_SIZE = 24, SYSV_INTEGERS_END = 48, SYSV_FLOATS_END = 176, S390X_INTEGERS = 5, S390X_FLOATS = 4 };
    Layout layout = interp->module->types.layout;
    memset(list, 0, layout.va_list_size);
    if (layout.va_list_size == SYSV_SIZE) {
        store_integer(list, SYSV_INTEGERS_END, 4, false);
        store_integer(list + 4, SYSV_FLOATS_END, 4, false);
        list += 8;
    } else if (layout.big_endian) {
        store_integer(list, S390X_INTEGERS, 8, true);
        store_integer(list + 8, S390X_FLOATS, 8, true);
        list += 16;
    }
    store_integer(list, (uintptr_t)arguments, 8, layout.big_endian);
}
