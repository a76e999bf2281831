"""Changing an output folder: all of the changes, or none."""

import errno
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..runtime import Error
from .generate import Change

_STOPS = ("SIGINT", "SIGTERM", "SIGHUP")


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Make the folder, and wait until no other run is using it."""
    with ExitStack() as undo:
        try:
            _make_folder(folder, undo)
        except OSError as error:
            raise Error(f"{folder}: cannot make the folder: {error.strerror}") from None
        if sys.platform != "win32":
            import fcntl

            descriptor = os.open(folder, os.O_RDONLY)
            undo.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def apply(folder: Path, changes: Sequence[Change]) -> None:
    """Every new file is written in full beside its place before the first takes it."""
    with ExitStack() as undo:
        for change in changes:
            if change.new is not None:
                _stage(folder / change.path, change.new, undo)
        with _uninterrupted():
            for change in changes:
                path = folder / change.path
                if change.new is None:
                    path.unlink()
                    _remove_if_empty(path.parent, folder)
                else:
                    _staged(path).replace(path)


def _staged(path: Path) -> Path:
    # The name is fixed, so the next run clears what a killed one left.
    return path.with_name(f".{path.name}.abidsl-tmp")


def _stage(path: Path, data: bytes, undo: ExitStack) -> None:
    try:
        _make_folder(path.parent, undo)
        undo.callback(_remove_staged, path)
        _staged(path).write_bytes(data)
    except OSError as error:
        raise Error(f"{path}: cannot write: {error.strerror}") from None


def _remove_staged(path: Path) -> None:
    with suppress(OSError):
        _staged(path).unlink()


def _make_folder(folder: Path, undo: ExitStack) -> None:
    """Folders that it makes are removed again if they stay empty."""
    if not folder.is_dir():
        if folder.is_symlink():
            raise OSError(errno.ENOTDIR, f"the link {folder} leads to no folder")
        _make_folder(folder.parent, undo)
        folder.mkdir(exist_ok=True)
        undo.callback(_remove_if_empty, folder, folder.parent)


def _remove_if_empty(folder: Path, above: Path) -> None:
    with suppress(OSError):
        while folder != above:
            folder.rmdir()
            folder = folder.parent


@contextmanager
def _uninterrupted() -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.Signals[name] for name in _STOPS])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)
