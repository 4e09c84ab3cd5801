#include "jit/profiler.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_NAME = 40, APPEND = O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW };

static bool is_function(const ImageSymbol *symbol) {
    return symbol->section && symbol->content == CONTENT_CODE && symbol->size && !symbol->alias_of;
}

static bool take_back(int file, size_t size) {
    int cause = errno;
    if (size && ftruncate(file, lseek(file, 0, SEEK_CUR) - (off_t)size) != 0) cause = errno;
    errno = cause;
    return false;
}

/* Appends all of it or nothing, so that a full disk leaves no half of a record. */
static bool write_all(int file, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(file, (const u8 *)bytes + done, size - done);
        if (written < 0 && errno != EINTR) return take_back(file, done);
        done += (size_t)MAX(written, 0);
    }
    return true;
}

static void close_keeping_cause(int file) {
    int cause = errno;
    close(file);
    errno = cause;
}

/* The map. Other JITs of the process append to it too, and other users may have put anything in its place. */

static bool append_to_map(const Buffer *text) {
    char path[LONGEST_NAME];
    (void)snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    int file = open(path, O_WRONLY | O_NONBLOCK | APPEND, S_IRUSR | S_IWUSR);
    if (file < 0) return false;
    struct stat about;
    bool is_own =
        fstat(file, &about) == 0 && S_ISREG(about.st_mode) && about.st_uid == geteuid() && about.st_nlink == 1;
    if (!is_own) errno = EPERM;
    bool is_written = is_own && write_all(file, text->bytes, text->size);
    close_keeping_cause(file);
    return is_written;
}

/* No byte of a name may end the line or pass for a separator. */
static void add_map_line(Buffer *text, const ImageSymbol *function, u64 address) {
    enum { SHORTEST_READ = 3 }; /* perf skips a line with a shorter name */
    buffer_printf(text, "%" PRIx64 " %" PRIx64 " ", address, function->size);
    size_t start = text->size;
    for (size_t i = 0; i < function->name.length; i++) {
        u8 byte = (u8)function->name.data[i];
        bool is_inside = i && i + 1 < function->name.length;
        if ((byte > ' ' && byte <= '~' && byte != '\\') || (byte == ' ' && is_inside))
            buffer_byte(text, byte);
        else
            buffer_printf(text, "\\x%02x", byte);
    }
    while (text->size - start < SHORTEST_READ) buffer_byte(text, ' ');
    buffer_byte(text, '\n');
}

bool profiler_start_map(Profiler *profiler) {
    if (!append_to_map(&(Buffer){0})) return false;
    pthread_mutex_lock(&profiler->lock);
    profiler->writes_map = true;
    pthread_mutex_unlock(&profiler->lock);
    return true;
}

/* The dump, as tools/perf/Documentation/jitdump-specification.txt of Linux lays it out. */

enum { DUMP_MAGIC = 0x4A695444, DUMP_VERSION = 1, RECORD_CODE = 0, RECORD_LINES = 2 };

typedef struct DumpHeader {
    u32 magic, version, size, elf_machine, padding, process;
    u64 time, flags;
} DumpHeader;

typedef struct Record {
    u32 kind, size;
    u64 time;
} Record;

/* The name and the code follow. */
typedef struct CodeRecord {
    Record record;
    u32 process, thread;
    u64 virtual_address, address, size, number;
} CodeRecord;

/* Each LineEntry follows, with the name of its file after it. */
typedef struct LinesRecord {
    Record record;
    u64 address, count;
} LinesRecord;

typedef struct LineEntry {
    u64 address;
    u32 line, discriminator;
} LineEntry;

/* The clock of `perf record -k mono`. */
static u64 time_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (u64)now.tv_sec * 1000000000 + (u64)now.tv_nsec;
}

static void close_dump(Profiler *profiler) {
    if (!profiler->owner) return;
    munmap(profiler->marker, sizeof(DumpHeader));
    close(profiler->dump);
    profiler->owner = 0;
}

static bool open_dump(Profiler *profiler, const Machine *machine) {
    pid_t process = getpid();
    if (profiler->owner == process) return true;
    close_dump(profiler);
    char name[LONGEST_NAME];
    (void)snprintf(name, sizeof name, "jit-%d.dump", (int)process);
    int file = openat(profiler->directory, name, O_RDWR | O_TRUNC | APPEND, S_IRUSR | S_IWUSR);
    if (file < 0) return false;
    DumpHeader header = {DUMP_MAGIC, DUMP_VERSION, sizeof header, machine->elf_machine, 0, (u32)process, time_now(), 0};
    profiler->marker = write_all(file, &header, sizeof header)
                           ? mmap(NULL, sizeof header, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0)
                           : MAP_FAILED;
    if (profiler->marker == MAP_FAILED) {
        close_keeping_cause(file);
        return false;
    }
    profiler->dump = file;
    profiler->owner = process;
    return true;
}

static int open_new_folder(const char *directory) {
    char path[PATH_MAX];
    if ((size_t)snprintf(path, sizeof path, "%s/codegen-jit-XXXXXX", directory) < sizeof path)
        return mkdtemp(path) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    errno = ENAMETOOLONG;
    return -1;
}

bool profiler_start_dump(Profiler *profiler, const char *directory, const Machine *machine) {
    int folder = open_new_folder(directory);
    if (folder < 0) return false;
    pthread_mutex_lock(&profiler->lock);
    close_dump(profiler);
    SWAP(profiler->directory, folder);
    bool is_open = open_dump(profiler, machine);
    if (!is_open) SWAP(profiler->directory, folder);
    if (folder >= 0) close_keeping_cause(folder);
    pthread_mutex_unlock(&profiler->lock);
    return is_open;
}

void profiler_destroy(Profiler *profiler) {
    close_dump(profiler);
    if (profiler->directory >= 0) close(profiler->directory);
    pthread_mutex_destroy(&profiler->lock);
}

static void set_record_size(Buffer *out, size_t start) {
    memcpy(out->bytes + start + offsetof(Record, size), &(u32){(u32)(out->size - start)}, sizeof(u32));
}

static void add_lines_record(Buffer *out, const Lines *lines, const FunctionLines *function, u64 address) {
    size_t start = out->size;
    LinesRecord head = {{RECORD_LINES, 0, time_now()}, address, function->row_count};
    buffer_append(out, &head, sizeof head);
    for (u32 i = 0; i < function->row_count; i++) {
        /* perf ends the table at the last entry, so that one repeats the line before it. */
        SourcePoint point = function->rows[MIN(i, function->row_count - 2)].point;
        Str file = lines->files.items[point.file - 1];
        buffer_append(out, &(LineEntry){address + function->rows[i].offset, point.line, 0}, sizeof(LineEntry));
        if (file.data[0] != '/' && lines->directory.length) buffer_printf(out, "%s/", lines->directory.data);
        buffer_append(out, file.data, file.length + 1);
    }
    set_record_size(out, start);
}

static void add_code_record(Buffer *out, const ImageSymbol *function, u64 address, u64 number) {
    size_t start = out->size;
    CodeRecord head = {
        {RECORD_CODE, 0, time_now()}, (u32)getpid(), (u32)gettid(), address, address, function->size, number};
    buffer_append(out, &head, sizeof head);
    buffer_str(out, function->name);
    buffer_byte(out, 0);
    buffer_append(out, (const void *)(uintptr_t)address, function->size); /* NOLINT(performance-no-int-to-ptr) */
    set_record_size(out, start);
}

static Buffer dump_records(const Image *image, const u64 *addresses, u64 first_number) {
    Buffer out = buffer_make(image->arena);
    u32 *line_numbers = arena_zeroed(image->arena, u32, image->symbols.count);
    for (u32 i = 0; i < image->lines.functions.count; i++) line_numbers[image->lines.functions.items[i].symbol] = i + 1;
    for (ImageSymbolId id = 1; id < image->symbols.count; id++) {
        const ImageSymbol *symbol = image_symbol(image, id);
        if (!is_function(symbol)) continue;
        u64 address = addresses[symbol->section->index] + symbol->offset;
        if (line_numbers[id])
            add_lines_record(&out, &image->lines, &image->lines.functions.items[line_numbers[id] - 1], address);
        add_code_record(&out, symbol, address, first_number + id);
    }
    return out;
}

static _Noreturn void fail_to_write(const Image *image, const char *what, int cause) {
    env_fail(image->arena->env, STATUS_SYSTEM, NOWHERE, "cannot write the %s: %s", what, strerror(cause));
}

void profiler_add(Profiler *profiler, const Image *image, const u64 *addresses) {
    pthread_mutex_lock(&profiler->lock);
    bool writes_map = profiler->writes_map, writes_dump = profiler->directory >= 0;
    u64 first_number = profiler->dumped;
    profiler->dumped += image->symbols.count;
    pthread_mutex_unlock(&profiler->lock);
    if (writes_map) {
        Buffer text = buffer_make(image->arena);
        vec_each (symbol, &image->symbols)
            if (is_function(symbol)) add_map_line(&text, symbol, addresses[symbol->section->index] + symbol->offset);
        if (!append_to_map(&text)) fail_to_write(image, "perf map", errno);
    }
    if (!writes_dump) return;
    Buffer records = dump_records(image, addresses, first_number);
    pthread_mutex_lock(&profiler->lock);
    bool is_written = open_dump(profiler, image->machine) && write_all(profiler->dump, records.bytes, records.size);
    int cause = errno;
    pthread_mutex_unlock(&profiler->lock);
    if (!is_written) fail_to_write(image, "jitdump", cause);
}
