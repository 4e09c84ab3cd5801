/* Walking a function's blocks and values. */
#include "api/body.h"

uint32_t cg_function_block_limit(cg_symbol *function) {
    ENTER(function, 0);
    return body_of(builder_for(function))->blocks.count;
}

cg_block *cg_function_block(cg_symbol *function, uint32_t number) {
    ENTER(function, NULL);
    const cg_builder *builder = builder_for(function);
    if (!number || number >= body_of(builder)->blocks.count) return NULL;
    const BlockInfo *info = ir_block(body_of(builder), number);
    return number == ENTRY_BLOCK || info->first || info->preds.count ? block_handle(builder, number) : NULL;
}

uint32_t cg_function_value_limit(cg_symbol *function) {
    ENTER(function, 0);
    return body_of(builder_for(function))->insts.count;
}

static bool is_in_use(const Function *fn, const Inst *inst) {
    if (inst->op == OP_SYMBOL) return ir_symbol(fn->module, inst->symbol)->kind != SYMBOL_REMOVED;
    return inst->block || op_has(inst->op, IS_FLOATING);
}

cg_value *cg_function_value(cg_symbol *function, uint32_t number) {
    ENTER(function, NULL);
    const cg_builder *builder = builder_for(function);
    const Function *fn = body_of(builder);
    return number < fn->insts.count && is_in_use(fn, ir_inst(fn, number)) ? value_handle(builder, number) : NULL;
}

uint32_t cg_block_number(cg_block *block) {
    ENTER(block, 0);
    return block_in(block, block, "the block");
}

uint32_t cg_value_number(cg_value *value) {
    ENTER(value, 0);
    return value_in(value, value, "the value");
}

static const BlockInfo *info_of(const cg_block *block) {
    Block number = block_in(block, block, "the block");
    return ir_block(body_of(block), number);
}

cg_value *cg_block_first(cg_block *block) {
    ENTER(block, NULL);
    return value_handle(block, info_of(block)->first);
}

cg_value *cg_value_next(cg_value *instruction) {
    ENTER(instruction, NULL);
    const Inst *inst = inst_of(instruction);
    REQUIRE(instruction, inst->block, "the value stands in no block");
    return value_handle(instruction, inst->next);
}

cg_value *cg_block_terminator(cg_block *block) {
    ENTER(block, NULL);
    Ref last = info_of(block)->last;
    return op_has(ir_op(body_of(block), last), IS_TERMINATOR) ? value_handle(block, last) : NULL;
}

uint32_t cg_block_successor_count(cg_block *block) {
    ENTER(block, 0);
    return info_of(block)->succs.count;
}

cg_block *cg_block_successor(cg_block *block, uint32_t index) {
    ENTER(block, NULL);
    REQUIRE(block, index < info_of(block)->succs.count, "the block has no successor %u", index);
    return block_handle(block, info_of(block)->succs.items[index].block);
}

uint32_t cg_block_predecessor_count(cg_block *block) {
    ENTER(block, 0);
    return info_of(block)->preds.count;
}

cg_block *cg_block_predecessor(cg_block *block, uint32_t index) {
    ENTER(block, NULL);
    REQUIRE(block, index < info_of(block)->preds.count, "the block has no predecessor %u", index);
    return block_handle(block, info_of(block)->preds.items[index].block);
}

cg_op cg_value_op(cg_value *value) {
    ENTER(value, CG_OP_NONE);
    const Inst *inst = inst_of(value);
    cg_op op = operation_of(inst);
    if (!op) ir_fail(ir_of(value), STATUS_UNSUPPORTED, inst->loc, "the API has no name for '%s'", op_name(inst->op));
    return op;
}

cg_type *cg_value_type(cg_value *value) {
    ENTER(value, NULL);
    return type_handle(value, inst_of(value)->type);
}

cg_block *cg_value_block(cg_value *value) {
    ENTER(value, NULL);
    return block_handle(value, inst_of(value)->block);
}

const char *cg_value_location(cg_value *value, uint32_t *line, uint32_t *column) {
    ENTER(value, NULL);
    return api_split_location(module_of(value), inst_of(value)->loc, line, column);
}

cg_symbol *cg_value_symbol(cg_value *value) {
    ENTER(value, NULL);
    const Inst *inst = inst_of(value);
    return inst->op == OP_SYMBOL || inst->op == OP_TLS_ADDRESS ? symbol_handle(value, inst->symbol) : NULL;
}

static const Inst *inst_with_op(const cg_value *value, Op op) {
    REQUIRE(value, inst_of(value)->op == op, "the value is not a %s", op_name(op));
    return inst_of(value);
}

uint64_t cg_slot_size(cg_value *slot, uint64_t *scaled) {
    ENTER(slot, 0);
    Size size = ir_slot_size(inst_with_op(slot, OP_SLOT));
    GIVE(scaled, (u64)size.scaled);
    return (u64)size.fixed;
}

int32_t cg_shuffle_lane(cg_value *shuffle, uint32_t index) {
    ENTER(shuffle, 0);
    const Inst *inst = inst_with_op(shuffle, OP_SHUFFLE);
    Words lanes = ir_words(body_of(shuffle), inst);
    REQUIRE(shuffle, index < lanes.count, "the shuffle has no lane %u", index);
    return lanes.items[index] == POISON_LANE ? -1 : (i32)lanes.items[index];
}

static Cases cases_of(const cg_value *instruction) {
    const Inst *inst = inst_with_op(instruction, OP_SWITCH);
    return ir_cases(body_of(instruction), inst);
}

uint32_t cg_switch_case_count(cg_value *instruction) {
    ENTER(instruction, 0);
    return cases_of(instruction).count;
}

cg_block *cg_switch_case(cg_value *instruction, uint32_t index, uint64_t *value) {
    ENTER(instruction, NULL);
    Cases cases = cases_of(instruction);
    REQUIRE(instruction, index < cases.count, "the switch has no case %u", index);
    GIVE(value, cases.items[index].value);
    Block from = inst_of(instruction)->block;
    return block_handle(instruction, ir_succ(body_of(instruction), from, (u32)cases.items[index].succ));
}
