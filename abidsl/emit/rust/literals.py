"""How Rust spells values, and a user's text so that it stays text."""

import re
from enum import Enum

from ... import runtime as rt
from ...spec.names import camel
from ..facts import Fact, Form
from ..steps import Call, Implicit, Stated, Value
from ..text import WIDTH, wrapped
from .names import Names

# Each with the value that a fact has when it is left out.
_TYPES = {
    Form.FLAG: ("bool", "false"),
    Form.ANSWER: ("Option<bool>", "None"),
    Form.NUMBER: ("u32", "0"),
    Form.OPTIONAL: ("Option<u32>", "None"),
    Form.TEXT: ("&'a str", '""'),
    Form.CLASS: ("Class", ""),
    Form.ACCESS: ("Option<Access>", "None"),
}
_OPTIONAL = ("access", "extension", "implicit", "slot_rule", "pointee_align", "api_size", "bits")
"""Members of an argument."""
# Markdown would start a list, a quotation, a heading or a test, or would see a link or a tag.
_STARTS_BLOCK = re.compile(r"^\d*(?=[-+*>#=|]|``|~~|(?<=\d)[.)])")
_CODE_OR_MARKUP = re.compile(r"(`[^`]+`)|[\[<]")


def string(text: str) -> str:
    quoted = re.sub(r'["\\]', r"\\\g<0>", text)
    body = (c if " " <= c <= "~" else f"\\u{{{ord(c):x}}}" for c in quoted)
    return f'"{"".join(body)}"'


def comment(text: str, indent: int = 0) -> str:
    """Whole lines, each with its newline. Empty text gives none."""
    return "".join(f"{' ' * indent}// {line}\n" for line in wrapped(text, WIDTH - indent - 3))


def doc(text: str, indent: int = 0) -> str:
    plain = _CODE_OR_MARKUP.sub(lambda found: found[1] or f"\\{found[0]}", text)
    lines = (_STARTS_BLOCK.sub(r"\g<0>\\", line) for line in wrapped(plain, WIDTH - indent - 4))
    return "".join(f"{' ' * indent}/// {line}\n" for line in lines)


def number(value: int) -> str:
    return f"{value:#_x}" if abs(value) >> 16 else str(value)


def scalar_type(field: rt.Field) -> str:
    return f"{'f' if field.is_float else 'i' if field.signed else 'u'}{8 * field.size}"


def fact_type(fact: Fact) -> str:
    return _TYPES[fact.form][0]


def left_out(fact: Fact) -> str:
    return _TYPES[fact.form][1]


def assigned(member: str, value: Value, names: Names) -> str:
    text = expression(value, names)
    is_bare = member in _OPTIONAL and value != Stated("p", "access")
    return f"Some({text})" if is_bare else text


def expression(value: Value, names: Names) -> str:
    match value:
        case Enum():
            return f"{type(value).__name__}::{camel(value.value)}"
        case bool():
            return str(value).lower()
        case int():
            return number(value)
        case str():
            return string(value)
        case Stated(owner, name):
            return f"{owner}.{name}"
        case Implicit(name):
            return f"ImplicitArgument::{names.variant('implicit', name)}"
        case Call(function, operands):
            return f"{function}({', '.join(expression(each, names) for each in operands)})"
