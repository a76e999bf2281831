"""A cubin's kernels and variables."""

from collections.abc import Callable
from functools import cache, partial

from ...runtime import Error
from ...runtime.model.dispatch import Dispatch
from ..arguments import naming, wrong_cpu
from ..containers.processors import fit
from ..elf.tables import FUNCTION, OBJECT, Bytes, Elf, ElfSymbol, Section, corrupt
from ..elf.variables import Patch, contents, variable_facts
from ..facts import Facts, KernelFacts
from ..source_types.finder import dwarf_of
from ..variables import Symbol, is_compiler_made
from .parameters import PARAMETER_ATTRIBUTES, parameters
from .records import number, records

_ENTRY, _MANAGED = 0x10, 0x04
"""Bits of a symbol's st_other."""
_REFERENCES = {10: "texture", 11: "sampler", 12: "surface"}
_RELOCATABLE_OBJECT = 13
"""Symbol types."""

_TOTAL_SIZE, _BANK = 0x19, 0x0A
_REGISTERS, _STACK_SIZE, _UNKNOWN_SIZE = 0x2F, 0x12, 0xFFFFFFFF
_BOUNDS = {
    0x05: "max_threads",
    0x10: "required_threads",
    0x3D: "cluster_size",
    0x3F: "max_cluster_rank",
}
_BLOCKS_ARE_CLUSTERS = 0x5B
_MAX_REGISTERS, _ANY_REGISTERS = 0x1B, 255
_ARCHITECTURE_SPECIFIC = 0x09

_RESERVED_SHARED = 1024
"""From sm_90 on, a kernel's section of shared memory starts with these bytes of the system's."""
_SPACES = {".nv.global": "global", ".nv.global.init": "global", ".nv.constant3": "constant"}
"""By the sections that hold variables."""
# R_CUDA_ 32, G32, FUNC_DESC_32 and UNIFIED_32; their 64-bit forms; and those for single bytes.
_PATCHES = {
    **dict.fromkeys((1, 3, 34, 103), Patch(4)),
    **dict.fromkeys((2, 4, 35, 102), Patch(8)),
    **{first + byte: Patch(1, byte) for first in (76, 84, 92, 104) for byte in range(8)},
}


def read(data: Bytes, cpu: str | None) -> Facts:
    elf = Elf(data)
    if elf.bits != 64:
        raise Error("this cubin has 32-bit addresses; compile it with -m64")
    sm, actual = _processor(elf)
    if cpu and not fit("cubin", actual, cpu.lower(), elf.abi_version):
        raise wrong_cpu(actual, cpu)
    resources = cache(partial(_resources, elf))
    kernels = [
        (symbol.name, partial(_kernel, elf, symbol, resources, sm))
        for symbol in elf.symbols()
        if symbol.type == FUNCTION and symbol.other & _ENTRY
        # ptxas does not escape section number 0xfff2, which ELF reserves for common symbols.
        if symbol.section or f".text.{symbol.name}" in elf.named
    ]
    variables = [
        variable_facts(symbol, _SPACES[symbol.section.name])
        for symbol in _variables(elf)
        if symbol.section and symbol.size and not is_compiler_made(symbol.name)
    ]
    annotated = {}
    for symbol in elf.symbols():
        if annotation := _annotation(symbol):
            annotated[symbol.name] = (annotation,)
    return Facts("nvptx-cuda", actual, kernels, variables, annotated, dwarf_of(elf, data))


def symbols(data: Bytes) -> dict[str, Symbol]:
    elf = Elf(data)
    return contents(elf, _variables(elf), _PATCHES)


def _variables(elf: Elf) -> list[ElfSymbol]:
    return [
        symbol
        for symbol in elf.symbols()
        if symbol.type in (OBJECT, _RELOCATABLE_OBJECT)
        if symbol.section and symbol.section.name in _SPACES
    ]


def _processor(elf: Elf) -> tuple[int, str]:
    if elf.abi_version == 7:
        sm, specific = elf.flags & 0xFF, elf.flags & 0x800
    elif elf.abi_version == 8:
        # CUDA 12 marks the suffix in the flags, and CUDA 13 in a record.
        notes = dict(records(elf, elf.named.get(".nv.compat")))
        sm = elf.flags >> 8 & 0xFF
        specific = elf.flags & 0x8 or any(notes.get(_ARCHITECTURE_SPECIFIC, b""))
    else:
        raise Error(f"this cubin has ABI version {elf.abi_version}, and only 7 and 8 are read")
    return sm, f"sm_{sm}{'a' if specific else ''}"


def _annotation(symbol: ElfSymbol) -> str | None:
    if symbol.type in (OBJECT, _RELOCATABLE_OBJECT):
        return "managed" if symbol.other & _MANAGED else None
    # A reference that lies in a section is a kernel's parameter.
    return None if symbol.section else _REFERENCES.get(symbol.type)


def _resources(elf: Elf) -> dict[tuple[int, int], int]:
    """By a function's symbol and an attribute."""
    return {
        (number(value[:4]), attribute): number(value[4:8])
        for attribute, value in records(elf, elf.named.get(".nv.info"))
        if attribute in (_REGISTERS, _STACK_SIZE)
    }


def _kernel(
    elf: Elf,
    symbol: ElfSymbol,
    resources: Callable[[], dict[tuple[int, int], int]],
    sm: int,
) -> KernelFacts:
    name = symbol.name
    if (info := elf.named.get(f".nv.info.{name}")) is None:
        raise corrupt(f"kernel {name!r} has no .nv.info section")
    described, size, bank_offset, bounds = [], 0, None, {}
    for attribute, value in records(elf, info):
        if attribute in PARAMETER_ATTRIBUTES:
            described.append((attribute, value))
        elif attribute == _TOTAL_SIZE:
            size = number(value[:4])
        elif attribute == _BANK:
            bank_offset = number(value[4:6])
        elif attribute in _BOUNDS:
            lanes = range(0, min(len(value), 12), 4)
            bounds[_BOUNDS[attribute]] = tuple(number(value[at : at + 4]) for at in lanes)
        elif attribute == _BLOCKS_ARE_CLUSTERS:
            bounds["blocks_are_clusters"] = (1,)
        elif attribute == _MAX_REGISTERS and number(value) < _ANY_REGISTERS:
            bounds["max_registers"] = (number(value[:4]),)
    with naming(name):
        arguments = parameters(tuple(described), size, sm)
    reserved = _RESERVED_SHARED if sm >= 90 else 0
    shared = _shared_size(elf, elf.named.get(f".nv.shared.{name}"), reserved)
    # The linker adds the needs of the functions that the kernel calls.
    needs = resources() if elf.linked else {}
    stack = needs.get((symbol.number, _STACK_SIZE))
    return KernelFacts(
        arguments,
        size,
        static_local_size=shared,
        launch_bounds=bounds,
        dispatch=Dispatch(
            private_segment_size=None if stack == _UNKNOWN_SIZE else stack,
            dynamic_stack=None if stack is None else stack == _UNKNOWN_SIZE,
            registers=needs.get((symbol.number, _REGISTERS)),
            constant_bank_offset=bank_offset,
        ),
    )


def _shared_size(elf: Elf, section: Section | None, reserved: int) -> int | None:
    """As `ptxas -v` reports it."""
    if not elf.linked:
        return None  # The linker adds the variables of the functions that the kernel calls.
    if section is None or not section.size:
        return 0
    return section.size - reserved if section.size >= reserved else None
