#include "copy.h"

#include <stdlib.h>

typedef struct TbaaPair {
    cg_tbaa *from, *to;
} TbaaPair;

typedef struct Copier {
    cg_module *to;
    TbaaPair *tbaas;
    size_t tbaa_count;

    cg_builder *builder;
    cg_value **values; /* by the number of the original */
    cg_block **blocks;
} Copier;

static void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory) abort();
    return memory;
}

#define NEW_ARRAY(T, count) ((T *)zeroed(count, sizeof(T)))

static cg_type *copy_type(Copier *c, cg_type *type) {
    uint64_t count = cg_type_count(type);
    switch (cg_type_kind_of(type)) {
    case CG_TYPE_KIND_VOID: return cg_type_void(c->to);
    case CG_TYPE_KIND_INT: return cg_type_int(c->to, cg_type_bits(type));
    case CG_TYPE_KIND_FLOAT: return cg_type_float(c->to, cg_type_bits(type));
    case CG_TYPE_KIND_POINTER: return cg_type_pointer(c->to, cg_type_address_space(type));
    case CG_TYPE_KIND_ARRAY: return cg_type_array(c->to, copy_type(c, cg_type_element(type)), count);
    case CG_TYPE_KIND_VECTOR: {
        cg_type *element = copy_type(c, cg_type_element(type));
        return (cg_type_is_scalable(type) ? cg_type_scalable_vector : cg_type_vector)(c->to, element, (uint32_t)count);
    }
    case CG_TYPE_KIND_STRUCT: {
        cg_type **fields = NEW_ARRAY(cg_type *, count);
        for (uint32_t i = 0; i < count; i++) fields[i] = copy_type(c, cg_type_field(type, i));
        cg_type *copy =
            (cg_type_is_packed(type) ? cg_type_packed_struct : cg_type_struct)(c->to, fields, (uint32_t)count);
        free((void *)fields);
        return copy;
    }
    default: return NULL;
    }
}

static cg_signature *copy_signature(Copier *c, cg_signature *signature) {
    int32_t count = (int32_t)cg_signature_param_count(signature);
    cg_type **params = NEW_ARRAY(cg_type *, (size_t)count);
    for (int32_t i = 0; i < count; i++) params[i] = copy_type(c, cg_signature_type(signature, i));
    cg_type *result = copy_type(c, cg_signature_type(signature, CG_RESULT));
    cg_signature *copy = cg_signature_new(c->to, result, params, (uint32_t)count);
    free((void *)params);
    if (cg_signature_is_variadic(signature))
        copy = cg_signature_with_varargs(copy, cg_signature_fixed_count(signature));
    for (int32_t i = CG_RESULT; i < count; i++)
        copy = cg_signature_with_attributes(copy, i, cg_signature_attributes(signature, i),
                                            copy_type(c, cg_signature_pointee(signature, i)),
                                            cg_signature_alignment(signature, i));
    return cg_signature_with_convention(copy, cg_signature_convention(signature));
}

static cg_tbaa *copy_tbaa(Copier *c, cg_tbaa *type) {
    for (size_t i = 0; i < c->tbaa_count; i++)
        if (c->tbaas[i].from == type) return c->tbaas[i].to;
    uint32_t count = 0;
    while (cg_tbaa_member(type, count, NULL)) count++;
    cg_tbaa **members = NEW_ARRAY(cg_tbaa *, count);
    uint64_t *offsets = NEW_ARRAY(uint64_t, count);
    for (uint32_t i = 0; i < count; i++) members[i] = copy_tbaa(c, cg_tbaa_member(type, i, &offsets[i]));
    cg_tbaa *copy = cg_tbaa_new(c->to, cg_tbaa_name(type), members, offsets, count);
    free((void *)members);
    free(offsets);
    TbaaPair *grown = realloc(c->tbaas, (c->tbaa_count + 1) * sizeof *grown);
    if (!grown) abort();
    c->tbaas = grown;
    c->tbaas[c->tbaa_count++] = (TbaaPair){type, copy};
    return copy;
}

static cg_symbol *same_symbol(Copier *c, cg_symbol *symbol) {
    return symbol ? cg_module_find_symbol(c->to, cg_symbol_name(symbol)) : NULL;
}

static cg_block *same_block(Copier *c, cg_block *block) { return c->blocks[cg_block_number(block)]; }

/* Poison stands in for an operand that is made later. */
static cg_value *same_value(Copier *c, cg_value *value) {
    cg_value *copy = c->values[cg_value_number(value)];
    return copy ? copy : cg_const_poison(c->builder, copy_type(c, cg_value_type(value)));
}

static cg_value *copy_constant(Copier *c, cg_value *constant, cg_type *type) {
    uint32_t count = cg_const_word_count(constant);
    if (!count) return cg_const_zero(c->builder, type);
    uint64_t *words = NEW_ARRAY(uint64_t, count);
    for (uint32_t i = 0; i < count; i++) words[i] = cg_const_word(constant, i);
    cg_value *copy = cg_const_words(c->builder, type, words, count);
    free(words);
    return copy;
}

static cg_value *copy_shuffle(Copier *c, cg_value *shuffle, cg_value *x, cg_value *y) {
    uint32_t count = (uint32_t)cg_type_count(cg_value_type(shuffle));
    int32_t *lanes = NEW_ARRAY(int32_t, count);
    for (uint32_t i = 0; i < count; i++) lanes[i] = cg_shuffle_lane(shuffle, i);
    cg_value *copy = cg_build_shuffle(c->builder, x, y, lanes, count);
    free(lanes);
    return copy;
}

static cg_value *copy_switch(Copier *c, cg_value *original, cg_value *tested, cg_block *otherwise) {
    uint32_t count = cg_switch_case_count(original);
    cg_value **cases = NEW_ARRAY(cg_value *, count);
    cg_block **targets = NEW_ARRAY(cg_block *, count);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t value = 0;
        targets[i] = same_block(c, cg_switch_case(original, i, &value));
        cases[i] = cg_const_words(c->builder, cg_value_type(tested), &value, 1);
    }
    cg_value *copy = cg_build_switch(c->builder, tested, otherwise, cases, targets, count);
    free((void *)cases);
    free((void *)targets);
    return copy;
}

static cg_value *copy_call(Copier *c, cg_value *call, cg_value **operands, uint32_t count) {
    cg_signature *signature = copy_signature(c, cg_call_signature(call));
    cg_value *copy = cg_build_indirect_call(c->builder, signature, operands[0], operands + 1, count - 1);
    cg_call_set_attributes(copy, cg_call_attributes(call));
    cg_call_set_tail(copy, cg_call_tail(call));
    return copy;
}

static cg_block *successor(Copier *c, cg_value *terminator, uint32_t index) {
    return same_block(c, cg_block_successor(cg_value_block(terminator), index));
}

static cg_value *build_like(Copier *c, cg_value *value, cg_value **operands, uint32_t count) {
    cg_builder *b = c->builder;
    cg_type *type = copy_type(c, cg_value_type(value));
    uint64_t scaled = 0;
    switch (cg_value_op(value)) {
    case CG_OP_PARAM: return cg_builder_param(b, (uint32_t)cg_value_immediate(value));
    case CG_OP_CONSTANT: return copy_constant(c, value, type);
    case CG_OP_POISON: return cg_const_poison(b, type);
    case CG_OP_UNDEF: return cg_const_undef(b, type);
    case CG_OP_ADDRESS: return cg_build_address(b, same_symbol(c, cg_value_symbol(value)));
    case CG_OP_SLOT: {
        uint64_t fixed = cg_slot_size(value, &scaled);
        return cg_build_sized_slot(b, fixed, scaled, 1);
    }
    case CG_OP_PHI: return cg_build_phi(b, type);
    case CG_OP_SHUFFLE: return copy_shuffle(c, value, operands[0], operands[1]);
    case CG_OP_CALL: return copy_call(c, value, operands, count);
    case CG_OP_JUMP: return cg_build_jump(b, successor(c, value, 0));
    case CG_OP_BRANCH: return cg_build_branch(b, operands[0], successor(c, value, 0), successor(c, value, 1));
    case CG_OP_SWITCH: return copy_switch(c, value, operands[0], successor(c, value, 0));
    case CG_OP_INVOKE: return cg_build_invoke(b, operands[0], successor(c, value, 0), successor(c, value, 1));
    case CG_OP_LANDING_PAD: return cg_build_landing_pad(b, operands, count, cg_value_immediate(value));
    case CG_OP_RETURN: return cg_build_return(b, operands[0]);
    case CG_OP_UNREACHABLE: return cg_build_unreachable(b);
    default: return cg_build(b, cg_value_op(value), type, operands, count, cg_value_immediate(value));
    }
}

static void copy_properties(Copier *c, cg_value *value, cg_value *copy) {
    if (cg_value_flags(value)) cg_value_set_flags(copy, cg_value_flags(value));
    if (cg_value_alignment(value)) cg_value_set_alignment(copy, cg_value_alignment(value));
    if (cg_value_loop_hints(value)) cg_value_set_loop_hints(copy, cg_value_loop_hints(value));
    if (cg_value_likelihood(value) > 0) cg_value_set_likelihood(copy, cg_value_likelihood(value));
    cg_scope scope = CG_SCOPE_SYSTEM;
    cg_ordering ordering = cg_value_ordering(value, &scope);
    if (ordering) cg_value_set_ordering(copy, ordering, scope);
    uint64_t offset = 0;
    cg_tbaa *access = NULL, *base = cg_value_tbaa(value, &access, &offset);
    if (!base) return;
    cg_tbaa *same_base = copy_tbaa(c, base);
    cg_value_set_tbaa(copy, same_base, copy_tbaa(c, access), offset);
}

static cg_value *copy_value(Copier *c, cg_value *value) {
    uint32_t line = 0, column = 0;
    const char *file = cg_value_location(value, &line, &column);
    cg_builder_set_location(c->builder, file, line, column);
    if (cg_value_block(value)) cg_builder_move_to(c->builder, same_block(c, cg_value_block(value)));
    uint32_t count = cg_value_op(value) == CG_OP_PHI ? 0 : cg_value_operand_count(value);
    cg_value **operands = NEW_ARRAY(cg_value *, count);
    for (uint32_t i = 0; i < count; i++) operands[i] = same_value(c, cg_value_operand(value, i));
    cg_value *copy = build_like(c, value, operands, count);
    free((void *)operands);
    copy_properties(c, value, copy);
    return copy;
}

static void connect_later_operands(Copier *c, cg_value *value) {
    cg_value *copy = same_value(c, value);
    for (uint32_t i = 0; i < cg_value_operand_count(value); i++) {
        cg_value *operand = cg_value_operand(value, i);
        if (cg_value_op(value) == CG_OP_PHI)
            cg_phi_add_incoming(copy, same_value(c, operand),
                                same_block(c, cg_block_predecessor(cg_value_block(value), i)));
        else if (cg_value_number(operand) > cg_value_number(value))
            cg_value_set_operand(copy, i, same_value(c, operand));
    }
}

static void copy_body(Copier *c, cg_symbol *function) {
    uint32_t block_limit = cg_function_block_limit(function), value_limit = cg_function_value_limit(function);
    c->builder = cg_function_define(same_symbol(c, function));
    c->blocks = NEW_ARRAY(cg_block *, block_limit + 1);
    c->values = NEW_ARRAY(cg_value *, value_limit);
    c->blocks[1] = cg_builder_block(c->builder);
    for (uint32_t number = 2; number < block_limit; number++)
        if (cg_function_block(function, number)) c->blocks[number] = cg_block_new(c->builder);
    for (uint32_t number = 1; number < value_limit; number++)
        if (cg_function_value(function, number)) c->values[number] = copy_value(c, cg_function_value(function, number));
    for (uint32_t number = 1; number < value_limit; number++)
        if (c->values[number]) connect_later_operands(c, cg_function_value(function, number));
    free((void *)c->blocks);
    free((void *)c->values);
}

static void copy_initializer(Copier *c, cg_symbol *global) {
    cg_symbol *copy = same_symbol(c, global), *target = NULL, *base = NULL;
    size_t length = 0;
    const void *bytes = cg_global_bytes(global, &length);
    cg_global_set_bytes(copy, 0, bytes, length);
    uint64_t offset = 0;
    uint32_t size = 0;
    int64_t addend = 0;
    for (uint32_t i = 0; (target = cg_global_address(global, i, &offset, &size, &addend, &base)); i++)
        cg_global_set_difference(copy, offset, size, same_symbol(c, target), addend, same_symbol(c, base));
}

static void declare(Copier *c, cg_symbol *symbol) {
    const char *name = cg_symbol_name(symbol);
    cg_symbol *copy = NULL;
    if (cg_symbol_kind_of(symbol) == CG_SYMBOL_KIND_FUNCTION) {
        copy = cg_function_new(c->to, name, copy_signature(c, cg_function_signature(symbol)));
        cg_function_set_attributes(copy, cg_function_attributes(symbol));
        cg_function_set_cpu(copy, cg_function_cpu(symbol), cg_function_features(symbol));
    } else if (cg_symbol_kind_of(symbol) == CG_SYMBOL_KIND_GLOBAL) {
        copy = cg_global_new(c->to, name, copy_type(c, cg_global_type(symbol)));
    } else {
        copy = cg_alias_new(c->to, name);
    }
    cg_symbol_set_linkage(copy, cg_symbol_linkage(symbol));
    cg_symbol_set_visibility(copy, cg_symbol_visibility(symbol));
    cg_symbol_set_flags(copy, cg_symbol_flags(symbol));
    cg_symbol_set_alignment(copy, cg_symbol_alignment(symbol));
    cg_symbol_set_tls_model(copy, cg_symbol_tls_model(symbol));
    cg_symbol_set_address_space(copy, cg_symbol_address_space(symbol));
    cg_symbol_set_section(copy, cg_symbol_section(symbol));
    cg_symbol_set_comdat(copy, cg_symbol_comdat(symbol));
    uint32_t line = 0, column = 0;
    const char *file = cg_symbol_location(symbol, &line, &column);
    cg_symbol_set_location(copy, file, line, column);
}

static void define(Copier *c, cg_symbol *symbol) {
    if (cg_symbol_kind_of(symbol) == CG_SYMBOL_KIND_FUNCTION) {
        cg_function_set_personality(same_symbol(c, symbol), same_symbol(c, cg_function_personality(symbol)));
        copy_body(c, symbol);
    } else if (cg_symbol_kind_of(symbol) == CG_SYMBOL_KIND_GLOBAL) {
        copy_initializer(c, symbol);
    } else {
        int64_t offset = 0;
        cg_symbol *target = cg_alias_target(symbol, &offset);
        cg_alias_define(same_symbol(c, symbol), same_symbol(c, target), offset);
    }
}

cg_module *copy_module(cg_module *from) {
    Copier c = {.to = cg_module_new(cg_module_name(from))};
    cg_module_set_target(c.to, cg_module_target(from));
    cg_symbol *symbol = NULL;
    while ((symbol = cg_module_next_symbol(from, symbol))) declare(&c, symbol);
    while ((symbol = cg_module_next_symbol(from, symbol)))
        if (cg_symbol_is_defined(symbol)) define(&c, symbol);
    uint32_t priority = 0;
    for (uint32_t i = 0; (symbol = cg_module_constructor(from, i, &priority)); i++)
        cg_module_add_constructor(c.to, same_symbol(&c, symbol), priority);
    for (uint32_t i = 0; (symbol = cg_module_destructor(from, i, &priority)); i++)
        cg_module_add_destructor(c.to, same_symbol(&c, symbol), priority);
    free(c.tbaas);
    return c.to;
}
