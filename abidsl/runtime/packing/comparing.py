"""A host's shape against a kernel's, scalar by scalar."""

import re
from collections.abc import Iterable, Sequence

from ..model.errors import Unfit
from ..model.shapes import Encoding
from .host_types import EXTENDED, field_name
from .leaves import INTEGERS, Leaf

_WHOLE_NUMBERS = (*INTEGERS, Encoding.BOOL, Encoding.ADDRESS)
_INDEX, _LAST_INDEX = re.compile(r"\[\d+\]"), re.compile(r"\[\d+\]$")


def compare(kernel: Iterable[Leaf], host: Iterable[Leaf]) -> list[str]:
    """Raises Unfit at the first difference. Returns the paths where only sizes were compared."""
    ours = sorted(kernel, key=lambda leaf: leaf.start)
    theirs = sorted(host, key=lambda leaf: leaf.start)
    places = {(leaf.start, leaf.width): leaf for leaf in theirs if not _is_vague(leaf)}
    first_bits = {leaf.path.partition("[")[0]: leaf for leaf in reversed(ours) if "." in leaf.path}

    matched, unseen = set(), []
    their_vague, our_vague = _vague_bytes(theirs), _vague_bytes(ours)
    their_bytes = {at for leaf in theirs for at in _bytes_of(leaf)}
    missing = None
    for leaf in ours:
        other = places.get((leaf.start, leaf.width))
        if other and not _is_vague(leaf) and _is_same(leaf, other):
            matched.add(other.start)
            continue
        # Neither library has so wide a scalar, so narrower ones stand in.
        is_wide = leaf.width > 64 and not other
        if is_wide:
            our_vague.update(_bytes_of(leaf))
        is_there = leaf.in_union or not their_bytes.isdisjoint(_bytes_of(leaf))
        is_covered = their_vague.issuperset(_bytes_of(leaf))
        if leaf.may_be_padding:
            continue
        if is_covered or (is_there and (is_wide or _is_vague(leaf))):
            unseen.append(leaf.path)
        else:
            missing = missing or leaf

    lanes = {leaf.end: leaf for leaf in ours if leaf.is_lane}
    our_bytes = {at for leaf in ours for at in _bytes_of(leaf)}
    rows: dict[str, str] = {}  # The host's last row that matched, for each of its members.
    for leaf in theirs:
        if missing and missing.start < leaf.start:
            raise Unfit(_difference(missing, _from(theirs, missing.start)))
        namesake = first_bits.pop(leaf.path.partition("[")[0], leaf)
        if namesake.start != leaf.start and leaf.is_plain and namesake.is_plain:
            raise Unfit(_difference(namesake, leaf))
        member, row = _INDEX.sub("", leaf.path), _LAST_INDEX.sub("", leaf.path)
        if leaf.start in matched:
            rows[member] = row
        is_padding = leaf.may_be_padding or leaf.scalar.name.startswith(("void", "bytes"))
        is_met = _is_vague(leaf) and not our_bytes.isdisjoint(_bytes_of(leaf))
        if leaf.start in matched or leaf.in_union or is_padding or is_met:
            continue
        starts_a_row = leaf.path.endswith("][0]")
        lane = None if starts_a_row else lanes.get(leaf.start)
        starts_next_element = rows.get(member, row) != row
        is_spare = our_bytes.isdisjoint(_bytes_of(leaf)) and not starts_next_element
        if lane and is_spare and _is_same(lane, leaf):
            lanes[leaf.end] = lane  # A host fills a vector's padding with spare lanes.
        elif not our_vague.issuperset(_bytes_of(leaf)):
            raise Unfit(_difference(_from(ours, leaf.start), leaf))
    if missing:
        raise Unfit(_difference(missing, _from(theirs, missing.start)))
    return unseen


def _is_vague(leaf: Leaf) -> bool:
    """Whether it says only that its bytes are used."""
    return not leaf.is_plain and leaf.scalar.name != EXTENDED


def _bytes_of(leaf: Leaf) -> range:
    """IR has an integer in a bit field's place, which can be as wide as its declared type."""
    unit = leaf.scalar.size if leaf.is_bit_field else 1
    return range(leaf.start // 8 // unit * unit, -(-leaf.end // (8 * unit)) * unit)


def _vague_bytes(side: Sequence[Leaf]) -> set[int]:
    return {at for leaf in side if _is_vague(leaf) for at in _bytes_of(leaf)}


def _from(side: Sequence[Leaf], start: int) -> Leaf | None:
    return next((leaf for leaf in side if leaf.end > start), None)


def _is_same(ours: Leaf, theirs: Leaf) -> bool:
    kernel, host = ours.scalar.encoding, theirs.scalar.encoding
    if host not in _WHOLE_NUMBERS:
        return host is kernel or (kernel in _WHOLE_NUMBERS and ours.width == 8)
    if kernel not in _WHOLE_NUMBERS:
        return ours.width <= 16  # ctypes has no such float, so its bits stand in.
    has_sign = ours.width > 8 and not ours.scalar.enumerators
    return not has_sign or {kernel, host} != {Encoding.SIGNED, Encoding.UNSIGNED}


def _difference(ours: Leaf | None, theirs: Leaf | None) -> str:
    def placed(leaf: Leaf | None, side: str) -> str:
        if not leaf:
            return f"the {side} has no more fields"
        where = f"{leaf.start // 8}+{leaf.scalar.size}"
        return f"{field_name(side, leaf.path)} is {leaf.scalar.name} at {where}"

    sides = [placed(theirs, "host"), placed(ours, "kernel")]
    return ", but ".join(sides if theirs else reversed(sides))
