"""The types of a bound function's parameters. Each struct of the source becomes a TypedDict."""

from collections.abc import Iterator
from typing import NamedTuple

from ...runtime.model.shapes import Encoding, Scalar, Shape, Struct
from ...runtime.packing.floats import FLOATS
from ...runtime.packing.members import is_anonymous, is_named, parts
from ...runtime.packing.pointees import describes_array, is_complex
from ...runtime.packing.printing import is_plain
from ..bound_names import type_name
from ..scope import Scope
from . import literals

_SCALARS = dict.fromkeys(FLOATS, "float") | {
    Encoding.ADDRESS: "Pointer",
    Encoding.BOOL: "bool",
    Encoding.BYTES: "Any",
    Encoding.UNKNOWN: "Any",
}


class TypedStruct(NamedTuple):
    name: str
    members: dict[str, str]

    @property
    def is_class(self) -> bool:
        """Whether a class statement can spell its members. It would rename `__x`."""
        return all(is_plain(name) and not name.startswith("_") for name in self.members)


class Annotations:
    def __init__(self, file: Scope) -> None:
        self.structs: list[TypedStruct] = []
        """Each comes after those that it holds."""
        self._file = file
        self._names: dict[tuple[str, Shape], str] = {}

    def of(self, shape: Shape, stem: str, holder: str) -> str:
        """`stem` is the function's, and `holder` names a struct whose type has no name."""
        if describes_array(shape):
            return "Pointer"
        plain = self._plain(shape, stem, holder)
        return f"complex | {plain}" if is_complex(shape) else plain

    def _plain(self, shape: Shape, stem: str, holder: str) -> str:
        if isinstance(shape, Scalar):
            if shape.enumerators:
                names = ", ".join(literals.string(name) for name, _ in shape.enumerators)
                return f"int | Literal[{names}]"
            return "bool" if shape.bits == 1 else _SCALARS.get(shape.encoding, "int")
        if not isinstance(shape, Struct):
            return f"Sequence[{self.of(shape.element, stem, holder)}] | bytes"
        if not is_named(shape):
            return "Sequence[Any] | bytes"
        if (stem, shape) not in self._names:
            members = dict(self._members(shape, stem, shape.is_union))
            own = type_name(shape) or holder
            self._names[stem, shape] = self._file.claim(f"{stem}_{own}")
            self.structs.append(TypedStruct(self._names[stem, shape], members))
        return f"{self._names[stem, shape]} | Sequence[Any] | bytes"

    def _members(self, shape: Struct, stem: str, is_choice: bool) -> Iterator[tuple[str, str]]:
        for _, member in parts(shape):
            inner = member.shape
            if isinstance(inner, Struct) and is_anonymous(member):
                yield from self._members(inner, stem, is_choice or inner.is_union)
            elif member.name:
                annotation = self.of(inner, stem, member.name)
                yield member.name, f"NotRequired[{annotation}]" if is_choice else annotation
