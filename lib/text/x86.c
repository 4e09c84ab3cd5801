/* What the headers of C++ libraries ask of x86 by name: the common SSE and AVX intrinsics, and assembly of a single
 * well-known instruction. Each becomes plain IR. */
#include "ir/lanes.h"
#include "text/reader.h"

typedef Ref X86Expansion(Builder *b, const X86Row *row, const Ref *args);

struct X86Row {
    const char *name; /* between `llvm.x86.EXTENSION.` and any width */
    X86Expansion *expand;
    Type element; /* of the first argument */
    u8 count;
    u8 op;
};

enum { PART_BITS = 128, WIDEST = 256, FLOAT_TWO_TO_31 = 0x4f000000 };

static Type with_element(const Builder *b, Ref shape, Type element) {
    return type_with_element(&b->fn->module->types, ir_type(b->fn, shape), element);
}

static Type int_type(const Builder *b, u32 bits) { return type_int(&b->fn->module->types, bits); }

/* The second, if either is a NaN or both are zeros. */
static Ref choose(Builder *b, const X86Row *row, const Ref *args) {
    return ir_select(b, ir_fcmp(b, row->op, args[0], args[1]), args[0], args[1]);
}

static Ref signs(Builder *b, const X86Row *row, const Ref *args) {
    (void)row;
    Ref lanes = ir_cast(b, OP_BITCAST, args[0], with_element(b, args[0], int_type(b, ir_bits(b->fn, args[0]))));
    Type bits = int_type(b, (u32)ir_info_of(b->fn, lanes)->count);
    return ir_resize(b, OP_ZEXT, ir_cast(b, OP_BITCAST, ir_icmp_const(b, ICMP_SLT, lanes, 0), bits), TYPE_I32);
}

/* A count of the lane's width or more shifts everything out. */
static Ref shift(Builder *b, const X86Row *row, const Ref *args) {
    Type type = ir_type(b->fn, args[0]);
    i64 last = (i64)ir_bits(b->fn, args[0]) - 1;
    Ref count = ir_resize(b, OP_ZEXT, ir_binary_const(b, OP_UMIN, args[1], last), row->element);
    Ref shifted = ir_binary(b, row->op, args[0], ir_splat(b, type, count));
    if (row->op == OP_ASHR) return shifted;
    return ir_select(b, ir_icmp_const(b, ICMP_UGT, args[1], last), ir_const(b->fn, type, 0), shifted);
}

static Ref multiply_high(Builder *b, const X86Row *row, const Ref *args) {
    Type wide = with_element(b, args[0], TYPE_I32);
    Ref x = ir_cast(b, row->op, args[0], wide), product = ir_binary(b, OP_MUL, x, ir_cast(b, row->op, args[1], wide));
    return ir_cast(b, OP_TRUNC, ir_binary_const(b, OP_LSHR, product, 16), ir_type(b->fn, args[0]));
}

static Ref average(Builder *b, const X86Row *row, const Ref *args) {
    (void)row;
    Ref half_difference = ir_binary_const(b, OP_LSHR, ir_binary(b, OP_XOR, args[0], args[1]), 1);
    return ir_binary(b, OP_SUB, ir_binary(b, OP_OR, args[0], args[1]), half_difference);
}

static Ref multiply_pairs(Builder *b, const X86Row *row, const Ref *args) {
    (void)row;
    Type pairs = type_vector(&b->fn->module->types, TYPE_I32, ir_info_of(b->fn, args[0])->count / 2, false);
    Ref low[2], high[2];
    for (u32 i = 0; i < 2; i++) {
        Ref both = ir_cast(b, OP_BITCAST, args[i], pairs);
        low[i] = ir_binary_const(b, OP_ASHR, ir_binary_const(b, OP_SHL, both, 16), 16);
        high[i] = ir_binary_const(b, OP_ASHR, both, 16);
    }
    Ref first = ir_binary(b, OP_MUL, low[0], low[1]);
    return ir_binary(b, OP_ADD, first, ir_binary(b, OP_MUL, high[0], high[1]));
}

/* Saturates to half the width. Each 128 bits of the result come from the same part of the two arguments. */
static Ref pack(Builder *b, const X86Row *row, const Ref *args) {
    u32 bits = ir_bits(b->fn, args[0]), count = (u32)ir_info_of(b->fn, args[0])->count, per_part = PART_BITS / bits;
    i64 greatest = (i64)low_mask(bits / 2 - (row->op == OP_SEXT)), least = row->op == OP_SEXT ? ~greatest : 0;
    Ref narrow[2];
    for (u32 i = 0; i < 2; i++) {
        Ref clamped = ir_binary_const(b, OP_SMIN, ir_binary_const(b, OP_SMAX, args[i], least), greatest);
        narrow[i] = ir_cast(b, OP_TRUNC, clamped, with_element(b, clamped, int_type(b, bits / 2)));
    }
    u64 lanes[WIDEST / 8];
    for (u32 i = 0; i < 2 * count; i++)
        lanes[i] = i / per_part % 2 * count + i / (2 * per_part) * per_part + i % per_part;
    Type type = ir_with_lanes(b->fn, ir_type(b->fn, narrow[0]), 2 * (u64)count);
    u32 words = ir_add_words(b->fn, lanes, 2 * count);
    return ir_insert(b, &(Inst){.op = OP_SHUFFLE, .type = type, .args = {narrow[0], narrow[1]}, .words = words});
}

/* What does not fit gives the least integer. */
static Ref to_integers(Builder *b, const X86Row *row, const Ref *args) {
    Type floats = ir_type(b->fn, args[0]), integers = with_element(b, args[0], TYPE_I32);
    Ref x = args[0];
    if (row->op == OP_ROUND)
        x = ir_insert(b, &(Inst){.op = OP_ROUND, .rounding = ROUND_RINT, .type = floats, .args = {x}});
    Ref size = ir_unary(b, OP_FABS, x), fits = ir_fcmp(b, FCMP_OLT, size, ir_const(b->fn, floats, FLOAT_TWO_TO_31));
    Ref converted = ir_cast(b, OP_FPTOSI, x, integers);
    return ir_select(b, fits, converted, ir_const_signed(b->fn, integers, INT32_MIN));
}

/* clang-format off */
static const X86Row rows[] = {
    {"min.ps",     choose,         TYPE_F32, 2, FCMP_OLT}, {"min.pd",     choose,         TYPE_F64, 2, FCMP_OLT},
    {"max.ps",     choose,         TYPE_F32, 2, FCMP_OGT}, {"max.pd",     choose,         TYPE_F64, 2, FCMP_OGT},
    {"movmsk.ps",  signs,          TYPE_F32, 1, 0},        {"movmsk.pd",  signs,          TYPE_F64, 1, 0},
    {"pmovmskb",   signs,          TYPE_I8,  1, 0},        {"pmadd.wd",   multiply_pairs, TYPE_I16, 2, 0},
    {"pslli.w",    shift,          TYPE_I16, 2, OP_SHL},   {"psrli.w",    shift,          TYPE_I16, 2, OP_LSHR},
    {"pslli.d",    shift,          TYPE_I32, 2, OP_SHL},   {"psrli.d",    shift,          TYPE_I32, 2, OP_LSHR},
    {"pslli.q",    shift,          TYPE_I64, 2, OP_SHL},   {"psrli.q",    shift,          TYPE_I64, 2, OP_LSHR},
    {"psrai.w",    shift,          TYPE_I16, 2, OP_ASHR},  {"psrai.d",    shift,          TYPE_I32, 2, OP_ASHR},
    {"pmulh.w",    multiply_high,  TYPE_I16, 2, OP_SEXT},  {"pmulhu.w",   multiply_high,  TYPE_I16, 2, OP_ZEXT},
    {"pavg.b",     average,        TYPE_I8,  2, 0},        {"pavg.w",     average,        TYPE_I16, 2, 0},
    {"packsswb",   pack,           TYPE_I16, 2, OP_SEXT},  {"packuswb",   pack,           TYPE_I16, 2, OP_ZEXT},
    {"packssdw",   pack,           TYPE_I32, 2, OP_SEXT},  {"packusdw",   pack,           TYPE_I32, 2, OP_ZEXT},
    {"cvttps2dq",  to_integers,    TYPE_F32, 1, 0},        {"cvtps2dq",   to_integers,    TYPE_F32, 1, OP_ROUND},
    {"cvtt.ps2dq", to_integers,    TYPE_F32, 1, 0},        {"cvt.ps2dq",  to_integers,    TYPE_F32, 1, OP_ROUND},
};
/* clang-format on */

static const X86Row *row_named(Str name) {
    for (const X86Row *row = rows; row < rows + COUNT_OF(rows); row++) {
        Str stem = str_from(row->name);
        if (!str_starts_with(name, stem)) continue;
        Str width = {name.data + stem.length, name.length - stem.length};
        if (!width.length || str_equal(width, STR(".128")) || str_equal(width, STR(".256"))) return row;
    }
    return NULL;
}

Ref build_x86_intrinsic(Reader *r, const X86Row *row, const Call *call) {
    Function *fn = &r->work;
    bool fits = call->count == row->count;
    if (fits) {
        const TypeInfo *info = ir_info_of(fn, call->args[0]);
        u64 bits = info->bits * info->count;
        Type second = row->expand == shift ? TYPE_I32 : ir_type(fn, call->args[0]);
        fits = info->kind == KIND_VECTOR && !info->scalable && info->element == row->element &&
               (bits == PART_BITS || bits == WIDEST) && (row->count == 1 || ir_type(fn, call->args[1]) == second);
    }
    Ref result = fits ? row->expand(&r->b, row, call->args) : 0;
    if (!result || ir_type(fn, result) != call->type) reject(r, "x86's %s does not have these types", row->name);
    return result;
}

static Str after(Str text, size_t length) { return (Str){text.data + length, text.length - length}; }

const X86Row *find_x86_intrinsic(Str name) {
    static const char *const extensions[] = {"llvm.x86.sse.", "llvm.x86.sse2.", "llvm.x86.sse41.", "llvm.x86.avx.",
                                             "llvm.x86.avx2."};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (str_starts_with(name, str_from(extensions[i]))) return row_named(after(name, strlen(extensions[i])));
    return NULL;
}

/* Assembly. */

static const struct {
    const char *text;
    Op op; /* OP_NONE for a mere hint */
} bare_instructions[] = {
    {"", OP_NONE},           {"pause", OP_NONE},         {"rep; nop", OP_NONE}, {"rep nop", OP_NONE},
    {"int3", OP_DEBUG_TRAP}, {"int $$3", OP_DEBUG_TRAP}, {"ud2", OP_TRAP},      {"mfence", OP_FENCE},
};

/* As Eigen writes them, with the operands the other way round than in the intrinsic. */
static const struct {
    const char *text, *intrinsic;
} choices[] = {
    {"minps $1, $0", "min.ps"},      {"minpd $1, $0", "min.pd"},      {"maxps $1, $0", "max.ps"},
    {"maxpd $1, $0", "max.pd"},      {"vminps $1, $2, $0", "min.ps"}, {"vminpd $1, $2, $0", "min.pd"},
    {"vmaxps $1, $2, $0", "max.ps"}, {"vmaxpd $1, $2, $0", "max.pd"},
};

static bool is_spacing(char c) { return c == ' ' || c == '\t' || c == '\n' || c == ';'; }

Ref build_assembly(Reader *r, Str text, Str constraints, const Call *call) {
    while (text.length && is_spacing(text.data[0])) text = after(text, 1);
    while (text.length && is_spacing(text.data[text.length - 1])) text.length--;
    for (size_t i = 0; i < COUNT_OF(bare_instructions); i++) {
        if (!str_equal(text, str_from(bare_instructions[i].text))) continue;
        Inst inst = {.op = (u8)bare_instructions[i].op, .type = TYPE_VOID};
        if (inst.op == OP_FENCE) inst.atomic = (Atomic){.ordering = ORDER_SEQ_CST};
        if (inst.op) ir_insert(&r->b, &inst);
        return build_empty_asm(r, constraints, call);
    }
    for (size_t i = 0; i < COUNT_OF(choices) && call->count == 2; i++) {
        Str wanted = choices[i].text[0] == 'v' ? STR("=x,x,x,~{dirflag},~{fpsr},~{flags}")
                                               : STR("=x,x,0,~{dirflag},~{fpsr},~{flags}");
        if (!str_equal(text, str_from(choices[i].text)) || !str_equal(constraints, wanted)) continue;
        Call swapped = {.type = call->type, .args = (Ref[]){call->args[1], call->args[0]}, .count = 2};
        return build_x86_intrinsic(r, row_named(str_from(choices[i].intrinsic)), &swapped);
    }
    refuse(r, "inline assembly is not supported, unless its text is empty or one of a few plain instructions");
}
