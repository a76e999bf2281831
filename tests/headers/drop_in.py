"""A header's structs imported, generated in the header's own style, and held against it."""

import re
from pathlib import Path

from abidsl.cli import main
from abidsl.runtime.model.shapes import Array, Struct
from abidsl.spec.load import load_spec
from abidsl.spec.records import record_shapes
from tests.tools import run

PROBE = """
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#define SAME(what) printf("_Static_assert(%s == %zu, \\"\\");\\n", #what, (size_t)(what))
#define BITS(type, member) { type v; memset(&v, 0, sizeof v); v.member = -1; \\
  printf("// " #member); \\
  for (size_t n = 0; n < sizeof v; n++) printf(" %x", ((unsigned char *)&v)[n]); puts(""); }
"""


def snippet(folder, header, records, language="c", more_style="", flags=()):
    """The style is the one that `import` suggests at the top of the spec."""
    spec, words = folder / "made.yaml", [f"--record={record}" for record in records]
    assert main(["import", str(header), "-o", str(spec), *words, "--", *flags]) == 0
    suggested = re.findall(r"^#   (.*)", spec.read_text(), re.MULTILINE)
    (folder / "style.yml").write_text("\n".join([*suggested, more_style]))
    return generated(folder, [str(spec)], language)


def generated(folder, choice, language):
    words = ["--only", language, "--section", "records", "--style", str(folder / "style.yml")]
    assert main(["generate", *choice, *words, "-o", str(folder / "out")]) == 0
    (path,) = (folder / "out").rglob("*.h*")
    return path


def _facts(type, shape, path, spellings):
    if isinstance(shape, Array):
        yield from _facts(type, shape.element, f"{path}[{shape.count - 1}]", spellings)
    for member in shape.members if isinstance(shape, Struct) else ():
        name = spellings.get((shape.name, member.name)) or member.name
        inner = f"{path}.{name}".lstrip(".") if name else path
        if member.width:
            yield f"BITS({type}, {inner})"
            continue
        if member.name:
            yield f"SAME(offsetof({type}, {inner})); SAME(sizeof((({type} *)0)->{inner}));"
        yield from _facts(type, member.shape, inner, spellings)


def assert_same_layout(folder, header, made, structs, flags=()):
    """The original prints an assertion of each fact, and the compiler holds the snippet to them.

    No assertion can place a bit field, so those are printed from both. Returns how many there are.
    """
    spec = load_spec(folder / "made.yaml")
    shapes, lines = record_shapes(spec), []
    spellings = {(r.name, f.name): f.spelling for r in spec.records for f in r.fields}
    for record, type in structs.items():
        lines += [
            f"SAME(sizeof({type})); SAME(_Alignof({type}));",
            *_facts(type, shapes[record], "", spellings),
        ]
    (folder / "probe.c").write_text(PROBE + "int main(void) {\n" + "\n".join(lines) + "\n}\n")

    def printed(included):
        run("gcc", "-w", *flags, "-include", included, "probe.c", "-o", "probe", cwd=folder)
        return run(Path(folder, "probe")).stdout

    assertions = printed(header)
    strict = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-fsyntax-only"]
    run("gcc", *strict, "-include", made, "-xc", "-", input=assertions)
    assert printed(made) == assertions
    return len(assertions.splitlines())
