"""A header's structs against the records of a spec."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from ..formats.source_types.headers import Header
from ..loading.header_names import letters
from ..runtime.model.shapes import Array, Encoding, Member, Scalar, Shape, Struct
from ..runtime.packing.leaves import INTEGERS
from ..spec.model import Spec
from ..spec.records import record_shapes
from .views import Views, flat_members

_PADDING = re.compile(r"(?:pad(?:ding)?|reserved|rsvd|unused|spare)\d*")


def verify_header(header: Header, spec: Spec, structs: Mapping[str, str]) -> Views:
    """`structs` has a type's name for each record, which the spec must have."""
    comparison, shapes = _Comparison(), record_shapes(_as_spelled(spec))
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
        """By name, or else by its letters. A member that only pads need not be on both sides."""
        own, other = list(flat_members(ours)), list(flat_members(theirs))
        for key in (str, letters):
            first, second = _unique(own, key), _unique(other, key)
            shared = [word for word in first if word in second]
            yield from ((_as_bytes_if(first[w], second[w]), second[w]) for w in shared)
            done = {id(side[word]) for word in shared for side in (first, second)}
            own = [member for member in own if id(member) not in done]
            other = [member for member in other if id(member) not in done]
        yield from ((member, None) for member in own if not _only_pads(member))
        yield from ((None, member) for member in other if not _only_pads(member))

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


def _as_spelled(spec: Spec) -> Spec:
    records = []
    for record in spec.records:
        fields = (replace(field, name=field.spelling or field.name) for field in record.fields)
        records.append(replace(record, fields=tuple(fields)))
    return replace(spec, records=tuple(records))


def _unique(members: Sequence[Member], key: Callable[[str], str]) -> dict[str, Member]:
    """Those whose key no other has."""
    keys = [key(member.name or "") for member in members]
    uses = Counter(keys)
    return {word: member for word, member in zip(keys, members, strict=True) if uses[word] == 1}


def _only_pads(member: Member) -> bool:
    return _PADDING.fullmatch(letters(member.name or "")) is not None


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
