"""What LLVM itself does for abidsl: it reads and verifies IR, and compiles it for `verify`."""

import re

from ...runtime import Error
from ..llvm import pointees
from ..llvm.module import PrintedModule
from . import child, diagnosis
from .limits import BITCODE_SECONDS, EMIT_SECONDS, TEXT_SECONDS, limits

BITCODE_MAGICS = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")

_KERNEL_CALL = "calling convention does not permit calls"  # Until 21, clang wrote such calls.
_UNKNOWN_PROCESSOR = b"is not a recognized processor"  # LLVM only warns, and compiles for another.
_NOT_UTF8 = re.compile("[\udc80-\udcff]")


def read_module(data: bytes, name: str) -> PrintedModule:
    """Read text or bitcode. `name` is for messages."""
    text = canonical(data, name)
    find_pointees = pointees.in_bitcode if data.startswith(BITCODE_MAGICS) else pointees.in_text
    try:
        return PrintedModule(text, find_pointees(data))
    except Error as error:
        raise Error(f"{name}: {error}") from None


def canonical(data: bytes, name: str, strict: bool = False) -> str:
    """Parse text or bitcode, verify it, and return it as LLVM prints it.

    Unless `strict`, a kernel may be called, which OpenCL allows and today's verifier does not.
    """
    is_bitcode = data.startswith(BITCODE_MAGICS)
    if not is_bitcode:
        data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
        if not data or data.isspace() or b"\0" in data:  # LLVM would stop at a NUL.
            raise diagnosis.not_text(data, name)
    source = data if is_bitcode else _text(data)
    allowed = limits(BITCODE_SECONDS if is_bitcode else TEXT_SECONDS, len(data))
    reply = child.ask(allowed, "read", source)
    if not reply.done and not strict and _KERNEL_CALL.encode() in reply.data + reply.log:
        reply = child.ask(allowed, "read", source, _KERNEL_CALL)
    if reply.done:
        return reply.data.decode(errors="surrogateescape")
    if not is_bitcode and (mended := diagnosis.respelled(data)) != data:
        return canonical(mended, name, strict)
    raise diagnosis.unread(data, name, is_bitcode, reply, allowed)


def emit(
    text: str, triple: str, cpu: str, features: str = "", assembly: bool = False, optimize: int = 0
) -> bytes:
    """Compile a module to an object, or to assembly, under the back end's own data layout."""
    text = _text(text.encode(errors="surrogateescape"))
    allowed = limits(EMIT_SECONDS, len(text))
    reply = child.ask(allowed, "emit", text, triple, cpu, features, assembly, optimize)
    if reply.status is None and _UNKNOWN_PROCESSOR in reply.log:
        reply = child.Reply(False, reply.log.partition(b" (ignoring")[0])
    if not reply.done:
        raise diagnosis.uncompiled(triple, reply, allowed)
    return reply.data


def _text(data: bytes) -> str:
    """llvmlite takes only UTF-8, so any other byte becomes LLVM's escape for it."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        text = data.decode(errors="surrogateescape")
        return _NOT_UTF8.sub(lambda byte: f"\\{ord(byte[0]) & 0xFF:02X}", text)
