/* Loads and stores of fields. A tuple of registers lives only from the access to its split, or from its collection. */
#include "ir/lanes.h"
#include "target/aarch64/vector.h"

void a64_load_fields(Selector *s, Ref ref, MInst inst, u32 first_class, Reg mask, Address address) {
    u32 count = ir_field_count(s->fn, select_inst(s, ref));
    Reg fields = select_def(s, ref), tuple = count == 1 ? fields : mir_new_reg(s->machine, first_class + count - 1);
    a64_masked_access(s, inst, def(tuple), mask, address);
    if (count == 1) return;
    select_emit(s, a64(MOP_SPLIT, 0), NULL, 0);
    for (u32 i = 0; i < count; i++) select_add_operand(s, (MOperand){fields + i, NO_UNIT, ROLE_DEF, (u8)i});
    select_add_operand(s, use(tuple));
}

Reg a64_collect_fields(Selector *s, Ref store, u32 first_class) {
    enum { FIRST_FIELD = 3 };
    u32 count = ir_field_count(s->fn, select_inst(s, store));
    MOperand operands[1 + MAX_FIELDS] = {0};
    for (u32 i = 0; i < count; i++)
        operands[1 + i] = (MOperand){select_use(s, ir_arg(s->fn, store, FIRST_FIELD + i)), NO_UNIT, ROLE_USE, (u8)i};
    if (count == 1) return operands[1].reg;
    operands[0] = def(mir_new_reg(s->machine, first_class + count - 1));
    select_emit(s, a64(MOP_COLLECT, 0), operands, 1 + count);
    return operands[0].reg;
}

bool neon_select_fields(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (inst->op != OP_LOAD_FIELDS && inst->op != OP_STORE_FIELDS) return false;
    u32 op = (inst->op == OP_LOAD_FIELDS ? A64_V_LD2 : A64_V_ST2) + ir_field_count(s->fn, inst) - 2;
    MInst access = neon(s, op, ir_field_type(s->fn, inst));
    Address address = {.rm = based(select_use(s, ir_arg(s->fn, ref, 0)), 0)};
    if (inst->op == OP_LOAD_FIELDS)
        a64_load_fields(s, ref, access, CLASS_Q, 0, address);
    else
        a64_access(s, access, use(a64_collect_fields(s, ref, CLASS_Q)), address);
    return true;
}
