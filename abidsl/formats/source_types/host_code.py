"""The host's side of a CUDA or HIP program: its kernels' stubs, and its variables."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from ...kernels.names import demangle
from ...kernels.private_names import without_hashes
from ...runtime import Error
from ...runtime.model.prototype import Declared, Prototype
from ...runtime.model.shapes import Member, Shape, Struct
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
_LAMBDA = re.compile(r"'lambda\d*'\([^()]*[()]")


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
        found = list(filter(None, (self._as_called(*stub) for stub in self.stubs[kernel])))
        if not all(is_same_prototype(each, found[0]) for each in found):
            raise Error("the host's objects give it different types")
        return found[0] if found else None

    def _as_called(self, dwarf: Dwarf, stub: str) -> Prototype | None:
        """nvcc writes its stubs while it compiles for the device, so they have its captures.

        If the host's differ, it has a second wrapper for the same lambda, and fills that one.
        """
        prototype = dwarf.function(stub)
        if not prototype:
            return None
        parameters = list(prototype.parameters)
        for position, own in enumerate(dwarf.parameter_type_names(stub)):
            wrappers = self._wrappers[dwarf].get(_tag(own), ()) if own.startswith(_WRAPPERS) else ()
            for other in (other for other in wrappers if other != own):
                name, shape = parameters[position]
                for wrapper in dwarf.types_named(other):
                    spelling = shape.name.removeprefix("const ").removesuffix(" &")
                    parameters[position] = Declared(name, replace(wrapper, name=spelling))
        return prototype._replace(parameters=parameters)

    @cached_property
    def _wrappers(self) -> dict[Dwarf, dict[str, list[str]]]:
        """The names of each object's wrappers, by the lambda that they stand for."""
        found: dict[Dwarf, dict[str, list[str]]] = {dwarf: {} for dwarf in self._objects}
        for dwarf, by_tag in found.items():
            for name in (name for name in dwarf.named_types if name.startswith(_WRAPPERS)):
                by_tag.setdefault(_tag(name), []).append(name)
        return found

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
                lambdas = _LAMBDA.findall(" ".join(each.name for _, each in prototype.parameters))
                for kernel, text in instances[start].items():
                    if all(name in text for name in lambdas):
                        claims.setdefault(kernel, []).append(stub)
        uses = Counter(stub for stubs in claims.values() for stub in stubs)
        return {
            kernel: stubs[0]
            for kernel, stubs in claims.items()
            if len(stubs) == 1 and uses[stubs[0]] == 1
        }


def captures(shape: Shape) -> Sequence[Member] | None:
    """If it could be what stands for a lambda in nvcc's host code, the members that it captures.

    They are called f1, f2 and so on. A pointer that only the host uses can follow.
    """
    if not isinstance(shape, Struct):
        return None
    members = shape.members
    if members and members[-1].name == "data":
        members = members[:-1]
    return members if all(m.name == f"f{n}" for n, m in enumerate(members, 1)) else None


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


def _tag(wrapper: str) -> str:
    """The template argument that names a lambda's function, and its number there."""
    arguments = split(wrapper.partition("<")[2].removesuffix(">").strip())
    return next((each for each in arguments if each.startswith("__nv_dl_tag<")), wrapper)
