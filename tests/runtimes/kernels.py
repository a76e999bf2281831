"""Seeded OpenCL C kernels that copy what they are given, and what they know of the launch."""

import random
from dataclasses import dataclass, field

from abidsl import Launch
from abidsl.runtime.model import types as t
from abidsl.targets import catalog
from tests import echo
from tests.runtime.test_echo import c_name

SCALARS = [t.i8, t.i16, t.i32, t.i64, t.f32]
LAYOUT = catalog.target("spir64").data_layout
_UNSIGNED = {8: "uchar", 16: "ushort", 32: "uint", 64: "ulong"}


def _leaves(type, path):
    if (members := echo.members_of(type)) is None:
        yield f"as_{_UNSIGNED[type.bits]}({path})"
    step = {t.Vector: ".s{:x}", t.Array: "[{}]"}.get(type.__class__, ".m{}")
    for n, member in enumerate(members or ()):
        yield from _leaves(member, path + step.format(n))


def holds(type, test):
    return test(type) or any(holds(member, test) for member in echo.members_of(type) or ())


def ends_in_padding(type):
    """Mesa 22.3 leaves that out of a struct's size, so it rejects the host's struct."""
    if not isinstance(type, t.Struct):
        return False
    return LAYOUT.offsets(type)[-1] + LAYOUT.size(type.members[-1]) != LAYOUT.size(type)


def random_value_type(rng, is_left_out=lambda type: False):
    while True:
        type = echo.random_type(rng, SCALARS)
        type = t.vector(rng.choice(SCALARS), rng.choice([8, 16])) if rng.random() < 0.1 else type
        is_unfit = holds(type, lambda each: each in (t.f16, t.f64) or is_left_out(each))
        if not (is_unfit or isinstance(type, t.Array)):
            return type


def random_launch(rng):
    """No two of its numbers are alike, and no dimension has one group or one work-item."""
    numbers, count = rng.sample(range(2, 8), 6), rng.randint(1, 3)
    groups, local = numbers[:count], numbers[3:][:count]
    sizes = [a * b for a, b in zip(groups, local, strict=True)]
    return Launch(sizes, local, rng.sample(range(100, 200), count))


@dataclass
class Kernel:
    """Its body writes each of `reads` to `out`, which should then hold `words`."""

    name: str
    launch: Launch
    declared: list = field(default_factory=list)
    values: list = field(default_factory=list)
    statements: list = field(default_factory=list)
    reads: list = field(default_factory=list)
    words: list = field(default_factory=list)

    def take(self, type_name, value):
        self.declared.append(f"{type_name} a{len(self.declared)}")
        self.values.append(value)
        return self.declared[-1].split()[-1]

    def take_value(self, type, typedefs, is_read=True):
        # The leading integers make each argument's marks differ from its neighbours'.
        lead = len(self.declared)
        values, words = echo.marked_values([t.i8] * lead + [type])
        name = self.take(c_name(type, typedefs), values[-1])
        for read, word in zip(_leaves(type, name), words[lead:], strict=True) if is_read else ():
            self.read(read, word)

    def read(self, expression, word):
        self.reads.append(expression)
        self.words.append(word)

    def use_blocks(self, blocks):
        """Fills every block of ints before it reads any, so that an overlap shows."""
        for n, (name, count) in enumerate(blocks):
            self.statements.append(f"for (int i = 0; i < {count}; i++) {name}[i] = {n + 1};")
            self.read(f"{name}[0]", n + 1)
            self.read(f"{name}[{count - 1}]", n + 1)
        self.statements += ["barrier(CLK_LOCAL_MEM_FENCE);"] * bool(blocks)

    def source(self, out):
        stores = (f"{out}[{n}] = {read};" for n, read in enumerate(self.reads))
        body = "\n  ".join([*self.statements, *stores])
        return f"kernel void {self.name}({', '.join(self.declared)}) {{\n  {body}\n}}"


def seeded(seed, number, make):
    """`make(kernel, rng, typedefs)` fills in each. Returns them, and the typedefs they need."""
    rng, typedefs, kernels = random.Random(seed), [], []
    for n in range(number):
        kernels.append(Kernel(f"k{n}", random_launch(rng)))
        make(kernels[-1], rng, typedefs)
    return kernels, typedefs
