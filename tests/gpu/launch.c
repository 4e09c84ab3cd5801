#include "gpu/launch.h"

#include "base/buffer.h"
#include "gpu/host.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { BUFFER_ALIGN = 256, MAX_ARGUMENTS = 32 };

static void put_number(const Argument *argument, size_t index, double value) {
    u8 *at = argument->data + index * argument->element_size;
    if (!argument->is_float)
        store_integer(at, (u64)(i64)floor(value), argument->element_size, false);
    else if (argument->element_size == sizeof(float))
        memcpy(at, &(float){(float)value}, sizeof(float));
    else
        memcpy(at, &value, sizeof value);
}

static double get_number(const Argument *argument, size_t index) {
    const void *at = argument->data + index * argument->element_size;
    if (argument->is_float) return argument->element_size == sizeof(float) ? *(const float *)at : *(const double *)at;
    return (double)sign_extend(load_integer(at, argument->element_size, false), 8 * argument->element_size);
}

static void put_anything(const Argument *argument, size_t index, u64 *seed) {
    static const double edges[] = {0, -0.0, 1, -1, 2, -2, 0.5, -0.5, 3, -3, 2.5, INFINITY, -INFINITY, NAN};
    u64 bits = test_random(seed), choice = test_random(seed), width = 8 * (u64)argument->element_size;
    if (argument->is_float && choice % 4 == 0) {
        put_number(argument, index, edges[bits % COUNT_OF(edges)]);
        return;
    }
    if (choice % 4 == 0) bits = ((u64)1 << (bits % 4 ? width - 1 : 0)) - bits / 4 % 3;
    if (choice % 4 == 1) bits >>= choice / 4 % 64;
    store_integer(argument->data + index * argument->element_size, bits, argument->element_size, false);
}

static Argument parse_argument(const char *word, u64 *seed) {
    bool is_by_value = *word == '&';
    char *at = NULL;
    Argument argument = {.is_float = word[is_by_value] == 'f'};
    argument.element_size = (u32)strtoul(word + is_by_value + 1, &at, 10) / 8;
    argument.is_buffer = *at == '[' && !is_by_value;
    size_t count = 1;
    if (*at == '[') count = strtoul(at + 1, &at, 10), at++;
    argument.size = count * argument.element_size;
    u8 *memory = arena_alloc_zeroed(test_arena(), argument.size + BUFFER_ALIGN);
    argument.data = memory + (-(uintptr_t)memory & (BUFFER_ALIGN - 1));
    if (strncmp(at, "=any", 4) == 0) {
        at += 4;
        for (size_t i = 0; i < count; i++) put_anything(&argument, i, seed);
    } else if (*at == '=') {
        char *range = strstr(at, "..");
        if (range) *range = 0;
        double low = strtod(at + 1, &at), high = range ? strtod(range + 2, &at) + !argument.is_float : low;
        for (size_t i = 0; i < count; i++)
            put_number(&argument, i, low + (high - low) * 0x1p-53 * (double)(test_random(seed) >> 11));
    }
    if (*at == '~') argument.tolerance = strtod(at + 1, &at);
    EXPECT(argument.size && !*at, "cannot understand the argument %s", word);
    return argument;
}

static void parse_extent(const char *word, u32 extent[3]) {
    char *at = (char *)word;
    for (u32 i = 0; i < 3; i++) extent[i] = *at ? (u32)strtoul(at + (i > 0), &at, 10) : 1;
}

Launch launch_parse(const char *text) {
    char *rest = test_format("%s", text);
    Launch launch = {.kernel = strsep(&rest, " "), .arguments = arena_zeroed(test_arena(), Argument, MAX_ARGUMENTS)};
    parse_extent(strsep(&rest, " "), launch.grid);
    parse_extent(strsep(&rest, " "), launch.block);
    u64 seed = 1;
    for (char *word; (word = strsep(&rest, " "));) {
        EXPECT(launch.count < MAX_ARGUMENTS, "too many arguments: %s", text);
        if (*word) launch.arguments[launch.count++] = parse_argument(word, &seed);
    }
    return launch;
}

void **launch_parameters(const Launch *launch) {
    void **parameters = arena_array(test_arena(), void *, launch->count + 1);
    for (u32 i = 0; i < launch->count; i++) {
        Argument *argument = &launch->arguments[i];
        parameters[i] = argument->is_buffer ? (void *)&argument->data : argument->data;
    }
    return parameters;
}

static void find_launches(KernelFile *file, const char *source) {
    static const char first[] = "launch: ", further[] = "     ";
    bool may_go_on = false;
    for (char *rest = test_format("%s", source), *line; (line = strsep(&rest, "\n"));) {
        const char *comment = *line == ';' ? line + 1 : strncmp(line, "//", 2) == 0 ? line + 2 : "";
        if (*comment && str_starts_with(str_from(comment + 1), STR(first))) {
            EXPECT(file->count < MAX_LAUNCHES, "too many launches");
            file->launches[file->count++] = comment + 1 + strlen(first);
            may_go_on = true;
        } else if ((may_go_on &= str_starts_with(str_from(comment), STR(further)))) {
            file->launches[file->count - 1] = test_format("%s%s", file->launches[file->count - 1], comment);
        }
    }
}

KernelFile kernel_open(const char *path) {
    KernelFile file = {.ir_path = path};
    if (strcmp(strrchr(path, '.'), ".c") == 0) {
        file.ir_path = temp_path("kernel.ll");
        run_ok("clang-22 --target=nvptx64-nvidia-cuda -march=sm_75 -Xclang -target-feature -Xclang +ptx73 -nocudalib "
               "-ffreestanding -O2 -Xclang -disable-llvm-passes -w -I '%s/tests/kernels' -S -emit-llvm '%s' -o '%s'",
               SOURCE_DIR, path, file.ir_path);
    }
    file.ir = read_file(file.ir_path).data;
    find_launches(&file, read_file(path).data);
    EXPECT(file.count, "%s has no launch", path);
    HostProgram *host = host_load(file.ir);
    for (u32 i = 0; i < file.count; i++) {
        file.expected[i] = launch_parse(file.launches[i]);
        host_run(host, &file.expected[i]);
    }
    return file;
}

KernelFile kernel_open_named(const char *name) {
    return kernel_open(test_format("%s/tests/kernels/%s", SOURCE_DIR, name));
}

static bool agree(const Argument *actual, const Argument *expected, size_t index) {
    size_t size = actual->element_size;
    double got = get_number(actual, index), wanted = get_number(expected, index);
    if (memcmp(actual->data + index * size, expected->data + index * size, size) == 0) return true;
    if (isnan(got) && isnan(wanted)) return true;
    return actual->tolerance > 0 && isfinite(wanted) && fabs(got - wanted) <= actual->tolerance * fmax(1, fabs(wanted));
}

void kernel_check(const KernelFile *file, const char *what, Runner *run, void *user) {
    for (u32 i = 0; i < file->count; i++) {
        Launch launch = launch_parse(file->launches[i]);
        const Argument *expected = file->expected[i].arguments;
        bool has_written = false;
        for (u32 n = 0; n < launch.count; n++)
            has_written |= memcmp(launch.arguments[n].data, expected[n].data, expected[n].size) != 0;
        EXPECT(has_written, "%s changes nothing on the host, so it tests nothing", launch.kernel);
        run(user, &launch);
        for (u32 n = 0; n < launch.count; n++) {
            const Argument *actual = &launch.arguments[n];
            for (size_t at = 0; actual->is_buffer && at < actual->size / actual->element_size; at++)
                EXPECT(agree(actual, &expected[n], at), "%s, %s: item %zu of argument %u is %.*g, but on the host %.*g",
                       launch.kernel, what, at, n, DBL_DECIMAL_DIG, get_number(actual, at), DBL_DECIMAL_DIG,
                       get_number(&expected[n], at));
        }
    }
}
