/* The RISC-V psABI's LP64D: the integer convention, and the hardware floating-point one on top of it. */
#include "abi/classify.h"

enum { WORD = 8, REGISTERS = 8 };

static bool fits_float_register(const TypeInfo *info) { return info->kind == KIND_FLOAT && info->bits <= 64; }

/* A struct of one or two floats, or of a float and an integer, is passed as those if there are registers for them. */
static bool flatten(Classifier *classifier, Type type, Passing *passing) {
    Leaves leaves = c_leaves(classifier, type);
    if (leaves.has_union || leaves.count > MAX_LEAVES) return false;
    *passing = (Passing){.route = ROUTE_PIECES, .count = (u8)leaves.count};
    u32 floats = 0, integers = 0;
    for (u32 i = 0; i < leaves.count; i++) {
        Piece leaf = leaves.first[i];
        const TypeInfo *info = type_info(classifier->types, leaf.type);
        floats += fits_float_register(info);
        integers += info->kind == KIND_INT && info->bits <= 64;
        passing->pieces[i] = (Piece){leaf.type == TYPE_I1 ? TYPE_I8 : leaf.type, leaf.offset};
    }
    if (!floats || floats + integers < leaves.count) return false;
    if (classifier->floats + floats > REGISTERS || (integers && classifier->integers >= REGISTERS)) return false;
    classifier->floats += floats;
    classifier->integers += integers;
    return true;
}

static Passing classify_argument(Classifier *classifier, CArgument argument) {
    TypeInfo info = *type_info(classifier->types, argument.type);
    if (info.size.fixed > 2 * WORD) {
        classifier->integers++;
        return (Passing){.route = ROUTE_REFERENCE};
    }
    Passing passing;
    bool is_scalar = info.kind < KIND_VECTOR;
    if (!argument.is_variadic && flatten(classifier, argument.type, &passing))
        return is_scalar ? (Passing){.route = ROUTE_DIRECT} : passing;
    classifier->integers += (u32)(info.size.fixed + WORD - 1) / WORD;
    if (!is_scalar) return pass_in_integers(classifier->types, argument.type);
    /* Registers hold even an unsigned 32-bit integer sign-extended. */
    return (Passing){.route = ROUTE_DIRECT, .flags = argument.type == TYPE_I32 ? PARAM_SEXT : argument.extension};
}

/* A result goes where a first argument would. */
static Passing classify(Classifier *classifier, CArgument argument) {
    Passing passing = classify_argument(classifier, argument);
    if (argument.is_result && passing.route != ROUTE_REFERENCE) classifier->integers = classifier->floats = 0;
    return passing;
}

static Ref next_argument(Builder *b, Ref list, Type type, const Passing *passing, const Classifier *classifier) {
    (void)passing, (void)classifier;
    return c_take_from_stack(b, list, 0, type, 0);
}

const CAbi riscv_c_abi = {"riscv64", .has_half = true, .classify = classify, .next_argument = next_argument};
