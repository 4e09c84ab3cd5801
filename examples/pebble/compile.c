/* Parses Pebble and builds its IR, in one pass. Every value is a 64-bit integer. */
#include "pebble.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 200 };

typedef struct Compiler {
    Lexer in;
    Scope *scope;
    cg_module *module;
    cg_type *word;
    cg_builder *b;
    uint32_t depth; /* of blocks and brackets */
    bool is_in_function;
} Compiler;

static cg_value *number(Compiler *c, int64_t value) { return cg_const_int(c->b, c->word, value); }
static void note_place(Compiler *c) { cg_builder_set_location(c->b, NULL, c->in.line, c->in.column); }

/* Names. */

static Name take_name(Compiler *c) {
    Name name = {0};
    if (!isalpha((unsigned char)c->in.token[0])) fail(&c->in, "expected a name");
    if (is_at(&c->in, "main") || is_at(&c->in, "printf")) fail(&c->in, "'%s' belongs to C", c->in.token);
    memcpy(name.text, c->in.token, MAX_NAME);
    advance(&c->in);
    return name;
}

static Name take_known_name(Compiler *c) {
    for (uint32_t i = c->scope->count; i--;)
        if (accept(&c->in, c->scope->names[i].text)) return c->scope->names[i];
    fail(&c->in, isalpha((unsigned char)c->in.token[0]) ? "'%s' is not defined" : "unexpected '%s'", c->in.token);
    return (Name){0};
}

static void declare(Compiler *c, Name name) {
    if (c->scope->count < MAX_NAMES)
        c->scope->names[c->scope->count++] = name;
    else
        fail(&c->in, "there are too many names");
}

/* What an earlier module defined is only declared in this one, and the JIT links the two. */
static cg_symbol *symbol_for(Compiler *c, const Name *name) {
    cg_symbol *known = cg_module_find_symbol(c->module, name->text);
    if (known) return known;
    if (name->kind == GLOBAL) return cg_global_new(c->module, name->text, c->word);
    cg_type *params[MAX_PARAMS];
    for (uint32_t i = 0; i < name->param_count; i++) params[i] = c->word;
    return cg_function_new(c->module, name->text, cg_signature_new(c->module, c->word, params, name->param_count));
}

static cg_value *get(Compiler *c, const Name *name) {
    if (name->kind == LOCAL) return cg_variable_get(c->b, name->variable);
    return cg_build_load(c->b, c->word, cg_build_address(c->b, symbol_for(c, name)));
}

static void set(Compiler *c, const Name *name, cg_value *value) {
    if (name->kind == LOCAL)
        cg_variable_set(c->b, name->variable, value);
    else
        cg_build_store(c->b, cg_build_address(c->b, symbol_for(c, name)), value);
}

static void new_variable(Compiler *c, Name name, cg_value *value) {
    name.kind = c->depth || c->is_in_function ? LOCAL : GLOBAL;
    if (name.kind == LOCAL)
        name.variable = cg_variable_new(c->b, c->word);
    else
        cg_global_define(symbol_for(c, &name));
    set(c, &name, value);
    declare(c, name);
}

/* Expressions. */

static const struct Operator {
    const char *sign;
    cg_op op;
    int precedence;
} operators[] = {
    {"==", CG_OP_EQ, 1}, {"!=", CG_OP_NE, 1},  {"<", CG_OP_SLT, 1},  {"<=", CG_OP_SLE, 1},
    {">", CG_OP_SGT, 1}, {">=", CG_OP_SGE, 1}, {"+", CG_OP_ADD, 2},  {"-", CG_OP_SUB, 2},
    {"*", CG_OP_MUL, 3}, {"/", CG_OP_SDIV, 3}, {"%", CG_OP_SREM, 3},
};
enum { ANY_PRECEDENCE = 0, COMPARISON = 1, UNARY = 4 };

static cg_value *expression(Compiler *c, int precedence);

/* Dividing by 0, or the least integer by -1, is undefined in the IR. In Pebble x / 0 is 0 and x / -1 is -x. */
static cg_value *divide(Compiler *c, cg_op op, cg_value *x, cg_value *y) {
    cg_builder *b = c->b;
    cg_value *is_small = cg_build_binary(b, CG_OP_ULE, cg_build_binary(b, CG_OP_ADD, y, number(c, 1)), number(c, 1));
    cg_value *usual = cg_build_binary(b, op, x, cg_build_select(b, is_small, number(c, 1), y));
    return op == CG_OP_SREM ? usual : cg_build_select(b, is_small, cg_build_binary(b, CG_OP_MUL, x, y), usual);
}

static cg_value *call(Compiler *c, const Name *function) {
    cg_value *arguments[MAX_PARAMS];
    expect(&c->in, "(");
    for (uint32_t i = 0; i < function->param_count; i++) {
        if (i) expect(&c->in, ",");
        arguments[i] = expression(c, ANY_PRECEDENCE);
    }
    expect(&c->in, ")");
    return cg_build_call(c->b, symbol_for(c, function), arguments, function->param_count);
}

static cg_value *literal(Compiler *c) {
    char *end = NULL;
    errno = 0;
    int64_t value = strtoll(c->in.token, &end, 10);
    if (*end || errno) fail(&c->in, "'%s' is no 64-bit number", c->in.token);
    advance(&c->in);
    return number(c, value);
}

static cg_value *operand(Compiler *c) {
    if (isdigit((unsigned char)c->in.token[0])) return literal(c);
    if (accept(&c->in, "-")) return cg_build_binary(c->b, CG_OP_SUB, number(c, 0), expression(c, UNARY));
    if (accept(&c->in, "(")) {
        cg_value *inner = expression(c, ANY_PRECEDENCE);
        expect(&c->in, ")");
        return inner;
    }
    Name name = take_known_name(c);
    return name.kind == FUNCTION ? call(c, &name) : get(c, &name);
}

static const struct Operator *take_operator(Compiler *c, int precedence) {
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++)
        if (operators[i].precedence > precedence && accept(&c->in, operators[i].sign)) return &operators[i];
    return NULL;
}

static cg_value *expression(Compiler *c, int precedence) {
    if (++c->depth > MAX_DEPTH) fail(&c->in, "this is nested too deep");
    cg_value *x = operand(c);
    for (const struct Operator *found; (found = take_operator(c, precedence));) {
        cg_value *y = expression(c, found->precedence);
        bool divides = found->op == CG_OP_SDIV || found->op == CG_OP_SREM;
        x = divides ? divide(c, found->op, x, y) : cg_build_binary(c->b, found->op, x, y);
        if (found->precedence == COMPARISON) x = cg_build_convert(c->b, CG_OP_ZEXT, x, c->word);
    }
    c->depth--;
    return x;
}

/* Statements. */

static void statement(Compiler *c);

static void block(Compiler *c) {
    uint32_t outer_names = c->scope->count;
    if (++c->depth > MAX_DEPTH) fail(&c->in, "this is nested too deep");
    expect(&c->in, "{");
    while (!is_at(&c->in, "}") && !is_at(&c->in, "")) statement(c);
    note_place(c);
    expect(&c->in, "}");
    c->depth--;
    c->scope->count = outer_names;
}

/* Reads a condition and a block, which runs if that holds and then goes on to `next`. */
static void guarded_block(Compiler *c, cg_block *next, cg_block *otherwise) {
    cg_block *body = cg_block_new(c->b);
    cg_value *condition = cg_build_binary(c->b, CG_OP_NE, expression(c, ANY_PRECEDENCE), number(c, 0));
    cg_build_branch(c->b, condition, body, otherwise);
    cg_builder_move_to(c->b, body);
    block(c);
    cg_build_jump(c->b, next);
    cg_builder_move_to(c->b, otherwise);
}

static void if_statement(Compiler *c) {
    cg_block *join = cg_block_new(c->b);
    guarded_block(c, join, cg_block_new(c->b));
    if (accept(&c->in, "else")) block(c);
    cg_build_jump(c->b, join);
    cg_builder_move_to(c->b, join);
}

static void while_statement(Compiler *c) {
    cg_block *test = cg_block_new(c->b);
    cg_build_jump(c->b, test);
    cg_builder_move_to(c->b, test);
    guarded_block(c, test, cg_block_new(c->b));
}

static void print(Compiler *c, cg_value *value) {
    static const char pattern[] = "%lld\n";
    cg_module *m = c->module;
    cg_symbol *function = cg_module_find_symbol(m, "printf"), *format = cg_module_find_symbol(m, ".format");
    if (!function) {
        cg_type *pointer = cg_type_pointer(m, 0);
        cg_signature *signature = cg_signature_new(m, cg_type_int(m, 32), &pointer, 1);
        function = cg_function_new(m, "printf", cg_signature_with_varargs(signature, 1));
        format = cg_global_new(m, ".format", cg_type_array(m, cg_type_int(m, 8), sizeof pattern));
        cg_symbol_set_linkage(format, CG_LINKAGE_PRIVATE);
        cg_global_set_bytes(format, 0, pattern, sizeof pattern);
    }
    cg_build_call(c->b, function, (cg_value *[]){cg_build_address(c->b, format), value}, 2);
}

static void simple_statement(Compiler *c) {
    if (accept(&c->in, "let")) {
        Name name = take_name(c);
        expect(&c->in, "=");
        new_variable(c, name, expression(c, ANY_PRECEDENCE));
    } else if (accept(&c->in, "print")) {
        print(c, expression(c, ANY_PRECEDENCE));
    } else if (c->is_in_function && accept(&c->in, "return")) {
        cg_build_return(c->b, expression(c, ANY_PRECEDENCE));
        cg_builder_move_to(c->b, cg_block_new(c->b)); /* for what follows, which never runs */
    } else {
        Name name = take_known_name(c);
        if (name.kind == FUNCTION) {
            call(c, &name);
        } else {
            expect(&c->in, "=");
            set(c, &name, expression(c, ANY_PRECEDENCE));
        }
    }
    expect(&c->in, ";");
}

static void statement(Compiler *c) {
    note_place(c);
    if (accept(&c->in, "if"))
        if_statement(c);
    else if (accept(&c->in, "while"))
        while_statement(c);
    else
        simple_statement(c);
}

/* The top level. */

static void function(Compiler *c) {
    uint32_t line = c->in.line;
    if (cg_module_find_symbol(c->module, c->in.token)) fail(&c->in, "'%s' is already in use", c->in.token);
    Name name = take_name(c), params[MAX_PARAMS];
    name.kind = FUNCTION;
    expect(&c->in, "(");
    if (!is_at(&c->in, ")")) {
        do params[name.param_count++] = take_name(c);
        while (name.param_count < MAX_PARAMS && accept(&c->in, ","));
    }
    expect(&c->in, ")");
    declare(c, name);

    cg_symbol *symbol = symbol_for(c, &name);
    cg_symbol_set_location(symbol, NULL, line, 1);
    cg_builder *top_level = c->b;
    uint32_t outer_names = c->scope->count;
    c->b = cg_function_define(symbol);
    c->is_in_function = true;
    for (uint32_t i = 0; i < name.param_count; i++) new_variable(c, params[i], cg_builder_param(c->b, i));
    block(c);
    cg_build_return(c->b, number(c, 0));
    c->b = top_level;
    c->is_in_function = false;
    c->scope->count = outer_names;
}

bool compile(cg_module *module, Scope *scope, const char *text, const char *entry) {
    cg_type *c_int = cg_type_int(module, 32);
    Compiler c = {lexer_start(cg_module_name(module), text), scope, module, .word = cg_type_int(module, 64)};
    c.b = cg_function_define(cg_function_new(module, entry, cg_signature_new(module, c_int, NULL, 0)));
    while (!is_at(&c.in, "")) accept(&c.in, "fn") ? function(&c) : statement(&c);
    cg_build_return(c.b, cg_const_int(c.b, c_int, 0));
    return !c.in.has_failed;
}
