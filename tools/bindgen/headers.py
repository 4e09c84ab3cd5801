"""Reads the public headers. They keep to four forms of declaration, and anything else is an error."""
import re
from dataclasses import dataclass, field
from pathlib import Path

HANDLE = re.compile(r"typedef struct (cg_\w+) \1")
ENUM = re.compile(r"typedef enum (cg_\w+) \{(.*)\} \1")
HOOK = re.compile(r"typedef (.+?)\(\*(cg_\w+)\)\((.*)\)")
FUNCTION = re.compile(r"([\w *]+?)\b(cg_\w+)\((.*)\)")
PARAM = re.compile(r"([\w *]+?)\b(\w+)")


def class_name(c_name: str) -> str:
    return c_name.removeprefix("cg_").title().replace("_", "")


@dataclass
class Param:
    type: str
    name: str


@dataclass
class Function:
    name: str
    result: str
    params: list[Param]


@dataclass
class Enum:
    name: str
    values: dict[str, str]

    @property
    def is_flags(self) -> bool:
        return all(value.startswith("0x") for value in self.values.values()) and len(self.values) > 1

    def short_values(self) -> dict[str, str]:
        """Without the words that all the names start with."""
        names = [name.split("_") for name in self.values]
        shared = 1
        while all(len(words) > shared + 1 and words[shared] == names[0][shared] for words in names):
            shared += 1
        return {"_".join(words[shared:]): value for words, value in zip(names, self.values.values())}


@dataclass
class Api:
    declarations: list[str] = field(default_factory=list)
    handles: list[str] = field(default_factory=list)
    enums: dict[str, Enum] = field(default_factory=dict)
    hooks: dict[str, Function] = field(default_factory=dict)
    functions: list[Function] = field(default_factory=list)


def parse_function(result: str, name: str, params: str) -> Function:
    function = Function(name, result.strip(), [])
    for text in params.split(", ") if params != "void" else []:
        param = PARAM.fullmatch(text)
        if not param:
            raise ValueError(f"{name}: cannot read the parameter '{text}'")
        function.params.append(Param(param[1].strip(), param[2]))
    return function


def add_declaration(api: Api, text: str) -> None:
    api.declarations.append(text + ";")
    if found := HANDLE.fullmatch(text):
        api.handles.append(found[1])
    elif found := ENUM.fullmatch(text):
        values = dict(re.findall(r"(\w+) = ([-\w]+)", found[2]))
        if len(values) != found[2].count("CG_"):
            raise ValueError(f"{found[1]}: each value must be given as a number")
        api.enums[found[1]] = Enum(found[1], values)
    elif found := HOOK.fullmatch(text):
        api.hooks[found[2]] = parse_function(*found.groups())
    elif found := FUNCTION.fullmatch(text):
        api.functions.append(parse_function(*found.groups()))
    else:
        raise ValueError(f"not a handle, a named enum, a hook or a function: '{text}'")


def read_header(api: Api, path: Path, seen: set[Path]) -> None:
    if path in seen:
        return
    seen.add(path)
    text = re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.DOTALL)
    for name in re.findall(r'#include "(.*)"', text):
        read_header(api, path.parent / name, seen)
    text = re.sub(r"#ifdef __cplusplus.*?#endif", "", text, flags=re.DOTALL)
    for declaration in re.sub(r"#.*", "", text).split(";")[:-1]:
        add_declaration(api, " ".join(declaration.split()).replace("( ", "("))


def read_api(folder: Path) -> Api:
    api = Api()
    seen: set[Path] = set()
    for path in sorted(folder.glob("*.h")):
        read_header(api, path, seen)
    return api
