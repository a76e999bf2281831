"""A program as typed Python."""

from collections.abc import Iterator

from ...lower import tree
from ...lower.tree import Expression, Failure, Origin, Plain
from ...spec.names import camel, snake, upper
from ..printer import Printer, Rank, Spelled, result_of
from ..rows import Named
from ..text import WIDTH
from .literals import comment, docstring, string

_BUILTINS = {"round_up": "rt.round_up", "power_of_two": "rt.power_of_two_ceiling"}


class PythonPrinter(Printer):
    """Shared names are those of a module `rt`, and a refusal is raised as its `Refusal`."""

    operators = {"&&": "and", "||": "or", "/": "//"}  # noqa: RUF012
    _gap = "\n\n"

    def name_of(self, function: tree.Function) -> str:
        if function.is_public:
            return self.naming.function(*function.words, own=True)
        return "_" + snake("_".join(function.words))

    def reference(self, to: Named | tree.Function) -> str:
        if isinstance(to, tree.Function):
            return self.name_of(to)
        return f"_{upper(to.name)}" if to.is_private else self.naming.table(to.name)

    def type_of(self, type: tree.Type) -> str:
        match type:
            case Plain():
                return "bool" if type is Plain.BOOL else "str"
            case tree.Integer():
                return "int"
            case tree.Named(name, Origin.SHARED):
                return f"rt.{camel(name)}"
            case tree.Named(name, origin):
                return self.naming.type(name, own=origin is Origin.OWN)
        raise TypeError(f"Python programs declare no {type}")

    def _definition(self, function: tree.Function) -> Iterator[str]:
        parameters = ", ".join(f"{p.name}: {self.type_of(p.type)}" for p in function.parameters)
        opening = f"def {self.name_of(function)}("
        closing = f") -> {self.type_of(function.returns) if function.returns else None}:"
        if len(opening + parameters + closing) <= WIDTH:
            yield opening + parameters + closing
        else:
            yield from (opening, f"    {parameters}", closing)
        if function.doc:
            yield f"    {docstring(function.doc, 4)}"
        ends_anyway = function.body[-1] == tree.Return()
        yield from self._block(function.body[:-1] if ends_anyway else function.body, 1)

    def _comment(self, text: str, indent: int) -> str:
        return comment(text, indent)

    def _statement(self, statement: tree.Statement, depth: int, margin: str) -> Iterator[str]:
        match statement:
            case tree.Let(variable, None):
                yield f"{margin}{variable.name}: {self.type_of(variable.type)}"
            case tree.Let(variable, tree.Expression() as value):
                yield f"{margin}{variable.name} = {self.text(value)}"
            case tree.Set():
                yield margin + self._assignment(statement)
            case tree.Append(sequence, value):
                yield f"{margin}{self.text(sequence)}.append({self.text(value)})"
            case tree.Do(call):
                if isinstance(call, tree.Call) and (result := result_of(call)):
                    yield f"{margin}{result.name} = {self.type_of(result.type)}()"
                yield margin + self.text(call)
            case tree.If(branches, otherwise):
                keyword = "if"
                for condition, body in branches:
                    yield from self._bracketed(f"{keyword} ", condition, ":", margin)
                    yield from self._block(body, depth + 1)
                    keyword = "elif"
                if otherwise:
                    yield f"{margin}else:"
                    yield from self._block(otherwise, depth + 1)
            case tree.Select(key, cases, otherwise):
                yield f"{margin}return {{"
                yield from (f"{margin}    {self.text(k)}: {self.text(v)}," for k, v in cases)
                yield f"{margin}}}.get({self.text(key)}, {self.text(otherwise)})"
            case tree.ForEach(item, index, sequence, body):
                names, items = item.name, self.text(sequence)
                if tree.uses(body, index):
                    names, items = f"{index.name}, {names}", f"enumerate({items})"
                yield f"{margin}for {names} in {items}:"
                yield from self._block(body, depth + 1)
            case tree.Skip():
                yield f"{margin}continue"
            case tree.Refuse(reason, detail):
                assert self._function.failure is Failure.REASON
                parts = (p if isinstance(p, str) else f"{{{self.text(p)}}}" for p in detail)
                figures = f", detail=f{string(''.join(parts))}" if detail else ""
                yield f"{margin}raise rt.Refusal({self.text(reason)}{figures})"
            case tree.Return(None):
                yield f"{margin}return"
            case tree.Return(tree.Expression() as value):
                yield from self._bracketed("return ", value, "", margin)
            case _:
                raise TypeError(f"Python programs have no {statement}")

    def _bracketed(self, opening: str, value: Expression, closing: str, margin: str) -> list[str]:
        line = f"{margin}{opening}{self.text(value)}{closing}"
        if len(line) <= WIDTH:
            return [line]
        inner = (f"{margin}    {each}" for each in self._lines(value, WIDTH - len(margin) - 4))
        return [f"{margin}{opening}(", *inner, f"{margin}){closing}"]

    def _tests_several(self, test: tree.Is) -> bool:
        return True

    def _spell(self, value: Expression) -> Spelled:
        match value:
            case tree.Literal(_, str() as text):
                return string(text), Rank.ATOM
            case tree.Literal(_, number):
                return hex(int(number)) if int(number) >= 1 << 16 else repr(number), Rank.ATOM
            case tree.Enumerator(type, name):
                is_shared = type.origin is Origin.SHARED
                word = (
                    upper(name) if is_shared else self.naming.enumerator(name, type.name, own=True)
                )
                return f"{self.type_of(type)}.{word}", Rank.ATOM
            case tree.Global(_, name):
                return f"_{upper(name)}", Rank.ATOM
            case tree.Length(_, sequence):
                return f"len({self.text(sequence)})", Rank.ATOM
            case tree.Call(_, function, arguments):
                return f"{self.name_of(function)}({self._texts(arguments)})", Rank.ATOM
            case tree.Builtin(_, name, arguments):
                return f"{_BUILTINS.get(name, name)}({self._texts(arguments)})", Rank.ATOM
            case tree.Matches(_, text, pattern):
                return f"rt.matches({self.text(text)}, {string(pattern)})", Rank.ATOM
            case tree.Not(_, operand):
                return f"not {self.text(operand, Rank.PREFIX)}", Rank.COMPARISON
            case tree.Is(_, text, (tree.Literal(_, ""),), negated):
                return self._spell(text if negated else tree.Not(Plain.BOOL, text))
            case tree.Is(_, _, (_,)):
                return self._comparison(value)
            case tree.Is(_, subject, options, negated):
                sign = "not in" if negated else "in"
                return f"{self.text(subject)} {sign} ({self._texts(options)})", Rank.COMPARISON
            case tree.Choice(_, condition, then, otherwise):
                texts = [self.text(each, Rank.CHAIN) for each in (then, condition, otherwise)]
                return "{} if {} else {}".format(*texts), Rank.CHOICE
            case tree.Cast(_, operand) | tree.Some(_, operand):
                return self._spell(operand)
            case tree.Absent():
                return "None", Rank.ATOM
            case tree.OrElse(_, maybe, tree.Literal(_, 0)):
                return f"{self.text(maybe)} or 0", Rank.CHAIN
            case tree.New(type, members):
                return f"{self.type_of(type)}({self._texts(v for _, v in members)})", Rank.ATOM
        return super()._spell(value)
