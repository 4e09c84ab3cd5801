/* From allocated instructions to real ones: moves, constants, compares that need no repeating, and branches. */
#include "target/aarch64/emit.h"

#include <elf.h>

enum { INST_SIZE = 4, MAX_TEST_LOOKBACK = 32 };

static void put_copy(Emitter *e, u32 class, u8 to, u8 from) {
    if (class == CLASS_GPR)
        PUT(e, .op = A64_MOV, .size = 8, .units = {to, from});
    else if (class == CLASS_P)
        PUT(e, .op = A64_P_ORR, .units = {to, from, from, from});
    else
        PUT(e, .op = class < CLASS_Z ? A64_V_ORR : A64_Z_ORR, .variant = true, .units = {to, from, from});
}

static void emit_copy(Emitter *e, const MInst *inst) {
    u32 width = e->machine->registers->classes[inst->variant].width, to = emit_unit(e, inst, 0),
        from = emit_unit(e, inst, 1);
    for (u32 i = 0; i < width; i++) {
        u32 part = to < from ? i : width - 1 - i;
        put_copy(e, inst->variant, (u8)(to + part), (u8)(from + part));
    }
}

static void emit_address(Emitter *e, const MInst *inst, u8 unit) {
    A64Inst page = {.op = A64_ADRP, .size = 8, .units = {unit, unit}, .base = unit, .symbol = inst->anchor};
    A64Inst rest = page;
    if (inst->anchor_kind == ANCHOR_GOT) {
        page.relocation = R_AARCH64_ADR_GOT_PAGE;
        rest.op = A64_LDR;
        rest.relocation = R_AARCH64_LD64_GOT_LO12_NC;
    } else if (inst->anchor_kind == ANCHOR_SYMBOL) {
        page.relocation = R_AARCH64_ADR_PREL_PG_HI21;
        rest.op = A64_ADD_IMM;
        rest.relocation = R_AARCH64_ADD_ABS_LO12_NC;
        page.immediate = rest.immediate = inst->offset;
    } else {
        FramePlace place = a64_frame_place(e, inst);
        a64_put_sum(e, unit, place.base, place.offset);
        return;
    }
    a64_put(e, &page);
    a64_put(e, &rest);
}

static void emit_pseudo(Emitter *e, const MInst *inst) {
    u8 unit = (u8)emit_unit(e, inst, 0);
    switch (inst->op) {
    case A64_CONSTANT: a64_put_constant(e, unit, (u64)inst->immediate, 8); break;
    case A64_FLOAT_CONSTANT: a64_put_float_constant(e, unit, (u64)inst->immediate, inst->size); break;
    case A64_SVE_CONSTANT: a64_put_sve_constant(e, unit, (u64)inst->immediate); break;
    case A64_ADDRESS: emit_address(e, inst, unit); break;
    case A64_LENGTH: a64_put_length(e, unit, inst->immediate); break;
    case A64_READ_UNIT: a64_put_sum(e, unit, inst->variant, (Size){0}); break;
    default:
        PUT(e, .op = A64_B_IF, .variant = inst->variant ^ 1, .immediate = 2 * (i64)INST_SIZE);
        put_copy(e, inst->size, unit, (u8)emit_unit(e, inst, 2));
    }
}

static bool is_compare(u32 op) {
    return (op >= A64_CMP && op <= A64_TST) || op == A64_CMP_EXT || op == A64_CMP_IMM || op == A64_CMN_IMM ||
           op == A64_TST_IMM || op == A64_FCMP || op == A64_FCMP_ZERO;
}

static bool sets_flags_by_lanes(u32 op) { return (op >= A64_Z_CMPEQ && op <= A64_Z_CMPLE_IMM) || op == A64_P_WHILELO; }

static FlagEffect flag_effect(const MInst *inst) {
    u32 op = inst->op;
    bool is_chained = (op >= A64_CCMP && op <= A64_CCMN_IMM) || op == A64_FCCMP;
    return is_compare(op) || op == A64_SUBS || is_chained || sets_flags_by_lanes(op) || op == A64_P_PTEST ||
                   op >= A64_FIRST_BARRIER
               ? FLAGS_LOST
               : FLAGS_KEPT;
}

/* What makes a predicate also says whether any lane is true. */
static bool repeats_predicate_test(const Emitter *e, const MInst *test) {
    const MOperand *tested = mir_operands(e->machine, test);
    const MInst *inst = test, *first = e->machine->insts.items + e->machine->blocks[e->block].first;
    while (tested[0].reg == tested[1].reg && inst > first && test - inst < MAX_TEST_LOOKBACK)
        if (flag_effect(--inst) == FLAGS_LOST)
            return sets_flags_by_lanes(inst->op) && mir_operands(e->machine, inst)->reg == tested->reg;
    return false;
}

static bool is_needless(const Emitter *e, const MInst *inst) {
    return is_compare(inst->op) ? emit_repeats_compare(e, inst, flag_effect)
                                : inst->op == A64_P_PTEST && repeats_predicate_test(e, inst);
}

u32 a64_emit(Emitter *e, const MInst *inst) {
    if (e->memory && a64_was_paired(e, inst)) return 1;
    if (inst->op >= A64_FIRST_BARRIER) {
        a64_emit_sequence(e, inst);
    } else if (inst->op >= A64_FIRST_PSEUDO) {
        emit_pseudo(e, inst);
    } else if (inst->op == MOP_COPY) {
        emit_copy(e, inst);
    } else if (inst->op == MOP_SPILL || inst->op == MOP_RELOAD) {
        a64_emit_spill_or_reload(e, inst);
    } else if (inst->op == MOP_UNREACHABLE) {
        PUT(e, .op = A64_TRAP);
    } else if (inst->anchor_kind || a64_addressing(inst)) {
        a64_emit_access(e, inst);
    } else if (!is_needless(e, inst)) {
        A64Inst real = a64_real(e, inst);
        a64_put(e, &real);
    }
    return 1;
}

/* The long form skips over a jump. */
u32 a64_branch_size(const Emitter *e, const Branch *branch, i64 distance) {
    (void)e;
    if (!branch->test) return INST_SIZE;
    bool tests_bit = branch->test->op == A64_TBZ || branch->test->op == A64_TBNZ;
    return branch->size <= INST_SIZE && fits_signed(distance, tests_bit ? 16 : 21) ? INST_SIZE : 2 * INST_SIZE;
}

static void write_inst(Emitter *e, const A64Inst *inst, u8 *out) {
    store_integer(out, a64_encode(inst), INST_SIZE, false);
    if (e->text) a64_list(e, inst);
}

void a64_write_branch(Emitter *e, const Branch *branch, i64 distance, u8 *out) {
    if (branch->test) {
        bool is_long = branch->size > INST_SIZE;
        A64Inst test = a64_real(e, branch->test);
        if (branch->inverted != is_long) {
            if (test.op == A64_B_IF)
                test.variant ^= 1;
            else
                test.op += (test.op - A64_CBZ) % 2 ? -1 : 1;
        }
        test.immediate = is_long ? branch->size : distance;
        test.label = is_long ? 0 : branch->target;
        write_inst(e, &test, out);
        if (!is_long) return;
        out += INST_SIZE;
        distance -= INST_SIZE;
    }
    if (!fits_signed(distance, 28)) {
        const Symbol *symbol = ir_own_symbol(e->job->fn);
        ir_fail(e->job->module, STATUS_UNSUPPORTED, symbol->loc, "'%s' has a jump of more than 128 MiB",
                symbol->name.data);
    }
    write_inst(e, &(A64Inst){.op = A64_B, .immediate = distance, .label = branch->target}, out);
}

void a64_write_nops(u8 *out, u32 size) {
    for (u32 at = 0; at < size; at += INST_SIZE) store_integer(out + at, a64_rows[A64_NOP].word, INST_SIZE, false);
}
