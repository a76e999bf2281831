"""PoCL's program binaries, as lib/CL/pocl_binary.c writes them for `clGetProgramInfo`."""

from ...runtime import Error
from ...system.files import MAX_INPUT_BYTES
from ..span import Span
from .parts import Allowance, Groups, Part, cut, fields

_PROGRAM = b"\x0b\0\0\0/program.bc"
"""A file's name, after its length. The header before it differs from release to release."""


def groups(data: Span, allowance: Allowance) -> Groups:
    at = bytes(data.narrowed(0, MAX_INPUT_BYTES)).find(_PROGRAM)
    if at < 0:
        raise Error("this PoCL binary holds no program.bc, which is what abidsl reads")
    at += len(_PROGRAM)
    (size,) = fields("<I", data, at, "program.bc")
    yield [Part(cut(data, at + 4, size, "program.bc"), target="pocl-cpu")]
