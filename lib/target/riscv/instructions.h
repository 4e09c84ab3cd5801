/* The registers and the scalar instructions of RV64GC. */
#pragma once

#include "mir/mir.h"

/* Each bank starts at its register 8. The allocator prefers low units, and these are the ones that compressed
 * instructions can name and that vectors are passed in. */
/* clang-format off */
enum {
    S0, S1, A0, A1, A2, A3, A4, A5, A6, A7, S2, S11 = S2 + 9, T3, T4, T5, T6, ZERO, RA, SP, GP, TP, T0, T1, T2,
    FS0, FS1, FA0, FS2 = FA0 + 8, FT8 = FS2 + 10, FT0 = FT8 + 4,
    V8 = FT0 + 8, V24 = V8 + 16, V0 = V24 + 8, V1,
    BANK_SIZE = 32,
    FP = S0,
    SCRATCH = T1,        /* never allocated */
    VECTOR_SCRATCH = T0, /* nor is this, in a function with vectors */
};
/* clang-format on */

static inline u32 rv_number(u32 unit) { return (unit + 8) % BANK_SIZE; }

#define SAVED_IN_BANK ((u64)3 << S0 | (u64)0x3ff << S2)
#define SAVED_SCALARS (SAVED_IN_BANK | SAVED_IN_BANK << FS0)
#define SAVED_VECTORS ((u64)0xfeff << (V24 - V8)) /* by the vector convention; in the second word of a UnitSet */

/* CLASS_VECTOR + n has n + 1 registers at any place, for tuples of one register per field. */
enum {
    CLASS_GPR,
    CLASS_FPR,
    CLASS_VECTOR,
    CLASS_M2 = CLASS_VECTOR + 8, /* + n: n + 1 groups of two */
    CLASS_M4 = CLASS_M2 + 4,
    CLASS_M8 = CLASS_M4 + 2,
    CLASS_MASK, /* one register, which may be v0 */
    CLASS_COUNT,
};

enum { CLOBBERS_CALL = 1, CLOBBERS_VECTOR_CALL };
enum { WORD = 8, STACK_ALIGN = 16, ARGUMENT_REGISTERS = 8, IMMEDIATE_BITS = 12 };

/* A branch's funct3. The lowest bit inverts it. */
typedef enum Condition { CC_EQ, CC_NE, CC_LT = 4, CC_GE, CC_LTU, CC_GEU } Condition;
typedef enum RoundingMode { RM_EVEN, RM_ZERO, RM_DOWN, RM_UP, RM_AWAY, RM_DYNAMIC = 7 } RoundingMode;
enum { FENCE_W = 1, FENCE_R = 2, FENCE_RW = 3, ATOMIC_RL = 1, ATOMIC_AQ = 2 };

typedef enum RvForm {
    FORM_R,        /* rd, rs1, rs2 */
    FORM_I,        /* rd, rs1, immediate */
    FORM_LOAD,     /* rd, immediate(rs1) */
    FORM_STORE,    /* rs2, immediate(rs1) */
    FORM_U,        /* rd, immediate */
    FORM_R4,       /* rd, rs1, rs2, rs3 */
    FORM_UNARY,    /* rd, rs1 */
    FORM_ROUNDED,  /* rd, rs1; the immediate is a RoundingMode */
    FORM_ATOMIC,   /* rd, (rs1), rs2; the immediate orders it */
    FORM_RESERVE,  /* rd, (rs1); the same */
    FORM_FENCE,    /* the immediate is 16 * before + after */
    FORM_READ,     /* rd, and a control register */
    FORM_SET_MODE, /* rd; the immediate is a RoundingMode */
    FORM_BARE,
} RvForm;

#define FUNCT(funct7, funct3, opcode) ((u32)(funct7) << 25 | (funct3) << 12 | (opcode))
#define FLOAT_OP(funct7, rs2, funct3) (FUNCT(funct7, funct3, 0x53) | (rs2) << 20)

/* The second of each pair is for 32-bit integers, or for doubles. */
/* clang-format off */
#define RV_WITH_W(X, id, name, form, funct7, funct3, opcode) \
    X(id, name, form, FUNCT(funct7, funct3, opcode)) X(id##W, name "w", form, FUNCT(funct7, funct3, (opcode) | 8))
#define RV_FLOATS(X, id, before, after, form, bits) \
    X(id##_S, before ".s" after, form, bits) X(id##_D, before ".d" after, form, (bits) | 1 << 25)
#define RV_ATOMICS(X, id, name, form, funct5) \
    X(id, name ".d", form, FUNCT((funct5) << 2, 3, 0x2f)) X(id##_W, name ".w", form, FUNCT((funct5) << 2, 2, 0x2f))

#define RV_INSTRUCTIONS(X) \
    RV_WITH_W(X, ADD,  "add",  R, 0x00, 0, 0x33) \
    RV_WITH_W(X, SUB,  "sub",  R, 0x20, 0, 0x33) \
    RV_WITH_W(X, SLL,  "sll",  R, 0x00, 1, 0x33) \
    RV_WITH_W(X, SRL,  "srl",  R, 0x00, 5, 0x33) \
    RV_WITH_W(X, SRA,  "sra",  R, 0x20, 5, 0x33) \
    RV_WITH_W(X, MUL,  "mul",  R, 0x01, 0, 0x33) \
    RV_WITH_W(X, DIV,  "div",  R, 0x01, 4, 0x33) \
    RV_WITH_W(X, DIVU, "divu", R, 0x01, 5, 0x33) \
    RV_WITH_W(X, REM,  "rem",  R, 0x01, 6, 0x33) \
    RV_WITH_W(X, REMU, "remu", R, 0x01, 7, 0x33) \
    RV_WITH_W(X, ADDI, "addi", I, 0x00, 0, 0x13) \
    RV_WITH_W(X, SLLI, "slli", I, 0x00, 1, 0x13) \
    RV_WITH_W(X, SRLI, "srli", I, 0x00, 5, 0x13) \
    RV_WITH_W(X, SRAI, "srai", I, 0x20, 5, 0x13) \
    X(MULH,  "mulh",  R, FUNCT(1, 1, 0x33)) \
    X(MULHU, "mulhu", R, FUNCT(1, 3, 0x33)) \
    X(SLT,   "slt",   R, FUNCT(0, 2, 0x33)) \
    X(SLTU,  "sltu",  R, FUNCT(0, 3, 0x33)) \
    X(XOR,   "xor",   R, FUNCT(0, 4, 0x33)) \
    X(OR,    "or",    R, FUNCT(0, 6, 0x33)) \
    X(AND,   "and",   R, FUNCT(0, 7, 0x33)) \
    X(SLTI,  "slti",  I, FUNCT(0, 2, 0x13)) \
    X(SLTIU, "sltiu", I, FUNCT(0, 3, 0x13)) \
    X(XORI,  "xori",  I, FUNCT(0, 4, 0x13)) \
    X(ORI,   "ori",   I, FUNCT(0, 6, 0x13)) \
    X(ANDI,  "andi",  I, FUNCT(0, 7, 0x13)) \
    X(LUI,   "lui",   U, 0x37) \
    X(AUIPC, "auipc", U, 0x17) \
    X(JALR,  "jalr",  LOAD, 0x67) \
    X(LB,  "lb",  LOAD, FUNCT(0, 0, 0x03)) \
    X(LH,  "lh",  LOAD, FUNCT(0, 1, 0x03)) \
    X(LW,  "lw",  LOAD, FUNCT(0, 2, 0x03)) \
    X(LD,  "ld",  LOAD, FUNCT(0, 3, 0x03)) \
    X(LBU, "lbu", LOAD, FUNCT(0, 4, 0x03)) \
    X(LHU, "lhu", LOAD, FUNCT(0, 5, 0x03)) \
    X(LWU, "lwu", LOAD, FUNCT(0, 6, 0x03)) \
    X(FLW, "flw", LOAD, FUNCT(0, 2, 0x07)) \
    X(FLD, "fld", LOAD, FUNCT(0, 3, 0x07)) \
    X(SB,  "sb",  STORE, FUNCT(0, 0, 0x23)) \
    X(SH,  "sh",  STORE, FUNCT(0, 1, 0x23)) \
    X(SW,  "sw",  STORE, FUNCT(0, 2, 0x23)) \
    X(SD,  "sd",  STORE, FUNCT(0, 3, 0x23)) \
    X(FSW, "fsw", STORE, FUNCT(0, 2, 0x27)) \
    X(FSD, "fsd", STORE, FUNCT(0, 3, 0x27)) \
    RV_FLOATS(X, FADD,   "fadd",   "", R, FLOAT_OP(0x00, 0, 7)) \
    RV_FLOATS(X, FSUB,   "fsub",   "", R, FLOAT_OP(0x04, 0, 7)) \
    RV_FLOATS(X, FMUL,   "fmul",   "", R, FLOAT_OP(0x08, 0, 7)) \
    RV_FLOATS(X, FDIV,   "fdiv",   "", R, FLOAT_OP(0x0c, 0, 7)) \
    RV_FLOATS(X, FSGNJ,  "fsgnj",  "", R, FLOAT_OP(0x10, 0, 0)) \
    RV_FLOATS(X, FSGNJN, "fsgnjn", "", R, FLOAT_OP(0x10, 0, 1)) \
    RV_FLOATS(X, FSGNJX, "fsgnjx", "", R, FLOAT_OP(0x10, 0, 2)) \
    RV_FLOATS(X, FMIN,   "fmin",   "", R, FLOAT_OP(0x14, 0, 0)) \
    RV_FLOATS(X, FMAX,   "fmax",   "", R, FLOAT_OP(0x14, 0, 1)) \
    RV_FLOATS(X, FLE,    "fle",    "", R, FLOAT_OP(0x50, 0, 0)) \
    RV_FLOATS(X, FLT,    "flt",    "", R, FLOAT_OP(0x50, 0, 1)) \
    RV_FLOATS(X, FEQ,    "feq",    "", R, FLOAT_OP(0x50, 0, 2)) \
    RV_FLOATS(X, FSQRT,  "fsqrt",  "", UNARY, FLOAT_OP(0x2c, 0, 7)) \
    RV_FLOATS(X, FCLASS, "fclass", "", UNARY, FLOAT_OP(0x70, 0, 1)) \
    RV_FLOATS(X, FMADD,  "fmadd",  "", R4, 0x7043) \
    RV_FLOATS(X, FMSUB,  "fmsub",  "", R4, 0x7047) \
    RV_FLOATS(X, FNMSUB, "fnmsub", "", R4, 0x704b) \
    RV_FLOATS(X, FNMADD, "fnmadd", "", R4, 0x704f) \
    RV_FLOATS(X, TO_W,   "fcvt.w",  "", ROUNDED, FLOAT_OP(0x60, 0, 0)) \
    RV_FLOATS(X, TO_WU,  "fcvt.wu", "", ROUNDED, FLOAT_OP(0x60, 1, 0)) \
    RV_FLOATS(X, TO_L,   "fcvt.l",  "", ROUNDED, FLOAT_OP(0x60, 2, 0)) \
    RV_FLOATS(X, TO_LU,  "fcvt.lu", "", ROUNDED, FLOAT_OP(0x60, 3, 0)) \
    X(FROM_W_S,  "fcvt.s.w",  UNARY, FLOAT_OP(0x68, 0, 7)) \
    X(FROM_W_D,  "fcvt.d.w",  UNARY, FLOAT_OP(0x69, 0, 0)) \
    X(FROM_WU_S, "fcvt.s.wu", UNARY, FLOAT_OP(0x68, 1, 7)) \
    X(FROM_WU_D, "fcvt.d.wu", UNARY, FLOAT_OP(0x69, 1, 0)) \
    RV_FLOATS(X, FROM_L,  "fcvt", ".l",  UNARY, FLOAT_OP(0x68, 2, 7)) \
    RV_FLOATS(X, FROM_LU, "fcvt", ".lu", UNARY, FLOAT_OP(0x68, 3, 7)) \
    X(FCVT_S_D, "fcvt.s.d", UNARY, FLOAT_OP(0x20, 1, 7)) \
    X(FCVT_D_S, "fcvt.d.s", UNARY, FLOAT_OP(0x21, 0, 0)) \
    X(FMV_X_W,  "fmv.x.w",  UNARY, FLOAT_OP(0x70, 0, 0)) \
    X(FMV_X_D,  "fmv.x.d",  UNARY, FLOAT_OP(0x71, 0, 0)) \
    X(FMV_W_X,  "fmv.w.x",  UNARY, FLOAT_OP(0x78, 0, 0)) \
    X(FMV_D_X,  "fmv.d.x",  UNARY, FLOAT_OP(0x79, 0, 0)) \
    RV_ATOMICS(X, AMOADD,  "amoadd",  ATOMIC, 0x00) \
    RV_ATOMICS(X, AMOSWAP, "amoswap", ATOMIC, 0x01) \
    RV_ATOMICS(X, LR,      "lr",      RESERVE, 0x02) \
    RV_ATOMICS(X, SC,      "sc",      ATOMIC, 0x03) \
    RV_ATOMICS(X, AMOXOR,  "amoxor",  ATOMIC, 0x04) \
    RV_ATOMICS(X, AMOOR,   "amoor",   ATOMIC, 0x08) \
    RV_ATOMICS(X, AMOAND,  "amoand",  ATOMIC, 0x0c) \
    RV_ATOMICS(X, AMOMIN,  "amomin",  ATOMIC, 0x10) \
    RV_ATOMICS(X, AMOMAX,  "amomax",  ATOMIC, 0x14) \
    RV_ATOMICS(X, AMOMINU, "amominu", ATOMIC, 0x18) \
    RV_ATOMICS(X, AMOMAXU, "amomaxu", ATOMIC, 0x1c) \
    X(FENCE,  "fence",  FENCE, 0x0f) \
    X(VLENB,  "csrr",   READ, 0xc2202073) \
    X(FSRM,   "fsrm",   UNARY, 0x00201073) \
    X(FSRMI,  "fsrmi",  SET_MODE, 0x00205073) \
    X(EBREAK, "ebreak", BARE, 0x00100073) \
    X(UNIMP,  "unimp",  BARE, 0xc0001073)
/* clang-format on */

/* In a use, register 0 stands for x0. */
typedef enum RvOp {
    RV_BEFORE_FIRST = MOP_FIRST_OWN - 1,
#define X(id, name, form, bits) RV_##id,
    RV_INSTRUCTIONS(X)
#undef X
        RV_FIRST_PSEUDO,
    RV_CONSTANT = RV_FIRST_PSEUDO, /* result; the immediate */
    RV_FLOAT_CONSTANT,             /* result; the immediate has the bits, and `size` is theirs */
    RV_ADDRESS,                    /* result; the anchor */
    RV_SCALED,                     /* result; the immediate times vscale */
    RV_BRANCH,                     /* left, right; `variant` is the Condition */
    /* result, what it is if the condition holds, left, right, and the operands of the instruction `extra`, which
     * gives it otherwise */
    RV_SELECT,
    RV_ROUND,      /* result, value, whether it is small, a temporary; `variant` is the RoundingMode */
    RV_CMPXCHG,    /* result, pointer, expected, new; `variant` is the Ordering */
    RV_TABLE_JUMP, /* a temporary, index */
    RV_CALL,       /* `variant` says that the symbol `anchor` is close */
    RV_CALL_VALUE, /* the callee is the last operand */
    RV_RETURN,
    RV_TLS_ADDRESS, /* result; `variant` is the TlsModel */
    RV_ALLOCA,      /* result, size */
    RV_READ_UNIT,   /* result; `variant` is the unit */
    RV_RESTORE_STACK,
    RV_FIRST_VECTOR, /* see vector_instructions.h */
} RvOp;

typedef struct RvRow {
    char name[11];
    u8 form;
    u32 bits;
} RvRow;

extern const RvRow rv_rows[RV_FIRST_PSEUDO];

static inline bool rv_fits(i64 value) { return fits_signed(value, IMMEDIATE_BITS); }
static inline i64 rv_low_part(i64 value) { return sign_extend((u64)value, IMMEDIATE_BITS); }
static inline i64 rv_high_part(i64 value) { return (i64)((u64)value - (u64)rv_low_part(value)); }

/* constant.c: the instructions that build an integer in one register. The first reads x0, if anything. */
enum { MAX_RECIPE = 8, LONGEST_INLINE_RECIPE = 3 };

typedef struct Recipe {
    struct {
        u16 op;
        i32 immediate;
    } steps[MAX_RECIPE + 1];
    u32 count;
} Recipe;

Recipe rv_recipe(i64 value);
