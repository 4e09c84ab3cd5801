/* Random programs as LLVM IR text. Each is free of undefined behaviour and of results that LLVM leaves open, so every
 * correct compiler gives the same answers.
 *
 * `i64 @test(i64, i64)` returns a hash of all that it computed, and `@main` prints that for one pair of arguments. */
#pragma once

#include "base/arena.h"

/* The seed also picks which kinds of types and statements the program favours. */
Str generate_program(Arena *arena, u64 seed);
