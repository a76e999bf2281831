"""Echo kernels, which copy every scalar that they receive to an output buffer.

Each test byte holds its field's number in the upper digit and its position in the lower, so a
mismatch shows where the bytes came from. Nothing here uses abidsl's own encoding.
"""

import random
import struct
from dataclasses import dataclass
from fractions import Fraction
from itertools import count

from abidsl.runtime.model import types as t

POINTER = t.pointer(1)
PLAIN = [t.i8, t.i16, t.i32, t.i64, t.f16, t.f32, t.f64]
SCALARS = [*PLAIN, POINTER, t.i1, t.bf16]


def random_type(rng, scalars=SCALARS, depth=2):
    shape = rng.choice(["scalar", "scalar", "vector"] + ["struct", "struct", "array"] * bool(depth))
    if shape == "scalar":
        return rng.choice(scalars)
    if shape == "vector":
        return t.vector(rng.choice(PLAIN), rng.choice([2, 3, 4]))
    if shape == "array":
        return t.array(random_type(rng, scalars, depth - 1), rng.randint(1, 3))
    members = [random_type(rng, scalars, depth - 1) for _ in range(rng.randint(2, 4))]
    return t.structure(members, packed=rng.random() < 0.2)


def random_signatures(seed, number, scalars=SCALARS):
    rng = random.Random(seed)
    return [[random_type(rng, scalars) for _ in range(rng.randint(1, 5))] for _ in range(number)]


def members_of(type):
    if isinstance(type, t.Struct):
        return type.members
    return [type.element] * type.count if isinstance(type, t.Array | t.Vector) else None


def width(scalar):
    return 64 if isinstance(scalar, t.Pointer) else scalar.bits


def _value_of(scalar, bits):
    if scalar == t.f128:
        significand = Fraction(bits % 2**112 + 2**112, 2**112)
        return (-1) ** (bits >> 127) * significand * Fraction(2) ** ((bits >> 112) % 2**15 - 16383)
    if scalar == t.bf16:
        return _value_of(t.f32, bits << 16)
    if isinstance(scalar, t.Float):
        code = {16: "<e", 32: "<f", 64: "<d"}[scalar.bits]
        return struct.unpack(code, bits.to_bytes(scalar.bits // 8, "little"))[0]
    return bits


def marked_values(types):
    """A value for each type, and the 64-bit words that an echo of them writes."""
    fields, words = count(), []

    def value(type):
        if (members := members_of(type)) is not None:
            return tuple(map(value, members))
        lap, field = divmod(next(fields), 15)
        marks = bytes((field + 1) << 4 | (position ^ lap % 8) for position in range(16))
        bits = field % 2 if type == t.i1 else int.from_bytes(marks, "little") % 2 ** width(type)
        words.extend(bits >> shift & (2**64 - 1) for shift in range(0, width(type), 64))
        return _value_of(type, bits)

    return [value(type) for type in types], words


@dataclass(frozen=True)
class Echo:
    """Its parameters are the output's address, then `types`."""

    name: str
    types: list
    inline: dict
    """By position in `types`: the alignment of each that is passed byval or byref."""

    def definition(self, convention, attribute, pointer="ptr"):
        parameters, loads = [f"{POINTER} %out"], []
        for n, type in enumerate(self.types):
            if n in self.inline:
                parameters.append(f"{pointer} {attribute}({type}) align {self.inline[n]} %a{n}")
                loads.append(f"%p{n} = load {type}, {pointer} %a{n}, align 1")
            else:
                parameters.append(f"{type} %p{n}")
        return self._function(f"{convention} void @{self.name}({', '.join(parameters)})", loads)

    def reader(self, offsets):
        """The same kernel as a host function, which finds its parameters at these offsets."""
        loads = []
        names = ["out", *(f"p{n}" for n in range(len(self.types)))]
        for name, type, offset in zip(names, [POINTER, *self.types], offsets, strict=True):
            loads.append(f"%at.{name} = getelementptr i8, ptr %buffer, i64 {offset}")
            loads.append(f"%{name} = load {type}, ptr %at.{name}, align 1")
        return self._function(f"void @{self.name}(ptr %buffer)", loads)

    def _function(self, head, loads):
        lines, words = list(loads), count()

        def emit(instruction):
            lines.append(f"%v{len(lines)} = {instruction}")
            return f"%v{len(lines) - 1}"

        def copy(type, value):
            if (members := members_of(type)) is not None:
                vector = isinstance(type, t.Vector)
                step = "extractelement {} {}, i32 {}" if vector else "extractvalue {} {}, {}"
                for index, member in enumerate(members):
                    copy(member, emit(step.format(type, value, index)))
                return
            bits = f"i{width(type)}"
            cast = "ptrtoint" if isinstance(type, t.Pointer) else "bitcast"
            value = emit(f"{cast} {type} {value} to {bits}")
            for shift in range(0, width(type), 64):
                word = emit(f"lshr {bits} {value}, {shift}")
                if width(type) != 64:
                    word = emit(f"{'zext' if width(type) < 64 else 'trunc'} {bits} {word} to i64")
                at = emit(f"getelementptr i64, {POINTER} %out, i64 {next(words)}")
                lines.append(f"store i64 {word}, {POINTER} {at}, align 8")

        for n, type in enumerate(self.types):
            copy(type, f"%p{n}")
        return "\n  ".join([f"define {head} {{", *lines, "ret void\n}\n"])


def random_echoes(seed, number):
    rng = random.Random(seed)
    echoes = []
    for n, types in enumerate(random_signatures(seed, number)):
        structs = [at for at, type in enumerate(types) if isinstance(type, t.Struct)]
        inline = {at: rng.choice([8, 16, 32]) for at in structs if rng.random() < 0.5}
        echoes.append(Echo(f"echo{n}", types, inline))
    return echoes


def compile_for_host(text):
    """An engine that holds the module's functions as this processor's code."""
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine(opt=0)
    module = llvm.parse_assembly(text, llvm.create_context())
    module.verify()
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    return engine
