"""Kernels to try, and their LLVM IR. Each stands alone, so any subset makes a module."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ...llvm_text.tokens import symbol_of
from ...runtime import Parameter
from ...runtime.model.types import Type
from ..ir_strings import metadata_name, quoted

Pairs = tuple[tuple[str, str], ...]
Body = Callable[["Sample"], Sequence[str]]

ARGUMENT_KEYS = tuple(
    f"kernel_arg_{key}" for key in ("addr_space", "access_qual", "type", "base_type", "type_qual")
)
_KEYWORDS = ("signext", "zeroext", "inreg", "noalias", "noundef", "nonnull", "readonly")


@dataclass(frozen=True)
class Call:
    callee: str
    returns: str
    operands: Pairs
    """Each one's type and value."""


@dataclass(frozen=True)
class LocalVariable:
    type: Type
    address_space: int
    align: int | None = None
    dynamic: bool = False
    in_callee: bool = False


@dataclass(frozen=True)
class Sample:
    """A kernel. Its parameters' `annotations` are metadata keys, not a spec's names for them."""

    name: str
    parameters: tuple[Parameter, ...]
    convention: str = ""
    linkage: str = ""
    referrer: Literal["", "variable", "llvm.used"] = ""
    """What takes its address."""
    attributes: Pairs = ()
    annotations: tuple[tuple[str, int], ...] = ()
    argument_keys: tuple[str, ...] = ()
    """The kernel_arg_* metadata that describes its parameters."""
    listed: bool = False
    """Whether that metadata is in the old list of kernels, instead of attached."""
    calls: tuple[Call, ...] = ()
    variables: tuple[LocalVariable, ...] = ()


@dataclass(frozen=True)
class Setting:
    """What the kernels of one module share."""

    triple: str
    cpu: str = ""
    features: str = ""
    flags: tuple[tuple[str, int], ...] = ()
    named_metadata: tuple[str, ...] = ()
    annotation_list: str = ""
    kernel_list: str = ""
    builtins: tuple[str, ...] = ()
    """Declared functions that something besides the kernels calls, with a string."""
    data_layout: str = ""


def module_text(setting: Setting, samples: Sequence[Sample], body: Body = lambda _: ()) -> str:
    """`body` gives further instructions for each kernel."""
    lines = [f"target triple = {quoted(setting.triple)}", ""]
    if setting.data_layout:
        lines.insert(0, f"target datalayout = {quoted(setting.data_layout)}")
    for number, name in enumerate(setting.builtins):
        lines += _builtin_call(symbol_of(name), number)
    for sample in samples:
        lines += _definitions(sample, setting, body(sample))
    declared = {call.callee: call for sample in samples for call in sample.calls}
    for call in declared.values():
        operands = ", ".join(type for type, _ in call.operands)
        lines.append(f"declare {call.returns} {symbol_of(call.callee)}({operands})")
    if used := [f"ptr @{s.name}" for s in samples if s.referrer == "llvm.used"]:
        array = f"[{len(used)} x ptr] [{', '.join(used)}]"
        lines.append(f'@llvm.used = appending global {array}, section "llvm.metadata"')
    return "\n".join([*lines, *_named_metadata(setting, samples), ""])


def kept(type: object, value: str) -> str:
    """An instruction that keeps a value from being deleted."""
    return f"store volatile {type} {value}, ptr addrspace(1) null"


def _builtin_call(callee: str, number: int) -> Iterator[str]:
    string = "ptr addrspace(4)"
    yield f'@text{number} = private addrspace(4) constant [2 x i8] c"x\\00"'
    yield f"declare i32 {callee}({string}, ...)"
    call = f"%result = call i32 ({string}, ...) {callee}({string} @text{number})"
    yield from _function([f"define void @caller{number}()"], [call])


def _definitions(sample: Sample, setting: Setting, body: Sequence[str]) -> Iterator[str]:
    processor = {"target-cpu": setting.cpu, "target-features": setting.features}
    shared = [_attribute(*pair) for pair in processor.items() if pair[1]]
    own = list(body)
    callee: list[str] = []
    for number, variable in enumerate(sample.variables):
        symbol, space = f"@{sample.name}_v{number}", f"addrspace({variable.address_space})"
        storage = f"{space} global {variable.type}"
        storage = f"external {storage}" if variable.dynamic else f"internal {storage} undef"
        yield f"{symbol} = {storage}{f', align {variable.align}' if variable.align else ''}"
        (callee if variable.in_callee else own).append(f"store volatile i8 0, ptr {space} {symbol}")
    if callee:
        yield from _function(["define internal void", f"@{sample.name}_callee()", *shared], callee)
        own.append(f"call void @{sample.name}_callee()")
    for number, call in enumerate(sample.calls):
        operands = ", ".join(map(" ".join, call.operands))
        text = f"call {call.returns} {symbol_of(call.callee)}({operands})"
        if call.returns == "void":
            own.append(text)
        else:
            own += [f"%r{number} = {text}", kept(call.returns, f"%r{number}")]
    if sample.referrer == "variable":
        yield f"@{sample.name}_address = addrspace(1) global ptr @{sample.name}"
    head = [
        *("define", sample.linkage, sample.convention, "void"),
        f"@{sample.name}({', '.join(map(_parameter, sample.parameters))})",
        *(_attribute(*pair) for pair in sample.attributes),
        *shared,
        *(
            f"!{key} {_node(_column(sample, key))}"
            for key in sample.argument_keys
            if not sample.listed
        ),
    ]
    yield from _function(head, own)


def _function(head: Sequence[str], body: Sequence[str]) -> list[str]:
    return [" ".join(filter(None, head)) + " {", *(f"  {line}" for line in body), "  ret void", "}"]


def _attribute(name: str, value: str) -> str:
    return f"{quoted(name)}={quoted(value)}" if value else quoted(name)


def _parameter(parameter: Parameter) -> str:
    words = (
        str(parameter.type),
        parameter.byval and f"byval({parameter.byval})",
        parameter.byref and f"byref({parameter.byref})",
        parameter.align and f"align {parameter.align}",
        parameter.stack_align and f"alignstack({parameter.stack_align})",
        *(name if name in _KEYWORDS else quoted(name) for name in parameter.attributes),
        f"%{parameter.name}",
    )
    return " ".join(word for word in words if word)


def _column(sample: Sample, key: str) -> list[str]:
    if key == "kernel_arg_addr_space":
        return [f"i32 {p.source_space}" for p in sample.parameters]
    return [f"!{quoted(_description(p)[key])}" for p in sample.parameters]


def _description(parameter: Parameter) -> dict[str, str]:
    return {
        "kernel_arg_access_qual": parameter.access or "none",
        "kernel_arg_type": parameter.declared_type or parameter.type_name,
        "kernel_arg_base_type": parameter.type_name,
        "kernel_arg_type_qual": " ".join(parameter.qualifiers),
        "kernel_arg_name": parameter.name,
    }


def _node(operands: Sequence[str]) -> str:
    return f"!{{{', '.join(operands)}}}"


def _named_metadata(setting: Setting, samples: Sequence[Sample]) -> Iterator[str]:
    lists: dict[str, list[Sequence[str]]] = {name: [] for name in setting.named_metadata}
    for flag, value in setting.flags:
        node = ("i32 1", f"!{quoted(flag)}", f"i32 {value}")
        lists.setdefault("llvm.module.flags", []).append(node)
    for sample in samples:
        subject = f"ptr @{sample.name}"
        marks = [(key, n) for n, p in enumerate(sample.parameters) for key in p.annotations]
        for key, value in (*sample.annotations, *marks):
            node = (subject, f"!{quoted(key)}", f"i32 {value}")
            lists.setdefault(setting.annotation_list, []).append(node)
        if sample.listed:
            columns = (_node([f'!"{key}"', *_column(sample, key)]) for key in sample.argument_keys)
            lists.setdefault(setting.kernel_list, []).append((subject, *columns))
    first = 0
    for name, nodes in lists.items():
        numbers = [f"!{first + n}" for n in range(len(nodes))]
        yield f"{metadata_name(name)} = {_node(numbers)}"
        yield from (f"{n} = {_node(node)}" for n, node in zip(numbers, nodes, strict=True))
        first += len(nodes)
