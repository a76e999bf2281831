"""The closure of some of the runtime's declarations, for a Python file that must stand alone."""

import ast
import inspect
from collections.abc import Collection, Iterable
from functools import cache
from importlib import import_module
from importlib.util import resolve_name
from typing import NamedTuple


class Closure(NamedTuple):
    imports: list[str]
    """Of the standard library."""
    declarations: list[str]
    """Each is whole, as its module has it, and follows those that it is built from."""
    names: set[str]


class _Declaration(NamedTuple):
    name: str
    text: str
    uses: frozenset[str]


class _Module(NamedTuple):
    declarations: list[_Declaration]
    origins: dict[str, str | None]
    """The module that each imported name comes from, or None if the name is itself a module."""


def closure(
    roots: Iterable[type], provided: Collection[str], imports: Iterable[tuple[str, str]] = ()
) -> Closure:
    """The file itself declares the `provided` names, and needs the `imports` besides."""
    needed: set[tuple[str, str]] = set()
    imported: set[tuple[str | None, str]] = set(imports)
    roots = sorted(roots, key=lambda root: (root.__module__, root.__name__))
    waiting = [(root.__module__, root.__name__) for root in roots]
    while waiting:
        module, name = waiting.pop()
        if name in provided or (module, name) in needed:
            continue
        declarations, origins = _read(module)
        if name not in origins:
            for declaration in declarations:
                if declaration.name == name:
                    needed.add((module, name))
                    waiting += [(module, used) for used in declaration.uses]
        elif _is_own(origin := origins[name]):
            waiting.append((str(origin), name))
        else:
            imported.add((origin, name))

    order: list[str] = []
    for root in roots:
        _add_after_its_imports(root.__module__, order)
    if any("annotations" in _read(module).origins for module, _ in needed):
        imported.add(("__future__", "annotations"))
    texts = [d.text for at in order for d in _read(at).declarations if (at, d.name) in needed]
    return Closure(_import_lines(imported), texts, {name for _, name in needed | imported})


def _is_own(module: str | None) -> bool:
    return module is not None and module.partition(".")[0] == __name__.partition(".")[0]


def _add_after_its_imports(module: str, order: list[str]) -> None:
    if module not in order:
        for origin in filter(_is_own, _read(module).origins.values()):
            _add_after_its_imports(str(origin), order)
        order.append(module)


def _import_lines(imported: Collection[tuple[str | None, str]]) -> list[str]:
    lines = sorted(f"import {name}" for origin, name in imported if not origin)
    for module in sorted({origin for origin, _ in imported if origin}):
        names = sorted(name for origin, name in imported if origin == module)
        at = 0 if module == "__future__" else len(lines)
        lines.insert(at, f"from {module} import {', '.join(names)}")
    return lines


@cache
def _read(name: str) -> _Module:
    module = import_module(name)
    source = inspect.getsource(module)
    lines, found = source.splitlines(), _Module([], {})
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import):
            found.origins.update((alias.name, None) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), module.__package__)
            found.origins.update((alias.name, origin) for alias in node.names)
        elif declared := _declared_name(node):
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            uses = frozenset(part.id for part in ast.walk(node) if isinstance(part, ast.Name))
            text = "\n".join(lines[first - 1 : node.end_lineno])
            found.declarations.append(_Declaration(declared, text, uses))
    return found


def _declared_name(node: ast.stmt) -> str | None:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]):
            return name
        case ast.AnnAssign(target=ast.Name(id=name)) | ast.AugAssign(target=ast.Name(id=name)):
            return name
    return None
