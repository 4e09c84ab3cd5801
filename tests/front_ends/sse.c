// Prints what the x86 intrinsics that the reader knows make of awkward values.
#include <immintrin.h>
#include <stdio.h>
#include <string.h>

#ifdef __AVX2__
#define X(name) _mm256_##name
typedef __m256i Ints;
typedef __m256 Floats;
typedef __m256d Doubles;
#define MINIMUM(result, a) __asm__("vminps %1, %2, %0" : "=x"(result) : "x"(a), "x"(result))
#else
#define X(name) _mm_##name
typedef __m128i Ints;
typedef __m128 Floats;
typedef __m128d Doubles;
#define MINIMUM(result, a) __asm__("minps %1, %0" : "+x"(result) : "x"(a))
#endif

static void show(const char *name, const void *value, size_t size) {
    printf("%s ", name);
    for (size_t i = 0; i < size; i++) printf("%02x", ((const unsigned char *)value)[i]);
    puts("");
}

#define SHOW(name, ...)                                                                                                \
    show(#name, (__typeof__(X(name)(__VA_ARGS__))[]){X(name)(__VA_ARGS__)}, sizeof X(name)(__VA_ARGS__))

// As floats: zeros, a NaN, the edges of int, and halves.
static const unsigned words[] = {0,          0x80000000, 0x7fc00000, 0x4f000000, 0xcf000000, 0x4effffff, 0x40200000,
                                 0xc0600000, 0x80008000, 0x00ff0100, 0x00007fff, 0xffff8000, 0x0000ffff, 0x7ff80000,
                                 0x80008000, 0x12345678, 0xff7fff80, 0x3fc00000, 0x00010000, 0x007f0080};

static void try_integers(Ints a, Ints b, int count) {
    SHOW(movemask_epi8, a), SHOW(madd_epi16, a, b), SHOW(mulhi_epi16, a, b), SHOW(mulhi_epu16, a, b);
    SHOW(avg_epu8, a, b), SHOW(avg_epu16, a, b);
    SHOW(slli_epi16, a, count), SHOW(slli_epi32, a, count), SHOW(slli_epi64, a, count), SHOW(srai_epi16, a, count);
    SHOW(srli_epi16, a, count), SHOW(srli_epi32, a, count), SHOW(srli_epi64, a, count), SHOW(srai_epi32, a, count);
    SHOW(packs_epi16, a, b), SHOW(packus_epi16, a, b), SHOW(packs_epi32, a, b);
#ifdef __SSE4_1__
    SHOW(packus_epi32, a, b);
#endif
}

static void try_floats(Floats a, Floats b) {
    SHOW(min_ps, a, b), SHOW(max_ps, a, b), SHOW(min_pd, (Doubles)a, (Doubles)b), SHOW(max_pd, (Doubles)a, (Doubles)b);
    SHOW(movemask_ps, a), SHOW(movemask_pd, (Doubles)a), SHOW(cvttps_epi32, a), SHOW(cvtps_epi32, a);
    MINIMUM(b, a);
    show("assembly", &b, sizeof b);
}

int main(int argc, char **argv) {
    for (int i = 0; i < 12; i++) {
        Ints a, b;
        memcpy(&a, words + i, sizeof a);
        memcpy(&b, words + i + 1, sizeof b);
        try_integers(a, b, i * 6 + argc - 1);
        try_floats((Floats)a, (Floats)b);
        _mm_pause();
        __asm__ volatile("pause\n\t");
        __asm__ volatile("mfence" ::: "memory");
        if (!argv[0]) __asm__ volatile("int $3");
    }
    return 0;
}
