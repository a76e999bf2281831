"""What C and C++ print alike."""

from abc import abstractmethod
from collections.abc import Iterator

from ..lower import building as b
from ..lower import tree
from ..lower.tree import Block, Expression, Failure, Passing
from .printer import Printer, Rank, Spelled, counter_of, result_of
from .text import c_integer

_LIMITS = {(1 << bits) - 1: f"UINT{bits}_MAX" for bits in (16, 32, 64)}


class BracesPrinter(Printer):
    success: str
    """What a function that gives reasons returns when it has none."""
    zero: str
    """The initialiser of a struct with nothing set."""

    @abstractmethod
    def type_of(self, type: tree.Type) -> str:
        """It ends with a space or a star, so that a name can follow."""

    @abstractmethod
    def _reference(self, variable: tree.Variable) -> str: ...

    @abstractmethod
    def _referred(self, value: Expression) -> str:
        """What a reference to it is initialised with."""

    @abstractmethod
    def _attempt(self, call: str, margin: str) -> Iterator[str]:
        """Calls a function that gives reasons, and passes one on."""

    def _declaration(self, variable: tree.Variable) -> str:
        if variable.passing is Passing.VALUE:
            return self.type_of(variable.type) + variable.name
        const = "const " if variable.passing is Passing.READ else ""
        return const + self._reference(variable)

    def _statement(self, statement: tree.Statement, depth: int, margin: str) -> Iterator[str]:
        match statement:
            case tree.Let():
                yield from self._let(statement, margin)
            case tree.LetPresent(variable, maybe, otherwise):
                yield from self._if(tree.If(((b.is_absent(maybe), (otherwise,)),)), depth, margin)
                yield f"{margin}const {self._declaration(variable)} = {self.text(maybe)};"
            case tree.Set():
                yield f"{margin}{self._assignment(statement)};"
            case tree.Append(sequence, value):
                place = f"{self.text(sequence)}[{self.text(counter_of(sequence))}++]"
                yield f"{margin}{place} = {self.text(value)};"
            case tree.Do(call):
                yield from self._do(call, depth, margin)
            case tree.If():
                yield from self._if(statement, depth, margin)
            case tree.Select(key, cases, otherwise):
                yield f"{margin}switch ({self.text(key)}) {{"
                for label, value in cases:
                    yield f"{margin}case {self.text(label)}: return {self.text(value)};"
                yield f"{margin}default: return {self.text(otherwise)};"
                yield f"{margin}}}"
            case tree.ForEach(item, index, sequence, body):
                if tree.uses(body, item):
                    body = (tree.Let(item, b.item(sequence, index)), *body)
                yield from self._block((tree.Repeat(index, b.length(sequence), body),), depth)
            case tree.Repeat(index, count, body):
                test = f"{index.name} < {self.text(count)}"
                yield f"{margin}for ({self._declaration(index)} = 0; {test}; {index.name}++) {{"
                yield from self._block(body, depth + 1)
                yield f"{margin}}}"
            case tree.Skip():
                yield f"{margin}continue;"
            case tree.Refuse(reason):
                has_reason = self._function.failure is Failure.REASON
                yield f"{margin}return {self.text(reason) if has_reason else 'false'};"
            case tree.Return(None):
                if self._function.failure is not Failure.NEVER:
                    has_reason = self._function.failure is Failure.REASON
                    yield f"{margin}return {self.success if has_reason else 'true'};"
            case tree.Return(tree.Expression() as value):
                opening = f"{margin}return "
                yield from self._around(opening, value, ";", len(opening))

    def _let(self, statement: tree.Let, margin: str) -> Iterator[str]:
        variable, value = statement.variable, statement.value or b.expression(0)
        if variable.passing is Passing.RESULT:
            yield from self._let_result(variable, value, margin)
        elif variable.passing is Passing.VALUE:
            const = "" if self._is_changed(variable) else "const "
            yield f"{margin}{const}{self._declaration(variable)} = {self.text(value)};"
        else:
            yield f"{margin}{self._declaration(variable)} = {self._referred(value)};"

    def _let_result(self, result: tree.Variable, value: Expression, margin: str) -> Iterator[str]:
        yield f"{margin}{result.name} = {self.text(value)};"

    def _do(self, call: tree.Call | tree.Method, depth: int, margin: str) -> Iterator[str]:
        if isinstance(call, tree.Call) and (result := result_of(call)):
            zero = self.zero if isinstance(result.type, tree.Named) else " = 0"
            yield f"{margin}{self._declaration(result)}{zero};"
        failure = call.function.failure if isinstance(call, tree.Call) else Failure.NEVER
        if failure is Failure.REASON:
            yield from self._attempt(self.text(call), margin)
        elif failure is Failure.FLAG:
            yield from self._block(b.when(b.negated(call), b.refuse("")), depth)
        else:
            yield f"{margin}{self.text(call)};"

    def _if(self, statement: tree.If, depth: int, margin: str) -> Iterator[str]:
        (condition, body), *others = statement.branches
        if not others and not statement.otherwise and _is_one_line(body):
            yield from self._around(f"{margin}if (", condition, ")", len(margin) + 4)
            yield from self._block(body, depth + 1)
            return
        keyword = "if"
        for condition, body in statement.branches:
            opening = f"{margin}{keyword} ("
            yield from self._around(opening, condition, ") {", len(opening))
            yield from self._block(body, depth + 1)
            keyword = "} else if"
        if statement.otherwise:
            yield f"{margin}}} else {{"
            yield from self._block(statement.otherwise, depth + 1)
        yield f"{margin}}}"

    def _spell(self, value: Expression) -> Spelled:
        match value:
            case tree.Literal(_, bool()):
                return str(value.value).lower(), Rank.ATOM
            case tree.Literal(tree.Integer() as type, int() as number):
                return _number(number, type), Rank.ATOM
            case tree.Binary(type, "<<", tree.Literal() as left, right):
                return super()._spell(tree.Binary(type, "<<", tree.Cast(type, left), right))
            case tree.Cast(_, operand, is_implicit=True):
                return self._spell(self._rewritten(operand))
            case tree.Item(type, sequence, tree.Cast(_, index)):
                return super()._spell(tree.Item(type, sequence, index))
            case tree.Choice(_, condition, then, otherwise):
                texts = [self.text(each, Rank.COMPARISON) for each in (condition, then, otherwise)]
                return "{} ? {} : {}".format(*texts), Rank.CHOICE
        return super()._spell(value)


def _is_one_line(body: Block) -> bool:
    simple = tree.Set | tree.Skip | tree.Refuse | tree.Return
    if len(body) == 1 and isinstance(body[0], tree.Do):
        call = body[0].call
        return isinstance(call, tree.Method) or call.function.failure is Failure.NEVER
    return len(body) == 1 and isinstance(body[0], simple)


def returned_by(function: tree.Function) -> tree.Type | None:
    failures = {Failure.REASON: tree.Plain.TEXT, Failure.FLAG: tree.Plain.BOOL}
    return failures.get(function.failure, function.returns)


def _number(value: int, type: tree.Integer) -> str:
    if value < 0 and not type.signed:
        value += 1 << type.bits
    return _LIMITS.get(value) or c_integer(value)
