"""Two builds of the same kernels, judged by whether a launcher for the old one is still right."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from math import prod

from ...kernels.module import Module
from ...runtime import Error, Kernel
from ...runtime.packing.blocks import is_shader
from ...runtime.packing.slots import has_guessed_arguments, local_start, takes_block
from ...runtime.placement.bounds import bounds_from
from .arguments import compare_arguments, nameless_members, sizes_only
from .changes import Change, Code, Report, was
from .dispatch import compare_dispatch
from .members import with_source_types
from .shaders import compare_shaders

# The launch bounds that a launch has to keep to. The others only steer the compiler.
_EXACT_BOUNDS = ("required_threads", "cluster_size", "uniform_groups")
_UPPER_BOUNDS = ("max_threads", "max_cluster_rank")


class _Form(Enum):
    """What a build was read from, since each form says different things. Saved JSON keeps it."""

    IR = auto()
    ASSEMBLY = auto()
    BINARY = auto()


def _form(module: Module) -> _Form | None:
    """Only IR gives an argument a rule, and no binary gives it an alignment."""
    arguments = (argument for kernel in module.values() for argument in kernel.explicit)
    # A source's parameter that the compiler dropped or split has neither.
    first = next((a for a in arguments if not a.shape or a.rule or a.offset is not None), None)
    if first is None:
        return None
    return _Form.IR if first.rule else _Form.ASSEMBLY if first.align else _Form.BINARY


def compare_builds(old: Module, new: Module) -> Report:
    """Raises rather than pass two builds that have no kernel in common."""
    changes: list[Change] = []
    old, new = with_source_types(old, new)
    warnings = [*(f"old: {w}" for w in old.warnings), *(f"new: {w}" for w in new.warnings)]
    forms = {_form(old), _form(new)}
    are_alike = len(forms) == 1 and None not in forms
    shared = [name for name in old if name in new]
    # A compiler's output states its version, and a guess at it is nothing to compare with.
    sides = (old, new) if forms == {_Form.IR, _Form.BINARY} else ()
    guessed = {name for side in sides for name in shared if has_guessed_arguments(side[name])}
    for name in dict.fromkeys([*old, *old.errors, *new, *new.errors]):
        if name in old and name in new:
            found = _kernel(old[name], new[name], are_alike, name in guessed)
        else:
            found = _unpaired(name, old, new)
        changes += (replace(change, kernel=name) for change in found)
        if name in new.errors and name not in old:
            warnings.append(f"kernel '{name}' is not compared: {new.errors[name]}")
    if guessed:
        warnings.append(
            "implicit arguments and the buffer's size are not compared, since the IR does not"
            " state its version"
        )
    if any(old[name].size is None or new[name].size is None for name in shared):
        warnings.append("offsets are not compared, since the consumer of the IR chooses them")
    if any(_hides_limits(old[n], new[n]) or _hides_limits(new[n], old[n]) for n in shared):
        warnings.append(
            "some limits on work-groups are not compared, since the JSON was saved without them;"
            " save it again"
        )
    if nameless := next(((n, a) for n in shared for a in nameless_members(old[n], new[n])), None):
        warnings.append(
            f"a struct's members are compared by position where a build does not name them, as for"
            f" '{nameless[1]}' of '{nameless[0]}': two of one type that swapped are not seen"
        )
    untyped = {name: names for name in shared if (names := sizes_only(old[name], new[name]))}
    if untyped:
        kernel, (argument, *_) = next(iter(untyped.items()))
        warnings.append(
            f"only offsets and sizes are compared where a build gives no type, as for '{argument}'"
            f" of '{kernel}': a float that became an integer of its size is not seen."
            " Debug information, or JSON from `layout --typed`, gives the source's types"
        )
    report = Report(changes, tuple(warnings), len(shared), untyped)
    if not shared and not report.breaks:
        refusals = (f"kernel '{n}': {why}" for side in (old, new) for n, why in side.errors.items())
        raise Error(f"nothing was compared: {next(refusals, 'the old build has no kernels')}")
    return report


def _hides_limits(saved: Kernel, other: Kernel) -> bool:
    return not saved.knows_group and not bounds_from(other.group).keys() <= {*other.launch_bounds}


def _unpaired(name: str, old: Module, new: Module) -> Iterator[Change]:
    if name in new.errors:
        if name in old:
            yield Change(Code.NOW_REFUSED, "", new.errors[name])
    elif name not in new:
        yield Change(Code.KERNEL_REMOVED, "", "it is gone")
    elif name in old.errors:
        yield Change(Code.NOW_ACCEPTED, "", f"it was refused: {old.errors[name]}")
    else:
        yield Change(Code.KERNEL_ADDED, "", "it is new")


def _kernel(old: Kernel, new: Kernel, are_alike: bool, is_guess: bool) -> Iterator[Change]:
    if is_shader(old) or is_shader(new):
        yield from compare_shaders(old, new)
    else:
        yield from compare_arguments(old, new, with_implicit=not is_guess)
    orders = old.data_layout.byte_order, new.data_layout.byte_order
    if orders[0] != orders[1]:
        yield Change(Code.DATA_LAYOUT_CHANGED, "", was(*orders, subject="the byte order"))
    buffer = () if is_guess else _buffer(old, new)
    for code, text in (*buffer, *_local_memory(old, new), *_launch_bounds(old, new, are_alike)):
        yield Change(code, "", text)
    yield from compare_dispatch(old, new)


def _buffer(old: Kernel, new: Kernel) -> Iterator[tuple[Code, str]]:
    if old.size is not None and new.size is not None and old.size != new.size:
        yield Code.SIZE_CHANGED, was(old.size, new.size, subject="the buffer's size")
    if old.align and new.align and old.align != new.align:
        code = Code.ALIGNMENT_CHANGED if new.align > old.align else Code.ALIGNMENT_STILL_MET
        yield code, was(old.align, new.align, subject="the buffer's alignment")
    elif old.buffer_align and new.buffer_align and old.buffer_align != new.buffer_align:
        grew = new.buffer_align > old.buffer_align
        text = was(old.buffer_align, new.buffer_align, subject="buffer_align")
        yield Code.ALIGNMENT_CHANGED if grew else Code.ALIGNMENT_STILL_MET, text


def _local_memory(old: Kernel, new: Kernel) -> Iterator[tuple[Code, str]]:
    before, after = old.static_local_size, new.static_local_size
    if before is None or after is None:
        return
    # A launcher puts each local buffer's block after the kernel's own variables.
    starts, has_blocks = (local_start(old), local_start(new)), any(map(takes_block, new.explicit))
    code = (
        Code.LOCAL_BLOCKS_MOVED if has_blocks and starts[1] > starts[0] else Code.RESOURCES_CHANGED
    )
    if before != after:
        yield code, was(before, after, subject="its static local size")
    elif starts[0] != starts[1] and has_blocks and any(map(takes_block, old.explicit)):
        # The old offset counts memory that is no longer reserved, or lies in memory that now is.
        yield Code.LOCAL_BLOCKS_MOVED, was(*starts, subject="the offset of its first local block")


def _launch_bounds(old: Kernel, new: Kernel, are_alike: bool) -> Iterator[tuple[Code, str]]:
    """Forms do not list the same bounds, so between two a missing one is no change."""
    with_groups = old.knows_group and new.knows_group
    sides = [
        {**(bounds_from(k.group) if with_groups else {}), **k.launch_bounds} for k in (old, new)
    ]
    for name in sides[0] | sides[1]:
        before, after = (_lanes(side.get(name)) for side in sides)
        if before == after or not (are_alike or (before and after)):
            continue
        if name not in (*_EXACT_BOUNDS, *_UPPER_BOUNDS):
            code = Code.RESOURCES_CHANGED
        elif not after or (before and name in _UPPER_BOUNDS and prod(after) >= prod(before)):
            code = Code.LIMIT_LOOSENED
        else:
            code = Code.LIMIT_TIGHTENED
        yield code, was(sides[0].get(name), sides[1].get(name), subject=name)


def _lanes(bound: tuple[int, ...] | None) -> tuple[int, ...]:
    return (*bound, 1, 1)[:3] if bound else ()
