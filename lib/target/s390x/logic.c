/* Logic with a complement, of the result or of one operand, for integers and for vectors. */
#include "target/s390x/select.h"

/* By OP_AND, OP_OR and OP_XOR: with the result complemented, and with the second operand. */
typedef u16 LogicRows[2][3];

static const LogicRows of_z13_vectors = {{0, S390_VNO, 0}, {S390_VNC, 0, 0}};
static const LogicRows of_z14_vectors = {{S390_VNN, S390_VNO, S390_VNX}, {S390_VNC, S390_VOC, S390_VNX}};
static const LogicRows of_z15_integers = {{S390_NNGRK, S390_NOGRK, S390_NXGRK}, {S390_NCGRK, S390_OCGRK, S390_NXGRK}};

/* The operand of a `not`, or 0. */
static Ref complemented(const Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    bool is_not = inst->op == OP_XOR && ir_is_const(s->fn, inst->args[1]) && ir_const_value(s->fn, inst->args[1]) == -1;
    return is_not && select_is_near(s, ref) ? inst->args[0] : 0;
}

static bool emit(Selector *s, Ref ref, u32 op, Ref x, Ref y) {
    if (!op) return false;
    Reg first = select_use(s, x), second = select_use(s, y);
    EMIT(s, s390(op), def(select_def(s, ref)), use(first), use(second));
    return true;
}

static bool select_from(Selector *s, Ref ref, const LogicRows rows) {
    const Inst *inst = select_inst(s, ref);
    Ref source = complemented(s, ref);
    if (source) {
        const Inst *inner = select_inst(s, source);
        bool joins = inner->op >= OP_AND && inner->op <= OP_XOR && select_is_private(s, source, inner->op);
        return (joins && emit(s, ref, rows[0][inner->op - OP_AND], inner->args[0], inner->args[1])) ||
               emit(s, ref, rows[0][OP_OR - OP_AND], source, source);
    }
    u32 side = complemented(s, inst->args[1]) != 0;
    source = complemented(s, inst->args[side]);
    return source && emit(s, ref, rows[1][inst->op - OP_AND], inst->args[!side], source);
}

bool s390_select_complement(Selector *s, Ref ref) {
    if (!s390_is_integer(s, ir_type(s->fn, ref)))
        return select_from(s, ref, cpu_has(s->cpu, HAS_FLOAT_VECTORS) ? of_z14_vectors : of_z13_vectors);
    /* A complement sets the bits above a narrow value. */
    return cpu_has(s->cpu, HAS_MISCELLANEOUS_3) && !s390_state(s)->extensions[ref].promised &&
           select_from(s, ref, of_z15_integers);
}
