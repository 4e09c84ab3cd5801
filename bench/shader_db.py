"""Compiles a corpus of GPU kernels for AGX under each cmpsel strategy, and prints the gains and costs in Markdown.

The corpus is shaders/ and ten kernels of tests/kernels. Generated kernels are reported apart. Every figure is a static
count, and the same on each run.
"""
import argparse
import re
from dataclasses import astuple, dataclass
from pathlib import Path

from compare import run
from random_kernels import random_kernels

BENCH = Path(__file__).resolve().parent
TEST_KERNELS = "histogram mandelbrot matmul nbody options raycast reduce saxpy stencil tonemap".split()
STRATEGIES = ["off", "greedy", "backward", "forward", "all-users", "pressure"]
CLANG = ("clang-22 --target=nvptx64-nvidia-cuda -march=sm_75 -Xclang -target-feature -Xclang +ptx73 -nocudalib "
         "-ffreestanding -O2 -Xclang -disable-llvm-passes -w -S -emit-llvm").split()
SUMMARY = re.compile(
    r"^(\S+):\n; (\d+) instructions, (\d+) bytes, (\d+) register halves, (\d+) threads, (\d+) spills", re.M)


@dataclass(frozen=True)
class Figures:
    instructions: int
    bytes: int
    halves: int
    threads: int
    spills: int


Results = dict[str, dict[str, Figures]]  # by strategy, then by kernel


def measure(sources: list[Path], build: Path, options: list[str]) -> Results:
    results: Results = {strategy: {} for strategy in STRATEGIES}
    for source in sources:
        ir = build / "shader-db" / f"{source.stem}.ll"
        run([*CLANG, source, "-o", ir])
        for strategy in STRATEGIES:
            listing = run([build / "tools/codegen", "--target=agx", f"--cmpsel={strategy}", *options, "-S", ir]).output
            results[strategy] |= {name: Figures(*map(int, rest)) for name, *rest in SUMMARY.findall(listing)}
    return results


def print_table(heads: list[str], rows: list[list[str]]) -> None:
    for row in [heads, ["---"] * len(heads), *rows]:
        print("| " + " | ".join(row) + " |")
    print()


def summarize(results: Results, strategy: str) -> list[str]:
    """Each total, and against `off` how many kernels are helped and hurt. Only of threads are more better."""
    cells = [f"`{strategy}`"]
    columns = zip(*map(astuple, results[strategy].values()))
    unfused = zip(*map(astuple, results["off"].values()))
    for after, before, sign in zip(columns, unfused, [-1, -1, -1, 1, -1]):
        gains = [sign * (new - old) for new, old in zip(after, before)]
        helped, hurt = sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
        cells.append(f"{sum(after):,}" + ("" if strategy == "off" else f" ({helped}/{hurt})"))
    return cells


def report(title: str, results: Results, each_kernel: bool) -> None:
    print(f"{len(results['off'])} {title}; in brackets, kernels helped/hurt against `off`:\n")
    print_table(["Strategy", "Instructions", "Bytes", "Register halves", "Threads", "Spills"],
                [summarize(results, strategy) for strategy in STRATEGIES])
    if each_kernel:
        print_table(["Instructions, halves", *STRATEGIES],
                    [[name, *(f"{of[name].instructions}, {of[name].halves}" for of in results.values())]
                     for name in results["off"]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--kernels", action="store_true", help="also print a row for each kernel")
    parser.add_argument("--threadgroup-size", default="0", help="spill rather than hold fewer threads than this")
    parser.add_argument("--generated", type=int, default=100, help="how many random kernels")
    arguments = parser.parse_args()
    options = [f"--threadgroup-size={arguments.threadgroup_size}"]
    generated = arguments.build / "shader-db/generated.c"
    generated.parent.mkdir(exist_ok=True)
    generated.write_text(random_kernels(0, arguments.generated))

    corpus = [*sorted(BENCH.glob("shaders/*.c")), *(BENCH.parent / f"tests/kernels/{name}.c" for name in TEST_KERNELS)]
    report("kernels of the corpus", measure(corpus, arguments.build, options), arguments.kernels)
    if arguments.generated:
        report("generated kernels", measure([generated], arguments.build, options), arguments.kernels)


if __name__ == "__main__":
    main()
