"""Measures compile time, peak memory, run time and code size beside LLVM 22, from the same IR, in one run.

The programs are real libraries from Debian, each under a driver in programs/ that prints a checksum. Times are the
least CPU time of several runs. -O2 is compared with `clang-22 -O2 -c`, and -O0 with `llc-22 -O0`.
"""
import argparse
import resource
import shlex
import subprocess
import sys
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import geometric_mean

import chart

PROGRAMS = Path(__file__).resolve().parent / "programs"
GCC_SOURCE = Path("/usr/src/gcc-12")  # its tarball has the sources of zlib and libiberty
ZLIB_FILES = "adler32 crc32 deflate inflate inffast inftrees trees zutil compress uncompr".split()
GCC_FILES = {"deflate": [f"zlib/{name}" for name in ZLIB_FILES], "demangle": ["libiberty/cp-demangle"],
             "regex": ["libiberty/regex"]}
LIBIBERTY_CONFIGURATION = ["-DSTDC_HEADERS", "-DHAVE_STDLIB_H", "-DHAVE_STRING_H", "-D_REGEX_RE_COMP"]
HELD_OUT = ["audio", "demangle", "regex"]  # the compiler is not tuned on these
FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"
SECONDS_PER_RUN = 0.2
COMPILES, RUNS = 3, 7

Command = list[str | Path]


@dataclass(frozen=True)
class Run:
    output: str
    errors: str
    seconds: float


@dataclass(frozen=True)
class Figures:
    compile_ms: float
    peak_mb: float
    run_ms: float
    code_kb: float


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: Command) -> Run:
    before = child_seconds()
    child = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if child.returncode:
        sys.exit(f"{shlex.join(map(str, command))}: status {child.returncode}\n{child.stderr}")
    return Run(child.stdout, child.stderr, child_seconds() - before)


def gcc_sources(work: Path) -> Path:
    home = work / "gcc"
    if not (home / "zlib" / "zlib.h").exists():
        home.mkdir(exist_ok=True)
        tarball = next(GCC_SOURCE.glob("gcc-*.tar.xz"))
        run(["tar", "xf", tarball, "-C", home, "--strip-components=1", "--wildcards", "--no-wildcards-match-slash",
             "gcc-*/include", "gcc-*/libiberty", "gcc-*/zlib"])
    return home


def front_end(driver: Path, clang: Command, work: Path) -> Path:
    """The program as one module of IR that no pass has touched."""
    sources, flags = [driver], ["-isystem", "/usr/share/duktape", f'-DFONT="{FONT}"']
    if driver.stem in GCC_FILES:
        gcc = gcc_sources(work)
        sources += [gcc / f"{name}.c" for name in GCC_FILES[driver.stem]]
        flags += [f"-I{gcc / 'zlib'}", f"-I{gcc / 'include'}", *LIBIBERTY_CONFIGURATION]
    parts = [work / f"{source.stem}-{index}.ll" for index, source in enumerate(sources)]
    for source, part in zip(sources, parts):
        run([*clang, "-std=gnu17", "-O2", "-Xclang", "-disable-llvm-passes", *flags, "-S", "-emit-llvm", source,
             "-o", part])
    if len(parts) > 1:
        run(["llvm-link-22", "-S", *parts, "-o", parts[0]])
    return parts[0]


def compile_cost(command: Command) -> tuple[float, float]:
    """Milliseconds and megabytes. GNU time reads the memory, as a child of Python inherits Python's peak."""
    peak_kb = int(run(["/usr/bin/time", "-f", "%M", *command]).errors.split()[-1])
    return 1000 * min(run(command).seconds for _ in range(COMPILES)), peak_kb / 1024


def code_size(obj: Path) -> float:
    rows = map(str.split, run(["llvm-size-22", "-A", obj]).output.splitlines())
    return sum(int(row[1]) for row in rows if row and row[0].startswith(".text")) / 1024


def run_times(programs: list[Path]) -> list[float]:
    """The programs take turns, so that they share the machine's moods."""
    rounds = max(1, round(3 * SECONDS_PER_RUN / run([programs[-1], "3"]).seconds))
    turns = [[run([program, str(rounds)]) for program in programs] for _ in range(RUNS)]
    if len({result.output for turn in turns for result in turn}) != 1:
        sys.exit(f"{programs[0]}: the output differs from LLVM's")
    return [1000 * min(result.seconds for result in results) for results in zip(*turns)]


def measure(ir: Path, compilers: dict[str, Command]) -> list[Figures]:
    objects = [ir.with_name(f"{ir.stem}-{name}.o") for name in compilers]
    costs = [compile_cost([*compiler, ir, "-o", obj]) for compiler, obj in zip(compilers.values(), objects)]
    for obj in objects:
        run(["cc", obj, "-lm", "-o", obj.with_suffix("")])
    times = run_times([obj.with_suffix("") for obj in objects])
    return [Figures(*cost, time, code_size(obj)) for cost, time, obj in zip(costs, times, objects)]


def print_row(name: str, cells: list[str]) -> None:
    print(f"{name:12}" + "".join(f"{cell:>19}" for cell in cells), flush=True)


def print_means(name: str, ratios: list[list[float]]) -> None:
    if ratios:
        compile_time, memory, run_time, size = map(geometric_mean, zip(*ratios))
        print_row(name, [f"{1 / compile_time:.1f}x faster", f"{memory:.2f}x", f"{run_time:.2f}x", f"{size:.2f}x"])


def parse_arguments(names: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/dev bench", description=__doc__)
    parser.add_argument("-O", dest="level", choices=["0", "1", "2"], default="2", help="optimization level (2)")
    parser.add_argument("--cpu", default="x86-64-v3", help="for Clang's -march (x86-64-v3)")
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="NAME", help=", ".join(names))
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also draw the ratios, as SVG")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build directory")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments(sorted(driver.stem for driver in PROGRAMS.glob("*.c")))
    work = arguments.build.resolve() / "bench-work"
    work.mkdir(exist_ok=True)
    clang: Command = ["clang-22", f"-march={arguments.cpu}", "-w", "-fPIC", "-ffp-contract=off"]
    quick_llvm: Command = ["llc-22", "-O0", "-filetype=obj", "-relocation-model=pic"]
    compilers: dict[str, Command] = {
        "codegen": [arguments.build / "tools" / "codegen", f"-O{arguments.level}", "-c"],
        "llvm": quick_llvm if arguments.level == "0" else [*clang, f"-O{arguments.level}", "-c"],
    }
    print_row("ours / LLVM", ["compile, ms", "peak memory, MB", "run, ms", "code, KB"])
    ratios: dict[str, list[float]] = {}
    for name in sorted(arguments.only, key=HELD_OUT.__contains__):
        ours, theirs = measure(front_end(PROGRAMS / f"{name}.c", clang, work), compilers)
        pairs = list(zip(astuple(ours), astuple(theirs)))
        print_row(name, [f"{our:.1f} / {their:.1f}" for our, their in pairs])
        ratios[name] = [our / their for our, their in pairs]
    print_means("tuned on", [row for name, row in ratios.items() if name not in HELD_OUT])
    print_means("held out", [row for name, row in ratios.items() if name in HELD_OUT])
    if arguments.chart:
        arguments.chart.write_text(chart.draw(list(ratios), [
            chart.Panel("Compiles faster than LLVM", [1 / row[0] for row in ratios.values()], 0),
            chart.Panel("Run time beside LLVM's (less is better)", [row[2] for row in ratios.values()], 2)]))


if __name__ == "__main__":
    main()
