#include "support/listing.h"

#include "base/buffer.h"
#include "support/test.h"

static const char *start_of(const char *listing, const char *function) {
    const char *start = strstr(listing, test_format("\n%s:\n", function));
    EXPECT(start, "there is no %s", function);
    return start;
}

/* Both ends are at the newline before a line. */
static const char *mnemonics_between(const char *first, const char *last) {
    Buffer mnemonics = buffer_make(test_arena());
    for (const char *at = first; at <= last; at = strchr(at + 1, '\n')) {
        const char *tab = at + 1 + strcspn(at + 1, "\t\n");
        if (*tab == '\t' && tab[1] != '.') buffer_printf(&mnemonics, "%.*s ", (int)strcspn(tab + 1, "\t\n"), tab + 1);
    }
    return buffer_as_str(&mnemonics).data;
}

const char *mnemonics_in_function(const char *listing, const char *function) {
    const char *start = start_of(listing, function);
    return mnemonics_between(start, strstr(start, "\n\t.size"));
}

const char *mnemonics_in_loop(const char *listing, const char *function) {
    const char *start = start_of(listing, function), *line = start, *top = NULL;
    while (!top) {
        line = strchr(line + 1, '\n');
        EXPECT(line, "%s has no loop", function);
        const char *end = strchr(line + 1, '\n'), *label = end ? memmem(line, (size_t)(end - line), ".LB", 3) : NULL;
        if (!label || line[1] != '\t') continue;
        const char *definition = test_format("\n%.*s:", (int)(end - label), label);
        top = memmem(start, (size_t)(line - start), definition, strlen(definition));
    }
    return mnemonics_between(top, line);
}
