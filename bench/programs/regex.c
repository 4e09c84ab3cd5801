/* Lines of prose, searched by libiberty's backtracking matcher. */
#include "workload.h"

char *xre_comp(const char *pattern);
int xre_exec(const char *text);

enum { LINE = 64, SIZE = 1024 * LINE };

int main(int argc, char **argv) {
    static const char *const patterns[] = {
        "[aeiou][a-z]* [^ ]*z ", "\\([a-z][a-z]*\\) \\1", "^.*q.*x.*j$", "\\<\\(ab\\|cd\\|e[f-k]\\)[a-z]*\\>", "m.\\?n",
    };
    char *text = (char *)prose(SIZE);
    for (size_t end = LINE - 1; end < SIZE; end += LINE) text[end] = 0;
    for (int n = rounds(argc, argv); n > 0; n--)
        for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
            absorb(xre_comp(patterns[i]) != NULL);
            for (size_t start = 0; start < SIZE; start += LINE) absorb(xre_exec(text + start));
        }
    free(text);
    return report();
}
