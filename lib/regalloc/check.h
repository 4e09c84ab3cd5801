/* Proves that allocated code gives every instruction the values that it had in SSA. It shares no reasoning with the
 * allocator. */
#pragma once

#include "mir/mir.h"

typedef struct Original Original;

/* Notes what `job->machine` means, before allocation. */
const Original *check_remember(Job *job);
/* Fails with STATUS_INTERNAL, naming the function, the block and the instruction. */
void check_allocation(Job *job, const Original *original);
