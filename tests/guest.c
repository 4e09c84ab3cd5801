/* The parts of the JIT that depend on the machine, through the public API. It needs no test library, so that it also
 * runs in a cross build, under an emulator: see `tools/dev cross`. */
#include <codegen/codegen.h>
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#define EXPECT(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))

static cg_jit *jit;
static uint32_t level;

static void fail(int line, const char *cause) {
    (void)fprintf(stderr, "%s:%d: at level %u: %s\n", __FILE__, line, level, cause);
    exit(EXIT_FAILURE);
}

static cg_module *parsed(const char *text) {
    cg_module *module = cg_module_new("guest.ll");
    cg_module_set_level(module, level);
    cg_module_parse(module, text, strlen(text));
    return module;
}

static void finish(cg_module *module) {
    if (cg_module_error(module)) fail(__LINE__, cg_module_error(module));
    cg_module_free(module);
}

static cg_code *load(const char *text) {
    cg_module *module = parsed(text);
    cg_code *code = cg_jit_add(jit, module);
    finish(module);
    return code;
}

static long call(cg_code *code, const char *name) { return ((long (*)(void))cg_code_find(code, name))(); }

/* Lazy entries. */

typedef struct Triple {
    long parts[3];
} Triple;
typedef float Floats __attribute__((vector_size(16)));

#define FIVE(type, n) type n##0, type n##1, type n##2, type n##3, type n##4
#define WEIGH(n) (n##0 + 2 * n##1 + 3 * n##2 + 5 * n##3 + 7 * n##4)
typedef Triple Mixer(FIVE(long, a), FIVE(double, b), Floats v, FIVE(long, c), FIVE(double, d), ...);

static Triple mix(FIVE(long, a), FIVE(double, b), Floats v, FIVE(long, c), FIVE(double, d), ...) {
    va_list list;
    va_start(list, d4);
    double extra = va_arg(list, double) + v[0] + 2 * v[3];
    va_end(list);
    return (Triple){{WEIGH(a) + 11 * WEIGH(c), (long)(WEIGH(b) + 11 * WEIGH(d)), (long)extra}};
}

static Triple call_mixer(Mixer *mixer, long n) {
    double x = (double)n;
    return mixer(n, n + 1, n + 2, n + 3, n + 4, x, 2 * x, 3 * x, 4 * x, 5 * x, (Floats){(float)x, 2, 3, 4}, 6 * n,
                 7 * n, 8 * n, 9 * n, 10 * n, x + 5, x + 6, x + 7, x + 8, x + 9, x + 10);
}

static void *clobber_and_give(void *target, const char *name) {
    Mixer *volatile mixer = mix;
    call_mixer(mixer, (long)strlen(name) + 1000);
    errno = ERANGE;
    return target;
}

static void a_first_call_keeps_every_argument(void) {
    cg_entry *entry = cg_entry_new_lazy(jit, NULL, clobber_and_give, (void *)mix, (void *)abort);
    for (long n = 1; n <= 2; n++) {
        errno = 0;
        Triple got = call_mixer((Mixer *)cg_entry_address(entry), n), expected = call_mixer(mix, n);
        EXPECT(memcmp(&got, &expected, sizeof got) == 0 && !errno);
    }
}

static void *compile_text(void *text, const char *name) { return cg_code_find(load(text), name); }

#if defined(__aarch64__)
static bool has_scalable_vectors(void) { return getauxval(AT_HWCAP) & HWCAP_SVE; }
#elif defined(__riscv)
static bool has_scalable_vectors(void) { return getauxval(AT_HWCAP) >> ('V' - 'A') & 1; }
#else
static bool has_scalable_vectors(void) { return false; }
#endif

static void *compile_and_clobber_vectors(void *text, const char *name) {
    void *target = compile_text(text, name);
    cg_jit_bind(jit, "chosen", target);
    call(load("declare i64 @chosen(<vscale x 2 x i64>, <vscale x 2 x i1>)\n"
              "define i64 @f() {\n"
              "  %r = call i64 @chosen(<vscale x 2 x i64> zeroinitializer, <vscale x 2 x i1> zeroinitializer)\n"
              "  ret i64 %r\n}"),
         "f");
    return target;
}

static void a_first_call_keeps_scalable_vectors(void) {
    static char callee[] =
        "define i64 @choose(<vscale x 2 x i64> %v, <vscale x 2 x i1> %m) {\n"
        "  %s = select <vscale x 2 x i1> %m, <vscale x 2 x i64> %v, <vscale x 2 x i64> splat (i64 0)\n"
        "  %sum = call i64 @llvm.vector.reduce.add(<vscale x 2 x i64> %s)\n"
        "  %n = call i64 @llvm.vscale.i64()\n"
        "  %r = udiv i64 %sum, %n\n"
        "  ret i64 %r\n}";
    if (!has_scalable_vectors()) return;
    cg_entry_new_lazy(jit, "choose", compile_and_clobber_vectors, callee, (void *)abort);
    cg_code *code =
        load("declare i64 @choose(<vscale x 2 x i64>, <vscale x 2 x i1>)\n"
             "define i64 @f() {\n"
             "  %r = call i64 @choose(<vscale x 2 x i64> splat (i64 21), <vscale x 2 x i1> splat (i1 true))\n"
             "  ret i64 %r\n}");
    EXPECT(call(code, "f") == 42);
}

#define PARITY(name, other, at_zero)                                                                                   \
    "declare i64 @" other "(i64)\n"                                                                                    \
    "define i64 @" name "(i64 %n) {\n"                                                                                 \
    "  %is_zero = icmp eq i64 %n, 0\n"                                                                                 \
    "  br i1 %is_zero, label %done, label %more\n"                                                                     \
    "done: ret i64 " at_zero "\n"                                                                                      \
    "more: %less = sub i64 %n, 1\n"                                                                                    \
    "  %r = call i64 @" other "(i64 %less)\n"                                                                          \
    "  ret i64 %r\n}"

static void lazy_modules_call_each_other(void) {
    static char even[] = PARITY("even", "odd", "1"), odd[] = PARITY("odd", "even", "0");
    cg_entry *first = cg_entry_new_lazy(jit, "even", compile_text, even, (void *)abort);
    cg_entry *second = cg_entry_new_lazy(jit, "odd", compile_text, odd, (void *)abort);
    long (*is_even)(long) = (long (*)(long))cg_entry_address(first);
    EXPECT(is_even(0) == 1 && cg_entry_target(first) && !cg_entry_target(second));
    EXPECT(is_even(101) == 0 && is_even(100) == 1 && cg_entry_target(second));
}

/* Linking. */

static long host_variable = 40;
static long host_function(long x) { return x + 2; }

static bool is_far(const void *a, const void *b) { return labs((long)((uintptr_t)a - (uintptr_t)b)) > 1L << 32; }

static void the_hosts_symbols_may_be_far(void) {
    cg_jit_bind(jit, "variable", &host_variable);
    cg_jit_bind(jit, "function", (void *)host_function);
    cg_code *code = load("@variable = external dso_local global i64\n"
                         "declare hidden i64 @function(i64)\n"
                         "define i64 @f() {\n"
                         "  %x = load i64, ptr @variable\n"
                         "  %r = tail call i64 @function(i64 %x)\n"
                         "  ret i64 %r\n}");
    EXPECT(is_far(cg_code_find(code, "f"), &host_variable));
    EXPECT(call(code, "f") == 42);
}

static void *count_twice(void *code) {
    EXPECT(call(code, "count") == 6);
    EXPECT(call(code, "count") == 7 && *(long *)cg_jit_find(jit, "counter") == 7);
    return NULL;
}

static void each_thread_has_its_own_variable(void) {
    load("@counter = thread_local(localexec) global i64 5");
    cg_code *code = load("@counter = external thread_local(initialexec) global i64\n"
                         "define i64 @count() {\n"
                         "  %p = call ptr @llvm.threadlocal.address(ptr @counter)\n"
                         "  %old = load i64, ptr %p\n"
                         "  %new = add i64 %old, 1\n"
                         "  store i64 %new, ptr %p\n"
                         "  ret i64 %new\n}");
    count_twice(code);
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, count_twice, code) == 0 && pthread_join(thread, NULL) == 0);
}

static void runtime_routines_need_no_help(void) {
    cg_code *code = load("@wide = global i128 1180591620717411303424\n" /* 2^70 */
                         "@divisor = global i128 147573952589676412928\n"
                         "@short = global half 1.5\n"
                         "define i64 @f() {\n"
                         "  %a = load i128, ptr @wide\n"
                         "  %b = load i128, ptr @divisor\n"
                         "  %eight = sdiv i128 %a, %b\n"
                         "  %h = load half, ptr @short\n"
                         "  %three = fadd half %h, %h\n"
                         "  %x = fpext half %three to fp128\n"
                         "  %y = sitofp i128 %eight to fp128\n"
                         "  %product = fmul fp128 %x, %y\n"
                         "  %narrow = fptrunc fp128 %product to half\n"
                         "  %r = fptosi half %narrow to i64\n"
                         "  ret i64 %r\n}");
    EXPECT(call(code, "f") == 24);
}

static int farewells;
static void farewell(void) { farewells++; }

static void saved_code_runs_its_constructor_and_exit_handler(void) {
    cg_module *module = parsed(
        "@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @start, ptr null}]\n"
        "declare i32 @atexit(ptr)\n"
        "declare void @farewell()\n"
        "define internal void @start() {\n"
        "  %r = call i32 @atexit(ptr @farewell)\n"
        "  ret void\n}");
    size_t size;
    const void *bytes = cg_module_emit_saved_code(module, &size);
    cg_jit_bind(jit, "farewell", (void *)farewell);
    farewells = 0;
    cg_code *code = cg_jit_add_saved_code(jit, module, bytes, size);
    finish(module);
    EXPECT(!farewells);
    cg_code_free(code);
    EXPECT(farewells == 1);
}

/* Dynamic calls. */

typedef struct Reading {
    float value;
    int count;
} Reading;

static void scale(void *user, const void *const *arguments, void *result) {
    const Reading *reading = arguments[0];
    signed char factor = *(const signed char *)arguments[1];
    *(Reading *)result = (Reading){reading->value * (float)factor, reading->count + *(int *)user};
}

static void structs_cross_dynamic_calls(void) {
    cg_module *m = cg_module_new("dynamic");
    cg_type *reading = cg_type_struct(m, (cg_type *[]){cg_type_float(m, 32), cg_type_int(m, 32)}, 2);
    cg_signature *signature =
        cg_signature_with_c_types(cg_signature_new(m, reading, (cg_type *[]){reading, cg_type_int(m, 8)}, 2));
    int step = 1;
    cg_callback *callback = cg_callback_new(jit, signature, scale, &step);
    cg_caller *caller = cg_caller_new(jit, signature);
    finish(m);
    Reading once = ((Reading (*)(Reading, signed char))cg_callback_address(callback))((Reading){1.5F, 7}, -2), twice;
    signed char factor = -3;
    EXPECT(cg_caller_call(caller, cg_callback_address(callback), (const void *[]){&once, &factor}, 2, &twice) == CG_OK);
    EXPECT(twice.value == 9 && twice.count == 9);
    cg_caller_free(caller);
    cg_callback_free(callback);
}

int main(void) {
    /* An emulator puts mappings just after the program, so this keeps them away. */
    EXPECT(mmap(NULL, (size_t)5 << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != MAP_FAILED);
    for (level = 0; level <= 2; level += 2) {
        jit = cg_jit_new();
        a_first_call_keeps_every_argument();
        a_first_call_keeps_scalable_vectors();
        lazy_modules_call_each_other();
        the_hosts_symbols_may_be_far();
        each_thread_has_its_own_variable();
        runtime_routines_need_no_help();
        saved_code_runs_its_constructor_and_exit_handler();
        structs_cross_dynamic_calls();
        cg_jit_free(jit);
    }
}
