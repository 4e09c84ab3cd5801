/* One real instruction, and its word and its text. */
#pragma once

#include "mir/emit.h"
#include "target/aarch64/instructions.h"

typedef struct A64Inst {
    u16 op;
    u8 size, variant;
    u8 units[4]; /* an operand that is both read and written is there once */
    u8 addressing, base, index, scale_log2;
    i64 immediate; /* or the offset of an address, or the distance of a branch */
    ImageSymbolId symbol;
    u32 relocation;
    Label label;
} A64Inst;

u32 a64_encode(const A64Inst *inst);
void a64_list(const Emitter *e, const A64Inst *inst);
void a64_put(Emitter *e, const A64Inst *inst);
#define PUT(e, ...) a64_put(e, &(A64Inst){__VA_ARGS__})
