/* The last resort for vectors whose lanes cannot be numbered: put them in stack slots, and loop. */
#include "lower/vector.h"

LaneLoop lanes_begin(Lowering *l, Type shape) {
    LaneLoop loop = {.count = ir_lane_count(&l->b, shape)};
    loop.repeat = lower_begin_loop(l);
    loop.lane = lower_loop_variable(l, loop.repeat, constant(l, TYPE_I64, 0));
    return loop;
}

void lanes_end(Lowering *l, LaneLoop loop) {
    Ref next = binary_const(l, OP_ADD, loop.lane, 1);
    lower_end_loop(l, loop.repeat, icmp(l, ICMP_NE, next, loop.count));
    lower_set_next(l, loop.lane, next);
}

static Type kept_type(Lowering *l, Type type) { return bits_in(l, type) == 1 ? integers_like(l, type, 8) : type; }

Ref lanes_slot(Lowering *l, Type type) { return lower_temporary(l, kept_type(l, type)).args[0]; }

static Inst access_to(Lowering *l, Ref slot) {
    return (Inst){.op = OP_LOAD, .align_log2 = ir_inst(l->fn, slot)->align_log2, .args = {slot}};
}

Ref lanes_spill(Lowering *l, Ref vector) {
    Type type = type_of(l, vector);
    Inst slot = access_to(l, lanes_slot(l, type));
    lower_store_at(l, &slot, bytes_at(0), cast(l, OP_ZEXT, vector, kept_type(l, type)));
    return slot.args[0];
}

Ref lanes_reload(Lowering *l, Ref slot, Type type) {
    Inst access = access_to(l, slot);
    return cast(l, OP_TRUNC, lower_load_at(l, &access, bytes_at(0), kept_type(l, type)), type);
}

static Inst lane_access(Lowering *l, Inst access, Type element, Ref lane) {
    u32 size = MAX(bits_in(l, element) / 8, 1U);
    Ref offset = binary_const(l, OP_SHL, lane, log2_floor(size));
    access.args[0] = binary(l, OP_PTRADD, access.args[0], offset);
    access.align_log2 = (u8)align_log2_at(access.align_log2, bytes_at(size));
    return access;
}

Ref lanes_get(Lowering *l, Ref slot, Type element, Ref lane) {
    Inst access = lane_access(l, access_to(l, slot), element, lane);
    return lower_load_at(l, &access, bytes_at(0), element);
}

void lanes_set(Lowering *l, Ref slot, Ref element, Ref lane) {
    Inst access = lane_access(l, access_to(l, slot), type_of(l, element), lane);
    lower_store_at(l, &access, bytes_at(0), element);
}

/* The operands that are vectors, in slots; 0 for the others. */
typedef struct Spilled {
    Ref slots[3];
} Spilled;

static Spilled spill_operands(Lowering *l, const Inst *inst) {
    Spilled spilled = {0};
    for (u32 i = 0; i < op_infos[inst->op].operands; i++)
        if (is_vector(l, type_of(l, inst->args[i]))) spilled.slots[i] = lanes_spill(l, inst->args[i]);
    return spilled;
}

static Inst on_one_lane(Lowering *l, Inst inst, const Spilled *spilled, Ref lane) {
    for (u32 i = 0; i < COUNT_OF(spilled->slots); i++)
        if (spilled->slots[i])
            inst.args[i] = lanes_get(l, spilled->slots[i], element_in(l, type_of(l, inst.args[i])), lane);
    if (inst.type != TYPE_VOID) inst.type = element_in(l, inst.type);
    return inst;
}

Ref lanewise_in_loop(Lowering *l, const Inst *inst) {
    Spilled spilled = spill_operands(l, inst);
    Ref result = lanes_slot(l, inst->type);
    LaneLoop loop = lanes_begin(l, inst->type);
    lanes_set(l, result, lower_emit(l, on_one_lane(l, *inst, &spilled, loop.lane)), loop.lane);
    lanes_end(l, loop);
    return lanes_reload(l, result, inst->type);
}

Ref reduce_in_loop(Lowering *l, const Inst *inst) {
    bool in_order = inst->op == OP_REDUCE_IN_ORDER;
    note_scalarized(l);
    Ref slot = lanes_spill(l, inst->args[in_order]);
    LaneLoop loop = lanes_begin(l, type_of(l, inst->args[in_order]));
    Ref first = in_order ? inst->args[0] : ir_neutral(l->fn, inst->combiner, inst->type);
    Ref so_far = lower_loop_variable(l, loop.repeat, first);
    Ref next = binary(l, inst->combiner, so_far, lanes_get(l, slot, inst->type, loop.lane));
    lanes_end(l, loop);
    lower_set_next(l, so_far, next);
    return next;
}

Ref masked_access_in_loop(Lowering *l, const Inst *inst, Type type) {
    bool loads = inst->type != TYPE_VOID;
    Spilled spilled = spill_operands(l, inst);
    LaneLoop loop = lanes_begin(l, type);
    Inst lane = on_one_lane(l, *inst, &spilled, loop.lane);
    Detour detour = lower_begin_if(l, lane.args[loads ? 1 : 2]);
    if (!spilled.slots[0]) lane = lane_access(l, lane, element_in(l, type), loop.lane);
    if (loads) {
        lanes_set(l, spilled.slots[2], lower_load_at(l, &lane, bytes_at(0), lane.type), loop.lane);
    } else {
        lower_store_at(l, &lane, bytes_at(0), lane.args[1]);
    }
    lower_end_if(l, detour, 0, 0);
    lanes_end(l, loop);
    return loads ? lanes_reload(l, spilled.slots[2], type) : NO_VALUE;
}

/* In memory a vector of i1 has a bit for each lane. A store writes each byte again as it fills. */
Ref truths_access_in_loop(Lowering *l, const Inst *inst, Type type) {
    bool loads = inst->type != TYPE_VOID;
    Ref slot = loads ? lanes_slot(l, type) : lanes_spill(l, inst->args[1]);
    LaneLoop loop = lanes_begin(l, type);
    Ref so_far = loads ? 0 : lower_loop_variable(l, loop.repeat, constant(l, TYPE_I64, 0)), bits = 0;
    Ref position = binary_const(l, OP_AND, loop.lane, 7);
    Inst byte = lane_access(l, *inst, TYPE_I8, binary_const(l, OP_LSHR, loop.lane, 3));
    if (loads) {
        Ref all = cast(l, OP_ZEXT, lower_load_at(l, &byte, bytes_at(0), TYPE_I8), TYPE_I64);
        lanes_set(l, slot, cast(l, OP_TRUNC, binary(l, OP_LSHR, all, position), TYPE_I1), loop.lane);
    } else {
        Ref own = cast(l, OP_ZEXT, lanes_get(l, slot, TYPE_I1, loop.lane), TYPE_I64);
        Ref kept = choose(l, icmp_const(l, ICMP_EQ, position, 0), constant(l, TYPE_I64, 0), so_far);
        bits = binary(l, OP_OR, kept, binary(l, OP_SHL, own, position));
        lower_store_at(l, &byte, bytes_at(0), cast(l, OP_TRUNC, bits, TYPE_I8));
    }
    lanes_end(l, loop);
    if (loads) return lanes_reload(l, slot, type);
    lower_set_next(l, so_far, bits);
    return NO_VALUE;
}
