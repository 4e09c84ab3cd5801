/* An Ogg Vorbis file, decoded by stb_vorbis. */
#include "workload.h"
#include <stb/stb_vorbis.h>

int main(int argc, char **argv) {
    const char *path = "/usr/share/sounds/freedesktop/stereo/alarm-clock-elapsed.oga";
    for (int n = rounds(argc, argv); n > 0; n--) {
        int channels = 0, rate = 0;
        short *samples = NULL;
        int frames = stb_vorbis_decode_filename(path, &channels, &rate, &samples);
        if (frames <= 0) return 1;
        for (int i = 0; i < frames * channels; i += 64) absorb(samples[i]);
        free(samples);
    }
    return report();
}
