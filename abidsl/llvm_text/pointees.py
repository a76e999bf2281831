"""The structs behind typed-pointer parameters, which LLVM erases as it reads old IR.

Each function gives, for every function definition in order, names by parameter position.
"""

import re

from .bitstream import Block, outermost_block
from .tokens import TOKEN, split
from .types import original_name, pointee_name

_STAR = re.compile(rb'\*(?![*"])')  # Not the one that ends a C type's name in metadata.
_DEFINE = re.compile(r'"[^"]*+"|;[^\n\r]*+|d(?<![-\w$.%@!#]d)efine(?![-\w$.:])', re.ASCII)

# From LLVMBitCodes.h.
_MODULE_BLOCK, _TYPE_BLOCK = 8, 17
_VERSION, _FUNCTION = 1, 8
_COUNT, _OPAQUE, _POINTER, _NAME, _STRUCT, _FUNCTION_TYPE = 1, 6, 8, 19, 20, 21
_OPAQUE_POINTER = 25


def in_text(data: bytes) -> list[dict[int, str]]:
    if not _STAR.search(data):
        return []
    text = data.decode(errors="surrogateescape")
    definitions = []
    position = 0
    while found := _DEFINE.search(text, position):
        position = found.end()
        if found[0] == "define":
            parameters, position = _parameters(text, position)
            names = enumerate(map(pointee_name, parameters))
            definitions.append({index: name for index, name in names if name})
    return definitions


def _parameters(text: str, position: int) -> tuple[list[list[str]], int]:
    """Those of the function whose name comes next, and where they end."""
    words = (found for found in TOKEN.finditer(text, position) if found[0][0] != ";")
    next((found for found in words if found[0][0] == "@"), None)
    tokens = []
    depth = 0
    for found in words:
        tokens.append(found[0])
        depth += (found[0] == "(") - (found[0] == ")")
        if not depth:
            return split(tokens, 0)[0], found.end()
    return [], len(text)


def in_bitcode(data: bytes) -> list[dict[int, str]]:
    for module in outermost_block(data):
        if isinstance(module, Block) and module.id == _MODULE_BLOCK:
            return _in_module(module)
    return []


def _in_module(module: Block) -> list[dict[int, str]]:
    signatures: dict[int, dict[int, str]] = {}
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


def _signatures(table: Block) -> dict[int, dict[int, str]]:
    """By the number of a function type, or of a pointer to one, which older records hold."""
    structs: dict[int, str] = {}
    pointers: dict[int, int] = {}
    functions: dict[int, list[int]] = {}
    name, index = "", 0
    for record in table:
        if isinstance(record, Block) or not record or record[0] == _COUNT:
            continue
        code, *operands = record
        if code == _OPAQUE_POINTER:
            return {}
        if code == _NAME:
            name = bytes(byte & 0xFF for byte in operands).decode(errors="surrogateescape")
            continue
        if code in (_OPAQUE, _STRUCT) and name:
            structs[index], name = original_name(name), ""
        elif code == _POINTER and operands:
            pointers[index] = operands[0]
        elif code == _FUNCTION_TYPE:
            functions[index] = operands[2:]
        index += 1
    names = {pointer: structs[to] for pointer, to in pointers.items() if to in structs}
    signatures = {
        function: {position: names[type] for position, type in enumerate(types) if type in names}
        for function, types in functions.items()
    }
    return signatures | {
        pointer: signatures[to] for pointer, to in pointers.items() if to in signatures
    }
