"""Functions, globals and aliases."""
from __future__ import annotations

from typing import TYPE_CHECKING

from .handle import Hint
from .methods import AliasMethods, FunctionMethods, GlobalMethods, SymbolMethods

if TYPE_CHECKING:
    from . import Block, Builder, Signature, Type


class Symbol(SymbolMethods):
    def _declared_hint(self) -> Hint:
        return self.module._symbol_hints.get(self.name, Hint())

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"


class Function(Symbol, FunctionMethods):
    @property
    def declared_signature(self) -> Signature:
        return super().declared_signature._hinted(self._declared_hint())

    def define(self) -> Builder:
        return super().define()._for(self)

    def builder(self) -> Builder:
        return super().builder()._for(self)

    @property
    def blocks(self) -> list[Block]:
        return [block for number in range(1, self.block_limit) if (block := self.block(number))]


class Global(Symbol, GlobalMethods):
    @property
    def type(self) -> Type:
        return super().type._hinted(self._declared_hint())


class Alias(Symbol, AliasMethods):
    pass
