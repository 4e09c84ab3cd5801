/* IR text through to code. Most mutations change a whole type, operation or operand, so the result often verifies. */
#include "fuzz.h"

#include "base/vec.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum { HEADER = 4, TRIES = 40 };

static bool run(Str input) {
    if (input.length < HEADER) return false;
    if (getenv("FUZZ_SHOW_IR")) (void)fprintf(stderr, "%.*s\n", STR_ARG(input));
    cg_module *module = fuzz_new_module((u8)(input.data[1] - 'a'));
    cg_module_parse(module, input.data, input.length);
    return fuzz_compile(module, (u8)(input.data[2] - 'a'));
}

/* Each list holds words that can stand for one another, between bars. */
#define INTEGERS "|i1|i2|i7|i8|i16|i17|i24|i32|i33|i48|i64|i65|i96|i128|i129|i256|i600|"
#define FLOATS "|half|float|double|x86_fp80|fp128|"
static const char *const types[] = {INTEGERS, FLOATS};
static const char *const words[] = {
    "|add|sub|mul|and|or|xor|shl|lshr|ashr|udiv|sdiv|urem|srem|",
    "|fadd|fsub|fmul|fdiv|frem|",
    "|eq|ne|ugt|uge|ult|ule|sgt|sge|slt|sle|",
    "|oeq|ogt|oge|olt|ole|one|ord|uno|ueq|une|",
    "|zext|sext|",
    "|fptoui|fptosi|",
    "|uitofp|sitofp|",
    "|nsw|nuw|nuw nsw|",
    "|load|load volatile|",
    "|store|store volatile|",
    "|call|tail call|musttail call|notail call|",
    "|monotonic|acquire|release|acq_rel|seq_cst|",
    "|define|define internal|define weak|define linkonce_odr|define available_externally|define hidden|",
    "|global|constant|thread_local global|addrspace(3) global|addrspace(1) global|",
    "|noinline|alwaysinline|optnone noinline|returns_twice|convergent|noreturn|optsize|\"frame-pointer\"=\"all\"|",
    "|@llvm.umin|@llvm.smax|@llvm.uadd.sat|@llvm.ssub.sat|@llvm.sshl.sat|@llvm.scmp|",
    "|@llvm.ctpop|@llvm.bswap|@llvm.bitreverse|",
};
static const char numbers[] = "|0|1|-1|2|3|4|7|8|16|31|32|63|64|127|128|-128|255|256|2047|2048|4096|32768|65535|524288|"
                              "2147483647|-2147483648|4294967296|9223372036854775807|-9223372036854775808|";
static const char constants[] = "|poison|undef|zeroinitializer|";
static const char shapes[] = "|<1 x |<2 x |<3 x |<4 x |<8 x |<16 x |<17 x |<64 x |<vscale x 1 x |<vscale x 2 x |"
                             "<vscale x 4 x |<vscale x 16 x |<vscale x 64 x |<vscale x 3 x |";

typedef struct Mutation {
    Arena *arena;
    u64 *random;
    Str text;
    Vec(Str) tokens; /* words, and the starts of vector types such as `<4 x ` */
} Mutation;

static bool is_word_byte(char c) { return isalnum((u8)c) || (c && strchr("_.%@-", c)); }

static size_t token_length(const char *at) {
    size_t length = 0;
    if (*at == '<') {
        length = strncmp(at, "<vscale x ", strlen("<vscale x ")) ? 1 : strlen("<vscale x ");
        while (isdigit((u8)at[length])) length++;
        return strncmp(at + length, " x ", strlen(" x ")) ? 0 : length + strlen(" x ");
    }
    while (is_word_byte(at[length])) length++;
    return length;
}

static bool is_listed(const char *list, Str word) {
    for (const char *at = list; at[1]; at = strchr(at + 1, '|'))
        if (!strncmp(at + 1, word.data, word.length) && at[1 + word.length] == '|') return true;
    return false;
}

static Str any_of(Mutation *m, const char *list) {
    size_t count = 0;
    for (const char *at = list + 1; *at; at++) count += *at == '|';
    for (u32 skipped = fuzz_below(m->random, count); skipped; skipped--) list = strchr(list + 1, '|');
    return (Str){list + 1, strcspn(list + 1, "|")};
}

static Str with_replaced(const Mutation *m, Str old, Str replacement) {
    Buffer out = buffer_make(m->arena);
    buffer_append(&out, m->text.data, (size_t)(old.data - m->text.data));
    buffer_str(&out, replacement);
    buffer_append(&out, old.data + old.length, (size_t)(m->text.data + m->text.length - old.data) - old.length);
    return buffer_as_str(&out);
}

static Str with_all_replaced(const Mutation *m, Str old, Str replacement) {
    Buffer out = buffer_make(m->arena);
    const char *copied = m->text.data;
    vec_each (token, &m->tokens) {
        if (!str_equal(*token, old)) continue;
        buffer_append(&out, copied, (size_t)(token->data - copied));
        buffer_str(&out, replacement);
        copied = token->data + token->length;
    }
    buffer_append(&out, copied, (size_t)(m->text.data + m->text.length - copied));
    return buffer_as_str(&out);
}

static Str line_of(const Mutation *m, Str token) {
    const char *start = token.data;
    while (start > m->text.data && start[-1] != '\n') start--;
    return (Str){start, strcspn(start, "\n")};
}

static bool is_use(const Mutation *m, Str token) {
    if (token.data[0] != '%' || !strncmp(token.data + token.length, " =", 2)) return false;
    return !str_starts_with(line_of(m, token), STR("define"));
}

/* Another value or label that is named after the same word, which is usually its type. */
static Str similar_use(Mutation *m, u32 index) {
    for (u32 tries = 0; tries < TRIES; tries++) {
        u32 other = 1 + fuzz_below(m->random, index);
        if (is_use(m, m->tokens.items[other]) && str_equal(m->tokens.items[other - 1], m->tokens.items[index - 1]))
            return m->tokens.items[other];
    }
    return m->tokens.items[index];
}

/* Empty if the chosen kind of change does not suit the token. */
static Str change_token(Mutation *m, u32 kind, u32 index) {
    Str token = m->tokens.items[index];
    bool is_number = isdigit((u8)token.data[0]) || token.data[0] == '-';
    if (kind < 4 && token.data[0] == '<') return with_all_replaced(m, token, any_of(m, shapes));
    for (u32 i = 0; kind < 4 && i < COUNT_OF(types); i++)
        if (is_listed(types[i], token)) return with_all_replaced(m, token, any_of(m, types[i]));
    for (u32 i = 0; kind >= 4 && kind < 7 && i < COUNT_OF(words); i++)
        if (is_listed(words[i], token)) return with_replaced(m, token, any_of(m, words[i]));
    if ((kind == 7 || kind == 8) && is_number) return with_replaced(m, token, any_of(m, numbers));
    if ((kind == 9 || kind == 10) && is_use(m, token)) return with_replaced(m, token, any_of(m, constants));
    if (kind == 11 && is_use(m, token)) return with_replaced(m, token, any_of(m, numbers));
    if ((kind == 12 || kind == 13) && is_use(m, token)) return with_replaced(m, token, similar_use(m, index));
    if (kind != 14) return (Str){0};
    Str line = line_of(m, m->tokens.items[fuzz_below(m->random, m->tokens.count)]);
    return with_replaced(m, line_of(m, token), index % 2 ? line : STR(""));
}

static Str mutate(Arena *arena, Str input, u64 *random) {
    enum { TOKEN_KINDS = 15, BYTES = TOKEN_KINDS, KINDS = 19 };
    Mutation m = {arena, random, arena_copy_str(arena, input), {0}};
    u32 kind = fuzz_below(random, KINDS);
    if (kind == BYTES || input.length < HEADER) return fuzz_mutate_bytes(arena, input, random);
    for (const char *at = m.text.data + HEADER; *at;) {
        size_t length = token_length(at);
        if (length) vec_push(arena, &m.tokens, (Str){at, length});
        at += MAX(length, 1);
    }
    for (u32 tries = 0; kind < TOKEN_KINDS && m.tokens.count > 1 && tries < TRIES; tries++) {
        Str changed = change_token(&m, kind, 1 + fuzz_below(random, m.tokens.count - 1));
        if (changed.length) return changed;
    }
    u32 machine = fuzz_below(random, MACHINERY_COUNT);
    return fuzz_text_input(arena, machine, fuzz_below(random, FUZZ_WAYS),
                           (Str){input.data + HEADER, input.length - HEADER});
}

const Fuzzer text_fuzzer = {"text", run, mutate};
