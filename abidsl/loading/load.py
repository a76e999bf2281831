"""Laying out any input that holds kernels, recognised by its content."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ..formats import registry
from ..formats.containers.choice import choose, nearest, numbers
from ..formats.containers.contents import Member, is_container, members
from ..formats.containers.processors import is_built_for
from ..formats.llvm_process import read_module
from ..formats.registry import naming
from ..formats.source import Source, open_source, whole
from ..formats.source_types.hosts import host_of
from ..formats.span import Span
from ..formats.triton.metadata import is_metadata
from ..formats.zebin.devices import first_name
from ..kernels.module import Module
from ..runtime import Error, Target
from ..targets import catalog
from . import compiled, versions
from .borrowed import with_types_from
from .from_ir import lay_out
from .library import Progress, read_bitcode, read_modules, target_id
from .saved.reader import read_layout
from .typed import with_source_types

JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")


@dataclass(frozen=True)
class ModuleEntry:
    """One module of a file."""

    index: int
    kind: str
    cpu: str | None
    size: int
    """After decompression."""
    member: str | None
    """The file in an archive that it came from."""


def load(
    source: Source,
    target: str | os.PathLike[str] | None = None,
    cpu: str | None = None,
    *,
    module: int | None = None,
    types: Source | None = None,
) -> Module:
    """The kernels of LLVM IR, a GPU binary, a library, Triton's cache or layout JSON, by name.

    `source` is a path or a bytes-like object. `target` is a shipped target's name or a spec's path;
    by default it is detected. `cpu` chooses among a library's processors, or replaces the one that
    IR names. `module` is an index from `modules`. `types` is a debug build of the same source,
    from which the kernels take their names and types.
    """
    found = read_kernels(source, target, cpu, module)
    return with_source_types(borrow_types(found, types, target, cpu))


def borrow_types(
    module: Module, types: Source | None, target: str | os.PathLike[str] | None, cpu: str | None
) -> Module:
    """A library is read for the module's processor. A single module may be built for any."""
    if types is None:
        return module
    data, name = open_source(types)
    own_cpu = cpu or next((kernel.cpu for kernel in module.values()), None)
    lender_cpu = own_cpu if is_container(data) else None
    lender = _read_opened(data, name, types, target, lender_cpu, None, iter, None)
    return with_types_from(module, lender, name)


def modules(source: Source) -> list[ModuleEntry]:
    """What a library, fat binary, bundle or archive holds."""
    return list_modules(source)


def list_modules(source: Source, progress: Progress = iter) -> list[ModuleEntry]:
    data, name = open_source(source)
    found = members(data, name)
    if not is_container(data):
        content = whole(data, name)
        module = _bare(content, source, name, None, None)
        kind = "layout" if JSON_START.match(content) else found[0].kind.replace("unknown", "ir")
        cpu = next((kernel.cpu for kernel in module.values()), None)
        return [ModuleEntry(0, kind, cpu, len(data), None)]
    with naming(name):
        return [ModuleEntry(m.index, m.kind, m.cpu, m.size, m.part.origin) for m in progress(found)]


def read_kernels(
    source: Source,
    target: str | os.PathLike[str] | None,
    cpu: str | None,
    index: int | None,
    progress: Progress = iter,
    asked: Sequence[str] | None = None,
) -> Module:
    """`asked` names the kernels that the caller will use, or is empty if it will use them all.

    It only saves time. The result may then lack the others. Unlike `load`, this leaves the
    kernels without their source's types.
    """
    data, name = open_source(source)
    return _read_opened(data, name, source, target, cpu, index, progress, asked)


def _read_opened(
    data: Span,
    name: str,
    source: Source,
    target: str | os.PathLike[str] | None,
    cpu: str | None,
    index: int | None,
    progress: Progress,
    asked: Sequence[str] | None,
) -> Module:
    """A pipe can be opened only once, so `source` serves only to find the files beside it."""
    named = None if target is None else catalog.target(target)
    plain_cpu = processor_name(cpu)
    with naming(name):
        named = versions.for_source(named, source)
    if not is_container(data):
        _refuse_index(name, index)
        return _bare(whole(data, name), source, name, named, plain_cpu)

    def read(member: Member) -> Module:
        place = str(member)
        with naming(place):
            kind, content = member.kind, member.data()
        if kind == "bitcode":
            return read_bitcode(member, named, plain_cpu)
        module = compiled.read_lazily(content, place, plain_cpu, named, kind)
        with naming(place):
            module = _under(module, named, content)
            return module.built() if asked is not None and not asked else module

    found = members(data, name)
    with naming(name):
        chosen, warnings = choose(found, target_id(cpu), index)
        device = target_id(cpu) if index is None else None
        module = read_modules(chosen, read, name, device, warnings, asked or (), progress)
        return replace(module, host=host_of(data))


def read_one(
    source: Source, cpu: str | None, index: int | None, kernels: Mapping[str, str | None]
) -> tuple[bytes, str]:
    """The bytes and name of a single module: the file, or one that it holds.

    `kernels`, each with its processor, settle what `cpu` and `index` leave open.
    """
    data, name = open_source(source)
    if not is_container(data):
        _refuse_index(name, index)
        return whole(data, name), name
    found = members(data, name)
    with naming(name):
        device = target_id(cpu) or next(iter(kernels.values()), None)
        chosen, _ = choose(found, device, index)
        if len(chosen) > 1 and kernels:
            counts = [len(kernels.keys() & member.names()) for member in chosen]
            if not any(counts):
                raise Error(f"it has none of the IR's kernels, in {numbers(chosen)}")
            chosen = [m for m, count in zip(chosen, counts, strict=True) if count == max(counts)]
            chosen = nearest(chosen, device)
        if len(chosen) > 1:
            raise Error(f"one module is needed, so choose with --module among {numbers(chosen)}")
        return bytes(chosen[0].data()), f"{name}: {chosen[0]}"


def processor_name(text: str | None) -> str | None:
    """As LLVM spells it: in lower case, and without the features of a target ID."""
    return (target_id(text) or "").partition(":")[0] or None


def _refuse_index(name: str, index: int | None) -> None:
    if index:
        raise Error(f"{name}: it has no module {index}, since it is a single one")


def _bare(data: bytes, source: Source, name: str, target: Target | None, cpu: str | None) -> Module:
    if registry.identify(data):
        module, cpu = compiled.read(data, name, cpu, target), None
    elif JSON_START.match(data) and is_metadata(data):
        from . import triton_cache  # It needs the spec's model, which is slow to import.

        with naming(name):
            return triton_cache.read(data, source, target, cpu)
    elif JSON_START.match(data):
        module = read_layout(data, name)
    else:
        return lay_out(read_module(data, name), name, target, cpu)
    with naming(name):
        module = _under(module, target, data)
        for kernel in module.values():
            if cpu and not is_built_for(first_name(kernel.cpu or ""), first_name(cpu)):
                raise Error(f"it was laid out for {kernel.cpu}, not {cpu}; leave the cpu out")
    is_silent = not module.names and not module.warnings
    return replace(module, warnings=("it has no kernels",)) if is_silent else module


def _under(module: Module, target: Target | None, data: bytes | memoryview) -> Module:
    """A binary is already laid out, so a target can only agree with it or add to it."""
    if target is None or target.name == module.target:
        return module
    from .layers import apply_layer  # It needs the spec's model, which is slow to import.

    return apply_layer(module, versions.for_compiled(target, module, data))
