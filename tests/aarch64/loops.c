/* Loops whose instructions the tests count. */
#include <arm_sve.h>

__attribute__((noinline)) char *copy_string(char *to, const char *from) {
    while ((*to++ = *from++)) {
    }
    return to;
}

__attribute__((noinline)) void brighten(uint8_t *pixels, uint64_t count) {
    for (uint64_t i = 0; i < count; i += svcntb()) {
        svbool_t active = svwhilelt_b8(i, count);
        svuint8x3_t rgb = svld3(active, pixels + 3 * i);
        rgb = svset3(rgb, 1, svadd_x(active, svget3(rgb, 1), svget3(rgb, 0)));
        svst3(active, pixels + 3 * i, rgb);
    }
}

int main(void) {
    char text[8];
    uint8_t pixels[301];
    for (unsigned i = 0; i < sizeof pixels; i++) pixels[i] = (uint8_t)i;
    brighten(pixels, 100);
    for (unsigned i = 0; i < sizeof pixels; i++)
        if (pixels[i] != (uint8_t)(i % 3 == 1 ? 2 * i - 1 : i)) return 1;
    return copy_string(text, "hello") != text + 6 || __builtin_strcmp(text, "hello") != 0;
}
