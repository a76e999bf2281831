"""Laid-out values: trees of members with offsets, sizes and encodings.

A data layout, a block rule, debug information or a declaration can each make a shape. Whatever
reads one does not know which did.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class Encoding(StrEnum):
    SIGNED = "signed"
    UNSIGNED = "unsigned"
    SIGNLESS = "signless"
    """An integer of LLVM IR. It takes both ranges, and reads back as unsigned."""
    BOOL = "bool"
    HALF = "half"
    BFLOAT = "bfloat"
    FLOAT = "float"
    DOUBLE = "double"
    FP128 = "fp128"
    FLOAT8_E4M3FN = "float8_e4m3fn"
    """The 8-bit floats go by their names in ml_dtypes and PyTorch."""
    FLOAT8_E5M2 = "float8_e5m2"
    FLOAT8_E4M3FNUZ = "float8_e4m3fnuz"
    FLOAT8_E5M2FNUZ = "float8_e5m2fnuz"
    FLOAT8_E8M0FNU = "float8_e8m0fnu"
    ADDRESS = "address"
    """A pointer, a handle or an offset."""
    BYTES = "bytes"
    """A value whose inside is not known, such as a struct that only has a name."""
    UNKNOWN = "unknown"
    """Only the size is known. It may be a number, an address or a struct."""


@dataclass(frozen=True, slots=True, eq=False)
class Link:
    """Where a type behind a pointer is defined. It may point to itself, so no tree can hold it."""

    table: Mapping[Hashable, "Shape"]
    key: Hashable


@dataclass(frozen=True, slots=True)
class Scalar:
    name: str
    """Of the type, for people: `i32`, `unsigned char`, `const float *`."""
    size: int
    encoding: Encoding
    bits: int | None = None
    """The width, where it is less than `size` holds. The value comes first, then padding."""
    enumerators: tuple[tuple[str, int], ...] = ()
    pointee: "Shape | None" = None
    """What an address points to, if that is known. A struct appears as BYTES with its name.

    An integer has size 0 if its width depends on a host that the file does not name, as `long`.
    """
    is_const: bool | None = None
    """Whether an address points to what the kernel may not write. None if the file does not say."""
    link: Link | None = field(default=None, compare=False, repr=False)
    """Of a pointee that is BYTES, if its members are known. Equal shapes can differ behind it."""
    multiple_of: int | None = None
    """What the compiler assumed an integer or an address to be divisible by."""
    reach: int | None = None
    """The most bytes that the kernel can address from this pointer."""
    stride: int | None = None
    """From what an address points to, to the next of its kind. Only a shader states it."""

    @property
    def width(self) -> int:
        return self.bits or 8 * self.size


@dataclass(frozen=True, slots=True)
class Vector:
    """Its lanes lie `element.width` bits apart. Any bytes after them are padding."""

    name: str
    size: int
    element: Scalar
    count: int


@dataclass(frozen=True, slots=True)
class Array:
    name: str
    size: int
    element: "Shape"
    count: int | None
    """None when the length is chosen at run time. Then `size` is 0."""
    stride: int
    """It can be less than the element's size: the columns of a row-major matrix interleave."""
    is_matrix: bool = False


@dataclass(frozen=True, slots=True)
class Member:
    name: str | None
    """None in a struct from IR, and for an anonymous struct or union inside a named one."""
    offset: int
    shape: "Shape"
    width: int | None = None
    """Of a bit field, whose lowest bit is bit `shift` (0 to 7) of the byte at `offset`."""
    shift: int = 0


@dataclass(frozen=True, slots=True)
class Struct:
    """A base class's members stand among its own."""

    name: str
    size: int
    members: tuple[Member, ...]
    is_union: bool = False


Shape = Scalar | Vector | Array | Struct


def target_of(pointer: Shape | None) -> Shape | None:
    """What it points to, with a struct's members. A type is one object, so `id` finds cycles."""
    pointee = pointer.pointee if isinstance(pointer, Scalar) else None
    if isinstance(pointee, Scalar) and pointee.link:
        return pointee.link.table[pointee.link.key]
    return pointee
