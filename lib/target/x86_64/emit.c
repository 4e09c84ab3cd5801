/* From allocated instructions to real ones: addresses, moves, pseudo-instructions, and the shorter forms that depend
 * on the registers chosen. `Emitter.memory` says which register the zero and sign flags describe. */
#include "target/x86_64/emit.h"

#include <elf.h>

enum { MAX_FLAG_LOOKAHEAD = 12 };

static u64 flags_describing(u32 unit, u32 size) { return map_pair(size, unit); }

static X86Memory address_of(const Emitter *e, const MInst *inst) {
    X86Memory memory = x86_at(NO_REGISTER, inst->offset);
    u32 last = inst->count;
    if (inst->flags & MI_HAS_INDEX) memory.index = (u8)emit_unit(e, inst, --last);
    if (inst->flags & MI_HAS_BASE) memory.base = (u8)emit_unit(e, inst, --last);
    memory.scale_log2 = inst->scale_log2;
    switch (inst->anchor_kind) {
    case ANCHOR_SLOT:
        memory.base = (u8)x86_frame_register(e);
        memory.offset += e->frame.locals_offset + (i32)e->machine->slots.items[inst->anchor].offset.fixed;
        break;
    case ANCHOR_INCOMING:
        memory.base = (u8)x86_frame_register(e);
        memory.offset += e->frame.incoming_offset;
        break;
    case ANCHOR_OUTGOING: memory.base = RSP; break;
    case ANCHOR_SYMBOL: return x86_at_symbol(inst->anchor, R_X86_64_PC32, inst->offset);
    case ANCHOR_GOT: return x86_at_symbol(inst->anchor, R_X86_64_GOTPCREL, 0);
    default: break;
    }
    return memory;
}

static X86Inst with_units(const Emitter *e, const MInst *inst) {
    X86Inst real = {.op = inst->op, .size = inst->size, .condition = inst->variant, .immediate = inst->immediate};
    const MOperand *operands = mir_operands(e->machine, inst);
    for (u32 i = 0; i < MIN(inst->count, COUNT_OF(real.units)); i++) real.units[i] = (u8)operands[i].unit;
    if (inst->anchor_kind) real.memory = address_of(e, inst);
    return real;
}

/* Only moves come between a compare and its user. */
static bool flags_are_live_after(const Emitter *e, const MInst *inst) {
    for (const MInst *end = MIN(inst + MAX_FLAG_LOOKAHEAD, e->block_end); ++inst < end;) {
        if (inst->op == X86_BRANCH || inst->op == X86_CMOV_VECTOR) return true;
        if (inst->op < MOP_FIRST_OWN || inst->flags & MI_REPEATABLE) continue;
        if (inst->op >= X86_FIRST_PSEUDO) return false;
        u32 traits = x86_rows[inst->op].traits;
        if (!(traits & KEEPS_FLAGS)) return traits & WITH_CC;
    }
    return inst < e->block_end;
}

static void emit_constant(Emitter *e, const MInst *inst) {
    u8 unit = (u8)emit_unit(e, inst, 0);
    i64 value = inst->immediate;
    if (!value && !flags_are_live_after(e, inst))
        PUT(e, .op = X86_XOR, .size = 4, .units = {unit, unit, unit});
    else if (fits_unsigned((u64)value, 32))
        PUT(e, .op = X86_MOV_IMM32, .units = {unit}, .immediate = value);
    else
        PUT(e, .op = fits_signed(value, 32) ? X86_STORE_IMM : X86_MOV_IMM64, .size = 8, .units = {unit},
            .immediate = value);
}

/* A copy and an addition to it are one `lea`. */
static bool join_addition(Emitter *e, const MInst *copy) {
    const MInst *add = copy + 1;
    Unit to = emit_unit(e, copy, 0), from = emit_unit(e, copy, 1);
    bool doubles = add->op == X86_SHL_IMM && add->immediate == 1;
    if ((add->op != X86_ADD && add->op != X86_ADD_IMM && !doubles) || add->anchor_kind || add->size < 4 ||
        emit_unit(e, add, 0) != to || flags_are_live_after(e, add))
        return false;
    X86Memory sum = x86_at(from, add->op == X86_ADD_IMM ? (i32)add->immediate : 0);
    if (add->op != X86_ADD_IMM) sum.index = (u8)(doubles || emit_unit(e, add, 2) == to ? from : emit_unit(e, add, 2));
    PUT(e, .op = X86_LEA, .size = add->size, .units = {(u8)to}, .memory = sum);
    return true;
}

static void emit_move(Emitter *e, const MInst *inst) {
    static const struct {
        u16 copy, spill, reload;
        u8 size;
    } moves[] = {
        [CLASS_GPR] = {X86_MOV, X86_STORE, X86_MOV, 8},
        [CLASS_SCALAR] = {X86_MOVAPS, X86_STORE_SD, X86_MOVSD, 8},
        [CLASS_XMM] = {X86_MOVAPS, X86_STORE_UPS, X86_MOVUPS, 16},
        [CLASS_YMM] = {X86_MOVAPS, X86_STORE_UPS, X86_MOVUPS, 32},
    };
    X86Inst real = with_units(e, inst);
    u32 class = inst->variant;
    real.op = inst->op == MOP_COPY    ? moves[class].copy
              : inst->op == MOP_SPILL ? moves[class].spill
                                      : moves[class].reload;
    real.size = moves[class].size;
    x86_put(e, &real);
}

static void emit_divide(Emitter *e, const MInst *inst) {
    X86Inst divide = with_units(e, inst);
    divide.op = inst->variant ? X86_IDIV : X86_DIV;
    if (inst->variant)
        PUT(e, .op = inst->size == 8 ? X86_CQO : X86_CDQ);
    else
        PUT(e, .op = X86_XOR, .size = 4, .units = {RDX, RDX, RDX});
    x86_put(e, &divide);
}

static void emit_vector_cmov(Emitter *e, const MInst *inst) {
    Label done = emit_new_label(e);
    emit_branch(e, (Branch){.test = inst, .target = done, .condition = inst->variant, .inverted = true});
    PUT(e, .op = X86_MOVAPS, .size = inst->size, .units = {(u8)emit_unit(e, inst, 0), (u8)emit_unit(e, inst, 2)});
    emit_label(e, done);
}

static void emit_table_jump(Emitter *e, const MInst *inst) {
    u8 table = (u8)emit_unit(e, inst, 1), target = (u8)emit_unit(e, inst, 2);
    X86Memory start = x86_at(NO_REGISTER, 0), entry = x86_at(table, 0);
    start.label = emit_jump_table(e);
    entry.index = (u8)emit_unit(e, inst, 0);
    entry.scale_log2 = 2;
    PUT(e, .op = X86_LEA, .size = 8, .units = {table}, .memory = start);
    PUT(e, .op = X86_MOVSX32, .size = 8, .units = {target}, .memory = entry);
    PUT(e, .op = X86_ADD, .size = 8, .units = {target, target, table});
    PUT(e, .op = X86_JMP_INDIRECT, .units = {target});
}

static void put_padding(Emitter *e, u8 prefix) {
    buffer_byte(&e->code, prefix);
    if (e->text) buffer_printf(e->text, "\t.byte\t0x%x\n", prefix);
}

static void emit_tls_address(Emitter *e, const MInst *inst) {
    u8 result = (u8)emit_unit(e, inst, 0);
    if (inst->variant != TLS_GENERAL_DYNAMIC) {
        X86Memory thread = x86_at(NO_REGISTER, 0);
        thread.in_thread = true;
        PUT(e, .op = X86_MOV, .size = 8, .units = {result}, .memory = thread);
        PUT(e, .op = X86_ADD, .size = 8, .units = {result, result},
            .memory = x86_at_symbol(inst->anchor, R_X86_64_GOTTPOFF, 0));
        return;
    }
    /* The linker recognises exactly these bytes, and may put a shorter sequence in their place. */
    put_padding(e, 0x66);
    PUT(e, .op = X86_LEA, .size = 8, .units = {RDI}, .memory = x86_at_symbol(inst->anchor, R_X86_64_TLSGD, 0));
    put_padding(e, 0x66);
    put_padding(e, 0x66);
    put_padding(e, 0x48);
    x86_put_transfer(e, false, symbol_map_routine(e->job->symbols, STR("__tls_get_addr")));
}

static void emit_pseudo(Emitter *e, const MInst *inst) {
    u8 first = inst->count ? (u8)emit_unit(e, inst, 0) : 0;
    bool is_jump = inst->flags & MI_TAIL_CALL;
    switch (inst->op) {
    case X86_CONSTANT: emit_constant(e, inst); break;
    case X86_ZERO_VECTOR: PUT(e, .op = X86_XORPS, .units = {first, first, first}); break;
    case X86_ONES_VECTOR: PUT(e, .op = X86_PCMPEQD, .size = inst->size, .units = {first, first, first}); break;
    case X86_TEST_RESULT:
        if (inst->anchor_kind)
            PUT(e, .op = X86_CMP_IMM, .size = inst->size, .memory = address_of(e, inst));
        else if (e->memory != flags_describing(first, inst->size))
            PUT(e, .op = X86_TEST, .size = inst->size, .units = {first, first});
        break;
    case X86_DIVIDE: emit_divide(e, inst); break;
    case X86_CMOV_VECTOR: emit_vector_cmov(e, inst); break;
    case X86_TABLE_JUMP: emit_table_jump(e, inst); break;
    case X86_CALL: x86_put_transfer(e, is_jump, inst->anchor); break;
    case X86_CALL_VALUE:
        PUT(e, .op = is_jump ? X86_JMP_INDIRECT : X86_CALL_INDIRECT,
            .units = {(u8)emit_unit(e, inst, inst->count - 1)});
        break;
    case X86_ALLOCA: x86_emit_alloca(e, first, emit_unit(e, inst, 1)); break;
    case X86_READ_UNIT: PUT(e, .op = X86_MOV, .size = 8, .units = {first, inst->variant}); break;
    case X86_RESTORE_STACK: PUT(e, .op = X86_MOV, .size = 8, .units = {RSP, first}); break;
    default: emit_tls_address(e, inst);
    }
    e->memory = 0;
}

/* Code that knows only SSE runs slowly while the upper halves are in use. */
static void clear_upper_halves(Emitter *e, const MInst *transfer) {
    mir_each_operand (operand, e->machine, transfer)
        if (!(operand->role & ROLE_DEF) && e->machine->classes.items[operand->reg] == CLASS_YMM) return;
    PUT(e, .op = X86_VZEROUPPER);
}

static u32 emit_one(Emitter *e, const MInst *inst) {
    if (inst->flags & (MI_CALL | MI_RETURN) && e->frame.notes & USES_YMM) clear_upper_halves(e, inst);
    if (inst->op >= X86_FIRST_PSEUDO) {
        emit_pseudo(e, inst);
    } else if (inst->op >= MOP_FIRST_OWN) {
        X86Inst real = with_units(e, inst);
        if (real.op == X86_ADD_IMM && (real.immediate == 1 || real.immediate == -1))
            real.op = real.immediate == 1 ? X86_INC : X86_DEC;
        if (real.op == X86_CMOV) real.condition ^= inst->is_commuted;
        if (real.op == X86_CMP_IMM && !real.immediate && !inst->anchor_kind)
            real.op = X86_TEST, real.units[1] = real.units[0];
        x86_put(e, &real);
        const X86Row *row = &x86_rows[real.op];
        bool result_is_in_register = row->form != FORM_M || !inst->anchor_kind;
        e->memory = row->traits & SETS_ZS && result_is_in_register ? flags_describing(real.units[0], real.size) : 0;
    } else if (inst->op == MOP_UNREACHABLE) {
        PUT(e, .op = X86_UD2);
    } else if (inst->op == MOP_COPY && inst->variant == CLASS_GPR && join_addition(e, inst)) {
        e->memory = 0;
        return 2;
    } else {
        emit_move(e, inst);
        if (inst->op != MOP_SPILL && emit_unit(e, inst, 0) == (u32)e->memory) e->memory = 0;
    }
    return 1;
}

static bool is_compare(u32 op) {
    return (op >= X86_CMP && op <= X86_BT_IMM) || op == X86_TEST_RESULT || op == X86_UCOMISS || op == X86_UCOMISD;
}

static bool reads_unit(const Emitter *e, const MInst *inst, Unit unit) {
    mir_each_operand (operand, e->machine, inst)
        if (operand->unit == unit) return true;
    return false;
}

/* A register is cleared more cheaply before the compare, where the flags do not matter yet. */
static bool clear_before_compare(Emitter *e, const MInst *compare) {
    const MInst *clear = compare + 1;
    if (clear->op != X86_CONSTANT || clear->immediate || reads_unit(e, compare, emit_unit(e, clear, 0))) return false;
    u8 unit = (u8)emit_unit(e, clear, 0);
    PUT(e, .op = X86_XOR, .size = 4, .units = {unit, unit, unit});
    e->memory = 0;
    emit_one(e, compare);
    return true;
}

/* Zero is made by `xor` only where no user of the flags follows. */
static FlagEffect flag_effect(const MInst *inst) {
    if (inst->op == X86_CONSTANT) return inst->immediate ? FLAGS_KEPT : FLAGS_KEPT_FOR_USER;
    if (inst->op >= X86_FIRST_PSEUDO) return FLAGS_LOST;
    u32 traits = x86_rows[inst->op].traits;
    return traits & WITH_CC ? FLAGS_USED : traits & KEEPS_FLAGS ? FLAGS_KEPT : FLAGS_LOST;
}

u32 x86_emit(Emitter *e, const MInst *inst) {
    if (!is_compare(inst->op)) return emit_one(e, inst);
    if (emit_repeats_compare(e, inst, flag_effect)) return 1;
    return clear_before_compare(e, inst) ? 2 : emit_one(e, inst);
}
