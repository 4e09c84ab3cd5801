/* The System V AMD64 ABI, section 3.2.3: each eight bytes of a value get a class. */
#include "abi/classify.h"

enum { WORD = 8, INTEGER_REGISTERS = 6, FLOAT_REGISTERS = 8, VECTOR_SIZE = 16 };
enum { LIST_INTEGERS = 0, LIST_FLOATS = 4, LIST_STACK = 8, LIST_SAVED = 16 };

typedef enum Class { NO_CLASS, INTEGER, SSE, SSEUP, X87, X87UP, MEMORY } Class;
typedef struct Classes {
    Class of[2];
} Classes;

static const Classes in_memory = {{MEMORY, MEMORY}};

static Class merge(Class a, Class b) {
    if (a == b || !a || !b) return MAX(a, b);
    if (a == MEMORY || b == MEMORY) return MEMORY;
    if (a == INTEGER || b == INTEGER) return INTEGER;
    return a >= X87 || b >= X87 ? MEMORY : SSE;
}

static Classes classes_of_scalar(const TypeInfo *info, Piece piece) {
    Class class = info->kind == KIND_INT || info->kind == KIND_POINTER ? INTEGER : piece.type == TYPE_F80 ? X87 : SSE;
    if (info->size.fixed > WORD) return (Classes){{class, class == INTEGER ? INTEGER : class == X87 ? X87UP : SSEUP}};
    Classes classes = {0};
    classes.of[piece.offset / WORD] = class;
    return classes;
}

/* As GCC does, this checks the alignment of only the first element of an array. */
static Classes classes_of(Classifier *classifier, Piece piece, bool must_align) {
    const TypeInfo *info = type_info(classifier->types, piece.type);
    if (info->size.fixed > VECTOR_SIZE) return in_memory;
    if (!type_is_aggregate(info))
        return must_align && piece.offset % info->align ? in_memory : classes_of_scalar(info, piece);
    Classes all = {0};
    for (u64 i = 0, count = c_member_count(classifier->types, piece.type); i < count; i++) {
        Piece member = c_member(classifier, piece.type, i);
        member.offset += piece.offset;
        Classes own = classes_of(classifier, member, must_align && (!i || info->kind != KIND_ARRAY));
        all = (Classes){{merge(all.of[0], own.of[0]), merge(all.of[1], own.of[1])}};
    }
    if (all.of[1] == SSEUP && all.of[0] != SSE) all.of[1] = SSE;
    bool is_torn = all.of[1] == X87UP && all.of[0] != X87;
    return is_torn || all.of[0] == MEMORY || all.of[1] == MEMORY ? in_memory : all;
}

static Passing pieces_of(Types *types, Type type, Classes classes) {
    if (classes.of[0] == X87) return pass_as(TYPE_F80, 0);
    if (classes.of[1] == SSEUP) return pass_as(type_vector(types, TYPE_I64, 2, false), 0);
    Passing passing = {.route = ROUTE_PIECES};
    for (u32 i = 0; i < 2; i++) {
        bool is_half = size_of_type(types, type) <= i * WORD + WORD / 2;
        Type piece = classes.of[i] == INTEGER ? (is_half ? TYPE_I32 : TYPE_I64) : is_half ? TYPE_F32 : TYPE_F64;
        if (classes.of[i]) passing.pieces[passing.count++] = (Piece){piece, i * WORD};
    }
    return passing;
}

static bool take_registers(Classifier *classifier, Classes classes) {
    u32 integers = classifier->integers + (classes.of[0] == INTEGER) + (classes.of[1] == INTEGER);
    u32 floats = classifier->floats + (classes.of[0] == SSE) + (classes.of[1] == SSE);
    if (classes.of[0] >= X87 || integers > INTEGER_REGISTERS || floats > FLOAT_REGISTERS) return false;
    classifier->integers = integers;
    classifier->floats = floats;
    return true;
}

static Passing classify(Classifier *classifier, CArgument argument) {
    Classes classes = classes_of(classifier, (Piece){argument.type, 0}, true);
    bool in_registers = argument.is_result ? classes.of[0] != MEMORY : take_registers(classifier, classes);
    const TypeInfo *info = type_info(classifier->types, argument.type);
    if (info->kind == KIND_VECTOR) return pieces_of(classifier->types, argument.type, classes);
    if (!type_is_aggregate(info)) /* GCC extends arguments to 32 bits, but not results */
        return (Passing){.route = ROUTE_DIRECT,
                         .flags = info->bits < 32 && !argument.is_result ? argument.extension : 0};
    if (in_registers) return pieces_of(classifier->types, argument.type, classes);
    classifier->integers += argument.is_result;
    return (Passing){.route = argument.is_result ? ROUTE_REFERENCE : ROUTE_STACK};
}

typedef struct Bank {
    u32 field, step, end, needed;
    Ref next;
} Bank;

static Ref next_argument(Builder *b, Ref list, Type type, const Passing *passing, const Classifier *classifier) {
    if (!classifier->integers && !classifier->floats) return c_take_from_stack(b, list, LIST_STACK, type, 0);
    enum { INTEGERS_END = INTEGER_REGISTERS * WORD, FLOATS_END = INTEGERS_END + FLOAT_REGISTERS * VECTOR_SIZE };
    Bank banks[] = {{LIST_INTEGERS, WORD, INTEGERS_END, classifier->integers, 0},
                    {LIST_FLOATS, VECTOR_SIZE, FLOATS_END, classifier->floats, 0}};
    Ref fits = 0;
    for (Bank *bank = banks; bank < banks + 2; bank++) {
        if (!bank->needed) continue;
        bank->next = c_load_field(b, list, bank->field, TYPE_I32);
        Ref has_room = ir_icmp_const(b, ICMP_ULE, bank->next, bank->end - bank->needed * bank->step);
        fits = fits ? ir_binary(b, OP_AND, fits, has_room) : has_room;
    }
    Ref on_stack = c_take_from_stack(b, list, LIST_STACK, type, fits), whole = c_temporary(b, type);
    Passing parts = passing->route == ROUTE_DIRECT ? pass_as(type, 0) : *passing;
    for (const Piece *piece = parts.pieces; piece < parts.pieces + parts.count; piece++) {
        TypeKind kind = ir_info(b->fn, piece->type)->kind;
        Bank *bank = &banks[kind == KIND_FLOAT || kind == KIND_VECTOR];
        Ref saved = c_index_field(b, list, LIST_SAVED, bank->next);
        c_gather(b, whole, *piece, ir_select(b, fits, saved, c_offset(b, on_stack, piece->offset)));
        Ref after = ir_binary_const(b, OP_ADD, bank->next, piece->type == TYPE_I128 ? 2 * WORD : bank->step);
        bank->next = ir_select(b, fits, after, bank->next);
        c_store_field(b, list, bank->field, bank->next);
    }
    return whole;
}

const CAbi x86_64_c_abi = {"x86_64", .has_half = true, .has_x87 = true, .classify = classify,
                           .next_argument = next_argument};
