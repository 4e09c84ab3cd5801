"""Modules: their types and symbols, and the ways to compile them."""
from __future__ import annotations

import builtins
from ctypes import c_char_p, c_int
from typing import TYPE_CHECKING, Any, Callable, Iterator, Mapping, Sequence

from . import c
from .enums import FunctionAttribute, TypeKind, ParamAttribute
from .errors import deferring
from .handle import Hint, decode, encode, free_with
from .jit import Code, Jit
from .layout import Frame
from .methods import ModuleMethods
from .symbol import Function

if TYPE_CHECKING:
    from . import Builder, Global, Signature, Symbol, Type


def version() -> str:
    return decode(c.cg_version())


def passes() -> dict[str, bool]:
    """Each name, and whether the pass is required."""
    return {decode(c.cg_pass_name(index)): c.cg_pass_is_required(index) for index in range(c.cg_pass_count())}


def is_c_type(type: Type) -> bool:
    if type.kind == TypeKind.INT:
        return type.bits in (1, 8, 16, 32, 64, 128)
    if type.is_scalable or type.kind == TypeKind.ARRAY:
        return False
    if type.kind == TypeKind.STRUCT:
        return all(is_c_member(type.field(index)) for index in range(type.count))
    return type.kind != TypeKind.VECTOR or (type.bits > 1 and type.bits * type.count in (64, 128))


def is_c_member(type: Type) -> bool:
    return is_c_member(type.element) if type.kind == TypeKind.ARRAY else is_c_type(type)


class NamedType:
    def __init__(self, make: Callable[[Module], Type]) -> None:
        self.make = make

    def __get__(self, module: Module, owner: object) -> Type:
        return self.make(module)


def named_integer(bits: int, unsigned: bool = False) -> NamedType:
    return NamedType(lambda module: module.integer(bits, unsigned=unsigned))


def named_float(bits: int) -> NamedType:
    return NamedType(lambda module: module.type_float(bits))


class Module(ModuleMethods):
    """It belongs to one thread at a time. An `Error` is final, except `UnresolvedError`: later calls raise it again."""
    void = NamedType(lambda module: module.type_void())
    ptr = NamedType(lambda module: module.pointer())
    bool = named_integer(1)
    i8, i16, i32, i64, i128 = (named_integer(bits) for bits in (8, 16, 32, 64, 128))
    u8, u16, u32, u64, u128 = (named_integer(bits, unsigned=True) for bits in (8, 16, 32, 64, 128))
    f16, f32, f64 = (named_float(bits) for bits in (16, 32, 64))

    def __init__(self, name: str = "module", *, target: str | None = None, cpu: str | None = None,
                 features: str | None = None, level: int = 2, text: str | None = None) -> None:
        self._address = c.cg_module_new(encode(name))
        if not self._address:
            raise MemoryError
        free_with(self, c.cg_module_free, self._address)
        self._symbol_hints: dict[str, Hint] = {}
        self._hooks: dict[str, object] = {}
        if target is not None:
            self.set_target(target)
        if text is not None:
            self.parse(text)
        if cpu is not None or features is not None:
            self.set_cpu(cpu, features)
        self.set_level(level)

    @property
    def module(self) -> Module:
        return self

    def __str__(self) -> str:
        return self.print()

    # Types.

    def integer(self, bits: int, *, unsigned: builtins.bool = False) -> Type:
        return self.type_int(bits)._hinted(Hint(unsigned))

    def pointer(self, pointee: Type | None = None, *, const: builtins.bool = False, space: int = 0) -> Type:
        """With a pointee, values can be indexed and buffers are checked."""
        hint = Hint(parts=(pointee._hint,), pointee=pointee._address, const=const) if pointee else Hint(const=const)
        if pointee and pointee.module is not self:
            raise ValueError("the pointee is of another module")
        return self.type_pointer(space)._hinted(hint)

    def vector(self, element: Type, lanes: int, *, scalable: builtins.bool = False) -> Type:
        return (self.type_scalable_vector if scalable else self.type_vector)(element, lanes)._hinted(element._hint)

    def array(self, element: Type, count: int) -> Type:
        return self.type_array(element, count)._hinted(Hint(parts=(element._hint,)))

    def struct(self, fields: Sequence[Type], *, packed: builtins.bool = False) -> Type:
        struct = self.type_packed_struct(fields) if packed else self.type_struct(fields)
        return struct._hinted(Hint(parts=tuple(field._hint for field in fields)))

    def tuple_of(self, vector: Type, count: int) -> Type:
        return self.type_tuple(vector, count)._hinted(Hint(parts=(vector._hint,) * count))

    def signature(self, result: Type, params: Sequence[Type], *, variadic: builtins.bool = False) -> Signature:
        """Passed as C would, where the target is a CPU and C has the types. `signature_new` makes one of the IR's."""
        signature = self.signature_new(result, params)
        if variadic:
            signature = signature.with_varargs(len(params))
        types = [result, *params]
        if not self.target.startswith(("nvptx", "ptx", "agx")) and all(map(is_c_type, types)):
            for index, type in enumerate(types, -1):
                if type.kind == TypeKind.INT and type.is_unsigned:
                    signature = signature.with_attributes(index, ParamAttribute.ZEXT, None, 0)
            signature = signature.with_c_types()
        return signature._hinted(Hint(parts=tuple(type._hint for type in types)))

    # Symbols.

    def function_new(self, name: str, signature: Signature) -> Function:
        function = super().function_new(name, signature)
        self._symbol_hints[name] = signature._hint
        return function

    def global_new(self, name: str, type: Type) -> Global:
        variable = super().global_new(name, type)
        self._symbol_hints[name] = type._hint
        return variable

    def declare(self, name: str, result: Type, params: Sequence[Type], *, variadic: builtins.bool = False) -> Function:
        return self.function_new(name, self.signature(result, params, variadic=variadic))

    def define(self, name: str, result: Type, params: Sequence[Type]) -> Builder:
        return self.declare(name, result, params).define()

    def define_kernel(self, name: str, params: Sequence[Type]) -> Builder:
        """An entry point for a GPU."""
        function = self.declare(name, self.void, params)
        function.set_attributes(FunctionAttribute.KERNEL)
        return function.define()

    @property
    def symbols(self) -> Iterator[Symbol]:
        symbol = self.next_symbol()
        while symbol:
            yield symbol
            symbol = self.next_symbol(symbol)

    def function(self, name: str) -> Function:
        symbol = self.find_symbol(name)
        if not isinstance(symbol, Function):
            raise KeyError(f"the module has no function '{name}'")
        return symbol

    # Running.

    def compile(self, imports: Mapping[str, Any] | None = None) -> Code:
        """Loads it into a JIT of its own; see `Jit.add`."""
        return Jit().add(self, imports)

    def interpret_main(self, arguments: Sequence[str]) -> int:
        """Returns the exit status. The first argument is the program's name."""
        argv, status = (c_char_p * (len(arguments) + 1))(*map(encode, arguments)), c_int()
        self._check(c.cg_module_interpret_main(self, len(arguments), argv, status))
        return status.value

    def interpret(self, name: str, *arguments: Any) -> Any:
        """Runs a function in the reference interpreter."""
        function = self.function(name)
        signature = function.declared_signature
        if [signature.result, *signature.params] != [function.signature.result, *function.signature.params]:
            signature = function.signature
        frame = Frame(signature)
        keep: list[object] = []
        pointers, result = frame.pack(arguments, keep)
        self._check(c.cg_module_interpret(self, encode(name), pointers, len(arguments), result))
        return frame.unpack_result(result)

    def cancel(self) -> None:
        """Any thread may call this."""
        c.cg_module_cancel(self)

    # Hooks. They get what those of compile.h do, less `user` and `size`.

    def _set_hook(self, name: str, hook: Callable[..., object] | None, count: int) -> None:
        def forward(user: object, *arguments: Any) -> None:
            assert hook
            hook(*(each if isinstance(each, int) else decode(each) for each in arguments[:count]))
        prototype = getattr(c, f"cg_{name}_fn")
        native = prototype(deferring(forward)) if hook else prototype()
        self._check(getattr(c, f"cg_module_on_{name}")(self, native, None))
        self._hooks[name] = native

    def on_stat(self, hook: Callable[[str, int], object] | None) -> None:
        self._set_hook("stat", hook, 2)

    def on_time(self, hook: Callable[[str, int], object] | None) -> None:
        self._set_hook("time", hook, 2)

    def on_remark(self, hook: Callable[[str, str, int, int, str], object] | None) -> None:
        self._set_hook("remark", hook, 5)

    def on_print(self, hook: Callable[[str, str], object] | None) -> None:
        self._set_hook("print", hook, 2)

    def on_progress(self, hook: Callable[[str, int, int], object] | None) -> None:
        self._set_hook("progress", hook, 3)
