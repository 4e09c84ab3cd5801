/* Branches. One that compares or counts reaches 64 KiB; beyond that, the opposite test jumps over a long branch. */
#include "target/s390x/emit.h"

enum { NEAR_BITS = 17, SHORT_SIZE = 4, LONG_SIZE = 6 };

static bool counts(u32 op) { return op == S390_BRCT || op == S390_BRCTG; }
static bool compares(u32 op) { return op >= S390_CRJ && op <= S390_CLGIJ; }

static u32 op_of(const Branch *branch) { return branch->test ? branch->test->op : S390_J; }

static u8 condition_of(const Branch *branch) {
    if (!branch->test) return CC_ALWAYS;
    bool is_ordered = compares(op_of(branch)) || counts(op_of(branch));
    return branch->condition ^ (branch->inverted ? is_ordered ? CC_ORDERED : CC_ALWAYS : 0);
}

u32 s390_branch_size(const Emitter *e, const Branch *branch, i64 distance) {
    (void)e;
    u32 op = op_of(branch), size = fits_signed(distance, NEAR_BITS) ? SHORT_SIZE : LONG_SIZE;
    if (compares(op)) size = size == SHORT_SIZE ? LONG_SIZE : 2 * LONG_SIZE;
    if (counts(op) && (size == LONG_SIZE || condition_of(branch) == CC_EQUAL)) size = SHORT_SIZE + LONG_SIZE;
    return MAX(size, branch->size);
}

static u32 write(const Emitter *e, const S390Inst *inst, u8 *out) {
    if (e->text) s390_list(e, inst);
    return s390_encode(inst, out);
}

void s390_write_branch(Emitter *e, const Branch *branch, i64 distance, u8 *out) {
    u32 op = op_of(branch), done = 0;
    S390Inst jump = {.op = (u16)op, .condition = condition_of(branch), .offset = distance, .label = branch->target};
    if (compares(op) || counts(op)) {
        for (u32 i = 0; i < branch->test->count; i++) jump.units[i] = (u8)emit_unit(e, branch->test, i);
        jump.immediate = branch->test->immediate;
    } else {
        jump.op = branch->size == SHORT_SIZE ? S390_J : S390_JG;
    }
    if (branch->size > LONG_SIZE) {
        S390Inst first = jump;
        first.label = 0;
        first.offset = branch->size;
        first.condition ^= CC_ORDERED;
        if (counts(op)) {
            first.op = op == S390_BRCT ? S390_AHI : S390_AGHI;
            first.immediate = -1;
        }
        done = write(e, &first, out);
        /* The decrement may overflow, which is not zero either. */
        jump.condition = !counts(op) ? CC_ALWAYS : jump.condition == CC_EQUAL ? CC_EQUAL : CC_ALWAYS ^ CC_EQUAL;
        jump.op = S390_JG;
        jump.offset -= done;
    }
    write(e, &jump, out + done);
}

void s390_write_nops(u8 *out, u32 size) { memset(out, 0x07, size); /* bcr 0, %r7 */ }
