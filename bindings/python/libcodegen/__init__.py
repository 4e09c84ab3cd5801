"""libcodegen, an embeddable compiler back end.

    import libcodegen as cg

    m = cg.Module()
    b = m.define("twice", m.i32, [m.i32])
    b.return_(b.params[0] * 2)
    assert m.compile()["twice"](21) == 42
"""
from . import c
from .agx import AgxProgram
from .builder import Builder
from .jit import Callback, Code, Entry, Jit, NativeFunction
from .enums import *  # noqa: F401, F403
from .enums import __all__ as _enum_names
from .errors import CancelledError, Error, InvalidError, NoMemoryError, UnresolvedError, UnsupportedError
from .module import Module, passes, version
from .symbol import Alias, Function, Global, Symbol
from .typeset import Signature, Tbaa, Type
from .value import Block, Operand, Value, Variable

__all__ = [
    "AgxProgram", "Alias", "Block", "Builder", "Callback", "CancelledError", "Code", "Entry", "Error", "Function",
    "Global", "InvalidError", "Jit", "Module", "NativeFunction", "NoMemoryError", "Operand", "Signature", "Symbol",
    "Tbaa", "Type", "UnresolvedError", "UnsupportedError", "Value", "Variable", "c", "passes", "version",
]
__all__ += _enum_names
