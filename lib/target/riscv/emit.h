/* Emission for RISC-V. */
#pragma once

#include "mir/emit.h"
#include "target/riscv/vector_instructions.h"

/* Bits `high` to `low` of the value, moved so that `low` is at `to`. */
static inline u32 field(i64 value, u32 high, u32 low, u32 to) {
    return (u32)((u64)value >> low & low_mask(high - low + 1)) << to;
}

/* encode.c. Units go in the order of the RvForm; the instruction is compressed if it can be. */
void rv_put(Emitter *e, u32 op, u32 a, u32 b, u32 c, i64 immediate);
static inline void rv_put_r(Emitter *e, u32 op, u32 a, u32 b, u32 c) { rv_put(e, op, a, b, c, 0); }
static inline void rv_put_i(Emitter *e, u32 op, u32 a, u32 b, i64 immediate) { rv_put(e, op, a, b, ZERO, immediate); }
static inline void rv_put_move(Emitter *e, u32 to, u32 from) { rv_put_i(e, RV_ADDI, to, from, 0); }
/* An instruction whose immediate a relocation will give; it is not listed. Returns its offset. */
size_t rv_put_unlisted(Emitter *e, u32 op, u32 a, u32 b);
void rv_put_constant(Emitter *e, u32 to, i64 value);
/* May use SCRATCH, which must not be `from`. */
void rv_put_add(Emitter *e, u32 to, u32 from, i64 amount);
const char *rv_name(u32 unit);
/* `word` with the immediate of its format. */
u32 rv_with_i(u32 word, i64 immediate);
u32 rv_with_s(u32 word, i64 immediate);
u32 rv_with_j(u32 word, i64 distance);
u32 rv_with_high(u32 word, i64 value);

/* branch.c. A skip or a repeat spans a few instructions and no label. Skips do not nest. */
typedef struct Test {
    Condition condition;
    u32 left, right;
} Test;

typedef struct Skip {
    Test test;
    size_t at;
} Skip;

Skip rv_begin_skip(Emitter *e, Test test);
void rv_end_skip(Emitter *e, Skip skip);
size_t rv_begin_repeat(Emitter *e);
void rv_end_repeat(Emitter *e, size_t start, Test test);
u32 rv_branch_size(const Emitter *e, const Branch *branch, i64 distance);
void rv_write_branch(Emitter *e, const Branch *branch, i64 distance, u8 *out);
void rv_write_nops(u8 *out, u32 size);

/* frame.c */
typedef struct FramePlace {
    u32 base;
    Size offset;
} FramePlace;

/* Of an instruction whose anchor is in the frame. */
FramePlace rv_frame_place(const Emitter *e, const MInst *inst);
/* These may use both scratch registers. */
void rv_put_scaled(Emitter *e, u32 to, i64 scaled);
void rv_put_address(Emitter *e, u32 to, FramePlace place);
void rv_emit_alloca(Emitter *e, u32 result, u32 size);
void rv_lay_out_frame(Emitter *e);
void rv_prologue(Emitter *e);
void rv_epilogue(Emitter *e);
void rv_describe_frame(Emitter *e, bool framed);

/* emit.c */
void rv_emit_constant(Emitter *e, u32 to, i64 value);
/* `op` is a load or a store of unit `a` at the instruction's address, or `addi` for the address itself. */
void rv_emit_access(Emitter *e, u32 op, u32 a, const MInst *inst);
u32 rv_emit(Emitter *e, const MInst *inst);

/* vector_emit.c. A unit that is not used is ZERO. */
typedef struct VectorInst {
    u32 op, result, x, y;
    i64 immediate;
    u8 flags;
    u8 size_log2; /* of an access */
    bool is_masked;
} VectorInst;

void rvv_put(Emitter *e, VectorInst inst);
void rvv_put_copy(Emitter *e, u32 to, u32 from, u32 count);
/* Between `count` registers and the frame. */
void rvv_put_transfer(Emitter *e, bool stores, u32 first, u32 count, FramePlace place);
void rvv_emit(Emitter *e, const MInst *inst);

static inline u32 rv_unit(const Emitter *e, const MInst *inst, u32 operand) {
    return operand < inst->count && emit_unit(e, inst, operand) != NO_UNIT ? emit_unit(e, inst, operand) : ZERO;
}

extern const Machine riscv_machine;
