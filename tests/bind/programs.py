"""Programs in C and Rust that fill what `bind` wrote, member by member, and print its bytes.

A value reaches its member by name. Nothing here knows an offset.
"""

import re
import runpy
import struct
from dataclasses import replace
from itertools import count
from types import SimpleNamespace

from abidsl import Local, Pipeline
from abidsl.emit.backend import BindOptions
from abidsl.emit.registry import BACKENDS
from abidsl.kernels.module import Module
from abidsl.runtime.model.shapes import Array, Encoding, Scalar, Struct, Vector
from tests.tools import WARNINGS, run

C11 = ["-xc", "-std=c11", *WARNINGS[1:], "-Wshadow"]
CPP = ["-xc++", *WARNINGS]
COMPILERS = {"c": ("gcc", C11), "c++": ("clang++-22", CPP)}


def bound(language, kernels, table=None):
    """In place of the kernels it takes a whole module, or a pipeline."""
    options = BindOptions("A test.", table)
    if isinstance(kernels, Pipeline):
        kernels, options = [], replace(options, pipeline=("pipeline", kernels))
    elif isinstance(kernels, Module):
        kernels, options = list(kernels.values()), replace(options, variables=kernels.variables)
    return BACKENDS[language].bind.write(kernels, options)


def python_module(folder, kernels):
    path = folder / "bound.py"
    path.write_text(bound("python", kernels), encoding="utf-8")
    return runpy.run_path(str(path))


def c_output(folder, kernels, body, compiler="gcc", flags=C11, table=None, before="", after=""):
    """`before` and `after` stand around the header."""
    (folder / "bound.h").write_text(bound("c", kernels, table), encoding="utf-8")
    (folder / "main.c").write_text(f"""
        #include <stdio.h>
        #include <string.h>
        {before}
        #include "bound.h"
        #include "bound.h"
        {after}
        static inline void show(const void *start, size_t size) {{
          for (size_t n = 0; n < size; ++n) printf("%02x", ((const unsigned char *)start)[n]);
          puts("");
        }}
        #define SHOW(a) show(&a, sizeof a)
        #define CHECK(...) if (!(__VA_ARGS__)) return fputs(#__VA_ARGS__, stderr), 1
        int main(void) {{ {body} return 0; }}
    """)
    run(compiler, *flags, folder / "main.c", "-o", folder / "main")
    return run(folder / "main").stdout.splitlines()


RUST_MAIN = """
#[allow(dead_code)]
fn show(bytes: &[u8]) {
    println!("{}", bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>());
}
mod bound;
#[allow(unused_imports)]
use bound::*;
#[allow(unused_mut)]
fn main() {
"""


def rust_output(folder, kernels, body):
    """It first holds the file, alone and without `std`, to rustfmt and clippy."""
    (folder / "bound.rs").write_text(bound("rust", kernels), encoding="utf-8")
    (folder / "lib.rs").write_text('//! A test.\n#![no_std]\ninclude!("bound.rs");\n')
    (folder / "main.rs").write_text(f"{RUST_MAIN}{body}\n}}\n")
    strict = ["--edition=2021", "-Dwarnings", "-Funsafe-code"]
    run("rustfmt", "--check", "bound.rs", cwd=folder)
    library = ["-Dmissing-docs", "--crate-type=lib", "--emit=metadata", "lib.rs"]
    run("clippy-driver", *strict, *library, cwd=folder)
    run("rustc", *strict, "main.rs", cwd=folder)
    return run(folder / "main").stdout.splitlines()


class C:
    def __init__(self, header=""):
        self.header = header

    def number(self, path, value):
        literal = value.hex() if isinstance(value, float) else f"{value % 2**64}u"
        return f"{path} = (__typeof__({path})){literal};\n"

    def enumerator(self, path, value):
        return self.number(path, value)

    def bit_field(self, path, name, value):
        (setter,) = re.findall(rf"void (\w+_set_{name})\(", self.header)
        read = f"{setter.replace('_set_', '_')}(&{path})"
        literal = f"(__typeof__({read})){value % 2**64}u"
        return f"{setter}(&{path}, {literal}); CHECK({read} == {literal});\n"

    def anonymous(self, path, offset):
        return path

    def union(self, path, name, fill):
        return fill(f"{path}.{name}")


class Rust:
    _locals = count()

    def number(self, path, value):
        return f"{path} = {self._literal(value)};\n"

    def _literal(self, value):
        if isinstance(value, bool):
            return str(value).lower()
        return f"{value!r}_f64 as _" if isinstance(value, float) else f"{value}_i128 as _"

    def enumerator(self, path, value):
        return self.number(f"{path}.0", value)

    def bit_field(self, path, name, value):
        check = f"assert_eq!({path}.{name}() as i128, {value:d});"
        return f"{path}.set_{name}({self._literal(value)}).unwrap(); {check}\n"

    def anonymous(self, path, offset):
        return f"{path}.anonymous_{offset}"

    def union(self, path, name, fill):
        held = f"v{next(self._locals)}"
        start = f"#[allow(unused_assignments)] let mut {held} = {path}.{name}();"
        return f"{start} let _ = &{held}; {fill(held)} {path}.set_{name}({held});\n"


def filled(language, path, shape, value):
    """Statements that give a member its value, which is written as `Kernel.pack` takes it."""
    if isinstance(shape, Struct):
        return "".join(_members(language, path, shape, value))
    if isinstance(shape, Scalar):
        return _scalar(language, path, shape, value)
    element = shape.element
    if isinstance(shape, Vector) and element.width != 8 * element.size:
        bits = sum(lane % 2**element.width << n * element.width for n, lane in enumerate(value))
        return _integer(language, path, bits, element.width * shape.count)
    if isinstance(shape, Array) and shape.stride < element.size:
        cells = [(r, c, cell) for c, column in enumerate(value) for r, cell in enumerate(column)]
        return "".join(
            language.number(f"{path}[{r}][{c}]", _bits(element.element, cell))
            for r, c, cell in cells
        )
    is_padded = isinstance(element, Scalar | Array) and element.size < getattr(shape, "stride", 0)
    steps = (f"{path}[{n}]{'.value' * is_padded}" for n in count())
    return "".join(filled(language, next(steps), element, item) for item in value)


def _members(language, path, shape, value):
    if not isinstance(value, dict):
        value = {
            m.name or f"m{n}": item
            for n, (m, item) in enumerate(zip(shape.members, value, strict=True))
        }
    is_from_ir = not (shape.name or shape.is_union or any(m.name for m in shape.members))
    for n, member in enumerate(shape.members):
        name = f"m{n}" if is_from_ir else member.name
        if name is None and isinstance(member.shape, Struct):
            yield from _members(
                language, language.anonymous(path, member.offset), member.shape, value
            )
        elif name not in value:
            continue
        elif member.width is not None:
            yield language.bit_field(path, name, value[name])
        elif shape.is_union:
            yield language.union(
                path, name, lambda at, m=member: filled(language, at, m.shape, value[m.name])
            )
        else:
            yield filled(language, f"{path}.{name}", member.shape, value[name])


def _bits(shape, value):
    """Neither language has a float of 16 or 128 bits."""
    if shape.encoding is Encoding.HALF:
        return struct.unpack("<H", struct.pack("<e", value))[0]
    if shape.encoding is Encoding.BFLOAT:
        return struct.unpack("<I", struct.pack("<f", value))[0] >> 16
    if shape.encoding is Encoding.FP128:  # For a positive, normal double.
        return struct.unpack("<Q", struct.pack("<d", value))[0] + (16383 - 1023 << 52) << 60
    return value


def _scalar(language, path, shape, value):
    value = _bits(shape, value)
    if shape.enumerators:
        return language.enumerator(path, value)
    if isinstance(value, float):
        return language.number(path, value)
    if shape.size == 1 and (shape.width == 1 or shape.encoding is Encoding.BOOL):
        return language.number(path, bool(value))
    return _integer(language, path, value % 2**shape.width, shape.width)


def _integer(language, path, bits, width):
    size = (width + 7) // 8
    if size in (1, 2, 4, 8):
        return language.number(path, bits)
    data = bits.to_bytes(size, "little")
    return "".join(language.number(f"{path}[{n}]", byte) for n, byte in enumerate(data))


def arguments(language, kernel, values, launch):
    """Statements that fill `a` with all that a caller knows. Local blocks are left out."""
    slots = kernel.unpack(kernel.pack(*values, launch=launch))
    text = ""
    for place, value in zip(kernel._plan.explicit, values, strict=True):
        if place.extension and place.size > 1:  # The member is the whole, widened slot.
            text += language.number(f"a.{place.name}", slots[place.name])
        elif place.pieces and not isinstance(value, Local):
            text += filled(language, f"a.{place.name}", place.shape, value)
    return text + "".join(language.number(f"a.{n}", v) for n, v in launch.supplied.items())


def in_all_languages(tmp_path, kernels, c, rust, python, table=None):
    """What each prints. Python's is a function of the module that returns bytes or numbers."""
    found = python(SimpleNamespace(**python_module(tmp_path, kernels)))
    lines = [each.hex() if isinstance(each, bytes) else str(each) for each in found]
    assert c_output(tmp_path, kernels, c, *COMPILERS["c++"], table) == lines
    assert rust_output(tmp_path, kernels, rust) == lines
    return found
