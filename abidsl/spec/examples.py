"""Running a spec's examples through its generated classifier."""

from collections.abc import Iterator
from dataclasses import replace

from ..llvm_text.parameters import parse_parameter
from ..runtime import Error, Function, Parameter, Refusal, Target, layout
from .build import Built
from .diagnostics import Code, Report, quote
from .model import Example
from .nodes import Node


def run_examples(built: Built, target: Target, report: Report) -> None:
    report.absorb(built.lineage[0].report)
    for example in built.spec.examples:
        for node, problem in _problems(example, built.node(example).entries, target):
            report.add(node.at, Code.EXAMPLE_FAILED, f"example '{example.name}': {problem}")


def _problems(
    example: Example, written: dict[str, Node], target: Target
) -> Iterator[tuple[Node, str]]:
    parameters: list[Parameter] = []
    for node in written["parameters"].items:
        try:
            parameters.append(parse_parameter(str(node.value)))
        except Error as error:
            yield node, f"cannot read {quote(node.value)}: {error}"
    if len(parameters) < len(example.parameters):
        return
    attributes = dict(text.partition("=")[::2] for text in example.function_attributes)
    function = Function(cpu=example.cpu, attributes=attributes, stated=example.stated)
    parameters = [replace(p, dead=at in example.dead) for at, p in enumerate(parameters)]
    try:
        kernel = layout(target, parameters, function)
    except Refusal as refusal:
        if example.refused is None:
            yield written["parameters"], f"the kernel is refused: {refusal}"
        elif example.refused not in str(refusal):
            yield written["refused"], f"the kernel is refused for another reason: {refusal}"
        return
    if example.refused is not None:
        yield written["refused"], "the kernel is not refused"
    actual = {
        "offsets": [argument.offset for argument in kernel.explicit],
        "sizes": [argument.size for argument in kernel.explicit],
        "kinds": [str(argument.kind) for argument in kernel.explicit],
        "size": kernel.size,
    }
    implicit = {a.name: a.offset for a in (*kernel.header, *kernel.arguments) if a.index is None}
    for name, offset in example.implicit:
        if offset != implicit.get(name) or (offset is None and name in implicit):
            wanted = f"no {name}" if offset is None else f"{name} at {offset}"
            found = f"has it at {_flow(implicit[name])}" if name in implicit else "gives none"
            yield written["implicit"].entries[name], f"expected {wanted}, but the spec {found}"
    for key, value in actual.items():
        if key in written and (expected := written[key].plain()) != value:
            yield (
                written[key],
                f"expected {key} {_flow(expected)}, but the spec gives {_flow(value)}",
            )


def _flow(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    return "null" if value is None else str(value)
