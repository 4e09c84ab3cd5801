"""Python objects as values in memory, and back. A layout outlives the module whose type it was made from.

Integers and floats are numbers; structs, arrays and vectors are sequences; pointers are buffers or addresses. A value
with no Python counterpart, such as a union or an fp128, is its bytes.
"""
from __future__ import annotations

import ctypes
import operator
import struct
import sys
from typing import TYPE_CHECKING, Any, Sequence

from .enums import TypeKind

if TYPE_CHECKING:
    from . import Signature, Type

FLOAT_FORMATS = {16: "e", 32: "f", 64: "d"}


def unsigned_bits(number: Any, bits: int) -> int:
    """The IR's integers have no sign, so a number may fit as either."""
    integer = operator.index(number)
    if not -(1 << bits - 1) <= integer < 1 << bits:
        raise OverflowError(f"{integer} does not fit in {bits} bits")
    return integer & (1 << bits) - 1


class Layout:
    def __init__(self, type: Type) -> None:
        self.name = type.name
        self.size = type.size if type.kind != TypeKind.VOID else 0

    def pack(self, value: Any, keep: list[object]) -> bytes:
        """Adds to `keep` what must live as long as the bytes are in use."""
        data = bytes(memoryview(value))
        if len(data) != self.size:
            raise ValueError(f"{self.name} takes {self.size} bytes, not {len(data)}")
        return data

    def unpack(self, data: bytes) -> Any:
        return data or None


class Integer(Layout):
    def __init__(self, type: Type) -> None:
        super().__init__(type)
        self.bits, self.is_unsigned, self.stored = type.bits, type.is_unsigned, (type.bits + 7) // 8

    def pack(self, value: Any, keep: list[object]) -> bytes:
        return unsigned_bits(value, self.bits).to_bytes(self.stored, sys.byteorder).ljust(self.size, b"\0")

    def unpack(self, data: bytes) -> int:
        number = int.from_bytes(data[:self.stored], sys.byteorder) & (1 << self.bits) - 1
        if self.bits == 1:
            return bool(number)
        return number if self.is_unsigned else number - (number >> self.bits - 1 << self.bits)


class Float(Layout):
    def __init__(self, type: Type) -> None:
        super().__init__(type)
        self.format = FLOAT_FORMATS[type.bits]

    def pack(self, value: Any, keep: list[object]) -> bytes:
        if not hasattr(value, "__float__"):
            raise TypeError(f"{self.name} takes a number, not {type(value).__name__}")
        return struct.pack(self.format, value)

    def unpack(self, data: bytes) -> Any:
        return struct.unpack(self.format, data)[0]


class BufferInfo(ctypes.Structure):
    """Py_buffer. Only through it does ctypes learn the address of a buffer that is read-only."""
    _fields_ = [("address", ctypes.c_void_p), ("rest", ctypes.c_void_p * 15)]


get_buffer = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.POINTER(BufferInfo), ctypes.c_int)(
    ("PyObject_GetBuffer", ctypes.pythonapi))
release_buffer = ctypes.PYFUNCTYPE(None, ctypes.POINTER(BufferInfo))(("PyBuffer_Release", ctypes.pythonapi))


def buffer_address(view: memoryview) -> int:
    if not view.c_contiguous:
        raise ValueError("the buffer is not contiguous in C's order")
    info = BufferInfo()
    get_buffer(view, info, 0)
    address: int = info.address or 0
    release_buffer(info)
    return address


def plain_address(value: Any) -> int | None:
    """Of anything that stands for a pointer without being the memory that it points to."""
    if value is None or isinstance(value, int):
        return unsigned_bits(value or 0, 64)
    if isinstance(value, (ctypes.c_void_p, ctypes.c_char_p, ctypes._Pointer, getattr(ctypes, "_CFuncPtr"))):
        return ctypes.cast(value, ctypes.c_void_p).value or 0
    return plain_address(value.address) if hasattr(value, "address") else None


class Pointer(Layout):
    def __init__(self, type: Type) -> None:
        super().__init__(type)
        pointee = type.pointee
        self.is_written = pointee is not None and not type._hint.const
        while pointee and pointee.kind in (TypeKind.VECTOR, TypeKind.ARRAY):
            pointee = pointee.element
        self.item: tuple[str, int, str] | None = None  # its name, size and formats; bytes may be those of anything
        if pointee and pointee.kind in (TypeKind.INT, TypeKind.FLOAT) and pointee.size > 1:
            self.item = pointee.name, pointee.size, "efdg" if pointee.kind == TypeKind.FLOAT else "hHiIlLqQnN"

    def check(self, view: memoryview) -> None:
        if view.readonly and self.is_written:
            raise TypeError("the buffer is read-only, and the pointer is not const")
        if self.item:
            name, size, formats = self.item
            format = view.format.lstrip("@=" + ("<" if sys.byteorder == "little" else ">"))
            if view.itemsize != size or format not in formats:
                raise TypeError(f"expected a buffer of {name}, not one of the format '{view.format}'")

    def pack(self, value: Any, keep: list[object]) -> bytes:
        address = plain_address(value)
        if address is None:
            value = memoryview(value)
            self.check(value)
            if value.ndim == 0 and value.readonly:
                raise TypeError("a scalar is not a buffer; for an address, pass an int")
            address = buffer_address(value)
        keep.append(value)
        return address.to_bytes(self.size, sys.byteorder)

    def unpack(self, data: bytes) -> int:
        return int.from_bytes(data, sys.byteorder)


class Aggregate(Layout):
    def __init__(self, type: Type) -> None:
        super().__init__(type)
        if type.kind == TypeKind.STRUCT:
            self.members = [(type.field_offset(index), layout_of(type.field(index))) for index in range(type.count)]
        else:
            element = layout_of(type.element)
            self.members = [(index * element.size, element) for index in range(type.count)]

    def pack(self, value: Any, keep: list[object]) -> bytes:
        if isinstance(value, ctypes.Structure):
            return super().pack(value, keep)
        if len(value) != len(self.members):
            raise ValueError(f"{self.name} has {len(self.members)} members, not {len(value)}")
        data = bytearray(self.size)
        for (offset, member), item in zip(self.members, value):
            data[offset:offset + member.size] = member.pack(item, keep)
        return bytes(data)

    def unpack(self, data: bytes) -> tuple[Any, ...]:
        return tuple(member.unpack(data[offset:offset + member.size]) for offset, member in self.members)


def layout_of(type: Type) -> Layout:
    kind = type.kind
    if type.is_scalable:
        raise TypeError(f"Python cannot pass {type.name}, whose size is not fixed")
    if kind == TypeKind.INT:
        return Integer(type)
    if kind == TypeKind.FLOAT and type.bits in FLOAT_FORMATS:
        return Float(type)
    if kind == TypeKind.POINTER:
        return Pointer(type)
    has_whole_lanes = kind == TypeKind.VECTOR and type.bits == 8 * type.element.size
    if has_whole_lanes or kind == TypeKind.ARRAY or (kind == TypeKind.STRUCT and not type.union_member(0)):
        return Aggregate(type)
    return Layout(type)


class Frame:
    """The arguments and the result of one signature, laid out in one block."""

    def __init__(self, signature: Signature) -> None:
        types = [signature.result, *signature.params]
        self.result, *self.params = layouts = [layout_of(type) for type in types]
        self.alignment = max([16] + [type.alignment for type in types if type.kind != TypeKind.VOID])
        self.offsets = [0]
        for layout in layouts:
            self.offsets.append(self.offsets[-1] + -(-layout.size // self.alignment) * self.alignment)

    def pack(self, arguments: Sequence[Any], keep: list[object]) -> tuple[ctypes.Array[ctypes.c_void_p], int]:
        """Returns a pointer to each argument, and the place for the result."""
        if len(arguments) != len(self.params):
            raise TypeError(f"expected {len(self.params)} arguments, not {len(arguments)}")
        block = (ctypes.c_char * (self.offsets[-1] + self.alignment))()
        keep.append(block)
        skipped = -ctypes.addressof(block) % self.alignment
        view, base = memoryview(block).cast("B")[skipped:], ctypes.addressof(block) + skipped
        pointers = (ctypes.c_void_p * len(arguments))()
        for index, (layout, offset) in enumerate(zip(self.params, self.offsets[1:])):
            try:
                view[offset:offset + layout.size] = layout.pack(arguments[index], keep)
            except (TypeError, ValueError, OverflowError) as error:
                error.args = (f"argument {index + 1}: {error}",)
                raise
            pointers[index] = base + offset
        return pointers, base

    def unpack_result(self, place: int) -> Any:
        return self.result.unpack(ctypes.string_at(place, self.result.size))
