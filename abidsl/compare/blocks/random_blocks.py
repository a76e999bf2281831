"""Seeded blocks, and smaller forms of one."""

from collections.abc import Iterator
from random import Random

from ...runtime import types

_FLOATS = (types.f32, types.f32, types.f16, types.f64)
_NUMBERS = (*_FLOATS, types.i32, types.i32, types.i8, types.i16, types.i64, types.i1)
_ADDRESS = types.Pointer()


def random_block(seed: int, number: int) -> types.Struct:
    """The matrices in one member all lie the same way, since GLSL cannot mix them in a struct."""
    random = Random(f"{seed} {number}")
    members = [_type(random, 3, random.random() < 0.3) for _ in range(random.randint(1, 7))]
    if random.random() < 0.15:
        members[-1] = types.Array(members[-1], 0)
    return types.structure(members)


def _type(random: Random, depth: int, row_major: bool) -> types.Type:
    choice = random.random()
    if depth and choice < 0.2:
        return types.Array(_type(random, depth - 1, row_major), random.randint(1, 4))
    if depth and choice < 0.35:
        return types.structure(
            _type(random, depth - 1, row_major) for _ in range(random.randint(1, 4))
        )
    if 0.35 <= choice < 0.5:
        columns, rows = random.randint(2, 4), random.randint(2, 4)
        return types.matrix(random.choice(_FLOATS), columns, rows, row_major)
    if 0.5 <= choice < 0.75:
        return types.Vector(random.choice(_NUMBERS), random.randint(2, 4))
    return random.choice((*_NUMBERS, _ADDRESS))


def smaller(block: types.Struct) -> Iterator[types.Struct]:
    """The block without one member, or with one member made simpler."""
    for index, member in enumerate(block.members):
        before, after = block.members[:index], block.members[index + 1 :]
        if before or after:
            yield types.Struct(before + after)
        yield from (types.Struct((*before, inner, *after)) for inner in _simpler(member))


def _simpler(type: types.Type) -> Iterator[types.Type]:
    if isinstance(type, types.Struct):
        yield from type.members
        yield from smaller(type)
    elif isinstance(type, types.Array | types.Vector):
        yield type.element
        if isinstance(type, types.Array) and not isinstance(type, types.Matrix):
            yield from (types.Array(inner, type.count) for inner in _simpler(type.element))
    elif type != types.f32:
        yield types.f32
