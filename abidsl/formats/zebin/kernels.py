"""Intel zebins. The format is in IGC's ZEBinWriter/zebin/spec: elf.md and zeinfo.md."""

from functools import partial

from ...runtime import Error, Refusal
from ...runtime.model.data_layout import round_up
from ...runtime.model.dispatch import Dispatch
from ...runtime.packing.slots import takes_block
from ..arguments import check_slots, naming, wrong_cpu
from ..elf.metadata import from_yaml
from ..elf.tables import Bytes, Elf
from ..entry import Entry
from ..facts import Facts, KernelFacts
from ..source_types.opencl import ArgumentInfo
from ..variables import Symbol
from .devices import DEVICES
from .payload import arguments

_ZE_INFO = 0xFF000011
_PRODUCT_NOTE, _IMPLICIT_VERSION_NOTE = 1, 8
_IMPLICIT_VERSIONS = (0, 1, 2)
_NOT_A_KERNEL = "Intel_Symbol_Table_Void_Program"
_KERNEL_ADDS, _RUNTIME_ADDS = 0, 1
"""Values of slm_alloc_mode."""
_PAYLOAD_MULTIPLE = 32
"""The runtime rounds the cross-thread data up to this (compute-runtime, crossThreadDataSize)."""


def read(data: Bytes, cpu: str | None) -> Facts:
    elf = Elf(data)
    notes = {type: int.from_bytes(note[:4], "little") for type, note in elf.notes(b"IntelGT")}
    version = notes.get(_IMPLICIT_VERSION_NOTE, 0)
    if version not in _IMPLICIT_VERSIONS:
        raise Error(f"it uses version {version} of the implicit arguments, which has no target")
    cpu = _device(notes.get(_PRODUCT_NOTE, 0), cpu)
    sections = elf.of_type(_ZE_INFO)
    if not sections:
        raise Error("this zebin has no .ze_info section, so it describes no kernels")
    info = from_yaml(bytes(elf.data(sections[0])).rstrip(b"\0"), ".ze_info")
    if info.text("version").partition(".")[0] != "1":
        raise Error(f"its .ze_info has version {info.text('version')!r}, and only 1 is read")
    declared = {
        entry.text("name"): entry.optional_entries("args_info")
        for entry in info.optional_entries("kernels_misc_info")
    }
    kernels = []
    for entry in info.optional_entries("kernels"):
        name = entry.text("name")
        if name != _NOT_A_KERNEL:
            kernels.append((name, partial(_kernel, entry, declared.pop(name, []))))
    # IGC's DWARF leaves parameters out, so it is not used.
    sized_like = None if elf.bits == 64 else "spir"
    return Facts(f"intel-neo-v{version}", cpu, kernels, sized_like=sized_like)


def symbols(data: Bytes) -> dict[str, Symbol]:
    raise Error("the variables of a zebin are not read")


def _device(family: int, cpu: str | None) -> str | None:
    names = DEVICES.get(family)
    if names is None:
        return cpu
    # ocloc also takes a version (12.55.8) or a PCI ID (0x56c0), which the file does not keep.
    if not cpu or cpu[0].isdigit():
        return names[0]
    if cpu.lower() not in names:
        raise wrong_cpu(" or ".join(names), cpu)
    return cpu.lower()


def _kernel(entry: Entry, declared: list[Entry]) -> KernelFacts:
    name, payload = entry.text("name"), entry.optional_entries("payload_arguments")
    with naming(name):
        found = arguments(payload, declared)
    ends = (
        (slot.offset or 0) + (slot.size or 0)
        for argument in found
        for slot in argument.pieces or (argument,)
        if slot.offset is not None
    )
    size = round_up(max(ends, default=0), _PAYLOAD_MULTIPLE)
    with naming(name):
        check_slots(found, size)
    environment = entry.optional_entry("execution_env")
    required = environment.optional_numbers("required_work_group_size")
    bounds = {"required_threads": required} if any(required) else {}
    infos = {
        info.number("index"): ArgumentInfo(
            info.optional_text("type_name").partition(";")[0],
            "const" in info.optional_text("type_qualifiers").split(),
        )
        for info in declared
    }
    return KernelFacts(
        found,
        size,
        static_local_size=environment.optional_number("slm_size") or 0,
        adds_static_local=any(map(takes_block, found)) and _kernel_adds(environment),
        launch_bounds=bounds,
        argument_infos=tuple(infos[index] for index in sorted(infos)),
        dispatch=Dispatch(wavefront_size=environment.optional_number("simd_size")),
    )


def _kernel_adds(environment: Entry) -> bool:
    """Either the kernel or the runtime adds the size of the kernel's own variables.

    See InlineLocalsResolution.cpp in IGC, and SlmAllocationMode in compute-runtime.
    """
    mode = environment.optional_number("slm_alloc_mode") or _KERNEL_ADDS
    if mode not in (_KERNEL_ADDS, _RUNTIME_ADDS):
        raise Refusal(f"its slm_alloc_mode is {mode}, so where its local buffers start is unknown")
    return mode == _KERNEL_ADDS
