/* The emission hooks of the Backend. R0 is theirs to use within the code of one instruction. */
#pragma once

#include "target/s390x/encode.h"

/* emit.c */
u32 s390_emit(Emitter *e, const MInst *inst);
/* Puts an instruction with an address, whatever its offset and even if that is from a symbol. Keeps the flags. */
void s390_put_access(Emitter *e, S390Inst inst);

/* peephole.c */
void s390_after_allocation(Job *job);

/* blocks.c */
void s390_emit_blocks(Emitter *e, const MInst *inst);

/* branch.c */
u32 s390_branch_size(const Emitter *e, const Branch *branch, i64 distance);
void s390_write_branch(Emitter *e, const Branch *branch, i64 distance, u8 *out);
void s390_write_nops(u8 *out, u32 size);

/* frame.c */
void s390_lay_out_frame(Emitter *e);
void s390_prologue(Emitter *e);
void s390_epilogue(Emitter *e);
void s390_describe_frame(Emitter *e, bool framed);
void s390_emit_alloca(Emitter *e, u8 result, u8 size);
static inline u8 s390_frame_register(const Emitter *e) { return e->machine->needs_frame_pointer ? R11 : R15; }
