"""Random C++ structs, each with one value: as an initialiser, and as `pack` takes it."""

import random
import tempfile
from itertools import count
from pathlib import Path
from typing import NamedTuple

from tests.source_types.builds import KEYWORDS
from tests.tools import run

PRELUDE = """
#ifdef CUDA_HEADERS
#include <cuda_fp16.h>
#include <cuda_bf16.h>
#include <vector_types.h>
#else
typedef _Float16 __half, __nv_bfloat16;
struct __half2 { __half x, y; };
struct float3 { float x, y, z; };
typedef float float4 __attribute__((vector_size(16)));
typedef short short2 __attribute__((vector_size(4)));
#endif
template <class T, int N> struct Box { T items[N]; char tag; };
"""
SHOW = """
#include <stdio.h>
void show(void *start, int size) {
  for (int n = 0; n < size; n++) printf("%02x", ((unsigned char *)start)[n]);
  puts("");
}
"""
INTEGERS = {
    "signed char": -8,
    "unsigned char": 8,
    "short": -16,
    "unsigned short": 16,
    "int": -32,
    "unsigned": 32,
    "long": -64,
    "unsigned long long": 64,
}
"""Widths, negative where the type is signed."""
VECTORS = {"float4": 4, "float3": 3, "short2": 2, "__half2": 2}


class Lanes(tuple):
    """One compiler's vector is another's struct of x, y, z and w."""


class Type(NamedTuple):
    spelling: str
    value: object
    """A function that returns an initialiser and the same value for Python."""
    is_struct: bool = False


class Generator:
    def __init__(self, seed):
        self.random, self.numbers, self.lines = random.Random(seed), count(), []

    def name(self, prefix):
        return f"{prefix}{next(self.numbers)}"

    def integer(self, bits):
        low, high = (-(1 << -bits - 1), (1 << -bits - 1) - 1) if bits < 0 else (0, (1 << bits) - 1)
        value = self.random.choice([low, high, self.random.randint(low, high)])
        return (
            f"({value + 1}L - 1)" if value < 0 else f"{value}{'UL' if bits > 0 else 'L'}"
        ), value

    def real(self):
        value = self.random.randint(-100, 100) / 4  # Exact even as a bfloat.
        return f"{value}f", value

    def boolean(self):
        value = self.random.random() < 0.5
        return str(value).lower(), value

    def type(self, depth):
        simple = [self.number] * 4 + [self.enum, self.pointer, self.vector]
        nested = [self.struct, self.union, self.array, self.box]
        chosen = self.random.choice(simple + nested * (depth > 0))
        return chosen(depth - 1) if chosen in nested else chosen()

    def number(self):
        name = self.random.choice([*INTEGERS, "bool", "float", "double", "__half", "__nv_bfloat16"])
        if name in INTEGERS:
            return Type(name, lambda: self.integer(INTEGERS[name]))
        if name == "bool":
            return Type(name, self.boolean)
        return Type(name, lambda: cast(name, self.real()))

    def pointer(self):
        name = self.random.choice(["float *", "const int *", "void *"])
        return Type(name, lambda: cast(name, self.integer(47)))

    def vector(self):
        name, lanes = self.random.choice(list(VECTORS.items()))
        lane = {"short2": lambda: self.integer(-16), "__half2": lambda: cast("__half", self.real())}

        def value():
            text, values = braced([lane.get(name, self.real)() for _ in range(lanes)])
            return text, Lanes(values)

        return Type(name, value)

    def enum(self):
        # nvcc records no enum's sign, and at 64 bits its values do not show it.
        name, base = self.name("Enum"), self.random.choice([n for n in INTEGERS if n != "long"])
        values = {self.name("e"): self.integer(INTEGERS[base]) for _ in range(3)}
        listed = ", ".join(f"{word} = {text}" for word, (text, _) in values.items())
        self.lines.append(f"enum {self.random.choice(['', 'class'])} {name} : {base} {{{listed}}};")
        choices = [(f"{name}::{word}", value) for word, (_, value) in values.items()]
        return Type(name, lambda: self.random.choice(choices))

    def array(self, depth):
        name, element, length = self.name("Array"), self.type(depth), self.random.randint(1, 3)
        self.lines.append(f"typedef {element.spelling} {name}[{length}];")
        return Type(name, lambda: braced([element.value() for _ in range(length)]))

    def box(self, depth):
        element, length = self.type(depth), self.random.randint(1, 2)

        def value():
            text, items = braced([element.value() for _ in range(length)])
            return f"{{{text}, 7}}", {"items": items, "tag": 7}

        return Type(f"Box<{element.spelling}, {length}>", value, True)

    def union(self, depth):
        name, (body, value) = self.name("Union"), self.union_body(depth)
        self.lines.append(f"union {name} {body};")
        return Type(name, value)

    def union_body(self, depth):
        members = {
            self.name("u"): self.type(min(depth, 0)) for _ in range(self.random.randint(1, 3))
        }

        def value():
            name = self.random.choice(list(members))
            text, inner = members[name].value()
            return f"{{.{name} = {text}}}", {name: inner}

        return "{" + "".join(f"{t.spelling} {n}; " for n, t in members.items()) + "}", value

    def struct(self, depth, least=0):
        name, roll = self.name("Struct"), self.random.random
        bases = [self.struct(depth - 1) for _ in range(2) if depth > 0 and roll() < 0.3]
        lines, values = [], [base.value for base in bases]
        for _ in range(self.random.randint(least, 6)):
            line, value = self.member(depth)
            lines.append(line)
            values += [value] * bool(value)
        heritage = " : " * bool(bases) + ", ".join(base.spelling for base in bases)
        aligned = "alignas(16)" * (roll() < 0.1)
        line = f"struct {aligned} {name}{heritage} {{ {' '.join(lines)} }};"
        self.lines.append(
            f"#pragma pack(push, 2)\n{line}\n#pragma pack(pop)" if roll() < 0.1 else line
        )

        def value():
            text, parts = braced([part() for part in values])
            return text, {key: inner for part in parts for key, inner in part.items()}

        return Type(name, value, True)

    def member(self, depth):
        name, roll = self.name("m"), self.random.random()
        if roll < 0.3:
            spelling, bits = self.random.choice([*INTEGERS.items(), ("bool", 1)])
            width = self.random.randint(1, abs(bits))
            if roll < 0.04:
                return f"{spelling} : {self.random.choice([0, width])};", None
            signed = width if bits > 0 else -width
            make = self.boolean if spelling == "bool" else lambda: self.integer(signed)
            return f"{spelling} {name} : {width};", lambda: named(name, make())
        if roll < 0.35:
            body, value = self.union_body(depth)
            return f"union {body};", value
        if roll < 0.38:
            return f"static int {name};", None
        type = self.type(depth)
        return f"{type.spelling} {name};", lambda: named(name, type.value())


def cast(spelling, pair):
    return f"({spelling}){pair[0]}", pair[1]


def named(name, pair):
    return pair[0], {name: pair[1]}


def braced(pairs):
    return "{" + ", ".join(text for text, _ in pairs) + "}", tuple(value for _, value in pairs)


class Sample(NamedTuple):
    source: str
    """Kernels `k0`, `k1` and so on, each of `(char before, Struct value, short after)`."""
    values: list
    host_bytes: list


def sample(seed, kernels, cuda_headers):
    generator = Generator(seed)
    structs = [generator.struct(2, least=1) for _ in range(kernels)]
    texts, values = zip(*(struct.value() for struct in structs), strict=True)
    types = "#define CUDA_HEADERS\n" * cuda_headers + PRELUDE + "\n".join(generator.lines) + "\n"
    device = "".join(
        f'extern "C" __global__ void k{n}(char before, {struct.spelling} value, short after)'
        " { sink = *(char *)&value; }\n"
        for n, struct in enumerate(structs)
    )
    # Static storage starts as zeros, so the padding is known.
    host = "".join(
        f"{{ static {struct.spelling} v = {text}; show(&v, sizeof v); }}\n"
        for struct, text in zip(structs, texts, strict=True)
    )
    with tempfile.TemporaryDirectory() as folder:
        program, path = Path(folder, "host"), Path(folder, "host.cpp")
        path.write_text(f"{types}{SHOW}int main() {{\n{host}}}")
        # nvcc hands a .cpp file to g++, with the path of CUDA's headers.
        compiler = ["nvcc", "-cudart=none"] if cuda_headers else ["g++"]
        run(*compiler, "-std=c++20", "-w", path, "-o", program)
        printed = run(program).stdout.split()
    return Sample(
        f"{types}{KEYWORDS}__device__ char sink;\n{device}",
        values,
        list(map(bytes.fromhex, printed)),
    )


def holds(found, given):
    """Whether `unpack` found what was given. Of a union it also finds the other members."""
    if isinstance(given, dict):
        return all(holds(found[name], value) for name, value in given.items())
    if isinstance(given, tuple):
        items = list(
            found.values() if isinstance(given, Lanes) and isinstance(found, dict) else found
        )
        return len(items) == len(given) and all(map(holds, items, given))
    return found == given and isinstance(found, bool) == isinstance(given, bool)
