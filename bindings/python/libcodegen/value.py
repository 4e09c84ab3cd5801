"""Values, whose operators build instructions with C's meaning, and the blocks and variables that hold them."""
from __future__ import annotations

from typing import TYPE_CHECKING, Callable, Iterator, Union

from .enums import TypeKind, Op
from .handle import Hint
from .methods import BlockMethods, ValueMethods, VariableMethods

if TYPE_CHECKING:
    from . import Builder, Type

Operand = Union["Value", int, float]


class Operator:
    """One operator, as the operation for signed integers, unsigned ones and floats."""

    def __init__(self, signed: Op, unsigned: Op, real: Op | None = None) -> None:
        self.signed, self.unsigned, self.real = signed, unsigned, real

    def choose(self, type: Type) -> Op:
        kind = type.element.kind
        if kind == TypeKind.FLOAT and self.real is None:
            raise TypeError(f"{self.signed.name} needs integers, not {type.name}")
        if kind == TypeKind.FLOAT and self.real:
            return self.real
        return self.unsigned if type.is_unsigned or kind == TypeKind.POINTER else self.signed

    def build(self, near: Value, x: Operand, y: Operand) -> Value:
        b = near.builder
        x, y = b._alike([x, y])
        is_shift = self.signed in (Op.SHL, Op.ASHR)
        hint = Hint(unsigned=x._hint.unsigned or (y._hint.unsigned and not is_shift))
        return b.binary(self.choose(x.type._hinted(hint)), x, y)._hinted(hint if self.keeps_type else Hint())

    @property
    def keeps_type(self) -> bool:
        return not Op.EQ <= self.signed <= Op.SGE

    def forward(self) -> Callable[[Value, Operand], Value]:
        return lambda x, y: self.build(x, x, y)

    def both(self) -> tuple[Callable[[Value, Operand], Value], Callable[[Value, Operand], Value]]:
        return self.forward(), lambda y, x: self.build(y, x, y)


ADD, SUBTRACT = Operator(Op.ADD, Op.ADD, Op.FADD), Operator(Op.SUB, Op.SUB, Op.FSUB)
EQUAL, UNEQUAL = Operator(Op.EQ, Op.EQ, Op.FOEQ), Operator(Op.NE, Op.NE, Op.FUNE)


def conversion(source: Type, target: Type) -> Op | None:
    kinds = source.element.kind, target.element.kind
    grows = target.bits > source.bits
    if source == target:
        return None
    if kinds == (TypeKind.INT, TypeKind.INT):
        return Op.TRUNC if not grows else Op.ZEXT if source.is_unsigned else Op.SEXT
    operations = {
        (TypeKind.FLOAT, TypeKind.FLOAT): Op.FPEXT if grows else Op.FPTRUNC,
        (TypeKind.INT, TypeKind.FLOAT): Op.UITOFP if source.is_unsigned else Op.SITOFP,
        (TypeKind.FLOAT, TypeKind.INT): Op.FPTOUI if target.is_unsigned else Op.FPTOSI,
        (TypeKind.POINTER, TypeKind.INT): Op.PTRTOINT,
        (TypeKind.INT, TypeKind.POINTER): Op.INTTOPTR,
        (TypeKind.POINTER, TypeKind.POINTER): Op.SPACE_CAST}
    if kinds not in operations:
        raise TypeError(f"cannot cast {source.name} to {target.name}")
    return operations[kinds]


class Value(ValueMethods):
    """A Python number beside a value takes its type, and a scalar beside a vector goes into every lane."""

    @property
    def builder(self) -> Builder:
        if self._builder is None:
            raise TypeError("this value was inspected, not built; get one to build with from builder.adopt(value)")
        return self._builder

    @property
    def type(self) -> Type:
        return super().type._hinted(self._hint)

    @property
    def operands(self) -> list[Value]:
        return [self.operand(index) for index in range(self.operand_count)]

    __mul__, __rmul__ = Operator(Op.MUL, Op.MUL, Op.FMUL).both()
    __truediv__, __rtruediv__ = Operator(Op.SDIV, Op.UDIV, Op.FDIV).both()
    __mod__, __rmod__ = Operator(Op.SREM, Op.UREM, Op.FREM).both()
    __and__, __rand__ = Operator(Op.AND, Op.AND).both()
    __or__, __ror__ = Operator(Op.OR, Op.OR).both()
    __xor__, __rxor__ = Operator(Op.XOR, Op.XOR).both()
    __lshift__, __rlshift__ = Operator(Op.SHL, Op.SHL).both()
    __rshift__, __rrshift__ = Operator(Op.ASHR, Op.LSHR).both()
    __lt__ = Operator(Op.SLT, Op.ULT, Op.FOLT).forward()
    __le__ = Operator(Op.SLE, Op.ULE, Op.FOLE).forward()
    __gt__ = Operator(Op.SGT, Op.UGT, Op.FOGT).forward()
    __ge__ = Operator(Op.SGE, Op.UGE, Op.FOGE).forward()
    min = Operator(Op.SMIN, Op.UMIN, Op.MINNUM).forward()
    max = Operator(Op.SMAX, Op.UMAX, Op.MAXNUM).forward()

    def __eq__(self, other: Operand) -> Value:  # type: ignore[override]
        return EQUAL.build(self, self, other)

    def __ne__(self, other: Operand) -> Value:  # type: ignore[override]
        return UNEQUAL.build(self, self, other)

    def __hash__(self) -> int:
        return hash(self._address)

    def __add__(self, other: Operand) -> Value:
        """A pointer moves by whole pointees."""
        if self.type.kind != TypeKind.POINTER:
            return ADD.build(self, self, other)
        index = self.builder._index(other)
        return self.builder.element_address(self._pointee(), self, [index], 0)._hinted(self._hint)

    def __radd__(self, other: int | float) -> Value:
        return self + other

    def __sub__(self, other: Operand) -> Value:
        if self.type.kind == TypeKind.POINTER:
            return self + -self.builder._index(other)
        return SUBTRACT.build(self, self, other)

    def __rsub__(self, other: int | float) -> Value:
        return SUBTRACT.build(self, other, self)

    def __neg__(self) -> Value:
        return self.builder.op(Op.FNEG, self) if self.type.element.kind == TypeKind.FLOAT else 0 - self

    def __abs__(self) -> Value:
        if self.type.is_unsigned:
            return self
        return self.builder.op(Op.FABS if self.type.element.kind == TypeKind.FLOAT else Op.ABS, self)

    def __invert__(self) -> Value:
        return self ^ -1

    def __bool__(self) -> bool:
        raise TypeError("a Value is not known until its code runs; use `with builder.if_(...)`, and &, | and ~")

    def __getitem__(self, index: Value | int) -> Value:
        """Loads through a pointer, or gives a lane, an element or a field."""
        b, type = self.builder, self.type
        if type.kind == TypeKind.POINTER:
            return b.load(self._pointee(), self + index)
        if type.kind == TypeKind.VECTOR:
            if isinstance(index, int) and (index < 0 or (index >= type.count and not type.is_scalable)):
                raise IndexError(f"{type.name} has no lane {index}")
            return b.op(Op.EXTRACT_LANE, self, b._index(index))
        if type.kind not in (TypeKind.ARRAY, TypeKind.STRUCT) or not isinstance(index, int):
            raise TypeError(f"cannot index {type.name} with a {index.__class__.__name__}")
        if not 0 <= index < type.count:
            raise IndexError(f"{type.name} has no member {index}")
        return b.extract(self, index)._hinted(self._hint.part(index if type.kind == TypeKind.STRUCT else 0))

    def __setitem__(self, index: Value | int, value: Operand) -> None:
        if self._hint.const:
            raise TypeError("cannot store through a pointer to const")
        self.builder.store(self + index, self.builder._exactly(self._pointee(), value))

    def __iter__(self) -> Iterator[Value]:
        if self.type.kind not in (TypeKind.ARRAY, TypeKind.STRUCT):
            raise TypeError(f"cannot unpack {self.type.name}")
        return (self[index] for index in range(self.type.count))

    def cast(self, type: Type) -> Value:
        """As in C. A scalar type converts each lane of a vector."""
        if self.type.kind == TypeKind.VECTOR and type.kind != TypeKind.VECTOR:
            type = self.module.vector(type, self.type.count, scalable=self.type.is_scalable)
        if type.bits == 1 and self.type.bits != 1:
            return self != 0
        op = conversion(self.type, type)
        return (self if op is None else self.builder.convert(op, self, type))._hinted(type._hint)

    def sum(self) -> Value:
        """Of a vector's lanes, in any order."""
        return self.builder.op(Op.REDUCE_FADD if self.type.element.kind == TypeKind.FLOAT else Op.REDUCE_ADD, self)

    def _pointee(self) -> Type:
        pointee = self.type.pointee
        if pointee is None:
            raise TypeError(f"this {self.type.name} has no pointee; give it one with .cast(module.pointer(type))")
        return pointee

    def __repr__(self) -> str:
        return f"<Value %{self.number}: {self.op.name} {self.type.name}>"


class Variable(VariableMethods):
    """Reading `value` builds a read, and assigning to it a write."""
    _builder: Builder
    _type: Type

    @property
    def value(self) -> Value:
        return self._builder.variable_get(self)._hinted(self._type._hint)

    @value.setter
    def value(self, value: Value) -> None:
        self.set(value)

    def set(self, value: Operand) -> None:
        self._builder.variable_set(self, self._builder._exactly(self._type, value))


class Block(BlockMethods):
    @property
    def instructions(self) -> Iterator[Value]:
        instruction = self.first
        while instruction is not None:
            yield instruction
            instruction = instruction.next
