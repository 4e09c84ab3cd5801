/* What moves values between lanes. Only the parts of a scalable vector are in registers of their own: the upper half
 * of a fixed one is there only at the shortest vector length. */
#include "target/riscv/vector.h"

static u32 width_of(const Selector *s, Reg reg) { return mir_class(s->machine, reg)->width; }

static bool takes_first_lanes(const Selector *s, const Inst *inst) {
    if (inst->op == OP_SUBVECTOR) return !inst->index;
    if (inst->op != OP_SHUFFLE || rvv_run_start(s->fn, inst)) return false;
    Words picks = ir_words(s->fn, inst);
    for (u64 i = ir_info_of(s->fn, inst->args[0])->count; i < picks.count; i++)
        if (picks.items[i] != POISON_LANE) return false;
    return true;
}

Ref rvv_same_register(const Selector *s, const Inst *inst) {
    if (inst->op != OP_BITCAST && !takes_first_lanes(s, inst)) return 0;
    return rv_class_of(s, inst->type) == rv_class_of(s, ir_type(s->fn, inst->args[0])) ? inst->args[0] : 0;
}

Reg rvv_first_element(Selector *s, Reg vector, Type element) {
    const TypeInfo *info = ir_info(s->fn, element);
    bool is_float = rvv_has_floats(info);
    Lanes lanes = {.shape = shape_of_info(info), .class = is_float ? CLASS_FPR : CLASS_GPR};
    Reg value = rvv_unary(s, lanes, is_float ? RVV_FGET_FIRST : RVV_GET_FIRST, vector);
    return element == TYPE_F16 ? rv_float_of_bits(s, value, element) : value;
}

static bool is_float_register(const Selector *s, Reg reg) { return reg && s->machine->classes.items[reg] == CLASS_FPR; }

Reg rvv_with_first(Selector *s, Lanes lanes, Reg element, Reg old) {
    u32 op = is_float_register(s, element) ? RVV_FSET_FIRST : RVV_SET_FIRST;
    return rvv_emit_operation(s, with_length(lanes, 1),
                              (Operation){op, .y = scalar_input(element), .old = old, .flags = old ? V_KEEPS_TAIL : 0});
}

static Reg part_of_group(Selector *s, Reg group, u32 class, u32 first) {
    if (s->machine->classes.items[group] == class) return group;
    Reg part = mir_new_reg(s->machine, class);
    EMIT(s, rv(MOP_SPLIT, 0), ((MOperand){part, NO_UNIT, ROLE_DEF, (u8)first}), use(group));
    return part;
}

/* `high` may be 0. */
static Reg group_of(Selector *s, u32 class, Reg low, Reg high) {
    if (s->machine->classes.items[low] == class) return low;
    Reg group = mir_new_reg(s->machine, class);
    EMIT(s, rv(MOP_COLLECT, 0), def(group), use(low));
    if (high) select_add_operand(s, (MOperand){high, NO_UNIT, ROLE_USE, (u8)width_of(s, low)});
    return group;
}

static Input amount_input(Selector *s, Ref amount) {
    return ir_is_const(s->fn, amount) ? rvv_number(s, RVV_SLIDEUP, ir_const_value(s->fn, amount))
                                      : scalar_input(select_use(s, amount));
}

static Input scaled_input(Selector *s, u64 per_vscale) {
    return scalar_input(select_invariant(s, rv(RV_SCALED, (i64)per_vscale), CLASS_GPR));
}

static Reg slid_up(Selector *s, Lanes lanes, Reg low, Reg high, Input start, u32 flags) {
    return rvv_emit_operation(s, lanes, (Operation){RVV_SLIDEUP, high, start, low, .flags = (u8)flags});
}

/* The first lane of a mask. */
static Reg first_truth(Selector *s, Ref mask) {
    if (ir_op(s->fn, mask) == OP_LANE_MASK) return rv_r(s, RV_SLTU, 0, rv_use(s, select_inst(s, mask)->args[1]));
    Lanes lanes = with_length(rvv_lanes(s, ir_type(s->fn, mask), 0), 1);
    return rvv_unary(s, with_class(lanes, CLASS_GPR), RVV_COUNT, select_use(s, mask));
}

static Reg extract_lane(Selector *s, const Inst *inst) {
    if (inst->type == TYPE_I1) return first_truth(s, inst->args[0]);
    Reg vector = select_use(s, inst->args[0]);
    if (!ir_is_const_bits(s->fn, inst->args[1], 0)) {
        Lanes lanes = rvv_lanes(s, ir_type(s->fn, inst->args[0]), 0);
        vector = rvv_binary(s, lanes, RVV_SLIDEDOWN, vector, amount_input(s, inst->args[1]));
    }
    return rvv_first_element(s, vector, inst->type);
}

/* Where a chain of inserts fills a fixed vector in order, each element slides in from the top. */
static Reg built_by_sliding(Selector *s, Ref last, Lanes lanes) {
    u32 count = lanes.length.constant;
    if (count == WHOLE_LENGTH || count == 1) return 0;
    Ref *elements = arena_array(&s->job->scratch, Ref, count), ref = last;
    for (u32 lane = count; lane--; ref = select_inst(s, ref)->args[0]) {
        if ((ref != last && !select_is_private(s, ref, OP_INSERT_LANE)) ||
            !ir_is_const_bits(s->fn, select_inst(s, ref)->args[2], lane))
            return 0;
        elements[lane] = select_inst(s, ref)->args[1];
    }
    bool is_float = rvv_has_floats(ir_info_of(s->fn, last));
    Reg vector = rvv_binary(s, lanes, is_float ? RVV_FMOVE : RVV_MOVE, 0, scalar_input(rvv_element(s, elements[0])));
    for (u32 lane = 1; lane < count; lane++)
        vector = rvv_binary(s, lanes, is_float ? RVV_FSLIDE1DOWN : RVV_SLIDE1DOWN, vector,
                            scalar_input(rvv_element(s, elements[lane])));
    return vector;
}

static Reg insert_lane(Selector *s, Ref ref, Lanes lanes) {
    const Inst *inst = select_inst(s, ref);
    Reg built = built_by_sliding(s, ref, lanes);
    if (built) return built;
    Ref lane = inst->args[2];
    Reg element = rvv_element(s, inst->args[1]),
        old = rvv_is_undefined(s, inst->args[0]) ? 0 : select_use(s, inst->args[0]);
    if (ir_is_const_bits(s->fn, lane, 0)) return rvv_with_first(s, lanes, element, old);
    if (!old)
        return rvv_binary(s, lanes, is_float_register(s, element) ? RVV_FMOVE : RVV_MOVE, 0, scalar_input(element));
    Input start = amount_input(s, lane);
    if (ir_is_const(s->fn, lane) && ir_const_bits(s->fn, lane) < (u64)MIN_VSCALE << lanes.shape.lanes_log2)
        lanes = with_length(lanes, (u32)ir_const_bits(s->fn, lane) + 1);
    else
        lanes.length.reg = rv_i(s, RV_ADDI, start.reg ? start.reg : rv_use(s, lane), 1);
    return slid_up(s, lanes, old, rvv_with_first(s, lanes, element, 0), start, V_KEEPS_TAIL);
}

/* Shuffles of fixed vectors. */

static Reg slice(Selector *s, Ref vector, u32 first, Lanes lanes) {
    Reg whole = select_use(s, vector);
    if (first) {
        Lanes wide = with_length(rvv_lanes(s, ir_type(s->fn, vector), 0), lanes.length.constant);
        whole = rvv_binary(s, wide, RVV_SLIDEDOWN, whole, rvv_number(s, RVV_SLIDEDOWN, first));
    }
    return part_of_group(s, whole, lanes.class, 0);
}

static Reg run_of_lanes(Selector *s, const Inst *inst, u32 first, Lanes lanes) {
    u32 each = (u32)ir_info_of(s->fn, inst->args[0])->count, count = lanes.length.constant;
    if (first + count <= each || first >= each) return slice(s, inst->args[first / each], first % each, lanes);
    Reg low = count > each ? group_of(s, lanes.class, select_use(s, inst->args[0]), 0)
                           : slice(s, inst->args[0], first, lanes);
    if (rvv_is_undefined(s, inst->args[1])) return low;
    Reg high = group_of(s, lanes.class, select_use(s, inst->args[1]), 0);
    return slid_up(s, lanes, low, high, rvv_number(s, RVV_SLIDEUP, each - first), 0);
}

/* The picks that one operand serves. */
typedef struct Picks {
    u32 count;
    u64 lane; /* one of them */
    bool is_splat, is_in_place;
} Picks;

static Picks picks_from(Words picks, u32 side) {
    Picks found = {.is_splat = true, .is_in_place = true};
    for (u32 i = 0; i < picks.count; i++) {
        if (picks.items[i] / picks.count != side) continue;
        u64 lane = picks.items[i] % picks.count;
        found.is_splat &= !found.count++ || lane == found.lane;
        found.is_in_place &= lane == i;
        found.lane = lane;
    }
    return found;
}

static Reg permuted(Selector *s, const Inst *inst, Lanes lanes) {
    Words picks = ir_words(s->fn, inst);
    u64 *words = arena_array(&s->job->scratch, u64, picks.count);
    Reg result = 0, indices = 0;
    for (u32 side = 0; side < 2; side++) {
        Picks own = picks_from(picks, side);
        if (!own.count) continue;
        Operation step = {.op = RVV_GATHER,
                          .x = select_use(s, inst->args[side]),
                          .old = result,
                          .flags = result ? V_KEEPS_MASKED : 0};
        for (u32 i = 0; result && i < picks.count; i++) words[i] = picks.items[i] / picks.count == side;
        if (result) step.mask = rvv_pooled(s, with_class(lanes, CLASS_MASK), words);
        if (own.is_in_place) {
            result = result ? rvv_emit_operation(
                                  s, lanes, (Operation){RVV_MERGE, result, vector_input(step.x), .mask = step.mask})
                            : step.x;
            continue;
        }
        for (u32 i = 0; i < picks.count; i++) words[i] = picks.items[i] % picks.count;
        if (!own.is_splat && !indices) indices = rvv_pooled(s, lanes, words);
        step.y = own.is_splat ? rvv_number(s, RVV_GATHER, (i64)own.lane) : vector_input(indices);
        result = rvv_emit_operation(s, lanes, step);
    }
    return result ? result : select_use(s, inst->args[0]);
}

/* Scalable vectors. */

static Reg subvector(Selector *s, const Inst *inst, Lanes lanes) {
    Reg whole = select_use(s, inst->args[0]);
    i32 lmul_log2 = shape_lmul_log2(lanes.shape);
    if (lmul_log2 >= 0) return part_of_group(s, whole, lanes.class, inst->index << lmul_log2);
    u32 skipped = (inst->index & (u32)low_mask((u32)-lmul_log2)) << lanes.shape.lanes_log2;
    Reg holder = part_of_group(s, whole, lanes.class, inst->index >> -lmul_log2);
    lanes.shape.lanes_log2 = (u8)(lanes.shape.lanes_log2 - lmul_log2);
    return skipped ? rvv_binary(s, lanes, RVV_SLIDEDOWN, holder, scaled_input(s, skipped)) : holder;
}

static Reg concatenated(Selector *s, const Inst *inst, Lanes lanes) {
    Reg low = select_use(s, inst->args[0]);
    if (rvv_is_undefined(s, inst->args[1])) return group_of(s, lanes.class, low, 0);
    Reg high = select_use(s, inst->args[1]);
    if (lanes.class != CLASS_VECTOR) return group_of(s, lanes.class, low, high);
    return slid_up(s, lanes, low, high, scaled_input(s, ir_info_of(s->fn, inst->args[0])->count), 0);
}

static Reg spliced(Selector *s, const Inst *inst, Lanes lanes) {
    Reg low = select_use(s, inst->args[0]), high = select_use(s, inst->args[1]);
    low = rvv_binary(s, lanes, RVV_SLIDEDOWN, low, amount_input(s, inst->args[2]));
    Reg all = scaled_input(s, ir_info(s->fn, inst->type)->count).reg;
    return slid_up(s, lanes, low, high, scalar_input(rv_r(s, RV_SUB, all, rv_use(s, inst->args[2]))), 0);
}

static Reg reversed(Selector *s, const Inst *inst, Lanes lanes) {
    Lanes numbers = with_size(lanes, 1);
    Reg x = select_use(s, inst->args[0]),
        last = rv_i(s, RV_ADDI, scaled_input(s, ir_info(s->fn, inst->type)->count).reg, -1);
    Reg indices = rvv_binary(s, numbers, RVV_RSUB, rvv_unary(s, numbers, RVV_STEPS, 0), scalar_input(last));
    return rvv_binary(s, lanes, RVV_GATHER16, x, vector_input(indices));
}

Reg rvv_rearrange(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (inst->op == OP_EXTRACT_LANE) return extract_lane(s, inst);
    Lanes lanes = rvv_lanes(s, inst->type, 0);
    switch (inst->op) {
    case OP_INSERT_LANE: return insert_lane(s, ref, lanes);
    case OP_SHUFFLE: {
        i64 first = rvv_run_start(s->fn, inst);
        return first < 0 ? permuted(s, inst, lanes) : run_of_lanes(s, inst, (u32)first, lanes);
    }
    case OP_SUBVECTOR: return subvector(s, inst, lanes);
    case OP_CONCAT: return concatenated(s, inst, lanes);
    case OP_SPLICE: return spliced(s, inst, lanes);
    case OP_REVERSE: return reversed(s, inst, lanes);
    default: return 0;
    }
}
