"""A header's structs against the records of a spec."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain

from ..formats.source_types.headers import Header
from ..loading.header_names import letters, member_scope
from ..runtime.model.shapes import Array, Encoding, Member, Scalar, Shape, Struct
from ..runtime.packing.leaves import INTEGERS
from ..spec.model import Spec
from ..spec.records import record_shapes
from .views import Views, flat_members

_PADDING = re.compile(r"(?:pad(?:ding)?|reserved|rsvd|unused|spare)\d*")


def verify_header(header: Header, spec: Spec, structs: Mapping[str, str]) -> Views:
    """`structs` has a type's name for each record, which the spec must have."""
    comparison, shapes = _Comparison(), record_shapes(spec)
    stated = {record.name: record.align for record in spec.records}
    alignments = header.alignments([(struct, "") for struct in structs.values()])
    for (record, struct), align in zip(structs.items(), alignments, strict=True):
        comparison.compare(f"record {record}", struct, header.shape(struct), shapes[record])
        if align != stated[record]:
            comparison.contrast(struct, "it is aligned to", align, stated[record])
    return comparison


class _Comparison(Views):
    sides = ("in the header", "in the spec")

    def paired(self, ours: Struct, theirs: Struct) -> Iterator[tuple[Member | None, Member | None]]:
        """By name, in any style. A member that only pads need not be on both sides."""
        own, other = _by_letters(ours), _by_letters(theirs)
        for key in {**own, **other}:
            if key in own and key in other:
                yield _as_bytes_if(own[key], other[key]), other[key]
            elif not _PADDING.fullmatch(key):
                yield own.get(key), other.get(key)

    def enumerators(self, place: str, ours: Scalar, theirs: Scalar) -> None:
        """A spec leaves out the words that a header puts before each name."""
        stated: dict[str, list[tuple[str, int]]] = {}
        for name, value in theirs.enumerators:
            stated.setdefault(letters(name), []).append((name, value))
        spelled = [(letters(name), name, value) for name, value in ours.enumerators]
        cut = max(
            range(len(spelled[0][0])),
            key=lambda length: sum(key[length:] in stated for key, _, _ in spelled),
        )
        for key, name, value in spelled:
            if not stated.get(key[cut:]):
                self.differ(f"{place}: {name}", f"it is only {self.sides[0]}")
                continue
            number = stated[key[cut:]].pop(0)[1]
            if (number - value) % (1 << ours.width):
                self.contrast(f"{place}: {name}", "it is", value, number)
        for name, _ in chain(*stated.values()):
            self.differ(f"{place}: {name}", f"it is only {self.sides[1]}")


def _by_letters(struct: Struct) -> dict[str, Member]:
    scope = member_scope()
    return {letters(scope.claim(member.name or "")): member for member in flat_members(struct)}


def _as_bytes_if(ours: Member, theirs: Member) -> Member:
    """A spec gives bytes for a number that it has no type for, such as a `long double`."""
    own, other = _element(ours.shape), _element(theirs.shape)
    is_bytes = isinstance(other, Scalar) and other.size == 1 and other.encoding in INTEGERS
    is_foreign = isinstance(own, Scalar) and (own.size > 8 or own.bits is not None)
    if is_bytes and is_foreign:
        return replace(ours, shape=Scalar(own.name, ours.shape.size, Encoding.BYTES))
    return ours


def _element(shape: Shape) -> Shape:
    while isinstance(shape, Array):
        shape = shape.element
    return shape
