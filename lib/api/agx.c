/* AGX's options, and reading its programs. A program's handle is its first byte, once all its offsets are checked. */
#include "api/api.h"

#include "obj/agx_program.h"

cg_status cg_module_set_agx_cmpsel(cg_module *module, cg_agx_cmpsel strategy) {
    static const u8 strategies[] = {CMPSEL_DEFAULT, CMPSEL_OFF,       CMPSEL_GREEDY,  CMPSEL_BACKWARD,
                                    CMPSEL_FORWARD, CMPSEL_ALL_USERS, CMPSEL_PRESSURE};
    ENTER_STATUS(module);
    REQUIRE(module, (u32)strategy < COUNT_OF(strategies), "%d is not a cg_agx_cmpsel", (int)strategy);
    module->options.cmpsel = strategies[strategy];
    return CG_OK;
}

cg_status cg_module_set_agx_threadgroup_size(cg_module *module, uint32_t threads) {
    ENTER_STATUS(module);
    REQUIRE(module, threads <= MAX_BLOCK_THREADS, "a threadgroup has at most %d threads, not %u", MAX_BLOCK_THREADS,
            threads);
    module->options.threadgroup_size = (u16)threads;
    return CG_OK;
}

/* Words of the file. With no `words`, all read as 0. */
typedef struct Record {
    const u8 *file, *words;
} Record;

static u32 word_at(const u8 *words, size_t index) {
    return (u32)load_integer(words + sizeof(u32) * index, sizeof(u32), false);
}
static u32 word_of(Record record, u32 index) { return record.words ? word_at(record.words, index) : 0; }
static const u8 *array_of(Record record, u32 index) {
    return record.words ? record.file + word_of(record, index) : NULL;
}

/* What is not a program, such as another kind of handle, reads as a null one. */
static Record header_of(const void *program) {
    return program && word_at(program, HEADER_MAGIC) == AGX_PROGRAM_MAGIC ? (Record){program, program} : (Record){0};
}

/* `table` is HEADER_KERNELS or HEADER_VARIABLES. */
static Record record_of(const void *program, u32 table, u32 index) {
    Record header = header_of(program);
    if (index >= word_of(header, table + 1)) return (Record){0};
    return (Record){header.file, array_of(header, table) + sizeof(u32) * index * word_of(header, table + 2)};
}

/* Checking. */

static bool has_array(Record record, u32 index, u64 item_size, size_t file_size) {
    u64 offset = word_of(record, index), count = word_of(record, index + 1);
    return offset <= file_size && count <= (file_size - offset) / item_size;
}

static bool has_name(Record record, u32 index, size_t file_size) {
    u32 size = word_of(record, index + 1);
    return size && has_array(record, index, 1, file_size) && !array_of(record, index)[size - 1];
}

static bool has_pointers(Record record, u32 index, u32 within, size_t file_size) {
    if (!has_array(record, index, sizeof(u32), file_size)) return false;
    for (u32 i = 0; i < word_of(record, index + 1); i++)
        if ((u64)word_at(array_of(record, index), i) + sizeof(u64) > within) return false;
    return true;
}

static bool is_whole_kernel(Record kernel, size_t size) {
    u32 uniforms = word_of(kernel, KERNEL_UNIFORM_SIZE), grid = word_of(kernel, KERNEL_GRID_OFFSET);
    if (!has_name(kernel, KERNEL_NAME, size) || !has_array(kernel, KERNEL_CODE, 1, size) ||
        !has_array(kernel, KERNEL_UNIFORMS, 1, size) || !has_array(kernel, KERNEL_ARGUMENTS, 2 * sizeof(u32), size) ||
        !has_pointers(kernel, KERNEL_POINTERS, uniforms, size))
        return false;
    const u8 *arguments = array_of(kernel, KERNEL_ARGUMENTS);
    for (size_t i = 0; i < word_of(kernel, KERNEL_ARGUMENT_COUNT); i++)
        if ((u64)word_at(arguments, 2 * i) + word_at(arguments, 2 * i + 1) > uniforms) return false;
    return grid == AGX_NO_OFFSET || (u64)grid + 3 * sizeof(u32) <= uniforms;
}

static bool has_table(Record header, u32 table, u32 least_words, size_t size) {
    u32 words = word_of(header, table + 2);
    return words >= least_words && has_array(header, table, (u64)words * sizeof(u32), size);
}

const cg_agx_program *cg_agx_program_from(const void *bytes, size_t size) {
    if (size < HEADER_WORDS * sizeof(u32)) return NULL;
    Record header = header_of(bytes);
    if (!header.words) return NULL;
    u32 data_size = word_of(header, HEADER_DATA_SIZE);
    if (!has_table(header, HEADER_KERNELS, KERNEL_WORDS, size) ||
        !has_table(header, HEADER_VARIABLES, VARIABLE_WORDS, size) ||
        !has_array(header, HEADER_INITIAL_DATA, 1, size) || word_of(header, HEADER_INITIAL_SIZE) > data_size ||
        !has_pointers(header, HEADER_POINTERS, data_size, size) ||
        !is_power_of_two(word_of(header, HEADER_DATA_ALIGNMENT)))
        return NULL;
    for (u32 i = 0; i < word_of(header, HEADER_KERNEL_COUNT); i++)
        if (!is_whole_kernel(record_of(bytes, HEADER_KERNELS, i), size)) return NULL;
    for (u32 i = 0; i < word_of(header, HEADER_VARIABLE_COUNT); i++) {
        Record variable = record_of(bytes, HEADER_VARIABLES, i);
        u64 end = (u64)word_of(variable, VARIABLE_OFFSET) + word_of(variable, VARIABLE_SIZE);
        if (!has_name(variable, VARIABLE_NAME, size) || end > data_size) return NULL;
    }
    return bytes;
}

/* Both kinds of record start with their name. */
static const char *name_in(const cg_agx_program *program, u32 table, u32 index) {
    return (const char *)array_of(record_of(program, table, index), 0);
}

static u32 find_in(const cg_agx_program *program, u32 table, const char *name) {
    for (u32 i = 0; name && name_in(program, table, i); i++)
        if (strcmp(name_in(program, table, i), name) == 0) return i;
    return CG_AGX_NONE;
}

static void relocate(Record record, u32 pointers, u8 *bytes, u64 data_address) {
    for (u32 i = 0; i < word_of(record, pointers + 1); i++) {
        u8 *at = bytes + word_at(array_of(record, pointers), i);
        store_integer(at, load_integer(at, sizeof(u64), false) + data_address, sizeof(u64), false);
    }
}

/* Kernels. */

uint32_t cg_agx_kernel_count(const cg_agx_program *program) { return word_of(header_of(program), HEADER_KERNEL_COUNT); }
uint32_t cg_agx_find_kernel(const cg_agx_program *program, const char *name) {
    return find_in(program, HEADER_KERNELS, name);
}
const char *cg_agx_kernel_name(const cg_agx_program *program, uint32_t kernel) {
    return name_in(program, HEADER_KERNELS, kernel);
}

const void *cg_agx_kernel_code(const cg_agx_program *program, uint32_t kernel) {
    return array_of(record_of(program, HEADER_KERNELS, kernel), KERNEL_CODE);
}

uint32_t cg_agx_kernel_figure(const cg_agx_program *program, uint32_t kernel, cg_agx_figure figure) {
    static const u8 words[] = {KERNEL_CODE_SIZE,      KERNEL_REGISTER_HALVES,   KERNEL_THREADS,
                               KERNEL_UNIFORM_SIZE,   KERNEL_THREADGROUP_BYTES, KERNEL_STACK_BYTES,
                               KERNEL_ARGUMENT_COUNT, KERNEL_INSTRUCTIONS,      KERNEL_SPILLS};
    return (u32)figure < COUNT_OF(words) ? word_of(record_of(program, HEADER_KERNELS, kernel), words[figure]) : 0;
}

static Record argument_of(const cg_agx_program *program, u32 kernel, u32 argument) {
    Record record = record_of(program, HEADER_KERNELS, kernel);
    if (argument >= word_of(record, KERNEL_ARGUMENT_COUNT)) return (Record){0};
    return (Record){record.file, array_of(record, KERNEL_ARGUMENTS) + 2 * sizeof(u32) * argument};
}

uint32_t cg_agx_argument_offset(const cg_agx_program *program, uint32_t kernel, uint32_t argument) {
    return word_of(argument_of(program, kernel, argument), 0);
}

uint32_t cg_agx_argument_size(const cg_agx_program *program, uint32_t kernel, uint32_t argument) {
    return word_of(argument_of(program, kernel, argument), 1);
}

static bool suits_data(const cg_agx_program *program, u64 address) {
    return header_of(program).words && (!cg_agx_data_size(program) || address % cg_agx_data_alignment(program) == 0);
}

cg_status cg_agx_write_uniforms(const cg_agx_program *program, uint32_t kernel, const void *const *arguments,
                                uint32_t count, const uint32_t *grid, uint64_t data_address, void *uniforms) {
    Record record = record_of(program, HEADER_KERNELS, kernel);
    if (!record.words || count != word_of(record, KERNEL_ARGUMENT_COUNT) || (count && !arguments) || !grid ||
        !uniforms || !suits_data(program, data_address))
        return CG_ERROR_INVALID;
    for (u32 i = 0; i < count; i++)
        if (!arguments[i]) return CG_ERROR_INVALID;
    u8 *bytes = memcpy(uniforms, array_of(record, KERNEL_UNIFORMS), word_of(record, KERNEL_UNIFORM_SIZE));
    for (u32 i = 0; i < count; i++)
        memcpy(bytes + cg_agx_argument_offset(program, kernel, i), arguments[i],
               cg_agx_argument_size(program, kernel, i));
    u32 grid_offset = word_of(record, KERNEL_GRID_OFFSET);
    for (u32 axis = 0; grid_offset != AGX_NO_OFFSET && axis < 3; axis++)
        store_integer(bytes + grid_offset + sizeof(u32) * axis, grid[axis], sizeof(u32), false);
    relocate(record, KERNEL_POINTERS, bytes, data_address);
    return CG_OK;
}

/* The data. */

uint32_t cg_agx_data_size(const cg_agx_program *program) { return word_of(header_of(program), HEADER_DATA_SIZE); }
uint32_t cg_agx_data_alignment(const cg_agx_program *program) {
    return word_of(header_of(program), HEADER_DATA_ALIGNMENT);
}

cg_status cg_agx_write_data(const cg_agx_program *program, uint64_t data_address, void *data) {
    Record header = header_of(program);
    if (!suits_data(program, data_address) || (!data && cg_agx_data_size(program))) return CG_ERROR_INVALID;
    if (!data) return CG_OK;
    memset(data, 0, cg_agx_data_size(program));
    memcpy(data, array_of(header, HEADER_INITIAL_DATA), word_of(header, HEADER_INITIAL_SIZE));
    relocate(header, HEADER_POINTERS, data, data_address);
    return CG_OK;
}

uint32_t cg_agx_variable_count(const cg_agx_program *program) {
    return word_of(header_of(program), HEADER_VARIABLE_COUNT);
}
uint32_t cg_agx_find_variable(const cg_agx_program *program, const char *name) {
    return find_in(program, HEADER_VARIABLES, name);
}
const char *cg_agx_variable_name(const cg_agx_program *program, uint32_t variable) {
    return name_in(program, HEADER_VARIABLES, variable);
}

uint32_t cg_agx_variable_offset(const cg_agx_program *program, uint32_t variable) {
    return word_of(record_of(program, HEADER_VARIABLES, variable), VARIABLE_OFFSET);
}

uint32_t cg_agx_variable_size(const cg_agx_program *program, uint32_t variable) {
    return word_of(record_of(program, HEADER_VARIABLES, variable), VARIABLE_SIZE);
}
