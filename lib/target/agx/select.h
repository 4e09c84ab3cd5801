/* What the files of selection share. It goes forwards and emits every instruction; a user that can absorb one, as a
 * modifier or a shift, looks through it, and `agx_clean_up` removes what is left unused.
 *
 * An i1 is a half that holds 0 or 1, and an i8 a half whose upper byte may be anything. A 64-bit value is two words. */
#pragma once

#include "base/bitset.h"
#include "target/agx/shader.h"

typedef struct Value {
    Operand low;  /* all of it, up to 32 bits */
    Operand high; /* only if `needs_high` */
    Operand pair; /* the two together, if they are anywhere */
} Value;

typedef struct AgxSelector {
    Shader *shader;
    const Function *fn;
    const u32 *uses;
    Value *values;   /* by Ref */
    u64 *needs_high; /* by Ref; an offset in threadgroup memory or the stack is one value that does not */

    u32 counter_offset;   /* in threadgroup memory, for OP_BARRIER_COUNT */
    Ref stores[AGX_QUAD]; /* of consecutive words, that wait for the next */
    u32 store_count;
} AgxSelector;

#define NO_OPERAND ((Operand){0})

static inline const Inst *inst_of(const AgxSelector *s, Ref ref) { return ir_inst(s->fn, ref); }
static inline Operand low_of(const AgxSelector *s, Ref ref) { return s->values[ref].low; }
static inline Operand high_of(const AgxSelector *s, Ref ref) { return s->values[ref].high; }
static inline Value narrow(Operand operand) { return (Value){.low = operand}; }
static inline Operand word(u64 bits) { return agx_constant(bits, 2); }

/* In halves: 1, 2 or 4. */
static inline u32 width_of(const AgxSelector *s, Ref ref) {
    u32 bits = ir_bits(s->fn, ref);
    return bits <= 16 ? 1 : bits == 64 && bitset_has(s->needs_high, ref) ? 4 : 2;
}

static inline Operand modified(Operand operand, u32 modifiers) {
    operand.modifiers ^= (u8)modifiers;
    return operand;
}

/* Appends the instruction, with a new register for its result. */
static inline Operand define(AgxSelector *s, u32 width, AgxInst inst) {
    inst.operands[AT_RESULT] = shader_register(s->shader, width);
    shader_append(s->shader, inst);
    return inst.operands[AT_RESULT];
}

static inline Operand compute(AgxSelector *s, AgxOp op, u32 width, Operand a, Operand b, Operand c) {
    return define(s, width, (AgxInst){.op = op, .operands = {{0}, a, b, c}});
}

static inline Operand bitop(AgxSelector *s, u32 table, u32 width, Operand a, Operand b) {
    return define(s, width, (AgxInst){.op = AGX_BITOP, .variant = (u8)table, .operands = {{0}, a, b}});
}

/* AGX_BFI shifts left, AGX_BFEIL right, and AGX_ASR right with the sign. Counts up to 127 do not wrap. */
static inline Operand shift(AgxSelector *s, AgxOp op, u32 width, Operand x, Operand count) {
    if (op == AGX_ASR || op == AGX_ASRH) return compute(s, op, width, x, count, NO_OPERAND);
    return compute(s, op, width, word(0), x, count);
}

/* `a condition b`, where the condition may have AGX_NEGATED. */
typedef struct Test {
    bool is_float;
    u8 condition;
    Operand a, b;
} Test;

/* select.c */
Value agx_from_pair(AgxSelector *s, Operand pair);
Value agx_from_words(AgxSelector *s, Operand low, Operand high);
/* May emit. */
Operand agx_pair_of(AgxSelector *s, Ref ref);
Operand agx_collect(AgxSelector *s, const Operand *words, u32 count);
void agx_split(AgxSelector *s, Operand whole, Operand *words);
Value agx_uniform_value(u32 offset, u32 bits);
_Noreturn void agx_refuse_uniforms(const AgxSelector *s);

/* storage.c */
/* Gives a value to each parameter, constant, slot and variable that is used. */
void agx_place_storage(AgxSelector *s);

/* condition.c */
/* That an i1 is true. */
Test agx_test_of(const AgxSelector *s, Ref boolean);
Operand agx_choose(AgxSelector *s, Test test, u32 width, Operand yes, Operand no);
Value agx_select_compare(AgxSelector *s, Ref ref);
Value agx_select_choice(AgxSelector *s, Ref ref);
Value agx_select_logic(AgxSelector *s, Ref ref);

/* integer.c */
/* For a field that zero-extends, and for one that sign-extends: perhaps a narrower operand. */
Operand agx_unsigned_of(const AgxSelector *s, Ref ref);
Operand agx_signed_of(const AgxSelector *s, Ref ref);
Value agx_select_integer(AgxSelector *s, Ref ref);
Value agx_select_resize(AgxSelector *s, Ref ref);

/* sum.c */
/* The word that a 64-bit integer extends, with MODIFY_SIGNED if it is by its sign; or no operand. */
Operand agx_word_of(const AgxSelector *s, Ref ref);
/* The x of `x << *amount`, which may be the value itself. */
Ref agx_unshifted(const AgxSelector *s, Ref ref, u32 most, u32 *amount);
Value agx_select_sum(AgxSelector *s, Ref ref);
Value agx_select_product(AgxSelector *s, Ref ref);

/* wide.c */
Value agx_select_wide(AgxSelector *s, Ref ref);

/* float.c */
/* With modifiers, and for an instruction of 32 bits perhaps a half. */
Operand agx_float_of(const AgxSelector *s, Ref ref);
Value agx_select_float(AgxSelector *s, Ref ref);
Operand agx_convert(AgxSelector *s, u32 mode, Operand x);

/* memory.c */
Value agx_select_access(AgxSelector *s, Ref ref);

/* lanes.c */
void agx_prepare_shuffles(AgxSelector *s);
Value agx_select_gpu(AgxSelector *s, Ref ref);
