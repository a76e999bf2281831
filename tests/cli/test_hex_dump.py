"""`decode --hex` reads a real tool's dump rightly, or refuses it."""

import random
import struct

import pytest

from abidsl import Error
from abidsl.formats.hex_dump import parse
from tests.tools import run

ALWAYS_READ = [
    *("xxd -g1", "xxd -g1 -u -c7", "xxd -p", "xxd -i"),
    *("od -v -tx1", "od -v -Ax -tx1", "od -v -Ad -tx1z -w8", "od -v -An -tx1", "hexdump -v -C"),
]
READ_WITH_TEXT = [
    *("xxd", "xxd -g3 -c10", "xxd -u -c7", "xxd -d", "xxd -o 4096", "xxd -g4", "xxd -g8"),
    *("xxd -g0", "xxd -e", "xxd -e -g2", "xxd -e -g8", "xxd -e -g16", "xxd -e -g32 -c32"),
]
NEVER_MISREAD = [
    *("xxd -a", "xxd -b", "xxd -E -g4", "od", "od -x", "od -Ax -tx2", "od -Ax -tx4", "od -tx8"),
    *("od -Ax -to2", "od -An -tx2", "od -An -tx4", "od -An -tx8", "od -tx1", "od -Ax -tu1"),
    *("od -Ax -b", "od -Ax -c", "hexdump", "hexdump -C", "hexdump -x", "hexdump -d", "hexdump -b"),
]
ARGUMENTS = struct.pack("<Qb7xdh6xf", 0x7F0000001000, 1, 7.5, 3, 2.5)
TEXTS = [ARGUMENTS, b"\1 ab  cd|<>:0f 12" + bytes(64) + b"AB", random.Random(0).randbytes(61)]
PLAIN = [struct.pack("<4I", 1, 2, 3, 4), bytes(range(16, 32)), b"\1\2", b"\x41", bytes(48)]


def dump(command, data, tmp_path):
    (tmp_path / "data").write_bytes(data)
    with (tmp_path / "data").open() as stream:
        return run(*command.split(), stdin=stream).stdout.encode()


@pytest.mark.parametrize("command", [*ALWAYS_READ, *READ_WITH_TEXT, *NEVER_MISREAD])
def test_a_tool_s_dump_is_read_rightly_or_refused(command, tmp_path):
    for data in (*TEXTS, *PLAIN):
        try:
            assert parse(dump(command, data, tmp_path), "dump") == data
        except Error as error:
            assert command not in ALWAYS_READ
            assert command not in READ_WITH_TEXT or data not in TEXTS
            assert "xxd -g1" in str(error)


def test_gdb_s_bytes_are_read_and_its_other_formats_refused(tmp_path):
    data = bytes(range(16, 48))
    source = f"template <class> char a[] = {{{str([*data])[1:-1]}}}; char *p = a<int>;"
    run("g++", "-c", "-xc++", "-", "-o", tmp_path / "a.o", input=source)
    formats = ["32bx", "16hx", "8wx", "4gx", "32bd", "32bo", "8wd", "32bt"]
    commands = (f"-ex={word}" for f in formats for word in (f"x/{f} &'a<int>'", "echo ---\\n"))
    printed = run("gdb", "-nx", "-batch", *commands, tmp_path / "a.o").stdout.encode()
    right, *others, _ = printed.split(b"---\n")
    assert parse(right, "dump") == data
    for text in others:
        with pytest.raises(Error, match="x/bx"):
            parse(text, "dump")


@pytest.mark.parametrize(
    "text",
    [
        "01ab20ff",
        "\ufeff01 AB\r\n\r\n20 FF\r\n",
        "0x1, 0xab,\n0X20, 0xff",
        "00000000: 01 ab  ..\n00000002: 20 ff   .\n",
        "0: 01 ab\n2: 20 ff",
        "    01ab 20ff",
    ],
)
def test_bytes_as_people_type_them(text):
    assert parse(text.encode(), "dump") == b"\x01\xab\x20\xff"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("01\n0x00000001", "dump:2: '0x00000001' is not hexadecimal bytes"),
        ("0000000 ab01 ff20", "dump:1: this looks like od or hexdump"),
        ("000000 01 ab", "dump:1: this looks like od or hexdump"),
        ("00000000: 00000001  ....", "dump:1: nothing shows whether these words are reversed"),
        ("00000000: 0100 0000  ....", "dump:1: nothing shows whether these words are reversed"),
        ("0: 01 ab  20 ff", "dump:1: what follows the gap is not the characters"),
        ("0: 01 ab\n4: 00", "dump:2: this address does not follow"),
    ],
)
def test_a_dump_that_could_be_misread_is_refused(text, message):
    with pytest.raises(Error) as raised:
        parse(text.encode(), "dump")
    assert str(raised.value).startswith(message)
