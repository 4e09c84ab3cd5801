#include "support/lowered.h"

#include "analysis/verify.h"
#include "interp/interp.h"
#include "interp/real.h"
#include "ir/clone.h"
#include "lower/lower.h"
#include "support/api.h"
#include "text/print.h"
#include "text/read.h"

#include <stdlib.h>

enum { SLOT = 256, PARAMS = 3, POISON_BYTE = 0xa7 };

typedef struct Memory {
    _Alignas(64) u8 in[PARAMS * SLOT];
    _Alignas(64) u8 out[2 * SLOT];
} Memory;

typedef struct Side {
    Env env;
    Module module;
    Arena arena;
    Interp *interp;
    Memory memory;
} Side;

/* The names of the two functions end in `suffix`. */
static const char *text_with_suffix(Subject s, const char *suffix) {
    return test_format(
        "define %s @op%s(%s %%a, %s %%b, %s %%c, ptr %%m) noinline {\n%s\nret %s %%r\n}\n"
        "define void @run%s(ptr %%in, ptr %%out) {\n%%pb = getelementptr i8, ptr %%in, i64 256\n"
        "%%pc = getelementptr i8, ptr %%in, i64 512\n%%m = getelementptr i8, ptr %%out, i64 256\n"
        "%%a = load %s, ptr %%in, align 1\n%%b = load %s, ptr %%pb, align 16\n%%c = load %s, ptr %%pc, align 16\n"
        "%%r = call %s @op%s(%s %%a, %s %%b, %s %%c, ptr %%m)\nstore %s %%r, ptr %%out, align 4\nret void\n}\n",
        s.result, suffix, s.a, s.b, s.c, s.body, s.result, suffix, s.a, s.b, s.c, s.result, suffix, s.a, s.b, s.c,
        s.result);
}

static const char *text_of(Subject subject) { return text_with_suffix(subject, ""); }

static Layout layout_of(void *target, Str triple, Place place) {
    (void)triple, (void)place;
    return ((const Target *)target)->layout;
}

typedef struct Preparation {
    Side *side;
    const Target *target;
    const char *text;
    bool legalizes;
} Preparation;

static void expect_only_legal(const Job *job) {
    const Function *fn = job->fn;
    ir_each_block (block, fn) {
        ir_each_inst (ref, fn, block) {
            const Inst *inst = ir_inst(fn, ref);
            const TypeInfo *info = ir_info(fn, inst->type);
            if (inst->op >= OP_CALL || inst->op == OP_EXTRACT) continue;
            EXPECT(info->kind != KIND_INT || inst->type <= TYPE_I64, "an odd integer is left");
            EXPECT(!type_is_aggregate(info) && (info->kind != KIND_VECTOR || is_power_of_two(info->count)),
                   "an odd type is left");
            if (inst->op != OP_PHI && job->target->legality.action(job->cpu, fn, inst) != ACTION_LEGAL)
                ir_fail(fn->module, STATUS_INTERNAL, 0, "an illegal '%s' is left", op_name(inst->op));
        }
    }
}

static void legalize_module(Module *module, const Target *target) {
    static const Options options = {.level = 2};
    Job job;
    job_init(&job, module, target, &options);
    for (SymbolId id = 1; id < module->symbols.count; id++) {
        Symbol *symbol = ir_symbol(module, id);
        if (!symbol->body) continue;
        ir_function_compact(symbol->body, &job.scratch);
        job_enter(&job, symbol->body);
        legalize(&job);
        lower_switches(&job);
        ir_function_compact(job.fn, &job.scratch);
        symbol->signature = job.fn->signature;
        verify_function(job.fn, true, &job.scratch);
        expect_only_legal(&job);
    }
}

static void prepare(void *data) {
    Preparation *p = data;
    Side *side = p->side;
    ir_module_init(&side->module, &side->env, STR("test.ll"), p->target->layout);
    text_read_module(&side->module, str_from(p->text), layout_of, (void *)p->target);
    verify_module(&side->module, &side->arena);
    if (p->legalizes) legalize_module(&side->module, p->target);
    side->interp = interp_new(&side->arena, &side->module, &(InterpOptions){.vscale = SUBJECT_VSCALE});
}

static void open_side(Side *side, const Target *target, const char *text, bool legalizes) {
    env_init(&side->env, NULL);
    side->arena = arena_make(&side->env);
    EXPECT(env_protect(&side->env, prepare, &(Preparation){side, target, text, legalizes}), "%s: line %u: %s\n%s",
           target->name, side->env.failure.place.line, side->env.failure.message, text);
}

static void close_side(Side *side) {
    interp_free(side->interp);
    env_destroy(&side->env);
}

static const Function *op_of(const Side *side) {
    return ir_symbol(&side->module, ir_find_symbol(&side->module, STR("op")))->body;
}

static void interpret(void *data) {
    Side *side = data;
    u8 in[8], out[8];
    store_integer(in, (uintptr_t)side->memory.in, 8, side->module.types.layout.big_endian);
    store_integer(out, (uintptr_t)side->memory.out, 8, side->module.types.layout.big_endian);
    interp_call(side->interp, ir_find_symbol(&side->module, STR("run")), (const void *[]){in, out}, NULL);
}

static u32 below(u64 *random, u32 limit) { return (u32)(test_random(random) >> 32) % limit; }

static void pick_float(u64 *random, u32 bits, u64 *words) {
    static const i32 exponents[] = {0,   0,  -1, -1, -2, 3,  6,  -14, 14,  -25,  -126,
                                    126, 23, 30, 31, 52, 62, 63, 100, 150, -1074};
    Real x = {.negative = below(random, 3) == 0};
    x.exponent = exponents[below(random, COUNT_OF(exponents))];
    u32 kind = below(random, 16);
    x.kind = kind == 0 ? REAL_NAN : kind == 1 ? REAL_INFINITE : REAL_FINITE;
    x.significand[0] = kind < 8 ? below(random, 6) : test_random(random);
    if (kind >= 13) x.significand[0] = (x.significand[0] >> 52 << 52) + ((u64)below(random, 3) << 11); /* near a tie */
    if (kind >= 8) x.exponent -= 63;
    real_pack(x, words, bits);
}

/* `most` makes numbers small, as shift counts and lane numbers must be. */
static void pick_integer(u64 *random, u32 bits, u32 most, u64 *words) {
    u32 count = (bits + 63) / 64, length = below(random, 2) ? bits : 1 + below(random, bits);
    for (u32 i = 0; 64 * i < length; i++) {
        u32 kind = below(random, 8), width = MIN(length - 64 * i, 64U);
        u64 special = (kind & 1 ? (u64)1 << (width - 1) : 0) - below(random, 2);
        words[i] = (kind < 3 ? special : test_random(random)) & low_mask(width);
    }
    bool negative = below(random, 4) == 0;
    for (u32 i = 0; i < count; i++) words[i] = most ? (i ? 0 : below(random, most)) : negative ? ~words[i] : words[i];
}

static u32 lanes_of(const TypeInfo *info) { return (u32)info->count * (info->scalable ? SUBJECT_VSCALE : 1); }

static void pick_value(u64 *random, const Types *types, Type type, u8 *to) {
    const TypeInfo *info = type_info(types, type);
    if (type_is_aggregate(info) || (info->kind == KIND_VECTOR && info->bits % 8)) return;
    u32 size = (info->bits + 7) / 8, most = below(random, 3) ? 0 : below(random, 2) ? info->bits : 4;
    for (u32 lane = 0; lane < lanes_of(info); lane++, to += size) {
        u64 words[SLOT / 8] = {0};
        if (info->lane_kind == KIND_FLOAT) {
            pick_float(random, info->bits, words);
        } else {
            pick_integer(random, info->bits, most, words);
        }
        for (u32 i = 0; i < size; i++)
            to[types->layout.big_endian ? size - 1 - i : i] = (u8)(words[i / 8] >> i % 8 * 8);
    }
}

static Memory pick_memory(u64 *random, const Side *side) {
    Memory memory = {0};
    const Signature *signature = ir_signature(&side->module, op_of(side)->signature);
    for (u32 i = 0; i < sizeof memory.in; i++) memory.in[i] = (u8)below(random, 256);
    for (u32 i = 0; i < SLOT; i++) memory.out[SLOT + i] = (u8)below(random, 256);
    for (size_t i = 0; i < PARAMS; i++)
        pick_value(random, &side->module.types, signature->params[i].type, memory.in + i * SLOT);
    if (!below(random, 8) && signature->params[0].type == signature->params[1].type)
        memcpy(memory.in + SLOT, memory.in, SLOT);
    return memory;
}

static Real float_at(const Side *side, const u8 *at, u32 bits) {
    u64 words[2] = {0};
    for (u32 i = 0, size = bits / 8; i < size; i++)
        words[i / 8] |= (u64)at[side->module.types.layout.big_endian ? size - 1 - i : i] << i % 8 * 8;
    return real_unpack(words, bits);
}

/* Any NaN stands for another, and minnum and maxnum may give either zero. */
static bool floats_agree(const Side *side, const u8 *got, u32 at, const char *text) {
    const TypeInfo *info = ir_info(op_of(side), ir_signature(&side->module, op_of(side)->signature)->result.type);
    if (info->lane_kind != KIND_FLOAT || at >= lanes_of(info) * info->bits / 8) return false;
    at -= at % (info->bits / 8);
    Real x = float_at(side, side->memory.out + at, info->bits), y = float_at(side, got + at, info->bits);
    bool ignores_sign = strstr(text, "num(") || strstr(text, "atomicrmw fmin");
    return x.kind == REAL_NAN ? y.kind == REAL_NAN : ignores_sign && real_compare(x, y) == IF_EQUAL;
}

static const char *hex(const u8 *bytes) {
    Buffer text = buffer_make(test_arena());
    for (u32 i = 0; i < 32; i++) buffer_printf(&text, i % 4 ? "%02x" : " %02x", bytes[i]);
    return buffer_as_str(&text).data;
}

/* To the interpreter, a poison lane spoils the others that a short vector stores along with it. */
static bool is_near_poison(const u8 *bytes, u32 at) {
    return bytes[at] == POISON_BYTE || (at < SLOT && memchr(bytes + (at & ~7U), POISON_BYTE, 8));
}

static void expect_same(const Side *before, const u8 *got, const char *name, const char *text) {
    const u8 *in = before->memory.in, *wanted = before->memory.out;
    for (u32 at = 0; at < sizeof before->memory.out; at++)
        EXPECT(wanted[at] == got[at] || is_near_poison(wanted, at) || floats_agree(before, got, at, text),
               "%s: byte %u differs\n%.*sa     %s\nb     %s\nc     %s\nwanted%s\ngot   %s", name, at,
               (int)(strstr(text, "define void @run") - text), text, hex(in), hex(in + SLOT),
               hex(in + (size_t)2 * SLOT), hex(wanted + (at & ~31U)), hex(got + (at & ~31U)));
}

typedef void Runner(const u8 *in, u8 *out);

static bool is_defined_for_its_memory(Side *side) {
    if (env_protect(&side->env, interpret, side)) return true;
    EXPECT_CONTAINS(side->env.failure.message, "undefined behaviour");
    return false;
}

static u32 compare_sides(Side *before, Side *after, Runner *native, const char *name, const char *text, u32 runs) {
    u64 random = hash_str(str_from(text));
    u32 compared = 0;
    for (u32 run = 0; run < runs; run++) {
        after->memory = before->memory = pick_memory(&random, before);
        if (!is_defined_for_its_memory(before)) continue;
        if (native) {
            native(after->memory.in, after->memory.out);
        } else {
            EXPECT(env_protect(&after->env, interpret, after), "%s: %s\n%s", name, after->env.failure.message, text);
        }
        expect_same(before, after->memory.out, name, text);
        compared++;
    }
    return compared;
}

u32 check_on_machine(const Target *target, Subject subject, u32 runs) {
    Side before, after;
    const char *text = text_of(subject);
    open_side(&before, target, text, false);
    open_side(&after, target, text, true);
    u32 compared = compare_sides(&before, &after, NULL, target->name, text, runs);
    close_side(&before);
    close_side(&after);
    return compared;
}

u32 check_on_host(const char *cpu, Subject subject, u32 runs) {
    Side before, after;
    const char *text = text_of(subject);
    open_side(&before, target_of_host(), text, false);
    cg_module *module = parsed(text);
    cg_jit *jit = cg_jit_new();
    cg_module_set_level(module, 0);
    cg_module_set_cpu(module, cpu, "");
    Runner *run = (Runner *)cg_code_find(cg_jit_add(jit, module), "run");
    EXPECT(run, "%s: %s\n%s", cpu, cg_module_error(module), text);
    u32 compared = compare_sides(&before, &after, run, cpu, text, runs);
    cg_module_free(module);
    cg_jit_free(jit);
    close_side(&before);
    return compared;
}

const char *run_on_guest(const Guest *guest, const char *source, const char *options) {
    return run_ok("'" BUILD_DIR "/tools/codegen' --target=%s %s --check-registers %s -c %s -o guest.o && "
                  "%s-gcc guest.o -lm -o guest && timeout 60 %s ./guest",
                  guest->triple, guest->options, options, source, guest->triple, guest->emulator);
}

/* Reads each run's Memory from the file `inputs`, calls its function, and writes the Memory to `outputs`. */
static void write_driver(Buffer *program, const U32Vec *subject_of_run) {
    buffer_printf(program, "@runs = constant [%u x ptr] [", subject_of_run->count + 1);
    vec_each (subject, subject_of_run) buffer_printf(program, "ptr @run%u, ", *subject);
    buffer_printf(
        program,
        "ptr null]\n@inputs = constant [7 x i8] c\"inputs\\00\"\n@outputs = constant [8 x i8] c\"outputs\\00\"\n"
        "declare i32 @open(ptr, i32, ...)\ndeclare i32 @creat(ptr, i32)\n"
        "declare i64 @read(i32, ptr, i64)\ndeclare i64 @write(i32, ptr, i64)\n"
        "define i32 @main() {\nentry: %%in = alloca [%1$zu x i8], align 64\n"
        "%%out = getelementptr i8, ptr %%in, i64 %2$zu\n%%from = call i32 (ptr, i32, ...) @open(ptr @inputs, i32 0)\n"
        "%%to = call i32 @creat(ptr @outputs, i32 384)\nbr label %%test\n"
        "test: %%at = phi ptr [@runs, %%entry], [%%next, %%body]\n%%run = load ptr, ptr %%at\n"
        "%%done = icmp eq ptr %%run, null\nbr i1 %%done, label %%end, label %%body\n"
        "body: call i64 @read(i32 %%from, ptr %%in, i64 %1$zu)\ncall void %%run(ptr %%in, ptr %%out)\n"
        "call i64 @write(i32 %%to, ptr %%in, i64 %1$zu)\n%%next = getelementptr ptr, ptr %%at, i64 1\n"
        "br label %%test\nend: ret i32 0\n}\n",
        sizeof(Memory), offsetof(Memory, out));
}

u32 check_on_guest(const Guest *guest, const char *level, const Subject *subjects, u32 count, u32 runs) {
    Arena *arena = test_arena();
    const Target *target = target_for_triple(test_env(), NOWHERE, str_from(guest->triple));
    Side *sides = aligned_alloc(_Alignof(Side), count * sizeof *sides);
    Buffer program = buffer_make(arena), inputs = buffer_make(arena), wanted = buffer_make(arena);
    U32Vec subject_of_run = {0};
    for (u32 i = 0; i < count; i++) {
        Side *side = &sides[i];
        open_side(side, target, text_of(subjects[i]), false);
        buffer_text(&program, text_with_suffix(subjects[i], test_format("%u", i)));
        u64 random = hash_str(str_from(text_of(subjects[i])));
        for (u32 run = 0; run < runs; run++) {
            Memory memory = side->memory = pick_memory(&random, side);
            if (!is_defined_for_its_memory(side)) continue;
            buffer_append(&inputs, &memory, sizeof memory);
            buffer_append(&wanted, &side->memory, sizeof memory);
            vec_push(arena, &subject_of_run, i);
        }
    }
    write_driver(&program, &subject_of_run);
    write_temp("subjects.ll", buffer_as_str(&program));
    write_temp("inputs", buffer_as_str(&inputs));
    run_on_guest(guest, "subjects.ll", level);
    Str got = read_file(temp_path("outputs"));
    ck_assert_uint_eq(got.length, wanted.size);
    const char *name = test_format("%s %s", guest->options, level), *text = NULL;
    for (size_t run = 0; run < subject_of_run.count; run++) {
        u32 i = subject_of_run.items[run];
        if (!run || i != subject_of_run.items[run - 1]) text = text_of(subjects[i]);
        memcpy(&sides[i].memory, wanted.bytes + run * sizeof(Memory), sizeof(Memory));
        expect_same(&sides[i], (const u8 *)got.data + run * sizeof(Memory) + offsetof(Memory, out), name, text);
    }
    for (u32 i = 0; i < count; i++) close_side(&sides[i]);
    free(sides);
    return subject_of_run.count;
}

u32 check_in_simulator(const Simulator *simulator, const char *level, const Subject *subjects, u32 count, u32 runs) {
    const Target *target = target_for_triple(test_env(), NOWHERE, str_from(simulator->triple));
    Buffer program = buffer_make(test_arena());
    for (u32 i = 0; i < count; i++) buffer_text(&program, text_with_suffix(subjects[i], test_format("%u", i)));
    void *loaded = simulator->load(buffer_as_str(&program).data, level);
    u32 compared = 0;
    for (u32 i = 0; i < count; i++) {
        const char *text = text_of(subjects[i]);
        u64 random = hash_str(str_from(text));
        Side side;
        open_side(&side, target, text, false);
        for (u32 run = 0; run < runs; run++) {
            Memory memory = side.memory = pick_memory(&random, &side);
            if (!is_defined_for_its_memory(&side)) continue;
            simulator->run(loaded, i, memory.in, sizeof memory.in, memory.out, sizeof memory.out);
            expect_same(&side, memory.out, level, text);
            compared++;
        }
        close_side(&side);
    }
    return compared;
}

const Function *legalized(const Target *target, Subject subject) {
    static Side side;
    if (side.interp) close_side(&side);
    open_side(&side, target, text_of(subject), true);
    return op_of(&side);
}
