"""Giving a kernel's arguments the names and shapes of a prototype, or refusing to."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from ..model import types
from ..model.arguments import Argument, Kind, changed
from ..model.data_layout import DataLayout
from ..model.errors import Error
from ..model.layout import Layout
from ..model.locations import InBuffer, Piece
from ..model.prototype import Declared, Origin, Prototype
from ..model.shapes import Encoding, Scalar, Shape
from ..packing.leaves import by_offset, leaves
from .slots import fitted, is_open

_Parts = list[tuple[Argument, int | None]]
"""A parameter's slots, each with the offset of the part that it holds."""


def typed_arguments(kernel: Layout, prototype: Prototype) -> tuple[Argument, ...]:
    """All of the kernel's arguments. The implicit ones keep their places among the others."""
    explicit, counts = _explicit(kernel, prototype)
    arguments: list[Argument] = []
    position = slots_left = 0  # The next parameter, and the slots that the last one still covers.
    for slot in kernel.arguments:
        # A parameter stands at its first slot. One without any follows the one before it.
        while not slots_left and position < len(explicit):
            if slot.index is None and counts[position]:
                break
            arguments.append(explicit[position])
            slots_left = counts[position]
            position += 1
        if slot.index is None:
            arguments.append(slot)
        else:
            slots_left -= 1
    return (*arguments, *explicit[position:])


def distinct(names: Sequence[str | None]) -> list[str | None]:
    """The members of a C++ pack share one name, so they are numbered: `args0`, `args1`."""
    uses, seen = Counter(names), Counter[str]()
    found = list(names)
    for position, name in enumerate(names):
        if name and uses[name] > 1:
            while f"{name}{seen[name]}" in uses:
                seen[name] += 1
            found[position] = numbered = f"{name}{seen[name]}"
            uses[numbered] = 1
    return found


def _explicit(kernel: Layout, prototype: Prototype) -> tuple[list[Argument], list[int]]:
    """The parameters as arguments, and how many slots each took."""
    failure = None
    names = distinct([parameter.name for parameter in prototype.parameters])
    for origins in _readings(kernel, prototype):
        parts: list[_Parts] = [[] for _ in names]
        for slot, origin in zip(kernel.explicit, origins, strict=True):
            parts[origin.parameter].append((slot, origin.offset))
        try:
            arguments = [
                _argument(kernel, prototype, index, Declared(name, shape), parts[index])
                for index, (name, (_, shape)) in enumerate(
                    zip(names, prototype.parameters, strict=True)
                )
            ]
        except Error as error:
            failure = failure or error
        else:
            return arguments, list(map(len, parts))
    if failure:
        raise failure
    if len(names) == len(kernel.explicit):
        raise Error("an optimiser changed the parameters, and did not record how")
    noun = "parameter" if len(names) == 1 else "parameters"
    raise Error(f"it has {len(names)} {noun}, and the kernel takes {len(kernel.explicit)}")


def _readings(kernel: Layout, prototype: Prototype) -> Iterator[Sequence[Origin]]:
    """The ways in which the slots may have come from the parameters, the likeliest first."""
    if not prototype.is_altered:
        if len(prototype.parameters) == len(kernel.explicit):
            yield [Origin(index) for index in range(len(kernel.explicit))]
        if prototype.is_laid_out:
            yield from _flattened(prototype.parameters, kernel.explicit)
    if prototype.origins is not None and len(prototype.origins) == len(kernel.explicit):
        yield prototype.origins


def _flattened(parameters: Sequence[Declared], slots: Sequence[Argument]) -> Iterator[list[Origin]]:
    """A front end can leave out an empty struct, and give each scalar of another its own slot."""
    origins: list[Origin] = []
    for index, (_, shape) in enumerate(parameters):
        at = len(origins)
        if is_open(shape) or (next(leaves(shape), None) and _is_whole(shape, slots[at : at + 1])):
            origins.append(Origin(index))
            continue
        scalars = sorted(islice(leaves(shape), len(slots) + 1), key=lambda leaf: leaf.start)
        sizes = [slot.size for slot in slots[at : at + len(scalars)]]
        if [leaf.is_plain and leaf.scalar.size for leaf in scalars] != sizes:
            return
        origins += (Origin(index, leaf.start // 8) for leaf in scalars)
    if len(origins) == len(slots):
        yield origins


def _is_whole(shape: Shape, slots: Sequence[Argument]) -> bool:
    return bool(slots) and (isinstance(shape, Scalar) or slots[0].size == shape.size)


def _argument(
    kernel: Layout, prototype: Prototype, index: int, declared: Declared, parts: _Parts
) -> Argument:
    name, shape = declared.name or f"arg{index}", declared.shape
    try:
        if len(parts) == 1 and parts[0][1] is None:
            slot = parts[0][0]
            # A library's kernels have most scalars in common. A struct takes too long to hash,
            # and equal pointers from debug information can lead to different structs.
            is_shared = isinstance(shape, Scalar) and not prototype.is_laid_out and not slot.shape
            make = _whole if is_shared else _whole.__wrapped__
            return make(slot, index, declared, kernel.data_layout, prototype.is_laid_out)
        if not parts:
            return Argument(name, index, Kind.VALUE, None, 0, shape=shape)
        location = InBuffer(None, tuple(_pieces(kernel, shape, parts)))
    except Error as error:
        raise Error(f"argument '{name}': {error}") from None
    size = shape.size
    return Argument(
        name,
        index,
        Kind.VALUE,
        size=size,
        location=location,
        api_size=size,
        shape=shape,
        is_flattened=True,
    )


@lru_cache(maxsize=8192)
def _whole(
    slot: Argument, index: int, declared: Declared, layout: DataLayout, is_laid_out: bool
) -> Argument:
    name, shape = declared.name or f"arg{index}", fitted(declared.shape, slot, layout, is_laid_out)
    if not declared.name and slot.name != f"arg{slot.index}":
        name = slot.name.removesuffix(".coerce")  # clang's mark on what it converted.
    kind = _kind(slot, declared.shape, shape)
    return changed(slot, name=name, index=index, kind=kind, shape=shape)


def _pieces(kernel: Layout, shape: Shape, parts: _Parts) -> Iterator[Piece]:
    scalars = {leaf.start: leaf.scalar for leaf in by_offset(shape) if leaf.is_plain}
    for slot, start in parts:
        if slot.offset is None or slot.size is None or slot.pieces:
            raise Error("it is split, and the offsets of its parts are not known")
        if start is None or 8 * start not in scalars or scalars[8 * start].size != slot.size:
            raise Error(f"it is split, and slot '{slot.name}' is not one of its members")
        fitted(scalars[8 * start], slot, kernel.data_layout, is_laid_out=True)
        yield Piece(slot.offset, slot.size, start)


def _kind(slot: Argument, declared: Shape, shape: Shape) -> Kind:
    """Some binaries give no kinds. They may still mark a local buffer or a bound handle."""
    encoding = shape.encoding if isinstance(shape, Scalar) else None
    if slot.kind is not Kind.UNKNOWN or slot.pointee_align or slot.bound or not slot.size:
        return slot.kind
    if encoding is Encoding.ADDRESS:
        return Kind.UNKNOWN if is_open(declared) else Kind.BUFFER
    may_point = encoding is Encoding.UNKNOWN or isinstance(slot.type, types.Pointer)
    return Kind.UNKNOWN if may_point else Kind.VALUE
