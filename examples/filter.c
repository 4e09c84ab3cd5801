/* A query engine's filter: compiles a WHERE clause to a loop over rows, which calls the host for what it cannot do.
 *
 *     price < 500 AND (stock > 0 OR name LIKE '*lamp*')
 */
#include <codegen/codegen.h>
#include <fnmatch.h>
#include <stdio.h>

typedef struct Row {
    const char *name;
    int32_t price, stock;
} Row;
enum { NAME, PRICE, STOCK };

typedef struct Clause {
    enum { AND, OR, BELOW, ABOVE, LIKE } kind;
    const struct Clause *left, *right;
    uint32_t column;
    int32_t number;
    const char *pattern;
} Clause;

/* Writes the numbers of the rows that match, and returns how many do. */
typedef int64_t Filter(const Row *rows, int64_t count, int64_t *matches);

static bool like(const char *text, const char *pattern) { return fnmatch(pattern, text, 0) == 0; }

typedef struct Compiler {
    cg_builder *b;
    cg_type *row_type;
    cg_symbol *like;
    cg_value *row;
} Compiler;

static cg_value *build_test(const Compiler *c, const Clause *clause) {
    cg_type *type = cg_type_field(c->row_type, clause->column);
    cg_value *cell = cg_build_load(c->b, type, cg_build_field_address(c->b, c->row_type, c->row, clause->column));
    if (clause->kind != LIKE)
        return cg_build_binary(c->b, clause->kind == BELOW ? CG_OP_SLT : CG_OP_SGT, cell,
                               cg_const_int(c->b, type, clause->number));
    cg_value *arguments[] = {cell, cg_const_int(c->b, type, (intptr_t)clause->pattern)};
    return cg_build_call(c->b, c->like, arguments, 2);
}

/* AND and OR look at their right side only if they must. */
static void build_clause(const Compiler *c, const Clause *clause, cg_block *yes, cg_block *no) {
    if (clause->kind != AND && clause->kind != OR) {
        cg_build_branch(c->b, build_test(c, clause), yes, no);
        return;
    }
    cg_block *right = cg_block_new(c->b);
    build_clause(c, clause->left, clause->kind == AND ? right : yes, clause->kind == AND ? no : right);
    cg_builder_move_to(c->b, right);
    build_clause(c, clause->right, yes, no);
}

static void increment(cg_builder *b, cg_variable *counter) {
    cg_value *old = cg_variable_get(b, counter);
    cg_variable_set(b, counter, cg_build_binary(b, CG_OP_ADD, old, cg_const_int(b, cg_value_type(old), 1)));
}

static void build_filter(cg_module *m, const Clause *where) {
    cg_type *i32 = cg_type_int(m, 32), *i64 = cg_type_int(m, 64), *pointer = cg_type_pointer(m, 0);
    cg_signature *like_signature = cg_signature_new(m, cg_type_int(m, 1), (cg_type *[]){pointer, pointer}, 2);
    cg_signature *signature = cg_signature_new(m, i64, (cg_type *[]){pointer, i64, pointer}, 3);
    cg_builder *b = cg_function_define(cg_function_new(m, "filter", signature));
    Compiler c = {.b = b,
                  .row_type = cg_type_struct(m, (cg_type *[]){pointer, i32, i32}, 3),
                  .like = cg_function_new(m, "like", cg_signature_with_c_types(like_signature))};
    cg_block *head = cg_block_new(b), *test = cg_block_new(b), *match = cg_block_new(b);
    cg_block *step = cg_block_new(b), *done = cg_block_new(b);
    cg_variable *seen = cg_variable_new(b, i64), *found = cg_variable_new(b, i64);
    cg_variable_set(b, seen, cg_const_zero(b, i64));
    cg_variable_set(b, found, cg_const_zero(b, i64));
    cg_build_jump(b, head);

    cg_builder_move_to(b, head);
    cg_value *number = cg_variable_get(b, seen), *count = cg_variable_get(b, found);
    cg_build_branch(b, cg_build_binary(b, CG_OP_SLT, number, cg_builder_param(b, 1)), test, done);

    cg_builder_move_to(b, test);
    c.row = cg_build_element_address(b, c.row_type, cg_builder_param(b, 0), &number, 1, CG_FLAG_INBOUNDS);
    build_clause(&c, where, match, step);

    cg_builder_move_to(b, match);
    cg_build_store(b, cg_build_element_address(b, i64, cg_builder_param(b, 2), &count, 1, CG_FLAG_INBOUNDS), number);
    increment(b, found);
    cg_build_jump(b, step);

    cg_builder_move_to(b, step);
    increment(b, seen);
    cg_build_jump(b, head);

    cg_builder_move_to(b, done);
    cg_build_return(b, count);
}

int main(void) {
    static const Row rows[] = {
        {"desk lamp", 120, 0}, {"desk", 900, 4}, {"chair", 300, 7}, {"shelf", 200, 0}, {"floor lamp", 650, 2}};
    enum { ROWS = sizeof rows / sizeof *rows };
    static const Clause cheap = {BELOW, .column = PRICE, .number = 500}, stocked = {ABOVE, .column = STOCK};
    static const Clause lamp = {LIKE, .column = NAME, .pattern = "*lamp*"};
    static const Clause either = {OR, .left = &stocked, .right = &lamp},
                        where = {AND, .left = &cheap, .right = &either};

    cg_jit *jit = cg_jit_new(); /* an engine keeps one for all its queries */
    cg_jit_bind(jit, "like", (void *)like);

    cg_module *module = cg_module_new("query");
    build_filter(module, &where);
    cg_code *code = cg_jit_add(jit, module);
    if (!code) puts(cg_module_error(module));
    cg_module_free(module);

    Filter *filter = (Filter *)cg_code_find(code, "filter");
    int64_t matches[ROWS], count = filter ? filter(rows, ROWS, matches) : 0;
    for (int64_t i = 0; i < count; i++) puts(rows[matches[i]].name);
    cg_code_free(code);
    cg_jit_free(jit);
    return !filter;
}
