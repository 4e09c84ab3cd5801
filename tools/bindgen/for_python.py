"""Writes the generated modules of the Python package."""
import keyword

from headers import Api, Function, class_name
from methods import CLASSES, NUMBERS, SYMBOL_KINDS, Method, Slot, plan_classes

NOTICE = "# Written by `tools/dev api` from the headers; do not edit.\n# flake8: noqa"


def number_type(c_type: str) -> str:
    return "c_" + (c_type if c_type == "size_t" else c_type.removesuffix("_t"))


NUMBER_TYPES = ", ".join(sorted(map(number_type, NUMBERS)))


def ctypes_type(api: Api, c_type: str) -> str:
    bare = c_type.replace("const", "").replace(" ", "")
    if bare in NUMBERS:
        return number_type(bare)
    if bare in api.enums:
        return "c_int"
    if bare in api.hooks:
        return bare
    if bare[:-1] in [*api.handles, "void"]:
        return "c_void_p"
    if bare in ("void", "char*"):
        return "None" if bare == "void" else "c_char_p"
    if not bare.endswith("*"):
        raise ValueError(f"ctypes has no '{c_type}'")
    return f"POINTER({ctypes_type(api, bare[:-1])})"


def prototype(api: Api, function: Function) -> str:
    return ", ".join(ctypes_type(api, each) for each in [function.result, *(param.type for param in function.params)])


def write_functions(api: Api) -> str:
    lines = [NOTICE, '"""The C functions as they are, unchecked. Handles are addresses."""',
             f"from ctypes import CFUNCTYPE, POINTER, c_char_p, c_void_p, {NUMBER_TYPES}", "",
             "from .library import declare", ""]
    lines += [f"{name} = CFUNCTYPE({prototype(api, hook)})" for name, hook in api.hooks.items()] + [""]
    lines += [f'{each.name} = declare("{each.name}", {prototype(api, each)})' for each in api.functions]
    return "\n".join(lines) + "\n"


def write_enums(api: Api) -> str:
    lines = [NOTICE, "from enum import IntEnum, IntFlag", "", f"__all__ = {list(map(class_name, api.enums))}"]
    for enum in api.enums.values():
        lines += ["", "", f"class {class_name(enum.name)}({'IntFlag' if enum.is_flags else 'IntEnum'}):"]
        lines += [f"    {name} = {value}" for name, value in enum.short_values().items()]
    return "\n".join(lines) + "\n"


def annotation(slot: Slot) -> str:
    plain = {"handle": slot.type, "enum": "enums." + slot.type, "string": "str", "text": "str", "none": "None",
             "bytes": "builtins.bytes", "number": {"bool": "bool", "double": "float"}.get(slot.type, "int")}[slot.kind]
    return f"Sequence[{plain}]" if slot.role == "array" else f"{plain} | None" if slot.may_be_null else plain


def element_type(slot: Slot) -> str:
    return {"handle": "c_void_p", "enum": "c_int"}.get(slot.kind) or number_type(slot.type)


def name_of(slot: Slot) -> str:
    return slot.name + "_" * keyword.iskeyword(slot.name)


def argument(method: Method, index: int) -> str:
    slot = method.params[index]
    name = name_of(slot)
    if slot.role == "array":
        return f"handles({name})" if slot.kind == "handle" else f"numbers({element_type(slot)}, {name})"
    if slot.role == "count":
        return f"count_of({', '.join(name_of(each) for each in method.params if each.role == 'array')})"
    if slot.role == "size":
        return "len(data)"
    if slot.role == "out":
        return name
    if slot.kind in ("bytes", "text"):
        return f"data := data_of({name})"
    if slot.kind in ("number", "enum"):
        return name if slot.type in ("bool", "double") else f"fit({element_type(slot)}, {name})"
    return f"address_of({name})" if slot.kind == "handle" else f"encode({name})"


def converted(slot: Slot, raw: str) -> str:
    forms = {"handle": f'self._wrap("{slot.type}", {raw})', "enum": f"enums.{slot.type}({raw})",
             "string": f"decode({raw})", "text": f"decode({raw})", "bytes": f"string_at({raw}, size.value)"}
    return forms.get(slot.kind, raw)


def write_method(method: Method) -> list[str]:
    inputs = [slot for slot in method.params if slot.role in ("in", "array")]
    outputs = [slot for slot in method.params if slot.role == "out"]
    declared = ["self"] + [
        f"{name_of(slot)}: {annotation(slot)}" + " = None" * all(each.may_be_null for each in inputs[index:])
        for index, slot in enumerate(inputs)]
    body = [f"{name_of(slot)} = {element_type(slot)}()" for slot in outputs]
    arguments = ["self._address", *(argument(method, index) for index in range(len(method.params)))]
    call = f"self._check(c.{method.function}({', '.join(arguments)}))"
    results = [method.result] + ([] if method.result.kind in ("bytes", "text") else outputs)
    values = [converted(method.result, call)] + [converted(slot, name_of(slot) + ".value") for slot in results[1:]]
    result = ", ".join(map(annotation, results))
    body.append(call if result == "None" else f"return {', '.join(values)}")
    name = method.name + "_" * keyword.iskeyword(method.name)
    head = f"def {name}({', '.join(declared)}) -> {f'tuple[{result}]' if results[1:] else result}:"
    return ["", *["    @property"] * method.is_getter, "    " + head, *("        " + line for line in body)]


def write_methods(api: Api) -> str:
    lines = [NOTICE, "# mypy: no-warn-return-any",
             '"""The C functions as checked methods, which the classes of the package inherit."""',
             "from __future__ import annotations", "", "import builtins",
             f"from ctypes import c_void_p, string_at, {NUMBER_TYPES}", "from typing import TYPE_CHECKING, Sequence",
             "", "from . import c, enums",
             "from .handle import Handle, address_of, count_of, data_of, decode, encode, fit, handles, numbers", "",
             "if TYPE_CHECKING:", f"    from . import {', '.join(CLASSES)}"]
    for owner, methods in plan_classes(api).items():
        lines += ["", "", f"class {owner}Methods({'SymbolMethods' if owner in SYMBOL_KINDS else 'Handle'}):"]
        lines += [line for method in methods for line in write_method(method)][1:] or ["    pass"]
    return "\n".join(lines) + "\n"
