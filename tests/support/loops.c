#include "support/loops.h"

#include "compile/compile.h"
#include "support/text.h"

static const Target *x86_64(void) { return target_for_triple(test_env(), NOWHERE, STR("x86_64-unknown-linux-gnu")); }

static Cost scaled_address(Cpu cpu, const TypeInfo *access, AddressMode mode) {
    (void)cpu;
    i64 element = access->bits / 8;
    if (mode.scale) return !mode.offset.fixed && !mode.offset.scaled && mode.scale == element ? 0 : IMPOSSIBLE;
    return (access->scalable ? !mode.offset.fixed : !mode.offset.scaled && fits_signed(mode.offset.fixed, 9))
               ? 0
               : IMPOSSIBLE;
}

static bool post_increments(Cpu cpu, const TypeInfo *access, Size step) {
    (void)cpu;
    return !access->scalable && !step.scaled && fits_signed(step.fixed, 9);
}

static bool adds_scaled(Cpu cpu, Size amount) {
    (void)cpu;
    return !amount.fixed || (!amount.scaled && fits_signed(amount.fixed, 12));
}

static Cost base_address(Cpu cpu, const TypeInfo *access, AddressMode mode) {
    (void)cpu;
    return !mode.scale && !mode.offset.scaled && fits_signed(mode.offset.fixed, access->scalable ? 1 : 12) ? 0
                                                                                                           : IMPOSSIBLE;
}

const Costs *sample_costs(SampleMachine machine) {
    Costs *costs = arena_copy(test_arena(), x86_64()->costs, sizeof(Costs));
    costs->vectors = (VectorCosts){0};
    if (machine == MACHINE_POST_INCREMENT) {
        costs->address = scaled_address;
        costs->post_increments = post_increments;
        costs->adds_immediate = adds_scaled;
    } else if (machine == MACHINE_BASE_ONLY) {
        costs->address = base_address;
        costs->compare = 0;
    }
    return costs;
}

Module *read_loops(const char *text) { return module_from(str_from(text)); }

Module *optimize_loops(const char *text, const Costs *costs, Options options) {
    Module *module = read_loops(text);
    Target target = *x86_64();
    target.costs = costs;
    options.verified_after = UINT64_MAX;
    Job job;
    job_init(&job, module, &target, &options);
    compile_optimize(&job);
    job_free(&job);
    return module;
}

const char *print_loops(Module *module) { return text_of(module).data; }
