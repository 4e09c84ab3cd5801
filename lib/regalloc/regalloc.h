/* The register allocator of every target that has registers. docs/registers.md explains the method. */
#pragma once

#include "mir/mir.h"

/* Turns `job->machine` from SSA into code over units and slots, as mir/mir.h lays down. */
Changed allocate_registers(Job *job);
