"""What printing a program is like in every language. A printer knows nothing of GPUs."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from enum import IntEnum

from ..lower import building as b
from ..lower import tree
from ..lower.tree import Block, Expression, Origin
from .naming import Naming
from .text import WIDTH


class Rank(IntEnum):
    """How tightly an expression binds."""

    CHOICE = 0
    CHAIN = 1
    """Languages rank `&&` above `||`, but brackets are easier to read."""
    COMPARISON = 2
    SHIFT = 3
    SUM = 4
    PRODUCT = 5
    PREFIX = 6
    ATOM = 7


Spelled = tuple[str, Rank]
_RANKS = {
    **dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), Rank.COMPARISON),
    **dict.fromkeys(("<<", ">>"), Rank.SHIFT),
    **dict.fromkeys("+-", Rank.SUM),
    **dict.fromkeys("*/%", Rank.PRODUCT),
}


class Printer(ABC):
    """For one file. It prints each function once, and notes the support that they need."""

    indent = 4
    _gap = "\n"
    operators: dict[str, str] = {}  # noqa: RUF012
    """Those that the language does not spell as C does."""

    def __init__(self, naming: Naming) -> None:
        self.naming = naming
        self.builtins: set[str] = set()
        """Those that were called, and `equal` and `matches` if text was compared."""
        self.shared: set[tree.Function] = set()
        """The shared functions that were called."""
        self._printed: set[tree.Function] = set()
        self._function = tree.Function((), (), ())

    def functions(self, *roots: tree.Function | None, origin: Origin = Origin.OWN) -> str:
        """The roots, after all that they call, as far as those have this origin."""
        needed = tree.closure(root for root in roots if root)
        self.shared.update(each for each in needed if each.origin is Origin.SHARED)
        texts = []
        for function in needed:
            if function.origin is origin and function not in self._printed:
                self._printed.add(function)
                self._function = function
                texts.append("".join(f"{line}\n" for line in self._definition(function)))
        return self._gap.join(texts)

    @property
    def shared_in_order(self) -> list[tree.Function]:
        return sorted(self.shared, key=lambda function: function.words)

    @abstractmethod
    def name_of(self, function: tree.Function) -> str: ...

    @abstractmethod
    def _definition(self, function: tree.Function) -> Iterator[str]: ...

    @abstractmethod
    def _comment(self, text: str, indent: int) -> str:
        """Whole lines, each with its newline."""

    # Statements

    def _block(self, body: Block, depth: int) -> Iterator[str]:
        margin = " " * self.indent * depth
        for statement in body:
            if isinstance(statement, tree.Comment):
                yield from self._comment(statement.text, len(margin)).splitlines()
            else:
                yield from self._statement(statement, depth, margin)

    @abstractmethod
    def _statement(self, statement: tree.Statement, depth: int, margin: str) -> Iterator[str]:
        """Its lines, each with its margin."""

    def _assignment(self, statement: tree.Set) -> str:
        place, value = statement.place, statement.value
        if isinstance(value, tree.Binary) and value.left == place:
            sign = self.operators.get(value.operator, value.operator)
            return f"{self.text(place)} {sign}= {self.text(value.right)}"
        return f"{self.text(place)} = {self.text(value)}"

    def _is_changed(self, variable: tree.Variable) -> bool:
        for node in tree.walk(self._function.body):
            place = node.place if isinstance(node, tree.Set) else None
            while isinstance(place, tree.Member):
                place = place.owner
            if place == variable:
                return True
        return False

    # Expressions

    def text(self, value: Expression, least: int = Rank.CHOICE) -> str:
        """In brackets, if it binds less tightly than `least`."""
        text, rank = self._spell(self._rewritten(value))
        return text if rank >= least else f"({text})"

    def _texts(self, values: Iterable[Expression]) -> str:
        return ", ".join(map(self.text, values))

    def _lines(self, value: Expression, room: int) -> list[str]:
        """One line if it fits, and otherwise one for each term of a chain."""
        value = self._rewritten(value)
        line = self.text(value)
        if len(line) <= room or not isinstance(value, tree.Chain):
            return [line]
        lines: list[str] = []
        for operand in map(self._rewritten, value.operands):
            start = f"{self.operators.get(value.operator, value.operator)} " if lines else ""
            if not isinstance(operand, tree.Chain):
                lines.append(start + self.text(operand, Rank.COMPARISON))
                continue
            first, *rest = self._lines(operand, room - len(start) - 2)
            inner = [f"{start}({first}", *(" " * (len(start) + 1) + each for each in rest)]
            lines += [*inner[:-1], inner[-1] + ")"]
        return lines

    def _around(self, opening: str, value: Expression, closing: str, hang: int) -> list[str]:
        """Lines after the first start at the column `hang`."""
        first, *rest = self._lines(value, WIDTH - len(opening) - len(closing))
        lines = [opening + first, *(" " * hang + line for line in rest)]
        return [*lines[:-1], lines[-1] + closing]

    def _rewritten(self, value: Expression) -> Expression:
        """In terms that the language has."""
        if isinstance(value, tree.Chain):
            join = b.all_of if value.operator == "&&" else b.any_of
            return join(*map(self._rewritten, value.operands))
        if isinstance(value, tree.IsUnset):
            return b.FALSE
        if isinstance(value, tree.Is) and value.options[1:] and not self._tests_several(value):
            singles = b.any_of(*(b.is_any(value.value, option) for option in value.options))
            return b.negated(singles) if value.negated else singles
        return value

    def _tests_several(self, test: tree.Is) -> bool:
        """Whether the language can try all its options at once."""
        return False

    def _spell(self, value: Expression) -> Spelled:
        match value:
            case tree.Variable():
                return value.name, Rank.ATOM
            case tree.Binary(_, operator, left, right):
                rank = _RANKS[operator]
                # Compilers warn of arithmetic beside a shift.
                least = Rank.PREFIX if rank is Rank.SHIFT else rank + 1
                one = self.text(left, rank if rank > Rank.SHIFT else least)
                sign = self.operators.get(operator, operator)
                return f"{one} {sign} {self.text(right, least)}", rank
            case tree.Chain(_, operator, operands):
                sign = self.operators.get(operator, operator)
                terms = (self.text(operand, Rank.COMPARISON) for operand in operands)
                return f" {sign} ".join(terms), Rank.CHAIN
            case tree.Not(_, operand):
                return f"!{self.text(operand, Rank.PREFIX)}", Rank.PREFIX
            case tree.Item(_, sequence, index):
                return f"{self.text(sequence)}[{self.text(index)}]", Rank.ATOM
            case tree.Member(_, owner, _):
                return f"{self.text(owner, Rank.ATOM)}.{self._member_name(value)}", Rank.ATOM
            case tree.Method(_, receiver, name, arguments):
                return f"{self.text(receiver)}.{name}({self._texts(arguments)})", Rank.ATOM
        raise TypeError(f"{type(self).__name__} cannot print {value}")

    def _comparison(self, test: tree.Is) -> Spelled:
        sign = "!=" if test.negated else "=="
        one, other = (self.text(each, Rank.SHIFT) for each in (test.value, test.options[0]))
        return f"{one} {sign} {other}", Rank.COMPARISON

    def _member_name(self, member: tree.Member) -> str:
        owner = member.owner.type
        if isinstance(owner, tree.Named) and owner.origin is Origin.SPEC:
            return self.naming.member(member.name, of=owner.name)
        return member.name


def is_text(type: tree.Type) -> bool:
    plain = type.of if isinstance(type, tree.Maybe) else type
    return plain in (tree.Plain.TEXT, tree.Plain.WORD)


def counter_of(sequence: Expression) -> Expression:
    """What holds the length of a sequence that does not know its own."""
    assert isinstance(sequence.type, tree.Sequence)
    if isinstance(sequence, tree.Member):
        return tree.Member(tree.INDEX, sequence.owner, sequence.type.counter)
    return tree.Variable(tree.INDEX, sequence.type.counter)


def grows(sequence: Expression) -> bool:
    return isinstance(sequence.type, tree.Sequence) and sequence.type.grows


def result_of(call: tree.Call) -> tree.Variable | None:
    """The caller's variable that a call fills."""
    for parameter, argument in zip(call.function.parameters, call.arguments, strict=True):
        if parameter.passing is tree.Passing.RESULT and isinstance(argument, tree.Variable):
            return argument
    return None


def initial(field: tree.Field) -> Expression:
    """A member's value until it is set."""
    if field.default:
        return b.converted(field.default, field.type)
    if isinstance(field.type, tree.Maybe):
        return tree.Absent(field.type)
    if field.type is tree.Plain.BOOL:
        return b.FALSE
    return tree.Literal(field.type, "" if is_text(field.type) else 0)
