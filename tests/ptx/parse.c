/* Reads PTX that ptxas has accepted, so it checks little. A name means its latest declaration. */
#include "base/hash.h"
#include "ir/gpu.h"
#include "ptx/code.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct Binding {
    Str name;
    Item item;
    Window window;
    const Routine *owner; /* null in the module's scope */
} Binding;

typedef struct Parser {
    Simulated *program;
    Routine *routine;
    const char *at;
    Str token;
    u32 line;
    Vec(Binding) bindings;
    Map latest; /* by the hash of a name */
} Parser;

static bool is_word_byte(char c) { return isalnum((u8)c) || (c && strchr("_$%.", c)); }

static Str next(Parser *p) {
    Str taken = p->token;
    for (;; p->at++) {
        if (strncmp(p->at, "//", 2) == 0) p->at = strchrnul(p->at, '\n');
        if (!isspace((u8)*p->at)) break;
        p->line += *p->at == '\n';
    }
    const char *start = p->at;
    while (is_word_byte(*p->at)) p->at++;
    if (p->at == start && *p->at) p->at++;
    p->token = (Str){start, (size_t)(p->at - start)};
    return taken;
}

static bool is(const Parser *p, const char *text) { return str_equal(p->token, str_from(text)); }
static bool take(Parser *p, const char *text) { return is(p, text) && next(p).length; }
static void expect(Parser *p, const char *text) {
    EXPECT(take(p, text), "PTX line %u: expected %s, not %.*s", p->line, text, STR_ARG(p->token));
}

static void skip_statement(Parser *p) {
    while (!take(p, ";")) EXPECT(next(p).length, "the PTX ends in a statement");
}

static u64 number(Parser *p) {
    bool is_negative = take(p, "-");
    const char *text = next(p).data;
    EXPECT(isdigit((u8)*text), "PTX line %u: expected a number", p->line);
    u64 value = text[0] == '0' && strchr("fFdD", text[1]) ? strtoull(text + 2, NULL, 16) : strtoull(text, NULL, 0);
    return is_negative ? -value : value;
}

/* Names. */

static u64 key_of(Str name, const Routine *owner) {
    u64 key = (uintptr_t)owner;
    for (size_t i = 0; i < name.length; i++) key = hash_mix(key, (u8)name.data[i]);
    return key;
}

static Item declare(Parser *p, Str name, Item item, Window window) {
    vec_push(test_arena(), &p->bindings, (Binding){name, item, window, p->routine});
    map_put(test_arena(), &p->latest, key_of(name, p->routine), p->bindings.count);
    return item;
}

static const Binding *find(const Parser *p, Str name) {
    u32 found = map_get(&p->latest, key_of(name, p->routine));
    if (!found) found = map_get(&p->latest, key_of(name, NULL));
    return found ? &p->bindings.items[found - 1] : NULL;
}

static Item label(Parser *p, Str name) {
    const Binding *known = find(p, name);
    if (known) return known->item;
    vec_push(test_arena(), &p->routine->labels, UINT32_MAX);
    return declare(p, name, (Item){ITEM_LABEL, .value = p->routine->labels.count - 1}, 0);
}

/* The names are spelled here again, so that a slip in the library's list shows. */
static Item named_item(Parser *p, Str name) {
    static const char *const ids[ID_COUNT] = {"%tid.x",    "%tid.y",    "%tid.z",  "%ctaid.x", "%ctaid.y",
                                              "%ctaid.z",  "%ntid.x",   "%ntid.y", "%ntid.z",  "%nctaid.x",
                                              "%nctaid.y", "%nctaid.z", "%laneid"};
    for (u32 id = 0; id < ID_COUNT; id++)
        if (str_equal(name, str_from(ids[id]))) return (Item){ITEM_SPECIAL, .value = id};
    if (str_equal(name, STR("%lanemask_lt"))) return (Item){ITEM_SPECIAL, .value = SPECIAL_LANES_BELOW};
    if (str_equal(name, STR("%lanemask_gt"))) return (Item){ITEM_SPECIAL, .value = SPECIAL_LANES_ABOVE};
    if (str_equal(name, STR("WARP_SZ"))) return (Item){ITEM_NUMBER, .value = WARP_SIZE};
    if (str_equal(name, STR("_"))) return (Item){.kind = ITEM_SINK};
    EXPECT(name.data[0] != '%' || find(p, name), "PTX line %u: unknown register %.*s", p->line, STR_ARG(name));
    return label(p, name);
}

static Item item(Parser *p) {
    if (is(p, "-") || isdigit((u8)p->token.data[0])) return (Item){ITEM_NUMBER, .value = number(p)};
    bool is_negated = take(p, "!");
    Item found = named_item(p, next(p));
    found.is_negated = is_negated;
    return found;
}

/* Declarations. */

static DataType data_type(Str word) {
    if (str_equal(word, STR("pred"))) return (DataType){'p', 1, false};
    if (word.length < 2 || !strchr("busf", word.data[0]) || !isdigit((u8)word.data[1])) return (DataType){0};
    return (DataType){word.data[0], (u8)strtoul(word.data + 1, NULL, 10), word.data[word.length - 2] == 'x'};
}

typedef struct Declared {
    Str name;
    u32 align, item_size;
    u64 size;
} Declared;

static Declared declarator(Parser *p) {
    Declared d = {0};
    while (p->token.data[0] == '.') {
        Str word = next(p);
        DataType type = data_type((Str){word.data + 1, word.length - 1});
        if (type.kind) d.size = d.align = MAX(d.align, d.item_size = (type.bits + 7U) / 8);
        if (!str_equal(word, STR(".align"))) continue;
        u32 align = (u32)number(p);
        if (!d.item_size) d.align = align; /* after the type, it is about what a pointer points to */
    }
    d.name = next(p);
    d.size = d.item_size;
    if (take(p, "[")) d.size *= is(p, "]") ? 0 : number(p), expect(p, "]");
    return d;
}

static u32 place(u32 *used, Declared d) {
    u32 offset = (u32)align_up(*used, d.align);
    *used = offset + (u32)d.size;
    return offset;
}

static Item frame_variable(Parser *p) {
    Declared d = declarator(p);
    Item item = {ITEM_IN_FRAME, place(&p->routine->frame_size, d), .size = (u32)d.size};
    p->routine->frame_size = (u32)align_up(p->routine->frame_size, d.align);
    return declare(p, d.name, item, WINDOW_LOCAL);
}

static void registers(Parser *p) {
    Declared d = declarator(p);
    for (;; d.name = next(p)) {
        u64 count = take(p, "<") ? number(p) : 0;
        if (count) expect(p, ">");
        for (u32 i = 0; i < MAX(count, 1); i++)
            declare(p, count ? str_from(test_format("%.*s%u", STR_ARG(d.name), i)) : d.name,
                    (Item){ITEM_REGISTER, p->routine->registers++, .size = d.item_size}, 0);
        if (!take(p, ",")) break;
    }
    expect(p, ";");
}

/* A number, an address, or `MASK(address)` for one byte of it. */
static u64 initial_value(Parser *p) {
    u64 mask = UINT64_MAX;
    if (is(p, "-") || isdigit((u8)p->token.data[0])) {
        mask = number(p);
        if (!take(p, "(")) return mask;
    }
    bool is_generic = is(p, "generic") && *p->at == '(' && take(p, "generic") && take(p, "(");
    const Binding *target = find(p, next(p));
    EXPECT(target, "PTX line %u: an unknown name in an initializer", p->line);
    if (is_generic) expect(p, ")");
    u64 address =
        target->item.value + (is_generic ? (u64)target->window << WINDOW_SHIFT : 0) + (take(p, "+") ? number(p) : 0);
    if (mask != UINT64_MAX) expect(p, ")");
    return (address & mask) >> trailing_zeros(mask);
}

static void variable(Parser *p) {
    Simulated *program = p->program;
    Window window = is(p, ".shared") ? WINDOW_SHARED : is(p, ".const") ? WINDOW_CONST : WINDOW_GLOBAL;
    Declared d = declarator(p);
    u8 *bytes = NULL;
    u64 address = WINDOW_START;
    if (window == WINDOW_SHARED) {
        address += d.size ? DYNAMIC_SHARED_BYTES + place(&program->shared_size, d) : 0;
    } else if (window == WINDOW_CONST) {
        address += place(&program->constant_size, d);
        bytes = program->constants + address - WINDOW_START;
    } else {
        bytes = arena_alloc_zeroed(test_arena(), d.size + d.align);
        bytes += -(uintptr_t)bytes & (d.align - 1);
        address = (uintptr_t)bytes;
        vec_push(test_arena(), &program->regions, (Region){bytes, .size = d.size});
    }
    declare(p, d.name, (Item){ITEM_NUMBER, .value = address}, window);
    if (bytes && take(p, "=")) {
        bool is_list = take(p, "{");
        do store_integer(bytes, initial_value(p), d.item_size, false), bytes += d.item_size;
        while (take(p, ","));
        if (is_list) expect(p, "}");
    }
    expect(p, ";");
}

/* Instructions. */

static u32 position_in(const char *const *names, u32 count, Str word, const Parser *p) {
    for (u32 i = 0; i < count; i++)
        if (str_equal(word, str_from(names[i]))) return i;
    test_fail(__FILE__, __LINE__, "PTX line %u: the simulator does not know '%.*s'", p->line, STR_ARG(word));
}

static void mnemonic(Parser *p, Instruction *in, Str text) {
#define X(name) #name,
    static const char *const opcodes[] = {PTX_OPCODES(X)}, *const modifiers[] = {PTX_MODIFIERS(X)};
#undef X
    for (const char *at = text.data, *end = at + text.length, *dot; at < end; at = dot + 1) {
        for (dot = at; dot < end && *dot != '.';) dot++;
        Str word = {at, (size_t)(dot - at)};
        if (at == text.data)
            in->opcode = position_in(opcodes, COUNT_OF(opcodes), word, p);
        else if (data_type(word).kind)
            in->types[!!in->types[0].kind] = data_type(word);
        else
            in->has[position_in(modifiers, COUNT_OF(modifiers), word, p)] = true;
    }
}

/* The handle and the coordinates of a texture become two operands. */
static void operand(Parser *p, Operand *out) {
    const char *closer = take(p, "{") ? "}" : take(p, "(") ? ")" : NULL;
    take(p, "[");
    while (!closer || !take(p, closer)) {
        vec_push(test_arena(), &out->items, item(p));
        if (!take(p, closer ? "," : "|") && !closer) break;
    }
    if (take(p, "+")) out->offset = (i64)number(p);
    take(p, "]");
}

static void branch_targets(Parser *p, Str name) {
    Operand *table = arena_new(test_arena(), Operand);
    do vec_push(test_arena(), &table->items, item(p));
    while (take(p, ","));
    expect(p, ";");
    declare(p, name, (Item){ITEM_NUMBER, .value = (uintptr_t)table}, 0);
}

static void instruction(Parser *p) {
    Routine *routine = p->routine;
    Instruction in = {.guard = take(p, "@") ? item(p) : (Item){ITEM_NUMBER, .value = 1}, .line = p->line};
    Str word = next(p);
    if (take(p, ":")) {
        u64 index = label(p, word).value;
        routine->labels.items[index] = routine->code.count;
        if (take(p, ".callprototype")) skip_statement(p);
        if (take(p, ".branchtargets")) branch_targets(p, word);
        return;
    }
    mnemonic(p, &in, word);
    if (in.opcode == PTX_call && !is(p, "(")) in.count = 1; /* an empty list of results */
    while (!take(p, ";")) {
        EXPECT(in.count < MAX_OPERANDS, "PTX line %u: too many operands", p->line);
        operand(p, &in.operands[in.count++]);
        take(p, ",");
    }
    vec_push(test_arena(), &routine->code, in);
}

static void body(Parser *p) {
    for (u32 depth = 1; depth;) {
        if (take(p, "{"))
            depth++;
        else if (take(p, "}"))
            depth--;
        else if (is(p, ".reg"))
            registers(p);
        else if (is(p, ".local") || is(p, ".param"))
            frame_variable(p), expect(p, ";");
        else if (is(p, ".shared"))
            variable(p);
        else if (is(p, ".pragma"))
            skip_statement(p);
        else
            instruction(p);
    }
}

static void parameter_list(Parser *p, Operand *list) {
    if (!take(p, "(")) return;
    while (!take(p, ")")) {
        vec_push(test_arena(), &list->items, frame_variable(p));
        take(p, ",");
    }
}

/* A definition takes the place of its declaration. */
static void function(Parser *p) {
    Routine *routine = p->routine = arena_new(test_arena(), Routine);
    routine->is_entry = str_equal(next(p), STR(".entry"));
    parameter_list(p, &routine->results);
    routine->name = next(p);
    parameter_list(p, &routine->params);
    p->routine = NULL;
    if (!find(p, routine->name)) {
        declare(p, routine->name,
                (Item){ITEM_NUMBER, .value = (u64)WINDOW_CODE << WINDOW_SHIFT | p->program->routines.count}, 0);
        vec_push(test_arena(), &p->program->routines, routine);
    }
    p->program->routines.items[(u32)find(p, routine->name)->item.value] = routine;
    take(p, ".noreturn");
    if (take(p, ";")) return;
    p->routine = routine;
    expect(p, "{");
    body(p);
    p->routine = NULL;
}

Simulated *simulator_load(const char *ptx) {
    Parser parser = {arena_new(test_arena(), Simulated), .at = ptx, .line = 1}, *p = &parser;
    p->program->output = buffer_make(test_arena());
    for (next(p); p->token.length;) {
        if (take(p, ".version") || take(p, ".target") || take(p, ".address_size"))
            next(p);
        else if (is(p, ".visible") || is(p, ".extern") || is(p, ".weak") || is(p, ".common"))
            next(p);
        else if (is(p, ".entry") || is(p, ".func"))
            function(p);
        else
            variable(p);
    }
    return p->program;
}
