/* Made-up targets, with a table of what is legal and no back end, that between them take every path of the legalizer.
 */
#pragma once

#include "target/target.h"

typedef enum MachineId {
    MACHINE_BARE,       /* scalars only; expands all that it can */
    MACHINE_BARE_BIG,   /* big-endian; widens all that it can, and passes wide values by reference */
    MACHINE_SPARSE,     /* 16-byte vectors with few instructions */
    MACHINE_SPARSE_BIG, /* the same, big-endian */
    MACHINE_RICH,       /* vectors of 8, 16 and 32 bytes with every instruction */
    MACHINE_RICH_BIG,   /* 16 bytes, big-endian, with casts only by a factor of two */
    MACHINE_PREDICATES, /* vectors of 1 to 32 bytes, and predicate registers */
    MACHINE_SPARSE_PREDICATES,
    MACHINE_COUNT,
} MachineId;

const Target *machine(MachineId id);
