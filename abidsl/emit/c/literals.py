"""How C spells values, and a user's text so that it stays text."""

import re
from collections.abc import Iterable
from enum import Enum

from ... import runtime as rt
from ..cpp.literals import string
from ..facts import Fact, Form
from ..steps import Call, Implicit, Stated, Value
from ..text import WIDTH, filled, wrapped
from .names import Names

_TYPES = {
    Form.FLAG: "bool ",
    Form.ANSWER: "enum {}_answer ",
    Form.NUMBER: "uint32_t ",
    Form.OPTIONAL: "uint32_t ",
    Form.TEXT: "const char *",
    Form.CLASS: "enum {}_class ",
    Form.ACCESS: "enum {}_access ",
}
_ENDS_OR_NESTS = re.compile(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?\?)(?=/)")


def comment(text: str, indent: int = 0) -> str:
    """Whole lines, each with its newline. Empty text gives none."""
    lines = wrapped(_ENDS_OR_NESTS.sub(" ", text), WIDTH - indent - len("/*  */"))
    margin = " " * indent
    if not lines[1:]:
        return "".join(f"{margin}/* {line} */\n" for line in lines)
    return f"{margin}/* " + f"\n{margin} * ".join(lines) + " */\n"


def commented(code: str, doc: str, indent: int = 3) -> str:
    """A line of code, with its doc beside it if there is room, and otherwise above."""
    line = " " * indent + code
    beside = comment(doc, len(line) + 1)
    if beside.count("\n") == 1 and len(beside) <= WIDTH + 1:
        return line + beside[len(line) :]
    return f"{comment(doc, indent)}{line}\n"


def number(value: int) -> str:
    if value < 0:
        return f"({value + 1} - 1)" if value == -(1 << 63) else str(value)
    return hex(value) if value >> 16 else str(value)


def strings(texts: Iterable[str], indent: int) -> str:
    return filled([f"{string(text)}," for text in texts], indent)


def scalar_type(field: rt.Field) -> str:
    if field.is_float:
        return str(field.element)
    return f"{'' if field.signed else 'u'}int{8 * field.size}_t"


def declaration(fact: Fact, package: str) -> str:
    return f"{_TYPES[fact.form].format(package)}{fact.name};"


def expression(value: Value, names: Names) -> str:
    match value:
        case Enum():
            return names.shared_constant(type(value).__name__, value.value)
        case bool():
            return str(value).lower()
        case int():
            return number(value)
        case str():
            return string(value)
        case Stated(owner, name):
            return f"p->{name}" if owner == "p" else f"{owner}.{name}"
        case Implicit(name):
            return names.constant("implicit", name)
        case Call(function, operands):
            texts = [expression(operand, names) for operand in operands]
            if function == "either":
                return f"{texts[0]} ? {texts[0]} : {texts[1]}"
            name = names.own(function) if function == "power_of_two" else names.shared(function)
            return f"{name}({', '.join(texts)})"
