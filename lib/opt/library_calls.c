#include "opt/library_calls.h"

#include "opt/bytes.h"
#include "opt/opt.h"

enum { MAX_STRING = 256, MAX_ARGUMENTS = 3 };

typedef struct Call {
    Builder *b;
    Function *fn;
    Type type;
    u32 flags; /* FunctionFlags */
    Ref args[MAX_ARGUMENTS];
    Op op; /* these two are from the table */
    u8 variant;
    Ref writer;
} Call;

/* Memory. */

static bool is_one_access(const Function *fn, Ref length) {
    return ir_is_const(fn, length) && ir_const_bits(fn, length) <= 8 && is_power_of_two(ir_const_bits(fn, length));
}

static Type type_of_length(Function *fn, Ref length) {
    return type_int(&fn->module->types, 8 * (u32)ir_const_bits(fn, length));
}

static Ref load_or_constant(Builder *b, Type type, Ref pointer, u32 align_log2) {
    Location location = location_at(b->fn, pointer, bytes_in(b->fn, type), 0);
    Ref constant = constant_load(b, &location, type);
    return constant ? constant : ir_load(b, type, pointer, align_log2);
}

static Ref build_copy(Builder *b, Op op, const Ref *args, u8 align_log2) {
    if (!is_one_access(b->fn, args[2]))
        return ir_insert(
            b, &(Inst){.op = op, .align_log2 = align_log2, .type = TYPE_VOID, .args = {args[0], args[1], args[2]}});
    Type type = type_of_length(b->fn, args[2]);
    Ref value = op == OP_MEMSET ? bytes_repeat(b, args[1], type) : load_or_constant(b, type, args[1], align_log2);
    return ir_store(b, args[0], value, align_log2);
}

static LibraryCall simplify_copy(Job *job, Builder *b, Inst copy) {
    bool does_nothing = ir_is_const_bits(b->fn, copy.args[2], 0) || copy.args[0] == copy.args[1];
    if (copy.flags & FLAG_VOLATILE || (!does_nothing && !is_one_access(b->fn, copy.args[2])) || !job_may_rewrite(job))
        return (LibraryCall){0};
    return (LibraryCall){.replaced = true,
                         .writer = does_nothing ? 0 : build_copy(b, copy.op, copy.args, copy.align_log2)};
}

static Ref call_copy(Call *call) {
    if (call->op == OP_MEMSET) call->args[1] = ir_cast(call->b, OP_TRUNC, call->args[1], TYPE_I8);
    call->writer = build_copy(call->b, call->op, call->args, 0);
    return call->args[0];
}

/* Strings. */

/* Reads constant bytes up to `limit` or, for a string, up to and with its zero. Returns how many, or -1. */
static i64 read_constant(const Function *fn, Ref pointer, u64 limit, bool is_string, u8 bytes[MAX_STRING]) {
    Location location = location_at(fn, pointer, 1, 0);
    for (u64 i = 0; i < limit; i++, location.offset++) {
        if (i == MAX_STRING || !constant_read(fn, &location, &bytes[i])) return -1;
        if (is_string && !bytes[i]) return (i64)i + 1;
    }
    return (i64)limit;
}

static i64 read_string(const Function *fn, Ref pointer, u8 bytes[MAX_STRING]) {
    return read_constant(fn, pointer, UINT64_MAX, true, bytes);
}

static Ref call_strlen(Call *call) {
    u8 bytes[MAX_STRING];
    i64 size = read_string(call->fn, call->args[0], bytes);
    return size < 0 ? 0 : ir_const(call->fn, call->type, (u64)size - 1);
}

static Ref call_strcpy(Call *call) {
    u8 bytes[MAX_STRING];
    i64 size = read_string(call->fn, call->args[1], bytes);
    if (size < 0) return 0;
    call->args[2] = ir_const(call->fn, TYPE_I64, (u64)size);
    return call_copy(call);
}

static Ref first_byte(Call *call, u32 argument) {
    return ir_cast(call->b, OP_ZEXT, load_or_constant(call->b, TYPE_I8, call->args[argument], 0), call->type);
}

/* strcmp, strncmp and memcmp; the variant says whether a zero ends the comparison. */
static Ref call_compare(Call *call) {
    Function *fn = call->fn;
    if (call->args[0] == call->args[1]) return ir_const(fn, call->type, 0);
    if (call->args[2] && !ir_is_const(fn, call->args[2])) return 0;
    u64 limit = call->args[2] ? ir_const_bits(fn, call->args[2]) : UINT64_MAX;
    u8 first[MAX_STRING], second[MAX_STRING];
    i64 first_size = read_constant(fn, call->args[0], limit, call->variant, first);
    i64 second_size = read_constant(fn, call->args[1], limit, call->variant, second);
    if (first_size >= 0 && second_size >= 0) {
        int order = memcmp(first, second, (size_t)MIN(first_size, second_size));
        return ir_const_signed(fn, call->type, (order > 0) - (order < 0));
    }
    if (limit != 1 && first_size != 1 && second_size != 1) return 0;
    Ref minuend = first_byte(call, 0);
    return ir_binary(call->b, OP_SUB, minuend, first_byte(call, 1));
}

/* Arithmetic. */

static Ref call_instruction(Call *call) {
    Inst inst = {.op = call->op, .variant = call->variant, .type = call->type, .args = {call->args[0], call->args[1]}};
    if (call->op == OP_ABS) inst.flags = FLAG_NSW;
    return ir_emit(call->b, inst);
}

/* Only where errno need not be set. */
static Ref call_sqrt(Call *call) { return call->flags & FN_NO_WRITE ? call_instruction(call) : 0; }

typedef struct KnownFunction {
    Str name;
    const char *types; /* of the result, then of the parameters: int, long, pointer, float or double */
    Ref (*simplify)(Call *call);
    u8 op, variant;
} KnownFunction;

/* clang-format off */
#define NAME(literal) {literal, sizeof(literal) - 1}
#define UNARY(name, ...) {NAME(name), "dd", __VA_ARGS__}, {NAME(name "f"), "ff", __VA_ARGS__}
#define BINARY(name, ...) {NAME(name), "ddd", __VA_ARGS__}, {NAME(name "f"), "fff", __VA_ARGS__}
static const KnownFunction known_functions[] = {
    {NAME("memcpy"),  "pppl", call_copy, OP_MEMCPY, 0},
    {NAME("memmove"), "pppl", call_copy, OP_MEMMOVE, 0},
    {NAME("memset"),  "ppil", call_copy, OP_MEMSET, 0},
    {NAME("strcpy"),  "ppp",  call_strcpy, OP_MEMCPY, 0},
    {NAME("strlen"),  "lp",   call_strlen, OP_NONE, 0},
    {NAME("memcmp"),  "ippl", call_compare, OP_NONE, false},
    {NAME("bcmp"),    "ippl", call_compare, OP_NONE, false},
    {NAME("strcmp"),  "ipp",  call_compare, OP_NONE, true},
    {NAME("strncmp"), "ippl", call_compare, OP_NONE, true},
    {NAME("abs"),     "ii",   call_instruction, OP_ABS, 0},
    {NAME("labs"),    "ll",   call_instruction, OP_ABS, 0},
    {NAME("llabs"),   "ll",   call_instruction, OP_ABS, 0},
    {NAME("imaxabs"), "ll",   call_instruction, OP_ABS, 0},
    UNARY("fabs",      call_instruction, OP_FABS, 0),
    UNARY("floor",     call_instruction, OP_ROUND, ROUND_FLOOR),
    UNARY("ceil",      call_instruction, OP_ROUND, ROUND_CEIL),
    UNARY("trunc",     call_instruction, OP_ROUND, ROUND_TRUNC),
    UNARY("rint",      call_instruction, OP_ROUND, ROUND_RINT),
    UNARY("nearbyint", call_instruction, OP_ROUND, ROUND_NEARBYINT),
    UNARY("round",     call_instruction, OP_ROUND, ROUND_AWAY),
    UNARY("sqrt",      call_sqrt, OP_SQRT, 0),
    BINARY("copysign", call_instruction, OP_COPYSIGN, 0),
    BINARY("fmin",     call_instruction, OP_MINNUM, 0),
    BINARY("fmax",     call_instruction, OP_MAXNUM, 0),
};
/* clang-format on */

static Type type_of_letter(char letter) {
    switch (letter) {
    case 'i': return TYPE_I32;
    case 'l': return TYPE_I64;
    case 'f': return TYPE_F32;
    case 'd': return TYPE_F64;
    default: return TYPE_PTR;
    }
}

static bool has_types(const Signature *signature, const char *types) {
    if (signature->count + 1 != strlen(types) || signature->result.type != type_of_letter(types[0])) return false;
    for (u32 i = 0; i < signature->count; i++)
        if (signature->params[i].type != type_of_letter(types[i + 1])) return false;
    return true;
}

static const KnownFunction *find_known_function(const Function *fn, Ref call) {
    SymbolId callee = ir_callee(fn, call);
    const Symbol *symbol = callee ? ir_symbol(fn->module, callee) : NULL;
    if (!symbol || symbol->defined || (ir_call_flags(fn, call) | ir_own_symbol(fn)->flags) & FN_NO_BUILTIN ||
        ir_inst(fn, call)->tail == TAIL_REQUIRED)
        return NULL;
    for (const KnownFunction *known = known_functions; known < known_functions + COUNT_OF(known_functions); known++)
        if (str_equal(known->name, symbol->name))
            return has_types(ir_signature(fn->module, ir_inst(fn, call)->signature), known->types) ? known : NULL;
    return NULL;
}

LibraryCall simplify_library_call(Job *job, Builder *b, Ref ref) {
    Function *fn = b->fn;
    if (ir_op(fn, ref) != OP_CALL) return simplify_copy(job, b, *ir_inst(fn, ref));
    const KnownFunction *known = find_known_function(fn, ref);
    if (!known || !job_may_rewrite(job)) return (LibraryCall){0};
    Call call = {b, fn, ir_type(fn, ref), ir_call_flags(fn, ref), .op = known->op, .variant = known->variant};
    for (u32 i = 1; i < ir_inst(fn, ref)->list.count; i++) call.args[i - 1] = ir_arg(fn, ref, i);
    Ref result = known->simplify(&call);
    return (LibraryCall){result != 0, result, call.writer};
}

static void guard_square_root(Function *fn, Ref call) {
    Builder b = ir_builder_before(fn, call);
    Ref x = ir_arg(fn, call, 1), root = ir_unary(&b, OP_SQRT, x);
    Ref is_negative = ir_fcmp(&b, FCMP_OLT, x, ir_const(fn, ir_type(fn, x), 0));
    Block rest = ir_split_block(fn, call), failure = ir_new_block(fn);
    ir_build_at_end(&b, b.block);
    Ref branch = ir_branch(&b, is_negative, failure, rest);
    ir_inst(fn, branch)->likelihood = 1;
    ir_build_at_end(&b, failure);
    Ref slow = ir_call(&b, ir_inst(fn, call)->signature, ir_arg(fn, call, 0), &x);
    ir_inst(fn, slow)->flags = ir_inst(fn, call)->flags | FN_COLD | FN_NO_BUILTIN;
    ir_jump(&b, rest);
    ir_replace(fn, call, root);
}

/* A square root that may have to set errno is computed in line, and the function is called only to do that. */
Changed opt_square_roots(Job *job) {
    Function *fn = job->fn;
    if (!ir_find_symbol(job->module, STR("sqrt")) && !ir_find_symbol(job->module, STR("sqrtf"))) return CHANGED_NOTHING;
    Changed changed = CHANGED_NOTHING;
    for (Ref ref = fn->insts.count; --ref;) {
        const KnownFunction *known = ir_op(fn, ref) == OP_CALL ? find_known_function(fn, ref) : NULL;
        if (!known || known->op != OP_SQRT) continue;
        Inst root = {.op = OP_SQRT, .type = ir_type(fn, ref), .args = {ir_arg(fn, ref, 1)}};
        if (job->target->legality.action(job->cpu, fn, &root) != ACTION_LEGAL || !job_may_rewrite(job)) continue;
        guard_square_root(fn, ref);
        changed = CHANGED_CFG;
    }
    return changed;
}
