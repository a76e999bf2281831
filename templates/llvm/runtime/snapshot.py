"""Asking a module about its kernels. llvmlite cannot reach metadata, so its print is read."""

from dataclasses import replace
from typing import TypeAlias

from llvmlite import binding, ir

from ... import runtime as rt
from ...llvm_text import signatures
from ...llvm_text.doubts import about_age, about_flags
from ...llvm_text.local_memory import with_variables
from ...llvm_text.module import PrintedModule
from ...llvm_text.pointees import in_text
from ...runtime.model.errors import did_you_mean

Source: TypeAlias = "Snapshot | binding.ModuleRef | ir.Module | str"


class Snapshot:
    """A module as it was at one moment. Many questions to one snapshot read the module once."""

    def __init__(self, module: "binding.ModuleRef | ir.Module | str") -> None:
        try:
            self._printed = _read(module)
        except (RuntimeError, UnicodeError) as error:
            raise rt.Error(f"LLVM rejects the module: {str(error).strip()}") from None
        self._kernels: dict[rt.Target, dict[str, signatures.Signature]] = {}


def _read(module: object) -> PrintedModule:
    if isinstance(module, binding.ModuleRef):
        if module.closed:
            raise rt.Error("the module is closed")
        module.verify()
        return PrintedModule(str(module))
    if not isinstance(module, ir.Module | str):
        raise rt.Error(f"expected an llvmlite module or IR text, not {type(module).__name__}")
    text = str(module).removeprefix("\ufeff")
    if "\0" in text:
        raise rt.Error("the text has a NUL character, where LLVM would stop reading")
    # The global context would keep the module's types and metadata for good.
    with binding.create_context() as context, binding.parse_assembly(text, context) as parsed:
        parsed.verify()
        return PrintedModule(str(parsed), in_text(text.encode()))


def _snapshot(module: Source) -> Snapshot:
    return module if isinstance(module, Snapshot) else Snapshot(module)


def printed(module: Source) -> PrintedModule:
    return _snapshot(module)._printed


def kernels(target: rt.Target, module: Source) -> dict[str, signatures.Signature]:
    snapshot = _snapshot(module)
    if target not in snapshot._kernels:
        found = signatures.kernels(snapshot._printed, target)
        snapshot._kernels[target] = {signature.name: signature for signature in found}
    return snapshot._kernels[target]


def layout(target: rt.Target, module: Source, name: str, cpu: str | None) -> rt.Kernel:
    snapshot = _snapshot(module)
    found = kernels(target, snapshot)
    if name not in found:
        hint = did_you_mean(name, found)
        raise rt.Error(f"the module has no kernel '{name}' for {target.name}{hint}")
    signature = found[name]
    if signature.error:
        raise rt.Refusal(signature.error)
    kernel = rt.layout(target, signature.parameters, signature.function, cpu)
    text = snapshot._printed
    doubts = (*about_flags(target, text.flags), *about_age(target, text, [kernel]))
    return replace(
        kernel,
        arguments=with_variables(kernel.arguments, signature.variables, target),
        warnings=(*doubts, *signature.warnings, *kernel.warnings),
    )
