"""PTX. It gives sizes and alignments, and the target's spec says where ptxas puts them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache, partial

from ...kernels.deferred import deferred
from ...kernels.module import Module, Variable
from ...runtime import Access, Argument, Error, Function, Kernel, Kind, Refusal, Target
from ...runtime.model import types
from ...runtime.placement.bounds import limits_from
from ...runtime.placement.offsets import Placed, place
from ...targets.catalog import target as target_named
from ..arguments import first_local_offset, pointer_type, wrong_cpu
from ..elf.tables import Bytes
from ..source_types.finder import Finder
from ..variables import Symbol
from .declarations import WIDTHS, Declaration, Entry, Unit, parse
from .variables import contents

_PROCESSOR = re.compile(r"(?:sm|compute)_(\d{2,3})([af]?)", re.ASCII)
_SHARED_VARIABLE = re.compile(r"\.shared(?<!\w\.shared)(?<!\.ptr \.shared)\b")
_BOUNDS = {
    ".maxntid": "max_threads",
    ".reqntid": "required_threads",
    ".reqnctapercluster": "cluster_size",
    ".blocksareclusters": "blocks_are_clusters",
    ".minnctapersm": "min_blocks",
    ".maxnreg": "max_registers",
    ".maxclusterrank": "max_cluster_rank",
}
_SPACES = {".global": "global", ".shared": "shared", ".const": "constant", ".local": "local"}
_REFERENCES = {".texref": "texture", ".surfref": "surface", ".samplerref": "sampler"}
_REFERENCE_ALIGN = 4
"""A bare reference takes no bytes, yet ptxas aligns what follows it."""
_POINTEE_ALIGN = 4
"""Of a `.ptr` without `.align`, by the PTX ISA."""
_CLASH = "ptxas mistakes it for a kernel or a reference of the same name; rename it"
_FLOATS = {".f16": types.f16, ".f32": types.f32, ".f64": types.f64}


def read(data: Bytes, cpu: str | None) -> Module:
    unit = parse(data)
    if unit.address_bits != 64:
        raise Error("this PTX lacks '.address_size 64', and ptxas 13 takes no other")
    independent = "texmode_independent" in unit.targets
    target = target_named("nvptx-opencl" if independent else "nvptx-cuda")
    chosen, later = _processors(unit, cpu and cpu.lower(), target)
    function = Function(
        cpu=chosen,
        attributes={"target-features": "+ptx{}{}".format(*unit.version)},
        # ptxas drops unused variables and orders the rest, so only its output tells their size.
        static_local_size=None if _may_have_shared(unit) else 0,
    )
    clashes = _clashes(unit.entries)
    for name, count in Counter(entry.name for entry in unit.entries).items():
        if count > 1:
            raise Error(f"kernel '{name}' is defined twice")

    def build(entry: Entry) -> Kernel:
        if entry.name in clashes:
            raise Refusal(_CLASH, argument=clashes[entry.name])
        return _kernel(entry, target, replace(function, name=entry.name), later)

    kernels, errors = deferred((entry.name, partial(build, entry)) for entry in unit.entries)
    return Module(target.name, kernels, errors, variables=tuple(_annotated(unit)))


def symbols(data: Bytes) -> dict[str, Symbol]:
    return contents(parse(data))


def _may_have_shared(unit: Unit) -> bool:
    declared = any(variable.space == ".shared" for variable in unit.variables)
    return declared or unit.calls_outside or bool(_SHARED_VARIABLE.search(unit.text))


def _processors(unit: Unit, cpu: str | None, target: Target) -> tuple[str, list[str]]:
    """The one to lay out for and, unless it was asked for, one of each later family."""
    own = next(filter(None, map(_PROCESSOR.fullmatch, unit.targets)), None)
    if not own:
        raise Error("its .target names no processor")
    name = f"sm_{own[1]}{own[2]}"
    if cpu:
        asked = _PROCESSOR.fullmatch(cpu)
        if not asked or int(asked[1]) not in _runs_on(int(own[1]), own[2]):
            raise wrong_cpu(name, cpu)
        return f"sm_{asked[1]}{asked[2]}", []
    return name, _family_firsts(_runs_on(int(own[1]), own[2])[1:], target)


@cache
def _family_firsts(numbers: range, target: Target) -> list[str]:
    candidates = [f"sm_{number}" for number in numbers]
    firsts = (
        next((c for c in candidates if any(fnmatchcase(c, p) for p in family.patterns)), None)
        for family in target.families
    )
    return [first for first in firsts if first]


def _runs_on(number: int, suffix: str) -> range:
    """`a` ties PTX to one processor, and `f` to the rest of its generation."""
    return range(number, {"a": number + 1, "f": number // 10 * 10 + 10, "": 1000}[suffix])


def _annotated(unit: Unit) -> Iterator[Variable]:
    for variable in unit.variables:
        if variable.managed:
            yield Variable(variable.name, ("managed",))
        elif variable.type in _REFERENCES:
            yield Variable(variable.name, (_REFERENCES[variable.type],))


def _clashes(entries: Sequence[Entry]) -> dict[str, str]:
    """By kernel, a parameter that ptxas 13 looks up in a later scope, and then lays out wrongly."""
    found = {}
    kernels: set[str] = set()
    references: set[str] = set()
    for entry in reversed(entries):
        for parameter in entry.parameters if kernels else ():
            name = parameter.name
            is_reference = parameter.type in _REFERENCES
            if name == entry.name or name in kernels or (name in references and not is_reference):
                found[entry.name] = name
        kernels.add(entry.name)
        references.update(p.name for p in entry.parameters if p.type in _REFERENCES)
    return found


def _kernel(entry: Entry, target: Target, function: Function, later: Sequence[str]) -> Kernel:
    slots = [_slot(parameter) for parameter in entry.parameters]
    try:
        placed = place(target, slots, function)
    except Refusal as refusal:
        if refusal.position is None:
            raise
        name = entry.parameters[refusal.position].name
        raise Refusal(refusal.reason, refusal.position, name) from None
    warnings = list(placed.warnings)
    if moved := [cpu for cpu in later if _offsets(target, slots, function, cpu) != placed.offsets]:
        warnings.append(
            f"kernel '{entry.name}': these offsets hold on {function.cpu}; a driver that compiles"
            f" this PTX for {' or '.join(moved)} uses others, so name the GPU with --cpu"
        )
    arguments = tuple(
        _argument(parameter, index, placed.offsets[index], *slots[index], target)
        for index, parameter in enumerate(entry.parameters)
    )
    align = max((align for _, align in slots), default=1)
    bounds = {_BOUNDS[key]: lanes for key, lanes in entry.directives.items() if key in _BOUNDS}
    reserved = target.reserved_local(function.cpu)
    return Kernel(
        entry.name,
        arguments,
        _size(placed, slots, function),
        align,
        target.data_layout,
        cpu=function.cpu,
        static_local_size=function.static_local_size,
        first_local_offset=first_local_offset(arguments, reserved, function.static_local_size),
        launch_bounds=bounds,
        group=limits_from(bounds),
        buffer_align=target.buffer_align(align),
        find_prototype=Finder(),
        warnings=tuple(warnings),
    )


def _size(placed: Placed, slots: Sequence[tuple[int, int]], function: Function) -> int:
    """From sm_90 on, the padding before a final bare reference does not count."""
    if int(re.sub(r"\D", "", function.cpu or "0")) < 90:
        return placed.end
    ends = (offset + size for offset, (size, _) in zip(placed.offsets, slots, strict=True) if size)
    return max(ends, default=0)


def _offsets(
    target: Target, slots: Sequence[tuple[int, int]], function: Function, cpu: str
) -> Sequence[int] | None:
    try:
        return place(target, slots, replace(function, cpu=cpu)).offsets
    except Refusal:
        return None


def _slot(parameter: Declaration) -> tuple[int, int]:
    """The size and alignment. `.align` can raise a type's alignment, but not lower it."""
    if fault := _fault(parameter):
        raise Refusal(f"ptxas rejects {fault}", argument=parameter.name)
    if parameter.type in _REFERENCES:
        return 0, max(parameter.align or 1, _REFERENCE_ALIGN)
    width = WIDTHS[parameter.type]
    return width * (parameter.lengths or (1,))[0], max(parameter.align or 1, width)


def _fault(parameter: Declaration) -> str | None:
    if parameter.type not in WIDTHS and parameter.type not in _REFERENCES:
        return f"the type '{parameter.type}'"
    if parameter.lanes > 1:
        return "a vector parameter"
    if 0 in parameter.lengths:
        return "an array of no length"
    if len(parameter.lengths) > (parameter.type in WIDTHS):
        return "an array of arrays or of references"
    for align in (parameter.align, parameter.pointee_align):
        if align is not None and align.bit_count() != 1:
            return f"an alignment of {align}, which is not a power of two"
    match parameter.attributes:
        case () | (".ptr",):
            return None
        case (".ptr", pointee) if pointee in _SPACES or pointee in _REFERENCES:
            return None
    return f"'{' '.join(parameter.attributes)}' after a type"


def _argument(
    parameter: Declaration, index: int, offset: int, size: int, align: int, target: Target
) -> Argument:
    slot = partial(
        Argument, parameter.name, index, offset=offset if size else None, size=size, align=align
    )
    if parameter.lengths:
        return slot(Kind.VALUE)
    last = (parameter.type, *parameter.attributes)[-1]
    if last in _REFERENCES:
        kind = Kind.SAMPLER if last == ".samplerref" else Kind.IMAGE
        # A surface may be write-only or read-write.
        access = Access.READ_ONLY if last == ".texref" else None
        return slot(kind, access=access, type=_scalar(parameter.type), bound=not size)
    if parameter.attributes:
        space = _SPACES.get(last, "generic")
        return slot(
            Kind.LOCAL_BUFFER if space == "shared" else Kind.BUFFER,
            type=pointer_type(target, space, size, target.data_layout) or _scalar(parameter.type),
            address_space=space,
            pointee_align=(parameter.pointee_align or _POINTEE_ALIGN)
            if space == "shared"
            else None,
        )
    # Compilers may leave `.ptr` off a pointer.
    kind = Kind.UNKNOWN if parameter.type in (".u64", ".b64") else Kind.VALUE
    return slot(kind, type=_scalar(parameter.type))


def _scalar(type: str) -> types.Type | None:
    """The `.b` types are bits of any meaning."""
    if type in WIDTHS and type[1] in "su":
        return types.Integer(8 * WIDTHS[type])
    return _FLOATS.get(type)
