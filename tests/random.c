/* Random programs must give the interpreter's answers after optimization, and when compiled in every way.
 *
 * `FIRST_SEED=1000 SEEDS=5000 build/tests/test-random` tries others. A program that fails is left in the build
 * directory as seed-N.ll, and the message has the options that make `codegen --run` fail on it. */
#include "analysis/verify.h"
#include "compile/compile.h"
#include "interp/interp.h"
#include "jit/jit.h"
#include "mir/backend.h"
#include "support/generator.h"
#include "support/test.h"
#include "text/read.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_SEEDS = 96, STEP_LIMIT = 20000000, SECONDS_PER_PROGRAM = 60 };

static u64 setting(const char *name, u64 otherwise) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

typedef struct Trial {
    Str program;
    Options options;
    bool is_optimized, is_compiled;
    u64 answer, fuel_used;
} Trial;

static Layout host_layout(void *user, Str triple, Place place) {
    (void)user, (void)triple, (void)place;
    return target_of_host()->layout;
}

/* The same calls as in the program's `main`. */
static u64 ask(u64 (*compiled)(u64, u64), Interp *interp, SymbolId function) {
    u64 answer = 0;
    for (u32 round = 0; round < 3; round++) {
        u64 x = round == 0 ? 1 : round == 1 ? answer : 0, y = round == 0 ? (u64)-2 : round == 1 ? 7 : answer;
        if (compiled)
            answer = compiled(x, y);
        else if (!interp_call(interp, function, (const void *[]){&x, &y}, &answer))
            env_fail(test_env(), STATUS_INVALID, NOWHERE, "the answer is poison");
    }
    return answer;
}

static void run_trial(void *data) {
    Trial *trial = data;
    Arena *arena = test_arena();
    const Target *target = target_of_host();
    Module *module = arena_new(arena, Module);
    ir_module_init(module, test_env(), STR("program"), target->layout);
    text_read_module(module, trial->program, host_layout, NULL);
    verify_module(module, arena);
    Job job;
    job_init(&job, module, target, &trial->options);
    if (trial->is_optimized) compile_optimize(&job);
    if (trial->is_compiled) {
        Image *image = compile_generate(&job, arena, IMAGE_FOR_JIT);
        JitModule *code = jit_load(jit_create(test_env(), target->backend->machine), image);
        trial->answer = ask((u64 (*)(u64, u64))jit_module_find(code, STR("test")), NULL, 0);
    } else {
        Interp *interp = interp_new(arena, module, &(InterpOptions){jit_find_in_process, STEP_LIMIT, 1});
        trial->answer = ask(NULL, interp, ir_find_symbol(module, STR("test")));
        interp_free(interp);
    }
    trial->fuel_used = job.fuel_used;
    job_free(&job);
}

static bool gives(Trial *trial, u64 expected) {
    return env_protect(test_env(), run_trial, trial) && trial->answer == expected;
}

/* The least fuel at which the answer is wrong, given that it is right with none. */
static u64 bisect(Trial trial, u64 expected) {
    u64 good = 0, bad = trial.fuel_used ? trial.fuel_used : UINT32_MAX;
    trial.options.has_fuel = true;
    while (bad - good > 1) {
        trial.options.fuel = good + (bad - good) / 2;
        *(gives(&trial, expected) ? &good : &bad) = trial.options.fuel;
    }
    return bad;
}

static const Trial *current;
static u64 current_seed;

/* NOLINTBEGIN(bugprone-signal-handler): the test ends here, so a best effort at a report will do. */
static _Noreturn void report(const char *fault) {
    const char *path = test_format(BUILD_DIR "/seed-%" PRIu64 ".ll", current_seed);
    FILE *file = fopen(path, "w");
    if (file) (void)fputs(current->program.data, file), (void)fclose(file);
    const Options *options = &current->options;
    test_fail(__FILE__, __LINE__, "%s %s -O%u%s%s: %s", path, current->is_compiled ? "--run" : "--interpret",
              options->level, options->few_registers ? " --stress-registers" : "",
              options->cpu.cpu.length ? " --cpu=native" : "", fault);
}

static void report_signal(int number) { report(strsignal(number)); }
/* NOLINTEND(bugprone-signal-handler) */

static void expect_answer(Trial *trial, u64 expected) {
    if (!env_protect(test_env(), run_trial, trial)) report(test_env()->failure.message);
    if (trial->answer == expected) return;
    if (trial->is_compiled) report("wrong answer");
    report(test_format("wrong answer from --fuel=%" PRIu64 " on", bisect(*trial, expected)));
}

TEST_EACH(programs_keep_their_meaning, setting("SEEDS", DEFAULT_SEEDS)) {
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGALRM};
    current_seed = setting("FIRST_SEED", 0) + (u64)row;
    Trial trial = {.program = generate_program(test_arena(), current_seed)};
    current = &trial;
    for (u32 i = 0; i < COUNT_OF(signals); i++) (void)signal(signals[i], report_signal);
    alarm(SECONDS_PER_PROGRAM);
    if (!env_protect(test_env(), run_trial, &trial)) report(test_env()->failure.message);
    u64 expected = trial.answer;

    trial.is_optimized = true;
    trial.options = (Options){.level = 2, .verified_after = UINT64_MAX, .check_registers = true};
    expect_answer(&trial, expected);
    trial.is_compiled = true;
    trial.options.verified_after = 0;
    for (u32 way = 0; way < 6; way++) {
        trial.options.level = (u8)(way / 2);
        trial.options.few_registers = way % 2;
        trial.options.cpu =
            test_random(&(u64){current_seed + way}) % 2 ? target_of_host()->host_cpu(test_arena()) : (CpuName){0};
        expect_answer(&trial, expected);
    }
}

/* The program breaks the promise of `nsw`, and freezes the poison, so exactly one rewrite changes its answer. */
TEST(fuel_bisects_to_one_rewrite) {
    Trial trial = {.is_optimized = true, .options.level = 2};
    trial.program = STR("define i64 @test(i64 %x, i64 %y) {\n"
                        "  %a = add i64 %x, 0\n"
                        "  %b = mul i64 %a, 1\n"
                        "  %c = or i64 %b, 1\n"
                        "  %d = add nsw i64 %c, 9223372036854775807\n"
                        "  %e = icmp sgt i64 %d, %c\n"
                        "  %f = freeze i1 %e\n"
                        "  %g = zext i1 %f to i64\n"
                        "  %h = xor i64 %g, 0\n"
                        "  ret i64 %h\n"
                        "}\n");
    ck_assert(gives(&trial, 1));
    u64 all = trial.fuel_used, culprit = bisect(trial, 0);
    ck_assert_uint_gt(culprit, 2);
    ck_assert_uint_lt(culprit, all);
    trial.options.has_fuel = true;
    for (trial.options.fuel = 0; trial.options.fuel <= all; trial.options.fuel++)
        ck_assert(gives(&trial, trial.options.fuel >= culprit));
}
