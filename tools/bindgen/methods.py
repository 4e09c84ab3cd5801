"""Which C functions become methods, and how their arguments travel. Both bindings follow this one plan.

    cg_value *cg_build_shuffle(cg_builder *builder, cg_value *x, cg_value *y, const int32_t *lanes, uint32_t count);

becomes Builder.shuffle(x, y, lanes). Functions that take hooks or raw addresses are wrapped by hand.
"""
import re
from dataclasses import dataclass

from headers import Api, Function, Param, class_name

SYMBOL_KINDS = ["Function", "Global", "Alias"]
CLASSES = ["Module", "Type", "Signature", "Symbol", *SYMBOL_KINDS, "Builder", "Block", "Value", "Variable", "Tbaa",
           "AgxProgram"]
NUMBERS = {"bool", "double", "int", "int32_t", "int64_t", "size_t", "uint32_t", "uint64_t"}

# These must work on a module that has an error, which a method would raise.
UNCHECKED = re.compile(r"cg_module_(free|cancel|status|error.*)")
# These take only their object, but are not mere getters.
ACTIONS = re.compile(r"cg_build_.*|cg_type_(void|va_list)|.*_(new|define|builder|with_\w+)")

# What only the headers' comments say. It decides annotations and defaults, and nothing at run time.
NULL_RESULTS = re.compile(
    r"cg_(module_(find_symbol|next_symbol|constructor|destructor)|function_(personality|block|value)|global_address"
    r"|builder_block|block_(first|terminator)|value_(next|block|tbaa|symbol)|tbaa_member|type_union_member"
    r"|signature_pointee)")
NULL_PARAMS = re.compile(
    r"cg_(build:type|build_return:value|\w+_interleaved:mask|module_print_graph:function|module_next_symbol:previous"
    r"|\w+_set_cpu:\w+|\w+_set_location:file|\w+:(pointee|personality|section|comdat)|global_set_difference:base)")


@dataclass
class Slot:
    """A parameter or a result. `kind` is one of handle, enum, number, string, bytes, text and none; `type` is a class
    for the first two and a C type for a number. `role` is in, array, count, size or out."""
    kind: str
    type: str = ""
    role: str = "in"
    name: str = ""
    may_be_null: bool = False


@dataclass
class Method:
    owner: str
    name: str
    function: str
    params: list[Slot]
    result: Slot
    is_getter: bool


def plain_slot(api: Api, c_type: str) -> Slot | None:
    pointee = c_type.removeprefix("const ").removesuffix(" *")
    if c_type in NUMBERS:
        return Slot("number", c_type)
    if c_type in api.enums:
        return Slot("enum", class_name(c_type))
    if c_type == "const char *":
        return Slot("string")
    if pointee in api.handles and class_name(pointee) in CLASSES:
        return Slot("handle", class_name(pointee))
    return None


def param_slot(api: Api, function: Function, index: int) -> Slot | None:
    param, later = function.params[index], function.params[index + 1:]
    if param.type in ("const void *", "const char *") and later[:1] == [Param("size_t", "size")]:
        return Slot("bytes" if "void" in param.type else "text")
    if slot := plain_slot(api, param.type):
        return slot
    if not param.type.endswith("*"):
        return None
    is_array = "const" in param.type
    element = plain_slot(api, re.sub(r"^const |(const)? ?\*$", "", param.type).strip())
    if not element or (is_array and Param("uint32_t", "count") not in later):
        return None
    return Slot(element.kind, element.type, "array" if is_array else "out")


def result_slot(api: Api, function: Function) -> Slot | None:
    if function.result in ("void", "cg_status"):
        return Slot("none")
    if function.params[-1] == Param("size_t *", "size") and function.result in ("const void *", "const char *"):
        return Slot("bytes" if "void" in function.result else "text")
    if function.name.endswith("_new") and class_name(function.name[:-4]) in SYMBOL_KINDS:
        return Slot("handle", class_name(function.name[:-4]))
    return plain_slot(api, function.result)


def owner_and_name(function: Function, owner: str) -> tuple[str, str]:
    first_word, _, rest = function.name.removeprefix("cg_").partition("_")
    if owner == "Symbol" and first_word.title() in SYMBOL_KINDS:
        owner = first_word.title()
    name = rest if rest and first_word in (owner.lower(), "build", "agx") else function.name.removeprefix("cg_")
    return owner, "return_" if name == "return" else name.removesuffix("_of")


def plan_method(api: Api, function: Function) -> Method | None:
    first = plain_slot(api, function.params[0].type) if function.params else None
    if not first or first.kind != "handle" or UNCHECKED.fullmatch(function.name):
        return None
    params: list[Slot] = []
    for index, param in enumerate(function.params[1:], 1):
        slot = param_slot(api, function, index)
        if not slot:
            return None
        slot.name, slot.may_be_null = param.name, bool(NULL_PARAMS.fullmatch(f"{function.name}:{param.name}"))
        if param.name == "count" and any(earlier.role == "array" for earlier in params):
            slot.role = "count"
        elif params and params[-1].kind in ("bytes", "text"):
            slot.role = "size"
        params.append(slot)
    result = result_slot(api, function)
    if not result:
        return None
    result.may_be_null = bool(NULL_RESULTS.fullmatch(function.name))
    is_getter = not params and result.kind != "none" and not ACTIONS.fullmatch(function.name)
    return Method(*owner_and_name(function, first.type), function.name, params, result, is_getter)


def plan_classes(api: Api) -> dict[str, list[Method]]:
    classes: dict[str, list[Method]] = {name: [] for name in CLASSES}
    for function in api.functions:
        if method := plan_method(api, function):
            if any(other.name == method.name for other in classes[method.owner]):
                raise ValueError(f"{function.name} would be a second {method.owner}.{method.name}")
            classes[method.owner].append(method)
    return classes
