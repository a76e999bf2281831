"""Where an argument lives."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Piece:
    """A part of an argument that a compiler split or copied."""

    offset: int
    size: int
    source_offset: int
    """Where the part starts in the caller's value."""


@dataclass(frozen=True, slots=True)
class InBuffer:
    offset: int | None
    """From the start of the buffer, header included. With pieces, it may be None."""
    pieces: tuple[Piece, ...] = ()


@dataclass(frozen=True, slots=True)
class Binding:
    """The driver binds it by other means than the buffer."""

    set: int | None = None
    number: int | None = None


Location = InBuffer | Binding | None
"""None is nowhere: the compiler dropped the argument, or has yet to place it."""


def at_offset(offset: int | None) -> Location:
    return None if offset is None else InBuffer(offset)
