"""Where the shipped specs, templates and generated code are, and a user's own specs."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..runtime import Error

PACKAGE = Path(__file__).resolve().parents[1]
_DATA = PACKAGE / "data" if (PACKAGE / "data").is_dir() else PACKAGE.parent

SPECS = _DATA / "specs"
LAYERS = _DATA / "layers"
TEMPLATES = _DATA / "templates"
GENERATED_PYTHON = _DATA / "generated" / "python" / "gpuabi"
MANIFEST = _DATA / "generated" / ".abidsl-manifest.json"

_searched: list[tuple[Path, ...]] = []


def is_checkout(root: Path) -> bool:
    """Whether it is a checkout of abidsl, although another installation may be running."""
    return (root / "abidsl" / "__main__.py").is_file()


def own_folders() -> tuple[Path, ...]:
    """The folders of a user's specs, best first."""
    if _searched:
        return _searched[-1]
    listed = os.environ.get("ABIDSL_SPECS", "").split(os.pathsep)
    return tuple(folder(word, "ABIDSL_SPECS") for word in listed if word)


def folder(word: str, origin: str) -> Path:
    if not os.path.isdir(path := os.path.expanduser(word)):
        raise Error(f"{origin} names '{word}', which is no folder")
    return Path(path)


@contextmanager
def searching(folders: Iterable[Path]) -> Iterator[None]:
    """For a command: these take the place of `ABIDSL_SPECS`, in every thread."""
    _searched.append(tuple(folders))
    try:
        yield
    finally:
        _searched.pop()
