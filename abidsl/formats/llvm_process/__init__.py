"""What LLVM itself does for abidsl: it reads and verifies IR, and compiles it for `verify`."""

import re

from ...llvm_text import pointees
from ...llvm_text.module import PrintedModule
from ...runtime import Error
from ...system import llvm_child
from . import diagnosis, newer, older
from .limits import BITCODE_SECONDS, EMIT_SECONDS, TEXT_SECONDS, limits

BITCODE_MAGICS = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")

MAX_REWRITES = 16
"""LLVM reads the text again after each."""

_KERNEL_CALL = "calling convention does not permit calls"  # Until 21, clang wrote such calls.
_UNKNOWN_PROCESSOR = b"is not a recognized processor"  # LLVM only warns, and compiles for another.
_NOT_UTF8 = re.compile("[\udc80-\udcff]")


def read_module(data: bytes, name: str) -> PrintedModule:
    """Read text or bitcode. `name` is for messages."""
    text, warnings = _read(data, name, strict=False)
    find_pointees = pointees.in_bitcode if data.startswith(BITCODE_MAGICS) else pointees.in_text
    try:
        return PrintedModule(text, find_pointees(data), warnings)
    except Error as error:
        raise Error(f"{name}: {error}") from None


def canonical(data: bytes, name: str, strict: bool = False) -> str:
    """Parse text or bitcode, verify it, and return it as LLVM prints it.

    Unless `strict`, newer text is rewritten, and a kernel may be called, which OpenCL allows and
    today's verifier does not.
    """
    return _read(data, name, strict)[0]


def _read(data: bytes, name: str, strict: bool) -> tuple[str, list[str]]:
    """The printed module, and warnings."""
    is_bitcode = data.startswith(BITCODE_MAGICS)
    if not is_bitcode:
        data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
        if not data or data.isspace() or b"\0" in data:  # LLVM would stop at a NUL.
            raise diagnosis.not_text(data, name)
    source = data if is_bitcode else _text(older.respelled(data))
    allowed = limits(BITCODE_SECONDS if is_bitcode else TEXT_SECONDS, len(data))
    excused, news = "", list[str]()
    while not (reply := llvm_child.ask(allowed, "read", source, excused)).done:
        complaint = (reply.data or reply.log).decode(errors="replace")
        if not strict and not excused and _KERNEL_CALL in complaint:
            excused = _KERNEL_CALL
        elif (
            not strict
            and isinstance(source, str)
            and len(news) < MAX_REWRITES
            and (rewrite := newer.rewritten(source, complaint))
        ):
            source, news = rewrite.text, [*news, rewrite.what]
        else:
            raise diagnosis.unread(data, name, is_bitcode, reply, allowed, bool(news))
    text = older.with_own_convention(reply.data.decode(errors="surrogateescape"))
    if not news:
        return text, []
    return text.replace(newer.RENAMED, "@llvm."), [
        f"the text is newer than the LLVM {reply.version} in llvmlite, and was read all the same,"
        f" since what is new changes no layout: {', '.join(news)}"
    ]


def emit(
    text: str, triple: str, cpu: str, features: str = "", assembly: bool = False, optimize: int = 0
) -> bytes:
    """Compile a module to an object, or to assembly, under the back end's own data layout."""
    text = _text(text.encode(errors="surrogateescape"))
    allowed = limits(EMIT_SECONDS, len(text))
    reply = llvm_child.ask(allowed, "emit", text, triple, cpu, features, assembly, optimize)
    if reply.status is None and _UNKNOWN_PROCESSOR in reply.log:
        reply = llvm_child.Reply(False, reply.log.partition(b" (ignoring")[0])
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
