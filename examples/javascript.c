/* A real program to compile: the whole Duktape engine, evaluating its argument. `tools/dev demo` runs it. */
#include "duktape.c" /* NOLINT(bugprone-suspicious-include): one module */

#include <stdio.h>

static const char sample[] = "var primes = [];"
                             "for (var n = 2; primes.length < 10; n++)"
                             "    if (primes.every(function (p) { return n % p; })) primes.push(n);"
                             "'Hello from JavaScript. The first primes are ' + primes.join(', ') + '.'";

int main(int argc, char **argv) {
    duk_context *engine = duk_create_heap_default();
    if (!engine) return 1;
    int failed = duk_peval_string(engine, argc > 1 ? argv[1] : sample) != 0;
    fprintf(failed ? stderr : stdout, "%s\n", duk_safe_to_string(engine, -1));
    duk_destroy_heap(engine);
    return failed;
}
