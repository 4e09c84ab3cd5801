#include "ir/opcodes.h"

const OpInfo op_infos[OP_COUNT] = {
#define X(id, name, operands, traits) {operands, traits},
    IR_OPCODES(X)
#undef X
};

const char *op_name(Op op) {
    static const char names[OP_COUNT][24] = {
#define X(id, name, operands, traits) name,
        IR_OPCODES(X)
#undef X
    };
    return names[op];
}

const char *rounding_name(Rounding rounding) {
    static const char names[][10] = {"floor", "ceil", "trunc", "rint", "nearbyint", "round", "roundeven"};
    return names[rounding];
}

const char *math_name(Math math) {
    static const char names[MATH_COUNT][6] = {"sin", "cos",  "tan",   "asin", "acos", "atan",  "sinh", "cosh", "tanh",
                                              "exp", "exp2", "exp10", "log",  "log2", "log10", "pow",  "atan2"};
    return names[math];
}
