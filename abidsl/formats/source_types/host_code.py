"""The host's side of a CUDA or HIP program: its kernels' stubs, and its variables."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from ...kernels.names import demangle
from ...kernels.private_names import without_hashes
from ...runtime import Error
from ...runtime.model.prototype import Declared, Prototype
from ...runtime.model.shapes import Shape
from ...runtime.source_types.c_types import split
from ...runtime.source_types.pointees import is_same_prototype, is_same_throughout
from ..containers import archive
from ..containers.parts import Allowance
from ..elf.tables import Elf
from ..span import Span
from .dwarf import Dwarf
from .finder import has_dwarf

_STUB = "__device_stub__"
_NVCC_STUB = re.compile(rf"{_STUB}(Z(?:N|(\d{{1,4}}))(.*))")
_WRAPPERS = ("__nv_dl_wrapper_t<", "__nv_hdl_wrapper_t<")
_LAMBDA = re.compile(r"::'lambda\d*'\(.*\)$")


class HostCode:
    def __init__(self, data: Span) -> None:
        """From a program, a shared or static library, or an object."""
        self._objects = [Dwarf(each) for each in _objects(data) if has_dwarf(Elf(each))]
        self.has_debug_information = bool(self._objects)
        self.stubs: dict[str, list[tuple[Dwarf, str]]] = {}
        """By a kernel's symbol, the functions that take its arguments."""
        for dwarf in self._objects:
            for symbol, name in dwarf.function_names.items():
                for kernel in _kernels_of(symbol, name):
                    self.stubs.setdefault(kernel, []).append((dwarf, symbol))

    def prototype(self, kernel: str) -> Prototype | None:
        found = list(filter(None, (dwarf.function(stub) for dwarf, stub in self.stubs[kernel])))
        if not all(is_same_prototype(each, found[0]) for each in found):
            raise Error("the host's objects give it different types")
        if not found:
            return None
        return found[0]._replace(parameters=list(map(self._as_called, found[0].parameters)))

    def _as_called(self, parameter: Declared) -> Declared:
        name = parameter.shape.name.removesuffix(" &")
        if _LAMBDA.search(name) and name in self._wrappers:
            return Declared(parameter.name, replace(self._wrappers[name], name=name))
        return parameter

    @cached_property
    def _wrappers(self) -> dict[str, Shape]:
        return dict(pair for dwarf in self._objects for pair in _wrappers_as_called(dwarf))

    def variable(self, symbol: str) -> Shape | None:
        """gcc records no symbol for a static variable, so that goes by its name."""
        plain = without_hashes(symbol)[0]
        for name in (symbol, plain, demangle(plain)):
            if shape := _agreed(dwarf.variable(name) for dwarf in self._objects):
                return shape
        return None

    def type_named(self, name: str) -> Shape | None:
        """clang describes no stub for HIP, which leaves only a type's name to go by."""
        return _agreed(shape for dwarf in self._objects for shape in dwarf.types_named(name))

    def lambda_stubs(self, kernels: Iterable[str]) -> dict[str, str]:
        """nvcc mangles a lambda in one way for the host, and in another for the device.

        The two names agree up to the lambda, and the stub's parameter has the device's name for it.
        """
        instances: dict[str, dict[str, str]] = {}
        for kernel in kernels:
            start, has_lambda, _ = kernel.partition("EUl")
            if has_lambda:
                instances.setdefault(start, {})[kernel] = demangle(kernel)
        claims: dict[str, list[str]] = {}
        for stub in self.stubs:
            start, has_lambda, _ = stub.partition("EUnv")
            if has_lambda and start in instances and (prototype := self.prototype(stub)):
                names = [shape.name.removesuffix(" &") for _, shape in prototype.parameters]
                lambdas = [name for name in names if _LAMBDA.search(name)]
                for kernel, text in instances[start].items():
                    if all(name in text for name in lambdas):
                        claims.setdefault(kernel, []).append(stub)
        uses = Counter(stub for stubs in claims.values() for stub in stubs)
        return {
            kernel: stubs[0]
            for kernel, stubs in claims.items()
            if len(stubs) == 1 and uses[stubs[0]] == 1
        }


def is_lambda_wrapper(shape: Shape) -> bool:
    """What stands for a device's lambda in nvcc's host code. Its captures are f1, f2 and so on."""
    return shape.name.startswith(_WRAPPERS) or _LAMBDA.search(shape.name) is not None


def _agreed(shapes: Iterable[Shape | None]) -> Shape | None:
    found = list(filter(None, shapes))
    if not all(is_same_throughout(each, found[0]) for each in found):
        raise Error("the host has different types under that name")
    return found[0] if found else None


def _objects(data: Span) -> Iterator[Span]:
    parts = [data]
    if bytes(data[:8]) == b"!<arch>\n":
        groups = archive.groups(data, Allowance(len(data)))
        parts = [
            part.content for group in groups for part in group if isinstance(part.content, Span)
        ]
    return (part for part in parts if bytes(part[:4]) == b"\x7fELF")


def _kernels_of(symbol: str, name: str) -> Iterator[str]:
    """The symbols that a kernel can have, if this function is its stub."""
    if mangled := _NVCC_STUB.fullmatch(name):
        yield f"_{mangled[1]}"
        if mangled[2]:  # The stub of an `extern "C"` kernel has a mangled name too.
            yield mangled[3][: int(mangled[2])]
    elif symbol.startswith(_STUB):
        yield symbol.removeprefix(_STUB)
    elif _STUB in symbol:  # clang's is mangled as the kernel is, with a prefix to its name.
        kernel = name.partition("<")[0]
        stub = _STUB + kernel
        yield symbol.replace(f"{len(stub)}{stub}", f"{len(kernel)}{kernel}", 1)


def _wrappers_as_called(dwarf: Dwarf) -> Iterator[tuple[str, Shape]]:
    """By the device's name for a lambda, the wrapper that the host fills, if that is another.

    nvcc writes its stubs while it compiles for the device, so they have the device's captures.
    """
    by_tag: dict[str, list[str]] = {}
    for name in dwarf.named_types:
        if name.startswith(_WRAPPERS):
            by_tag.setdefault(_tag(name), []).append(name)
    for name, keys in dwarf.named_types.items():
        if name.startswith("_ZZ") and (key := dwarf.types.unaliased(keys[0])):
            own = dwarf.entry(key).name
            namesakes = by_tag.get(_tag(own), ()) if own.startswith(_WRAPPERS) else ()
            for other in (other for other in namesakes if other != own):
                yield from ((demangle(name), shape) for shape in dwarf.types_named(other))


def _tag(wrapper: str) -> str:
    """The template argument that names a lambda's function, and its number there."""
    arguments = split(wrapper.partition("<")[2].removesuffix(">").strip())
    return next((each for each in arguments if each.startswith("__nv_dl_tag<")), wrapper)
