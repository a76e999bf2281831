"""A program as Rust 1.77. A function that changes nothing of its caller's is a `const fn`."""

import re
from collections.abc import Iterator

from ...lower import building as b
from ...lower import tree
from ...lower.tree import U64, Expression, Failure, Origin, Passing, Plain
from ...spec.names import camel, upper
from ..printer import Printer, Rank, Spelled, counter_of, grows, initial, is_text, result_of
from ..text import WIDTH
from .literals import comment, doc, number, string
from .names import snake_case

_REFERENCES = {Passing.VALUE: "", Passing.READ: "&", Passing.WRITE: "&mut "}
_ENDS_IN_CAST = re.compile(r" as \w+$")
_AS_WRITTEN = "#[allow(clippy::style, clippy::complexity)] // The arithmetic is the spec's."
_LIMITS = {(1 << bits) - 1: bits for bits in (32, 64)}


class RustPrinter(Printer):
    @property
    def item(self) -> str:
        """The attributes of a public item. A file that is included can have none of its own."""
        lints = "dead_code, nonstandard_style" if self.naming.is_styled else "dead_code"
        return f"#[rustfmt::skip] #[allow({lints})]\n"

    def name_of(self, function: tree.Function) -> str:
        if function.is_public:
            return self.naming.function(*function.words, own=True)
        return snake_case("_".join(function.words))

    def type_of(self, type: tree.Type, lifetime: str = "") -> str:
        """`lifetime` is for what it borrows."""
        borrow = f"&{lifetime} " if lifetime else "&"
        match type:
            case Plain():
                return {Plain.BOOL: "bool", Plain.WORD: "&'static str"}.get(type, f"{borrow}str")
            case tree.Integer(is_index=True):
                return "usize"
            case tree.Integer(bits, signed):
                return f"{'i' if signed else 'u'}{bits}"
            case tree.Named(name, origin):
                is_shared = origin is Origin.SHARED
                name = (
                    camel(name) if is_shared else self.naming.type(name, own=origin is Origin.OWN)
                )
                return f"{name}<{lifetime}>" if lifetime and type.borrows else name
            case tree.Maybe(of):
                return f"Option<{self.type_of(of, lifetime)}>"
            case tree.Sequence(of) if type.length:
                return f"[{self.type_of(of)}; {type.length}]"
            case tree.Sequence(of):
                return f"{borrow}{'mut ' if type.is_mutable else ''}[{self.type_of(of, lifetime)}]"

    def struct(self, struct: tree.Struct, attributes: str = "", is_public: bool = True) -> str:
        pub, name = "pub " if is_public else "", self.type_of(struct.type, "'a")
        text = f"{doc(struct.doc)}{attributes}{pub}struct {name} {{\n"
        for field in struct.fields:
            type = self.type_of(field.type, "'a")
            text += f"{doc(field.doc, 4)}    {pub}{field.name}: {type},\n"
            if isinstance(field.type, tree.Sequence) and field.type.grows:
                text += f"    {field.type.counter}: usize,\n"
        return text + "}\n"

    def constructor(self, function: tree.Function, name: str) -> str:
        """As an associated function of its result's type."""
        assert function.result
        self.shared.update(tree.closure([function])[:-1])
        self._function = function
        lines = doc(function.doc, 4).splitlines()
        if function.has_formulas:
            lines.append(f"    {_AS_WRITTEN}")
        lines += self._signature(function, name, "    ")
        lines += [*self._block(function.body, 2), "    }", "}"]
        opening = f"{self.item}impl {self.type_of(function.result.type)} {{\n"
        return opening + "".join(f"{line}\n" for line in lines)

    def initials(self, struct: tree.Struct, first: int, indent: int) -> str:
        """A line for each member from the `first` on, with its initial value."""
        fields = struct.fields[first:]
        return "".join(f"{' ' * indent}{f.name}: {self.text(initial(f))},\n" for f in fields)

    def _definition(self, function: tree.Function) -> Iterator[str]:
        yield from doc(function.doc).splitlines()
        can_succeed = any(isinstance(node, tree.Return) for node in tree.walk(function.body))
        if function.failure is not Failure.NEVER and not can_succeed:
            yield "#[allow(unused, clippy::needless_return)] // It always refuses."
        if function.has_formulas:
            yield _AS_WRITTEN
        if function.is_public:
            yield self.item.strip()
        opening = "" if function.is_public else "#[rustfmt::skip] "
        first, *rest = self._signature(function, self.name_of(function), "")
        yield from (opening + first, *rest)
        yield from self._block(function.body, 1)
        yield "}"

    def _signature(self, function: tree.Function, name: str, margin: str) -> list[str]:
        parameters = []
        for parameter in function.parameters:
            if parameter.passing is not Passing.RESULT:
                unused = "" if tree.uses(function.body, parameter) else "_"
                type = _REFERENCES[parameter.passing] + self.type_of(parameter.type)
                parameters.append(f"{unused}{parameter.name}: {type}")
        given = function.result.type if function.result else function.returns
        value = self.type_of(given) if given else "()"
        forms = {Failure.REASON: "Result<{}, &'static str>", Failure.FLAG: "Option<{}>"}
        returns = forms.get(function.failure, "{}").format(value)
        qualifiers = ("pub " if function.is_public else "") + ("const " if function.is_pure else "")
        opening, listed = f"{margin}{qualifiers}fn {name}(", ", ".join(parameters)
        closing = ") {" if returns == "()" else f") -> {returns} {{"
        if len(opening + listed + closing) <= WIDTH:
            return [opening + listed + closing]
        return [opening, f"{margin}    {listed},", margin + closing]

    def _comment(self, text: str, indent: int) -> str:
        return comment(text, indent)

    def _statement(self, statement: tree.Statement, depth: int, margin: str) -> Iterator[str]:
        match statement:
            case tree.Let(variable, None):
                yield f"{margin}let {variable.name}: {self.type_of(variable.type)};"
            case tree.Let(variable, tree.Expression() as value):
                mutable = "mut " if self._is_changed(variable) else ""
                is_number = isinstance(variable.type, tree.Integer)
                type = f": {self.type_of(variable.type)}" if is_number else ""
                given = _REFERENCES.get(variable.passing, "") + self.text(value)
                yield f"{margin}let {mutable}{variable.name}{type} = {given};"
            case tree.LetPresent(variable, maybe, otherwise):
                yield f"{margin}let Some({variable.name}) = {self.text(maybe)} else {{"
                yield from self._block((otherwise,), depth + 1)
                yield f"{margin}}};"
            case tree.Set():
                yield f"{margin}{self._assignment(statement)};"
            case tree.Append(sequence, value):
                count = self.text(counter_of(sequence))
                yield f"{margin}{self.text(sequence)}[{count}] = {self.text(value)};"
                yield f"{margin}{count} += 1;"
            case tree.Do(tree.Call() as call):
                result = result_of(call)
                binding = f"let {result.name} = " if result else ""
                attempt = "" if call.function.failure is Failure.NEVER else "?"
                yield f"{margin}{binding}{self.text(call)}{attempt};"
            case tree.If():
                yield from self._if(statement, depth, margin)
            case tree.Select(key, cases, otherwise):
                opening, closing = self._leaving(statement)
                yield f"{margin}{opening}match {self.text(key)} {{"
                yield from (f"{margin}    {self.text(k)} => {self.text(v)}," for k, v in cases)
                yield f"{margin}    _ => {self.text(otherwise)},"
                yield f"{margin}}}{closing}"
            case tree.ForEach():
                yield from self._for_each(statement, depth, margin)
            case tree.Repeat(index, count, body):
                yield from self._repeat(index, count, body, depth, margin)
            case tree.Skip():
                yield f"{margin}continue;"
            case tree.Refuse(reason):
                opening, closing = self._leaving(statement)
                has_reason = self._function.failure is Failure.REASON
                refusal = f"Err({self.text(reason)})" if has_reason else "None"
                yield f"{margin}{opening}{refusal}{closing}"
            case tree.Return(None):
                opening, closing = self._leaving(statement)
                result = self._function.result
                forms = {Failure.REASON: "Ok({})", Failure.FLAG: "Some({})", Failure.NEVER: "{}"}
                given = forms[self._function.failure].format(result.name if result else "()")
                yield f"{margin}{opening}{given}{closing}"
            case tree.Return(tree.Expression() as value):
                opening, closing = self._leaving(statement)
                yield from self._around(margin + opening, value, closing, len(margin) + 4)

    def _leaving(self, statement: tree.Statement) -> tuple[str, str]:
        """What goes around a value that is returned. A function's last needs nothing."""
        is_last = statement is self._function.body[-1] and not isinstance(statement, tree.Refuse)
        return ("", "") if is_last else ("return ", ";")

    def _if(self, statement: tree.If, depth: int, margin: str) -> Iterator[str]:
        keyword = "if"
        for condition, body in statement.branches:
            *lines, last = self._around(f"{margin}{keyword} ", condition, " {", len(margin) + 4)
            yield from [*lines, last.removesuffix(" {"), f"{margin}{{"] if lines else [last]
            yield from self._block(body, depth + 1)
            keyword = "} else if"
        if statement.otherwise:
            yield f"{margin}}} else {{"
            yield from self._block(statement.otherwise, depth + 1)
        yield f"{margin}}}"

    def _for_each(self, loop: tree.ForEach, depth: int, margin: str) -> Iterator[str]:
        item, index, sequence, body = loop.item, loop.index, loop.sequence, loop.body
        if self._function.is_pure or not tree.uses(body, item):
            if tree.uses(body, item):
                body = (tree.Let(item, b.item(sequence, index)), *body)
            yield from self._repeat(index, b.length(sequence), body, depth, margin)
            return
        items = self.text(sequence)
        if grows(sequence):
            items = f"{_REFERENCES[item.passing]}{items}[..{self.text(counter_of(sequence))}]"
        if tree.uses(body, index):
            yield f"{margin}for ({index.name}, {item.name}) in {items}.iter().enumerate() {{"
        else:
            yield f"{margin}for {item.name} in {items} {{"
        yield from self._block(body, depth + 1)
        yield f"{margin}}}"

    def _repeat(
        self, index: tree.Variable, count: Expression, body: tree.Block, depth: int, margin: str
    ) -> Iterator[str]:
        if self._function.is_pure:  # A `const fn` has no `for`.
            assert tree.Skip() not in tree.walk(body)
            yield f"{margin}let mut {index.name} = 0;"
            yield f"{margin}while {index.name} < {self.text(count)} {{"
            body += b.assign(index, b.binary(index, "+", 1))
        else:
            name = index.name if tree.uses(body, index) else "_"
            yield f"{margin}for {name} in 0..{self.text(count)} {{"
        yield from self._block(body, depth + 1)
        yield f"{margin}}}"

    def _tests_several(self, test: tree.Is) -> bool:
        return not is_text(test.value.type)

    def _spell(self, value: Expression) -> Spelled:
        match value:
            case tree.Literal(_, str() as text):
                return string(text), Rank.ATOM
            case tree.Literal(_, bool()):
                return str(value.value).lower(), Rank.ATOM
            case tree.Literal(tree.Integer() as type, int() as whole):
                if _LIMITS.get(whole) == type.bits and not type.is_index:
                    return f"u{type.bits}::MAX", Rank.ATOM
                return number(whole), Rank.ATOM
            case tree.Enumerator(type, name):
                is_shared = type.origin is Origin.SHARED
                word = (
                    camel(name) if is_shared else self.naming.enumerator(name, type.name, own=True)
                )
                return f"{self.type_of(type)}::{word}", Rank.ATOM
            case tree.Global(_, name, Origin.SHARED):
                return upper(name), Rank.ATOM
            case tree.Global(_, name):
                return self.naming.table(name), Rank.ATOM
            case tree.Length(_, sequence):
                if grows(sequence):
                    return self._spell(counter_of(sequence))
                return f"{self.text(sequence)}.len()", Rank.ATOM
            case tree.Call(_, function, arguments):
                pairs = zip(function.parameters, arguments, strict=True)
                texts = (self.text(a) for p, a in pairs if p.passing is not Passing.RESULT)
                return f"{self.name_of(function)}({', '.join(texts)})", Rank.ATOM
            case tree.Builtin(_, "round_up", (tree.Literal() | tree.Choice(), _) as arguments):
                return f"u64::next_multiple_of({self._texts(arguments)})", Rank.ATOM
            case tree.Builtin(_, "round_up", (operand, multiple)):
                return (
                    f"{self.text(operand, Rank.ATOM)}.next_multiple_of({self.text(multiple)})",
                    Rank.ATOM,
                )
            case tree.Builtin(type, name, arguments):
                is_wide = name in ("min", "max") and type == U64
                return self._builtin(f"{name}64" if is_wide else name, *arguments)
            case tree.Matches(_, text, pattern):
                return self._builtin("matches", text, b.expression(pattern))
            case tree.Binary(type, "<" | "<<", left, right) if _ENDS_IN_CAST.search(
                self.text(left)
            ):
                # After a type, `<` would open its generic arguments.
                bracketed = tree.Variable(left.type, f"({self.text(left)})")
                return super()._spell(tree.Binary(type, value.operator, bracketed, right))
            case tree.Is():
                return self._is(value)
            case tree.Choice(
                tree.Integer() as type, condition, tree.Literal(_, int() as whole), tree.Literal()
            ):
                # With no suffix, two literals can be taken for `i32`.
                typed = tree.Variable(type, f"{number(whole)}_{self.type_of(type)}")
                return self._spell(tree.Choice(type, condition, typed, value.otherwise))
            case tree.Choice(_, condition, then, otherwise):
                parts = map(self.text, (condition, then, otherwise))
                return "if {} {{ {} }} else {{ {} }}".format(*parts), Rank.CHOICE
            case tree.Cast(type, operand):
                return f"{self.text(operand, Rank.PREFIX)} as {self.type_of(type)}", Rank.PREFIX
            case tree.Some(_, operand):
                return f"Some({self.text(operand)})", Rank.ATOM
            case tree.Absent():
                return "None", Rank.ATOM
            case tree.OrElse(_, maybe, otherwise) if self._function.is_pure:
                arms = f"Some(n) => n, None => {self.text(otherwise)}"
                return f"match {self.text(maybe)} {{ {arms} }}", Rank.CHOICE
            case tree.OrElse(_, maybe, otherwise):
                return f"{self.text(maybe)}.unwrap_or({self.text(otherwise)})", Rank.ATOM
            case tree.Fresh(type):
                return f"{self.type_of(type)}::new()", Rank.ATOM
            case tree.New(type, members):
                given = ((name, self.text(each)) for name, each in members)
                listed = ", ".join(k if k == v else f"{k}: {v}" for k, v in given)
                return f"{self.type_of(type)} {{ {listed} }}", Rank.ATOM
        return super()._spell(value)

    def _builtin(self, name: str, *arguments: Expression) -> Spelled:
        self.builtins.add(name)
        return f"{name}({self._texts(arguments)})", Rank.ATOM

    def _is(self, test: tree.Is) -> Spelled:
        value, option, no = test.value, test.options[0], "!" if test.negated else ""
        subject = self.text(value, Rank.ATOM)
        if isinstance(option, tree.Absent):
            return f"{subject}.{'is_some' if test.negated else 'is_none'}()", Rank.ATOM
        if option == b.expression(""):
            return f"{no}{subject}.is_empty()", Rank.PREFIX
        if isinstance(value.type, Plain):
            return no + self._builtin("equal", value, option)[0], Rank.PREFIX
        if is_text(value.type) or (isinstance(value.type, tree.Integer) and not test.options[1:]):
            return self._comparison(test)
        numbers = [each.value for each in test.options if isinstance(each, tree.Literal)]
        patterns = " | ".join(map(self.text, test.options))
        if numbers[2:] and numbers == [*range(int(numbers[0]), int(numbers[-1]) + 1)]:
            patterns = f"{numbers[0]}..={numbers[-1]}"
        return f"{no}matches!({self.text(value)}, {patterns})", Rank.PREFIX
