"""Asking a real compiler how it lays out kernels."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from ...runtime import Error, Kernel, Target, matches
from .. import answers
from ..differences import Scope
from ..toolchain import Rejection, Toolchain
from .probes import GcnProbes, R600Probes
from .samples import Sample, Setting, module_text


class Oracle(Protocol):
    def versions(self) -> list[str]: ...

    def ask(self, setting: Setting, samples: Sequence[Sample]) -> Mapping[str, Kernel]:
        """Raises Rejection if the compiler fails on any of them."""

    def visible(self, kernel: Kernel, target: Target) -> tuple[Kernel, Scope]:
        """A spec's layout in the terms that `ask` answers in."""


class _Metadata:
    def __init__(self, toolchain: Toolchain) -> None:
        self._toolchain = toolchain

    def versions(self) -> list[str]:
        return [self._toolchain.back_end_version()]

    def _compile(self, setting: Setting, samples: Sequence[Sample], assembly: bool) -> bytes:
        text = module_text(setting, samples)
        return self._toolchain.compile(
            text, setting.triple, setting.cpu, setting.features, assembly
        )

    def ask(self, setting: Setting, samples: Sequence[Sample]) -> Mapping[str, Kernel]:
        return answers.of_binary(self._compile(setting, samples, False), answers.OUTPUT).module

    def visible(self, kernel: Kernel, target: Target) -> tuple[Kernel, Scope]:
        return kernel, Scope.of(target, source_kinds=True)


class _Ptxas(_Metadata):
    def versions(self) -> list[str]:
        return [*super().versions(), self._toolchain.ptxas_version()]

    def ask(self, setting: Setting, samples: Sequence[Sample]) -> Mapping[str, Kernel]:
        ptx = self._compile(setting, samples, True)
        found = answers.of_ptx(ptx, answers.OUTPUT, self._toolchain, setting.cpu)
        if found.ptx_only:
            raise Rejection(found.ptx_only)
        return found.module

    def visible(self, kernel: Kernel, target: Target) -> tuple[Kernel, Scope]:
        return kernel, Scope.of(target, source_kinds=False)


def oracle_for(target: Target, toolchain: Toolchain) -> Oracle:
    triple = target.triple or ""
    if not target.fixed_offsets:
        raise Error(f"{target.name} leaves offsets to the consumer, so no compiler can confirm it")
    if answers.emits_ptx(triple):
        if toolchain.ptxas is None:
            raise Error("only ptxas knows the offsets; install nvidia-cuda-nvcc, or give --ptxas")
        return _Ptxas(toolchain)
    if answers.lists_arguments(triple):
        return _Metadata(toolchain)
    if not matches(triple, "amdgcn-*-mesa3d*", "r600-*"):
        fault = f"no compiler is known for the triple {triple}" if triple else "it has no triple"
        known = "amdgcn-amd-amdhsa, amdgcn-mesa-mesa3d, r600-- and nvptx64-*"
        raise Error(f"{target.name} cannot be tried: {fault}; there are compilers for {known}")
    if toolchain.llc is None:
        raise Error(f"the offsets of {target.name} are read from llc's assembly; give --llc")
    return R600Probes(toolchain) if matches(triple, "r600-*") else GcnProbes(toolchain)
