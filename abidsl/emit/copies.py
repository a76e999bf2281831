"""Ordinary source files that are copied beside the generated ones."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TypeVar

from .backend import DEFAULT_PACKAGE, Files, Job

_File = TypeVar("_File")


def copies(files: Iterable[Path], root: Path, job: Job, comment: Callable[[str], str]) -> Files:
    """Each keeps its path from `root`, under the package."""

    def copy(file: Path) -> str:
        text = file.read_text(encoding="utf-8")
        return comment(job.banner) + text.replace(DEFAULT_PACKAGE, job.package)

    paths = ((file, file.relative_to(root).as_posix()) for file in files)
    return {f"{job.package}/{path}": partial(copy, file) for file, path in paths}


def needed(first: Iterable[_File], imports: Callable[[_File], Iterable[_File]]) -> set[_File]:
    """The first files, and all that they import in turn."""
    found, waiting = set(), list(first)
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            waiting += imports(file)
    return found
