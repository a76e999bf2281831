"""The shapes in layout JSON. None may reach outside its own size."""

from collections.abc import Hashable

from ..formats.source_types.debug_types import MAX_DEPTH
from ..runtime.model.shapes import Array, Encoding, Link, Member, Scalar, Shape, Struct, Vector
from .saved_nodes import Node

_SIZES = {Encoding.HALF: 2, Encoding.BFLOAT: 2, Encoding.FLOAT: 4, Encoding.DOUBLE: 8}
_SIZES |= {Encoding.FP128: 16}
_INTEGERS = (Encoding.SIGNED, Encoding.UNSIGNED, Encoding.SIGNLESS, Encoding.BOOL)
_WIDEST = 1 << 128


class Pointees:
    """A document's list of the types behind pointers, to which any of its shapes may link."""

    def __init__(self, node: Node) -> None:
        items = node.items()
        self._count = len(items)
        self._table: dict[Hashable, Shape] = {}
        for number, item in enumerate(items):
            self._table[number] = _shape(item, 0, self)[0]

    def link(self, node: Node) -> Link | None:
        number = node.maybe_number(0, self._count - 1)
        return None if number is None else Link(self._table, number)


def read_shape(node: Node, pointees: Pointees) -> Shape | None:
    return None if node.value is None else _shape(node, 0, pointees)[0]


def _shape(node: Node, depth: int, pointees: Pointees) -> tuple[Shape, int]:
    """With the bytes up to the end of its last scalar."""
    if depth > 2 * MAX_DEPTH:
        raise node.fault("it is nested too deeply")
    form, name, size = node["form"].of(str), node["name"].of(str), node["size"].number()
    shape: Shape
    if form == "scalar":
        shape, used = _scalar(node, name, size, depth, pointees), size
    elif form in ("struct", "union"):
        members = [_member(item, depth + 1, pointees) for item in node["members"].items()]
        shape = Struct(name, size, tuple(member for member, _ in members), form == "union")
        used = max((end for _, end in members), default=0)
    elif form == "array":
        element, last = _shape(node["element"], depth + 1, pointees)
        count, stride = node["count"].maybe_number(), node["stride"].number(min(last, 1))
        shape = Array(name, size, element, count, stride, bool(node["is_matrix"].maybe(bool)))
        used = (count - 1) * stride + last if count else 0
    elif form == "vector":
        lane, lanes = _shape(node["element"], depth + 1, pointees)[0], node["count"].number(1)
        if not isinstance(lane, Scalar) or not lane.size:
            raise node["element"].fault("a vector holds scalars")
        shape, used = Vector(name, size, lane, lanes), -(-lanes * lane.width // 8)
    else:
        raise node["form"].fault("expected one of scalar, vector, array, struct, union")
    if used > size:
        raise node.fault(f"what it holds ends at {used}, past its size of {size}")
    return shape, used


def _scalar(node: Node, name: str, size: int, depth: int, pointees: Pointees) -> Scalar:
    encoding = node["encoding"].word(Encoding)
    if not encoding:
        raise node["encoding"].fault("missing")
    is_pointee = node.place.endswith(".pointee")  # A `long` of an unknown host has no size.
    if size != _SIZES.get(encoding, size) or (
        not size and encoding in _INTEGERS and not is_pointee
    ):
        raise node["size"].fault(f"a value that is {encoding} cannot take {size} bytes")
    listed = node["enumerators"]
    return Scalar(
        name,
        size,
        encoding,
        node["bits"].maybe_number(1, 8 * size),
        tuple((key, listed[key].number(-_WIDEST, _WIDEST)) for key in listed.maybe(dict) or ()),
        None if node["pointee"].value is None else _shape(node["pointee"], depth + 1, pointees)[0],
        node["is_const"].maybe(bool),
        pointees.link(node["link"]),
        multiple_of=node["multiple_of"].maybe_number(1),
        stride=node["stride"].maybe_number(1),
    )


def _member(node: Node, depth: int, pointees: Pointees) -> tuple[Member, int]:
    shape, used = _shape(node["shape"], depth, pointees)
    offset, width = node["offset"].number(), node["width"].maybe_number(1, 8 * shape.size)
    shift = node["shift"].maybe_number(0, 7 if width else 0) or 0
    if width and not (isinstance(shape, Scalar) and shape.encoding in _INTEGERS):
        raise node.fault("only an integer can be a bit field")
    end = offset + (-(-(shift + width) // 8) if width else used)
    return Member(node["name"].maybe(str), offset, shape, width, shift), end
