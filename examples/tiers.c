/* A bytecode VM that tiers up: it interprets each function until that is hot, then compiles it and swaps it in.
 *
 * Every call goes through the callee's entry, so neither interpreted nor compiled callers care which tier it is in. */
#include <codegen/codegen.h>
#include <stdio.h>

enum { REGISTERS = 4, MAX_LENGTH = 16, HOT_CALLS = 100 };

/* `to`, `x` and `y` are registers. The argument comes in register 0, and the others start as 0. */
typedef struct Instruction {
    enum { END, CONSTANT, ADD, MULTIPLY, JUMP_IF_LESS, CALL, RETURN } op;
    int to, x, y;
    int number; /* the constant, the place to jump to, or the function to call */
} Instruction;

typedef struct Function {
    const char *name;
    Instruction code[MAX_LENGTH];
    cg_callback *interpreted;
    cg_entry *entry;
    long calls; /* that were interpreted */
} Function;

enum { SQUARE, SUM_OF_SQUARES, FUNCTIONS };

/* clang-format off */
static Function functions[FUNCTIONS] = {
    [SQUARE] = {"square", .code = {
        {MULTIPLY, .to = 0, .x = 0, .y = 0},
        {RETURN, .x = 0},
    }},
    [SUM_OF_SQUARES] = {"sum_of_squares", .code = {
        {CONSTANT, .to = 3, .number = 1},
        {ADD, .to = 1, .x = 1, .y = 3},
        {CALL, .to = 3, .x = 1, .number = SQUARE},
        {ADD, .to = 2, .x = 2, .y = 3},
        {JUMP_IF_LESS, .x = 1, .y = 0, .number = 0},
        {RETURN, .x = 2},
    }},
};
/* clang-format on */

static cg_jit *jit;

static int64_t call(int function, int64_t argument) {
    return ((int64_t (*)(int64_t))cg_entry_address(functions[function].entry))(argument);
}

static int64_t interpret(const Function *function, int64_t argument) {
    int64_t r[REGISTERS] = {argument};
    for (int next = 0;;) {
        Instruction i = function->code[next++];
        switch (i.op) {
        case CONSTANT: r[i.to] = i.number; break;
        case ADD: r[i.to] = r[i.x] + r[i.y]; break;
        case MULTIPLY: r[i.to] = r[i.x] * r[i.y]; break;
        case JUMP_IF_LESS: next = r[i.x] < r[i.y] ? i.number : next; break;
        case CALL: r[i.to] = call(i.number, r[i.x]); break;
        default: return r[i.x];
        }
    }
}

static cg_signature *signature_in(cg_module *module) {
    cg_type *i64 = cg_type_int(module, 64);
    return cg_signature_new(module, i64, &i64, 1);
}

/* A name that the module does not define is bound to the entry of that name. */
static cg_symbol *symbol_for(cg_module *module, const Function *function) {
    cg_symbol *known = cg_module_find_symbol(module, function->name);
    return known ? known : cg_function_new(module, function->name, signature_in(module));
}

/* A variable for each register and a block for each instruction: the optimizer tidies that up. */
static void translate(cg_module *module, const Function *function) {
    cg_type *i64 = cg_type_int(module, 64);
    cg_builder *b = cg_function_define(symbol_for(module, function));
    cg_variable *r[REGISTERS];
    cg_block *blocks[MAX_LENGTH];
    for (int n = 0; n < REGISTERS; n++) {
        r[n] = cg_variable_new(b, i64);
        cg_variable_set(b, r[n], n ? cg_const_zero(b, i64) : cg_builder_param(b, 0));
    }
    for (int n = 0; n < MAX_LENGTH; n++) blocks[n] = cg_block_new(b);
    cg_build_jump(b, blocks[0]);
    for (int n = 0; function->code[n].op != END; n++) {
        Instruction i = function->code[n];
        cg_builder_move_to(b, blocks[n]);
        cg_value *x = cg_variable_get(b, r[i.x]), *y = cg_variable_get(b, r[i.y]), *result;
        switch (i.op) {
        case CONSTANT: result = cg_const_int(b, i64, i.number); break;
        case ADD: result = cg_build_binary(b, CG_OP_ADD, x, y); break;
        case MULTIPLY: result = cg_build_binary(b, CG_OP_MUL, x, y); break;
        case CALL: result = cg_build_call(b, symbol_for(module, &functions[i.number]), &x, 1); break;
        case JUMP_IF_LESS:
            cg_build_branch(b, cg_build_binary(b, CG_OP_SLT, x, y), blocks[i.number], blocks[n + 1]);
            continue;
        default: cg_build_return(b, x); continue;
        }
        cg_variable_set(b, r[i.to], result);
        cg_build_jump(b, blocks[n + 1]);
    }
}

/* This could as well run on another thread. If it fails, the function just stays interpreted. */
static void tier_up(const Function *function) {
    cg_module *module = cg_module_new(function->name);
    translate(module, function);
    cg_code *code = cg_jit_add(jit, module);
    cg_entry_replace(function->entry, cg_code_find(code, function->name), NULL);
    printf("%s: %s\n", function->name, code ? "compiled" : cg_module_error(module));
    cg_module_free(module);
}

static void enter_interpreter(void *user, const void *const *arguments, void *result) {
    Function *function = user;
    if (++function->calls == HOT_CALLS) tier_up(function);
    *(int64_t *)result = interpret(function, *(const int64_t *)arguments[0]);
}

int main(void) {
    jit = cg_jit_new();
    cg_module *types = cg_module_new("types");
    for (Function *f = functions; f < functions + FUNCTIONS; f++) {
        f->interpreted = cg_callback_new(jit, signature_in(types), enter_interpreter, f);
        f->entry = cg_entry_new(jit, f->name, cg_callback_address(f->interpreted));
        if (!f->entry) return 1;
    }
    cg_module_free(types);

    int64_t total = 0;
    for (int64_t n = 1; n <= 1000; n++) total += call(SUM_OF_SQUARES, n);
    printf("the total is %lld\n", (long long)total);

    for (Function *f = functions; f < functions + FUNCTIONS; f++) {
        printf("%s: %ld calls were interpreted\n", f->name, f->calls);
        cg_callback_free(f->interpreted);
    }
    cg_jit_free(jit);
}
