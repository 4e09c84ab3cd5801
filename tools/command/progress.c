/* A line on the terminal while a long compile runs. */
#include "command.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_DELAY = 1000, INTERVAL = 100 }; /* in milliseconds */

#define CLEAR_LINE "\r\033[K"

static uint64_t milliseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static void show_progress(void *user, const char *stage, uint64_t done, uint64_t total) {
    Progress *progress = user;
    uint64_t now = milliseconds_now();
    if (now < progress->next_showing || !total) return;
    *progress = (Progress){.next_showing = now + INTERVAL, .is_shown = true};
    (void)fprintf(stderr, CLEAR_LINE "codegen: %s %" PRIu64 "%%", stage, 100 * done / total);
}

void start_progress(Progress *progress, cg_module *module) {
    if (!isatty(STDERR_FILENO)) return;
    progress->next_showing = milliseconds_now() + FIRST_DELAY;
    cg_module_on_progress(module, show_progress, progress);
}

void clear_progress(Progress *progress) {
    if (progress->is_shown) (void)fputs(CLEAR_LINE, stderr);
    progress->is_shown = false;
}
