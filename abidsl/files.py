"""Reading a user's file within a limit, and writing one whole or not at all."""

import os
import stat
import sys
from pathlib import Path

from .runtime import Error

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


def _mode(path: str | os.PathLike[str]) -> int | None:
    try:
        return os.stat(path).st_mode
    except FileNotFoundError:
        return None


def write_output(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace a file in one step. `-` is standard output."""
    if path == STDIN:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        return
    try:
        mode = _mode(path)
        if mode is not None and not stat.S_ISREG(mode):
            Path(path).write_bytes(data)  # A device or a pipe cannot be replaced.
            return
        final = Path(os.path.realpath(path))
        staged = final.with_name(f".{final.name}.{os.getpid()}.tmp")
        try:
            staged.write_bytes(data)
            if mode is not None:
                staged.chmod(stat.S_IMODE(mode))
            staged.replace(final)
        finally:
            staged.unlink(missing_ok=True)
    except OSError as error:
        raise _fault(path, f"cannot write: {error.strerror}") from None
