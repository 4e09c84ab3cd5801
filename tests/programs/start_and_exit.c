/* Checks the order of constructors, exit handlers and destructors. Only the last destructor gives the status 0. */
#include <stdlib.h>
#include <string.h>

static char events[8];
static void note(char event) { events[strlen(events)] = event; }

__attribute__((constructor)) static void start_late(void) { note('b'); }
__attribute__((constructor(200))) static void start_early(void) { note('a'); }
static void handler(void) { note('d'); }
__attribute__((destructor)) static void end_early(void) { note('e'); }
__attribute__((destructor(200))) static void end_late(void) { _Exit(strcmp(events, "abcde") != 0 ? 2 : 0); }

int main(void) {
    note('c');
    atexit(handler);
    return 1;
}
