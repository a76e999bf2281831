"""A launcher that uses the library."""

import ctypes
import struct
from pathlib import Path

import pytest

import abidsl

module = abidsl.load(Path("inputs/refused.ll"), target="nvptx-cuda", cpu="sm_80")
assert isinstance(module, abidsl.Module) and abidsl.__version__
assert (module.target, list(module), list(module.errors)) == ("nvptx-cuda", ["fine"], ["odd"])
assert len(module) == 1 and "odd" not in module and not module.warnings
with pytest.raises(KeyError):
    module["odd"]
with pytest.raises(abidsl.Error):
    abidsl.load("inputs/absent.ll")

expected = struct.pack("<Qb7xdh6xf", 0x1000, 1, 7.5, 3, 2.5)
for file in ("inputs/quote.ll", "saved/cuda.json"):
    quote = abidsl.load(file)["quote"]
    assert isinstance(quote, abidsl.Kernel) and isinstance(quote.explicit[0], abidsl.Argument)
    assert quote.pack(0x1000, (True, 7.5, 3), 2.5) == expected
    assert quote.unpack(expected) == {"total": 0x1000, "order": (1, 7.5, 3), "surcharge": 2.5}
    room = bytearray(40)
    quote.pack_into(room, 4, ctypes.c_void_p(0x1000), expected[8:32], ctypes.c_float(2.5))
    assert room[4:] == expected
for file in ("inputs/quote.ptx", "inputs/quote.cubin", "saved/ptx.json", "saved/cubin.json"):
    assert abidsl.load(file)["quote"].pack(0x1000, expected[8:32], ctypes.c_float(2.5)) == expected


class Order(ctypes.Structure):
    _fields_ = [("a", ctypes.c_char), ("b", ctypes.c_double), ("c", ctypes.c_short)]


quote.check(ctypes.c_void_p, Order, ctypes.c_float)
assert quote.pack(0x1000, Order(b"\1", 7.5, 3), 2.5) == expected
with pytest.raises(abidsl.Error):
    quote.check(ctypes.c_void_p, Order, ctypes.c_int)

for file in ("inputs/amdhsa.bc", "inputs/amdhsa.o", "saved/amdhsa.json", "saved/code-object.json"):
    quote = abidsl.load(file)["quote"]
    waived = {argument.name: None for argument in quote.arguments if argument.source == "supplied"}
    launch = abidsl.Launch(
        global_size=(128,), local_size=64, global_offset=(5,), supplied=waived, dynamic_local_size=0
    )
    values = (0x1000, expected[8:32], 2, abidsl.Local(nbytes=48), bytes(16))
    assert quote.unpack(quote.pack(*values, launch=launch))["global_offset_x"] == 5
    assert quote.local_memory(*values, launch=launch) == 48
