/* The generator's expressions. C leaves the order of arguments open, so no call here has two that draw random numbers.
 */
#include "generator_state.h"

#include <inttypes.h>
#include <stdarg.h>

static void write_line(Generator *g, const char *format, va_list *arguments) {
    for (; *format; format++) {
        if (*format != '%' || !strchr("TvVsd", format[1])) {
            buffer_byte(g->out, (u8)*format);
            continue;
        }
        char letter = *++format;
        if (letter == 'T') buffer_text(g->out, name_of(g, va_arg(*arguments, Type)));
        if (letter == 's') buffer_text(g->out, va_arg(*arguments, const char *));
        if (letter == 'd') buffer_printf(g->out, "%d", va_arg(*arguments, int));
        if (letter != 'v' && letter != 'V') continue;
        Value value = va_arg(*arguments, Value);
        if (letter == 'V') buffer_printf(g->out, "%s ", name_of(g, value.type));
        buffer_text(g->out, value.text);
    }
    buffer_byte(g->out, '\n');
    g->cost += g->weight;
}

void line(Generator *g, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line(g, format, &arguments);
    va_end(arguments);
}

Value emit(Generator *g, Type type, const char *format, ...) {
    Value result = {type, test_format("%%t%u", g->names++)};
    buffer_printf(g->out, "  %s = ", result.text);
    va_list arguments;
    va_start(arguments, format);
    write_line(g, format, &arguments);
    va_end(arguments);
    return result;
}

static u32 bits_of(const Generator *g, Type type) { return info_of(g, type)->bits; }
static bool is_float(const Generator *g, Type type) { return info_of(g, type)->lane_kind == KIND_FLOAT; }
static bool is_vector(const Generator *g, Type type) { return info_of(g, type)->kind == KIND_VECTOR; }
static Type like(Generator *g, Type shape, Type element) { return type_with_element(&g->types, shape, element); }
static Value zero(Type type) { return (Value){type, "zeroinitializer"}; }

/* As in an intrinsic's name. */
static const char *suffix(const Generator *g, Type type) {
    const TypeInfo *info = info_of(g, type);
    const char *lanes = is_vector(g, type) ? test_format("v%u", (u32)info->count) : "";
    return test_format("%s%c%u", lanes, is_float(g, type) ? 'f' : 'i', info->bits);
}

Value constant(Generator *g, Type type, i64 value) {
    const char *text = test_format("%" PRId64, sign_extend((u64)value, bits_of(g, type)));
    if (bits_of(g, type) == 1) text = value & 1 ? "true" : "false";
    if (is_vector(g, type)) text = test_format("splat (%s %s)", name_of(g, info_of(g, type)->element), text);
    return (Value){type, text};
}

static Value integer_constant(Generator *g, Type type) {
    u32 bits = MIN(bits_of(g, type), 64U);
    u64 power = (u64)1 << below(g, bits), any = test_random(&g->random), nudge = (u64)below(g, 3) - 1;
    u64 choices[] = {nudge, any % 17, any % 300, power, power - 1, -power, ((u64)1 << (bits - 1)) + nudge, any};
    return constant(g, type, (i64)PICK(g, choices));
}

static Value float_constant(Generator *g, Type type) {
    static const char *const numbers[] = {"0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "3.0", "-7.25", "1000.0"};
    Type element = info_of(g, type)->element, written = element > TYPE_F64 ? TYPE_F64 : element;
    const char *text = PICK(g, numbers);
    if (is_vector(g, type)) text = test_format("splat (%s %s)", name_of(g, written), text);
    return convert(g, (Value){like(g, type, written), text}, type);
}

static Value binary(Generator *g, const char *op, Value x, Value y) { return emit(g, x.type, "%s %V, %v", op, x, y); }
static Value with(Generator *g, const char *op, Value x, i64 y) { return binary(g, op, x, constant(g, x.type, y)); }
static Value cast(Generator *g, const char *op, Value x, Type to) { return emit(g, to, "%s %V to %T", op, x, to); }
static Value choice(Generator *g, Value c, Value x, Value y) { return emit(g, x.type, "select %V, %V, %V", c, x, y); }

static Value compare(Generator *g, const char *predicate, Value x, Value y) {
    return emit(g, like(g, x.type, TYPE_I1), "%s %s %V, %v", is_float(g, x.type) ? "fcmp" : "icmp", predicate, x, y);
}

static Value intrinsic(Generator *g, const char *name, u32 count, const Value *operands, const char *more) {
    Buffer list = buffer_make(g->arena);
    Type type = operands[0].type;
    for (u32 i = 0; i < count; i++) buffer_printf(&list, "%s%s %s", i ? ", " : "", name_of(g, type), operands[i].text);
    return emit(g, type, "call %T @llvm.%s.%s(%s%s)", type, name, suffix(g, type), buffer_as_str(&list).data, more);
}

Value without_nan(Generator *g, Value value) {
    return is_float(g, value.type) ? choice(g, compare(g, "uno", value, value), zero(value.type), value) : value;
}

static Value float_to_integer(Generator *g, Value x, Type type) {
    if (bits_of(g, type) < 12 || one_in(g, 3)) {
        const char *name = one_in(g, 2) ? "fptosi" : "fptoui";
        return emit(g, type, "call %T @llvm.%s.sat.%s.%s(%V)", type, name, suffix(g, type), suffix(g, x.type), x);
    }
    bool is_signed = one_in(g, 2);
    Value magnitude = intrinsic(g, "fabs", 1, &x, "");
    Value limit = cast(g, "uitofp",
                       constant(g, like(g, type, TYPE_I64), (i64)1 << MIN(bits_of(g, type) - is_signed, 62U)), x.type);
    Value is_in_range = compare(g, "olt", magnitude, limit);
    return choice(g, is_in_range, cast(g, is_signed ? "fptosi" : "fptoui", is_signed ? x : magnitude, type),
                  zero(type));
}

static Value convert_lanes(Generator *g, Value x, Type type) {
    bool grows = bits_of(g, type) > bits_of(g, x.type);
    if (is_float(g, x.type) && is_float(g, type)) return cast(g, grows ? "fpext" : "fptrunc", x, type);
    if (is_float(g, x.type)) return float_to_integer(g, x, type);
    if (is_float(g, type)) return cast(g, one_in(g, 2) ? "sitofp" : "uitofp", x, type);
    return cast(g, !grows ? "trunc" : one_in(g, 2) ? "sext" : "zext", x, type);
}

static Value part_of(Generator *g, Value whole, u32 index) {
    const TypeInfo *info = info_of(g, whole.type);
    if (info->kind == KIND_VECTOR) return emit(g, info->element, "extractelement %V, i32 %d", whole, index);
    return emit(g, type_member(info, index).type, "extractvalue %V, %d", whole, index);
}

static Value with_part(Generator *g, Value whole, u32 index, Value source) {
    const TypeInfo *info = info_of(g, whole.type);
    bool is_lane = info->kind == KIND_VECTOR;
    Value part = convert(g, source, is_lane ? info->element : type_member(info, index).type);
    return emit(g, whole.type, is_lane ? "insertelement %V, %V, i32 %d" : "insertvalue %V, %V, %d", whole, part, index);
}

static Value shuffle(Generator *g, Value x, Value y, u32 lanes) {
    Buffer mask = buffer_make(g->arena);
    u32 sources = 2 * (u32)info_of(g, x.type)->count, first = below(g, sources), step = below(g, 4);
    for (u32 i = 0; i < lanes; i++)
        buffer_printf(&mask, "%si32 %u", i ? ", " : "", step == 3 ? below(g, sources) : (first + i * step) % sources);
    Type type = type_vector(&g->types, info_of(g, x.type)->element, lanes, false);
    return emit(g, type, "shufflevector %V, %V, <%d x i32> <%s>", x, y, lanes, buffer_as_str(&mask).data);
}

static Value reduce(Generator *g, Value vector) {
    static const char *const names[] = {"add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"};
    Type type = info_of(g, vector.type)->element;
    return emit(g, type, "call %T @llvm.vector.reduce.%s.%s(%V)", type, PICK(g, names), suffix(g, vector.type), vector);
}

Value convert(Generator *g, Value value, Type type) {
    if (value.type == type) return value;
    TypeInfo from = *info_of(g, value.type), to = *info_of(g, type);
    bool are_vectors = from.kind == KIND_VECTOR && to.kind == KIND_VECTOR;
    if (are_vectors && from.count != to.count) return convert(g, shuffle(g, value, value, (u32)to.count), type);
    if (are_vectors || (from.kind < KIND_VECTOR && to.kind < KIND_VECTOR)) return convert_lanes(g, value, type);
    if (from.kind == KIND_VECTOR && from.lane_kind == KIND_INT && one_in(g, 2))
        return convert(g, reduce(g, value), type);
    if (from.kind >= KIND_VECTOR) return convert(g, part_of(g, value, below(g, (u32)from.count)), type);
    Value whole = zero(type);
    for (u32 i = 0; i < to.count; i++)
        if (!i || !one_in(g, 4)) whole = with_part(g, whole, i, value);
    return whole;
}

Value digest(Generator *g, Value value) {
    TypeInfo info = *info_of(g, value.type);
    if (info.kind >= KIND_VECTOR) {
        Value sum = constant(g, TYPE_I64, 0);
        for (u32 i = 0; i < info.count; i++) {
            Value scaled = with(g, "mul", sum, 1000003);
            sum = binary(g, "add", scaled, digest(g, part_of(g, value, i)));
        }
        return sum;
    }
    if (info.kind == KIND_FLOAT) value = cast(g, "bitcast", without_nan(g, value), type_int(&g->types, info.bits));
    if (info.bits <= 64) return convert(g, value, TYPE_I64);
    Value high = cast(g, "trunc", with(g, "lshr", value, 64), type_int(&g->types, info.bits - 64));
    Value rest = with(g, "mul", digest(g, high), 31);
    return binary(g, "xor", rest, cast(g, "trunc", value, TYPE_I64));
}

bool is_plain_in_memory(const Generator *g, Type type) {
    const TypeInfo *info = info_of(g, type);
    return !type_is_aggregate(info) && info->bits % 8 == 0 && info->element != TYPE_F80 &&
           type_store_size(info).fixed <= WIDEST_ACCESS;
}

static Value array_index(Generator *g, u32 stride) {
    u32 room = (MEMORY_BYTES - WIDEST_ACCESS) / stride;
    if (!g->visible.counter_count || room < MAX_TRIPS + 4 || one_in(g, 4))
        return with(g, "and", expression(g, TYPE_I32, 1), (1 << log2_floor(room)) - 1);
    Value index = g->visible.counters[below(g, g->visible.counter_count)];
    if (room > 2 * MAX_TRIPS + 4 && one_in(g, 4))
        index = with(g, "mul nsw", index, 2);
    else if (one_in(g, 6))
        index = binary(g, "sub nsw", constant(g, index.type, MAX_TRIPS), index);
    return one_in(g, 2) ? index : with(g, "add nsw", index, below(g, 4));
}

Value address(Generator *g, Type type) {
    static const char *const bases[] = {"@memory", "@memory", "%large", "%given"};
    u32 size = (u32)type_store_size(info_of(g, type)).fixed;
    if (size <= SMALL_SLOT_BYTES && one_in(g, 4)) {
        u32 step = one_in(g, 4) ? 1 : size, offset = below(g, (SMALL_SLOT_BYTES - size) / step + 1) * step;
        return emit(g, TYPE_PTR, "getelementptr inbounds i8, ptr %tiny, i64 %d", offset);
    }
    const char *base = PICK(g, bases);
    if (one_in(g, 3)) return emit(g, TYPE_PTR, "getelementptr inbounds i8, ptr %s, i64 %d", base, 4 * below(g, 8));
    Value index = convert(g, array_index(g, size), TYPE_I64);
    return emit(g, TYPE_PTR, "getelementptr inbounds [%d x i8], ptr %s, %V", size, base, index);
}

static Value load(Generator *g, Type type) {
    Value value = emit(g, type, "load %T, %V, align 1", type, address(g, type));
    return without_nan(g, value);
}

static Value leaf(Generator *g, Type type) {
    const Visible *visible = &g->visible;
    if (!type_is_aggregate(info_of(g, type)) && one_in(g, 6))
        return is_float(g, type) ? float_constant(g, type) : integer_constant(g, type);
    Value value = {0};
    for (u32 tries = 0; tries < 4 && value.type != type; tries++) {
        if (visible->recent_count && one_in(g, 3))
            value = visible->recent[below(g, MIN(visible->recent_count, MAX_RECENT))];
        else if (visible->counter_count && one_in(g, 6))
            value = visible->counters[below(g, visible->counter_count)];
        else
            value = visible->variables[below(g, g->variable_count)];
    }
    return convert(g, value, type);
}

static Value division(Generator *g, Value x, Value y) {
    static const char *const names[] = {"udiv", "urem", "sdiv", "srem"};
    u32 kind = below(g, COUNT_OF(names));
    if (one_in(g, 2)) y = integer_constant(g, x.type);
    Value is_bad =
        kind < 2 ? compare(g, "eq", y, zero(y.type)) : compare(g, "ult", with(g, "add", y, 1), constant(g, y.type, 2));
    return binary(g, names[kind], x, choice(g, is_bad, constant(g, y.type, 1), y));
}

static Value shift(Generator *g, Value x, Value y) {
    static const char *const names[] = {"shl", "lshr", "ashr"};
    const char *name = PICK(g, names);
    u32 bits = bits_of(g, x.type);
    if (!one_in(g, 3)) return with(g, name, x, below(g, bits));
    if (one_in(g, 2)) return binary(g, name, x, with(g, "and", y, (1 << log2_floor(bits)) - 1));
    Value is_in_range = compare(g, "ult", y, constant(g, y.type, bits));
    return choice(g, is_in_range, binary(g, name, x, y), x);
}

static Value with_promises(Generator *g, Value x, Value y) {
    static const char *const names[] = {"add nsw", "add nuw", "add nuw nsw", "sub nsw", "mul nsw", "mul nuw"};
    i64 mask = (i64)low_mask(MIN(bits_of(g, x.type) / 2 - 1, 31U));
    x = with(g, "and", x, mask);
    y = one_in(g, 2) ? with(g, "and", y, mask) : constant(g, x.type, below(g, 9) & mask);
    return binary(g, PICK(g, names), x, y);
}

static Value with_overflow(Generator *g, Value x, Value y) {
    static const char *const names[] = {"uadd", "sadd", "usub", "ssub", "umul", "smul"};
    Type pair = type_struct(&g->types, (Type[]){x.type, like(g, x.type, TYPE_I1)}, 2, false);
    Value both =
        emit(g, pair, "call %T @llvm.%s.with.overflow.%s(%V, %V)", pair, PICK(g, names), suffix(g, x.type), x, y);
    Value result = part_of(g, both, 0);
    return choice(g, part_of(g, both, 1), x, result);
}

static Value integer_intrinsic(Generator *g, Value x, Value y) {
    static const char *const of_two[] = {"smin",     "smax",     "umin",     "umax",
                                         "uadd.sat", "sadd.sat", "usub.sat", "ssub.sat"};
    static const char *const flagged[] = {"abs", "ctlz", "cttz"};
    switch (below(g, 7)) {
    case 0: return intrinsic(g, PICK(g, flagged), 1, &x, ", i1 false");
    case 1:
        return intrinsic(g,
                         one_in(g, 3)                              ? "bitreverse"
                         : bits_of(g, x.type) % 16 || one_in(g, 2) ? "ctpop"
                                                                   : "bswap",
                         1, &x, "");
    case 2: {
        Value operands[] = {x, one_in(g, 2) ? x : y, y};
        if (one_in(g, 2)) operands[2] = integer_constant(g, x.type);
        return intrinsic(g, one_in(g, 2) ? "fshl" : "fshr", 3, operands, "");
    }
    case 3: return with_overflow(g, x, y);
    default: return intrinsic(g, PICK(g, of_two), 2, (Value[]){x, y}, "");
    }
}

static Value integer_operation(Generator *g, Value x, Value y) {
    static const char *const names[] = {"add", "add", "sub", "mul", "and", "or", "xor", "xor"};
    if (one_in(g, 3)) y = integer_constant(g, x.type);
    switch (bits_of(g, x.type) < 4 ? 0 : below(g, 12)) {
    case 1: return division(g, x, y);
    case 2:
    case 3: return shift(g, x, y);
    case 4: return with_promises(g, x, y);
    case 5:
    case 6: return integer_intrinsic(g, x, y);
    default: return binary(g, PICK(g, names), x, y);
    }
}

static Value float_operation(Generator *g, Value x, Value y) {
    static const char *const names[] = {"fadd", "fadd", "fsub", "fsub", "fmul", "fmul", "fdiv", "fdiv", "frem"};
    static const char *const of_one[] = {"fabs", "sqrt", "floor", "ceil", "trunc", "rint", "round", "roundeven"};
    static const char *const extremes[] = {"minnum", "maxnum", "minimum", "maximum"};
    switch (below(g, 12)) {
    case 0: return emit(g, x.type, "fneg %V", x);
    case 1:
    case 2: return intrinsic(g, PICK(g, of_one), 1, &x, "");
    case 3: return intrinsic(g, "copysign", 2, (Value[]){x, without_nan(g, y)}, "");
    case 4: return binary(g, "fadd", intrinsic(g, PICK(g, extremes), 2, (Value[]){x, y}, ""), zero(x.type));
    case 5: return bits_of(g, x.type) == 16 ? x : intrinsic(g, "fma", 3, (Value[]){x, y, leaf(g, x.type)}, "");
    default: return binary(g, PICK(g, names), x, y);
    }
}

static Value comparison(Generator *g, Type type, u32 depth) {
    static const char *const of_integers[] = {"eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"};
    static const char *const of_floats[] = {"oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                            "uno", "ueq", "ugt", "uge", "ult", "ule", "une"};
    const TypeInfo *favoured = info_of(g, g->palette[below(g, g->palette_count)]);
    Type compared = like(g, type, type_is_aggregate(favoured) ? TYPE_I32 : favoured->element);
    Value x = expression(g, compared, depth);
    Value y = !is_float(g, compared) && one_in(g, 2) ? integer_constant(g, compared) : expression(g, compared, depth);
    return compare(g, is_float(g, compared) ? PICK(g, of_floats) : PICK(g, of_integers), x, y);
}

static Value operation(Generator *g, Type type, u32 depth) {
    TypeInfo info = *info_of(g, type);
    if (info.element == TYPE_I1 && !type_is_aggregate(&info) && !one_in(g, 4)) return comparison(g, type, depth);
    if (is_plain_in_memory(g, type) && one_in(g, 7)) return load(g, type);
    if (one_in(g, 8)) return convert(g, expression(g, g->palette[below(g, g->palette_count)], depth), type);
    Value x = expression(g, type, depth), y = expression(g, type, below(g, depth + 1));
    if (one_in(g, 8))
        return choice(g, expression(g, one_in(g, 4) ? TYPE_I1 : like(g, type, TYPE_I1), depth + !depth), x, y);
    if (one_in(g, 40)) return emit(g, type, "freeze %V", x);
    if (type_is_aggregate(&info) || (info.kind == KIND_VECTOR && one_in(g, 8))) {
        Value part = leaf(g, TYPE_I32);
        return with_part(g, x, below(g, (u32)info.count), part);
    }
    if (info.kind == KIND_VECTOR && one_in(g, 6)) return shuffle(g, x, y, (u32)info.count);
    return is_float(g, type) ? float_operation(g, x, y) : integer_operation(g, x, y);
}

Value expression(Generator *g, Type type, u32 depth) {
    if (!depth) return leaf(g, type);
    Value value = operation(g, type, depth - 1);
    g->visible.recent[g->visible.recent_count++ % MAX_RECENT] = value;
    return value;
}
