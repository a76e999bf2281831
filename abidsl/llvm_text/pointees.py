"""What typed-pointer parameters point to, which LLVM erases as it reads old IR.

Each function gives, for every function definition in order, pointees by parameter position.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..runtime.model import types
from ..runtime.model.errors import Error
from .bitstream import Block, outermost_block
from .tokens import NAME, TOKEN, Cursor, outermost, split
from .types import TypeReader, original_name, pointee_name

_STAR = re.compile(rb'\*(?![*"])')  # Not the one that ends a C type's name in metadata.
_DEFINE = re.compile(r'"[^"]*+"|;[^\n\r]*+|d(?<![-\w$.%@!#]d)efine(?![-\w$.:])', re.ASCII)
_NAMED_TYPE = re.compile(rf"^[ \t]*(%{NAME})[ \t]*=[ \t]*type[ \t]+(.*)", re.ASCII | re.MULTILINE)

# From LLVMBitCodes.h.
_MODULE_BLOCK, _TYPE_BLOCK = 8, 17
_VERSION, _FUNCTION = 1, 8
_COUNT, _OPAQUE, _INTEGER, _POINTER, _ARRAY, _VECTOR = 1, 6, 7, 8, 11, 12
_LITERAL_STRUCT, _NAME, _STRUCT, _FUNCTION_TYPE, _OPAQUE_POINTER = 18, 19, 20, 21, 25
_FLOATS = {3: "float", 4: "double", 10: "half", 14: "fp128", 23: "bfloat"}


class Pointee(NamedTuple):
    name: str = ""
    """Of a struct."""
    type: types.Type | None = None
    """None where it has no size, or passes a limit."""


def in_text(data: bytes) -> list[dict[int, Pointee]]:
    if not _STAR.search(data):
        return []
    text = data.decode(errors="surrogateescape")
    reader = TypeReader(dict(_NAMED_TYPE.findall(text)))
    definitions = []
    position = 0
    while found := _DEFINE.search(text, position):
        position = found.end()
        if found[0] == "define":
            parameters, position = _parameters(text, position)
            each = (_pointee(tokens, reader) for tokens in parameters)
            definitions.append({at: pointee for at, pointee in enumerate(each) if pointee})
    return definitions


def _pointee(parameter: list[str], reader: TypeReader) -> Pointee | None:
    stars = [position for position in outermost(parameter) if parameter[position] == "*"]
    if not stars:
        return None
    tokens = parameter[: stars[-1]]
    if tokens[-4:-3] == ["addrspace"]:
        tokens = tokens[:-4]
    cursor = Cursor(tokens)
    try:
        type = reader.read(cursor)
    except Error:
        return Pointee(pointee_name(parameter))
    is_function = bool(cursor.peek())
    return Pointee(pointee_name(parameter), None if is_function else type)


def _parameters(text: str, position: int) -> tuple[list[list[str]], int]:
    """Those of the function whose name comes next, and where they end."""
    words = (found for found in TOKEN.finditer(text, position) if found[0][0] != ";")
    next((found for found in words if found[0][0] == "@"), None)
    tokens = []
    depth = 0
    for found in words:
        tokens.append(found[0])
        if found[0] == "(":
            depth += 1
        elif found[0] == ")":
            depth -= 1
        if not depth:
            return split(tokens, 0)[0], found.end()
    return [], len(text)


def in_bitcode(data: bytes) -> list[dict[int, Pointee]]:
    for module in outermost_block(data):
        if isinstance(module, Block) and module.id == _MODULE_BLOCK:
            return _in_module(module)
    return []


def _in_module(module: Block) -> list[dict[int, Pointee]]:
    signatures: dict[int, dict[int, Pointee]] = {}
    definitions = []
    type_field = 1
    for item in module:
        if isinstance(item, Block):
            if item.id == _TYPE_BLOCK and not (signatures := _signatures(item)):
                return []
        elif item[:2] == [_VERSION, 2]:
            type_field = 3  # The name's place in the string table comes first.
        elif item[:1] == [_FUNCTION] and item[type_field + 2 : type_field + 3] == [0]:
            definitions.append(signatures.get(item[type_field], {}))
    return definitions


def _signatures(table: Block) -> dict[int, dict[int, Pointee]]:
    """By the number of a function type, or of a pointer to one, which older records hold."""
    known: list[Pointee] = []
    pointers: dict[int, int] = {}
    functions: dict[int, list[int]] = {}
    name = ""
    for record in table:
        if isinstance(record, Block) or not record or record[0] == _COUNT:
            continue
        code, *operands = record
        if code == _OPAQUE_POINTER:
            return {}
        if code == _NAME:
            name = bytes(byte & 0xFF for byte in operands).decode(errors="surrogateescape")
            continue
        own_name = ""
        if code in (_OPAQUE, _STRUCT):
            own_name, name = original_name(name), ""
        elif code == _POINTER and operands:
            pointers[len(known)] = operands[0]
        elif code == _FUNCTION_TYPE:
            functions[len(known)] = operands[2:]
        try:
            known.append(Pointee(own_name, _type(code, operands, known)))
        except Error:
            known.append(Pointee(own_name))
    pointees = {pointer: known[to] for pointer, to in pointers.items() if to < len(known)}
    signatures = {
        function: {at: pointees[type] for at, type in enumerate(parameters) if type in pointees}
        for function, parameters in functions.items()
    }
    return signatures | {
        pointer: signatures[to] for pointer, to in pointers.items() if to in signatures
    }


def _type(code: int, operands: list[int], known: Sequence[Pointee]) -> types.Type | None:
    """One record of the table. What a type holds by value comes before it."""

    def held(number: int) -> types.Type:
        type = known[number].type if number < len(known) else None
        if type is None:
            raise Error("it holds a type that has no size")
        return type

    match operands:
        case _ if code in _FLOATS:
            return types.FLOATS[_FLOATS[code]]
        case [bits] if code == _INTEGER:
            return types.Integer(bits)
        case [_, space] if code == _POINTER:
            return types.Pointer(space)
        case [count, element] if code == _ARRAY:
            return types.Array(held(element), count)
        case [count, element] if code == _VECTOR:
            lane = held(element)
            if isinstance(lane, types.Integer | types.Float | types.Pointer):
                return types.Vector(lane, count)
        case [packed, *members] if code in (_LITERAL_STRUCT, _STRUCT):
            return types.Struct(tuple(map(held, members)), bool(packed))
    return None
