#include "opt/bytes.h"

enum { MAX_VIEWED_BYTES = 64 };

bool bytes_can_view(const Function *fn, Type type) {
    const TypeInfo *info = ir_info(fn, type);
    if (type_is_aggregate(info) || info->scalable || info->size.fixed > MAX_VIEWED_BYTES) return false;
    if (info->lane_kind == KIND_POINTER) return type == TYPE_PTR;
    if (info->kind == KIND_VECTOR) return info->bits >= 8 && is_power_of_two(info->bits);
    return type != TYPE_F80;
}

static Type integer_of(Function *fn, i64 bytes) { return type_int(&fn->module->types, 8 * (u32)bytes); }

static Ref to_integer(Builder *b, Ref value) {
    Type type = ir_type(b->fn, value);
    Op op = type == TYPE_PTR ? OP_PTRTOINT : ir_info(b->fn, type)->kind == KIND_INT ? OP_ZEXT : OP_BITCAST;
    return ir_cast(b, op, value, integer_of(b->fn, bytes_in(b->fn, type)));
}

static Ref from_integer(Builder *b, Ref value, Type type) {
    Op op = type == TYPE_PTR ? OP_INTTOPTR : ir_info(b->fn, type)->kind == KIND_INT ? OP_TRUNC : OP_BITCAST;
    return ir_cast(b, op, value, type);
}

/* Where `size` bytes at `offset` start, in bits, in an integer of `whole` bytes. */
static i64 shift_of(const Function *fn, i64 whole, i64 offset, i64 size) {
    return 8 * (fn->module->types.layout.big_endian ? whole - offset - size : offset);
}

Ref bytes_extract(Builder *b, Ref value, i64 offset, Type type) {
    Function *fn = b->fn;
    Type from = ir_type(fn, value);
    if (from == type) return value;
    if (ir_op(fn, value) == OP_UNDEF) return ir_undef(fn, type);
    i64 whole = bytes_in(fn, from), size = bytes_in(fn, type);
    bool is_vector = ir_info(fn, from)->kind == KIND_VECTOR, to_vector = ir_info(fn, type)->kind == KIND_VECTOR;
    if (is_vector && to_vector && size == whole) return ir_cast(b, OP_BITCAST, value, type);
    if (is_vector && size < whole && size <= 8 && is_power_of_two((u64)size) && !(offset % size) && !(whole % size)) {
        Type element = ir_info(fn, from)->element;
        if (bytes_in(fn, element) != size) element = integer_of(fn, size);
        Ref lanes = ir_cast(b, OP_BITCAST, value, type_vector(&fn->module->types, element, (u64)(whole / size), false));
        Ref lane = ir_const(fn, TYPE_I64, (u64)(offset / size));
        value = ir_emit(b, (Inst){.op = OP_EXTRACT_LANE, .type = element, .args = {lanes, lane}});
        return element == type ? value : from_integer(b, to_integer(b, value), type);
    }
    value = to_integer(b, value);
    i64 shift = shift_of(fn, whole, offset, size);
    if (shift) value = ir_binary_const(b, OP_LSHR, value, shift);
    return from_integer(b, ir_cast(b, OP_TRUNC, value, integer_of(fn, size)), type);
}

static bool fill_whole_lanes(const Function *fn, const Ref *parts, u32 count, const TypeInfo *info) {
    for (u32 i = 0; i < count; i++)
        if (8 * bytes_in(fn, ir_type(fn, parts[i])) % info->bits) return false;
    return true;
}

static Ref join_lanes(Builder *b, const Ref *parts, u32 count, Type type) {
    Function *fn = b->fn;
    Type element = ir_info(fn, type)->element;
    Ref vector = ir_poison(fn, type);
    u64 lane = 0;
    for (u32 i = 0; i < count; i++) {
        for (i64 at = 0; at < bytes_in(fn, ir_type(fn, parts[i])); at += bytes_in(fn, element)) {
            Ref value = bytes_extract(b, parts[i], at, element);
            vector = ir_ternary(b, OP_INSERT_LANE, vector, value, ir_const(fn, TYPE_I64, lane++));
        }
    }
    return vector;
}

Ref bytes_join(Builder *b, const Ref *parts, u32 count, Type type) {
    Function *fn = b->fn;
    if (count == 1) return bytes_extract(b, parts[0], 0, type);
    if (ir_info(fn, type)->kind == KIND_VECTOR && fill_whole_lanes(fn, parts, count, ir_info(fn, type)))
        return join_lanes(b, parts, count, type);
    i64 whole = bytes_in(fn, type), offset = 0;
    Type integer = integer_of(fn, whole);
    Ref result = 0;
    for (u32 i = 0; i < count; i++) {
        i64 size = bytes_in(fn, ir_type(fn, parts[i])), shift = shift_of(fn, whole, offset, size);
        Ref part = ir_cast(b, OP_ZEXT, to_integer(b, parts[i]), integer);
        if (shift) part = ir_binary_const(b, OP_SHL, part, shift);
        result = result ? ir_binary_flags(b, OP_OR, result, part, FLAG_DISJOINT) : part;
        offset += size;
    }
    return from_integer(b, result, type);
}

static Ref constant_from_bytes(Function *fn, const u8 *bytes, Type type) {
    const TypeInfo *info = ir_info(fn, type);
    u32 lane_bytes = (info->bits + 7) / 8, lane_words = ir_lane_words(info);
    u64 words[MAX_VIEWED_BYTES] = {0};
    for (u32 lane = 0; lane < info->count; lane++) {
        u64 *own = words + (size_t)lane * lane_words;
        for (u32 i = 0; i < lane_bytes; i++) {
            u32 rank = fn->module->types.layout.big_endian ? lane_bytes - 1 - i : i;
            own[rank / 8] |= (u64)bytes[lane * lane_bytes + i] << rank % 8 * 8;
        }
        own[lane_words - 1] &= low_mask(info->bits - 64 * (lane_words - 1));
    }
    return ir_const_words(fn, type, words);
}

Ref bytes_repeat(Builder *b, Ref byte, Type type) {
    Function *fn = b->fn;
    u8 bytes[MAX_VIEWED_BYTES];
    memset(bytes, ir_is_const(fn, byte) ? (u8)ir_const_bits(fn, byte) : 1, sizeof bytes);
    if (ir_is_const(fn, byte)) return constant_from_bytes(fn, bytes, type);
    i64 size = bytes_in(fn, type);
    if (size > 8) {
        Type lanes = type_vector(&fn->module->types, TYPE_I8, (u64)size, false);
        return bytes_extract(b, ir_emit(b, (Inst){.op = OP_SPLAT, .type = lanes, .args = {byte}}), 0, type);
    }
    Ref ones = constant_from_bytes(fn, bytes, integer_of(fn, size));
    return from_integer(b, ir_binary(b, OP_MUL, ir_cast(b, OP_ZEXT, byte, ir_type(fn, ones)), ones), type);
}

const Symbol *constant_at(const Function *fn, const Location *location) {
    const Inst *base = ir_inst(fn, location->base);
    if (base->op != OP_SYMBOL) return NULL;
    const Symbol *symbol = ir_symbol(fn->module, base->symbol);
    bool is_known = symbol->kind == SYMBOL_VARIABLE && symbol->constant && symbol_is_definitive(symbol);
    return is_known && location_is_dereferenceable(fn, location) ? symbol : NULL;
}

/* The first address in the initializer that overlaps the location, or null. */
static const DataAddress *address_within(const Initializer *initializer, const Location *location) {
    const DataAddress *addresses = initializer->addresses.items;
    u32 low = 0, high = initializer->addresses.count;
    while (low < high) {
        u32 middle = (low + high) / 2;
        if (addresses[middle].offset + addresses[middle].size <= (u64)location->offset)
            low = middle + 1;
        else
            high = middle;
    }
    bool overlaps =
        low < initializer->addresses.count && addresses[low].offset < (u64)(location->offset + location->size);
    return overlaps ? &addresses[low] : NULL;
}

bool constant_read(const Function *fn, const Location *location, u8 *bytes) {
    const Symbol *symbol = constant_at(fn, location);
    if (!symbol || address_within(&symbol->initializer, location)) return false;
    for (u64 i = 0, at = (u64)location->offset; i < (u64)location->size; i++, at++)
        bytes[i] = at < symbol->initializer.length ? symbol->initializer.bytes[at] : 0;
    return true;
}

Ref constant_load(Builder *b, const Location *location, Type type) {
    Function *fn = b->fn;
    const Symbol *symbol = constant_at(fn, location);
    if (!symbol || !(bytes_can_view(fn, type) || type == TYPE_F80)) return 0;
    u8 bytes[MAX_VIEWED_BYTES] = {0};
    if (constant_read(fn, location, bytes)) return constant_from_bytes(fn, bytes, type);
    const DataAddress *address = address_within(&symbol->initializer, location);
    const Symbol *target = ir_symbol(fn->module, address->target);
    if (address->offset != (u64)location->offset || address->size != location->size || address->minus ||
        (type != TYPE_PTR && type != TYPE_I64) || target->address_space || target->tls)
        return 0;
    Ref pointer = ir_offset(b, ir_symbol_address(fn, address->target), (Size){address->addend, 0}, 0);
    return bytes_extract(b, pointer, 0, type);
}
