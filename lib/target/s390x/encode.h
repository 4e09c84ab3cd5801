/* One real instruction, as bytes and as text. */
#pragma once

#include "mir/emit.h"
#include "target/s390x/cpu.h"
#include "target/s390x/instructions.h"

typedef struct S390Inst {
    u16 op;
    u8 size;      /* of a lane, in bytes */
    u8 condition; /* CC_ALWAYS for a plain jump */
    u8 units[4];
    u8 base, index; /* R0 stands for none */
    i64 offset;     /* a displacement, an addend to the symbol, or the distance of a branch in bytes */
    i64 immediate;
    Label label; /* what a distance leads to, if it has a name */
    ImageSymbolId symbol;
    u32 relocation;
} S390Inst;

enum { MAX_INST_SIZE = 6, SHORT_REACH = 4096, LONG_REACH_BITS = 20 };

/* Returns the size. */
u32 s390_encode(const S390Inst *inst, u8 *out);
void s390_list(const Emitter *e, const S390Inst *inst);
/* Appends it to the code, and to the listing if there is one. */
void s390_put(Emitter *e, const S390Inst *inst);
#define PUT(e, ...) s390_put(e, &(S390Inst){__VA_ARGS__})
