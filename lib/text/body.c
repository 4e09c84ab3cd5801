/* Reads a function's blocks. It is built in memory that each function uses in turn, which stays in the cache, and is
 * then copied into one allocation of the right size: fresh pages cost more than the copy. */
#include "text/reader.h"

enum { USUAL_CONSTANTS = 32 };

bool more_operands(Reader *r) {
    if (!lex_accept(&r->in, ',')) return false;
    r->has_comma = *r->in.at == '!';
    return !r->has_comma;
}

void expect_value(Reader *r, Ref value, Expectation expectation) {
    vec_push(&r->scratch, &r->expectations, expectation);
    map_put(&r->scratch, &r->expected, map_pair(r->work.symbol, value), r->expectations.count);
}

u32 expected_likelihood(const Reader *r, Ref condition) {
    if (!r->expectations.count) return 0;
    const Function *fn = &r->work;
    const Inst *test = ir_inst(fn, condition);
    u32 found = map_get(&r->expected, map_pair(fn->symbol, condition));
    bool compares =
        !found && test->op == OP_ICMP && icmp_is_equality(test->predicate) && ir_is_const(fn, test->args[1]);
    if (compares) found = map_get(&r->expected, map_pair(fn->symbol, test->args[0]));
    if (!found) return 0;
    Expectation expectation = r->expectations.items[found - 1];
    bool holds = compares ? (expectation.value == test->args[1]) == (test->predicate == ICMP_EQ)
                          : ir_const_bits(fn, expectation.value) != 0;
    return holds ? expectation.likelihood : CERTAIN - expectation.likelihood;
}

static bool is_at_label(Lexer *in) { return *in->at == '"' || in->at[lex_peek_word(in).length] == ':'; }

static void read_statement(Reader *r) {
    Lexer *in = &r->in;
    r->b.loc = loc_here(r);
    r->annotated = 0;
    r->first_built = r->work.insts.count;
    if (*in->at == '%') {
        Key key = lex_key(in, '%');
        lex_expect(in, '=');
        Ref result = read_instruction(r);
        if (!result) reject(r, "an instruction with no result cannot have a name");
        define_value(r, key, result);
    } else if (lex_is_at(in, "#dbg_")) {
        in->at++;
        lex_skip_word(in);
        lex_skip_brackets(in);
        return;
    } else {
        Ref result = read_instruction(r);
        if (result) define_value(r, key_of_number(r->next_number), result);
    }
    if (!r->has_comma && !lex_accept(in, ',')) return;
    r->has_comma = false;
    do read_attachment(r);
    while (lex_accept(in, ','));
}

/* `block` is 0 for any but the entry. */
static void read_block(Reader *r, Block block) {
    Lexer *in = &r->in;
    Function *fn = &r->work;
    r->b.loc = loc_here(r);
    Key key = key_of_number(r->next_number);
    if (is_at_label(in)) {
        key = lex_bare_key(in);
        lex_expect(in, ':');
    }
    define_block(r, key, block);
    do read_statement(r);
    while (!op_has(ir_op(fn, ir_terminator(fn, r->b.block)), IS_TERMINATOR));
}

void read_body(Reader *r, SymbolId symbol, const Key *names) {
    Module *module = r->module;
    Symbol *owner = ir_symbol(module, symbol);
    Function *fn = &r->work;
    owner->body = arena_new(&module->arena, Function);
    owner->body->arena = arena_make(module->env);
    ir_function_init(fn, module, symbol, owner->signature, r->most_insts, r->most_blocks);
    index_reserve(&fn->arena, &fn->constants, USUAL_CONSTANTS);
    r->next_number = 0;
    r->expectations.count = 0;
    for (u32 i = 0; i < ir_signature(module, owner->signature)->count; i++) {
        ir_inst(fn, ir_param(i))->loc = owner->loc;
        define_value(r, names[i], ir_param(i));
    }

    lex_expect(&r->in, '{');
    read_block(r, ENTRY_BLOCK);
    while (!lex_accept(&r->in, '}')) read_block(r, 0);
    check_early_uses(r);
    draft_finish(&r->draft);
    r->function = r->first_built = 0;

    if (ir_function_is_huge(fn)) {
        *owner->body = *fn;
        fn->arena = arena_make(module->env);
        return;
    }
    r->most_insts = MAX(r->most_insts, fn->insts.count);
    r->most_blocks = MAX(r->most_blocks, fn->blocks.count);
    ir_function_pack(owner->body, fn);
    ir_function_free(fn);
}
