/* The interpreter's entry points, a module's symbols, and a program's start and end. */
#include "base/sort.h"
#include "interp/state.h"

Interp *interp_new(Arena *arena, Module *module, const InterpOptions *options) {
    Interp *interp = arena_new(arena, Interp);
    *interp = (Interp){.module = module, .options = *options};
    interp->stack = interp->heap = arena_make(module->env);
    interp->options.vscale = MAX(options->vscale, 1U);
    interp->entities = arena_zeroed(arena, Entity, module->symbols.count);
    for (u32 i = 0; i < TEMPORARIES; i++) interp->temporaries[i] = arena_array(arena, u64, TEMPORARY_WORDS);
    return interp;
}

void interp_free(Interp *interp) {
    free_callbacks(interp);
    arena_clear(&interp->stack);
    arena_clear(&interp->heap);
}

static void *find_native(Interp *interp, const Symbol *symbol) {
    void *address = interp->options.find_native ? interp->options.find_native(symbol->name.data) : NULL;
    if (!address && symbol->linkage != LINKAGE_WEAK)
        interp_fail(interp, STATUS_UNRESOLVED, "undefined symbol '%s'", symbol->name.data);
    return address;
}

/* A variable gets its contents later, since they may name a long chain of others. */
static void *place(Interp *interp, SymbolId id) {
    const Symbol *symbol = ir_symbol(interp->module, id);
    i64 offset = 0;
    for (; symbol->kind == SYMBOL_ALIAS; symbol = ir_symbol(interp->module, id))
        offset += symbol->aliasee_offset, id = symbol->aliasee;
    Entity *entity = &interp->entities[id];
    if (!entity->address && symbol->body) {
        entity->address = make_callback(interp, id);
        map_put(&interp->heap, &interp->functions, (uintptr_t)entity->address, id);
    } else if (!entity->address && symbol->kind == SYMBOL_VARIABLE && symbol->defined) {
        const TypeInfo *info = interp_type(interp, symbol->type);
        u32 align_log2 = MAX(symbol->align_log2, log2_floor(info->align));
        entity->address =
            allocate_zeroed(&interp->heap, MAX((u64)info->size.fixed, symbol->initializer.length), align_log2);
        vec_push(&interp->heap, &interp->uninitialized, id);
    } else if (!entity->address) {
        entity->address = find_native(interp, symbol);
    }
    return offset ? (u8 *)entity->address + offset : entity->address;
}

static void initialize(Interp *interp, SymbolId id) {
    const Initializer *initializer = &ir_symbol(interp->module, id)->initializer;
    u8 *memory = interp->entities[id].address;
    if (initializer->length) memcpy(memory, initializer->bytes, initializer->length);
    vec_each (field, &initializer->addresses) {
        u64 value = (uintptr_t)place(interp, field->target) + (u64)field->addend;
        if (field->minus) value -= (uintptr_t)place(interp, field->minus);
        store_integer(memory + field->offset, value, field->size, interp->module->types.layout.big_endian);
    }
}

void *interp_address(Interp *interp, SymbolId symbol) {
    void *address = place(interp, symbol);
    while (interp->uninitialized.count) initialize(interp, vec_pop(&interp->uninitialized));
    return address;
}

static Lane *new_value(Interp *interp, Type type) {
    return (Lane *)arena_array(&interp->stack, u64, value_words(interp, type));
}

bool execute_from_memory(Interp *interp, SymbolId function, const void *const *arguments, u64 poison, void *result) {
    const Symbol *symbol = ir_symbol(interp->module, function);
    if (!symbol->body) interp_fail(interp, STATUS_INVALID, "'%s' is not a function with a body", symbol->name.data);
    const Signature *signature = ir_signature(interp->module, symbol->body->signature);
    const Lane **values = arena_array(&interp->stack, const Lane *, signature->count);
    for (u32 i = 0; i < signature->count; i++) {
        Lane *value = new_value(interp, signature->params[i].type);
        if (i < 64 && poison >> i & 1)
            value_clear(interp, signature->params[i].type, value, true);
        else
            memory_load(interp, signature->params[i].type, value, arguments[i]);
        values[i] = value;
    }
    Lane *returned = new_value(interp, signature->result.type);
    execute(interp, function, signature, values, returned);
    if (result) memory_store(interp, signature->result.type, returned, result);
    return !value_has_poison(interp, signature->result.type, returned);
}

typedef struct Request {
    Interp *interp;
    SymbolId function;
    const void *const *arguments;
    u64 poison;
    void *result;
    bool is_defined;
} Request;

static void serve(void *data) {
    Request *request = data;
    request->is_defined =
        execute_from_memory(request->interp, request->function, request->arguments, request->poison, request->result);
}

/* Leaves the interpreter usable, whether or not the call fails. */
static bool attempt(Request *request) {
    Interp *interp = request->interp;
    ArenaMark mark = arena_mark(&interp->stack);
    u32 native_depth = interp->native_depth;
    if (!native_depth) interp->steps = 0;
    interp->has_exited = false;
    bool has_returned = env_protect(interp->module->env, serve, request);
    arena_release(&interp->stack, mark);
    interp->native_depth = native_depth;
    return has_returned;
}

bool interp_call_with_poison(Interp *interp, SymbolId function, const void *const *arguments, u64 poison,
                             void *result) {
    Request request = {interp, function, arguments, poison, result, false};
    if (!attempt(&request)) env_fail_again(interp->module->env);
    return request.is_defined;
}

bool interp_call(Interp *interp, SymbolId function, const void *const *arguments, void *result) {
    return interp_call_with_poison(interp, function, arguments, 0, result);
}

bool intercept_call(Interp *interp, const Symbol *callee, const Signature *call, const Lane *const *arguments) {
    static const char *const refused[] = {"setjmp",   "_setjmp",    "sigsetjmp",     "__sigsetjmp",    "longjmp",
                                          "_longjmp", "siglongjmp", "__longjmp_chk", "pthread_create", "thrd_create",
                                          "vfork",    "getcontext", "setcontext",    "swapcontext"};
    for (u32 i = 0; i < COUNT_OF(refused); i++)
        if (strcmp(callee->name.data, refused[i]) == 0)
            interp_fail(interp, STATUS_UNSUPPORTED, "the interpreter cannot run '%s'", refused[i]);
    if (call->count && str_equal(callee->name, STR("exit"))) {
        interp->has_exited = true;
        interp->exit_status = (int)arguments[0]->bits[0];
        interp_fail(interp, STATUS_UNSUPPORTED, "the interpreted function called exit(%d)", interp->exit_status);
    }
    if (!call->count || !str_equal(callee->name, STR("atexit"))) return false;
    SymbolId handler = map_get(&interp->functions, arguments[0]->bits[0]);
    if (!handler) interp_fail(interp, STATUS_UNSUPPORTED, "the interpreter's atexit takes only the module's functions");
    vec_push(&interp->heap, &interp->exit_handlers, handler);
    return true;
}

/* Runs a function that may take as many of main's arguments as it likes. False if it calls `exit`. */
static bool run_part(Interp *interp, SymbolId function, const void *const *arguments, void *status) {
    static const Type types[] = {TYPE_I32, TYPE_PTR, TYPE_PTR};
    const Symbol *symbol = ir_symbol(interp->module, function);
    const Signature *signature = ir_signature(interp->module, symbol->signature);
    bool fits = signature->count <= COUNT_OF(types);
    for (u32 i = 0; fits && i < signature->count; i++) fits = signature->params[i].type == types[i];
    if (!fits) ir_fail(interp->module, STATUS_INVALID, symbol->loc, "'%s' has unusual parameters", symbol->name.data);
    Request request = {interp, function, arguments, 0, signature->result.type == TYPE_I32 ? status : NULL, false};
    if (!attempt(&request) && !interp->has_exited) env_fail_again(interp->module->env);
    return !interp->has_exited;
}

static SortItem *by_priority(Interp *interp, const Structor *structors, u32 count) {
    SortItem *order = arena_array(&interp->heap, SortItem, count);
    for (u32 i = 0; i < count; i++) order[i] = (SortItem){structors[i].priority, structors[i].function};
    sort_items(&interp->heap, order, count);
    return order;
}

int interp_run_main(Interp *interp, int argc, char **argv) {
    const Module *module = interp->module;
    bool is_big = module->types.layout.big_endian;
    SymbolId start = ir_find_symbol(module, STR("main"));
    if (!start || !ir_symbol(module, start)->body)
        interp_fail(interp, STATUS_UNRESOLVED, "the module defines no 'main'");
    u8 count[4], vector[8], environment[8], status[4] = {0};
    store_integer(count, (u64)argc, sizeof count, is_big);
    store_integer(vector, (uintptr_t)argv, sizeof vector, is_big);
    store_integer(environment, (uintptr_t)arena_new(&interp->heap, char *), sizeof environment, is_big);
    const void *arguments[] = {count, vector, environment};

    bool goes_on = true;
    SortItem *order = by_priority(interp, module->constructors.items, module->constructors.count);
    for (u32 i = 0; i < module->constructors.count && goes_on; i++)
        goes_on = run_part(interp, (SymbolId)order[i].value, arguments, NULL);
    if (goes_on && run_part(interp, start, arguments, status))
        interp->exit_status = (int)load_integer(status, sizeof status, is_big);
    while (interp->exit_handlers.count) run_part(interp, vec_pop(&interp->exit_handlers), arguments, NULL);
    order = by_priority(interp, module->destructors.items, module->destructors.count);
    for (u32 i = module->destructors.count; i--;) run_part(interp, (SymbolId)order[i].value, arguments, NULL);
    return interp->exit_status;
}
