"""The shapes in layout JSON that fits its schema. None may reach outside its own size."""

from collections.abc import Hashable, Sequence

from ...formats.source_types.debug_types import MAX_DEPTH
from ...runtime import Error
from ...runtime.model.shapes import Array, Encoding, Link, Member, Scalar, Shape, Struct, Vector
from . import keys
from .keys import Json

_NEEDED = {
    "scalar": {"encoding"},
    "struct": {"members"},
    "union": {"members"},
    "array": {"element", "count", "stride"},
    "vector": {"element", "count"},
}
_SIZES = {Encoding.HALF: 2, Encoding.BFLOAT: 2, Encoding.FLOAT: 4, Encoding.DOUBLE: 8}
_SIZES |= {Encoding.FP128: 16} | {e: 1 for e in Encoding if e.startswith("float8")}
_INTEGERS = (Encoding.SIGNED, Encoding.UNSIGNED, Encoding.SIGNLESS, Encoding.BOOL)


class ShapeReader:
    def __init__(self, pointees: Sequence[Json]) -> None:
        """`pointees` are the types behind pointers, to which any shape may link."""
        self._count = len(pointees)
        self._table: dict[Hashable, Shape] = {}
        for number, entry in enumerate(pointees):
            self._table[number] = self.shape(entry)

    def shape(self, entry: Json) -> Shape:
        return self._value(entry, 0)[0]

    def _value(self, entry: Json, depth: int) -> tuple[Shape, int]:
        """Only a pointee's integer can lack a size, as a `long` of an unknown host does."""
        if not entry["size"] and entry.get("encoding") in _INTEGERS:
            raise _fault(entry, "an integer needs a size")
        return self._shape(entry, depth)

    def _shape(self, entry: Json, depth: int) -> tuple[Shape, int]:
        """With the bytes up to the end of its last scalar."""
        form, name, size = entry["form"], entry["name"], entry["size"]
        if depth > 2 * MAX_DEPTH:
            raise _fault(entry, "it is nested too deeply")
        if missing := _NEEDED[form] - entry.keys():
            raise _fault(entry, f"it lacks '{min(missing)}'")
        shape: Shape
        if form == "scalar":
            shape, used = self._scalar(entry, depth), size
        elif form == "array":
            element, last = self._value(entry["element"], depth + 1)
            count, stride = entry["count"], entry["stride"]
            if last and not stride:
                raise _fault(entry, "its stride is 0")
            shape = Array(name, size, element, count, stride, entry.get("is_matrix", False))
            used = (count - 1) * stride + last if count else 0
        elif form == "vector":
            lane, lanes = self._value(entry["element"], depth + 1)[0], entry["count"]
            if not isinstance(lane, Scalar) or not lane.size or not lanes:
                raise _fault(entry, "a vector holds one or more scalars")
            shape, used = Vector(name, size, lane, lanes), _bytes(lanes * lane.width)
        else:
            members = [self._member(item, depth + 1) for item in entry["members"]]
            shape = Struct(name, size, tuple(member for member, _ in members), form == "union")
            used = max((end for _, end in members), default=0)
        if used > size:
            raise _fault(entry, f"what it holds ends at {used}, past its size of {size}")
        return shape, used

    def _scalar(self, entry: Json, depth: int) -> Scalar:
        if entry.get("link", -1) >= self._count:
            raise _fault(entry, "its link leads past the end of 'pointees'")
        scalar = Scalar(
            entry["name"],
            entry["size"],
            enumerators=tuple(entry.get("enumerators", {}).items()),
            pointee=self._shape(entry["pointee"], depth + 1)[0] if "pointee" in entry else None,
            link=Link(self._table, entry["link"]) if "link" in entry else None,
            **keys.read(entry, keys.SCALAR_IF_KNOWN),
        )
        if (
            scalar.size != _SIZES.get(scalar.encoding, scalar.size)
            or scalar.width > 8 * scalar.size
        ):
            raise _fault(
                entry, f"a value that is {scalar.encoding} cannot take {scalar.size} bytes"
            )
        return scalar

    def _member(self, entry: Json, depth: int) -> tuple[Member, int]:
        shape, used = self._value(entry["shape"], depth)
        if "width" not in entry:
            return Member(entry["name"], entry["offset"], shape), entry["offset"] + used
        width, shift = entry["width"], entry.get("shift", 0)
        is_integer = isinstance(shape, Scalar) and shape.encoding in _INTEGERS
        if not is_integer or width > 8 * shape.size:
            raise _fault(entry["shape"], f"it cannot be a bit field of {width} bits")
        member = Member(entry["name"], entry["offset"], shape, width, shift)
        return member, member.offset + _bytes(shift + width)


def _bytes(bits: int) -> int:
    return (bits + 7) // 8


def _fault(entry: Json, cause: str) -> Error:
    return Error(f"the shape '{entry['name'][:80]}': {cause}")
