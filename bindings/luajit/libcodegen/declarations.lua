-- Written by `tools/dev api` from the headers; do not edit.
require("ffi").cdef[[
typedef struct cg_module cg_module;
typedef enum cg_status { CG_OK = 0, CG_ERROR_INVALID = 1, CG_ERROR_UNSUPPORTED = 2, CG_ERROR_UNRESOLVED = 3,
    CG_ERROR_NO_MEMORY = 4, CG_ERROR_SYSTEM = 5, CG_ERROR_INTERNAL = 6, CG_ERROR_CANCELLED = 7 } cg_status;
const char *cg_version(void);
typedef void *(*cg_allocate_fn)(void *user, size_t size);
typedef void (*cg_release_fn)(void *user, void *memory, size_t size);
cg_module *cg_module_new(const char *name);
cg_module *cg_module_new_with_allocator(const char *name, cg_allocate_fn allocate, cg_release_fn release, void *user);
void cg_module_free(cg_module *module);
cg_status cg_module_set_memory_limit(cg_module *module, size_t bytes);
void cg_module_cancel(cg_module *module);
cg_status cg_module_status(const cg_module *module);
const char *cg_module_error(const cg_module *module);
const char *cg_module_error_call(const cg_module *module);
const char *cg_module_error_cause(const cg_module *module);
const char *cg_module_error_file(const cg_module *module);
uint32_t cg_module_error_line(const cg_module *module);
uint32_t cg_module_error_column(const cg_module *module);
cg_status cg_module_set_target(cg_module *module, const char *triple);
const char *cg_module_target(cg_module *module);
const char *cg_module_name(cg_module *module);
cg_status cg_module_parse(cg_module *module, const char *text, size_t size);
cg_status cg_module_verify(cg_module *module);
const char *cg_module_print(cg_module *module, size_t *size);
const char *cg_module_print_graph(cg_module *module, const char *function, size_t *size);
typedef enum cg_agx_cmpsel { CG_AGX_CMPSEL_DEFAULT = 0, CG_AGX_CMPSEL_OFF = 1, CG_AGX_CMPSEL_GREEDY = 2,
    CG_AGX_CMPSEL_BACKWARD = 3, CG_AGX_CMPSEL_FORWARD = 4, CG_AGX_CMPSEL_ALL_USERS = 5, CG_AGX_CMPSEL_PRESSURE = 6 }
    cg_agx_cmpsel;
cg_status cg_module_set_agx_cmpsel(cg_module *module, cg_agx_cmpsel strategy);
cg_status cg_module_set_agx_threadgroup_size(cg_module *module, uint32_t threads);
typedef struct cg_agx_program cg_agx_program;
typedef enum cg_agx_index { CG_AGX_NONE = 0x7fffffff } cg_agx_index;
const cg_agx_program *cg_agx_program_from(const void *bytes, size_t size);
uint32_t cg_agx_kernel_count(const cg_agx_program *program);
uint32_t cg_agx_find_kernel(const cg_agx_program *program, const char *name);
const char *cg_agx_kernel_name(const cg_agx_program *program, uint32_t kernel);
const void *cg_agx_kernel_code(const cg_agx_program *program, uint32_t kernel);
typedef enum cg_agx_figure { CG_AGX_CODE_BYTES = 0, CG_AGX_REGISTER_HALVES = 1, CG_AGX_MAX_THREADS = 2,
    CG_AGX_UNIFORM_BYTES = 3, CG_AGX_THREADGROUP_BYTES = 4, CG_AGX_STACK_BYTES = 5, CG_AGX_ARGUMENT_COUNT = 6,
    CG_AGX_INSTRUCTIONS = 7, CG_AGX_SPILLS = 8 } cg_agx_figure;
uint32_t cg_agx_kernel_figure(const cg_agx_program *program, uint32_t kernel, cg_agx_figure figure);
uint32_t cg_agx_argument_offset(const cg_agx_program *program, uint32_t kernel, uint32_t argument);
uint32_t cg_agx_argument_size(const cg_agx_program *program, uint32_t kernel, uint32_t argument);
cg_status cg_agx_write_uniforms(const cg_agx_program *program, uint32_t kernel, const void *const *arguments, uint32_t
    count, const uint32_t *grid, uint64_t data_address, void *uniforms);
uint32_t cg_agx_data_size(const cg_agx_program *program);
uint32_t cg_agx_data_alignment(const cg_agx_program *program);
cg_status cg_agx_write_data(const cg_agx_program *program, uint64_t data_address, void *data);
uint32_t cg_agx_variable_count(const cg_agx_program *program);
uint32_t cg_agx_find_variable(const cg_agx_program *program, const char *name);
const char *cg_agx_variable_name(const cg_agx_program *program, uint32_t variable);
uint32_t cg_agx_variable_offset(const cg_agx_program *program, uint32_t variable);
uint32_t cg_agx_variable_size(const cg_agx_program *program, uint32_t variable);
typedef enum cg_op { CG_OP_NONE = 0, CG_OP_PARAM = 1, CG_OP_CONSTANT = 2, CG_OP_POISON = 3, CG_OP_UNDEF = 4,
    CG_OP_ADDRESS = 5, CG_OP_SLOT = 6, CG_OP_PHI = 7, CG_OP_SHUFFLE = 8, CG_OP_CALL = 9, CG_OP_JUMP = 10, CG_OP_BRANCH =
    11, CG_OP_SWITCH = 12, CG_OP_RETURN = 13, CG_OP_UNREACHABLE = 14, CG_OP_ADD = 15, CG_OP_SUB = 16, CG_OP_MUL = 17,
    CG_OP_UDIV = 18, CG_OP_SDIV = 19, CG_OP_UREM = 20, CG_OP_SREM = 21, CG_OP_AND = 22, CG_OP_OR = 23, CG_OP_XOR = 24,
    CG_OP_SHL = 25, CG_OP_LSHR = 26, CG_OP_ASHR = 27, CG_OP_UMULH = 28, CG_OP_SMULH = 29, CG_OP_UMIN = 30, CG_OP_UMAX =
    31, CG_OP_SMIN = 32, CG_OP_SMAX = 33, CG_OP_UADD_SAT = 34, CG_OP_SADD_SAT = 35, CG_OP_USUB_SAT = 36, CG_OP_SSUB_SAT
    = 37, CG_OP_UADD_OVERFLOWS = 38, CG_OP_SADD_OVERFLOWS = 39, CG_OP_USUB_OVERFLOWS = 40, CG_OP_SSUB_OVERFLOWS = 41,
    CG_OP_UMUL_OVERFLOWS = 42, CG_OP_SMUL_OVERFLOWS = 43, CG_OP_FSHL = 44, CG_OP_FSHR = 45, CG_OP_ABS = 46, CG_OP_CTPOP
    = 47, CG_OP_CTLZ = 48, CG_OP_CTTZ = 49, CG_OP_BSWAP = 50, CG_OP_BITREVERSE = 51, CG_OP_FADD = 52, CG_OP_FSUB = 53,
    CG_OP_FMUL = 54, CG_OP_FDIV = 55, CG_OP_FREM = 56, CG_OP_COPYSIGN = 57, CG_OP_MINNUM = 58, CG_OP_MAXNUM = 59,
    CG_OP_MINIMUM = 60, CG_OP_MAXIMUM = 61, CG_OP_POW = 62, CG_OP_ATAN2 = 63, CG_OP_FMA = 64, CG_OP_FNEG = 65,
    CG_OP_FABS = 66, CG_OP_SQRT = 67, CG_OP_FLOOR = 68, CG_OP_CEIL = 69, CG_OP_FTRUNC = 70, CG_OP_RINT = 71,
    CG_OP_NEARBYINT = 72, CG_OP_ROUND = 73, CG_OP_ROUNDEVEN = 74, CG_OP_SIN = 75, CG_OP_COS = 76, CG_OP_TAN = 77,
    CG_OP_ASIN = 78, CG_OP_ACOS = 79, CG_OP_ATAN = 80, CG_OP_SINH = 81, CG_OP_COSH = 82, CG_OP_TANH = 83, CG_OP_EXP =
    84, CG_OP_EXP2 = 85, CG_OP_EXP10 = 86, CG_OP_LOG = 87, CG_OP_LOG2 = 88, CG_OP_LOG10 = 89, CG_OP_EQ = 90, CG_OP_NE =
    91, CG_OP_ULT = 92, CG_OP_ULE = 93, CG_OP_UGT = 94, CG_OP_UGE = 95, CG_OP_SLT = 96, CG_OP_SLE = 97, CG_OP_SGT = 98,
    CG_OP_SGE = 99, CG_OP_FOEQ = 100, CG_OP_FONE = 101, CG_OP_FOLT = 102, CG_OP_FOLE = 103, CG_OP_FOGT = 104, CG_OP_FOGE
    = 105, CG_OP_FORD = 106, CG_OP_FUEQ = 107, CG_OP_FUNE = 108, CG_OP_FULT = 109, CG_OP_FULE = 110, CG_OP_FUGT = 111,
    CG_OP_FUGE = 112, CG_OP_FUNO = 113, CG_OP_FFALSE = 114, CG_OP_FTRUE = 115, CG_OP_IS_CLASS = 116, CG_OP_TRUNC = 117,
    CG_OP_ZEXT = 118, CG_OP_SEXT = 119, CG_OP_FPTRUNC = 120, CG_OP_FPEXT = 121, CG_OP_FPTOUI = 122, CG_OP_FPTOSI = 123,
    CG_OP_FPTOUI_SAT = 124, CG_OP_FPTOSI_SAT = 125, CG_OP_UITOFP = 126, CG_OP_SITOFP = 127, CG_OP_PTRTOINT = 128,
    CG_OP_INTTOPTR = 129, CG_OP_BITCAST = 130, CG_OP_SPACE_CAST = 131, CG_OP_SELECT = 132, CG_OP_FREEZE = 133,
    CG_OP_OPAQUE = 134, CG_OP_EXTRACT = 135, CG_OP_INSERT = 136, CG_OP_SPLAT = 137, CG_OP_EXTRACT_LANE = 138,
    CG_OP_INSERT_LANE = 139, CG_OP_VSCALE = 140, CG_OP_STEP_VECTOR = 141, CG_OP_LANE_MASK = 142, CG_OP_REDUCE_ADD = 143,
    CG_OP_REDUCE_MUL = 144, CG_OP_REDUCE_AND = 145, CG_OP_REDUCE_OR = 146, CG_OP_REDUCE_XOR = 147, CG_OP_REDUCE_UMIN =
    148, CG_OP_REDUCE_UMAX = 149, CG_OP_REDUCE_SMIN = 150, CG_OP_REDUCE_SMAX = 151, CG_OP_REDUCE_FADD = 152,
    CG_OP_REDUCE_FMUL = 153, CG_OP_REDUCE_MINNUM = 154, CG_OP_REDUCE_MAXNUM = 155, CG_OP_REDUCE_MINIMUM = 156,
    CG_OP_REDUCE_MAXIMUM = 157, CG_OP_REDUCE_FADD_IN_ORDER = 158, CG_OP_REDUCE_FMUL_IN_ORDER = 159, CG_OP_PTRADD = 160,
    CG_OP_LOAD = 161, CG_OP_STORE = 162, CG_OP_MASKED_LOAD = 163, CG_OP_MASKED_STORE = 164, CG_OP_GATHER = 165,
    CG_OP_SCATTER = 166, CG_OP_MEMCPY = 167, CG_OP_MEMMOVE = 168, CG_OP_MEMSET = 169, CG_OP_PREFETCH = 170,
    CG_OP_ATOMIC_XCHG = 171, CG_OP_ATOMIC_ADD = 172, CG_OP_ATOMIC_SUB = 173, CG_OP_ATOMIC_AND = 174, CG_OP_ATOMIC_NAND =
    175, CG_OP_ATOMIC_OR = 176, CG_OP_ATOMIC_XOR = 177, CG_OP_ATOMIC_SMAX = 178, CG_OP_ATOMIC_SMIN = 179,
    CG_OP_ATOMIC_UMAX = 180, CG_OP_ATOMIC_UMIN = 181, CG_OP_ATOMIC_FADD = 182, CG_OP_ATOMIC_FSUB = 183,
    CG_OP_ATOMIC_FMAX = 184, CG_OP_ATOMIC_FMIN = 185, CG_OP_CMPXCHG = 186, CG_OP_FENCE = 187, CG_OP_ALLOCA = 188,
    CG_OP_STACK_SAVE = 189, CG_OP_STACK_RESTORE = 190, CG_OP_VA_START = 191, CG_OP_FRAME_ADDRESS = 192,
    CG_OP_RETURN_ADDRESS = 193, CG_OP_TRAP = 194, CG_OP_DEBUG_TRAP = 195, CG_OP_GPU_THREAD_X = 196, CG_OP_GPU_THREAD_Y =
    197, CG_OP_GPU_THREAD_Z = 198, CG_OP_GPU_BLOCK_X = 199, CG_OP_GPU_BLOCK_Y = 200, CG_OP_GPU_BLOCK_Z = 201,
    CG_OP_GPU_BLOCK_SIZE_X = 202, CG_OP_GPU_BLOCK_SIZE_Y = 203, CG_OP_GPU_BLOCK_SIZE_Z = 204, CG_OP_GPU_GRID_SIZE_X =
    205, CG_OP_GPU_GRID_SIZE_Y = 206, CG_OP_GPU_GRID_SIZE_Z = 207, CG_OP_GPU_LANE = 208, CG_OP_GPU_BARRIER = 209,
    CG_OP_GPU_BARRIER_COUNT = 210, CG_OP_GPU_WARP_BARRIER = 211, CG_OP_GPU_SHUFFLE_INDEX = 212, CG_OP_GPU_SHUFFLE_UP =
    213, CG_OP_GPU_SHUFFLE_DOWN = 214, CG_OP_GPU_SHUFFLE_XOR = 215, CG_OP_GPU_BALLOT = 216, CG_OP_GPU_ACTIVE_LANES =
    217, CG_OP_INVOKE = 218, CG_OP_LANDING_PAD = 219, CG_OP_SELECTOR = 220, CG_OP_TYPE_ID = 221, CG_OP_RESUME = 222,
    CG_OP_SUBVECTOR = 223, CG_OP_CONCAT = 224, CG_OP_SPLICE = 225, CG_OP_REVERSE = 226, CG_OP_INTERLEAVE = 227,
    CG_OP_DEINTERLEAVE = 228, CG_OP_LOAD_FIELDS = 229, CG_OP_STORE_FIELDS = 230 } cg_op;
typedef enum cg_flag { CG_FLAG_NSW = 0x1, CG_FLAG_NUW = 0x2, CG_FLAG_EXACT = 0x4, CG_FLAG_DISJOINT = 0x8,
    CG_FLAG_NONNEGATIVE = 0x10, CG_FLAG_SAME_SIGN = 0x20, CG_FLAG_INBOUNDS = 0x40, CG_FLAG_NONZERO = 0x80,
    CG_FLAG_NO_NAN = 0x100, CG_FLAG_NO_INF = 0x200, CG_FLAG_NO_SIGNED_ZERO = 0x400, CG_FLAG_RECIPROCAL = 0x800,
    CG_FLAG_CONTRACT = 0x1000, CG_FLAG_APPROXIMATE = 0x2000, CG_FLAG_REASSOCIATE = 0x4000, CG_FLAG_VOLATILE = 0x8000 }
    cg_flag;
typedef enum cg_loop_hint { CG_LOOP_VECTORIZE = 0x1, CG_LOOP_NO_VECTORIZE = 0x2, CG_LOOP_NO_UNROLL = 0x4 } cg_loop_hint;
typedef enum cg_ordering { CG_ORDERING_NONE = 0, CG_ORDERING_RELAXED = 1, CG_ORDERING_ACQUIRE = 2, CG_ORDERING_RELEASE =
    3, CG_ORDERING_ACQ_REL = 4, CG_ORDERING_SEQ_CST = 5 } cg_ordering;
typedef enum cg_scope { CG_SCOPE_SYSTEM = 0, CG_SCOPE_THREAD = 1, CG_SCOPE_BLOCK = 2, CG_SCOPE_DEVICE = 3 } cg_scope;
typedef enum cg_space { CG_SPACE_GENERIC = 0, CG_SPACE_GLOBAL = 1, CG_SPACE_SHARED = 3, CG_SPACE_CONSTANT = 4,
    CG_SPACE_LOCAL = 5 } cg_space;
typedef enum cg_tail { CG_TAIL_UNKNOWN = 0, CG_TAIL_ALLOWED = 1, CG_TAIL_REQUIRED = 2, CG_TAIL_NEVER = 3 } cg_tail;
typedef struct cg_type cg_type;
typedef struct cg_signature cg_signature;
cg_type *cg_type_void(cg_module *module);
cg_type *cg_type_int(cg_module *module, uint32_t bits);
cg_type *cg_type_float(cg_module *module, uint32_t bits);
cg_type *cg_type_pointer(cg_module *module, uint32_t address_space);
cg_type *cg_type_vector(cg_module *module, cg_type *element, uint32_t lanes);
cg_type *cg_type_scalable_vector(cg_module *module, cg_type *element, uint32_t lanes);
cg_type *cg_type_array(cg_module *module, cg_type *element, uint64_t count);
cg_type *cg_type_struct(cg_module *module, cg_type *const *fields, uint32_t count);
cg_type *cg_type_packed_struct(cg_module *module, cg_type *const *fields, uint32_t count);
cg_type *cg_type_union(cg_module *module, cg_type *const *members, uint32_t count);
cg_type *cg_type_tuple(cg_module *module, cg_type *vector, uint32_t count);
cg_type *cg_type_va_list(cg_module *module);
typedef enum cg_type_kind { CG_TYPE_KIND_NONE = 0, CG_TYPE_KIND_VOID = 1, CG_TYPE_KIND_INT = 2, CG_TYPE_KIND_FLOAT = 3,
    CG_TYPE_KIND_POINTER = 4, CG_TYPE_KIND_VECTOR = 5, CG_TYPE_KIND_ARRAY = 6, CG_TYPE_KIND_STRUCT = 7 } cg_type_kind;
cg_type_kind cg_type_kind_of(cg_type *type);
uint32_t cg_type_bits(cg_type *type);
uint32_t cg_type_address_space(cg_type *type);
uint64_t cg_type_count(cg_type *type);
cg_type *cg_type_element(cg_type *type);
cg_type *cg_type_field(cg_type *type, uint32_t index);
uint64_t cg_type_field_offset(cg_type *type, uint32_t index);
cg_type *cg_type_union_member(cg_type *type, uint32_t index);
uint64_t cg_type_size(cg_type *type);
uint64_t cg_type_alignment(cg_type *type);
bool cg_type_is_scalable(cg_type *type);
bool cg_type_is_tuple(cg_type *type);
bool cg_type_is_packed(cg_type *type);
bool cg_type_is_sized(cg_type *type);
const char *cg_type_name(cg_type *type);
cg_signature *cg_signature_new(cg_module *module, cg_type *result, cg_type *const *params, uint32_t count);
typedef enum cg_convention { CG_CONVENTION_C = 0, CG_CONVENTION_FAST = 1, CG_CONVENTION_COLD = 2, CG_CONVENTION_VECTOR =
    3 } cg_convention;
typedef enum cg_param_index { CG_RESULT = -1 } cg_param_index;
typedef enum cg_param_attribute { CG_PARAM_ZEXT = 0x1, CG_PARAM_SEXT = 0x2, CG_PARAM_NO_EXT = 0x4, CG_PARAM_BYVAL = 0x8,
    CG_PARAM_SRET = 0x10, CG_PARAM_NEST = 0x20, CG_PARAM_NO_ALIAS = 0x40, CG_PARAM_NO_CAPTURE = 0x80, CG_PARAM_READ_ONLY
    = 0x100, CG_PARAM_NONNULL = 0x200, CG_PARAM_STACK_ALIGN_16 = 0x400 } cg_param_attribute;
cg_signature *cg_signature_with_varargs(cg_signature *signature, uint32_t fixed);
cg_signature *cg_signature_with_convention(cg_signature *signature, cg_convention convention);
cg_signature *cg_signature_with_attributes(cg_signature *signature, int32_t index, uint32_t attributes, cg_type
    *pointee, uint64_t alignment);
cg_signature *cg_signature_with_c_types(cg_signature *signature);
bool cg_signature_has_c_types(cg_signature *signature);
cg_signature *cg_signature_lowered(cg_signature *signature);
uint32_t cg_signature_param_count(cg_signature *signature);
uint32_t cg_signature_fixed_count(cg_signature *signature);
bool cg_signature_is_variadic(cg_signature *signature);
cg_convention cg_signature_convention(cg_signature *signature);
cg_type *cg_signature_type(cg_signature *signature, int32_t index);
uint32_t cg_signature_attributes(cg_signature *signature, int32_t index);
cg_type *cg_signature_pointee(cg_signature *signature, int32_t index);
uint64_t cg_signature_alignment(cg_signature *signature, int32_t index);
typedef struct cg_symbol cg_symbol;
cg_symbol *cg_function_new(cg_module *module, const char *name, cg_signature *signature);
cg_symbol *cg_global_new(cg_module *module, const char *name, cg_type *type);
cg_symbol *cg_alias_new(cg_module *module, const char *name);
cg_status cg_alias_define(cg_symbol *alias, cg_symbol *target, int64_t offset);
cg_symbol *cg_module_find_symbol(cg_module *module, const char *name);
cg_symbol *cg_module_next_symbol(cg_module *module, cg_symbol *previous);
typedef enum cg_symbol_kind { CG_SYMBOL_KIND_NONE = 0, CG_SYMBOL_KIND_FUNCTION = 1, CG_SYMBOL_KIND_GLOBAL = 2,
    CG_SYMBOL_KIND_ALIAS = 3 } cg_symbol_kind;
typedef enum cg_linkage { CG_LINKAGE_EXTERNAL = 0, CG_LINKAGE_INTERNAL = 1, CG_LINKAGE_PRIVATE = 2, CG_LINKAGE_WEAK = 3,
    CG_LINKAGE_WEAK_ODR = 4, CG_LINKAGE_LINKONCE = 5, CG_LINKAGE_LINKONCE_ODR = 6, CG_LINKAGE_COMMON = 7,
    CG_LINKAGE_AVAILABLE_EXTERNALLY = 8 } cg_linkage;
typedef enum cg_visibility { CG_VISIBILITY_DEFAULT = 0, CG_VISIBILITY_HIDDEN = 1, CG_VISIBILITY_PROTECTED = 2 }
    cg_visibility;
typedef enum cg_tls_model { CG_TLS_NONE = 0, CG_TLS_GENERAL_DYNAMIC = 1, CG_TLS_LOCAL_DYNAMIC = 2, CG_TLS_INITIAL_EXEC =
    3, CG_TLS_LOCAL_EXEC = 4 } cg_tls_model;
typedef enum cg_symbol_flag { CG_SYMBOL_CONSTANT = 0x1, CG_SYMBOL_DSO_LOCAL = 0x2, CG_SYMBOL_UNNAMED_ADDRESS = 0x4,
    CG_SYMBOL_RETAINED = 0x8 } cg_symbol_flag;
cg_status cg_symbol_set_linkage(cg_symbol *symbol, cg_linkage linkage);
cg_status cg_symbol_set_visibility(cg_symbol *symbol, cg_visibility visibility);
cg_status cg_symbol_set_flags(cg_symbol *symbol, uint32_t flags);
cg_status cg_symbol_set_alignment(cg_symbol *symbol, uint64_t alignment);
cg_status cg_symbol_set_tls_model(cg_symbol *symbol, cg_tls_model model);
cg_status cg_symbol_set_address_space(cg_symbol *symbol, uint32_t address_space);
cg_status cg_symbol_set_section(cg_symbol *symbol, const char *section);
cg_status cg_symbol_set_comdat(cg_symbol *symbol, const char *comdat);
cg_status cg_symbol_set_location(cg_symbol *symbol, const char *file, uint32_t line, uint32_t column);
const char *cg_symbol_name(cg_symbol *symbol);
cg_symbol_kind cg_symbol_kind_of(cg_symbol *symbol);
bool cg_symbol_is_defined(cg_symbol *symbol);
cg_linkage cg_symbol_linkage(cg_symbol *symbol);
cg_visibility cg_symbol_visibility(cg_symbol *symbol);
uint32_t cg_symbol_flags(cg_symbol *symbol);
uint64_t cg_symbol_alignment(cg_symbol *symbol);
cg_tls_model cg_symbol_tls_model(cg_symbol *symbol);
uint32_t cg_symbol_address_space(cg_symbol *symbol);
const char *cg_symbol_section(cg_symbol *symbol);
const char *cg_symbol_comdat(cg_symbol *symbol);
const char *cg_symbol_location(cg_symbol *symbol, uint32_t *line, uint32_t *column);
cg_symbol *cg_alias_target(cg_symbol *alias, int64_t *offset);
typedef enum cg_function_attribute { CG_FUNCTION_NO_READ = 0x1, CG_FUNCTION_NO_WRITE = 0x2, CG_FUNCTION_ARGUMENT_MEMORY
    = 0x4, CG_FUNCTION_NO_UNWIND = 0x8, CG_FUNCTION_WILL_RETURN = 0x10, CG_FUNCTION_NO_RETURN = 0x20,
    CG_FUNCTION_RETURNS_TWICE = 0x40, CG_FUNCTION_CONVERGENT = 0x80, CG_FUNCTION_COLD = 0x100, CG_FUNCTION_NO_INLINE =
    0x200, CG_FUNCTION_ALWAYS_INLINE = 0x400, CG_FUNCTION_NO_BUILTIN = 0x800, CG_FUNCTION_INLINE_HINT = 0x10000,
    CG_FUNCTION_NO_OPTIMIZE = 0x20000, CG_FUNCTION_OPTIMIZE_SIZE = 0x40000, CG_FUNCTION_FRAME_POINTER = 0x80000,
    CG_FUNCTION_NO_RED_ZONE = 0x100000, CG_FUNCTION_MUST_PROGRESS = 0x200000, CG_FUNCTION_NULL_IS_VALID = 0x400000,
    CG_FUNCTION_KERNEL = 0x800000 } cg_function_attribute;
cg_status cg_function_set_attributes(cg_symbol *function, uint32_t attributes);
cg_status cg_function_set_cpu(cg_symbol *function, const char *cpu, const char *features);
cg_status cg_function_set_personality(cg_symbol *function, cg_symbol *personality);
cg_symbol *cg_function_personality(cg_symbol *function);
cg_signature *cg_function_signature(cg_symbol *function);
cg_signature *cg_function_declared_signature(cg_symbol *function);
uint32_t cg_function_attributes(cg_symbol *function);
const char *cg_function_cpu(cg_symbol *function);
const char *cg_function_features(cg_symbol *function);
cg_status cg_module_add_constructor(cg_module *module, cg_symbol *function, uint32_t priority);
cg_status cg_module_add_destructor(cg_module *module, cg_symbol *function, uint32_t priority);
cg_symbol *cg_module_constructor(cg_module *module, uint32_t index, uint32_t *priority);
cg_symbol *cg_module_destructor(cg_module *module, uint32_t index, uint32_t *priority);
cg_status cg_global_define(cg_symbol *global);
cg_status cg_global_set_bytes(cg_symbol *global, uint64_t offset, const void *bytes, size_t size);
cg_status cg_global_set_int(cg_symbol *global, uint64_t offset, uint32_t size, uint64_t value);
cg_status cg_global_set_address(cg_symbol *global, uint64_t offset, cg_symbol *target, int64_t addend);
cg_status cg_global_set_difference(cg_symbol *global, uint64_t offset, uint32_t size, cg_symbol *target, int64_t addend,
    cg_symbol *base);
cg_type *cg_global_type(cg_symbol *global);
const void *cg_global_bytes(cg_symbol *global, size_t *size);
cg_symbol *cg_global_address(cg_symbol *global, uint32_t index, uint64_t *offset, uint32_t *size, int64_t *addend,
    cg_symbol **base);
typedef struct cg_builder cg_builder;
typedef struct cg_block cg_block;
typedef struct cg_value cg_value;
typedef struct cg_variable cg_variable;
typedef struct cg_tbaa cg_tbaa;
cg_builder *cg_function_define(cg_symbol *function);
cg_builder *cg_function_builder(cg_symbol *function);
cg_value *cg_builder_param(cg_builder *builder, uint32_t index);
cg_block *cg_block_new(cg_builder *builder);
cg_status cg_builder_move_to(cg_builder *builder, cg_block *block);
cg_status cg_builder_move_before(cg_builder *builder, cg_value *instruction);
cg_block *cg_builder_block(cg_builder *builder);
cg_status cg_builder_set_location(cg_builder *builder, const char *file, uint32_t line, uint32_t column);
cg_value *cg_const_int(cg_builder *builder, cg_type *type, int64_t value);
cg_value *cg_const_float(cg_builder *builder, cg_type *type, double value);
cg_value *cg_const_words(cg_builder *builder, cg_type *type, const uint64_t *words, uint32_t count);
cg_value *cg_const_zero(cg_builder *builder, cg_type *type);
cg_value *cg_const_poison(cg_builder *builder, cg_type *type);
cg_value *cg_const_undef(cg_builder *builder, cg_type *type);
cg_value *cg_const_block_address(cg_builder *builder, cg_block *block);
cg_variable *cg_variable_new(cg_builder *builder, cg_type *type);
cg_value *cg_variable_get(cg_builder *builder, cg_variable *variable);
cg_status cg_variable_set(cg_builder *builder, cg_variable *variable, cg_value *value);
cg_value *cg_build(cg_builder *builder, cg_op op, cg_type *type, cg_value *const *operands, uint32_t count, uint64_t
    immediate);
cg_value *cg_build_unary(cg_builder *builder, cg_op op, cg_value *x);
cg_value *cg_build_binary(cg_builder *builder, cg_op op, cg_value *x, cg_value *y);
cg_value *cg_build_ternary(cg_builder *builder, cg_op op, cg_value *x, cg_value *y, cg_value *z);
cg_value *cg_build_convert(cg_builder *builder, cg_op op, cg_value *x, cg_type *type);
cg_value *cg_build_select(cg_builder *builder, cg_value *condition, cg_value *if_true, cg_value *if_false);
cg_value *cg_build_load(cg_builder *builder, cg_type *type, cg_value *pointer);
cg_value *cg_build_store(cg_builder *builder, cg_value *pointer, cg_value *value);
cg_value *cg_build_extract(cg_builder *builder, cg_value *aggregate, uint32_t index);
cg_value *cg_build_insert(cg_builder *builder, cg_value *aggregate, cg_value *member, uint32_t index);
cg_value *cg_build_shuffle(cg_builder *builder, cg_value *x, cg_value *y, const int32_t *lanes, uint32_t count);
cg_value *cg_build_lane_count(cg_builder *builder, cg_type *vector);
cg_value *cg_build_lane_mask(cg_builder *builder, cg_type *vector, cg_value *index, cg_value *limit);
cg_value *cg_build_load_interleaved(cg_builder *builder, cg_type *vector, uint32_t count, cg_value *pointer, cg_value
    *mask);
cg_value *cg_build_store_interleaved(cg_builder *builder, cg_value *pointer, cg_value *const *fields, uint32_t count,
    cg_value *mask);
cg_value *cg_build_address(cg_builder *builder, cg_symbol *symbol);
cg_value *cg_build_slot(cg_builder *builder, cg_type *type);
cg_value *cg_build_sized_slot(cg_builder *builder, uint64_t fixed, uint64_t scaled, uint64_t alignment);
cg_value *cg_build_element_address(cg_builder *builder, cg_type *type, cg_value *pointer, cg_value *const *indices,
    uint32_t count, uint32_t flags);
cg_value *cg_build_field_address(cg_builder *builder, cg_type *type, cg_value *pointer, uint32_t index);
cg_value *cg_build_call(cg_builder *builder, cg_symbol *function, cg_value *const *arguments, uint32_t count);
cg_value *cg_build_indirect_call(cg_builder *builder, cg_signature *signature, cg_value *callee, cg_value *const
    *arguments, uint32_t count);
cg_value *cg_build_va_arg(cg_builder *builder, cg_value *list, cg_type *type);
cg_value *cg_build_phi(cg_builder *builder, cg_type *type);
cg_status cg_phi_add_incoming(cg_value *phi, cg_value *value, cg_block *from);
cg_value *cg_build_jump(cg_builder *builder, cg_block *to);
cg_value *cg_build_branch(cg_builder *builder, cg_value *condition, cg_block *if_true, cg_block *if_false);
cg_value *cg_build_switch(cg_builder *builder, cg_value *integer, cg_block *otherwise, cg_value *const *cases, cg_block
    *const *targets, uint32_t count);
cg_value *cg_build_indirect_jump(cg_builder *builder, cg_value *address, cg_block *const *targets, uint32_t count);
cg_value *cg_build_return(cg_builder *builder, cg_value *value);
cg_value *cg_build_unreachable(cg_builder *builder);
cg_value *cg_build_invoke(cg_builder *builder, cg_value *call, cg_block *normal, cg_block *unwind);
cg_value *cg_build_landing_pad(cg_builder *builder, cg_value *const *clauses, uint32_t count, bool is_cleanup);
cg_status cg_value_set_flags(cg_value *instruction, uint32_t flags);
cg_status cg_value_set_alignment(cg_value *value, uint64_t alignment);
cg_status cg_value_set_ordering(cg_value *instruction, cg_ordering ordering, cg_scope scope);
cg_status cg_value_set_likelihood(cg_value *instruction, double probability);
cg_status cg_value_set_loop_hints(cg_value *instruction, uint32_t hints);
cg_status cg_value_set_operand(cg_value *instruction, uint32_t index, cg_value *operand);
cg_status cg_call_set_attributes(cg_value *call, uint32_t attributes);
cg_status cg_call_set_tail(cg_value *call, cg_tail tail);
cg_tbaa *cg_tbaa_new(cg_module *module, const char *name, cg_tbaa *const *members, const uint64_t *offsets, uint32_t
    count);
cg_status cg_value_set_tbaa(cg_value *instruction, cg_tbaa *base, cg_tbaa *access, uint64_t offset);
typedef struct cg_jit cg_jit;
typedef struct cg_code cg_code;
cg_jit *cg_jit_new(void);
cg_jit *cg_jit_new_with_allocator(cg_allocate_fn allocate, cg_release_fn release, void *user);
void cg_jit_free(cg_jit *jit);
cg_status cg_jit_bind(cg_jit *jit, const char *name, void *address);
typedef void *(*cg_resolve_fn)(void *user, const char *name);
cg_status cg_jit_set_resolver(cg_jit *jit, cg_resolve_fn resolve, void *user);
cg_code *cg_jit_add(cg_jit *jit, cg_module *module);
void *cg_jit_find(cg_jit *jit, const char *name);
void *cg_code_find(cg_code *code, const char *name);
void cg_code_free(cg_code *code);
cg_status cg_jit_enable_debugger(cg_jit *jit);
cg_status cg_jit_enable_perf_map(cg_jit *jit);
cg_status cg_jit_enable_jitdump(cg_jit *jit, const char *directory);
const void *cg_module_emit_saved_code(cg_module *module, size_t *size);
cg_code *cg_jit_add_saved_code(cg_jit *jit, cg_module *errors, const void *bytes, size_t size);
typedef struct cg_entry cg_entry;
cg_entry *cg_entry_new(cg_jit *jit, const char *name, void *target);
cg_entry *cg_entry_new_lazy(cg_jit *jit, const char *name, cg_resolve_fn compile, void *user, void *fallback);
void *cg_entry_address(cg_entry *entry);
void *cg_entry_target(cg_entry *entry);
cg_status cg_entry_replace(cg_entry *entry, void *target, void **old);
void cg_entry_free(cg_entry *entry);
typedef struct cg_caller cg_caller;
typedef struct cg_callback cg_callback;
cg_caller *cg_caller_new(cg_jit *jit, cg_signature *signature);
cg_status cg_caller_call(cg_caller *caller, void *function, const void *const *arguments, uint32_t count, void *result);
void cg_caller_free(cg_caller *caller);
typedef void (*cg_callback_fn)(void *user, const void *const *arguments, void *result);
cg_callback *cg_callback_new(cg_jit *jit, cg_signature *signature, cg_callback_fn handler, void *user);
void *cg_callback_address(cg_callback *callback);
void cg_callback_free(cg_callback *callback);
cg_status cg_module_set_level(cg_module *module, uint32_t level);
cg_status cg_module_set_cpu(cg_module *module, const char *cpu, const char *features);
cg_status cg_module_set_threads(cg_module *module, uint32_t count);
cg_status cg_module_set_debug_lines(cg_module *module, bool on);
cg_status cg_module_optimize(cg_module *module);
const void *cg_module_emit_object(cg_module *module, size_t *size);
const char *cg_module_emit_assembly(cg_module *module, size_t *size);
cg_status cg_module_interpret(cg_module *module, const char *function, const void *const *arguments, uint32_t count,
    void *result);
cg_status cg_module_interpret_main(cg_module *module, int argc, char **argv, int *exit_status);
cg_status cg_module_set_interpreter_vscale(cg_module *module, uint32_t vscale);
uint32_t cg_pass_count(void);
const char *cg_pass_name(uint32_t index);
bool cg_pass_is_required(uint32_t index);
cg_status cg_module_skip_pass(cg_module *module, const char *pass);
cg_status cg_module_verify_after(cg_module *module, const char *pass);
cg_status cg_module_print_after(cg_module *module, const char *pass);
cg_status cg_module_set_fuel(cg_module *module, uint64_t rewrites);
cg_status cg_module_set_stress_registers(cg_module *module, bool on);
cg_status cg_module_set_check_registers(cg_module *module, bool on);
typedef void (*cg_stat_fn)(void *user, const char *name, uint64_t amount);
typedef void (*cg_time_fn)(void *user, const char *step, uint64_t nanoseconds);
typedef void (*cg_remark_fn)(void *user, const char *pass, const char *file, uint32_t line, uint32_t column, const char
    *message);
typedef void (*cg_print_fn)(void *user, const char *pass, const char *text, size_t size);
typedef void (*cg_progress_fn)(void *user, const char *stage, uint64_t done, uint64_t total);
cg_status cg_module_on_stat(cg_module *module, cg_stat_fn hook, void *user);
cg_status cg_module_on_time(cg_module *module, cg_time_fn hook, void *user);
cg_status cg_module_on_remark(cg_module *module, cg_remark_fn hook, void *user);
cg_status cg_module_on_print(cg_module *module, cg_print_fn hook, void *user);
cg_status cg_module_on_progress(cg_module *module, cg_progress_fn hook, void *user);
uint32_t cg_function_block_limit(cg_symbol *function);
cg_block *cg_function_block(cg_symbol *function, uint32_t number);
uint32_t cg_function_value_limit(cg_symbol *function);
cg_value *cg_function_value(cg_symbol *function, uint32_t number);
uint32_t cg_block_number(cg_block *block);
uint32_t cg_value_number(cg_value *value);
cg_value *cg_block_first(cg_block *block);
cg_value *cg_value_next(cg_value *instruction);
cg_value *cg_block_terminator(cg_block *block);
uint32_t cg_block_successor_count(cg_block *block);
cg_block *cg_block_successor(cg_block *block, uint32_t index);
uint32_t cg_block_predecessor_count(cg_block *block);
cg_block *cg_block_predecessor(cg_block *block, uint32_t index);
cg_op cg_value_op(cg_value *value);
cg_type *cg_value_type(cg_value *value);
cg_block *cg_value_block(cg_value *value);
uint32_t cg_value_operand_count(cg_value *value);
cg_value *cg_value_operand(cg_value *value, uint32_t index);
const char *cg_value_location(cg_value *value, uint32_t *line, uint32_t *column);
uint64_t cg_value_immediate(cg_value *value);
uint32_t cg_value_flags(cg_value *value);
uint64_t cg_value_alignment(cg_value *value);
cg_ordering cg_value_ordering(cg_value *value, cg_scope *scope);
double cg_value_likelihood(cg_value *value);
uint32_t cg_value_loop_hints(cg_value *value);
cg_tbaa *cg_value_tbaa(cg_value *value, cg_tbaa **access, uint64_t *offset);
cg_symbol *cg_value_symbol(cg_value *value);
uint32_t cg_const_word_count(cg_value *constant);
uint64_t cg_const_word(cg_value *constant, uint32_t index);
uint64_t cg_slot_size(cg_value *slot, uint64_t *scaled);
int32_t cg_shuffle_lane(cg_value *shuffle, uint32_t index);
cg_signature *cg_call_signature(cg_value *call);
uint32_t cg_call_attributes(cg_value *call);
cg_tail cg_call_tail(cg_value *call);
uint32_t cg_switch_case_count(cg_value *instruction);
cg_block *cg_switch_case(cg_value *instruction, uint32_t index, uint64_t *value);
const char *cg_tbaa_name(cg_tbaa *type);
cg_tbaa *cg_tbaa_member(cg_tbaa *type, uint32_t index, uint64_t *offset);
]]

local enums = {
    Status = {OK=0, ERROR_INVALID=1, ERROR_UNSUPPORTED=2, ERROR_UNRESOLVED=3, ERROR_NO_MEMORY=4, ERROR_SYSTEM=5,
        ERROR_INTERNAL=6, ERROR_CANCELLED=7},
    AgxCmpsel = {DEFAULT=0, OFF=1, GREEDY=2, BACKWARD=3, FORWARD=4, ALL_USERS=5, PRESSURE=6},
    AgxIndex = {NONE=0x7fffffff},
    AgxFigure = {CODE_BYTES=0, REGISTER_HALVES=1, MAX_THREADS=2, UNIFORM_BYTES=3, THREADGROUP_BYTES=4, STACK_BYTES=5,
        ARGUMENT_COUNT=6, INSTRUCTIONS=7, SPILLS=8},
    Op = {NONE=0, PARAM=1, CONSTANT=2, POISON=3, UNDEF=4, ADDRESS=5, SLOT=6, PHI=7, SHUFFLE=8, CALL=9, JUMP=10,
        BRANCH=11, SWITCH=12, RETURN=13, UNREACHABLE=14, ADD=15, SUB=16, MUL=17, UDIV=18, SDIV=19, UREM=20, SREM=21,
        AND=22, OR=23, XOR=24, SHL=25, LSHR=26, ASHR=27, UMULH=28, SMULH=29, UMIN=30, UMAX=31, SMIN=32, SMAX=33,
        UADD_SAT=34, SADD_SAT=35, USUB_SAT=36, SSUB_SAT=37, UADD_OVERFLOWS=38, SADD_OVERFLOWS=39, USUB_OVERFLOWS=40,
        SSUB_OVERFLOWS=41, UMUL_OVERFLOWS=42, SMUL_OVERFLOWS=43, FSHL=44, FSHR=45, ABS=46, CTPOP=47, CTLZ=48, CTTZ=49,
        BSWAP=50, BITREVERSE=51, FADD=52, FSUB=53, FMUL=54, FDIV=55, FREM=56, COPYSIGN=57, MINNUM=58, MAXNUM=59,
        MINIMUM=60, MAXIMUM=61, POW=62, ATAN2=63, FMA=64, FNEG=65, FABS=66, SQRT=67, FLOOR=68, CEIL=69, FTRUNC=70,
        RINT=71, NEARBYINT=72, ROUND=73, ROUNDEVEN=74, SIN=75, COS=76, TAN=77, ASIN=78, ACOS=79, ATAN=80, SINH=81,
        COSH=82, TANH=83, EXP=84, EXP2=85, EXP10=86, LOG=87, LOG2=88, LOG10=89, EQ=90, NE=91, ULT=92, ULE=93, UGT=94,
        UGE=95, SLT=96, SLE=97, SGT=98, SGE=99, FOEQ=100, FONE=101, FOLT=102, FOLE=103, FOGT=104, FOGE=105, FORD=106,
        FUEQ=107, FUNE=108, FULT=109, FULE=110, FUGT=111, FUGE=112, FUNO=113, FFALSE=114, FTRUE=115, IS_CLASS=116,
        TRUNC=117, ZEXT=118, SEXT=119, FPTRUNC=120, FPEXT=121, FPTOUI=122, FPTOSI=123, FPTOUI_SAT=124, FPTOSI_SAT=125,
        UITOFP=126, SITOFP=127, PTRTOINT=128, INTTOPTR=129, BITCAST=130, SPACE_CAST=131, SELECT=132, FREEZE=133,
        OPAQUE=134, EXTRACT=135, INSERT=136, SPLAT=137, EXTRACT_LANE=138, INSERT_LANE=139, VSCALE=140, STEP_VECTOR=141,
        LANE_MASK=142, REDUCE_ADD=143, REDUCE_MUL=144, REDUCE_AND=145, REDUCE_OR=146, REDUCE_XOR=147, REDUCE_UMIN=148,
        REDUCE_UMAX=149, REDUCE_SMIN=150, REDUCE_SMAX=151, REDUCE_FADD=152, REDUCE_FMUL=153, REDUCE_MINNUM=154,
        REDUCE_MAXNUM=155, REDUCE_MINIMUM=156, REDUCE_MAXIMUM=157, REDUCE_FADD_IN_ORDER=158, REDUCE_FMUL_IN_ORDER=159,
        PTRADD=160, LOAD=161, STORE=162, MASKED_LOAD=163, MASKED_STORE=164, GATHER=165, SCATTER=166, MEMCPY=167,
        MEMMOVE=168, MEMSET=169, PREFETCH=170, ATOMIC_XCHG=171, ATOMIC_ADD=172, ATOMIC_SUB=173, ATOMIC_AND=174,
        ATOMIC_NAND=175, ATOMIC_OR=176, ATOMIC_XOR=177, ATOMIC_SMAX=178, ATOMIC_SMIN=179, ATOMIC_UMAX=180,
        ATOMIC_UMIN=181, ATOMIC_FADD=182, ATOMIC_FSUB=183, ATOMIC_FMAX=184, ATOMIC_FMIN=185, CMPXCHG=186, FENCE=187,
        ALLOCA=188, STACK_SAVE=189, STACK_RESTORE=190, VA_START=191, FRAME_ADDRESS=192, RETURN_ADDRESS=193, TRAP=194,
        DEBUG_TRAP=195, GPU_THREAD_X=196, GPU_THREAD_Y=197, GPU_THREAD_Z=198, GPU_BLOCK_X=199, GPU_BLOCK_Y=200,
        GPU_BLOCK_Z=201, GPU_BLOCK_SIZE_X=202, GPU_BLOCK_SIZE_Y=203, GPU_BLOCK_SIZE_Z=204, GPU_GRID_SIZE_X=205,
        GPU_GRID_SIZE_Y=206, GPU_GRID_SIZE_Z=207, GPU_LANE=208, GPU_BARRIER=209, GPU_BARRIER_COUNT=210,
        GPU_WARP_BARRIER=211, GPU_SHUFFLE_INDEX=212, GPU_SHUFFLE_UP=213, GPU_SHUFFLE_DOWN=214, GPU_SHUFFLE_XOR=215,
        GPU_BALLOT=216, GPU_ACTIVE_LANES=217, INVOKE=218, LANDING_PAD=219, SELECTOR=220, TYPE_ID=221, RESUME=222,
        SUBVECTOR=223, CONCAT=224, SPLICE=225, REVERSE=226, INTERLEAVE=227, DEINTERLEAVE=228, LOAD_FIELDS=229,
        STORE_FIELDS=230},
    Flag = {NSW=0x1, NUW=0x2, EXACT=0x4, DISJOINT=0x8, NONNEGATIVE=0x10, SAME_SIGN=0x20, INBOUNDS=0x40, NONZERO=0x80,
        NO_NAN=0x100, NO_INF=0x200, NO_SIGNED_ZERO=0x400, RECIPROCAL=0x800, CONTRACT=0x1000, APPROXIMATE=0x2000,
        REASSOCIATE=0x4000, VOLATILE=0x8000},
    LoopHint = {VECTORIZE=0x1, NO_VECTORIZE=0x2, NO_UNROLL=0x4},
    Ordering = {NONE=0, RELAXED=1, ACQUIRE=2, RELEASE=3, ACQ_REL=4, SEQ_CST=5},
    Scope = {SYSTEM=0, THREAD=1, BLOCK=2, DEVICE=3},
    Space = {GENERIC=0, GLOBAL=1, SHARED=3, CONSTANT=4, LOCAL=5},
    Tail = {UNKNOWN=0, ALLOWED=1, REQUIRED=2, NEVER=3},
    TypeKind = {NONE=0, VOID=1, INT=2, FLOAT=3, POINTER=4, VECTOR=5, ARRAY=6, STRUCT=7},
    Convention = {C=0, FAST=1, COLD=2, VECTOR=3},
    ParamIndex = {RESULT=-1},
    ParamAttribute = {ZEXT=0x1, SEXT=0x2, NO_EXT=0x4, BYVAL=0x8, SRET=0x10, NEST=0x20, NO_ALIAS=0x40, NO_CAPTURE=0x80,
        READ_ONLY=0x100, NONNULL=0x200, STACK_ALIGN_16=0x400},
    SymbolKind = {NONE=0, FUNCTION=1, GLOBAL=2, ALIAS=3},
    Linkage = {EXTERNAL=0, INTERNAL=1, PRIVATE=2, WEAK=3, WEAK_ODR=4, LINKONCE=5, LINKONCE_ODR=6, COMMON=7,
        AVAILABLE_EXTERNALLY=8},
    Visibility = {DEFAULT=0, HIDDEN=1, PROTECTED=2},
    TlsModel = {NONE=0, GENERAL_DYNAMIC=1, LOCAL_DYNAMIC=2, INITIAL_EXEC=3, LOCAL_EXEC=4},
    SymbolFlag = {CONSTANT=0x1, DSO_LOCAL=0x2, UNNAMED_ADDRESS=0x4, RETAINED=0x8},
    FunctionAttribute = {NO_READ=0x1, NO_WRITE=0x2, ARGUMENT_MEMORY=0x4, NO_UNWIND=0x8, WILL_RETURN=0x10,
        NO_RETURN=0x20, RETURNS_TWICE=0x40, CONVERGENT=0x80, COLD=0x100, NO_INLINE=0x200, ALWAYS_INLINE=0x400,
        NO_BUILTIN=0x800, INLINE_HINT=0x10000, NO_OPTIMIZE=0x20000, OPTIMIZE_SIZE=0x40000, FRAME_POINTER=0x80000,
        NO_RED_ZONE=0x100000, MUST_PROGRESS=0x200000, NULL_IS_VALID=0x400000, KERNEL=0x800000},
}

-- The C function, its result, and its parameters after the first.
local methods = {
    Module = {
        set_memory_limit = "cg_module_set_memory_limit none size_t",
        set_target = "cg_module_set_target none string",
        target = "cg_module_target string",
        name = "cg_module_name string",
        parse = "cg_module_parse none text size",
        verify = "cg_module_verify none",
        print = "cg_module_print text &size_t",
        print_graph = "cg_module_print_graph text string &size_t",
        set_agx_cmpsel = "cg_module_set_agx_cmpsel none cg_agx_cmpsel",
        set_agx_threadgroup_size = "cg_module_set_agx_threadgroup_size none uint32_t",
        type_void = "cg_type_void Type",
        type_int = "cg_type_int Type uint32_t",
        type_float = "cg_type_float Type uint32_t",
        type_pointer = "cg_type_pointer Type uint32_t",
        type_vector = "cg_type_vector Type Type uint32_t",
        type_scalable_vector = "cg_type_scalable_vector Type Type uint32_t",
        type_array = "cg_type_array Type Type uint64_t",
        type_struct = "cg_type_struct Type Type[] count",
        type_packed_struct = "cg_type_packed_struct Type Type[] count",
        type_union = "cg_type_union Type Type[] count",
        type_tuple = "cg_type_tuple Type Type uint32_t",
        type_va_list = "cg_type_va_list Type",
        signature_new = "cg_signature_new Signature Type Type[] count",
        function_new = "cg_function_new Function string Signature",
        global_new = "cg_global_new Global string Type",
        alias_new = "cg_alias_new Alias string",
        find_symbol = "cg_module_find_symbol Symbol string",
        next_symbol = "cg_module_next_symbol Symbol Symbol",
        add_constructor = "cg_module_add_constructor none Symbol uint32_t",
        add_destructor = "cg_module_add_destructor none Symbol uint32_t",
        constructor = "cg_module_constructor Symbol uint32_t &uint32_t",
        destructor = "cg_module_destructor Symbol uint32_t &uint32_t",
        tbaa_new = "cg_tbaa_new Tbaa string Tbaa[] uint64_t[] count",
        emit_saved_code = "cg_module_emit_saved_code bytes &size_t",
        set_level = "cg_module_set_level none uint32_t",
        set_cpu = "cg_module_set_cpu none string string",
        set_threads = "cg_module_set_threads none uint32_t",
        set_debug_lines = "cg_module_set_debug_lines none bool",
        optimize = "cg_module_optimize none",
        emit_object = "cg_module_emit_object bytes &size_t",
        emit_assembly = "cg_module_emit_assembly text &size_t",
        set_interpreter_vscale = "cg_module_set_interpreter_vscale none uint32_t",
        skip_pass = "cg_module_skip_pass none string",
        verify_after = "cg_module_verify_after none string",
        print_after = "cg_module_print_after none string",
        set_fuel = "cg_module_set_fuel none uint64_t",
        set_stress_registers = "cg_module_set_stress_registers none bool",
        set_check_registers = "cg_module_set_check_registers none bool",
    },
    Type = {
        kind = "cg_type_kind_of cg_type_kind",
        bits = "cg_type_bits uint32_t",
        address_space = "cg_type_address_space uint32_t",
        count = "cg_type_count uint64_t",
        element = "cg_type_element Type",
        field = "cg_type_field Type uint32_t",
        field_offset = "cg_type_field_offset uint64_t uint32_t",
        union_member = "cg_type_union_member Type uint32_t",
        size = "cg_type_size uint64_t",
        alignment = "cg_type_alignment uint64_t",
        is_scalable = "cg_type_is_scalable bool",
        is_tuple = "cg_type_is_tuple bool",
        is_packed = "cg_type_is_packed bool",
        is_sized = "cg_type_is_sized bool",
        name = "cg_type_name string",
    },
    Signature = {
        with_varargs = "cg_signature_with_varargs Signature uint32_t",
        with_convention = "cg_signature_with_convention Signature cg_convention",
        with_attributes = "cg_signature_with_attributes Signature int32_t uint32_t Type uint64_t",
        with_c_types = "cg_signature_with_c_types Signature",
        has_c_types = "cg_signature_has_c_types bool",
        lowered = "cg_signature_lowered Signature",
        param_count = "cg_signature_param_count uint32_t",
        fixed_count = "cg_signature_fixed_count uint32_t",
        is_variadic = "cg_signature_is_variadic bool",
        convention = "cg_signature_convention cg_convention",
        type = "cg_signature_type Type int32_t",
        attributes = "cg_signature_attributes uint32_t int32_t",
        pointee = "cg_signature_pointee Type int32_t",
        alignment = "cg_signature_alignment uint64_t int32_t",
    },
    Symbol = {
        set_linkage = "cg_symbol_set_linkage none cg_linkage",
        set_visibility = "cg_symbol_set_visibility none cg_visibility",
        set_flags = "cg_symbol_set_flags none uint32_t",
        set_alignment = "cg_symbol_set_alignment none uint64_t",
        set_tls_model = "cg_symbol_set_tls_model none cg_tls_model",
        set_address_space = "cg_symbol_set_address_space none uint32_t",
        set_section = "cg_symbol_set_section none string",
        set_comdat = "cg_symbol_set_comdat none string",
        set_location = "cg_symbol_set_location none string uint32_t uint32_t",
        name = "cg_symbol_name string",
        kind = "cg_symbol_kind_of cg_symbol_kind",
        is_defined = "cg_symbol_is_defined bool",
        linkage = "cg_symbol_linkage cg_linkage",
        visibility = "cg_symbol_visibility cg_visibility",
        flags = "cg_symbol_flags uint32_t",
        alignment = "cg_symbol_alignment uint64_t",
        tls_model = "cg_symbol_tls_model cg_tls_model",
        address_space = "cg_symbol_address_space uint32_t",
        section = "cg_symbol_section string",
        comdat = "cg_symbol_comdat string",
        location = "cg_symbol_location string &uint32_t &uint32_t",
    },
    Function = {
        set_attributes = "cg_function_set_attributes none uint32_t",
        set_cpu = "cg_function_set_cpu none string string",
        set_personality = "cg_function_set_personality none Symbol",
        personality = "cg_function_personality Symbol",
        signature = "cg_function_signature Signature",
        declared_signature = "cg_function_declared_signature Signature",
        attributes = "cg_function_attributes uint32_t",
        cpu = "cg_function_cpu string",
        features = "cg_function_features string",
        define = "cg_function_define Builder",
        builder = "cg_function_builder Builder",
        block_limit = "cg_function_block_limit uint32_t",
        block = "cg_function_block Block uint32_t",
        value_limit = "cg_function_value_limit uint32_t",
        value = "cg_function_value Value uint32_t",
    },
    Global = {
        define = "cg_global_define none",
        set_bytes = "cg_global_set_bytes none uint64_t bytes size",
        set_int = "cg_global_set_int none uint64_t uint32_t uint64_t",
        set_address = "cg_global_set_address none uint64_t Symbol int64_t",
        set_difference = "cg_global_set_difference none uint64_t uint32_t Symbol int64_t Symbol",
        type = "cg_global_type Type",
        bytes = "cg_global_bytes bytes &size_t",
        address = "cg_global_address Symbol uint32_t &uint64_t &uint32_t &int64_t &Symbol",
    },
    Alias = {
        define = "cg_alias_define none Symbol int64_t",
        target = "cg_alias_target Symbol &int64_t",
    },
    Builder = {
        param = "cg_builder_param Value uint32_t",
        block_new = "cg_block_new Block",
        move_to = "cg_builder_move_to none Block",
        move_before = "cg_builder_move_before none Value",
        block = "cg_builder_block Block",
        set_location = "cg_builder_set_location none string uint32_t uint32_t",
        const_int = "cg_const_int Value Type int64_t",
        const_float = "cg_const_float Value Type double",
        const_words = "cg_const_words Value Type uint64_t[] count",
        const_zero = "cg_const_zero Value Type",
        const_poison = "cg_const_poison Value Type",
        const_undef = "cg_const_undef Value Type",
        const_block_address = "cg_const_block_address Value Block",
        variable_new = "cg_variable_new Variable Type",
        variable_get = "cg_variable_get Value Variable",
        variable_set = "cg_variable_set none Variable Value",
        build = "cg_build Value cg_op Type Value[] count uint64_t",
        unary = "cg_build_unary Value cg_op Value",
        binary = "cg_build_binary Value cg_op Value Value",
        ternary = "cg_build_ternary Value cg_op Value Value Value",
        convert = "cg_build_convert Value cg_op Value Type",
        select = "cg_build_select Value Value Value Value",
        load = "cg_build_load Value Type Value",
        store = "cg_build_store Value Value Value",
        extract = "cg_build_extract Value Value uint32_t",
        insert = "cg_build_insert Value Value Value uint32_t",
        shuffle = "cg_build_shuffle Value Value Value int32_t[] count",
        lane_count = "cg_build_lane_count Value Type",
        lane_mask = "cg_build_lane_mask Value Type Value Value",
        load_interleaved = "cg_build_load_interleaved Value Type uint32_t Value Value",
        store_interleaved = "cg_build_store_interleaved Value Value Value[] count Value",
        address = "cg_build_address Value Symbol",
        slot = "cg_build_slot Value Type",
        sized_slot = "cg_build_sized_slot Value uint64_t uint64_t uint64_t",
        element_address = "cg_build_element_address Value Type Value Value[] count uint32_t",
        field_address = "cg_build_field_address Value Type Value uint32_t",
        call = "cg_build_call Value Symbol Value[] count",
        indirect_call = "cg_build_indirect_call Value Signature Value Value[] count",
        va_arg = "cg_build_va_arg Value Value Type",
        phi = "cg_build_phi Value Type",
        jump = "cg_build_jump Value Block",
        branch = "cg_build_branch Value Value Block Block",
        switch = "cg_build_switch Value Value Block Value[] Block[] count",
        indirect_jump = "cg_build_indirect_jump Value Value Block[] count",
        return_ = "cg_build_return Value Value",
        unreachable = "cg_build_unreachable Value",
        invoke = "cg_build_invoke Value Value Block Block",
        landing_pad = "cg_build_landing_pad Value Value[] count bool",
    },
    Block = {
        number = "cg_block_number uint32_t",
        first = "cg_block_first Value",
        terminator = "cg_block_terminator Value",
        successor_count = "cg_block_successor_count uint32_t",
        successor = "cg_block_successor Block uint32_t",
        predecessor_count = "cg_block_predecessor_count uint32_t",
        predecessor = "cg_block_predecessor Block uint32_t",
    },
    Value = {
        phi_add_incoming = "cg_phi_add_incoming none Value Block",
        set_flags = "cg_value_set_flags none uint32_t",
        set_alignment = "cg_value_set_alignment none uint64_t",
        set_ordering = "cg_value_set_ordering none cg_ordering cg_scope",
        set_likelihood = "cg_value_set_likelihood none double",
        set_loop_hints = "cg_value_set_loop_hints none uint32_t",
        set_operand = "cg_value_set_operand none uint32_t Value",
        call_set_attributes = "cg_call_set_attributes none uint32_t",
        call_set_tail = "cg_call_set_tail none cg_tail",
        set_tbaa = "cg_value_set_tbaa none Tbaa Tbaa uint64_t",
        number = "cg_value_number uint32_t",
        next = "cg_value_next Value",
        op = "cg_value_op cg_op",
        type = "cg_value_type Type",
        block = "cg_value_block Block",
        operand_count = "cg_value_operand_count uint32_t",
        operand = "cg_value_operand Value uint32_t",
        location = "cg_value_location string &uint32_t &uint32_t",
        immediate = "cg_value_immediate uint64_t",
        flags = "cg_value_flags uint32_t",
        alignment = "cg_value_alignment uint64_t",
        ordering = "cg_value_ordering cg_ordering &cg_scope",
        likelihood = "cg_value_likelihood double",
        loop_hints = "cg_value_loop_hints uint32_t",
        tbaa = "cg_value_tbaa Tbaa &Tbaa &uint64_t",
        symbol = "cg_value_symbol Symbol",
        const_word_count = "cg_const_word_count uint32_t",
        const_word = "cg_const_word uint64_t uint32_t",
        slot_size = "cg_slot_size uint64_t &uint64_t",
        shuffle_lane = "cg_shuffle_lane int32_t uint32_t",
        call_signature = "cg_call_signature Signature",
        call_attributes = "cg_call_attributes uint32_t",
        call_tail = "cg_call_tail cg_tail",
        switch_case_count = "cg_switch_case_count uint32_t",
        switch_case = "cg_switch_case Block uint32_t &uint64_t",
    },
    Variable = {
    },
    Tbaa = {
        name = "cg_tbaa_name string",
        member = "cg_tbaa_member Tbaa uint32_t &uint64_t",
    },
    AgxProgram = {
        kernel_count = "cg_agx_kernel_count uint32_t",
        find_kernel = "cg_agx_find_kernel uint32_t string",
        kernel_name = "cg_agx_kernel_name string uint32_t",
        kernel_figure = "cg_agx_kernel_figure uint32_t uint32_t cg_agx_figure",
        argument_offset = "cg_agx_argument_offset uint32_t uint32_t uint32_t",
        argument_size = "cg_agx_argument_size uint32_t uint32_t uint32_t",
        data_size = "cg_agx_data_size uint32_t",
        data_alignment = "cg_agx_data_alignment uint32_t",
        variable_count = "cg_agx_variable_count uint32_t",
        find_variable = "cg_agx_find_variable uint32_t string",
        variable_name = "cg_agx_variable_name string uint32_t",
        variable_offset = "cg_agx_variable_offset uint32_t uint32_t",
        variable_size = "cg_agx_variable_size uint32_t uint32_t",
    },
}

return {enums = enums, methods = methods}
