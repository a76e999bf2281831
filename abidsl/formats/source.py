"""A path, or bytes that a caller already holds, as bytes and a name for messages."""

import os
import re
import sys
import threading
import weakref
from pathlib import Path

from ..runtime import Error
from ..system.files import MAX_INPUT_BYTES, STDIN, display_name, read_input
from . import registry
from .containers.parts import MAX_MODULE_BYTES
from .elf.tables import Bytes, Corrupt
from .span import Span

Source = str | os.PathLike[str] | Bytes

_COPIED_BYTES = 16 << 20
"""A file up to this size is read at once, so that nothing that happens to it later matters."""
_TEXT = re.compile(r"[\n\0{]|^.{4096}")


def open_source(source: Source) -> tuple[Span, str]:
    if not isinstance(source, str | os.PathLike):
        return Span.of(_copied(source)), "<bytes>"
    if isinstance(source, str) and _TEXT.search(source[:4096]) and not os.path.exists(source):
        raise Error("this is text, not a path; to read what it holds, give text.encode()")
    name = display_name(source)
    if source == STDIN or not os.path.isfile(source):
        return Span.of(read_input(source)), name
    with registry.naming(name):
        return open_file(Path(source)), name


def open_file(path: Path) -> Span:
    try:
        file = _File(path)
        if file.size <= _COPIED_BYTES:
            return Span.of(file.read(0, file.size), path.resolve())
        return Span(file.read, 0, file.size, path.resolve())
    except OSError as error:
        raise Error(f"cannot read: {error.strerror}") from None


def whole(data: Span, name: str) -> bytes:
    """The bytes of a file that is a single module."""
    with registry.naming(name):
        limit = MAX_MODULE_BYTES if registry.identify(data) else MAX_INPUT_BYTES
        if len(data) > limit:
            raise Error(f"larger than the limit of {limit >> 20} MiB")
        return bytes(data)


def _copied(source: Bytes) -> bytes:
    """Kernels are built late, and by then the owner of a buffer may have overwritten it."""
    if type(source) is bytes:
        return source
    try:
        return memoryview(source).tobytes()
    except TypeError:
        raise TypeError(f"expected a path or bytes, not {type(source).__name__}") from None


class _File:
    """A large file, which a build may rewrite at any time.

    It is not mapped into memory, because a mapping shows the new bytes, or raises SIGBUS.
    """

    def __init__(self, path: Path) -> None:
        self._file = path.open("rb")
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self._opened = os.fstat(self._file.fileno())
        self.size = self._opened.st_size

    def read(self, start: int, size: int) -> bytes:
        try:
            data = self._read(start, size)
            # A write changes the times first, so what was read before this check is the old.
            is_intact = len(data) == size and not self._has_changed()
        except OSError as error:
            raise Corrupt(f"cannot read: {error.strerror}") from None
        if not is_intact:
            raise Corrupt("the file has changed since it was opened; load it again")
        return data

    def _read(self, start: int, size: int) -> bytes:
        if sys.platform == "win32":
            with self._lock:
                self._file.seek(start)
                return self._file.read(size)
        # A fork shares the file's position, so that is not used. One call gives under 2 GiB.
        end, step = start + size, 1 << 30
        pieces = range(start, end, step)
        return b"".join(os.pread(self._file.fileno(), min(step, end - at), at) for at in pieces)

    def _has_changed(self) -> bool:
        old, now = self._opened, os.fstat(self._file.fileno())
        if (now.st_size, now.st_mtime_ns) != (old.st_size, old.st_mtime_ns):
            return True
        # `cp -p` restores the time of modification. A file that was only unlinked is still whole.
        return now.st_ctime_ns != old.st_ctime_ns and now.st_nlink == old.st_nlink
