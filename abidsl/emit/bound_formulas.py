"""A formula as one expression, with a checked function for each operator."""

from collections.abc import Iterator
from typing import NamedTuple

from ..runtime import Source
from ..runtime.model.formulas import CHOICES, Formula, Operator, Term, launch_fact


class Spelling(NamedTuple):
    """Format strings."""

    number: str
    call: str
    """With the operator's name, then its operands."""
    choice: str
    """With the test, then the two values."""
    in_lane: str
    """With a source and a dimension."""
    dimensions: str
    dynamic_size: str


def spelled(term: Term, spelling: Spelling) -> str:
    if isinstance(term, int):
        return spelling.number.format(term)
    if isinstance(term, str):
        source, lane = launch_fact(term)
        if source is Source.DYNAMIC_LOCAL_SIZE:
            return spelling.dynamic_size
        if source is Source.DIMENSIONS:
            return spelling.dimensions
        return spelling.in_lane.format(source, lane)
    first, *others = (spelled(operand, spelling) for operand in term.operands)
    if term.operator in CHOICES:
        other, then, otherwise = others
        test = spelling.call.format(term.operator, f"{first}, {other}")
        return spelling.choice.format(test, then, otherwise)
    if term.operator is Operator.POWER_OF_TWO:
        return spelling.call.format(term.operator, first)
    for other in others:
        first = spelling.call.format(term.operator, f"{first}, {other}")
    return first


def operators_in(term: Term | None) -> Iterator[Operator]:
    if isinstance(term, Formula):
        yield term.operator
        for operand in term.operands:
            yield from operators_in(operand)
