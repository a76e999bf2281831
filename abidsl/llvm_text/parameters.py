"""Reading one parameter: its type, its attributes and its name."""

from collections.abc import Sequence

from ..runtime import Error, Parameter
from ..runtime.model.errors import did_you_mean
from ..runtime.model.signature import PARAMETER_ATTRIBUTES
from ..runtime.model.types import Pointer, Type
from .tokens import Cursor, is_number, number, tokenize, unexpected, unquote
from .types import TypeReader, pointee_name


def parse_parameter(text: str) -> Parameter:
    """A parameter in LLVM's spelling, such as `ptr byval([5 x i32]) align 16 %x`."""
    return read_parameter(tokenize(text), TypeReader(), verified=False)


def read_parameter(tokens: Sequence[str], types: TypeReader, verified: bool = True) -> Parameter:
    """Unless LLVM has verified it, an unknown attribute is taken for a misspelling."""
    cursor = Cursor(tokens)
    type = types.read(cursor)
    inline: dict[str, Type] = {}
    aligns: dict[str, int] = {}
    others = []
    while (token := cursor.take()) and token[0] != "%":
        if token in ("byval", "byref"):
            if inline or not isinstance(type, Pointer):
                raise Error("only a pointer can have byval or byref, and only one of them")
            cursor.expect("(")
            inline[token] = types.read(cursor)
            cursor.expect(")")
        elif token in ("align", "alignstack"):
            aligns[token] = _alignment(cursor)
        elif verified or token in PARAMETER_ATTRIBUTES or (token[0] == '"' and len(token) > 1):
            others.append(unquote(token))
            if cursor.peek() == "(":
                cursor.group()
            elif cursor.accept("="):
                cursor.take()
        else:
            hint = did_you_mean(token, sorted(PARAMETER_ATTRIBUTES))
            raise Error(f"{unexpected('an attribute or a %name', token)}{hint}")
    if cursor.peek():
        raise unexpected("the end of the parameter", cursor.peek())
    return Parameter(
        type,
        local_name(token),
        byval=inline.get("byval"),
        byref=inline.get("byref"),
        align=aligns.get("align"),
        stack_align=aligns.get("alignstack"),
        attributes=tuple(others),
        pointee_name=pointee_name(tokens),
    )


def local_name(token: str) -> str:
    """Nothing, for a value that has only a number."""
    return "" if token[1:].isdigit() else unquote(token)


def _alignment(cursor: Cursor) -> int:
    value = number(cursor.take()) if is_number(cursor.peek()) else cursor.parenthesized_number()
    if value < 1 or value & (value - 1):
        raise Error("an alignment must be a power of two")
    return value
