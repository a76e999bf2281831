"""PTX. It gives sizes and alignments, and the target's spec says where ptxas puts them."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial

from ...runtime import Access, Argument, Binding, Error, Kind, Refusal
from ..arguments import wrong_cpu
from ..containers.processors import fit
from ..elf.tables import Bytes
from ..facts import Facts, KernelFacts, Unplaced
from ..variables import Symbol
from .declarations import WIDTHS, Declaration, Entry, Unit, parse, scalar_type
from .variables import contents, variable_facts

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


def read(data: Bytes, cpu: str | None) -> Facts:
    unit = parse(data)
    if unit.address_bits != 64:
        raise Error("this PTX lacks '.address_size 64', and ptxas 13 takes no other")
    chosen, later = _processors(unit, cpu and cpu.lower())
    # ptxas drops unused variables and orders the rest, so only its output tells their size.
    static_local_size = None if _may_have_shared(unit) else 0
    clashes = _clashes(unit.entries)
    for name, count in Counter(entry.name for entry in unit.entries).items():
        if count > 1:
            raise Error(f"kernel '{name}' is defined twice")

    def read_kernel(entry: Entry) -> KernelFacts:
        if entry.name in clashes:
            raise Refusal(_CLASH, argument=clashes[entry.name])
        return _kernel(entry, static_local_size)

    return Facts(
        "nvptx-opencl" if "texmode_independent" in unit.targets else "nvptx-cuda",
        chosen,
        [(entry.name, partial(read_kernel, entry)) for entry in unit.entries],
        list(variable_facts(unit)),
        _annotated(unit),
        unplaced=Unplaced(
            features="+ptx{}{}".format(*unit.version),
            other_cpus=later,
            counts_final_padding=int(re.sub(r"\D", "", chosen)) < 90,
        ),
    )


def symbols(data: Bytes) -> dict[str, Symbol]:
    return contents(parse(data))


def _may_have_shared(unit: Unit) -> bool:
    declared = any(variable.space == ".shared" for variable in unit.variables)
    return declared or unit.calls_outside or bool(_SHARED_VARIABLE.search(unit.text))


def _processors(unit: Unit, cpu: str | None) -> tuple[str, tuple[str, ...]]:
    """The one to lay out for and, unless it was asked for, the later ones that it runs on."""
    own = next(filter(None, map(_PROCESSOR.fullmatch, unit.targets)), None)
    if not own:
        raise Error("its .target names no processor")
    name = f"sm_{own[1]}{own[2]}"
    if cpu:
        asked = _PROCESSOR.fullmatch(cpu)
        if not asked or not fit("ptx", name, cpu):
            raise wrong_cpu(name, cpu)
        return f"sm_{asked[1]}{asked[2]}", ()
    return name, tuple(f"sm_{number}" for number in _runs_on(int(own[1]), own[2])[1:])


def _runs_on(number: int, suffix: str) -> range:
    """`a` ties PTX to one processor, and `f` to the rest of its generation."""
    return range(number, {"a": number + 1, "f": number // 10 * 10 + 10, "": 1000}[suffix])


def _annotated(unit: Unit) -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for variable in unit.variables:
        if variable.managed:
            found[variable.name] = ("managed",)
        elif variable.type in _REFERENCES:
            found[variable.name] = (_REFERENCES[variable.type],)
    return found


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


def _kernel(entry: Entry, static_local_size: int | None) -> KernelFacts:
    arguments = tuple(_argument(each, index) for index, each in enumerate(entry.parameters))
    bounds = {_BOUNDS[key]: lanes for key, lanes in entry.directives.items() if key in _BOUNDS}
    return KernelFacts(
        arguments,
        align=max((argument.align or 1 for argument in arguments), default=1),
        static_local_size=static_local_size,
        launch_bounds=bounds,
    )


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
    if len(parameter.lengths) > 1 or (parameter.lengths and parameter.type in _REFERENCES):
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


def _argument(parameter: Declaration, index: int) -> Argument:
    size, align = _slot(parameter)
    location = None if size else Binding()
    slot = partial(Argument, parameter.name, index, location=location, size=size, align=align)
    if parameter.lengths:
        return slot(Kind.VALUE)
    last = (parameter.type, *parameter.attributes)[-1]
    if last in _REFERENCES:
        kind = Kind.SAMPLER if last == ".samplerref" else Kind.IMAGE
        # A surface may be write-only or read-write.
        access = Access.READ_ONLY if last == ".texref" else None
        return slot(kind, access=access, type=scalar_type(parameter.type))
    if parameter.attributes:
        space = _SPACES.get(last, "generic")
        return slot(
            Kind.LOCAL_BUFFER if space == "shared" else Kind.BUFFER,
            type=scalar_type(parameter.type),
            address_space=space,
            pointee_align=(parameter.pointee_align or _POINTEE_ALIGN)
            if space == "shared"
            else None,
        )
    # Compilers may leave `.ptr` off a pointer.
    kind = Kind.UNKNOWN if parameter.type in (".u64", ".b64") else Kind.VALUE
    return slot(kind, type=scalar_type(parameter.type))
