"""A kernel lowered to what packing needs: which value goes where, in which shape.

The library prints a plan and compiles that, and `abidsl bind` writes it out.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ..model.errors import Error
from ..model.formulas import Formula, facts_in, launch_fact
from ..model.launch import GEOMETRY, GroupLimits
from ..model.locations import Piece
from ..model.shapes import Array, Shape
from ..model.sources import Source

ByteOrder = Literal["little", "big"]

PIECE_GRANULE = 4
"""A compiler that splits a value rounds each piece up to this, even past the value's end."""
WORD_SIZES = (1, 2, 4, 8, 16)
"""A slot of unknown type holds an integer only at these sizes."""


@dataclass(frozen=True, slots=True)
class Place:
    """One value, and the writes that put its bytes into the buffer."""

    name: str
    key: str
    """Its name, with `#2` and so on after it if another has the same."""
    kind: str
    shape: Shape
    size: int
    """Of the encoded value, which the pieces are cut from."""
    pieces: tuple[Piece, ...] | None
    """None when it has no slot, so that any value will do."""
    raw_sizes: tuple[int, ...]
    """The lengths at which it takes raw bytes. Empty when only its pieces bound its length."""
    api_size: int | None = None
    """The size that the runtime's API expects from its caller."""
    extension: str | None = None
    """How an integer grows to fill a wider slot: zero or sign."""
    may_point: bool = False
    """Whether a value of unknown type could be a pointer."""
    block_align: int | None = None
    """Of the block of local memory that it stands for."""
    source: Source | None = None
    """None for a value that the caller passes."""
    lane: int = 0
    constant: int = 0
    formula: Formula | None = None
    holds_size: bool = False
    """Whether a local block's slot gets the block's size, and not its offset."""
    least_block_size: int = 0
    """Of a local block that holds one of the kernel's own variables. A smaller one grows to it."""

    @property
    def sources(self) -> set[Source | None]:
        """Its own, and those of the facts that its formula reads."""
        return {self.source, *(launch_fact(fact)[0] for fact in facts_in(self.formula))}

    @property
    def is_split(self) -> bool:
        """Whether the buffer holds only parts of it. Otherwise each piece is a whole copy."""
        return any(piece.size != self.size for piece in self.pieces or ())

    @property
    def is_unsized(self) -> bool:
        """Whether it is an array of run-time length, which ends the buffer."""
        return isinstance(self.shape, Array) and self.shape.count is None


@dataclass(frozen=True, slots=True)
class Plan:
    kernel: str
    size: int
    byte_order: ByteOrder
    explicit: tuple[Place, ...]
    implicit: tuple[Place, ...] = ()
    """The header, then the other implicit arguments, without those past the buffer's end."""
    static_local_size: int | None = 0
    local_start: int = 0
    """What the slot of a local block holds for the first free byte."""
    group: GroupLimits | None = None
    lanes: tuple[tuple[str, ...], ...] = ()
    """Each name under which several supplied values can be given at once, then their names."""
    by_name: bool = False
    """Whether the explicit values can be given as keywords."""

    @property
    def places(self) -> tuple[Place, ...]:
        return self.explicit + self.implicit

    @property
    def reads_sizes(self) -> bool:
        """Whether an implicit value follows from a launch's global and local sizes."""
        return any((source, 0) in GEOMETRY for place in self.implicit for source in place.sources)

    @property
    def places_local_memory(self) -> bool:
        """Whether a value follows from the sizes of local blocks, or of the unsized array."""
        local = {Source.DYNAMIC_LOCAL_SIZE, Source.LOCAL_BLOCKS_SIZE}
        return any(place.block_align or place.sources & local for place in self.places)


def in_order(places: Iterable[Place]) -> list[tuple[Piece, Place]]:
    """Every write, by offset."""
    pairs = [(piece, place) for place in places for piece in place.pieces or ()]
    return sorted(pairs, key=lambda pair: pair[0].offset)


def fault(kernel: str, problem: object, argument: str | None = None, path: str = "") -> Error:
    place = "" if argument is None else f", argument '{argument}'{path}"
    return Error(f"kernel '{kernel}'{place}: {problem}")
