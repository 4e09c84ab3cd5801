"""Building a function's body, with `with` blocks for control flow."""
from __future__ import annotations

from contextlib import contextmanager
from typing import TYPE_CHECKING, ContextManager, Iterator, Sequence

from .enums import TypeKind, Op
from .handle import Hint
from .layout import unsigned_bits
from .methods import BuilderMethods
from .symbol import Function, Global
from .value import Block, Operand, Value, Variable

if TYPE_CHECKING:
    from . import Signature, Symbol, Type


class Builder(BuilderMethods):
    function: Function
    _loops: list[tuple[int, int]]  # the addresses of the blocks that `continue_` and `break_` go to

    def _for(self, function: Function) -> Builder:
        self.function, self._loops = function, []
        return self

    def _context(self) -> Builder:
        return self

    # Operands.

    @property
    def params(self) -> list[Value]:
        return [self.param(index) for index in range(self.function.declared_signature.param_count)]

    def param(self, index: int) -> Value:
        return super().param(index)._hinted(self.function.declared_signature.type(index)._hint)

    def const(self, type: Type, number: int | float) -> Value:
        """In every lane, if the type is a vector."""
        kind = type.element.kind
        if kind == TypeKind.FLOAT:
            return self.const_float(type, number)
        if kind not in (TypeKind.INT, TypeKind.POINTER):
            raise TypeError(f"{number!r} cannot stand for a {type.name}")
        bits = unsigned_bits(number, type.bits)
        words = [bits >> shift & (2**64 - 1) for shift in range(0, type.bits, 64)]
        return self.const_words(type, words)._hinted(type._hint)

    def adopt(self, value: Value) -> Value:
        """The same value, which was found by inspection, with operators that build here."""
        adopted: Value = self._wrap("Value", value._address)
        return adopted

    def variable(self, type: Type, first: Operand | None = None) -> Variable:
        variable = self.variable_new(type)
        if first is not None:
            variable.set(first)
        return variable

    def variable_new(self, type: Type) -> Variable:
        variable = super().variable_new(type)
        variable._type = type
        return variable

    def _exactly(self, type: Type, operand: Operand) -> Value:
        if not isinstance(operand, Value):
            return self.const(type, operand)
        if type.kind == TypeKind.VECTOR and operand.type == type.element:
            return self.convert(Op.SPLAT, operand, type)._hinted(operand._hint)
        if operand.type != type:
            raise TypeError(f"expected {type.name}, not {operand.type.name}; convert it with .cast()")
        return operand

    def _alike(self, operands: Sequence[Operand]) -> list[Value]:
        types = [operand.type for operand in operands if isinstance(operand, Value)]
        if not types:
            raise TypeError("numbers alone have no type; make one a Value with builder.const()")
        widest = max(types, key=lambda type: type.kind == TypeKind.VECTOR)
        return [self._exactly(widest, operand) for operand in operands]

    def _index(self, index: Operand) -> Value:
        if not isinstance(index, Value):
            return self.const(self.module.i64, index)
        if index.type.kind != TypeKind.INT:
            raise TypeError(f"an index must be an integer, not {index.type.name}")
        return index.cast(self.module.i64)

    def _condition(self, condition: Value) -> Value:
        if not isinstance(condition, Value):
            raise TypeError(f"a condition must be a Value, not {type(condition).__name__}")
        return condition.cast(self.module.bool)

    def _arguments(self, signature: Signature, arguments: Sequence[Operand]) -> list[Value]:
        types = signature.params
        extra = [argument for argument in arguments[len(types):] if isinstance(argument, Value)]
        if len(arguments) != len(types) + len(extra) or (extra and not signature.is_variadic):
            raise TypeError(f"expected {len(types)} arguments{' and then Values' * signature.is_variadic}")
        return [self._exactly(type, argument) for type, argument in zip(types, arguments)] + extra

    # Instructions that take Python numbers, or keep signs and pointees.

    def op(self, op: Op, *operands: Operand, type: Type | None = None, immediate: int = 0) -> Value:
        """Any operation. A Python number takes the type of the first Value that is not a pointer."""
        values = [operand for operand in operands if isinstance(operand, Value)]
        data = [value for value in values if value.type.kind != TypeKind.POINTER]
        literal = data[0].type if data else values[0].type.pointee if values else type and type.element
        built = [operand if isinstance(operand, Value) else self.const(literal or self.module.i64, operand)
                 for operand in operands]
        result = self.build(op, type, built, immediate)
        if type is None and values and result.type.element.kind == values[0].type.element.kind != TypeKind.STRUCT:
            return result._hinted(values[0]._hint)
        return result._hinted(type._hint if type else literal._hint if literal and literal == result.type else Hint())

    def select(self, condition: Value, if_true: Operand, if_false: Operand) -> Value:
        if_true, if_false = self._alike([if_true, if_false])
        hint = if_true._hint._replace(unsigned=if_true._hint.unsigned or if_false._hint.unsigned)
        return super().select(self._condition(condition), if_true, if_false)._hinted(hint)

    def load(self, type: Type, pointer: Value) -> Value:
        return super().load(type, pointer)._hinted(type._hint)

    def load_interleaved(self, vector: Type, count: int, pointer: Value, mask: Value | None = None) -> Value:
        fields = super().load_interleaved(vector, count, pointer, mask)
        return fields._hinted(vector._hint if count == 1 else Hint(parts=(vector._hint,) * count))

    def lane_mask(self, vector: Type, index: Operand, limit: Operand) -> Value:
        return super().lane_mask(vector, *self._alike([index, limit]))

    def phi(self, type: Type) -> Value:
        return super().phi(type)._hinted(type._hint)

    def slot(self, type: Type) -> Value:
        return self._pointing_to(super().slot(type), type)

    def address(self, symbol: Symbol) -> Value:
        address = super().address(symbol)
        return self._pointing_to(address, symbol.type) if isinstance(symbol, Global) else address

    def field_address(self, type: Type, pointer: Value, index: int) -> Value:
        address = super().field_address(type, pointer, index)
        return self._pointing_to(address, type.union_member(index) or type.field(index))

    def _pointing_to(self, pointer: Value, type: Type) -> Value:
        """An array decays, as in C."""
        return pointer._hinted(self.module.pointer(type.element if type.kind == TypeKind.ARRAY else type)._hint)

    def call(self, function: Symbol, arguments: Sequence[Operand]) -> Value:
        if not isinstance(function, Function):
            raise TypeError(f"{function!r} is not a function")
        signature = function.declared_signature
        return super().call(function, self._arguments(signature, arguments))._hinted(signature.result._hint)

    def indirect_call(self, signature: Signature, callee: Value, arguments: Sequence[Operand]) -> Value:
        result = super().indirect_call(signature, callee, self._arguments(signature, arguments))
        return result._hinted(signature.result._hint)

    def pack(self, type: Type, members: Sequence[Operand]) -> Value:
        """A struct, a tuple or an array from its members."""
        if len(members) != type.count:
            raise TypeError(f"{type.name} has {type.count} members, not {len(members)}")
        packed = self.const_poison(type)
        for index, member in enumerate(members):
            member_type = type.field(index) if type.kind == TypeKind.STRUCT else type.element
            packed = self.insert(packed, self._exactly(member_type, member), index)
        return packed._hinted(type._hint)

    def return_(self, value: Operand | None = None) -> Value:
        return super().return_(None if value is None else self._exactly(self.function.declared_signature.result, value))

    # Control flow. A block that nothing reaches stays empty, and the library ignores it.

    def _fall_to(self, block: Block) -> None:
        here = self.block
        if here and here.terminator is None and (here.predecessor_count or here.first is not None):
            self.jump(block)

    @contextmanager
    def _arm(self, start: Block, after: Block) -> Iterator[None]:
        self.move_to(start)
        yield
        self._fall_to(after)

    @contextmanager
    def if_(self, condition: Value) -> Iterator[None]:
        then, after = self.block_new(), self.block_new()
        self.branch(self._condition(condition), then, after)
        with self._arm(then, after):
            yield
        self.move_to(after)

    @contextmanager
    def if_else(self, condition: Value) -> Iterator[tuple[ContextManager[None], ContextManager[None]]]:
        """Gives the two arms, each to be entered with a `with` of its own."""
        then, otherwise, after = self.block_new(), self.block_new(), self.block_new()
        self.branch(self._condition(condition), then, otherwise)
        yield self._arm(then, after), self._arm(otherwise, after)
        for unused in (arm for arm in (then, otherwise) if arm.first is None):
            self.move_to(unused)
            self.jump(after)
        self.move_to(after)

    @contextmanager
    def _inside_loop(self, again: Block, done: Block) -> Iterator[None]:
        self._loops.append((again._address, done._address))
        try:
            yield
        finally:
            self._loops.pop()
        self._fall_to(again)

    @contextmanager
    def loop(self) -> Iterator[None]:
        """Repeats until `while_`, `break_` or `return_` leaves it."""
        head, done = self.block_new(), self.block_new()
        self.jump(head)
        self.move_to(head)
        with self._inside_loop(head, done):
            yield
        self.move_to(done)

    @contextmanager
    def range(self, first: Operand, stop: Operand | None = None, step: Operand = 1) -> Iterator[Value]:
        """Counts as Python's `range` does. A step that is a Value must be positive."""
        bounds = [0, first] if stop is None else [first, stop]
        if not any(isinstance(each, Value) for each in [*bounds, step]):
            bounds[0] = self._index(bounds[0])
        if not isinstance(step, Value) and step == 0:
            raise ValueError("the step must not be zero")
        falls = isinstance(step, int) and step < 0
        start, end, stride = self._alike([*bounds, -step if falls else step])
        type = start.type._hinted(Hint(unsigned=start._hint.unsigned or end._hint.unsigned))
        counter = self.variable(type, start)
        body, advance, done = self.block_new(), self.block_new(), self.block_new()
        self.branch(start > end if falls else start < end, body, done)
        self.move_to(body)
        index = counter.value
        with self._inside_loop(advance, done):
            yield index
        if advance.predecessor_count:
            self.move_to(advance)
            counter.value = following = index - stride if falls else index + stride
            if not isinstance(step, Value) and abs(step) == 1:
                self.branch(following > end if falls else following < end, body, done)
            else:  # `following` may have wrapped
                self.branch(self.binary(Op.UGT, index - end if falls else end - index, stride), body, done)
        self.move_to(done)

    def _loop_target(self, which: int) -> Block:
        if not self._loops:
            raise TypeError("this is not inside a loop")
        block: Block = self._wrap("Block", self._loops[-1][which])
        return block

    def continue_(self) -> None:
        self.jump(self._loop_target(0))

    def break_(self) -> None:
        self.jump(self._loop_target(1))

    def while_(self, condition: Value) -> None:
        """Leaves the innermost loop here, unless the condition holds."""
        done, rest = self._loop_target(1), self.block_new()
        self.branch(self._condition(condition), rest, done)
        self.move_to(rest)
