/* Each compiler builds, optimizes and installs this loop, of 20 instructions, through its own API:
 *
 *     uint64_t f(const uint32_t *data, int64_t count) {
 *         uint64_t hash = seed;
 *         for (int64_t i = 0; i < count; i++) {
 *             uint64_t item = data[i], mixed = (item ^ (is_chained ? hash : i)) * MULTIPLIER;
 *             mixed ^= mixed >> SHIFT;
 *             hash = (item < LIMIT ? mixed + i : mixed) + (is_chained ? item : hash);
 *         }
 *         return hash;
 *     }
 *
 * `seed` and `is_chained` are constants. Unchained, the loop is a sum, which invites unrolling and vectorizing.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MULTIPLIER = 16777619, SHIFT = 29, LIMIT = 1000 };

typedef uint64_t Loop(const uint32_t *data, int64_t count);

typedef struct Request {
    const char *name;
    int level;
    int64_t seed;
    bool is_chained;
} Request;

typedef struct Compiler {
    const char *name;
    int level;
    int batch; /* functions that are timed together */
    void *(*start)(int level);
    /* The IR is freed before it returns. */
    Loop *(*compile)(void *state, Request request);
} Compiler;

void *codegen_start(int level);
Loop *codegen_compile(void *state, Request request);
void *orc_start(int level);
Loop *orc_compile(void *state, Request request);
void *gccjit_start(int level);
Loop *gccjit_compile(void *state, Request request);
