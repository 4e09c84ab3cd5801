/* Vector instructions as bytes and as text, and the moves of whole registers. */
#include "target/riscv/emit.h"

#include <inttypes.h>

enum { OP_V = 0x57, LOAD_FP = 0x07, STORE_FP = 0x27, UNMASKED = 1 << 25, VLENB = 8 };

const VectorRow rvv_rows[] = {
#define X(id, name, group, funct6, syntax, code, traits) {name, GROUP_##group, funct6, SYNTAX_##syntax, code, traits},
    RVV_INSTRUCTIONS(X)
#undef X
};

static void put_word(Emitter *e, u32 word) { buffer_integer(&e->code, word, 4, false); }

static void list_arithmetic(Buffer *text, const VectorInst *inst) {
    const VectorRow *row = rvv_row(inst->op);
    bool is_immediate = inst->flags & V_IMMEDIATE;
    u8 letter = is_immediate ? 'i' : !(inst->flags & V_SCALAR) ? 'v' : row->group == GROUP_F ? 'f' : 'x';
    buffer_byte(text, '\t');
    for (const char *c = row->name; *c; c++) buffer_byte(text, *c == '?' ? letter : (u8)*c);
    buffer_printf(text, "\t%s", rv_name(inst->result));
    if (row->syntax == SYNTAX_BINARY || row->syntax == SYNTAX_UNARY || row->syntax == SYNTAX_MERGE)
        buffer_printf(text, ", %s", rv_name(inst->x));
    if (is_immediate)
        buffer_printf(text, ", %" PRId64, inst->immediate);
    else if (row->syntax != SYNTAX_UNARY && row->syntax != SYNTAX_NULLARY)
        buffer_printf(text, ", %s", rv_name(inst->y));
    if (row->syntax == SYNTAX_TERNARY) buffer_printf(text, ", %s", rv_name(inst->x));
    buffer_text(text, row->syntax == SYNTAX_MERGE ? ", v0\n" : inst->is_masked ? ", v0.t\n" : "\n");
}

static void put_arithmetic(Emitter *e, const VectorInst *inst) {
    enum { WITH_IMMEDIATE = 3, WITH_SCALAR = 4 };
    const VectorRow *row = rvv_row(inst->op);
    u32 funct3 = inst->flags & V_IMMEDIATE ? WITH_IMMEDIATE : row->group | (inst->flags & V_SCALAR ? WITH_SCALAR : 0);
    u32 y = inst->flags & V_IMMEDIATE ? field(inst->immediate, 4, 0, 0) : rv_number(inst->y) | row->code;
    put_word(e, (u32)row->funct6 << 26 | (inst->is_masked ? 0 : UNMASKED) | rv_number(inst->x) << 20 | y << 15 |
                    funct3 << 12 | rv_number(inst->result) << 7 | OP_V);
    if (e->text) list_arithmetic(e->text, inst);
}

static void list_access(Buffer *text, const VectorInst *inst) {
    bool stores = inst->flags & V_STORES;
    u32 count = (u32)inst->immediate, bits = 8U << inst->size_log2;
    buffer_text(text, stores ? "\tvs" : "\tvl");
    if (inst->op == RVV_MASK_ACCESS) {
        buffer_byte(text, 'm');
    } else if (inst->op == RVV_WHOLE_ACCESS) {
        buffer_printf(text, "%ur", count);
    } else if (inst->op == RVV_INDEXED) {
        buffer_printf(text, "%cxei%u", stores ? 'o' : 'u', bits);
    } else {
        if (inst->op == RVV_STRIDED) buffer_byte(text, 's');
        if (count > 1) buffer_printf(text, "seg%u", count);
        buffer_printf(text, "e%u", bits);
    }
    buffer_printf(text, ".v\t%s, (%s)", rv_name(inst->result), rv_name(inst->y));
    if (inst->op == RVV_STRIDED || inst->op == RVV_INDEXED) buffer_printf(text, ", %s", rv_name(inst->x));
    buffer_text(text, inst->is_masked ? ", v0.t\n" : "\n");
}

/* A scatter is ordered, so that the last lane wins. */
static void put_access(Emitter *e, const VectorInst *inst) {
    static const u8 widths[] = {0, 5, 6, 7};
    bool stores = inst->flags & V_STORES;
    u32 mode = inst->op == RVV_STRIDED ? 2 : inst->op != RVV_INDEXED ? 0 : stores ? 3 : 1;
    u32 second = inst->op == RVV_MASK_ACCESS ? 0xb : inst->op == RVV_WHOLE_ACCESS ? 8 : rv_number(inst->x);
    put_word(e, (u32)(inst->immediate - 1) << 29 | mode << 26 | (inst->is_masked ? 0 : UNMASKED) | second << 20 |
                    rv_number(inst->y) << 15 | (u32)widths[inst->size_log2] << 12 | rv_number(inst->result) << 7 |
                    (stores ? STORE_FP : LOAD_FP));
    if (e->text) list_access(e->text, inst);
}

void rvv_put(Emitter *e, VectorInst inst) { (inst.op < RVV_CONTIGUOUS ? put_arithmetic : put_access)(e, &inst); }

static void emit_configuration(Emitter *e, const MInst *inst) {
    static const char multipliers[][4] = {"m1", "m2", "m4", "m8", "", "mf8", "mf4", "mf2"};
    Shape shape = shape_of_inst(inst);
    bool keeps_tail = inst->variant & V_KEEPS_TAIL, keeps_masked = inst->variant & V_KEEPS_MASKED;
    u32 lmul = (u32)shape_lmul_log2(shape) & 7, result = ZERO, length = rv_unit(e, inst, 0);
    u32 word = (lmul | shape.size_log2 << 3 | !keeps_tail << 6 | !keeps_masked << 7) << 20 | 7 << 12 | OP_V;
    bool is_constant = length == ZERO && !(inst->variant & V_IMMEDIATE);
    if (is_constant && fits_unsigned(inst->extra, SMALL_IMMEDIATE_BITS)) {
        put_word(e, 3U << 30 | word | inst->extra << 15);
        if (e->text) buffer_printf(e->text, "\tvsetivli\tzero, %u", inst->extra);
    } else {
        if (is_constant && inst->extra == WHOLE_LENGTH)
            result = SCRATCH;
        else if (is_constant)
            rv_put_constant(e, length = SCRATCH, inst->extra);
        put_word(e, word | rv_number(length) << 15 | rv_number(result) << 7);
        if (e->text) buffer_printf(e->text, "\tvsetvli\t%s, %s", rv_name(result), rv_name(length));
    }
    if (e->text)
        buffer_printf(e->text, ", e%u, %s, t%c, m%c\n", 8U << shape.size_log2, multipliers[lmul],
                      keeps_tail ? 'u' : 'a', keeps_masked ? 'u' : 'a');
}

/* The largest aligned group that starts at the units whose bits are or-ed in `places`. */
static u32 next_group(u32 places, u32 left) {
    return 1U << MIN(trailing_zeros(places), log2_floor(MIN(left, (u32)MAX_GROUP)));
}

void rvv_put_copy(Emitter *e, u32 to, u32 from, u32 count) {
    bool goes_backwards = to > from && to < from + count;
    for (u32 done = 0, group; done < count; done += group) {
        group = goes_backwards ? 1 : next_group((to + done) | (from + done), count - done);
        u32 at = goes_backwards ? count - 1 - done : done;
        put_word(e, 0x9e003000 | rv_number(from + at) << 20 | (group - 1) << 15 | rv_number(to + at) << 7 | OP_V);
        if (e->text) buffer_printf(e->text, "\tvmv%ur.v\t%s, %s\n", group, rv_name(to + at), rv_name(from + at));
    }
}

void rvv_put_transfer(Emitter *e, bool stores, u32 first, u32 count, FramePlace place) {
    for (u32 done = 0, group; done < count; done += group) {
        group = next_group(first + done, count - done);
        bool is_at_base = !place.offset.fixed && !place.offset.scaled;
        if (!is_at_base) rv_put_address(e, SCRATCH, place);
        rvv_put(e, (VectorInst){RVV_WHOLE_ACCESS, first + done, ZERO, is_at_base ? place.base : SCRATCH, group,
                                .flags = stores ? V_STORES : 0});
        place.offset.scaled += (i64)VLENB * group;
    }
}

static void emit_constant(Emitter *e, const MInst *inst) {
    u32 result = rv_unit(e, inst, AT_RESULT);
    if (inst->op == RVV_FILL_MASK) {
        rvv_put(e, (VectorInst){inst->immediate ? RVV_MXNOR : RVV_MXOR, result, result, result, .flags = 0});
    } else if (inst->op == RVV_FILL) {
        bool is_small = fits_signed(inst->immediate, SMALL_IMMEDIATE_BITS);
        if (!is_small) rv_emit_constant(e, SCRATCH, inst->immediate);
        rvv_put(e, (VectorInst){RVV_MOVE, result, ZERO, SCRATCH, inst->immediate,
                                .flags = is_small ? V_IMMEDIATE : V_SCALAR});
    } else {
        bool is_mask = inst->op == RVV_ANCHORED_MASK;
        rv_emit_access(e, RV_ADDI, SCRATCH, inst);
        rvv_put(e, (VectorInst){is_mask ? RVV_MASK_ACCESS : RVV_CONTIGUOUS, result, ZERO, SCRATCH, 1,
                                .size_log2 = shape_of_inst(inst).size_log2});
    }
}

void rvv_emit(Emitter *e, const MInst *inst) {
    if (inst->op >= RVV_FILL) {
        (inst->op == RVV_CONFIGURE ? emit_configuration : emit_constant)(e, inst);
        return;
    }
    VectorInst real = {inst->op,
                       rv_unit(e, inst, AT_RESULT),
                       rv_unit(e, inst, AT_X),
                       rv_unit(e, inst, AT_Y),
                       inst->immediate,
                       inst->variant,
                       inst->scale_log2,
                       rv_unit(e, inst, AT_MASK) == V0};
    /* An addition to a wide operand in place has it as the old value. */
    if (real.op < RVV_CONTIGUOUS && rvv_row(real.op)->syntax == SYNTAX_BINARY && real.x == ZERO) real.x = real.result;
    if (inst->variant & V_OWN_ROUNDING) rv_put_i(e, RV_FSRMI, SCRATCH, ZERO, inst->immediate);
    rvv_put(e, real);
    if (inst->variant & V_OWN_ROUNDING) rv_put_r(e, RV_FSRM, ZERO, SCRATCH, ZERO);
}
