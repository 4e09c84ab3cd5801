"""Finds the shared library: $LIBCODEGEN_LIBRARY, else the copy that a wheel carries, else the system's."""
import ctypes
import os
from typing import Any, Callable


def load() -> ctypes.CDLL:
    carried = os.path.join(os.path.dirname(__file__), "libcodegen.so.0")
    path = os.environ.get("LIBCODEGEN_LIBRARY") or (carried if os.path.exists(carried) else "libcodegen.so.0")
    try:
        return ctypes.CDLL(path)
    except OSError as error:
        raise ImportError(f"{error}; install libcodegen, or set LIBCODEGEN_LIBRARY to its path") from None


library = load()


def declare(name: str, result: Any, *params: Any) -> Callable[..., Any]:
    function = library[name]
    function.restype, function.argtypes = result, params
    return function
