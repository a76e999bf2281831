"""A module of the runtime and those that it imports, as the text of one file."""

import re
from functools import cache
from pathlib import Path

_IMPORT = re.compile(r"^(?:from (\.*)([\w.]+) import (\([^)]*\)|.*)|import (\w+))\n", re.MULTILINE)
_DOCSTRING = re.compile(r'\A""".*?"""\n', re.DOTALL)


@cache
def joined(last: Path) -> tuple[list[str], str]:
    """The imports of the standard library, and the code that follows them."""
    modules: set[str] = set()
    names: dict[str, set[str]] = {}
    bodies: dict[Path, str] = {}

    def add(file: Path) -> None:
        text = _DOCSTRING.sub("", file.read_text(encoding="utf-8"))
        for dots, source, taken, module in _IMPORT.findall(text):
            if module:
                modules.add(module)
            elif not dots:
                names.setdefault(source, set()).update(re.findall(r"\w+", taken))
            elif (
                needed := file.parents[len(dots) - 1] / f"{source.replace('.', '/')}.py"
            ) not in bodies:
                add(needed)
        bodies[file] = _IMPORT.sub("", text).strip("\n")

    add(last)
    imports = [f"import {module}" for module in sorted(modules)]
    imports += [f"from {key} import {', '.join(sorted(names[key]))}" for key in sorted(names)]
    return imports, "\n\n\n".join(bodies.values())
