// Compiled twice. Both halves define the inline things, and the linker must keep one of each.
#include <cstdio>

inline int started = std::puts("started");

inline int next() {
    static int count;
    return ++count;
}

template <class T> __attribute__((noinline)) T checked(T value) {
    try {
        if (value > 2) throw value;
    } catch (T thrown) {
        return -thrown;
    }
    return value;
}

int other();

#ifdef SECOND
__attribute__((section("placed_code"), visibility("hidden"))) int other() { return checked(next()); }
__attribute__((section("placed_data"), visibility("protected"))) int placed = 7;
#else
extern int __start_placed_data[];

int main() {
    int first = checked(next()), second = other(), third = other();
    std::printf("%d %d %d %d\n", first, second, third, __start_placed_data[0]);
}
#endif
