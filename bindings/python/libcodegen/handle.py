"""What all handles share, and the checked conversions that the generated methods use."""
from __future__ import annotations

import ctypes
import os
import weakref
from typing import TYPE_CHECKING, Any, Callable, ClassVar, NamedTuple, Sequence, Sized, TypeVar

from . import c
from .enums import SymbolKind
from .errors import check_module

if TYPE_CHECKING:
    from . import Builder, Module

T = TypeVar("T")
H = TypeVar("H", bound="Handle")


class Hint(NamedTuple):
    """What Python knows of a type and the IR does not. The parts of a pointer or an array are its element's hint, those
    of a struct its fields', and those of a signature its result's and then its parameters'."""
    unsigned: bool = False
    parts: tuple[Hint, ...] = ()
    pointee: int = 0
    const: bool = False

    def part(self, index: int) -> Hint:
        return self.parts[index] if 0 <= index < len(self.parts) else Hint()


class Handle:
    """Something that a module owns. It keeps the module alive, and the functions of `c` take it as it is."""
    _classes: ClassVar[dict[str, type[Handle]]] = {}
    _address: int
    _module: Module | None = None  # a module leaves it so, or it would be freed only by the cycle collector
    _builder: Builder | None = None  # likewise
    _hint = Hint()

    def __init_subclass__(cls) -> None:
        Handle._classes.setdefault(cls.__name__, cls)

    @property
    def module(self) -> Module:
        assert self._module is not None
        return self._module

    @property
    def _as_parameter_(self) -> int:
        return self._address

    def __eq__(self, other: object) -> Any:
        return isinstance(other, Handle) and self._address == other._address

    def __hash__(self) -> int:
        return hash(self._address)

    def __reduce__(self) -> str:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled")

    def _check(self, result: T) -> T:
        check_module(self.module._address)
        return result

    def _context(self) -> Builder | None:
        """Where operators on the values that come from this handle build."""
        return self._builder

    def _wrap(self, kind: str, address: int | None) -> Any:
        if not address:
            return None
        if kind == "Symbol":
            kind = SymbolKind(c.cg_symbol_kind_of(address)).name.title()
        handle = object.__new__(Handle._classes[kind])
        handle._address, handle._module, handle._builder = address, self.module, self._context()
        return handle

    def _hinted(self: H, hint: Hint) -> H:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, _hint=hint)
        return twin


def free_with(owner: object, free: Callable[..., object], *arguments: object) -> weakref.finalize:
    finalizer = weakref.finalize(owner, free, *arguments)
    finalizer.atexit = False  # a daemon thread may still be running the code
    return finalizer


def address_of(handle: Handle | None) -> int | None:
    if handle is not None and not isinstance(handle, Handle):
        raise TypeError(f"expected a handle, such as a Type or a Value, not {type(handle).__name__}")
    return None if handle is None else handle._address


def fit(ctype: Any, number: int) -> int:
    """ctypes would cut it silently."""
    if ctype(number).value != number:
        raise OverflowError(f"{number} does not fit in a {ctype.__name__}")
    return number


def handles(items: Sequence[Handle]) -> ctypes.Array[ctypes.c_void_p]:
    return (ctypes.c_void_p * len(items))(*map(address_of, items))


def numbers(ctype: Any, items: Sequence[int]) -> Any:
    return (ctype * len(items))(*(fit(ctype, item) for item in items))


def count_of(first: Sized, *others: Sized) -> int:
    if any(len(other) != len(first) for other in others):
        raise ValueError("the lists must have the same length")
    return len(first)


def encode(text: str | None) -> bytes | None:
    if text is not None and "\0" in text:
        raise ValueError(f"{text!r} holds a zero byte")
    return None if text is None else os.fsencode(text)


def decode(text: bytes | None) -> str:
    return os.fsdecode(text or b"")


def data_of(data: str | bytes) -> bytes:
    return os.fsencode(data) if isinstance(data, str) else bytes(memoryview(data))
