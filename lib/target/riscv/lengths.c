/* Active lengths. The IR has them as `lane.mask(0, n)`, which becomes the `vl` of what it masks. */
#include "analysis/lengths.h"
#include "target/riscv/vector.h"

void rvv_find_lengths(Selector *s) {
    vec_each (inst, &s->fn->insts)
        if (inst->op == OP_LANE_MASK) {
            rv_state(s)->lengths = demanded_lengths(s->fn, job_dominators(s->job), &s->job->scratch);
            return;
        }
}

Lanes rvv_lanes(Selector *s, Type type, Ref length) {
    const TypeInfo *info = ir_info(s->fn, type);
    Lanes lanes = {
        shape_of_info(info), {0, info->scalable ? WHOLE_LENGTH : (u32)info->count, false}, (u8)rvv_class_of(info)};
    if (!length || (info->scalable && ir_per_vscale(s->fn, length) == (i64)info->count)) return lanes;
    if (ir_is_const(s->fn, length)) return with_length(lanes, (u32)ir_const_bits(s->fn, length));
    lanes.length.reg = select_use(s, length);
    lanes.length.is_invariant = !loop_contains(s->loops, loop_at(s->loops, s->block), select_inst(s, length)->block);
    return lanes;
}

/* For where the mask is needed as a value. The most lanes of bytes are too many to number in 16 bits. */
Reg rvv_lane_mask(Selector *s, Ref ref, Lanes lanes) {
    Ref length = select_inst(s, ref)->args[1];
    if (shape_registers(lanes.shape) < MAX_GROUP) {
        Lanes numbers = with_size(lanes, 1);
        Reg steps = rvv_unary(s, numbers, RVV_STEPS, 0);
        return rvv_binary(s, with_class(numbers, CLASS_MASK), RVV_SLTU, steps, scalar_input(rv_use(s, length)));
    }
    Lanes active = with_size(rvv_lanes(s, ir_type(s->fn, ref), length), 0);
    Reg zeros = rvv_binary(s, with_size(lanes, 0), RVV_MOVE, 0, immediate_input(0));
    Reg bytes = rvv_emit_operation(s, active,
                                   (Operation){RVV_MOVE, .y = immediate_input(1), .old = zeros, .flags = V_KEEPS_TAIL});
    return rvv_binary(s, lanes, RVV_SNE, bytes, immediate_input(0));
}
