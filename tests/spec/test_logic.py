"""The solver against every parameter of a small world, judged by the generated classifier."""

import json
from itertools import product
from random import Random

from abidsl.runtime import Parameter, layout
from abidsl.runtime.model import types
from abidsl.spec.checks.logic import Solver
from abidsl.spec.load import load_spec
from abidsl.targets.catalog import compile_spec

TESTS = [
    *({"type": type} for type in ("integer", "float", "pointer", ["pointer", "struct"])),
    *({"pointer_to": space} for space in ("local", ["local", "global"])),
    *({"bits": 16}, {"bits": [16, 32]}, {"bits_above": 16}, {"bits_above": 31}, {"empty": True}),
    *({"type_name": name} for name in ("image2d_t", "image*", "*")),
    *({"attribute": "signext"}, {"access": "read_only"}, {"access": "write_only"}),
]
TYPES = [
    *map(types.Integer, (8, 16, 24, 32, 64)),
    *(types.f16, types.f32, types.f64, types.structure([]), types.structure([types.i8])),
    *(types.array(types.i8, 0), types.array(types.i8, 1), *map(types.Pointer, (0, 1, 3))),
]
WORLD = [
    Parameter(type, type_name=name, attributes=attributes, access=access)
    for type, name, attributes, access in product(
        TYPES,
        ("int", "image2d_t", "image3d_t"),
        ((), ("signext",)),
        (None, "read_only", "write_only"),
    )
]


def condition(random, depth):
    if depth == 0:
        return random.choice(TESTS)
    join = random.choice(["not", "all", "all", "any"])
    operands = [condition(random, depth - 1) for _ in range(2)]
    return {join: operands[0] if join == "not" else operands}


def test_a_condition_is_called_impossible_only_if_nothing_meets_it(write):
    random = Random(1)
    companions = {
        f"c{n}": {"type_name": f"c{n}", "type": "u8", "inserted_when": condition(random, 3)}
        for n in range(120)
    }
    spec = load_spec(write("a.yaml", extends="spir", companions=json.dumps(companions)))
    target = compile_spec(spec)
    inserted = {a.rule for parameter in WORLD for a in layout(target, [parameter]).arguments}
    met = [companion.name in inserted for companion in spec.companions]
    conditions = [companion.inserted_when for companion in spec.companions]
    assert [Solver([when]).can_hold([when]) for when in conditions] == met
    assert 20 < met.count(False) < 100
