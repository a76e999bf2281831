"""Choosing the reader for a file, and putting the file's name in its errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Protocol, cast

from ...module import Module
from ...runtime import Error
from .formats import identify
from .variables import Symbol


class Reader(Protocol):
    def read(self, data: bytes, cpu: str | None) -> Module: ...

    def symbols(self, data: bytes) -> dict[str, Symbol]: ...


@contextmanager
def reader_for(data: bytes, name: str) -> Iterator[Reader]:
    format = identify(data)
    try:
        if format not in ("amdgpu", "cubin", "ptx", "zebin"):
            from .containers import advice

            raise Error(advice(format, data, name))
        yield cast(Reader, import_module(f".{format}", __package__))
    except Error as error:
        raise Error(f"{name}: {error}") from None
    except MemoryError:
        raise Error(f"{name}: there is not enough memory to read it") from None
