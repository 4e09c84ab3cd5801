/* The module around the functions: its header, names, declarations and variables. */
#include "target/ptx/ptx.h"

#include <inttypes.h>

enum { MAX_CONSTANT_BYTES = 64 << 10, ITEMS_PER_LINE = 24, VERSION_WITH_BYTE_MASKS = 71 };

/* Names. */

static bool is_letter(char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; }
static bool is_word_byte(char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '_'; }

/* Names that start with `$` are kept for our own use. */
static bool is_identifier(Str name) {
    static const char reserved[][16] = {"", "_", "WARP_SZ", "function_name", "inlined_at", "A7"};
    for (u32 i = 0; i < COUNT_OF(reserved); i++)
        if (str_equal(name, str_from(reserved[i]))) return false;
    for (size_t i = 1; i < name.length; i++)
        if (!is_word_byte(name.data[i]) && name.data[i] != '$') return false;
    return is_letter(name.data[0]) || name.data[0] == '_';
}

void ptx_identifier(Buffer *out, Str name) {
    if (is_identifier(name)) {
        buffer_str(out, name);
        return;
    }
    buffer_text(out, "$_");
    for (const char *at = name.data; at < name.data + name.length; at++)
        is_word_byte(*at) ? buffer_byte(out, (u8)*at) : buffer_printf(out, "$%02x", (u8)*at);
}

void ptx_name(Program *program, Buffer *out, SymbolId id) {
    map_put(program->arena, &program->is_named, id, true);
    ptx_identifier(out, ir_symbol(program->module, id)->name);
}

const char *ptx_space_name(const Module *module, u32 space, Loc loc) {
    switch (space) {
    case SPACE_GENERIC: return "";
    case SPACE_GLOBAL: return ".global";
    case SPACE_SHARED: return ".shared";
    case SPACE_CONSTANT: return ".const";
    case SPACE_LOCAL: return ".local";
    case SPACE_PARAM: return ".param";
    default: ir_fail(module, STATUS_UNSUPPORTED, loc, "PTX has no address space %u; it has 0, 1, 3, 4 and 5", space);
    }
}

/* Variables. */

static _Noreturn void refuse(const Program *program, const Symbol *symbol, const char *reason) {
    ir_fail(program->module, STATUS_UNSUPPORTED, symbol->loc, "@%s %s", symbol->name.data, reason);
}

static bool has_storage(const Symbol *symbol) {
    return symbol->kind == SYMBOL_VARIABLE && symbol->address_space != SPACE_LOCAL && !gpu_names_register(symbol);
}

static bool is_defined_here(const Symbol *symbol) {
    return symbol->defined && symbol->linkage != LINKAGE_AVAILABLE_EXTERNALLY;
}

/* An initializer does not say which kind of pointer it holds, but the variable's type does. */
static bool holds_generic_address(const Types *types, Type type, u64 offset) {
    const TypeInfo *info = type_info(types, type);
    while (info->kind >= KIND_VECTOR) {
        Field member = {info->element, {0, 0}};
        if (info->kind == KIND_STRUCT) {
            u64 low = 0;
            for (u64 step = (u64)1 << log2_floor(info->count); step; step /= 2)
                if (low + step < info->count && (u64)info->fields[low + step].offset.fixed <= offset) low += step;
            member = info->fields[low];
        }
        info = type_info(types, member.type);
        offset = (offset - (u64)member.offset.fixed) % (u64)MAX(info->size.fixed, 1);
    }
    return !info->address_space;
}

static void write_address(Program *program, Buffer *out, const Symbol *holder, const DataAddress *address) {
    const Symbol *target = ir_symbol(program->module, address->target);
    bool is_variable = target->kind == SYMBOL_VARIABLE;
    if (address->minus || address->size != sizeof(u64) || (!is_variable && address->addend))
        refuse(program, holder, "holds a part of an address or a distance, which a PTX initializer cannot");
    if (is_variable && (!has_storage(target) || target->address_space == SPACE_SHARED))
        refuse(program, holder, "holds the address of shared or local memory, which is not known until a launch");
    bool is_generic = is_variable && holds_generic_address(&program->module->types, holder->type, address->offset);
    if (is_generic) buffer_text(out, "generic(");
    ptx_name(program, out, address->target);
    if (is_generic) buffer_byte(out, ')');
    if (address->addend) buffer_printf(out, "+%" PRId64, address->addend);
}

/* Zeros at the end are left out. */
static void write_initializer(Program *program, Buffer *out, const Symbol *symbol, u32 item_size) {
    const Initializer *data = &symbol->initializer;
    u32 next = 0;
    for (u64 at = 0; at < data->length || next < data->addresses.count; at += item_size) {
        buffer_text(out, !at ? " = {" : at / item_size % ITEMS_PER_LINE ? ", " : ",\n    ");
        const DataAddress *address = next < data->addresses.count ? &data->addresses.items[next] : NULL;
        if (!address || at < address->offset) {
            u32 present = at < data->length ? (u32)MIN(data->length - at, item_size) : 0;
            buffer_printf(out, "%" PRIu64, present ? load_integer(data->bytes + at, present, false) : 0);
            continue;
        }
        if (item_size == 1) buffer_printf(out, "0x%" PRIX64 "(", (u64)0xff << 8 * (at - address->offset));
        write_address(program, out, symbol, address);
        if (item_size == 1) buffer_byte(out, ')');
        next += at + item_size >= address->offset + address->size;
    }
    if (data->length || data->addresses.count) buffer_byte(out, '}');
}

static u64 size_of(const Program *program, const Symbol *variable) {
    return (u64)type_info(&program->module->types, variable->type)->size.fixed;
}

static void write_variable(Program *program, Buffer *out, SymbolId id) {
    const Symbol *symbol = ir_symbol(program->module, id);
    const Initializer *data = &symbol->initializer;
    bool is_here = is_defined_here(symbol), is_shared = symbol->address_space == SPACE_SHARED;
    if (symbol->tls) refuse(program, symbol, "is thread-local; on a GPU, put it in address space 5");
    for (u64 i = 0; is_shared && i < data->length + data->addresses.count; i++)
        if (i >= data->length || data->bytes[i])
            refuse(program, symbol, "is in shared memory, which cannot be initialized");

    u32 item_size = is_here && data->addresses.count ? sizeof(u64) : 1;
    vec_each (address, &data->addresses)
        if (address->offset % sizeof(u64)) item_size = 1, ptx_need_version(program, VERSION_WITH_BYTE_MASKS);
    u64 items = (size_of(program, symbol) + item_size - 1) / item_size;
    buffer_printf(out, "%s%s .align %" PRIu64 " .%s ", is_shared && is_here ? "" : ptx_linkage(symbol),
                  ptx_space_name(program->module, gpu_home_of(symbol), symbol->loc),
                  MAX((u64)1 << symbol->align_log2, item_size), item_size > 1 ? "u64" : "u8");
    ptx_identifier(out, symbol->name);
    /* A launch gives the size of undefined shared memory. */
    !is_here && (is_shared || !items) ? buffer_text(out, "[]") : buffer_printf(out, "[%" PRIu64 "]", MAX(items, 1));
    if (is_here && !is_shared) write_initializer(program, out, symbol, item_size);
    buffer_text(out, ";\n");
}

typedef struct Visit {
    SymbolId id;
    u32 next; /* of its addresses */
} Visit;

/* Each comes after those that it points to. */
static void write_variables(Program *program, Buffer *out) {
    enum { UNSEEN, OPEN, WRITTEN };
    const Module *module = program->module;
    u8 *states = arena_zeroed(program->arena, u8, module->symbols.count);
    Vec(Visit) path = {0};
    u64 constant_bytes = 0;
    for (SymbolId root = 1; root < module->symbols.count; root++) {
        const Symbol *symbol = ir_symbol(module, root);
        if (!has_storage(symbol) || !(is_defined_here(symbol) || map_get(&program->is_named, root))) continue;
        if (symbol->address_space == SPACE_CONSTANT &&
            (constant_bytes += size_of(program, symbol)) > MAX_CONSTANT_BYTES)
            refuse(program, symbol, "does not fit in the 64 KiB of constant memory");
        if (states[root] == UNSEEN) vec_push(program->arena, &path, (Visit){root, 0});
        while (path.count) {
            Visit *top = &vec_last(&path);
            const Symbol *holder = ir_symbol(module, top->id);
            states[top->id] = OPEN;
            if (!is_defined_here(holder) || top->next == holder->initializer.addresses.count) {
                write_variable(program, out, top->id);
                states[vec_pop(&path).id] = WRITTEN;
                continue;
            }
            SymbolId target = holder->initializer.addresses.items[top->next++].target;
            if (states[target] == OPEN)
                refuse(program, holder, "is part of a cycle of initializers, which PTX cannot declare");
            if (states[target] == UNSEEN && has_storage(ir_symbol(module, target)))
                vec_push(program->arena, &path, (Visit){target, 0});
        }
    }
}

/* The module. */

void *ptx_begin(Job *job, Arena *arena, bool as_text) {
    (void)as_text; /* PTX has no other form */
    Module *module = job->module;
    Program *program = arena_new(arena, Program);
    *program = (Program){module, arena, .functions = buffer_make(arena)};
    for (u32 i = 0; i < module->cpus.count; i++) {
        Cpu cpu = job->cpus[i];
        if (cpu.features &&
            (!program->cpu.features || ptx_architecture(cpu)->number > ptx_architecture(program->cpu)->number))
            program->cpu = cpu;
    }
    program->version = ptx_architecture(program->cpu)->version;
    vec_each (structor, &module->constructors)
        refuse(program, ir_symbol(module, structor->function), "is a constructor, and nothing would run it on a GPU");
    vec_each (structor, &module->destructors)
        refuse(program, ir_symbol(module, structor->function), "is a destructor, and nothing would run it on a GPU");
    for (SymbolId id = 1; id < module->symbols.count; id++)
        if (ir_symbol(module, id)->kind == SYMBOL_ALIAS)
            refuse(program, ir_symbol(module, id), "is an alias, which is not supported in PTX");
    return program;
}

void ptx_write(Job *job, Buffer *out) {
    Program *program = job->program;
    Buffer variables = buffer_make(program->arena);
    write_variables(program, &variables);
    buffer_printf(out, ".version %u.%u\n.target %s\n.address_size 64\n\n", program->version / 10, program->version % 10,
                  ptx_architecture(program->cpu)->name);
    for (SymbolId id = 1; id < job->module->symbols.count; id++) {
        const Symbol *symbol = ir_symbol(job->module, id);
        if (symbol->kind != SYMBOL_FUNCTION || !map_get(&program->is_named, id)) continue;
        buffer_text(out, ptx_linkage(symbol));
        ptx_function_head(job->module, out, symbol);
        buffer_text(out, ";\n");
    }
    buffer_str(out, buffer_as_str(&variables));
    buffer_str(out, buffer_as_str(&program->functions));
}
