"""A spec's conditions as expressions, in any language that says how it spells the tests."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..spec.conditions import AllOf, AnyParameter, Condition, Not, Test

_WIDTH = 88


@dataclass(frozen=True)
class Dialect:
    conjunction: str
    disjunction: str
    negation: str
    any_parameter: str
    """A format with one slot, for a condition on each parameter."""
    alternatives: Callable[[Test, bool], Sequence[str]]
    """Expressions, any of which makes the test hold; or, if asked, each one's negation."""


@dataclass(frozen=True)
class _Chain:
    terms: tuple[str, ...]
    operator: str = ""

    def __str__(self) -> str:
        return f" {self.operator} ".join(self.terms)


def translate(condition: Condition, dialect: Dialect) -> list[str]:
    """The expression: one line, or one line per term when that would be long."""
    chain = _chain(condition, dialect, negated=False)
    if len(str(chain)) <= _WIDTH:
        return [str(chain)]
    return [chain.terms[0], *(f"{chain.operator} {term}" for term in chain.terms[1:])]


def _chain(condition: Condition, dialect: Dialect, negated: bool) -> _Chain:
    """Negation is pushed down to the tests, where each language has a neat way to say it."""
    if isinstance(condition, Not):
        return _chain(condition.operand, dialect, not negated)
    if isinstance(condition, AnyParameter):
        call = dialect.any_parameter.format(_chain(condition.operand, dialect, negated=False))
        return _Chain((dialect.negation + call if negated else call,))
    if isinstance(condition, Test):
        parts = [_Chain((text,)) for text in dialect.alternatives(condition, negated)]
    else:
        parts = [_chain(operand, dialect, negated) for operand in condition.operands]
    if len(parts) == 1:
        return parts[0]
    all_hold = isinstance(condition, AllOf) != negated
    operator = dialect.conjunction if all_hold else dialect.disjunction
    terms: list[str] = []
    for part in parts:
        terms += part.terms if part.operator in ("", operator) else [f"({part})"]
    return _Chain(tuple(terms), operator)
