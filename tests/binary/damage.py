"""Damaged copies of good binaries, and what must hold of reading them."""

import contextlib
import io
import re
import struct

from elftools.elf.elffile import ELFFile

from abidsl import Error
from abidsl.formats import registry
from abidsl.loading import compiled

_WORDS = re.compile(rb"[\w.$%]+|\S")
_STRAYS = b"""0 -1 3 64 65535 4294967295 99999999999999999999 1e999 0x 0f 09 [ ] { } ( ) , ; : " '
/* // & * &a *a ? - < > = + .ptr .align .v4 .extern
.entry \0 \xff \xc3\xa9 \xd9\xa3 \xc2\xb2""".split()


def sections(data):
    """The number, offset and size of each section of an ELF file, by name."""
    found = enumerate(ELFFile(io.BytesIO(data)).iter_sections())
    return {s.name: (number, s["sh_offset"], s["sh_size"]) for number, s in found}


def section(data, name):
    _, offset, size = sections(data)[name]
    return data[offset : offset + size]


def with_section(data, number, contents):
    """The file with other contents in one section."""
    table, header, at, word = (40, 64, 24, "Q") if data[4] == 2 else (32, 40, 16, "I")
    (start,) = struct.unpack_from(f"<{word}", data, table)
    changed = bytearray(data + contents)
    struct.pack_into(f"<2{word}", changed, start + number * header + at, len(data), len(contents))
    return bytes(changed)


def damage_bytes(random, data):
    changed = bytearray(data)
    for _ in range(random.choice((1, 1, 2, 6))):
        at, size = random.randrange(len(data)), random.choice((1, 1, 2, 4, 8))
        flipped = bytes([data[at] ^ 1 << random.randrange(8)])
        copied = data[random.randrange(len(data)) :][:size]
        new = random.choice((bytes(size), b"\xff" * size, random.randbytes(size), flipped, copied))
        changed[at : at + len(new)] = new
    return bytes(changed)


def _damage_text(random, data):
    for _ in range(random.choice((1, 1, 2, 4))):
        words = list(_WORDS.finditer(data))
        word, other = random.choice(words), random.choice(words)[0]
        stray = random.choice(_STRAYS)
        new = random.choice((b"", other, stray, word[0] + b" " + other, word[0] + stray))
        data = data[: word.start()] + new + data[word.end() :]
    return data


def damaged(data, random):
    """An endless run of damaged copies."""
    is_elf = data.startswith(b"\x7fELF")
    parts = [
        (number, data[offset : offset + size], name == ".ze_info")
        for name, (number, offset, size) in (sections(data) if is_elf else {}).items()
        for _ in range(8 if name in (".ze_info", ".note") else 1)
        if size and name.startswith((".note", ".nv.info.", ".ze", ".sym", ".dynsym", ".rel"))
    ]
    while True:
        choice = random.random()
        if choice < 0.03:
            yield data[: random.randrange(len(data))]
        elif choice < 0.08:
            yield damage_bytes(random, data[:64]) + data[64:]
        elif choice < 0.3:
            yield damage_bytes(random, data)
        elif is_elf:
            number, contents, is_text = random.choice(parts)
            damage = _damage_text if is_text else damage_bytes
            yield with_section(data, number, damage(random, contents))
        else:
            yield _damage_text(random, data)


def survive(data):
    """Read a file in every way. Returns whether it was accepted; only Error may be raised."""
    with contextlib.suppress(Error):
        registry.symbols(data, "damaged")
    try:
        module = compiled.read(data, "damaged")
    except Error as error:
        assert str(error).startswith("damaged: ")
        return False
    for kernel in module.values():
        assert [a.index for a in kernel.explicit] == list(range(len(kernel.explicit)))
        for argument in kernel.explicit:
            assert argument.offset is None or argument.offset + argument.size <= kernel.size
    return True
