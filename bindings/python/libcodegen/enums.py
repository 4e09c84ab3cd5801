# Written by `tools/dev api` from the headers; do not edit.
# flake8: noqa
from enum import IntEnum, IntFlag

__all__ = ['Status', 'AgxCmpsel', 'AgxIndex', 'AgxFigure', 'Op', 'Flag', 'LoopHint', 'Ordering', 'Scope', 'Space', 'Tail', 'TypeKind', 'Convention', 'ParamIndex', 'ParamAttribute', 'SymbolKind', 'Linkage', 'Visibility', 'TlsModel', 'SymbolFlag', 'FunctionAttribute']


class Status(IntEnum):
    OK = 0
    ERROR_INVALID = 1
    ERROR_UNSUPPORTED = 2
    ERROR_UNRESOLVED = 3
    ERROR_NO_MEMORY = 4
    ERROR_SYSTEM = 5
    ERROR_INTERNAL = 6
    ERROR_CANCELLED = 7


class AgxCmpsel(IntEnum):
    DEFAULT = 0
    OFF = 1
    GREEDY = 2
    BACKWARD = 3
    FORWARD = 4
    ALL_USERS = 5
    PRESSURE = 6


class AgxIndex(IntEnum):
    NONE = 0x7fffffff


class AgxFigure(IntEnum):
    CODE_BYTES = 0
    REGISTER_HALVES = 1
    MAX_THREADS = 2
    UNIFORM_BYTES = 3
    THREADGROUP_BYTES = 4
    STACK_BYTES = 5
    ARGUMENT_COUNT = 6
    INSTRUCTIONS = 7
    SPILLS = 8


class Op(IntEnum):
    NONE = 0
    PARAM = 1
    CONSTANT = 2
    POISON = 3
    UNDEF = 4
    ADDRESS = 5
    SLOT = 6
    PHI = 7
    SHUFFLE = 8
    CALL = 9
    JUMP = 10
    BRANCH = 11
    SWITCH = 12
    RETURN = 13
    UNREACHABLE = 14
    ADD = 15
    SUB = 16
    MUL = 17
    UDIV = 18
    SDIV = 19
    UREM = 20
    SREM = 21
    AND = 22
    OR = 23
    XOR = 24
    SHL = 25
    LSHR = 26
    ASHR = 27
    UMULH = 28
    SMULH = 29
    UMIN = 30
    UMAX = 31
    SMIN = 32
    SMAX = 33
    UADD_SAT = 34
    SADD_SAT = 35
    USUB_SAT = 36
    SSUB_SAT = 37
    UADD_OVERFLOWS = 38
    SADD_OVERFLOWS = 39
    USUB_OVERFLOWS = 40
    SSUB_OVERFLOWS = 41
    UMUL_OVERFLOWS = 42
    SMUL_OVERFLOWS = 43
    FSHL = 44
    FSHR = 45
    ABS = 46
    CTPOP = 47
    CTLZ = 48
    CTTZ = 49
    BSWAP = 50
    BITREVERSE = 51
    FADD = 52
    FSUB = 53
    FMUL = 54
    FDIV = 55
    FREM = 56
    COPYSIGN = 57
    MINNUM = 58
    MAXNUM = 59
    MINIMUM = 60
    MAXIMUM = 61
    POW = 62
    ATAN2 = 63
    FMA = 64
    FNEG = 65
    FABS = 66
    SQRT = 67
    FLOOR = 68
    CEIL = 69
    FTRUNC = 70
    RINT = 71
    NEARBYINT = 72
    ROUND = 73
    ROUNDEVEN = 74
    SIN = 75
    COS = 76
    TAN = 77
    ASIN = 78
    ACOS = 79
    ATAN = 80
    SINH = 81
    COSH = 82
    TANH = 83
    EXP = 84
    EXP2 = 85
    EXP10 = 86
    LOG = 87
    LOG2 = 88
    LOG10 = 89
    EQ = 90
    NE = 91
    ULT = 92
    ULE = 93
    UGT = 94
    UGE = 95
    SLT = 96
    SLE = 97
    SGT = 98
    SGE = 99
    FOEQ = 100
    FONE = 101
    FOLT = 102
    FOLE = 103
    FOGT = 104
    FOGE = 105
    FORD = 106
    FUEQ = 107
    FUNE = 108
    FULT = 109
    FULE = 110
    FUGT = 111
    FUGE = 112
    FUNO = 113
    FFALSE = 114
    FTRUE = 115
    IS_CLASS = 116
    TRUNC = 117
    ZEXT = 118
    SEXT = 119
    FPTRUNC = 120
    FPEXT = 121
    FPTOUI = 122
    FPTOSI = 123
    FPTOUI_SAT = 124
    FPTOSI_SAT = 125
    UITOFP = 126
    SITOFP = 127
    PTRTOINT = 128
    INTTOPTR = 129
    BITCAST = 130
    SPACE_CAST = 131
    SELECT = 132
    FREEZE = 133
    OPAQUE = 134
    EXTRACT = 135
    INSERT = 136
    SPLAT = 137
    EXTRACT_LANE = 138
    INSERT_LANE = 139
    VSCALE = 140
    STEP_VECTOR = 141
    LANE_MASK = 142
    REDUCE_ADD = 143
    REDUCE_MUL = 144
    REDUCE_AND = 145
    REDUCE_OR = 146
    REDUCE_XOR = 147
    REDUCE_UMIN = 148
    REDUCE_UMAX = 149
    REDUCE_SMIN = 150
    REDUCE_SMAX = 151
    REDUCE_FADD = 152
    REDUCE_FMUL = 153
    REDUCE_MINNUM = 154
    REDUCE_MAXNUM = 155
    REDUCE_MINIMUM = 156
    REDUCE_MAXIMUM = 157
    REDUCE_FADD_IN_ORDER = 158
    REDUCE_FMUL_IN_ORDER = 159
    PTRADD = 160
    LOAD = 161
    STORE = 162
    MASKED_LOAD = 163
    MASKED_STORE = 164
    GATHER = 165
    SCATTER = 166
    MEMCPY = 167
    MEMMOVE = 168
    MEMSET = 169
    PREFETCH = 170
    ATOMIC_XCHG = 171
    ATOMIC_ADD = 172
    ATOMIC_SUB = 173
    ATOMIC_AND = 174
    ATOMIC_NAND = 175
    ATOMIC_OR = 176
    ATOMIC_XOR = 177
    ATOMIC_SMAX = 178
    ATOMIC_SMIN = 179
    ATOMIC_UMAX = 180
    ATOMIC_UMIN = 181
    ATOMIC_FADD = 182
    ATOMIC_FSUB = 183
    ATOMIC_FMAX = 184
    ATOMIC_FMIN = 185
    CMPXCHG = 186
    FENCE = 187
    ALLOCA = 188
    STACK_SAVE = 189
    STACK_RESTORE = 190
    VA_START = 191
    FRAME_ADDRESS = 192
    RETURN_ADDRESS = 193
    TRAP = 194
    DEBUG_TRAP = 195
    GPU_THREAD_X = 196
    GPU_THREAD_Y = 197
    GPU_THREAD_Z = 198
    GPU_BLOCK_X = 199
    GPU_BLOCK_Y = 200
    GPU_BLOCK_Z = 201
    GPU_BLOCK_SIZE_X = 202
    GPU_BLOCK_SIZE_Y = 203
    GPU_BLOCK_SIZE_Z = 204
    GPU_GRID_SIZE_X = 205
    GPU_GRID_SIZE_Y = 206
    GPU_GRID_SIZE_Z = 207
    GPU_LANE = 208
    GPU_BARRIER = 209
    GPU_BARRIER_COUNT = 210
    GPU_WARP_BARRIER = 211
    GPU_SHUFFLE_INDEX = 212
    GPU_SHUFFLE_UP = 213
    GPU_SHUFFLE_DOWN = 214
    GPU_SHUFFLE_XOR = 215
    GPU_BALLOT = 216
    GPU_ACTIVE_LANES = 217
    INVOKE = 218
    LANDING_PAD = 219
    SELECTOR = 220
    TYPE_ID = 221
    RESUME = 222
    SUBVECTOR = 223
    CONCAT = 224
    SPLICE = 225
    REVERSE = 226
    INTERLEAVE = 227
    DEINTERLEAVE = 228
    LOAD_FIELDS = 229
    STORE_FIELDS = 230


class Flag(IntFlag):
    NSW = 0x1
    NUW = 0x2
    EXACT = 0x4
    DISJOINT = 0x8
    NONNEGATIVE = 0x10
    SAME_SIGN = 0x20
    INBOUNDS = 0x40
    NONZERO = 0x80
    NO_NAN = 0x100
    NO_INF = 0x200
    NO_SIGNED_ZERO = 0x400
    RECIPROCAL = 0x800
    CONTRACT = 0x1000
    APPROXIMATE = 0x2000
    REASSOCIATE = 0x4000
    VOLATILE = 0x8000


class LoopHint(IntFlag):
    VECTORIZE = 0x1
    NO_VECTORIZE = 0x2
    NO_UNROLL = 0x4


class Ordering(IntEnum):
    NONE = 0
    RELAXED = 1
    ACQUIRE = 2
    RELEASE = 3
    ACQ_REL = 4
    SEQ_CST = 5


class Scope(IntEnum):
    SYSTEM = 0
    THREAD = 1
    BLOCK = 2
    DEVICE = 3


class Space(IntEnum):
    GENERIC = 0
    GLOBAL = 1
    SHARED = 3
    CONSTANT = 4
    LOCAL = 5


class Tail(IntEnum):
    UNKNOWN = 0
    ALLOWED = 1
    REQUIRED = 2
    NEVER = 3


class TypeKind(IntEnum):
    NONE = 0
    VOID = 1
    INT = 2
    FLOAT = 3
    POINTER = 4
    VECTOR = 5
    ARRAY = 6
    STRUCT = 7


class Convention(IntEnum):
    C = 0
    FAST = 1
    COLD = 2
    VECTOR = 3


class ParamIndex(IntEnum):
    RESULT = -1


class ParamAttribute(IntFlag):
    ZEXT = 0x1
    SEXT = 0x2
    NO_EXT = 0x4
    BYVAL = 0x8
    SRET = 0x10
    NEST = 0x20
    NO_ALIAS = 0x40
    NO_CAPTURE = 0x80
    READ_ONLY = 0x100
    NONNULL = 0x200
    STACK_ALIGN_16 = 0x400


class SymbolKind(IntEnum):
    NONE = 0
    FUNCTION = 1
    GLOBAL = 2
    ALIAS = 3


class Linkage(IntEnum):
    EXTERNAL = 0
    INTERNAL = 1
    PRIVATE = 2
    WEAK = 3
    WEAK_ODR = 4
    LINKONCE = 5
    LINKONCE_ODR = 6
    COMMON = 7
    AVAILABLE_EXTERNALLY = 8


class Visibility(IntEnum):
    DEFAULT = 0
    HIDDEN = 1
    PROTECTED = 2


class TlsModel(IntEnum):
    NONE = 0
    GENERAL_DYNAMIC = 1
    LOCAL_DYNAMIC = 2
    INITIAL_EXEC = 3
    LOCAL_EXEC = 4


class SymbolFlag(IntFlag):
    CONSTANT = 0x1
    DSO_LOCAL = 0x2
    UNNAMED_ADDRESS = 0x4
    RETAINED = 0x8


class FunctionAttribute(IntFlag):
    NO_READ = 0x1
    NO_WRITE = 0x2
    ARGUMENT_MEMORY = 0x4
    NO_UNWIND = 0x8
    WILL_RETURN = 0x10
    NO_RETURN = 0x20
    RETURNS_TWICE = 0x40
    CONVERGENT = 0x80
    COLD = 0x100
    NO_INLINE = 0x200
    ALWAYS_INLINE = 0x400
    NO_BUILTIN = 0x800
    INLINE_HINT = 0x10000
    NO_OPTIMIZE = 0x20000
    OPTIMIZE_SIZE = 0x40000
    FRAME_POINTER = 0x80000
    NO_RED_ZONE = 0x100000
    MUST_PROGRESS = 0x200000
    NULL_IS_VALID = 0x400000
    KERNEL = 0x800000
