"""Turning LLVM's failures into messages that name the place, the cause and the fix."""

import re
import shlex
import signal

from ...display.columns import printable
from ...runtime.model.errors import Error
from ...system.llvm_child import OUT_OF_TIME, Reply
from .limits import MIB_VARIABLE, SECONDS_VARIABLE, Limits

_SHOWN_LINES = 4
_SHOWN_COLUMNS = 200
_SNIFFED_BYTES = 1 << 18

PARSER_ERROR = re.compile(r"^<string>:(\d+):(\d+): error: (.*)(?:\n(.*))?", re.MULTILINE)
_ASSERTION = re.compile(r"Assertion [`'](.*)' failed")
_WINDOWS_FAULT = re.compile(r"OSError: exception: (?:stack overflow|access violation)")
_PRODUCER = re.compile(r"Producer: '[A-Za-z_ ]{0,20}(\d{1,4})\.")
_CLANG = re.compile(rb"clang version (\d{1,4})\.")
_SPIRV_MAGICS = (b"\x03\x02\x23\x07", b"\x07\x23\x02\x03")
_IR = re.compile(rb"^(?:define|declare|target (?:triple|datalayout)|source_filename) ", re.M)
_BUNDLED = re.compile(rb"^; __CLANG_OFFLOAD_BUNDLE____START__ ", re.M)
_SPEC = re.compile(rb"^abidsl: ", re.M)

_CUDA_WORDS = rb"\b__(?:global|device)__\b"
_SOURCES = (
    ("HIP", ".hip", rb"\bhip_runtime\.h", "-x hip --cuda-device-only --offload-arch=gfx942"),
    ("CUDA", ".cu", _CUDA_WORDS, "-x cuda --cuda-device-only --cuda-gpu-arch=sm_80"),
    (
        "OpenCL",
        ".cl",
        rb"\b(?:__kernel\b|kernel\s{1,99}(?:void|__attribute__)\b)",
        "-x cl -cl-std=CL2.0 -target amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib",
    ),
)


def not_text(data: bytes, name: str) -> Error:
    """For input that is not bitcode, and is either blank or holds a NUL."""
    if b"\0" not in data:
        return Error(f"{name}: the file is empty")
    if data.startswith(_SPIRV_MAGICS):
        command = f"llvm-spirv -r {shlex.quote(name)} -o kernels.bc"
        return Error(f"{name}: this is a SPIR-V binary; translate it to LLVM IR first: {command}")
    halves = (data[0:16:2], data[1:16:2])
    if data.startswith((b"\xff\xfe", b"\xfe\xff")) or (bytes(8) in halves and any(data[:2])):
        return Error(f"{name}: the text is UTF-16 or UTF-32; save it as UTF-8")
    line = data.count(b"\n", 0, data.index(0)) + 1
    return Error(f"{name}:{line}: a NUL byte: this is neither LLVM IR text nor bitcode")


def unread(
    data: bytes, name: str, is_bitcode: bool, reply: Reply, limits: Limits, is_newer: bool
) -> Error:
    """`is_newer` tells that the text has syntax that this LLVM lacks."""
    said, version, status = reply.data or reply.log, reply.version, reply.status
    message = _decoded(said).removeprefix("LLVM bitcode parsing error\n")
    if status is not None:
        damaged = "; the bitcode may be damaged" if is_bitcode else ""
        place = name if is_bitcode else _place_of_quote(data, name, said)
        return Error(f"{place}: {_last_words(message, status, limits)}{damaged}")
    if is_bitcode:
        newer = _newer([int(major) for major in _PRODUCER.findall(message)], version)
        return Error(f"{name}: invalid bitcode: {_excerpt(message)}{newer}")
    if not (found := PARSER_ERROR.search(message)):
        return Error(f"{_place_of_quote(data, name, said)}: invalid IR: {_excerpt(message)}")
    if len(parts := _BUNDLED.findall(data)) > 1:
        return Error(f"{name}: this is a bundle of {len(parts)} modules; compile for one device")
    if advice := _compile_first(data[:_SNIFFED_BYTES], name):
        return Error(f"{name}: {advice}")
    line, column, cause, source = found.groups("")
    producers = [int(major) for major in _CLANG.findall(data)]
    ahead = f"; this IR is newer than the LLVM {version} in llvmlite: upgrade llvmlite"
    hint = _newer(producers, version) or (ahead if is_newer else _older(producers, version))
    return Error(f"{name}:{line}:{column}: {_shorten(cause)}{hint}\n  {_shorten(source)}".rstrip())


def uncompiled(triple: str, reply: Reply, limits: Limits) -> Error:
    message, status = _decoded(reply.data or reply.log), reply.status
    cause = _excerpt(message) if status is None else _last_words(message, status, limits)
    return Error(f"cannot compile for {triple}: {cause}")


def _decoded(said: bytes) -> str:
    return said.decode(errors="replace").replace("\r\n", "\n")


def _last_words(message: str, status: int, limits: Limits) -> str:
    if status == OUT_OF_TIME:
        return (
            f"LLVM passed its limit of processor time, {limits.seconds:g} s;"
            f" set {SECONDS_VARIABLE} to raise it"
        )
    if any(word in message for word in ("out of memory", "bad_alloc", "MemoryError")):
        return f"LLVM passed its limit of memory, {limits.mib} MiB; set {MIB_VARIABLE} to raise it"
    if status == -signal.SIGSEGV or _WINDOWS_FAULT.search(message):
        return "LLVM crashed, as it does when types, constants or metadata nest too deeply"
    if message.startswith("Traceback"):
        return f"llvmlite failed: {_shorten(message.splitlines()[-1])}"
    if assertion := _ASSERTION.search(message):
        return f"LLVM stopped at a failed assertion: {_shorten(assertion[1])}"
    how = f"signal {-status}" if status < 0 else f"status {status}"
    return f"LLVM stopped: {_excerpt(message) or how}"


def _place_of_quote(data: bytes, name: str, said: bytes) -> str:
    """The verifier knows no lines, but it quotes what it objects to."""
    for quote in said.split(b"\n", _SHOWN_LINES)[1:_SHOWN_LINES]:
        quote = quote.strip()
        if quote.startswith(b"ptr @"):
            quote = quote.removeprefix(b"ptr ") + b"("
        if quote and data.count(quote) == 1:
            line = data.count(b"\n", 0, data.index(quote)) + 1
            return f"{name}:{line}"
    return name


def _newer(producers: list[int], version: int) -> str:
    if max(producers, default=0) <= version:
        return ""
    return (
        f"; this IR is from LLVM {max(producers)}, newer than the LLVM {version} in llvmlite:"
        " upgrade llvmlite, or compile with an older clang"
    )


def _older(producers: list[int], version: int) -> str:
    if min(producers, default=version) >= version:
        return ""
    return (
        f"; if clang {min(producers)} wrote this line, give its bitcode (-c -emit-llvm) instead,"
        " since LLVM upgrades only some old text"
    )


def _compile_first(data: bytes, name: str) -> str | None:
    if _IR.search(data):
        return None
    if _SPEC.search(data):
        return "this is a spec, not LLVM IR; give the IR, and name the spec with --target"
    by_name = [source for source in _SOURCES if name.lower().endswith(source[1])]
    for language, _, _, flags in by_name or [s for s in _SOURCES if re.search(s[2], data)]:
        command = f"clang {flags} -O2 -S -emit-llvm {shlex.quote(name)} -o kernels.ll"
        return f"this is {language} source, not LLVM IR; compile it for your GPU first: {command}"
    return None


def _excerpt(message: str) -> str:
    lines = [_shorten(line) for line in message.split("\n", _SHOWN_LINES)[:_SHOWN_LINES]]
    return "\n  ".join(line for line in lines if line)


def _shorten(line: str) -> str:
    line = line.strip()
    shown = printable(line[:_SHOWN_COLUMNS])
    return f"{shown}..." if len(line) > _SHOWN_COLUMNS else shown
