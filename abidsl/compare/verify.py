"""One module's kernels and constants, as a spec lays them out and as a compiler did."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ..formats.llvm_process import read_module
from ..formats.registry import identify, naming
from ..kernels.module import Module
from ..kernels.names import select
from ..llvm_text import signatures
from ..llvm_text.constants import constants
from ..llvm_text.module import PrintedModule
from ..llvm_text.signatures import Signature
from ..loading import versions
from ..loading.from_ir import data_layout_warning
from ..loading.load import processor_name, read_one
from ..runtime import Error, Function, Kernel, Target, layout
from ..system.files import display_name, read_input
from ..targets import catalog, detection
from . import answers, own_oracle
from .answers import OUTPUT, Answers
from .compiling import compile_module, triple_for, with_stubs
from .conform.probes import copy_of, probes_for
from .conform.samples import Setting
from .differences import Comparison, Difference, Scope, compare_kernels
from .toolchain import Rejection, Toolchain, llvmlite_major
from .variables import compare_constant

_Path = str | os.PathLike[str]


@dataclass
class Verification:
    target: str
    against: str
    """The binary's name, or the compilers'."""
    kernels: Comparison = field(default_factory=Comparison)
    variables: Comparison = field(default_factory=Comparison)
    compared_kernels: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """Kernels on one side only, refusals, what a compiler rejected, and having compared nothing."""
    limits: list[str] = field(default_factory=list)
    """Why something was not compared."""
    warnings: list[str] = field(default_factory=list)

    @property
    def compared(self) -> Counter[str]:
        return self.kernels.compared + self.variables.compared

    @property
    def unknown(self) -> Counter[str]:
        return self.kernels.unknown + self.variables.unknown

    @property
    def passed(self) -> bool:
        return not (self.errors or self.kernels.differences or self.variables.differences)


def verify(
    ir: _Path,
    compiled: _Path | None,
    toolchain: Toolchain,
    target: _Path | None = None,
    cpu: str | None = None,
    kernel: str | None = None,
    index: int | None = None,
    data: bytes | None = None,
) -> Verification:
    """With `kernel`, only what it names is compared, and no variable. `index` chooses a module.

    `data` is the content of `ir`, if the caller has read it already.
    """
    name, data = display_name(ir), read_input(ir) if data is None else data
    if identify(data):
        raise Error(f"{name}: this is a compiler's output; give the LLVM IR first, then the binary")
    module = read_module(data, name)
    named = None if target is None else catalog.target(target)
    with naming(name):
        named = versions.for_ir(versions.for_source(named, ir), module)
    binary = None if compiled is None else read_one(compiled, cpu, index, _kernels(module, named))
    cpu = processor_name(cpu)
    given = None if binary is None else _read_binary(*binary, toolchain, cpu)
    against = toolchain.back_end_version() if compiled is None else display_name(compiled)
    try:
        choice = _choose(module, named, given)
        found = signatures.kernels(module, choice.target)
        result = Verification(choice.target.name, against, warnings=list(choice.warnings))
        theirs = given or _compile(module, choice.target, found, cpu, toolchain, result)
    except Error as error:
        raise Error(f"{name}: {error}") from None

    if warning := data_layout_warning(module, choice.target):
        result.warnings.append(warning)
    if theirs.failure:
        stage = "the PTX does not assemble: " if theirs.files else ""
        result.errors.append(stage + theirs.failure)
    if theirs.ptx_only:
        result.limits.append(f"PTX holds no offsets, and it was not assembled: {theirs.ptx_only}")

    names = dict.fromkeys([*(signature.name for signature in found), *theirs.module.names])
    scope = _scope(module, choice.target, theirs, result)
    by_name = {signature.name: signature for signature in found}
    for each in names if kernel is None else select(kernel, names):
        _compare_kernel(each, by_name.get(each), choice.target, theirs, scope, result)
    result.limits += (f"the spec has no `{key}`" for key in sorted(result.kernels.unstated))
    if toolchain.oracle:
        result.limits.append("an oracle gives no constants")
    if kernel is None and theirs.files:
        _compare_variables(module, choice.target, theirs, result)
    if not result.compared:
        result.errors.append("nothing was compared")
    elif found and not result.kernels.compared:
        result.errors.append("no fact of a kernel was compared")
    result.warnings = list(dict.fromkeys(result.warnings))
    return result


def _kernels(module: PrintedModule, named: Target | None) -> dict[str, str | None]:
    """Each kernel's processor. They tell which of a library's modules the IR became."""
    try:
        target = detection.for_module(named, module).target
        return {found.name: found.function.cpu for found in signatures.kernels(module, target)}
    except Error:  # The binary may settle the target. If not, the fault is reported later.
        return {}


def _read_binary(data: bytes, name: str, toolchain: Toolchain, cpu: str | None) -> Answers:
    if identify(data) is None:
        raise Error(f"{name}: this is no code object, cubin, PTX or zebin")
    if identify(data) == "ptx":
        return answers.of_ptx(data, name, toolchain, cpu)
    return answers.of_binary(data, name, cpu)


def _choose(module: PrintedModule, named: Target | None, given: Answers | None) -> detection.Choice:
    """The binary settles what the module leaves open."""
    if given is None:
        return detection.for_module(named, module)
    built = catalog.target(given.module.target)
    choice = detection.for_module(named or (None if module.triple else built), module)
    if _architecture(choice.target) not in ("", _architecture(built)):
        raise Error(f"it is for {choice.target.name}, but the binary is for {built.name}")
    if choice.assumed_version:
        return detection.Choice(built, module.warnings)
    if choice.target.detection.module_flags != built.detection.module_flags:
        warning = f"the binary is for {built.name}, but is compared with {choice.target.name}"
        return choice._replace(warnings=(*choice.warnings, warning))
    return choice


def _architecture(target: Target) -> str:
    """SPIR and SPIR-V of any width are one, since one consumer takes them all."""
    return "spir" if not target.fixed_offsets else (target.triple or "").partition("-")[0]


def _compile(
    module: PrintedModule,
    target: Target,
    found: Sequence[Signature],
    cpu: str | None,
    toolchain: Toolchain,
    result: Verification,
) -> Answers:
    functions = [signature.function for signature in found]
    named = sorted({function.cpu for function in functions if function.cpu})
    if not cpu and len(named) > 1:
        raise Error(f"its kernels are for {' and '.join(named)}; choose one with --cpu")
    if not cpu and not named and target.default_cpu:
        result.warnings.append(f"no processor is named; assuming {target.default_cpu}")
    cpu = cpu or next(iter(named), target.default_cpu) or ""
    if toolchain.oracle:
        try:
            text = own_oracle.with_data_layout(module, target)
            said = own_oracle.ask(toolchain.oracle, text, cpu)
        except Rejection as rejection:
            return Answers(Module("", {}), (), cpu, lists_kernels=False, failure=str(rejection))
        return Answers(said, (), cpu, visible=lambda kernel: (kernel, own_oracle.scope(target)))
    triple = triple_for(module, target)

    def ask(module: PrintedModule) -> Answers:
        try:
            output = _output(module, target, functions, cpu, toolchain, result)
        except Rejection as rejection:
            return Answers(Module(target.name, {}), (), cpu, "", False, failure=str(rejection))
        if not answers.lists_arguments(triple):
            return Answers(Module(target.name, {}), (output,), cpu, lists_kernels=False)
        if answers.emits_ptx(triple):
            return answers.of_ptx(output, OUTPUT, toolchain)
        return answers.of_binary(output, OUTPUT)

    theirs = ask(module)
    refused = {s.name for s in found if theirs.failure and _is_refused(s, target, cpu)}
    if 0 < len(refused) < len(found):
        result.limits.append(f"the refused kernels were left out, after this: {theirs.failure}")
        theirs = replace(ask(with_stubs(module, refused)), stubs=frozenset(refused))
    if theirs.files and not theirs.lists_kernels:
        theirs = _probed(theirs, triple, target, found, toolchain, result)
    if theirs.has("cubin"):
        result.against += f" and {toolchain.ptxas_version()}"
    return theirs


def _probed(
    theirs: Answers,
    triple: str,
    target: Target,
    found: Sequence[Signature],
    toolchain: Toolchain,
    result: Verification,
) -> Answers:
    """An object that lists no arguments gives the variables, and llc's loads give the rest."""
    try:
        probes = probes_for(triple, toolchain)
    except Error as error:
        result.limits.append(str(error))
        return theirs
    setting = Setting(triple, theirs.cpu or "", kernel_list="opencl.kernels")
    kernels, errors = {}, {}
    waiting = [[s for s in found if not (s.error or s.name in theirs.stubs)]]
    while batch := waiting and waiting.pop():
        copies = [copy_of(signature, f"k{at}") for at, signature in enumerate(batch)]
        try:
            read = probes.ask(setting, copies)
        except Rejection as rejection:
            if batch[1:]:
                waiting += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
            else:
                errors[batch[0].name] = str(rejection)
        else:
            for signature, copy in zip(batch, copies, strict=True):
                kernel = read[copy.name]
                kernels[signature.name] = replace(kernel, cpu=theirs.cpu, static_local_size=None)
    result.against = " and ".join(dict.fromkeys([result.against, *probes.versions()]))
    result.limits.append("the loads show where implicit arguments start, but not their order")
    module = Module(target.name, kernels, errors)
    return replace(theirs, module=module, visible=lambda kernel: probes.visible(kernel, target))


def _is_refused(signature: Signature, target: Target, cpu: str) -> bool:
    try:
        _lay_out(signature, target, cpu or None, "")
    except Error:
        return True
    return False


def _output(
    module: PrintedModule,
    target: Target,
    functions: Sequence[Function],
    cpu: str,
    toolchain: Toolchain,
    result: Verification,
) -> bytes:
    """llvmlite's LLVM has assertions on, and stops at some kernels that a released llc compiles."""
    try:
        return compile_module(module, target, functions, cpu, toolchain)
    except Rejection as rejection:
        said = str(rejection)
    if toolchain.llc and "<stdin>:" in said:
        raise Rejection(f"{said}; it was given the IR as LLVM {llvmlite_major()} prints it")
    if toolchain.llc or "assertion" not in said:
        raise Rejection(said)
    if not (released := toolchain.with_llvmlites_llc()):
        raise Rejection(f"{said}; an llc without assertions may pass, so give --llc or a BINARY")
    result.warnings.append(f"{result.against} {said}; using {released.llc} instead")
    result.against = released.back_end_version()
    return compile_module(module, target, functions, cpu, released)


def _scope(module: PrintedModule, target: Target, theirs: Answers, result: Verification) -> Scope:
    scope = Scope.of(target, source_kinds=not theirs.has("ptx", "cubin"))
    if not theirs.has("ptx"):
        scope = replace(scope, annotations=False)  # ptxas drops some, and adjusts others.
    since, version = target.implicit_since_llvm, module.clang_version
    if not target.fixed_offsets:
        result.limits.append(f"{target.name} leaves offsets and sizes to the consumer")
    elif since and version and version < since:
        result.limits.append(
            f"the back end of clang {version} chose the implicit arguments itself, so the IR"
            " predicts neither them nor the totals"
        )
        return replace(scope, implicit=False)
    return scope


def _compare_kernel(
    name: str,
    signature: Signature | None,
    target: Target,
    theirs: Answers,
    scope: Scope,
    result: Verification,
) -> None:
    built = None if name in theirs.stubs else theirs.module.kernels.get(name)
    if signature is None:
        result.errors.append(f"kernel '{name}' is only in the compiler's output")
        return
    try:
        ours = _lay_out(
            signature, target, (built and built.cpu) or theirs.cpu or None, theirs.features
        )
    except Error as error:
        taken = ", yet the compiler took it" if built and not theirs.ptx_only else ""
        result.errors.append(f"kernel '{name}': {target.name} refuses it{taken}: {error}")
        return
    result.warnings += ours.warnings if built else ()
    if built:
        if theirs.visible:
            ours, own = theirs.visible(ours)
            scope = replace(own, implicit=scope.implicit)
        compare_kernels(ours, built, scope, result.kernels)
        result.compared_kernels.append(name)
    elif name in theirs.module.errors:
        result.errors.append(f"kernel '{name}' in the output: {theirs.module.errors[name]}")
    elif theirs.lists_kernels:
        result.errors.append(f"kernel '{name}' is only in the IR")


def _lay_out(signature: Signature, target: Target, cpu: str | None, features: str) -> Kernel:
    if signature.error:
        raise Error(signature.error)
    function = signature.function
    if features:
        function = replace(
            function, attributes={**function.attributes, "target-features": features}
        )
    return layout(target, signature.parameters, function, cpu)


def _compare_variables(
    module: PrintedModule, target: Target, theirs: Answers, result: Verification
) -> None:
    pool = constants(module, target, everything=True)
    local = target.local_memory.address_space if target.local_memory else None
    wanted = [constant for constant in pool.constants if constant.address_space != local]
    result.limits += (f"constant '{name}': {reason}" for name, reason in pool.errors.items())
    try:
        symbols = theirs.symbols(result.against) if wanted else {}
    except Error as error:
        symbols = {}
        result.limits.append(str(error))
    # Unless its output is relocatable, ptxas writes a function's index in place of its address.
    numbered = {f.name for f in module.functions.values()} if theirs.has("cubin") else set()
    for constant in wanted:
        compare_constant(constant, symbols, numbered, result.variables)
    for difference in _annotations(module, target, theirs) if theirs.has("ptx", "cubin") else ():
        result.variables.add(difference)


def _annotations(module: PrintedModule, target: Target, theirs: Answers) -> Iterator[Difference]:
    ours = signatures.annotated_variables(module, target)
    marked = theirs.module.annotated
    # ptxas drops a reference that no kernel uses, so a cubin's silence says nothing.
    absent = "absent" if theirs.has("ptx") else ""
    for name in {**ours, **marked}:
        spec, compiler = (
            ", ".join(ours.get(name, ["absent"])),
            ", ".join(marked.get(name, [absent])),
        )
        yield Difference(name, None, "annotation", spec, compiler or None)
