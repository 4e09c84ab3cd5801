#include "target/x86_64/encode.h"

#include "target/x86_64/cpu.h"

#include <elf.h>

enum { LONGEST_INSTRUCTION = 16, REX = 0x40, REX_W = 8, REX_R = 4, REX_X = 2, REX_B = 1 };

const X86Row x86_rows[X86_FIRST_PSEUDO] = {
#define X(id, name, form, ...) [X86_##id] = {FORM_##form, __VA_ARGS__},
    X86_INSTRUCTIONS(X)
#undef X
};

const X86Fields x86_fields[] = {
    [FORM_BARE] = {-1, -1, -1}, [FORM_BARE2] = {-1, -1, -1}, [FORM_O] = {-1, -1, 0},   [FORM_M] = {-1, -1, 0},
    [FORM_RM] = {0, -1, 1},     [FORM_RVM] = {0, 1, 2},      [FORM_RMV] = {0, 2, 1},   [FORM_VM] = {-1, 0, 1},
    [FORM_MR] = {1, -1, 0},     [FORM_STORE] = {0, -1, -1},  [FORM_FUSED] = {0, 2, 3}, [FORM_TEST] = {0, -1, 1},
    [FORM_MVR] = {0, 1, -1},
};

static u8 *put32(u8 *at, u32 value) {
    at[0] = (u8)value, at[1] = (u8)(value >> 8), at[2] = (u8)(value >> 16), at[3] = (u8)(value >> 24);
    return at + 4;
}

static u8 *put_address(u8 *at, u32 reg, const X86Memory *memory) {
    enum { NEEDS_SIB = 4, NO_BASE = 5 };
    reg = (reg & 7) << 3;
    if (memory->symbol || memory->label) {
        *at++ = (u8)(reg | NO_BASE);
        return put32(at, 0);
    }
    bool has_base = memory->base != NO_REGISTER, has_index = memory->index != NO_REGISTER;
    u32 base = has_base ? memory->base & 7 : NO_BASE;
    u32 mode = !has_base || (!memory->offset && base != NO_BASE) ? 0 : fits_signed(memory->offset, 8) ? 1 : 2;
    if (has_index || !has_base || base == NEEDS_SIB) {
        *at++ = (u8)(mode << 6 | reg | NEEDS_SIB);
        *at++ = (u8)((has_index ? memory->scale_log2 << 6 | (memory->index & 7) << 3 : NEEDS_SIB << 3) | base);
    } else {
        *at++ = (u8)(mode << 6 | reg | base);
    }
    if (mode == 1) *at++ = (u8)memory->offset;
    return mode == 2 || !has_base ? put32(at, (u32)memory->offset) : at;
}

static u8 *put_vex(u8 *at, const X86Row *row, u32 rex, u32 extra, bool is_256) {
    u32 prefix = row->prefix == 0x66 ? 1 : row->prefix == 0xf3 ? 2 : row->prefix == 0xf2 ? 3 : 0;
    u32 last = (~extra & 15) << 3 | (u32)is_256 << 2 | prefix;
    if (row->map == 1 && !(rex & (REX_W | REX_X | REX_B))) {
        *at++ = 0xc5;
        *at++ = (u8)((rex & REX_R ? 0 : 0x80) | last);
        return at;
    }
    *at++ = 0xc4;
    *at++ = (u8)((~rex & 7) << 5 | row->map);
    *at++ = (u8)((rex & REX_W) << 4 | last);
    return at;
}

static u8 *put_prefixes(u8 *at, const X86Row *row, u32 rex, u32 size) {
    if (size == 2 && row->traits & BY_SIZE) *at++ = 0x66;
    if (row->traits & LOCKED) *at++ = 0xf0;
    if (row->prefix) *at++ = row->prefix;
    if (rex) *at++ = (u8)(REX | rex);
    if (row->map) *at++ = 0x0f;
    if (row->map > 1) *at++ = row->map == 2 ? 0x38 : 0x3a;
    return at;
}

/* Without a REX prefix these numbers mean AH to BH. */
static bool is_new_byte_register(Width width, u32 size, u32 unit) {
    return unit - RSP < 4 && (width == W8 || (width == SIZED && size == 1));
}

static u32 immediate_size(const X86Row *row, const X86Inst *inst) {
    if (!(row->traits & IMM)) return row->traits & (IMM8 | IS4) ? 1 : row->traits & IMM64 ? 8 : 0;
    if (row->traits & IMM_SHORT && fits_signed(inst->immediate, 8)) return 1;
    return row->traits & BY_SIZE ? MIN(inst->size, 4U) : 4;
}

static u32 rex_bits(const X86Row *row, const X86Inst *inst, u32 reg, u32 rm) {
    const X86Memory *memory = &inst->memory;
    u32 rex = (row->traits & WIDE || (row->traits & BY_SIZE && inst->size == 8) ? REX_W : 0) | (reg & 8 ? REX_R : 0);
    if (x86_fields[row->form].reg >= 0 && is_new_byte_register(row->reg_width, inst->size, reg)) rex |= REX;
    if (!memory->present)
        return rex | (rm & 8 ? REX_B : 0) | (is_new_byte_register(row->rm_width, inst->size, rm) ? REX : 0);
    if (memory->index != NO_REGISTER && memory->index & 8) rex |= REX_X;
    return memory->base != NO_REGISTER && memory->base & 8 ? rex | REX_B : rex;
}

void x86_put(Emitter *e, const X86Inst *inst) {
    const X86Row *row = &x86_rows[inst->op];
    const X86Memory *memory = &inst->memory;
    X86Fields fields = x86_fields[row->form];
    u32 reg = fields.reg >= 0 ? inst->units[fields.reg] : row->digit & 7,
        rm = fields.rm >= 0 ? inst->units[fields.rm] : 0;
    u32 rex = rex_bits(row, inst, reg, rm), immediate = immediate_size(row, inst), opcode = row->opcode;
    bool has_vex = row->traits & VEX || (row->traits & SSE && cpu_has(e->cpu, HAS_AVX));
    if (row->traits & BYTE_TOO && inst->size == 1)
        opcode &= ~1U;
    else if (row->traits & IMM_SHORT && immediate == 1)
        opcode |= 2;
    if (row->traits & WITH_CC) opcode += inst->condition;

    u8 *at = buffer_room(&e->code, LONGEST_INSTRUCTION);
    if (memory->in_thread) *at++ = 0x64;
    at = has_vex ? put_vex(at, row, rex, fields.extra >= 0 ? inst->units[fields.extra] : 0, inst->size == 32)
                 : put_prefixes(at, row, rex, inst->size);
    *at++ = (u8)(row->form == FORM_O ? opcode + (rm & 7) : opcode);
    if (row->form == FORM_BARE2)
        *at++ = row->digit;
    else if (memory->present)
        at = put_address(at, reg, memory);
    else if (row->form > FORM_O)
        *at++ = (u8)(0xc0 | (reg & 7) << 3 | (rm & 7));

    size_t field = (size_t)(at - e->code.bytes) - 4;
    i64 addend = (i64)memory->offset - 4 - immediate;
    if (memory->symbol) emit_relocation(e, field, memory->relocation, memory->symbol, addend);
    if (memory->label) emit_label_use(e, field, R_X86_64_PC32, memory->label, addend);
    store_integer(at, row->traits & IS4 ? (u64)inst->units[3] << 4 : (u64)inst->immediate, immediate, false);
    e->code.size = (size_t)(at + immediate - e->code.bytes);
    if (e->text) x86_list(e, inst, has_vex);
}

void x86_put_transfer(Emitter *e, bool is_jump, ImageSymbolId symbol) {
    buffer_byte(&e->code, is_jump ? 0xe9 : 0xe8);
    buffer_fill(&e->code, 0, 4);
    emit_relocation(e, e->code.size - 4, R_X86_64_PLT32, symbol, -4);
    if (!e->text) return;
    buffer_text(e->text, is_jump ? "\tjmp\t" : "\tcallq\t");
    image_print_symbol(e->image, e->text, symbol);
    buffer_text(e->text, image_symbol(e->image, symbol)->is_near ? "\n" : "@PLT\n");
}

enum { SHORT_JUMP = 2, NEAR_JUMP = 5, NEAR_BRANCH = 6 };

u32 x86_branch_size(const Emitter *e, const Branch *branch, i64 distance) {
    (void)e;
    u32 jumps = branch->test && branch->condition >= CC_NE_OR_P ? 2 : 1, brief = jumps * SHORT_JUMP;
    if (branch->size <= brief && fits_signed(distance - SHORT_JUMP, 8) && fits_signed(distance - brief, 8))
        return brief;
    if (!branch->test) return NEAR_JUMP;
    return (branch->condition ^ branch->inverted) == CC_E_AND_NP ? SHORT_JUMP + NEAR_BRANCH : jumps * NEAR_BRANCH;
}

static void write_conditional(Emitter *e, u8 *out, u32 size, Condition condition, i64 distance, Label target) {
    if (size == SHORT_JUMP) {
        out[0] = (u8)(0x70 + condition);
        out[1] = (u8)(distance - SHORT_JUMP);
    } else {
        out[0] = 0x0f;
        out[1] = (u8)(0x80 + condition);
        put32(out + 2, (u32)(distance - NEAR_BRANCH));
    }
    if (e->text) x86_list_branch(e, x86_condition_name(condition), target);
}

void x86_write_branch(Emitter *e, const Branch *branch, i64 distance, u8 *out) {
    Condition condition = branch->condition ^ branch->inverted;
    u32 size = branch->size, half = size / 2;
    if (!branch->test) {
        out[0] = size == SHORT_JUMP ? 0xeb : 0xe9;
        store_integer(out + 1, (u64)(distance - size), size - 1, false);
        if (e->text) x86_list_branch(e, "mp", branch->target);
    } else if (condition == CC_NE_OR_P) {
        write_conditional(e, out, half, CC_NE, distance, branch->target);
        write_conditional(e, out + half, half, CC_P, distance - half, branch->target);
    } else if (condition == CC_E_AND_NP) {
        write_conditional(e, out, SHORT_JUMP, CC_NE, size, 0);
        write_conditional(e, out + SHORT_JUMP, size - SHORT_JUMP, CC_NP, distance - SHORT_JUMP, branch->target);
        if (e->text) buffer_text(e->text, "1:\n");
    } else {
        write_conditional(e, out, size, condition, distance, branch->target);
    }
}

void x86_write_nops(u8 *out, u32 size) {
    static const u8 nops[][10] = {
        {0x90},
        {0x66, 0x90},
        {0x0f, 0x1f, 0x00},
        {0x0f, 0x1f, 0x40},
        {0x0f, 0x1f, 0x44},
        {0x66, 0x0f, 0x1f, 0x44},
        {0x0f, 0x1f, 0x80},
        {0x0f, 0x1f, 0x84},
        {0x66, 0x0f, 0x1f, 0x84},
        {0x66, 0x2e, 0x0f, 0x1f, 0x84},
    };
    for (u32 length; size; size -= length, out += length) {
        length = MIN(size, (u32)COUNT_OF(nops));
        memcpy(out, nops[length - 1], length);
    }
}
