"""What abidsl's own checkout keeps in generated/. Any other run writes all that it generates."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from os.path import realpath
from pathlib import Path, PurePosixPath

from ..spec.model import Spec
from .generate import Run, prepare
from .plan import Request

_OUTPUTS = ("python", "cpp", "c", "rust", "docs")
_EXAMPLES = Path("abidsl/build/examples.txt")
"""In a checkout, the targets that its readers can see in every language."""


def _checkout(request: Request) -> Path:
    return Path(realpath(request.folder)).parent


def is_plain_run(given: Sequence[Path], request: Request) -> bool:
    """Whether it is `abidsl generate` in a checkout, with nothing else asked for."""
    root = _checkout(request)
    is_checkout = (root / _EXAMPLES).is_file()
    is_in_place = is_checkout and Path(realpath(request.folder)) == root / "generated"
    has_shipped_specs = [Path(realpath(path)) for path in given] == [root / "specs"]
    is_usual = replace(request, sections=tuple(request.sections)) == Request(request.folder)
    return is_in_place and has_shipped_specs and is_usual


def prepare_committed(given: Sequence[Path], specs: Sequence[Spec], request: Request) -> Run:
    targets = [spec for spec in specs if not spec.abstract]
    run = prepare(given, targets, specs, replace(request, outputs=_OUTPUTS))
    modules = {spec.name.replace("-", "_") for spec in targets}
    examples = (_checkout(request) / _EXAMPLES).read_text(encoding="utf-8").split()

    def is_kept(path: str) -> bool:
        """The tool runs each target's module with its own runtime, and not with a copy."""
        file = PurePosixPath(path)
        stems = modules if path.startswith("python/") else examples
        is_target = fnmatchcase(str(file.parent), "*/gpuabi") and file.stem in stems
        return is_target or path.startswith("docs/")

    entries = {
        key: replace(entry, files=[path for path in entry.files if is_kept(path)])
        for key, entry in run.after.entries.items()
    }
    files = {path: make for path, make in run.files.items() if is_kept(path)}
    return replace(run, files=files, after=replace(run.after, entries=entries))
