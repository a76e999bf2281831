"""What abidsl's own checkout keeps in generated/. Any other run writes all that it generates."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from os.path import realpath
from pathlib import Path, PurePosixPath

from ..spec.model import Spec
from ..system import locations
from .generate import Run, prepare
from .plan import Request

_OUTPUTS = ("python", "cpp", "c", "rust", "docs")
_EXAMPLES = ("amdhsa_v5", "spir64")
"""The targets that readers of the repository can see in every language."""


def is_plain_run(given: Sequence[Path], request: Request) -> bool:
    """Whether it is `abidsl generate` in the checkout, with nothing else asked for."""
    is_in_place = Path(realpath(request.folder)) == locations.MANIFEST.parent
    has_shipped_specs = [Path(realpath(path)) for path in given] == [locations.SPECS]
    is_usual = replace(request, sections=tuple(request.sections)) == Request(request.folder)
    return is_in_place and has_shipped_specs and is_usual


def prepare_committed(given: Sequence[Path], specs: Sequence[Spec], request: Request) -> Run:
    targets = [spec for spec in specs if not spec.abstract]
    run = prepare(given, targets, specs, replace(request, outputs=_OUTPUTS))
    modules = {spec.name.replace("-", "_") for spec in targets}

    def is_kept(path: str) -> bool:
        """The tool runs each target's module with its own runtime, and not with a copy."""
        file = PurePosixPath(path)
        stems = modules if path.startswith("python/") else _EXAMPLES
        is_target = fnmatchcase(str(file.parent), "*/gpuabi") and file.stem in stems
        return is_target or path.startswith("docs/")

    entries = {
        key: replace(entry, files=[path for path in entry.files if is_kept(path)])
        for key, entry in run.after.entries.items()
    }
    files = {path: make for path, make in run.files.items() if is_kept(path)}
    return replace(run, files=files, after=replace(run.after, entries=entries))
