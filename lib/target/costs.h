/* What ivopts, unrolling, if-conversion and the vectorizer ask of a target. */
#pragma once

#include "target/target.h"

/* In sixteenths of a simple instruction, so that a preference can weigh less than one. */
typedef u32 Cost;
enum { INSTRUCTION_COST = 16, IMPOSSIBLE = 1 << 20 };

/* base + scale * index + offset, where the base is always there and a scale of 0 means no index. */
typedef struct AddressMode {
    i64 scale;
    Size offset;
} AddressMode;

/* What the vectorizer cannot learn from the target's `Legality`. All zero where it is not to run. */
typedef struct VectorCosts {
    u8 registers;
    u8 max_interleave;       /* the most registers that one value may fill */
    u8 scalable_bytes;       /* of a register per vscale, on the CPUs that have scalable vectors */
    bool has_active_length;  /* a partial iteration sets a length rather than a mask */
    bool adds_product_pairs; /* one instruction multiplies 16-bit lanes and adds neighbours into 32 bits */
    /* Of picking any lanes of this width from two registers. Null if that is one instruction. */
    Cost (*shuffle)(Cpu cpu, u32 bits);
} VectorCosts;

struct Costs {
    /* What the mode adds to a load or a store of this type, or IMPOSSIBLE. A bare base adds nothing. */
    Cost (*address)(Cpu cpu, const TypeInfo *access, AddressMode mode);
    /* Whether such an access through a bare base can then add `step` to it. Null if none can. */
    bool (*post_increments)(Cpu cpu, const TypeInfo *access, Size step);
    /* Whether the operand needs no register. */
    bool (*adds_immediate)(Cpu cpu, Size amount);
    bool (*compares_immediate)(Cpu cpu, i64 value);
    /* The largest n for which x + (y << n) is one instruction. */
    u32 (*max_add_shift)(Cpu cpu);

    /* An address takes a 32-bit index for nothing, and wider counters cost registers, so loops keep their own. */
    bool indexes_with_32_bits;

    /* What the test adds to a conditional branch; 0 where one instruction compares and branches. */
    Cost compare;
    /* The same for whether the result of the add just before it is zero; 0 where the add sets flags. */
    Cost zero_test;
    bool branches_on_count; /* one instruction subtracts 1 and branches unless that gives zero */
    Cost multiply;
    Cost sign_extend, zero_extend; /* from i32 to i64, of a value that was just computed */
    Cost truncate;                 /* from i64 to i32, for a use that looks at the whole register */
    Cost select;                   /* between two integers, given the comparison */
    Cost mispredicted_branch;

    u8 integer_registers, float_registers; /* that the allocator may hand out */
    u8 preserved_integer_registers;        /* those of them that survive a call */
    Cost spill;                            /* in each iteration, of a value that finds no register */

    /* Work before or after a loop is divided by its trip count, or by this when the count is not a constant. */
    u8 assumed_trips;
    /* The percentage of that share which a use after the loop is charged. */
    u16 outside_use_percent;

    u16 full_unroll_size;   /* the most instructions that a loop may become when it is unrolled completely */
    u8 partial_unroll_size; /* the same for one that stays a loop; 0 leaves those alone */
    u8 max_unroll_factor;   /* a power of two */

    VectorCosts vectors;
    u8 issue_width; /* instructions that every CPU runs in a cycle, out of order; 0 if some run in order */
};
