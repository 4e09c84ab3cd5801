/* zlib at three levels, there and back. Linked with zlib's own sources. */
#include "workload.h"
#include "zlib.h"

enum { SIZE = 1 << 18 };
static unsigned char packed[2 * SIZE], unpacked[SIZE];

int main(int argc, char **argv) {
    unsigned char *text = prose(SIZE);
    for (int n = rounds(argc, argv); n > 0; n--)
        for (int level = 1; level <= 7; level += 3) {
            uLongf packed_size = sizeof packed, size = SIZE;
            if (compress2(packed, &packed_size, text, SIZE, level) != Z_OK) return 1;
            for (int i = 0; i < 4; i++)
                if (uncompress(unpacked, &size, packed, packed_size) != Z_OK) return 1;
            absorb(crc32(0, unpacked, size) + packed_size);
        }
    return report();
}
