"""A program as `constexpr` C++17."""

from collections.abc import Iterator, Mapping

from ...lower import tree
from ...lower.tree import Expression, Origin, Plain
from ...spec.names import camel, snake
from ..braces import BracesPrinter, returned_by
from ..naming import Naming
from ..printer import Rank, Spelled, counter_of, grows
from ..text import filled
from .literals import comment, string

_BUILTINS = {"min": "smaller", "max": "larger", "power_of_two": "power_of_two_ceiling"}
"""A program may have macros named `min` and `max`."""


class CppPrinter(BracesPrinter):
    """A function that is not public is meant for a `detail` namespace."""

    indent = 2
    success = "{}"
    zero = "{}"

    def __init__(self, naming: Naming, scope: str, shared_names: Mapping[str, str]) -> None:
        """`scope` qualifies what is shared. Some shared types have another name here."""
        super().__init__(naming)
        self._scope = scope
        self._shared_names = shared_names

    def name_of(self, function: tree.Function) -> str:
        if function.is_public:
            return self.naming.function(*function.words, own=True)
        return snake("_".join(function.words))

    def type_of(self, type: tree.Type) -> str:
        match type:
            case Plain():
                return "bool " if type is Plain.BOOL else "std::string_view "
            case tree.Integer(is_index=True):
                return "std::size_t "
            case tree.Integer(bits, signed):
                return f"std::{'int' if signed else 'uint'}{bits}_t "
            case tree.Named(name, Origin.SHARED):
                return f"{self._scope}{self._shared_names.get(name, camel(name))} "
            case tree.Named(name, origin):
                return f"{self.naming.type(name, own=origin is Origin.OWN)} "
        raise TypeError(f"C++ programs declare no {type}")

    def struct(self, struct: tree.Struct) -> str:
        name = self.type_of(struct.type).removeprefix(self._scope)
        text = f"{comment(struct.doc)}struct {name}{{\n"
        for field in struct.fields:
            type, extent = field.type, ""
            if isinstance(type, tree.Sequence):
                extent, type = f"[{type.length}]", type.of
            text += f"{comment(field.doc, 2)}  {self.type_of(type)}{field.name}{extent};\n"
        return text + "};\n"

    def _definition(self, function: tree.Function) -> Iterator[str]:
        returns = returned_by(function)
        parameters = []
        for parameter in function.parameters:
            declared = self._declaration(parameter)
            is_used = tree.uses(function.body, parameter)
            parameters.append(
                declared if is_used else declared.removesuffix(parameter.name).strip()
            )
        yield from comment(function.doc).splitlines()
        opening = (
            f"constexpr {self.type_of(returns) if returns else 'void '}{self.name_of(function)}("
        )
        words = [f"{each}," for each in parameters[:-1]] + [f"{parameters[-1]}) {{"]
        yield opening + filled(words, len(opening))
        yield from self._block(function.body, 1)
        yield "}"

    def _comment(self, text: str, indent: int) -> str:
        return comment(text, indent)

    def _reference(self, variable: tree.Variable) -> str:
        return f"{self.type_of(variable.type)}&{variable.name}"

    def _referred(self, value: Expression) -> str:
        return self.text(value)

    def _attempt(self, call: str, margin: str) -> Iterator[str]:
        yield f"{margin}if (const std::string_view refusal = {call}; !refusal.empty())"
        yield f"{margin}  return refusal;"

    def _spell(self, value: Expression) -> Spelled:
        match value:
            case tree.Literal(_, str() as text):
                return string(text), Rank.ATOM
            case tree.Enumerator(type, name):
                is_shared = type.origin is Origin.SHARED
                word = (
                    camel(name) if is_shared else self.naming.enumerator(name, type.name, own=True)
                )
                return f"{self.type_of(type).strip()}::{word}", Rank.ATOM
            case tree.Global(_, name):
                return snake(name), Rank.ATOM
            case tree.Length(_, sequence):
                if grows(sequence):
                    return self._spell(counter_of(sequence))
                return f"{self.text(sequence)}.size()", Rank.ATOM
            case tree.Call(_, function, arguments):
                scope = self._scope if function.origin is Origin.SHARED else ""
                return f"{scope}{self.name_of(function)}({self._texts(arguments)})", Rank.ATOM
            case tree.Builtin(_, name, arguments):
                self.builtins.add(name)
                name = _BUILTINS.get(name, name)
                return f"{self._scope}{name}({self._texts(arguments)})", Rank.ATOM
            case tree.Matches(_, text, pattern):
                return f"{self._scope}matches({self.text(text)}, {string(pattern)})", Rank.ATOM
            case tree.Is(_, text, (tree.Literal(_, ""),), negated):
                return f"{'!' if negated else ''}{self.text(text)}.empty()", Rank.PREFIX
            case tree.Is():
                return self._comparison(value)
            case tree.Cast(type, operand, is_implicit=False):
                return f"static_cast<{self.type_of(type).strip()}>({self.text(operand)})", Rank.ATOM
            case tree.Some(_, operand):
                return self._spell(operand)
            case tree.Absent() | tree.Fresh():
                return "{}", Rank.ATOM
            case tree.OrElse(_, maybe, otherwise):
                return f"{self.text(maybe)}.value_or({self.text(otherwise)})", Rank.ATOM
            case tree.New(_, members):
                return f"{{{self._texts(each for _, each in members)}}}", Rank.ATOM
        return super()._spell(value)
