"""The Make rule that tells a build system when to generate again."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from .. import locations
from ..spec.model import Spec


def make_rule(targets: Iterable[str], specs: Sequence[Spec], own_templates: Path | None) -> bytes:
    prerequisites = "".join(f" \\\n  {_escaped(path)}" for path in _inputs(specs, own_templates))
    return f"{' '.join(map(_escaped, targets))}:{prerequisites}\n".encode(errors="surrogateescape")


def _escaped(path: object) -> str:
    return re.sub(r"([ #])", r"\\\1", str(path)).replace("$", "$$")


def _inputs(specs: Sequence[Spec], own_templates: Path | None) -> list[Path]:
    """Every file whose change can change the output."""
    found = {file for spec in specs for file in spec.files}
    for folder in filter(None, [locations.TEMPLATES, own_templates]):
        found.update(file for file in folder.resolve().rglob("*") if _is_source(file))
    for package in ("runtime", "ir", "codegen"):
        found.update((locations.PACKAGE / package).glob("*.py"))
    return sorted(found)


def _is_source(file: Path) -> bool:
    return file.is_file() and file.parent.name != "__pycache__"
