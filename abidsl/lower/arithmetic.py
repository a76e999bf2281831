"""A spec's formula as statements that refuse where it has no value, and an expression.

Each part's range is tracked, so that a test that could never fail is not made.
"""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from ..runtime.model.data_layout import power_of_two_ceiling
from ..runtime.model.formulas import (
    ARITHMETIC,
    BY_ZERO,
    CHOICES,
    DIVIDING,
    LARGEST,
    OUT_OF_RANGE,
    SIGNS,
    Formula,
    Operator,
    Term,
)
from . import building as b
from . import tree
from .tree import U32, U64, Block, Expression


class Amount(NamedTuple):
    value: Expression
    least: int = 0
    most: int = LARGEST
    is_aligned: bool = False
    """Whether it is sure to be a power of two, or 0."""
    before: Block = ()
    """What must run first."""


def constant(number: int) -> Amount:
    return Amount(b.expression(number), number, number, number.bit_count() <= 1)


class Arithmetic:
    """For the formulas of one function."""

    def __init__(self) -> None:
        self._numbers = count(1)
        self.has_formulas = False

    def lowered(self, term: Term, fact: Callable[[str], Amount]) -> Amount:
        if isinstance(term, int):
            return constant(term)
        if isinstance(term, str):
            return fact(term)
        self.has_formulas = True
        first, *others = (self.lowered(operand, fact) for operand in term.operands)
        if term.operator in CHOICES:
            return self._choice(term, first, *others)
        if term.operator is Operator.POWER_OF_TWO:
            return self._power_of_two(first)
        for other in others:
            first = self._step(term.operator, first, other)
        return first

    def at_most(self, amount: Amount, most: int) -> Amount:
        if amount.most <= most:
            return amount
        amount = self.named(amount)
        check = b.when(_less(constant(most), amount), b.refuse(OUT_OF_RANGE))
        least = min(amount.least, most)
        value = amount.value if amount.least <= most else b.expression(most)
        return Amount(value, least, most, amount.is_aligned, amount.before + check)

    def named(self, amount: Amount) -> Amount:
        """In a variable, unless it is short enough to say twice."""
        if isinstance(amount.value, tree.Literal | tree.Variable | tree.Member):
            return amount
        variable = self._variable(amount.value.type)
        before = (*amount.before, b.let(variable, amount.value))
        return amount._replace(value=variable, before=before)

    def _variable(self, type: tree.Type) -> tree.Variable:
        return tree.Variable(type, f"term_{next(self._numbers)}")

    def _power_of_two(self, operand: Amount) -> Amount:
        operand = self.at_most(operand, 1 << 63)
        least, most = map(power_of_two_ceiling, (operand.least, operand.most))
        return _amount(b.power_of_two(operand.value), least, most, True, operand.before)

    def _choice(
        self, term: Formula, one: Amount, other: Amount, then: Amount, otherwise: Amount
    ) -> Amount:
        is_less = term.operator is Operator.IF_LESS
        holds = _less(one, other) if is_less else _equal(one, other)
        before = one.before + other.before
        if isinstance(holds, tree.Literal):
            chosen = then if holds.value else otherwise
            return chosen._replace(before=before + chosen.before)
        if then.before or otherwise.before:
            value: Expression = self._variable(U64)
            assert isinstance(value, tree.Variable)
            sides = ((holds, then), (b.TRUE, otherwise))
            branches = [(c, (side.before, b.assign(value, side.value))) for c, side in sides]
            before += b.block(tree.Let(value, None), b.first_of(branches))
        else:
            value = b.choice(holds, then.value, otherwise.value)
        least, most = min(then.least, otherwise.least), max(then.most, otherwise.most)
        if not is_less and other.most == 0 and otherwise.value == one.value:
            least = min(then.least, max(otherwise.least, 1))  # It stands in for a 0.
        return _amount(value, least, most, then.is_aligned and otherwise.is_aligned, before)

    def _step(self, operator: Operator, one: Amount, other: Amount) -> Amount:
        if operator in (Operator.MIN, Operator.MAX):
            return _extreme(operator, one, other)
        if operator in DIVIDING and other.least == 0:
            other = self.named(other)
            check = b.when(_equal(other, constant(0)), b.refuse(BY_ZERO))
            other = other._replace(least=1, most=max(other.most, 1), before=other.before + check)
        least, most = _range(operator, one, other)
        checks: Block = ()
        if least < 0 or most > LARGEST:
            one, other = self.named(one), self.named(other)
            is_hopeless = most < 0 or least > LARGEST
            leaves_range = b.TRUE if is_hopeless else _leaves_range(operator, one, other)
            checks = b.when(leaves_range, b.refuse(OUT_OF_RANGE))
        least, most = (min(max(end, 0), LARGEST) for end in (least, most))
        if operator is Operator.ROUND_UP:
            value = b.round_up(one.value, other.value)
        elif most > U32.most and U64 not in (one.value.type, other.value.type):
            value = b.binary(b.widened(one.value), SIGNS[operator], b.widened(other.value))
        else:
            value = b.binary(one.value, SIGNS[operator], other.value)
        return _amount(value, least, most, False, one.before + other.before + checks)


def _amount(value: Expression, least: int, most: int, is_aligned: bool, before: Block) -> Amount:
    if least == most:
        return constant(least)._replace(before=before)
    return Amount(value, least, most, is_aligned, before)


def _extreme(operator: Operator, one: Amount, other: Amount) -> Amount:
    pick, before = ARITHMETIC[operator], one.before + other.before
    for low, high in ((one, other), (other, one)):
        if low.most <= high.least:
            chosen = low if operator is Operator.MIN else high
            return chosen._replace(before=before)
    value = (b.smaller if operator is Operator.MIN else b.larger)(one.value, other.value)
    least, most = pick(one.least, other.least), pick(one.most, other.most)
    return Amount(value, least, most, one.is_aligned and other.is_aligned, before)


def _range(operator: Operator, one: Amount, other: Amount) -> tuple[int, int]:
    """Of the exact result."""
    apply = ARITHMETIC[operator]
    is_known = one.least == one.most and other.least == other.most
    if is_known or operator in (Operator.SUM, Operator.PRODUCT):
        return apply(one.least, other.least), apply(one.most, other.most)
    if operator in (Operator.SUBTRACT, Operator.DIVIDE):
        return apply(one.least, other.most), apply(one.most, other.least)
    if operator is Operator.MODULO:
        return 0, min(one.most, other.most - 1)
    return one.least, (one.most + other.most - 1 if one.most else 0)


def _leaves_range(operator: Operator, one: Amount, other: Amount) -> Expression:
    if operator is Operator.SUBTRACT:
        return _less(one, other)
    if one.least == one.most and operator is not Operator.ROUND_UP:
        one, other = other, one
    left, right = b.widened(one.value), b.widened(other.value)
    if other.least == other.most:
        limits = {
            Operator.SUM: LARGEST - other.most,
            Operator.PRODUCT: LARGEST // max(other.most, 1),
            Operator.ROUND_UP: LARGEST - LARGEST % max(other.most, 1),
        }
        return _less(constant(limits[operator]), one)
    if operator is Operator.SUM:
        return b.binary(left, ">", b.binary(LARGEST, "-", right))
    if operator is Operator.PRODUCT:
        is_large = b.binary(left, ">", b.binary(LARGEST, "/", right))
        return b.all_of(b.negated(_equal(other, constant(0))), is_large)
    return b.binary(left, ">", b.binary(LARGEST, "-", b.binary(LARGEST, "%", right)))


def _less(one: Amount, other: Amount) -> Expression:
    if one.most < other.least:
        return b.TRUE
    if one.least >= other.most or one.value == other.value:
        return b.FALSE
    if isinstance(one.value, tree.Literal):
        return b.binary(other.value, ">", one.value)
    return b.binary(one.value, "<", other.value)


def _equal(one: Amount, other: Amount) -> Expression:
    if one.most < other.least or other.most < one.least:
        return b.FALSE
    if one.value == other.value or (one.least == one.most and other.least == other.most):
        return b.TRUE
    return b.binary(one.value, "==", other.value)
