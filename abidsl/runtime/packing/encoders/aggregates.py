"""Vectors, arrays, structs and unions. Padding is zero."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter, itemgetter
from typing import Any

from ...model.errors import Unfit, did_you_mean, listed
from ...model.shapes import Array, Member, Shape, Struct, Vector
from ..comparing import compare
from ..host_types import host_shape
from ..host_values import (
    BYTES,
    Reader,
    as_sequence,
    describe,
    is_host_struct,
    is_numpy,
    is_tensor_map,
    tensor_map_bytes,
    typed_bytes,
)
from ..leaves import leaves
from ..members import is_anonymous, is_named, member_names, parts, span, stored_size
from .base import Encoder, byte_order, exact


@dataclass(eq=False, repr=False)
class Items(Encoder):
    """What takes a sequence. Its readers give the items in order, and no operand."""

    shape: Vector | Array | Struct
    encoders: tuple[Encoder, ...]
    """One for each member, or one for all the lanes or elements."""
    is_complex: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self.copiers: dict[type, Reader] = {}  # For each class that is laid out, its bytes.
        self.suitable: set[object] = set()  # The host's types whose members have been compared.

    def encode(self, value: Any) -> bytes:
        if (copied := self.laid_out(value)) is not None:
            return copied
        data, members = bytearray(self.shape.size), list(parts(self.shape))
        encoders = self.encoders if isinstance(self.shape, Struct) else self.encoders * len(members)
        for (step, member), encoder, item in zip(members, encoders, self.items(value), strict=True):
            encoded = member_bytes(step, member, encoder, item)
            room = slice(member.offset, member.offset + len(encoded))
            # Bit fields share bytes, and the columns of a row-major matrix interleave.
            data[room] = merged(data[room], encoded) if any(data[room]) else encoded
        return bytes(data[: self.shape.size])

    def laid_out(self, value: Any) -> bytes | None:
        """A struct of the right size can still have its members in the wrong places."""
        if isinstance(value, BYTES):
            self.copiers[value.__class__] = self.unpacked
            return exact(bytes(value), self.shape.size)
        if not is_host_struct(value) and not is_tensor_map(value):
            return None
        data = exact(typed_bytes(value) or b"", self.shape.size)
        if len(self.suitable) > 256:  # A program may make types without end.
            self.suitable.clear()
            self.copiers.clear()
        kind = value.dtype if is_numpy(value) else type(value)
        if kind not in self.suitable and not is_tensor_map(value):
            host = host_shape(kind, byte_order(self))
            if host.size != len(data):
                host = Array("", len(data), host, len(data) // host.size, host.size)
            compare(leaves(self.shape), leaves(host))
        self.suitable.add(kind)
        if is_numpy(value):
            self.copiers[value.__class__] = self.copied_record
        else:
            self.copiers[value.__class__] = tensor_map_bytes if is_tensor_map(value) else bytes
        return data

    def copied_record(self, value: Any) -> Any:
        """All of NumPy's records have one class."""
        return (
            self.unpacked(value.tobytes()) if value.dtype in self.suitable else self.encode(value)
        )

    def items(self, value: Any) -> Sequence[object]:
        shape = self.shape
        count = len(self.encoders) if isinstance(shape, Struct) else shape.count
        if self.is_complex and (isinstance(value, complex) or type(value).__name__ == "complex64"):
            read = attrgetter("real", "imag") if count == 2 else lambda whole: (whole,)
            return tuple(self.remember(value, read)(value))
        what = {Vector: "lanes", Array: "elements", Struct: "members"}[type(shape)]
        items = as_sequence(value)
        if items is None:
            forms = f"a sequence of {count} {what} or raw bytes"
            forms = f"a dict, {forms}" if is_named(shape) else forms
            raise Unfit(f"takes {forms}, not {describe(value)}")
        if len(items) != count:
            raise Unfit(f"takes {count} {what}, not {len(items)}{padding_hint(shape, len(items))}")
        self.remember(value, self.items if is_numpy(value) else tuple)
        return items


def member_bytes(step: str, member: Member, encoder: Encoder, value: object) -> bytes:
    try:
        if member.width is None:
            return encoder.encode(value)
        bits: int = encoder.operand(value)
        return (bits << member.shift).to_bytes(span(member), "little")
    except Unfit as error:
        error.path = step + error.path
        raise


def merged(one: bytes | bytearray, other: bytes) -> bytes:
    bits = int.from_bytes(one, "little") | int.from_bytes(other, "little")
    return bits.to_bytes(len(other), "little")


def padding_hint(shape: Shape, given: int) -> str:
    """In IR, padding cannot be told from a real array of characters, so it is never left out."""
    members = shape.members if isinstance(shape, Struct) and given < len(shape.members) else ()
    arrays = [
        f"bytes({member.shape.size}) for member {position}"
        for position, member in enumerate(members)
        if isinstance(member.shape, Array) and member.shape.element.name == "i8"
    ]
    return f"; the compiler's padding counts, and may need {listed(arrays, 4)}" if arrays else ""


@dataclass(eq=False, repr=False)
class Named(Items):
    """A struct of the source, which also takes its members by name."""

    shape: Struct

    def items(self, value: Any) -> Sequence[object]:
        given = self.by_name(value)
        if given is None:
            return super().items(value)
        items: list[object] = []
        missing = []
        for _, member in parts(self.shape):
            if is_anonymous(member):
                items.append(share(member, given))
            elif member.name in given or not member.shape.size:
                items.append(given.get(str(member.name), b""))
            else:
                missing.append(str(member.name))
        if missing:
            raise Unfit(f"nothing is given for {listed(missing)}")
        names = [member.name or "" for member in self.shape.members]
        if len(names) < 2 or sorted(names) != sorted(given):
            self.remember(value, self.items)
        elif type(value) is dict:
            count, read = len(names), itemgetter(*names)
            self.remember(value, lambda other: read(other) if len(other) == count else ())
        else:
            self.remember(value, self.items if isinstance(value, Mapping) else attrgetter(*names))
        return items

    def by_name(self, value: Any) -> Mapping[str, object] | None:
        """Of a dict, a dataclass or a named tuple."""
        if isinstance(value, type):
            return None
        if dataclasses.is_dataclass(value):
            value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        elif isinstance(getattr(value, "__match_args__", None), tuple):
            value = {name: getattr(value, name) for name in value.__match_args__}
        if not isinstance(value, Mapping):
            return None
        known = member_names(self.shape)
        for name in value:
            if name not in known:
                hint = did_you_mean(str(name), known) or f"; it has {listed(known)}"
                raise Unfit(f"{self.name or 'it'} has no member {name!r}{hint}")
        return value


def share(member: Member, given: Mapping[str, object]) -> dict[str, object]:
    """The values that belong to an anonymous struct or union."""
    names = member_names(member.shape) if isinstance(member.shape, Struct) else []
    return {name: given[name] for name in names if name in given}


class Union(Named):
    def encode(self, value: Any) -> bytes:
        """`unpack` gives every member, so several are taken as long as they say the same."""
        if (copied := self.laid_out(value)) is not None:
            return copied
        choices, given = listed(member_names(self.shape)), self.by_name(value)
        if given is None:
            raise Unfit(f"a union takes a dict with one of {choices}")
        whole, written = 0, []
        for (step, member), encoder in zip(parts(self.shape), self.encoders, strict=True):
            own = share(member, given) if is_anonymous(member) else given.get(str(member.name))
            if member.name in given or own:
                bits = int.from_bytes(member_bytes(step, member, encoder, own), "little")
                written.append((bits << 8 * member.offset, used_bits_of(member)))
                whole |= bits << 8 * member.offset
        if self.encoders and (not written or any((whole ^ bits) & used for bits, used in written)):
            raise Unfit(f"a union takes one of {choices}")
        return whole.to_bytes(self.shape.size, "little")


def used_bits_of(member: Member) -> int:
    alone = Struct("", member.offset + span(member), (member,))
    mask = 0
    for leaf in leaves(alone):
        mask |= ((1 << leaf.width) - 1) << leaf.start
    return mask


@dataclass(eq=False, repr=False)
class BitVector(Items):
    """A vector whose lanes do not fill whole bytes, so that it is stored as one integer."""

    shape: Vector

    def encode(self, value: Any) -> bytes:
        if (copied := self.laid_out(value)) is not None:
            return copied
        width, whole = self.shape.element.width, 0
        for position, lane in enumerate(self.items(value)):
            field = Member(None, 0, self.shape.element, width)
            bits = member_bytes(f"[{position}]", field, self.encoders[0], lane)
            place = position if byte_order(self) == "little" else self.shape.count - 1 - position
            whole |= int.from_bytes(bits, "little") << place * width
        return self.struct.pack(whole.to_bytes(stored_size(self.shape), byte_order(self)))
