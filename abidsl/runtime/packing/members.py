"""Walking the inside of a shape."""

from collections.abc import Iterator

from ..model.shapes import Array, Member, Scalar, Shape, Struct, Vector


def is_bit_vector(shape: Shape) -> bool:
    """Whether its lanes do not fill whole bytes, so that it is stored as one integer."""
    return isinstance(shape, Vector) and shape.element.width != 8 * shape.element.size


def is_named(shape: Shape) -> bool:
    """Whether it is a struct of the source, whose members go by name."""
    if not isinstance(shape, Struct):
        return False
    if shape.is_union or any(member.name for member in shape.members):
        return True
    # A mangled name gives a struct from IR a name, but none to its members.
    return bool(shape.name) and all(is_named(member.shape) for member in shape.members)


def is_anonymous(member: Member) -> bool:
    """Whether its own members count as those of the named struct that holds it."""
    return member.name is None and isinstance(member.shape, Struct)


def parts(shape: Vector | Array | Struct, count: int = 0) -> Iterator[tuple[str, Member]]:
    """Each member, element or lane, with its step in a path. `count` is a run-time length."""
    if isinstance(shape, Struct):
        named = is_named(shape)
        for position, member in enumerate(shape.members):
            if not named:
                yield f"[{position}]", member
            elif member.name or is_anonymous(member):
                yield f".{member.name}" if member.name else "", member
        return
    stride = shape.stride if isinstance(shape, Array) else shape.element.size
    for position in range(count if shape.count is None else shape.count):
        yield f"[{position}]", Member(None, position * stride, shape.element)


def member_names(shape: Struct) -> list[str]:
    names = []
    for _, member in parts(shape):
        if isinstance(member.shape, Struct) and is_anonymous(member):
            names += member_names(member.shape)
        elif member.name:
            names.append(member.name)
    return names


def memory_order(member: Member) -> tuple[int, int, bool]:
    """An empty struct comes after a neighbour whose byte it shares."""
    return (
        member.offset,
        member.shift,
        isinstance(member.shape, Struct) and not member.shape.members,
    )


def span(member: Member) -> int:
    """The bytes that it touches."""
    return member.shape.size if member.width is None else (member.shift + member.width + 7) // 8


def stored_size(shape: Scalar | Vector) -> int:
    """The bytes before its padding."""
    bits = shape.width if isinstance(shape, Scalar) else shape.element.width * shape.count
    return (bits + 7) // 8
