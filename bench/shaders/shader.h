/* What the shaders share, and enough of a C library for other people's headers to compile for a GPU. */
#pragma once

#include "../../tests/kernels/gpu.h"

#include <stddef.h>

typedef unsigned short u16;
typedef unsigned long long u64;

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

INLINE int clamp(int x, int low, int high) { return x < low ? low : x > high ? high : x; }
INLINE float saturate(float x) { return f_min(f_max(x, 0.0f), 1.0f); }
INLINE float mix(float a, float b, float t) { return a + (b - a) * t; }

/* The guards of glibc's headers. */
#define _MATH_H
#define _STDLIB_H
#define _STRING_H

#define abs __builtin_abs
#define fabs __builtin_fabsf
#define memcpy __builtin_memcpy
#define memmove __builtin_memmove
#define memset __builtin_memset

/* No shader reaches these. */
void *malloc(size_t size), *realloc(void *memory, size_t size), free(void *memory);
int memcmp(const void *a, const void *b, size_t size);
size_t strlen(const char *text);
double ceil(double x), floor(double x), frexp(double x, int *exponent), pow(double x, double y);
