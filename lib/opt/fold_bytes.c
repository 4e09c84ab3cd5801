/* Finds where each byte of an `or` comes from. Bytes of one value in reverse are a byte swap, and bytes of neighbouring
 * loads are one wider load:
 *
 *     p[0] << 8 | p[1]   becomes   zext (bswap (load i16 p))
 */
#include "opt/rule_words.h"

enum {
    MAX_BYTES = 8,
    MAX_VISITS = 64,
    MAX_LOAD_DISTANCE = 96, /* in instructions, between the first load and the `or` */
};

/* A byte of a value, counted from the least significant. No value stands for zero. */
typedef struct Byte {
    Ref value;
    u32 index;
} Byte;

typedef struct Bytes {
    Byte at[MAX_BYTES];
} Bytes;

typedef struct Search {
    const Function *fn;
    u32 visits_left;
} Search;

static bool trace(Search *search, Ref ref, Bytes *bytes);

static bool trace_or(Search *search, const Inst *inst, Bytes *bytes) {
    Bytes other;
    if (!trace(search, inst->args[1], &other) || !trace(search, inst->args[0], bytes)) return false;
    for (u32 i = 0; i < MAX_BYTES; i++) {
        if (bytes->at[i].value && other.at[i].value) return false;
        if (other.at[i].value) bytes->at[i] = other.at[i];
    }
    return true;
}

/* The byte of the first operand that becomes byte i, or MAX_BYTES or more for zero. */
static u64 source_of_byte(Op op, u64 constant, u32 size, u32 i) {
    switch (op) {
    case OP_SHL: return i - constant / 8;
    case OP_LSHR: return i + constant / 8;
    case OP_AND: return (u8)(constant >> 8 * i) ? i : MAX_BYTES;
    case OP_BSWAP: return size - 1 - i;
    default: return i;
    }
}

static bool moves_whole_bytes(const Function *fn, const Inst *inst, u64 *constant) {
    if (inst->op == OP_ZEXT || inst->op == OP_TRUNC || inst->op == OP_BSWAP) return true;
    if (inst->op != OP_SHL && inst->op != OP_LSHR && inst->op != OP_AND) return false;
    if (!ir_is_const(fn, ir_resolve(fn, inst->args[1]))) return false;
    *constant = ir_const_bits(fn, ir_resolve(fn, inst->args[1]));
    const u64 lowest_of_each_byte = UINT64_MAX / UINT8_MAX;
    return inst->op == OP_AND ? (*constant & lowest_of_each_byte) * UINT8_MAX == *constant : *constant % 8 == 0;
}

static bool trace(Search *search, Ref ref, Bytes *bytes) {
    ref = ir_resolve(search->fn, ref);
    const Inst *inst = ir_inst(search->fn, ref);
    if (inst->type < TYPE_I8 || inst->type > TYPE_I64 || !search->visits_left) return false;
    search->visits_left--;
    if (inst->op == OP_OR) return trace_or(search, inst, bytes);
    u32 size = ir_bits(search->fn, ref) / 8;
    u64 constant = 0;
    Bytes operand;
    bool is_moved = moves_whole_bytes(search->fn, inst, &constant);
    if (is_moved && !trace(search, inst->args[0], &operand)) return false;
    *bytes = (Bytes){0};
    for (u32 i = 0; i < size; i++) {
        u64 source = source_of_byte(inst->op, constant, size, i);
        if (!is_moved)
            bytes->at[i] = (Byte){ref, i};
        else if (source < MAX_BYTES)
            bytes->at[i] = operand.at[source];
    }
    return true;
}

static bool fold_swap(Match *m, const Bytes *bytes, u32 size, Type type) {
    for (u32 i = 0; i < size; i++)
        if (bytes->at[i].value != bytes->at[0].value || bytes->at[i].index != size - 1 - i) return false;
    Ref swapped = ir_unary(m->b, OP_BSWAP, ir_cast(m->b, OP_TRUNC, bytes->at[0].value, type));
    return match_give(m, ir_cast(m->b, OP_ZEXT, swapped, m->inst->type));
}

typedef struct Address {
    Ref base;
    u64 offset;
} Address;

static Address address_of(const Function *fn, Byte byte) {
    Ref pointer = ir_arg(fn, byte.value, 0);
    u64 offset = fn->module->types.layout.big_endian ? ir_bits(fn, byte.value) / 8 - 1 - byte.index : byte.index;
    if (ir_op(fn, pointer) != OP_PTRADD || !ir_is_const(fn, ir_arg(fn, pointer, 1))) return (Address){pointer, offset};
    return (Address){ir_arg(fn, pointer, 0), offset + ir_const_bits(fn, ir_arg(fn, pointer, 1))};
}

/* Whether all the loads stand just before the builder's position, with no write since. */
static bool is_memory_unchanged(const Builder *b, const Bytes *bytes, u32 size) {
    Ref ref = b->before ? ir_inst(b->fn, b->before)->previous : ir_block(b->fn, b->block)->last;
    for (u32 unseen = size, steps = 0; unseen; steps++, ref = ir_inst(b->fn, ref)->previous) {
        if (!ref || steps == MAX_LOAD_DISTANCE || ir_traits(b->fn, ref) & (WRITES | HAS_EFFECT)) return false;
        for (u32 i = 0; i < size; i++) unseen -= bytes->at[i].value == ref;
    }
    return true;
}

static bool fold_loads(Match *m, const Bytes *bytes, u32 size, Type type) {
    Function *fn = m->fn;
    for (u32 i = 0; i < size; i++)
        if (ir_op(fn, bytes->at[i].value) != OP_LOAD) return false;
    Address first = address_of(fn, bytes->at[0]);
    bool rises = address_of(fn, bytes->at[1]).offset == first.offset + 1;
    for (u32 i = 1; i < size; i++) {
        Address address = address_of(fn, bytes->at[i]);
        if (address.base != first.base || address.offset != (rises ? first.offset + i : first.offset - i)) return false;
    }
    if (!is_memory_unchanged(m->b, bytes, size)) return false;
    Size offset = {(i64)(rises ? first.offset : first.offset - (size - 1)), 0};
    Ref whole = ir_load(m->b, type, ir_offset(m->b, first.base, offset, 0), 0);
    if (rises == fn->module->types.layout.big_endian) whole = ir_unary(m->b, OP_BSWAP, whole);
    return match_give(m, ir_cast(m->b, OP_ZEXT, whole, m->inst->type));
}

static bool may_place_bytes(Op op) { return op == OP_SHL || op == OP_LSHR || op == OP_OR; }

bool fold_bytes(Match *m) {
    if (!may_place_bytes(ir_op(m->fn, m->inst->args[0])) && !may_place_bytes(ir_op(m->fn, m->inst->args[1])))
        return false;
    Bytes bytes;
    if (!trace_or(&(Search){m->fn, MAX_VISITS}, m->inst, &bytes)) return false;
    u32 size = 0;
    while (size < MAX_BYTES && bytes.at[size].value) size++;
    for (u32 i = size; i < MAX_BYTES; i++)
        if (bytes.at[i].value) return false;
    if (size < 2 || !is_power_of_two(size)) return false;
    Type type = TYPE_I8 + log2_floor(size);
    return fold_swap(m, &bytes, size, type) || fold_loads(m, &bytes, size, type);
}
