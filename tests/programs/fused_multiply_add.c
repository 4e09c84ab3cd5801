/* Each place that a product can have in a sum. The values are exact, so it does not matter whether they are fused. */
#pragma STDC FP_CONTRACT ON

typedef float Floats __attribute__((vector_size(16)));
typedef double Doubles __attribute__((vector_size(16)));

#define DEFINE(T)                                                                                                      \
    __attribute__((noinline)) void combine_##T(T out[4], T a, const T *b, T c) {                                       \
        out[0] = a * *b + c;                                                                                           \
        out[1] = a * *b - c;                                                                                           \
        out[2] = c - a * *b;                                                                                           \
        out[3] = c + *b * c;                                                                                           \
    }
DEFINE(float)
DEFINE(double)
DEFINE(Floats)
DEFINE(Doubles)

int main(void) {
    static const float expected[] = {22, 8, -8, 42};
    float narrow[4];
    double wide[4];
    Floats narrow_lanes[4];
    Doubles wide_lanes[4];
    combine_float(narrow, 3, &(float){5}, 7);
    combine_double(wide, 3, &(double){5}, 7);
    combine_Floats(narrow_lanes, (Floats){0, 3}, &(Floats){0, 5}, (Floats){0, 7});
    combine_Doubles(wide_lanes, (Doubles){0, 3}, &(Doubles){0, 5}, (Doubles){0, 7});
    for (int i = 0; i < 4; i++)
        if (narrow[i] != expected[i] || wide[i] != expected[i] || narrow_lanes[i][1] != expected[i] ||
            wide_lanes[i][1] != expected[i])
            return 1 + i;
    return 0;
}
