/* Emission for AArch64. */
#pragma once

#include "target/aarch64/encode.h"

/* In `Frame.notes`. */
enum { HAS_FRAME_RECORD = 1 << 0, KEEPS_SVE_REGISTERS = 1 << 1 };

typedef struct FramePlace {
    u8 base;
    Size offset;
} FramePlace;

extern const Machine aarch64_machine;

/* constant.c. None of these changes the flags; both scratch registers may be lost. */
void a64_put_constant(Emitter *e, u8 unit, u64 value, u32 size);
void a64_put_float_constant(Emitter *e, u8 unit, u64 bits, u32 size);
void a64_put_sve_constant(Emitter *e, u8 unit, u64 pattern);
void a64_put_length(Emitter *e, u8 unit, i64 per_vscale);
void a64_put_sum(Emitter *e, u8 to, u8 from, Size amount);
/* The one instruction that fills a NEON register with these 8 bytes twice; its op is 0 if there is none. */
A64Inst a64_vector_immediate(u64 pattern);

/* access.c */
/* With its units, and an address in the frame resolved unless part of it scales. */
A64Inst a64_real(const Emitter *e, const MInst *inst);
/* Takes any offset, and a symbol in place of the base. */
void a64_put_access(Emitter *e, A64Inst access, Size offset);
void a64_emit_access(Emitter *e, const MInst *inst);
void a64_emit_spill_or_reload(Emitter *e, const MInst *inst);
/* Whether an earlier instruction has done this one's work, as half of a pair. */
bool a64_was_paired(Emitter *e, const MInst *inst);

/* sequences.c */
void a64_emit_sequence(Emitter *e, const MInst *inst);

/* emit.c */
u32 a64_emit(Emitter *e, const MInst *inst);
u32 a64_branch_size(const Emitter *e, const Branch *branch, i64 distance);
void a64_write_branch(Emitter *e, const Branch *branch, i64 distance, u8 *out);
void a64_write_nops(u8 *out, u32 size);

/* frame.c */
void a64_lay_out_frame(Emitter *e);
void a64_prologue(Emitter *e);
void a64_epilogue(Emitter *e);
void a64_describe_frame(Emitter *e, bool framed);
FramePlace a64_frame_place(const Emitter *e, const MInst *inst);
void a64_emit_alloca(Emitter *e, u8 result, u8 size);
/* call.c. Whether a function of this type preserves Z8 to Z23 and P4 to P15. */
bool a64_is_sve_signature(const Function *fn, SignatureId signature);
