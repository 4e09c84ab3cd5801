/* From allocated instructions to real ones: addresses, moves, pseudo-instructions, and the forms that depend on the
 * registers chosen. */
#include "target/s390x/emit.h"

#include <elf.h>

static void set_address(const Emitter *e, const MInst *inst, S390Inst *real) {
    u32 last = inst->count;
    if (inst->flags & MI_HAS_INDEX) real->index = (u8)emit_unit(e, inst, --last);
    if (inst->flags & MI_HAS_BASE) real->base = (u8)emit_unit(e, inst, --last);
    real->offset = inst->offset;
    switch (inst->anchor_kind) {
    case ANCHOR_SLOT:
        real->base = s390_frame_register(e);
        real->offset += e->frame.locals_offset + e->machine->slots.items[inst->anchor].offset.fixed;
        break;
    case ANCHOR_INCOMING:
        real->base = s390_frame_register(e);
        real->offset += e->frame.incoming_offset;
        break;
    case ANCHOR_OUTGOING:
        real->base = R15;
        real->offset += SAVE_AREA;
        break;
    case ANCHOR_SYMBOL:
    case ANCHOR_GOT:
        real->symbol = inst->anchor;
        real->relocation = inst->anchor_kind == ANCHOR_GOT ? R_390_GOTENT : R_390_PC32DBL;
        break;
    default:
        if (!real->base) SWAP(real->base, real->index);
    }
}

/* A conditional move whose operands were exchanged moves in the other case. */
static u8 condition_of(const MInst *inst) { return inst->variant ^ (inst->is_commuted ? CC_ALWAYS : 0); }

/* A tied pair of operands is one register. */
static S390Inst with_units(const Emitter *e, const MInst *inst) {
    S390Inst real = {.op = inst->op, .size = inst->size, .condition = condition_of(inst), .immediate = inst->immediate};
    const MOperand *operands = mir_operands(e->machine, inst);
    for (u32 i = 0, count = 0; i < inst->count && count < COUNT_OF(real.units); i++)
        if (i != 1 || !(operands->role & ROLE_TIED)) real.units[count++] = (u8)operands[i].unit;
    if (inst->anchor_kind) set_address(e, inst, &real);
    return real;
}

static bool reaches(const S390Inst *inst) {
    if (inst->symbol) return false;
    return s390_form(inst->op)->traits & REACHES_FAR ? fits_signed(inst->offset, LONG_REACH_BITS)
                                                     : (u64)inst->offset < SHORT_REACH;
}

static bool names_unit(const S390Inst *inst, u8 unit) {
    return inst->base == unit || inst->index == unit || memchr(inst->units, unit, 3);
}

/* `xc` clears a block, which is its own source. */
static void put_near_access(Emitter *e, S390Inst inst) {
    if (inst.op == S390_XC) {
        inst.units[0] = inst.base;
        inst.immediate |= inst.offset << 8;
    }
    s390_put(e, &inst);
}

/* R0 cannot be a base, so unless R1 was set aside, another register waits in R0 while it holds the address. */
static void put_far_access(Emitter *e, S390Inst inst) {
    bool borrows = !(e->machine->reserved.words[0] >> R1 & 1);
    u8 scratch = R1;
    while (borrows && (names_unit(&inst, scratch) || (scratch > R1 && names_unit(&inst, scratch ^ 1)))) scratch++;
    if (borrows) PUT(e, .op = S390_LGR, .units = {R0, scratch});
    if (inst.symbol) {
        PUT(e, .op = S390_LARL, .units = {scratch}, .symbol = inst.symbol, .relocation = inst.relocation,
            .offset = inst.offset);
    } else if (fits_signed(inst.offset, LONG_REACH_BITS)) {
        PUT(e, .op = S390_LAY, .units = {scratch}, .base = inst.base, .offset = inst.offset);
    } else {
        PUT(e, .op = S390_LGFI, .units = {scratch}, .immediate = inst.offset);
        PUT(e, .op = S390_LA, .units = {scratch}, .base = inst.base, .index = scratch);
    }
    inst.base = scratch;
    inst.offset = inst.symbol = inst.relocation = 0;
    put_near_access(e, inst);
    if (borrows) PUT(e, .op = S390_LGR, .units = {scratch, R0});
}

void s390_put_access(Emitter *e, S390Inst inst) {
    if (!reaches(&inst) && s390_rows[inst.op].next) inst.op = s390_rows[inst.op].next;
    if (reaches(&inst))
        put_near_access(e, inst);
    else
        put_far_access(e, inst);
}

static void access_pair(Emitter *e, S390Inst real, u32 op) {
    real.op = (u16)op;
    s390_put_access(e, real);
    real.units[0]++;
    real.offset += WORD;
    s390_put_access(e, real);
}

static void copy(Emitter *e, u32 class, u8 to, u8 from) {
    static const u16 copies[] = {S390_LGR, S390_LGR, S390_LDR, S390_LXR, S390_VLR};
    PUT(e, .op = copies[MAX(to, from) >= V16 ? CLASS_VECTOR : class], .units = {to, from});
    if (class == CLASS_GPR_PAIR) PUT(e, .op = S390_LGR, .units = {to + 1, from + 1});
}

static void emit_move(Emitter *e, const MInst *inst) {
    static const u16 spills[] = {S390_STG, S390_STG, S390_STD, S390_STD, S390_VST};
    static const u16 reloads[] = {S390_LG, S390_LG, S390_LD, S390_LD, S390_VL};
    S390Inst real = with_units(e, inst);
    u32 class = inst->variant;
    real.op = inst->op == MOP_SPILL ? spills[class] : reloads[class];
    if (inst->op == MOP_COPY)
        copy(e, class, real.units[0], real.units[1]);
    else if (class == CLASS_GPR_PAIR || class == CLASS_FPR_PAIR)
        access_pair(e, real, real.op);
    else
        s390_put_access(e, real);
}

static void emit_real(Emitter *e, const MInst *inst) {
    S390Inst real = with_units(e, inst);
    u32 traits = s390_form(real.op)->traits;
    bool is_spilled = inst->anchor_kind == ANCHOR_SLOT && inst->count && emit_unit(e, inst, inst->count - 1) == NO_UNIT;
    if (traits & UNTIED && s390_rows[real.op].next && (is_spilled || real.units[0] == real.units[1])) {
        if (real.units[0] != real.units[1])
            copy(e, real.units[0] < F0 ? CLASS_GPR : CLASS_FPR, real.units[0], real.units[1]);
        real.units[1] = real.units[2];
        real.op = s390_rows[real.op].next;
    }
    if (is_spilled) {
        real.op = s390_rows[real.op].next;
        if (s390_rows[real.op].bytes_read) real.offset += WORD - s390_rows[real.op].bytes_read;
    }
    if (s390_form(real.op)->traits & ADDRESSES)
        s390_put_access(e, real);
    else
        s390_put(e, &real);
}

static void emit_move_if(Emitter *e, const MInst *inst) {
    Label done = emit_new_label(e);
    emit_branch(e, (Branch){.test = inst, .target = done, .condition = condition_of(inst), .inverted = true});
    copy(e, inst->size, (u8)emit_unit(e, inst, 0), (u8)emit_unit(e, inst, 2));
    emit_label(e, done);
}

static void emit_table_jump(Emitter *e, u8 offset, u8 target) {
    PUT(e, .op = S390_LARL, .units = {target}, .label = emit_jump_table(e));
    PUT(e, .op = S390_AGF, .units = {target}, .base = target, .index = offset);
    PUT(e, .op = S390_BR, .units = {target});
}

static void put_call(Emitter *e, bool is_jump, ImageSymbolId callee) {
    PUT(e, .op = is_jump ? S390_JG : S390_BRASL, .condition = CC_ALWAYS, .units = {R14}, .symbol = callee,
        .relocation = R_390_PLT32DBL);
}

static void add_thread_pointer(Emitter *e, u8 unit) {
    PUT(e, .op = S390_EAR, .units = {R0}, .immediate = 0);
    PUT(e, .op = S390_SLLG, .units = {R0, R0}, .offset = 32);
    PUT(e, .op = S390_EAR, .units = {R0}, .immediate = 1);
    PUT(e, .op = S390_AGR, .units = {unit, R0});
}

/* The linker fills in the word that `bras` jumps over, and may replace the call, which a relocation marks. */
static void call_for_tls_offset(Emitter *e, ImageSymbolId variable) {
    ImageSymbolId table = symbol_map_routine(e->job->symbols, STR("_GLOBAL_OFFSET_TABLE_"));
    PUT(e, .op = S390_BRAS, .units = {R2}, .offset = 4 + WORD);
    buffer_fill(&e->code, 0, WORD);
    emit_relocation(e, e->code.size - WORD, R_390_TLS_GD64, variable, 0);
    if (e->text) {
        buffer_text(e->text, "\t.quad\t");
        image_print_symbol(e->image, e->text, variable);
        buffer_text(e->text, "@TLSGD\n");
    }
    PUT(e, .op = S390_LG, .units = {R2}, .base = R2);
    PUT(e, .op = S390_LARL, .units = {R12}, .symbol = table, .relocation = R_390_GOTPCDBL);
    size_t call = e->code.size;
    put_call(e, false, symbol_map_routine(e->job->symbols, STR("__tls_get_offset")));
    emit_relocation(e, call, R_390_TLS_GDCALL, variable, 0);
    if (e->text) {
        e->text->size--;
        buffer_text(e->text, ":tls_gdcall:");
        image_print_symbol(e->image, e->text, variable);
        buffer_byte(e->text, '\n');
    }
}

static void emit_tls_address(Emitter *e, const MInst *inst, u8 result) {
    if (e->image->purpose == IMAGE_FOR_JIT) {
        PUT(e, .op = S390_LARL, .units = {R2}, .symbol = inst->anchor, .relocation = R_390_GOTENT);
        put_call(e, false, symbol_map_routine(e->job->symbols, STR("__tls_get_addr")));
        return;
    }
    if (inst->variant == TLS_GENERAL_DYNAMIC) {
        call_for_tls_offset(e, inst->anchor);
    } else {
        PUT(e, .op = S390_LARL, .units = {result}, .symbol = inst->anchor, .relocation = R_390_TLS_IEENT);
        PUT(e, .op = S390_LG, .units = {result}, .base = result);
    }
    add_thread_pointer(e, result);
}

static void load_through_r0(Emitter *e, S390Inst real, u32 op, u32 transfer) {
    u8 result = real.units[0];
    real.op = (u16)op;
    real.units[0] = R0;
    s390_put(e, &real);
    PUT(e, .op = (u16)transfer, .units = {result, R0, R0});
}

static void emit_pair_constant(Emitter *e, S390Inst real) {
    for (u32 half = 0; half < 2; half++, real.units[0]++, real.offset += WORD)
        load_through_r0(e, real, S390_LGRL, S390_LDGR);
}

static void emit_indirect_call(Emitter *e, bool is_jump, u8 callee) {
    if (is_jump)
        PUT(e, .op = S390_BR, .units = {callee});
    else
        PUT(e, .op = S390_BASR, .units = {R14, callee});
}

static void emit_pseudo(Emitter *e, const MInst *inst) {
    S390Inst real = with_units(e, inst);
    u8 first = real.units[0], second = real.units[1];
    bool is_jump = inst->flags & MI_TAIL_CALL;
    switch (inst->op) {
    case S390_FLOAT_CONSTANT: /* it is repeated right into the vector register that passes it */
        load_through_r0(e, real, inst->extra, first > F15 ? S390_VLVGP : S390_LDGR);
        break;
    case S390_SPLAT_CONSTANT: load_through_r0(e, real, inst->extra, S390_VLVGP); break;
    case S390_PAIR_CONSTANT: emit_pair_constant(e, real); break;
    case S390_LOAD_PAIR: access_pair(e, real, S390_LD); break;
    case S390_STORE_PAIR: access_pair(e, real, S390_STD); break;
    case S390_MOVE_IF: emit_move_if(e, inst); break;
    case S390_READ_UNIT: copy(e, CLASS_GPR, first, inst->variant); break;
    case S390_TABLE_JUMP: emit_table_jump(e, first, second); break;
    case S390_BLOCKS: s390_emit_blocks(e, inst); break;
    case S390_CALL: put_call(e, is_jump, inst->anchor); break;
    case S390_CALL_VALUE: emit_indirect_call(e, is_jump, (u8)emit_unit(e, inst, inst->count - 1)); break;
    case S390_RETURN: PUT(e, .op = S390_BR, .units = {R14}); break;
    case S390_ALLOCA: s390_emit_alloca(e, first, second); break;
    case S390_RESTORE_STACK: copy(e, CLASS_GPR, R15, first); break;
    default: emit_tls_address(e, inst, first);
    }
}

static FlagEffect flag_effect(const MInst *inst) {
    u32 op = inst->op;
    if ((op >= S390_LOCGR && op <= S390_SELGR) || op == S390_MOVE_IF) return FLAGS_USED;
    bool only_moves =
        op < S390_XC || op == S390_RISBGN || op == S390_SLLG || op == S390_SRLG || op == S390_FLOAT_CONSTANT;
    return only_moves ? FLAGS_KEPT : FLAGS_LOST;
}

static bool only_compares(u32 op) { return (op >= S390_CR && op <= S390_TMHH) || (op >= S390_CEBR && op <= S390_CXBR); }

u32 s390_emit(Emitter *e, const MInst *inst) {
    if (only_compares(inst->op) && emit_repeats_compare(e, inst, flag_effect)) return 1;
    if (inst->op >= S390_FIRST_PSEUDO)
        emit_pseudo(e, inst);
    else if (inst->op == MOP_UNREACHABLE)
        PUT(e, .op = S390_TRAP);
    else if (inst->op < MOP_FIRST_OWN)
        emit_move(e, inst);
    else
        emit_real(e, inst);
    return 1;
}
