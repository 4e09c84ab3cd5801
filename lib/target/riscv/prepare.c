/* Rewrites of the IR for RVV, just before selection. Linear.
 *
 * Asked for more than its lanes, `vsetvli` may give as little as half of the request, where the IR means the minimum.
 * So each lane mask becomes `lane.mask(0, n)` with an `n` that is within the lanes. */
#include "target/riscv/vector.h"

enum { MAX_BOUND_DEPTH = 4, MAX_BOUND_INPUTS = 2 };

static bool is_within(const Function *fn, Ref length, const TypeInfo *lanes, u32 depth) {
    const Inst *inst = ir_inst(fn, length = ir_resolve(fn, length));
    if (inst->op == OP_CONST) return inst_const_bits(inst) <= lanes->count * (lanes->scalable ? MIN_VSCALE : 1);
    if (ir_per_vscale(fn, length)) return lanes->scalable && ir_per_vscale(fn, length) <= (i64)lanes->count;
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

static bool is_loop_phi(const Function *fn, Ref ref, Block header) {
    return ir_op(fn, ref) == OP_PHI && ir_inst(fn, ref)->block == header && ir_inst(fn, ref)->list.count == 2;
}

static bool is_made_of(const Function *fn, Ref ref, Op op, Ref x, Ref y) {
    return ir_op(fn, ref) == op && ir_arg(fn, ref, 0) == x && ir_arg(fn, ref, 1) == y;
}

/* Whether the block is reached only while `left` is positive. */
static bool requires_positive(const Function *fn, Block block, Ref left) {
    Edge edge = ir_block(fn, block)->preds.items[1];
    Ref branch = ir_terminator(fn, edge.block);
    if (ir_op(fn, branch) != OP_BRANCH || edge.index) return false;
    Ref test = ir_arg(fn, branch, 0);
    return ir_op(fn, test) == OP_ICMP && ir_inst(fn, test)->predicate == ICMP_SGT && ir_arg(fn, test, 0) == left &&
           ir_is_const_bits(fn, ir_arg(fn, test, 1), 0);
}

/* Whether `left`, of which `length` takes a part, is no greater each time that the loop comes round. */
static bool only_falls(const Function *fn, Ref left, Ref length) {
    Block header = ir_inst(fn, length)->block;
    if (is_loop_phi(fn, left, header)) {
        Ref next = ir_arg(fn, left, 1);
        return is_made_of(fn, next, OP_SUB, left, length) ||
               (is_made_of(fn, next, OP_SUB, left, ir_arg(fn, length, 1)) && requires_positive(fn, header, next));
    }
    if (ir_op(fn, left) != OP_SUB || ir_inst(fn, ir_arg(fn, left, 0))->block > ENTRY_BLOCK) return false;
    Ref done = ir_arg(fn, left, 1);
    return is_loop_phi(fn, done, header) && (is_made_of(fn, ir_arg(fn, done, 1), OP_ADD, done, length) ||
                                             is_made_of(fn, ir_arg(fn, done, 1), OP_ADD, length, done));
}

/* Then `umin(left, lanes)` is `umin(left, the last length)`, which is one branch until the last iteration. */
static void carry_length(Function *fn, Ref length) {
    if (ir_op(fn, length) != OP_UMIN || !ir_per_vscale(fn, ir_arg(fn, length, 1)) ||
        !only_falls(fn, ir_arg(fn, length, 0), length))
        return;
    Ref last = ir_phi(fn, ir_inst(fn, length)->block, ir_type(fn, length));
    ir_set_arg(fn, last, 0, ir_arg(fn, length, 1));
    ir_set_arg(fn, last, 1, length);
    ir_set_arg(fn, length, 1, last);
}

/* Each multiple of vscale is made once, at the start. The allocator repeats it where that is better. */
static void share_multiples(Job *job) {
    Function *fn = job->fn;
    Map shared = {0};
    for (Ref ref = fn->insts.count; --ref;) {
        i64 factor = ir_inst(fn, ref)->block ? ir_per_vscale(fn, ref) : 0;
        if (!factor) continue;
        Ref *multiple = map_slot(&job->scratch, &shared, map_pair(ir_type(fn, ref), (u32)factor));
        if (!*multiple) {
            Builder b = ir_builder_before(fn, ir_block(fn, ENTRY_BLOCK)->first);
            *multiple = ir_emit(&b, (Inst){.op = OP_VSCALE, .type = ir_type(fn, ref)});
            if (factor > 1) *multiple = ir_binary_const(&b, OP_MUL, *multiple, factor);
        }
        ir_replace(fn, ref, *multiple);
    }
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
    bool keeps_vectors = rv_keeps_vectors(fn, fn->signature), scales = false;
    for (Ref ref = 1, end = fn->insts.count; ref < end; ref++) {
        if (ir_op(fn, ref) == OP_LANE_MASK) limit_length(fn, ref);
        if (keeps_vectors && ir_op(fn, ref) == OP_CALL) forbid_tail_call(job, ref);
        scales |= ir_op(fn, ref) == OP_VSCALE;
    }
    if (!scales || !job->options->level) return;
    share_multiples(job);
    for (Ref ref = 1, end = fn->insts.count; ref < end; ref++)
        if (ir_op(fn, ref) == OP_LANE_MASK) carry_length(fn, ir_arg(fn, ref, 1));
}
