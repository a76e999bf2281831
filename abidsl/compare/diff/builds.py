"""Two builds of the same kernels, judged by whether a launcher for the old one is still right."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...kernels.module import Module
from ...kernels.names import demangle, shortened
from ...kernels.private_names import without_hashes
from ...loading.typed import typed_where_known
from ...runtime import Error, Kernel
from ...runtime.packing.blocks import is_shader
from ...runtime.packing.slots import has_guessed_arguments, local_start, takes_block
from .arguments import blind_pointers, compare_arguments, nameless_members, sizes_only
from .bounds import compare_bounds, hides_bounds
from .changes import GONE, NEW, Change, Code, Finding, Report, was
from .dispatch import compare_dispatch
from .forms import Form, Forms, form_of
from .pairing import Pairing
from .pointees import Pointees
from .shaders import compare_shaders
from .variables import compare_variables

_MOST_WARNINGS = 5
"""Of one sort."""


class _Symbol(NamedTuple):
    name: str
    size: int | None


class _Shared(NamedTuple):
    """A kernel that both builds lay out."""

    name: str
    """In the old build."""
    old: Kernel
    new: Kernel


def compare_builds(old: Module, new: Module, ignored: Collection[Code] = ()) -> Report:
    """Raises rather than pass two builds that have nothing in common."""
    forms, pointees = {form_of(old), form_of(new)}, Pointees()
    pairing = Pairing(_symbols(old), _symbols(new))
    pairing.match_overloads()
    later = {before.name: after.name for before, after in pairing.pairs}
    typed_old, typed_new = _typed(old, later.keys()), _typed(new, set(later.values()))
    warnings = [*_warnings("old", typed_old), *_warnings("new", typed_new)]

    changes: list[Change] = []
    shared, guessed, refused = [], False, []
    for name in old.names:
        successor = later.get(name)
        if successor is None:
            found = [Change(Code.KERNEL_REMOVED, "", GONE)]
        elif name in old.kernels and successor in new.kernels:
            # Types can regroup a kernel's slots, so they are used only if both builds have them.
            kernels = typed_old.kernels[name], typed_new.kernels[successor]
            if not all(kernel.is_typed for kernel in kernels):
                kernels = old.kernels[name], new.kernels[successor]
            shared.append(_Shared(name, *kernels))
            # A compiler's output states its version, and a guess at it is nothing to compare with.
            is_guess = forms == {Form.IR, Form.BINARY} and any(map(has_guessed_arguments, kernels))
            guessed |= is_guess
            found = [*_symbol(name, successor), *_kernel(*kernels, forms, is_guess, pointees)]
        elif name in old.kernels:
            found = [Change(Code.NOW_REFUSED, "", new.errors[successor])]
        elif successor in new.kernels:
            found = [Change(Code.NOW_ACCEPTED, "", f"it was refused: {old.errors[name]}")]
        else:
            found = []
            refused.append(successor)
        changes += (replace(change, kernel=name) for change in found)
    for name, _ in pairing.added:
        if name in new.kernels:
            changes.append(Change(Code.KERNEL_ADDED, "", NEW, name))
        else:
            refused.append(name)

    for name in refused[:_MOST_WARNINGS]:
        warnings.append(f"kernel '{shortened(name)}' is not compared: {new.errors[name]}")
    if len(refused) > _MOST_WARNINGS:
        warnings.append(f"{len(refused)} kernels in all are refused, and are not compared")
    if guessed:
        warnings.append(
            "implicit arguments and the buffer's size are not compared, since the IR does not"
            " state its version"
        )
    untyped = {each.name: sizes_only(each.old, each.new) for each in shared}
    untyped = {name: arguments for name, arguments in untyped.items() if arguments}
    warnings += _blind_spots(shared, untyped, pointees)
    variables = compare_variables(old, new, len(forms) == 1, pointees)
    report = Report(
        [*changes, *variables.changes],
        (*warnings, *variables.warnings),
        len(shared),
        untyped,
        variables=variables.compared,
    ).ignoring(ignored)
    has_only_variables = variables.compared and not old.names
    if not (shared or has_only_variables or report.breaks):
        raise Error(f"nothing was compared: {_why_nothing(old, new)}")
    return report


def _symbols(module: Module) -> Iterator[_Symbol]:
    for name in module.names:
        yield _Symbol(name, module.kernels[name].size if name in module.kernels else None)


def _typed(module: Module, names: Collection[str]) -> Module:
    """Finding types takes most of the time, so it is done only for these kernels."""
    kernels = {name: kernel for name, kernel in module.items() if name in names}
    return typed_where_known(replace(module, kernels=kernels))


def _warnings(side: str, module: Module) -> Iterator[str]:
    yield from (f"{side}: {line}" for line in module.warnings[:_MOST_WARNINGS])
    if len(module.warnings) > _MOST_WARNINGS:
        yield f"{side}: `abidsl layout` shows all its {len(module.warnings)} warnings"


def _why_nothing(old: Module, new: Module) -> str:
    for side in (old, new):
        for name, why in side.errors.items():
            return f"kernel '{name}': {why}"
    return "the builds have no kernel in common" if old else "the old build has no kernels"


def _blind_spots(
    shared: Sequence[_Shared], untyped: dict[str, list[str]], pointees: Pointees
) -> Iterator[str]:
    """A warning for each sort of thing that was not compared, with its first example."""
    if any(each.old.size is None or each.new.size is None for each in shared):
        yield "offsets are not compared, since the consumer of the IR chooses them"
    if any(hides_bounds(each.old, each.new) for each in shared):
        yield "some launch bounds are not compared, since the JSON lacks them; save it again"
    examples = (_example(a, name) for name, *two in shared for a in nameless_members(*two))
    if example := next(examples, None):
        yield (
            f"a struct's members are compared by position where a build does not name them, as for"
            f" {example}: two of one type that swapped are not seen"
        )
    examples = (_example(a, name) for name, x, y in shared for a in blind_pointers(x, y, pointees))
    if example := next(examples, None):
        yield (
            f"a struct behind a pointer is not compared where a build gives only its name, as for"
            f" {example}. Debug information gives its members"
        )
    if untyped:
        name, arguments = next(iter(untyped.items()))
        yield (
            f"only offsets and sizes are compared where a build gives no type, as for"
            f" {_example(arguments[0], name)}: a float that became an integer of its size is not"
            " seen. Debug information gives the source's types"
        )


def _example(argument: str, kernel: str) -> str:
    return f"'{argument}' of '{shortened(kernel)}'"


def _symbol(old: str, new: str) -> Iterator[Change]:
    before, after = without_hashes(old)[0], without_hashes(new)[0]
    if before == after:
        return
    whole = demangle(after)
    if whole != demangle(before):
        parameters = _parameters(whole)
        text = f"declared with {parameters}" if parameters else whole
        yield Change(Code.SYMBOL_CHANGED, "", f"it is now {text}")
    elif before == old:
        # A template spells the same types in another way. That only matters to a public symbol.
        yield Change(Code.SYMBOL_CHANGED, "", f"it is now {new}")


def _parameters(declaration: str) -> str:
    """The pair of brackets that it ends with, and what they hold."""
    depth = 0
    for at in reversed(range(len(declaration) if declaration.endswith(")") else 0)):
        depth += {")": 1, "(": -1}.get(declaration[at], 0)
        if not depth:
            return declaration[at:]
    return ""


def _kernel(
    old: Kernel, new: Kernel, forms: Forms, is_guess: bool, pointees: Pointees
) -> Iterator[Change]:
    if is_shader(old) or is_shader(new):
        yield from compare_shaders(old, new, pointees)
    else:
        yield from compare_arguments(old, new, not is_guess, pointees)
    orders = old.data_layout.byte_order, new.data_layout.byte_order
    if orders[0] != orders[1]:
        yield Change(Code.DATA_LAYOUT_CHANGED, "", was(*orders, subject="the byte order"))
    found = [] if is_guess else list(_buffer(old, new))
    found += _local_memory(old, new)
    found += compare_bounds(old, new, forms)
    found += compare_dispatch(old, new)
    yield from (Change(code, "", text) for code, text in found)


def _buffer(old: Kernel, new: Kernel) -> Iterator[Finding]:
    if old.size is not None and new.size is not None and old.size != new.size:
        yield Code.SIZE_CHANGED, was(old.size, new.size, subject="the buffer's size")
    if old.align and new.align and old.align != new.align:
        code = Code.ALIGNMENT_CHANGED if new.align > old.align else Code.ALIGNMENT_STILL_MET
        yield code, was(old.align, new.align, subject="the buffer's alignment")
    elif old.buffer_align and new.buffer_align and old.buffer_align != new.buffer_align:
        grew = new.buffer_align > old.buffer_align
        text = was(old.buffer_align, new.buffer_align, subject="buffer_align")
        yield Code.ALIGNMENT_CHANGED if grew else Code.ALIGNMENT_STILL_MET, text


def _local_memory(old: Kernel, new: Kernel) -> Iterator[Finding]:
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
