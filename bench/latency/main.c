/* Measures what one small function costs in a long-lived JIT: the time from nothing to a first call, and the memory
 * that stays. The compilers take turns, so that a busy machine treats them alike. */
#include "latency.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum { ROUNDS = 21, ITEMS = 16, OURS = 0, RIVAL = 2 };

static const Compiler compilers[] = {
    {"libcodegen", 2, 1000, codegen_start, codegen_compile},
    {"libcodegen", 0, 1000, codegen_start, codegen_compile},
    {"LLVM ORC", 2, 10, orc_start, orc_compile},
    {"LLVM ORC", 0, 10, orc_start, orc_compile},
    {"libgccjit", 2, 1, gccjit_start, gccjit_compile},
};
enum { COMPILER_COUNT = sizeof compilers / sizeof *compilers };

static uint64_t expected(const uint32_t *data, int64_t count, Request request) {
    uint64_t hash = (uint64_t)request.seed;
    for (int64_t i = 0; i < count; i++) {
        uint64_t item = data[i], mixed = (item ^ (request.is_chained ? hash : (uint64_t)i)) * MULTIPLIER;
        mixed ^= mixed >> SHIFT;
        hash = (item < LIMIT ? mixed + (uint64_t)i : mixed) + (request.is_chained ? item : hash);
    }
    return hash;
}

static void compile_batch(const Compiler *compiler, void *state, bool is_chained, int count) {
    static const uint32_t data[ITEMS] = {1, 5000, 3, 999, 1000, 7, 123456, 8, 9, 4000000000U, 11};
    static int serial;
    while (count--) {
        char name[16];
        (void)snprintf(name, sizeof name, "f%d", ++serial);
        Request request = {name, compiler->level, serial, is_chained};
        Loop *loop = compiler->compile(state, request);
        if (loop && loop(data, ITEMS) == expected(data, ITEMS, request)) continue;
        (void)fprintf(stderr, "%s gave no function, or a wrong one\n", compiler->name);
        exit(1);
    }
}

/* With that of children, since libgccjit runs an assembler and a linker. */
static double cpu_microseconds(void) {
    struct timespec own;
    struct rusage children;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &own);
    getrusage(RUSAGE_CHILDREN, &children);
    long seconds = own.tv_sec + children.ru_utime.tv_sec + children.ru_stime.tv_sec;
    return 1e6 * (double)seconds + (double)own.tv_nsec / 1e3 +
           (double)(children.ru_utime.tv_usec + children.ru_stime.tv_usec);
}

/* Resident pages that belong to no file, with code that is mapped twice counted once. */
static double resident_bytes(void) {
    malloc_trim(0);
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    double kilobytes = 0;
    for (char line[128]; file && fgets(line, sizeof line, file);)
        if (strstr(line, "Pss_Anon:") || strstr(line, "Pss_Shmem:")) kilobytes += strtod(strchr(line, ':') + 1, NULL);
    if (!file || fclose(file) || !kilobytes) abort();
    return 1024 * kilobytes;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(const char *title, bool is_chained) {
    void *states[COMPILER_COUNT];
    double times[COMPILER_COUNT][ROUNDS], kept[COMPILER_COUNT];
    for (int c = 0; c < COMPILER_COUNT; c++) {
        states[c] = compilers[c].start(compilers[c].level);
        compile_batch(&compilers[c], states[c], is_chained, 5 * compilers[c].batch);
        double before = resident_bytes();
        compile_batch(&compilers[c], states[c], is_chained, ROUNDS * compilers[c].batch);
        kept[c] = (resident_bytes() - before) / (ROUNDS * compilers[c].batch);
    }
    for (int round = 0; round < ROUNDS; round++)
        for (int c = 0; c < COMPILER_COUNT; c++) {
            double start = cpu_microseconds();
            compile_batch(&compilers[c], states[c], is_chained, compilers[c].batch);
            times[c][round] = (cpu_microseconds() - start) / compilers[c].batch;
        }
    printf("%-15s %14s %12s\n", title, "microseconds", "bytes kept");
    for (int c = 0; c < COMPILER_COUNT; c++) {
        qsort(times[c], ROUNDS, sizeof(double), by_value);
        printf("%-11s -O%d %14.1f %12.0f\n", compilers[c].name, compilers[c].level, times[c][ROUNDS / 2], kept[c]);
    }
    printf("at -O2, libcodegen is %.0f times as fast as ORC\n", times[RIVAL][ROUNDS / 2] / times[OURS][ROUNDS / 2]);
}

int main(void) {
    measure("A hash", true);
    putchar('\n');
    measure("A sum", false);
}
