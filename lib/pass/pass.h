/* What a pass works with. A pass is a function from a `Job` to what it `Changed`; compile/passes.c lists them.
 *
 * A pass may assume, and must leave, valid IR with no unreachable block. It starts with no forwarded operand and an
 * empty scratch arena, and may leave some forwards and dead instructions. */
#pragma once

#include "analysis/frequency.h"
#include "ir/exceptions.h"
#include "target/target.h"

/* When AGX fuses a compare into its users; see target/agx/cmpsel.c. */
typedef enum Cmpsel {
    CMPSEL_DEFAULT,
    CMPSEL_OFF,
    CMPSEL_GREEDY,
    CMPSEL_BACKWARD,
    CMPSEL_FORWARD,
    CMPSEL_ALL_USERS,
    CMPSEL_PRESSURE,
} Cmpsel;

/* What the user chose, and where reports go. Each hook may be null. */
typedef struct Options {
    u8 level;
    u32 threads;
    u64 skipped, printed_after, verified_after; /* a bit per pass */
    bool has_fuel;
    u64 fuel;             /* optional rewrites that may be made, to bisect a wrong result */
    bool few_registers;   /* stresses the allocator */
    bool check_registers; /* runs the allocator's checker */
    u8 cmpsel;
    u16 threadgroup_size; /* the most threads in a block of a GPU, or 0 */
    CpuName cpu;          /* overrides that of each function */
    void *user;
    void (*on_stat)(void *user, const char *name, u64 amount); /* amounts of one name add up */
    void (*on_time)(void *user, const char *pass, u64 nanoseconds);
    void (*on_remark)(void *user, const char *pass, Place place, const char *message);
    void (*on_print)(void *user, const char *pass, Str text);
    void (*on_progress)(void *user, const char *stage, u64 done, u64 total);
} Options;

typedef struct CallGraph CallGraph;
typedef struct MFunction MFunction;
typedef struct SymbolMap SymbolMap;

/* One compilation, and the function that it is at. */
typedef struct Job {
    Env *env;
    Module *module;
    const Target *target;
    const Options *options;
    u64 fuel_used;
    Cpu *cpus;             /* by the number in `Module.cpus` */
    Arena scratch;         /* cleared after each pass */
    Arena lasting;         /* until the job ends */
    CallGraph *call_graph; /* while optimizing */

    Function *fn;
    Arena own; /* until that function has its code */
    Cpu cpu;
    TypeTable caught_types;
    MFunction *machine; /* from selection on */
    SymbolMap *symbols; /* while generating code */
    void *program;      /* the same for a GPU: see pass/device.h */

    Arena analyses;
    Dominators dominators;
    Loops loops;
    Frequencies frequencies;
} Job;

typedef enum Changed { CHANGED_NOTHING, CHANGED_CODE, CHANGED_CFG } Changed;
typedef Changed Pass(Job *job);

/* A chosen CPU replaces a function's CPU and features; chosen features apply on top of either. */
CpuName cpu_overridden(Arena *arena, CpuName own, CpuName chosen);

void job_init(Job *job, Module *module, const Target *target, const Options *options);
/* Shares what `job` knows of the module, and must be freed first. */
Job job_for_one_function(const Job *job, const Options *options);
void job_free(Job *job);
void job_enter(Job *job, Function *fn);

/* Found on demand and kept until `job_forget_cfg`, which follows every pass that returns CHANGED_CFG. */
const Dominators *job_dominators(Job *job);
const Loops *job_loops(Job *job);
const Frequencies *job_frequencies(Job *job);
void job_forget_cfg(Job *job);

/* Asked before each optional rewrite. */
static inline bool job_may_rewrite(Job *job) {
    return job->fuel_used++ < job->options->fuel || !job->options->has_fuel;
}

static inline void job_count(const Job *job, const char *name, u64 amount) {
    if (job->options->on_stat) job->options->on_stat(job->options->user, name, amount);
}

static inline void job_report_progress(const Job *job, const char *stage, u64 done, u64 total) {
    if (job->options->on_progress) job->options->on_progress(job->options->user, stage, done, total);
}

static inline bool job_wants_remarks(const Job *job) { return job->options->on_remark; }
void job_remark(const Job *job, const char *pass, Loc loc, const char *format, ...) PRINTF_LIKE(4, 5);

/* Refuses an instruction that this target cannot do, naming it, its type and its place. */
_Noreturn void job_refuse(Job *job, const Inst *inst);
