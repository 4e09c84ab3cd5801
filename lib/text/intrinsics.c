/* LLVM's intrinsics, one row each. Most are an opcode; the others become a short sequence or a library call. */
#include "text/intrinsics.h"

#include "ir/lanes.h"

enum { USUAL_LIKELIHOOD = CERTAIN - CERTAIN / 2001 }; /* LLVM's weights for llvm.expect are 2000 and 1 */

static u64 immediate(Reader *r, const Intrinsic *row, const Call *call, u32 index) {
    if (!ir_is_const(&r->work, call->args[index]))
        reject(r, "argument %u of llvm.%s must be a constant", index + 1, row->name);
    return ir_const_bits(&r->work, call->args[index]);
}

/* The row's opcode on the first arguments. */
static Inst inst_for(const Intrinsic *row, const Call *call) {
    Inst inst = {.op = row->op, .variant = row->variant, .type = call->type};
    inst.flags = (u16)(call->flags & op_allowed_flags(row->op));
    for (u32 i = 0; i < op_infos[row->op].operands; i++) inst.args[i] = call->args[i];
    return inst;
}

static Ref direct(Reader *r, const Intrinsic *row, const Call *call) { return ir_emit(&r->b, inst_for(row, call)); }
static Ref identity(Reader *r, const Intrinsic *row, const Call *call) { return (void)r, (void)row, call->args[0]; }

/* The last argument says that one input gives poison. */
static Ref with_promise(Reader *r, const Intrinsic *row, const Call *call) {
    Inst inst = inst_for(row, call);
    if (immediate(r, row, call, 1)) inst.flags = row->op == OP_ABS ? FLAG_NSW : FLAG_NONZERO;
    return ir_emit(&r->b, inst);
}

static Ref with_index(Reader *r, const Intrinsic *row, const Call *call) {
    Inst inst = inst_for(row, call);
    inst.index = (u32)immediate(r, row, call, op_infos[row->op].operands);
    if (row->op == OP_PREFETCH) inst.index = 4 * inst.index + (u32)immediate(r, row, call, 2);
    return ir_emit(&r->b, inst);
}

Ref build_pair(Reader *r, Ref first, Ref second) {
    Function *fn = &r->work;
    Ref pair = ir_poison(fn, type_struct(r->types, (Type[]){ir_type(fn, first), ir_type(fn, second)}, 2, false));
    return ir_insert_member(&r->b, ir_insert_member(&r->b, pair, first, 0), second, 1);
}

static Ref with_overflow(Reader *r, const Intrinsic *row, const Call *call) {
    Ref value = ir_binary(&r->b, row->variant, call->args[0], call->args[1]);
    return build_pair(r, value, ir_test(&r->b, row->op, 0, call->args[0], call->args[1]));
}

static Ref three_way_compare(Reader *r, const Intrinsic *row, const Call *call) {
    Builder *b = &r->b;
    Ref greater = ir_cast(b, OP_ZEXT, ir_icmp(b, row->variant, call->args[0], call->args[1]), call->type);
    Ref less = ir_cast(b, OP_ZEXT, ir_icmp(b, row->variant, call->args[1], call->args[0]), call->type);
    return ir_binary(b, OP_SUB, greater, less);
}

/* `op` is the shift that undoes it when no bits are lost. */
static Ref saturating_shift(Reader *r, const Intrinsic *row, const Call *call) {
    Builder *b = &r->b;
    Ref x = call->args[0], shifted = ir_binary(b, OP_SHL, x, call->args[1]);
    Ref limit = ir_const_signed(b->fn, ir_type(b->fn, x), -1);
    if (row->op == OP_ASHR) {
        Ref greatest = ir_binary_const(b, OP_LSHR, limit, 1);
        limit = ir_binary(b, OP_XOR, ir_binary_const(b, OP_ASHR, x, (i64)ir_bits(b->fn, x) - 1), greatest);
    }
    return ir_select(b, ir_icmp(b, ICMP_EQ, ir_binary(b, row->op, shifted, call->args[1]), x), shifted, limit);
}

static Ref multiply_add(Reader *r, const Intrinsic *row, const Call *call) {
    u32 flags = call->flags | FLAG_CONTRACT;
    Ref product = ir_binary_flags(&r->b, OP_FMUL, call->args[0], call->args[1], flags);
    return ir_binary_flags(&r->b, row->op, product, call->args[2], flags);
}

static Ref sine_and_cosine(Reader *r, const Intrinsic *row, const Call *call) {
    Inst inst = inst_for(row, call);
    inst.type = ir_type(&r->work, call->args[0]);
    Ref sine = ir_emit(&r->b, inst);
    inst.math = MATH_COS;
    return build_pair(r, sine, ir_emit(&r->b, inst));
}

/* As `op`, but a NaN loses. */
static Ref extreme_number(Reader *r, const Intrinsic *row, const Call *call) {
    Builder *b = &r->b;
    Ref x = call->args[0], y = call->args[1];
    x = ir_select(b, ir_fcmp(b, FCMP_UNO, x, x), y, x);
    y = ir_select(b, ir_fcmp(b, FCMP_UNO, y, y), x, y);
    return ir_binary_flags(b, row->op, x, y, call->flags);
}

/* Any arithmetic makes a NaN quiet, so long as it is not folded away. */
static Ref canonical(Reader *r, const Intrinsic *row, const Call *call) {
    Builder *b = &r->b;
    Ref one = ir_const(b->fn, type_with_element(r->types, call->type, TYPE_I32), 1);
    Ref factor = ir_cast(b, OP_SITOFP, ir_unary(b, OP_OPAQUE, one), call->type);
    return ir_binary(b, row->op, call->args[0], factor);
}

/* C's FLT_ROUNDS, from how 1 and -1 round when three quarters of a last place are added to their magnitude. The
 * volatile accesses keep the sums between the calls that change the mode. */
static Ref rounding_mode(Reader *r, const Intrinsic *row, const Call *call) {
    enum { ONE = 0x3f800000, THREE_QUARTERS = 0x33c00000 };
    Builder *b = &r->b;
    Ref slot = ir_new_slot(b->fn, (Size){sizeof(float), 0}, 2), one = ir_const(b->fn, TYPE_F32, ONE);
    ir_store(b, slot, ir_const(b->fn, TYPE_F32, THREE_QUARTERS), 2);
    Inst access = {.op = OP_ORDERED_LOAD, .flags = FLAG_VOLATILE, .align_log2 = 2, .type = TYPE_F32, .args = {slot}};
    Ref part = ir_insert(b, &access), minus_one = ir_unary(b, OP_FNEG, one);
    Ref rises = ir_fcmp(b, FCMP_OGT, ir_binary(b, OP_FADD, one, part), one);
    Ref falls = ir_fcmp(b, FCMP_OLT, ir_binary(b, OP_FSUB, minus_one, part), minus_one);
    Ref is_directed = ir_cast(b, OP_ZEXT, ir_binary(b, OP_XOR, rises, falls), TYPE_I32);
    Ref high = ir_binary_const(b, OP_SHL, is_directed, 1);
    Ref mode = ir_binary(b, row->op, high, ir_cast(b, OP_ZEXT, falls, TYPE_I32));
    access.op = OP_ORDERED_STORE, access.type = TYPE_VOID, access.args[1] = mode;
    ir_insert(b, &access);
    return (void)call, mode;
}

static Ref block_of_memory(Reader *r, const Intrinsic *row, const Call *call) {
    Inst inst = inst_for(row, call);
    inst.args[2] = widen_to_i64(r, inst.args[2]);
    inst.align_log2 = call->params[0].align_log2;
    if (row->op != OP_MEMSET) inst.align_log2 = MIN(inst.align_log2, call->params[1].align_log2);
    if (immediate(r, row, call, 3)) inst.flags = FLAG_VOLATILE;
    return ir_emit(&r->b, inst);
}

/* It promises to call nothing, which is why an implementation of memcpy or memset uses it. */
static Ref block_in_line(Reader *r, const Intrinsic *row, const Call *call) {
    enum { MOST_BYTES = 1 << 16 };
    Builder *b = &r->b;
    u64 size = ir_is_const(b->fn, call->args[2]) ? ir_const_bits(b->fn, call->args[2]) : UINT64_MAX;
    if (size > MOST_BYTES) refuse(r, "llvm.%s needs a constant length of at most %d bytes", row->name, MOST_BYTES);
    bool fills = row->op == OP_MEMSET;
    u16 flags = immediate(r, row, call, 3) ? FLAG_VOLATILE : 0;
    Ref word = fills ? ir_binary_const(b, OP_MUL, widen_to_i64(r, call->args[1]), 0x0101010101010101) : 0;
    for (u64 done = 0, step; done < size; done += step) {
        step = MIN((u64)1 << log2_floor(size - done), sizeof(u64));
        Size at = {(i64)done, 0};
        Inst load = {.op = flags ? OP_ORDERED_LOAD : OP_LOAD, .flags = flags, .type = type_int(r->types, 8 * step)};
        load.align_log2 = (u8)align_log2_at(call->params[1].align_log2, at);
        if (!fills) load.args[0] = ir_offset(b, call->args[1], at, 0);
        Inst store = {.op = flags ? OP_ORDERED_STORE : OP_STORE, .flags = flags, .type = TYPE_VOID};
        store.align_log2 = (u8)align_log2_at(call->params[0].align_log2, at);
        store.args[1] = fills ? ir_cast(b, OP_TRUNC, word, load.type) : ir_insert(b, &load);
        store.args[0] = ir_offset(b, call->args[0], at, 0);
        ir_insert(b, &store);
    }
    return 0;
}

static Ref copy_va_list(Reader *r, const Intrinsic *row, const Call *call) {
    Ref size = ir_const(&r->work, TYPE_I64, r->types->layout.va_list_size);
    return ir_emit(
        &r->b, (Inst){.op = row->op, .align_log2 = 3, .type = TYPE_VOID, .args = {call->args[0], call->args[1], size}});
}

/* Before LLVM 22, the alignment was an argument after the pointer. */
static Ref masked_access(Reader *r, const Intrinsic *row, const Call *call) {
    bool stores = op_has(row->op, WRITES), is_old = call->count > 3;
    u32 pointer = stores, mask = pointer + 1 + is_old;
    Inst inst = {.op = row->op, .type = call->type, .args = {call->args[pointer]}};
    inst.align_log2 = is_old ? (u8)log2_floor(immediate(r, row, call, pointer + 1)) : call->params[pointer].align_log2;
    inst.args[1] = call->args[stores ? 0 : mask];
    inst.args[2] = call->args[stores ? mask : mask + 1];
    return r->annotated = ir_emit(&r->b, inst);
}

/* The active lanes lie side by side in memory: a gather or a scatter, with an address for each. */
static Ref packed_access(Reader *r, const Intrinsic *row, const Call *call) {
    Builder *b = &r->b;
    bool stores = op_has(row->op, WRITES);
    Ref at = call->args[stores], mask = call->args[stores + 1], vector = call->args[stores ? 0 : 2];
    TypeInfo shape = *ir_info_of(b->fn, vector);
    if (shape.kind != KIND_VECTOR || shape.scalable || ir_info_of(b->fn, mask)->kind != KIND_VECTOR)
        refuse(r, "llvm.%s is supported only for fixed vectors", row->name);
    Ref step = ir_size(b, info_of_type(r, shape.element)->size);
    Ref addresses = ir_poison(b->fn, type_vector(r->types, ir_type(b->fn, at), shape.count, false));
    for (u32 i = 0; i < shape.count; i++) {
        Ref lane = ir_const(b->fn, TYPE_I64, i), is_active = ir_lane(b, mask, lane);
        addresses = ir_ternary(b, OP_INSERT_LANE, addresses, at, lane);
        at = ir_binary(b, OP_PTRADD, at, ir_select(b, is_active, step, ir_const(b->fn, TYPE_I64, 0)));
    }
    u32 align_log2 = align_log2_at(call->params[stores].align_log2, info_of_type(r, shape.element)->size);
    return ir_emit(b, (Inst){.op = row->op,
                             .align_log2 = (u8)align_log2,
                             .type = call->type,
                             .args = {addresses, stores ? vector : mask, stores ? mask : vector}});
}

static Ref mask_pointer(Reader *r, const Intrinsic *row, const Call *call) {
    Builder *b = &r->b;
    Ref address = ir_cast(b, OP_PTRTOINT, call->args[0], ir_type(b->fn, call->args[1]));
    Ref distance = ir_binary(b, OP_SUB, ir_binary(b, row->op, address, call->args[1]), address);
    return ir_binary(b, OP_PTRADD, call->args[0], distance);
}

static Ref load_relative(Reader *r, const Intrinsic *row, const Call *call) {
    Builder *b = &r->b;
    Ref entry = ir_binary(b, row->op, call->args[0], ir_resize(b, OP_SEXT, call->args[1], TYPE_I64));
    return ir_binary(b, row->op, call->args[0], ir_cast(b, OP_SEXT, ir_load(b, TYPE_I32, entry, 2), TYPE_I64));
}

static Ref expect(Reader *r, const Intrinsic *row, const Call *call) {
    Expectation expectation = {call->args[1], USUAL_LIKELIHOOD};
    if (row->least_arguments > 2) {
        u64 bits = immediate(r, row, call, 2);
        double probability;
        memcpy(&probability, &bits, sizeof probability);
        if (!(probability >= 0 && probability <= 1)) reject(r, "a probability is between 0 and 1");
        expectation.likelihood = MIN(MAX((u32)(probability * CERTAIN), 1U), CERTAIN - 1U);
    }
    if (ir_is_const(&r->work, expectation.value)) expect_value(r, call->args[0], expectation);
    return call->args[0];
}

static Ref unknown_size(Reader *r, const Intrinsic *row, const Call *call) {
    return ir_const_signed(&r->work, call->type, immediate(r, row, call, 1) ? 0 : -1);
}

static Ref is_constant(Reader *r, const Intrinsic *row, const Call *call) {
    return ir_const(&r->work, TYPE_I1, ir_op(&r->work, call->args[0]) == row->op);
}

static Ref vector_scale(Reader *r, const Intrinsic *row, const Call *call) {
    return ir_resize(&r->b, OP_ZEXT, ir_emit(&r->b, (Inst){.op = row->op, .type = TYPE_I64}), call->type);
}

static Ref reduce_from_start(Reader *r, const Intrinsic *row, const Call *call) {
    if (!(call->flags & FLAG_REASSOCIATE)) return direct(r, row, call);
    Inst reduce = {.op = OP_REDUCE,
                   .combiner = row->variant,
                   .flags = (u16)call->flags,
                   .type = call->type,
                   .args = {call->args[1]}};
    return ir_binary_flags(&r->b, row->variant, call->args[0], ir_emit(&r->b, reduce), call->flags);
}

/* clang-format off */
static const Intrinsic intrinsics[] = {
    {"lifetime.start",          NULL,              0, 0, 0},
    {"lifetime.end",            NULL,              0, 0, 0},
    {"invariant.start",         NULL,              0, 0, 0},
    {"invariant.end",           NULL,              0, 0, 0},
    {"assume",                  NULL,              0, 0, 0},
    {"va_end",                  NULL,              0, 0, 0},
    {"dbg.declare",             NULL,              0, 0, 0},
    {"dbg.value",               NULL,              0, 0, 0},
    {"dbg.assign",              NULL,              0, 0, 0},
    {"dbg.label",               NULL,              0, 0, 0},
    {"donothing",               NULL,              0, 0, 0},
    {"sideeffect",              NULL,              0, 0, 0},
    {"x86.sse2.pause",          NULL,              0, 0, 0}, /* hints of a spin loop */
    {"riscv.pause",             NULL,              0, 0, 0},
    {"fake.use",                NULL,              0, 0, 0},
    {"var.annotation",          NULL,              0, 0, 0},
    {"experimental.noalias.scope.decl", NULL,      0, 0, 0},

    {"annotation",              identity,          1, 0, 0},
    {"ptr.annotation",          identity,          1, 0, 0},
    {"launder.invariant.group", identity,          1, 0, 0},
    {"strip.invariant.group",   identity,          1, 0, 0},
    {"eh.typeid.for",           direct,            1, OP_TYPE_ID, 0},
    {"threadlocal.address",     identity,          1, 0, 0}, /* reading its operand made the instruction */
    {"arithmetic.fence",        direct,            1, OP_OPAQUE, 0},
    {"expect",                  expect,            2, 0, 0},
    {"expect.with.probability", expect,            3, 0, 0},
    {"objectsize",              unknown_size,      2, 0, 0},
    {"is.constant",             is_constant,       1, OP_CONST, 0},

    {"memcpy",                  block_of_memory,   4, OP_MEMCPY, 0},
    {"memcpy.inline",           block_in_line,     4, OP_MEMCPY, 0},
    {"memmove",                 block_of_memory,   4, OP_MEMMOVE, 0},
    {"memset",                  block_of_memory,   4, OP_MEMSET, 0},
    {"memset.inline",           block_in_line,     4, OP_MEMSET, 0},
    {"prefetch",                with_index,        3, OP_PREFETCH, 0},
    {"ptrmask",                 mask_pointer,      2, OP_AND, 0},
    {"load.relative",           load_relative,     2, OP_PTRADD, 0},
    {"clear_cache",             library_clear_cache, 2, 0, 0},
    {"va_start",                direct,            1, OP_VA_START, 0},
    {"va_copy",                 copy_va_list,      2, OP_MEMCPY, 0},
    {"stacksave",               direct,            0, OP_STACK_SAVE, 0},
    {"stackrestore",            direct,            1, OP_STACK_RESTORE, 0},
    {"frameaddress",            with_index,        1, OP_FRAME_ADDRESS, 0},
    {"returnaddress",           with_index,        1, OP_RETURN_ADDRESS, 0},
    {"trap",                    direct,            0, OP_TRAP, 0},
    {"ubsantrap",               direct,            0, OP_TRAP, 0},
    {"debugtrap",               direct,            0, OP_DEBUG_TRAP, 0},

    {"umin",                    direct,            2, OP_UMIN, 0},
    {"umax",                    direct,            2, OP_UMAX, 0},
    {"smin",                    direct,            2, OP_SMIN, 0},
    {"smax",                    direct,            2, OP_SMAX, 0},
    {"uadd.sat",                direct,            2, OP_UADD_SAT, 0},
    {"sadd.sat",                direct,            2, OP_SADD_SAT, 0},
    {"usub.sat",                direct,            2, OP_USUB_SAT, 0},
    {"ssub.sat",                direct,            2, OP_SSUB_SAT, 0},
    {"ushl.sat",                saturating_shift,  2, OP_LSHR, 0},
    {"sshl.sat",                saturating_shift,  2, OP_ASHR, 0},
    {"uadd.with.overflow",      with_overflow,     2, OP_UADD_OVERFLOWS, OP_ADD},
    {"sadd.with.overflow",      with_overflow,     2, OP_SADD_OVERFLOWS, OP_ADD},
    {"usub.with.overflow",      with_overflow,     2, OP_USUB_OVERFLOWS, OP_SUB},
    {"ssub.with.overflow",      with_overflow,     2, OP_SSUB_OVERFLOWS, OP_SUB},
    {"umul.with.overflow",      with_overflow,     2, OP_UMUL_OVERFLOWS, OP_MUL},
    {"smul.with.overflow",      with_overflow,     2, OP_SMUL_OVERFLOWS, OP_MUL},
    {"ucmp",                    three_way_compare, 2, 0, ICMP_UGT},
    {"scmp",                    three_way_compare, 2, 0, ICMP_SGT},
    {"fshl",                    direct,            3, OP_FSHL, 0},
    {"fshr",                    direct,            3, OP_FSHR, 0},
    {"abs",                     with_promise,      2, OP_ABS, 0},
    {"ctlz",                    with_promise,      2, OP_CTLZ, 0},
    {"cttz",                    with_promise,      2, OP_CTTZ, 0},
    {"ctpop",                   direct,            1, OP_CTPOP, 0},
    {"bswap",                   direct,            1, OP_BSWAP, 0},
    {"bitreverse",              direct,            1, OP_BITREVERSE, 0},

    {"fmuladd",                 multiply_add,      3, OP_FADD, 0},
    {"fma",                     direct,            3, OP_FMA, 0},
    {"fabs",                    direct,            1, OP_FABS, 0},
    {"sqrt",                    direct,            1, OP_SQRT, 0},
    {"copysign",                direct,            2, OP_COPYSIGN, 0},
    {"minnum",                  direct,            2, OP_MINNUM, 0},
    {"maxnum",                  direct,            2, OP_MAXNUM, 0},
    {"minimum",                 direct,            2, OP_MINIMUM, 0},
    {"maximum",                 direct,            2, OP_MAXIMUM, 0},
    {"minimumnum",              extreme_number,    2, OP_MINIMUM, 0},
    {"maximumnum",              extreme_number,    2, OP_MAXIMUM, 0},
    {"canonicalize",            canonical,         1, OP_FMUL, 0},
    {"get.rounding",            rounding_mode,     0, OP_OR, 0},
    {"is.fpclass",              with_index,        2, OP_IS_CLASS, 0},
    {"fptoui.sat",              direct,            1, OP_FPTOUI_SAT, 0},
    {"fptosi.sat",              direct,            1, OP_FPTOSI_SAT, 0},
    {"floor",                   direct,            1, OP_ROUND, ROUND_FLOOR},
    {"ceil",                    direct,            1, OP_ROUND, ROUND_CEIL},
    {"trunc",                   direct,            1, OP_ROUND, ROUND_TRUNC},
    {"rint",                    direct,            1, OP_ROUND, ROUND_RINT},
    {"nearbyint",               direct,            1, OP_ROUND, ROUND_NEARBYINT},
    {"round",                   direct,            1, OP_ROUND, ROUND_AWAY},
    {"roundeven",               direct,            1, OP_ROUND, ROUND_EVEN},
    {"sin",                     direct,            1, OP_MATH1, MATH_SIN},
    {"cos",                     direct,            1, OP_MATH1, MATH_COS},
    {"tan",                     direct,            1, OP_MATH1, MATH_TAN},
    {"asin",                    direct,            1, OP_MATH1, MATH_ASIN},
    {"acos",                    direct,            1, OP_MATH1, MATH_ACOS},
    {"atan",                    direct,            1, OP_MATH1, MATH_ATAN},
    {"sinh",                    direct,            1, OP_MATH1, MATH_SINH},
    {"cosh",                    direct,            1, OP_MATH1, MATH_COSH},
    {"tanh",                    direct,            1, OP_MATH1, MATH_TANH},
    {"exp",                     direct,            1, OP_MATH1, MATH_EXP},
    {"exp2",                    direct,            1, OP_MATH1, MATH_EXP2},
    {"exp10",                   direct,            1, OP_MATH1, MATH_EXP10},
    {"log",                     direct,            1, OP_MATH1, MATH_LOG},
    {"log2",                    direct,            1, OP_MATH1, MATH_LOG2},
    {"log10",                   direct,            1, OP_MATH1, MATH_LOG10},
    {"pow",                     direct,            2, OP_MATH2, MATH_POW},
    {"atan2",                   direct,            2, OP_MATH2, MATH_ATAN2},
    {"sincos",                  sine_and_cosine,   1, OP_MATH1, MATH_SIN},
    {"powi",                    library_with_exponent, 2, 0, 0},
    {"ldexp",                   library_with_exponent, 2, 0, 0},
    {"frexp",                   library_split_float, 1, OP_SEXT, 0},
    {"modf",                    library_split_float, 1, OP_FPTRUNC, 0},
    {"lround",                  library_to_long,   1, 0, 0},
    {"llround",                 library_to_long,   1, 0, 0},
    {"lrint",                   library_to_long,   1, 0, 0},
    {"llrint",                  library_to_long,   1, 0, 0},

    {"vector.reduce.add",       direct,            1, OP_REDUCE, OP_ADD},
    {"vector.reduce.mul",       direct,            1, OP_REDUCE, OP_MUL},
    {"vector.reduce.and",       direct,            1, OP_REDUCE, OP_AND},
    {"vector.reduce.or",        direct,            1, OP_REDUCE, OP_OR},
    {"vector.reduce.xor",       direct,            1, OP_REDUCE, OP_XOR},
    {"vector.reduce.umin",      direct,            1, OP_REDUCE, OP_UMIN},
    {"vector.reduce.umax",      direct,            1, OP_REDUCE, OP_UMAX},
    {"vector.reduce.smin",      direct,            1, OP_REDUCE, OP_SMIN},
    {"vector.reduce.smax",      direct,            1, OP_REDUCE, OP_SMAX},
    {"vector.reduce.fmin",      direct,            1, OP_REDUCE, OP_MINNUM},
    {"vector.reduce.fmax",      direct,            1, OP_REDUCE, OP_MAXNUM},
    {"vector.reduce.fminimum",  direct,            1, OP_REDUCE, OP_MINIMUM},
    {"vector.reduce.fmaximum",  direct,            1, OP_REDUCE, OP_MAXIMUM},
    {"vector.reduce.fadd",      reduce_from_start, 2, OP_REDUCE_IN_ORDER, OP_FADD},
    {"vector.reduce.fmul",      reduce_from_start, 2, OP_REDUCE_IN_ORDER, OP_FMUL},
    {"masked.load",             masked_access,     3, OP_MASKED_LOAD, 0},
    {"masked.store",            masked_access,     3, OP_MASKED_STORE, 0},
    {"masked.gather",           masked_access,     3, OP_GATHER, 0},
    {"masked.scatter",          masked_access,     3, OP_SCATTER, 0},
    {"masked.expandload",       packed_access,     3, OP_GATHER, 0},
    {"masked.compressstore",    packed_access,     3, OP_SCATTER, 0},
    {"vscale",                  vector_scale,      0, OP_VSCALE, 0},
    {"stepvector",              direct,            0, OP_STEP_VECTOR, 0},
    {"experimental.stepvector", direct,            0, OP_STEP_VECTOR, 0},
    {"get.active.lane.mask",    direct,            2, OP_LANE_MASK, 0},
};
/* clang-format on */

/* Whether `rest` only names types, as in `.p0.v4i32`: each has a digit in it. */
static bool is_overload_suffix(Str rest) {
    if (rest.length && rest.data[0] != '.') return false;
    bool has_digit = true;
    for (size_t i = 0; i < rest.length; i++) {
        if (rest.data[i] == '.' && !has_digit) return false;
        has_digit = rest.data[i] != '.' && (has_digit || char_is_digit(rest.data[i]));
    }
    return has_digit;
}

/* A row that is made on demand, and has the whole name. */
typedef struct VectorRow {
    Intrinsic row;
    const VectorIntrinsic *vector;
    const X86Row *x86; /* if it has no other */
} VectorRow;

static Ref by_vector_table(Reader *r, const Intrinsic *row, const Call *call) {
    const VectorRow *found = (const VectorRow *)row;
    return found->x86 ? build_x86_intrinsic(r, found->x86, call)
                      : build_vector_intrinsic(r, found->vector, str_from(row->name), call);
}

static const Intrinsic *search(Reader *r, Str full_name) {
    Str name = {full_name.data + strlen("llvm."), full_name.length - strlen("llvm.")};
    for (const Intrinsic *row = intrinsics; row < intrinsics + COUNT_OF(intrinsics); row++) {
        if (!name.length || row->name[0] != name.data[0]) continue;
        Str stem = str_from(row->name);
        if (str_starts_with(name, stem) &&
            is_overload_suffix((Str){name.data + stem.length, name.length - stem.length}))
            return row;
    }
    VectorRow found = {{.expand = by_vector_table}, find_vector_intrinsic(full_name), find_x86_intrinsic(full_name)};
    if (!found.vector && !found.x86) refuse(r, "the intrinsic %.*s is not supported", STR_ARG(full_name));
    found.row.name = arena_copy_str(&r->scratch, full_name).data;
    return arena_copy(&r->scratch, &found, sizeof found);
}

const Intrinsic *find_intrinsic(Reader *r, Str name) {
    Key key = lex_key_of_name(&r->in, name);
    const Intrinsic **known = entry_for(r, &r->intrinsics, key);
    if (!*known) *known = search(r, name);
    return (*known)->expand ? *known : NULL;
}

Ref build_intrinsic(Reader *r, const Intrinsic *row, const Call *call) {
    if (call->count < row->least_arguments) reject(r, "llvm.%s takes %d arguments", row->name, row->least_arguments);
    Ref result = row->expand(r, row, call);
    Type type = result ? ir_type(&r->work, result) : TYPE_VOID;
    if (type != call->type)
        reject(r, "llvm.%s gives %s here, not %s", row->name, spelled(r, type), spelled(r, call->type));
    return type == TYPE_VOID ? 0 : result;
}
