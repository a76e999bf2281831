"""The nodes of a program. They are as few as the rules need, and say nothing of GPUs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import chain

# Types


class Plain(Enum):
    BOOL = auto()
    TEXT = auto()
    WORD = auto()
    """Text that the program itself holds, so it lives for ever."""


@dataclass(frozen=True)
class Integer:
    bits: int
    signed: bool = False
    is_index: bool = False
    """Whether it is the language's own type for counting elements."""

    @property
    def most(self) -> int:
        bits = self.bits - 1 if self.signed else self.bits
        return (1 << bits) - 1


U8, U32, U64 = Integer(8), Integer(32), Integer(64)
INDEX = Integer(32, is_index=True)


class Origin(Enum):
    SHARED = auto()
    """It is the same for every target, so no style renames it."""
    OWN = auto()
    PRIVATE = auto()
    SPEC = auto()
    """The spec chose its name."""


@dataclass(frozen=True)
class Named:
    """A struct or an enum."""

    name: str
    origin: Origin = Origin.SHARED
    is_enum: bool = False
    borrows: bool = False
    """Whether it refers to its caller's memory."""
    stem: str = ""
    """What its enumerators start with where they share a scope, if not its name."""


@dataclass(frozen=True)
class Maybe:
    of: Type
    has_flag: bool = False
    """Without optional types, a second member says whether it is there. Else a spare value does."""


@dataclass(frozen=True)
class Sequence:
    of: Type
    counter: str = ""
    """What holds its length, in a language whose sequences do not know it."""
    is_mutable: bool = False
    grows: bool = False
    """Whether it is room that `Append` fills."""
    length: int = 0
    """If that is fixed. Then it holds its elements, and does not refer to them."""


Type = Plain | Integer | Named | Maybe | Sequence

# Expressions


class Node:
    @cached_property
    def parts(self) -> tuple[Node, ...]:
        """Itself and all that it holds, but not the functions that it calls."""
        return (self, *walk(_nodes_in(tuple(vars(self).values()))))


def _nodes_in(values: tuple[object, ...]) -> Iterator[Node]:
    for value in values:
        if isinstance(value, Node):
            yield value
        elif isinstance(value, tuple):
            yield from _nodes_in(value)


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    return chain.from_iterable(node.parts for node in nodes)


@dataclass(frozen=True)
class Expression(Node):
    type: Type


@dataclass(frozen=True)
class Literal(Expression):
    value: int | str | bool


@dataclass(frozen=True)
class Enumerator(Expression):
    type: Named
    name: str


class Passing(Enum):
    VALUE = auto()
    READ = auto()
    WRITE = auto()
    RESULT = auto()
    """A parameter that the function fills. A language may return it instead."""


@dataclass(frozen=True)
class Variable(Expression):
    name: str
    passing: Passing = Passing.VALUE


@dataclass(frozen=True)
class Global(Expression):
    """A constant or a table."""

    name: str
    origin: Origin = Origin.OWN


@dataclass(frozen=True)
class Member(Expression):
    owner: Expression
    name: str


@dataclass(frozen=True)
class Item(Expression):
    sequence: Expression
    index: Expression


@dataclass(frozen=True)
class Length(Expression):
    sequence: Expression


@dataclass(frozen=True)
class Call(Expression):
    function: Function
    arguments: tuple[Expression, ...]


@dataclass(frozen=True)
class Method(Expression):
    """Of a shared type that is written by hand."""

    receiver: Expression
    name: str
    arguments: tuple[Expression, ...] = ()


@dataclass(frozen=True)
class Builtin(Expression):
    name: str
    """`min`, `max`, `round_up` or `power_of_two`."""
    arguments: tuple[Expression, ...]


@dataclass(frozen=True)
class Binary(Expression):
    operator: str
    """As C spells it. Division rounds down."""
    left: Expression
    right: Expression


@dataclass(frozen=True)
class Not(Expression):
    operand: Expression


@dataclass(frozen=True)
class Chain(Expression):
    operator: str
    """`&&` or `||`."""
    operands: tuple[Expression, ...]


@dataclass(frozen=True)
class Is(Expression):
    """Whether a number, an enumerator or a text is one of the options."""

    value: Expression
    options: tuple[Expression, ...]
    negated: bool = False


@dataclass(frozen=True)
class IsUnset(Expression):
    """Whether an enum was left at zero, in a language that lets a caller do so."""

    value: Expression


@dataclass(frozen=True)
class Matches(Expression):
    text: Expression
    pattern: str
    """Only `*` and `?` are special."""


@dataclass(frozen=True)
class Choice(Expression):
    condition: Expression
    then: Expression
    otherwise: Expression


@dataclass(frozen=True)
class Cast(Expression):
    value: Expression
    is_implicit: bool = False
    """Whether C would convert it so anyway."""


@dataclass(frozen=True)
class Some(Expression):
    value: Expression


@dataclass(frozen=True)
class Absent(Expression):
    type: Maybe


@dataclass(frozen=True)
class OrElse(Expression):
    maybe: Expression
    otherwise: Expression


@dataclass(frozen=True)
class Fresh(Expression):
    """A struct with nothing set."""

    type: Named


@dataclass(frozen=True)
class New(Expression):
    """A struct, with each of its members in order."""

    type: Named
    members: tuple[tuple[str, Expression], ...]


# Statements


class Statement(Node):
    pass


Block = tuple[Statement, ...]


@dataclass(frozen=True)
class Comment(Statement):
    text: str


@dataclass(frozen=True)
class Let(Statement):
    variable: Variable
    value: Expression | None
    """Without one, each branch that follows sets it."""


@dataclass(frozen=True)
class LetPresent(Statement):
    variable: Variable
    maybe: Expression
    otherwise: Statement
    """It leaves the block."""


@dataclass(frozen=True)
class Set(Statement):
    place: Expression
    value: Expression


@dataclass(frozen=True)
class Append(Statement):
    sequence: Member
    value: Expression


@dataclass(frozen=True)
class Do(Statement):
    """If the function refuses, so does its caller. This declares a variable that is its result."""

    call: Call | Method


@dataclass(frozen=True)
class If(Statement):
    branches: tuple[tuple[Expression, Block], ...]
    otherwise: Block = ()


@dataclass(frozen=True)
class Select(Statement):
    """It returns the value that goes with a number or an enumerator."""

    key: Expression
    cases: tuple[tuple[Expression, Expression], ...]
    otherwise: Expression


@dataclass(frozen=True)
class ForEach(Statement):
    item: Variable
    index: Variable
    sequence: Expression
    body: Block


@dataclass(frozen=True)
class Repeat(Statement):
    index: Variable
    count: Expression
    body: Block


@dataclass(frozen=True)
class Skip(Statement):
    """On to the loop's next turn."""


@dataclass(frozen=True)
class Refuse(Statement):
    reason: Expression
    detail: tuple[str | Expression, ...] = ()
    """Figures, for a language that can join text."""


@dataclass(frozen=True)
class Return(Statement):
    value: Expression | None = None


# Declarations


class Failure(Enum):
    NEVER = auto()
    REASON = auto()
    FLAG = auto()
    """Its caller learns only that it refused."""


@dataclass(frozen=True, eq=False)
class Function:
    words: tuple[str, ...]
    """Of its name."""
    parameters: tuple[Variable, ...]
    body: Block
    returns: Type | None = None
    failure: Failure = Failure.NEVER
    doc: str = ""
    is_public: bool = False
    origin: Origin = Origin.OWN
    is_external: bool = False
    """Whether a template defines it."""
    has_formulas: bool = False
    """Whether it holds arithmetic as a spec's author wrote it, which a linter may dislike."""

    @property
    def result(self) -> Variable | None:
        return next((p for p in self.parameters if p.passing is Passing.RESULT), None)

    @property
    def is_pure(self) -> bool:
        """Whether it changes nothing that its caller holds."""
        for parameter in self.parameters:
            is_buffer = isinstance(parameter.type, Sequence) and parameter.type.is_mutable
            if is_buffer or parameter.passing is Passing.WRITE:
                return False
        return True


@dataclass(frozen=True)
class Field:
    """A member of a struct."""

    name: str
    type: Type
    doc: str = ""
    default: Expression | None = None
    """If that is not zero, false, empty or absent. An enum needs one."""


@dataclass(frozen=True)
class Struct:
    type: Named
    doc: str
    fields: tuple[Field, ...]


def closure(roots: Iterable[Function]) -> list[Function]:
    """The functions and all that they call, each after those that it calls."""
    found: dict[Function, None] = {}
    for function in roots:
        called = (node.function for node in walk(function.body) if isinstance(node, Call))
        found |= dict.fromkeys([*closure(dict.fromkeys(called)), function])
    return [function for function in found if not function.is_external]


def uses(nodes: Iterable[Node], variable: Variable) -> bool:
    return any(node.name == variable.name for node in walk(nodes) if isinstance(node, Variable))
