"""The types of kernel parameters, as LLVM has them. `str(type)` is LLVM's spelling."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from .errors import Error

MAX_DEPTH = 128
MAX_MEMBERS = 250_000
"""Members of one type, a nested struct counted each time that it appears, an array once."""


@dataclass(frozen=True, slots=True)
class Integer:
    bits: int

    def __post_init__(self) -> None:
        _check_number("an integer's width", self.bits, 1)

    def __str__(self) -> str:
        return f"i{self.bits}"


@dataclass(frozen=True, slots=True)
class Float:
    name: str
    bits: int

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class Pointer:
    address_space: int = 0

    def __post_init__(self) -> None:
        _check_number("an address space", self.address_space, 0)

    def __str__(self) -> str:
        return f"ptr addrspace({self.address_space:d})" if self.address_space else "ptr"


@dataclass(frozen=True, slots=True)
class Opaque:
    """A type with no layout of its own, such as a target extension type."""

    spelling: str

    def __str__(self) -> str:
        return self.spelling


@dataclass(frozen=True, slots=True)
class Vector:
    element: Integer | Float | Pointer
    count: int

    def __post_init__(self) -> None:
        if not isinstance(self.element, Integer | Float | Pointer):
            raise Error(f"a vector holds integers, floats or pointers, not {self.element}")
        _check_number("a vector's length", self.count, 1)

    def __str__(self) -> str:
        return f"<{self.count} x {self.element}>"


@dataclass(frozen=True, slots=True)
class _Nested:
    """Totals over the members, kept so that limits and hashing cost one step per type."""

    _depth: int = field(init=False, repr=False, compare=False)
    _members: int = field(init=False, repr=False, compare=False)
    _hash: int = field(init=False, repr=False, compare=False)

    def _measure(self, members: tuple[Type, ...], detail: int) -> None:
        for member in members:
            if not isinstance(member, Type):
                raise Error(f"{member!r} is not a type")
        nested = [member for member in members if isinstance(member, _Nested)]
        depth = 1 + max((member._depth for member in nested), default=0)
        total = len(members) + sum(member._members for member in nested)
        if depth > MAX_DEPTH:
            raise Error(f"a type is nested deeper than the limit of {MAX_DEPTH}")
        if total > MAX_MEMBERS:
            raise Error(f"a type has more members than the limit of {MAX_MEMBERS}")
        object.__setattr__(self, "_depth", depth)
        object.__setattr__(self, "_members", total)
        object.__setattr__(self, "_hash", hash((members, detail)))


@dataclass(frozen=True, slots=True)
class Array(_Nested):
    element: Type
    count: int

    def __post_init__(self) -> None:
        _check_number("an array's length", self.count, 0)
        self._measure((self.element,), self.count)

    def __hash__(self) -> int:
        return self._hash

    def __str__(self) -> str:
        return f"[{self.count} x {self.element}]"


@dataclass(frozen=True, slots=True)
class Matrix(Array):
    """An array of column vectors. Only a block layout tells it from any other such array."""

    row_major: bool = False

    def __hash__(self) -> int:
        return self._hash


@dataclass(frozen=True, slots=True)
class Struct(_Nested):
    members: tuple[Type, ...]
    packed: bool = False

    def __post_init__(self) -> None:
        self._measure(self.members, self.packed)

    def __hash__(self) -> int:
        return self._hash

    def __str__(self) -> str:
        body = "{ " + ", ".join(map(str, self.members)) + " }" if self.members else "{}"
        return f"<{body}>" if self.packed else body


Type = Integer | Float | Pointer | Opaque | Vector | Array | Struct


def _check_number(what: str, value: object, least: int) -> None:
    if not isinstance(value, int) or value < least:
        raise Error(f"{what} must be an integer of at least {least}, not {value!r}")


def integer(bits: int) -> Integer:
    return Integer(bits)


def pointer(address_space: int = 0) -> Pointer:
    return Pointer(address_space)


def vector(element: Integer | Float | Pointer, count: int) -> Vector:
    return Vector(element, count)


def array(element: Type, count: int) -> Array:
    return Array(element, count)


def matrix(element: Integer | Float, columns: int, rows: int, row_major: bool = False) -> Matrix:
    _check_number("a matrix's number of columns", columns, 1)
    return Matrix(Vector(element, rows), columns, row_major)


def structure(members: Iterable[Type], packed: bool = False) -> Struct:
    return Struct(tuple(members), packed)


def opaque(spelling: str) -> Opaque:
    return Opaque(spelling)


i1 = Integer(1)
i8 = Integer(8)
i16 = Integer(16)
i32 = Integer(32)
i64 = Integer(64)
i128 = Integer(128)
f16 = Float("half", 16)
bf16 = Float("bfloat", 16)
f32 = Float("float", 32)
f64 = Float("double", 64)
f128 = Float("fp128", 128)

FLOATS = {
    kind.name: kind
    for kind in (f16, bf16, f32, f64, f128, Float("x86_fp80", 80), Float("ppc_fp128", 128))
}
