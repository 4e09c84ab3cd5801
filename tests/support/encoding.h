/* Holds a target's encoder and its listing against LLVM's assembler and disassembler. */
#pragma once

#include "mir/emit.h"

/* An emitter with a listing, for writing single instructions. */
Emitter *listing_emitter(const Target *target, Cpu cpu);
/* Fails the test unless the bytes disassemble to what the assembled listing does. `options` are llvm-mc's. */
void expect_bytes_match_listing(Emitter *e, const char *options);
