/* Finds a vector intrinsic's row, takes a call apart by the row's form, and has the formula build it. */
#include "text/vector/intrinsic.h"

static const VectorIntrinsics *const tables[] = {&rvv_intrinsics, &sve_intrinsics, &llvm_vector_intrinsics};

static bool take_text(Str *name, const char *pattern) {
    size_t i = 0;
    for (; pattern[i]; i++)
        if (i == name->length || (pattern[i] == '#' ? !char_is_digit(name->data[i]) : pattern[i] != name->data[i]))
            return false;
    *name = (Str){name->data + i, name->length - i};
    return true;
}

static bool only_names_types(Str rest) {
    static const char *const starts[] = {".nxv#", ".v#", ".i#", ".f#", ".p#", ".triscv."};
    for (u32 i = 0; i < COUNT_OF(starts); i++)
        if (take_text(&rest, starts[i])) return true;
    return !rest.length;
}

const VectorIntrinsic *find_vector_intrinsic(Str name) {
    for (u32 i = 0; i < COUNT_OF(tables); i++) {
        Str stem = name;
        if (!take_text(&stem, tables[i]->prefix)) continue;
        for (const VectorIntrinsic *row = tables[i]->rows; row < tables[i]->rows + tables[i]->count; row++) {
            Str rest = stem;
            if (!take_text(&rest, row->name)) continue;
            if (strchr(row->form, 'M')) take_text(&rest, ".mask");
            if (only_names_types(rest)) return row;
        }
    }
    return NULL;
}

void require_types(const VectorCall *c, bool holds) {
    if (!holds) reject(c->r, "%.*s does not take these arguments or give this type", STR_ARG(c->name));
}

TypeInfo vector_info(const VectorCall *c, Type type) {
    bool takes_any_lanes = str_starts_with(str_from(c->row->name), STR("vector."));
    require_types(c,
                  ir_info(c->fn, type)->kind == KIND_VECTOR && (takes_any_lanes || ir_info(c->fn, type)->bits <= 64));
    return *ir_info(c->fn, type);
}

static Ref restricted(const VectorCall *c, Type shape, Ref length, Ref mask) {
    vector_info(c, shape);
    if (length) return ir_length_mask(c->b, shape, length, mask);
    return mask ? mask : ir_const(c->fn, with_lane_bits(c, shape, 1), 1);
}

Ref active_lanes(const VectorCall *c, Type shape) { return restricted(c, shape, c->length, c->mask); }

Ref keep_inactive(const VectorCall *c, Ref result, Ref old) {
    Ref length = c->policy & TAIL_AGNOSTIC ? 0 : c->length, mask = c->policy & MASK_AGNOSTIC ? 0 : c->mask;
    if (!old || (!length && !mask)) return result;
    return ir_select(c->b, restricted(c, type_of_value(c, result), length, mask), result, old);
}

static bool is_well_formed(const VectorCall *c, char letter, Ref argument) {
    const TypeInfo *info = ir_info_of(c->fn, argument);
    switch (letter) {
    case 'v': return info->kind == KIND_VECTOR;
    case 'e': return info->kind < KIND_VECTOR;
    case 't': return info->tuple && info->count <= MAX_FIELDS;
    case 'p': return info->lane_kind == KIND_POINTER;
    case 'o': return type_of_value(c, argument) == c->type;
    case 'm':
    case 'z': return info->kind == KIND_VECTOR && info->element == TYPE_I1;
    case 'i':
    case 'l': return info->kind == KIND_INT;
    case 'c':
    case 'r':
    case 'y': return info->kind == KIND_INT && ir_is_const(c->fn, argument);
    default: return !type_is_aggregate(info);
    }
}

static void take_argument(VectorCall *c, char letter, Ref argument, const Param *param) {
    Function *fn = c->fn;
    require_types(c, is_well_formed(c, letter, argument));
    if (letter == 'z' && ir_info(fn, c->type)->kind >= KIND_VECTOR) c->old = ir_const(fn, c->type, 0);
    switch (letter) {
    case 'p': c->pointer = argument, c->align_log2 = param->align_log2; break;
    case 'o': c->old = ir_op(fn, argument) == OP_POISON || ir_op(fn, argument) == OP_UNDEF ? 0 : argument; break;
    case 'm':
    case 'z': c->mask = argument; break;
    case 'l': c->length = ir_is_const_bits(fn, argument, UINT64_MAX) ? 0 : widen_to_i64(c->r, argument); break;
    case 'r': c->rounding = (u32)ir_const_bits(fn, argument); break;
    case 'y': c->policy = (u32)ir_const_bits(fn, argument); break;
    case 'k': c->old = c->x[c->count++] = argument; break;
    default: c->x[c->count++] = letter == 'i' ? widen_to_i64(c->r, argument) : argument;
    }
}

static Ref fit(const VectorCall *c, Ref operand, Op extension, Type type) {
    TypeInfo wanted = vector_info(c, type);
    if (wanted.lane_kind == KIND_FLOAT) extension = OP_FPEXT;
    if (ir_info_of(c->fn, operand)->kind == KIND_VECTOR) return ir_cast(c->b, extension, operand, type);
    return ir_splat(c->b, type, ir_resize(c->b, extension, operand, wanted.element));
}

/* `letters` has one for each of `c->x`. */
static void fit_operands(VectorCall *c, const char *letters) {
    Type widest = c->type;
    for (u32 i = 0; i < c->count; i++) {
        const TypeInfo *info = ir_info_of(c->fn, c->x[i]);
        if (strchr("suk", letters[i]) && info->kind == KIND_VECTOR && info->bits > ir_info(c->fn, widest)->bits)
            widest = type_of_value(c, c->x[i]);
    }
    for (u32 i = 0; i < c->count; i++)
        if (strchr("suk", letters[i])) c->x[i] = fit(c, c->x[i], letters[i] == 'u' ? OP_ZEXT : OP_SEXT, widest);
}

Ref build_vector_intrinsic(Reader *r, const VectorIntrinsic *row, Str name, const Call *call) {
    VectorCall c = {r, &r->b, &r->work, row, name, call->type, call->flags, .rounding = DYNAMIC_ROUNDING};
    bool is_masked = call->count == strlen(row->form);
    char letters[MAX_FIELDS];
    u32 taken = 0;
    for (const char *at = row->form; *at; at++) {
        if (!char_is_lower(*at) && !is_masked) continue;
        char letter = (char)(*at | ('a' ^ 'A'));
        require_types(&c, taken < call->count);
        letters[c.count] = letter;
        take_argument(&c, letter, call->args[taken], &call->params[taken]);
        taken++;
    }
    require_types(&c, taken == call->count);
    fit_operands(&c, letters);
    Ref result = row->formula(&c);
    if (c.rounding != DYNAMIC_ROUNDING)
        refuse(r, "%.*s is not supported with a rounding mode of its own", STR_ARG(name));
    const TypeInfo *made = ir_info_of(c.fn, result);
    if (made->lane_kind == KIND_INT && made->kind == ir_info(c.fn, c.type)->kind &&
        made->bits > ir_info(c.fn, c.type)->bits)
        result = ir_cast(c.b, OP_TRUNC, result, c.type);
    require_types(&c, type_of_value(&c, result) == c.type);
    return keep_inactive(&c, result, c.old);
}
