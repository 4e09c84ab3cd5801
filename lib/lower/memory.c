/* Loads and stores of illegal types, as several that together touch exactly the same bytes. */
#include "lower/vector.h"

static bool is_ordered(const Inst *access) { return access->op == OP_ORDERED_LOAD || access->op == OP_ORDERED_STORE; }
static bool is_load(const Inst *access) { return access->op == OP_LOAD || access->op == OP_ORDERED_LOAD; }

static Inst access_at(Lowering *l, const Inst *whole, Size offset) {
    Inst access = {.align_log2 = (u8)align_log2_at(whole->align_log2, offset), .flags = whole->flags & FLAG_VOLATILE};
    access.args[0] = ir_offset(&l->b, whole->args[0], offset, 0);
    access.detail = whole->detail;
    return access;
}

Ref lower_load_at(Lowering *l, const Inst *whole, Size offset, Type type) {
    Inst load = access_at(l, whole, offset);
    load.op = is_ordered(whole) ? OP_ORDERED_LOAD : OP_LOAD;
    load.type = type;
    return lower_emit(l, load);
}

Ref lower_store_at(Lowering *l, const Inst *whole, Size offset, Ref value) {
    Inst store = access_at(l, whole, offset);
    store.op = is_ordered(whole) ? OP_ORDERED_STORE : OP_STORE;
    store.type = TYPE_VOID;
    store.args[1] = value;
    lower_emit(l, store);
    return NO_VALUE;
}

Inst lower_temporary(Lowering *l, Type type) {
    enum { MOST_ALIGN_LOG2 = 4 }; /* more would make the frame realign the stack */
    const TypeInfo *info = info_of_type(l, type);
    u8 align_log2 = (u8)MIN(log2_floor(info->align), (u32)MOST_ALIGN_LOG2);
    return (Inst){.op = OP_LOAD, .align_log2 = align_log2, .args = {ir_new_slot(l->fn, info->size, align_log2)}};
}

Ref lower_through_memory(Lowering *l, Ref value, Type type) {
    Inst slot = lower_temporary(l, type_of(l, value));
    lower_store_at(l, &slot, bytes_at(0), value);
    return lower_load_at(l, &slot, bytes_at(0), type);
}

/* Where the `size` bytes of an integer that start at byte `low` of its value lie, among `total`. */
static Size place_of_bytes(const Lowering *l, u32 low, u32 size, u32 total) {
    return bytes_at(is_big_endian(l) ? total - low - size : low);
}

/* Bytes `low` up to `low + size` of an integer, at most eight, in accesses of at most `step` bytes. */
typedef struct Span {
    u32 low, size, total, step;
} Span;

static u32 next_chunk(Span span, u32 done) { return MIN(1U << log2_floor(span.size - done), span.step); }

static Ref load_span(Lowering *l, const Inst *load, Span span, Type type) {
    Ref value = constant(l, type, 0);
    for (u32 done = 0, size; done < span.size; done += size) {
        size = next_chunk(span, done);
        Size offset = place_of_bytes(l, span.low + done, size, span.total);
        Ref chunk = cast(l, OP_ZEXT, lower_load_at(l, load, offset, type_int(l->types, 8 * size)), type);
        value = binary(l, OP_OR, value, binary_const(l, OP_SHL, chunk, 8 * (i64)done));
    }
    return value;
}

static void store_span(Lowering *l, const Inst *store, Span span, Ref value) {
    for (u32 done = 0, size; done < span.size; done += size) {
        size = next_chunk(span, done);
        Ref shifted = binary_const(l, OP_LSHR, value, 8 * (i64)done);
        Ref chunk = cast(l, OP_TRUNC, shifted, type_int(l->types, 8 * size));
        lower_store_at(l, store, place_of_bytes(l, span.low + done, size, span.total), chunk);
    }
}

static Ref access_integer(Lowering *l, const Inst *inst, Type type) {
    u32 total = (bits_in(l, type) + 7) / 8;
    Form form = form_of(l, type);
    Type whole = form.kind == FORM_PROMOTED ? form.part : type;
    if (type == TYPE_I1) whole = TYPE_I8;
    Form words = form_of(l, whole);
    Ref stored = is_load(inst) ? 0 : inst->args[1];
    if (stored && whole != type)
        stored = bits_in(l, type) % 8 ? cast(l, OP_ZEXT, stored, whole) : part_of(l, stored, 0);
    Refs loaded = new_refs(l, words.count);
    for (u32 i = 0; i < words.count; i++) {
        Span span = {8 * i, MIN(8U, total - 8 * i), total, 8};
        if (stored) {
            store_span(l, inst, span, part_of(l, stored, i));
        } else {
            loaded.items[i] = load_span(l, inst, span, words.part);
        }
    }
    return stored ? NO_VALUE : cast(l, OP_TRUNC, lower_bundle(l, whole, loaded), type);
}

static Ref access_members(Lowering *l, const Inst *inst, Type type) {
    Refs members = new_refs(l, lanes_in(l, type));
    for (u32 i = 0; i < members.count; i++) {
        Field field = type_member(info_of_type(l, type), i);
        if (is_load(inst)) {
            members.items[i] = lower_load_at(l, inst, field.offset, field.type);
            continue;
        }
        Ref member = part_of(l, inst->args[1], i);
        if (ir_op(l->fn, member) != OP_UNDEF) lower_store_at(l, inst, field.offset, member);
    }
    return is_load(inst) ? lower_bundle(l, type, members) : NO_VALUE;
}

static Type accessed_type(const Lowering *l, const Inst *inst) {
    return is_load(inst) ? inst->type : type_of(l, inst->args[1]);
}

static Ref access_as_integer(Lowering *l, const Inst *inst, Type type) {
    bool is_pointer = info_of_type(l, type)->kind == KIND_POINTER;
    Type integer = type_int(l->types, bits_in(l, type) * lanes_in(l, type));
    if (is_load(inst))
        return cast(l, is_pointer ? OP_INTTOPTR : OP_BITCAST, lower_load_at(l, inst, bytes_at(0), integer), type);
    return lower_store_at(l, inst, bytes_at(0), cast(l, is_pointer ? OP_PTRTOINT : OP_BITCAST, inst->args[1], integer));
}

Ref lower_access(Lowering *l, const Inst *inst) {
    Type type = accessed_type(l, inst);
    Form form = form_of(l, type);
    if (form.kind == FORM_IMPOSSIBLE) return 0;
    if (form.kind == FORM_MEMBERS) return access_members(l, inst, type);
    if (is_vector(l, type) && bits_in(l, type) % 8 == 0) return vector_access(l, inst, type);
    if (is_scalable(l, type)) return truths_access_in_loop(l, inst, type);
    return info_of_type(l, type)->kind == KIND_INT ? access_integer(l, inst, type) : access_as_integer(l, inst, type);
}

/* The target lacks the access, most often because it is not aligned. */
Ref expand_access(Lowering *l, const Inst *inst) {
    Type type = accessed_type(l, inst);
    u32 size = bits_in(l, type) / 8;
    if (is_scalable(l, type)) return scalable_expand_access(l, inst, type);
    if (is_vector(l, type) && size) return access_by_lanes(l, inst, type);
    if (info_of_type(l, type)->kind != KIND_INT) return size > 8 ? 0 : access_as_integer(l, inst, type);
    if (size == 1) return 0;
    Span span = {0, size, size, MIN(size / 2, 1U << MIN(inst->align_log2, 3))};
    if (is_load(inst)) return load_span(l, inst, span, type);
    store_span(l, inst, span, inst->args[1]);
    return NO_VALUE;
}
