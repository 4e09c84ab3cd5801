/* FLT_ROUNDS follows fesetround, and the float operations that C23 added treat NaNs and zeros as it says. */
#include <fenv.h>
#include <float.h>

static volatile double not_a_number = __builtin_nan(""), zero = 0.0;
static volatile float signalling = __builtin_nansf("");

int main(void) {
    static const int modes[] = {FE_TOWARDZERO, FE_TONEAREST, FE_UPWARD, FE_DOWNWARD};
    int seen[4];
    for (int i = 0; i < 4; i++) {
        fesetround(modes[i]);
        seen[i] = FLT_ROUNDS;
    }
    fesetround(FE_TONEAREST);
    for (int i = 0; i < 4; i++)
        if (seen[i] != i) return 1 + i;

    if (__builtin_fminimum_num(not_a_number, 2) != 2 || __builtin_fmaximum_num(-2, not_a_number) != -2) return 5;
    if (!__builtin_signbit(__builtin_fminimum_num(zero, -zero))) return 6;
    if (__builtin_signbit(__builtin_fmaximum_num(-zero, zero))) return 7;
    if (!__builtin_isnan(__builtin_fminimum_num(not_a_number, not_a_number))) return 8;
    if (__builtin_issignaling(__builtin_canonicalizef(signalling))) return 9;
    return __builtin_signbit(__builtin_canonicalize(-zero)) ? 0 : 10;
}
