"""Generates the bindings' declarations from include/codegen/*.h, or checks that they are up to date."""
import argparse
import sys
from pathlib import Path

import for_luajit
import for_python
from headers import Api, read_api

ROOT = Path(__file__).resolve().parents[2]
OUTPUTS = {
    "bindings/python/libcodegen/c.py": for_python.write_functions,
    "bindings/python/libcodegen/enums.py": for_python.write_enums,
    "bindings/python/libcodegen/methods.py": for_python.write_methods,
    "bindings/luajit/libcodegen/declarations.lua": for_luajit.write_declarations,
}


def write_outline(api: Api) -> str:
    """For tools/abi/check. Each enum gets a variable, since no function's type mentions those that are flags."""
    lines = ["#include <codegen/codegen.h>"] + [f"{name} {name}_values;" for name in api.enums]
    for function in api.functions:
        params = ", ".join(f"{param.type} {param.name}" for param in function.params)
        lines.append(f"{function.result} {function.name}({params or 'void'}) {{}}")
    return "\n".join(lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["write", "check", "outline"], help="outline prints the API with no bodies")
    parser.add_argument("--headers", type=Path, default=ROOT / "include" / "codegen")
    options = parser.parse_args()
    api = read_api(options.headers)
    if options.action == "outline":
        print(write_outline(api))
        return 0
    status = 0
    for name, write in OUTPUTS.items():
        if options.action == "write":
            (ROOT / name).write_text(write(api))
        elif (ROOT / name).read_text() != write(api):
            print(f"{name} does not match the headers; run tools/dev api", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
