#include "opt/fold.h"

Ref fold_inst(Builder *b, Inst *inst) {
    ir_each_operand (operand, b->fn, inst) *operand = ir_resolve(b->fn, *operand);
    return fold_constants(b->fn, inst);
}
