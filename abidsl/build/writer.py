"""Changing an output folder: all of the changes, or none."""

import errno
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..runtime import Error
from ..system.files import replace_files
from .generate import STAGED, Change

if sys.platform != "win32":
    import fcntl


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Make the folder, and wait until no other run is using it."""
    with ExitStack() as undo:
        _make_folder(folder, undo)
        if sys.platform != "win32":
            descriptor = os.open(folder, os.O_RDONLY)
            undo.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def apply(folder: Path, changes: Sequence[Change]) -> None:
    with ExitStack() as undo:
        for change in changes:
            parent = (folder / change.path).parent
            if change.new is None:
                undo.callback(_remove_if_empty, parent, folder)
            else:
                _make_folder(parent, undo)
        replace_files({folder / change.path: change.new for change in changes}, STAGED)


def _make_folder(folder: Path, undo: ExitStack) -> None:
    """Folders that it makes are removed again if they stay empty."""
    try:
        for step in reversed((folder, *folder.parents)):
            if not step.is_dir():
                if step.is_symlink():
                    raise OSError(errno.ENOTDIR, f"the link {step} leads to no folder")
                step.mkdir(exist_ok=True)
                undo.callback(_remove_if_empty, step, step.parent)
    except OSError as error:
        raise Error(f"{folder}: cannot make the folder: {error.strerror}") from None


def _remove_if_empty(folder: Path, above: Path) -> None:
    with suppress(OSError):
        while folder != above:
            folder.rmdir()
            folder = folder.parent
