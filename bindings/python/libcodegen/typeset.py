"""Types and signatures. The IR has neither signs nor pointees; these classes carry both beside it."""
from __future__ import annotations

from .enums import TypeKind, ParamAttribute, ParamIndex
from .handle import Hint
from .methods import SignatureMethods, TbaaMethods, TypeMethods


class Type(TypeMethods):
    """Two types are equal if they are in the IR, where `i32` and `u32` are one."""

    @property
    def is_unsigned(self) -> bool:
        return self._hint.unsigned or (self.bits == 1 and self.element.kind == TypeKind.INT)

    @property
    def pointee(self) -> Type | None:
        pointee: Type | None = self._wrap("Type", self._hint.pointee)
        return pointee and pointee._hinted(self._hint.part(0))

    @property
    def element(self) -> Type:
        has_parts = self.kind in (TypeKind.ARRAY, TypeKind.STRUCT)
        return super().element._hinted(self._hint.part(0) if has_parts else self._hint)

    def field(self, index: int) -> Type:
        return super().field(index)._hinted(self._hint.part(index))

    def __repr__(self) -> str:
        return f"<Type {self.name}{', unsigned' * self._hint.unsigned}>"


class Signature(SignatureMethods):
    def type(self, index: int) -> Type:
        hint = self._hint.part(index + 1)
        if self.attributes(index) & ParamAttribute.ZEXT:
            hint = Hint(unsigned=True)
        return super().type(index)._hinted(hint)

    @property
    def result(self) -> Type:
        return self.type(ParamIndex.RESULT)

    @property
    def params(self) -> list[Type]:
        return [self.type(index) for index in range(self.param_count)]


class Tbaa(TbaaMethods):
    pass
