/* A texture pipeline: stb resampling, DXT block compression and QOI. */
#include "workload.h"
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_DXT_IMPLEMENTATION
#define QOI_IMPLEMENTATION
#include <qoi.h>
#include <stb/stb_dxt.h>
#include <stb/stb_image_resize.h>

enum { FROM = 400, TO = 256 };
static unsigned char small[TO * TO * 4];

int main(int argc, char **argv) {
    unsigned char *pixels = picture(FROM, FROM, 4), block[16];
    for (int n = rounds(argc, argv); n > 0; n--) {
        stbir_resize_uint8(pixels, FROM, FROM, 0, small, TO, TO, 0, 4);
        for (size_t at = 0; at < sizeof small; at += 64) {
            stb_compress_dxt_block(block, small + at, 1, STB_DXT_HIGHQUAL);
            absorb_bytes(block, sizeof block);
        }
        qoi_desc format = {FROM, FROM, 4, QOI_SRGB};
        int size;
        void *packed = qoi_encode(pixels, &format, &size), *unpacked = qoi_decode(packed, size, &format, 4);
        if (memcmp(unpacked, pixels, FROM * FROM * 4) != 0) return 1;
        absorb(size);
        free(packed);
        free(unpacked);
    }
    return report();
}
