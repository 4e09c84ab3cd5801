/* AAPCS64, "Parameter passing". The back end keeps the parts of an array together, so no register is counted here. */
#include "abi/classify.h"

enum { WORD = 8, VECTOR_SIZE = 16, MAX_HOMOGENEOUS = 4 };
enum { LIST_STACK = 0, LIST_INTEGERS_TOP = 8, LIST_FLOATS_TOP = 16, LIST_INTEGERS = 24, LIST_FLOATS = 28 };

static bool is_float_or_vector(const TypeInfo *info) { return info->kind == KIND_FLOAT || info->kind == KIND_VECTOR; }

/* The array that a homogeneous aggregate of floats or vectors is passed as, or 0. */
static Type homogeneous_array(Classifier *classifier, Type type) {
    Types *types = classifier->types;
    u64 size = size_of_type(types, type);
    if (!size || size > MAX_HOMOGENEOUS * VECTOR_SIZE) return 0;
    Leaves leaves = c_leaves(classifier, type);
    Type member = leaves.first[0].type;
    if (!leaves.count || !leaves.are_alike || !is_float_or_vector(type_info(types, member))) return 0;
    u64 count = size / size_of_type(types, member);
    if (count > MAX_HOMOGENEOUS || count > leaves.count) return 0;
    if (type_info(types, member)->align > MAX(type_info(types, type)->align, WORD))
        env_fail(types->arena->env, STATUS_UNSUPPORTED, NOWHERE,
                 "a packed struct of 16-byte floats or vectors cannot be passed on aarch64");
    return type_array(types, member, count);
}

static Passing classify(Classifier *classifier, CArgument argument) {
    Types *types = classifier->types;
    if (!type_is_aggregate(type_info(types, argument.type))) return (Passing){.route = ROUTE_DIRECT};
    Type array = homogeneous_array(classifier, argument.type);
    if (array) return pass_as(array, 0);
    if (size_of_type(types, argument.type) > 2 * WORD) return (Passing){.route = ROUTE_REFERENCE};
    return pass_in_integers(types, argument.type);
}

static Ref next_argument(Builder *b, Ref list, Type type, const Passing *passing, const Classifier *classifier) {
    Type passed = passing->route == ROUTE_PIECES ? passing->pieces[0].type : type;
    TypeInfo info = *ir_info(b->fn, passed);
    Type member = info.kind == KIND_ARRAY ? info.element : passed;
    bool is_float = is_float_or_vector(ir_info(b->fn, member));
    u32 count = info.kind == KIND_ARRAY ? (u32)info.count : 1, size = (u32)size_of_type(classifier->types, member);
    u32 field = is_float ? LIST_FLOATS : LIST_INTEGERS, step = is_float ? VECTOR_SIZE : MAX(size, WORD);

    /* The offset counts up to 0, and once an argument has not fitted it stays above. */
    Ref offset = c_load_field(b, list, field, TYPE_I32);
    if (passed == TYPE_I128)
        offset = ir_binary_const(b, OP_AND, ir_binary_const(b, OP_ADD, offset, step - 1), -(i64)step);
    Ref after = ir_binary_const(b, OP_ADD, offset, count * step), fits = ir_icmp_const(b, ICMP_SLE, after, 0);
    c_store_field(b, list, field, after);
    Ref saved = c_index_field(b, list, is_float ? LIST_FLOATS_TOP : LIST_INTEGERS_TOP, offset);
    Ref on_stack = c_take_from_stack(b, list, LIST_STACK, passed, fits);
    if (!is_float || count == 1) return ir_select(b, fits, saved, on_stack);
    Ref whole = c_temporary(b, type);
    for (u32 i = 0; i < count; i++) {
        Ref in_register = c_offset(b, saved, i * step);
        c_gather(b, whole, (Piece){member, i * size}, ir_select(b, fits, in_register, c_offset(b, on_stack, i * size)));
    }
    return whole;
}

const CAbi aarch64_c_abi = {"aarch64", .has_half = true, .classify = classify, .next_argument = next_argument};
