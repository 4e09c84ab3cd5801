/* Writes one real instruction, and lists it. */
#pragma once

#include "mir/emit.h"
#include "target/x86_64/instructions.h"

enum { NO_REGISTER = 0xff };

/* With a symbol or a label it is relative to the next instruction, and has no register. */
typedef struct X86Memory {
    bool present;
    bool in_thread; /* through FS */
    u8 base, index, scale_log2;
    u8 relocation;
    i32 offset;
    ImageSymbolId symbol;
    Label label;
} X86Memory;

typedef struct X86Inst {
    u16 op;
    u8 size, condition;
    u8 units[4];
    X86Memory memory;
    i64 immediate;
} X86Inst;

static inline X86Memory x86_at(u32 base, i32 offset) {
    return (X86Memory){.present = true, .base = (u8)base, .index = NO_REGISTER, .offset = offset};
}

static inline X86Memory x86_at_symbol(ImageSymbolId symbol, u32 relocation, i32 offset) {
    X86Memory memory = x86_at(NO_REGISTER, offset);
    memory.symbol = symbol;
    memory.relocation = (u8)relocation;
    return memory;
}

void x86_put(Emitter *e, const X86Inst *inst);
#define PUT(e, ...) x86_put(e, &(X86Inst){__VA_ARGS__})
/* A call or a jump, through the procedure linkage table if need be. */
void x86_put_transfer(Emitter *e, bool is_jump, ImageSymbolId symbol);

u32 x86_branch_size(const Emitter *e, const Branch *branch, i64 distance);
void x86_write_branch(Emitter *e, const Branch *branch, i64 distance, u8 *out);
void x86_write_nops(u8 *out, u32 size);

/* listing.c */
void x86_list(const Emitter *e, const X86Inst *inst, bool has_vex);
void x86_list_branch(const Emitter *e, const char *name, Label target);
const char *x86_condition_name(Condition condition);

/* For each Form, the operand in each field, or -1. */
typedef struct X86Fields {
    i8 reg, extra, rm;
} X86Fields;

extern const X86Fields x86_fields[];
