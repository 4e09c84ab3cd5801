#include "gpu/library.h"

#include "gpu/real.h"

typedef struct Routine {
    const char *name; /* of the `double` version */
    u8 op, variant;
    bool gives_integer;
} Routine;

static const Routine others[] = {
    {"sqrt", OP_SQRT, 0, false},
    {"fabs", OP_FABS, 0, false},
    {"fmod", OP_FREM, 0, false},
    {"fma", OP_FMA, 0, false},
    {"fmin", OP_MINNUM, 0, false},
    {"fmax", OP_MAXNUM, 0, false},
    {"copysign", OP_COPYSIGN, 0, false},
    {"lround", OP_ROUND, ROUND_AWAY, true},
    {"llround", OP_ROUND, ROUND_AWAY, true},
    {"lrint", OP_ROUND, ROUND_RINT, true},
    {"llrint", OP_ROUND, ROUND_RINT, true},
};

static bool drop_prefix(Str *name, Str prefix) {
    if (!str_starts_with(*name, prefix)) return false;
    *name = (Str){name->data + prefix.length, name->length - prefix.length};
    return true;
}

static bool is_named(Str name, const char *stem, Type type) {
    return drop_prefix(&name, str_from(stem)) && str_equal(name, type == TYPE_F32 ? STR("f") : STR(""));
}

static Routine find_routine(Str name, Type type) {
    for (Math math = 0; math < MATH_COUNT; math++)
        if (is_named(name, math_name(math), type))
            return (Routine){.op = math < MATH_POW ? OP_MATH1 : OP_MATH2, .variant = (u8)math};
    for (Rounding rounding = 0; rounding <= ROUND_EVEN; rounding++)
        if (is_named(name, rounding_name(rounding), type)) return (Routine){.op = OP_ROUND, .variant = (u8)rounding};
    for (const Routine *routine = others; routine < others + COUNT_OF(others); routine++)
        if (is_named(name, routine->name, type)) return *routine;
    return (Routine){.op = OP_NONE};
}

static bool replace_memory_call(Function *fn, Ref call, Str name) {
    Op op = OP_MEMCPY;
    while (op <= OP_MEMSET && !str_equal(name, str_from(op_name(op)))) op++;
    if (op > OP_MEMSET || ir_type(fn, call) != TYPE_PTR) return false;
    Inst inst = {.op = op, .type = TYPE_VOID};
    const Type types[] = {TYPE_PTR, op == OP_MEMSET ? TYPE_I32 : TYPE_PTR, TYPE_I64};
    for (u32 i = 0; i < COUNT_OF(types); i++)
        if (ir_type(fn, inst.args[i] = ir_arg(fn, call, i + 1)) != types[i]) return false;
    Builder b = ir_builder_before(fn, call);
    if (op == OP_MEMSET) inst.args[1] = ir_cast(&b, OP_TRUNC, inst.args[1], TYPE_I8);
    ir_insert(&b, &inst);
    ir_replace(fn, call, inst.args[0]);
    return true;
}

void gpu_replace_library_call(Function *fn, Ref call) {
    SymbolId callee = ir_callee(fn, call);
    u32 count = ir_inst(fn, call)->list.count - 1;
    if (!callee || ir_symbol(fn->module, callee)->defined || !count || count > 3) return;
    if (count == 3 && replace_memory_call(fn, call, ir_symbol(fn->module, callee)->name)) return;
    Inst inst = {.type = ir_type(fn, ir_arg(fn, call, 1))};
    if (inst.type != TYPE_F32 && inst.type != TYPE_F64) return;
    for (u32 i = 0; i < count; i++) inst.args[i] = ir_arg(fn, call, i + 1);

    Builder b = ir_builder_before(fn, call);
    Str name = ir_symbol(fn->module, callee)->name;
    if (drop_prefix(&name, STR("__nv_")) && drop_prefix(&name, STR("fast_"))) inst.flags = FLAG_APPROXIMATE;
    bool takes_exponent = count == 2 && ir_type(fn, inst.args[1]) == TYPE_I32 && ir_type(fn, call) == inst.type;
    if (takes_exponent && (is_named(name, "ldexp", inst.type) || is_named(name, "scalbn", inst.type))) {
        Real r = real_before(fn, call);
        ir_replace(fn, call, real_scale(&r, inst.args[0], inst.args[1]));
        return;
    }
    Routine routine = find_routine(name, inst.type);
    bool is_integer_power = str_equal(name, STR("__powisf2")) || str_equal(name, STR("__powidf2"));
    if (is_integer_power && takes_exponent) {
        routine = (Routine){.op = OP_MATH2, .variant = MATH_POW};
        inst.args[1] = ir_cast(&b, OP_SITOFP, inst.args[1], inst.type);
    }
    if (op_infos[routine.op].operands != count || ir_type(fn, call) != (routine.gives_integer ? TYPE_I64 : inst.type))
        return;
    for (u32 i = 1; i < count; i++)
        if (ir_type(fn, inst.args[i]) != inst.type) return;
    inst.op = routine.op;
    inst.variant = routine.variant;
    Ref result = ir_insert(&b, &inst);
    ir_replace(fn, call, ir_cast(&b, OP_FPTOSI_SAT, result, ir_type(fn, call)));
}
