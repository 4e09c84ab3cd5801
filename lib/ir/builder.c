#include "ir/builder.h"

Ref ir_emit(Builder *b, Inst inst) {
    Ref folded = b->fold && op_is_pure(inst.op) ? b->fold(b, &inst) : 0;
    return folded ? folded : ir_insert(b, &inst);
}

Ref ir_unary(Builder *b, Op op, Ref x) { return ir_ternary(b, op, x, 0, 0); }
Ref ir_binary(Builder *b, Op op, Ref x, Ref y) { return ir_binary_flags(b, op, x, y, 0); }

Ref ir_binary_flags(Builder *b, Op op, Ref x, Ref y, u32 flags) {
    return ir_emit(b, (Inst){.op = op, .flags = (u16)flags, .type = ir_type(b->fn, x), .args = {x, y}});
}

Ref ir_binary_const(Builder *b, Op op, Ref x, i64 y) {
    return ir_binary(b, op, x, ir_const_signed(b->fn, ir_type(b->fn, x), y));
}

Ref ir_ternary(Builder *b, Op op, Ref x, Ref y, Ref z) {
    return ir_emit(b, (Inst){.op = op, .type = ir_type(b->fn, x), .args = {x, y, z}});
}

Ref ir_test(Builder *b, Op op, Predicate predicate, Ref x, Ref y) {
    Type type = type_with_element(&b->fn->module->types, ir_type(b->fn, x), TYPE_I1);
    u8 kept = op == OP_ICMP || op == OP_FCMP ? predicate : 0;
    return ir_emit(b, (Inst){.op = op, .predicate = kept, .type = type, .args = {x, y}});
}

Ref ir_icmp_const(Builder *b, Predicate predicate, Ref x, i64 y) {
    return ir_icmp(b, predicate, x, ir_const_signed(b->fn, ir_type(b->fn, x), y));
}

Ref ir_select(Builder *b, Ref condition, Ref if_true, Ref if_false) {
    return ir_emit(b, (Inst){.op = OP_SELECT, .type = ir_type(b->fn, if_true), .args = {condition, if_true, if_false}});
}

Ref ir_cast(Builder *b, Op op, Ref x, Type type) {
    return ir_type(b->fn, x) == type ? x : ir_emit(b, (Inst){.op = op, .type = type, .args = {x}});
}

Ref ir_resize(Builder *b, Op extension, Ref x, Type type) {
    return ir_cast(b, ir_info(b->fn, type)->bits < ir_bits(b->fn, x) ? OP_TRUNC : extension, x, type);
}

Ref ir_size(Builder *b, Size size) {
    if (!size.scaled) return ir_const(b->fn, TYPE_I64, (u64)size.fixed);
    Ref scaled = ir_binary_const(b, OP_MUL, ir_emit(b, (Inst){.op = OP_VSCALE, .type = TYPE_I64}), size.scaled);
    return size.fixed ? ir_binary_const(b, OP_ADD, scaled, size.fixed) : scaled;
}

Ref ir_offset(Builder *b, Ref pointer, Size offset, u32 flags) {
    return offset.fixed || offset.scaled ? ir_binary_flags(b, OP_PTRADD, pointer, ir_size(b, offset), flags) : pointer;
}

Ref ir_extract(Builder *b, Ref aggregate, u32 index) {
    Type type = type_member(ir_info_of(b->fn, aggregate), index).type;
    return ir_emit(b, (Inst){.op = OP_EXTRACT, .type = type, .args = {aggregate}, .index = index});
}

Ref ir_insert_member(Builder *b, Ref aggregate, Ref member, u32 index) {
    Type type = ir_type(b->fn, aggregate);
    return ir_emit(b, (Inst){.op = OP_INSERT, .type = type, .args = {aggregate, member}, .index = index});
}

Ref ir_load(Builder *b, Type type, Ref pointer, u32 align_log2) {
    return ir_insert(b, &(Inst){.op = OP_LOAD, .align_log2 = (u8)align_log2, .type = type, .args = {pointer}});
}

Ref ir_store(Builder *b, Ref pointer, Ref value, u32 align_log2) {
    Inst store = {.op = OP_STORE, .align_log2 = (u8)align_log2, .type = TYPE_VOID, .args = {pointer, value}};
    return ir_insert(b, &store);
}

Ref ir_call(Builder *b, SignatureId signature, Ref callee, const Ref *arguments) {
    const Signature *shape = ir_signature(b->fn->module, signature);
    Inst call = {.op = OP_CALL, .type = shape->result.type, .signature = signature};
    ir_set_operands(b->fn, &call, NULL, shape->count + 1);
    Ref *operands = ir_operands(b->fn, &call).items;
    operands[0] = callee;
    for (u32 i = 0; i < shape->count; i++) operands[i + 1] = arguments[i];
    return ir_insert(b, &call);
}

Ref ir_phi(Function *fn, Block block, Type type) {
    Inst phi = {.op = OP_PHI, .type = type};
    ir_set_operands(fn, &phi, NULL, ir_block(fn, block)->preds.count);
    Ref ref = ir_new_inst(fn, &phi);
    ir_link(fn, ref, block, ir_block(fn, block)->first);
    return ref;
}

u32 ir_jump(Builder *b, Block to) {
    ir_insert(b, &(Inst){.op = OP_JUMP, .type = TYPE_VOID});
    return ir_add_edge(b->fn, b->block, to);
}

Ref ir_branch(Builder *b, Ref condition, Block if_true, Block if_false) {
    Ref branch = ir_insert(b, &(Inst){.op = OP_BRANCH, .type = TYPE_VOID, .args = {condition}});
    ir_add_edge(b->fn, b->block, if_true);
    ir_add_edge(b->fn, b->block, if_false);
    return branch;
}

Ref ir_switch(Builder *b, Ref value, Cases cases) {
    u32 words = ir_add_words(b->fn, (const u64 *)cases.items, 2 * cases.count);
    return ir_insert(b, &(Inst){.op = OP_SWITCH, .type = TYPE_VOID, .args = {value}, .words = words});
}

Ref ir_return(Builder *b, const Ref *values, u32 count) {
    Inst inst = {.op = OP_RETURN, .type = TYPE_VOID};
    ir_set_operands(b->fn, &inst, values, count);
    return ir_insert(b, &inst);
}

Ref ir_unreachable(Builder *b) { return ir_insert(b, &(Inst){.op = OP_UNREACHABLE, .type = TYPE_VOID}); }
