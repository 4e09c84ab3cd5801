/* Loads and stores of the fields of records: as the target's segment accesses, whole or in shorter runs; or else as
 * one long access and shuffles, as gathers and scatters, or as scalars.
 *
 *     deinterleave (load <vscale x 12 x i32> p)  becomes  load.fields p  with three fields of <vscale x 4 x i32>
 */
#include "lower/vector.h"

typedef struct Fields {
    Records records;
    Type type; /* of each */
    u32 count;
    bool stores;
    Ref values[MAX_FIELDS]; /* to be stored, or that have been loaded */
} Fields;

static u32 element_size(const Lowering *l, const Fields *f) { return bits_in(l, f->type) / 8; }
static bool is_unmasked(const Lowering *l, const Fields *f) { return ir_is_const_bits(l->fn, f->records.mask, 1); }
static bool is_contiguous(const Lowering *l, const Fields *f) {
    return ir_is_const_bits(l->fn, f->records.stride, (u64)f->count * element_size(l, f));
}

static Inst instruction_for(Lowering *l, Fields *f) {
    if (f->stores) return ir_store_of_fields(l->fn, f->records, (Refs){f->values, f->count});
    return ir_load_of_fields(l->fn, f->records, f->type, f->count);
}

static bool target_takes(Lowering *l, Fields f, u32 lanes) {
    bool unmasked = is_unmasked(l, &f);
    f.type = with_lanes(l, f.type, lanes);
    Type mask = integers_like(l, f.type, 1);
    if (!is_legal_type(l, mask) && !(unmasked && is_contiguous(l, &f))) return false;
    f.records.mask = unmasked ? constant(l, mask, 1) : ir_undef(l->fn, mask);
    Inst inst = ir_load_of_fields(l->fn, f.records, f.type, f.count); /* its answer holds for stores too */
    return l->legality->action(l->job->cpu, l->fn, &inst) == ACTION_LEGAL;
}

/* The most lanes of which the target takes one access, or 0. */
static u32 lanes_taken(Lowering *l, const Fields *f) {
    if (!is_in_vector_registers(l, f->type)) return 0;
    for (u32 lanes = form_of(l, f->type).lanes; lanes && is_legal_type(l, with_lanes(l, f->type, lanes)); lanes /= 2)
        if (lanes_in(l, f->type) % lanes == 0 && target_takes(l, *f, lanes)) return lanes;
    return 0;
}

static void place(Lowering *l, Fields *f) {
    Inst inst = instruction_for(l, f);
    Ref placed = ir_insert(&l->b, &inst);
    for (u32 i = 0; i < f->count && !f->stores; i++) {
        Inst field = {.op = OP_EXTRACT, .type = f->type, .args = {placed}, .index = i};
        f->values[i] = f->count == 1 ? placed : ir_insert(&l->b, &field);
    }
}

static Ref record_address(Lowering *l, const Fields *f, Ref number) {
    return binary(l, OP_PTRADD, f->records.pointer, binary(l, OP_MUL, number, f->records.stride));
}

static void access_in_runs(Lowering *l, Fields *f, u32 lanes) {
    u32 runs = lanes_in(l, f->type) / lanes;
    Ref *loaded = new_refs(l, f->count * runs).items;
    for (u32 i = 0; i < runs; i++) {
        Fields run = *f;
        run.type = with_lanes(l, f->type, lanes);
        run.records.pointer = record_address(
            l, f, i ? ir_lane_count(&l->b, with_lanes(l, f->type, i * lanes)) : constant(l, TYPE_I64, 0));
        run.records.mask = is_unmasked(l, f) ? constant(l, integers_like(l, run.type, 1), 1)
                                             : vector_slice(l, f->records.mask, i * lanes, lanes);
        for (u32 field = 0; field < f->count && f->stores; field++)
            run.values[field] = vector_slice(l, f->values[field], i * lanes, lanes);
        place(l, &run);
        for (u32 field = 0; field < f->count; field++) loaded[field * runs + i] = run.values[field];
    }
    for (u32 field = 0; field < f->count && !f->stores; field++)
        f->values[field] = vector_join(l, f->type, (Refs){loaded + (size_t)field * runs, runs});
}

/* A masked access, a gather or a scatter like that of `f`. */
static Inst masked_like(Lowering *l, const Fields *f, Ref pointer, Ref mask, Ref value) {
    bool scatters = is_vector(l, type_of(l, pointer));
    Inst inst = {.align_log2 = (u8)f->records.align_log2, .type = f->stores ? TYPE_VOID : type_of(l, value)};
    inst.op = f->stores ? (scatters ? OP_SCATTER : OP_MASKED_STORE) : scatters ? OP_GATHER : OP_MASKED_LOAD;
    inst.args[0] = pointer;
    inst.args[1] = f->stores ? value : mask;
    inst.args[2] = f->stores ? mask : value;
    return inst;
}

static Type whole_type(Lowering *l, const Fields *f) { return with_lanes(l, f->type, f->count * lanes_in(l, f->type)); }

static bool takes_masked_whole(Lowering *l, const Fields *f) {
    Type whole = whole_type(l, f);
    if (!is_in_vector_registers(l, whole)) return false;
    Type mask = integers_like(l, whole, is_mask(l, integers_like(l, whole, 1)) ? bits_in(l, whole) : 1);
    return is_legal(l, masked_like(l, f, f->records.pointer, ir_undef(l->fn, mask), ir_undef(l->fn, whole)));
}

static void access_whole(Lowering *l, Fields *f) {
    Type whole = whole_type(l, f);
    Ref masks[MAX_FIELDS];
    for (u32 i = 0; i < f->count; i++) masks[i] = f->records.mask;
    Ref mask =
        is_unmasked(l, f) ? constant(l, integers_like(l, whole, 1), 1) : ir_interleave(&l->b, (Refs){masks, f->count});
    Ref value = f->stores ? ir_interleave(&l->b, (Refs){f->values, f->count}) : ir_undef(l->fn, whole);
    Ref loaded = lower_emit(l, masked_like(l, f, f->records.pointer, mask, value));
    if (f->stores) return;
    loaded = ir_deinterleave(&l->b, loaded, f->count);
    for (u32 i = 0; i < f->count; i++) f->values[i] = f->count == 1 ? loaded : part_of(l, loaded, i);
}

static void access_scattered(Lowering *l, Fields *f) {
    Type offsets = integers_like(l, f->type, 64);
    Type pointers = type_with_element(l->types, f->type, type_of(l, f->records.pointer));
    Ref steps = ir_steps(&l->b, offsets);
    steps = binary(l, OP_MUL, steps, vector_splat(l, offsets, f->records.stride));
    for (u32 i = 0; i < f->count; i++) {
        Ref start = ir_offset(&l->b, f->records.pointer, bytes_at((u64)i * element_size(l, f)), 0);
        Ref addresses = binary(l, OP_PTRADD, vector_splat(l, pointers, start), steps);
        Ref value = f->stores ? f->values[i] : ir_undef(l->fn, f->type);
        f->values[i] = lower_emit(l, masked_like(l, f, addresses, f->records.mask, value));
    }
}

static Inst record_access(Lowering *l, const Fields *f, Ref number) {
    return (Inst){.op = OP_LOAD, .align_log2 = (u8)f->records.align_log2, .args = {record_address(l, f, number)}};
}

static void access_scalars(Lowering *l, Fields *f) {
    u32 lanes = lanes_in(l, f->type);
    Ref *loaded = new_refs(l, f->count * lanes).items;
    for (u32 i = 0; i < lanes; i++) {
        Inst record = record_access(l, f, constant(l, TYPE_I64, i));
        for (u32 field = 0; field < f->count; field++) {
            Size offset = bytes_at((u64)field * element_size(l, f));
            loaded[field * lanes + i] = f->stores
                                            ? lower_store_at(l, &record, offset, vector_lane(l, f->values[field], i))
                                            : lower_load_at(l, &record, offset, element_in(l, f->type));
        }
    }
    for (u32 field = 0; field < f->count && !f->stores; field++)
        f->values[field] = vector_build(l, f->type, (Refs){loaded + (size_t)field * lanes, lanes});
}

static void copy_active_records(Lowering *l, const Fields *from, const Fields *to, Ref mask) {
    Ref flags = lanes_spill(l, mask);
    LaneLoop loop = lanes_begin(l, from->type);
    Detour detour = lower_begin_if(l, lanes_get(l, flags, TYPE_I1, loop.lane));
    Inst source = record_access(l, from, loop.lane), target = record_access(l, to, loop.lane);
    for (u32 field = 0; field < from->count; field++) {
        Size offset = bytes_at((u64)field * element_size(l, from));
        lower_store_at(l, &target, offset, lower_load_at(l, &source, offset, element_in(l, from->type)));
    }
    lower_end_if(l, detour, 0, 0);
    lanes_end(l, loop);
}

static void access_fields(Lowering *l, Fields *f);

/* The mask of a loop is full in all iterations but the last, so only that one pays for a copy on the stack. */
static void access_through_buffer(Lowering *l, Fields *f) {
    enum { RARELY = CERTAIN / 16 };
    Fields buffer = *f;
    buffer.records.pointer = lanes_slot(l, whole_type(l, f));
    buffer.records.mask = constant(l, type_of(l, f->records.mask), 1);
    buffer.records.stride = constant(l, TYPE_I64, (i64)f->count * element_size(l, f));
    Fields full = buffer;
    Ref needs_copy =
        is_contiguous(l, f) ? invert(l, ir_reduce(&l->b, OP_AND, f->records.mask, 0)) : constant(l, TYPE_I1, 1);
    full.records.pointer = choose(l, needs_copy, buffer.records.pointer, f->records.pointer);
    if (f->stores) access_fields(l, &full);
    Detour detour = lower_begin_if(l, needs_copy);
    ir_inst(l->fn, ir_terminator(l->fn, ir_pred(l->fn, detour.rest, 0)))->likelihood = RARELY;
    copy_active_records(l, f->stores ? &buffer : f, f->stores ? f : &buffer, f->records.mask);
    lower_end_if(l, detour, 0, 0);
    if (!f->stores) access_fields(l, &full);
    memcpy(f->values, full.values, sizeof f->values);
}

static void access_fields(Lowering *l, Fields *f) {
    u32 lanes = lanes_taken(l, f);
    if (lanes) {
        access_in_runs(l, f, lanes);
    } else if (is_scalable(l, f->type)) {
        (f->count == 1 && is_contiguous(l, f) ? access_whole : access_scattered)(l, f);
    } else if (is_unmasked(l, f)) {
        (is_contiguous(l, f) ? access_whole : access_scalars)(l, f);
    } else {
        (is_contiguous(l, f) && takes_masked_whole(l, f) ? access_whole : access_through_buffer)(l, f);
    }
}

Ref lower_fields(Lowering *l, const Inst *inst) {
    const Ref *operands = ir_operands(l->fn, inst).items;
    Fields f = {{operands[0], operands[1], operands[2], inst->align_log2}, .stores = inst->op == OP_STORE_FIELDS};
    f.type = ir_field_type(l->fn, inst);
    f.count = ir_field_count(l->fn, inst);
    if (f.stores) memcpy(f.values, operands + 3, f.count * sizeof(Ref));
    if (form_of(l, f.type).kind == FORM_IMPOSSIBLE) lower_refuse(l);
    access_fields(l, &f);
    return f.stores ? NO_VALUE : ir_tuple(&l->b, (Refs){f.values, f.count});
}

/* Fusing. */

/* `length / count` if that is plain to see, or 0. */
static Ref whole_records(const Function *fn, Ref length, u32 count) {
    if (ir_op(fn, length) == OP_ZEXT) length = ir_arg(fn, length, 0);
    const Inst *inst = ir_inst(fn, length);
    if ((inst->op != OP_MUL && inst->op != OP_SHL) || !(inst->flags & FLAG_NUW)) return 0;
    if (inst->op == OP_SHL && !is_power_of_two(count)) return 0;
    u32 factor = inst->op == OP_MUL ? count : log2_floor(count);
    return ir_is_const_bits(fn, ir_arg(fn, length, 1), factor) ? ir_arg(fn, length, 0) : 0;
}

/* The mask of records that a mask of elements stands for, or 0. */
static Ref mask_of_records(Builder *b, Ref mask, Type field, u32 count) {
    Function *fn = b->fn;
    Type type = type_with_element(&fn->module->types, field, TYPE_I1);
    MaskParts parts = mask ? ir_mask_parts(fn, mask) : (MaskParts){0};
    Ref length = parts.length ? whole_records(fn, parts.length, count) : 0, rest = ir_const(fn, type, 1);
    if (parts.length && !length) return 0;
    if (parts.rest) {
        Ref each = ir_op(fn, parts.rest) == OP_FREEZE ? ir_arg(fn, parts.rest, 0) : parts.rest;
        if (ir_op(fn, each) != OP_INTERLEAVE || ir_info_of(fn, ir_arg(fn, each, 0))->count != count) return 0;
        rest = ir_inserted_member(fn, ir_arg(fn, each, 0), 0);
        for (u32 i = 0; i < count; i++)
            if (!rest || ir_inserted_member(fn, ir_arg(fn, each, 0), i) != rest) return 0;
    }
    return length ? ir_length_mask(b, type, length, rest) : rest;
}

/* Its mask is 0 if the access cannot be one of fields. */
static Records records_of(Builder *b, Ref access, Type fields) {
    Inst inst = *ir_inst(b->fn, access);
    Type field = ir_info(b->fn, fields)->fields[0].type;
    u32 bits = ir_info(b->fn, field)->bits, count = (u32)ir_info(b->fn, fields)->count;
    Ref mask = inst.op == OP_MASKED_LOAD ? inst.args[1] : inst.op == OP_MASKED_STORE ? inst.args[2] : 0;
    if (bits % 8) return (Records){0};
    return (Records){inst.args[0], mask_of_records(b, mask, field, count), 0,
                     MIN(inst.align_log2, trailing_zeros(bits / 8))};
}

static void fuse_load(Function *fn, Ref split, Ref load) {
    Op other = ir_op(fn, ir_inst(fn, load)->args[2]);
    if (ir_op(fn, load) != OP_LOAD && (ir_op(fn, load) != OP_MASKED_LOAD || (other != OP_POISON && other != OP_UNDEF)))
        return;
    Builder b = ir_builder_before(fn, load);
    TypeInfo fields = *ir_info_of(fn, split);
    Records records = records_of(&b, load, ir_type(fn, split));
    if (!records.mask) return;
    Inst fused = ir_load_of_fields(fn, records, fields.fields[0].type, (u32)fields.count);
    ir_replace(fn, split, ir_insert(&b, &fused));
    ir_remove(fn, load);
}

static void fuse_store(Function *fn, Ref store, Ref joined) {
    Builder b = ir_builder_before(fn, store);
    Ref tuple = ir_arg(fn, joined, 0), fields[MAX_FIELDS];
    Records records = records_of(&b, store, ir_type(fn, tuple));
    if (!records.mask) return;
    u32 count = (u32)ir_info_of(fn, tuple)->count;
    for (u32 i = 0; i < count; i++) fields[i] = ir_extract(&b, tuple, i);
    Inst fused = ir_store_of_fields(fn, records, (Refs){fields, count});
    ir_insert(&b, &fused);
    ir_remove(fn, store);
}

/* What has no use left may still go through the stack when it is lowered. */
static void remove_unused(Function *fn, Arena *arena) {
    ir_resolve_forwards(fn);
    u32 *uses = ir_count_uses(fn, arena);
    for (Ref ref = fn->insts.count; --ref;) {
        const Inst *inst = ir_inst(fn, ref);
        if (uses[ref] || !inst->block || !op_is_pure(inst->op)) continue;
        ir_each_operand (operand, fn, inst) uses[*operand]--;
        ir_remove(fn, ref);
    }
}

void fuse_interleaving(Lowering *l) {
    Function *fn = l->fn;
    const u32 *uses = NULL;
    for (Ref ref = 1, end = fn->insts.count; ref < end; ref++) {
        const Inst *inst = ir_inst(fn, ref);
        bool stores =
            (inst->op == OP_STORE || inst->op == OP_MASKED_STORE) && ir_op(fn, inst->args[1]) == OP_INTERLEAVE;
        if (!stores && inst->op != OP_DEINTERLEAVE) continue;
        if (!uses) uses = ir_count_uses(fn, l->arena);
        Ref whole = inst->args[stores];
        if (uses[whole] == 1) (stores ? fuse_store : fuse_load)(fn, ref, whole);
    }
    if (uses) remove_unused(fn, l->arena);
}
