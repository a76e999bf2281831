"""Which arrays a pointer takes, and which structs stand for a complex number or an array."""

from itertools import islice

from ..model.shapes import Array, Encoding, Scalar, Shape, Struct, Vector
from .floats import FLOAT8, FLOATS
from .leaves import OPAQUE, leaves

_MOST_LEAVES = 4096
_COMPLEX_PARTS = (("real", "imag"), ("re", "im"), ("x", "y"), ("", ""))
_ARRAY_MEMBERS = ("meminfo", "parent", "nitems", "itemsize", "data", "shape", "strides")
_TIMES = {"datetime64": "M8", "timedelta64": "m8"}
_NAMES = {
    Encoding.SIGNED: ("int{}",),
    Encoding.UNSIGNED: ("uint{}",),
    Encoding.SIGNLESS: ("int{}", "uint{}"),
    Encoding.ADDRESS: ("uint{}", "int{}"),
    Encoding.BOOL: ("bool",),
    Encoding.HALF: ("float{}",),
    Encoding.FLOAT: ("float{}",),
    Encoding.DOUBLE: ("float{}",),
    # A typestr has no letter for these, so it calls them void, or float8.
    Encoding.BFLOAT: ("bfloat16", "void16"),
    **{encoding: (encoding.value, "void8") for encoding in FLOAT8},
    Encoding.FLOAT8_E5M2: ("float8_e5m2", "void8", "float8"),
}


def element_names(target: Shape | None) -> tuple[str, ...]:
    """The first is for messages. There are none where the file does not tell.

    An array of vectors or structs holds records of their size, or the one type that they are made
    of. If they mix types, it may hold bytes, since most libraries have no records.
    """
    if target is None or isinstance(target, Scalar):
        return _of_scalar(target) if target else ()
    found = list(islice(leaves(target), _MOST_LEAVES))
    if not found or any(leaf.scalar.encoding in OPAQUE for leaf in found):
        return ()
    whole = [f"void{8 * target.size}"]
    if is_complex(target):
        whole.append(f"complex{8 * target.size}")
    kinds = list(dict.fromkeys(_of_scalar(leaf.scalar) for leaf in found))
    if len(kinds) == 1 and kinds[0]:
        return (*kinds[0], *whole)
    members = [name for kind in kinds for name in kind] if found[0].in_union else []
    shown = f"{target.name or 'structs'} (records of {target.size} bytes, or uint8)"
    return (shown, *whole, "uint8", "int8", *members)


def record_members(target: Shape) -> tuple[tuple[int, str, tuple[str, ...]], ...]:
    """The offset and path of each number that a record must have, and the types that it can have.

    Bytes are left out, because a record may spell them as a string, or as padding.
    """
    found = islice(leaves(target), _MOST_LEAVES)
    return tuple(
        (leaf.start // 8, (target.name + leaf.path)[-80:], _of_scalar(leaf.scalar))
        for leaf in found
        if leaf.is_plain and not leaf.may_be_padding and leaf.width <= 64
    )


def _of_scalar(scalar: Scalar) -> tuple[str, ...]:
    kind, bracket, unit = scalar.name.partition("[")
    if bracket and kind in _TIMES:  # Another unit has the same size, and means another time.
        return scalar.name, f"<{_TIMES[kind]}[{unit}"
    encoding = Encoding.SIGNLESS if scalar.enumerators else scalar.encoding
    widths = (8 * scalar.size,) if scalar.size else (64, 32)  # A `long` of an unknown host.
    return tuple(name.format(width) for width in widths for name in _NAMES.get(encoding, ()))


def is_complex(shape: Shape) -> bool:
    """Two equal floats, under names that a complex number's parts have. `float2` is one in CUDA."""
    if isinstance(shape, Vector | Array):
        lane = shape.element
        return shape.count == 2 and isinstance(lane, Scalar) and lane.encoding in FLOATS
    if not isinstance(shape, Struct) or shape.is_union:
        return False
    if len(shape.members) == 1:  # Libraries wrap one another's.
        return "complex" in shape.name.lower() and is_complex(shape.members[0].shape)
    names = tuple((member.name or "").strip("_") for member in shape.members)
    if names not in _COMPLEX_PARTS:
        return False
    first, second = (member.shape for member in shape.members)
    return isinstance(first, Scalar) and first.encoding in FLOATS and first == second


def describes_array(shape: Shape) -> bool:
    """Whether it is Numba's description of an array, which one device array fills."""
    members = shape.members if isinstance(shape, Struct) else ()
    return tuple(member.name for member in members) == _ARRAY_MEMBERS
