/* From allocated instructions to real ones: addresses, moves and pseudo-instructions. */
#include "target/riscv/emit.h"

#include <elf.h>
#include <inttypes.h>

enum { MAX_JOINED_SELECTS = 16, JAL = 0x6f };

static void list_low_part(Emitter *e, u32 op, u32 a, u32 base) {
    if (!e->text) return;
    const char *name = rv_rows[op].name;
    if (rv_rows[op].form == FORM_I)
        buffer_printf(e->text, "\t%s\t%s, %s, %%pcrel_lo(1b)\n", name, rv_name(a), rv_name(base));
    else
        buffer_printf(e->text, "\t%s\t%s, %%pcrel_lo(1b)(%s)\n", name, rv_name(a), rv_name(base));
}

static const char *high_part_name(u32 type) {
    if (type == R_RISCV_PCREL_HI20) return "pcrel_hi";
    return type == R_RISCV_GOT_HI20      ? "got_pcrel_hi"
           : type == R_RISCV_TLS_GD_HI20 ? "tls_gd_pcrel_hi"
                                         : "tls_ie_pcrel_hi";
}

/* `auipc`, then `op` with the rest of the distance. */
static void put_relative(Emitter *e, u32 op, u32 a, u32 type, ImageSymbolId symbol, i64 addend) {
    bool stores = rv_rows[op].form == FORM_STORE;
    u32 base = stores || a >= FS0 ? SCRATCH : a;
    emit_relocation(e, rv_put_unlisted(e, RV_AUIPC, base, ZERO), type, symbol, addend);
    emit_relocation(e, rv_put_unlisted(e, op, a, base), stores ? R_RISCV_PCREL_LO12_S : R_RISCV_PCREL_LO12_I,
                    image_label(e->image, (Str){0}), 0);
    if (!e->text) return;
    buffer_printf(e->text, "1:\tauipc\t%s, %%%s(", rv_name(base), high_part_name(type));
    image_print_symbol(e->image, e->text, symbol);
    if (addend) buffer_printf(e->text, "%+" PRId64, addend);
    buffer_text(e->text, ")\n");
    list_low_part(e, op, a, base);
}

void rv_emit_access(Emitter *e, u32 op, u32 a, const MInst *inst) {
    if (inst->anchor_kind == ANCHOR_ABSOLUTE) {
        rv_put_i(e, op, a, inst->flags & MI_HAS_BASE ? rv_unit(e, inst, inst->count - 1) : ZERO, inst->offset);
        return;
    }
    if (inst->anchor_kind >= ANCHOR_SYMBOL) {
        put_relative(e, op, a, inst->anchor_kind == ANCHOR_GOT ? R_RISCV_GOT_HI20 : R_RISCV_PCREL_HI20, inst->anchor,
                     inst->offset);
        return;
    }
    FramePlace place = rv_frame_place(e, inst);
    i64 low = rv_low_part(place.offset.fixed);
    if (op == RV_ADDI) {
        rv_put_address(e, a, place);
    } else if (low == place.offset.fixed && !place.offset.scaled) {
        rv_put_i(e, op, a, place.base, low);
    } else {
        if (rv_fits(place.offset.fixed / 2)) low = place.offset.fixed - place.offset.fixed / 2;
        if (!rv_fits(low)) low = rv_low_part(place.offset.fixed);
        place.offset.fixed -= low;
        rv_put_address(e, SCRATCH, place);
        rv_put_i(e, op, a, SCRATCH, low);
    }
}

static void put_transfer(Emitter *e, bool is_jump, bool is_close, ImageSymbolId symbol) {
    u32 link = is_jump ? ZERO : RA, base = is_jump ? SCRATCH : RA;
    size_t at = e->code.size;
    if (is_close) {
        buffer_integer(&e->code, JAL | rv_number(link) << 7, 4, false);
    } else {
        rv_put_unlisted(e, RV_AUIPC, base, ZERO);
        rv_put_unlisted(e, RV_JALR, link, base);
    }
    emit_relocation(e, at, is_close ? R_RISCV_JAL : R_RISCV_CALL_PLT, symbol, 0);
    if (!e->text) return;
    buffer_printf(e->text, "\t%s\t", is_close ? (is_jump ? "j" : "jal") : is_jump ? "tail" : "call");
    image_print_symbol(e->image, e->text, symbol);
    buffer_byte(e->text, '\n');
}

static void load_from_pool(Emitter *e, u32 op, u32 to, i64 bits, u32 size) {
    u8 bytes[WORD];
    store_integer(bytes, (u64)bits, size, false);
    put_relative(e, op, to, R_RISCV_PCREL_HI20, image_constant(e->image, bytes, size, size), 0);
}

void rv_emit_constant(Emitter *e, u32 to, i64 value) {
    if (fits_signed(value, 32) || rv_recipe(value).count <= LONGEST_INLINE_RECIPE)
        rv_put_constant(e, to, value);
    else
        load_from_pool(e, RV_LD, to, value, WORD);
}

static void emit_float_constant(Emitter *e, u32 to, i64 bits, u32 size) {
    bool is_double = size == WORD;
    if (bits && rv_recipe(bits).count > 1) {
        load_from_pool(e, RV_FLW + is_double, to, bits, size);
        return;
    }
    if (bits) rv_put_constant(e, SCRATCH, bits);
    rv_put_r(e, RV_FMV_W_X + is_double, to, bits ? SCRATCH : ZERO, ZERO);
}

static bool tests_the_same(const Emitter *e, const MInst *select, const MInst *other) {
    const MOperand *first = mir_operands(e->machine, select), *second = mir_operands(e->machine, other);
    return other->op == RV_SELECT && other->variant == select->variant && first[2].reg == second[2].reg &&
           first[3].reg == second[3].reg;
}

/* Selects in a row share their branch. */
static u32 emit_selects(Emitter *e, const MInst *first) {
    Skip skip = rv_begin_skip(e, (Test){first->variant, rv_unit(e, first, 2), rv_unit(e, first, 3)});
    const MInst *inst = first;
    do {
        rv_put(e, inst->extra, rv_unit(e, inst, 0), rv_unit(e, inst, 4), rv_unit(e, inst, 5), inst->immediate);
        inst++;
    } while (inst - first < MAX_JOINED_SELECTS && tests_the_same(e, first, inst));
    if (inst->op == RVV_CONFIGURE && inst->variant & V_IF_CHANGED) rvv_emit(e, inst++);
    rv_end_skip(e, skip);
    return (u32)(inst - first);
}

/* A float too large for an integer is whole already. */
static void emit_round(Emitter *e, const MInst *inst) {
    u32 result = rv_unit(e, inst, 0), value = rv_unit(e, inst, 1), whole = rv_unit(e, inst, 3),
        is_double = inst->size == WORD;
    Skip skip = rv_begin_skip(e, (Test){CC_EQ, rv_unit(e, inst, 2), ZERO});
    rv_put_i(e, RV_TO_L_S + is_double, SCRATCH, value, inst->variant);
    rv_put_r(e, RV_FROM_L_S + is_double, whole, SCRATCH, ZERO);
    rv_put_r(e, RV_FSGNJ_S + is_double, result, whole, value);
    rv_end_skip(e, skip);
}

static void emit_compare_exchange(Emitter *e, const MInst *inst) {
    u32 seen = rv_unit(e, inst, 0), pointer = rv_unit(e, inst, 1), is_word = inst->size < WORD;
    Ordering ordering = inst->variant;
    u32 acquire = ordering == ORDER_ACQUIRE || ordering >= ORDER_ACQ_REL ? ATOMIC_AQ : 0;
    size_t again = rv_begin_repeat(e);
    rv_put_i(e, RV_LR + is_word, seen, pointer, ordering == ORDER_SEQ_CST ? ATOMIC_AQ | ATOMIC_RL : acquire);
    Skip skip = rv_begin_skip(e, (Test){CC_NE, seen, rv_unit(e, inst, 2)});
    rv_put(e, RV_SC + is_word, SCRATCH, pointer, rv_unit(e, inst, 3), ordering >= ORDER_RELEASE ? ATOMIC_RL : 0);
    rv_end_repeat(e, again, (Test){CC_NE, SCRATCH, ZERO});
    rv_end_skip(e, skip);
}

static void put_with_table(Emitter *e, u32 op, u32 a, u32 base, Label table, size_t high_at) {
    size_t at = rv_put_unlisted(e, op, a, base);
    emit_label_use(e, at, R_RISCV_PCREL_LO12_I, table, (i64)(at - high_at));
    list_low_part(e, op, a, base);
}

/* The low part of the table's address goes into both the load and the jump. */
static void emit_table_jump(Emitter *e, const MInst *inst) {
    u32 entry = rv_unit(e, inst, 0);
    Label table = emit_jump_table(e);
    rv_put_i(e, RV_SLLI, entry, rv_unit(e, inst, 1), 2);
    size_t high_at = rv_put_unlisted(e, RV_AUIPC, SCRATCH, ZERO);
    emit_label_use(e, high_at, R_RISCV_PCREL_HI20, table, 0);
    if (e->text) {
        buffer_printf(e->text, "1:\tauipc\t%s, %%pcrel_hi(", rv_name(SCRATCH));
        emit_print_label(e, table);
        buffer_text(e->text, ")\n");
    }
    rv_put_r(e, RV_ADD, entry, entry, SCRATCH);
    put_with_table(e, RV_LW, entry, entry, table, high_at);
    rv_put_r(e, RV_ADD, SCRATCH, SCRATCH, entry);
    put_with_table(e, RV_JALR, ZERO, SCRATCH, table, high_at);
}

static void emit_tls_address(Emitter *e, const MInst *inst) {
    u32 result = rv_unit(e, inst, 0);
    if (inst->variant == TLS_GENERAL_DYNAMIC) {
        put_relative(e, RV_ADDI, A0, R_RISCV_TLS_GD_HI20, inst->anchor, 0);
        put_transfer(e, false, false, symbol_map_routine(e->job->symbols, STR("__tls_get_addr")));
    } else {
        put_relative(e, RV_LD, result, R_RISCV_TLS_GOT_HI20, inst->anchor, 0);
        rv_put_r(e, RV_ADD, result, result, TP);
    }
}

static void emit_vector_move(Emitter *e, const MInst *inst) {
    u32 first = rv_unit(e, inst, 0), count = e->backend->registers.classes[inst->variant].width;
    if (inst->op == MOP_COPY)
        rvv_put_copy(e, first, rv_unit(e, inst, 1), count);
    else
        rvv_put_transfer(e, inst->op == MOP_SPILL, first, count, rv_frame_place(e, inst));
}

static void emit_move(Emitter *e, const MInst *inst) {
    u32 first = rv_unit(e, inst, 0), second = rv_unit(e, inst, 1);
    bool is_float = inst->variant == CLASS_FPR;
    if (inst->variant >= CLASS_VECTOR)
        emit_vector_move(e, inst);
    else if (inst->op == MOP_SPILL)
        rv_emit_access(e, is_float ? RV_FSD : RV_SD, first, inst);
    else if (inst->op == MOP_RELOAD)
        rv_emit_access(e, is_float ? RV_FLD : RV_LD, first, inst);
    else if (is_float)
        rv_put_r(e, RV_FSGNJ_D, first, second, second);
    else
        rv_put_move(e, first, second);
}

static void emit_pseudo(Emitter *e, const MInst *inst) {
    u32 first = rv_unit(e, inst, 0);
    bool is_jump = inst->flags & MI_TAIL_CALL;
    switch (inst->op) {
    case MOP_UNREACHABLE: rv_put_r(e, RV_UNIMP, ZERO, ZERO, ZERO); break;
    case RV_CONSTANT: rv_emit_constant(e, first, inst->immediate); break;
    case RV_FLOAT_CONSTANT: emit_float_constant(e, first, inst->immediate, inst->size); break;
    case RV_ADDRESS: rv_emit_access(e, RV_ADDI, first, inst); break;
    case RV_SCALED: rv_put_scaled(e, first, inst->immediate); break;
    case RV_ROUND: emit_round(e, inst); break;
    case RV_CMPXCHG: emit_compare_exchange(e, inst); break;
    case RV_TABLE_JUMP: emit_table_jump(e, inst); break;
    case RV_CALL: put_transfer(e, is_jump, inst->variant, inst->anchor); break;
    case RV_CALL_VALUE: rv_put_i(e, RV_JALR, is_jump ? ZERO : RA, rv_unit(e, inst, inst->count - 1), 0); break;
    case RV_RETURN: rv_put_i(e, RV_JALR, ZERO, RA, 0); break;
    case RV_TLS_ADDRESS: emit_tls_address(e, inst); break;
    case RV_ALLOCA: rv_emit_alloca(e, first, rv_unit(e, inst, 1)); break;
    case RV_READ_UNIT: rv_put_move(e, first, inst->variant); break;
    case RV_RESTORE_STACK: rv_put_move(e, SP, first); break;
    default: emit_move(e, inst);
    }
}

u32 rv_emit(Emitter *e, const MInst *inst) {
    if (inst->op == RV_SELECT) return emit_selects(e, inst);
    if (inst->op >= RV_FIRST_VECTOR)
        rvv_emit(e, inst);
    else if (inst->op < MOP_FIRST_OWN || inst->op >= RV_FIRST_PSEUDO)
        emit_pseudo(e, inst);
    else if (inst->anchor_kind)
        rv_emit_access(e, inst->op, rv_unit(e, inst, 0), inst);
    else
        rv_put(e, inst->op, rv_unit(e, inst, 0), rv_unit(e, inst, 1), rv_unit(e, inst, 2),
               inst->count == 4 ? rv_unit(e, inst, 3) : inst->immediate);
    return 1;
}
