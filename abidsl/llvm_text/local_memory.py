"""The local memory that each kernel's variables take, worked out as LLVM's back end does."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from ..runtime import Argument, Error, Kind, Parameter, Source, Target
from ..runtime.model import types
from ..runtime.model.arguments import changed
from ..runtime.model.data_layout import DataLayout, power_of_two_ceiling, round_up
from .call_graph import CallGraph
from .globals import PrintedFunction, PrintedVariable, explicit_align
from .module import PrintedModule
from .tokens import unquote
from .uses import Uses

_UNDEFINED = re.compile(r" (undef|poison)(, align [0-9]+)?(, !dbg ![0-9]+)?\s*$")
_PREFERRED_STRUCT_ALIGN = 8  # LLVM's default, `a:0:64`.


class _Variable(NamedTuple):
    symbol: str
    type: types.Type = types.i8
    size: int | None = None
    align: int | None = None
    """None when the variable is of a sort whose place cannot be foreseen."""


_SHARED = _Variable("")
"""Stands for variables that several kernels reach through calls. A heuristic places those."""


class LocalUse:
    """What the kernels of one module use, themselves or through calls."""

    def __init__(
        self, module: PrintedModule, target: Target, uses: Uses, kernels: Collection[str]
    ) -> None:
        self._module = module
        self._memory = target.local_memory
        self._layout = target.data_layout
        self._uses = uses
        self._used: dict[str, set[_Variable]] = defaultdict(set)
        graph = CallGraph(module, uses, kernels)
        # What several kernels reach through calls is followed once for each sort of variable.
        sorts: dict[_Variable, set[str]] = defaultdict(set)
        for printed in filter(self._is_local, module.variables.values()):
            variable = self._read(printed)
            users = {user.symbol for user in uses.users.get(printed.symbol, ())}
            callees = {symbol for symbol in users if symbol not in kernels}
            callers = graph.some_kernels_reaching(callees)
            if len(callers) > 1:
                unsized = _Variable("", size=0, align=variable.align)
                sorts[unsized if variable.size == 0 else _SHARED] |= callees
            for kernel in callers | (users - callees):
                self._used[kernel].add(variable)
        for variable, callees in sorts.items():
            for kernel in graph.kernels_reaching(callees):
                self._used[kernel].add(variable)
        # Old IR can call a kernel. The graph does not follow that, so any kernel may be the caller.
        suspects = {user for kernel in self._used for user in uses.users.get(kernel, ())}
        if any(callee in self._used for user in suspects for callee in uses.callees(user)):
            for kernel in kernels:
                self._used[kernel].add(_SHARED)

    def _is_local(self, variable: PrintedVariable) -> bool:
        if self._memory is None:
            return False
        space = self._memory.address_space
        if variable.declaration.kind == "alias":
            return f"addrspace({space})" in variable.text
        return variable.declaration.address_space == space

    def _read(self, variable: PrintedVariable) -> _Variable:
        assert self._memory
        declaration = variable.declaration
        try:
            type, cursor = variable.open(self._module.types)
            size, align = self._layout.size(type), self._layout.align(type)
        except Error:
            return _Variable(variable.symbol)
        if (
            declaration.kind != "global"
            or "!absolute_symbol" in cursor.tokens
            or (declaration.has_initializer and cursor.peek() not in ("undef", "poison"))
            or (not size and declaration.has_initializer)
        ):
            return _Variable(variable.symbol, type, size)
        stated = explicit_align(cursor)
        align = stated or align
        if declaration.has_initializer:
            align = max(align, min(power_of_two_ceiling(size), self._memory.raise_align_up_to))
            if not stated and align < _PREFERRED_STRUCT_ALIGN and _holds_struct(type):
                return _Variable(variable.symbol, type, size)
        return _Variable(variable.symbol, type, size, align)

    def is_dynamic(self, kernel: PrintedFunction) -> bool:
        return any(variable.size == 0 for variable in self._used.get(kernel.symbol, ()))

    def static_size(self, kernel: PrintedFunction, parameters: Iterable[types.Type]) -> int | None:
        used = self._used.get(kernel.symbol, set())
        if self._memory is None or self._memory.allocator != "least_padding":
            return None if used else 0
        takes_block = types.Pointer(self._memory.address_space) in parameters
        if (
            any(variable.align is None for variable in used)
            or (used and "sanitize_address" in kernel.attributes)
            or not (takes_block or self.is_dynamic(kernel) or self._stays_off_stack(kernel))
        ):
            return None
        try:
            size = self._layout.size(_pack([v for v in used if v.size], self._layout))
        except Error:
            return None
        return round_up(size, max((v.align or 1 for v in used if not v.size), default=1))

    def _stays_off_stack(self, kernel: PrintedFunction) -> bool:
        """An optimising back end may move stack slots to local memory, if all of it is static."""
        if "optnone" in kernel.attributes:
            return True
        return " = alloca " not in kernel.body and kernel.symbol not in self._inliners

    @cached_property
    def _inliners(self) -> set[str]:
        """Functions that gain stack slots when the back end inlines what it must."""
        inlined = {f.symbol: f for f in self._module.definitions if "alwaysinline" in f.attributes}
        waiting = [symbol for symbol, function in inlined.items() if " = alloca " in function.body]
        found: set[str] = set()
        while waiting:
            users = {user.symbol for user in self._uses.users.get(waiting.pop(), ())} - found
            found |= users
            waiting += users & inlined.keys()
        return found


def named_after(module: PrintedModule, uses: Uses) -> dict[str, list[PrintedVariable]]:
    """Each function's local variables, by its name, where no address space tells them.

    clang names one `<function>.<variable>`, and leaves its initial value undefined. From version
    21 it puts a kernel's body in a function of its own, which only optimisation inlines.
    """
    found = defaultdict(list)
    for variable in module.variables.values():
        users = uses.users.get(variable.symbol, ())
        for name in {user.name.removeprefix("__clang_ocl_kern_imp_") for user in users}:
            if variable.name.startswith(f"{name}.") and _UNDEFINED.search(variable.text):
                found[name].append(variable)
    return found


def address_of(variable: PrintedVariable, module: PrintedModule, rules: DataLayout) -> Argument:
    type, cursor = variable.open(module.types)
    pointer = types.Pointer(variable.declaration.address_space)
    return Argument(
        variable.name,
        None,
        Kind.IMPLICIT,
        size=rules.size(pointer),
        align=rules.align(pointer),
        type=pointer,
        pointee_size=rules.size(type),
        pointee_align=explicit_align(cursor) or rules.align(type),
        source=Source.SUPPLIED,
    )


def as_parameter(address: Argument) -> Parameter:
    """Where the arguments have a buffer, the spec's rules say what a variable's slot holds."""
    assert address.type
    return Parameter(address.type, address.name, qualifiers=("local_variable",))


def with_variables(
    arguments: Sequence[Argument], variables: Sequence[Argument], target: Target
) -> tuple[Argument, ...]:
    """A kernel's arguments, with the addresses or the sizes of its local variables."""
    if not target.fixed_offsets:
        return (*arguments, *variables)
    sizes = {variable.name: variable.pointee_size for variable in variables}
    return tuple(
        changed(argument, pointee_size=sizes[argument.name]) if argument.name in sizes else argument
        for argument in arguments
    )


def _holds_struct(type: types.Type) -> bool:
    while isinstance(type, types.Array):
        type = type.element
    return isinstance(type, types.Struct)


def _pack(variables: Iterable[_Variable], layout: DataLayout) -> types.Struct:
    """LLVM's greedy order: least padding first, then most aligned, then largest, then by name."""
    queues: dict[int, list[_Variable]] = defaultdict(list)
    for variable in sorted(
        variables, key=lambda v: (-(v.size or 0), unquote(v.symbol)), reverse=True
    ):
        queues[variable.align or 1].append(variable)
    members: list[types.Type] = []
    end = 0
    while queues:
        padding, _, align = min((-end % align, -align, align) for align in queues)
        variable = queues[align].pop()
        if not queues[align]:
            del queues[align]
        members += [types.Array(types.i8, padding), variable.type]
        end += padding + layout.size(variable.type)
    return types.structure(members)
