"""A kernel's parameters, from the line of Triton's MLIR that declares it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ...runtime import Error
from ...runtime.model.shapes import Encoding, Scalar

SUFFIXES = (".ttir", ".ttgir")
"""Of the files that have the parameters as they are passed. Gluon writes only the second."""

_SCALARS = {
    "i1": Scalar("bool", 1, Encoding.BOOL),
    # MLIR's integers have no sign. Triton passes a Python int as i32, i64 or u64, whichever fits
    # first, and the other types only where the kernel asks for them.
    "i8": Scalar("i8", 1, Encoding.SIGNLESS),
    "i16": Scalar("i16", 2, Encoding.SIGNLESS),
    "i32": Scalar("i32", 4, Encoding.SIGNLESS),
    "i64": Scalar("i64", 8, Encoding.SIGNLESS),
    "f16": Scalar("fp16", 2, Encoding.HALF),
    "bf16": Scalar("bf16", 2, Encoding.BFLOAT),
    "f32": Scalar("fp32", 4, Encoding.FLOAT),
    "f64": Scalar("fp64", 8, Encoding.DOUBLE),
    "f8E4M3FN": Scalar("fp8e4nv", 1, Encoding.FLOAT8_E4M3FN),
    "f8E5M2": Scalar("fp8e5", 1, Encoding.FLOAT8_E5M2),
    "f8E4M3FNUZ": Scalar("fp8e4b8", 1, Encoding.FLOAT8_E4M3FNUZ),
    "f8E5M2FNUZ": Scalar("fp8e5b16", 1, Encoding.FLOAT8_E5M2FNUZ),
}
_STRING = r'"[^"\n]*+"'
"""MLIR writes a quote inside a string as `\\22`."""
_TOKEN = re.compile(rf"{_STRING}|->|[(<\[{{,}}\]>)]")
_PARAMETER = re.compile(r"\s*%([\w$.-]+): ([^\s<]+)(?:<(\w+))?", re.ASCII)
_NAME = re.compile(rf"\bloc\(({_STRING})\(")
_DIVISIBILITY = re.compile(r"\btt\.divisibility = ([0-9]{1,9})\b")
_RANGE = re.compile(r"\btt\.pointer_range = ([1-9][0-9]?)\b")
_DESCRIPTOR = re.compile(r": !\w+\.tensordesc|\btt\.nv_tma_desc = 1\b")


class Declared(NamedTuple):
    name: str
    shape: Scalar | None
    """None for a tensor descriptor, which is passed by value and whose size the binary tells."""


def parameters(text: str, kernel: str) -> list[Declared]:
    """Those that Triton compiled away are not among them, nor are its scratch pointers."""
    line = re.search(
        r"^[ \t]*tt\.func public @(" + _STRING + r"|[\w$.]+)\((.*)", text, re.MULTILINE
    )
    if not line or _unquoted(line[1]) != kernel:
        raise Error(f"it does not declare the kernel '{kernel}'")
    written = list(_split(line[2]))
    return [Declared(*pair) for pair in zip(_names(written), map(_shape, written), strict=True)]


def _split(text: str) -> Iterator[str]:
    """At each comma that is in no bracket or string, up to the bracket that ends the list."""
    depth = start = 0
    for token in _TOKEN.finditer(text):
        if token[0] in ("(", "<", "[", "{"):
            depth += 1
        elif token[0] in ("}", "]", ">", ")") and depth:
            depth -= 1
        elif token[0] in (",", ")") and not depth:
            if part := text[start : token.start()].strip():
                yield part
            if token[0] == ")":
                return
            start = token.end()
    raise Error("the kernel's parameters do not end")


def _parts(parameter: str) -> re.Match[str]:
    if found := _PARAMETER.match(parameter):
        return found
    raise Error(f"cannot read the parameter {parameter!r:.80}")


def _names(written: list[str]) -> Iterator[str]:
    """From 3.5, a location has the source's name, which the parts of a descriptor may share."""
    located = [_NAME.search(parameter) for parameter in written]
    own = [_unquoted(found[1]) if found else None for found in located]
    uses = Counter(own)
    taken: set[str] = set()
    for position, (parameter, name) in enumerate(zip(written, own, strict=True)):
        name = name if name and uses[name] == 1 else _parts(parameter)[1]
        name = name.replace(".", "_")
        if name in taken:  # The member `pair.0` can meet a parameter `pair_0`.
            name = f"{name}_{position}"
        if name in taken:
            raise Error(f"two parameters are named '{name:.80}'")
        taken.add(name)
        yield name


def _unquoted(text: str) -> str:
    """MLIR writes each byte outside ASCII as a backslash and two hexadecimal digits."""
    escaped = text.strip('"').encode()
    plain = re.sub(rb"\\([0-9A-Fa-f]{2})", lambda found: bytes.fromhex(found[1].decode()), escaped)
    return plain.decode(errors="replace")


def _shape(parameter: str) -> Scalar | None:
    if _DESCRIPTOR.search(parameter):
        return None
    name, type, inner = _parts(parameter).groups()
    if type == "!tt.ptr":
        pointee = _SCALARS.get(inner)
        shape = Scalar(
            f"*{pointee.name if pointee else inner}", 8, Encoding.ADDRESS, pointee=pointee
        )
    elif type == "i32":
        shape = replace(_SCALARS[type], encoding=Encoding.SIGNED)
    elif type in _SCALARS:
        shape = _SCALARS[type]
    else:
        raise Error(f"the parameter '{name:.80}' has the type {type:.80}, which is not known")
    if bits := _RANGE.search(parameter):
        largest_signed = 2 ** (int(bits[1]) - 1) - 1
        shape = replace(shape, reach=largest_signed)
    divisibility = _DIVISIBILITY.search(parameter)
    if divisibility and int(divisibility[1]) > 1:
        shape = replace(shape, multiple_of=int(divisibility[1]))
    return shape
