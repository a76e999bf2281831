"""A header's structs as the records and enums of a spec."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..formats.source_types.debug_types import RECORDS, Entry
from ..formats.source_types.headers import Header
from ..runtime import Error
from ..runtime.model.shapes import Encoding, Scalar, Shape, Vector
from ..runtime.packing.leaves import leaves
from .header_names import Scope, affixes, member_scope

_SIZES = (1, 2, 4, 8)
_TYPES = {Encoding.SIGNED: "i", Encoding.UNSIGNED: "u", Encoding.SIGNLESS: "u"}
_TYPES |= {Encoding.FLOAT: "f", Encoding.DOUBLE: "f", Encoding.ADDRESS: "u"}

_Value = tuple[str, str]
"""A struct's name, and a path in it such as `.spans[0]`."""


@dataclass
class ImportedEnum:
    name: str
    type: str
    is_scoped: bool
    values: tuple[tuple[str, int], ...]
    """By their names in the header."""


@dataclass
class ImportedField:
    name: str
    keys: dict[str, Any]
    """As the spec has them."""
    held: "ImportedRecord | int"
    """The record that it holds, or the size of its scalars."""

    @property
    def offset(self) -> int:
        return int(self.keys["offset"])

    @property
    def align(self) -> int:
        return self.held if isinstance(self.held, int) else self.held.align


@dataclass
class ImportedRecord:
    name: str
    size: int
    is_union: bool
    value: _Value | None
    """One of this type. An anonymous member has none."""
    align: int = 1
    fields: list[ImportedField] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """Members that take no room, such as an array of open length."""

    @property
    def is_packed(self) -> bool:
        return any(each.offset % each.align or each.align > self.align for each in self.fields)


class Imported:
    def __init__(self, header: Header, structs: Mapping[str, str]) -> None:
        """`structs` has a type's name for each record that is asked for."""
        self._entry, self._types = header.dwarf.entry, header.dwarf.types
        self._names = Scope(*structs)
        self.affixes = affixes(*next(iter(structs.items())))
        """The other types lose what the first record's name lost, so that one style fits all."""
        self._asked = {self._types.unaliased(header.keys[s]): name for name, s in structs.items()}
        self._records: dict[Hashable, ImportedRecord] = {}
        self._enums: dict[Hashable, ImportedEnum] = {}
        if len(self._asked) < len(structs):
            raise Error("two records are given the same struct")
        for name, struct in structs.items():
            header.shape(struct)  # It refuses what is no struct, or is nested too deeply.
            self._record(header.keys[struct], name, (struct, ""))
        self.records, self.enums = list(self._records.values()), list(self._enums.values())
        """Each record follows those that it holds."""
        probed = [(record, record.value) for record in self.records if record.value]
        alignments = header.alignments([value for _, value in probed])
        for (record, _), align in zip(probed, alignments, strict=True):
            record.align = align
        for record in (record for record in self.records if not record.value):
            record.align = _natural_alignment(record)

    def _record(
        self, key: Hashable, fallback: str, value: _Value, holder_scope: Scope | None = None
    ) -> ImportedRecord:
        """An anonymous member has its holder's `value`, and shares its holder's names."""
        bare = self._types.unaliased(key)
        if bare not in self._records:
            source_name, entry = self._source_name(key), self._entry(bare)
            record = ImportedRecord(
                self._asked.get(bare) or self._type_name(source_name, fallback),
                (entry.size or 0) // 8,
                entry.tag == "union_type",
                None if holder_scope else value,
            )
            scope = holder_scope or member_scope()
            for member, bit in self._members(entry, 0):
                if next(leaves(self._types.shape(member.type)), None):
                    record.fields.append(self._field(record, member, bit, value, scope))
                elif member.name:
                    record.left_out.append(member.name)
            if not record.fields:  # A spec has no empty record.
                keys = {"offset": 0, "type": "u8", "length": record.size}
                record.fields.append(ImportedField("reserved", keys, 1))
            self._records[bare] = record
        return self._records[bare]

    def _members(self, entry: Entry, start: int) -> Iterator[tuple[Entry, int]]:
        """With their first bits, and with those of its base classes."""
        children = [self._entry(child) for child in entry.children]
        own = {child.name for child in children if child.tag == "member" and child.name}
        for child in children:
            bit = start + (child.offset or 0)
            if child.tag == "inheritance":
                base = self._entry(self._types.unaliased(child.type))
                for member, at in self._members(base, bit):
                    name = f"{base.name}::{member.name}" if member.name in own else member.name
                    yield member._replace(name=name), at
            elif child.tag == "member" and not child.is_declaration:
                only_pads = child.size is not None and not child.name
                if not only_pads:
                    yield child, bit

    def _field(
        self, record: ImportedRecord, member: Entry, bit: int, value: _Value, scope: Scope
    ) -> ImportedField:
        key, extents, is_volatile = self._element(member.type)
        entry, shape = self._entry(self._types.unaliased(key)), self._types.shape(key)
        kind = "union" if entry.tag == "union_type" else "struct"
        name = scope.claim(member.name or f"{kind}_at_{bit // 8}")
        keys: dict[str, Any] = {"offset": bit // 8}
        held: ImportedRecord | int
        if entry.tag in RECORDS and not member.name:
            held = self._record(key, f"{record.name}_{name}", value, scope)
            keys |= {"record": held.name, "anonymous": True}
        elif entry.tag in RECORDS:
            inner = value[0], f"{value[1]}.{member.name}{'[0]' * len(extents)}"
            held = self._record(key, f"{record.name}_{name}", inner)
            keys["record"] = held.name
        else:
            keys["type"], held, count = _scalar_type(shape, entry)
            extents += [count] if count > 1 else []
            keys |= self._meaning(key, shape, f"{record.name}_{name}")
            if member.size is not None:
                keys |= _bit_field(f"{record.name}.{name}", bit, member.size, held)
        if len(extents) == 1:
            keys["length"] = extents[0]
        elif extents:
            keys["extents"] = extents
        if is_volatile:
            keys["volatile"] = True
        if member.name and name != member.name:
            is_identifier = member.name.isascii() and member.name.isidentifier()
            keys["spelling" if is_identifier else "doc"] = member.name
        return ImportedField(name, keys, held)

    def _element(self, key: Hashable) -> tuple[Hashable, list[int], bool]:
        """A type without its dimensions, those dimensions, and whether it is volatile."""
        extents, is_volatile = list[int](), False
        while True:
            bare, step = self._types.unaliased(key), key
            while step != bare:
                is_volatile |= self._entry(step).tag == "volatile_type"
                step = self._entry(step).type
            entry = self._entry(bare)
            if entry.tag != "array_type" or entry.is_vector:
                return key, extents, is_volatile
            extents += (self._entry(child).value or 0 for child in entry.children)
            key = entry.type

    def _meaning(self, key: Hashable, shape: Shape, fallback: str) -> dict[str, Any]:
        if not isinstance(shape, Scalar) or shape.size not in _SIZES:
            return {}
        if shape.encoding is Encoding.ADDRESS:
            return {"pointer": "const" if shape.is_const else "mutable"}
        if not shape.enumerators:
            return {}
        bare = self._types.unaliased(key)
        if bare not in self._enums:
            self._enums[bare] = ImportedEnum(
                self._type_name(self._source_name(key), fallback),
                f"{_TYPES.get(shape.encoding, 'u')}{8 * shape.size}",
                self._entry(bare).is_scoped,
                shape.enumerators,
            )
        return {"enum": self._enums[bare].name}

    def _source_name(self, key: Hashable) -> str:
        """Of the typedef that is nearest to its definition, or else its tag."""
        name, bare = "", self._types.unaliased(key)
        while key != bare:
            name, key = self._entry(key).name or name, self._entry(key).type
        return name or self._entry(bare).name

    def _type_name(self, source_name: str, fallback: str) -> str:
        prefix, suffix = self.affixes
        short = source_name.removeprefix(prefix).removesuffix(suffix)
        return self._names.claim(short or source_name or fallback)


def _scalar_type(shape: Shape, entry: Entry) -> tuple[str, int, int]:
    """A spec's type, its size, and how many of it the shape takes. What a spec lacks is bytes."""
    if isinstance(shape, Vector):
        type, size, count = _scalar_type(shape.element, entry)
        return type, size, count * shape.count
    if not isinstance(shape, Scalar) or shape.size not in _SIZES or shape.bits:
        return "u8", 1, shape.size
    if entry.tag == "base_type" and entry.name == "char":
        return "char", 1, 1
    if shape.encoding is Encoding.BOOL and not shape.enumerators and shape.size == 1:
        return "bool", 1, 1
    return f"{_TYPES.get(shape.encoding, 'u')}{8 * shape.size}", shape.size, 1


def _bit_field(place: str, bit: int, width: int, size: int) -> dict[str, Any]:
    """In the aligned unit of its type. A packed struct can leave it in none."""
    width = min(width, 8 * size)
    for offset in (bit // (8 * size) * size, bit // 8):
        shift = bit - 8 * offset
        if shift + width <= 8 * size:
            return {"offset": offset, **({"shift": shift} if shift else {}), "width": width}
    raise Error(
        f"the bit field {place} spans more bytes than its type has, which a spec cannot say"
    )


def _natural_alignment(record: ImportedRecord) -> int:
    align = max((each.align for each in record.fields), default=1)
    while record.size % align or any(
        each.offset % min(each.align, align) for each in record.fields
    ):
        align //= 2
    return align
