"""Questions about a type that need no data layout, so that the spec under test has no say."""

from collections.abc import Iterator

from ...runtime.model.types import Array, Struct, Type, Vector


def parts(type: Type) -> Iterator[Type]:
    """The type and every type within it, in arrays of no length too."""
    yield type
    if isinstance(type, Struct):
        for member in type.members:
            yield from parts(member)
    elif isinstance(type, Array | Vector):
        yield from parts(type.element)


def values(type: Type) -> int:
    """How many scalars and vectors it is made of."""
    if isinstance(type, Array):
        return type.count * values(type.element)
    return sum(map(values, type.members)) if isinstance(type, Struct) else 1


def is_empty(type: Type) -> bool:
    return not values(type)
