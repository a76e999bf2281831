"""A path, or bytes that a caller already holds, as bytes and a name for messages."""

import mmap
import os
import re

from ..runtime import Error
from ..system.files import STDIN, display_name, read_input
from .elf.tables import Bytes

Source = str | os.PathLike[str] | Bytes

_COPIED_BYTES = 16 << 20
"""Kernels are built late, so input is copied where that is cheap: its owner may overwrite it."""
_TEXT = re.compile(r"[\n\0{]|^.{4096}")


def open_source(source: Source) -> tuple[bytes | memoryview, str]:
    if not isinstance(source, str | os.PathLike):
        return _of_buffer(source), "<bytes>"
    if isinstance(source, str) and _TEXT.search(source[:4096]) and not os.path.exists(source):
        raise Error("this is text, not a path; to read what it holds, give text.encode()")
    name = display_name(source)
    try:
        if source != STDIN and os.path.isfile(source) and os.path.getsize(source) > _COPIED_BYTES:
            with open(source, "rb") as file:
                return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)), name
    except OSError as error:
        raise Error(f"{name}: cannot read: {error.strerror}") from None
    return read_input(source), name


def _of_buffer(source: Bytes) -> bytes | memoryview:
    if type(source) is bytes:
        return source
    try:
        view = memoryview(source)
    except TypeError:
        raise TypeError(f"expected a path or bytes, not {type(source).__name__}") from None
    is_kept = view.nbytes > _COPIED_BYTES and view.c_contiguous
    return view.cast("B").toreadonly() if is_kept else view.tobytes()
