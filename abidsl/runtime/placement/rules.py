"""What a generated rule sees, and what it answers."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ..model.arguments import Extension, Kind
from ..model.errors import Error
from ..model.signature import Access, Function, Parameter
from ..model.sources import Source
from ..model.types import Array, Float, Integer, Opaque, Pointer, Struct, Type, Vector
from .target import Target, matches


class Passed:
    """A parameter, with the target's spellings and inline attributes applied."""

    def __init__(
        self, target: Target, parameter: Parameter, position: int = 0, count: int = 0
    ) -> None:
        """It is at `position` among `count` parameters. With no count, it stands alone."""
        self._target = target
        self._positions = (position, position - count) if count else ()
        self.parameter = parameter
        byval = parameter.byval if "byval" in target.inline else None
        byref = parameter.byref if "byref" in target.inline else None
        self.type: Type = byval or byref or parameter.type
        """What the buffer holds."""
        self.declared_type = parameter.declared_type or parameter.type_name
        self.annotations = parameter.annotations
        self.type_name = parameter.type_name
        self.access = parameter.access and Access(parameter.access)
        self.qualifiers = parameter.qualifiers

        spelled = str(self.type) if isinstance(self.type, Opaque) else f"%{parameter.pointee_name}"
        if spelling := target.spellings.get(spelled):
            self.type_name = spelling.type_name or self.type_name
            self.access = spelling.access or self.access
            if spelling.qualifier:
                self.qualifiers = (*self.qualifiers, spelling.qualifier)

    def has_attribute(self, name: str) -> bool:
        parameter = self.parameter
        valued = {
            "byval": parameter.byval,
            "byref": parameter.byref,
            "align": parameter.align,
            "alignstack": parameter.stack_align,
        }
        return valued.get(name) is not None or name in parameter.attributes

    def points_to(self, *address_spaces: int) -> bool:
        return isinstance(self.type, Pointer) and self.type.address_space in address_spaces

    def is_at(self, *positions: int) -> bool:
        """A negative position counts from the end."""
        return any(position in positions for position in self._positions)

    def is_image(self) -> bool:
        return self._target.image(self.type_name, self.access) is not None

    def is_passed_to(self, *patterns: str) -> bool:
        return any(matches(callee, *patterns) for callee in self.parameter.passed_to)

    def holds(self, *spellings: str) -> bool:
        """Whether a scalar type of one of these spellings is anywhere inside."""
        return any(matches(str(scalar), *spellings) for scalar in _scalars(self.type))

    @property
    def bits(self) -> int:
        """The width of an integer or a float; 0 for any other type."""
        return self.type.bits if isinstance(self.type, Integer | Float) else 0

    def is_empty(self) -> bool:
        try:
            return self._target.data_layout.size(self.type) == 0
        except Error:
            return False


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


class Verdict(NamedTuple):
    rule: str
    kind: Kind = Kind.UNKNOWN
    access: Access | None = None
    """Replaces the parameter's own."""
    pointee_align: int | None = None
    """Replaces the parameter's `align` attribute."""
    refuse: str | None = None
    name: str | None = None
    """Of an implicit argument, whose value comes from `source`, `lane` and `constant`."""
    source: Source | None = None
    lane: int = 0
    constant: int = 0


class Slot(NamedTuple):
    """How to size and align an argument. docs/spec-reference.md explains each key."""

    rule: str | None = None
    as_pointer_to: int | None = None
    widen: bool = False
    size: int | Literal["alloc", "store"] = "alloc"
    align: int | Literal["natural", "attribute", "larger", "stack_attribute"] = "natural"
    max_align: int | None = None
    min_align: int = 1
    read_align: int = 1
    api_size: int | Literal["alloc", "store", "power_of_two"] | None = None
    extension: Extension | None = None
    bound: bool = False
    dropped: bool = False
    refuse: str | None = None
