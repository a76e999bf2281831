"""Where a module's initialised variables, as a spec lays them out, differ from a compiler's."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import replace

from ..formats.variables import Symbol
from ..llvm_text.constants import Constant
from ..runtime.model.relocations import Relocation
from .differences import Comparison, Difference

_ROW = 16
"""Bytes shown of a variable that differs."""


def compare_constant(
    ours: Constant, symbols: Mapping[str, Symbol], numbered: Container[str], into: Comparison
) -> None:
    """`numbered` has the functions whose address the output may hold as a number of its own."""
    theirs = symbols.get(ours.name)
    if theirs is None:
        into.unknown["constant"] += 1
        return
    into.compared["constant"] += 1
    if ours.size != len(theirs.bytes):
        into.differences.append(Difference(ours.name, None, "size", ours.size, len(theirs.bytes)))
    ours = _with_their_numbers(ours, theirs, numbered, into)
    into.differences += _bytes(ours, theirs)
    into.differences += _relocations(ours, theirs, symbols)


def _with_their_numbers(
    ours: Constant, theirs: Symbol, numbered: Container[str], into: Comparison
) -> Constant:
    relocated = {relocation.offset for relocation in theirs.relocations}
    data, kept = bytearray(ours.data), []
    for relocation in ours.relocations:
        span = slice(relocation.offset, relocation.offset + relocation.size)
        is_number = relocation.offset not in relocated and any(theirs.bytes[span])
        if is_number and relocation.symbol in numbered:
            data[span] = theirs.bytes[span].ljust(relocation.size, b"\0")
            into.unknown["function address"] += 1
        else:
            kept.append(relocation)
    return replace(ours, data=bytes(data), relocations=tuple(kept))


def _bytes(ours: Constant, theirs: Symbol) -> Iterator[Difference]:
    """Only the first row that differs."""
    size = min(ours.size, len(theirs.bytes))
    for start in range(0, size, _ROW) if ours.data != theirs.bytes else ():
        end = min(start + _ROW, size)
        rows = ours.data[start:end].hex(" ", -4), theirs.bytes[start:end].hex(" ", -4)
        if rows[0] != rows[1]:
            yield Difference(ours.name, None, f"bytes from {start}", *rows)
            return


def _relocations(
    ours: Constant, theirs: Symbol, symbols: Mapping[str, Symbol]
) -> Iterator[Difference]:
    """Only the first that differs."""
    expected = {r.offset: replace(r, address_space=0) for r in ours.relocations}
    found = {relocation.offset: relocation for relocation in theirs.relocations}
    for offset in sorted(expected.keys() | found.keys()):
        mine, other = expected.get(offset), found.get(offset)
        if not (mine and other and _agree(mine, other, symbols)):
            yield Difference(ours.name, None, f"address at {offset}", _text(mine), _text(other))
            return


def _agree(ours: Relocation, theirs: Relocation, symbols: Mapping[str, Symbol]) -> bool:
    if theirs.symbol == ours.symbol:
        return ours == theirs
    # The output may have renamed the symbol, or kept only a neighbour's or its section's name.
    is_named = ours.symbol in symbols and not theirs.inferred
    return not is_named and (ours.size, ours.first_byte) == (theirs.size, theirs.first_byte)


def _text(relocation: Relocation | None) -> str:
    if relocation is None:
        return "absent"
    return f"{relocation.size} bytes of {relocation.symbol}{relocation.addend:+}"
