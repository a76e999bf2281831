"""Choosing among the versions that a spec describes, by what a file tells of its producer."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..formats import producers
from ..formats.elf.tables import Bytes
from ..formats.producers import Clue
from ..formats.source import Source
from ..formats.triton.metadata import version_beside
from ..kernels.module import Module
from ..llvm_text.doubts import about_flags
from ..llvm_text.module import PrintedModule
from ..runtime import Error, Target
from ..spec.versions import described, is_within, numbers
from ..targets import catalog, detection

if TYPE_CHECKING:
    from ..spec.model import Spec


def for_source(target: Target | None, source: Source) -> Target | None:
    """A file in Triton's cache has its version in the metadata file beside it."""
    spec = _written_spec(target)
    if not target or not spec or _tool(spec) != "triton":
        return target
    if not isinstance(source, str | os.PathLike):
        return target
    version = version_beside(Path(source))
    return for_triton(target, version) if version else target


def for_triton(target: Target, version: str) -> Target:
    spec = _written_spec(target)
    return catalog.at_version(target, version) if spec and _tool(spec) == "triton" else target


def for_ir(target: Target | None, module: PrintedModule) -> Target | None:
    spec = _written_spec(target)
    if not target or not spec:
        return target
    if detection.is_for_another_version(target, module.triple, module.flags):
        raise Error(f"{next(about_flags(target, module.flags))}; give the compiled binary")
    return _chosen(target, spec, producers.of_ir(_tool(spec), module))


def for_compiled(target: Target, module: Module, data: Bytes) -> Target:
    """`module` is what the data gives without a layer. It may be saved JSON."""
    spec = _written_spec(target)
    if not spec:
        return target
    sizes = {variable.name: variable.size for variable in module.variables}
    return _chosen(target, spec, producers.of_compiled(_tool(spec), data, sizes))


def _written_spec(target: Target | None) -> Spec | None:
    """The target's spec, if it is for a tool that writes the files."""
    spec = catalog.spec_of(target) if target else None
    return spec if spec and spec.versions and spec.versions.writes_files else None


def _tool(spec: Spec) -> str:
    return spec.versions.of.lower() if spec.versions else ""


def _chosen(target: Target, spec: Spec, clues: Sequence[Clue]) -> Target:
    left = list(spec.editions)
    known = f"{spec.name} is for {described(spec)}"
    advice = f"name the version after the layer, as in @{left[-1]}"
    for clue in clues:
        if spec.stated_version and not clue.is_sure:
            continue
        left = [v for v in left if any(is_within(numbers(v), *span) for span in clue.spans)]
        if not left and clue.is_sure:
            raise Error(f"{clue.says}, but {known}")
        knows_latest = any(is_within(numbers(version), clue.latest) for version in left)
        if not left or not (knows_latest or spec.stated_version):
            raise Error(f"{clue.says}, and {known}; {advice}")
    first, *others = (replace(spec.editions[version], examples=()) for version in left)
    if any(other != first for other in others):
        raise Error(f"it does not tell which version made it, and {known}; {advice}")
    return catalog.at_version(target, left[-1])
