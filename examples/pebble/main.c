/* With no arguments, a REPL on the JIT. With a source file and an object file, an ahead-of-time compiler. */
#include "pebble.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static Scope scope;

/* Whether all went well; the library's own errors are shown here. */
static bool finish(cg_module *module, bool is_parsed) {
    bool succeeded = is_parsed && !cg_module_status(module);
    if (is_parsed && !succeeded) (void)fprintf(stderr, "%s\n", cg_module_error(module));
    cg_module_free(module);
    return succeeded;
}

static void evaluate(cg_jit *jit, const char *text) {
    uint32_t known_names = scope.count;
    cg_module *module = cg_module_new("input");
    bool is_parsed = compile(module, &scope, text, ".entry");
    cg_code *code = is_parsed ? cg_jit_add(jit, module) : NULL;
    if (finish(module, is_parsed))
        ((int (*)(void))cg_code_find(code, ".entry"))();
    else
        scope.count = known_names;
}

static bool has_open_block(const char *text) {
    int open = 0;
    for (Lexer in = lexer_start("input", text); !is_at(&in, ""); advance(&in))
        open += is_at(&in, "{") - is_at(&in, "}");
    return open > 0;
}

static int repl(void) {
    static char text[1 << 16];
    cg_jit *jit = cg_jit_new();
    for (size_t size = 0;; size = strlen(text)) {
        if (isatty(STDIN_FILENO)) (void)fputs(size ? "... " : ">>> ", stdout);
        (void)fflush(stdout);
        if (!fgets(text + size, (int)(sizeof text - size), stdin)) break;
        if (has_open_block(text) && strlen(text) < sizeof text - 1) continue;
        evaluate(jit, text);
        text[0] = 0;
    }
    cg_jit_free(jit);
    return EXIT_SUCCESS;
}

static FILE *open_file(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (!file) perror(path), exit(EXIT_FAILURE);
    return file;
}

static int compile_file(const char *source_path, const char *object_path) {
    FILE *source = open_file(source_path, "r");
    char *text = NULL;
    size_t size = 0;
    bool is_empty = getdelim(&text, &size, 0, source) < 0;
    if (ferror(source) || fclose(source)) perror(source_path), exit(EXIT_FAILURE);

    cg_module *module = cg_module_new(source_path);
    cg_module_set_level(module, 0);
    cg_module_set_debug_lines(module, true);
    bool is_parsed = compile(module, &scope, is_empty ? "" : text, "main");
    free(text);
    const void *bytes = is_parsed ? cg_module_emit_object(module, &size) : NULL;
    if (bytes) {
        FILE *object = open_file(object_path, "wb");
        if (fwrite(bytes, 1, size, object) != size || fclose(object)) perror(object_path), exit(EXIT_FAILURE);
    }
    return finish(module, is_parsed) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
    if (argc == 1) return repl();
    if (argc == 3) return compile_file(argv[1], argv[2]);
    (void)fputs("usage: pebble [SOURCE.pb OBJECT.o]\n", stderr);
    return EXIT_FAILURE;
}
