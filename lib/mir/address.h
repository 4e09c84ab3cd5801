/* Addresses during selection: finding base + index * scale + offset in the IR, and attaching it to an instruction. */
#pragma once

#include "mir/select.h"

/* A register, or else an address. */
typedef struct Rm {
    Reg reg;
    bool may_stay_spilled;
    u8 anchor_kind, scale_log2;
    u32 anchor;
    i32 offset;
    Reg base, index;
} Rm;

static inline Rm in_register(Reg reg) { return (Rm){.reg = reg}; }
static inline Rm anchored(AnchorKind kind, u32 anchor, i32 offset) {
    return (Rm){.anchor_kind = kind, .anchor = anchor, .offset = offset};
}
static inline Rm based(Reg base, i32 offset) {
    return (Rm){.anchor_kind = ANCHOR_ABSOLUTE, .base = base, .offset = offset};
}
static inline Rm displaced(Rm address, i32 by) {
    address.offset += by;
    return address;
}

/* Emits the instruction with these operands and then `rm`. */
void select_emit_rm(Selector *s, MInst inst, const MOperand *operands, u32 count, Rm rm);
#define EMIT_RM(s, inst, rm, ...) select_emit_rm(s, inst, OPERANDS(__VA_ARGS__), rm)
static inline void select_emit_m(Selector *s, MInst inst, Rm rm) { select_emit_rm(s, inst, NULL, 0, rm); }

/* What an instruction can add up. */
typedef struct SumLimits {
    i32 least_offset, most_offset;
    u8 scales;         /* the factors that an index may have, or-ed; 0 if there can be no index */
    bool folds_shared; /* it may repeat an instruction that has other users */
} SumLimits;

typedef struct Sum {
    Ref base, index; /* either may be 0 */
    u8 scale_log2;
    i64 offset;
    u32 folded; /* instructions that it stands for */
    SumLimits limits;
} Sum;

/* Asks for no register. */
Sum select_sum(const Selector *s, Ref ref, SumLimits limits);
/* Its registers, with a slot as the anchor. */
Rm select_sum_address(Selector *s, Sum sum);
