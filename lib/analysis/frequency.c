#include "analysis/frequency.h"

#include "base/bitset.h"

#define COLD_SHARE (1.0F / 2048)
#define EXIT_SHARE (1.0F / ASSUMED_TRIPS)
#define UNUSUAL_SHARE 0.375F
#define LEAST_FREQUENCY 1e-12F
#define GREATEST_FREQUENCY 1e12F
enum { MAX_LOOPS_LEFT = 8 }; /* by one edge; beyond it the estimate is only rougher */

static bool has_cold_call(const Function *fn, Block block) {
    ir_each_inst (ref, fn, block)
        if (ir_op(fn, ref) == OP_CALL && ir_call_flags(fn, ref) & FN_COLD) return true;
    return false;
}

/* The blocks from which every path meets a cold call or an end that is no return. */
static u64 *find_cold_blocks(const Function *fn, Blocks order, Arena *arena) {
    u64 *cold = bitset_new(arena, fn->blocks.count);
    for (u32 i = order.count; i--;) {
        Block block = order.items[i];
        bool is_cold = ir_op(fn, ir_terminator(fn, block)) != OP_RETURN;
        vec_each (succ, &ir_block(fn, block)->succs) is_cold &= bitset_has(cold, succ->block);
        if (is_cold || has_cold_call(fn, block)) bitset_add(cold, block);
    }
    return cold;
}

/* Values are seldom equal to a given one, and seldom negative. */
static float guess_from_condition(const Function *fn, Ref condition) {
    const Inst *test = ir_inst(fn, condition);
    if (test->op >= OP_UADD_OVERFLOWS && test->op <= OP_SMUL_OVERFLOWS) return EXIT_SHARE;
    if (test->op == OP_FCMP && test->predicate == FCMP_UNO) return COLD_SHARE;
    if (test->op == OP_FCMP && test->predicate == FCMP_ORD) return 1 - COLD_SHARE;
    if (test->op != OP_ICMP) return 0.5F;
    if (icmp_is_equality(test->predicate)) return test->predicate == ICMP_EQ ? UNUSUAL_SHARE : 1 - UNUSUAL_SHARE;
    Ref bound = ir_arg(fn, condition, 1);
    if (!icmp_is_signed(test->predicate) || !ir_is_const(fn, bound) || (u64)ir_const_value(fn, bound) + 1 > 2)
        return 0.5F;
    return test->predicate & IF_LESS ? UNUSUAL_SHARE : 1 - UNUSUAL_SHARE;
}

static float first_share(const Function *fn, const Loops *loops, const u64 *cold, Block block) {
    u32 count = ir_block(fn, block)->succs.count;
    if (count < 2) return 1;
    Ref terminator = ir_terminator(fn, block);
    const Inst *branch = ir_inst(fn, terminator);
    Block first = ir_succ(fn, block, 0), second = ir_succ(fn, block, 1);
    if (branch->op == OP_INVOKE) return 1 - COLD_SHARE;
    if (branch->op != OP_BRANCH) return bitset_has(cold, first) ? COLD_SHARE / (float)count : 1 / (float)count;
    if (branch->likelihood) return (float)branch->likelihood / CERTAIN;
    if (bitset_has(cold, first) != bitset_has(cold, second)) {
        /* The only way out of a loop is taken, however bad its end. */
        Block end = bitset_has(cold, first) ? first : second;
        float share = loop_at(loops, block)->depth > loop_at(loops, end)->depth ? EXIT_SHARE / 16 : COLD_SHARE;
        return end == first ? share : 1 - share;
    }
    const Loop *loop = loop_at(loops, block);
    if (loop_contains(loops, loop, first) != loop_contains(loops, loop, second))
        return loop_contains(loops, loop, first) ? 1 - EXIT_SHARE : EXIT_SHARE;
    return guess_from_condition(fn, ir_arg(fn, terminator, 0));
}

/* The outermost loop that an edge leaves, or 0. */
static LoopId loop_left(const Loops *loops, Block from, Block to) {
    LoopId left = 0, id = loops->of_block[from];
    for (u32 steps = 0; steps < MAX_LOOPS_LEFT && !loop_contains(loops, &loops->all.items[id], to); steps++) {
        left = id;
        id = loops->all.items[id].parent;
    }
    return left;
}

Frequencies frequencies_estimate(const Function *fn, const Loops *loops, Arena *arena) {
    Frequencies result = {arena_zeroed(arena, float, fn->blocks.count), NULL};
    result.first_share = arena_zeroed(arena, float, fn->blocks.count);
    ArenaMark mark = arena_mark(arena);
    const u64 *cold = find_cold_blocks(fn, loops->order, arena);
    float *leaving = arena_zeroed(arena, float, loops->all.count);
    for (u32 i = 0; i < loops->order.count; i++) {
        Block block = loops->order.items[i];
        float sum = i ? 0 : 1;
        vec_each (pred, &ir_block(fn, block)->preds) {
            if (loops->position[pred->block] >= i) continue;
            float arriving = edge_frequency(fn, &result, pred->block, pred->index);
            LoopId left = loop_left(loops, pred->block, block); /* as much leaves a loop as entered it */
            if (left && leaving[left] > 0)
                arriving = arriving / leaving[left] * result.of_block[loops->all.items[left].header] / ASSUMED_TRIPS;
            sum += arriving;
        }
        if (loop_at(loops, block)->header == block) sum *= ASSUMED_TRIPS;
        result.of_block[block] = MIN(MAX(sum, LEAST_FREQUENCY), GREATEST_FREQUENCY);
        result.first_share[block] = first_share(fn, loops, cold, block);
        for (u32 succ = 0; succ < ir_block(fn, block)->succs.count; succ++)
            leaving[loop_left(loops, block, ir_succ(fn, block, succ))] += edge_frequency(fn, &result, block, succ);
    }
    arena_release(arena, mark);
    return result;
}
