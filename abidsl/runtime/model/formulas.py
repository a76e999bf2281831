"""The closed arithmetic that a spec computes sizes, alignments and implicit values with.

Every number is from 0 to 2^64 - 1. A step that would leave that range is refused.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from math import prod
from typing import Any

from .data_layout import power_of_two_ceiling, round_up
from .errors import Error
from .sources import Source

LARGEST = (1 << 64) - 1
OUT_OF_RANGE = "a formula's value is below 0 or too large"
BY_ZERO = "a formula divides by zero"


class Operator(StrEnum):
    SUM = "sum"
    SUBTRACT = "subtract"
    PRODUCT = "product"
    DIVIDE = "divide"
    MODULO = "modulo"
    MIN = "min"
    MAX = "max"
    ROUND_UP = "round_up"
    POWER_OF_TWO = "power_of_two"
    IF_LESS = "if_less"
    IF_EQUAL = "if_equal"


CHOICES = {Operator.IF_LESS: "<", Operator.IF_EQUAL: "=="}
"""Their operands are the two that are compared, then the value if that holds, then the other."""
SIGNS = {
    Operator.SUM: "+",
    Operator.SUBTRACT: "-",
    Operator.PRODUCT: "*",
    Operator.DIVIDE: "/",
    Operator.MODULO: "%",
}
DIVIDING = (Operator.DIVIDE, Operator.MODULO, Operator.ROUND_UP)
ARITHMETIC: dict[Operator, Callable[..., int]] = {
    Operator.SUM: lambda *terms: sum(terms),
    Operator.SUBTRACT: lambda one, other: one - other,
    Operator.PRODUCT: lambda *factors: prod(factors),
    Operator.DIVIDE: lambda one, other: one // other,
    Operator.MODULO: lambda one, other: one % other,
    Operator.MIN: min,
    Operator.MAX: max,
    Operator.ROUND_UP: round_up,
    Operator.POWER_OF_TWO: power_of_two_ceiling,
}


@dataclass(frozen=True)
class Formula:
    operator: Operator
    operands: tuple[Term, ...]

    def __str__(self) -> str:
        if self.operator not in SIGNS | CHOICES:
            return f"{self.operator}({', '.join(map(str, self.operands))})"
        words = [_bracketed(operand) for operand in self.operands]
        if self.operator in SIGNS:
            return f" {SIGNS[self.operator]} ".join(words)
        one, other, then, otherwise = words
        return f"{then} if {one} {CHOICES[self.operator]} {other} else {otherwise}"


Term = int | str | Formula
"""A word names a fact."""


def _bracketed(term: Term) -> str:
    is_infix = isinstance(term, Formula) and term.operator in SIGNS | CHOICES
    return f"({term})" if is_infix else str(term)


def evaluate(term: Term, fact: Callable[[str], int]) -> int:
    """Operands are taken in from the left. Only the chosen side of a choice is worked out."""
    if isinstance(term, int):
        return term
    if isinstance(term, str):
        return _checked(fact(term))
    if term.operator in CHOICES:
        one, other = (evaluate(operand, fact) for operand in term.operands[:2])
        holds = one < other if term.operator is Operator.IF_LESS else one == other
        return evaluate(term.operands[2 if holds else 3], fact)
    apply = ARITHMETIC[term.operator]
    value = evaluate(term.operands[0], fact)
    if term.operator is Operator.POWER_OF_TWO:
        return _checked(apply(value))
    for operand in term.operands[1:]:
        other = evaluate(operand, fact)
        if term.operator in DIVIDING and other == 0:
            raise Error(BY_ZERO)
        value = _checked(apply(value, other))
    return value


def _checked(value: int) -> int:
    if not 0 <= value <= LARGEST:
        raise Error(OUT_OF_RANGE)
    return value


def facts_in(term: Term | None) -> Iterator[str]:
    if isinstance(term, str):
        yield term
    elif isinstance(term, Formula):
        for operand in term.operands:
            yield from facts_in(operand)


def substituted(term: Term, meaning: Callable[[str], Term]) -> Term:
    if isinstance(term, Formula):
        return Formula(term.operator, tuple(substituted(each, meaning) for each in term.operands))
    return meaning(term) if isinstance(term, str) else term


def to_plain(term: Term) -> Any:
    """As a spec writes it, and as layout JSON does."""
    if not isinstance(term, Formula):
        return term
    operands = [to_plain(operand) for operand in term.operands]
    if term.operator in CHOICES:
        return {term.operator.value: operands[:2], "then": operands[2], "else": operands[3]}
    is_single = term.operator is Operator.POWER_OF_TWO
    return {term.operator.value: operands[0] if is_single else operands}


def from_plain(value: Any) -> Term:
    """The reverse of `to_plain`, for a value that a schema has checked."""
    if not isinstance(value, dict):
        return value  # type: ignore[no-any-return]
    operator = next(operator for operator in Operator if operator in value)
    operands = [value[operator]] if operator is Operator.POWER_OF_TWO else value[operator]
    if operator in CHOICES:
        operands = [*operands, value["then"], value["else"]]
    return Formula(operator, tuple(map(from_plain, operands)))


def launch_fact(name: str) -> tuple[Source, int]:
    """The source and the lane that a fact of a launch stands for: `groups_y` is `groups` in 1."""
    source, _, lane = name.rpartition("_")
    if lane in ("x", "y", "z"):
        return Source(source), "xyz".index(lane)
    return Source(name), 0
