"""A shape in layout JSON. loading/saved_shapes.py reads it back."""

from ..runtime import Error
from ..runtime.model.shapes import Array, Member, Scalar, Shape, Struct

MAX_WRITTEN = 4_000_000
"""Shapes in one document. A file describes a struct once, and JSON wherever it is used."""

Json = dict[str, object]


class ShapeWriter:
    def __init__(self) -> None:
        self._left = MAX_WRITTEN

    def entry(self, shape: Shape) -> Json:
        self._left -= 1 + (len(shape.enumerators) if isinstance(shape, Scalar) else 0)
        if self._left < 0:
            raise Error(
                f"the source types, written out, pass the limit of {MAX_WRITTEN} members;"
                " choose kernels with --kernel"
            )
        entry: Json = {"form": "scalar", "name": shape.name, "size": shape.size}
        if isinstance(shape, Scalar):
            return entry | _given(
                encoding=shape.encoding,
                bits=shape.bits,
                enumerators=dict(shape.enumerators) or None,
                pointee=shape.pointee and self.entry(shape.pointee),
                is_const=shape.is_const,
                multiple_of=shape.multiple_of,
            )
        if isinstance(shape, Struct):
            form = "union" if shape.is_union else "struct"
            return entry | {"form": form, "members": list(map(self._member, shape.members))}
        entry |= {"form": "vector", "count": shape.count, "element": self.entry(shape.element)}
        if isinstance(shape, Array):
            entry |= _given(form="array", stride=shape.stride, is_matrix=shape.is_matrix or None)
        return entry

    def _member(self, member: Member) -> Json:
        bits = _given(width=member.width, shift=None if member.width is None else member.shift)
        return {
            "name": member.name,
            "offset": member.offset,
            **bits,
            "shape": self.entry(member.shape),
        }


def _given(**values: object) -> Json:
    return {key: value for key, value in values.items() if value is not None}
