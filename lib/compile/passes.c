#include "compile/passes.h"

#include "analysis/verify.h"
#include "compile/compile.h"
#include "gpu/gpu.h"
#include "lower/lower.h"
#include "mir/emit.h"
#include "mir/select.h"
#include "opt/division.h"
#include "opt/loop/loop.h"
#include "opt/opt.h"
#include "regalloc/regalloc.h"
#include "text/print.h"

#include <time.h>

typedef struct PassInfo {
    const char *name;
    Pass *run;
    u8 least_level;
} PassInfo;

static const PassInfo passes[PASS_COUNT] = {
#define X(id, name, function, level) {name, function, level},
    PASSES(X)
#undef X
};

_Static_assert(PASS_COUNT <= 64, "the options have a bit for each pass");

u32 pass_count(void) { return PASS_COUNT; }
const char *pass_name(u32 pass) { return passes[pass].name; }
bool pass_is_required(u32 pass) { return passes[pass].least_level == REQUIRED; }

static bool is_among(u64 set, PassId pass) { return set >> pass & 1; }

bool pass_is_enabled(const Job *job, PassId pass) {
    if (pass_is_required(pass)) return true;
    if (job->options->level < passes[pass].least_level || is_among(job->options->skipped, pass)) return false;
    return !job->fn || !(ir_own_symbol(job->fn)->flags & FN_NO_OPTIMIZE);
}

static u64 nanoseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (u64)now.tv_sec * 1000000000U + (u64)now.tv_nsec;
}

static void print_after(Job *job, PassId pass) {
    Buffer text = buffer_make(&job->scratch);
    if (job->fn)
        text_print_function(job->fn, &text);
    else
        text_print_module(job->module, job->target->data_layout, &text);
    job->options->on_print(job->options->user, pass_name(pass), buffer_as_str(&text));
}

static void verify_now(void *data) {
    Job *job = data;
    if (job->fn)
        verify_function(job->fn, job->symbols || job->program, &job->scratch);
    else
        verify_module(job->module, &job->scratch);
}

static void verify_after(Job *job, PassId pass) {
    if (env_protect(job->env, verify_now, job)) return;
    Failure failure = job->env->failure;
    if (failure.status != STATUS_INVALID) env_fail_again(job->env);
    env_fail(job->env, STATUS_INTERNAL, failure.place, "internal error: after '%s': %s", pass_name(pass),
             failure.message);
}

Changed run_pass(Job *job, PassId pass) {
    if (!pass_is_enabled(job, pass)) return CHANGED_NOTHING;
    const Options *options = job->options;
    env_check_cancelled(job->env);
    u64 start = options->on_time ? nanoseconds_now() : 0;
    Changed changed = passes[pass].run(job);
    if (job->fn) ir_resolve_forwards(job->fn);
    if (job->fn && ir_own_symbol(job->fn)->personality && !job->symbols && ir_settle_invokes(job->fn, &job->scratch))
        changed = CHANGED_CFG;
    if (changed == CHANGED_CFG) job_forget_cfg(job);
    if (options->on_time) options->on_time(options->user, pass_name(pass), nanoseconds_now() - start);
    if (options->on_print && is_among(options->printed_after, pass)) print_after(job, pass);
    if (is_among(options->verified_after, pass)) verify_after(job, pass);
    arena_clear(&job->scratch);
    return changed;
}
