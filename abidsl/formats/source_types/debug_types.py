"""The types of debug information as shapes. DWARF and LLVM's metadata describe the same tree."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from ...runtime import Error
from ...runtime.model.prototype import Declared, Prototype
from ...runtime.model.shapes import Array, Encoding, Link, Member, Scalar, Shape, Struct, Vector
from ...runtime.model.types import MAX_MEMBERS
from ...runtime.packing.leaves import INTEGERS
from ...runtime.source_types.c_types import complex_of, number, read_type
from ...runtime.source_types.hosts import Host
from ...runtime.source_types.matching import distinct
from ...runtime.source_types.pointees import is_same_throughout
from .library_types import library_type

MAX_DEPTH = 64
"""Of structs, arrays and typedefs inside one another."""
_LONGEST_NAME = 1024

_ALIASES = {"typedef": "", "template_alias": "", "restrict_type": "", "atomic_type": ""}
_ALIASES |= {"const_type": "const", "volatile_type": "volatile", "immutable_type": ""}
_POINTERS = {"pointer_type": "*", "reference_type": "&", "rvalue_reference_type": "&&"}
RECORDS = ("structure_type", "class_type", "union_type")
_ENCODINGS = {
    **dict.fromkeys(("signed", "signed_char"), Encoding.SIGNED),
    **dict.fromkeys(("unsigned", "unsigned_char", "UTF"), Encoding.UNSIGNED),
    "boolean": Encoding.BOOL,
    "address": Encoding.ADDRESS,
}
_FLOATS = {2: Encoding.HALF, 4: Encoding.FLOAT, 8: Encoding.DOUBLE}
_RUST_SHARED = re.compile(r"\*const |&(?!mut )")
"""rustc has no const types, and says it in the pointer's name."""
_COMPLEX = re.compile(r"[\w:]*complex<[\w:]+>")
_COMPLEX_MEMBERS = ("_M_value", "__re_", "real_", "data")
_BIT_INT = re.compile(r"_(?:Bit|Ext)Int(?:\((\d{1,7})\))?")


class Entry(NamedTuple):
    """A node of the tree. Tags and encodings are DWARF's, without their prefixes."""

    tag: str
    name: str = ""
    size: int | None = None
    """In bits, like `offset`. A member has one only if it is a bit field."""
    type: Hashable = None
    """The key of the entry that it refers to. None is `void`."""
    children: Sequence[Hashable] = ()
    offset: int | None = None
    """Of a member or a base. None if it is computed at run time."""
    value: int | None = None
    """An enumerator's, or the length of a dimension."""
    encoding: str = ""
    is_vector: bool = False
    is_big_endian: bool = False
    """Against its target's order, as gcc's `scalar_storage_order` asks."""
    is_scoped: bool = False
    """An `enum class`."""
    is_declaration: bool = False
    """A struct without its members, or a static member."""


class Undescribed(Error):
    """The debug information does not say what a struct holds. The message is its name."""


@dataclass
class _Extent:
    """How deep a type is, and how many members it has when it is written out."""

    depth: int = 0
    members: int = 1


class DebugTypes:
    """Each type of a module is converted once."""

    def __init__(self, entry: Callable[[Hashable], Entry], pointer_size: int) -> None:
        self._entry = entry
        self._pointer_size = pointer_size
        self._made: dict[Hashable, tuple[Shape, _Extent]] = {}
        self._failed: dict[Hashable, Error] = {}
        self._open: list[_Extent] = []
        """Of the types that are being converted, the innermost last."""
        self._targets: dict[Hashable, Shape] = {}
        """The structs, arrays and enums behind pointers."""
        self._wanted: list[tuple[Hashable, Scalar]] = []

    def prototype(self, parameters: Sequence[tuple[str | None, Hashable]]) -> Prototype:
        declared, warnings = [], []
        for name, key in parameters:
            try:
                shape = self.shape(key)
            except Undescribed as missing:
                shape = Scalar(self._name(key), 0, Encoding.BYTES)
                warnings.append(
                    f"'{shape.name}' stays bytes, since the debug information does not lay out"
                    f" '{missing}'; with clang, -fstandalone-debug may help"
                )
            declared.append(Declared(name or None, shape))
        return Prototype(
            "its debug information", declared, is_laid_out=True, warnings=tuple(warnings)
        )

    def of_variable(self, keys: Sequence[Hashable]) -> Shape | None:
        """A linker can keep several descriptions of it. None if none of them lays it out."""
        shapes = []
        for key in keys:
            with suppress(Undescribed):
                shapes.append(self.shape(key))
        if not all(is_same_throughout(shape, shapes[0]) for shape in shapes):
            raise Error("its debug information describes different variables of this name")
        return shapes[0] if shapes else None

    def shape(self, key: Hashable) -> Shape:
        """With all that its pointers lead to."""
        shape = self._shape(key)
        self._link_targets()
        return shape

    def _shape(self, key: Hashable) -> Shape:
        if key in self._failed:
            raise self._failed[key].with_traceback(None)
        if key not in self._made and len(self._open) < MAX_DEPTH:
            extent = _Extent()
            self._open.append(extent)
            try:
                self._made[key] = self._convert(key), extent
                extent.depth += 1
            except Error as error:
                if isinstance(error, Undescribed) or len(self._open) == 1:
                    self._failed[key] = error
                raise
            finally:
                self._open.pop()
        if key not in self._made or self._made[key][1].depth > MAX_DEPTH:
            raise Error(f"a type is nested deeper than the limit of {MAX_DEPTH}")
        shape, extent = self._made[key]
        if extent.members > MAX_MEMBERS:
            raise Error(f"a type has more members than the limit of {MAX_MEMBERS}")
        if self._open:
            holder = self._open[-1]
            holder.depth = max(holder.depth, extent.depth)
            holder.members += extent.members
        return shape

    def _convert(self, key: Hashable) -> Shape:
        entry, name = self._entry(key), self._name(key)
        size = (entry.size or 0) // 8
        if entry.tag in _ALIASES:
            shape = self._shape(entry.type)
            return replace(shape, name=name) if entry.tag == "typedef" else shape
        if entry.tag in _POINTERS:
            return Scalar(
                name,
                size or self._pointer_size,
                Encoding.ADDRESS,
                pointee=self._pointee(entry.type),
                is_const=self._is_const(entry.type) or bool(_RUST_SHARED.match(entry.name)),
            )
        if entry.name in ("decltype(nullptr)", "std::nullptr_t"):
            return Scalar(name, size or self._pointer_size, Encoding.ADDRESS)
        if entry.is_big_endian:
            raise Error(f"a member of type '{name}' is stored big-endian, which is not read")
        if _is_misdescribed(entry):
            raise Undescribed("long double")
        if entry.tag == "base_type":
            return _base(entry)
        if entry.tag == "enumeration_type":
            return self._enumeration(entry, name)
        if entry.tag == "array_type":
            return self._array(entry, name)
        if entry.tag == "ptr_to_member_type" and not size:
            # The Itanium C++ ABI: an offset, or a function's address and an adjustment.
            words = 2 if self._entry(entry.type).tag == "subroutine_type" else 1
            return Scalar(name, words * self._pointer_size, Encoding.BYTES)
        if entry.tag in RECORDS and not entry.is_declaration:
            return _known(entry) or _as_complex(self._record(entry, name))
        if entry.is_declaration or not size:
            raise Undescribed(name)
        return Scalar(name, size, Encoding.BYTES)

    def _pointee(self, key: Hashable) -> Shape | None:
        """A struct is only linked to, since it could point to itself."""
        name = self._name(key).removeprefix("const ")
        key = self.unaliased(key)
        if key is None or (entry := self._entry(key)).tag == "unspecified_type":
            return None
        if _is_misdescribed(entry):
            return Scalar("long double", 0, Encoding.BYTES)
        if entry.tag in _POINTERS or entry.tag == "base_type" or entry.is_vector:
            return replace(self._shape(key), name=name)
        if known := _known(entry):
            return known
        stub = Scalar(name, (entry.size or 0) // 8, Encoding.BYTES)
        # nvcc gives a struct that is only declared a size of 0.
        if entry.is_declaration or (not entry.size and entry.tag != "array_type"):
            return stub
        self._wanted.append((key, stub))
        return replace(stub, link=Link(self._targets, key))

    def _link_targets(self) -> None:
        """One after another, so that a long chain of pointers does not count as nesting."""
        while self._wanted:
            key, stub = self._wanted.pop()
            if key not in self._targets:
                try:
                    shape = self._shape(key)
                except Error:
                    shape = stub  # It stays bytes, as it is without debug information.
                is_unnamed = not self._entry(key).name
                self._targets[key] = replace(shape, name=stub.name) if is_unnamed else shape

    def unaliased(self, key: Hashable) -> Hashable:
        """The type behind any typedefs and qualifiers."""
        for _ in range(MAX_DEPTH):
            if key is None or (entry := self._entry(key)).tag not in _ALIASES:
                return key
            key = entry.type
        raise Error(f"a type is nested deeper than the limit of {MAX_DEPTH}")

    def _is_const(self, key: Hashable) -> bool:
        """An array is const if its elements are."""
        for _ in range(MAX_DEPTH):
            if key is None or (entry := self._entry(key)).tag not in (*_ALIASES, "array_type"):
                break
            if entry.tag in ("const_type", "immutable_type"):
                return True
            key = entry.type
        return False

    def _name(self, key: Hashable) -> str:
        before = after = ""
        for _ in range(MAX_DEPTH):
            entry = Entry("", "void") if key is None else self._entry(key)
            if entry.name or entry.tag not in (*_ALIASES, *_POINTERS, "array_type"):
                break
            if entry.tag in _POINTERS:
                before, after = "", f" {_POINTERS[entry.tag]}{after.removeprefix(' ')}"
            elif entry.tag == "array_type":
                after += "".join(f"[{count or ''}]" for count in self._dimensions(entry))
            elif _ALIASES[entry.tag] and _ALIASES[entry.tag] not in before:
                before += f"{_ALIASES[entry.tag]} "
            key = entry.type
        unnamed = "function" if entry.tag == "subroutine_type" else "(unnamed)"
        return f"{before}{entry.name or unnamed}{after}"[:_LONGEST_NAME]

    def _children(self, entry: Entry, *tags: str) -> list[Entry]:
        return [child for child in map(self._entry, entry.children) if child.tag in tags]

    def _dimensions(self, entry: Entry) -> list[int]:
        dimensions = self._children(entry, "subrange_type")
        if len(dimensions) > MAX_DEPTH:
            raise Error(f"an array has more dimensions than the limit of {MAX_DEPTH}")
        return [max(dimension.value or 0, 0) for dimension in dimensions]

    def _array(self, entry: Entry, name: str) -> Shape:
        shape, counts = self._shape(entry.type), self._dimensions(entry)
        self._open[-1].depth += len(counts)
        if entry.is_vector and isinstance(shape, Scalar) and len(counts) == 1:
            size = (entry.size or 0) // 8 or shape.size * counts[0]
            if not 0 < shape.size * counts[0] <= size or shape.encoding is Encoding.BOOL:
                return Scalar(name, size, Encoding.BYTES)
            return Vector(name, size, shape, counts[0])
        element, suffix = shape.name, ""
        for count in reversed(counts):
            suffix = f"[{count}]{suffix}"
            shape = Array(element + suffix, count * shape.size, shape, count, shape.size)
        return shape

    def _enumeration(self, entry: Entry, name: str) -> Scalar:
        values = [(child.name, child.value or 0) for child in self._children(entry, "enumerator")]
        base = None if entry.type is None else self._shape(entry.type)
        if isinstance(base, Scalar) and base.encoding in (*INTEGERS, Encoding.BOOL):
            size, encoding = (entry.size or 0) // 8 or base.size, base.encoding
        else:
            # nvcc gives no underlying type, and writes every value as 64 signed bits.
            size = (entry.size or 0) // 8
            is_signed = size < 8 and any(value < 0 for _, value in values)
            encoding = Encoding.SIGNED if is_signed else Encoding.SIGNLESS
        if not 0 < size <= 16:
            raise Undescribed(name)
        # A value may be stored with either sign.
        bias = 1 << 8 * size - 1 if encoding is Encoding.SIGNED else 0
        wrapped = tuple((word, (value + bias) % (1 << 8 * size) - bias) for word, value in values)
        self._open[-1].members += len(values)
        return Scalar(name, size, encoding, enumerators=wrapped)

    def _record(self, entry: Entry, name: str) -> Shape:
        size, is_union = (entry.size or 0) // 8, entry.tag == "union_type"
        if self._children(entry, "variant_part"):
            return Scalar(name, size, Encoding.BYTES)  # A Rust enum that holds values.
        parts = [
            part
            for c in self._children(entry, "member", "inheritance")
            for part in self._parts(c, name)
        ]
        # A base's member is hidden by a namesake, and then C++ too needs the base's name.
        uses = Counter(word for _, member in parts for word in _names(member))
        names = [
            "::".join(filter(None, (base, member.name)))
            if base and any(uses[word] > 1 for word in _names(member))
            else member.name
            for base, member in parts
        ]
        named = zip(parts, distinct(names), strict=True)
        struct = Struct(name, size, tuple(replace(m, name=n) for (_, m), n in named), is_union)
        _check_members(struct)
        return struct

    def _parts(self, child: Entry, holder: str) -> Iterator[tuple[str, Member]]:
        """Each member, with the base that it comes from."""
        if child.is_declaration or (child.size is not None and not (child.name and child.size)):
            return  # A static member, or a bit field that only pads.
        if child.offset is None:
            raise Undescribed(holder)
        shape, (offset, shift) = self._shape(child.type), divmod(child.offset, 8)
        if child.tag == "inheritance" and isinstance(shape, Struct):
            for member in shape.members:
                yield shape.name, replace(member, offset=offset + member.offset)
        elif child.size is not None and isinstance(shape, Scalar):
            yield "", Member(child.name, offset, shape, min(child.size, shape.width), shift)
        elif shift or child.size is not None:
            raise Error(f"member '{child.name}' of '{holder}' is no bit field, yet lies in bits")
        elif child.name or isinstance(shape, Struct):  # To nvcc, `char : 8` is no bit field.
            yield "", Member(child.name or None, offset, shape)


def _is_misdescribed(entry: Entry) -> bool:
    """nvcc compiles a `long double` to 8 bytes, but describes it and its holders as the host's."""
    return entry.tag == "base_type" and entry.name == "double" and entry.size == 128


def _known(entry: Entry) -> Shape | None:
    """A library's type, if it has the size that the compiler gave it with either kind of `long`."""
    for long_size in (8, 4):
        known = library_type(entry.name, Host(long_size))
        if known and 8 * known.size == entry.size:
            return known
    return None


def _as_complex(shape: Shape) -> Shape:
    """The libraries' complex numbers each hide their parts under other names."""
    if not isinstance(shape, Struct) or not shape.members:
        return shape
    known = read_type(shape.name, 0) if _COMPLEX.fullmatch(shape.name) else None
    is_private = shape.members[0].name in _COMPLEX_MEMBERS
    return known if known and known.size == shape.size and is_private else shape


def _base(entry: Entry) -> Shape:
    name, size = entry.name, -(-(entry.size or 0) // 8)
    if not size:
        return Struct(name, 0, ())  # Rust's `()`.
    if entry.encoding == "complex_float" and size // 2 in _FLOATS:
        part = _FLOATS[size // 2]
        return complex_of(name, Scalar(part.value, size // 2, part))
    if entry.encoding == "float":
        known = number(name)
        encoding = known.encoding if known and known.size == size else _FLOATS.get(size)
        return Scalar(name, size, encoding or Encoding.BYTES)
    encoding = _ENCODINGS.get(entry.encoding, Encoding.BYTES) if size <= 16 else Encoding.BYTES
    if found := _BIT_INT.search(name):
        if not 0 < int(found[1] or 0) <= 8 * size:
            return Scalar(name, size, Encoding.BYTES)  # Older compilers leave the width out.
        size = 1 << (size - 1).bit_length()
        return Scalar(name, size, encoding, int(found[1]) if int(found[1]) < 8 * size else None)
    return Scalar(name, size, encoding)


def _names(member: Member) -> Iterator[str]:
    if member.name:
        yield member.name
    elif isinstance(member.shape, Struct):
        for inner in member.shape.members:
            yield from _names(inner)


def _check_members(struct: Struct) -> None:
    """A struct member can lend its padding to the next, so only the others must lie apart."""
    spans = []
    for member in struct.members:
        start = 8 * member.offset + member.shift
        end = start + (member.width or 8 * member.shape.size)
        if start < 0 or end > 8 * struct.size:
            raise Error(f"member '{member.name}' lies outside '{struct.name}'")
        if end > start and not isinstance(member.shape, Struct) and not struct.is_union:
            spans.append((start, end, member.name or ""))
    for (_, end, name), (start, _, following) in pairwise(sorted(spans)):
        if start < end:
            raise Error(f"members '{name}' and '{following}' of '{struct.name}' overlap")
