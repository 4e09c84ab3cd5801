"""Code in this process: compiled functions as callables, and Python's functions as native ones.

Each object keeps alive what it needs, so code is unloaded when the last function from it goes.
"""
from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any, Callable, Mapping

from . import c
from .enums import Linkage, Status
from .errors import UnsupportedError, check_status, deferring, raise_deferred
from .handle import address_of, data_of, decode, encode, free_with
from .layout import Frame, buffer_address, plain_address
from .symbol import Function

if TYPE_CHECKING:
    from . import Module, Signature


class Root:
    """The C JIT, which must be freed after all that was made from it. Their finalizers hold this, and it refers to no
    other object, so that the order is right even when they go as one cycle."""

    def __init__(self) -> None:
        self.address: int = c.cg_jit_new()
        if not self.address:
            raise UnsupportedError("this build has no target for this machine", Status.ERROR_UNSUPPORTED)
        self.freed_last: list[tuple[Callable[..., object], int]] = []
        free_with(self, Root.free, self.address, self.freed_last)

    @staticmethod
    def free(address: int, freed_last: list[tuple[Callable[..., object], int]]) -> None:
        for free, pointer in freed_last:
            free(pointer)
        c.cg_jit_free(address)


class Resource:
    def __init__(self, root: Root, pointer: int, free: Callable[..., object]) -> None:
        if not pointer:
            raise MemoryError
        self._root, self._as_parameter_, self._free = root, pointer, free
        self._finalizer = free_with(self, lambda root: free(pointer), root)

    def _outlive_all_code(self) -> None:
        if self._finalizer.detach():
            self._root.freed_last.append((self._free, self._as_parameter_))


def pointer_to(target: Any) -> int:
    address = plain_address(target)
    return buffer_address(memoryview(target)) if address is None else address


class Caller(Resource):
    def __init__(self, root: Root, signature: Signature) -> None:
        self.frame = Frame(signature)
        super().__init__(root, signature._check(c.cg_caller_new(root.address, signature)), c.cg_caller_free)


class NativeFunction:
    """Other Python threads run during a call."""

    def __init__(self, address: int, caller: Caller, owner: object) -> None:
        self.address, self._caller, self._owner = address, caller, owner

    def __call__(self, *arguments: Any) -> Any:
        keep: list[object] = []
        pointers, result = self._caller.frame.pack(arguments, keep)
        status = c.cg_caller_call(self._caller, self.address, pointers, len(arguments), result)
        raise_deferred()
        check_status(status, "call the function")
        return self._caller.frame.unpack_result(result)


class Callback(Resource):
    """A Python function with an address. If it raises, the native caller gets zero, and the exception comes out of the
    call from Python that led there."""

    def __init__(self, jit: Jit, signature: Signature, function: Callable[..., Any]) -> None:
        frame = Frame(signature)
        last_result: list[object] = []

        @deferring
        def answer(arguments: Any, result: int) -> None:
            value = function(*(layout.unpack(ctypes.string_at(arguments[index], layout.size))
                               for index, layout in enumerate(frame.params)))
            if frame.result.size:
                last_result.clear()
                ctypes.memmove(result, frame.result.pack(value, last_result), frame.result.size)

        def handle(user: object, arguments: Any, result: int) -> None:
            if frame.result.size:
                ctypes.memset(result, 0, frame.result.size)
            answer(arguments, result)

        self._handler = c.cg_callback_fn(handle)
        pointer = signature._check(c.cg_callback_new(jit, signature, self._handler, None))
        super().__init__(jit._root, pointer, c.cg_callback_free)
        self.address: int = c.cg_callback_address(pointer)


class Code(Resource):
    """One module, loaded. `code["name"]` is an external function of it."""

    def __init__(self, jit: Jit, pointer: int) -> None:
        super().__init__(jit._root, pointer, c.cg_code_free)
        self._jit = jit
        self._callers: dict[str, Caller] = {}

    def _learn_signatures(self, module: Module) -> None:
        """Done at once, so that the module can be freed."""
        made: dict[object, Caller] = {}
        for function in module.symbols:
            if isinstance(function, Function) and function.linkage not in (Linkage.INTERNAL, Linkage.PRIVATE):
                signature = function.declared_signature
                key = signature, signature._hint
                if function.is_defined and not any(type.is_scalable for type in [signature.result, *signature.params]):
                    made[key] = self._callers[function.name] = made.get(key) or Caller(self._root, signature)

    def find(self, name: str) -> int:
        """The address of a function or a global."""
        address: int | None = c.cg_code_find(self, encode(name))
        if not address:
            raise KeyError(f"the code has no external definition of '{name}'")
        return address

    def function(self, name: str, signature: Signature) -> NativeFunction:
        """For saved code, and for a variadic function with extra arguments."""
        return NativeFunction(self.find(name), Caller(self._root, signature), self)

    def __getitem__(self, name: str) -> NativeFunction:
        address = self.find(name)
        if name not in self._callers:
            raise TypeError(f"'{name}' has no signature that Python can call; see Code.function and Code.find")
        return NativeFunction(address, self._callers[name], self)


class Entry(NativeFunction):
    """A function whose address stays while its code changes. It keeps all its targets until `drop_old_targets`."""

    def __init__(self, jit: Jit, signature: Signature, pointer: int, targets: list[object], *keep: object) -> None:
        self._resource = Resource(jit._root, pointer, c.cg_entry_free)
        self._targets = targets
        super().__init__(c.cg_entry_address(pointer), Caller(jit._root, signature), keep)

    def replace(self, target: Any) -> None:
        check_status(c.cg_entry_replace(self._resource, pointer_to(target), None), "replace the target")
        self._targets.append(target)

    def drop_old_targets(self) -> None:
        """No thread may still be running them."""
        del self._targets[:-1]


class Jit:
    """Modules that call each other and the host. Threads may share one."""

    def __init__(self) -> None:
        self._root = Root()
        self._as_parameter_ = self._root.address
        self._kept: list[object] = []

    def _keep(self, target: Any) -> int:
        address = pointer_to(target)
        if isinstance(target, Callback):
            target._outlive_all_code()  # a destructor may call it
        self._kept.append(target if plain_address(target) is not None else memoryview(target))
        return address

    def bind(self, name: str, target: Any) -> None:
        """To an address, a buffer, a ctypes pointer, or a function from this package. It lives as long as the JIT."""
        check_status(c.cg_jit_bind(self, encode(name), self._keep(target)), f"bind '{name}'")

    def set_resolver(self, resolve: Callable[[str], Any] | None) -> None:
        """`resolve` returns what `bind` takes, or None."""
        def forward(user: object, name: bytes) -> int | None:
            target = resolve and resolve(decode(name))
            return None if target is None else self._keep(target)
        self._kept.append(native := c.cg_resolve_fn(deferring(forward)))
        check_status(c.cg_jit_set_resolver(self, native, None), "set the resolver")

    def add(self, module: Module, imports: Mapping[str, Any] | None = None) -> Code:
        """Later modules see its names as long as the result lives. Each of `imports` is bound first, and may also be a
        Python function, for a function that the module declares."""
        for name, target in (imports or {}).items():
            if callable(target) and plain_address(target) is None:
                target = self.callback(module.function(name).declared_signature, target)
            self.bind(name, target)
        code = self._loaded(module, c.cg_jit_add(self, address_of(module)))
        code._learn_signatures(module)
        return code

    def add_saved_code(self, saved: bytes) -> Code:
        """Loads what `Module.emit_saved_code` gave. It is code, so it must be trusted."""
        from .module import Module
        errors, data = Module("saved code"), data_of(saved)
        return self._loaded(errors, c.cg_jit_add_saved_code(self, errors, data, len(data)))

    def _loaded(self, module: Module, pointer: int | None) -> Code:
        code = Code(self, pointer) if pointer else None
        module._check(None)
        assert code
        return code

    def find(self, name: str) -> int | None:
        address: int | None = c.cg_jit_find(self, encode(name))
        return address

    def callback(self, signature: Signature, function: Callable[..., Any]) -> Callback:
        return Callback(self, signature, function)

    def function(self, signature: Signature, target: Any) -> NativeFunction:
        """Calls any address."""
        return NativeFunction(pointer_to(target), Caller(self._root, signature), target)

    def entry(self, signature: Signature, target: Any, name: str | None = None) -> Entry:
        """With a name, later modules call it by that, and it lives as long as the JIT."""
        if not pointer_to(target):
            raise ValueError("an entry needs a target")
        pointer = c.cg_entry_new(self, encode(name), pointer_to(target))
        return self._named(name, Entry(self, signature, pointer, [target]))

    def lazy_entry(self, signature: Signature, compile: Callable[[], Any], name: str | None = None) -> Entry:
        """The first call gets its target from `compile`."""
        targets: list[object] = []

        def resolve(user: object, name: object) -> int:
            targets.append(target := compile())
            return pointer_to(target)

        def refuse(*arguments: object) -> None:
            raise RuntimeError("the lazy entry has no target")

        native, fallback = c.cg_resolve_fn(deferring(resolve)), self.callback(signature, refuse)
        pointer = c.cg_entry_new_lazy(self, encode(name), native, None, fallback.address)
        return self._named(name, Entry(self, signature, pointer, targets, native, fallback))

    def _named(self, name: str | None, entry: Entry) -> Entry:
        if name is not None:
            self._kept.append(entry)
        return entry

    def enable_debugger(self) -> None:
        check_status(c.cg_jit_enable_debugger(self), "enable the debugger")

    def enable_perf_map(self) -> None:
        check_status(c.cg_jit_enable_perf_map(self), "make perf's map")

    def enable_jitdump(self, directory: str) -> None:
        check_status(c.cg_jit_enable_jitdump(self, encode(directory)), f"make a jitdump in {directory}")
