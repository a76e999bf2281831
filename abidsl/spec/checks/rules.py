"""Every rule can be reached, and every condition can be translated."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from ..conditions import AllOf, AnyParameter, Condition, Not, Test
from ..diagnostics import Code
from ..model import Rule, SlotRule
from .findings import Findings
from .logic import Solver

_ALWAYS = AllOf(())


def check(found: Findings) -> None:
    _reachability(found, found.spec.arguments)
    _reachability(found, found.spec.placement.slots)
    for outer in found.built.every(AnyParameter):
        for inner in _outermost_any_parameter(outer.operand):
            message = "`any_parameter` cannot be used inside `any_parameter`"
            found.add(Code.CONFLICTING_KEYS, message, found.node(inner).key)


def _outermost_any_parameter(condition: Condition) -> Iterator[AnyParameter]:
    if isinstance(condition, AnyParameter):
        yield condition
    elif not isinstance(condition, Test):
        for operand in (condition.operand,) if isinstance(condition, Not) else condition.operands:
            yield from _outermost_any_parameter(operand)


def _reachability(found: Findings, rules: Sequence[Rule | SlotRule]) -> None:
    for index, hiders in _unreachable(tuple(rule.when or _ALWAYS for rule in rules)):
        rule = rules[index]
        if not hiders:
            reason = "its condition contradicts itself"
        elif len(hiders) > 1:
            reason = "the rules before it take everything that it matches"
        elif rules[hiders[0]].when:
            reason = f"'{rules[hiders[0]].name}' comes first and takes everything that it matches"
        else:
            reason = f"'{rules[hiders[0]].name}' comes first and has no `when`"
        culprits = [found.name(rule), *(found.name(rules[hider]) for hider in hiders)]
        message = f"the rule '{rule.name}' can never match: {reason}"
        found.add(Code.UNREACHABLE_RULE, message, *culprits[: 2 if len(hiders) == 1 else 1])


@lru_cache(maxsize=64)  # Most specs have their parent's rules.
def _unreachable(conditions: tuple[Condition, ...]) -> list[tuple[int, Sequence[int]]]:
    """Each rule that cannot match, with the earlier ones that hide it."""
    solver = Solver(conditions)
    misses = [Not(condition) for condition in conditions]
    first: dict[Condition, int] = {}
    hidden: list[tuple[int, Sequence[int]]] = []
    for index, condition in enumerate(conditions):
        # These two cases are found even after the solver has used up its steps.
        if (same := first.get(condition, first.get(_ALWAYS))) is not None:
            hidden.append((index, [same]))
        elif not solver.can_hold([condition]):
            hidden.append((index, []))
        elif not solver.can_hold([condition, *misses[:index]]):
            alone = (n for n in range(index) if not solver.can_hold([condition, misses[n]]))
            hider = next(alone, None)
            hidden.append((index, range(index) if hider is None else [hider]))
        else:
            first[condition] = index
    return hidden
