/* The registers and the optional facilities of z/Architecture, from z13 on. */
#pragma once

#include "target/target.h"

/* Units are ordered so that each pair is two in a row, and so that the saved registers which the allocator takes
 * first are those nearest to R15, which keeps the range that `stmg` stores short. */
/* clang-format off */
enum {
    R0, R1, R2, R3, R4, R5, R12, R13, R10, R11, R8, R9, R6, R7, R14, R15,
    F0, F2, F1, F3, F4, F6, F5, F7, F8, F10, F9, F11, F12, F14, F13, F15,
    V16, V24 = V16 + 8, UNIT_COUNT = V16 + 16,
};
/* clang-format on */

#define UNITS(first, last) (((u64)2 << (last)) - ((u64)1 << (first)))

/* The number of a unit in its bank. */
extern const u8 s390_numbers[UNIT_COUNT];

enum { CLASS_GPR, CLASS_GPR_PAIR, CLASS_FPR, CLASS_FPR_PAIR, CLASS_VECTOR };
enum { CLOBBERS_CALL = 1 };

enum {
    HAS_FLOAT_VECTORS = 1 << 0, /* vector enhancements 1, of z14 */
    HAS_MISCELLANEOUS_2 = 1 << 1,
    HAS_MISCELLANEOUS_3 = 1 << 2,
    HAS_FLOAT_CONVERSIONS = 1 << 3, /* vector enhancements 2, of z15 */
    HAS_OTHER_ABI = 1 << 4,
};

enum { WORD = 8, VECTOR_BYTES = 16, SAVE_AREA = 160 /* what a caller provides below its stack arguments */ };

enum { BLOCK_BYTES = 256 }; /* the most that one instruction copies or clears */

Cpu s390_find_cpu(Env *env, Place place, CpuName name);
CpuName s390_host_cpu(Arena *arena);

/* legality.c */
Action s390_action(Cpu cpu, const Function *fn, const Inst *inst);
u32 s390_vector_sizes(Cpu cpu, Type element);
/* The instruction that does `op` to each lane, or 0. */
u32 s390_lanewise_op(Cpu cpu, Op op, u32 lane_bits);
