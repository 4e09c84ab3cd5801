/* Sequences of builder calls: symbols, signatures, calls, and control flow of any shape. */
#include "script.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_CASES = 8, MOST_STATEMENTS = 12 };

static const char *new_name(Script *s, char *name, size_t size) {
    (void)snprintf(name, size, "s%u", misuses(s) ? 0 : s->function_count + s->global_count);
    return name;
}

static void add_global(Script *s) {
    char name[16];
    cg_type *type = cg_type_array(s->module, script_int(s), 16 + choose(s, 64));
    cg_symbol *global = cg_global_new(s->module, new_name(s, name, sizeof name), type);
    s->globals[s->global_count++] = global;
    if (!s->machine.is_gpu && choose(s, 3) == 1) cg_symbol_set_tls_model(global, (cg_tls_model)choose(s, 5));
    if (!s->machine.is_gpu && choose(s, 4) == 1) return;
    cg_global_set_int(global, misuses(s) ? (u64)script_number(s) : 0, 8, (u64)choose(s, 4));
    cg_symbol_set_linkage(global, (cg_linkage)choose(s, CG_LINKAGE_COMMON));
    cg_symbol_set_flags(global, choose(s, 16));
    if (choose(s, 4) == 1 && !cg_symbol_tls_model(s->globals[0]))
        cg_global_set_address(global, 8, s->globals[0], script_number(s));
}

/* The first parameter is a pointer, from which values of any type can be loaded. */
static cg_signature *any_signature(Script *s, bool is_kernel) {
    cg_type *params[MOST_PARAMS] = {cg_type_pointer(s->module, 0)};
    u32 count = 1 + choose(s, choose(s, 4) == 1 ? MOST_PARAMS : 4), kind = is_kernel ? 0 : choose(s, 12);
    for (u32 i = 1; i < count; i++) params[i] = is_kernel ? cg_type_int(s->module, 32) : script_type(s);
    cg_type *result = is_kernel || choose(s, 4) == 1 ? cg_type_void(s->module) : script_type(s);
    cg_signature *signature = cg_signature_new(s->module, result, params, count);
    if (kind == 1) return cg_signature_with_varargs(signature, count);
    if (kind == 2) return cg_signature_with_convention(signature, (cg_convention)choose(s, 4));
    if (kind == 3 && !s->machine.is_gpu) return cg_signature_with_c_types(signature);
    if (kind != 4) return signature;
    cg_type *pointee = cg_type_array(s->module, script_int(s), choose(s, 40));
    return cg_signature_with_attributes(signature, 0, CG_PARAM_BYVAL, pointee, (u64)1 << choose(s, 7));
}

static cg_value *call(Script *s) {
    if (s->machine.is_gpu && s->function_count == 1) return NULL;
    cg_symbol *callee = s->functions[choose(s, s->function_count - s->machine.is_gpu)];
    cg_signature *signature = cg_function_declared_signature(callee);
    cg_value *arguments[MOST_PARAMS + 1];
    u32 count = cg_signature_param_count(signature);
    for (u32 i = 0; i < count; i++) arguments[i] = script_value(s, cg_signature_type(signature, (i32)i));
    if (!s->machine.is_gpu && choose(s, 4) == 1)
        return cg_build_indirect_call(s->b, signature, script_pointer(s), arguments, count);
    if (cg_signature_is_variadic(signature)) arguments[count++] = s->values[s->value_count - 1];
    return cg_build_call(s->b, callee, arguments, count);
}

static void use_variable(Script *s) {
    u32 index = choose(s, MIN(s->variable_count + 1, (u32)MOST_VARIABLES));
    bool is_new = index == s->variable_count;
    if (is_new) {
        s->variable_types[s->variable_count++] = cg_value_type(s->values[s->value_count - 1]);
        s->variables[index] = cg_variable_new(s->b, s->variable_types[index]);
    }
    if (is_new || choose(s, 2))
        cg_variable_set(s->b, s->variables[index], script_value(s, s->variable_types[index]));
    else
        script_keep(s, cg_variable_get(s->b, s->variables[index]));
}

static void misuse_builder(Script *s, cg_block *block) {
    cg_value *value = s->values[choose(s, s->value_count)];
    switch (choose(s, 8)) {
    case 0: cg_builder_move_before(s->b, value); break;
    case 1: cg_builder_move_to(s->b, block); break;
    case 2: cg_value_set_operand(value, choose(s, 3), s->values[s->value_count - 1]); break;
    case 3: cg_value_set_flags(value, 1U << choose(s, 20)); break;
    case 4: cg_phi_add_incoming(cg_build_phi(s->b, cg_value_type(value)), value, block); break;
    case 5: cg_call_set_tail(value, (cg_tail)choose(s, 5)); break;
    case 6: cg_value_operand(value, choose(s, 4)); break;
    default: cg_module_optimize(s->module);
    }
}

static void end_with_switch(Script *s, cg_block **blocks, u32 count) {
    cg_type *type = script_int(s);
    cg_value *cases[MOST_CASES];
    cg_block *targets[MOST_CASES];
    u32 case_count = choose(s, cg_type_bits(type) == 1 ? 3 : MOST_CASES + 1), step = 1 + 2 * choose(s, 8);
    u64 first = (u64)script_number(s);
    for (u32 i = 0; i < case_count; i++) {
        cases[i] = cg_const_int(s->b, type, (i64)(first + (u64)i * step));
        targets[i] = blocks[choose(s, count)];
    }
    cg_build_switch(s->b, script_value(s, type), blocks[count - 1], cases, targets, case_count);
}

/* `blocks` are those that may be jumped to. */
static void end_block(Script *s, cg_block **blocks, u32 count, u32 next, cg_type *result) {
    u32 kind = count ? choose(s, 8) : 0;
    if (next == count && kind != 3) {
        cg_build_return(s->b, cg_type_kind_of(result) == CG_TYPE_KIND_VOID ? NULL : script_value(s, result));
    } else if (kind == 1) {
        cg_build_jump(s->b, blocks[choose(s, count)]);
    } else if (kind == 2) {
        end_with_switch(s, blocks, count);
    } else if (kind == 3 && choose(s, 4) == 1) {
        cg_build_unreachable(s->b);
    } else {
        cg_value *condition = script_value(s, cg_type_int(s->module, 1));
        cg_build_branch(s->b, condition, blocks[choose(s, count)], blocks[next % count]);
    }
}

static void fill_block(Script *s, cg_block *other) {
    for (u32 left = 1 + choose(s, MOST_STATEMENTS); left; left--) {
        u32 kind = choose(s, 12);
        if (misuses(s)) misuse_builder(s, other);
        if (kind == 1 || kind == 2)
            use_variable(s);
        else
            script_keep(s, kind == 3 ? call(s) : script_instruction(s));
    }
    /* So that the optimizer leaves something. */
    cg_value_set_flags(cg_build_store(s->b, s->values[0], s->values[s->value_count - 1]), CG_FLAG_VOLATILE);
}

static void add_function(Script *s, bool is_last) {
    static const u32 attributes[] = {0,
                                     CG_FUNCTION_NO_INLINE,
                                     CG_FUNCTION_ALWAYS_INLINE,
                                     CG_FUNCTION_FRAME_POINTER,
                                     CG_FUNCTION_OPTIMIZE_SIZE,
                                     CG_FUNCTION_RETURNS_TWICE,
                                     0,
                                     CG_FUNCTION_NO_RED_ZONE};
    char name[16];
    bool is_kernel = is_last && s->machine.is_gpu;
    cg_signature *signature = any_signature(s, is_kernel);
    cg_symbol *function = cg_function_new(s->module, new_name(s, name, sizeof name), signature);
    s->functions[s->function_count++] = function;
    cg_function_set_attributes(function, is_kernel ? CG_FUNCTION_KERNEL : ONE_OF(s, attributes));
    if (!is_last && !s->machine.is_gpu && choose(s, 2)) return;
    s->b = cg_function_define(function);
    if (!is_last && choose(s, 2)) cg_symbol_set_linkage(function, CG_LINKAGE_INTERNAL);
    s->value_count = s->variable_count = 0;
    for (u32 i = 0; i < cg_signature_param_count(signature); i++) script_keep(s, cg_builder_param(s->b, i));
    if (!s->value_count) return;

    cg_block *blocks[MOST_BLOCKS] = {0};
    u32 count = choose(s, MOST_BLOCKS + 1), shared = 0;
    for (u32 i = 0; i < count; i++) blocks[i] = cg_block_new(s->b);
    for (u32 i = 0; i <= count; i++) {
        if (i) cg_builder_move_to(s->b, blocks[i - 1]);
        fill_block(s, blocks[0]);
        end_block(s, blocks, count, i, cg_signature_type(signature, CG_RESULT));
        s->stale = s->values[s->value_count - 1];
        if (!i) shared = s->value_count;
        s->value_count = shared;
    }
}

static bool run(Str input) {
    Script script = {.input = input}, *s = &script;
    u32 machine = choose(s, MACHINERY_COUNT), way = choose(s, FUZZ_WAYS);
    s->machine = machinery(machine);
    s->module = fuzz_new_module(machine);
    s->may_misuse = choose(s, 8) == 1;
    for (u32 left = choose(s, 3); left; left--) add_global(s);
    for (u32 left = 1 + choose(s, 2); left; left--) add_function(s, left == 1);
    if (getenv("FUZZ_SHOW_IR") && !cg_module_verify(s->module))
        (void)fprintf(stderr, ";%c%c\n%s", 'a' + machine, 'a' + way, cg_module_print(s->module, NULL));
    return fuzz_compile(s->module, way);
}

const Fuzzer builder_fuzzer = {"builder", run, fuzz_mutate_bytes};
