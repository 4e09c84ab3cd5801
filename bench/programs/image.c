/* PNG and JPEG, encoded and decoded again by the stb libraries. */
#define STBI_NO_SIMD
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include "workload.h"
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

enum { WIDTH = 384, HEIGHT = 256 };
static unsigned char file[1 << 20];
static int file_size;

static void append(void *unused, void *data, int size) {
    memcpy(file + file_size, data, size);
    file_size += size;
}

static void decode(void) {
    for (int i = 0; i < 6; i++) {
        int width, height, channels;
        unsigned char *pixels = stbi_load_from_memory(file, file_size, &width, &height, &channels, 4);
        if (!pixels) exit(1);
        if (i == 0) absorb_bytes(pixels, (size_t)width * height * 4);
        free(pixels);
    }
    file_size = 0;
}

int main(int argc, char **argv) {
    unsigned char *pixels = picture(WIDTH, HEIGHT, 3);
    for (int n = rounds(argc, argv); n > 0; n--) {
        stbi_write_png_to_func(append, NULL, WIDTH, HEIGHT, 3, pixels, WIDTH * 3);
        decode();
        stbi_write_jpg_to_func(append, NULL, WIDTH, HEIGHT, 3, pixels, 85);
        decode();
    }
    return report();
}
