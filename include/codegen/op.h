/* The operations. Each has the meaning of the LLVM instruction or intrinsic of its name, poison included, and works
 * lane by lane on vectors. A comment lists the operands in parentheses. New ones are added at the end. */
#ifndef CODEGEN_OP_H
#define CODEGEN_OP_H

typedef enum cg_op {
    /* Not operations: cg_value_op gives these, and calls of their own make them. */
    CG_OP_NONE = 0, /* after an error */
    CG_OP_PARAM = 1,
    CG_OP_CONSTANT = 2,
    CG_OP_POISON = 3,
    CG_OP_UNDEF = 4,
    CG_OP_ADDRESS = 5, /* of a symbol */
    CG_OP_SLOT = 6,
    CG_OP_PHI = 7,
    CG_OP_SHUFFLE = 8,
    CG_OP_CALL = 9,
    CG_OP_JUMP = 10,
    CG_OP_BRANCH = 11,
    CG_OP_SWITCH = 12,
    CG_OP_RETURN = 13,
    CG_OP_UNREACHABLE = 14,

    /* (x, y), integers of one type. Arithmetic wraps. Dividing by zero, or the least value by -1, is undefined; a shift
     * by the width or more gives poison. */
    CG_OP_ADD = 15,
    CG_OP_SUB = 16,
    CG_OP_MUL = 17,
    CG_OP_UDIV = 18,
    CG_OP_SDIV = 19,
    CG_OP_UREM = 20,
    CG_OP_SREM = 21,
    CG_OP_AND = 22,
    CG_OP_OR = 23,
    CG_OP_XOR = 24,
    CG_OP_SHL = 25,
    CG_OP_LSHR = 26,
    CG_OP_ASHR = 27,
    CG_OP_UMULH = 28, /* the high half of the double-width product */
    CG_OP_SMULH = 29,
    CG_OP_UMIN = 30,
    CG_OP_UMAX = 31,
    CG_OP_SMIN = 32,
    CG_OP_SMAX = 33,
    CG_OP_UADD_SAT = 34, /* saturating */
    CG_OP_SADD_SAT = 35,
    CG_OP_USUB_SAT = 36,
    CG_OP_SSUB_SAT = 37,

    /* (x, y), integers of one type: an i1 that says whether the operation would overflow. */
    CG_OP_UADD_OVERFLOWS = 38,
    CG_OP_SADD_OVERFLOWS = 39,
    CG_OP_USUB_OVERFLOWS = 40,
    CG_OP_SSUB_OVERFLOWS = 41,
    CG_OP_UMUL_OVERFLOWS = 42,
    CG_OP_SMUL_OVERFLOWS = 43,

    /* (high, low, count): funnel shifts, which are rotations when the first two are the same. */
    CG_OP_FSHL = 44,
    CG_OP_FSHR = 45,

    /* (x), an integer. */
    CG_OP_ABS = 46,
    CG_OP_CTPOP = 47,
    CG_OP_CTLZ = 48,
    CG_OP_CTTZ = 49,
    CG_OP_BSWAP = 50,
    CG_OP_BITREVERSE = 51,

    /* (x, y), floats of one type. */
    CG_OP_FADD = 52,
    CG_OP_FSUB = 53,
    CG_OP_FMUL = 54,
    CG_OP_FDIV = 55,
    CG_OP_FREM = 56,
    CG_OP_COPYSIGN = 57,
    CG_OP_MINNUM = 58, /* C's fmin: a NaN loses */
    CG_OP_MAXNUM = 59,
    CG_OP_MINIMUM = 60, /* a NaN wins, and -0 is less than 0 */
    CG_OP_MAXIMUM = 61,
    CG_OP_POW = 62,
    CG_OP_ATAN2 = 63,

    /* (x, y, z): x * y + z, rounded once. */
    CG_OP_FMA = 64,

    /* (x), a float. From CG_OP_FABS on, each is the C function of its name. */
    CG_OP_FNEG = 65,
    CG_OP_FABS = 66,
    CG_OP_SQRT = 67,
    CG_OP_FLOOR = 68,
    CG_OP_CEIL = 69,
    CG_OP_FTRUNC = 70, /* C's trunc */
    CG_OP_RINT = 71,
    CG_OP_NEARBYINT = 72,
    CG_OP_ROUND = 73,
    CG_OP_ROUNDEVEN = 74,
    CG_OP_SIN = 75,
    CG_OP_COS = 76,
    CG_OP_TAN = 77,
    CG_OP_ASIN = 78,
    CG_OP_ACOS = 79,
    CG_OP_ATAN = 80,
    CG_OP_SINH = 81,
    CG_OP_COSH = 82,
    CG_OP_TANH = 83,
    CG_OP_EXP = 84,
    CG_OP_EXP2 = 85,
    CG_OP_EXP10 = 86,
    CG_OP_LOG = 87,
    CG_OP_LOG2 = 88,
    CG_OP_LOG10 = 89,

    /* (x, y), integers or pointers of one type, compared as unsigned or signed: an i1. */
    CG_OP_EQ = 90,
    CG_OP_NE = 91,
    CG_OP_ULT = 92,
    CG_OP_ULE = 93,
    CG_OP_UGT = 94,
    CG_OP_UGE = 95,
    CG_OP_SLT = 96,
    CG_OP_SLE = 97,
    CG_OP_SGT = 98,
    CG_OP_SGE = 99,

    /* (x, y), floats of one type: an i1. A NaN makes the ordered ones (FO) false and the unordered (FU) true. */
    CG_OP_FOEQ = 100, /* C's == */
    CG_OP_FONE = 101,
    CG_OP_FOLT = 102,
    CG_OP_FOLE = 103,
    CG_OP_FOGT = 104,
    CG_OP_FOGE = 105,
    CG_OP_FORD = 106, /* neither is a NaN */
    CG_OP_FUEQ = 107,
    CG_OP_FUNE = 108, /* C's != */
    CG_OP_FULT = 109,
    CG_OP_FULE = 110,
    CG_OP_FUGT = 111,
    CG_OP_FUGE = 112,
    CG_OP_FUNO = 113,
    CG_OP_FFALSE = 114,
    CG_OP_FTRUE = 115,
    CG_OP_IS_CLASS = 116, /* (x); the immediate is the mask of classes of llvm.is.fpclass */

    /* (x), converted to the type that is given. */
    CG_OP_TRUNC = 117,
    CG_OP_ZEXT = 118,
    CG_OP_SEXT = 119,
    CG_OP_FPTRUNC = 120,
    CG_OP_FPEXT = 121,
    CG_OP_FPTOUI = 122, /* poison when out of range */
    CG_OP_FPTOSI = 123,
    CG_OP_FPTOUI_SAT = 124, /* clamped, and 0 for a NaN */
    CG_OP_FPTOSI_SAT = 125,
    CG_OP_UITOFP = 126,
    CG_OP_SITOFP = 127,
    CG_OP_PTRTOINT = 128, /* to i64 */
    CG_OP_INTTOPTR = 129, /* from i64 */
    CG_OP_BITCAST = 130,
    CG_OP_SPACE_CAST = 131, /* to a pointer of another address space */

    /* Values of any type. */
    CG_OP_SELECT = 132,  /* (condition, if true, if false) */
    CG_OP_FREEZE = 133,  /* (x): x, or any one value if it is poison */
    CG_OP_OPAQUE = 134,  /* (x): x, hidden from the optimizer */
    CG_OP_EXTRACT = 135, /* (aggregate); the immediate is the member's index */
    CG_OP_INSERT = 136,  /* (aggregate, member); likewise */

    /* Vectors. */
    CG_OP_SPLAT = 137,        /* (scalar), in each lane of the given type */
    CG_OP_EXTRACT_LANE = 138, /* (vector, i64 lane) */
    CG_OP_INSERT_LANE = 139,  /* (vector, element, i64 lane) */
    CG_OP_VSCALE = 140,       /* (), as the given integer type */
    CG_OP_STEP_VECTOR = 141,  /* (): 0, 1, 2 and so on, in the given type */
    CG_OP_LANE_MASK = 142,    /* (base, limit): lane i of the given type is base + i < limit, unsigned */

    /* (vector): its lanes combined, in any order. */
    CG_OP_REDUCE_ADD = 143,
    CG_OP_REDUCE_MUL = 144,
    CG_OP_REDUCE_AND = 145,
    CG_OP_REDUCE_OR = 146,
    CG_OP_REDUCE_XOR = 147,
    CG_OP_REDUCE_UMIN = 148,
    CG_OP_REDUCE_UMAX = 149,
    CG_OP_REDUCE_SMIN = 150,
    CG_OP_REDUCE_SMAX = 151,
    CG_OP_REDUCE_FADD = 152,
    CG_OP_REDUCE_FMUL = 153,
    CG_OP_REDUCE_MINNUM = 154,
    CG_OP_REDUCE_MAXNUM = 155,
    CG_OP_REDUCE_MINIMUM = 156,
    CG_OP_REDUCE_MAXIMUM = 157,

    /* (start, vector): combined from the first lane to the last. */
    CG_OP_REDUCE_FADD_IN_ORDER = 158,
    CG_OP_REDUCE_FMUL_IN_ORDER = 159,

    /* Memory. An access starts with the alignment of its type, or of a gather's element; a copy or a fill with 1. */
    CG_OP_PTRADD = 160,       /* (pointer, i64 bytes) */
    CG_OP_LOAD = 161,         /* (pointer), as the given type */
    CG_OP_STORE = 162,        /* (pointer, value) */
    CG_OP_MASKED_LOAD = 163,  /* (pointer, mask, the other lanes) */
    CG_OP_MASKED_STORE = 164, /* (pointer, vector, mask) */
    CG_OP_GATHER = 165,       /* (pointers, mask, the other lanes) */
    CG_OP_SCATTER = 166,      /* (pointers, vector, mask) */
    CG_OP_MEMCPY = 167,       /* (to, from, i64 bytes) */
    CG_OP_MEMMOVE = 168,
    CG_OP_MEMSET = 169,   /* (to, i8, i64 bytes) */
    CG_OP_PREFETCH = 170, /* (pointer); the immediate is a locality from 0 to 3, plus 4 if for writing */

    /* (pointer, value): updates memory atomically, and gives the old value. These and the next two start as
     * CG_ORDERING_SEQ_CST. */
    CG_OP_ATOMIC_XCHG = 171,
    CG_OP_ATOMIC_ADD = 172,
    CG_OP_ATOMIC_SUB = 173,
    CG_OP_ATOMIC_AND = 174,
    CG_OP_ATOMIC_NAND = 175,
    CG_OP_ATOMIC_OR = 176,
    CG_OP_ATOMIC_XOR = 177,
    CG_OP_ATOMIC_SMAX = 178,
    CG_OP_ATOMIC_SMIN = 179,
    CG_OP_ATOMIC_UMAX = 180,
    CG_OP_ATOMIC_UMIN = 181,
    CG_OP_ATOMIC_FADD = 182,
    CG_OP_ATOMIC_FSUB = 183,
    CG_OP_ATOMIC_FMAX = 184,
    CG_OP_ATOMIC_FMIN = 185,
    CG_OP_CMPXCHG = 186, /* (pointer, expected, new): the old value; it never fails spuriously */
    CG_OP_FENCE = 187,   /* () */

    /* The stack and the machine. */
    CG_OP_ALLOCA = 188,         /* (i64 bytes): new stack memory each time, aligned to 16 at first */
    CG_OP_STACK_SAVE = 189,     /* () */
    CG_OP_STACK_RESTORE = 190,  /* (what was saved): frees the allocas since then */
    CG_OP_VA_START = 191,       /* (pointer to a va_list) */
    CG_OP_FRAME_ADDRESS = 192,  /* (); the immediate counts frames outwards */
    CG_OP_RETURN_ADDRESS = 193, /* (); likewise */
    CG_OP_TRAP = 194,           /* () */
    CG_OP_DEBUG_TRAP = 195,     /* () */

    /* GPU only. (): an i32 that places this thread in its block, its block in the grid, or it in its warp of 32. */
    CG_OP_GPU_THREAD_X = 196,
    CG_OP_GPU_THREAD_Y = 197,
    CG_OP_GPU_THREAD_Z = 198,
    CG_OP_GPU_BLOCK_X = 199,
    CG_OP_GPU_BLOCK_Y = 200,
    CG_OP_GPU_BLOCK_Z = 201,
    CG_OP_GPU_BLOCK_SIZE_X = 202,
    CG_OP_GPU_BLOCK_SIZE_Y = 203,
    CG_OP_GPU_BLOCK_SIZE_Z = 204,
    CG_OP_GPU_GRID_SIZE_X = 205,
    CG_OP_GPU_GRID_SIZE_Y = 206,
    CG_OP_GPU_GRID_SIZE_Z = 207,
    CG_OP_GPU_LANE = 208,

    /* GPU only, and convergent. A mask is an i32 with a bit for each lane that takes part; all of those must arrive. */
    CG_OP_GPU_BARRIER = 209,       /* (): waits for the whole block, and orders its memory accesses */
    CG_OP_GPU_BARRIER_COUNT = 210, /* (i1): the same, and the i32 number of threads in which it is true */
    CG_OP_GPU_WARP_BARRIER = 211,  /* (mask): a barrier for those lanes */
    CG_OP_GPU_SHUFFLE_INDEX = 212, /* (mask, i32 or float, i32 n): the value in lane n, modulo 32 */
    CG_OP_GPU_SHUFFLE_UP = 213,    /* that in this lane - n, or its own if there is none */
    CG_OP_GPU_SHUFFLE_DOWN = 214,  /* this lane + n */
    CG_OP_GPU_SHUFFLE_XOR = 215,   /* this lane ^ n */
    CG_OP_GPU_BALLOT = 216,        /* (mask, i1): the mask of the lanes in which it is true */
    CG_OP_GPU_ACTIVE_LANES = 217,  /* (): the mask of the lanes that are here now */

    /* Exceptions; see cg_build_invoke. The first two have calls of their own. */
    CG_OP_INVOKE = 218,
    CG_OP_LANDING_PAD = 219, /* the immediate says whether it is a cleanup */
    CG_OP_SELECTOR = 220,    /* (the landing pad right before it): an i32 that says which clause matched; 0 for none */
    CG_OP_TYPE_ID = 221,     /* (a symbol's address, or null): the selector of a clause that catches this type */
    CG_OP_RESUME = 222,      /* (exception, selector): goes on unwinding; end the block with cg_build_unreachable */

    /* Rearranging vectors, scalable or not. "Fields" are a struct of 2 to 8 vectors of one type. */
    CG_OP_SUBVECTOR = 223,    /* (vector), cut into parts of the given type; the immediate says which */
    CG_OP_CONCAT = 224,       /* (x, y): the given type, which is twice as long */
    CG_OP_SPLICE = 225,       /* (x, y, i64 n): the lanes of both from n on; n is at most the number of x's */
    CG_OP_REVERSE = 226,      /* (vector) */
    CG_OP_INTERLEAVE = 227,   /* (fields): a vector of the given type, with lane 0 of each, then lane 1, and so on */
    CG_OP_DEINTERLEAVE = 228, /* (vector): the reverse, as the given fields */

    /* Records in memory: lane i of field f is element f at pointer + i * stride. Lanes that the mask leaves out touch
     * no memory, and are loaded as poison. */
    CG_OP_LOAD_FIELDS = 229, /* (pointer, mask, i64 stride): the given fields, or one vector */
    CG_OP_STORE_FIELDS = 230 /* (pointer, mask, i64 stride, 1 to 8 vectors); records of several must not overlap */
} cg_op;

/* These combine with `|`. All but the last are promises, and an instruction that breaks one gives poison. */
typedef enum cg_flag {
    CG_FLAG_NSW = 0x1,          /* no signed wrap: add, sub, mul, shl, trunc, abs */
    CG_FLAG_NUW = 0x2,          /* no unsigned wrap: add, sub, mul, shl, trunc, ptradd */
    CG_FLAG_EXACT = 0x4,        /* no remainder: divisions and right shifts */
    CG_FLAG_DISJOINT = 0x8,     /* no bit in both operands: or */
    CG_FLAG_NONNEGATIVE = 0x10, /* zext, uitofp */
    CG_FLAG_SAME_SIGN = 0x20,   /* integer compares */
    CG_FLAG_INBOUNDS = 0x40,    /* stays within its object: ptradd */
    CG_FLAG_NONZERO = 0x80,     /* ctlz, cttz */
    CG_FLAG_NO_NAN = 0x100,     /* from here on, LLVM's fast-math flags */
    CG_FLAG_NO_INF = 0x200,
    CG_FLAG_NO_SIGNED_ZERO = 0x400,
    CG_FLAG_RECIPROCAL = 0x800,
    CG_FLAG_CONTRACT = 0x1000,
    CG_FLAG_APPROXIMATE = 0x2000,
    CG_FLAG_REASSOCIATE = 0x4000,
    CG_FLAG_VOLATILE = 0x8000 /* loads, stores, copies, fills and atomics */
} cg_flag;

/* These combine with `|`. None changes what a loop computes. */
typedef enum cg_loop_hint {
    CG_LOOP_VECTORIZE = 0x1, /* wherever that is right, even if it looks slower */
    CG_LOOP_NO_VECTORIZE = 0x2,
    CG_LOOP_NO_UNROLL = 0x4
} cg_loop_hint;

/* As in C11. */
typedef enum cg_ordering {
    CG_ORDERING_NONE = 0, /* not atomic */
    CG_ORDERING_RELAXED = 1,
    CG_ORDERING_ACQUIRE = 2,
    CG_ORDERING_RELEASE = 3,
    CG_ORDERING_ACQ_REL = 4,
    CG_ORDERING_SEQ_CST = 5
} cg_ordering;

/* Whom an atomic operation synchronizes with. */
typedef enum cg_scope {
    CG_SCOPE_SYSTEM = 0,
    CG_SCOPE_THREAD = 1, /* signal handlers only; such a fence is a compiler barrier */
    CG_SCOPE_BLOCK = 2,  /* of a GPU's threads; on a CPU these two are CG_SCOPE_SYSTEM */
    CG_SCOPE_DEVICE = 3
} cg_scope;

/* The address spaces of a GPU. A generic pointer may point into any of the others. */
typedef enum cg_space {
    CG_SPACE_GENERIC = 0,
    CG_SPACE_GLOBAL = 1,
    CG_SPACE_SHARED = 3,   /* one copy for each block */
    CG_SPACE_CONSTANT = 4, /* only the host writes it */
    CG_SPACE_LOCAL = 5     /* one copy for each thread */
} cg_space;

typedef enum cg_tail {
    CG_TAIL_UNKNOWN = 0,
    CG_TAIL_ALLOWED = 1,  /* a promise that the callee does not touch the caller's stack */
    CG_TAIL_REQUIRED = 2, /* the same, and an error if the call cannot become a jump */
    CG_TAIL_NEVER = 3
} cg_tail;

#endif
