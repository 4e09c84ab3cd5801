/* The names in the C++ library, parsed and printed by libiberty's demangler. */
#include "workload.h"

char *cplus_demangle_v3(const char *mangled, int options);

enum { WITH_PARAMETERS_AND_QUALIFIERS = 3 };

static char file[1 << 20];

int main(int argc, char **argv) {
    FILE *in = fopen("/usr/lib/x86_64-linux-gnu/libstdc++.so.6", "rb");
    size_t size = in ? fread(file, 1, sizeof file - 1, in) : 0;
    if (!size) return 1;
    for (int n = rounds(argc, argv); n > 0; n--)
        for (const char *name = file; name < file + size; name += strlen(name) + 1) {
            char *text =
                name[0] == '_' && name[1] == 'Z' ? cplus_demangle_v3(name, WITH_PARAMETERS_AND_QUALIFIERS) : NULL;
            if (text) absorb(strlen(text));
            free(text);
        }
    return report();
}
