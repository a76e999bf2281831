"""A formula has one operator, and is not sure to be refused."""

from collections.abc import Iterator

from ...runtime import Error, Source
from ...runtime.model.formulas import CHOICES, Formula, Operator, Term, evaluate, facts_in
from ..diagnostics import Code
from ..model import Field, LeadingField, Ruling, Slot, TrailingField
from ..nodes import Node
from .findings import Findings

MOST_PARTS = 200
"""Of one formula: its numbers, facts and operators."""


def check(found: Findings) -> None:
    built = found.built
    for formula in built.every(Formula):
        _operators(found, formula, built.node(formula))
        _known_value(found, formula)
    holders: list[Field | Ruling] = [*built.every(Field), *built.every(Ruling)]
    holders += [*built.every(LeadingField), *built.every(TrailingField)]
    for slot in built.every(Slot):
        _size(found, slot, "size", "align", "api_size")
    for holder in holders:
        _size(found, holder, "value")
        _block_values(found, holder)
    for record in found.spec.records:
        for field in record.fields:
            if field.value == Source.LOCAL_BLOCKS_SIZE:
                message = "a record knows no local blocks, so its field cannot hold their size"
                found.add(Code.CONFLICTING_KEYS, message, found.node(field, "value"))


def _operators(found: Findings, formula: Formula, node: Node) -> None:
    allowed = (
        (formula.operator, "then", "else") if formula.operator in CHOICES else (formula.operator,)
    )
    for key, child in node.entries.items():
        if key not in allowed:
            hint = "; put one inside the other" if key in list(Operator) else ""
            message = f"`{formula.operator}` and `{key}` cannot be used together{hint}"
            found.add(Code.CONFLICTING_KEYS, message, child.key)


def _known_value(found: Findings, formula: Formula) -> None:
    """Only the innermost part that fails is reported."""
    if _fault(formula) and not any(map(_fault, formula.operands)):
        found.add(Code.OUT_OF_RANGE, _fault(formula), found.node(formula))


def _fault(term: Term) -> str:
    """Why it has no value, if it asks for no fact."""
    if any(facts_in(term)):
        return ""
    try:
        evaluate(term, lambda fact: 0)
    except Error as error:
        return str(error)
    return ""


def _size(found: Findings, holder: object, *keys: str) -> None:
    for key in keys:
        if sum(1 for _ in _parts(getattr(holder, key))) > MOST_PARTS:
            message = f"this formula has more parts than the limit of {MOST_PARTS}"
            found.add(Code.LIMIT, message, found.node(holder, key))


def _parts(term: Term | None) -> Iterator[Term | None]:
    yield term
    for operand in term.operands if isinstance(term, Formula) else ():
        yield from _parts(operand)


def _block_values(found: Findings, holder: Field | Ruling) -> None:
    is_local_buffer = isinstance(holder, Ruling) and holder.kind == "local_buffer"
    if holder.value == Source.BLOCK_SIZE and not is_local_buffer:
        message = "`block_size` needs `kind: local_buffer`"
        found.add(Code.CONFLICTING_KEYS, message, found.node(holder, "value"))
