/* The instructions. Each has LLVM's meaning, poison included, and works lane by lane on vectors.
 * A comment lists the operands, then after a semicolon the other fields of `Inst` that matter. */
#pragma once

#include "ir/gpu.h"

enum {
    IS_FLOATING = 1 << 0,   /* in no block, and usable anywhere in its function */
    IS_TERMINATOR = 1 << 1, /* last in its block, whose successors are its targets */
    IS_PINNED = 1 << 2,     /* its value depends on where it stands */
    COMMUTES = 1 << 3,
    MAY_TRAP = 1 << 4, /* must not run where it would not have */
    READS = 1 << 5,
    WRITES = 1 << 6,
    HAS_EFFECT = 1 << 7, /* stays even when unused */
    HAS_WORDS = 1 << 8,  /* see `ir_words` */
    /* Threads of a GPU do it together. It must not be copied, merged or moved so that other threads would meet. */
    IS_CONVERGENT = 1 << 9,

    LOADS = READS | MAY_TRAP,
    STORES = WRITES | MAY_TRAP | HAS_EFFECT,
    ORDERS = LOADS | STORES, /* no access to visible memory moves across it */
    MEETS = IS_CONVERGENT | IS_PINNED | HAS_EFFECT,
    ENDS = IS_TERMINATOR | HAS_EFFECT,
};

enum { MANY = 255 }; /* operands */

/* clang-format off */
#define IR_OPCODES(X) \
    X(NONE,           "none",           0, 0)                       /* a removed instruction */ \
    X(FORWARD,        "forward",        0, 0)                       /* replaced by args[0] */ \
    X(PARAM,          "param",          0, IS_FLOATING)             /* ; index */ \
    X(CONST,          "const",          0, IS_FLOATING)             /* ; ir_const_bits, the same in each lane; 0 for an aggregate */ \
    X(WIDE,           "wide",           0, IS_FLOATING | HAS_WORDS) /* ; any other constant: lane by lane, low word first */ \
    X(POISON,         "poison",         0, IS_FLOATING) \
    X(UNDEF,          "undef",          0, IS_FLOATING)             /* any bits, but not poison */ \
    X(SYMBOL,         "symbol",         0, IS_FLOATING)             /* ; symbol */ \
    X(SLOT,           "slot",           0, IS_FLOATING)             /* a static alloca; ir_slot_size, align_log2 */ \
    X(PHI,            "phi",         MANY, IS_PINNED)               /* one per predecessor, in their order */ \
    X(ADD,            "add",            2, COMMUTES) \
    X(SUB,            "sub",            2, 0) \
    X(MUL,            "mul",            2, COMMUTES) \
    X(UDIV,           "udiv",           2, MAY_TRAP) \
    X(SDIV,           "sdiv",           2, MAY_TRAP) \
    X(UREM,           "urem",           2, MAY_TRAP) \
    X(SREM,           "srem",           2, MAY_TRAP) \
    X(AND,            "and",            2, COMMUTES) \
    X(OR,             "or",             2, COMMUTES) \
    X(XOR,            "xor",            2, COMMUTES) \
    X(SHL,            "shl",            2, 0) \
    X(LSHR,           "lshr",           2, 0) \
    X(ASHR,           "ashr",           2, 0) \
    X(UMULH,          "umulh",          2, COMMUTES)                /* the high half of the double-width product */ \
    X(SMULH,          "smulh",          2, COMMUTES) \
    X(UMIN,           "umin",           2, COMMUTES) \
    X(UMAX,           "umax",           2, COMMUTES) \
    X(SMIN,           "smin",           2, COMMUTES) \
    X(SMAX,           "smax",           2, COMMUTES) \
    X(UADD_SAT,       "uadd.sat",       2, COMMUTES) \
    X(SADD_SAT,       "sadd.sat",       2, COMMUTES) \
    X(USUB_SAT,       "usub.sat",       2, 0) \
    X(SSUB_SAT,       "ssub.sat",       2, 0) \
    X(UADD_OVERFLOWS, "uadd.overflows", 2, COMMUTES)                /* the i1 half of llvm.uadd.with.overflow */ \
    X(SADD_OVERFLOWS, "sadd.overflows", 2, COMMUTES) \
    X(USUB_OVERFLOWS, "usub.overflows", 2, 0) \
    X(SSUB_OVERFLOWS, "ssub.overflows", 2, 0) \
    X(UMUL_OVERFLOWS, "umul.overflows", 2, COMMUTES) \
    X(SMUL_OVERFLOWS, "smul.overflows", 2, COMMUTES) \
    X(FSHL,           "fshl",           3, 0)                       /* high, low, count; a rotation if the two are one */ \
    X(FSHR,           "fshr",           3, 0) \
    X(ABS,            "abs",            1, 0)                       /* ; FLAG_NSW: the least value gives poison */ \
    X(CTPOP,          "ctpop",          1, 0) \
    X(CTLZ,           "ctlz",           1, 0)                       /* ; FLAG_NONZERO */ \
    X(CTTZ,           "cttz",           1, 0) \
    X(BSWAP,          "bswap",          1, 0) \
    X(BITREVERSE,     "bitreverse",     1, 0) \
    X(FADD,           "fadd",           2, COMMUTES) \
    X(FSUB,           "fsub",           2, 0) \
    X(FMUL,           "fmul",           2, COMMUTES) \
    X(FDIV,           "fdiv",           2, 0) \
    X(FREM,           "frem",           2, 0) \
    X(COPYSIGN,       "copysign",       2, 0) \
    X(MINNUM,         "minnum",         2, COMMUTES) \
    X(MAXNUM,         "maxnum",         2, COMMUTES) \
    X(MINIMUM,        "minimum",        2, COMMUTES) \
    X(MAXIMUM,        "maximum",        2, COMMUTES) \
    X(FMA,            "fma",            3, 0) \
    X(FNEG,           "fneg",           1, 0) \
    X(FABS,           "fabs",           1, 0) \
    X(SQRT,           "sqrt",           1, 0) \
    X(ROUND,          "round",          1, 0)                       /* to a whole number; rounding */ \
    X(MATH1,          "math1",          1, 0)                       /* ; math */ \
    X(MATH2,          "math2",          2, 0) \
    X(IS_CLASS,       "is.fpclass",     1, 0)                       /* ; index is LLVM's mask of classes */ \
    X(ICMP,           "icmp",           2, 0)                       /* ; predicate */ \
    X(FCMP,           "fcmp",           2, 0) \
    X(SELECT,         "select",         3, 0)                       /* condition, if true, if false; likelihood */ \
    X(FREEZE,         "freeze",         1, 0) \
    X(TRUNC,          "trunc",          1, 0) \
    X(ZEXT,           "zext",           1, 0) \
    X(SEXT,           "sext",           1, 0) \
    X(FPTRUNC,        "fptrunc",        1, 0) \
    X(FPEXT,          "fpext",          1, 0) \
    X(FPTOUI,         "fptoui",         1, 0) \
    X(FPTOSI,         "fptosi",         1, 0) \
    X(FPTOUI_SAT,     "fptoui.sat",     1, 0) \
    X(FPTOSI_SAT,     "fptosi.sat",     1, 0) \
    X(UITOFP,         "uitofp",         1, 0) \
    X(SITOFP,         "sitofp",         1, 0) \
    X(PTRTOINT,       "ptrtoint",       1, 0)                       /* to i64 */ \
    X(INTTOPTR,       "inttoptr",       1, 0)                       /* from i64 */ \
    X(BITCAST,        "bitcast",        1, 0) \
    X(SPACE_CAST,     "addrspacecast",  1, 0) \
    X(PTRADD,         "ptradd",         2, 0)                       /* pointer, i64 bytes; FLAG_INBOUNDS, FLAG_NUW */ \
    X(TLS_ADDRESS,    "tls.address",    0, 0)                       /* the only way to a thread-local; symbol */ \
    X(EXTRACT,        "extractvalue",   1, 0)                       /* aggregate; index */ \
    X(INSERT,         "insertvalue",    2, 0)                       /* aggregate, member; index */ \
    X(SPLAT,          "splat",          1, 0) \
    X(EXTRACT_LANE,   "extractelement", 2, 0)                       /* vector, i64 lane */ \
    X(INSERT_LANE,    "insertelement",  3, 0)                       /* vector, element, i64 lane */ \
    X(SHUFFLE,        "shufflevector",  2, HAS_WORDS)               /* ; a source lane, or POISON_LANE, per lane */ \
    X(REDUCE,         "reduce",         1, 0)                       /* in any order; combiner */ \
    X(REDUCE_IN_ORDER, "reduce.in.order", 2, 0)                     /* start, vector; combiner */ \
    X(VSCALE,         "vscale",         0, 0) \
    X(STEP_VECTOR,    "stepvector",     0, 0) \
    X(LANE_MASK,      "lane.mask",      2, 0)                       /* base, limit: lane i is base + i < limit, unsigned */ \
    X(SUBVECTOR,      "subvector",      1, 0)                       /* ; index counts parts of the result's length */ \
    X(CONCAT,         "concat",         2, 0) \
    X(SPLICE,         "splice",         3, 0)                       /* x, y, i64 offset: their lanes from there on */ \
    X(REVERSE,        "reverse",        1, 0) \
    X(INTERLEAVE,     "interleave",     1, 0)                       /* a struct of like vectors */ \
    X(DEINTERLEAVE,   "deinterleave",   1, 0) \
    X(ICMP_MASK,      "icmp.mask",      2, 0)                       /* these seven are only in legalized code; see below */ \
    X(FCMP_MASK,      "fcmp.mask",      2, 0) \
    X(BLEND,          "blend",          3, 0) \
    X(MASK_BITS,      "mask.bits",      1, 0) \
    X(MASK_CAST,      "mask.cast",      1, 0) \
    X(UNPACK,         "unpack",         1, 0) \
    X(PACK,           "pack",           2, 0) \
    X(LOAD,           "load",           1, LOADS)                   /* pointer; align_log2, alias_tag */ \
    X(STORE,          "store",          2, STORES)                  /* pointer, value; the same */ \
    X(MASKED_LOAD,    "masked.load",    3, LOADS)                   /* pointer, mask, other lanes; the same */ \
    X(MASKED_STORE,   "masked.store",   3, STORES)                  /* pointer, value, mask; the same */ \
    X(GATHER,         "masked.gather",  3, LOADS)                   /* pointers, mask, other lanes; the same */ \
    X(SCATTER,        "masked.scatter", 3, STORES)                  /* pointers, value, mask; the same */ \
    X(LOAD_FIELDS,    "load.fields",    3, LOADS)                   /* pointer, mask, i64 stride; align_log2; see lanes.h */ \
    X(STORE_FIELDS,   "store.fields", MANY, STORES)                 /* the same, then the fields */ \
    X(MEMCPY,         "memcpy",         3, LOADS | STORES)          /* to, from, i64 bytes; align_log2, FLAG_VOLATILE */ \
    X(MEMMOVE,        "memmove",        3, LOADS | STORES) \
    X(MEMSET,         "memset",         3, STORES)                  /* to, i8, i64 bytes; the same */ \
    X(ORDERED_LOAD,   "ordered.load",   1, ORDERS)                  /* volatile or atomic; align_log2, atomic, FLAG_VOLATILE */ \
    X(ORDERED_STORE,  "ordered.store",  2, ORDERS) \
    X(ATOMIC_RMW,     "atomicrmw",      2, ORDERS)                  /* pointer, value: the old value; the same */ \
    X(CMPXCHG,        "cmpxchg",        3, ORDERS)                  /* pointer, expected, new: the old value; never weak */ \
    X(FENCE,          "fence",          0, ORDERS)                  /* ; atomic */ \
    X(PREFETCH,       "prefetch",       1, HAS_EFFECT)              /* ; index is 4 * for_writing + locality */ \
    X(ALLOCA,         "alloca",         1, IS_PINNED | HAS_EFFECT)  /* i64 bytes; align_log2 */ \
    X(STACK_SAVE,     "stacksave",      0, IS_PINNED) \
    X(STACK_RESTORE,  "stackrestore",   1, ORDERS) \
    X(VA_START,       "va_start",       1, STORES) \
    X(FRAME_ADDRESS,  "frameaddress",   0, IS_PINNED)               /* ; index counts frames outwards */ \
    X(RETURN_ADDRESS, "returnaddress",  0, IS_PINNED) \
    X(OPAQUE,         "opaque",         1, IS_PINNED | HAS_EFFECT)  /* its operand, hidden from the optimizer */ \
    X(TRAP,           "trap",           0, ORDERS) \
    X(DEBUG_TRAP,     "debugtrap",      0, ORDERS) \
    X(GPU_ID,         "gpu.id",         0, 0)                       /* an i32; variant is a GpuId */ \
    X(BARRIER,        "barrier",        0, MEETS | ORDERS)          /* for the whole block */ \
    X(BARRIER_COUNT,  "barrier.count",  1, MEETS | ORDERS)          /* i1: the same, and in how many threads it is true */ \
    X(WARP_BARRIER,   "warp.barrier",   1, MEETS | ORDERS)          /* the i32 mask of the lanes that meet */ \
    X(WARP_SHUFFLE,   "warp.shuffle",   3, MEETS)                   /* mask, i32 or float, i32; variant is a WarpShuffle */ \
    X(BALLOT,         "ballot",         2, MEETS)                   /* mask, i1: the lanes in which it is true */ \
    X(ACTIVE_LANES,   "active.lanes",   0, MEETS) \
    X(CALL,           "call",        MANY, ORDERS)                  /* callee, arguments; signature, tail, FunctionFlags */ \
    X(LANDING_PAD,    "landingpad",  MANY, IS_PINNED | HAS_EFFECT)  /* clauses: the exception; index says if it is a cleanup */ \
    X(SELECTOR,       "selector",       1, IS_PINNED)               /* a landing pad: which clause matched */ \
    X(TYPE_ID,        "eh.typeid.for",  1, 0)                       /* a type: the selector of its clause */ \
    X(RESUME,         "resume",         2, ORDERS)                  /* exception, selector; it does not return */ \
    X(INVOKE,         "invoke",         1, ENDS)                    /* the call before it; see exceptions.h */ \
    X(JUMP,           "jump",           0, ENDS) \
    X(BRANCH,         "branch",         1, ENDS)                    /* to successor 0 if true, else 1; likelihood */ \
    X(SWITCH,         "switch",         1, ENDS | HAS_WORDS)        /* at most i64; ir_cases, else successor 0 */ \
    X(RETURN,         "ret",         MANY, ENDS)                    /* none or one; after legalization, one per part */ \
    X(UNREACHABLE,    "unreachable",    0, ENDS)
/* clang-format on */

/* A mask is a vector of integers that are each 0 or -1.
 *
 * ICMP_MASK, FCMP_MASK  x, y; predicate. A mask with the lane width of the operands.
 * BLEND                 mask, if set, if clear. All three have the same lane width.
 * MASK_BITS             a mask or a vector of i1. An i64 with bit i set if lane i is, in either byte order, and 0
 *                       above; any other lane, even poison, spoils only its own bit.
 * MASK_CAST             a vector of i1, to one with n times as many lanes or the reverse. Lane i of the shorter is
 *                       lane n * i of the longer, whose other lanes are false in a result.
 * UNPACK                x; combiner, index. The widening cast `combiner` of as many lanes as the result has, from lane
 *                       `index` on. FLAG_EXACT promises that x is a mask.
 * PACK                  x, y; combiner. The cast to half the width of the lanes of x, then those of y. FLAG_NSW and
 *                       FLAG_NUW are those of a truncation. */

typedef enum Op {
#define X(id, name, operands, traits) OP_##id,
    IR_OPCODES(X)
#undef X
        OP_COUNT
} Op;

typedef struct OpInfo {
    u8 operands;
    u16 traits;
} OpInfo;

extern const OpInfo op_infos[OP_COUNT];
const char *op_name(Op op);
static inline bool op_has(Op op, u32 any_of_traits) { return op_infos[op].traits & any_of_traits; }

/* Depends on its operands alone, so two alike are one. It may still trap. */
static inline bool op_is_pure(Op op) { return !op_has(op, IS_PINNED | READS | WRITES | HAS_EFFECT); }

static inline bool op_is_for_gpu(Op op) { return op >= OP_GPU_ID && op <= OP_ACTIVE_LANES; }

static inline bool op_is_for_exceptions(Op op) { return op >= OP_LANDING_PAD && op <= OP_INVOKE; }

#define POISON_LANE UINT64_MAX

/* Except for the last, each is a promise, and an instruction that breaks one gives poison. */
enum {
    FLAG_NSW = 1 << 0,
    FLAG_NUW = 1 << 1,
    FLAG_EXACT = 1 << 2,
    FLAG_DISJOINT = 1 << 3,
    FLAG_NONNEGATIVE = 1 << 4,
    FLAG_SAME_SIGN = 1 << 5,
    FLAG_INBOUNDS = 1 << 6,
    FLAG_NONZERO = 1 << 7,
    FLAG_NO_NAN = 1 << 8,
    FLAG_NO_INF = 1 << 9,
    FLAG_NO_SIGNED_ZERO = 1 << 10,
    FLAG_RECIPROCAL = 1 << 11,
    FLAG_CONTRACT = 1 << 12,
    FLAG_APPROXIMATE = 1 << 13,
    FLAG_REASSOCIATE = 1 << 14,
    FLAG_VOLATILE = 1 << 15,
    FAST_MATH_FLAGS = FLAG_VOLATILE - FLAG_NO_NAN,
};

/* The flags that mean something on this opcode. */
u32 op_allowed_flags(Op op);

/* A predicate is the set of outcomes for which it holds. The float ones have LLVM's numbers. */
enum { IF_EQUAL = 1, IF_GREATER = 2, IF_LESS = 4, IF_UNORDERED = 8, IS_SIGNED = 8 };

/* clang-format off */
typedef enum Predicate {
    ICMP_EQ = 1, ICMP_UGT, ICMP_UGE, ICMP_ULT, ICMP_ULE, ICMP_NE, ICMP_SGT = 10, ICMP_SGE, ICMP_SLT, ICMP_SLE,
    FCMP_FALSE = 0, FCMP_OEQ, FCMP_OGT, FCMP_OGE, FCMP_OLT, FCMP_OLE, FCMP_ONE, FCMP_ORD,
    FCMP_UNO, FCMP_UEQ, FCMP_UGT, FCMP_UGE, FCMP_ULT, FCMP_ULE, FCMP_UNE, FCMP_TRUE,
} Predicate;
/* clang-format on */

static inline Predicate icmp_inverse(Predicate predicate) { return predicate ^ (IF_EQUAL | IF_GREATER | IF_LESS); }
static inline Predicate fcmp_inverse(Predicate predicate) { return predicate ^ FCMP_TRUE; }
static inline bool icmp_is_signed(Predicate predicate) { return predicate & IS_SIGNED; }
static inline bool icmp_is_equality(Predicate predicate) { return predicate == ICMP_EQ || predicate == ICMP_NE; }

/* The same test with the operands exchanged. */
static inline Predicate predicate_swapped(Predicate predicate) {
    return (predicate & (IF_EQUAL | IF_UNORDERED)) | (predicate & IF_GREATER) << 1 | (predicate & IF_LESS) >> 1;
}

typedef enum Rounding {
    ROUND_FLOOR,
    ROUND_CEIL,
    ROUND_TRUNC,
    ROUND_RINT,
    ROUND_NEARBYINT,
    ROUND_AWAY,
    ROUND_EVEN
} Rounding;
/* The name is that of both the C function and the LLVM intrinsic. */
const char *rounding_name(Rounding rounding);

/* clang-format off */
typedef enum Math {
    MATH_SIN, MATH_COS, MATH_TAN, MATH_ASIN, MATH_ACOS, MATH_ATAN, MATH_SINH, MATH_COSH, MATH_TANH,
    MATH_EXP, MATH_EXP2, MATH_EXP10, MATH_LOG, MATH_LOG2, MATH_LOG10,
    MATH_POW, MATH_ATAN2, /* these take two operands */
    MATH_COUNT,
} Math;
/* clang-format on */
const char *math_name(Math math);

typedef enum Ordering {
    NOT_ATOMIC,
    ORDER_RELAXED,
    ORDER_ACQUIRE,
    ORDER_RELEASE,
    ORDER_ACQ_REL,
    ORDER_SEQ_CST
} Ordering;
/* A fence of SCOPE_THREAD only holds the compiler back. On a CPU, the last two are SCOPE_SYSTEM. */
typedef enum Scope { SCOPE_SYSTEM, SCOPE_THREAD, SCOPE_BLOCK, SCOPE_DEVICE } Scope;

/* clang-format off */
typedef enum Update {
    UPDATE_XCHG, UPDATE_ADD, UPDATE_SUB, UPDATE_AND, UPDATE_NAND, UPDATE_OR, UPDATE_XOR,
    UPDATE_SMAX, UPDATE_SMIN, UPDATE_UMAX, UPDATE_UMIN, UPDATE_FADD, UPDATE_FSUB, UPDATE_FMAX, UPDATE_FMIN,
} Update;
/* clang-format on */

typedef struct Atomic {
    u8 ordering; /* for a compare and exchange, at least as strong as both of LLVM's */
    u8 scope, update;
} Atomic;

/* TAIL_ALLOWED promises that the callee does not touch the caller's stack. */
typedef enum Tail { TAIL_UNKNOWN, TAIL_ALLOWED, TAIL_REQUIRED, TAIL_NEVER } Tail;

/* On a jump or a branch, about the innermost loop that holds it. */
enum { HINT_VECTORIZE = 1, HINT_NO_VECTORIZE = 2, HINT_NO_UNROLL = 4 };

/* The likelihood that a condition is true, from 1 to CERTAIN - 1; 0 when unknown. */
enum { CERTAIN = 1 << 16 };
