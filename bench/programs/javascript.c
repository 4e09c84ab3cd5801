/* The Duktape engine running calls, sorting, regular expressions and JSON. */
#include "duktape.c" /* NOLINT(bugprone-suspicious-include): one module */
#include "workload.h"

static const char script[] =
    "(function () {"
    "  function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }"
    "  var seed = 7, list = [], names = {}, total = fib(21), i;"
    "  for (i = 0; i < 3000; i++) { seed = seed * 48271 % 2147483647; list.push(seed % 10007); }"
    "  list.sort(function (a, b) { return a - b; });"
    "  for (i = 0; i < list.length; i++) names['k' + list[i]] = { at: i, root: Math.sqrt(list[i]) };"
    "  var text = JSON.stringify(names);"
    "  total += Object.keys(JSON.parse(text)).length + text.match(/\"at\":\\d*7,/g).length;"
    "  for (i = 0; i < 60000; i++) total = (total * 31 + (i ^ i >> 3)) % 1000003;"
    "  try { null.field; } catch (error) { total += error.name.length; }"
    "  return total + text.toUpperCase().slice(100, 140);"
    "})()";

int main(int argc, char **argv) {
    duk_context *engine = duk_create_heap_default();
    for (int n = rounds(argc, argv); n > 0; n--) {
        if (duk_peval_string(engine, script) != 0) return 1;
        const char *result = duk_to_string(engine, -1);
        absorb_bytes(result, strlen(result));
        duk_pop(engine);
    }
    duk_destroy_heap(engine);
    return report();
}
