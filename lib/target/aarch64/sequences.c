/* Pseudo-instructions that call, loop or jump. */
#include "target/aarch64/emit.h"

#include <elf.h>

enum { NEAR_TABLE_INSTS = 1 << 15 }; /* in a shorter function, ADR reaches the tables at its end */

static void put_call(Emitter *e, ImageSymbolId callee, bool is_jump) {
    PUT(e, .op = is_jump ? A64_B : A64_BL, .symbol = callee,
        .relocation = is_jump ? R_AARCH64_JUMP26 : R_AARCH64_CALL26);
}

static void put_label_address(Emitter *e, Label label) {
    PUT(e, .op = A64_ADR, .units = {SCRATCH}, .label = label, .relocation = R_AARCH64_ADR_PREL_LO21);
}

/* Adds to the scratch register the distance that it points to. */
static void follow_distance(Emitter *e, u8 index) {
    PUT(e, .op = A64_LDRS_X, .size = 4, .units = {SCRATCH2}, .addressing = index == ZR ? BY_OFFSET : BY_INDEX,
        .base = SCRATCH, .index = index, .scale_log2 = 2);
    PUT(e, .op = A64_ADD, .size = 8, .units = {SCRATCH, SCRATCH, SCRATCH2});
}

static void emit_table_jump(Emitter *e, u8 index) {
    bool is_far = e->machine->insts.count + e->job->fn->words.count > NEAR_TABLE_INSTS;
    Label table = emit_jump_table(e), link = is_far ? emit_new_label(e) : table;
    put_label_address(e, link);
    if (is_far) follow_distance(e, ZR);
    follow_distance(e, index);
    PUT(e, .op = A64_BR, .units = {SCRATCH});
    if (!is_far) return;
    emit_label(e, link);
    emit_label_use(e, e->code.size, R_AARCH64_PREL32, table, 0);
    buffer_fill(&e->code, 0, sizeof(u32));
    if (!e->text) return;
    buffer_text(e->text, "\t.long\t");
    emit_print_label(e, table);
    buffer_text(e->text, "-.\n");
}

/* A linker recognises these sequences, registers included, and may put shorter ones in their place. */
static void emit_tls_address(Emitter *e, const MInst *inst, u8 result) {
    ImageSymbolId variable = inst->anchor;
    if (e->image->purpose == IMAGE_FOR_JIT) {
        PUT(e, .op = A64_ADRP, .symbol = variable, .relocation = R_AARCH64_TLSGD_ADR_PAGE21);
        PUT(e, .op = A64_ADD_IMM, .size = 8, .symbol = variable, .relocation = R_AARCH64_TLSGD_ADD_LO12_NC);
        put_call(e, symbol_map_routine(e->job->symbols, STR("__tls_get_addr")), false);
        return;
    }
    if (inst->variant == TLS_GENERAL_DYNAMIC) {
        PUT(e, .op = A64_ADRP, .symbol = variable, .relocation = R_AARCH64_TLSDESC_ADR_PAGE21);
        PUT(e, .op = A64_LDR, .size = 8, .units = {X1}, .symbol = variable, .relocation = R_AARCH64_TLSDESC_LD64_LO12);
        PUT(e, .op = A64_ADD_IMM, .size = 8, .symbol = variable, .relocation = R_AARCH64_TLSDESC_ADD_LO12);
        if (e->text) {
            buffer_text(e->text, "\t.tlsdesccall ");
            image_print_symbol(e->image, e->text, variable);
            buffer_byte(e->text, '\n');
        }
        PUT(e, .op = A64_BLR, .units = {X1}, .symbol = variable, .relocation = R_AARCH64_TLSDESC_CALL);
    } else {
        PUT(e, .op = A64_ADRP, .units = {result}, .symbol = variable,
            .relocation = R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21);
        PUT(e, .op = A64_LDR, .size = 8, .units = {result}, .base = result, .symbol = variable,
            .relocation = R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC);
    }
    PUT(e, .op = A64_THREAD, .units = {SCRATCH});
    PUT(e, .op = A64_ADD, .size = 8, .units = {result, result, SCRATCH});
}

static void emit_byte_copy(Emitter *e, const MInst *inst, const A64Inst *real) {
    FramePlace to = a64_frame_place(e, inst);
    a64_put_sum(e, SCRATCH, to.base, to.offset);
    a64_put_constant(e, SCRATCH2, (u64)inst->immediate, 8);
    A64Inst byte = {A64_LDR, 1, .units = {real->units[0]}, BY_INDEX, real->units[1], SCRATCH2};
    PUT(e, .op = A64_SUB_IMM, .size = 8, .units = {SCRATCH2, SCRATCH2}, .immediate = 1);
    a64_put(e, &byte);
    byte.op = A64_STR;
    byte.base = SCRATCH;
    a64_put(e, &byte);
    PUT(e, .op = A64_CBNZ, .size = 8, .units = {SCRATCH2}, .immediate = -12);
}

static void emit_exclusive_loop(Emitter *e, const A64Inst *loop) {
    Ordering ordering = (Ordering)loop->immediate;
    bool acquires = ordering == ORDER_ACQUIRE || ordering >= ORDER_ACQ_REL, releases = ordering >= ORDER_RELEASE;
    u8 old = loop->units[0], stored = loop->units[1], width = MAX(loop->size, 4);
    size_t start = e->code.size;
    PUT(e, .op = A64_LDXR + acquires, .size = loop->size, .units = {old}, .base = loop->base);
    if (loop->op == A64_EXCHANGE_LOOP) {
        PUT(e, .op = A64_CMP, .size = width, .units = {old, loop->units[1]});
        PUT(e, .op = A64_B_IF, .variant = CC_NE, .immediate = 12);
        stored = loop->units[2];
    } else if (loop->variant) {
        PUT(e, .op = loop->variant, .size = width, .units = {SCRATCH, old, stored});
        stored = SCRATCH;
    }
    PUT(e, .op = A64_STXR + releases, .size = loop->size, .units = {SCRATCH2, stored}, .base = loop->base);
    PUT(e, .op = A64_CBNZ, .size = 4, .units = {SCRATCH2}, .immediate = -(i64)(e->code.size - start));
}

void a64_emit_sequence(Emitter *e, const MInst *inst) {
    bool is_jump = inst->flags & MI_TAIL_CALL;
    A64Inst real = a64_real(e, inst);
    switch (inst->op) {
    case A64_CALL:
        image_symbol(e->image, inst->anchor)->has_variant_calling |= inst->variant;
        put_call(e, inst->anchor, is_jump);
        break;
    case A64_CALL_VALUE:
        PUT(e, .op = is_jump ? A64_BR : A64_BLR, .units = {(u8)emit_unit(e, inst, inst->count - 1)});
        break;
    case A64_TABLE_JUMP: emit_table_jump(e, real.units[0]); break;
    case A64_TLS_ADDRESS: emit_tls_address(e, inst, real.units[0]); break;
    case A64_ALLOCA: a64_emit_alloca(e, real.units[0], real.units[1]); break;
    case A64_RESTORE_STACK: a64_put_sum(e, SP, real.units[0], (Size){0}); break;
    case A64_COPY_BYTES: emit_byte_copy(e, inst, &real); break;
    default: emit_exclusive_loop(e, &real);
    }
}
