/* The x86-64 instructions that we emit. A row gives the encoder and the AT&T listing all that they need. */
#pragma once

#include "mir/mir.h"
#include "target/x86_64/vector_instructions.h"

/* clang-format off */
enum {
    RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15,
    XMM0, X86_UNIT_COUNT = XMM0 + 16,
};

/* In the hardware's order, so the opposite of each differs in bit 0. The last two take two instructions. */
typedef enum Condition {
    CC_O, CC_NO, CC_B, CC_AE, CC_E, CC_NE, CC_BE, CC_A, CC_S, CC_NS, CC_P, CC_NP, CC_L, CC_GE, CC_LE, CC_G,
    CC_NE_OR_P, CC_E_AND_NP,
} Condition;
/* clang-format on */

enum { CLASS_GPR, CLASS_SCALAR, CLASS_XMM, CLASS_YMM }; /* a scalar is a half, a float or a double */
enum { CLOBBERS_NONE, CLOBBERS_CALL };

/* Which operands go in which fields. M is ModRM's r/m, which is the address if the instruction has one; V is VEX's
 * extra register, which without VEX is tied to the first operand. Further operands are implicit. */
typedef enum Form {
    FORM_BARE,  /* no operand */
    FORM_BARE2, /* the same, with `digit` as a second opcode byte */
    FORM_O,     /* one register, in the opcode */
    FORM_M,
    FORM_RM,
    FORM_TEST, /* the same, but listed the other way round */
    FORM_RVM,
    FORM_RMV,
    FORM_FUSED, /* R, which is tied to the second operand, then V and M */
    FORM_VM,
    FORM_MR,    /* the result is in r/m */
    FORM_STORE, /* a register, then the address, which is written */
    FORM_MVR,   /* the same with V */
} Form;

/* What a register field names. */
typedef enum Width { SIZED, W8, W16, W32, W64, XMM, VECTOR /* XMM, or YMM if the size is 32 */ } Width;

enum {
    BY_SIZE = 1 << 0,  /* the size chooses the operand-size prefix or REX.W */
    SUFFIXED = 1 << 1, /* and adds a letter to the name */
    BYTE_TOO = 1 << 2, /* a size of 1 clears bit 0 of the opcode */
    WIDE = 1 << 3,     /* REX.W or VEX.W is set */
    IMM8 = 1 << 4,
    IMM = 1 << 5,       /* as wide as the operand, but at most 32 bits */
    IMM_SHORT = 1 << 6, /* with IMM: setting bit 1 of the opcode takes a signed byte instead */
    WITH_CC = 1 << 7,   /* the condition adds to the opcode and the name, and reads the flags */
    SSE = 1 << 8,       /* gets VEX and a `v` when the CPU has AVX */
    VEX = 1 << 9,
    SETS_ZS = 1 << 10,     /* the zero and sign flags describe the result, which is operand 0 */
    KEEPS_FLAGS = 1 << 11, /* only noted for what may come between a compare and its user */
    LOCKED = 1 << 12,
    INDIRECT = 1 << 13,
    BY_CL = 1 << 14,
    IMM64 = 1 << 15,
    IS4 = 1 << 16, /* a fourth register, in the immediate */
    MEMORY_ONLY = 1 << 17,
    REGISTER_ONLY = 1 << 18,
    ONLY_256 = 1 << 19,

    INT = BY_SIZE | SUFFIXED,
    INTB = INT | BYTE_TOO,
    ALU = INTB | SETS_ZS,
    ALU_IMM = ALU | IMM | IMM_SHORT,
};

/* clang-format off */
/* Register with r/m, r/m with immediate, and memory with register, in that order. */
#define X86_ARITHMETIC(X, id, name, digit) \
    X(id,        name, RVM,   0, 0, (digit) * 8 + 3, 0,     SIZED, SIZED, ALU) \
    X(id##_IMM,  name, M,     0, 0, 0x81,            digit, SIZED, SIZED, ALU_IMM) \
    X(id##_INTO, name, STORE, 0, 0, (digit) * 8 + 1, 0,     SIZED, SIZED, INTB)

/* By an immediate, then by CL. */
#define X86_SHIFT(X, id, name, digit) \
    X(id##_IMM, name, M, 0, 0, 0xc1, digit, SIZED, SIZED, INTB | IMM8) \
    X(id##_CL,  name, M, 0, 0, 0xd3, digit, SIZED, SIZED, INTB | BY_CL)

/* For float, then for double. */
#define X86_SCALAR(X, id, name, opcode, traits) \
    X(id##SS, name "ss", RVM, 0xf3, 1, opcode, 0, XMM, XMM, SSE | (traits)) \
    X(id##SD, name "sd", RVM, 0xf2, 1, opcode, 0, XMM, XMM, SSE | (traits))

#define X86_FUSED(X, id, name, opcode) \
    X(id##SS, name "231ss", FUSED, 0x66, 2, opcode, 0, XMM, XMM, VEX) \
    X(id##SD, name "231sd", FUSED, 0x66, 2, opcode, 0, XMM, XMM, VEX | WIDE)

/* id, name, form, prefix, opcode map (1: 0F, 2: 0F 38, 3: 0F 3A), opcode, digit, width of R and V, width of M, traits */
#define X86_INSTRUCTIONS(X) \
    X(MOV,        "mov",       RM,    0,    0, 0x8b, 0, SIZED, SIZED, INTB | KEEPS_FLAGS) \
    X(STORE,      "mov",       STORE, 0,    0, 0x89, 0, SIZED, SIZED, INTB | KEEPS_FLAGS) \
    X(STORE_IMM,  "mov",       M,     0,    0, 0xc7, 0, SIZED, SIZED, INTB | IMM | KEEPS_FLAGS) \
    X(MOV_IMM32,  "movl",      O,     0,    0, 0xb8, 0, W32,   W32,   IMM | KEEPS_FLAGS) \
    X(MOV_IMM64,  "movabsq",   O,     0,    0, 0xb8, 0, W64,   W64,   WIDE | IMM64 | KEEPS_FLAGS) \
    X(MOVZX8,     "movzb",     RM,    0,    1, 0xb6, 0, SIZED, W8,    INT | KEEPS_FLAGS) \
    X(MOVZX16,    "movzw",     RM,    0,    1, 0xb7, 0, SIZED, W16,   INT | KEEPS_FLAGS) \
    X(MOVSX8,     "movsb",     RM,    0,    1, 0xbe, 0, SIZED, W8,    INT | KEEPS_FLAGS) \
    X(MOVSX16,    "movsw",     RM,    0,    1, 0xbf, 0, SIZED, W16,   INT | KEEPS_FLAGS) \
    X(MOVSX32,    "movsl",     RM,    0,    0, 0x63, 0, SIZED, W32,   INT | KEEPS_FLAGS) \
    X(LEA,        "lea",       RM,    0,    0, 0x8d, 0, SIZED, SIZED, INT | KEEPS_FLAGS | MEMORY_ONLY) \
    X(MOVBE,      "movbe",     RM,    0,    2, 0xf0, 0, SIZED, SIZED, INT | MEMORY_ONLY) \
    X(STORE_BE,   "movbe",     STORE, 0,    2, 0xf1, 0, SIZED, SIZED, INT) \
    X86_ARITHMETIC(X, ADD, "add", 0) \
    X86_ARITHMETIC(X, OR,  "or",  1) \
    X86_ARITHMETIC(X, AND, "and", 4) \
    X86_ARITHMETIC(X, SUB, "sub", 5) \
    X86_ARITHMETIC(X, XOR, "xor", 6) \
    X(CMP,        "cmp",       RM,    0,    0, 0x3b, 0, SIZED, SIZED, INTB) \
    X(CMP_IMM,    "cmp",       M,     0,    0, 0x81, 7, SIZED, SIZED, INTB | IMM | IMM_SHORT) \
    X(TEST,       "test",      TEST,  0,    0, 0x85, 0, SIZED, SIZED, INTB) \
    X(TEST_IMM,   "test",      M,     0,    0, 0xf7, 0, SIZED, SIZED, INTB | IMM) \
    X(BT,         "bt",        MR,    0,    1, 0xa3, 0, SIZED, SIZED, INT | REGISTER_ONLY) \
    X(BT_IMM,     "bt",        M,     0,    1, 0xba, 4, SIZED, SIZED, INT | IMM8) \
    X(INC,        "inc",       M,     0,    0, 0xff, 0, SIZED, SIZED, ALU) \
    X(DEC,        "dec",       M,     0,    0, 0xff, 1, SIZED, SIZED, ALU) \
    X(NOT,        "not",       M,     0,    0, 0xf7, 2, SIZED, SIZED, INTB) \
    X(NEG,        "neg",       M,     0,    0, 0xf7, 3, SIZED, SIZED, ALU) \
    X(MUL_WIDE,   "mul",       M,     0,    0, 0xf7, 4, SIZED, SIZED, INTB) \
    X(IMUL_WIDE,  "imul",      M,     0,    0, 0xf7, 5, SIZED, SIZED, INTB) \
    X(DIV,        "div",       M,     0,    0, 0xf7, 6, SIZED, SIZED, INTB) \
    X(IDIV,       "idiv",      M,     0,    0, 0xf7, 7, SIZED, SIZED, INTB) \
    X(CDQ,        "cltd",      BARE,  0,    0, 0x99, 0, SIZED, SIZED, 0) \
    X(CQO,        "cqto",      BARE,  0,    0, 0x99, 0, SIZED, SIZED, WIDE) \
    X(IMUL,       "imul",      RVM,   0,    1, 0xaf, 0, SIZED, SIZED, INT) \
    X(IMUL_IMM,   "imul",      RM,    0,    0, 0x69, 0, SIZED, SIZED, INT | IMM | IMM_SHORT) \
    X86_SHIFT(X, ROL, "rol", 0) \
    X86_SHIFT(X, ROR, "ror", 1) \
    X86_SHIFT(X, SHL, "shl", 4) \
    X86_SHIFT(X, SHR, "shr", 5) \
    X86_SHIFT(X, SAR, "sar", 7) \
    X(SHLX,       "shlx",      RMV,   0x66, 2, 0xf7, 0, SIZED, SIZED, INT | VEX) \
    X(SHRX,       "shrx",      RMV,   0xf2, 2, 0xf7, 0, SIZED, SIZED, INT | VEX) \
    X(SARX,       "sarx",      RMV,   0xf3, 2, 0xf7, 0, SIZED, SIZED, INT | VEX) \
    X(RORX,       "rorx",      RM,    0xf2, 3, 0xf0, 0, SIZED, SIZED, INT | VEX | IMM8) \
    X(BZHI,       "bzhi",      RMV,   0,    2, 0xf5, 0, SIZED, SIZED, INT | VEX) \
    X(ANDN,       "andn",      RVM,   0,    2, 0xf2, 0, SIZED, SIZED, INT | VEX | SETS_ZS) \
    X(BLSR,       "blsr",      VM,    0,    2, 0xf3, 1, SIZED, SIZED, INT | VEX | SETS_ZS) \
    X(POPCNT,     "popcnt",    RM,    0xf3, 1, 0xb8, 0, SIZED, SIZED, INT) \
    X(TZCNT,      "tzcnt",     RM,    0xf3, 1, 0xbc, 0, SIZED, SIZED, INT) \
    X(LZCNT,      "lzcnt",     RM,    0xf3, 1, 0xbd, 0, SIZED, SIZED, INT) \
    X(BSF,        "bsf",       RM,    0,    1, 0xbc, 0, SIZED, SIZED, INT) \
    X(BSR,        "bsr",       RM,    0,    1, 0xbd, 0, SIZED, SIZED, INT) \
    X(BSWAP,      "bswap",     O,     0,    1, 0xc8, 0, SIZED, SIZED, INT) \
    X(SETCC,      "set",       M,     0,    1, 0x90, 0, W8,    W8,    WITH_CC) \
    X(CMOV,       "cmov",      RVM,   0,    1, 0x40, 0, SIZED, SIZED, INT | WITH_CC) \
    X(XCHG,       "xchg",      STORE, 0,    0, 0x87, 0, SIZED, SIZED, INTB) \
    X(XADD,       "xadd",      STORE, 0,    1, 0xc1, 0, SIZED, SIZED, INTB | LOCKED) \
    X(CMPXCHG,    "cmpxchg",   STORE, 0,    1, 0xb1, 0, SIZED, SIZED, INTB | LOCKED) \
    X(MFENCE,     "mfence",    BARE2, 0,    1, 0xae, 0xf0, SIZED, SIZED, 0) \
    X(PREFETCHNTA, "prefetchnta", M,  0,    1, 0x18, 0, SIZED, SIZED, MEMORY_ONLY) \
    X(PREFETCHT2, "prefetcht2", M,    0,    1, 0x18, 3, SIZED, SIZED, MEMORY_ONLY) \
    X(PREFETCHT1, "prefetcht1", M,    0,    1, 0x18, 2, SIZED, SIZED, MEMORY_ONLY) \
    X(PREFETCHT0, "prefetcht0", M,    0,    1, 0x18, 1, SIZED, SIZED, MEMORY_ONLY) \
    X(REP_MOVSB,  "rep movsb", BARE,  0xf3, 0, 0xa4, 0, SIZED, SIZED, 0) \
    X(PUSH,       "pushq",     O,     0,    0, 0x50, 0, W64,   W64,   0) \
    X(POP,        "popq",      O,     0,    0, 0x58, 0, W64,   W64,   0) \
    X(CALL_INDIRECT, "callq",  M,     0,    0, 0xff, 2, W64,   W64,   INDIRECT) \
    X(JMP_INDIRECT, "jmpq",    M,     0,    0, 0xff, 4, W64,   W64,   INDIRECT) \
    X(RET,        "retq",      BARE,  0,    0, 0xc3, 0, SIZED, SIZED, 0) \
    X(INT3,       "int3",      BARE,  0,    0, 0xcc, 0, SIZED, SIZED, 0) \
    X(UD2,        "ud2",       BARE,  0,    1, 0x0b, 0, SIZED, SIZED, 0) \
    \
    X(MOVSS,      "movss",     RM,    0xf3, 1, 0x10, 0, XMM,   XMM,   SSE | KEEPS_FLAGS | MEMORY_ONLY) \
    X(MOVSD,      "movsd",     RM,    0xf2, 1, 0x10, 0, XMM,   XMM,   SSE | KEEPS_FLAGS | MEMORY_ONLY) \
    X(MOVUPS,     "movups",    RM,    0,    1, 0x10, 0, VECTOR, VECTOR, SSE | KEEPS_FLAGS) \
    X(MOVAPS,     "movaps",    RM,    0,    1, 0x28, 0, VECTOR, VECTOR, SSE | KEEPS_FLAGS) \
    X(STORE_SS,   "movss",     STORE, 0xf3, 1, 0x11, 0, XMM,   XMM,   SSE | KEEPS_FLAGS) \
    X(STORE_SD,   "movsd",     STORE, 0xf2, 1, 0x11, 0, XMM,   XMM,   SSE | KEEPS_FLAGS) \
    X(STORE_UPS,  "movups",    STORE, 0,    1, 0x11, 0, VECTOR, VECTOR, SSE | KEEPS_FLAGS) \
    X(MOVD_IN,    "movd",      RM,    0x66, 1, 0x6e, 0, XMM,   W32,   SSE) \
    X(MOVQ_IN,    "movq",      RM,    0x66, 1, 0x6e, 0, XMM,   W64,   SSE | WIDE) \
    X(MOVD_OUT,   "movd",      MR,    0x66, 1, 0x7e, 0, XMM,   W32,   SSE) \
    X(MOVQ_OUT,   "movq",      MR,    0x66, 1, 0x7e, 0, XMM,   W64,   SSE | WIDE) \
    X(PINSRW,     "pinsrw",    RVM,   0x66, 1, 0xc4, 0, XMM,   W32,   SSE | IMM8) \
    X(PEXTRW,     "pextrw",    RM,    0x66, 1, 0xc5, 0, W32,   XMM,   SSE | IMM8 | REGISTER_ONLY) \
    X86_SCALAR(X, ADD,  "add",  0x58, 0) \
    X86_SCALAR(X, MUL,  "mul",  0x59, 0) \
    X86_SCALAR(X, SUB,  "sub",  0x5c, 0) \
    X86_SCALAR(X, MIN,  "min",  0x5d, 0) \
    X86_SCALAR(X, DIV,  "div",  0x5e, 0) \
    X86_SCALAR(X, MAX,  "max",  0x5f, 0) \
    X86_SCALAR(X, SQRT, "sqrt", 0x51, 0) \
    X86_SCALAR(X, CMP,  "cmp",  0xc2, IMM8) \
    X86_FUSED(X, FMADD, "vfmadd", 0xb9) \
    X86_FUSED(X, FMSUB, "vfmsub", 0xbb) \
    X86_FUSED(X, FNMADD, "vfnmadd", 0xbd) \
    X(ROUNDSS,    "roundss",   RVM,   0x66, 3, 0x0a, 0, XMM,   XMM,   SSE | IMM8) \
    X(ROUNDSD,    "roundsd",   RVM,   0x66, 3, 0x0b, 0, XMM,   XMM,   SSE | IMM8) \
    X(UCOMISS,    "ucomiss",   RM,    0,    1, 0x2e, 0, XMM,   XMM,   SSE) \
    X(UCOMISD,    "ucomisd",   RM,    0x66, 1, 0x2e, 0, XMM,   XMM,   SSE) \
    X(CVTSS2SD,   "cvtss2sd",  RVM,   0xf3, 1, 0x5a, 0, XMM,   XMM,   SSE) \
    X(CVTSD2SS,   "cvtsd2ss",  RVM,   0xf2, 1, 0x5a, 0, XMM,   XMM,   SSE) \
    X(CVTSI2SS,   "cvtsi2ss",  RVM,   0xf3, 1, 0x2a, 0, XMM,   SIZED, SSE | INT) \
    X(CVTSI2SD,   "cvtsi2sd",  RVM,   0xf2, 1, 0x2a, 0, XMM,   SIZED, SSE | INT) \
    X(CVTTSS2SI,  "cvttss2si", RM,    0xf3, 1, 0x2c, 0, SIZED, XMM,   SSE | BY_SIZE) \
    X(CVTTSD2SI,  "cvttsd2si", RM,    0xf2, 1, 0x2c, 0, SIZED, XMM,   SSE | BY_SIZE) \
    X(CVTPH2PS,   "vcvtph2ps", RM,    0x66, 2, 0x13, 0, VECTOR, XMM,  VEX) \
    X(CVTPS2PH,   "vcvtps2ph", MR,    0x66, 3, 0x1d, 0, VECTOR, XMM,  VEX | IMM8) \
    X(ANDPS,      "andps",     RVM,   0,    1, 0x54, 0, VECTOR, VECTOR, SSE) \
    X(ANDNPS,     "andnps",    RVM,   0,    1, 0x55, 0, VECTOR, VECTOR, SSE) \
    X(ORPS,       "orps",      RVM,   0,    1, 0x56, 0, VECTOR, VECTOR, SSE) \
    X(XORPS,      "xorps",     RVM,   0,    1, 0x57, 0, VECTOR, VECTOR, SSE) \
    \
    X(FLD32,      "flds",      M,     0,    0, 0xd9, 0, SIZED, SIZED, MEMORY_ONLY) \
    X(FLD64,      "fldl",      M,     0,    0, 0xdd, 0, SIZED, SIZED, MEMORY_ONLY) \
    X(FLD80,      "fldt",      M,     0,    0, 0xdb, 5, SIZED, SIZED, MEMORY_ONLY) \
    X(FSTP32,     "fstps",     M,     0,    0, 0xd9, 3, SIZED, SIZED, MEMORY_ONLY) \
    X(FSTP64,     "fstpl",     M,     0,    0, 0xdd, 3, SIZED, SIZED, MEMORY_ONLY) \
    X(FSTP80,     "fstpt",     M,     0,    0, 0xdb, 7, SIZED, SIZED, MEMORY_ONLY) \
    X(FILD32,     "fildl",     M,     0,    0, 0xdb, 0, SIZED, SIZED, MEMORY_ONLY) \
    X(FILD64,     "fildll",    M,     0,    0, 0xdf, 5, SIZED, SIZED, MEMORY_ONLY) \
    X(FISTP64,    "fistpll",   M,     0,    0, 0xdf, 7, SIZED, SIZED, MEMORY_ONLY) \
    X(FLDCW,      "fldcw",     M,     0,    0, 0xd9, 5, SIZED, SIZED, MEMORY_ONLY) \
    X(FNSTCW,     "fnstcw",    M,     0,    0, 0xd9, 7, SIZED, SIZED, MEMORY_ONLY) \
    X(FADDP,      "faddp %st, %st(1)",   BARE2, 0, 0, 0xde, 0xc1, SIZED, SIZED, 0) \
    X(FSUBP,      "fsubrp %st, %st(1)",  BARE2, 0, 0, 0xde, 0xe9, SIZED, SIZED, 0) /* AT&T exchanges two names */ \
    X(FMULP,      "fmulp %st, %st(1)",   BARE2, 0, 0, 0xde, 0xc9, SIZED, SIZED, 0) \
    X(FDIVP,      "fdivrp %st, %st(1)",  BARE2, 0, 0, 0xde, 0xf9, SIZED, SIZED, 0) \
    X(FSQRT,      "fsqrt",               BARE2, 0, 0, 0xd9, 0xfa, SIZED, SIZED, 0) \
    X(FUCOMIP,    "fucompi %st(1), %st", BARE2, 0, 0, 0xdf, 0xe9, SIZED, SIZED, 0) \
    X(FPOP,       "fstp %st(0)",         BARE2, 0, 0, 0xdd, 0xd8, SIZED, SIZED, KEEPS_FLAGS) \
    X86_VECTOR_INSTRUCTIONS(X)
/* clang-format on */

enum {
    X86_BEFORE_FIRST = MOP_FIRST_OWN - 1,
#define X(id, ...) X86_##id,
    X86_INSTRUCTIONS(X)
#undef X

    /* emit.c turns these into real ones. */
    X86_FIRST_PSEUDO,
    X86_CONSTANT = X86_FIRST_PSEUDO, /* result; immediate */
    X86_ZERO_VECTOR,                 /* result */
    X86_ONES_VECTOR,
    X86_TEST_RESULT, /* a value; only the zero and sign flags are wanted */
    X86_DIVIDE,      /* divisor, then RAX and RDX; the variant says if it is signed */
    X86_CMOV_VECTOR, /* as CMOV, by a branch */
    X86_BRANCH,
    X86_TABLE_JUMP, /* index, and two temporaries */
    X86_CALL,       /* of the anchor; a jump with MI_TAIL_CALL */
    X86_CALL_VALUE, /* of the last operand */
    X86_ALLOCA,     /* result, size */
    X86_READ_UNIT,  /* result; the variant is a reserved unit */
    X86_RESTORE_STACK,
    X86_TLS_ADDRESS /* result; of the anchor, and the variant is the TlsModel */
};

/* To the rows after that of an X86_ARITHMETIC instruction. */
enum { TO_IMM = 1, TO_INTO = 2, TO_CL = 1 };

typedef struct X86Row {
    u8 form, prefix, map, opcode, digit, reg_width, rm_width;
    u32 traits;
} X86Row;

extern const X86Row x86_rows[X86_FIRST_PSEUDO];
