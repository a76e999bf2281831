"""Writing blocks in GLSL, and asking glslang to lay them out."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from ...runtime import types
from ..toolchain import run_tool, tool_version
from .random_blocks import random_block

RULES = ("std140", "std430", "scalar")

PREAMBLE = """#version 450
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Address { float value; };
"""


class Glslang:
    names = ("glslang", "glslangValidator")
    package = "Debian's glslang-tools"
    rules = RULES

    def __init__(self, program: str) -> None:
        self._program = program
        self.version = tool_version("glslang", program, r"Glslang Version: (?:\d+:)?(\S+)")

    def block(self, seed: int, number: int) -> types.Struct:
        return random_block(seed, number)

    def source(self, blocks: Sequence[tuple[str, types.Struct]]) -> str:
        return shader(blocks)

    def compile(self, text: str) -> bytes:
        with tempfile.TemporaryDirectory(prefix="abidsl-") as folder:
            output = Path(folder, "blocks.spv")
            options = ["--stdin", "-S", "comp", "--target-env", "vulkan1.2", "-o", str(output)]
            run_tool("glslang", [self._program, *options], text.encode())
            return output.read_bytes()


def shader(blocks: Sequence[tuple[str, types.Struct]]) -> str:
    """Each block under its rule, with its position as its binding."""
    lines = []
    for number, (rule, block) in enumerate(blocks):
        last = block.members[-1]
        is_open = isinstance(last, types.Array) and not last.count
        storage = "buffer" if is_open or number % 2 else "uniform"
        lines.append(
            declaration(block, f"layout({rule}, binding = {number}) {storage}", f"b{number}")
        )
    return f"{PREAMBLE}{''.join(lines)}void main() {{}}\n"


def declaration(block: types.Struct, qualifiers: str, name: str) -> str:
    """The block and its structs. Members are named m0, m1 and so on; odd ones are unsigned."""
    structs: list[str] = []

    def member(type: types.Type, index: int) -> str:
        lengths = ""
        while isinstance(type, types.Array) and not isinstance(type, types.Matrix):
            lengths, type = f"{lengths}[{type.count or ''}]", type.element
        if not isinstance(type, types.Struct):
            return f"{_spelling(type, bool(index % 2))} m{index}{lengths};"
        body = " ".join(member(inner, n) for n, inner in enumerate(type.members))
        structs.append(f"struct S{len(structs)}_{name} {{ {body} }};\n")
        return f"S{len(structs) - 1}_{name} m{index}{lengths};"

    body = " ".join(
        ("layout(row_major) " if _is_row_major(type) else "") + member(type, index)
        for index, type in enumerate(block.members)
    )
    return f"{''.join(structs)}{qualifiers} {name.upper()} {{ {body} }} {name};\n"


def _spelling(type: types.Type, is_unsigned: bool) -> str:
    match type:
        case types.Matrix(types.Vector(lane, rows), columns):
            return f"{_prefix(lane, is_unsigned)}mat{columns}x{rows}"
        case types.Vector(lane, count):
            return f"{_prefix(lane, is_unsigned)}vec{count}"
        case types.Float(bits=bits):
            return f"float{bits}_t"
        case types.Integer(bits):
            word = "uint" if is_unsigned else "int"
            return "bool" if bits == 1 else f"{word}{bits}_t"
    return "Address"


def _prefix(lane: types.Type, is_unsigned: bool) -> str:
    name = _spelling(lane, is_unsigned)
    return name[0] + "".join(filter(str.isdigit, name))


def _is_row_major(type: types.Type) -> bool:
    if isinstance(type, types.Struct):
        return any(map(_is_row_major, type.members))
    if isinstance(type, types.Matrix):
        return type.row_major
    return isinstance(type, types.Array) and _is_row_major(type.element)
