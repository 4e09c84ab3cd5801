/* The CPU targets, as places to build and run whole programs. */
#pragma once

#include "support/test.h"

#define CODEGEN "timeout 120 '" BUILD_DIR "/tools/codegen'"
#define FRONT_ENDS SOURCE_DIR "/tests/front_ends"

typedef struct Host {
    const char *triple;
    const char *clang;    /* the start of a command */
    const char *emulator; /* a command prefix; empty for the first, which is this machine */
} Host;

enum { HOST_COUNT = 4 };
extern const Host hosts[HOST_COUNT];

/* Writes Clang's IR of a file in FRONT_ENDS, before any pass, and returns the name that it got. */
const char *raw_ir(const Host *host, const char *source, const char *flags);
/* Links objects with the C++ library, runs the program, and returns what it prints. */
const char *output_of(const Host *host, const char *objects);
