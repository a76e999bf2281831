"""Seeded shaders that copy every scalar of their blocks to one array of doubles."""

from itertools import count
from random import Random

from abidsl.compare.blocks.glslang import PREAMBLE, RULES, declaration
from abidsl.compare.blocks.random_blocks import random_block
from abidsl.runtime import types
from abidsl.targets import catalog
from tests.spirv.lavapipe import PUSH_BYTES

_PLACES = {
    "push": ("push_constant", "uniform", PUSH_BYTES),
    "constants": ("set = 1, binding = 3", "uniform", 800),
    "storage": ("set = 0, binding = 2", "buffer", 800),
}


def random_value(type, path, is_unsigned, random, scalars):
    """The value to pack. Each scalar in it joins `scalars`, under its expression in GLSL."""
    if isinstance(type, types.Struct):
        return {
            f"m{n}": random_value(member, f"{path}.m{n}", n % 2, random, scalars)
            for n, member in enumerate(type.members)
        }
    if isinstance(type, types.Array | types.Vector):
        paths = [f"{path}[{n}]" for n in range(type.count or 2)]
        return [random_value(type.element, each, is_unsigned, random, scalars) for each in paths]
    if isinstance(type, types.Float):
        value = random.randrange(-2000, 2000) / 4
    elif isinstance(type, types.Pointer):
        value, path = random.getrandbits(48), f"uint64_t({path})"
    elif type.bits == 1:
        value = random.random() < 0.5
    else:
        bits = min(type.bits, 52)
        value = random.getrandbits(bits) - (0 if is_unsigned else 1 << bits - 1)
    scalars[path] = value
    return value


def _fitting_block(seed, rule, storage, most):
    target = catalog.target("vulkan")
    for block in (random_block(seed, number) for number in count()):
        is_open = getattr(block.members[-1], "count", 1) == 0
        size = target.block_layouts[rule].footprint(target.data_layout, block).size
        if size <= most and (storage == "buffer" or not is_open):
            break
    return block


def echo_shader(seed):
    """Its source, the values of each block, and the doubles that it should write to `result`."""
    random, source, values, scalars = Random(seed), PREAMBLE, {}, {}
    for index, (name, (place, storage, most)) in enumerate(_PLACES.items()):
        rule = RULES[(seed + index) % len(RULES)]
        block = _fitting_block(len(_PLACES) * seed + index, rule, storage, most)
        source += declaration(block, f"layout({rule}, {place}) {storage}", name)
        values[name] = random_value(block, name, False, random, scalars)
    copies = "".join(f"result.v[{n}] = double({path});\n" for n, path in enumerate(scalars))
    source += "layout(binding = 0) buffer Result { double v[]; } result;\n"
    return f"{source}void main() {{\n{copies}}}\n", values, list(scalars.values())
