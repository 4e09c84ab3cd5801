"""Hunts wrong code with Csmith's random C programs, with the register allocator's checker on.

Each program must print the checksum that GCC's build prints, at each level and with few registers. One that GCC's build
does not finish in a second is left out. A failing program's files stay in the build directory.
"""
import argparse
import os
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

Command = list[str | Path]

C_FLAGS = ["-w", "-std=gnu17", "-I/usr/include/csmith"]
FORMS = [["-O2", "-Xclang", "-disable-llvm-passes"]] * 3 + [["-O2"]]  # by seed: mostly as a front end writes it
SETTINGS = [["-O2"], ["-O2", "--stress-registers"], ["-O0"]]
REFERENCE_SECONDS, SECONDS = 1, 120


@dataclass(frozen=True)
class Target:
    arch: str
    march: str
    qemu_cpu: str = ""  # none for the host

    @property
    def triple(self) -> str:
        return f"{self.arch}-linux-gnu"

    @property
    def launcher(self) -> Command:
        return [f"qemu-{self.arch}", "-L", f"/usr/{self.triple}", "-cpu", self.qemu_cpu] if self.qemu_cpu else []


HOST = Target("x86_64", "x86-64-v3")
TARGETS = {
    "x86_64": HOST,
    "sse2": Target("x86_64", "x86-64"),
    "aarch64": Target("aarch64", "armv8-a", "cortex-a72"),
    "sve": Target("aarch64", "armv8.2-a+sve", "max"),
    "riscv64": Target("riscv64", "rv64gc", "rv64"),
    "rvv": Target("riscv64", "rv64gcv", "rv64,v=true,vext_spec=v1.0,vlen=256,rvv_ta_all_1s=true,rvv_ma_all_1s=true"),
    "s390x": Target("s390x", "z13", "max"),
}


class Failure(Exception):
    pass


def run(command: Command, home: Path, seconds: float = SECONDS) -> str:
    try:
        child = subprocess.run(command, cwd=home, capture_output=True, text=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise Failure(f"{shlex.join(map(str, command))}: still running after {seconds} s") from None
    if child.returncode:
        raise Failure(f"{shlex.join(map(str, command))}: status {child.returncode}\n{child.stderr}")
    return child.stdout


def link_and_run(target: Target, source: str, home: Path, seconds: float = SECONDS) -> str:
    run([f"{target.triple}-gcc", *C_FLAGS, source, "-o", "program"], home)
    return run([*target.launcher, "./program"], home, seconds)


def check_target(codegen: Path, target: Target, seed: int, expected: str, home: Path) -> None:
    run(["clang-22", f"--target={target.triple}", f"-march={target.march}", "-fPIC", *FORMS[seed % len(FORMS)],
         *C_FLAGS, "-S", "-emit-llvm", "random.c"], home)
    for setting in SETTINGS:
        command: Command = [codegen, *setting, "--check-registers", "random.ll"]
        if target.launcher:
            run(command, home)
            printed = link_and_run(target, "random.o", home)
            if printed != expected:  # the checksum may depend on the byte order or the layout
                expected = link_and_run(target, "random.c", home)
        else:
            printed = run([*command, "--run"], home)
        if printed != expected:
            raise Failure(f"{shlex.join(map(str, command))}: {printed.strip()}, but GCC's {expected.strip()}")


def check_seed(build: Path, targets: list[str], seed: int) -> str:
    home = build / "csmith" / str(seed)
    home.mkdir(parents=True, exist_ok=True)
    run(["csmith", "--seed", str(seed), "--output", "random.c"], home)
    try:
        expected = link_and_run(HOST, "random.c", home, REFERENCE_SECONDS)
    except Failure:
        shutil.rmtree(home)
        return "left out"
    for name in targets:
        try:
            check_target(build / "tools" / "codegen", TARGETS[name], seed, expected, home)
        except Failure as failure:
            print(f"{name}, in {home}: {failure}", flush=True)
            return "wrong"
    shutil.rmtree(home)
    return "right"


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev csmith", description=__doc__)
    parser.add_argument("--first", type=int, default=1, metavar="SEED", help="the first seed (1)")
    parser.add_argument("--count", type=int, default=100, metavar="N", help="how many seeds (100)")
    parser.add_argument("--targets", nargs="+", choices=TARGETS, default=list(TARGETS), help="(all)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), metavar="N", help="programs at once (one per CPU)")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build directory")
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.count)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        tally = Counter(pool.map(lambda seed: check_seed(arguments.build.resolve(), arguments.targets, seed), seeds))
    counts = ", ".join(f"{tally[verdict]} {verdict}" for verdict in ("right", "wrong", "left out"))
    print(f"Csmith seeds {seeds[0]} to {seeds[-1]} on {' '.join(arguments.targets)}: {counts}")
    return 0 if tally["right"] and not tally["wrong"] else 1


if __name__ == "__main__":
    sys.exit(main())
