"""Prints a C++ program in which calls that throw, handlers, destructors and loops nest at random.

Usage: random_exceptions.py SEED
"""

import itertools
import random
import sys

FUNCTIONS = 40
VARIABLES = "abcd"
HANDLERS = ["catch (Derived &e) { b += e.value;", "catch (Base &e) { c += e.value;", "catch (int e) { d ^= e;",
            "catch (double) { a++;", "catch (...) { a += 9;"]

PRELUDE = """
extern "C" int printf(const char *, ...);
typedef unsigned U;
static U hash, globals[8], fuel;
static void mix(U x) { hash = hash * 31 + x; }
struct Mixes { U value; ~Mixes() { mix(value); } };
struct Adds { U *place; ~Adds() { *place += 3; } };
struct Base { U value; };
struct Derived : Base {};
struct Pair { U first; double second; };
__attribute__((noinline)) static U apart(U x) {
    if (x % 7 == 0) throw (int)x;
    if (x % 11 == 0) throw Derived{{x}};
    if (x % 13 == 0) throw 1.5;
    return x + 1;
}
static inline U near(U x) { if (x % 9 == 0) throw Base{x}; return x ^ 5; }
static inline U forward(U x) { return apart(x); }
static inline Pair pair(U x) { return {apart(x), x * 0.5}; }
static inline void never(U x) { throw (int)x; }
"""

MAIN = """
int main() {
    for (auto function : functions) {
        for (U i = 1; i < 40; i++) {
            fuel = 50;
            try { mix(function(i * i + 1, i)); } catch (int x) { mix(x); } catch (...) { mix(1); }
        }
        for (U value : globals) mix(value);
        printf("%u\\n", hash);
    }
}
"""

rng = random.Random(int(sys.argv[1]))
names = (f"o{number}" for number in itertools.count())


def variable():
    return rng.choice(VARIABLES)


def expression(depth=2):
    if depth and rng.random() < 0.75:
        return f"({expression(depth - 1)} {rng.choice('+-^*&')} {expression(depth - 1)})"
    return rng.choice([variable(), variable(), f"{rng.randrange(30)}u", f"globals[{rng.randrange(8)}]"])


def call(function):
    if function and rng.random() < 0.4:
        return f"f{rng.randrange(max(0, function - 6), function)}({expression(1)}, {expression(1)})"
    return rng.choice(["apart({})", "near({})", "forward({})", "pair({}).first"]).format(expression())


def plain_statement(function, exits):
    return rng.choice([
        f"{variable()} = {call(function)};",
        f"{variable()} = {call(function)};",
        f"{variable()} += {expression()};",
        rng.choice([f"globals[{rng.randrange(8)}] += {expression()};", f"x += {expression()} & 7;"]),
        rng.choice([f"Mixes {next(names)}{{{expression()}}};", f"Adds {next(names)}{{&{variable()}}};"]),
        f"if ({expression()} % 5 == 0) {rng.choice(exits)};",
    ])


def statement(function, depth, exits):
    def block(*more_exits):
        return "{" + statements(function, depth - 1, exits + list(more_exits)) + "}"

    kind = rng.randrange(14) if depth else 0
    if kind < 6:
        return plain_statement(function, exits)
    if kind < 8:
        return f"if ({expression()} & {1 << rng.randrange(3)}) {block()} else {block()}"
    if kind < 10:
        trips = rng.choice(["2", "4", "a & 3"])
        return f"for (U i = 0, n = {trips}; i < n; i++) {{ {variable()} += i; {block('break', 'continue')} }}"
    if kind < 11:
        return f"switch ({expression()} & 3) {{ case 0: {block()} case 1: {block()} break; default: {block()} }}"
    handlers = [handler for handler in HANDLERS if rng.random() < 0.45] or HANDLERS[-1:]
    return f"try {block()}" + "".join(f"{head} {block('throw') if rng.random() < 0.4 else ''}}}" for head in handlers)


def statements(function, depth, exits):
    return "\n".join(statement(function, depth, exits) for _ in range(rng.randrange(1, 4)))


print(PRELUDE)
for number in range(FUNCTIONS):
    print(f"static {rng.choice(['inline', ''])} U f{number}(U a, U b) {{")
    print(f"if (!fuel) return a;\nfuel--;\nU c = a + {number}, d = b * 3;\ndouble x = 1;")
    print(statements(number, rng.randrange(3), ["return a ^ b", "never(c)"]))
    print("return a + b + c + d + (U)x;\n}")
print("static U (*const functions[])(U, U) = {", ", ".join(f"f{n}" for n in range(1, FUNCTIONS, 2)), "};", MAIN)
