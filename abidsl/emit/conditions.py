"""A spec's conditions as expressions, in any language that says how it spells the tests."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from ..runtime import Error
from ..spec.conditions import AllOf, AnyParameter, Condition, Key, Not, Test

_Row = TypeVar("_Row")


@dataclass(frozen=True, kw_only=True)
class Dialect(Generic[_Row]):
    language: str
    rows: Mapping[Key, _Row]
    spell: Callable[[_Row, Test, bool], Sequence[str]]
    """Expressions, any of which makes the test hold; or, if asked, each one's negation."""
    conjunction: str
    disjunction: str
    negation: str
    any_parameter: tuple[str, str] | Callable[[Condition], str]
    """What goes before and after a condition on each parameter, with a newline where it may break.
    Or, in a language that needs a function for the loop, the call to that."""

    def line(self, condition: Condition) -> str:
        return str(self._chain(condition, negated=False))

    def lines(self, condition: Condition, width: int) -> list[str]:
        """One line, or one for each term where that would be too wide."""
        return self._chain(condition, negated=False).lines(width)

    def _chain(self, condition: Condition, negated: bool) -> _Chain:
        """Negation is pushed down to the tests, where each language has a neat way to say it."""
        if isinstance(condition, Not):
            return self._chain(condition.operand, not negated)
        if isinstance(condition, AnyParameter):
            if callable(self.any_parameter):
                call = self.any_parameter(condition.operand)
                return _Chain((), opening=self.negation * negated + call)
            opening, closing = self.any_parameter
            inner = self._chain(condition.operand, negated=False)
            return _Chain((inner,), "", self.negation * negated + opening, closing)
        if not isinstance(condition, Test):
            parts = [self._chain(operand, negated) for operand in condition.operands]
        elif condition.key in self.rows:
            texts = self.spell(self.rows[condition.key], condition, negated)
            parts = [_Chain((), opening=text) for text in texts]
        else:
            raise Error(f"the {self.language} back end has no row for the test `{condition.key}`")
        if len(parts) == 1:
            return parts[0]
        operator = self.conjunction if isinstance(condition, AllOf) != negated else self.disjunction
        terms: list[_Chain] = []
        for part in parts:
            if part.operator == operator:
                terms += part.terms
            else:
                terms.append(_Chain((part,), "", "(\n", "\n)") if part.operator else part)
        return _Chain(tuple(terms), operator)


@dataclass(frozen=True)
class _Chain:
    """Terms with an operator between them; one term in brackets; or, with no terms, a test."""

    terms: tuple[_Chain, ...]
    operator: str = ""
    opening: str = ""
    closing: str = ""

    def __str__(self) -> str:
        text = self.opening + f" {self.operator} ".join(map(str, self.terms)) + self.closing
        return re.sub(r"(?<=\()\n|\n(?=\))", "", text).replace("\n", " ")

    def lines(self, width: int) -> list[str]:
        if not self.terms or len(str(self)) <= width:
            return [str(self)]
        if not self.operator:
            inner = "\n".join(self.terms[0].lines(width - 4))
            first, *rest, last = f"{self.opening}{inner}{self.closing}".split("\n")
            return [first, *(f"    {line}" for line in rest), last]
        lines = self.terms[0].lines(width)
        for term in self.terms[1:]:
            first, *rest = term.lines(width - len(self.operator) - 1)
            lines += [f"{self.operator} {first}", *rest]
        return lines
