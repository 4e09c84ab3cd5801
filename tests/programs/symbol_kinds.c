/* Checks aliases, weak, hidden and common symbols, named sections, odd names, and addresses inside data. */
#include <string.h>

int numbers[4] = {1, 2, 3, 4};
extern int same_numbers[4] __attribute__((alias("numbers")));
static int five(void) { return 5; }
int also_five(void) __attribute__((weak, alias("five")));
extern int absent __attribute__((weak));
extern int absent_function(void) __attribute__((weak));
__attribute__((weak)) int replaceable = 6;
__attribute__((visibility("hidden"))) int hidden = 7;
__attribute__((common)) int shared;
__attribute__((section("own_data"))) int placed;
__attribute__((section("own_code"), noinline)) int placed_function(void) { return ++placed; }
int odd __asm__("an odd-name") = 8;

const struct {
    int *third, *nothing;
    size_t (*length)(const char *);
    const char *text;
} table = {&numbers[2], &absent, strlen, &"a \"quoted\"\\\n\377"[2]}, *volatile opaque = &table;

int main(void) {
    if (same_numbers[3] != 4 || also_five() != 5) return 1;
    if (&absent || absent_function || opaque->nothing) return 2;
    if (replaceable + hidden + shared + odd != 21 || placed_function() != 1) return 3;
    return *opaque->third == 3 && opaque->length == strlen && opaque->length(opaque->text) == 11 ? 0 : 4;
}
