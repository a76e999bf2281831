"""The view behind a header that compiles as C11 and as C++17."""

import keyword
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256

from ..backends.cpp.names import KEYWORDS
from ..runtime import DataLayout, Extension, Kernel, Source
from ..runtime.model.types import (
    Array,
    Integer,
    Pointer,
    Struct,
    Type,
    Vector,
    bf16,
    f16,
    f32,
    f64,
    i1,
)
from ..runtime.packing.slot_encoding import is_address
from ..runtime.packing.slots import Place, in_order, takes_block
from .roles import Roles, roles_of, summary
from .scope import Scope

_WORDS = (1, 2, 4, 8)
# C's own keywords, and what its headers and ours define.
_DEFINED = re.compile(
    r"restrict|typeof_unqual|(u?int\w*|size|ptrdiff|max_align|nullptr)_t|[A-Z0-9_]+_(MAX|MIN|WIDTH)|(?i:abidsl_\w*)"
)


@dataclass(frozen=True)
class Member:
    type: str
    name: str
    extents: str
    offset: int
    size: int
    note: str = ""


@dataclass(frozen=True)
class Definition:
    tag: str
    size: int
    members: Sequence[Member]


@dataclass(frozen=True)
class Assignment:
    member: str
    type: str
    value: str
    limit: str | None = None
    """The macro for the member's largest value, when `value` can exceed it."""


@dataclass(frozen=True)
class Block:
    members: Sequence[str]
    type: str
    parameter: str
    align: int


@dataclass
class KernelView:
    kernel: Kernel
    tag: str
    size_name: str
    align_name: str
    local_start: int
    definitions: list[Definition] = field(default_factory=list)
    """The structs that it is first to need, then its own."""
    set_launch: str | None = None
    from_launch: Sequence[Assignment] = ()
    set_local: str | None = None
    blocks: Sequence[Block] = ()
    dynamic_size: Sequence[Assignment] = ()


def _is_reserved(name: str) -> bool:
    return name in KEYWORDS or keyword.iskeyword(name) or bool(_DEFINED.fullmatch(name))


class Header:
    def __init__(self, kernels: Sequence[Kernel]) -> None:
        self._file = Scope(_is_reserved)
        self._tags: dict[tuple[DataLayout, Struct], str] = {}
        self.needs_unions = False
        tags = self._file.claim_all(f"{kernel.name[:160]}_args" for kernel in kernels)
        self.kernels = [
            self._kernel(roles_of(k), tag) for k, tag in zip(kernels, tags, strict=True)
        ]
        self.byte_orders = sorted({kernel.data_layout.byte_order for kernel in kernels})
        self.needs_geometry = any(view.set_launch for view in self.kernels)
        # Two headers that differ then clash, where one would otherwise be skipped in silence.
        content = repr([(view.tag, view.definitions) for view in self.kernels])
        self.guard = f"ABIDSL_BIND_{sha256(ascii(content).encode()).hexdigest()[:12].upper()}"

    def _kernel(self, roles: Roles, tag: str) -> KernelView:
        claim, layout = self._file.claim, roles.kernel.data_layout
        constants = claim(f"{tag}_size"), claim(f"{tag}_align")
        view = KernelView(roles.kernel, tag, *constants, roles.local_start)
        scope = Scope(_is_reserved, [tag])
        places = (*roles.explicit, *roles.implicit)
        keys = [place.key for place in places]
        names = dict(zip(keys, scope.claim_all(keys), strict=True))

        members = []
        copies: dict[str, list[str]] = {}
        for piece, place in in_order(places):
            name, note = names[place.key], summary(place)
            if piece is not place.pieces[0] and not place.is_split:
                name, note = scope.claim(name), "a second copy, to set as well"
            elif place.is_split:
                name = scope.claim(f"{name}_from_{piece.source_offset}")
                note = f"the value's bytes from {piece.source_offset}"
            member = self._slot(view, layout, place, f"{tag}_{name}")
            if place.type in (f16, bf16):
                note = f"the bits of a {note}"
            copies.setdefault(place.key, []).append(name)
            if place.is_split or member.size > piece.size:
                member = _bytes(piece.size)
            members.append(replace(member, name=name, offset=piece.offset, note=note))
        if roles.size:
            view.definitions.append(
                Definition(tag, roles.size, _padded(members, roles.size, scope))
            )

        def assign(place: Place, value: str, checked: bool = True) -> Assignment:
            limit = f"UINT{8 * place.size}_MAX" if checked and place.size < 8 else None
            return Assignment(names[place.key], _unsigned(place.size).type, value, limit)

        view.from_launch = [assign(place, _geometry(place)) for place in roles.geometry] + [
            assign(place, f"{place.argument.constant % (1 << 8 * place.size)}u", checked=False)
            for place in roles.constant
        ]
        view.dynamic_size = [assign(place, "") for place in roles.dynamic_size]
        parameters = Scope(_is_reserved, ["dynamic_local_bytes"])
        view.blocks = [
            Block(
                copies.get(place.key, ()),
                _unsigned(place.size).type,
                parameters.claim(f"{names[place.key]}_bytes"),
                place.argument.pointee_align or 1,
            )
            for place in roles.blocks
        ]
        if view.from_launch:
            view.set_launch = claim(f"{tag}_set_launch")
        if roles.size and (view.blocks or view.dynamic_size):
            view.set_local = claim(f"{tag}_set_local")
        return view

    def _slot(self, view: KernelView, layout: DataLayout, place: Place, tag: str) -> Member:
        type, size = place.type, place.size
        if place.is_split:
            return _bytes(size)
        if is_address(place) or takes_block(place.argument):
            return _unsigned(size)
        if place.extension and not (type == i1 and size == 1):
            return _signed(size) if place.extension is Extension.SIGN else _unsigned(size)
        if type:
            return self._member(view, layout, type, tag)
        if size not in (4, 8):
            return _unsigned(size)
        self.needs_unions = True
        return Member(f"union abidsl_any{8 * size}", "", "", 0, size)

    def _member(self, view: KernelView, layout: DataLayout, type: Type, tag: str) -> Member:
        """Its size may fall short of the type's, by the type's padding."""
        size = layout.store_size(type)
        if isinstance(type, Struct):
            tag = self._struct(view, layout, type, tag)
            return Member(f"struct {tag}", "", "", 0, layout.size(type))
        if isinstance(type, Array):
            stride = layout.size(type.element)
            element = self._member(view, layout, type.element, tag)
            if element.size != stride:
                element = self._widened(view, layout, type.element, stride)
            return replace(element, extents=f"[{type.count}]{element.extents}", size=size)
        if isinstance(type, Vector) and layout.bits(type.element) in (8, 16, 32, 64):
            lane = self._member(view, layout, type.element, tag)
            return replace(lane, extents=f"[{type.count}]", size=size)
        if type in (f32, f64, i1):
            return Member("bool" if type == i1 else str(type), "", "", 0, size)
        if isinstance(type, Integer) and type.bits == 8 * size:
            return _signed(size)
        return _unsigned(size) if size in _WORDS or isinstance(type, Pointer) else _bytes(size)

    def _widened(self, view: KernelView, layout: DataLayout, type: Type, size: int) -> Member:
        """An array element with its padding: a 3-vector gets a fourth lane."""
        if isinstance(type, Vector) and layout.bits(type.element) in (8, 16, 32, 64):
            lanes = size // layout.store_size(type.element)
            return self._member(view, layout, Vector(type.element, lanes), "")
        return _bytes(size)

    def _struct(self, view: KernelView, layout: DataLayout, type: Struct, wanted: str) -> str:
        if (layout, type) not in self._tags:
            tag = self._tags[layout, type] = self._file.claim(wanted)
            members = [
                replace(
                    self._member(view, layout, member, f"{tag}_m{index}"),
                    name=f"m{index}",
                    offset=offset,
                    note="" if isinstance(member, Struct | Array) else str(member),
                )
                for index, (member, offset) in enumerate(
                    zip(type.members, layout.offsets(type), strict=True)
                )
                if layout.size(member)
            ]
            size = layout.size(type)
            view.definitions.append(
                Definition(tag, size, _padded(members, size, Scope(_is_reserved)))
            )
        return self._tags[layout, type]


def _geometry(place: Place) -> str:
    if place.source is Source.DIMENSIONS:
        return "launch.dimensions"
    return f"launch.{place.source}[{place.argument.lane}]"


def _padded(members: Iterable[Member], size: int, scope: Scope) -> list[Member]:
    padded, end = [], 0
    for member in (*members, Member("", "", "", size, 0)):
        if member.offset > end:
            name = scope.claim(f"padding_{end}")
            padded.append(replace(_bytes(member.offset - end), name=name, offset=end))
        padded.append(member)
        end = member.offset + member.size
    return padded[:-1]


def _bytes(size: int) -> Member:
    return Member("uint8_t", "", f"[{size}]", 0, size)


def _unsigned(size: int) -> Member:
    return Member(f"uint{8 * size}_t", "", "", 0, size) if size in _WORDS else _bytes(size)


def _signed(size: int) -> Member:
    return Member(f"int{8 * size}_t", "", "", 0, size) if size in _WORDS else _bytes(size)
