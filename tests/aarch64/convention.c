/* The corners of AAPCS64 and of its SVE rules. Each half is linked with GCC's other half. */
#include <arm_sve.h>

typedef struct {
    _Alignas(16) double x;
    double y;
} Aligned;
typedef struct {
    float x, y, z;
} Floats;

#define SEVEN(type) type a, type b, type c, type d, type e, type f, type g

double aligned_on_stack(SEVEN(double), Floats packed, float after, double odd, Aligned pair);
long wide_on_stack(SEVEN(long), __int128 wide, char after);
float after_floats(SEVEN(float), svfloat32x2_t tuple, svfloat32_t last, svfloat32_t in_memory);
uint64_t five_predicates(svbool_t a, svbool_t b, svbool_t c, svbool_t d, svbool_t e);
svint32x3_t keeps_registers(svint32x3_t tuple, void (*ordinary)(void));

#ifndef CALLER_ONLY
double aligned_on_stack(SEVEN(double), Floats packed, float after, double odd, Aligned pair) {
    return g + packed.z * 10 + after * 100 + odd * 1000 + pair.x * 10000 + pair.y * 100000;
}

long wide_on_stack(SEVEN(long), __int128 wide, char after) { return g + (long)(wide >> 64) * 10 + after * 100; }

float after_floats(SEVEN(float), svfloat32x2_t tuple, svfloat32_t last, svfloat32_t in_memory) {
    svbool_t all = svptrue_b32();
    return g + svmaxv(all, svget2(tuple, 1)) * 10 + svmaxv(all, last) * 100 + svmaxv(all, in_memory) * 1000;
}

uint64_t five_predicates(svbool_t a, svbool_t b, svbool_t c, svbool_t d, svbool_t e) {
    return svcntp_b8(a, d) * 10 + svcntp_b8(b, e) + svcntp_b8(c, c) * 100;
}

svint32x3_t keeps_registers(svint32x3_t tuple, void (*ordinary)(void)) {
    ordinary();
    return svcreate3(svget3(tuple, 1), svget3(tuple, 2), svget3(tuple, 0));
}
#endif

/* An ordinary function, which is always in GCC's half. */
void spoil(void);
#ifndef __clang__
void spoil(void) {
    __asm__ volatile("mov z8.b, #0; mov z9.b, #0; mov z16.b, #0; mov z17.b, #0; pfalse p4.b; pfalse p5.b" ::
                         : "v8", "v9", "v16", "v17", "p4", "p5");
}
#endif

#ifndef CALLEE_ONLY
static volatile int three = 3;

static int survives_calls(void) {
    svint32_t steps = svindex_s32(three, 1), doubled = svadd_x(svptrue_b32(), steps, steps);
    svbool_t first = svwhilelt_b32(0, three);
    svint32x3_t tuple = svcreate3(svdup_s32(1), steps, doubled);
    for (int i = 0; i < three; i++) tuple = keeps_registers(tuple, spoil);
    return svaddv(first, steps) == 12 && !svptest_any(svptrue_b32(), svcmpne(svptrue_b32(), doubled, svget3(tuple, 2)));
}

static svbool_t first(int count) { return svwhilelt_b8(0, count); }

int main(void) {
    if (aligned_on_stack(0, 0, 0, 0, 0, 0, 1, (Floats){0, 0, 2}, 3, 4, (Aligned){5, 6}) != 654321) return 1;
    if (wide_on_stack(0, 0, 0, 0, 0, 0, 1, (__int128)2 << 64, 3) != 321) return 2;
    if (after_floats(0, 0, 0, 0, 0, 0, 1, svcreate2(svdup_f32(0), svdup_f32(2)), svdup_f32(3), svdup_f32(4)) != 4321)
        return 3;
    if (five_predicates(first(9), first(9), first(3), first(2), first(1)) != 321) return 4;
    return survives_calls() ? 0 : 5;
}
#endif
