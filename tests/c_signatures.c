/* Random C signatures against GCC, in both directions: built code on each target, and dynamic calls on the host.
 *
 * Each value has fixed bytes and a mask of those that are not padding, and whoever receives it calls `check`.
 * C_SIGNATURE_SEED picks other signatures. */
#include "base/buffer.h"
#include "support/api.h"

#include <dlfcn.h>
#include <stdlib.h>

enum { SIGNATURES = 100, MAX_PARAMS = 14, MAX_MEMBERS = 4, MAX_SIZE = 1024 };

typedef struct Platform {
    const char *triple, *emulator, *gcc_options;
    u32 long_double_bits;
    bool has_half;
} Platform;

static const Platform platforms[] = {
    {"x86_64-linux-gnu", "", "", 80, true},
    {"aarch64-linux-gnu", "qemu-aarch64", "", 128, true},
    {"riscv64-linux-gnu", "qemu-riscv64", "", 128, false},
    {"s390x-linux-gnu", "qemu-s390x", "-march=z13", 128, false},
};

typedef struct CType {
    cg_type *type;
    const char *name;
    bool is_unsigned;
} CType;

typedef struct Value {
    CType c;
    u32 number;
    bool by_pointer; /* on our side */
} Value;

typedef struct Prototype {
    Value result, params[MAX_PARAMS];
    u32 count, fixed;
    bool is_variadic;
} Prototype;

typedef struct Generator {
    const Platform *platform;
    cg_module *module;
    u64 random;
    Buffer source, table;
    u32 type_count, value_count;
    u32 float_share; /* in 8; it varies, so that each bank of registers runs out in some signature */
    Prototype prototypes[SIGNATURES];
} Generator;

static u32 below(Generator *g, u32 limit) { return (u32)(test_random(&g->random) >> 32) % limit; }

static CType random_float(Generator *g) {
    cg_module *m = g->module;
    switch (below(g, 16)) {
    case 0: return (CType){cg_type_float(m, g->platform->long_double_bits), "long double", false};
    case 1: return (CType){cg_type_float(m, 128), "_Float128", false};
    case 2: return g->platform->has_half ? (CType){cg_type_float(m, 16), "_Float16", false} : random_float(g);
    case 3:
        if (below(g, 2)) return (CType){cg_type_vector(m, cg_type_float(m, 32), 4), "Floats", false};
        return (CType){cg_type_vector(m, cg_type_int(m, 16), 4), "Shorts", false};
    default: break;
    }
    return below(g, 2) ? (CType){cg_type_float(m, 32), "float", false} : (CType){cg_type_float(m, 64), "double", false};
}

static CType random_scalar(Generator *g) {
    static const char *const names[] = {"char", "short", "int", "long", "__int128"};
    if (below(g, 8) < g->float_share) return random_float(g);
    u32 choice = below(g, 11);
    if (choice == 9) return (CType){cg_type_int(g->module, 1), "_Bool", true};
    if (choice == 10) return (CType){cg_type_pointer(g->module, 0), "Pointer", false};
    bool is_unsigned = below(g, 2);
    return (CType){cg_type_int(g->module, 8U << choice / 2),
                   test_format("%s %s", is_unsigned ? "unsigned" : "signed", names[choice / 2]), is_unsigned};
}

static CType random_aggregate(Generator *g, u32 depth) {
    cg_type *members[MAX_MEMBERS];
    u32 count = below(g, 30) ? 1 + below(g, 1 + below(g, MAX_MEMBERS)) : 0;
    bool is_union = count && !below(g, 5), is_packed = !is_union && !below(g, 10), is_uniform = !below(g, 5);
    const char *fields = "";
    CType member = {0};
    for (u32 i = 0; i < count; i++) {
        if (!i || !is_uniform) member = depth && !below(g, 4) ? random_aggregate(g, depth - 1) : random_scalar(g);
        is_packed &= cg_type_alignment(member.type) < 16;
        u32 length = below(g, 6) || cg_type_size(member.type) > 16 ? 0 : 1 + below(g, 3);
        members[i] = length ? cg_type_array(g->module, member.type, length) : member.type;
        fields = test_format("%s %s m%u%s;", fields, member.name, i, length ? test_format("[%u]", length) : "");
    }
    const char *name = test_format("T%u", g->type_count++);
    buffer_printf(&g->source, "typedef %s%s {%s } %s;\n", is_union ? "union" : "struct",
                  is_packed ? " __attribute__((packed))" : "", fields, name);
    return (CType){(is_union    ? cg_type_union
                    : is_packed ? cg_type_packed_struct
                                : cg_type_struct)(g->module, members, count),
                   name, false};
}

static void mark_leaves(cg_type *type, u8 *bytes, u8 *mask) {
    cg_type_kind kind = cg_type_kind_of(type);
    u64 size = cg_type_size(type);
    if (cg_type_union_member(type, 0)) {
        for (u32 i = 0; cg_type_union_member(type, i); i++) mark_leaves(cg_type_union_member(type, i), bytes, mask);
    } else if (kind == CG_TYPE_KIND_STRUCT || kind == CG_TYPE_KIND_ARRAY) {
        for (u32 i = 0; i < cg_type_count(type); i++) {
            cg_type *member = kind == CG_TYPE_KIND_STRUCT ? cg_type_field(type, i) : cg_type_element(type);
            u64 offset = kind == CG_TYPE_KIND_STRUCT ? cg_type_field_offset(type, i) : i * cg_type_size(member);
            mark_leaves(member, bytes + offset, mask + offset);
        }
    } else {
        memset(mask, 0xff, cg_type_bits(type) == 80 ? 10 : size);
        if (cg_type_bits(type) == 1) *bytes &= 1;
    }
}

static void print_bytes(Buffer *out, const u8 *bytes, u64 size) {
    buffer_byte(out, '"');
    for (u64 i = 0; i < size; i++) buffer_printf(out, "\\x%x", bytes[i]);
    buffer_byte(out, '"');
}

static Value random_value(Generator *g) {
    Value value = {.c = below(g, 2) ? random_aggregate(g, 2) : random_scalar(g), .number = g->value_count++};
    value.by_pointer = cg_type_kind_of(value.c.type) == CG_TYPE_KIND_STRUCT && !below(g, 3);
    u8 bytes[MAX_SIZE] = {0}, mask[MAX_SIZE] = {0};
    u64 size = cg_type_size(value.c.type);
    EXPECT(size <= MAX_SIZE, "a type is too large");
    for (u64 i = 0; i < size; i++) bytes[i] = (u8)below(g, 256);
    if (cg_type_kind_of(value.c.type) == CG_TYPE_KIND_FLOAT)
        bytes[0] = bytes[size - 1] = 0x41; /* no NaN, in either order */
    mark_leaves(value.c.type, bytes, mask);
    buffer_printf(&g->source, "_Static_assert(sizeof(%s) == %u, \"\");\nunion { char b[%u]; %s v; } v%u = {",
                  value.c.name, (u32)size, (u32)size + 1, value.c.name, value.number);
    print_bytes(&g->source, bytes, size);
    buffer_text(&g->source, "};\n");
    buffer_printf(&g->table, "{v%u.b, %u, ", value.number, (u32)size);
    print_bytes(&g->table, mask, size);
    buffer_text(&g->table, "},\n");
    return value;
}

static bool is_narrow(const Value *value) {
    return cg_type_kind_of(value->c.type) == CG_TYPE_KIND_INT && cg_type_bits(value->c.type) < 64;
}

/* Using a narrow integer as a long shows whether it was extended as GCC assumes. */
static void print_check(Buffer *out, const Value *value, const char *received) {
    buffer_printf(out, "  { %s x = %s; ", value->c.name, received);
    if (is_narrow(value)) buffer_printf(out, "check_long(%u, x, v%u.v); ", value->number, value->number);
    buffer_printf(out, "%s copy = x; check(%u, &copy); }\n", value->c.name, value->number);
}

static const char *promoted_name(const Value *value) {
    return is_narrow(value) ? "int" : strcmp(value->c.name, "float") == 0 ? "double" : value->c.name;
}

static void print_functions(Generator *g, u32 k) {
    const Prototype *p = &g->prototypes[k];
    Buffer *out = &g->source;
    const char *params = "", *arguments = "", *result = p->result.c.name;
    for (u32 i = 0; i < p->count; i++) {
        if (i < p->fixed) params = test_format("%s%s%s a%u", params, i ? ", " : "", p->params[i].c.name, i);
        arguments = test_format("%s%sv%u.v", arguments, i ? ", " : "", p->params[i].number);
    }
    params = p->is_variadic ? test_format("%s, ...", params) : p->count ? params : "void";
    buffer_printf(out, "%s theirs%u(%s) {\n", result, k, params);
    if (p->is_variadic) buffer_printf(out, "  va_list list; va_start(list, a%u);\n", p->fixed - 1);
    for (u32 i = 0; i < p->count; i++)
        print_check(out, &p->params[i],
                    i < p->fixed ? test_format("a%u", i)
                                 : test_format("va_arg(list, %s)", promoted_name(&p->params[i])));
    buffer_printf(out, "  return v%u.v;\n}\nvoid call%u(%s (*f)(%s)) {\n", p->result.number, k, result, params);
    print_check(out, &p->result, test_format("f(%s)", arguments));
    buffer_text(out, "}\n");
}

static void random_prototype(Generator *g, Prototype *p) {
    g->float_share = below(g, 9);
    p->result = random_value(g);
    p->count = below(g, MAX_PARAMS + 1);
    p->is_variadic = p->count && !below(g, 3);
    p->fixed = p->is_variadic ? 1 + below(g, 1 + below(g, p->count)) : p->count;
    for (u32 i = 0; i < p->count; i++) p->params[i] = random_value(g);
}

static const char preamble[] =
    "#include <stdarg.h>\n#include <stdio.h>\n"
    "typedef void *Pointer;\n"
    "typedef float Floats __attribute__((vector_size(16)));\n"
    "typedef short Shorts __attribute__((vector_size(8)));\n"
    "extern const struct Value { const char *bytes; int size; const char *mask; } values[];\n"
    "int checks, faults;\n"
    "static void fault(int number) { faults++; printf(\"v%d is wrong\\n\", number); fflush(stdout); }\n"
    "__attribute__((noipa)) void check_long(int number, long a, long b) { if (a != b) fault(number); }\n"
    "__attribute__((noipa)) void check(int number, const void *got) {\n"
    "  int difference = 0;\n"
    "  for (int i = 0; i < values[number].size; i++)\n"
    "    difference |= (((const char *)got)[i] ^ values[number].bytes[i]) & values[number].mask[i];\n"
    "  checks++;\n"
    "  if (difference) fault(number);\n"
    "}\n";

/* Writes theirs.c. */
static Generator *generate(const Platform *platform, u64 seed) {
    const char *chosen = getenv("C_SIGNATURE_SEED");
    Generator *g = arena_new(test_arena(), Generator);
    *g = (Generator){.platform = platform,
                     .module = cg_module_new("signatures"),
                     .random = chosen ? strtoull(chosen, NULL, 10) : seed};
    g->source = g->table = buffer_make(test_arena());
    cg_module_set_target(g->module, platform->triple);
    buffer_text(&g->source, preamble);
    for (u32 k = 0; k < SIGNATURES; k++) {
        random_prototype(g, &g->prototypes[k]);
        print_functions(g, k);
    }
    buffer_printf(&g->source, "const struct Value values[] = {\n%s};\n", buffer_as_str(&g->table).data);
    write_temp("theirs.c", buffer_as_str(&g->source));
    EXPECT_NO_ERROR(g->module);
    return g;
}

/* With the first `count` parameters. */
static cg_signature *signature_of(Generator *g, const Prototype *p, u32 count, bool allows_pointers) {
    cg_type *pointer = cg_type_pointer(g->module, 0), *types[MAX_PARAMS + 1] = {pointer};
    u32 first = allows_pointers && p->result.by_pointer;
    for (u32 i = 0; i < count; i++)
        types[first + i] = allows_pointers && p->params[i].by_pointer ? pointer : p->params[i].c.type;
    cg_signature *signature =
        cg_signature_new(g->module, first ? cg_type_void(g->module) : p->result.c.type, types, first + count);
    signature = cg_signature_with_c_types(signature);
    for (i32 i = CG_RESULT; i < (i32)count; i++) {
        const Value *value = i == CG_RESULT ? &p->result : &p->params[i];
        if (value->c.is_unsigned)
            signature =
                cg_signature_with_attributes(signature, i == CG_RESULT ? i : (i32)first + i, CG_PARAM_ZEXT, NULL, 0);
        if (allows_pointers && value->by_pointer)
            signature = cg_signature_with_attributes(signature, (i32)first + i,
                                                     i == CG_RESULT ? CG_PARAM_SRET : CG_PARAM_BYVAL, value->c.type, 0);
    }
    return p->is_variadic ? cg_signature_with_varargs(signature, first + p->fixed) : signature;
}

static cg_value *address_of(Generator *g, cg_builder *b, const Value *value) {
    const char *name = test_format("v%u", value->number);
    cg_symbol *known = cg_module_find_symbol(g->module, name);
    return cg_build_address(b, known ? known : cg_global_new(g->module, name, value->c.type));
}

static void build_check(Generator *g, cg_builder *b, const Value *value, cg_value *received, bool is_pointer) {
    cg_value *place = is_pointer ? received : cg_build_slot(b, value->c.type);
    if (!is_pointer) cg_build_store(b, place, received);
    cg_value *arguments[] = {cg_const_int(b, cg_type_int(g->module, 32), value->number), place};
    cg_build_call(b, cg_module_find_symbol(g->module, "check"), arguments, 2);
}

static void build_callee(Generator *g, u32 k) {
    const Prototype *p = &g->prototypes[k];
    cg_module *m = g->module;
    cg_builder *b =
        cg_function_define(cg_function_new(m, test_format("ours%u", k), signature_of(g, p, p->fixed, true)));
    cg_value *list = cg_build_slot(b, cg_type_va_list(m)), *result = address_of(g, b, &p->result);
    if (p->is_variadic) cg_build_unary(b, CG_OP_VA_START, list);
    for (u32 i = 0; i < p->count; i++) {
        const Value *value = &p->params[i];
        cg_value *received =
            i < p->fixed ? cg_builder_param(b, p->result.by_pointer + i) : cg_build_va_arg(b, list, value->c.type);
        build_check(g, b, value, received, i < p->fixed && value->by_pointer);
    }
    cg_value *size = cg_const_int(b, cg_type_int(m, 64), (i64)cg_type_size(p->result.c.type));
    if (p->result.by_pointer) cg_build_ternary(b, CG_OP_MEMCPY, cg_builder_param(b, 0), result, size);
    cg_build_return(b, p->result.by_pointer ? NULL : cg_build_load(b, p->result.c.type, result));
}

/* Ends the block with the call, and goes on in one that has a phi. Nothing throws. */
static void invoke(cg_module *m, cg_builder *b, cg_value *call) {
    cg_block *from = cg_builder_block(b), *normal = cg_block_new(b), *pad = cg_block_new(b);
    cg_build_invoke(b, call, normal, pad);
    cg_builder_move_to(b, pad);
    cg_build_landing_pad(b, NULL, 0, true);
    cg_build_call(b, cg_module_find_symbol(m, "abort"), NULL, 0);
    cg_build_unreachable(b);
    cg_builder_move_to(b, normal);
    cg_phi_add_incoming(cg_build_phi(b, cg_type_int(m, 8)), cg_const_zero(b, cg_type_int(m, 8)), from);
}

static void build_caller(Generator *g, u32 k) {
    const Prototype *p = &g->prototypes[k];
    cg_module *m = g->module;
    cg_symbol *theirs = cg_function_new(m, test_format("theirs%u", k), signature_of(g, p, p->fixed, true));
    cg_builder *b = define(m, test_format("call_theirs%u", k), cg_type_void(m), NULL, 0);
    cg_value *place = cg_build_slot(b, p->result.c.type), *arguments[MAX_PARAMS + 1] = {place};
    u32 first = p->result.by_pointer;
    for (u32 i = 0; i < p->count; i++) {
        cg_value *address = address_of(g, b, &p->params[i]);
        arguments[first + i] = p->params[i].by_pointer ? address : cg_build_load(b, p->params[i].c.type, address);
    }
    cg_value *result = p->is_variadic ? cg_build_indirect_call(b, signature_of(g, p, p->count, true),
                                                               cg_build_address(b, theirs), arguments, first + p->count)
                                      : cg_build_call(b, theirs, arguments, first + p->count);
    if (k % 4 == 0) {
        cg_function_set_personality(cg_module_find_symbol(m, test_format("call_theirs%u", k)),
                                    cg_module_find_symbol(m, "abort"));
        invoke(m, b, result);
    }
    build_check(g, b, &p->result, first ? place : result, first);
    cg_build_return(b, NULL);
}

static const char gcc_options[] = "-O1 -fPIC -w -Wno-psabi -fno-strict-aliasing";

TEST_EACH(built_code_and_gcc_call_each_other, COUNT_OF(platforms)) {
    const Platform *platform = &platforms[row];
    Generator *g = generate(platform, (u64)row + 1);
    cg_module *m = g->module;
    cg_type *check_params[] = {cg_type_int(m, 32), cg_type_pointer(m, 0)};
    cg_function_new(m, "check", cg_signature_with_c_types(cg_signature_new(m, cg_type_void(m), check_params, 2)));
    cg_function_new(m, "abort", cg_signature_new(m, cg_type_void(m), NULL, 0));
    Buffer main = buffer_make(test_arena());
    buffer_text(&main, "extern int checks, faults;\nint main() {\n");
    for (u32 k = 0; k < SIGNATURES; k++) {
        build_callee(g, k);
        build_caller(g, k);
        buffer_printf(&main, "void ours%u(), call%u(), call_theirs%u(); call%u(ours%u); call_theirs%u();\n", k, k, k, k,
                      k, k);
    }
    buffer_printf(&main, "return faults || checks != %u;\n}\n", 2 * g->value_count);
    write_temp("main.c", buffer_as_str(&main));
    run_ok("%s-gcc %s %s -c theirs.c main.c", platform->triple, gcc_options, platform->gcc_options);
    for (u32 level = 0; level <= 2; level += 2) {
        size_t size;
        cg_module_set_level(m, level);
        const char *object = cg_module_emit_object(m, &size);
        EXPECT_NO_ERROR(m);
        write_temp("ours.o", (Str){object, size});
        run_ok("%s-gcc main.o theirs.o ours.o -static -o program && timeout 60 %s ./program >&2", platform->triple,
               platform->emulator);
    }
    cg_module_free(m);
}

typedef struct Handling {
    const Prototype *prototype;
    void *library;
    void (*check)(u32 number, const void *got);
} Handling;

static void *numbered(void *library, const char *prefix, u32 number) {
    return dlsym(library, test_format("%s%u", prefix, number));
}

static void handle(void *user, const void *const *arguments, void *result) {
    const Handling *handling = user;
    const Prototype *p = handling->prototype;
    for (u32 i = 0; i < p->count; i++) handling->check(p->params[i].number, arguments[i]);
    memcpy(result, numbered(handling->library, "v", p->result.number), cg_type_size(p->result.c.type));
}

TEST(dynamic_calls_and_gcc_call_each_other) {
    Generator *g = generate(&platforms[0], 0);
    run_ok("gcc %s -shared theirs.c -o theirs.so", gcc_options);
    void *library = dlopen(temp_path("theirs.so"), RTLD_NOW);
    ck_assert_ptr_nonnull(library);
    cg_jit *jit = cg_jit_new();
    u32 checks = 0;
    for (u32 k = 0; k < SIGNATURES; k++) {
        const Prototype *p = &g->prototypes[k];
        Handling handling = {p, library, (void (*)(u32, const void *))dlsym(library, "check")};
        cg_signature *signature = signature_of(g, p, p->count, false);
        cg_caller *caller = cg_caller_new(jit, signature);
        cg_callback *callback = p->is_variadic ? NULL : cg_callback_new(jit, signature, handle, &handling);
        EXPECT_NO_ERROR(g->module);
        const void *arguments[MAX_PARAMS];
        _Alignas(16) u8 result[MAX_SIZE];
        for (u32 i = 0; i < p->count; i++) arguments[i] = numbered(library, "v", p->params[i].number);
        ck_assert_int_eq(cg_caller_call(caller, numbered(library, "theirs", k), arguments, p->count, result), CG_OK);
        handling.check(p->result.number, result);
        if (callback) ((void (*)(void *))numbered(library, "call", k))(cg_callback_address(callback));
        checks += (p->count + 1) * (callback ? 2 : 1);
        cg_caller_free(caller);
        cg_callback_free(callback);
    }
    ck_assert_int_eq(*(int *)dlsym(library, "faults"), 0);
    ck_assert_int_eq(*(int *)dlsym(library, "checks"), checks);
    cg_jit_free(jit);
    cg_module_free(g->module);
}

static cg_signature *c_signature(cg_module *m, cg_type *result, cg_type *param) {
    return cg_signature_with_c_types(cg_signature_new(m, result, &param, 1));
}

TEST_EACH(what_c_lacks_is_refused, 3) {
    static const char *const causes[] = {"i24 cannot be passed", "an array goes in a struct",
                                         "depends on the CPU's features"};
    cg_module *m = cg_module_new("refused");
    cg_type *odd = cg_type_int(m, 24), *word = cg_type_int(m, 32);
    cg_type *types[] = {cg_type_struct(m, &odd, 1), cg_type_array(m, word, 2), cg_type_vector(m, word, 8)};
    ck_assert_ptr_null(cg_function_new(m, "f", c_signature(m, word, types[row])));
    ck_assert_int_eq(cg_module_status(m), CG_ERROR_UNSUPPORTED);
    EXPECT_CONTAINS(cg_module_error(m), causes[row]);
    cg_module_free(m);
}

typedef struct Triple {
    i64 parts[3];
} Triple;

static Triple triple_of(i64 x) { return (Triple){{x, 2 * x, 3 * x}}; }

TEST(a_pure_function_still_writes_its_result) {
    cg_module *m = cg_module_new("pure");
    cg_type *wide = cg_type_int(m, 64), *triple = cg_type_struct(m, (cg_type *[]){wide, wide, wide}, 3);
    cg_symbol *pure = cg_function_new(m, "triple_of", c_signature(m, triple, wide));
    u32 attributes = CG_FUNCTION_NO_READ | CG_FUNCTION_NO_WRITE | CG_FUNCTION_WILL_RETURN | CG_FUNCTION_NO_UNWIND;
    cg_function_set_attributes(pure, attributes);
    ck_assert(cg_signature_lowered(cg_function_declared_signature(pure)) == cg_function_signature(pure));
    cg_builder *b = define(m, "f", wide, wide, 1);
    cg_value *x = cg_builder_param(b, 0), *result = cg_build_call(b, pure, &x, 1);
    cg_call_set_attributes(result, attributes);
    cg_build_return(b, cg_build_extract(b, result, 2));
    cg_jit *jit = cg_jit_new();
    cg_jit_bind(jit, "triple_of", (void *)triple_of);
    i64 (*f)(i64) = (i64 (*)(i64))cg_code_find(cg_jit_add(jit, m), "f");
    EXPECT_NO_ERROR(m);
    ck_assert_int_eq(f(5), 15);
    cg_module_free(m);
    cg_jit_free(jit);
}
