/* The values that float in no block. */
#include "ir/function.h"

static Ref intern(Function *fn, Op op, Type type, u64 bits, u32 detail) {
    u32 hash = (u32)hash_mix(hash_mix(map_pair(op, type), detail), bits);
    index_each_match (known, &fn->constants, hash) {
        const Inst *inst = ir_inst(fn, known);
        if (inst->op == op && inst->type == type && inst_const_bits(inst) == bits && inst->detail == detail)
            return known;
    }
    Ref ref =
        ir_new_inst(fn, &(Inst){.op = op, .type = type, .args = {(u32)bits, (u32)(bits >> 32)}, .detail = detail});
    index_add(&fn->arena, &fn->constants, hash, ref);
    return ref;
}

Ref ir_const(Function *fn, Type type, u64 bits) {
    return intern(fn, OP_CONST, type, bits & low_mask(ir_info(fn, type)->bits), 0);
}

Ref ir_poison(Function *fn, Type type) { return intern(fn, OP_POISON, type, 0, 0); }
Ref ir_undef(Function *fn, Type type) { return intern(fn, OP_UNDEF, type, 0, 0); }

Ref ir_symbol_address(Function *fn, SymbolId symbol) {
    Type type = type_pointer(&fn->module->types, ir_symbol(fn->module, symbol)->address_space);
    return intern(fn, OP_SYMBOL, type, 0, symbol);
}

static u32 stored_words(const TypeInfo *info) { return ir_lane_words(info) * (info->scalable ? 1 : (u32)info->count); }

Ref ir_const_words(Function *fn, Type type, const u64 *words) {
    u32 per_lane = ir_lane_words(ir_info(fn, type)), count = stored_words(ir_info(fn, type));
    bool is_one_word = true;
    for (u32 i = 1; i < count && is_one_word; i++) is_one_word = words[i] == (i % per_lane ? 0 : words[0]);
    if (is_one_word) return ir_const(fn, type, words[0]);

    u32 hash = hash_bytes(words, count * sizeof *words) ^ type;
    index_each_match (known, &fn->constants, hash) {
        const Inst *inst = ir_inst(fn, known);
        if (inst->op == OP_WIDE && inst->type == type &&
            memcmp(ir_words(fn, inst).items, words, count * sizeof *words) == 0)
            return known;
    }
    Ref ref = ir_new_inst(fn, &(Inst){.op = OP_WIDE, .type = type, .words = ir_add_words(fn, words, count)});
    index_add(&fn->arena, &fn->constants, hash, ref);
    return ref;
}

Ref ir_const_signed(Function *fn, Type type, i64 value) {
    const TypeInfo *info = ir_info(fn, type);
    if (value >= 0 || info->bits <= 64) return ir_const(fn, type, (u64)value);
    Arena scratch = arena_make(fn->module->env);
    u32 per_lane = ir_lane_words(info), count = stored_words(info);
    u64 *words = arena_array(&scratch, u64, count);
    for (u32 i = 0; i < count; i++) words[i] = i % per_lane ? low_mask(info->bits - 64 * (i % per_lane)) : (u64)value;
    Ref ref = ir_const_words(fn, type, words);
    arena_clear(&scratch);
    return ref;
}

u64 ir_const_word(const Function *fn, Ref ref, u32 lane, u32 word) {
    const Inst *inst = ir_inst(fn, ref);
    if (inst->op == OP_CONST) return word ? 0 : inst_const_bits(inst);
    const TypeInfo *info = ir_info(fn, inst->type);
    return ir_words(fn, inst).items[(info->scalable ? 0 : lane) * ir_lane_words(info) + word];
}

Ref ir_new_slot(Function *fn, Size size, u32 align_log2) {
    if (size.scaled > INT32_MAX)
        ir_fail(fn->module, STATUS_UNSUPPORTED, ir_own_symbol(fn)->loc, "a scalable stack slot is too large");
    Inst slot = {.op = OP_SLOT,
                 .align_log2 = (u8)align_log2,
                 .type = TYPE_PTR,
                 .args = {(u32)size.fixed, (u32)((u64)size.fixed >> 32), (u32)size.scaled}};
    Ref ref = ir_new_inst(fn, &slot);
    vec_push(&fn->arena, &fn->slots, ref);
    return ref;
}
