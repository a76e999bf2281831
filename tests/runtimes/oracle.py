"""An oracle for conform: `python -m tests.runtimes.oracle DRIVER MODULE.ll`.

It writes each kernel in OpenCL C, reads every argument, and launches it. It says nothing of a
parameter that the language cannot spell, nor, where there are offsets, of those after it.
"""

import json
import re
import sys
import tempfile
from pathlib import Path

from abidsl.formats.llvm_process import read_module
from abidsl.llvm_text import signatures
from abidsl.runtime.model import types as t
from abidsl.targets import catalog
from tests.runtime.test_echo import c_name
from tests.runtimes import kernels, opencl

SPACES = {1: "global", 2: "constant", 3: "local"}
KINDS = {"global": "buffer", "constant": "buffer", "local": "local_buffer", "private": "value"}
# These take 128 bytes, so what follows is aligned as it would be from 0.
LEAD = "ulong mark, global ulong *out, ulong2 l2, ulong4 l4, ulong8 l8"
LEAD_VALUES = [b"<input!>".hex(), ["buffer"], "00" * 16, "00" * 32, "00" * 64]


def _is_foreign(type):
    if isinstance(type, t.Vector):
        return type.count not in (2, 3, 4, 8, 16)
    if isinstance(type, t.Struct | t.Array):
        return not kernels.echo.members_of(type) or kernels.ends_in_padding(type)
    return type not in kernels.SCALARS


def _spelled(driver, parameter, typedefs):
    type = parameter.byval or parameter.type
    if parameter.byref or parameter.qualifiers or parameter.type_name not in ("", "T"):
        return None
    if isinstance(parameter.type, t.Pointer) and not parameter.byval:
        space = SPACES.get(parameter.source_space if driver == "pocl" else type.address_space)
        return space and f"{space} char *"
    if isinstance(type, t.Array) or kernels.holds(type, _is_foreign):
        return None
    return c_name(type, typedefs)


def _launch(name, spelled, parameters):
    """Each value's bytes are its number, counted from 1."""
    values = [
        f"{n + 1:02x}" * kernels.LAYOUT.size(p.byval or p.type)
        if "*" not in type
        else 128
        if "local" in type
        else ["buffer"]
        for n, (type, p) in enumerate(zip(spelled, parameters, strict=True))
    ]
    return name, LEAD_VALUES + values, [1], [1], [0]


def _read(name, type):
    if re.fullmatch(r"[a-z]+\d+", type):  # Mesa 22.3 crashes on the address of a 3-vector.
        return f"(ulong){name}.x"
    return f"(ulong){name}" if "*" in type else f"*(char *)&{name}"


def _source(name, spelled):
    declared = "".join(f", {type} a{n}" for n, type in enumerate(spelled))
    sizes = "".join(f"out[{n}] = sizeof a{n};" for n in range(len(spelled)))
    reads = (_read(f"a{n}", type) for n, type in enumerate(spelled))
    total = " + ".join(["mark + l2.x + l4.x + l8.x", *reads])
    return f"kernel void {name}({LEAD}{declared}) {{ {sizes} out[99] = {total}; }}"


def _arguments(values, seen):
    buffer = bytes.fromhex(seen.get("input", ""))[128:]
    for n, (value, space) in enumerate(zip(values[5:], seen["spaces"][5:], strict=True)):
        found = buffer.find(bytes.fromhex(value)) if isinstance(value, str) else -1
        # An address may hold the same bytes by chance.
        is_sure = found >= 0 and buffer.count(bytes.fromhex(value)) == 1
        yield {"kind": KINDS[space], "size": seen["out"][n], "offset": found if is_sure else None}


def answer(driver, text):
    found = signatures.kernels(
        read_module(text, "module"), catalog.target({"pocl": "pocl-cpu"}.get(driver, driver))
    )
    typedefs, sources, launches, answers, positions = [], [], [], {}, {}
    for name, _, parameters, *_ in found:
        answers[name] = [{} for _ in parameters]
        spelled = [_spelled(driver, parameter, typedefs) for parameter in parameters]
        kept = [n for n, s in enumerate(spelled) if s and (driver == "pocl" or all(spelled[:n]))]
        if kept:
            positions[name], spelled = kept, [spelled[n] for n in kept]
            sources.append(_source(name, spelled))
            launches.append(_launch(name, spelled, [parameters[n] for n in kept]))
    if launches:
        with tempfile.TemporaryDirectory() as folder:
            seen = opencl.ask(driver, folder, "\n".join(typedefs + sources), launches)["launches"]
        for (name, values, *_), each in zip(launches, seen, strict=True):
            for position, argument in zip(positions[name], _arguments(values, each), strict=True):
                answers[name][position] = argument
    return {"kernels": [{"name": name, "arguments": each} for name, each in answers.items()]}


if __name__ == "__main__":
    json.dump(answer(sys.argv[1], Path(sys.argv[2]).read_bytes()), sys.stdout)
