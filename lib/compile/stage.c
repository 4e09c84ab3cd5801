/* Threads take a batch of functions while the module stands still. Each works on a copy of its function, in a borrowing
 * Env, which refuses to add a type or a symbol. The caller then takes the results in order, and itself repeats the work
 * that failed for that reason or any other. So output and errors are those of one thread, and no pass needs a lock. */
#include "compile/stage.h"

#include "base/sort.h"
#include "base/threads.h"
#include "ir/clone.h"
#include "mir/data.h"
#include "mir/mir.h"

/* In IR values. A batch is large enough to keep the threads busy, and small enough for the caches. */
enum { LEAST_PARALLEL_SIZE = 1 << 12, BATCH_SIZE_PER_THREAD = 1 << 14 };

typedef struct Report {
    const char *name;
    u64 amount;
    bool is_time;
} Report;

typedef struct Task {
    const Stage *stage;
    const Function *body;
    Job job;
    Options options;
    Vec(Report) reports; /* kept for the hooks, which run on the caller's thread */
    bool has_succeeded;
} Task;

typedef struct Batch {
    const Job *job;
    Vec(Task) tasks;
    SortItem *smallest_first;
    atomic_int untaken;
    pthread_mutex_t lock;
} Batch;

static const Function *body_for(const Job *job, const Stage *stage, SymbolId id) {
    const Symbol *symbol = ir_symbol(job->module, id);
    return !stage->generates || symbol_is_emitted(symbol) ? symbol->body : NULL;
}

static void enter_copy(Job *job, const Stage *stage, const Function *body) {
    Function *copy = arena_new(&job->own, Function), original = *body;
    original.module = job->module;
    job->fn = copy;
    if (stage->generates)
        ir_function_copy(copy, &original, &job->scratch);
    else
        ir_function_pack(copy, &original);
    job_enter(job, copy);
}

static void leave_copy(Job *job) {
    if (job->machine) arena_clear(&job->machine->arena);
    if (job->fn) ir_function_free(job->fn);
    arena_clear(&job->own);
    job->machine = NULL;
    job->fn = NULL;
}

static void run_here(Job *job, const Stage *stage, SymbolId id) {
    Function *body = ir_symbol(job->module, id)->body;
    if (stage->generates)
        enter_copy(job, stage, body);
    else
        job_enter(job, body);
    stage->work(job);
    if (stage->finish) stage->finish(job);
    if (stage->generates) leave_copy(job);
    job->fn = NULL;
}

static void keep_stat(void *user, const char *name, u64 amount) {
    Task *task = user;
    vec_push(&task->job.own, &task->reports, (Report){name, amount, false});
}

static void keep_time(void *user, const char *name, u64 amount) {
    Task *task = user;
    vec_push(&task->job.own, &task->reports, (Report){name, amount, true});
}

static void move_job(Job *job, Module *module) {
    Env *env = module->env;
    job->module = module;
    job->env = job->scratch.env = job->own.env = job->analyses.env = job->lasting.env = env;
    if (job->fn) job->fn->module = module, job->fn->arena.env = env;
    if (job->machine) job->machine->arena.env = env;
}

static void run_task(void *data) {
    Task *task = data;
    enter_copy(&task->job, task->stage, task->body);
    task->stage->work(&task->job);
}

static void take_tasks(void *data) {
    Batch *batch = data;
    const Job *job = batch->job;
    Env env;
    env_init_borrowing(&env, job->env, &batch->lock);
    Module module = *job->module;
    module.env = &env;
    module.arena = arena_make(&env);
    module.types.arena = &module.arena;
    for (int left; (left = atomic_fetch_sub(&batch->untaken, 1)) > 0;) {
        Task *task = &batch->tasks.items[batch->smallest_first[left - 1].value];
        task->options = *job->options;
        task->options.user = task;
        if (task->options.on_stat) task->options.on_stat = keep_stat;
        if (task->options.on_time) task->options.on_time = keep_time;
        task->job = job_for_one_function(job, &task->options);
        move_job(&task->job, &module);
        task->has_succeeded = env_protect(&env, run_task, task);
        move_job(&task->job, job->module);
    }
    env_destroy(&env);
}

static void take_result(Job *job, Task *task) {
    const Options *options = task->job.options = job->options;
    vec_each (report, &task->reports)
        (report->is_time ? options->on_time : options->on_stat)(options->user, report->name, report->amount);
    if (task->stage->finish) task->stage->finish(&task->job);
    if (!task->stage->generates) SWAP(*ir_own_symbol(task->body)->body, *task->job.fn);
}

/* Returns the first symbol that it left. */
static SymbolId run_batch(Job *job, const Stage *stage, SymbolId id, u32 threads) {
    Arena arena = arena_make(job->env);
    Batch batch = {.job = job, .lock = PTHREAD_MUTEX_INITIALIZER};
    for (u64 size = 0; id < job->module->symbols.count && size < (u64)threads * BATCH_SIZE_PER_THREAD; id++) {
        const Function *body = body_for(job, stage, id);
        if (!body) continue;
        vec_push(&arena, &batch.tasks, (Task){.stage = stage, .body = body});
        size += body->insts.count;
    }
    u32 count = batch.tasks.count;
    batch.smallest_first = arena_array(&arena, SortItem, count);
    for (u32 i = 0; i < count; i++) batch.smallest_first[i] = (SortItem){batch.tasks.items[i].body->insts.count, i};
    sort_items(&arena, batch.smallest_first, count);
    atomic_init(&batch.untaken, (int)count);
    run_on_threads(MIN(threads, count), take_tasks, &batch);
    pthread_mutex_destroy(&batch.lock);

    vec_each (task, &batch.tasks) {
        if (task->has_succeeded) take_result(job, task);
        leave_copy(&task->job);
        job_free(&task->job);
        if (!task->has_succeeded) run_here(job, stage, task->body->symbol);
    }
    arena_clear(&arena);
    return id;
}

/* Fuel, remarks and printing are for following one compilation step by step. */
static u32 useful_threads(const Job *job) {
    const Options *options = job->options;
    if (options->threads <= 1 || options->has_fuel || options->on_remark || options->printed_after) return 1;
    return ir_module_size(job->module) < LEAST_PARALLEL_SIZE ? 1 : options->threads;
}

void run_stage(Job *job, const Stage *stage) {
    u32 threads = useful_threads(job), count = job->module->symbols.count;
    for (SymbolId id = 1; id < count;) {
        if (!body_for(job, stage, id)) {
            id++;
            continue;
        }
        job_report_progress(job, stage->name, id - 1, count - 1);
        if (threads > 1)
            id = run_batch(job, stage, id, threads);
        else
            run_here(job, stage, id++);
    }
    job_report_progress(job, stage->name, count - 1, count - 1);
}
