"""Which of the runtime's modules a snippet needs, and how it imports from them."""

import ast
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ... import runtime as rt
from ...system import locations
from ..copies import needed

_SECTION_TYPES = {
    "address_spaces": "AddressSpaceInfo",
    "images": "Image",
    "implicit_arguments": "Field",
    "pipes": "PipeBuiltin",
    "records": "Record",
    "annotations": "AnnotationKey",
}
# Strings and comments match first, so that nothing in them is taken for a name.
_RUNTIME_NAME = re.compile(r'"(?:\\.|[^"\\])*"|#.*|\brt\.(\w+)')


def home(name: str) -> str:
    """The module that defines one of the runtime's names, from the package down."""
    value = getattr(rt, name)
    module: str = getattr(value, "__module__", None) or value.__package__
    return module.partition(".")[2]


def file_of(name: str) -> Path:
    return locations.PACKAGE / f"{home(name).replace('.', '/')}.py"


def files_for(sections: Iterable[str]) -> set[Path]:
    return needed((file_of(_SECTION_TYPES[section]) for section in sections), _imported)


def _imported(file: Path) -> Iterator[Path]:
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.level:
            source = file.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for alias in node.names:
                places = (source / f"{alias.name}.py", source / "__init__.py")
                yield next(filter(Path.is_file, places), source.with_suffix(".py"))


def lines(names: Iterable[str], dots: str) -> str:
    """Each name is a runtime's, and may be followed by `as` and another."""
    by_module: dict[str, list[str]] = {}
    for name in sorted(set(names)):
        by_module.setdefault(home(name.split()[0]), []).append(name)
    return "".join(
        f"from {dots}{module} import {', '.join(by_module[module])}\n"
        for module in sorted(by_module)
    )


def without_rt(code: str) -> str:
    """The code under imports of its own, since `rt` would import the whole runtime."""
    used = set()

    def plain(found: re.Match[str]) -> str:
        if not (name := found[1]):
            return found[0]
        is_taken = f"\nclass {name}(" in code
        used.add(f"{name} as _{name}" if is_taken else name)
        return "_" * is_taken + name

    body = _RUNTIME_NAME.sub(plain, code)
    gap = "\n\n" if body.startswith("class ") else "\n"
    return lines(used, "..") + gap + body
