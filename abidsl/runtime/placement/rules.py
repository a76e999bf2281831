"""What a target's generated rules can ask about a kernel and its parameters."""

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from typing import NamedTuple, Protocol

from ..model.data_layout import DataLayout
from ..model.errors import Error
from ..model.images import Image
from ..model.signature import Access, Function, Parameter
from ..model.types import Array, Float, Integer, Opaque, Pointer, Struct, Type, Vector
from .patterns import matches

_DECIMAL = re.compile("0|[1-9][0-9]{0,8}")


class TypeKind(Enum):
    INTEGER = Integer
    FLOAT = Float
    POINTER = Pointer
    VECTOR = Vector
    ARRAY = Array
    STRUCT = Struct
    OPAQUE = Opaque


class Spelling(NamedTuple):
    """What an IR type stands for in the source language."""

    type_name: str = ""
    access: Access | None = None
    qualifier: str | None = None


class Reader(Protocol):
    """The part of a target that says how to read a parameter."""

    @property
    def data_layout(self) -> DataLayout: ...

    @property
    def inline(self) -> tuple[str, ...]: ...

    @property
    def spellings(self) -> Mapping[str, Spelling]: ...

    def image(self, type_name: str, access: str | None = None) -> Image | None: ...


class Passed:
    """A parameter, with the target's spellings and inline attributes applied."""

    def __init__(
        self, target: Reader, parameter: Parameter, position: int = 0, count: int = 0
    ) -> None:
        """It is at `position` among `count` parameters. With no count, it stands alone."""
        self._target = target
        self._count = count
        self.position = position
        self.parameter = parameter
        byval = parameter.byval if "byval" in target.inline else None
        byref = parameter.byref if "byref" in target.inline else None
        self.type: Type = byval or byref or parameter.type
        """What the buffer holds."""
        is_array = isinstance(self.type, Array)  # A matrix is one too.
        self.type_class = TypeKind.ARRAY if is_array else TypeKind(type(self.type))
        self.bits = self.type.bits if isinstance(self.type, Integer | Float) else 0
        self.size, self.store_size, self.align = 0, 0, 1
        self.fault = ""
        """Why the type has no size, if it has none."""
        try:
            self.size = target.data_layout.size(self.type)
            self.store_size = target.data_layout.store_size(self.type)
            self.align = target.data_layout.align(self.type)
        except Error as error:
            self.fault = str(error)
        self.attr_align = parameter.align or 0
        self.attr_alignstack = parameter.stack_align or 0
        self.source_space = parameter.source_space
        self.name = parameter.name
        self.declared_type = parameter.declared_type or parameter.type_name
        spelled = str(self.type) if isinstance(self.type, Opaque) else f"%{parameter.pointee_name}"
        self._spelling = target.spellings.get(spelled, Spelling())
        self.type_name = self._spelling.type_name or parameter.type_name
        self.access = self._spelling.access or (parameter.access and Access(parameter.access))

    def has_attribute(self, name: str) -> bool:
        parameter = self.parameter
        valued = {
            "byval": parameter.byval,
            "byref": parameter.byref,
            "align": parameter.align,
            "alignstack": parameter.stack_align,
        }
        return valued.get(name) is not None or name in parameter.attributes

    def has_qualifier(self, name: str) -> bool:
        return name == self._spelling.qualifier or name in self.parameter.qualifiers

    def has_annotation(self, name: str) -> bool:
        return name in self.parameter.annotations

    def points_to(self, address_space: int) -> bool:
        return isinstance(self.type, Pointer) and self.type.address_space == address_space

    def is_at(self, position: int) -> bool:
        """A negative position counts from the end."""
        return self._count > 0 and position in (self.position, self.position - self._count)

    def is_image(self) -> bool:
        return self._target.image(self.type_name, self.access) is not None

    def is_passed_to(self, pattern: str) -> bool:
        return any(matches(callee, pattern) for callee in self.parameter.passed_to)

    def is_dead(self) -> bool:
        return self.parameter.dead

    def is_omitted(self) -> bool:
        return self.parameter.omitted

    def is_empty(self) -> bool:
        return not self.fault and self.size == 0

    def holds(self, spelling: str) -> bool:
        """Whether a scalar type of this spelling is anywhere inside."""
        return any(matches(str(scalar), spelling) for scalar in _scalars(self.type))

    def as_pointer(self, address_space: int) -> Type:
        """The type of a slot that a rule made a pointer's. Its own stays if that still fits."""
        pointer, layout = Pointer(address_space), self._target.data_layout
        if isinstance(self.type, Integer | Pointer):
            return self.type if layout.bits(self.type) == layout.bits(pointer) else pointer
        return self.type if isinstance(self.type, Opaque) else pointer


def _scalars(type: Type) -> Iterator[Type]:
    if isinstance(type, Struct):
        for member in set(type.members):
            yield from _scalars(member)
    elif isinstance(type, Array | Vector):
        yield from _scalars(type.element)
    else:
        yield type


class Context(NamedTuple):
    """The kernel around a parameter."""

    function: Function
    family: str | None
    parameters: Sequence[Passed]

    def has_attribute(self, name: str) -> bool:
        return name in self.function.attributes

    def has_metadata(self, name: str) -> bool:
        return name in self.function.named_metadata

    def module_calls(self, name: str) -> bool:
        return name in self.function.module_calls

    def is_listed_with(self, keys: str) -> bool:
        """`keys` has spaces between them."""
        return list(self.function.listed_with) == keys.split(" ")

    def has_linkage(self, name: str) -> bool:
        return self.function.linkage == name

    def is_address_taken(self) -> bool:
        return self.function.address_taken

    def uses_dynamic_local(self) -> bool:
        return self.function.uses_dynamic_local

    def has_facts(self) -> bool:
        """Whether the caller knows which of the target's facts hold."""
        return self.function.stated is not None

    def is_stated(self, fact: str) -> bool:
        return fact in (self.function.stated or ())

    def version(self, feature: str) -> int:
        """The largest `n` of `+<feature><n>` in `target-features`, or 0."""
        pattern = re.compile(rf"\+{re.escape(feature)}([0-9]{{1,9}})")
        features = self.function.attributes.get("target-features", "").split(",")
        return max(
            (int(found[1]) for found in map(pattern.fullmatch, features) if found), default=0
        )

    def is_malformed(self, attribute: str) -> bool:
        """Whether it is there, but holds no decimal number."""
        return not _DECIMAL.fullmatch(str(self.function.attributes.get(attribute, 0)))

    def number(self, attribute: str, otherwise: int) -> int:
        return int(self.function.attributes.get(attribute, otherwise))
