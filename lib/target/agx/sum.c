/* Sums and products of every width. `iadd` extends its sources and shifts the second, and `imadd` multiplies two words
 * into a pair, so `p + 12 * (long)i` is one instruction. */
#include "target/agx/select.h"

#include "analysis/known_bits.h"

Operand agx_word_of(const AgxSelector *s, Ref ref) {
    if (ir_type(s->fn, ref) != TYPE_I64) return NO_OPERAND;
    if (known_bits(s->fn, ref).zeros >> 32 == UINT32_MAX) return low_of(s, ref);
    return known_sign_bits(s->fn, ref) > 32 ? modified(low_of(s, ref), MODIFY_SIGNED) : NO_OPERAND;
}

Ref agx_unshifted(const AgxSelector *s, Ref ref, u32 most, u32 *amount) {
    const Inst *inst = inst_of(s, ref);
    *amount = 0;
    if ((inst->op != OP_SHL && inst->op != OP_MUL) || !ir_is_const(s->fn, inst->args[1])) return ref;
    u64 by = ir_const_bits(s->fn, inst->args[1]);
    if (inst->op == OP_MUL) by = is_power_of_two(by) ? log2_floor(by) : UINT64_MAX;
    if (by > most) return ref;
    *amount = (u32)by;
    return inst->args[0];
}

/* At most a word; none if a result of this width needs more. */
static Operand factor(const AgxSelector *s, Ref ref, u32 width) {
    const Inst *inst = inst_of(s, ref);
    if (inst->op == OP_SEXT && ir_type(s->fn, inst->args[0]) == TYPE_I16)
        return modified(low_of(s, inst->args[0]), MODIFY_SIGNED);
    return width == 4 ? agx_word_of(s, ref) : agx_unsigned_of(s, ref);
}

static Operand addend(AgxSelector *s, Ref ref, u32 width) {
    Operand operand = factor(s, ref, width);
    return operand.kind ? operand : agx_pair_of(s, ref);
}

typedef struct Product {
    Operand x, y;
} Product;

/* Whether it is a product that is better made again than kept. */
static bool is_product(const AgxSelector *s, Ref ref, u32 width, Product *product) {
    const Inst *inst = inst_of(s, ref);
    u32 amount;
    Ref shifted = agx_unshifted(s, ref, 31, &amount);
    if (shifted != ref && amount <= AGX_MAX_ADD_SHIFT) return false;
    if (shifted != ref)
        *product = (Product){factor(s, shifted, width), word((u64)1 << amount)};
    else if (inst->op == OP_MUL)
        *product = (Product){factor(s, inst->args[0], width), factor(s, inst->args[1], width)};
    else
        return false;
    return product->x.kind && product->y.kind && (s->uses[ref] == 1 || (width == 4 && !is_register(product->y)));
}

static bool is_id(const AgxSelector *s, Ref ref, u32 id) {
    return ir_op(s->fn, ref) == OP_GPU_ID && inst_of(s, ref)->variant == id;
}

/* `block * size + thread`, along one axis. */
static bool is_place_in_grid(const AgxSelector *s, Ref product, Ref thread) {
    const Inst *inst = inst_of(s, product);
    u32 axis = inst_of(s, thread)->variant;
    if (inst->op != OP_MUL || !is_id(s, thread, axis) || axis > ID_THREAD_Z) return false;
    u32 first = is_id(s, inst->args[1], ID_BLOCK_X + axis);
    return is_id(s, inst->args[first], ID_BLOCK_X + axis) && is_id(s, inst->args[!first], ID_BLOCK_SIZE_X + axis);
}

/* Immediates are never negative. */
static Operand add_shifted(AgxSelector *s, AgxInst inst, u32 at, Ref ref, u32 width) {
    u32 amount;
    i64 constant = ir_is_const(s->fn, ref) ? ir_const_value(s->fn, ref) : 0;
    if (constant < 0 && constant >= -AGX_MAX_IMMEDIATE) {
        inst.op = inst.op == AGX_IADD || inst.op == AGX_IMADD ? inst.op + 1 : inst.op - 1;
        inst.operands[at] = word((u64)-constant);
    } else {
        inst.operands[at] = addend(s, agx_unshifted(s, ref, AGX_MAX_ADD_SHIFT, &amount), width);
        inst.amount = (u8)amount;
    }
    return define(s, width, inst);
}

static Operand sum(AgxSelector *s, Ref x, Ref y, bool subtracts, u32 width) {
    Product product;
    u32 amount;
    if (!subtracts && is_product(s, y, width, &product)) SWAP(x, y);
    if (is_product(s, x, width, &product))
        return add_shifted(s, (AgxInst){.op = AGX_IMADD + subtracts, .operands = {{0}, product.x, product.y}}, AT_C, y,
                           width);
    if (!subtracts && agx_unshifted(s, x, AGX_MAX_ADD_SHIFT, &amount) != x) SWAP(x, y);
    return add_shifted(s, (AgxInst){.op = AGX_IADD + subtracts, .operands = {{0}, addend(s, x, width)}}, AT_B, y,
                       width);
}

Value agx_select_sum(AgxSelector *s, Ref ref) {
    const Inst *inst = inst_of(s, ref);
    Ref x = inst->args[0], y = inst->args[1];
    bool subtracts = inst->op == OP_SUB;
    u32 width = width_of(s, ref);
    if (width == 4) return agx_from_pair(s, sum(s, x, y, subtracts, width));
    Operand a = low_of(s, x), b = low_of(s, y);
    if (a.kind == OPERAND_CONSTANT && b.kind == OPERAND_CONSTANT)
        return narrow(agx_constant(subtracts ? a.value - b.value : a.value + b.value, width));
    if (!subtracts && is_constant(a, 0)) return narrow(b);
    if (is_place_in_grid(s, y, x) && !subtracts) SWAP(x, y);
    if (is_place_in_grid(s, x, y) && !subtracts)
        return narrow(
            define(s, 2, (AgxInst){.op = AGX_GET_SR, .variant = AGX_SR_THREAD_IN_GRID + inst_of(s, y)->variant}));
    return narrow(sum(s, x, y, subtracts, width));
}

Value agx_select_product(AgxSelector *s, Ref ref) {
    Ref x = inst_of(s, ref)->args[0], y = inst_of(s, ref)->args[1];
    u32 width = width_of(s, ref);
    Operand a = factor(s, x, width), b = factor(s, y, width);
    if (width < 4) return narrow(compute(s, AGX_IMADD, width, a, b, word(0)));
    if (a.kind && b.kind) return agx_from_pair(s, compute(s, AGX_IMADD, 4, a, b, word(0)));
    Value lows = agx_from_pair(s, compute(s, AGX_IMADD, 4, low_of(s, x), low_of(s, y), word(0)));
    Operand high = lows.high;
    if (!is_constant(high_of(s, y), 0)) high = compute(s, AGX_IMADD, 2, low_of(s, x), high_of(s, y), high);
    if (!is_constant(high_of(s, x), 0)) high = compute(s, AGX_IMADD, 2, high_of(s, x), low_of(s, y), high);
    return agx_from_words(s, lows.low, high);
}
