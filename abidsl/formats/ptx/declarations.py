"""The declarations at the top level of PTX. Function bodies are skipped."""

import re
from dataclasses import dataclass, field, replace

from ...runtime.model import types
from ..elf.tables import Bytes
from .tokens import Tokens

MAX_DIRECTIVES = 32
"""On one declaration. It also bounds an array's dimensions."""

WIDTHS = {
    **{f".{letter}{8 * size}": size for letter in "bsu" for size in (1, 2, 4, 8)},
    ".b128": 16,
    ".f16": 2,
    ".f32": 4,
    ".f64": 8,
}
"""The bytes in each type that memory can hold."""

_FLOATS = {".f16": types.f16, ".f32": types.f32, ".f64": types.f64}
_LINKAGES = (".visible", ".extern", ".weak", ".common")
_SPACES = (".global", ".const", ".shared", ".local", ".tex")
_VERSION = re.compile(r"(\d{1,3})\.(\d)", re.ASCII)


@dataclass
class Declaration:
    """A parameter or a variable."""

    name: str = ""
    space: str = ""
    external: bool = False
    align: int | None = None
    type: str = ""
    lanes: int = 1
    lengths: tuple[int, ...] = ()
    """An array's. One that is left out is 0."""
    attributes: tuple[str, ...] = ()
    """The directives after a parameter's type, such as `.ptr`."""
    managed: bool = False
    pointee_align: int | None = None
    initialiser: int | None = None
    """Where it starts in the text."""


@dataclass
class Entry:
    name: str
    parameters: list[Declaration]
    directives: dict[str, tuple[int, ...]]
    """With their numbers. One that takes none has a 1."""


@dataclass
class Unit:
    text: str
    version: tuple[int, int]
    targets: list[str]
    address_bits: int = 32
    entries: list[Entry] = field(default_factory=list)
    variables: list[Declaration] = field(default_factory=list)
    calls_outside: bool = False


def scalar_type(type: str) -> types.Type | None:
    """The `.b` types are bits of any meaning."""
    if type in WIDTHS and type[1] in "su":
        return types.Integer(8 * WIDTHS[type])
    return _FLOATS.get(type)


def parse(data: Bytes) -> Unit:
    # NVRTC counts the terminator in the size of the PTX that it returns.
    tokens = Tokens(str(data, "utf-8-sig", "replace").rstrip("\0\r\n"))
    unit = _header(tokens)
    while tokens.next:
        linkage = tokens.take() if tokens.next in _LINKAGES else ""
        if tokens.accept(".entry"):
            _entry(tokens, unit)
        elif tokens.next in _SPACES:
            _variables(tokens, unit, external=linkage == ".extern")
        elif tokens.accept(".address_size"):
            unit.address_bits = tokens.integer()
        elif tokens.accept(".target"):
            unit.targets += _names(tokens)
        elif tokens.accept(".file"):
            while tokens.next and not tokens.next.startswith("."):
                tokens.take()
        elif tokens.next in (".func", ".section", ".pragma", ".alias"):
            unit.calls_outside |= linkage == ".extern"
            tokens.skip_to("{", ";")
            if not tokens.accept(";"):
                tokens.skip_block()
        else:
            raise tokens.unexpected("a PTX declaration")
    return unit


def _header(tokens: Tokens) -> Unit:
    tokens.expect(".version")
    version = _VERSION.fullmatch(tokens.next)
    if not version:
        raise tokens.unexpected("a version such as 8.1")
    tokens.take()
    tokens.expect(".target")
    return Unit(tokens.text, (int(version[1]), int(version[2])), _names(tokens))


def _names(tokens: Tokens) -> list[str]:
    names = [tokens.name()]
    while tokens.accept(","):
        names.append(tokens.name())
    return names


def _entry(tokens: Tokens, unit: Unit) -> None:
    entry = Entry(tokens.name(), [], {})
    if tokens.accept("(") and not tokens.accept(")"):
        entry.parameters.append(_parameter(tokens))
        while tokens.accept(","):
            entry.parameters.append(_parameter(tokens))
        tokens.expect(")")
    while tokens.next.startswith(".") and tokens.next not in (*_LINKAGES, ".entry", ".func"):
        directive = tokens.take()
        if directive == ".pragma":
            tokens.skip_to(";")
            tokens.take()
        elif tokens.next[:1].isdigit():
            lanes = [tokens.integer()]
            while tokens.accept(","):
                lanes.append(tokens.integer())
            entry.directives[directive] = tuple(lanes)
        else:
            entry.directives[directive] = (1,)
    if tokens.next == "{":
        tokens.skip_block()
        unit.entries.append(entry)
    elif not tokens.accept(";"):
        raise tokens.unexpected(f"the body of kernel '{entry.name}'")


def _parameter(tokens: Tokens) -> Declaration:
    if tokens.next != ".param":
        raise tokens.unexpected("'.param'")
    parameter = _directives(tokens)
    parameter.name = tokens.name()
    parameter.lengths = _lengths(tokens)
    return parameter


def _variables(tokens: Tokens, unit: Unit, external: bool) -> None:
    shared = _directives(tokens)
    while True:
        variable = replace(shared, name=tokens.name(), external=external)
        if tokens.accept("<"):
            # A numbered set of variables. It can have no initialiser, so nothing is lost.
            tokens.integer()
            tokens.expect(">")
        else:
            unit.variables.append(variable)
        variable.lengths = _lengths(tokens)
        if tokens.accept("="):
            variable.initialiser = tokens.start
            if tokens.next == "{":
                tokens.skip_block()
            else:
                tokens.skip_to(",", ";")
        if not tokens.accept(","):
            return tokens.expect(";")


def _directives(tokens: Tokens) -> Declaration:
    found = Declaration(space=tokens.take())
    for _ in range(MAX_DIRECTIVES):
        if not tokens.next.startswith("."):
            return found
        directive = tokens.take()
        if directive == ".align" and found.type:
            found.pointee_align = tokens.integer()
        elif directive == ".align":
            found.align = max(tokens.integer(), found.align or 0)
        elif directive == ".attribute":
            found.managed |= _is_managed(tokens)
        elif found.type:
            found.attributes += (directive,)
        elif directive in (".v2", ".v4", ".v8"):
            found.lanes = int(directive[2:])
        else:
            found.type = directive
    raise tokens.error(f"a declaration has more directives than the limit of {MAX_DIRECTIVES}")


def _is_managed(tokens: Tokens) -> bool:
    tokens.expect("(")
    managed, depth = False, 1
    while depth:
        if not tokens.next:
            raise tokens.unexpected("')'")
        token = tokens.take()
        if token == "(":
            depth += 1
        elif token == ")":
            depth -= 1
        elif token == ".managed":
            managed = True
    return managed


def _lengths(tokens: Tokens) -> tuple[int, ...]:
    lengths: list[int] = []
    while tokens.accept("["):
        lengths.append(0 if tokens.next == "]" else tokens.integer())
        tokens.expect("]")
        if len(lengths) > MAX_DIRECTIVES:
            raise tokens.error(f"an array has more dimensions than the limit of {MAX_DIRECTIVES}")
    return tuple(lengths)
