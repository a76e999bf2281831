"""The arguments of two builds of one kernel. What only one side knows is no change."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from math import inf

from ...runtime import Argument, Kernel, Kind, Source
from ...runtime.model import types
from ...runtime.model.shapes import Scalar
from ...runtime.source_types.slots import HANDLES
from .changes import Change, Code, Finding, Impact, was
from .members import is_complete, member_changes
from .pointees import Pointees
from .values import type_change

_FACTS = {
    "address_space": Code.ADDRESS_SPACE_CHANGED,
    "image": Code.KIND_CHANGED,
    "access": Code.KIND_CHANGED,
    "tensor_map": Code.KIND_CHANGED,
    "api_size": Code.ARGUMENT_RESIZED,
    "extension": Code.ARGUMENT_RETYPED,
}


def compare_arguments(
    old: Kernel, new: Kernel, with_implicit: bool, pointees: Pointees
) -> Iterator[Change]:
    renames = {}
    for before, after in _pairs(old, new):
        if before and after:
            renames[before.name] = after.name
            name = _shown_name(before, after, new)
            found = list(_pair(before, old, after, new))
            if before.shape and after.shape:
                found += pointees.changes(before.shape, after.shape)
            yield from (Change(code, name, text) for code, text in found)
        elif before:
            yield Change(Code.ARGUMENT_REMOVED, before.name, f"it was {_where(before)}")
        elif after:
            yield Change(Code.ARGUMENT_ADDED, after.name, f"it is new, {_where(after)}")
    if with_implicit and _is_placed(old) == _is_placed(new):
        yield from _implicit(old.header, new.header, {})
        appended = ([a for a in side.arguments if a.index is None] for side in (old, new))
        yield from _implicit(next(appended), next(appended), renames)


def sizes_only(old: Kernel, new: Kernel) -> list[str]:
    """The arguments that could hold something else of the same size, without a change showing."""
    return [
        _shown_name(before, after, new)
        for before, after in _pairs(old, new)
        if before and after and after.size != 0 and (_is_untyped(before) or _is_untyped(after))
        if not (is_complete(before.shape) and is_complete(after.shape))
    ]


def nameless_members(old: Kernel, new: Kernel) -> Iterator[str]:
    """The structs that are compared by their types in IR alone."""
    for before, after in _pairs(old, new):
        if not (before and after) or (is_complete(before.shape) and is_complete(after.shape)):
            continue
        if all(isinstance(a.type, types.Struct) and a.type.members[1:] for a in (before, after)):
            yield _shown_name(before, after, new)


def blind_pointers(old: Kernel, new: Kernel, pointees: Pointees) -> Iterator[str]:
    """The arguments that lead to a struct whose members are not compared."""
    for before, after in _pairs(old, new):
        if not (before and after and before.shape and after.shape):
            continue
        if pointees.is_blind(before.shape, after.shape):
            yield _shown_name(before, after, new)


def _shown_name(before: Argument, after: Argument, new: Kernel) -> str:
    """The new build's name for it, unless that build only numbers it."""
    return after.name if _is_named(after, new) else before.name


def _is_untyped(argument: Argument) -> bool:
    return argument.kind is Kind.UNKNOWN or (argument.kind is Kind.VALUE and not argument.type)


def _is_placed(kernel: Kernel) -> bool:
    return kernel.size is not None


def _is_numbered(argument: Argument, kernel: Kernel) -> bool:
    """As back ends name parameters in assembly, which shows an image as a plain pointer too."""
    return argument.name == f"{kernel.name}_param_{argument.index}"


def _is_named(argument: Argument, kernel: Kernel) -> bool:
    return argument.name != f"arg{argument.index}" and not _is_numbered(argument, kernel)


def _pairs(old: Kernel, new: Kernel) -> Iterator[tuple[Argument | None, Argument | None]]:
    """By name first, so that two of one type that swap places are seen to move."""
    left = {argument.index: argument for argument in new.explicit}
    indices = {a.name: a.index for a in reversed(new.explicit) if _is_named(a, new)}
    by_name = {
        argument.index: left.pop(indices.pop(argument.name))
        for argument in old.explicit
        if _is_named(argument, old) and argument.name in indices
    }
    by_end = {} if by_name else {a.index: left.pop(b.index) for a, b in _shifted(old, new)}
    for argument in old.explicit:
        index = argument.index
        yield argument, by_name.get(index) or by_end.get(index) or left.pop(index, None)
    yield from ((None, argument) for argument in left.values())


def _shifted(old: Kernel, new: Kernel) -> Iterator[tuple[Argument, Argument]]:
    """The last arguments, if they only moved because one was added or removed before them."""
    before, after = old.explicit, new.explicit
    if len(before) == len(after):
        return
    in_place = sum(1 for _ in takewhile(_are_alike, zip(before, after, strict=False)))
    ends = zip(reversed(before[in_place:]), reversed(after[in_place:]), strict=False)
    yield from takewhile(_are_alike, ends)


def _are_alike(pair: tuple[Argument, Argument]) -> bool:
    a, b = pair
    return (a.size, a.kind, a.type, a.shape) == (b.size, b.kind, b.type, b.shape)


def _pair(a: Argument, old: Kernel, b: Argument, new: Kernel) -> Iterator[Finding]:
    if a.name != b.name and _is_named(a, old) and _is_named(b, new):
        yield Code.RENAMED, f"it was named {a.name}"
    if a.index != b.index:
        yield Code.ARGUMENT_MOVED, was(_where(a), _where(b), subject="it")
    if _is_placed(old) == _is_placed(new):
        yield from _slot(a, b, _is_placed(old))
    elif a.kind is b.kind is Kind.VALUE:
        # The consumer pads and splits slots as it likes, but a value keeps its size.
        yield from _known(Code.ARGUMENT_RESIZED, a.api_size or a.size, b.api_size or b.size, "size")

    a, b = _believed(a, old, b), _believed(b, new, a)
    if a.kind is not b.kind and Kind.UNKNOWN not in (a.kind, b.kind):
        yield Code.KIND_CHANGED, was(a.kind, b.kind, subject="its kind")
        return
    if a.rule and b.rule and a.source is not b.source:  # Only a spec says what such a slot holds.
        held = ("size" if each.source is Source.BLOCK_SIZE else "offset" for each in (a, b))
        yield Code.KIND_CHANGED, "its slot held its block's {}, now its {}".format(*held)
    for fact, code in _FACTS.items():
        yield from _known(code, getattr(a, fact), getattr(b, fact), fact.replace("_", " "))
    if isinstance(a.shape, Scalar) and isinstance(b.shape, Scalar):
        yield from _assumptions(a.shape, b.shape)
    members = member_changes(a.shape, b.shape) if a.shape and b.shape else []
    yield from members
    is_explained = any(code.impact is Impact.BINARY for code, _ in members)
    if a.type and b.type and _has_own_type(a, b) and not is_explained:
        found = type_change(a.type, old.data_layout, b.type, new.data_layout)
        if found and (found[0] is not Code.ARGUMENT_REGROUPED or (a.rule and b.rule)):
            yield found


def _assumptions(old: Scalar, new: Scalar) -> Iterator[Finding]:
    """What the compiler took for granted about the value."""
    multiples = old.multiple_of or 1, new.multiple_of or 1
    if multiples[0] != multiples[1]:
        code = Code.LIMIT_TIGHTENED if multiples[0] % multiples[1] else Code.LIMIT_LOOSENED
        yield code, was(*multiples, subject="what it must be a multiple of")
    if old.reach != new.reach:
        shrank = (new.reach or inf) < (old.reach or inf)
        code = Code.LIMIT_TIGHTENED if shrank else Code.LIMIT_LOOSENED
        yield code, was(old.reach, new.reach, subject="the limit on the bytes behind it")


def _believed(argument: Argument, kernel: Kernel, other: Argument) -> Argument:
    """Without what a binary only seems to say. An argument from IR has the rule that placed it."""
    if argument.rule:
        return argument
    if argument.kind is Kind.BUFFER and other.kind in HANDLES and _is_numbered(argument, kernel):
        return replace(argument, kind=Kind.UNKNOWN)
    may_be_pointer = argument.kind is Kind.UNKNOWN and isinstance(other.type, types.Pointer)
    if isinstance(argument.type, types.Integer) and (may_be_pointer or other.type == types.i1):
        return replace(argument, type=None)
    return argument


def _has_own_type(a: Argument, b: Argument) -> bool:
    """Compilers spell one handle in many ways, and a buffer's address space says all."""
    return not (a.kind in HANDLES or b.kind in HANDLES or (a.address_space and b.address_space))


def _slot(a: Argument, b: Argument, is_placed: bool) -> Iterator[Finding]:
    stays = (a.offset, a.pieces) == (b.offset, b.pieces) or not (a.size or b.size)
    if not stays and a.index == b.index:
        yield Code.ARGUMENT_MOVED, was(_slots(a), _slots(b), subject="it")
    yield from _known(Code.ARGUMENT_RESIZED, a.size, b.size, "size")
    if stays:
        code = Code.ALIGNMENT_STILL_MET if is_placed else Code.ALIGNMENT_CHANGED
        yield from _known(code, a.align, b.align, "alignment")
    yield from _block_alignment(a, b)


def _known(code: Code, old: object, new: object, subject: str) -> Iterator[Finding]:
    if old != new and old is not None and new is not None:
        yield code, was(old, new, subject=f"its {subject}")


def _slots(argument: Argument) -> str:
    pieces = (f"{p.offset}+{p.size} (from {p.source_offset})" for p in argument.pieces)
    if argument.pieces:
        return "in pieces at " + ", ".join(pieces)
    return "without a slot" if argument.offset is None else f"at {argument.offset}"


def _where(argument: Argument) -> str:
    has_slot = argument.offset is not None or argument.pieces
    return f"argument {argument.index}" + (f" {_slots(argument)}" if has_slot else "")


def _implicit(
    old: Sequence[Argument], new: Sequence[Argument], renames: Mapping[str, str]
) -> Iterator[Change]:
    left = {argument.name: argument for argument in new}
    for before in old:
        name = next((n for n in _later_names(before.name, renames) if n in left), before.name)
        if not (after := left.pop(name, None)):
            yield Change(Code.IMPLICIT_REMOVED, before.name, f"it was {_filling(before)}")
        elif _filling(before) != _filling(after):
            yield Change(
                Code.IMPLICIT_CHANGED, name, was(_filling(before), _filling(after), subject="it")
            )
        else:
            yield from (Change(code, name, text) for code, text in _block(before, after))
    for name, after in left.items():
        yield Change(Code.IMPLICIT_ADDED, name, f"it is new: {_filling(after)}")


def _block(old: Argument, new: Argument) -> Iterator[Finding]:
    """The memory that a launcher allots for a local variable whose address it passes."""
    grew = (new.pointee_size or 0) > (old.pointee_size or 0)
    code = Code.IMPLICIT_CHANGED if grew else Code.RESOURCES_CHANGED
    yield from _known(code, old.pointee_size, new.pointee_size, "block's size")
    yield from _block_alignment(old, new)


def _block_alignment(old: Argument, new: Argument) -> Iterator[Finding]:
    raised = (new.pointee_align or 0) > (old.pointee_align or 0)
    code = Code.POINTEE_ALIGNMENT_RAISED if raised else Code.ALIGNMENT_STILL_MET
    return _known(code, old.pointee_align, new.pointee_align, "block's alignment")


def _later_names(name: str, renames: Mapping[str, str]) -> Iterator[str]:
    """One that describes a declared argument starts with that argument's name."""
    for end in (n for n, letter in enumerate(name[:256]) if letter == "_"):
        if name[:end] in renames:
            yield renames[name[:end]] + name[end:]


def _filling(argument: Argument) -> str:
    at = "" if argument.offset is None else f" at {argument.offset}"
    if argument.formula:
        return f"{argument.size} bytes{at} ({argument.formula})"
    source = argument.constant if argument.source is Source.CONSTANT else argument.source
    lane = f"[{argument.lane}]" if argument.lane and source is not Source.SUPPLIED else ""
    return f"{argument.size} bytes{at} ({source}{lane})"
