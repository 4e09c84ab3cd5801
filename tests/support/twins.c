#include "support/twins.h"

#include "analysis/verify.h"
#include "interp/real.h"
#include "text/print.h"

#include <inttypes.h>

enum { BEFORE = 1, AFTER = 2 };

void twins_init(Twins *twins, bool big_endian) {
    *twins = (Twins){.scratch = arena_make(test_env()), .random = 1, .label = ""};
    ir_module_init(&twins->module, test_env(), STR("twins"), (Layout){big_endian, 16, 16, 24});
    ir_add_symbol(&twins->module, STR("before"), SYMBOL_FUNCTION);
    ir_add_symbol(&twins->module, STR("after"), SYMBOL_FUNCTION);
}

void twins_reset(Twins *twins, Type result, const Type *params, u32 count) {
    Param list[MAX_TWIN_PARAMS] = {0};
    for (u32 i = 0; i < count; i++) list[i].type = params[i];
    Signature shape = {.result.type = result, .params = list, .count = count, .fixed = count};
    SignatureId signature = ir_intern_signature(&twins->module, shape);
    for (SymbolId id = BEFORE; id <= AFTER; id++) {
        Symbol *symbol = ir_symbol(&twins->module, id);
        if (symbol->body) ir_function_free(symbol->body);
        symbol->body = id == BEFORE ? &twins->before : &twins->after;
        symbol->signature = signature;
        symbol->defined = true;
        ir_function_init(symbol->body, &twins->module, id, signature, 0, 0);
    }
    arena_clear(&twins->scratch);
}

static u32 below(Twins *twins, u32 limit) { return (u32)(test_random(&twins->random) % limit); }

static void pick_float(Twins *twins, u32 bits, u64 *words) {
    static const i32 exponents[] = {0, 0, 0, 0, -1, 1, 3, -14, 15, -24, -126, 127, -149, 31, 63, -1022, 1023, -1074};
    Real x = {.negative = below(twins, 2), .exponent = exponents[below(twins, COUNT_OF(exponents))]};
    u32 kind = below(twins, 12);
    x.kind = kind == 0 ? REAL_NAN : kind == 1 ? REAL_INFINITE : REAL_FINITE;
    x.significand[0] = kind < 8 ? below(twins, 4) : test_random(&twins->random);
    if (kind >= 8) x.exponent -= 60;
    real_pack(x, words, bits);
}

u64 twins_pick_bits(Twins *twins, const TypeInfo *info) {
    u32 bits = MIN(info->bits, 64U);
    u64 value = test_random(&twins->random), nudge = (u64)below(twins, 3) - 1;
    if (info->lane_kind == KIND_FLOAT) return pick_float(twins, bits, &value), value;
    u64 landmark = twins->landmark_count ? twins->landmarks[below(twins, twins->landmark_count)] : 0;
    switch (below(twins, 12)) {
    case 0: value = nudge; break;
    case 1: value = ((u64)1 << (bits - 1)) + nudge; break;
    case 2: value = ((u64)1 << below(twins, bits)) - below(twins, 2); break;
    case 3: value = -((u64)1 << below(twins, bits)); break;
    case 4: value = below(twins, info->bits); break;
    case 5: value = info->bits - below(twins, 2); break;
    case 6: value = landmark + nudge; break;
    case 7: value = ~landmark + below(twins, 2); break;
    case 8: value = info->bits - landmark; break;
    case 9: value >>= below(twins, 64); break;
    default: break;
    }
    return value & low_mask(bits);
}

static void pick_lane(Twins *twins, const TypeInfo *info, u64 *words) {
    if (info->lane_kind == KIND_FLOAT) {
        pick_float(twins, info->bits, words);
        return;
    }
    words[0] = twins_pick_bits(twins, info);
    if (info->bits > 64) words[1] = (below(twins, 2) ? twins_pick_bits(twins, info) : 0) & low_mask(info->bits - 64);
}

Ref twins_pick_constant(Twins *twins, Function *fn, Type type) {
    u64 words[TWIN_VALUE_BYTES];
    const TypeInfo *info = ir_info(fn, type);
    for (u64 lane = 0; lane < info->count; lane++) pick_lane(twins, info, words + lane * ir_lane_words(info));
    return ir_const_words(fn, type, words);
}

typedef struct Trial {
    Twins *twins;
    Interp *interp;
    u8 arguments[MAX_TWIN_PARAMS][TWIN_VALUE_BYTES], results[AFTER + 1][TWIN_VALUE_BYTES];
    u64 poison;
    SymbolId running;
    bool is_defined;
} Trial;

static void call_twin(void *data) {
    Trial *trial = data;
    const void *arguments[MAX_TWIN_PARAMS];
    for (u32 i = 0; i < MAX_TWIN_PARAMS; i++) arguments[i] = trial->arguments[i];
    u8 *result = trial->results[trial->running];
    trial->is_defined = interp_call_with_poison(trial->interp, trial->running, arguments, trial->poison, result);
}

static bool is_same_float(const Trial *trial, u32 bits, u64 offset) {
    u64 words[2][2] = {0};
    memcpy(words[0], trial->results[BEFORE] + offset, bits / 8);
    memcpy(words[1], trial->results[AFTER] + offset, bits / 8);
    Real x = real_unpack(words[0], bits), y = real_unpack(words[1], bits);
    if (x.kind == REAL_NAN) return y.kind == REAL_NAN;
    return real_compare(x, y) == IF_EQUAL && (x.negative == y.negative || trial->twins->ignores_sign_of_zero);
}

static bool are_results_same(const Trial *trial, const TypeInfo *info) {
    if (!memcmp(trial->results[BEFORE], trial->results[AFTER], (size_t)type_store_size(info).fixed)) return true;
    for (u64 lane = 0; lane < info->count; lane++)
        if (info->lane_kind != KIND_FLOAT || !is_same_float(trial, info->bits, lane * info->bits / 8)) return false;
    return true;
}

static _Noreturn void report(const Trial *trial, const Signature *signature, const char *fault) {
    Buffer text = buffer_make(test_arena());
    text_print_function(&trial->twins->before, &text);
    text_print_function(&trial->twins->after, &text);
    for (u32 i = 0; i < signature->count; i++) {
        if (trial->poison >> i & 1)
            buffer_text(&text, " poison");
        else
            buffer_printf(&text, " %#" PRIx64, load_integer(trial->arguments[i], 8, false));
    }
    test_fail(__FILE__, __LINE__, "%s\n%s: %s", trial->twins->label, buffer_as_str(&text).data, fault);
}

static void run_trial(Trial *trial, const Signature *signature) {
    Env *env = trial->twins->module.env;
    trial->twins->comparisons++;
    trial->running = BEFORE;
    if (!env_protect(env, call_twin, trial)) {
        EXPECT_CONTAINS(env->failure.message, "undefined behaviour");
        return;
    }
    bool is_defined = trial->is_defined;
    trial->running = AFTER;
    if (!env_protect(env, call_twin, trial)) report(trial, signature, env->failure.message);
    if (is_defined && !trial->is_defined) report(trial, signature, "the result became poison");
    if (is_defined && !are_results_same(trial, ir_info(&trial->twins->before, signature->result.type)))
        report(trial, signature, "the result changed");
}

static void pick_arguments(Trial *trial, const Signature *signature) {
    trial->poison = below(trial->twins, 8) ? 0 : (u64)1 << below(trial->twins, MAX(signature->count, 1U));
    for (u32 i = 0; i < signature->count; i++) {
        const TypeInfo *info = ir_info(&trial->twins->before, signature->params[i].type);
        u32 size = (info->bits + 7) / 8;
        for (u64 lane = 0; lane < info->count; lane++) {
            u64 words[2];
            pick_lane(trial->twins, info, words);
            memcpy(trial->arguments[i] + lane * size, words, size);
        }
    }
}

/* Each parameter is a digit of the number, whose last value stands for poison. Returns how many numbers there are. */
static u64 enumerate_arguments(Trial *trial, const Signature *signature, u64 number) {
    u64 total = 1;
    trial->poison = 0;
    for (u32 i = 0; i < signature->count; i++) {
        const TypeInfo *info = ir_info(&trial->twins->before, signature->params[i].type);
        if (info->kind != KIND_INT || info->bits > 8) return UINT64_MAX;
        u64 base = ((u64)1 << info->bits) + 1, digit = number / total % base;
        trial->arguments[i][0] = (u8)digit;
        trial->poison |= (u64)(digit == base - 1) << i;
        total *= base;
    }
    return total;
}

bool twins_compare(Twins *twins, u64 most_exhaustive, u32 samples) {
    verify_function(&twins->after, false, &twins->scratch);
    const Signature *signature = ir_signature(&twins->module, twins->before.signature);
    Trial trial = {.twins = twins, .interp = interp_new(&twins->scratch, &twins->module, &(InterpOptions){0})};
    u64 total = enumerate_arguments(&trial, signature, 0);
    bool is_exhaustive = total <= most_exhaustive;
    for (u64 i = 0; i < (is_exhaustive ? total : samples); i++) {
        if (is_exhaustive)
            enumerate_arguments(&trial, signature, i);
        else
            pick_arguments(&trial, signature);
        run_trial(&trial, signature);
    }
    interp_free(trial.interp);
    return is_exhaustive;
}
