/* A target's registers. Its units are numbered from 0 across all its banks; a value takes consecutive ones. */
#pragma once

#include "base/base.h"

typedef u16 Unit;
enum { MAX_UNITS = 256, NO_UNIT = 0xffff };

typedef struct UnitSet {
    u64 words[MAX_UNITS / 64];
} UnitSet;

/* A bank of up to 64 units lies within one word of a UnitSet; a larger one starts at unit 0. */
typedef struct Bank {
    Unit first, count;
} Bank;

typedef struct RegClass {
    u8 bank;
    u8 width;       /* in units */
    UnitSet starts; /* where a value may begin; all else being equal, the allocator prefers caller-saved, then low */
    Size spill_size;
    u8 spill_align_log2;
    bool fills_unit; /* needs more of a unit than survives `Clobbers.upper` */
} RegClass;

typedef struct Clobbers {
    UnitSet whole;
    UnitSet upper; /* only the low 64 bits survive */
} Clobbers;

typedef struct Registers {
    const Bank *banks;
    const RegClass *classes;
    const Clobbers *clobbers; /* by `MInst.clobbers`; number 0 is empty */
    u8 bank_count, class_count;
} Registers;
