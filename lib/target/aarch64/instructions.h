/* The registers and the instructions of AArch64. A row has a name, a mnemonic, the fixed bits of the word, a form, and
 * the sizes that it takes. Rows that differ only in signedness stand together, the unsigned one first. */
#pragma once

#include "mir/mir.h"
#include "target/aarch64/forms.h"
#include "target/aarch64/neon_instructions.h"
#include "target/aarch64/scalar_instructions.h"
#include "target/aarch64/sve_instructions.h"

/* The low five bits of a unit are its encoding. The two scratch registers belong to emission, and X18 to
 * the platform. */
enum { X0, X1, X8 = 8, SCRATCH = 16, SCRATCH2, X18, FP = 29, LR, SP, V0, P0 = 64, ZR = 95 };

enum {
    CLASS_GPR,
    CLASS_D, /* up to 8 bytes of a vector register */
    CLASS_Q,
    CLASS_Q2,
    CLASS_Q3,
    CLASS_Q4,
    CLASS_Z,
    CLASS_Z2,
    CLASS_Z3,
    CLASS_Z4,
    CLASS_P,
};

enum { CLOBBERS_CALL = 1, CLOBBERS_SVE_CALL };

/* What a callee keeps. Of the vector registers that is the low 8 bytes, unless it has SVE arguments or results. */
#define SAVED_GPRS ((u64)0x3ff << (X18 + 1))
#define SAVED_VECTORS ((u64)0xff << (V0 + 8))
#define SVE_SAVED_VECTORS ((u64)0xffff << (V0 + 8))
#define SVE_SAVED_PREDICATES 0xfff0U

/* Flipping the lowest bit gives the opposite. */
/* clang-format off */
typedef enum Condition {
    CC_EQ, CC_NE, CC_HS, CC_LO, CC_MI, CC_PL, CC_VS, CC_VC, CC_HI, CC_LS, CC_GE, CC_LT, CC_GT, CC_LE,
} Condition;
/* clang-format on */

typedef enum Shift { LSL, LSR, ASR, ROR } Shift;
typedef enum Extension { UXTB, UXTH, UXTW, UXTX, SXTB, SXTH, SXTW } Extension;

typedef enum Addressing {
    BY_OFFSET,
    BY_INDEX,
    BY_UNSIGNED_WORD,
    BY_SIGNED_WORD,
    THEN_STEP, /* the base is used, and then gains the offset */
    STEP_FIRST,
    BY_LENGTHS, /* the offset counts bytes per vscale until emission, and then whole accesses */
} Addressing;

/* `MInst.extra` has a bit for each operand that is the zero register, and so left out, and then an Addressing. */
enum { ADDRESSING_SHIFT = 4, HAS_PARTNER = 1 << 8, LEADS_PAIR = 1 << 9 /* see pairs.c */ };
static inline Addressing a64_addressing(const MInst *inst) {
    return (Addressing)(inst->extra >> ADDRESSING_SHIFT & 15);
}

/* Sizes in bytes, or-ed. */
/* clang-format off */
enum {
    SIZES_B = 1, SIZES_S = 4, SIZES_D = 8, SIZES_BH = 3, SIZES_HS = 6, SIZES_SD = 12, SIZES_BHS = 7, SIZES_HSD = 14,
    SIZES_SDQ = 28, SIZES_BHSD = 15, SIZES_BHSDQ = 31,
};

#define A64_INSTRUCTIONS(X) A64_SCALAR_INSTRUCTIONS(X) A64_NEON_INSTRUCTIONS(X) A64_SVE_INSTRUCTIONS(X)

enum {
    A64_BEFORE_FIRST = MOP_FIRST_OWN - 1,
#define X(id, ...) A64_##id,
    A64_INSTRUCTIONS(X)
#undef X
    A64_FIRST_PSEUDO,
    A64_CONSTANT = A64_FIRST_PSEUDO,
    A64_FLOAT_CONSTANT,
    A64_SVE_CONSTANT,   /* `immediate` in every 8 bytes */
    A64_ADDRESS,        /* of its anchor */
    A64_LENGTH,         /* vscale * `immediate` */
    A64_READ_UNIT,      /* `variant` */
    A64_MOVE_IF,        /* result, tied to what it is otherwise, value */
    A64_FIRST_BARRIER,  /* the rest may change the flags, memory or the flow of control */
    A64_CALL = A64_FIRST_BARRIER,
    A64_CALL_VALUE,
    A64_TABLE_JUMP,     /* index */
    A64_TLS_ADDRESS,    /* `variant` is the model */
    A64_ALLOCA,
    A64_RESTORE_STACK,
    A64_COPY_BYTES,     /* a temporary, the source; to its anchor */
    A64_UPDATE_LOOP,    /* old value, operand, address; `variant` is the instruction and `immediate` the ordering */
    A64_EXCHANGE_LOOP,  /* old value, expected, new, address; the same */
};
/* clang-format on */

typedef struct A64Row {
    u32 word;
    u8 form, sizes;
} A64Row;

extern const A64Row a64_rows[A64_FIRST_PSEUDO];
const char *a64_mnemonic(u32 op);
/* The registers in the list of an `ld1` to `ld4` or `st1` to `st4`. */
static inline u32 a64_list_length(u32 op) { return (u32)(a64_mnemonic(op)[2] - '0'); }

static inline bool a64_is_store(u32 op) { return op == A64_STR || op == A64_STR_F; }

/* At an offset from a register or in the frame. An ordered access has a `variant`. */
static inline bool a64_is_plain_access(const MInst *inst) {
    return inst->op >= A64_LDR && inst->op <= A64_LDRS_X && !inst->variant && a64_addressing(inst) == BY_OFFSET &&
           inst->anchor_kind <= ANCHOR_OUTGOING;
}

static inline bool a64_touches_memory(const MInst *inst) {
    if (inst->op < MOP_FIRST_OWN) return inst->op == MOP_SPILL || inst->op == MOP_RELOAD;
    if (inst->op >= A64_FIRST_PSEUDO) return inst->op >= A64_FIRST_BARRIER;
    return inst->anchor_kind || (inst->op >= A64_LDR && inst->op <= A64_ADRP) ||
           (inst->op >= A64_V_LD1R && inst->op <= A64_V_ST4);
}

/* immediates.c: what fits in an instruction. Those that encode return -1 if it does not. */
static inline bool a64_is_addend(u64 value) { return value < 4096 || (value < 1 << 24 && value % 4096 == 0); }
static inline bool a64_is_signed_addend(i64 value) { return a64_is_addend((u64)value) || a64_is_addend(-(u64)value); }
static inline bool a64_is_offset(i64 offset, u32 size) {
    return fits_signed(offset, 9) || (offset >= 0 && !(offset & (size - 1)) && offset < 4096 * (i64)size);
}
i32 a64_bitmask(u64 value, u32 size);
i32 a64_float8(u64 bits, u32 size);
/* The low `size` bytes, over and over. */
u64 a64_repeat(u64 lane, u32 size);
