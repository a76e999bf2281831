"""Writing constant buffers in HLSL, and asking slangc to lay them out by Direct3D's rule."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ...runtime import Error, types
from ..toolchain import MAX_SECONDS, run_tool
from .random_blocks import random_block

_FLOATS = {16: "half", 32: "float", 64: "double"}


class Slang:
    """With -fvk-use-dx-layout, its SPIR-V has the offsets that its reflection gives Direct3D."""

    names = ("slangc",)
    package = "PyPI's slangtorch"
    rules = ("cbuffer",)

    def __init__(self, program: str) -> None:
        self._program = program
        try:
            done = subprocess.run([program, "-version"], capture_output=True, timeout=MAX_SECONDS)
        except (OSError, subprocess.TimeoutExpired) as error:
            raise Error(f"{program} -version fails: {error}") from None
        self.version = f"slangc {done.stderr.decode(errors='replace').strip()[:80]}"

    def block(self, seed: int, number: int) -> types.Struct:
        return in_hlsl(random_block(seed, number))

    def source(self, blocks: Sequence[tuple[str, types.Struct]]) -> str:
        return shader([block for _, block in blocks])

    def compile(self, text: str) -> bytes:
        with tempfile.TemporaryDirectory(prefix="abidsl-") as folder:
            source, output = Path(folder, "blocks.slang"), Path(folder, "blocks.spv")
            source.write_text(text, encoding="utf-8")
            options = ["-target", "spirv", "-fvk-use-dx-layout", "-preserve-params", "-O0"]
            run_tool("slangc", [self._program, str(source), *options, "-o", str(output)])
            return output.read_bytes()


def in_hlsl(block: types.Struct) -> types.Struct:
    """A constant buffer has no bytes, no addresses and no array of run-time length."""
    return types.structure(map(_in_hlsl, block.members))


def _in_hlsl(type: types.Type) -> types.Type:
    match type:
        case types.Struct():
            return in_hlsl(type)
        case types.Matrix():
            return type
        case types.Array():
            return types.Array(_in_hlsl(type.element), type.count or 5)
        case types.Vector(types.Integer(8), count):
            return types.Vector(types.f32, count)
        case types.Integer(8) | types.Pointer():
            return types.f32
    return type


def shader(blocks: Sequence[types.Struct]) -> str:
    """Each block has its position as its binding. Members are named m0, m1 and so on."""
    lines: list[str] = []
    for number, block in enumerate(blocks):
        name = _spelling(block, lines)
        lines.append(f"[[vk::binding({number})]] ConstantBuffer<{name}> b{number};\n")
    return f'{"".join(lines)}[shader("compute")] [numthreads(1, 1, 1)] void main() {{}}\n'


def _spelling(type: types.Type, lines: list[str]) -> str:
    """The declaration of a struct or a matrix joins `lines`."""
    match type:
        case types.Struct():
            members = [_member(member, f"m{n}", lines) for n, member in enumerate(type.members)]
            name = f"S{len(lines)}"
            lines.append(f"struct {name} {{ {' '.join(members)} }};\n")
            return name
        case types.Matrix(types.Vector(lane, rows), columns, row_major):
            # Slang ignores the order before a member that is an array, but not in a typedef.
            order, name = "row_major" if row_major else "column_major", f"M{len(lines)}"
            lines.append(f"typedef {order} {_spelling(lane, lines)}{rows}x{columns} {name};\n")
            return name
        case types.Vector(lane, count):
            return f"{_spelling(lane, lines)}{count}"
        case types.Float(bits=bits):
            return _FLOATS[bits]
    assert isinstance(type, types.Integer)
    return "bool" if type.bits == 1 else f"int{type.bits}_t"


def _member(type: types.Type, name: str, lines: list[str]) -> str:
    lengths = ""
    while isinstance(type, types.Array) and not isinstance(type, types.Matrix):
        lengths, type = f"{lengths}[{type.count}]", type.element
    return f"{_spelling(type, lines)} {name}{lengths};"
