/* The order of the optimizing passes, in three stages. Each function is first tidied alone, so that the inliner sees
 * true sizes even around a cycle of calls. Calls are then inlined, callees first. Last come the passes that would only
 * be repeated in each caller, on the functions that are left. */
#include "compile/compile.h"
#include "compile/passes.h"
#include "compile/stage.h"
#include "gpu/gpu.h"
#include "ir/clone.h"
#include "opt/inline_cost.h"
#include "target/costs.h"

enum { MAX_INLINE_ROUNDS = 3, MAX_LOOP_ROUNDS = 3, LARGE_FUNCTION = 300 };

/* Most of what a front end writes is gone after one tidying, and later walks should not have to step over it. */
static void compact(Job *job) {
    ir_function_compact(job->fn, &job->scratch);
    job_forget_cfg(job);
}

/* A function that has grown leaves its old arrays behind in further chunks, which the next one can use. */
static void shed_outgrown_memory(Job *job) {
    if (ir_function_is_huge(job->fn) || !job->fn->arena.top->below) return;
    Function packed;
    ir_function_pack(&packed, job->fn);
    ir_function_free(job->fn);
    *job->fn = packed;
}

static void sweep(Job *job) {
    run_pass(job, PASS_DCE);
    run_pass(job, PASS_CLEAN_CFG);
}

static void tidy(Job *job) {
    run_pass(job, PASS_CLEAN_CFG);
    run_pass(job, PASS_SROA);
    run_pass(job, PASS_SIMPLIFY);
    sweep(job);
}

static CallNode *node_of(const Job *job) { return &job->call_graph->nodes[job->fn->symbol]; }

static void prepare(Job *job) {
    ir_resolve_forwards(job->fn);
    ir_remove_unreachable_blocks(job->fn, &job->scratch);
    if (!job->options->level) return;
    tidy(job);
    if (run_pass(job, PASS_THREAD_JUMPS)) sweep(job);
    compact(job);
}

static void inline_calls(Job *job) {
    CallNode *node = node_of(job);
    PassId inliner = pass_is_enabled(job, PASS_INLINE) ? PASS_INLINE : PASS_ALWAYS_INLINE;
    if (node->is_untidy) tidy(job);
    node->is_untidy = node->summary.is_current = false;
    for (u32 round = 0; round < MAX_INLINE_ROUNDS && run_pass(job, inliner); round++) {
        /* Later rounds bring in little, and a large function will be tidied once more anyway. */
        node->is_untidy = true;
        if (round && job->fn->insts.count > LARGE_FUNCTION) continue;
        tidy(job);
        node->is_untidy = run_pass(job, PASS_THREAD_JUMPS);
        if (node->is_untidy) sweep(job);
    }
    if (run_pass(job, PASS_TAIL_RECURSION)) node->is_untidy = true, node->summary.is_current = false;
    run_pass(job, PASS_EFFECTS);
    shed_outgrown_memory(job);
}

/* Removing or unrolling an inner loop makes the one around it innermost. */
static void remove_loops(Job *job) {
    for (u32 round = 0; round < MAX_LOOP_ROUNDS; round++) {
        run_pass(job, PASS_HOIST);
        run_pass(job, PASS_IDIOMS);
        bool removed = run_pass(job, PASS_DEAD_LOOPS) == CHANGED_CFG;
        if (pass_is_enabled(job, PASS_UNROLL)) removed |= run_pass(job, PASS_FULL_UNROLL) == CHANGED_CFG;
        if (!removed) return;
        tidy(job);
        /* Only now are the indices of an unrolled loop constants, which lets its arrays go to registers. */
        if (!run_pass(job, PASS_SROA)) continue;
        tidy(job);
        if (run_pass(job, PASS_IF_CONVERT)) run_pass(job, PASS_CLEAN_CFG);
    }
}

static void optimize_loops(Job *job) {
    run_pass(job, PASS_FUSE_EXITS);
    if (run_pass(job, PASS_ROTATE) == CHANGED_CFG) sweep(job);
    remove_loops(job);
    if (!job->target->costs->indexes_with_32_bits) run_pass(job, PASS_WIDEN);
    if (run_pass(job, PASS_VECTORIZE) == CHANGED_CFG) sweep(job);
    run_pass(job, PASS_UNROLL);
}

static void finish(Job *job) {
    bool has_loops = summary_of(job, job->fn)->has_loop, is_untidy = node_of(job)->is_untidy;
    if (has_loops && run_pass(job, PASS_LOOP_CONSTANTS)) is_untidy = true;
    if (is_untidy) {
        tidy(job);
        if (run_pass(job, PASS_THREAD_JUMPS)) sweep(job);
    }
    run_pass(job, PASS_SWITCH_TABLES);
    if (run_pass(job, PASS_IF_CONVERT)) run_pass(job, PASS_CLEAN_CFG);
    has_loops = has_loops && job_loops(job)->all.count > 1;
    if (has_loops) optimize_loops(job);
    run_pass(job, PASS_DIVISIONS);
    run_pass(job, PASS_PARTIAL_LOADS);
    run_pass(job, PASS_SQUARE_ROOTS);
    run_pass(job, PASS_DEAD_STORES);
    run_pass(job, PASS_DCE);
    run_pass(job, PASS_SINK);
    /* Nothing after ivopts may fold or move what it builds inside a loop. */
    if (has_loops && !job->target->costs->indexes_with_32_bits && run_pass(job, PASS_IVOPTS)) run_pass(job, PASS_DCE);
    if (has_loops) run_pass(job, PASS_HOIST_SETUPS);
    run_pass(job, PASS_CLEAN_CFG);
    run_pass(job, PASS_TAIL_CALLS);
    shed_outgrown_memory(job);
}

static bool has_forced_inlining(const Module *module) {
    for (SymbolId id = 1; id < module->symbols.count; id++)
        if (ir_symbol(module, id)->body && ir_symbol(module, id)->flags & FN_ALWAYS_INLINE) return true;
    return false;
}

void compile_optimize(Job *job) {
    const Device *device = job->target->device;
    if (device) gpu_adopt_module(job);
    if (device && device->adopt) device->adopt(job);
    run_stage(job, &(Stage){"tidy", .work = prepare});
    if (!job->options->level && !has_forced_inlining(job->module)) return;

    job->call_graph = call_graph_build(job->module, &job->lasting, &job->scratch);
    run_pass(job, PASS_GLOBALS);
    run_pass(job, PASS_ARGUMENTS);
    const U32Vec *order = &job->call_graph->bottom_up;
    for (u32 i = 0; i < order->count; i++) {
        job_enter(job, ir_symbol(job->module, order->items[i])->body);
        inline_calls(job);
        job_report_progress(job, "inline", i + 1, order->count);
    }
    job->fn = NULL;
    if (!job->options->level) return;
    run_pass(job, PASS_UNUSED_SYMBOLS);
    run_stage(job, &(Stage){"optimize", .work = finish});
}
