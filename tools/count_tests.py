"""Prints `N passed, N failed` for the last test run in each build directory, counting Check's cases one by one."""
import json
import re
import sys
from pathlib import Path

CHECK_SUMMARY = re.compile(r"^\d+%: Checks: (\d+), Failures: (\d+), Errors: (\d+)$", re.MULTILINE)


def count_program(output: str, succeeded: bool) -> tuple[int, int]:
    summary = CHECK_SUMMARY.search(output)
    if not summary:
        return (1, 0) if succeeded else (0, 1)
    total, failures, errors = map(int, summary.groups())
    return total - failures - errors, max(failures + errors, int(not succeeded))


def count_build(build: Path) -> list[tuple[int, int]]:
    log = build / "meson-logs" / "testlog.json"
    if not log.exists():
        print(f"{build}: the tests did not run")
        return [(0, 1)]
    programs = map(json.loads, log.read_text().splitlines())
    return [count_program(program["stdout"], program["result"] == "OK") for program in programs]


def main() -> int:
    counts = [count for build in sys.argv[1:] for count in count_build(Path(build))]
    passed, failed = sum(count[0] for count in counts), sum(count[1] for count in counts)
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
