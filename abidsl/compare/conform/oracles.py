"""Asking a real compiler how it lays out kernels."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from ...kernels.module import Module
from ...runtime import Error, Kernel, Target
from ...targets.triples import normalised
from .. import answers, own_oracle
from ..differences import Scope
from ..toolchain import Rejection, Toolchain
from .probes import probes_for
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


class _Own(_Metadata):
    def ask(self, setting: Setting, samples: Sequence[Sample]) -> Module:
        return own_oracle.ask(self._toolchain.oracle, module_text(setting, samples), setting.cpu)

    def visible(self, kernel: Kernel, target: Target) -> tuple[Kernel, Scope]:
        return kernel, own_oracle.scope(target)


def oracle_for(target: Target, toolchain: Toolchain) -> Oracle:
    triple = normalised(target.triple or "")
    if toolchain.oracle:
        return _Own(toolchain)
    if not target.fixed_offsets:
        if target.offsets != "consumer":
            raise Error(f"only a driver can confirm {target.name}; give --oracle")
        raise Error(f"{target.name} leaves offsets to the consumer, so no compiler can confirm it")
    if answers.emits_ptx(triple):
        if toolchain.ptxas is None:
            raise Error("only ptxas knows the offsets; install nvidia-cuda-nvcc, or give --ptxas")
        return _Ptxas(toolchain)
    if answers.lists_arguments(triple):
        return _Metadata(toolchain)
    if not answers.has_back_end(triple):
        fault = (
            f"no compiler is known for the triple {target.triple}" if triple else "it has no triple"
        )
        known = "amdgcn-*, r600-* and nvptx64-*; for any other, give --oracle"
        raise Error(f"{target.name} cannot be tried: {fault}; there are compilers for {known}")
    return probes_for(triple, toolchain)
