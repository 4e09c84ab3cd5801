/* A copy or a clearing whose length is not a constant. `exrl` runs another instruction with its length taken from a
 * register, so up to 256 bytes take four instructions, and no call. */
#include "target/s390x/emit.h"

void s390_emit_blocks(Emitter *e, const MInst *inst) {
    u8 last = (u8)emit_unit(e, inst, 0), size = (u8)emit_unit(e, inst, 1), to = (u8)emit_unit(e, inst, 2);
    u8 from = (u8)emit_unit(e, inst, inst->count - 1);
    S390Inst block = {.op = (u16)inst->extra, .units = {from}, .base = to, .immediate = BLOCK_BYTES - 1};
    Label again = emit_new_label(e), one_block = emit_new_label(e), done = emit_new_label(e);
    PUT(e, .op = S390_AGHIK, .units = {last, size}, .immediate = -1);
    PUT(e, .op = S390_CLGIJ, .condition = CC_LOW | CC_EQUAL, .units = {last}, .immediate = BLOCK_BYTES - 1,
        .label = one_block);
    PUT(e, .op = S390_CGIJ, .condition = CC_EQUAL, .units = {last}, .immediate = -1, .label = done);

    PUT(e, .op = S390_SRLG, .units = {R0, last}, .offset = log2_floor(BLOCK_BYTES));
    emit_label(e, again);
    s390_put(e, &block);
    PUT(e, .op = S390_LA, .units = {to}, .base = to, .offset = BLOCK_BYTES);
    if (from != to) PUT(e, .op = S390_LA, .units = {from}, .base = from, .offset = BLOCK_BYTES);
    PUT(e, .op = S390_BRCTG, .units = {R0}, .label = again);
    PUT(e, .op = S390_EXRL, .units = {last}, .label = one_block);
    /* The pointers go back to what they were. */
    PUT(e, .op = S390_NILF, .units = {last}, .immediate = -BLOCK_BYTES);
    PUT(e, .op = S390_SGR, .units = {to, last});
    if (from != to) PUT(e, .op = S390_SGR, .units = {from, last});
    PUT(e, .op = S390_J, .condition = CC_ALWAYS, .label = done);

    /* Running into the pattern only does the first byte twice. */
    emit_label(e, one_block);
    block.immediate = 0;
    s390_put(e, &block);
    PUT(e, .op = S390_EXRL, .units = {last}, .label = one_block);
    emit_label(e, done);
}
