/* The instructions of Apple's G13 GPU, as applegpu and Mesa have found them. One row of `agx_formats` serves the
 * encoder, the listing and the tests' decoder. Registers and uniforms are numbered in 16-bit halves. */
#pragma once

#include "base/buffer.h"
#include "base/vec.h"

/* clang-format off */
typedef enum AgxOp {
    AGX_NOTHING,
    AGX_MOV_IMM16, AGX_MOV_IMM32, AGX_GET_SR,
    AGX_IADD, AGX_ISUB, AGX_IMADD, AGX_IMSUB,
    AGX_BFI, AGX_BFEIL, AGX_EXTR, AGX_SHLHI, AGX_SHRHI, AGX_ASR, AGX_ASRH,
    AGX_BITOP, AGX_BITREV, AGX_POPCOUNT, AGX_FFS,
    AGX_FADD32, AGX_FMUL32, AGX_FMADD32, AGX_FADD16, AGX_FMUL16, AGX_FMADD16,
    AGX_FLOOR, AGX_CEIL, AGX_TRUNC, AGX_RINT,
    AGX_RCP, AGX_RSQRT, AGX_RSQRT_SPECIAL, AGX_SIN_PT_1, AGX_SIN_PT_2, AGX_LOG2, AGX_EXP2, AGX_CONVERT,
    AGX_ICMPSEL, AGX_FCMPSEL,
    AGX_ICMP_BALLOT, AGX_FCMP_BALLOT, AGX_SHUFFLE, AGX_SHUFFLE_UP, AGX_SHUFFLE_DOWN, AGX_SHUFFLE_XOR,
    AGX_DEVICE_LOAD, AGX_DEVICE_STORE, AGX_ATOMIC, AGX_STACK_LOAD, AGX_STACK_STORE,
    AGX_THREADGROUP_LOAD, AGX_THREADGROUP_STORE, AGX_THREADGROUP_ATOMIC,
    AGX_STACK_ADJUST, AGX_WAIT, AGX_THREADGROUP_BARRIER, AGX_MEMORY_BARRIER,
    AGX_IF_ICMP, AGX_IF_FCMP, AGX_ELSE_ICMP, AGX_ELSE_FCMP, AGX_WHILE_ICMP, AGX_WHILE_FCMP, AGX_POP_EXEC,
    AGX_JMP_EXEC_ANY, AGX_JMP_EXEC_NONE, AGX_STOP, AGX_TRAP,
    AGX_FIRST_PSEUDO, /* these have no encoding; see shader.h */
    AGX_PHI = AGX_FIRST_PSEUDO, AGX_PHI_INPUT, AGX_MOVE, AGX_SPLIT, AGX_COLLECT, AGX_JUMP, AGX_RETURN, AGX_LABEL,
    AGX_OP_COUNT,
} AgxOp;

/* Only mask and ballot instructions can be negated; a cmpsel exchanges its arms instead. */
enum {
    AGX_UEQ, AGX_ULT, AGX_UGT, AGX_SEQ = 4, AGX_SLT, AGX_SGT,
    AGX_FEQ = 0, AGX_FLT, AGX_FGT, AGX_FLTN, AGX_FGTE = 5, AGX_FLTE, AGX_FGTN,
    AGX_NEGATED = 8,
};
enum { AGX_TABLE_A = 10, AGX_TABLE_B = 12, AGX_TABLE_AND = 8, AGX_TABLE_OR = 14, AGX_TABLE_XOR = 6 };
enum { AGX_F_TO_U32 = 8, AGX_F_TO_S32, AGX_U32_TO_F, AGX_S32_TO_F };
enum { AGX_TOWARD_ZERO, AGX_TO_NEAREST };
enum { AGX_I8, AGX_I16, AGX_I32 };
enum {
    AGX_ATOMIC_ADD, AGX_ATOMIC_SUB, AGX_ATOMIC_XCHG, AGX_ATOMIC_CMPXCHG, AGX_ATOMIC_UMIN, AGX_ATOMIC_IMIN,
    AGX_ATOMIC_UMAX, AGX_ATOMIC_IMAX, AGX_ATOMIC_AND, AGX_ATOMIC_OR, AGX_ATOMIC_XOR,
};
enum { AGX_SR_GROUP = 0, AGX_SR_GROUP_SIZE = 4, AGX_SR_THREAD = 48, AGX_SR_LANE = 52, AGX_SR_THREAD_IN_GRID = 80 };
/* clang-format on */

enum {
    AGX_REGISTER_HALVES = 256,
    AGX_UNIFORM_HALVES = 512,
    AGX_BASE_UNIFORM_HALVES = 256, /* those that can hold the base of an address */
    AGX_THREADGROUP_BYTES = 32768,
    AGX_MAX_IMMEDIATE = 255,
    AGX_MAX_ADD_SHIFT = 4,
    AGX_MAX_INDEX_SHIFT = 2,
    AGX_MAX_LEVELS = 3, /* that one mask instruction can open or close */
    AGX_SLOTS = 2,
    AGX_MAX_PENDING = 8, /* accesses in one slot */
    AGX_MAX_BYTES = 10,
};

typedef enum OperandKind {
    OPERAND_NONE,
    OPERAND_REGISTER, /* virtual until allocation, and then a half */
    OPERAND_UNIFORM,
    OPERAND_IMMEDIATE, /* as the field holds it */
    OPERAND_CONSTANT,  /* any bits, that have not been given a place yet */
    OPERAND_RESERVED,  /* a half that the allocator leaves alone */
} OperandKind;

enum { MODIFY_SIGNED = 1, MODIFY_ABS = 2, MODIFY_NEGATE = 4, HINT_CACHE = 8, HINT_DISCARD = 16 };

typedef struct Operand {
    u32 value;
    u8 kind;
    u8 width; /* in halves */
    u8 part;  /* the first half that it takes of a virtual register */
    u8 modifiers;
} Operand;

/* Positions in `AgxInst.operands`. */
enum { AT_RESULT, AT_A, AT_B, AT_C, AT_D, AGX_OPERANDS, AT_BASE = AT_A, AT_INDEX = AT_B, AT_DATA = AT_C };

typedef struct AgxInst {
    u8 op;
    union {
        struct {
            u8 variant; /* a condition, a truth table, a conversion, an atomic operation or a special register */
            u8 amount;  /* a shift, the width of a bit field, a rounding or a number of levels */
            u8 format, mask, slot, is_unsigned, saturates;
            u8 coherence; /* bits that keep a device access out of a core's own cache; any access with them is volatile
                           */
        };
        u8 attributes[8];
    };
    Operand operands[AGX_OPERANDS];
} AgxInst;

typedef Vec(AgxInst) AgxCode;

/* How a field is encoded and printed. */
/* clang-format off */
typedef enum FieldForm {
    FIELD_END,
    FIELD_RESULT, FIELD_NESTING, FIELD_BITS, FIELD_ADDEND, FIELD_FLOAT, FIELD_HALF, FIELD_SELECTED, /* operands */
    FIELD_WORD, FIELD_JUMP, FIELD_ELEMENTS, FIELD_BASE, FIELD_GROUP_BASE, FIELD_INDEX, FIELD_GROUP_INDEX,
    FIELD_OLD_VALUE, FIELD_NEW_VALUE,
    FIELD_NUMBER, FIELD_SILENT, FIELD_SHIFT, FIELD_WIDTH, FIELD_TABLE, FIELD_SPECIAL, FIELD_MASK, /* attributes */
    FIELD_INT_CONDITION, FIELD_FLOAT_CONDITION, FIELD_CONVERSION, FIELD_ROUNDING, FIELD_FORMAT, FIELD_SIGNEDNESS,
    FIELD_UPDATE,
    FIELD_FIXED, /* text for bits of the base word that nobody has explained */
} FieldForm;
/* clang-format on */

typedef struct BitRange {
    u8 at, count;
} BitRange;

enum { AGX_RANGES = 3, AGX_FIELDS = 12, AGX_LENGTH_BIT = 15 };

typedef struct AgxField {
    u8 form;
    u8 index;                                     /* in `operands` or `attributes`; for FIELD_FIXED, the text's */
    BitRange value[AGX_RANGES], kind[AGX_RANGES]; /* the low bits first */
} AgxField;

enum {
    AGX_SHORTENS = 1 << 0, /* loses its last two bytes if they are zero, and else has AGX_LENGTH_BIT */
    AGX_READS = 1 << 1,
    AGX_HAS_EFFECT = 1 << 2,
    AGX_IS_ASYNCHRONOUS = 1 << 3,
    AGX_DRAINS = 1 << 4, /* no access may be pending */
    AGX_SETS_MASK = 1 << 5,
};

typedef struct AgxFormat {
    const char *name;
    u64 base;
    u8 size, traits;
    AgxField fields[AGX_FIELDS]; /* in the order of the text */
} AgxFormat;

extern const AgxFormat agx_formats[AGX_OP_COUNT];
extern const char *const agx_fixed_texts[];

static inline bool agx_has(const AgxInst *inst, u32 any_of_traits) {
    return agx_formats[inst->op].traits & any_of_traits;
}
static inline bool agx_field_is_operand(const AgxField *field) { return field->form < FIELD_NUMBER; }

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define agx_each_field(field, op) for (const AgxField *field = agx_formats[op].fields; field->form; field++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline Operand agx_register(u32 number, u32 width) {
    return (Operand){number, OPERAND_REGISTER, (u8)width, 0, 0};
}
static inline Operand agx_uniform(u32 half, u32 width) { return (Operand){half, OPERAND_UNIFORM, (u8)width, 0, 0}; }
static inline Operand agx_immediate(u32 value) { return (Operand){value, OPERAND_IMMEDIATE, 1, 0, 0}; }
static inline Operand agx_constant(u64 bits, u32 width) {
    return (Operand){(u32)(bits & low_mask(16 * width)), OPERAND_CONSTANT, (u8)width, 0, 0};
}

/* Returns its size. A jump's operand is the distance from its own start. */
u32 agx_encode(const AgxInst *inst, u8 bytes[AGX_MAX_BYTES]);
/* In the syntax of applegpu's disassembler. */
void agx_print(const AgxInst *inst, Buffer *out);

/* The 8-bit immediate that equals a float of one or two halves, or -1. */
int agx_minifloat(u32 bits, u32 width);
float agx_minifloat_value(u32 code);
