"""A program's host code against its device code, in the types that the two share."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from ..formats.containers.contents import members
from ..formats.registry import naming
from ..formats.source import open_source
from ..formats.source_types.finder import beyond_name
from ..formats.source_types.host_code import HostCode, captures
from ..formats.source_types.library_types import library_type
from ..kernels.module import Module
from ..kernels.names import demangle
from ..loading.borrowed import counterparts
from ..loading.load import read_kernels
from ..runtime import Error, Kernel
from ..runtime.model.prototype import Prototype
from ..runtime.model.shapes import Member, Scalar, Shape, Struct, Vector, target_of
from ..runtime.packing.leaves import leaves
from ..runtime.packing.type_shapes import shape_of
from ..runtime.source_types.hosts import Host
from ..runtime.source_types.pointees import is_unexplained
from ..runtime.source_types.typed import NoSourceTypes, reason
from .views import Finding, Views, flat_members

_ADVICE = (
    "build it with -g -G (nvcc), or with -g (clang; CUDA also needs --cuda-noopt-device-debug)"
)
_NO_NAMESAKE = (
    "the host describes neither the kernel's stub nor a type of that name"
    " (-fno-eliminate-unused-debug-types may help)"
)


@dataclass(frozen=True)
class ProgramReport:
    cpus: Sequence[str]
    kernels: Sequence[str]
    variables: Sequence[str]
    """Those for which both sides have debug information."""
    differences: Sequence[Finding]
    uncompared: Sequence[Finding]
    warnings: Sequence[str]
    errors: Sequence[str]

    @property
    def passed(self) -> bool:
        return not self.differences and not self.errors


def verify_program(
    path: str,
    target: str | os.PathLike[str] | None,
    cpu: str | None,
    index: int | None,
    kernel: str | None,
) -> ProgramReport:
    """Without a `cpu`, it is read for each processor in turn, so `path` must be a plain file."""
    data, name = open_source(path)
    with naming(name):
        host = HostCode(data)
    if not host.has_debug_information:
        raise Error(f"{name}: its host code has no DWARF; {_ADVICE}, and do not strip it")
    cpus: list[str | None] = []
    if cpu is None and index is None:
        cpus += dict.fromkeys(member.cpu for member in members(data, name) if member.cpu)
    cpus = cpus or [cpu]
    comparison, warnings = _Comparison(host), list[str]()
    for each in cpus:
        module = read_kernels(path, target, each, index)
        comparison.cpu = f" on {each}" if len(cpus) > 1 else ""
        comparison.add_kernels(module, module.only(kernel) if kernel else module)
        if not kernel:
            comparison.add_variables(module)
        warnings += module.warnings
    errors = []
    if not comparison.kernels and not comparison.variables:
        errors.append(f"{name}: no kernel has debug information on both sides; {_ADVICE}")
    return ProgramReport(
        [each for each in cpus if each],
        list(comparison.kernels),
        list(comparison.variables),
        comparison.differences,
        comparison.uncompared,
        list(dict.fromkeys(warnings)),
        errors,
    )


class _Comparison(Views):
    sides = ("on the host", "on the device")

    def __init__(self, host: HostCode) -> None:
        super().__init__()
        self._host = host
        self.cpu = ""
        """For messages, where there are several."""
        self.kernels: dict[str, None] = {}
        self.variables: dict[str, None] = {}

    def add_kernels(self, module: Module, chosen: Module) -> None:
        stubs = counterparts(module.names, self._host.stubs)
        stubs |= self._host.lambda_stubs([name for name in module.names if name not in stubs])
        for name in chosen.names:
            title = demangle(name)
            user = f"kernel {title}{self.cpu}"
            try:
                prototype = self._host.prototype(stubs[name]) if name in stubs else None
                if prototype is None and self._host.stubs and module[name].explicit:
                    raise Error("the host's debug information has no stub for it")
                self._kernel(user, module[name], prototype)
            except Error as error:
                self.skip(title, reason(error, name), user)

    def _kernel(self, user: str, slots: Kernel, stub: Prototype | None) -> None:
        title = demangle(slots.name)
        try:
            kernel = slots.typed()
        except NoSourceTypes:
            kernel = slots
        except Error as error:  # The sizes of its slots can still be compared.
            self.skip(title, reason(error, slots.name), user)
            kernel = slots
        if stub and len(stub.parameters) != len(kernel.explicit):
            counts = f"{len(stub.parameters)} parameters, and the device {len(kernel.explicit)}"
            self.differ(title, f"the host passes {counts}", user)
            return
        is_described = kernel.is_typed and isinstance(beyond_name(slots), Prototype)
        for position, argument in enumerate(kernel.explicit):
            theirs, place = shape_of(argument, kernel.data_layout), f"{title}: {argument.name}"
            if stub:
                ours = stub.parameters[position].shape
                if ours.name.endswith("&") and not theirs.name.endswith("&"):
                    ours = target_of(ours) or ours  # nvcc's stubs take a struct by reference.
                self.compare(user, place, ours, theirs)
            elif not self._compare_by_name(user, place, theirs):
                is_described = False
        if is_described:
            self.kernels[slots.name] = None

    def _compare_by_name(self, user: str, place: str, theirs: Shape) -> bool:
        """Whether it could be done. A number is the same on both sides."""
        while target := target_of(theirs):
            theirs = target
        if isinstance(theirs, Scalar) and not theirs.enumerators and not is_unexplained(theirs):
            return True
        if isinstance(theirs, Vector) or library_type(theirs.name, Host()):
            return True
        if ours := self._host.type_named(theirs.name):
            self.compare(user, place, ours, theirs)
        else:
            self.skip(place, _NO_NAMESAKE, user)
        return ours is not None

    def add_variables(self, module: Module) -> None:
        for variable in module.variables:
            title = demangle(variable.name)
            user = f"variable {title}{self.cpu}"
            try:
                ours, theirs = self._host.variable(variable.name), variable.shape
            except Error as error:
                self.skip(title, str(error), user)
                continue
            if theirs and not next(leaves(theirs), None):
                continue  # C++ libraries have many that hold nothing.
            if "managed" in module.annotated.get(variable.name, ()):
                ours = target_of(ours)  # nvcc gives the host a pointer to it.
            if ours and theirs:
                self.compare(user, title, ours, theirs)
                self.variables[variable.name] = None
            else:
                side = self.sides[1] if ours else self.sides[0]
                self.skip(title, f"its type is not described {side}", user)

    def paired(self, ours: Struct, theirs: Struct) -> Iterator[tuple[Member | None, Member | None]]:
        """By name. Compilers name what they add themselves differently, so then by place."""
        own, other = list(flat_members(ours)), list(flat_members(theirs))
        captured = captures(ours)
        is_plain = any(member.name == "f1" for member in other) if captured else bool(other)
        if captured is not None and not is_plain:
            yield from zip_longest(captured, theirs.members)
            return
        names = {member.name for member in own}
        by_name = {member.name: member for member in other if member.name in names}
        by_place: dict[tuple[int, int], list[Member]] = {}
        for member in reversed([member for member in other if member.name not in names]):
            by_place.setdefault((member.offset, member.shift), []).append(member)
        for member in own:
            alike = by_place.get((member.offset, member.shift))
            if member.name in by_name:
                yield member, by_name[member.name]
            else:
                yield member, alike.pop() if alike else None
        yield from ((None, member) for left in by_place.values() for member in left)
