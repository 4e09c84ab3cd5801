// Every way in which C++ unwinds, with values that must survive it. It needs few headers, so it compiles quickly.
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <typeinfo>

#define APART __attribute__((noinline))

struct Noisy {
    int id;
    explicit Noisy(int id, bool fails = false) : id(id) {
        if (fails) throw id;
    }
    ~Noisy() { std::printf("~%d/%d ", id, std::uncaught_exceptions()); }
};

struct Base {
    virtual ~Base() = default;
    virtual const char *name() const { return "base"; }
};
struct Other {
    long padding = 7;
    virtual ~Other() = default;
};
struct Derived : Other, Base {
    const char *name() const override { return "derived"; }
};

static volatile int zero;

APART static int raise(int kind) {
    switch (kind + zero) {
    case 1: throw 42;
    case 2: throw 2.5;
    case 3: throw Derived();
    case 4: throw "text";
    case 5: throw 'c';
    default: return kind;
    }
}

// Once this is inlined, its call stands where the invoked one stood.
static inline int forward(int kind) { return raise(kind); }

static inline int with_cleanup(int kind) {
    Noisy noisy(kind);
    return forward(kind) + 1;
}

static inline int catches_some(int kind) {
    try {
        return with_cleanup(kind);
    } catch (double value) {
        return int(value * 2);
    }
}

APART static void selects_by_type(int kind) {
    try {
        Noisy outer(100);
        std::printf("%d ", catches_some(kind));
    } catch (int value) {
        std::printf("int %d", value);
    } catch (const Base &object) {
        std::printf("%s", object.name());
    } catch (const char *text) {
        std::printf("%s", text);
    } catch (...) {
        std::printf("other");
    }
    std::puts("");
}

// Uses every callee-saved register, so the unwinder has to bring the catcher's back.
APART static double greedy(int kind, long a, double x) {
    long b = a * 3 + zero, c = a * 5 + zero, d = a * 7 + zero, e = a * 11 + zero, f = a * 13 + zero, g = a ^ zero;
    double y = x * 3 + zero, z = x * 5 + zero, w = x * 7 + zero;
    long r = raise(kind);
    return double((((((r + b) * c + d) * e + f) * g) + a) % 1000) + ((x * r + y) * z + w);
}

APART static void keeps_values(long seed, double real) {
    long a = seed + zero, b = a * 3, c = b ^ 77, d = c + a, e = d * 9, f = e - b, g = f * f, h = g + c;
    double x = real + zero, y = x * 1.5, z = y + x, w = z * z;
    for (int i = 0; i < 8; i++) {
        int progress = 0;
        try {
            a += i, x += 0.5, progress = 1;
            w += greedy(i % 3, a, x);
            b += a, y += x, progress = 2;
            h += raise(i == 6 ? 3 : 0);
            c += b, progress = 3;
        } catch (int) {
            d += progress, z += y;
        } catch (...) {
            e += progress + f, f ^= g;
        }
    }
    std::printf("%ld %ld %ld %ld %ld %ld %ld %ld %g %g %g %g\n", a, b, c, d, e, f, g, h, x, y, z, w);
}

struct Large {
    long items[9];
};
struct Pair {
    long first;
    double second;
};

APART static Large large(int kind, long a, long b, long c, long d, long e, long f, long g, long h, Large more) {
    return {{raise(kind), a, b, c, d, e, f, g, h + more.items[8]}};
}
APART static Pair pair(int kind) { return {raise(kind), 0.25}; }
APART static __int128 wide(int kind) { return (__int128)(raise(kind) + 3) << 70; }
APART static long double precise(int kind) { return raise(kind) + 0.5L; }

APART static void has_results(int kind) {
    long total = 0;
    char *bytes = (char *)__builtin_alloca(16 + zero);
    bytes[3] = 9;
    try { total += large(kind, 1, 2, 3, 4, 5, 6, 7, 8, Large{{0, 0, 0, 0, 0, 0, 0, 0, 9}}).items[8]; } catch (int) { total += 1000; }
    try { total += long(pair(kind).second * 8); } catch (int) { total += 2000; }
    try { total += long(wide(kind) >> 69); } catch (int) { total += 4000; }
    try { total += long(precise(kind) * 2); } catch (int) { total += 8000; }
    std::printf("%ld %d\n", total, bytes[3]);
}

struct Partial {
    Noisy first{1}, second{2}, third{3, true};
};

static int depth(int levels) {
    Noisy noisy(levels);
    return levels ? depth(levels - 1) + 1 : raise(1);
}

APART static void rethrows() {
    std::exception_ptr kept;
    try {
        try {
            depth(3);
        } catch (...) {
            Noisy noisy(50);
            throw;
        }
    } catch (int) {
        kept = std::current_exception();
    }
    try {
        std::rethrow_exception(kept);
    } catch (int value) {
        try {
            delete new Partial;
        } catch (int id) {
            std::printf("%d %d\n", value, id);
        }
    }
    try {
        Base base;
        std::puts(dynamic_cast<Derived &>(base).name());
    } catch (const std::bad_cast &) {
        std::puts("bad cast");
    }
}

static int retried() {
    static int value = raise(zero++ == 0 ? 1 : 8);
    return value;
}

APART static void promises() noexcept { raise(1); }

int main() {
    for (int kind = 0; kind <= 5; kind++) selects_by_type(kind);
    keeps_values(11, 1.25);
    has_results(0);
    has_results(1);
    rethrows();
    for (int i = 0; i < 2; i++) try {
            std::printf("%d\n", retried());
        } catch (...) {
            std::puts("again");
        }
    zero = 0;
    std::set_terminate([] { std::puts("terminated"), std::exit(0); });
    promises();
    return 1;
}
