/* Holds the library's includes to the layers that docs/architecture.md describes. */
#include "support/test.h"

enum { MOST_USES = 8 };

/* A layer may include itself, those it lists, and all that they may. `target` is the description that passes see;
 * `target/` stands for any one folder below it. */
typedef struct Layer {
    const char *name;
    const char *uses[MOST_USES];
} Layer;

static const Layer layers[] = {
    {"base", {NULL}},
    {"ir", {"base"}},
    {"obj", {"base"}},
    {"elf", {"obj"}},
    {"jit", {"elf"}},
    {"abi", {"ir"}},
    {"analysis", {"ir"}},
    {"target", {"ir"}},
    {"text", {"analysis", "target"}},
    {"interp", {"analysis", "target"}},
    {"pass", {"analysis", "target"}},
    {"opt", {"pass"}},
    {"lower", {"pass"}},
    {"mir", {"pass", "obj", "regalloc"}},
    {"regalloc", {"mir"}},
    {"gpu", {"pass"}},
    {"target/", {"mir", "lower", "gpu"}},
    {"compile", {"opt", "lower", "mir", "text", "gpu"}},
    {"api", {"abi", "compile", "interp", "elf", "jit"}},
};

/* The one file that knows every target. */
static const char registry[] = "target/targets.c";

static const Layer *find_layer(const char *folder) {
    if (str_starts_with(str_from(folder), STR("target/"))) folder = "target/";
    for (const Layer *layer = layers; layer < layers + COUNT_OF(layers); layer++)
        if (strcmp(layer->name, folder) == 0) return layer;
    return NULL;
}

static bool reaches(const Layer *from, const Layer *to, u32 *visited) {
    u32 bit = 1U << (from - layers);
    if (*visited & bit) return false;
    *visited |= bit;
    for (const char *const *use = from->uses; *use; use++)
        if (find_layer(*use) == to || reaches(find_layer(*use), to, visited)) return true;
    return false;
}

/* Deeper folders belong to their layer: `opt/loop/hoist.c` gives `opt`, but `target/ptx/emit.c` gives `target/ptx`. */
static const char *folder_of(const char *path) {
    const char *end = strchr(path, '/');
    if (end && str_starts_with(str_from(path), STR("target/")) && strchr(end + 1, '/')) end = strchr(end + 1, '/');
    return test_format("%.*s", end ? (int)(end - path) : 0, path);
}

static bool may_include(const char *file, const char *header) {
    const char *from = folder_of(file), *to = folder_of(header);
    if (!*to || strcmp(from, to) == 0) return true;
    if (strcmp(to, "codegen") == 0) return strcmp(from, "api") == 0;
    if (strcmp(file, registry) == 0 && find_layer(to) == find_layer("target/")) return true;
    return find_layer(from) && find_layer(to) && reaches(find_layer(from), find_layer(to), &(u32){0});
}

TEST(the_table_refuses_includes_that_go_up_or_across) {
    ck_assert(may_include("target/x86_64/select.c", "ir/function.h"));
    ck_assert(!may_include("ir/type.c", "opt/inline.h"));
    ck_assert(!may_include("jit/link.c", "ir/module.h"));
    ck_assert(!may_include("opt/inline.c", "target/x86_64/machine.h"));
    ck_assert(!may_include("target/riscv/select.c", "target/x86_64/machine.h"));
    ck_assert(!may_include("opt/inline.c", "../mir/mir.h"));
}

TEST(includes_follow_the_layers) {
    char *lines = test_format("%s", run_ok("cd '%s/lib' && grep -rE '^# *include +(\"|<codegen)' *", SOURCE_DIR));
    const char *faults = "";
    for (char *line; (line = strsep(&lines, "\n")) && *line;) {
        const char *file = strsep(&line, ":");
        strsep(&line, "\"<");
        const char *header = strsep(&line, "\">");
        if (!may_include(file, header)) faults = test_format("%s\nlib/%s includes %s", faults, file, header);
    }
    EXPECT(!*faults, "against the layers:%s", faults);
}
