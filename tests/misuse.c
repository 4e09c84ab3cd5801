/* Every mistake gives an error that names the call and the cause, and none crashes. */
#include "support/api.h"

#include <dlfcn.h>

/* Two functions of (i32, i32) to i32 in one module, with empty bodies, and one in another module. */
typedef struct Scene {
    cg_module *m, *other_module;
    cg_type *i32, *i64, *ptr;
    cg_builder *b, *sibling, *stranger;
    cg_symbol *f;
    cg_value *x;
} Scene;

static Scene make_scene(void) {
    Scene s = {.m = cg_module_new("misuse"), .other_module = cg_module_new("other")};
    s.i32 = cg_type_int(s.m, 32), s.i64 = cg_type_int(s.m, 64), s.ptr = cg_type_pointer(s.m, 0);
    s.b = define(s.m, "f", s.i32, s.i32, 2);
    s.sibling = define(s.m, "g", s.i32, s.i32, 2);
    cg_build_unreachable(s.sibling);
    cg_type *other_i32 = cg_type_int(s.other_module, 32);
    s.stranger = define(s.other_module, "h", other_i32, other_i32, 2);
    s.f = cg_module_find_symbol(s.m, "f");
    s.x = cg_builder_param(s.b, 0);
    EXPECT_NO_ERROR(s.m);
    return s;
}

/* The statements make one mistake, which `call` reports. */
#define MISUSE(name, call, cause, ...)                                                                                 \
    TEST(name) {                                                                                                       \
        Scene s = make_scene();                                                                                        \
        __VA_ARGS__;                                                                                                   \
        ck_assert_int_eq(cg_module_status(s.m), CG_ERROR_INVALID);                                                     \
        EXPECT_CONTAINS(cg_module_error(s.m), call ": ");                                                              \
        EXPECT_CONTAINS(cg_module_error_cause(s.m), cause);                                                            \
        EXPECT_NO_ERROR(s.other_module);                                                                               \
    }

static cg_value *sum(Scene s) { return cg_build_binary(s.b, CG_OP_ADD, s.x, s.x); }

static cg_block *jump_to_new_block(Scene s) {
    cg_block *entry = cg_builder_block(s.b), *next = cg_block_new(s.b);
    cg_build_jump(s.b, next);
    cg_builder_move_to(s.b, next);
    return entry;
}

MISUSE(null_operand, "cg_build_binary", "the second operand is null", cg_build_binary(s.b, CG_OP_ADD, s.x, NULL))
MISUSE(null_type, "cg_build_load", "the type is null", cg_build_load(s.b, NULL, cg_const_zero(s.b, s.ptr)))
MISUSE(null_array, "cg_type_struct", "the array of fields is null", cg_type_struct(s.m, NULL, 2))
MISUSE(null_name, "cg_global_new", "the name is null", cg_global_new(s.m, NULL, s.i32))
MISUSE(null_jit, "cg_jit_add", "the JIT is null", cg_jit_add(NULL, s.m))
MISUSE(value_of_another_function, "cg_build_return", "belongs to another function, 'g'",
       cg_build_return(s.b, cg_builder_param(s.sibling, 0)))
MISUSE(block_of_another_function, "cg_build_jump", "belongs to another function",
       cg_build_jump(s.b, cg_block_new(s.sibling)))
MISUSE(variable_of_another_function, "cg_variable_get", "belongs to another function",
       cg_variable_get(s.b, cg_variable_new(s.sibling, s.i32)))
MISUSE(value_of_another_module, "cg_build_unary", "belongs to another module",
       cg_build_unary(s.b, CG_OP_ABS, cg_builder_param(s.stranger, 0)))
MISUSE(type_of_another_module, "cg_const_int", "the type belongs to another module",
       cg_const_int(s.b, cg_type_int(s.other_module, 32), 1))
MISUSE(symbol_of_another_module, "cg_build_address", "belongs to another module",
       cg_build_address(s.b, cg_module_find_symbol(s.other_module, "h")))
MISUSE(type_as_value, "cg_build_return", "is not a cg_value", cg_build_return(s.b, (cg_value *)s.i32))
MISUSE(type_as_builder, "cg_block_new", "is not a cg_builder", cg_block_new((cg_builder *)s.i32))
MISUSE(type_as_module, "cg_module_set_level", "is not a cg_module", cg_module_set_level((cg_module *)s.i32, 1))
MISUSE(builder_after_optimizing, "cg_block_new", "from before the module was optimized", cg_build_return(s.b, s.x),
       cg_module_optimize(s.m), cg_block_new(s.b))
MISUSE(value_after_optimizing, "cg_value_op", "from before the module was optimized", cg_build_return(s.b, s.x),
       cg_module_optimize(s.m), cg_value_op(s.x))
MISUSE(symbol_after_removal, "cg_symbol_name", "the optimizer has removed it", cg_build_return(s.b, s.x),
       cg_symbol_set_linkage(s.f, CG_LINKAGE_INTERNAL), cg_module_optimize(s.m), cg_symbol_name(s.f))

MISUSE(mixed_types, "cg_build_binary", "i64", cg_build_binary(s.b, CG_OP_ADD, s.x, cg_const_int(s.b, s.i64, 1)))
MISUSE(float_operation_on_integers, "cg_build_binary", "fadd", cg_build_binary(s.b, CG_OP_FADD, s.x, s.x))
MISUSE(load_from_an_integer, "cg_build_load", "load", cg_build_load(s.b, s.i32, s.x))
MISUSE(truncation_that_widens, "cg_build_convert", "trunc", cg_build_convert(s.b, CG_OP_TRUNC, s.x, s.i64))
MISUSE(too_few_operands, "cg_build_unary", "'add' takes 2 operands, not 1", cg_build_unary(s.b, CG_OP_ADD, s.x))
MISUSE(no_such_operation, "cg_build_unary", "9999 is not an operation", cg_build_unary(s.b, (cg_op)9999, s.x))
MISUSE(operand_with_no_value, "cg_build_unary", "has no value",
       cg_build_unary(s.b, CG_OP_FREEZE, cg_build_store(s.b, cg_build_slot(s.b, s.i32), s.x)))
MISUSE(no_such_member, "cg_build_extract", "i32 has no member 0", cg_build_extract(s.b, s.x, 0))
MISUSE(no_such_parameter, "cg_builder_param", "'f' has no parameter 2", cg_builder_param(s.b, 2))
MISUSE(wrong_result, "cg_build_return", "the value is i64, not i32", cg_build_return(s.b, cg_const_int(s.b, s.i64, 0)))
MISUSE(wrong_condition, "cg_build_branch", "the condition is i32, not i1",
       cg_build_branch(s.b, s.x, cg_block_new(s.b), cg_block_new(s.b)))
MISUSE(wrong_variable, "cg_variable_set", "the value is i32, not i64",
       cg_variable_set(s.b, cg_variable_new(s.b, s.i64), s.x))
MISUSE(too_few_arguments, "cg_build_call", "takes 2 arguments, not 1", cg_build_call(s.b, s.f, &s.x, 1))
MISUSE(wrong_argument, "cg_build_call", "i64",
       cg_build_call(s.b, s.f, (cg_value *[]){s.x, cg_const_int(s.b, s.i64, 0)}, 2))
MISUSE(misplaced_flag, "cg_value_set_flags", "'add' cannot have the flags 0x4",
       cg_value_set_flags(sum(s), CG_FLAG_EXACT))
MISUSE(misplaced_alignment, "cg_value_set_alignment", "'add' cannot have an alignment",
       cg_value_set_alignment(sum(s), 4))
MISUSE(odd_alignment, "cg_symbol_set_alignment", "not a power of two", cg_symbol_set_alignment(s.f, 3))
MISUSE(no_such_linkage, "cg_symbol_set_linkage", "99 is not a cg_linkage", cg_symbol_set_linkage(s.f, (cg_linkage)99))
MISUSE(no_such_attribute, "cg_function_set_attributes", "0x8000 is not", cg_function_set_attributes(s.f, 0x8000))

MISUSE(missing_terminator, "cg_module_verify", "block 1 of 'f' has no terminator", sum(s), cg_module_verify(s.m))
MISUSE(empty_target, "cg_module_emit_assembly", "block 2 of 'f' has no terminator", jump_to_new_block(s),
       cg_module_emit_assembly(s.m, NULL))
MISUSE(after_the_terminator, "cg_build_binary", "already has a terminator", cg_build_return(s.b, s.x), sum(s))
MISUSE(jump_to_the_entry, "cg_build_jump", "first block", cg_build_jump(s.b, cg_builder_block(s.b)))
MISUSE(phi_with_no_value, "cg_module_verify", "no value for one of its block's predecessors", jump_to_new_block(s),
       cg_build_return(s.b, cg_build_phi(s.b, s.i32)), cg_module_verify(s.m))
MISUSE(phi_of_another_type, "cg_phi_add_incoming", "is i32, not i64", cg_block *entry = jump_to_new_block(s);
       cg_phi_add_incoming(cg_build_phi(s.b, s.i64), s.x, entry))
MISUSE(use_before_definition, "cg_module_verify", "used before its definition", cg_value *later = sum(s);
       cg_build_return(s.b, later); cg_builder_move_before(s.b, later); cg_build_unary(s.b, CG_OP_ABS, later);
       cg_module_verify(s.m))
MISUSE(repeated_case, "cg_build_switch", "two cases for one value", cg_value *one = cg_const_int(s.b, s.i32, 1);
       cg_block *to = cg_block_new(s.b);
       cg_build_switch(s.b, s.x, to, (cg_value *[]){one, one}, (cg_block *[]){to, to}, 2))

MISUSE(repeated_name, "cg_global_new", "already has a symbol named 'f'", cg_global_new(s.m, "f", s.i32))
MISUSE(second_body, "cg_function_define", "'f' already has a body", cg_function_define(s.f))
MISUSE(function_as_global, "cg_global_define", "'f' is a function, not a global", cg_global_define(s.f))
MISUSE(initializer_too_long, "cg_global_set_int", "4 bytes at offset 1 do not fit in 'v', which has 4",
       cg_global_set_int(cg_global_new(s.m, "v", s.i32), 1, 4, 0))
MISUSE(overlapping_addresses, "cg_module_verify", "two addresses overlap at offset 4", cg_build_return(s.b, s.x);
       cg_symbol *v = cg_global_new(s.m, "v", cg_type_array(s.m, s.ptr, 2)); cg_global_set_address(v, 4, s.f, 0);
       cg_global_set_address(v, 0, s.f, 0); cg_module_verify(s.m))
MISUSE(undefined_alias, "cg_module_verify", "alias", cg_build_return(s.b, s.x), cg_alias_new(s.m, "a"),
       cg_module_verify(s.m))
MISUSE(scalable_global, "cg_global_new", "no fixed size",
       cg_global_new(s.m, "v", cg_type_scalable_vector(s.m, s.i32, 4)))
MISUSE(tuple_of_fixed_vectors, "cg_type_tuple", "scalable vectors, not <4 x i32>",
       cg_type_tuple(s.m, cg_type_vector(s.m, s.i32, 4), 2))
MISUSE(void_parameter, "cg_signature_new", "void", cg_signature_new(s.m, s.i32, (cg_type *[]){cg_type_void(s.m)}, 1))
MISUSE(no_such_pass, "cg_module_skip_pass", "no pass named 'polish'", cg_module_skip_pass(s.m, "polish"))
MISUSE(no_such_level, "cg_module_set_level", "the level is 3", cg_module_set_level(s.m, 3))
MISUSE(parse_into_a_used_module, "cg_module_parse", "already has symbols", cg_module_parse(s.m, "", 0))

TEST(the_first_error_stays_and_later_calls_do_nothing) {
    Scene s = make_scene();
    cg_builder_set_location(s.b, "script.lua", 12, 3);
    ck_assert_ptr_null(cg_build_return(s.b, NULL));
    ck_assert_ptr_null(sum(s));
    ck_assert_ptr_null(cg_type_int(s.m, 0));
    ck_assert_int_eq(cg_module_optimize(s.m), CG_ERROR_INVALID);
    cg_jit *jit = cg_jit_new();
    ck_assert_ptr_null(cg_code_find(cg_jit_add(jit, s.m), "f"));
    cg_jit_free(jit);
    ck_assert_str_eq(cg_module_error(s.m), "script.lua:12:3: cg_build_return: the value is null");
    ck_assert_str_eq(cg_module_error_call(s.m), "cg_build_return");
    ck_assert_str_eq(cg_module_error_file(s.m), "script.lua");
    ck_assert_int_eq(cg_module_error_line(s.m), 12);
    ck_assert_int_eq(cg_module_error_column(s.m), 3);
}

static void call_back_in(void *user, const char *step, u64 nanoseconds) {
    (void)step, (void)nanoseconds;
    ck_assert_int_eq(cg_module_set_level(user, 0), CG_ERROR_INVALID);
}

TEST(a_hook_cannot_use_its_module) {
    Scene s = make_scene();
    cg_build_return(s.b, s.x);
    cg_module_on_time(s.m, call_back_in, s.m);
    ck_assert_int_eq(cg_module_optimize(s.m), CG_OK);
}

static bool takes_a_modules_handle(const char *name) {
    static const char *const others[] = {"cg_jit_",    "cg_code_",     "cg_entry_",
                                         "cg_caller_", "cg_callback_", "cg_module_new"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strstr(name, others[i])) return false;
    return true;
}

/* As an FFI might call them: with a null or a handle of any kind first, and zeros for the rest. */
TEST(no_call_crashes_on_nulls_or_on_the_wrong_kind_of_handle) {
    typedef void Call(void *, size_t, size_t, size_t, size_t, size_t);
    void *library = dlopen(BUILD_DIR "/lib/libcodegen.so", RTLD_NOW);
    ck_assert_ptr_nonnull(library);
    char *names =
        test_format("%s", run_ok("nm -D --defined-only -j '%s/lib/libcodegen.so' | grep -o '^cg_[a-z_]*'", BUILD_DIR));
    u32 calls = 0;
    for (char *name = strtok(names, "\n"); name; name = strtok(NULL, "\n")) {
        for (u32 kind = 0; kind < (takes_a_modules_handle(name) ? 9 : 1); kind++, calls++) {
            Scene s = make_scene();
            void *firsts[] = {NULL,
                              s.m,
                              s.i32,
                              s.f,
                              s.b,
                              s.x,
                              cg_builder_block(s.b),
                              cg_function_signature(s.f),
                              cg_global_new(s.m, "v", s.i32)};
            ((Call *)dlsym(library, name))(firsts[kind], 0, 0, 0, 0, 0);
            if (firsts[kind] != s.m || strcmp(name, "cg_module_free") != 0) cg_module_free(s.m);
            cg_module_free(s.other_module);
        }
    }
    ck_assert_int_gt(calls, 1000);
}
