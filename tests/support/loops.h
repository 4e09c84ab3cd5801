/* For the tests of the loop passes: optimizes IR text with the costs of several kinds of machine. */
#pragma once

#include "interp/interp.h"
#include "pass/pass.h"
#include "support/test.h"
#include "target/costs.h"

typedef enum SampleMachine {
    MACHINE_X86,
    MACHINE_POST_INCREMENT, /* an index scaled by the element, post-increments for scalars, vscale immediates */
    MACHINE_BASE_ONLY,      /* no index; one instruction compares and branches */
    MACHINE_COUNT,
} SampleMachine;

const Costs *sample_costs(SampleMachine machine);
Module *read_loops(const char *text);
/* Verifies after every pass. */
Module *optimize_loops(const char *text, const Costs *costs, Options options);
const char *print_loops(Module *module);
