"""Writes the LuaJIT binding's declarations: the C text, the enums, and the table that handle.lua makes methods from."""
import re
import textwrap

from headers import Api, class_name
from methods import Slot, plan_classes


def wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(text, 120, initial_indent=indent, subsequent_indent=indent + "    ")


def describe(slot: Slot) -> str:
    if slot.role in ("count", "size"):
        return slot.role
    plain = "cg" + re.sub("([A-Z])", r"_\1", slot.type).lower() if slot.kind == "enum" else slot.type or slot.kind
    return {"array": plain + "[]", "out": "&" + plain}.get(slot.role, plain)


def write_declarations(api: Api) -> str:
    lines = ["-- Written by `tools/dev api` from the headers; do not edit.", 'require("ffi").cdef[[']
    lines += [*map(wrap, api.declarations), "]]", "", "local enums = {"]
    for enum in api.enums.values():
        values = ", ".join(f"{name}={value}" for name, value in enum.short_values().items())
        lines.append(wrap(f"{class_name(enum.name)} = {{{values}}},", "    "))
    lines += ["}", "", "-- The C function, its result, and its parameters after the first.", "local methods = {"]
    for owner, methods in plan_classes(api).items():
        lines.append(f"    {owner} = {{")
        for method in methods:
            words = " ".join([method.function, *map(describe, [method.result, *method.params])])
            lines.append(f'        {method.name} = "{words}",')
        lines.append("    },")
    return "\n".join([*lines, "}", "", "return {enums = enums, methods = methods}", ""])
