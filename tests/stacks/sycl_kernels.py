"""Seeded SYCL kernels, and what DPC++ tells its own runtime about their arguments.

    python -m tests.stacks.sycl_kernels

rewrites the sample beside this file. It needs `icpx` on the path.
"""

import json
import random
import re
import shutil
import string
import tempfile
from pathlib import Path

import abidsl
from tests import tools
from tests.stacks.languages import STACKS

SAMPLE = Path(__file__).with_name("dpcpp.ll")
_PRELUDE = """
#include <sycl/sycl.hpp>
struct Range { int first; double step; };
struct Pixel { char red, green, blue; };
void run(sycl::handler &handler, sycl::buffer<int> &buffer, int *out, int seed) {
"""
_CAPTURES = [
    *((f"{type} {{}} = seed;", "{}") for type in ("char", "short", "int", "long", "float")),
    ("int *{} = out + seed;", "*{}"),
    ("Range {}{{seed, 2}};", "{}.first"),
    ("Pixel {}{{1, 2, 3}};", "{}.blue"),
    ("sycl::accessor {}(buffer, handler);", "{}[0]"),
]
"""How to declare each, and how a kernel reads it."""


def source(seed, number):
    rng, blocks = random.Random(seed), []
    for n in range(number):
        captures = [(f"a{at}", *rng.choice(_CAPTURES)) for at in range(rng.randint(1, 6))]
        declared = " ".join(declare.format(name) for name, declare, _ in captures)
        reads = [read.format(name) for name, _, read in captures if rng.random() < 0.6]
        names = ", ".join(name for name, *_ in captures)
        body = f"*out = {' + '.join(['1', *reads])};"
        launch = f"handler.single_task<class K{n}>([{names}, out] {{ {body} }});"
        blocks.append(f"  {{ {declared} {launch} }}")
    return _PRELUDE + "\n".join(blocks) + "\n}\n"


def compiled(folder, seed, number):
    """The IR, and by kernel each source argument's size, or None if the runtime skips it."""
    (folder / "k.cpp").write_text(source(seed, number))
    flags = ["-fsycl", "-fsycl-device-only", "-O2", "-w", "--gcc-toolchain=/usr", "--sysroot=/"]
    header = ["-Xclang", "-fsycl-int-header=k.h"]
    tools.run("icpx", *flags, *header, "k.cpp", "-o", "k.bc", cwd=folder)
    post_link = tools.run("icpx", "-fsycl", "-print-prog-name=sycl-post-link").stdout.strip()
    outputs = ["-properties", "-emit-param-info", "-o", "k.table"]
    tools.run(post_link, *outputs, "k.bc", cwd=folder)
    tools.run("llvm-dis-22", "k.bc", "-o", "k.ll", cwd=folder)
    masks = _masks("".join(file.read_text() for file in folder.glob("k*.prop")))
    return folder / "k.ll", {
        name: [None if masks.get(name, 0) >> at & 1 else size for at, size in enumerate(sizes)]
        for name, sizes in _sizes((folder / "k.h").read_text()).items()
    }


def _masks(properties):
    """The runtime's bit for each dropped argument, after a count of 8 bytes."""
    section = "".join(re.findall(r"\[SYCL/kernel param opt\]\n([^\[]*)", properties))
    return {
        name: int.from_bytes(_decoded(text)[8:], "little")
        for name, text in re.findall(r"^(\w+)=2\|(.*)$", section, re.MULTILINE)
    }


def _decoded(text):
    """It is base 64 with the bits of each group in little-endian order."""
    alphabet = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
    number = sum(alphabet.index(letter) << 6 * at for at, letter in enumerate(text))
    return number.to_bytes(len(text), "little")


def _sizes(header):
    """The runtime passes an accessor as a pointer, two ranges and an offset."""
    table = header.partition("kernel_signatures[] = {")[2].partition("};")[0]
    kernels = {}
    for name, rows in re.findall(r"//--- (\w+)\n((?:\s*\{.*\n)*)", table):
        kernels[name] = []
        for kind, size in re.findall(r"kind_(\w+), (-?\d+),", rows):
            kernels[name] += {"accessor": [8] * 4, "invalid": []}.get(kind, [int(size)])
    return kernels


def read_by_abidsl(ir):
    module = abidsl.load(ir, STACKS / "dpcpp.yaml")
    assert not module.errors
    return {name: [a.size or None for a in kernel.explicit] for name, kernel in module.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        ir, sizes = compiled(Path(scratch), seed=1, number=16)
        shutil.copy(ir, SAMPLE)
    rows = (f"{json.dumps(name)}: {json.dumps(each)}" for name, each in sizes.items())
    SAMPLE.with_suffix(".json").write_text("{\n  " + ",\n  ".join(rows) + "\n}\n")
