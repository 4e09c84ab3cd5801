#include "ir/opcodes.h"

#include "ir/module.h"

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

u32 op_allowed_flags(Op op) {
    /* clang-format off */
    switch (op) {
    case OP_ADD: case OP_SUB: case OP_MUL: case OP_SHL: case OP_TRUNC: case OP_PACK: return FLAG_NSW | FLAG_NUW;
    case OP_UDIV: case OP_SDIV: case OP_LSHR: case OP_ASHR: return FLAG_EXACT;
    case OP_OR: return FLAG_DISJOINT;
    case OP_ZEXT: case OP_UITOFP: return FLAG_NONNEGATIVE;
    case OP_ICMP: return FLAG_SAME_SIGN;
    case OP_PTRADD: return FLAG_INBOUNDS | FLAG_NUW;
    case OP_ABS: return FLAG_NSW;
    case OP_CTLZ: case OP_CTTZ: return FLAG_NONZERO;
    case OP_FCMP: case OP_SELECT: case OP_PHI: case OP_FPTRUNC: case OP_FPEXT: case OP_REDUCE: case OP_REDUCE_IN_ORDER:
        return FAST_MATH_FLAGS;
    case OP_MEMCPY: case OP_MEMMOVE: case OP_MEMSET: case OP_ORDERED_LOAD: case OP_ORDERED_STORE: case OP_ATOMIC_RMW:
    case OP_CMPXCHG:
        return FLAG_VOLATILE;
    case OP_CALL: return FN_CALL_FLAGS;
    default: return op >= OP_FADD && op <= OP_MATH2 ? FAST_MATH_FLAGS : 0;
    }
    /* clang-format on */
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

const char *gpu_id_name(GpuId id) {
    static const char names[ID_COUNT][9] = {"tid.x",  "tid.y",  "tid.z",    "ctaid.x",  "ctaid.y",  "ctaid.z", "ntid.x",
                                            "ntid.y", "ntid.z", "nctaid.x", "nctaid.y", "nctaid.z", "laneid"};
    return names[id];
}

const char *warp_shuffle_name(WarpShuffle mode) {
    static const char names[SHUFFLE_MODE_COUNT][5] = {"idx", "up", "down", "bfly"};
    return names[mode];
}
