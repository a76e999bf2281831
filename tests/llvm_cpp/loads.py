"""Running emitted loads on the host, with stand-ins for the intrinsics that find a buffer."""

import platform
import re
import struct

import pytest

from tests.tools import run

# Fixed, and low enough for a 32-bit pointer.
_PAGE = 0x3000_0000
_BUFFER, _HOLDER, _THREAD = _PAGE + 1024, _PAGE + 2048, 5


def distinct_values(fields):
    """Each byte holds its own offset, plus one."""
    return {f.name: int.from_bytes(bytes(range(f.offset + 1, f.end + 1)), "little") for f in fields}


def field_types(fields):
    return {
        name: str(field.type)
        for field in fields
        for name in (field.name, *(f"{field.name}_{part.name}" for part in field.bits))
    }


def getters(types):
    """A function for each of the example's placeholders, given with its type."""
    return "".join(
        f"declare {type} @load.{path}()\n"
        f"define {type} @get{n}() {{ %value = call {type} @load.{path}()  ret {type} %value }}\n"
        for n, (path, type) in enumerate(types.items())
    )


def _registers(record):
    """Where the hardware puts the addresses, as Intel's compiler and LLVM document it."""
    start = _HOLDER if record == "local_id" else _BUFFER
    return {
        "genx.r0.i32": start | 0x3F,
        "genx.r0.v4i32": f"<i32 0, i32 0, i32 {0x7700 | _THREAD}, i32 0>",
        "genx.r0.v8i64": f"<{'i64 0, ' * 7}i64 {start}>",
        "vc.internal.read.variable.region.i64.p0i64": _BUFFER,
    }


def execute(lowered, record, data):
    """What each getter returns when `data` is the record."""
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        pytest.skip("the buffer is mapped with the flags of Linux on x86-64")
    page = bytearray(4096)
    page[_BUFFER - _PAGE : _BUFFER - _PAGE + len(data)] = data
    struct.pack_into("<Q", page, _HOLDER - _PAGE + 72, _BUFFER - 6 * _THREAD)

    def stand_in(found):
        type, name, parameters = found.groups()
        value = _registers(record).get(name, f"inttoptr (i64 {_BUFFER} to {type})")
        return f"define {type} @stand_in.{name}{parameters} {{ ret {type} {value} }}"

    text = re.sub(
        r"declare (?:\w+ |align \d+ )*?([ip<].*) @llvm\.(\S+)(\(.*\)).*", stand_in, lowered
    )
    text = text.replace("@llvm.", "@stand_in.").replace("external global i64", "global i64 0")
    prints = "".join(
        f"%v{n} = call {type} @get{n}()\n"
        f"%w{n} = {'bitcast' if type == 'i64' else 'zext'} {type} %v{n} to i64\n"
        f"call i32 (ptr, ...) @printf(ptr @format, i64 %w{n})\n"
        for type, n in re.findall(r"define (\w+) @get(\d+)", text)
    )
    escaped = "".join(f"\\{byte:02X}" for byte in page)
    main = f"""
    @page = constant [4096 x i8] c"{escaped}"
    @format = constant [6 x i8] c"%llu\\0A\\00"
    declare ptr @mmap(i64, i64, i32, i32, i32, i64)
    declare ptr @memcpy(ptr, ptr, i64)
    declare i32 @printf(ptr, ...)
    define i32 @main() {{
      ; Readable and writable; private, anonymous, and at this address if it is free.
      %mapped = call ptr @mmap(i64 {_PAGE}, i64 4096, i32 3, i32 {0x100022}, i32 -1, i64 0)
      call ptr @memcpy(ptr %mapped, ptr @page, i64 4096)
      {prints}
      ret i32 0 }}
    """
    return [int(line) for line in run("lli-22", "-O0", input=text + main).stdout.split()]
