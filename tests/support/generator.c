/* The generator's statements and functions. Variables are SSA values, so it writes the phis itself. */
#include "generator.h"

#include "generator_state.h"

enum { MAX_NESTING = 3, MAX_ARMS = 9, MAX_COST = 40000 };

static void statements(Generator *g, u32 count, u32 nesting);

static u32 new_block(Generator *g) { return g->names++; }
static void start_block(Generator *g, u32 block) { line(g, "b%d:", g->visible.block = block); }
static void jump(Generator *g, u32 block) { line(g, "  br label %b%d", block); }

static void branch(Generator *g, Value condition, u32 if_true, u32 if_false) {
    line(g, "  br %V, label %b%d, label %b%d", condition, if_true, if_false);
}

static Value condition(Generator *g) { return expression(g, TYPE_I1, 1 + below(g, 2)); }

static void write_phi(Generator *g, Value phi, u32 variable, const Visible *arms, u32 count) {
    buffer_printf(g->out, "  %s = phi %s", phi.text, name_of(g, phi.type));
    for (u32 i = 0; i < count; i++)
        buffer_printf(g->out, "%s [ %s, %%b%u ]", i ? "," : "", arms[i].variables[variable].text, arms[i].block);
    line(g, "");
}

static Value new_name(Generator *g, Type type) { return (Value){type, test_format("%%p%u", g->names++)}; }

/* Starts the block that the arms have jumped to; `outer` is what dominates them all. */
static void merge(Generator *g, u32 block, const Visible *outer, const Visible *arms, u32 count) {
    g->visible = *outer;
    start_block(g, block);
    for (u32 v = 0; v < g->variable_count; v++) {
        bool differs = false;
        for (u32 i = 0; i < count; i++) differs |= arms[i].variables[v].text != outer->variables[v].text;
        if (!differs) continue;
        g->visible.variables[v] = new_name(g, outer->variables[v].type);
        write_phi(g, g->visible.variables[v], v, arms, count);
    }
}

static Visible arm(Generator *g, u32 block, u32 end, u32 nesting) {
    start_block(g, block);
    statements(g, below(g, 3), nesting);
    jump(g, end);
    return g->visible;
}

static void if_else(Generator *g, u32 nesting) {
    Value test = condition(g);
    u32 first = new_block(g), second = new_block(g), end = new_block(g);
    bool has_else = one_in(g, 2);
    branch(g, test, first, has_else ? second : end);
    Visible outer = g->visible, arms[2] = {arm(g, first, end, nesting), outer};
    g->visible = outer;
    if (has_else) arms[1] = arm(g, second, end, nesting);
    merge(g, end, &outer, arms, 2);
}

static void switch_on(Generator *g, u32 nesting) {
    static const Type types[] = {TYPE_I8, TYPE_I32, TYPE_I32, TYPE_I64};
    Type type = PICK(g, types);
    Value subject = expression(g, type, 1);
    i64 first = (i64)below(g, 12) - 6, step = one_in(g, 3) ? 1 + below(g, 11) : 1;
    subject = emit(g, type, "and %V, 15", subject);
    subject = emit(g, type, "mul %V, %d", subject, (int)step);
    subject = emit(g, type, "add %V, %d", subject, (int)first);
    u32 count = 2 + below(g, MAX_ARMS - 1), end = new_block(g), blocks = g->names;
    g->names += count;
    line(g, "  switch %V, label %b%d [", subject, blocks);
    for (u32 i = 0; i < 14; i++)
        if (!one_in(g, 4)) line(g, "    %V, label %b%d", constant(g, type, first + i * step), blocks + below(g, count));
    line(g, "  ]");
    Visible outer = g->visible, arms[MAX_ARMS];
    for (u32 i = 0; i < count; i++) {
        g->visible = outer;
        arms[i] = arm(g, blocks + i, end, MAX(nesting, MAX_NESTING - 1));
    }
    merge(g, end, &outer, arms, count);
}

/* A loop's phis name what its body makes, so the body is written first, elsewhere. */
typedef struct Header {
    u32 block;
    Visible phis;
    Buffer body;
} Header;

static void open_header(Generator *g, Header *header, u32 block) {
    for (u32 v = 0; v < g->variable_count; v++) g->visible.variables[v] = new_name(g, g->visible.variables[v].type);
    g->visible.block = block;
    *header = (Header){block, g->visible, buffer_make(g->arena)};
    g->out = &header->body;
}

/* The counter's phi comes from `start` and `next`. */
static void close_header(Generator *g, const Header *header, const Visible arms[2], const Value counter[3]) {
    start_block(g, header->block);
    line(g, "  %v = phi %T [ %v, %b%d ], [ %v, %b%d ]", counter[0], counter[0].type, counter[1], arms[0].block,
         counter[2], arms[1].block);
    for (u32 v = 0; v < g->variable_count; v++) write_phi(g, header->phis.variables[v], v, arms, 2);
    buffer_append(g->out, header->body.bytes, header->body.size);
}

/* The counter stays from 0 to MAX_TRIPS. */
typedef struct Count {
    Value start, limit;
    int step;
    const char *predicate, *flags;
} Count;

static Count choose_count(Generator *g, Type type, bool tests_first) {
    static const char *const upwards[] = {"slt", "ult", "sle", "ne"}, *const downwards[] = {"sgt", "ugt", "ne"};
    Value bound = constant(g, type, 1 + below(g, 16));
    if (one_in(g, 2)) bound = emit(g, type, "and %V, 15", expression(g, type, 1));
    if (!tests_first) bound = emit(g, type, "add %V, 1", bound);
    Value none = constant(g, type, 0);
    if (one_in(g, 4)) return (Count){bound, none, -1, PICK(g, downwards), one_in(g, 2) ? "nsw " : ""};
    u32 kind = below(g, COUNT_OF(upwards));
    int step = kind < 2 && one_in(g, 3) ? 2 + (int)below(g, 2) : 1;
    return (Count){none, bound, step, upwards[kind], one_in(g, 3) ? "" : one_in(g, 2) ? "nsw " : "nuw nsw "};
}

static void leave_unless(Generator *g, Value test, u32 end, Visible *exits, u32 *exit_count) {
    u32 onward = new_block(g);
    branch(g, test, onward, end);
    exits[(*exit_count)++] = g->visible;
    start_block(g, onward);
}

static void counted_loop(Generator *g, u32 nesting) {
    static const Type types[] = {TYPE_I8, TYPE_I16, TYPE_I32, TYPE_I32, TYPE_I32, TYPE_I64, TYPE_I64};
    Type type = PICK(g, types);
    bool tests_first = one_in(g, 2);
    Count count = choose_count(g, type, tests_first);
    u32 top = new_block(g), end = new_block(g), exit_count = 0;
    jump(g, top);
    Buffer *out = g->out;
    Visible arms[2] = {g->visible}, exits[2];
    Header header;
    open_header(g, &header, top);
    Value counter = new_name(g, type);
    g->visible.counters[g->visible.counter_count++] = counter;
    g->weight *= MAX_TRIPS / 2;
    if (tests_first)
        leave_unless(g, emit(g, TYPE_I1, "icmp %s %V, %v", count.predicate, counter, count.limit), end, exits,
                     &exit_count);
    statements(g, 1 + below(g, 3), nesting);
    if (one_in(g, 4)) leave_unless(g, condition(g), end, exits, &exit_count);
    Value next = emit(g, type, "add %s%V, %d", count.flags, counter, count.step);
    if (one_in(g, 3)) {
        Value *variable = &g->visible.variables[below(g, g->variable_count)];
        *variable = convert(g, next, variable->type);
    }
    if (!tests_first)
        leave_unless(g, emit(g, TYPE_I1, "icmp %s %V, %v", count.predicate, next, count.limit), end, exits,
                     &exit_count);
    jump(g, top);
    g->weight /= MAX_TRIPS / 2;
    arms[1] = g->visible;
    g->out = out;
    close_header(g, &header, arms, (Value[]){counter, count.start, next});
    merge(g, end, &arms[0], exits, exit_count);
}

/* Two blocks that lead to each other, and either of which may come first. */
static void irreducible_loop(Generator *g, u32 nesting) {
    Value test = condition(g), rounds = constant(g, TYPE_I32, 1 + below(g, 8)), counters[2], nexts[2];
    u32 tops[2] = {g->names, g->names + 1}, end = g->names + 2;
    g->names += 3;
    branch(g, test, tops[0], tops[1]);
    Buffer *out = g->out;
    Visible outer = g->visible, ends[2];
    Header headers[2];
    g->weight *= 4;
    for (u32 i = 0; i < 2; i++) {
        g->visible = outer;
        open_header(g, &headers[i], tops[i]);
        counters[i] = new_name(g, TYPE_I32);
        statements(g, 1 + below(g, 2), nesting);
        nexts[i] = emit(g, TYPE_I32, "sub %V, 1", counters[i]);
        branch(g, emit(g, TYPE_I1, "icmp sgt %V, 0", nexts[i]), tops[1 - i], end);
        ends[i] = g->visible;
    }
    g->weight /= 4;
    g->out = out;
    for (u32 i = 0; i < 2; i++)
        close_header(g, &headers[i], (Visible[]){outer, ends[1 - i]}, (Value[]){counters[i], rounds, nexts[1 - i]});
    merge(g, end, &outer, ends, 2);
}

static Type favoured_type(Generator *g) { return g->palette[below(g, g->palette_count)]; }

static void assign(Generator *g, Value value) {
    Value *variable = &g->visible.variables[below(g, g->variable_count)];
    *variable = convert(g, value, variable->type);
}

static void call(Generator *g, u32 number) {
    const Helper *helper = &g->helpers[number];
    Buffer list = buffer_make(g->arena);
    for (u32 i = 0; i < helper->count; i++)
        buffer_printf(&list, ", %s %s", name_of(g, helper->params[i]),
                      expression(g, helper->params[i], below(g, 2)).text);
    g->cost += g->weight * helper->cost;
    const char *memory = one_in(g, 2) ? "%large" : "@memory";
    assign(g, emit(g, helper->result, "call %T @helper%d(ptr %s%s)", helper->result, number, memory,
                   buffer_as_str(&list).data));
}

static void store(Generator *g) {
    Type type = favoured_type(g);
    if (!is_plain_in_memory(g, type)) type = TYPE_I8;
    Value value = without_nan(g, expression(g, type, below(g, 3)));
    const char *kind = one_in(g, 16) ? "volatile " : "";
    line(g, "  store %s%V, %V, align 1", kind, value, address(g, type));
}

static void copy_or_fill(Generator *g) {
    Type block = type_array(&g->types, TYPE_I8, 1 + below(g, WIDEST_ACCESS));
    Value to = address(g, block), size = constant(g, TYPE_I64, (i64)info_of(g, block)->count);
    if (one_in(g, 4)) size = emit(g, TYPE_I64, "urem %V, %v", expression(g, TYPE_I64, 0), size);
    if (one_in(g, 2))
        line(g, "  call void @llvm.memset.p0.i64(%V, %V, %V, i1 false)", to, expression(g, TYPE_I8, 0), size);
    else
        line(g, "  call void @llvm.memmove.p0.p0.i64(%V, %V, %V, i1 false)", to, address(g, block), size);
}

static void statement(Generator *g, u32 nesting) {
    bool may_nest = nesting < MAX_NESTING && g->cost < MAX_COST;
    u32 kind = below(g, 32), helper = below(g, MAX(g->helper_count, 1U));
    if (kind < 4 && may_nest) {
        if_else(g, nesting + 1);
    } else if (kind < 8 && may_nest) {
        counted_loop(g, nesting + 1);
    } else if (kind == 8 && may_nest) {
        switch_on(g, nesting + 1);
    } else if (kind == 9 && may_nest) {
        irreducible_loop(g, nesting + 1);
    } else if (kind >= 10 && kind < 13 && g->helper_count && g->cost + g->weight * g->helpers[helper].cost < MAX_COST) {
        call(g, helper);
    } else if (kind >= 13 && kind < 19) {
        store(g);
    } else if (kind == 19) {
        copy_or_fill(g);
    } else {
        u32 v = below(g, g->variable_count);
        Value value = expression(g, g->visible.variables[v].type, 1 + below(g, 3));
        g->visible.variables[v] = value;
    }
}

static void statements(Generator *g, u32 count, u32 nesting) {
    for (u32 i = 0; i < count; i++) statement(g, nesting);
}

static Value mix(Generator *g, Value hash, Value more) {
    return emit(g, TYPE_I64, "call i64 @mix(%V, %V)", hash, more);
}

static void write_body(Generator *g, const Helper *shape, u32 statement_count) {
    g->visible = (Visible){0};
    g->cost = 0, g->weight = 1;
    start_block(g, new_block(g));
    line(g, "  %large = alloca [%d x i8]\n  %tiny = alloca [%d x i8]", MEMORY_BYTES, SMALL_SLOT_BYTES);
    line(g, "  call void @llvm.memcpy.p0.p0.i64(ptr %large, ptr %given, i64 %d, i1 false)", MEMORY_BYTES);
    line(g, "  call void @llvm.memset.p0.i64(ptr %tiny, i8 %d, i64 %d, i1 false)", below(g, 3), SMALL_SLOT_BYTES);
    g->variable_count = 0;
    for (u32 count = MAX(shape->count, 2 + below(g, one_in(g, 4) ? MAX_VARIABLES - 2 : 6));
         g->variable_count < count;) {
        u32 v = g->variable_count;
        Value value =
            v < shape->count ? (Value){shape->params[v], test_format("%%a%u", v)} : expression(g, favoured_type(g), 1);
        g->visible.variables[g->variable_count++] = value;
    }
    statements(g, statement_count, 0);
    Value hash = emit(g, TYPE_I64, "call i64 @hash(ptr %large)");
    for (int offset = 0; offset < SMALL_SLOT_BYTES; offset += 8) {
        Value word = emit(g, TYPE_PTR, "getelementptr i8, ptr %tiny, i64 %d", offset);
        hash = mix(g, hash, emit(g, TYPE_I64, "load i64, %V, align 1", word));
    }
    for (u32 v = 0; v < g->variable_count; v++) hash = mix(g, hash, digest(g, g->visible.variables[v]));
    line(g, "  store i64 %v, ptr %given, align 1", hash);
    line(g, "  ret %V\n}\n", convert(g, hash, shape->result));
    g->cost += MEMORY_BYTES;
}

static void write_helper(Generator *g, bool is_last) {
    static const char *const attributes[] = {"", "", " noinline", " alwaysinline"};
    Helper helper = {.result = TYPE_I64, .params = {TYPE_I64, TYPE_I64}, .count = 2};
    if (!is_last) {
        helper.result = favoured_type(g);
        helper.count = 1 + below(g, one_in(g, 3) ? MAX_PARAMS : 3);
        for (u32 i = 0; i < helper.count; i++) helper.params[i] = favoured_type(g);
    }
    buffer_printf(g->out, "define %s%s @helper%u(ptr %%given", one_in(g, 3) ? "" : "internal ",
                  name_of(g, helper.result), g->helper_count);
    for (u32 i = 0; i < helper.count; i++) buffer_printf(g->out, ", %s %%a%u", name_of(g, helper.params[i]), i);
    line(g, ")%s {", PICK(g, attributes));
    write_body(g, &helper, 1 + below(g, is_last ? 16 : 5));
    helper.cost = g->cost;
    g->helpers[g->helper_count++] = helper;
}

typedef enum Flavour { COMMON, ODD_INTEGERS, FLOATS, RARE_FLOATS, AGGREGATES, VECTORS, FLAVOUR_COUNT } Flavour;

static Type choose_type(Generator *g, Flavour flavour) {
    static const Type common[] = {TYPE_I1, TYPE_I8, TYPE_I16, TYPE_I32, TYPE_I32, TYPE_I64, TYPE_I64};
    static const Type floats[] = {TYPE_F32, TYPE_F64, TYPE_F16, TYPE_F80, TYPE_F128};
    static const u16 odd_widths[] = {2, 5, 7, 12, 24, 31, 33, 48, 63, 65, 96, 128, 128, 129, 200, 256};
    static const u8 lane_counts[] = {1, 2, 2, 3, 4, 4, 4, 8, 8, 16};
    Type members[3];
    switch (flavour) {
    case ODD_INTEGERS: return type_int(&g->types, PICK(g, odd_widths));
    case FLOATS: return floats[below(g, 2)];
    case RARE_FLOATS: return PICK(g, floats);
    case AGGREGATES:
        for (u32 i = 0; i < COUNT_OF(members); i++)
            members[i] = choose_type(g, one_in(g, 2) ? COMMON : below(g, VECTORS));
        if (one_in(g, 3)) return type_array(&g->types, members[0], 1 + below(g, 3));
        return type_struct(&g->types, members, 1 + below(g, 3), false);
    case VECTORS:
        members[0] = choose_type(g, one_in(g, 3) ? FLOATS : COMMON);
        return type_vector(&g->types, members[0], PICK(g, lane_counts), false);
    default: return PICK(g, common);
    }
}

static const char SUPPORT[] = "define internal i64 @mix(i64 %hash, i64 %more) {\n"
                              "  %sum = add i64 %hash, %more\n"
                              "  %product = mul i64 %sum, -7046029254386353131\n"
                              "  %high = lshr i64 %product, 29\n"
                              "  %mixed = xor i64 %product, %high\n"
                              "  ret i64 %mixed\n"
                              "}\n\n"
                              "define internal i64 @hash(ptr %bytes) noinline {\n"
                              "entry:\n"
                              "  br label %loop\n"
                              "loop:\n"
                              "  %i = phi i64 [ 0, %entry ], [ %next, %loop ]\n"
                              "  %hash = phi i64 [ 0, %entry ], [ %mixed, %loop ]\n"
                              "  %at = getelementptr i64, ptr %bytes, i64 %i\n"
                              "  %word = load i64, ptr %at, align 1\n"
                              "  %mixed = call i64 @mix(i64 %hash, i64 %word)\n"
                              "  %next = add i64 %i, 1\n"
                              "  %more = icmp ult i64 %next, 64\n"
                              "  br i1 %more, label %loop, label %done\n"
                              "done:\n"
                              "  ret i64 %mixed\n"
                              "}\n\n"
                              "@format = private constant [6 x i8] c\"%llx\\0A\\00\"\n"
                              "declare i32 @printf(ptr, ...)\n\n"
                              "define i32 @main() {\n"
                              "  %first = call i64 @test(i64 1, i64 -2)\n"
                              "  %second = call i64 @test(i64 %first, i64 7)\n"
                              "  %third = call i64 @test(i64 0, i64 %second)\n"
                              "  call i32 (ptr, ...) @printf(ptr @format, i64 %third)\n"
                              "  ret i32 0\n"
                              "}\n\n";

Str generate_program(Arena *arena, u64 seed) {
    Buffer text = buffer_make(arena);
    Generator *g = arena_new(arena, Generator);
    *g = (Generator){.arena = arena, .random = seed, .out = &text};
    types_init(&g->types, arena, (Layout){false, 16, 16, 0});
    Flavour flavour = seed % FLAVOUR_COUNT;
    g->palette_count = 2 + below(g, MAX_PALETTE - 1);
    for (u32 i = 0; i < g->palette_count; i++) g->palette[i] = choose_type(g, i % 2 ? flavour : COMMON);

    buffer_printf(&text, "@memory = internal global [%d x i8] c\"", MEMORY_BYTES);
    for (u32 i = 0; i < MEMORY_BYTES; i++) buffer_printf(&text, "\\%02X", one_in(g, 3) ? 0 : below(g, 256));
    buffer_text(&text, "\"\n\n");
    for (u32 left = 1 + below(g, MAX_HELPERS); left--;) write_helper(g, left == 0);
    buffer_text(&text, SUPPORT);
    line(g, "define i64 @test(i64 %x, i64 %y) noinline {");
    Value result = emit(g, TYPE_I64, "call i64 @helper%d(ptr @memory, i64 %x, i64 %y)", g->helper_count - 1);
    line(g, "  ret %V\n}", mix(g, result, emit(g, TYPE_I64, "call i64 @hash(ptr @memory)")));
    return buffer_as_str(&text);
}
