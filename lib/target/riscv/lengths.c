/* Active lengths. The IR has them as `lane.mask(0, n)`, which becomes the `vl` of what it masks.
 *
 * A `vsetvli` may give any length down to half of a request that exceeds the lanes, where the IR means the minimum.
 * So before selection every length is limited, unless it plainly is already. */
#include "analysis/lengths.h"
#include "target/riscv/vector.h"

enum { MAX_BOUND_DEPTH = 4, MAX_BOUND_INPUTS = 2 };

static bool is_within(const Function *fn, Ref length, const TypeInfo *lanes, u32 depth) {
    const Inst *inst = ir_inst(fn, length = ir_resolve(fn, length));
    if (inst->op == OP_CONST) return inst_const_bits(inst) <= lanes->count * (lanes->scalable ? MIN_VSCALE : 1);
    if (rv_per_vscale(fn, length)) return lanes->scalable && rv_per_vscale(fn, length) <= (i64)lanes->count;
    if (!depth--) return false;
    switch (inst->op) {
    case OP_UMIN:
    case OP_AND: return is_within(fn, inst->args[1], lanes, depth) || is_within(fn, inst->args[0], lanes, depth);
    case OP_ZEXT:
    case OP_TRUNC:
    case OP_LSHR: return is_within(fn, inst->args[0], lanes, depth);
    case OP_PHI:
        if (inst->list.count > MAX_BOUND_INPUTS) return false;
        ir_each_operand (input, fn, inst)
            if (!is_within(fn, *input, lanes, depth)) return false;
        return true;
    default: return false;
    }
}

static void limit_length(Function *fn, Ref mask) {
    Builder b = ir_builder_before(fn, mask), entry = ir_builder_before(fn, ir_block(fn, ENTRY_BLOCK)->first);
    Ref base = ir_resize(&b, OP_ZEXT, ir_arg(fn, mask, 0), TYPE_I64),
        length = ir_resize(&b, OP_ZEXT, ir_arg(fn, mask, 1), TYPE_I64);
    if (!ir_is_const_bits(fn, base, 0)) length = ir_binary(&b, OP_SUB, ir_binary(&b, OP_UMAX, length, base), base);
    if (!is_within(fn, length, ir_info_of(fn, mask), MAX_BOUND_DEPTH))
        length = ir_binary(&b, OP_UMIN, length, ir_lane_count(&entry, ir_type(fn, mask)));
    Ref zero = ir_const(fn, TYPE_I64, 0);
    ir_set_arg(fn, mask, 0, zero);
    ir_set_arg(fn, mask, 1, length);
}

/* The callee would not keep the registers that this function must. */
static void forbid_tail_call(Job *job, Ref ref) {
    Inst *call = ir_inst(job->fn, ref);
    if (rv_call_keeps_vectors(job->fn, ref)) return;
    if (call->tail == TAIL_REQUIRED)
        ir_fail(job->module, STATUS_UNSUPPORTED, call->loc,
                "this must be a tail call, but only the caller has the vector convention");
    call->tail = TAIL_NEVER;
}

void rvv_before_selection(Job *job) {
    Function *fn = job->fn;
    if (!cpu_has(job->cpu, HAS_V)) return;
    bool keeps_vectors = rv_keeps_vectors(fn, fn->signature);
    for (Ref ref = 1, end = fn->insts.count; ref < end; ref++) {
        if (ir_op(fn, ref) == OP_LANE_MASK) limit_length(fn, ref);
        if (keeps_vectors && ir_op(fn, ref) == OP_CALL) forbid_tail_call(job, ref);
    }
}

void rvv_find_lengths(Selector *s) {
    vec_each (inst, &s->fn->insts)
        if (inst->op == OP_LANE_MASK) {
            rv_state(s)->lengths = demanded_lengths(s->fn, job_dominators(s->job), &s->job->scratch);
            return;
        }
}

/* Whether it is what `vsetvlmax` gives, perhaps by way of a narrower integer. */
static bool is_every_lane(const Function *fn, Ref length, const TypeInfo *lanes) {
    const Inst *inst = ir_inst(fn, length);
    if (inst->op == OP_UMIN)
        return is_every_lane(fn, inst->args[1], lanes) && rv_per_vscale(fn, inst->args[0]) >= (i64)lanes->count;
    return lanes->scalable && rv_per_vscale(fn, length) == (i64)lanes->count;
}

Lanes rvv_lanes(Selector *s, Type type, Ref length) {
    const TypeInfo *info = ir_info(s->fn, type);
    Lanes lanes = {
        shape_of_info(info), {0, info->scalable ? WHOLE_LENGTH : (u32)info->count, false}, (u8)rvv_class_of(info)};
    if (!length || is_every_lane(s->fn, length, info)) return lanes;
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
