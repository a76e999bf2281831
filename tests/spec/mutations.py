"""Seeded damage to the shipped specs, and what must hold whatever the damage."""

import copy
import json

from abidsl.spec.diagnostics import Report, SpecError
from abidsl.spec.examples import run_examples
from abidsl.spec.load import build_specs, load_spec
from abidsl.spec.parse import parse_file
from abidsl.spec.resolved import as_json, as_yaml
from abidsl.system.locations import SPECS
from abidsl.targets.catalog import compile_spec

FILES = sorted(SPECS.glob("*.yaml"))
ODD_VALUES = [
    *(None, True, False, 0, 1, -1, 3, 7, 8, 64, 255, 1.5, 1 << 20, 1 << 32, 1 << 64, [], {}, [[]]),
    *("", " ", "?", "*", "a.b", "a-b", "A_B", "class", "none", "x\n", "é\u2028\U0001f600", "1e3"),
    *('"""\\', "*/ {{ x }}", "{type}", "{size}", "ptr", "<2 x i64>", "p:1:8", "x" * 300, "a.yaml"),
]
ODD_TEXT = [*"\t\n\r\0:-[]{},&*!|>'\"%@`#?\\\x85\ufeff", ": ", "- ", "&a ", "*a ", "<<: ", "---\n"]


def places(tree):
    for key, child in list(tree.items() if isinstance(tree, dict) else enumerate(tree)):
        yield tree, key
        if isinstance(child, dict | list):
            yield from places(child)


TREES = [parse_file(file, Report()).plain() for file in FILES]
# Resolved ones too, so that inherited facts are damaged in each other's company.
TREES += [
    {key: value for key, value in built.root.plain().items() if key != "extends"}
    for built in build_specs([SPECS])
]
PAIRS = [(key, parent[key]) for tree in TREES[: len(FILES)] for parent, key in places(tree)]


def mutated_tree(random):
    tree = copy.deepcopy(random.choice(TREES))
    for _ in range(random.choice([1, 1, 1, 2, 4])):
        parent, key = random.choice(list(places(tree)))
        other_key, other = copy.deepcopy(random.choice(PAIRS))
        move = random.randrange(6)
        if move == 0:
            del parent[key]
        elif move == 1:
            parent[key] = copy.deepcopy(random.choice(ODD_VALUES))
        elif move == 2:
            alike = [value for name, value in PAIRS if name == key]
            parent[key] = copy.deepcopy(random.choice(alike or [other]))
        elif isinstance(parent, list):
            parent.insert(random.randrange(len(parent)), parent.pop(key) if move == 3 else other)
        elif move == 3:
            parent[str(random.choice([other_key, *ODD_VALUES]))] = parent.pop(key)
        else:
            parent[str(other_key)] = other
    return json.dumps(tree, indent=1, ensure_ascii=False).encode()


def mutated_text(random):
    data = bytearray(random.choice(FILES).read_bytes())
    for _ in range(random.choice([1, 1, 2, 8])):
        at = random.randrange(len(data))
        odd = [b"", random.randbytes(1), random.choice(ODD_TEXT).encode()]
        data[at : at + random.choice([0, 1, 1, 20])] = random.choice(odd)
    return bytes(data)


def is_accepted(path):
    """A spec is either refused with places, or compiles and survives `show`."""
    try:
        (built,) = build_specs([path])
    except SpecError as error:
        assert all(found.at.path == path for found in error.diagnostics)
        assert str(error).replace("\n", "").isprintable()
        return False
    json.dumps(as_json(built))
    shown = path.with_name("shown.txt")
    shown.write_text(as_yaml(built), encoding="utf-8")
    assert load_spec(shown) == built.spec
    if not built.spec.abstract:
        run_examples(built, compile_spec(built.spec), Report())
    return True
