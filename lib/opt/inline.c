/* Inlines the calls of one function. How much code a call may bring in depends on how often it runs, since all that is
 * inlined has to be compiled again. Calls in the inlined code are left to the next run. */
#include "ir/clone.h"
#include "ir/source.h"
#include "opt/inline_cost.h"
#include "opt/inline_unwind.h"
#include "opt/opt.h"

/* In about machine instructions, beyond those of the call itself. */
enum {
    TRIVIAL_SIZE = 3,
    ORDINARY_SIZE = 24,
    ORDINARY_GROWTH = 160, /* over all the calls of one function */
    CROWDED_SIZE = 16,     /* in a loop with many other calls, where one less changes little */
    HINTED_SIZE = 60,
    HOT_SIZE = 70,
    HOT_HINTED_SIZE = 140,
    ONLY_CALL_SIZE = 200, /* the callee then goes away */
    HOT_ONLY_CALL_SIZE = 2000,
    SMALL_CALLER_SIZE = 100, /* for which the call of a leaf is much of the work */
    MAX_CALLER_SIZE = 20000,
};
enum { FEW_CALLS = 4 };
enum { MAX_FRAME_GROWTH = 2048, SMALL_FRAME = 64 }; /* in bytes */
#define COLD_FREQUENCY 0.001F

typedef struct Site {
    Ref call;
    Function *callee;
    bool is_last; /* of the callee's */
} Site;

typedef struct Inliner {
    Job *job;
    Function *fn;
    u32 size;
    i64 frame_growth;
    Vec(Site) sites;
    u32 *calls_in; /* by LoopId; counted on demand */
} Inliner;

/* Deciding. */

static Function *inlinable_callee(Job *job, Ref call) {
    Function *fn = job->fn;
    SymbolId id = ir_callee(fn, call);
    const Symbol *symbol = id ? ir_symbol(job->module, id) : NULL;
    if (!symbol || !symbol->body || symbol->body == fn || !symbol_is_definitive(symbol)) return NULL;
    if (!personalities_agree(ir_own_symbol(fn), symbol)) return NULL;
    bool is_forced = ir_call_flags(fn, call) & FN_ALWAYS_INLINE;
    if (ir_inst(fn, call)->flags & FN_NO_INLINE || ir_inst(fn, call)->tail == TAIL_REQUIRED) return NULL;
    if (!is_forced && symbol->flags & (FN_NO_INLINE | FN_NO_OPTIMIZE)) return NULL;
    if (!is_forced && symbol->flags & ~ir_own_symbol(fn)->flags & (FN_NULL_IS_VALID | FN_NO_BUILTIN)) return NULL;
    if (symbol->flags & FN_RETURNS_TWICE || !cpu_has(job->cpu, job->cpus[symbol->cpu].features)) return NULL;
    return call_matches(fn, call, symbol->body) && summary_of(job, symbol->body)->can_inline ? symbol->body : NULL;
}

static bool is_last_call(const Job *job, const Function *callee) {
    const CallNode *node = &job->call_graph->nodes[callee->symbol];
    return node->calls == 1 && !node->address_taken && symbol_is_private(ir_own_symbol(callee));
}

static bool has_noalias_parameter(const Function *fn) {
    const Signature *signature = ir_signature(fn->module, fn->signature);
    for (u32 i = 0; i < signature->count; i++)
        if ((signature->params[i].flags & (PARAM_NOALIAS | PARAM_SRET)) == PARAM_NOALIAS) return true;
    return false;
}

static u32 calls_in_loop(Inliner *inliner, LoopId loop) {
    Job *job = inliner->job;
    const Function *fn = inliner->fn;
    if (inliner->calls_in) return inliner->calls_in[loop];
    const Loops *loops = job_loops(job);
    inliner->calls_in = arena_zeroed(&job->scratch, u32, loops->all.count);
    for (Ref ref = 1; ref < fn->insts.count; ref++)
        if (ir_op(fn, ref) == OP_CALL) inliner->calls_in[loops->of_block[ir_inst(fn, ref)->block]]++;
    return inliner->calls_in[loop];
}

typedef enum Warmth { IS_COLD, IS_WARM, IS_HOT } Warmth;

/* Inside a loop, the tests that lead to the loop do not count: they are mostly checks that pass. */
static Warmth warmth_of(Job *job, Block block) {
    if (block == ENTRY_BLOCK) return IS_WARM;
    const float *frequencies = job_frequencies(job)->of_block;
    const Loop *loop = loop_at(job_loops(job), block);
    if (!loop->depth) return frequencies[block] < COLD_FREQUENCY ? IS_COLD : IS_WARM;
    float rounds = loop->depth > 1 ? ASSUMED_TRIPS * ASSUMED_TRIPS : ASSUMED_TRIPS;
    return rounds * frequencies[block] >= frequencies[loop->header] ? IS_HOT : IS_WARM;
}

static u32 size_limit(Inliner *inliner, const Site *site) {
    Job *job = inliner->job;
    u32 flags = ir_call_flags(job->fn, site->call);
    Block block = ir_inst(job->fn, site->call)->block;
    if (flags & FN_COLD || inliner->size > MAX_CALLER_SIZE) return 0;
    if (job->call_graph->inlined > job->call_graph->budget) return 0;
    if (ir_own_symbol(job->fn)->flags & FN_SMALL) return site->is_last ? ONLY_CALL_SIZE : 0;
    Warmth warmth = warmth_of(job, block);
    bool is_hot = warmth == IS_HOT && job->options->level >= 2;
    if (site->is_last) return is_hot ? HOT_ONLY_CALL_SIZE : ONLY_CALL_SIZE;
    if (warmth == IS_COLD) return 0;
    if (flags & FN_INLINE_HINT) return is_hot ? HOT_HINTED_SIZE : HINTED_SIZE;
    u32 calls = job->call_graph->nodes[site->callee->symbol].calls;
    u32 ordinary = MIN((u32)ORDINARY_SIZE, ORDINARY_GROWTH / MAX(calls, 1U));
    if (summary_of(job, site->callee)->is_leaf && (is_hot || inliner->size <= SMALL_CALLER_SIZE))
        ordinary = ORDINARY_SIZE;
    if (!is_hot) return ordinary;
    u32 shared = HOT_SIZE * FEW_CALLS / MAX(calls_in_loop(inliner, job_loops(job)->of_block[block]), (u32)FEW_CALLS);
    return MAX(MAX(shared, ordinary), (u32)CROWDED_SIZE);
}

static bool is_worthwhile(Inliner *inliner, const Site *site) {
    Job *job = inliner->job;
    const Summary *summary = summary_of(job, site->callee);
    if (summary->has_dynamic_alloca || ir_call_flags(job->fn, site->call) & FN_NO_RETURN) return false;
    if (summary->frame_bytes > SMALL_FRAME && inliner->frame_growth + summary->frame_bytes > MAX_FRAME_GROWTH)
        return false;
    /* What noalias promises is lost in the caller, and a loop gains more from that than from a call saved. */
    if (summary->has_loop && has_noalias_parameter(site->callee)) return false;
    u32 limit = TRIVIAL_SIZE + ir_inst(job->fn, site->call)->list.count;
    if (summary->size > MAX_SHRINKAGE * HOT_HINTED_SIZE && !site->is_last) return false;
    if (summary->size > limit) limit += size_limit(inliner, site);
    return inlined_size(job, site->call, site->callee, limit) <= limit && job_may_rewrite(job);
}

/* From the end of each block, so that splitting it moves each instruction once. */
static void choose_sites(Inliner *inliner, bool only_forced) {
    Job *job = inliner->job;
    Function *fn = inliner->fn;
    ir_each_block (block, fn) {
        ir_each_inst_reverse (ref, fn, block) {
            if (ir_op(fn, ref) != OP_CALL) continue;
            bool is_forced = ir_call_flags(fn, ref) & FN_ALWAYS_INLINE;
            Site site = {ref, is_forced || !only_forced ? inlinable_callee(job, ref) : NULL, false};
            if (!site.callee) continue;
            site.is_last = is_last_call(job, site.callee);
            if (!is_forced && !is_worthwhile(inliner, &site)) continue;
            const Summary *summary = summary_of(job, site.callee);
            inliner->size += summary->size;
            if (!ir_own_symbol(fn)->personality)
                ir_own_symbol(fn)->personality = ir_own_symbol(site.callee)->personality;
            inliner->frame_growth += summary->frame_bytes;
            job->call_graph->inlined += summary->size;
            vec_push(&job->scratch, &inliner->sites, site);
        }
    }
}

/* Inlining. */

static void pass_arguments(Cloner *cloner, Ref call) {
    Builder *b = cloner->to;
    Function *fn = b->fn;
    const Signature *signature = ir_signature(fn->module, cloner->from->signature);
    for (u32 i = 0; i < signature->count; i++) {
        const Param *param = &signature->params[i];
        Ref argument = ir_arg(fn, call, i + 1);
        if (param->flags & PARAM_BYVAL) {
            const TypeInfo *info = ir_info(fn, param->pointee);
            Size size = info->size;
            Ref slot = ir_new_slot(fn, size, MAX(param->align_log2, log2_floor(info->align))),
                length = ir_size(b, size);
            ir_insert(b, &(Inst){.op = OP_MEMCPY,
                                 .align_log2 = param->align_log2,
                                 .type = TYPE_VOID,
                                 .args = {slot, argument, length}});
            argument = slot;
        }
        cloner->values[ir_param(i)] = argument;
    }
}

/* Returns the result, if there is one. */
static Ref clone_single_block(Cloner *cloner) {
    const Function *callee = cloner->from;
    Ref last = ir_terminator(callee, ENTRY_BLOCK);
    ir_each_inst (ref, callee, ENTRY_BLOCK)
        if (ref != last) clone_inst(cloner, ref);
    return ir_inst(callee, last)->list.count ? clone_value(cloner, ir_arg(callee, last, 0)) : 0;
}

static Ref clone_body(Cloner *cloner, Ref call, Arena *scratch) {
    Builder *b = cloner->to;
    Function *fn = b->fn;
    Type type = ir_type(fn, call);
    cloner->blocks[ENTRY_BLOCK] = ir_inst(fn, call)->block;
    Block rest = ir_split_block(fn, call);
    Blocks order = ir_reverse_postorder(cloner->from, scratch);
    clone_blocks(cloner, order);
    Ref result = type == TYPE_VOID ? 0 : ir_phi(fn, rest, type);
    for (u32 i = 0; i < order.count; i++) {
        Block block = cloner->blocks[order.items[i]];
        Ref last = ir_terminator(fn, block);
        if (ir_op(fn, last) != OP_RETURN) continue;
        Ref value = result ? ir_arg(fn, last, 0) : 0;
        b->loc = ir_inst(fn, last)->loc;
        ir_remove_terminator(fn, block);
        ir_build_at_end(b, block);
        u32 pred = ir_jump(b, rest);
        if (result) ir_set_arg(fn, result, pred, value);
    }
    return result;
}

/* The callee's stack is now the caller's, so the new calls may touch it. */
static void adopt_calls(Job *job, const Site *site, Ref first) {
    Function *fn = job->fn;
    CallNode *nodes = job->call_graph->nodes;
    for (Ref ref = first; ref < fn->insts.count; ref++) {
        if (ir_op(fn, ref) != OP_CALL) continue;
        if (ir_inst(fn, ref)->tail == TAIL_ALLOWED) ir_inst(fn, ref)->tail = TAIL_UNKNOWN;
        if (!site->is_last) nodes[ir_callee(fn, ref)].calls++;
    }
    nodes[site->callee->symbol].calls -= nodes[site->callee->symbol].calls != 0;
}

static void inline_call(Job *job, const Site *site, Handlers *handlers) {
    Function *fn = job->fn;
    const Function *callee = site->callee;
    ArenaMark mark = arena_mark(&job->scratch);
    Builder b = ir_builder_before(fn, site->call);
    Cloner cloner = cloner_make(&job->scratch, callee, &b);
    Ref first = fn->insts.count, stack = 0;
    Ref invoke = ir_is_invoked(fn, site->call) ? ir_inst(fn, site->call)->next : 0;
    pass_arguments(&cloner, site->call);
    if (summary_of(job, callee)->has_dynamic_alloca)
        stack = ir_insert(&b, &(Inst){.op = OP_STACK_SAVE, .type = TYPE_PTR});
    Ref first_copy = fn->insts.count;
    Ref result = ir_op(callee, ir_terminator(callee, ENTRY_BLOCK)) == OP_RETURN
                     ? clone_single_block(&cloner)
                     : clone_body(&cloner, site->call, &job->scratch);
    ir_build_before(&b, site->call);
    if (fn->module->source.has_lines) ir_note_inlining(fn, first_copy, ir_own_symbol(callee), b.loc, &job->scratch);
    if (stack) ir_insert(&b, &(Inst){.op = OP_STACK_RESTORE, .type = TYPE_VOID, .args = {stack}});
    job_remark(job, "inline", b.loc, "inlined '%s'", ir_own_symbol(callee)->name.data);
    if (result)
        ir_replace(fn, site->call, result);
    else
        ir_remove(fn, site->call);
    if (invoke) inline_unwinding(handlers, fn, invoke, first);
    adopt_calls(job, site, first);
    if (summary_of(job, callee)->has_loop && !(ir_own_symbol(callee)->flags & FN_MUST_PROGRESS))
        ir_own_symbol(fn)->flags &= ~(u32)FN_MUST_PROGRESS;
    arena_release(&job->scratch, mark);
}

static Changed inline_calls(Job *job, bool only_forced) {
    Inliner inliner = {job, job->fn, .size = only_forced ? 0 : summary_of(job, job->fn)->size};
    choose_sites(&inliner, only_forced);
    if (!inliner.sites.count) return CHANGED_NOTHING;
    Arena arena = arena_make(job->env);
    Handlers handlers = {.arena = &arena};
    vec_each (site, &inliner.sites) inline_call(job, site, &handlers);
    arena_clear(&arena);
    job_count(job, "inlined-calls", inliner.sites.count);
    job->call_graph->nodes[job->fn->symbol].summary.is_current = false;
    ir_remove_unreachable_blocks(job->fn, &job->scratch);
    return CHANGED_CFG;
}

Changed opt_inline_forced(Job *job) { return inline_calls(job, true); }
Changed opt_inline(Job *job) { return inline_calls(job, false); }
