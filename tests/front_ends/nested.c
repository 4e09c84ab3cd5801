// clang-format off: the tests name the lines of this file by their numbers.
static volatile int seen;

__attribute__((noinline)) void leaf(int value) {
    seen = value;
}

static inline void inner(int value) {
    leaf(value + 1);
    seen += 2;
}

static inline void middle(int value) {
    inner(value * 3);
    seen += 3;
}

__attribute__((noinline)) void outer(int value) {
    middle(value);
    seen += 4;
}

int main(void) {
    outer(seen + 5);
    return seen != 25;
}
