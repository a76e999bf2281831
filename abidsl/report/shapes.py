"""A shape in layout JSON. loading/saved/shapes.py reads it back."""

from collections.abc import Hashable

from ..loading.saved import keys
from ..loading.saved.keys import Json
from ..runtime import Error
from ..runtime.model.shapes import Array, Link, Member, Scalar, Shape, Struct

MAX_WRITTEN = 4_000_000
"""Shapes in one document. A file describes a struct once, and JSON wherever it is used."""


class ShapeWriter:
    def __init__(self) -> None:
        self._left = MAX_WRITTEN
        self._numbers: dict[tuple[int, Hashable], int] = {}
        self._linked: list[Link] = []

    def pointees(self) -> list[Json]:
        """The types that the entries so far link to, and those that these link to, each once."""
        written: list[Json] = []
        while len(written) < len(self._linked):
            link = self._linked[len(written)]
            written.append(self.entry(link.table[link.key]))
        return written

    def _number(self, link: Link) -> int:
        place = id(link.table), link.key
        if place not in self._numbers:
            self._numbers[place] = len(self._linked)
            self._linked.append(link)
        return self._numbers[place]

    def entry(self, shape: Shape) -> Json:
        self._left -= 1 + (len(shape.enumerators) if isinstance(shape, Scalar) else 0)
        if self._left < 0:
            raise Error(
                f"the source types, written out, pass the limit of {MAX_WRITTEN} members;"
                " choose kernels with --kernel"
            )
        entry: Json = {"form": "scalar", "name": shape.name, "size": shape.size}
        if isinstance(shape, Scalar):
            return (
                entry
                | keys.written(shape, if_known=keys.SCALAR_IF_KNOWN)
                | _given(
                    enumerators=dict(shape.enumerators) or None,
                    pointee=shape.pointee and self.entry(shape.pointee),
                    link=shape.link and self._number(shape.link),
                )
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
