/* Reading the input and writing the output. */
#include "command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_READ = 1 << 16, TEMPORARY_NAME_TRIES = 100 };

static _Noreturn void cannot(const char *verb, const char *path) {
    fail(EXIT_FAILURE, "cannot %s '%s': %s", verb, path, strerror(errno));
}

static Text read_stream(int file, const char *path) {
    char *bytes = NULL;
    size_t size = 0, capacity = 0;
    for (;;) {
        if (size == capacity) {
            capacity = capacity ? 2 * capacity : FIRST_READ;
            bytes = checked(realloc(bytes, capacity));
        }
        ssize_t got = read(file, bytes + size, capacity - size);
        if (!got) return (Text){bytes, size, false};
        if (got < 0 && errno != EINTR) cannot("read", path);
        if (got > 0) size += (size_t)got;
    }
}

Text read_input(const char *path) {
    if (strcmp(path, "-") == 0) return read_stream(STDIN_FILENO, "standard input");
    int file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (file < 0 || fstat(file, &status)) cannot("read", path);
    /* Mapping spares a copy, and a fault for each page of it. */
    size_t size = (size_t)status.st_size;
    void *mapped =
        S_ISREG(status.st_mode) ? mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0) : MAP_FAILED;
    Text text = mapped == MAP_FAILED ? read_stream(file, path) : (Text){mapped, size, true};
    close(file);
    return text;
}

void set_input_aside(Text input) {
    if (input.is_mapped) (void)madvise((void *)input.bytes, input.size, MADV_DONTNEED);
}

bool are_one_file(const char *path, const char *other) {
    struct stat a, b;
    if (strcmp(path, "-") == 0 || strcmp(other, "-") == 0 || stat(path, &a) || stat(other, &b)) return false;
    return S_ISREG(a.st_mode) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static bool write_all(int file, Text contents) {
    while (contents.size) {
        ssize_t written = write(file, contents.bytes, contents.size);
        if (written < 0 && errno != EINTR) return false;
        if (written > 0) contents.bytes += written, contents.size -= (size_t)written;
    }
    return true;
}

/* A new file in the directory of `path`; -1 if none can be made. */
static int create_beside(const char *path, char **name) {
    const char *slash = strrchr(path, '/');
    int directory = slash ? (int)(slash + 1 - path) : 0;
    for (int attempt = 0;; attempt++) {
        if (asprintf(name, "%.*s.codegen-%d-%d", directory, path, (int)getpid(), attempt) < 0) checked(NULL);
        int file = open(*name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0 || errno != EEXIST || attempt == TEMPORARY_NAME_TRIES) return file;
        free(*name);
    }
}

/* Renaming over a file makes ext4 start writing the new one to disk, which takes longer than a small compile. */
static bool move_into_place(const char *from, const char *to, bool replaces) {
    if (!replaces || renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_EXCHANGE)) return rename(from, to) == 0;
    unlink(from);
    return true;
}

/* `old` is null if there is no such file yet. */
static void replace_file(const char *path, const struct stat *old, Text contents) {
    char *temporary = NULL;
    int file = create_beside(path, &temporary);
    if (file < 0) cannot("write", path);
    if (old) (void)fchmod(file, old->st_mode & 0777); /* some file systems have no modes */
    if (!write_all(file, contents) || close(file) || !move_into_place(temporary, path, old)) {
        int cause = errno;
        unlink(temporary);
        errno = cause;
        cannot("write", path);
    }
    free(temporary);
}

static void write_in_place(const char *path, Text contents) {
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0 || !write_all(file, contents) || close(file)) cannot("write", path);
}

void write_output(const char *path, Text contents) {
    /* So that a closed pipe or a limit on file size is an error like any other. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);

    struct stat status;
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
        if (!write_all(STDOUT_FILENO, contents)) cannot("write", "standard output");
    } else if (lstat(path, &status)) {
        replace_file(path, NULL, contents);
    } else if (S_ISREG(status.st_mode)) {
        replace_file(path, &status, contents);
    } else {
        char *linked = realpath(path, NULL);
        if (linked && !stat(linked, &status) && S_ISREG(status.st_mode))
            replace_file(linked, &status, contents);
        else
            write_in_place(path, contents);
        free(linked);
    }
}
