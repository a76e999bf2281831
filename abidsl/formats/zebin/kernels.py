"""Intel zebins. The format is in IGC's ZEBinWriter/zebin/spec: elf.md and zeinfo.md."""

from functools import partial

from ...kernels.deferred import deferred
from ...kernels.module import Module
from ...runtime import DataLayout, Error, Kernel, Refusal, Target
from ...runtime.model.data_layout import round_up
from ...runtime.model.dispatch import Dispatch
from ...runtime.packing.slots import takes_block
from ...runtime.placement.bounds import limits_from
from ...targets.catalog import target as target_named
from ..arguments import check_slots, naming, wrong_cpu
from ..elf.metadata import Entry, from_yaml
from ..elf.tables import Bytes, Elf
from ..source_types.finder import Finder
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


def read(data: Bytes, cpu: str | None) -> Module:
    elf = Elf(data)
    notes = {type: int.from_bytes(note[:4], "little") for type, note in elf.notes(b"IntelGT")}
    version = notes.get(_IMPLICIT_VERSION_NOTE, 0)
    if version not in _IMPLICIT_VERSIONS:
        raise Error(f"it uses version {version} of the implicit arguments, which has no target")
    target = target_named(f"intel-neo-v{version}")
    layout = (target if elf.bits == 64 else target_named("spir")).data_layout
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
    builders = (
        (name, partial(_kernel, entry, declared.pop(name, []), target, layout, cpu))
        for entry in info.optional_entries("kernels")
        if (name := entry.text("name")) != _NOT_A_KERNEL
    )
    return Module(target.name, *deferred(builders))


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


def _kernel(
    entry: Entry, declared: list[Entry], target: Target, layout: DataLayout, cpu: str | None
) -> Kernel:
    name, payload = entry.text("name"), entry.optional_entries("payload_arguments")
    with naming(name):
        found = arguments(payload, declared, target, layout)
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
    type_names = {
        info.number("index"): info.optional_text("type_name").partition(";")[0] for info in declared
    }
    return Kernel(
        name,
        found,
        size,
        None,
        layout,
        cpu=cpu,
        static_local_size=environment.optional_number("slm_size") or 0,
        first_local_offset=_first_local_offset(environment)
        if any(map(takes_block, found))
        else None,
        launch_bounds=bounds,
        group=limits_from(bounds),
        buffer_align=target.buffer_align(None),
        # IGC's DWARF leaves parameters out, so it is not used.
        find_prototype=Finder(None, tuple(text for _, text in sorted(type_names.items()))),
        dispatch=Dispatch(wavefront_size=environment.optional_number("simd_size")),
    )


def _first_local_offset(environment: Entry) -> int | None:
    """Either the kernel or the runtime adds the size of the kernel's own variables.

    See InlineLocalsResolution.cpp in IGC, and SlmAllocationMode in compute-runtime.
    """
    mode = environment.optional_number("slm_alloc_mode") or _KERNEL_ADDS
    if mode not in (_KERNEL_ADDS, _RUNTIME_ADDS):
        raise Refusal(f"its slm_alloc_mode is {mode}, so where its local buffers start is unknown")
    return 0 if mode == _KERNEL_ADDS else None
