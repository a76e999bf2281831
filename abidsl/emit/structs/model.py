"""What each language's struct printer reads. Every name in it is a final identifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..scope import Scope

WORD_SIZES = (1, 2, 4, 8)


@dataclass(frozen=True)
class Enumeration:
    tag: str
    type: str
    values: Sequence[tuple[str, int]]
    doc: str = ""
    is_flags: bool = False
    is_scoped: bool = False

    @property
    def size(self) -> int:
        return int(self.type[1:]) // 8


class Mask(NamedTuple):
    """The two constants for a run of bits in a field that stays one integer."""

    shift_name: str
    mask_name: str
    shift: int
    width: int
    doc: str

    @property
    def mask(self) -> int:
        return ((1 << self.width) - 1) << self.shift


@dataclass(frozen=True)
class Field:
    type: "str | Definition"
    """u8 to u64, i8 to i64, f32, f64, bool, char, or any32 and any64 for a slot of unknown type."""
    size: int
    extents: tuple[int, ...] = ()
    name: str = ""
    offset: int = 0
    note: str = ""
    """The source's type, or the like."""
    doc: str = ""
    is_anonymous: bool = False
    """Whether the source reaches its members without naming it."""
    is_padding: bool = False
    is_implied: bool = False
    """Whether it is padding that C is to make by itself, from the alignment of what follows."""
    align: int | None = None
    """What C must be told for that."""
    is_volatile: bool = False
    pointer: str | None = None
    """`mutable` or `const`, where C has a pointer in place of the integer."""
    enumeration: Enumeration | None = None
    overhang: int = 0
    """Bytes of its type past `size`: the padding of its last element, where other members lie."""
    constant: int = 0
    masks: Sequence[Mask] = ()
    slices: "Sequence[Slice]" = ()
    """The bit fields that C declares in place of these bytes."""


class Slice(NamedTuple):
    """A bit field of C. Without a name, it is padding."""

    field: Field
    width: int


@dataclass(frozen=True)
class Bits:
    """A bit field, which lies in a field of bytes."""

    value: Field
    storage: str
    shift: int
    width: int

    @property
    def is_signed(self) -> bool:
        return str(self.value.type).startswith("i")


@dataclass(frozen=True, eq=False)
class Definition:
    tag: str
    size: int
    fields: Sequence[Field]
    bits: Sequence[Bits] = ()
    is_union: bool = False
    is_packed: bool = True
    align: int | None = None
    """None where nothing states it."""
    doc: str = ""

    @cached_property
    def has_overlaps(self) -> bool:
        """Whether a member overhangs another, here or in a struct that it holds."""
        held = (field.type for field in self.fields)
        return any(field.overhang for field in self.fields) or any(
            each.has_overlaps for each in held if isinstance(each, Definition)
        )


class Printed(NamedTuple):
    text: str
    includes: Sequence[str] = ()
    """The lines that it needs at the top of its file."""


def byte_array(size: int) -> Field:
    return Field("u8", size, (size,))


def word(sign: str, size: int) -> Field:
    return Field(f"{sign}{8 * size}", size) if size in WORD_SIZES else byte_array(size)


def padding(start: int, end: int, scope: Scope) -> Field:
    size, name = end - start, scope.claim(f"padding_{start}")
    return Field("u8", size, (size,), name, start, is_padding=True)
