/* The s390x ELF ABI supplement, "Parameter passing", with the vector ABI of z13 and later. */
#include "abi/classify.h"

enum { WORD = 8, INTEGER_REGISTERS = 5, FLOAT_REGISTERS = 4, SAVED_INTEGERS = 16, SAVED_FLOATS = 128 };
enum { LIST_INTEGERS = 0, LIST_FLOATS = 8, LIST_STACK = 16, LIST_SAVED = 24 };

/* A struct of one member, at any depth, is passed as that member if it is a float or a vector. */
static Type innermost(const Types *types, Type type) {
    while (type_info(types, type)->kind == KIND_STRUCT && type_info(types, type)->count == 1)
        type = type_info(types, type)->fields[0].type;
    return type;
}

static Passing classify(Classifier *classifier, CArgument argument) {
    Types *types = classifier->types;
    u64 size = size_of_type(types, argument.type);
    bool is_aggregate = type_is_aggregate(type_info(types, argument.type));
    Type member = innermost(types, argument.type);
    bool is_vector = type_info(types, member)->kind == KIND_VECTOR;
    if (is_vector && !(is_aggregate && argument.is_result)) return pass_as(member, 0);
    if (size > WORD || !is_power_of_two(size) || (is_aggregate && argument.is_result))
        return (Passing){.route = ROUTE_REFERENCE};
    if (!is_aggregate) return (Passing){.route = ROUTE_DIRECT, .flags = argument.extension};
    if (member == TYPE_F32 || member == TYPE_F64) return pass_as(member, 0);
    return pass_as(type_int(types, 8 * (u32)size), size < WORD ? PARAM_NOEXT : 0);
}

static Ref next_argument(Builder *b, Ref list, Type type, const Passing *passing, const Classifier *classifier) {
    Type passed = passing->route == ROUTE_PIECES ? passing->pieces[0].type : type;
    if (ir_info(b->fn, passed)->kind == KIND_VECTOR) return c_take_from_stack(b, list, LIST_STACK, passed, 0);
    bool is_float = passed == TYPE_F32 || passed == TYPE_F64;
    u32 field = is_float ? LIST_FLOATS : LIST_INTEGERS, padding = WORD - (u32)size_of_type(classifier->types, passed);
    Ref used = c_load_field(b, list, field, TYPE_I64);
    Ref fits = ir_icmp_const(b, ICMP_ULT, used, is_float ? FLOAT_REGISTERS : INTEGER_REGISTERS);
    c_store_field(b, list, field, ir_binary(b, OP_ADD, used, ir_cast(b, OP_ZEXT, fits, TYPE_I64)));
    /* A short float lies at the left of its register, and all else at the right of its word. */
    Ref saved = c_index_field(b, list, LIST_SAVED, ir_binary_const(b, OP_MUL, used, WORD));
    saved = c_offset(b, saved, is_float ? SAVED_FLOATS : SAVED_INTEGERS + padding);
    Ref on_stack = c_offset(b, c_take_from_stack(b, list, LIST_STACK, passed, fits), padding);
    return ir_select(b, fits, saved, on_stack);
}

const CAbi s390x_c_abi = {"s390x", .classify = classify, .next_argument = next_argument};
