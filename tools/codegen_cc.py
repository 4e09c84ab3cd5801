#!/usr/bin/env python3
"""A C and C++ compiler with Clang in front and `codegen` behind; installed as codegen-cc and codegen-c++.

Clang's driver reads the options and lists the steps that it would take. Each step that would generate code writes IR
instead, for `codegen`; the others, such as linking, run as they are.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from typing import NoReturn

PROGRAM = os.path.basename(sys.argv[0])
QUOTED = r'"((?:[^"\\]|\\.)*)"'
STEP = re.compile(rf"^(?: {QUOTED})+\n", re.MULTILINE | re.DOTALL)
BANNER = re.compile(r"(.*clang version|Target:|Thread model:|InstalledDir:|Build config:| \(in-process\))")
OUTPUTS = {"-emit-obj": "-c", "-S": "-S"}
LEVELS = {"-O0": "-O0", "-O1": "-O1", "-Og": "-O1"}
# LLVM's passes add what these ask for, so it would be missing.
REFUSED = ("-fsanitize=", "-fsanitize-coverage", "-fprofile-instrument=", "-coverage-", "-fxray-instrument", "-pg",
           "-finstrument-function", "-fsplit-stack", "-fpass-plugin=")


def fail(message: str) -> NoReturn:
    sys.exit(f"{PROGRAM}: error: {message}")


def find_clang() -> list[str]:
    chosen = os.environ.get("CODEGEN_CLANG")
    clang = shutil.which(chosen) if chosen else shutil.which("clang-22") or shutil.which("clang")
    if not clang:
        fail(f"cannot find {chosen or 'clang-22 or clang'}; install Clang, or name it in CODEGEN_CLANG")
    return [clang, "--driver-mode=g++"] if PROGRAM.endswith("++") else [clang]


def find_codegen() -> str:
    beside = os.path.dirname(os.path.realpath(sys.argv[0]))
    return shutil.which("codegen", path=beside) or shutil.which("codegen") or fail("cannot find the codegen command")


def steps_in(plan: str) -> list[list[str]]:
    return [[re.sub(r"\\(.)", r"\1", word, flags=re.DOTALL) for word in re.findall(QUOTED, step[0], re.DOTALL)]
            for step in STEP.finditer(plan)]


def output_option(step: list[str]) -> str | None:
    """Of a step that generates code. The driver names the action before any value that a user chose."""
    return next((word for word in step[2:8] if word in OUTPUTS), None) if step[1:2] == ["-cc1"] else None


def run(command: list[str], verbose: bool) -> int:
    if verbose:
        print("", shlex.join(command), file=sys.stderr, flush=True)
    try:
        status = subprocess.call(command, close_fds=False)
    except OSError as error:
        fail(f"cannot run {command[0]}: {error.strerror}")
    if status < 0:
        fail(f"{command[0]} was ended by signal {-status}")
    return status


def split_coroutines(step: list[str], ir: str, verbose: bool) -> int:
    """Clang leaves these to LLVM's passes, and at -O0 it runs little else."""
    with open(ir, "rb") as file:
        if b"@llvm.coro." not in file.read():
            return 0
    return run(step[:2] + ["-triple", step[step.index("-triple") + 1], "-O0", "-emit-llvm", ir, "-o", ir], verbose)


def generate(step: list[str], action: str, folder: str, verbose: bool) -> int:
    for word in step:
        if word.startswith(REFUSED) and (word == "-pg" or not word.startswith("-pg")):
            fail(f"instrumentation is not supported ({word})")
    at = len(step) - 1 - step[::-1].index("-o")
    output, ir = step[at + 1], os.path.join(folder, os.path.basename(step[-1]) + ".ll")
    front = step[:at] + ["-disable-llvm-passes", "-o", ir] + step[at + 2:]
    front[front.index(action)] = "-emit-llvm"
    levels = [word for word in step if re.fullmatch(r"-O([0-9gsz]|fast)", word)]
    back = [find_codegen(), LEVELS.get(levels[-1], "-O2") if levels else "-O0", OUTPUTS[action], ir, "-o", output]
    back += shlex.split(os.environ.get("CODEGEN_FLAGS", ""))
    return run(front, verbose) or split_coroutines(step, ir, verbose) or run(back, verbose)


def drive(command: list[str], folder: str) -> int:
    verbose = "-v" in command
    planning = subprocess.run(command + ["-###"], stdin=subprocess.DEVNULL, capture_output=True,
                              env={**os.environ, "TMPDIR": folder})
    plan = os.fsdecode(planning.stderr)
    steps = steps_in(plan)
    if not planning.returncode and not any(map(output_option, steps)):
        return run(command, False)
    for line in STEP.sub("", plan).splitlines():
        if verbose or not BANNER.match(line):
            print(line, file=sys.stderr)
    status = planning.returncode
    for step in steps:
        action = output_option(step)
        status = status or (generate(step, action, folder, verbose) if action else run(step, verbose))
    return status


def main() -> int:
    # Bitcode for the linker would have LLVM generate the code after all.
    arguments = ["-fno-lto" if re.fullmatch("-flto(=.*)?", word) else word for word in sys.argv[1:]]
    with tempfile.TemporaryDirectory(prefix="codegen-cc-") as folder:
        return drive(find_clang() + arguments, folder)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
