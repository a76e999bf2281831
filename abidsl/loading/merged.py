"""Several modules as one, in which a kernel that they share appears once."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial

from ..formats.containers.choice import fit_of, nearest, numbers
from ..formats.containers.contents import Member
from ..formats.containers.parts import TooLarge
from ..formats.elf.tables import Corrupt
from ..formats.registry import naming
from ..kernels.deferred import Deferred, deferred
from ..kernels.module import Module
from ..kernels.variable import Variable, distinct
from ..runtime import Error, Kernel, Refusal
from ..runtime.model.dispatch import Dispatch
from ..runtime.model.layout import Build, Layout
from ..runtime.model.prototype import Prototype
from ..runtime.source_types.pointees import is_same_prototype

Read = Callable[[Member], Module]
_Finder = Callable[[Layout], Prototype | None]


def merge(
    members: Iterable[Member],
    read: Read,
    name: str,
    cpu: str | None,
    warnings: Sequence[str],
    wanted: Callable[[Collection[str]], Iterable[str]],
) -> Module:
    """`read` puts the member's name in its errors, and `name` is the file's.

    `wanted` picks the kernels to build while their module is at hand. The others wait until used.
    """
    shelf = _Shelf(read, name)
    homes: dict[str, list[Member]] = {}
    targets: dict[str, list[Member]] = {}
    unread: dict[str, list[Member]] = {}
    lines, variables = list(warnings), list[Variable]()
    annotated: dict[str, tuple[str, ...]] = {}
    for member in members:
        try:
            module = shelf.open(member)
        except (Corrupt, TooLarge):
            raise
        except Error as error:
            unread.setdefault(str(error).removeprefix(f"{member}: "), []).append(member)
            continue
        shelf.keep(member, module, wanted(module.names))
        targets.setdefault(module.target, []).append(member)
        for kernel in module.names:
            homes.setdefault(kernel, []).append(member)
        lines += module.warnings if module.names else ()
        variables += module.variables
        annotated |= module.annotated
    reasons = [f"{numbers(those)} cannot be read: {why}" for why, those in unread.items()]
    if not targets:
        raise Error("; ".join(reasons[:3]))
    target, *others = sorted(targets, key=lambda target: -len(targets[target]))
    lines += [f"{numbers(targets[other])}: built for {other}, not {target}" for other in others]
    lines += reasons
    if not homes:
        lines.append("it has no kernels")
    builders = ((kernel, partial(_kernel, shelf, kernel, homes[kernel], cpu)) for kernel in homes)
    return Module(
        target, *deferred(builders), tuple(dict.fromkeys(lines)), annotated, distinct(variables)
    )


class _Shelf:
    """Only one module's bytes are held, since together they can be gigabytes.

    A module that is needed again, after another has taken its place, has all its kernels built.
    """

    def __init__(self, read: Read, name: str) -> None:
        self._read, self._name = read, name
        self._built: dict[Member, Module] = {}
        self._held: dict[Member, Module] = {}
        self._used: set[Member] = set()
        self._kept: dict[tuple[Member, str], Kernel | str] = {}

    def open(self, member: Member) -> Module:
        self._held = {}
        module = self._read(member)
        if isinstance(module.kernels, Deferred):
            self._held[member] = module
        else:
            self._built[member] = module
        return module

    def keep(self, member: Member, module: Module, kernels: Iterable[str]) -> None:
        with naming(member):
            for kernel in kernels:
                self._kept[member, kernel] = _outcome(module, kernel)

    def outcome(self, member: Member, kernel: str) -> Kernel | str:
        if (member, kernel) in self._kept:
            return self._kept[member, kernel]
        with naming(self._name):
            module = self._built.get(member, self._held.get(member))
            is_back = module is None and member in self._used
            module = self.open(member) if module is None else module
            self._used.add(member)
            with naming(member):
                if is_back:
                    module = self._built[member] = module.built()
                return _outcome(module, kernel)


def _outcome(module: Module, kernel: str) -> Kernel | str:
    return module.kernels[kernel] if kernel in module.kernels else module.errors[kernel]


def _kernel(shelf: _Shelf, name: str, members: list[Member], cpu: str | None) -> Kernel:
    member, kernel = _shared(shelf, name, nearest(members, cpu) if len(members) > 1 else members)
    fit = fit_of(member, cpu)
    if member.cpu and fit and (fit.nearness or not fit.is_compiled):
        return replace(kernel, build=Build(member.kind, member.cpu, member.index))
    return kernel


def _shared(shelf: _Shelf, name: str, members: list[Member]) -> tuple[Member, Kernel]:
    outcomes = [(member, shelf.outcome(member, name)) for member in members]
    found = []
    for member, outcome in outcomes:
        if isinstance(outcome, str):
            raise Refusal(outcome if len(members) == 1 else f"in {member}: {outcome}")
        found.append((member, outcome))
    if len(found) == 1:
        return found[0]
    # A program keeps relocatable copies, which do not know all that the linked one does.
    linked = {(k.arguments, k.size) for _, k in found if k.static_local_size is not None}
    found = [
        (member, k)
        for member, k in found
        if k.static_local_size is not None or (k.arguments, k.size) not in linked
    ]
    # Code that is yet to be compiled states other facts than machine code does, such as names.
    compiled = {_slots(k) for member, k in found if member.is_machine_code}
    found = [(m, k) for m, k in found if m.is_machine_code or _slots(k) not in compiled]
    first, layouts = found[0][1], dict[Kernel, list[Member]]()
    for member, kernel in found:
        layout = replace(kernel, cpu=first.cpu, dispatch=first.dispatch)
        layouts.setdefault(layout, []).append(member)
    if len(layouts) > 1:
        homes = ", another in ".join(map(numbers, list(layouts.values())[:4]))
        raise Refusal(f"it has one layout in {homes}; choose with --module")
    finders = [(member.index, k.find_prototype) for member, k in found if k.find_prototype]
    first = replace(first, find_prototype=partial(_agreed_prototype, finders))
    facts = zip(Dispatch._fields, *(kernel.dispatch for _, kernel in found), strict=True)
    if differing := [fact for fact, *values in facts if len({*values}) > 1]:
        warning = (
            f"{numbers([member for member, _ in found])} differ in a kernel's"
            f" {' and '.join(differing)}, which is left out; choose one with --module"
        )
        dispatch = first.dispatch._replace(**dict.fromkeys(differing))
        first = replace(first, dispatch=dispatch, warnings=(*first.warnings, warning))
    return found[0][0], first


def _slots(kernel: Kernel) -> tuple[object, ...]:
    return kernel.size, *((argument.offset, argument.size) for argument in kernel.arguments)


def _agreed_prototype(finders: Sequence[tuple[int, _Finder]], kernel: Layout) -> Prototype | None:
    """Static kernels of two source files can share a name and a layout, but not their types."""
    answers = ((index, find(kernel)) for index, find in finders)
    found = [(index, prototype) for index, prototype in answers if prototype]
    best = [pair for pair in found if pair[1].is_laid_out] or found
    if not best:
        return None
    home, chosen = best[0]
    for index, other in best:
        if not is_same_prototype(other, chosen):
            raise Error(
                f"modules {home} and {index} give it different source types; choose with --module"
            )
    if len(best) == len(finders):
        return chosen
    warning = "a kernel's source types come from only some of the modules that hold it"
    return chosen._replace(warnings=(*chosen.warnings, warning))
