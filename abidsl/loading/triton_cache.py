"""A kernel from Triton's cache: its binary under its layer, joined with the files beside it."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..formats.registry import naming
from ..formats.source import Source
from ..formats.triton import metadata, signature
from ..formats.triton.metadata import Metadata
from ..formats.triton.signature import Declared
from ..kernels.module import Module
from ..runtime import Argument, Error, Kernel, Kind, Target
from ..runtime.model import sources
from ..runtime.model.arguments import changed
from ..runtime.model.shapes import Encoding, Scalar
from ..runtime.packing.launches import in_three
from ..system.files import STDIN, read_input
from ..targets import catalog
from . import compiled, versions
from .layers import apply_layer


def read(data: bytes, source: Source, target: Target | None, cpu: str | None) -> Module:
    """`data` is the metadata file's. A `target` takes the place of the installed layer."""
    if not isinstance(source, str | os.PathLike) or source == STDIN:
        raise Error("this is Triton's metadata; give its path, since the kernel lies beside it")
    path, facts = Path(source), metadata.read(data)
    layer = versions.for_triton(target or catalog.target(facts.backend.layer), facts.version)
    binary = _beside(path, [facts.backend.binary], "the compiled kernel")
    module = apply_layer(compiled.read(read_input(binary), binary.name, cpu), layer)
    if facts.name not in module.names:
        raise Error(f"{binary.name} has no kernel '{facts.name}'")
    declaration = _beside(path, signature.SUFFIXES, "the kernel's types and divisibilities")
    with naming(declaration.name):
        declared = signature.parameters(
            read_input(declaration).decode(errors="replace"), facts.name
        )
    kernel = _launched_as(module[facts.name], facts)
    arguments = tuple(_arguments(kernel, declared, facts))
    kernel = replace(kernel, arguments=arguments, is_typed=True, find_prototype=None)
    return replace(module, kernels={facts.name: kernel}, errors={})


def _beside(path: Path, suffixes: Sequence[str], holding: str) -> Path:
    files = [path.parent / f"{path.stem}{suffix}" for suffix in suffixes]
    if found := [file for file in files if file.is_file()]:
        return found[0]
    raise Error(f"{files[0].name} must lie beside it, for {holding}")


def _launched_as(kernel: Kernel, facts: Metadata) -> Kernel:
    group = (facts.group_size, 1, 1)
    is_other = kernel.group.required and tuple(in_three(kernel.group.required, 1)) != group
    if is_other or facts.group_size > (kernel.group.most or facts.group_size):
        raise Error(f"its groups of {facts.group_size} threads do not suit the binary beside it")
    bounds = {"required_threads": group} | (
        {"cluster_size": facts.cluster} if facts.cluster else {}
    )
    stated: dict[str, Any] = {**facts.dispatch.known()}
    return replace(
        kernel,
        launch_bounds={**kernel.launch_bounds, **bounds},
        group=replace(kernel.group, required=group, cluster=facts.cluster, uniform=True),
        dispatch=kernel.dispatch._replace(**stated),
    )


def _arguments(kernel: Kernel, declared: Sequence[Declared], facts: Metadata) -> Iterator[Argument]:
    named = [argument for argument in kernel.parameters if not _is_scratch(argument)]
    if len(named) != len(declared):
        raise Error(
            f"the kernel declares {len(declared)} parameters, but the binary has {len(named)}"
            f" besides the scratch pointers of Triton {facts.version}"
        )
    declarations = {id(argument): each for argument, each in zip(named, declared, strict=True)}
    tensor_maps = iter(facts.tensor_maps)
    for argument in kernel.arguments:
        if id(argument) not in declarations:
            yield _filled(argument, facts)
            continue
        name, shape = declarations[id(argument)]
        if shape is None:
            shape = Scalar(facts.backend.descriptor, argument.size or 0, Encoding.BYTES)
            argument = changed(argument, tensor_map=next(tensor_maps, None))
        if shape.size != argument.size:
            raise Error(
                f"'{name}' is {shape.name}, but the binary has {argument.size} bytes for it"
            )
        if argument.index is None:  # A user's layer fills it.
            yield argument
        else:
            kind = Kind.BUFFER if shape.encoding is Encoding.ADDRESS else Kind.VALUE
            yield changed(argument, name=name, kind=kind, shape=shape)


def _is_scratch(argument: Argument) -> bool:
    return argument.index is None and argument.name in ("global_scratch", "profile_scratch")


def _filled(argument: Argument, facts: Metadata) -> Argument:
    """An implicit argument whose value the metadata settles becomes a constant."""
    stated = facts.dispatch.known()
    if argument.source is sources.Source.DYNAMIC_LOCAL_SIZE:
        size = facts.dispatch.dynamic_local_size
        return changed(argument, source=sources.Source.CONSTANT, constant=size)
    if not _is_scratch(argument):
        return argument
    if not stated[f"{argument.name}_size"]:
        return changed(argument, source=sources.Source.CONSTANT, constant=0)
    align = int(stated.get(f"{argument.name}_align", 1))
    shape = Scalar("*void", 8, Encoding.ADDRESS, multiple_of=align if align > 1 else None)
    return changed(argument, shape=shape)
