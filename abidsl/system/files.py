"""Reading a user's file within a limit, and writing files whole or not at all."""

import os
import shutil
import signal
import sys
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TextIO

from ..runtime import Error
from .authorship import may_replace

MAX_INPUT_BYTES = 256 << 20
STDIN = "-"


def _fault(path: str | os.PathLike[str], cause: str) -> Error:
    return Error(f"{display_name(path)}: {cause}")


def read_input(path: str | os.PathLike[str], limit: int = MAX_INPUT_BYTES) -> bytes:
    """The bytes of a file, or of standard input for `-`."""
    too_large = f"larger than the limit of {limit >> 20} MiB"
    if path == STDIN and sys.stdin is None:  # Descriptor 0 may be anything by now.
        raise _fault(path, "cannot read: it is closed")
    try:
        with open(0 if path == STDIN else path, "rb", closefd=path != STDIN) as stream:
            if os.fstat(stream.fileno()).st_size > limit:
                raise _fault(path, too_large)
            data = bytearray()
            while chunk := stream.read(1 << 20):
                data += chunk
                if len(data) > limit:
                    raise _fault(path, too_large)
    except OSError as error:
        raise _fault(path, f"cannot read: {error.strerror}") from None
    return bytes(data)


def display_name(path: str | os.PathLike[str]) -> str:
    return "<stdin>" if path == STDIN else os.fspath(path)


def path_from(folder: Path, path: Path) -> str:
    """With forward slashes. It is relative, unless Windows has the two on different drives."""
    if path.drive.lower() != folder.drive.lower():
        return path.as_posix()
    return Path(os.path.relpath(path, folder)).as_posix()


def write_output(path: str | os.PathLike[str], data: bytes) -> None:
    """Write a file in one step, unless that would destroy one. `-` is standard output."""
    check_output(path, data)
    try:
        if stream := _standard_stream(path):
            stream.flush()
            stream.buffer.write(data)
        elif _is_stream(path):
            with open(path, "ab") as device:
                device.write(data)
        else:
            is_link = os.path.islink(path)
            replace_files({Path(os.path.realpath(path) if is_link else path): data})
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _fault(path, f"cannot write: {error.strerror}") from None


def check_output(path: str | os.PathLike[str], data: bytes) -> None:
    """Raises if something lies at `path` that abidsl did not write."""
    if _standard_stream(path) or _is_stream(path) or not os.path.exists(path):
        return
    if os.path.isdir(path):
        raise _fault(path, "cannot write: it is a folder")
    is_readable = os.path.isfile(path) and os.path.getsize(path) <= MAX_INPUT_BYTES
    if not is_readable or not may_replace(read_input(path), data):
        raise _fault(path, "abidsl did not write this file; move it away, or name another")


def _standard_stream(path: str | os.PathLike[str]) -> TextIO | None:
    """A name such as /dev/stdout leads to the file that the shell has opened for a stream."""
    if path == STDIN:
        return sys.stdout
    for descriptor, stream in ((1, sys.stdout), (2, sys.stderr)):
        with suppress(OSError):
            if os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return stream
    return None


def _is_stream(path: str | os.PathLike[str]) -> bool:
    if os.path.dirname(os.path.abspath(path)) in ("/dev/fd", "/proc/self/fd"):
        return True
    return Path(path).is_fifo() or Path(path).is_char_device()


def replace_files(files: Mapping[Path, bytes | None], suffix: str = ".tmp") -> None:
    """Write each file in full beside its place, and then move them all, in order. None removes."""
    staged = {}
    with ExitStack() as undo:
        try:
            for path, data in files.items():
                if data is not None:
                    staged[path] = path.parent / f".{os.urandom(8).hex()}{suffix}"
                    with staged[path].open("xb") as stream:
                        undo.callback(staged[path].unlink, missing_ok=True)
                        stream.write(data)
                    with suppress(FileNotFoundError):
                        shutil.copymode(path, staged[path])
            if sys.platform != "win32":
                stops = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
                earlier = signal.pthread_sigmask(signal.SIG_BLOCK, stops)
                undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, earlier)
            for path in files:
                if path in staged:
                    staged[path].replace(path)
                else:
                    path.unlink()
        except OSError as error:
            raise _fault(path, f"cannot write: {error.strerror}") from None
