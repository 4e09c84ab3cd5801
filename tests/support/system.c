/* Files and commands for tests. */
#include "test.h"

#include "base/buffer.h"

#include <errno.h>
#include <ftw.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_STEP = 1 << 16, OPEN_DIRECTORIES = 16, SIGNAL_STATUS = 128 };

static char *temp_root, *own_dir;

static PRINTF_LIKE(1, 0) char *format_list(const char *format, va_list arguments) {
    char *text = NULL;
    EXPECT(vasprintf(&text, format, arguments) >= 0, "cannot format \"%s\"", format);
    char *copy = arena_copy(test_arena(), text, strlen(text) + 1);
    free(text);
    return copy;
}

char *test_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

void temp_root_create(void) {
    const char *parent = getenv("TMPDIR");
    temp_root = test_format("%s/codegen-test-XXXXXX", parent ? parent : "/tmp");
    if (mkdtemp(temp_root)) return;
    perror(temp_root);
    exit(EXIT_FAILURE);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void temp_root_remove(void) { (void)nftw(temp_root, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS); }

const char *temp_dir(void) {
    if (!own_dir) own_dir = mkdtemp(test_format("%s/XXXXXX", temp_root));
    EXPECT(own_dir, "cannot make a directory in %s", temp_root);
    return own_dir;
}

const char *temp_path(const char *name) { return test_format("%s/%s", temp_dir(), name); }

const char *write_temp(const char *name, Str contents) {
    const char *path = temp_path(name);
    FILE *file = fopen(path, "wb");
    EXPECT(file, "cannot create %s: %s", path, strerror(errno));
    bool written = !contents.length || fwrite(contents.data, contents.length, 1, file) == 1;
    EXPECT(fclose(file) == 0 && written, "cannot write %s", path);
    return path;
}

Str read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    EXPECT(file, "cannot open %s: %s", path, strerror(errno));
    Buffer contents = buffer_make(test_arena());
    while (!feof(file) && !ferror(file)) {
        size_t size = fread(buffer_room(&contents, READ_STEP), 1, READ_STEP, file);
        contents.size += size;
    }
    bool failed = ferror(file);
    EXPECT(fclose(file) == 0 && !failed, "cannot read %s", path);
    return buffer_as_str(&contents);
}

static Outcome run_in_shell(const char *command) {
    char *script = test_format("cd '%s' || exit; exec </dev/null >.out 2>.err; %s", temp_dir(), command);
    char *arguments[] = {"sh", "-c", script, NULL};
    pid_t child = 0;
    int status = 0;
    EXPECT(posix_spawnp(&child, "sh", NULL, NULL, arguments, environ) == 0, "cannot start a shell");
    EXPECT(waitpid(child, &status, 0) == child, "cannot wait for: %s", command);
    return (Outcome){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS + WTERMSIG(status),
        .out = read_file(temp_path(".out")).data,
        .err = read_file(temp_path(".err")).data,
    };
}

Outcome run_command(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *command = format_list(format, arguments);
    va_end(arguments);
    return run_in_shell(command);
}

const char *run_ok(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *command = format_list(format, arguments);
    va_end(arguments);
    Outcome outcome = run_in_shell(command);
    EXPECT(outcome.status == 0, "status %d from: %s\n%s%s", outcome.status, command, outcome.err, outcome.out);
    return outcome.out;
}
