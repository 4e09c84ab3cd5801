"""Writes random GPU kernels in C, with their launches, for the tests and for the shader-db.

usage: random_kernels.py SEED COUNT

They have no undefined behaviour, and no result that depends on subnormals, NaN payloads or the sign of a zero.
"""
import random
import sys
from collections.abc import Callable
from pathlib import Path

INTEGERS = {"u8": 8, "u16": 16, "u32": 32, "u64": 64}
SIGNED = {"u8": "signed char", "u16": "short", "u32": "int", "u64": "long long"}
REALS = ["float", "_Float16"]
THREADS = 40
PRELUDE = f"""#include "{Path(__file__).resolve().parent}/shaders/shader.h"
#pragma STDC FP_CONTRACT OFF
SHARED u32 cells[{THREADS}][4];
INLINE float tame(float x) {{ return f_abs(x) < 1e-6f ? 0 : x; }}
INLINE u32 bits_of(float x) {{ return x != x ? 1 : __builtin_bit_cast(u32, x + 0.0f); }}
INLINE int whole(float x) {{ return f_abs(x) < 2e9f ? (int)x : 7; }}
"""


class Writer:
    """One kernel. Its variables are declared first, so that a goto may pass anything."""

    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        favoured = self.random.sample([*INTEGERS, *REALS], 3)
        types = [self.random.choice([*favoured, "u32"]) for _ in range(self.random.choice([6, 12, 24, 44, 52]))]
        self.variables = {f"v{i}": kind for i, kind in enumerate(["u32", "float", *types])}
        self.flags = [f"flag{i}" for i in range(self.random.randint(1, 8))]
        self.labels: list[str] = []
        self.names = 0

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def variable(self, kinds: list[str]) -> str:
        return self.random.choice([name for name, kind in self.variables.items() if kind in kinds])

    def cell(self) -> str:
        array = self.random.choice(["own", "cells[thread_x()]", "mine", "anywhere"])
        return f"{array}[{self.integer('u32', 0)} & 3]"

    def integer(self, kind: str, depth: int) -> str:
        pick, bits = self.random.choice, INTEGERS[kind]
        if depth <= 0:
            constant = f"{pick([0, 1, 3, 200, 300, -1, -77, 1 << bits - 1, self.random.getrandbits(bits)])}ULL"
            return f"({kind}){pick([constant, 'scalar', *[self.variable([*INTEGERS])] * 5])}"
        x, y = self.integer(kind, depth - 1), self.integer(kind, self.random.randrange(depth))
        signed, wide, other = SIGNED[kind], "u64" if bits == 64 else "u32", pick([*INTEGERS])
        forms: list[Callable[[], str]] = [
            *[lambda: f"({wide}){x} {pick('++--*&|^')} {y}"] * 4,
            lambda: f"({wide}){x} {pick(['<<', '>>'])} ({y} % {bits})",
            lambda: f"({wide}){x} {pick(['<<', '>>'])} {self.random.randrange(bits)}",
            lambda: f"({signed}){x} >> ({y} % {bits})",
            lambda: f"(u32){x} {pick('/%')} ((u32){y} | 1)",
            lambda: f"({signed}){x} {pick('/%')} {pick([3, 7, 16, -10])}",
            lambda: f"{pick(['', f'({SIGNED[other]})'])}{self.integer(other, depth - 1)}",
            *[lambda: f"{self.condition(depth - 1)} ? {x} : {y}"] * 3,
            lambda: self.condition(depth - 1),
            lambda: f"{pick(['whole', 'bits_of'])}({self.real(depth - 1)})",
            self.cell,
        ]
        return f"({kind})({pick(forms)()})"

    def real(self, depth: int) -> str:
        pick = self.random.choice
        if depth <= 0:
            constant = pick(["0.0f", "1.0f", "-2.5f", "0.3f", "1e4f"])
            return pick([constant, "factor", *[f"(float){self.variable(REALS)}"] * 5])
        x, y = self.real(depth - 1), self.real(self.random.randrange(depth))
        forms: list[Callable[[], str]] = [
            *[lambda: f"tame({x} {pick('+-*')} {y})"] * 3,
            lambda: f"tame({x} / ({y} + 0.0f))",
            lambda: f"{pick(['f_min', 'f_max'])}({x}, {y})",
            lambda: f"{pick(['-', 'f_abs', 'f_floor', 'f_sqrt', 'saturate'])}({x})",
            lambda: f"(float){pick(['', '(int)', '(short)'])}{self.integer(pick([*INTEGERS]), depth - 1)}",
            *[lambda: f"{self.condition(depth - 1)} ? {x} : {y}"] * 2,
        ]
        return f"({pick(forms)()})"

    def condition(self, depth: int) -> str:
        pick = self.random.choice
        relation, kind = pick(["<", "<=", ">", ">=", "==", "!="]), pick([*INTEGERS])
        cast = pick(["", f"({SIGNED[kind]})"])
        forms: list[Callable[[], str]] = [
            *[lambda: f"{cast}{self.integer(kind, depth)} {relation} {cast}{self.integer(kind, 0)}"] * 2,
            lambda: f"{self.real(depth)} {relation} {self.real(0)}",
            lambda: pick(self.flags),
            lambda: f"{self.variable([*INTEGERS])} & {1 << self.random.randrange(8)}",
        ]
        if depth > 0:
            forms.append(lambda: f"{self.condition(depth - 1)} {pick(['&&', '||', '^'])} {self.condition(0)}")
        return f"({pick(['!', '!!'])}({pick(forms)()}))"

    def assignment(self) -> str:
        name, kind = self.random.choice([*self.variables.items()])
        return f"{name} = tame({self.real(2)});" if kind in REALS else f"{name} += {self.integer(kind, 2)};"

    def block(self, depth: int) -> str:
        return "{\n" + "\n".join(self.statement(depth) for _ in range(self.random.randint(1, 3))) + "\n}"

    def left_by_label(self, depth: int) -> str:
        label = self.name("after")
        self.labels.append(label)
        body = self.block(depth)
        return f"{body} {self.labels.pop()}:;"

    def loop(self, depth: int) -> str:
        counter = self.name("i")
        head = f"for (u32 {counter} = {self.integer('u32', 0)} % 4; {counter}; {counter}--)"
        self.labels.append(self.name("after"))
        body = self.left_by_label(depth)
        return f"{head} {{ {body} }} {self.labels.pop()}:;"

    def statement(self, depth: int) -> str:
        forms: list[Callable[[], str]] = [
            *[self.assignment] * 3,
            lambda: f"{self.random.choice(self.flags)} = {self.condition(1)};",
            lambda: f"{self.cell()} = {self.integer('u32', 1)};",
        ]
        if self.labels:
            forms.append(lambda: f"if {self.condition(1)} goto {self.random.choice(self.labels)};")
        if depth > 0:
            forms += [
                lambda: f"if {self.condition(1)} {self.block(depth - 1)}",
                lambda: f"if {self.condition(1)} {self.block(depth - 1)} else {self.block(depth - 1)}",
                lambda: f"switch (v0 % 5) {{ case 0: {self.block(0)} case 1: {self.block(depth - 1)} break;\n"
                        f"case 3: if {self.condition(0)} return; }}",
                lambda: self.left_by_label(depth - 1),
                *[lambda: self.loop(depth - 1)] * 2,
            ]
        return self.random.choice(forms)()

    def kernel(self, name: str) -> str:
        count = len(self.variables)
        lines = [
            f"// launch: {name} 1 {THREADS} i32=77 f32=1.5 i64[{THREADS * count}]=any f32[{THREADS * count}]=any"
            f" i32[{THREADS * 4}]=any",
            f"KERNEL {name}(u32 scalar, float factor, u64 *numbers, const float *reals, u32 *words) {{",
            f"numbers += thread_x() * {count}, reals += thread_x() * {count};",
            "u32 *mine = words + 4 * thread_x(), own[4] = {1, 2, 3, 4};",
            "u32 *anywhere = thread_x() % 3 ? mine : thread_x() % 2 ? own : (u32 *)cells[thread_x()];",
            "for (int i = 0; i < 4; i++) cells[thread_x()][i] = mine[i] + 1;",
        ]
        for i, (variable, kind) in enumerate(self.variables.items()):
            first = f"reals[{i}] == reals[{i}] ? tame(reals[{i}]) : __builtin_nanf(\"\")"
            lines.append(f"{kind} {variable} = {first if kind in REALS else f'numbers[{i}]'};")
        lines.append(f"_Bool {', '.join(f'{flag} = 0' for flag in self.flags)};")
        lines += [f"{flag} = {self.condition(0)};" for flag in self.flags]
        lines += [self.statement(3) for _ in range(6)]
        for i, (variable, kind) in enumerate(self.variables.items()):
            value = f"bits_of({variable})" if kind in REALS else variable
            lines.append(f"numbers[{i}] = {self.random.choice(self.flags)} ? {value} : ~{value};")
        lines.append("for (int i = 0; i < 4; i++) mine[i] ^= own[i] + 3 * cells[thread_x()][i];\n}\n")
        return "\n".join(lines)


def random_kernels(seed: int, count: int) -> str:
    return PRELUDE + "\n".join(Writer(f"{seed}.{i}").kernel(f"random_{seed}_{i}") for i in range(count))


if __name__ == "__main__":
    print(random_kernels(int(sys.argv[1]), int(sys.argv[2])))
