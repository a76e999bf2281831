"""What pointers point to, and variables, in builds with debug information."""

import random

import pytest

from abidsl.cli import main
from abidsl.compare.diff import pointees
from abidsl.compare.diff.builds import compare_builds
from abidsl.runtime.model.shapes import Encoding, Link, Member, Scalar, Struct
from tests.source_types.builds import KEYWORDS, built, load
from tests.tools import CASES


def listed(old, new):
    report = compare_builds(load(old), load(new))
    return [(c.code.word, c.symbol, c.message) for c in report.changes]


@pytest.mark.parametrize("build", ["nvcc", "hip-object", "hip-ir"])
def test_case_49_breaks_a_pointee_and_a_variable(build):
    source = (CASES / "49_behind_pointers.cu").read_text()
    old, new = built(source, build), built(source, build, "-DNEXT")
    assert listed(old, old) == []
    assert {
        (
            "pointee-changed",
            "advance",
            "in Particle, member kind was int at byte 0, now int at byte 4",
        ),
        ("variable-changed", "settings", "member dt was float at byte 0, now float at byte 4"),
    } <= set(listed(old, new))


def test_release_builds_take_their_types_from_debug_builds(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    source = (CASES / "49_behind_pointers.cu").read_text()
    for side, flags in (("old", ()), ("new", ("-DNEXT",))):
        (tmp_path / side).write_bytes(built(source, "nvcc-plain", *flags))
        (tmp_path / f"{side}.debug").write_bytes(built(source, "nvcc", *flags))
    assert main(["diff", "old", "new"]) == 0
    assert "Debug information" in capsys.readouterr().err
    assert main(["layout", "old", "--types=old.debug", "--json"]) == 0
    (tmp_path / "old.json").write_text(capsys.readouterr().out)
    for old in (["old", "--old-types=old.debug"], ["old.json"]):
        assert main(["diff", old[0], "new", *old[1:], "--new-types=new.debug"]) == 1
        said = capsys.readouterr().out
        assert "in Particle, member kind" in said and "settings: member dt" in said


CYCLIC = """
enum Colour { RED, BLACK };
struct Leaf { float weights[100000]; Colour colour; };
struct Branch;
struct Node { Node *next; Branch **branches; int key; };
struct Branch { Node *parent; struct { Leaf *leaves[2]; } inner; };
struct Handle { int n; Node *root; };
extern "C" __global__ void first(Handle h) {
  h.root->key = h.root->branches[0]->inner.leaves[0]->colour;
}
extern "C" __global__ void second(Branch *b) { b->parent->key = 1; }
__device__ Node *head;
"""


@pytest.mark.parametrize(
    ("before", "after", "code"),
    [
        ("float weights", "int weights", "pointee-changed"),
        ("RED, BLACK", "BLACK, RED", "pointee-changed"),
        ("Colour colour;", "Colour colour; char more;", "pointee-changed"),
        ("weights", "masses", "renamed"),
        ("Leaf", "Tip", None),
    ],
)
def test_a_change_deep_in_a_cycle_shows_wherever_it_is_reached(before, after, code):
    old, new = (built(KEYWORDS + s, "hip-ir") for s in (CYCLIC, CYCLIC.replace(before, after)))
    expected = {(code, symbol) for symbol in ("first", "second", "head") if code}
    assert {change[:2] for change in listed(old, new)} == expected


TYPES = ["int", "unsigned", "float", "short", "double", "long long"]


def program(structs):
    """Each struct points to the next, and the last to the first."""
    text = "".join(f"struct S{n};" for n in range(len(structs)))
    for n, members in enumerate(structs):
        fields = "".join(f"{type} {name};" for type, name in members)
        text += f"struct S{n} {{ {fields} S{(n + 1) % len(structs)} *next; }};\n"
    return text


@pytest.mark.parametrize("build", ["nvcc", "hip-object"])
def test_seeded_mutations_are_all_caught(build):
    chance, sides = random.Random(24), [KEYWORDS, KEYWORDS]
    for n in range(40):
        structs = [[(chance.choice(TYPES), name) for name in "abc"] for _ in range(3)]
        changed = [list(members) for members in structs]
        members, at = chance.choice(changed), chance.randrange(3)
        if n % 4 == 0:
            members[at], members[at - 1] = members[at - 1], members[at]
        elif n % 4 == 1:
            members[at] = (chance.choice([t for t in TYPES if t != members[at][0]]), members[at][1])
        elif n % 4 == 2:
            members.insert(at, ("char", "added"))
        for side, types in enumerate((structs, changed)):
            sides[side] += f"""namespace n{n} {{ {program(types)}
                __attribute__((constant)) S0 v;
                __global__ void k(S0 *p) {{ p->a = p->next->next->b + v.c; }} }}\n"""
    found = {symbol for _, symbol, _ in listed(*(built(source, build) for source in sides))}
    mutated = [f"n{n}" for n in range(40) if n % 4 != 3]
    expected = {f"_ZN{len(n)}{n}{tail}" for n in mutated for tail in ("1vE", "1kEPNS_2S0E")}
    assert found == expected


def ring(length, last):
    """A pointer to each of these many structs, which form one cycle."""
    table = {}
    stubs = [Scalar(f"S{n}", 16, Encoding.BYTES, link=Link(table, n)) for n in range(length)]
    pointers = [Scalar("S *", 8, Encoding.ADDRESS, pointee=stub) for stub in stubs]
    for n in range(length):
        value = Scalar("v", 8, last if n == length - 1 else Encoding.DOUBLE)
        members = (Member("next", 0, pointers[(n + 1) % length]), Member("value", 8, value))
        table[n] = Struct(f"S{n}", 16, members)
    return pointers


def test_each_type_is_compared_once_for_all_the_kernels(monkeypatch):
    calls, compare = [], pointees.member_changes
    monkeypatch.setattr(pointees, "member_changes", lambda *two: calls.append(1) or compare(*two))
    walk = pointees.Pointees()
    found = map(walk.changes, ring(3000, Encoding.DOUBLE), ring(3000, Encoding.SIGNED))
    assert [len(changes) for changes in found] == [1] * 3000
    assert len(calls) == 3000


def test_cycles_that_never_line_up_are_not_followed_to_the_end():
    old, new = ring(101, Encoding.DOUBLE), ring(103, Encoding.DOUBLE)
    [(_, message)] = pointees.Pointees().changes(old[0], new[0])
    assert "too many different types" in message
