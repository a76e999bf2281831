"""The parts of a kernel's buffer that hold something, checked once for pack, unpack and bind."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from ..model.arguments import Argument, Extension, Kind
from ..model.errors import Error
from ..model.layout import Layout
from ..model.locations import Piece
from ..model.sources import Source
from ..model.types import Array, Integer, Opaque, Pointer, Struct, Type, Vector

MAX_BUFFER_BYTES = 1 << 20
MAX_VALUES = 1 << 20
"""Of one kernel: every argument, member, element and lane."""

_TYPED_KINDS = (Kind.VALUE, Kind.UNKNOWN, Kind.IMPLICIT)
PIECE_GRANULE = 4
"""A compiler that splits a value rounds each piece up to this, even past the value's end."""
WORD_SIZES = (1, 2, 4, 8, 16)
"""A slot of unknown type holds an integer only at these sizes."""


@dataclass(frozen=True, slots=True)
class Place:
    """An argument, and where its bytes go."""

    key: str
    """Its name, with `#2` and so on after it if another has the same."""
    argument: Argument
    type: Type | None
    """None when nothing but the size is known."""
    size: int
    """Of the value that the pieces are cut from."""
    pieces: tuple[Piece, ...]

    @property
    def source(self) -> Source | None:
        """None for an argument that the caller passes."""
        if self.argument.index is not None:
            return None
        return self.argument.source or Source.SUPPLIED

    @property
    def api_size(self) -> int:
        """Of the caller's value, which a slot or its pieces may round up."""
        return self.argument.api_size or self.size

    @property
    def is_open_ended(self) -> bool:
        """Whether only its pieces tell its size, so that the value may be longer."""
        return bool(self.argument.pieces) and not self.argument.api_size

    @property
    def is_split(self) -> bool:
        """Whether the buffer holds only parts of it. Otherwise each piece is a whole copy."""
        return any(piece.size != self.size for piece in self.pieces)

    @property
    def extension(self) -> Extension | None:
        """How an integer grows to fill this slot, if it does."""
        if not isinstance(self.type, Integer) or self.type.bits >= 8 * self.size:
            return None
        extension = self.argument.extension
        return Extension.ZERO if extension and self.type.bits == 1 else extension


@dataclass(frozen=True, slots=True)
class Buffer:
    size: int
    explicit: tuple[Place, ...]
    implicit: tuple[Place, ...]
    """The header, then the other implicit arguments, without those past the buffer's end."""


def takes_block(argument: Argument) -> bool:
    """A binary that gives no kinds may still give a local block's alignment."""
    is_local = argument.kind is Kind.UNKNOWN and argument.pointee_align is not None
    return is_local or argument.kind is Kind.LOCAL_BUFFER


def local_start(kernel: Layout) -> int:
    """The offset from which a launch's local blocks are placed."""
    first = kernel.first_local_offset
    return (kernel.static_local_size or 0) if first is None else first


def fault(kernel: Layout, problem: str, argument: Argument | None = None, path: str = "") -> Error:
    place = f", argument '{argument.name}'{path}" if argument else ""
    return Error(f"kernel '{kernel.name}'{place}: {problem}")


def buffer_of(kernel: Layout) -> Buffer:
    size = kernel.size
    if size is None:
        raise fault(kernel, "its offsets are left to whoever compiles it; load the compiled binary")
    if size > MAX_BUFFER_BYTES:
        raise fault(kernel, f"its buffer is larger than the limit of {MAX_BUFFER_BYTES >> 20} MiB")
    passed = kernel.explicit
    arguments = [*passed, *kernel.header, *(a for a in kernel.arguments if a.index is None)]
    if sum(_values(argument.type) for argument in arguments) > MAX_VALUES:
        raise fault(kernel, f"its arguments hold more than the limit of {MAX_VALUES} values")
    keys = _unique(argument.name for argument in arguments)
    places = [_place(kernel, *pair) for pair in zip(keys, arguments, strict=True)]

    def inside(place: Place) -> bool:
        return all(0 <= piece.offset <= size - piece.size for piece in place.pieces)

    explicit = tuple(places[: len(passed)])
    implicit = tuple(place for place in places[len(passed) :] if place.pieces and inside(place))
    for place in explicit:
        if not inside(place):
            raise fault(kernel, f"it lies outside the buffer's {size} bytes", place.argument)
    end, before = 0, ""
    for piece, place in in_order((*explicit, *implicit)):
        if piece.offset < end:
            raise fault(kernel, f"it overlaps '{before}'", place.argument)
        end, before = piece.offset + piece.size, place.argument.name
    return Buffer(size, explicit, implicit)


def in_order(places: Iterable[Place]) -> list[tuple[Piece, Place]]:
    pairs = [(piece, place) for place in places for piece in place.pieces]
    return sorted(pairs, key=lambda pair: pair[0].offset)


def has_guessed_arguments(kernel: Layout) -> bool:
    return kernel.assumed_version and any(argument.index is None for argument in kernel.arguments)


def require_known_version(kernel: Layout) -> None:
    if has_guessed_arguments(kernel):
        raise fault(
            kernel,
            "its implicit arguments depend on a version that the input does not state; "
            "name the target",
        )


def _place(kernel: Layout, key: str, argument: Argument) -> Place:
    type = None if isinstance(argument.type, Opaque) else argument.type
    if argument.pieces:
        pieces = tuple(piece for piece in argument.pieces if piece.size)
        size = max((piece.source_offset + piece.size for piece in pieces), default=0)
        size = max(size, kernel.data_layout.size(type) if type else argument.api_size or 0)
    elif argument.size == 0:
        pieces, size = (), 0
    elif argument.offset is None or argument.size is None:
        raise fault(kernel, "its offset is left to whoever compiles the kernel", argument)
    else:
        pieces, size = (Piece(argument.offset, argument.size, 0),), argument.size
    if pieces and max(size, kernel.data_layout.size(type) if type else 0) > MAX_BUFFER_BYTES:
        raise fault(
            kernel, f"it is larger than the limit of {MAX_BUFFER_BYTES >> 20} MiB", argument
        )
    bits = type.bits if isinstance(type, Integer) else None
    if argument.kind is Kind.UNKNOWN and bits == kernel.data_layout.pointer(0).bits:
        type = Pointer()  # It may be one, and a pointer takes integers too.
    elif argument.kind not in _TYPED_KINDS and not (bits and bits < 8 * size):
        type = None  # An address, a handle or an offset, which fills its slot.
    return Place(key, argument, type, size, pieces)


def _unique(names: Iterable[str]) -> list[str]:
    uses: dict[str, int] = {}
    keys = []
    for name in names:
        key = name
        while key in uses:
            uses[name] += 1
            key = f"{name}#{uses[name]}"
        uses[key] = 1
        keys.append(key)
    return keys


@lru_cache(maxsize=1024)
def _values(type: Type | None) -> int:
    if isinstance(type, Struct):
        return 1 + sum(map(_values, type.members))
    return 1 + type.count * _values(type.element) if isinstance(type, Array | Vector) else 1
