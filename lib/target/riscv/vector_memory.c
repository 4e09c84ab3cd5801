/* Loads and stores of vectors. A tuple of registers lives only from a segment load to its split, or from its
 * collection to the store. */
#include "target/riscv/vector.h"

enum { FIRST_FIELD = 3 };

static Reg access(Selector *s, Lanes lanes, Operation operation, u32 size_log2) {
    Reg result = rvv_emit_operation(s, lanes, operation);
    vec_last(&s->machine->insts).scale_log2 = (u8)size_log2;
    return result;
}

static Input address_of_fields(Reg address, u32 fields) { return (Input){address, V_SCALAR, fields}; }

/* Bytes need no alignment, and whole registers no configuration. `stored` is 0 for a load. */
static Reg access_plainly(Selector *s, Type type, Ref length, Reg address, u32 align_log2, Reg stored) {
    const TypeInfo *info = ir_info(s->fn, type);
    bool is_aligned = align_log2 >= shape_of_info(info).size_log2 || cpu_has(s->cpu, HAS_FAST_UNALIGNED_VECTORS);
    Lanes lanes = rvv_lanes(s, type, is_aligned ? length : 0);
    Operation operation = {RVV_CONTIGUOUS, .y = address_of_fields(address, 1), .old = stored,
                           .flags = stored ? V_STORES : 0};
    if (info->bits == 1) {
        operation.op = RVV_MASK_ACCESS;
    } else if (info->scalable && !length && shape_lmul_log2(lanes.shape) >= 0) {
        operation.op = RVV_WHOLE_ACCESS;
        operation.y.immediate = rvv_registers(info);
        return access(s, lanes, operation, 0);
    } else if (!is_aligned) {
        if (!info->scalable) lanes.length.constant <<= lanes.shape.size_log2;
        lanes.shape = (Shape){0, (u8)(lanes.shape.lanes_log2 + lanes.shape.size_log2)};
    }
    return access(s, lanes, operation, lanes.shape.size_log2);
}

void rvv_store(Selector *s, Ref value, Reg address, u32 align_log2) {
    access_plainly(s, ir_type(s->fn, value), 0, address, align_log2, select_use(s, value));
}

/* Sets the base and the indices of a gather or a scatter, and returns the size of the indices. */
static u32 find_indices(Selector *s, Ref pointers, Operation *operation) {
    const Inst *sum = select_inst(s, pointers);
    if (sum->op == OP_PTRADD && ir_op(s->fn, sum->args[0]) == OP_SPLAT && select_is_near(s, pointers)) {
        operation->y.reg = select_use(s, select_inst(s, sum->args[0])->args[0]);
        pointers = sum->args[1];
        if (select_is_private(s, pointers, OP_ZEXT)) pointers = select_inst(s, pointers)->args[0];
    }
    operation->x = select_use(s, pointers);
    return shape_of_info(ir_info_of(s->fn, pointers)).size_log2;
}

static void select_masked(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    bool stores = inst->type == TYPE_VOID, is_indexed = inst->op == OP_GATHER || inst->op == OP_SCATTER;
    Ref data = inst->args[stores ? 1 : 2];
    MaskParts mask = ir_mask_parts(s->fn, inst->args[stores ? 2 : 1]);
    Lanes lanes = rvv_lanes(s, ir_type(s->fn, data), mask.length);
    Operation operation = {is_indexed ? RVV_INDEXED : RVV_CONTIGUOUS, .y = address_of_fields(0, 1)};
    u32 size_log2 = is_indexed ? find_indices(s, inst->args[0], &operation) : lanes.shape.size_log2;
    if (!is_indexed) operation.y.reg = select_use(s, inst->args[0]);
    if (stores)
        operation.flags = V_STORES;
    else if (!rvv_is_undefined(s, data))
        operation.flags =
            (mask.length && mask.length != rvv_demanded(s, ref) ? V_KEEPS_TAIL : 0) | (mask.rest ? V_KEEPS_MASKED : 0);
    if (operation.flags) operation.old = select_use(s, data);
    if (mask.rest) operation.mask = select_use(s, mask.rest);
    Reg result = access(s, lanes, operation, size_log2);
    if (!stores) select_result(s, ref, result);
}

static Reg collect_fields(Selector *s, Ref store, u32 count, u32 each) {
    MOperand operands[1 + MAX_FIELDS] = {0};
    for (u32 i = 0; i < count; i++)
        operands[1 + i] =
            (MOperand){select_use(s, ir_arg(s->fn, store, FIRST_FIELD + i)), NO_UNIT, ROLE_USE, (u8)(i * each)};
    if (count == 1) return operands[1].reg;
    operands[0] = def(mir_new_reg(s->machine, rvv_tuple_class(each, count)));
    select_emit(s, rv(MOP_COLLECT, 0), operands, 1 + count);
    return operands[0].reg;
}

static void split_fields(Selector *s, Reg fields, Reg tuple, u32 count, u32 each) {
    select_emit(s, rv(MOP_SPLIT, 0), NULL, 0);
    for (u32 i = 0; i < count; i++) select_add_operand(s, (MOperand){fields + i, NO_UNIT, ROLE_DEF, (u8)(i * each)});
    select_add_operand(s, use(tuple));
}

static void select_fields(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Type field = ir_field_type(s->fn, inst);
    u32 count = ir_field_count(s->fn, inst), each = rvv_registers(ir_info(s->fn, field));
    MaskParts mask = ir_mask_parts(s->fn, ir_arg(s->fn, ref, 1));
    Lanes lanes = with_class(rvv_lanes(s, field, mask.length), rvv_tuple_class(each, count));
    Operation operation = {RVV_CONTIGUOUS, .y = address_of_fields(select_use(s, ir_arg(s->fn, ref, 0)), count)};
    if (!ir_fields_are_contiguous(s->fn, inst)) {
        operation.op = RVV_STRIDED;
        operation.x = rv_use(s, ir_arg(s->fn, ref, 2));
    }
    if (mask.rest) operation.mask = select_use(s, mask.rest);
    if (inst->op == OP_STORE_FIELDS) {
        operation.old = collect_fields(s, ref, count, each);
        operation.flags = V_STORES;
    }
    Reg loaded = access(s, lanes, operation, lanes.shape.size_log2);
    if (loaded && count == 1) select_result(s, ref, loaded);
    if (loaded && count > 1) split_fields(s, select_def(s, ref), loaded, count, each);
}

bool rvv_select_memory(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    switch (inst->op) {
    case OP_LOAD:
    case OP_ORDERED_LOAD:
        select_result(s, ref,
                      access_plainly(s, inst->type, inst->op == OP_LOAD ? rvv_demanded(s, ref) : 0,
                                     select_use(s, inst->args[0]), inst->align_log2, 0));
        break;
    case OP_STORE:
    case OP_ORDERED_STORE: rvv_store(s, inst->args[1], select_use(s, inst->args[0]), inst->align_log2); break;
    case OP_MASKED_LOAD:
    case OP_MASKED_STORE:
    case OP_GATHER:
    case OP_SCATTER: select_masked(s, ref); break;
    case OP_LOAD_FIELDS:
    case OP_STORE_FIELDS: select_fields(s, ref); break;
    default: return false;
    }
    return true;
}
