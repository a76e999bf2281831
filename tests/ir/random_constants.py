"""Seeded modules of random constants, for comparing one serialiser with another."""

import random
import struct
from dataclasses import dataclass

from abidsl.runtime.model import types as t

INTEGER_BITS = (1, 3, 8, 8, 16, 16, 17, 24, 32, 32, 48, 64, 64, 65, 128, 200)
LANE_BITS = (1, 4, 8, 16, 32, 64)
FLOATS = (t.f16, t.bf16, t.f32, t.f32, t.f64, t.f128)
ANCHORS = 3


def random_module(seed, count, address_space=1, pointer_bits=64, floats=FLOATS):
    """Text with the constants `c0`, `c1`, ..., and the declared globals that they point into.

    It names no triple. Every global and pointer is in `address_space`.
    """
    maker = _Maker(random.Random(seed), t.pointer(address_space), pointer_bits, floats)
    space = f"addrspace({address_space})"
    lines = [f"@anchor{n} = external {space} global i8" for n in range(ANCHORS)]
    for n in range(count):
        align = maker.random.choice(["", "", ", align 1", ", align 64"])
        lines.append(f"@c{n} = {space} constant {maker.typed(maker.type())}{align}")
    return "\n".join(lines) + "\n"


@dataclass
class _Maker:
    random: random.Random
    pointer: t.Pointer
    pointer_bits: int
    floats: tuple

    def type(self, depth=3):
        choice = self.random.choice
        kind = self.random.randrange(9 if depth else 5)
        if kind < 2:
            return t.integer(choice(INTEGER_BITS))
        if kind < 4:
            return choice([*self.floats, self.pointer, self.pointer])
        if kind == 4:
            lanes = [*map(t.integer, LANE_BITS), t.f16, t.f32, t.f64, self.pointer]
            return t.vector(choice(lanes), choice([1, 2, 3, 3, 4, 5, 8, 16]))
        if kind < 7:
            return t.array(choice([self.type(depth - 1)] * 3 + [t.i8]), self.random.randrange(5))
        members = [self.type(depth - 1) for _ in range(self.random.randrange(5))]
        return t.structure(members, packed=self.random.random() < 0.3)

    def typed(self, type):
        return f"{type} {self.value(type)}"

    def value(self, type):
        roll = self.random.random()
        if roll < 0.08:
            return self.random.choice(["zeroinitializer", "undef", "poison"])
        if isinstance(type, t.Struct):
            members = "{ " + ", ".join(map(self.typed, type.members)) + " }"
            return f"<{members}>" if type.packed else members
        if isinstance(type, t.Array):
            return "[" + ", ".join(self.typed(type.element) for _ in range(type.count)) + "]"
        if isinstance(type, t.Vector):
            # llc repeats a splat of bytes into the padding, where abidsl writes zeros.
            if roll < 0.25 and (type.element != t.i8 or type.count.bit_count() == 1):
                return f"splat ({self.typed(type.element)})"
            return "<" + ", ".join(self.typed(type.element) for _ in range(type.count)) + ">"
        if isinstance(type, t.Float):
            return self.float(type)
        if isinstance(type, t.Pointer):
            number = f"inttoptr (i32 {self.random.getrandbits(31)} to {type})"
            return "null" if roll < 0.2 else number if roll < 0.3 else self.address()
        if type.bits in (32, self.pointer_bits) and roll < 0.25:
            return self.integer_address(type)
        return str(self.random.getrandbits(type.bits) - (1 << type.bits - 1))

    def float(self, type):
        bits = self.random.getrandbits(type.bits)
        if type not in (t.f32, t.f64):
            letter = {"half": "H", "bfloat": "R", "fp128": "L", "x86_fp80": "K", "ppc_fp128": "M"}
            return f"0x{letter[type.name]}{bits:0{type.bits // 4}X}"
        roll = self.random.random()
        if roll < 0.3:
            return f"{self.random.randrange(-99, 99) / 4:e}"
        if roll < 0.5:  # Infinities, and quiet and signalling NaNs with payloads.
            payload = self.random.choice([0, bits]) % (1 << 23) << 29
            return f"0x{self.random.getrandbits(1) << 63 | 0x7FF << 52 | payload:016X}"
        if type == t.f32:
            (single,) = struct.unpack(">f", bits.to_bytes(4))
            bits = int.from_bytes(struct.pack(">d", single))
        return f"0x{bits:016X}"

    def address(self, steps=2):
        if not steps or self.random.random() < 0.4:
            return f"@anchor{self.random.randrange(ANCHORS)}"
        stepped = inner = self.type(2)
        indices = [f"i64 {self.random.randrange(-3, 4)}"]
        while self.random.random() < 0.8:
            if isinstance(inner, t.Array):
                indices.append(f"i{self.random.choice([8, 32, 64])} {self.random.randrange(-3, 9)}")
                inner = inner.element
            elif isinstance(inner, t.Struct) and inner.members:
                member = self.random.randrange(len(inner.members))
                indices.append(f"i32 {member}")
                inner = inner.members[member]
        base = f"{self.pointer} {self.address(steps - 1)}"
        return f"getelementptr ({stepped}, {base}, {', '.join(indices)})"

    def integer_address(self, type):
        value = f"ptrtoint ({self.pointer} {self.address()} to {type})"
        operation = self.random.choice(["add", "sub", None])
        operand = self.random.randrange(-500, 500)
        return f"{operation} ({type} {value}, {type} {operand})" if operation else value
