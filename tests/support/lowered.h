/* Checks that a function means the same after legalization as before, on random arguments. The interpreter runs the
 * original; the other side is legalized for a made-up target and interpreted, or compiled and run. */
#pragma once

#include "support/machines.h"
#include "support/test.h"

enum { SUBJECT_VSCALE = 2 }; /* which a guest must have, to run scalable subjects */

/* `body` computes %r from %a, %b and %c. It may use the 256 random bytes at %m, which are compared too. */
typedef struct Subject {
    const char *result, *a, *b, *c, *body;
} Subject;

/* These say how many runs were compared; those in which the original is undefined are not. */
u32 check_on_machine(const Target *target, Subject subject, u32 runs);
u32 check_on_host(const char *cpu, Subject subject, u32 runs);

/* Another machine, with the options that tell `codegen` its CPU and the command that runs its programs. */
typedef struct Guest {
    const char *triple, *options, *emulator;
} Guest;

/* Puts all the subjects in one program. */
u32 check_on_guest(const Guest *guest, const char *level, const Subject *subjects, u32 count, u32 runs);
/* The same for a machine that runs no programs. `load` gets the IR; `run` calls its `void @runN(ptr in, ptr out)`. */
typedef struct Simulator {
    const char *triple;
    void *(*load)(const char *ir, const char *level);
    void (*run)(void *loaded, u32 number, u8 *in, size_t in_size, u8 *out, size_t out_size);
} Simulator;

u32 check_in_simulator(const Simulator *simulator, const char *level, const Subject *subjects, u32 count, u32 runs);
/* Returns what the program prints when compiled with these options of `codegen`. */
const char *run_on_guest(const Guest *guest, const char *source, const char *options);

/* The function `@op` of the subject, legalized. */
const Function *legalized(const Target *target, Subject subject);
