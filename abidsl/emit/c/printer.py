"""A program as C11 that is also C++11."""

from collections.abc import Iterator

from ...lower import tree
from ...lower.tree import INDEX, U64, Expression, Origin, Passing, Plain
from ..braces import BracesPrinter, returned_by
from ..cpp.literals import string
from ..naming import Naming, cases
from ..printer import Rank, Spelled, counter_of, initial, is_text
from ..text import WIDTH, filled
from .literals import comment, commented


class CPrinter(BracesPrinter):
    """What may be absent has a spare value: -1, 0, NULL, all ones, or an enumerator `NONE`."""

    indent = 3
    success = "NULL"
    zero = ""

    def __init__(self, naming: Naming, package: str) -> None:
        super().__init__(naming)
        self._package = package

    def _shared(self, *names: str) -> str:
        return "_".join([self._package, *(cases(name)["snake"] for name in names)])

    def name_of(self, function: tree.Function) -> str:
        if function.origin is Origin.SHARED:
            return self._shared(*function.words)
        return self.naming.function(*function.words, own=True)

    def type_of(self, type: tree.Type) -> str:
        match type:
            case Plain():
                return "bool " if type is Plain.BOOL else "const char *"
            case tree.Integer(is_index=True):
                return "unsigned "
            case tree.Integer(bits, signed):
                return f"{'int' if signed else 'uint'}{bits}_t "
            case tree.Named(name, Origin.SHARED):
                return f"{'enum' if type.is_enum else 'struct'} {self._shared(name)} "
            case tree.Named(is_enum=True):
                return "int "
            case tree.Named(name, origin):
                return f"struct {self.naming.type(name, own=origin is Origin.OWN)} "
            case tree.Maybe(Plain.BOOL):
                return f"enum {self._shared('answer')} "
            case tree.Maybe(of):
                return "int " if of == INDEX else self.type_of(of)
            case tree.Sequence(of):
                return f"{'' if type.is_mutable else 'const '}{self.type_of(of)}*"

    def struct(self, struct: tree.Struct) -> str:
        text = f"{comment(struct.doc)}{self.type_of(struct.type)}{{\n"
        for field in struct.fields:
            type, name = field.type, field.name
            if isinstance(type, tree.Maybe) and type.has_flag:
                text += commented(f"bool has_{name};", "")
            if isinstance(type, tree.Sequence) and type.length:
                text += commented(f"{self.type_of(type.of)}{name}[{type.length}];", field.doc)
                continue
            doc = field.doc
            if isinstance(type, tree.Maybe) and not type.has_flag and doc and _is_number(type):
                doc += f" Absent is {self._absent(type)}."
            text += commented(f"{self.type_of(type)}{name};", doc)
            if isinstance(type, tree.Sequence):
                text += commented(f"unsigned {type.counter};", "")
        return text + "};\n"

    def empty(self, constant: tree.Global, struct: tree.Struct) -> str:
        """A constant with each member at its initial value."""
        values = filled((f"{self.text(initial(field))}," for field in struct.fields), self.indent)
        start = f"static const {self.type_of(struct.type)}{self.text(constant)}"
        return f"{start} = {{\n   {values}\n}};\n"

    def _definition(self, function: tree.Function) -> Iterator[str]:
        returns = returned_by(function)
        parameters = []
        for parameter in function.parameters:
            parameters.append(self._declaration(parameter))
            if isinstance(parameter.type, tree.Sequence) and parameter.type.counter:
                parameters.append(f"unsigned {parameter.type.counter}")
        yield from comment(function.doc).splitlines()
        yield f"static inline {self.type_of(returns) if returns else 'void'}".rstrip()
        opening = f"{self.name_of(function)}("
        words = [f"{each}," for each in parameters[:-1]] + [f"{parameters[-1]})"]
        yield opening + filled(words, len(opening) if len(opening) < WIDTH // 2 else 6)
        yield "{"
        for parameter in function.parameters:
            if not tree.uses(function.body, parameter):
                yield f"   (void){parameter.name};"
        yield from self._block(function.body, 1)
        yield "}"

    def _comment(self, text: str, indent: int) -> str:
        return comment(text, indent)

    def _reference(self, variable: tree.Variable) -> str:
        return f"{self.type_of(variable.type)}*{variable.name}"

    def _referred(self, value: Expression) -> str:
        return self.text(value) if _is_pointer(value) else f"&{self.text(value)}"

    def _attempt(self, call: str, margin: str) -> Iterator[str]:
        yield f"{margin}const char *refusal = {call};"
        yield f"{margin}if (refusal)"
        yield f"{margin}   return refusal;"

    def _let_result(self, result: tree.Variable, value: Expression, margin: str) -> Iterator[str]:
        if isinstance(value, tree.Fresh):
            yield f"{margin}const {self.type_of(value.type)}zero = {self._shared('zero').upper()};"
            yield f"{margin}*{result.name} = zero;"
        else:
            yield f"{margin}*{result.name} = {self.text(value)};"

    def _statement(self, statement: tree.Statement, depth: int, margin: str) -> Iterator[str]:
        if isinstance(statement, tree.Return) and isinstance(statement.value, tree.New):
            type = self.type_of(statement.value.type)
            yield f"{margin}const {type}made = {{"
            yield from (f"{margin}   {self.text(each)}," for _, each in statement.value.members)
            yield f"{margin}}};"
            yield f"{margin}return made;"
        else:
            yield from super()._statement(statement, depth, margin)

    def _rewritten(self, value: Expression) -> Expression:
        return value if isinstance(value, tree.IsUnset) else super()._rewritten(value)

    def _spell(self, value: Expression) -> Spelled:
        match value:
            case tree.Literal(_, str() as text):
                return string(text), Rank.ATOM
            case tree.Enumerator(type, name) if type.origin is Origin.SHARED:
                return self._shared(type.name, name).upper(), Rank.ATOM
            case tree.Enumerator(type, name):
                return self.naming.enumerator(name, type.stem or type.name, own=True), Rank.ATOM
            case tree.Global(_, name, Origin.SHARED):
                return self._shared(name).upper(), Rank.ATOM
            case tree.Global(_, name):
                return self.naming.table(name), Rank.ATOM
            case tree.Member(_, owner, _) if _is_pointer(owner):
                return f"{self.text(owner)}->{self._member_name(value)}", Rank.ATOM
            case tree.Length(_, sequence):
                return self._spell(counter_of(sequence))
            case tree.Call(_, function, arguments):
                pairs = zip(function.parameters, arguments, strict=True)
                texts = (self._passed(parameter, argument) for parameter, argument in pairs)
                return f"{self.name_of(function)}({', '.join(texts)})", Rank.ATOM
            case tree.Builtin(type, name, arguments):
                return self._builtin(f"{name}64" if _is_wide(value) else name, *arguments)
            case tree.Matches(_, text, pattern):
                return self._builtin("matches", text, tree.Literal(Plain.WORD, pattern))
            case tree.Is():
                return self._is(value)
            case tree.IsUnset(_, operand):
                return f"!{self.text(operand, Rank.PREFIX)}", Rank.PREFIX
            case tree.Cast(type, operand, is_implicit=False):
                return (
                    f"({self.type_of(type).strip()}){self.text(operand, Rank.PREFIX)}",
                    Rank.PREFIX,
                )
            case tree.Some(_, tree.Literal(_, bool() as holds)):
                return self._shared("yes" if holds else "no").upper(), Rank.ATOM
            case tree.Some(type, operand):
                return self._spell(tree.Cast(type, operand, is_implicit=operand.type != INDEX))
            case tree.Absent(type):
                return self._absent(type), Rank.PREFIX
            case tree.OrElse(type, maybe, otherwise):
                assert isinstance(maybe.type, tree.Maybe)
                is_there = tree.Is(Plain.BOOL, maybe, (tree.Absent(maybe.type),), negated=True)
                return self._spell(tree.Choice(type, is_there, maybe, otherwise))
        return super()._spell(value)

    def _passed(self, parameter: tree.Variable, argument: Expression) -> str:
        by_value = parameter.passing is Passing.VALUE
        return self.text(argument) if by_value else self._referred(argument)

    def _builtin(self, name: str, *arguments: Expression) -> Spelled:
        self.builtins.add(name)
        return f"{self._package}_{name}({self._texts(arguments)})", Rank.ATOM

    def _is(self, test: tree.Is) -> Spelled:
        value, (option,) = test.value, test.options
        if isinstance(option, tree.Absent) and option.type.has_flag:
            assert isinstance(value, tree.Member)
            flag = tree.Member(Plain.BOOL, value.owner, f"has_{value.name}")
            return self._spell(flag if test.negated else tree.Not(Plain.BOOL, flag))
        if not is_text(value.type):
            return self._comparison(test)
        call, _ = self._builtin("equal", value, option)
        return f"!{call}" if test.negated else call, Rank.PREFIX

    def _absent(self, type: tree.Maybe) -> str:
        match type.of:
            case Plain.BOOL:
                return self._shared("unstated").upper()
            case tree.Integer(is_index=True) | tree.Named(origin=Origin.OWN, is_enum=True):
                return "-1"
            case tree.Integer(bits):
                return "UINT64_MAX" if bits == 64 else "0"
            case tree.Named(name, is_enum=True):
                return self._shared(name, "none").upper()
        return "NULL"


def _is_pointer(value: Expression) -> bool:
    return isinstance(value, tree.Variable) and value.passing is not Passing.VALUE


def _is_number(type: tree.Maybe) -> bool:
    is_own_enum = isinstance(type.of, tree.Named) and type.of.origin is Origin.OWN
    return is_own_enum or isinstance(type.of, tree.Integer)


def _is_wide(call: tree.Builtin) -> bool:
    return call.name in ("min", "max") and call.type == U64
