/* Glyphs of the TrueType file FONT, rasterized by stb_truetype. */
#define STB_TRUETYPE_IMPLEMENTATION
#include "workload.h"
#include <stb/stb_truetype.h>

static unsigned char file[1 << 20];

int main(int argc, char **argv) {
    FILE *in = fopen(FONT, "rb");
    stbtt_fontinfo font;
    if (!in || !fread(file, 1, sizeof file, in) || !stbtt_InitFont(&font, file, 0)) return 1;
    for (int n = rounds(argc, argv); n > 0; n--)
        for (int letter = 33; letter < 1200; letter++) {
            int w = 0, h = 0;
            float scale = stbtt_ScaleForPixelHeight(&font, 20 + letter % 40);
            unsigned char *glyph = letter % 64 ? stbtt_GetCodepointBitmap(&font, 0, scale, letter, &w, &h, 0, 0)
                                               : stbtt_GetCodepointSDF(&font, scale, letter, 3, 128, 20, &w, &h, 0, 0);
            if (glyph) absorb_bytes(glyph + h / 2 * w, w);
            free(glyph);
        }
    return report();
}
