/* Branches in all their lengths. One that cannot reach skips over a jump. */
#include "target/riscv/emit.h"

enum { SHORT = 2, PLAIN = 4, FAR_JUMP = 8, JAL = 0x6f, C_NOP = 0x0001 };

static Test test_of(const Emitter *e, const Branch *branch) {
    return (Test){branch->condition ^ branch->inverted, rv_unit(e, branch->test, 0), rv_unit(e, branch->test, 1)};
}

static bool has_short_form(Test test) { return test.condition <= CC_NE && test.right == ZERO && test.left <= A5; }

static void write_conditional(u8 *out, Test test, i64 n, u32 size) {
    u32 bits = size == SHORT ? 0xc001 | test.condition << 13 | test.left << 7 | field(n, 8, 8, 12) |
                                   field(n, 4, 3, 10) | field(n, 7, 6, 5) | field(n, 2, 1, 3) | field(n, 5, 5, 2)
                             : 0x63 | test.condition << 12 | rv_number(test.left) << 15 | rv_number(test.right) << 20 |
                                   field(n, 12, 12, 31) | field(n, 10, 5, 25) | field(n, 4, 1, 8) | field(n, 11, 11, 7);
    store_integer(out, bits, size, false);
}

static void write_jump(u8 *out, i64 n, u32 size) {
    if (size == SHORT) {
        store_integer(out,
                      0xa001 | field(n, 11, 11, 12) | field(n, 4, 4, 11) | field(n, 9, 8, 9) | field(n, 10, 10, 8) |
                          field(n, 6, 6, 7) | field(n, 7, 7, 6) | field(n, 3, 1, 3) | field(n, 5, 5, 2),
                      SHORT, false);
    } else if (size == PLAIN) {
        store_integer(out, rv_with_j(JAL, n), PLAIN, false);
    } else {
        store_integer(out, rv_with_high(rv_rows[RV_AUIPC].bits | rv_number(SCRATCH) << 7, n), PLAIN, false);
        store_integer(out + PLAIN, rv_with_i(rv_rows[RV_JALR].bits | rv_number(SCRATCH) << 15, n), PLAIN, false);
    }
}

/* `target` is null if a label will follow. */
static void list_conditional(Emitter *e, Test test, const char *target) {
    static const char names[][5] = {"beq", "bne", "", "", "blt", "bge", "bltu", "bgeu"};
    if (!e->text) return;
    buffer_printf(e->text, "\t%s\t%s, %s, ", names[test.condition], rv_name(test.left), rv_name(test.right));
    if (target) buffer_printf(e->text, "%s\n", target);
}

static u32 near_size(Test test) { return has_short_form(test) ? SHORT : PLAIN; }

Skip rv_begin_skip(Emitter *e, Test test) {
    Skip skip = {test, e->code.size};
    buffer_extend(&e->code, near_size(test));
    list_conditional(e, test, "2f");
    return skip;
}

void rv_end_skip(Emitter *e, Skip skip) {
    write_conditional(e->code.bytes + skip.at, skip.test, (i64)(e->code.size - skip.at), near_size(skip.test));
    if (e->text) buffer_text(e->text, "2:\n");
}

size_t rv_begin_repeat(Emitter *e) {
    if (e->text) buffer_text(e->text, "3:\n");
    return e->code.size;
}

void rv_end_repeat(Emitter *e, size_t start, Test test) {
    i64 distance = (i64)start - (i64)e->code.size;
    write_conditional(buffer_extend(&e->code, near_size(test)), test, distance, near_size(test));
    list_conditional(e, test, "3b");
}

static u32 jump_size(i64 distance) { return fits_signed(distance, 21) ? PLAIN : FAR_JUMP; }

u32 rv_branch_size(const Emitter *e, const Branch *branch, i64 distance) {
    u32 size;
    if (!branch->test)
        size = fits_signed(distance, 12) ? SHORT : jump_size(distance);
    else if (fits_signed(distance, 13))
        size = fits_signed(distance, 9) ? near_size(test_of(e, branch)) : PLAIN;
    else
        size = PLAIN + jump_size(distance - PLAIN);
    return MAX(size, branch->size);
}

void rv_write_branch(Emitter *e, const Branch *branch, i64 distance, u8 *out) {
    u32 skip_size = branch->test && branch->size > PLAIN ? PLAIN : 0, size = branch->size - skip_size;
    bool jumps = !branch->test || skip_size;
    if (branch->test) {
        Test test = test_of(e, branch);
        test.condition ^= jumps;
        write_conditional(out, test, jumps ? branch->size : distance, jumps ? skip_size : size);
        list_conditional(e, test, jumps ? "2f" : NULL);
    }
    if (jumps) write_jump(out + skip_size, distance - skip_size, size);
    if (!e->text) return;
    if (jumps) buffer_text(e->text, size == FAR_JUMP ? "\tjump\t" : "\tj\t");
    emit_print_label(e, branch->target);
    if (size == FAR_JUMP) buffer_printf(e->text, ", %s", rv_name(SCRATCH));
    buffer_text(e->text, skip_size ? "\n2:\n" : "\n");
}

void rv_write_nops(u8 *out, u32 size) {
    for (u32 at = 0; at < size; at += SHORT) store_integer(out + at, C_NOP, SHORT, false);
}
