/* The emission hooks of the Backend. */
#pragma once

#include "target/x86_64/encode.h"

enum { PROBE_INTERVAL = 4096 }; /* the stack never grows further without being touched */

enum { USES_YMM = 1 }; /* in `Frame.notes` */

u32 x86_emit(Emitter *e, const MInst *inst);

/* frame.c */
void x86_lay_out_frame(Emitter *e);
void x86_prologue(Emitter *e);
void x86_epilogue(Emitter *e);
void x86_describe_frame(Emitter *e, bool framed);
void x86_emit_alloca(Emitter *e, Unit result, Unit size);
static inline Unit x86_frame_register(const Emitter *e) { return e->machine->needs_frame_pointer ? RBP : RSP; }
