#include "target/agx/program.h"

enum { MAX_DATA_SIZE = 1 << 30, FILE_ALIGNMENT = 8, BYTES_PER_LINE = 16 };

/* Mesa's figures. */
static const Occupancy steps[] = {{104, 1024}, {112, 896}, {128, 832}, {136, 768}, {144, 704},
                                  {160, 640},  {184, 576}, {208, 512}, {232, 448}, {256, 384}};

Occupancy agx_occupancy(u32 halves) {
    u32 step = 0;
    while (step + 1 < COUNT_OF(steps) && steps[step].halves < halves) step++;
    return steps[step];
}

u32 agx_halves_for_threads(u32 threads) {
    u32 step = COUNT_OF(steps) - 1;
    while (step && steps[step].threads < threads) step--;
    return steps[step].halves;
}

void *agx_begin_program(Job *job, Arena *arena, bool as_text) {
    (void)job;
    Program *program = arena_new(arena, Program);
    *program = (Program){.arena = arena, .as_text = as_text, .data_alignment = sizeof(u64)};
    return program;
}

Kernel *agx_add_kernel(Job *job) {
    Program *program = job->program;
    Kernel *kernel = arena_new(program->arena, Kernel);
    kernel->symbol = job->fn->symbol;
    kernel->code = kernel->listing = kernel->uniforms = buffer_make(program->arena);
    kernel->grid_offset = AGX_NO_OFFSET;
    vec_push(program->arena, &program->kernels, kernel);
    return kernel;
}

u32 agx_add_uniforms(Kernel *kernel, u64 bytes, u64 alignment) {
    u64 offset = align_up(kernel->uniforms.size, MAX(alignment, 2U)), end = offset + align_up(bytes, 2);
    if (end > 2 * (u64)AGX_UNIFORM_HALVES) return AGX_NO_OFFSET;
    buffer_fill(&kernel->uniforms, 0, end - kernel->uniforms.size);
    return (u32)offset;
}

static u64 size_of(const Job *job, const Symbol *variable) {
    return (u64)type_info(&job->module->types, variable->type)->size.fixed;
}

static const char *why_not_data(const Symbol *symbol) {
    if (symbol->kind == SYMBOL_FUNCTION) return "is a function, which has no address on agx";
    if (!symbol->defined) return "is not defined, and agx kernels are not linked";
    if (symbol->address_space == SPACE_SHARED || symbol->address_space == SPACE_LOCAL)
        return "is not in device memory, so it has no fixed address on agx";
    return symbol->tls ? "is thread-local, which is not supported on agx" : NULL;
}

u32 agx_data_offset(Job *job, SymbolId variable, Loc loc) {
    Program *program = job->program;
    const Symbol *symbol = ir_symbol(job->module, variable);
    u32 within = 0;
    for (; symbol->kind == SYMBOL_ALIAS; symbol = ir_symbol(job->module, variable)) {
        within += (u32)symbol->aliasee_offset;
        variable = symbol->aliasee;
    }
    if (why_not_data(symbol))
        ir_fail(job->module, STATUS_UNSUPPORTED, loc, "'%s' %s", symbol->name.data, why_not_data(symbol));
    u32 *known = map_slot(program->arena, &program->offsets, variable);
    if (*known) return *known - 1 + within;
    u64 alignment = MAX((u64)1 << symbol->align_log2, type_info(&job->module->types, symbol->type)->align);
    u64 offset = align_up(program->data_size, alignment), end = offset + MAX(size_of(job, symbol), 1U);
    if (MAX(end, alignment) > MAX_DATA_SIZE)
        ir_fail(job->module, STATUS_UNSUPPORTED, symbol->loc, "with '%s' the variables take more than 1 GiB",
                symbol->name.data);
    *known = (u32)offset + 1;
    program->data_size = (u32)end;
    program->data_alignment = MAX(program->data_alignment, (u32)alignment);
    vec_push(program->arena, &program->variables, variable);
    return (u32)offset + within;
}

typedef struct Data {
    Buffer bytes;
    U32Vec pointers;
} Data;

static u8 *data_at(Data *data, u64 offset, u64 size) {
    if (offset + size > data->bytes.size) buffer_fill(&data->bytes, 0, offset + size - data->bytes.size);
    return data->bytes.bytes + offset;
}

static void initialize(Job *job, Data *data, SymbolId variable) {
    const Symbol *symbol = ir_symbol(job->module, variable);
    const Initializer *initializer = &symbol->initializer;
    u32 start = agx_data_offset(job, variable, 0);
    if (initializer->length) memcpy(data_at(data, start, initializer->length), initializer->bytes, initializer->length);
    vec_each (address, &initializer->addresses) {
        i64 value = agx_data_offset(job, address->target, symbol->loc) + address->addend;
        if (address->minus)
            value -= agx_data_offset(job, address->minus, symbol->loc);
        else if (address->size == sizeof(u64))
            vec_push(data->bytes.arena, &data->pointers, start + (u32)address->offset);
        else
            ir_fail(job->module, STATUS_UNSUPPORTED, symbol->loc, "'%s' holds only part of an address",
                    symbol->name.data);
        store_integer(data_at(data, start + address->offset, address->size), (u64)value, address->size, false);
    }
}

/* The variables that kernels use, those that the host may ask for, and all that they point to. */
static Data gather_data(Job *job) {
    Program *program = job->program;
    Data data = {.bytes = buffer_make(program->arena)};
    for (SymbolId id = 1; id < job->module->symbols.count; id++) {
        const Symbol *symbol = ir_symbol(job->module, id);
        if (symbol->kind == SYMBOL_VARIABLE && !symbol_is_private(symbol) && !why_not_data(symbol))
            agx_data_offset(job, id, 0);
    }
    for (u32 i = 0; i < program->variables.count; i++) initialize(job, &data, program->variables.items[i]);
    return data;
}

/* The file. */

typedef struct Record {
    Buffer *out;
    size_t at;
} Record;

static void set_word(Record record, u32 word, u64 value) {
    store_integer(record.out->bytes + record.at + word * sizeof(u32), value, sizeof(u32), false);
}

static void start_array(Record record, u32 word, u64 count) {
    buffer_fill(record.out, 0, align_up(record.out->size, FILE_ALIGNMENT) - record.out->size);
    set_word(record, word, record.out->size);
    set_word(record, word + 1, count);
}

static void set_bytes(Record record, u32 word, const void *bytes, size_t size) {
    start_array(record, word, size);
    buffer_append(record.out, bytes, size);
}

static void set_words(Record record, u32 word, U32Vec words, u32 words_per_item) {
    start_array(record, word, words.count / words_per_item);
    vec_each (item, &words) buffer_integer(record.out, *item, sizeof(u32), false);
}

/* Returns the first. */
static Record add_records(Record header, u32 word, u32 count, u32 words) {
    start_array(header, word, count);
    set_word(header, word + 2, words);
    Record first = {header.out, header.out->size};
    buffer_fill(header.out, 0, sizeof(u32) * words * count);
    return first;
}

static void write_kernel(Record record, const Kernel *kernel, Str name) {
    set_bytes(record, KERNEL_NAME, name.data, name.length + 1);
    set_bytes(record, KERNEL_CODE, kernel->code.bytes, kernel->code.size);
    set_bytes(record, KERNEL_UNIFORMS, kernel->uniforms.bytes, kernel->uniforms.size);
    set_words(record, KERNEL_ARGUMENTS, kernel->arguments, 2);
    set_words(record, KERNEL_POINTERS, kernel->pointers, 1);
    set_word(record, KERNEL_GRID_OFFSET, kernel->grid_offset);
    set_word(record, KERNEL_REGISTER_HALVES, kernel->register_halves);
    set_word(record, KERNEL_THREADS, agx_occupancy(kernel->register_halves).threads);
    set_word(record, KERNEL_THREADGROUP_BYTES, kernel->threadgroup_bytes);
    set_word(record, KERNEL_STACK_BYTES, kernel->stack_bytes);
    set_word(record, KERNEL_INSTRUCTIONS, kernel->instructions);
    set_word(record, KERNEL_SPILLS, kernel->spills);
}

static void write_file(Job *job, const Data *data, Buffer *out) {
    const Program *program = job->program;
    Record header = {out, 0};
    buffer_fill(out, 0, HEADER_WORDS * sizeof(u32));
    set_word(header, HEADER_MAGIC, AGX_PROGRAM_MAGIC);
    set_word(header, HEADER_DATA_SIZE, program->data_size);
    set_word(header, HEADER_DATA_ALIGNMENT, program->data_alignment);
    Record kernel = add_records(header, HEADER_KERNELS, program->kernels.count, KERNEL_WORDS);
    Record variable = add_records(header, HEADER_VARIABLES, program->variables.count, VARIABLE_WORDS);
    vec_each (item, &program->kernels) {
        write_kernel(kernel, *item, ir_symbol(job->module, (*item)->symbol)->name);
        kernel.at += KERNEL_WORDS * sizeof(u32);
    }
    vec_each (id, &program->variables) {
        const Symbol *symbol = ir_symbol(job->module, *id);
        set_bytes(variable, VARIABLE_NAME, symbol->name.data, symbol->name.length + 1);
        set_word(variable, VARIABLE_OFFSET, agx_data_offset(job, *id, 0));
        set_word(variable, VARIABLE_SIZE, size_of(job, symbol));
        variable.at += VARIABLE_WORDS * sizeof(u32);
    }
    set_words(header, HEADER_POINTERS, data->pointers, 1);
    set_bytes(header, HEADER_INITIAL_DATA, data->bytes.bytes, data->bytes.size);
}

/* The listing. */

static void list_bytes(Buffer *out, const char *title, const Buffer *bytes) {
    for (size_t at = 0; at < bytes->size; at++) {
        if (at % BYTES_PER_LINE == 0) buffer_printf(out, "; %s %4zu:", title, at);
        buffer_printf(out, " %02x", bytes->bytes[at]);
        if (at % BYTES_PER_LINE == BYTES_PER_LINE - 1 || at + 1 == bytes->size) buffer_byte(out, '\n');
    }
}

/* No name may start a line or a comment. */
static void list_name(Buffer *out, const char *name) {
    for (const u8 *at = (const u8 *)name; *at; at++)
        *at > ' ' && *at <= '~' && !strchr(";:\\", *at) ? buffer_byte(out, *at) : buffer_printf(out, "\\%02X", *at);
}

static void list_kernel(const Kernel *kernel, const char *name, Buffer *out) {
    list_name(out, name);
    buffer_printf(out, ":\n; %u instructions, %zu bytes, %u register halves, %u threads, %u spills\n",
                  kernel->instructions, kernel->code.size, kernel->register_halves,
                  agx_occupancy(kernel->register_halves).threads, kernel->spills);
    buffer_printf(out, "; %u bytes of threadgroup memory, %u of stack, %zu of uniforms\n", kernel->threadgroup_bytes,
                  kernel->stack_bytes, kernel->uniforms.size);
    for (u32 i = 0; i < kernel->arguments.count; i += 2)
        buffer_printf(out, "; argument %u: %u bytes at %u\n", i / 2, kernel->arguments.items[i + 1],
                      kernel->arguments.items[i]);
    if (kernel->grid_offset != AGX_NO_OFFSET) buffer_printf(out, "; grid size: 12 bytes at %u\n", kernel->grid_offset);
    vec_each (offset, &kernel->pointers) buffer_printf(out, "; pointer into the data: 8 bytes at %u\n", *offset);
    list_bytes(out, "uniforms", &kernel->uniforms);
    buffer_append(out, kernel->listing.bytes, kernel->listing.size);
    buffer_byte(out, '\n');
}

static void list_program(Job *job, const Data *data, Buffer *out) {
    const Program *program = job->program;
    vec_each (kernel, &program->kernels)
        list_kernel(*kernel, ir_symbol(job->module, (*kernel)->symbol)->name.data, out);
    vec_each (id, &program->variables) {
        const Symbol *symbol = ir_symbol(job->module, *id);
        buffer_text(out, "; variable ");
        list_name(out, symbol->name.data);
        buffer_printf(out, ": %u bytes at %u\n", (u32)size_of(job, symbol), agx_data_offset(job, *id, 0));
    }
    list_bytes(out, "data", &data->bytes);
}

void agx_write_program(Job *job, Buffer *out) {
    const Program *program = job->program;
    if (!program->kernels.count) ir_fail(job->module, STATUS_UNSUPPORTED, 0, "the module defines no kernel");
    Data data = gather_data(job);
    (program->as_text ? list_program : write_file)(job, &data, out);
}
