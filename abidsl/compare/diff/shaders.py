"""The arguments of two builds of a shader. The host finds each by its place, not its position."""

from collections.abc import Iterator
from dataclasses import replace

from ...runtime import Argument, Kernel
from ...runtime.model.shapes import Array, Scalar, Shape, Struct
from ...runtime.packing.unsized import with_length
from .changes import Change, Code, Finding, Impact, was
from .members import member_changes
from .pointees import Pointees

_BEHIND_AN_ADDRESS = "physical_storage_buffer"
_UNBOUND = {
    _BEHIND_AN_ADDRESS: "behind an address",
    "shader_record_buffer": "in the shader record",
    "uniform": "in the resource heap",
    "storage_buffer": "in the resource heap",
}
"""By address space."""


def compare_shaders(old: Kernel, new: Kernel, pointees: Pointees) -> list[Change]:
    """A block behind an address is an argument, and a change to it is told only once."""
    changes = list(_arguments(old, new))
    addressed = {a.name for a in new.arguments if a.address_space == _BEHIND_AN_ADDRESS}
    if any(c.place in addressed and c.code.impact is Impact.BINARY for c in changes):
        return changes
    for before, after in _pairs(old, new):
        if before and after and before.shape and after.shape:
            found = pointees.changes(before.shape, after.shape)
            changes += [
                Change(code, after.name, text)
                for code, text in found
                if code.impact is Impact.BINARY
            ]
    return changes


def _arguments(old: Kernel, new: Kernel) -> Iterator[Change]:
    if old.stage and new.stage and old.stage != new.stage:
        yield Change(Code.KIND_CHANGED, "", was(old.stage, new.stage, subject="its stage"))
    for before, after in _pairs(old, new):
        if before and after:
            yield from (Change(code, after.name, text) for code, text in _pair(before, after))
        elif before:
            yield Change(Code.ARGUMENT_REMOVED, before.name, f"it was {_where(before)}")
        elif after:
            is_optional = after.is_used is False or after.constant_id is not None
            code = Code.RESOURCES_CHANGED if is_optional else Code.ARGUMENT_ADDED
            yield Change(code, after.name, f"it is new, {_where(after)}")


def _pairs(old: Kernel, new: Kernel) -> Iterator[tuple[Argument | None, Argument | None]]:
    """By name first, so that two bindings that swap places are seen to move."""
    left = {argument.name: argument for argument in new.arguments}
    by_name = {a.name: left.pop(a.name) for a in old.arguments if a.name in left}
    by_place: dict[str, list[Argument]] = {}
    for argument in reversed(left.values()):
        by_place.setdefault(_where(argument), []).append(argument)
    for before in old.arguments:
        after = by_name.get(before.name)
        if not after and by_place.get(_where(before)):
            after = by_place[_where(before)].pop()
        if after:
            left.pop(after.name, None)
        yield before, after
    yield from ((None, argument) for argument in left.values())


def _where(argument: Argument) -> str:
    if argument.constant_id is not None:
        return f"at constant_id {argument.constant_id}"
    if argument.binding is not None:
        return f"at set {argument.set}, binding {argument.binding}"
    if argument.offset is not None:
        return "in the push constants"
    return _UNBOUND.get(argument.address_space or "", "without a binding")


def _pair(a: Argument, b: Argument) -> Iterator[Finding]:
    if a.name != b.name:
        yield Code.RENAMED, f"it was named {a.name}"
    if _where(a) != _where(b):
        yield Code.ARGUMENT_MOVED, was(_where(a), _where(b), subject="it")
    if a.rule != b.rule:
        yield Code.KIND_CHANGED, was(a.rule, b.rule, subject="it")
        return
    if a.is_used is False and b.is_used:
        yield Code.ARGUMENT_ADDED, "it was unused, and now the host must supply it"
    for code, subject, old, new in (
        (Code.KIND_CHANGED, "its access", a.access, b.access),
        (Code.KIND_CHANGED, "its format", a.image_format, b.image_format),
        (Code.ARGUMENT_RESIZED, "its number of descriptors", _count(a), _count(b)),
        (Code.ARGUMENT_MOVED, "its attachment's index", a.input_attachment, b.input_attachment),
        (Code.RESOURCES_CHANGED, "its default", a.default, b.default),
    ):
        if old != new:
            yield code, was(old, new, subject=subject)
    if a.shape is None or b.shape is None:
        if a.shape or b.shape:
            yield Code.ARGUMENT_RETYPED, "its layout is known in only one of the builds"
        return
    # Such a block's size shows only in the stride of the address that leads to it.
    if a.size != b.size and a.address_space != _BEHIND_AN_ADDRESS:
        yield Code.ARGUMENT_RESIZED, was(a.size, b.size, subject="its size")
    is_block = isinstance(a.shape, Struct) and isinstance(b.shape, Struct)
    if a.shape.name != b.shape.name:
        code = Code.RENAMED if is_block else Code.ARGUMENT_RETYPED
        yield code, was(a.shape.name, b.shape.name, subject="its type")
    if is_block:
        yield from member_changes(_with_two_elements(a.shape), _with_two_elements(b.shape))
        yield from _strides(a.shape, b.shape, "")


def _strides(old: Shape | None, new: Shape | None, path: str) -> Iterator[Finding]:
    """Of the addresses in a block, which a shader steps by to reach the next target."""
    if isinstance(old, Struct) and isinstance(new, Struct):
        after = {member.offset: member for member in new.members}
        for member in old.members:
            if member.offset in after:
                inner = f"{path}.{member.name}".removeprefix(".")
                yield from _strides(member.shape, after[member.offset].shape, inner)
    elif isinstance(old, Array) and isinstance(new, Array):
        yield from _strides(old.element, new.element, f"{path}[]")
    elif isinstance(old, Scalar) and isinstance(new, Scalar):
        if old.stride and new.stride and old.stride != new.stride:
            subject = f"the stride behind member {path}"
            yield Code.ARGUMENT_RETYPED, was(old.stride, new.stride, subject=subject)
        yield from _strides(old.pointee, new.pointee, f"*{path}")


def _count(argument: Argument) -> int | str:
    return 1 if argument.count is None else argument.count or "the host's choice"


def _with_two_elements(shape: Shape) -> Shape:
    """In an array of run-time length, the first shows the members and the second the stride."""
    if isinstance(shape, Array) and shape.count is None:
        return with_length(shape, 2)
    if not isinstance(shape, Struct):
        return shape
    members = tuple(replace(m, shape=_with_two_elements(m.shape)) for m in shape.members)
    size = max([shape.size, *(member.offset + member.shape.size for member in members)])
    return replace(shape, size=size, members=members)
