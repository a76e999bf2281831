"""Reading one parameter: its type, its attributes and its name."""

from collections.abc import Sequence

from ..runtime import Error, Parameter
from ..runtime.types import Pointer, Type
from .tokens import Cursor, is_number, number, unexpected, unquote
from .types import TypeReader, pointee_name

MAX_ALIGN = 1 << 32


def read_parameter(tokens: Sequence[str], types: TypeReader) -> Parameter:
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
        elif token[0].isalpha() or (token[0] == '"' and len(token) > 1):
            others.append(unquote(token))
            if cursor.peek() == "(":
                cursor.group()
            elif cursor.accept("="):
                cursor.take()
        else:
            raise unexpected("an attribute or a name", token)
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
    if not 0 < value <= MAX_ALIGN or value & (value - 1):
        raise Error(f"an alignment must be a power of two, up to {MAX_ALIGN}")
    return value
