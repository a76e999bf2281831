"""The rule that tells a build system when to generate again."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..runtime import Error
from ..spec.model import Spec
from ..system import locations
from .plan import Request


def inputs(given: Sequence[Path], specs: Sequence[Spec], request: Request) -> list[str]:
    """Every file whose change can change the output, and every folder where a new file can."""
    output = request.folder.resolve()
    found = {file for spec in specs for file in spec.files}
    # A new file beside a spec can take its parent's place. A build changes the folders above its
    # output all the time, so those are left out.
    found |= {file.parent for file in found if not output.is_relative_to(file.parent)}
    for path in (*given, *locations.own_folders()):
        found.add(Path(os.path.abspath(path)))  # Not resolved, since a link can be redirected.
        found.update(folder for folder, _ in _walk(path, output))
    if request.style.path:
        found.add(request.style.path)
    for folder, files in _walk(request.own_templates, output) if request.own_templates else ():
        found.update([folder, *files])
    for root in (locations.TEMPLATES, locations.PACKAGE):
        found.update(file for _, files in _walk(root, output) for file in files)
    return sorted(path.as_posix() for path in found if path.exists())


def _walk(root: Path, output: Path) -> Iterator[tuple[Path, list[Path]]]:
    for name, folders, files in os.walk(root.resolve()):
        folder = Path(name)
        skipped = ("__pycache__", output.name if output.parent == folder else "")
        folders[:] = (n for n in folders if n not in skipped and not n.startswith("."))
        yield folder, [folder / n for n in files if not n.startswith(".")]


def for_ninja(targets: Sequence[str], prerequisites: Sequence[str]) -> bytes:
    """One rule in GCC's syntax, which CMake reads too."""
    lines = "".join(f" \\\n  {_escaped(path)}" for path in prerequisites)
    return os.fsencode(f"{' '.join(map(_escaped, targets))}:{lines}\n")


def for_make(targets: Sequence[str], prerequisites: Sequence[str]) -> bytes:
    """Each prerequisite also gets an empty rule, or Make would stop when the file is gone."""
    words = list(map(_matched, prerequisites))
    empty_rules = "".join(f"{_escaped(word)}:\n" for word in words)
    return for_ninja(list(map(_matched, targets)), words) + os.fsencode(empty_rules)


def for_cargo(targets: Sequence[str], prerequisites: Sequence[str]) -> bytes:
    """What a build script prints. There is no escape, so a line break would start a directive."""
    if broken := [path for path in prerequisites if "\n" in path]:
        raise Error(f"Cargo cannot watch {broken[0]!r}, since it holds a line break")
    return os.fsencode("".join(f"cargo:rerun-if-changed={path}\n" for path in prerequisites))


FORMATS = {"make": for_make, "ninja": for_ninja, "cargo": for_cargo}


def _matched(path: str) -> str:
    """Make has no escape for some characters, but it expands wildcards, so `?` stands for them."""
    drive, rest = os.path.splitdrive(path)
    return drive + re.sub(r"[][:;=%|*\\\t\n\r]|[)&]$", "?", rest)


def _escaped(path: str) -> str:
    return re.sub(r"([ #])", r"\\\1", path).replace("$", "$$")
