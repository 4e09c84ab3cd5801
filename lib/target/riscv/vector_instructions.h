/* The V extension's instructions, and how an MInst holds one.
 *
 * `size` is its Shape, `variant` its V_ flags, and `extra` its length if that is no register. */
#pragma once

#include "target/riscv/instructions.h"

/* Of every vector instruction but a constant, which has only the first. Any may be register 0. */
enum {
    AT_RESULT, /* or what a store stores */
    AT_OLD,    /* tied to the result */
    AT_X,      /* vs2; a stride; indices */
    AT_Y,      /* vs1 or a scalar; an address */
    AT_MASK,
    AT_LENGTH, /* never more than the lanes that there are */
    VECTOR_OPERANDS,
};

enum {
    V_IMMEDIATE = 1 << 0, /* in place of AT_Y */
    V_SCALAR = 1 << 1,
    V_KEEPS_TAIL = 1 << 2,
    V_KEEPS_MASKED = 1 << 3,
    V_STORES = 1 << 4,
    V_INVARIANT_LENGTH = 1 << 5, /* its register is defined outside the loop */
    V_OWN_ROUNDING = 1 << 6,     /* the immediate is a RoundingMode */
    V_IF_CHANGED = 1 << 7,       /* the select just before, which gives the length, skips this too */
};

#define WHOLE_LENGTH UINT32_MAX

/* SEW is 8 << size_log2. The lanes are counted per 64 bits of a register, so equal ones mean equal SEW/LMUL. */
typedef struct Shape {
    u8 size_log2, lanes_log2;
} Shape;

enum { MAX_GROUP = 8, MIN_VSCALE = 2, SMALL_IMMEDIATE_BITS = 5 };

static inline u8 shape_packed(Shape shape) { return (u8)(shape.size_log2 | shape.lanes_log2 << 2); }
static inline Shape shape_of_inst(const MInst *inst) { return (Shape){inst->size & 3, inst->size >> 2}; }
static inline i32 shape_lmul_log2(Shape shape) { return shape.size_log2 + shape.lanes_log2 - 3; }
static inline u32 shape_registers(Shape shape) { return 1U << MAX(shape_lmul_log2(shape), 0); }

/* The values are funct3 with a vector operand. */
typedef enum VectorGroup { GROUP_I, GROUP_F, GROUP_M } VectorGroup;

typedef enum VectorSyntax {
    SYNTAX_BINARY,  /* result, x, y */
    SYNTAX_TERNARY, /* result, y, x; it reads the old result too */
    SYNTAX_UNARY,   /* result, x */
    SYNTAX_MOVE,    /* result, y */
    SYNTAX_MERGE,   /* result, x, y, v0 */
    SYNTAX_NULLARY,
} VectorSyntax;

enum {
    VV = 1 << 0, /* what y may be */
    VX = 1 << 1,
    VI = 1 << 2,
    VU = 1 << 3,        /* an unsigned immediate */
    APART = 1 << 4,     /* the result overlaps no source */
    NARROWS = 1 << 5,   /* the same, if x has several registers */
    ACROSS = 1 << 6,    /* a mask would not just switch lanes of the result off */
    ANY_SIZE = 1 << 7,  /* needs only the lanes of its shape */
    ANY_LANES = 1 << 8, /* needs only the size, and a length that is not 0 */
    ANY_LENGTH = 1 << 9,
    VVX = VV | VX,
    VVXI = VVX | VI,
    MASK_LOGIC = VV | ACROSS | ANY_SIZE,
    TESTS = NARROWS | ACROSS,
};

/* In a name, `?` stands for the letter of y. `code` takes the place of vs1. */
/* clang-format off */
#define RVV_CONVERSIONS(X, id, prefix, suffix, code, traits) \
    X(id##_TO_U,   prefix ".xu.f" suffix,     F, 0x12, UNARY, (code) + 0, traits) \
    X(id##_TO_S,   prefix ".x.f" suffix,      F, 0x12, UNARY, (code) + 1, traits) \
    X(id##_FROM_U, prefix ".f.xu" suffix,     F, 0x12, UNARY, (code) + 2, traits) \
    X(id##_FROM_S, prefix ".f.x" suffix,      F, 0x12, UNARY, (code) + 3, traits) \
    X(id##_RTZ_U,  prefix ".rtz.xu.f" suffix, F, 0x12, UNARY, (code) + 6, traits) \
    X(id##_RTZ_S,  prefix ".rtz.x.f" suffix,  F, 0x12, UNARY, (code) + 7, traits)

#define RVV_INSTRUCTIONS(X) \
    X(ADD,        "vadd.v?",         I, 0x00, BINARY,  0, VVXI) \
    X(SUB,        "vsub.v?",         I, 0x02, BINARY,  0, VVX) \
    X(RSUB,       "vrsub.v?",        I, 0x03, BINARY,  0, VX | VI) \
    X(MINU,       "vminu.v?",        I, 0x04, BINARY,  0, VVX) \
    X(MIN,        "vmin.v?",         I, 0x05, BINARY,  0, VVX) \
    X(MAXU,       "vmaxu.v?",        I, 0x06, BINARY,  0, VVX) \
    X(MAX,        "vmax.v?",         I, 0x07, BINARY,  0, VVX) \
    X(AND,        "vand.v?",         I, 0x09, BINARY,  0, VVXI) \
    X(OR,         "vor.v?",          I, 0x0a, BINARY,  0, VVXI) \
    X(XOR,        "vxor.v?",         I, 0x0b, BINARY,  0, VVXI) \
    X(GATHER,     "vrgather.v?",     I, 0x0c, BINARY,  0, VVX | VU | APART) \
    X(GATHER16,   "vrgatherei16.vv", I, 0x0e, BINARY,  0, VV | APART) \
    X(SLIDEUP,    "vslideup.v?",     I, 0x0e, BINARY,  0, VX | VU | APART | ACROSS) \
    X(SLIDEDOWN,  "vslidedown.v?",   I, 0x0f, BINARY,  0, VX | VU) \
    X(MERGE,      "vmerge.v?m",      I, 0x17, MERGE,   0, VVXI | ACROSS) \
    X(MOVE,       "vmv.v.?",         I, 0x17, MOVE,    0, VVXI | ACROSS) \
    X(SEQ,        "vmseq.v?",        I, 0x18, BINARY,  0, VVXI | TESTS) \
    X(SNE,        "vmsne.v?",        I, 0x19, BINARY,  0, VVXI | TESTS) \
    X(SLTU,       "vmsltu.v?",       I, 0x1a, BINARY,  0, VVX | TESTS) \
    X(SLT,        "vmslt.v?",        I, 0x1b, BINARY,  0, VVX | TESTS) \
    X(SLEU,       "vmsleu.v?",       I, 0x1c, BINARY,  0, VVXI | TESTS) \
    X(SLE,        "vmsle.v?",        I, 0x1d, BINARY,  0, VVXI | TESTS) \
    X(SGTU,       "vmsgtu.v?",       I, 0x1e, BINARY,  0, VX | VI | TESTS) \
    X(SGT,        "vmsgt.v?",        I, 0x1f, BINARY,  0, VX | VI | TESTS) \
    X(SADDU,      "vsaddu.v?",       I, 0x20, BINARY,  0, VVXI) \
    X(SADD,       "vsadd.v?",        I, 0x21, BINARY,  0, VVXI) \
    X(SSUBU,      "vssubu.v?",       I, 0x22, BINARY,  0, VVX) \
    X(SSUB,       "vssub.v?",        I, 0x23, BINARY,  0, VVX) \
    X(SLL,        "vsll.v?",         I, 0x25, BINARY,  0, VVX | VU) \
    X(SRL,        "vsrl.v?",         I, 0x28, BINARY,  0, VVX | VU) \
    X(SRA,        "vsra.v?",         I, 0x29, BINARY,  0, VVX | VU) \
    X(NSRL,       "vnsrl.w?",        I, 0x2c, BINARY,  0, VVX | VU | NARROWS) \
    X(NSRA,       "vnsra.w?",        I, 0x2d, BINARY,  0, VVX | VU | NARROWS) \
    X(REDSUM,     "vredsum.vs",      M, 0x00, BINARY,  0, VV | ACROSS) \
    X(REDAND,     "vredand.vs",      M, 0x01, BINARY,  0, VV | ACROSS) \
    X(REDOR,      "vredor.vs",       M, 0x02, BINARY,  0, VV | ACROSS) \
    X(REDXOR,     "vredxor.vs",      M, 0x03, BINARY,  0, VV | ACROSS) \
    X(REDMINU,    "vredminu.vs",     M, 0x04, BINARY,  0, VV | ACROSS) \
    X(REDMIN,     "vredmin.vs",      M, 0x05, BINARY,  0, VV | ACROSS) \
    X(REDMAXU,    "vredmaxu.vs",     M, 0x06, BINARY,  0, VV | ACROSS) \
    X(REDMAX,     "vredmax.vs",      M, 0x07, BINARY,  0, VV | ACROSS) \
    X(SLIDE1DOWN, "vslide1down.vx",  M, 0x0f, BINARY,  0, VX) \
    X(GET_FIRST,  "vmv.x.s",         M, 0x10, UNARY,   0, ACROSS | ANY_LANES | ANY_LENGTH) \
    X(SET_FIRST,  "vmv.s.x",         M, 0x10, MOVE,    0, VX | ACROSS | ANY_LANES) \
    X(COUNT,      "vcpop.m",         M, 0x10, UNARY,   0x10, ACROSS | ANY_SIZE) \
    X(FIND,       "vfirst.m",        M, 0x10, UNARY,   0x11, ACROSS | ANY_SIZE) \
    X(ZEXT2,      "vzext.vf2",       M, 0x12, UNARY,   6, APART) \
    X(ZEXT4,      "vzext.vf4",       M, 0x12, UNARY,   4, APART) \
    X(ZEXT8,      "vzext.vf8",       M, 0x12, UNARY,   2, APART) \
    X(SEXT2,      "vsext.vf2",       M, 0x12, UNARY,   7, APART) \
    X(SEXT4,      "vsext.vf4",       M, 0x12, UNARY,   5, APART) \
    X(SEXT8,      "vsext.vf8",       M, 0x12, UNARY,   3, APART) \
    X(STEPS,      "vid.v",           M, 0x14, NULLARY, 0x11, 0) \
    X(MANDN,      "vmandn.mm",       M, 0x18, BINARY,  0, MASK_LOGIC) \
    X(MAND,       "vmand.mm",        M, 0x19, BINARY,  0, MASK_LOGIC) \
    X(MOR,        "vmor.mm",         M, 0x1a, BINARY,  0, MASK_LOGIC) \
    X(MXOR,       "vmxor.mm",        M, 0x1b, BINARY,  0, MASK_LOGIC) \
    X(MORN,       "vmorn.mm",        M, 0x1c, BINARY,  0, MASK_LOGIC) \
    X(MNAND,      "vmnand.mm",       M, 0x1d, BINARY,  0, MASK_LOGIC) \
    X(MNOR,       "vmnor.mm",        M, 0x1e, BINARY,  0, MASK_LOGIC) \
    X(MXNOR,      "vmxnor.mm",       M, 0x1f, BINARY,  0, MASK_LOGIC) \
    X(DIVU,       "vdivu.v?",        M, 0x20, BINARY,  0, VVX) \
    X(DIV,        "vdiv.v?",         M, 0x21, BINARY,  0, VVX) \
    X(REMU,       "vremu.v?",        M, 0x22, BINARY,  0, VVX) \
    X(REM,        "vrem.v?",         M, 0x23, BINARY,  0, VVX) \
    X(MULHU,      "vmulhu.v?",       M, 0x24, BINARY,  0, VVX) \
    X(MUL,        "vmul.v?",         M, 0x25, BINARY,  0, VVX) \
    X(MULH,       "vmulh.v?",        M, 0x27, BINARY,  0, VVX) \
    X(MADD,       "vmadd.v?",        M, 0x29, TERNARY, 0, VVX) \
    X(NMSUB,      "vnmsub.v?",       M, 0x2b, TERNARY, 0, VVX) \
    X(MACC,       "vmacc.v?",        M, 0x2d, TERNARY, 0, VVX) \
    X(NMSAC,      "vnmsac.v?",       M, 0x2f, TERNARY, 0, VVX) \
    X(WADDU,      "vwaddu.v?",       M, 0x30, BINARY,  0, VVX | APART) \
    X(WADD,       "vwadd.v?",        M, 0x31, BINARY,  0, VVX | APART) \
    X(WSUBU,      "vwsubu.v?",       M, 0x32, BINARY,  0, VVX | APART) \
    X(WSUB,       "vwsub.v?",        M, 0x33, BINARY,  0, VVX | APART) \
    X(WADDU_W,    "vwaddu.w?",       M, 0x34, BINARY,  0, VVX | APART) \
    X(WADD_W,     "vwadd.w?",        M, 0x35, BINARY,  0, VVX | APART) \
    X(WSUBU_W,    "vwsubu.w?",       M, 0x36, BINARY,  0, VVX | APART) \
    X(WSUB_W,     "vwsub.w?",        M, 0x37, BINARY,  0, VVX | APART) \
    X(WMULU,      "vwmulu.v?",       M, 0x38, BINARY,  0, VVX | APART) \
    X(WMUL,       "vwmul.v?",        M, 0x3b, BINARY,  0, VVX | APART) \
    X(WMACCU,     "vwmaccu.v?",      M, 0x3c, TERNARY, 0, VVX | APART) \
    X(WMACC,      "vwmacc.v?",       M, 0x3d, TERNARY, 0, VVX | APART) \
    X(FADD,       "vfadd.v?",        F, 0x00, BINARY,  0, VVX) \
    X(FREDUSUM,   "vfredusum.vs",    F, 0x01, BINARY,  0, VV | ACROSS) \
    X(FSUB,       "vfsub.v?",        F, 0x02, BINARY,  0, VVX) \
    X(FREDOSUM,   "vfredosum.vs",    F, 0x03, BINARY,  0, VV | ACROSS) \
    X(FMIN,       "vfmin.v?",        F, 0x04, BINARY,  0, VVX) \
    X(FREDMIN,    "vfredmin.vs",     F, 0x05, BINARY,  0, VV | ACROSS) \
    X(FMAX,       "vfmax.v?",        F, 0x06, BINARY,  0, VVX) \
    X(FREDMAX,    "vfredmax.vs",     F, 0x07, BINARY,  0, VV | ACROSS) \
    X(FSGNJ,      "vfsgnj.v?",       F, 0x08, BINARY,  0, VVX) \
    X(FSGNJN,     "vfsgnjn.v?",      F, 0x09, BINARY,  0, VVX) \
    X(FSGNJX,     "vfsgnjx.v?",      F, 0x0a, BINARY,  0, VVX) \
    X(FSLIDE1DOWN, "vfslide1down.vf", F, 0x0f, BINARY, 0, VX) \
    X(FGET_FIRST, "vfmv.f.s",        F, 0x10, UNARY,   0, ACROSS | ANY_LANES | ANY_LENGTH) \
    X(FSET_FIRST, "vfmv.s.f",        F, 0x10, MOVE,    0, VX | ACROSS | ANY_LANES) \
    RVV_CONVERSIONS(X, CVT,  "vfcvt",  ".v", 0x00, 0) \
    RVV_CONVERSIONS(X, WCVT, "vfwcvt", ".v", 0x08, APART) \
    RVV_CONVERSIONS(X, NCVT, "vfncvt", ".w", 0x10, NARROWS) \
    X(FEXTEND,    "vfwcvt.f.f.v",    F, 0x12, UNARY,   0x0c, APART) \
    X(FTRUNCATE,  "vfncvt.f.f.w",    F, 0x12, UNARY,   0x14, NARROWS) \
    X(FSQRT,      "vfsqrt.v",        F, 0x13, UNARY,   0, 0) \
    X(FMERGE,     "vfmerge.vfm",     F, 0x17, MERGE,   0, VX | ACROSS) \
    X(FMOVE,      "vfmv.v.f",        F, 0x17, MOVE,    0, VX | ACROSS) \
    X(FEQ,        "vmfeq.v?",        F, 0x18, BINARY,  0, VVX | TESTS) \
    X(FLE,        "vmfle.v?",        F, 0x19, BINARY,  0, VVX | TESTS) \
    X(FLT,        "vmflt.v?",        F, 0x1b, BINARY,  0, VVX | TESTS) \
    X(FNE,        "vmfne.v?",        F, 0x1c, BINARY,  0, VVX | TESTS) \
    X(FGT,        "vmfgt.v?",        F, 0x1d, BINARY,  0, VX | TESTS) \
    X(FGE,        "vmfge.v?",        F, 0x1f, BINARY,  0, VX | TESTS) \
    X(FDIV,       "vfdiv.v?",        F, 0x20, BINARY,  0, VVX) \
    X(FRDIV,      "vfrdiv.v?",       F, 0x21, BINARY,  0, VX) \
    X(FMUL,       "vfmul.v?",        F, 0x24, BINARY,  0, VVX) \
    X(FRSUB,      "vfrsub.v?",       F, 0x27, BINARY,  0, VX) \
    X(FMADD,      "vfmadd.v?",       F, 0x28, TERNARY, 0, VVX) \
    X(FNMADD,     "vfnmadd.v?",      F, 0x29, TERNARY, 0, VVX) \
    X(FMSUB,      "vfmsub.v?",       F, 0x2a, TERNARY, 0, VVX) \
    X(FNMSUB,     "vfnmsub.v?",      F, 0x2b, TERNARY, 0, VVX) \
    X(FMACC,      "vfmacc.v?",       F, 0x2c, TERNARY, 0, VVX) \
    X(FNMACC,     "vfnmacc.v?",      F, 0x2d, TERNARY, 0, VVX) \
    X(FMSAC,      "vfmsac.v?",       F, 0x2e, TERNARY, 0, VVX) \
    X(FNMSAC,     "vfnmsac.v?",      F, 0x2f, TERNARY, 0, VVX) \
    X(FWADD,      "vfwadd.v?",       F, 0x30, BINARY,  0, VVX | APART) \
    X(FWSUB,      "vfwsub.v?",       F, 0x32, BINARY,  0, VVX | APART) \
    X(FWADD_W,    "vfwadd.w?",       F, 0x34, BINARY,  0, VVX | APART) \
    X(FWSUB_W,    "vfwsub.w?",       F, 0x36, BINARY,  0, VVX | APART) \
    X(FWMUL,      "vfwmul.v?",       F, 0x38, BINARY,  0, VVX | APART) \
    X(FWMACC,     "vfwmacc.v?",      F, 0x3c, TERNARY, 0, VVX | APART)
/* clang-format on */

typedef enum VectorOp {
    RVV_BEFORE_FIRST = RV_FIRST_VECTOR - 1,
#define X(id, name, group, funct6, syntax, code, traits) RVV_##id,
    RVV_INSTRUCTIONS(X)
#undef X
    /* Loads, or stores with V_STORES. The immediate counts fields, or whole registers; `scale_log2` is the size of
     * an element, or of an index. */
    RVV_CONTIGUOUS,
    RVV_STRIDED,
    RVV_INDEXED,
    RVV_MASK_ACCESS,
    RVV_WHOLE_ACCESS,
    /* Constants. */
    RVV_FILL,      /* with the immediate */
    RVV_FILL_MASK, /* the same */
    RVV_ANCHORED,  /* loads from there */
    RVV_ANCHORED_MASK,
    RVV_CONFIGURE, /* `vsetvli`; its one operand is the length, and V_IMMEDIATE leaves that as it is */
} VectorOp;

typedef struct VectorRow {
    char name[20];
    u8 group, funct6, syntax, code;
    u16 traits;
} VectorRow;

extern const VectorRow rvv_rows[RVV_CONTIGUOUS - RV_FIRST_VECTOR];
static inline const VectorRow *rvv_row(u32 op) { return &rvv_rows[op - RV_FIRST_VECTOR]; }

static inline u32 rvv_traits(u32 op) {
    if (op < RVV_CONTIGUOUS) return rvv_row(op)->traits;
    return ACROSS | (op == RVV_INDEXED || op == RVV_FILL ? 0 : ANY_SIZE);
}

/* vsetvli.c */
void rvv_insert_configurations(Job *job);
