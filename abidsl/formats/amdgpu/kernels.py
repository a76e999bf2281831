"""AMD code objects. The format is in LLVM's AMDGPUUsage, under "Code Object V3 and Above"."""

from functools import lru_cache, partial

from ...runtime import Access, Argument, Error, InBuffer, Kind, Refusal
from ..arguments import check_slots, implicit, naming, opencl_size, opencl_type, wrong_cpu
from ..containers.processors import fit
from ..elf.metadata import from_msgpack
from ..elf.tables import ALLOCATED, OBJECT, WRITABLE, Bytes, Elf, ElfSymbol, corrupt
from ..elf.variables import Patch, contents, variable_facts
from ..entry import Entry
from ..facts import Facts, KernelFacts
from ..source_types.finder import dwarf_of
from ..source_types.opencl import ArgumentInfo
from ..variables import Symbol, is_compiler_made
from .descriptors import SUFFIX, Descriptors, describe
from .processors import processor

_HSA = 64
_METADATA_NOTE = 32
_VERSIONS = (4, 5, 6)
_HIDDEN = "hidden_"
_KINDS = {
    "by_value": Kind.VALUE,
    "global_buffer": Kind.BUFFER,
    "dynamic_shared_pointer": Kind.LOCAL_BUFFER,
    "image": Kind.IMAGE,
    "sampler": Kind.SAMPLER,
    "pipe": Kind.PIPE,
    "queue": Kind.QUEUE,
}
_ACCESS = {access.value: access for access in Access}
# ABS32_LO, ABS32_HI, ABS64, ABS32 and RELATIVE64.
_PATCHES = {1: Patch(4), 2: Patch(4, 4), 3: Patch(8), 6: Patch(4), 13: Patch(8)}


def read(data: Bytes, cpu: str | None) -> Facts:
    elf = Elf(data)
    target = _target(elf)
    descriptors, lacks_aligns = Descriptors(elf), _is_from_clang_14(elf)
    # A linker keeps the note of each object that it joins.
    notes = [note for type, note in elf.notes(b"AMDGPU") if type == _METADATA_NOTE]
    if not notes:
        raise Error("this AMD code object has no metadata note, so it describes no kernels")
    kernels, built_for = [], None
    for note in notes:
        metadata = from_msgpack(note, "metadata")
        if "amdhsa.kernels" not in metadata:
            raise corrupt("the metadata has no list of kernels")
        actual = processor(elf.flags, metadata.optional_text("amdhsa.target"))
        if cpu and actual and not fit("amdgpu", actual, cpu):
            raise wrong_cpu(actual, cpu)
        built_for = built_for or actual
        for entry in metadata.optional_entries("amdhsa.kernels"):
            read_kernel = partial(_kernel, elf, descriptors.take(entry), entry, lacks_aligns)
            kernels.append((entry.text(".name"), read_kernel))
    # The loader finds only the symbols that are not local.
    variables = [
        variable_facts(symbol, _address_space(symbol))
        for symbol in (_variables(elf) if elf.has_symbols else ())
        if symbol.size and not symbol.is_local and not is_compiler_made(symbol.name)
    ]
    return Facts(target, built_for or cpu, kernels, variables, debug=dwarf_of(elf, data))


def symbols(data: Bytes) -> dict[str, Symbol]:
    elf = Elf(data)
    return contents(elf, _variables(elf), _PATCHES)


def _variables(elf: Elf) -> list[ElfSymbol]:
    return [
        symbol
        for symbol in elf.symbols()
        if symbol.type == OBJECT and not symbol.name.endswith(SUFFIX)
        if symbol.section and symbol.section.flags & ALLOCATED
    ]


def _address_space(symbol: ElfSymbol) -> str | None:
    """Both spaces are the same memory. Only a read-only section shows that one is constant."""
    return None if symbol.section and symbol.section.flags & WRITABLE else "constant"


def _target(elf: Elf) -> str:
    if elf.os_abi != _HSA:
        raise Error(
            "this AMD object is not for amdhsa, and the others (mesa3d, amdpal, r600) do not"
            " list their kernels' arguments; give the LLVM IR that it was compiled from"
        )
    version = elf.abi_version + 2
    if version not in _VERSIONS:
        raise Error(
            f"this is code object version {version}, and only {_VERSIONS[0]} to {_VERSIONS[-1]}"
            f" are read; compile with -mcode-object-version={_VERSIONS[1]}"
        )
    return f"amdhsa-v{version}"


def _kernel(
    elf: Elf, descriptor: ElfSymbol | None, entry: Entry, lacks_aligns: bool
) -> KernelFacts:
    declared: list[Argument] = []
    appended, infos = [], []
    for item in entry.optional_entries(".args"):
        kind = item.text(".value_kind")
        if not kind.startswith(_HIDDEN):
            declared.append(_declared(item, len(declared), lacks_aligns))
            infos.append(ArgumentInfo(item.optional_text(".type_name"), ".is_const" in item))
        elif (name := kind.removeprefix(_HIDDEN)) != "none":
            appended.append(implicit(name, item.number(".offset"), item.number(".size")))
    flat_size = entry.optional_number(".max_flat_workgroup_size")
    bounds = {
        "max_threads": (flat_size,) if flat_size else (),
        "required_threads": entry.optional_numbers(".reqd_workgroup_size"),
        "cluster_size": entry.optional_numbers(".cluster_dims"),
    }
    align = entry.optional_number(".kernarg_segment_align") or None
    described = describe(elf, descriptor, entry)
    end = max(((argument.offset or 0) + (argument.size or 0) for argument in declared), default=0)
    if described.size < end <= (entry.optional_number(".kernarg_segment_size") or 0):
        raise Refusal(f"its arguments take {end} bytes, but its descriptor allows {described.size}")
    arguments = (*declared, *sorted(appended, key=lambda argument: argument.offset or 0))
    with naming(entry.text(".name")):
        check_slots(arguments, described.size)
    return KernelFacts(
        arguments,
        described.size,
        align,
        static_local_size=described.static_local_size,
        launch_bounds={name: lanes for name, lanes in bounds.items() if any(lanes)},
        uniform_groups=bool(entry.optional_number(".uniform_work_group_size")),
        dispatch=described.dispatch,
        argument_infos=tuple(infos),
        warnings=described.warnings,
    )


def _declared(item: Entry, index: int, lacks_aligns: bool) -> Argument:
    return _argument(
        index,
        item.optional_text(".name") or f"arg{index}",
        _KINDS.get(item.text(".value_kind"), Kind.UNKNOWN),
        item.number(".offset"),
        item.number(".size"),
        item.optional_text(".type_name"),
        item.optional_text(".address_space") or None,
        _ACCESS.get(item.optional_text(".access")),
        _pointee_align(item, lacks_aligns),
    )


def _pointee_align(item: Entry, lacks_aligns: bool) -> int | None:
    """clang 14 notes 1 for every local block, although its code reads each at its type's."""
    noted = item.optional_number(".pointee_align") or None
    if noted != 1:
        return noted
    if size := opencl_size(item.optional_text(".type_name").removesuffix("*")):
        return size
    return None if lacks_aligns else 1


def _is_from_clang_14(elf: Elf) -> bool:
    comment = elf.named.get(".comment")
    return bool(comment and b"clang version 14." in bytes(elf.data(comment)))


@lru_cache(maxsize=4096)
def _argument(
    index: int,
    name: str,
    kind: Kind,
    offset: int,
    size: int,
    type_name: str,
    space: str | None,
    access: Access | None,
    pointee_align: int | None,
) -> Argument:
    """A library's kernels have most of their arguments in common, so they share them."""
    return Argument(
        name,
        index,
        kind,
        location=InBuffer(offset),
        size=size,
        align=None,
        type=opencl_type(type_name, size) if kind is Kind.VALUE else None,
        address_space=space,
        image=type_name if kind is Kind.IMAGE and type_name else None,
        access=access,
        pointee_align=pointee_align,
    )
