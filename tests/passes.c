/* What each scalar pass promises. passes/NAME.ll is for the pass of that name. A line such as
 *
 *     ; expect @f load=0 phi=1
 *
 * gives how many instructions of some kinds `i64 @f(i64, i64, ptr)` has at -O2; "tail" counts marked calls, "entry" the
 * instructions of the entry block, and "symbols" those of the module. Unless it is private, it must also do what it
 * did before. */
#include "support/optimized.h"

#include "compile/passes.h"
#include "jit/jit.h"

#include <stdlib.h>

static const char *const files[] = {
    "clean-cfg",     "sroa",           "simplify",     "dce",        "thread-jumps",   "globals",        "arguments",
    "inline",        "tail-recursion", "effects",      "if-convert", "unused-symbols", "loop-constants", "sink",
    "switch-tables", "partial-loads",  "square-roots", "tail-calls", "dead-stores",    "divisions",
};

static u32 count_of(const Function *fn, Str kind) {
    u32 count = 0;
    vec_each (inst, &fn->insts) {
        if (!inst->block && inst->op != OP_SLOT) continue;
        count += str_equal(kind, str_from(op_name(inst->op)));
        count += str_equal(kind, STR("tail")) && inst->op == OP_CALL && inst->tail == TAIL_ALLOWED;
        count += str_equal(kind, STR("entry")) && inst->block == ENTRY_BLOCK;
    }
    for (SymbolId id = 1; str_equal(kind, STR("symbols")) && id < fn->module->symbols.count; id++)
        count += ir_symbol(fn->module, id)->kind != SYMBOL_REMOVED;
    return count;
}

static const char *next_expectation(const char *text, Str *name) {
    static const char mark[] = "; expect @";
    text = strstr(text, mark);
    if (!text) return NULL;
    text += strlen(mark);
    *name = (Str){text, strcspn(text, " \n")};
    return text + name->length;
}

/* The first count that is not as expected, or null. */
static const char *wrong_shape(Module *module, const char *text) {
    for (Str name; (text = next_expectation(text, &name));) {
        const Function *fn = ir_symbol(module, ir_find_symbol(module, name))->body;
        for (char *end; *text == ' '; text = end) {
            Str kind = {text + 1, strcspn(text + 1, "=")};
            u32 count = count_of(fn, kind);
            if (count == strtoul(kind.data + kind.length + 1, &end, 10)) continue;
            Buffer body = buffer_make(test_arena());
            text_print_function(fn, &body);
            return test_format("%.*s=%u in\n%s", STR_ARG(kind), count, buffer_as_str(&body).data);
        }
    }
    return NULL;
}

static void expect_same_behaviour(const char *text, bool big_endian, Options options) {
    static const u64 inputs[] = {0, 1, 2, 3, 4, 5, 7, 12, 100, 0x8182838485868788U, (u64)-1};
    Module *before = module_in_order(text, big_endian), *after = optimized_module(text, big_endian, options);
    for (Str name; (text = next_expectation(text, &name));) {
        if (symbol_is_private(ir_symbol(before, ir_find_symbol(before, name)))) continue;
        for (u32 i = 0; i < COUNT_OF(inputs) * COUNT_OF(inputs); i++) {
            u64 x = inputs[i / COUNT_OF(inputs)], y = inputs[i % COUNT_OF(inputs)];
            Probe wanted = probe(before, name, x, y, jit_find_in_process),
                  got = probe(after, name, x, y, jit_find_in_process);
            EXPECT(!memcmp(&wanted, &got, sizeof got), "%.*s differs for %lld, %lld", STR_ARG(name), (long long)x,
                   (long long)y);
        }
    }
}

static const char *text_for(const char *pass) {
    return read_file(test_format(SOURCE_DIR "/tests/passes/%s.ll", pass)).data;
}

TEST_EACH(gives_its_shape, COUNT_OF(files)) {
    const char *text = text_for(files[row]),
               *fault = wrong_shape(optimized_module(text, false, (Options){.level = 2}), text);
    EXPECT(!fault, "%s: %s", files[row], fault);
}

TEST_EACH(is_needed_for_its_shape, COUNT_OF(files)) {
    Options options = {.level = 2};
    for (u32 pass = 0; pass < pass_count(); pass++)
        options.skipped |= (u64)!strcmp(pass_name(pass), files[row]) << pass;
    if (options.skipped >> PASS_SIMPLIFY & 1) options.skipped |= (u64)1 << PASS_PARTIAL_LOADS; /* the same walk */
    const char *text = text_for(files[row]);
    EXPECT(wrong_shape(optimized_module(text, false, options), text), "%s changes nothing", files[row]);
}

TEST_EACH(keeps_behaviour, COUNT_OF(files)) {
    expect_same_behaviour(text_for(files[row]), false, (Options){.level = 2});
}

TEST(sroa_follows_byte_order) { expect_same_behaviour(text_for("sroa"), true, (Options){.level = 2}); }

static const char *forced_text(const char *attributes) {
    return test_format("define internal i64 @always(i64 %%x) alwaysinline {\n ret i64 %%x\n}\n"
                       "define internal i64 @small(i64 %%x) {\n ret i64 %%x\n}\n"
                       "; expect @f call=1 slot=1\n"
                       "define i64 @f(i64 %%x, i64 %%y, ptr %%p) %s {\n %%s = alloca i64\n"
                       " %%a = call i64 @always(i64 %%x)\n store i64 %%a, ptr %%s\n %%b = load i64, ptr %%s\n"
                       " %%c = call i64 @small(i64 %%b)\n ret i64 %%c\n}\n",
                       attributes);
}

TEST_EACH(only_forced_inlining_without_optimization, 2) {
    const char *text = forced_text(row ? "noinline optnone" : "");
    const char *fault = wrong_shape(optimized_module(text, false, (Options){.level = (u8)(2 * row)}), text);
    EXPECT(!fault, "%s", fault);
}
