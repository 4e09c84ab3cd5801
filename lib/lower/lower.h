/* Rewrites a function into what its target's selector takes. docs/legalization.md says what that is. */
#pragma once

#include "pass/pass.h"

/* Leaves OP_INVOKE, OP_LANDING_PAD and OP_SELECTOR, and starts `Job.caught_types`. It runs before legalization. */
Changed lower_exceptions(Job *job);

/* Leaves only legal types and instructions. A function whose signature changes is replaced by a copy. */
Changed legalize(Job *job);

/* Leaves OP_SWITCH only as a jump table with no default: its i64 operand is in range, case i has value i, and every
 * successor has a case. Needs legal IR, and legalizes what it adds. */
Changed lower_switches(Job *job);
