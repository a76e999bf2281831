"""Changes to conditions, rules, processors and limits. They break, unless shown otherwise."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from ...emit.docs import conditions as prose
from ...runtime import matches
from ...spec.checks.logic import Solver
from ...spec.conditions import AllOf, Condition, Not
from ...spec.model import Limit, Processors, Rule, Ruling, Slot, SlotRule
from .changes import Change, Code, quote, was

MAX_RULES = 64
MAX_ENTRIES = 256
"""Processor names, or limits. Each old one is tried with each new one, as rules are."""
_TOO_MANY = "the lists differ, and are too long to compare"

_ALWAYS = AllOf(())

_Rules = Sequence[Rule] | Sequence[SlotRule]


def compare_conditions(
    old: Condition | None, new: Condition | None, place: str
) -> Iterator[Change]:
    if old == new:
        return
    a, b, solver = old or _ALWAYS, new or _ALWAYS, Solver([old, new])
    if solver.can_hold([a, Not(b)]) or solver.can_hold([b, Not(a)]):
        message = was(*(f"({prose.condition(when, quote)})" for when in (old, new)))
        yield Change(Code.CONDITION_CHANGED, place, message)


def compare_arguments(old: Sequence[Rule], new: Sequence[Rule], place: str) -> Iterator[Change]:
    otherwise = Rule(name="", then=Ruling(refuse="no rule matches it"))
    return _compare([*old, otherwise], [*new, otherwise], place)


def compare_slots(old: Sequence[SlotRule], new: Sequence[SlotRule], place: str) -> Iterator[Change]:
    otherwise = SlotRule(name="", then=Slot())
    return _compare([*old, otherwise], [*new, otherwise], place)


def _compare(old: _Rules, new: _Rules, place: str) -> Iterator[Change]:
    if old == new:
        return
    if max(len(old), len(new)) - 1 > MAX_RULES:
        yield Change(Code.RULE_CHANGED, place, _TOO_MANY)
        return
    solver = Solver(rule.when for rule in (*old, *new))
    changes = [
        _outcome(old[i], new[j], place)
        for i, j in product(range(len(old)), range(len(new)))
        if old[i].then != new[j].then and not (old[i].then.refuse and new[j].then.refuse)
        if solver.can_hold(_both_decide(old[: i + 1], new[: j + 1]))
    ]
    if not changes and set(old) != set(new):
        message = "the rules are written otherwise, but give the same answers"
        changes.append(Change(Code.RESTATED, place, message))
    yield from changes


def _both_decide(old: _Rules, new: _Rules) -> list[Condition]:
    """That the last rule of each list matches, and no other does."""
    wins = [rules[-1].when or _ALWAYS for rules in (old, new)]
    passed = dict.fromkeys(rule.when or _ALWAYS for rules in (old, new) for rule in rules[:-1])
    if any(condition in passed for condition in wins):
        return [Not(_ALWAYS)]  # As the search would find, at the cost of its steps.
    return [*wins, *map(Not, passed)]


def _outcome(old: Rule | SlotRule, new: Rule | SlotRule, place: str) -> Change:
    code = Code.NOW_REFUSED if new.then.refuse else Code.RULE_CHANGED
    message = f"what was {_decision(old)} may now be {_decision(new)}"
    return Change(
        Code.NOW_ACCEPTED if old.then.refuse else code,
        ".".join(filter(None, [place, new.name or old.name])),
        message,
    )


def _decision(rule: Rule | SlotRule) -> str:
    then, by = rule.then, f"by {quote(rule.name)}" if rule.name else "by default"
    if then.refuse:
        return f"refused {by}"
    if isinstance(then, Ruling):
        return f"classified {by} ({prose.verdict(then, str)})"
    return f"placed {by} ({prose.slot(then, quote)})"


def compare_processors(old: Processors, new: Processors, place: str) -> Iterator[Change]:
    if old.default != new.default:
        moves = old.default and _family(old, old.default) != _family(new, new.default or "")
        code = Code.PROCESSOR_MOVED if moves else Code.DESCRIPTION_CHANGED
        yield Change(code, f"{place}.default", was(old.default, new.default))
    if old.in_triple != new.in_triple:
        extended = old.in_triple == new.in_triple[: len(old.in_triple)]
        code = Code.ENTRY_ADDED if extended else Code.PROCESSOR_MOVED
        yield Change(code, f"{place}.in_triple", "a triple may name another processor")
    before, after = _ranks(old), _ranks(new)
    if list(before) == list(after):
        return
    place += ".families"
    if max(len(before), len(after)) > MAX_ENTRIES:
        yield Change(Code.PROCESSOR_MOVED, place, _TOO_MANY)
        return
    for listed in before:
        name, family = listed
        if _stem(name) == name:
            stays = _family(old, name) == _family(new, name)
        else:
            stays = listed in after and not any(
                rival[1] != family and _may_overlap(rival[0], name)
                for rival, rank in after.items()
                if rank < after[listed] and before.get(rival, len(before)) > before[listed]
            )
        if not stays:
            yield Change(Code.PROCESSOR_MOVED, f"{place}.{family}", f"it may no longer have {name}")
    for name, family in after:
        if (name, family) not in before:
            yield Change(Code.ENTRY_ADDED, f"{place}.{family}", f"{name} is new")


def _ranks(processors: Processors) -> dict[tuple[str, str], int]:
    listed = ((name, family.name) for family in processors.families for name in family.names)
    return {entry: rank for rank, entry in enumerate(listed)}


def _family(processors: Processors, cpu: str) -> str | None:
    return next((f.name for f in processors.families if matches(cpu, *f.names)), None)


def _stem(pattern: str) -> str:
    return re.split(r"[*?]", pattern)[0]


def _may_overlap(first: str, second: str) -> bool:
    if _stem(first) == first:
        return matches(first, second)
    return _stem(first).startswith(_stem(second)) or _stem(second).startswith(_stem(first))


def compare_limits(old: Sequence[Limit], new: Sequence[Limit], place: str) -> Iterator[Change]:
    if max(len(old), len(new)) > MAX_ENTRIES:
        yield Change(Code.LIMIT_TIGHTENED, place, _TOO_MANY)
        return
    for limit in new:
        if not _is_implied(limit, old):
            message = f"some kernels with more than {limit.size} bytes are no longer accepted"
            yield Change(Code.LIMIT_TIGHTENED, f"{place}.{limit.name}", message)
    for limit in old:
        if not _is_implied(limit, new):
            message = f"some kernels with more than {limit.size} bytes are now accepted"
            yield Change(Code.LIMIT_LOOSENED, f"{place}.{limit.name}", message)


def _is_implied(limit: Limit, others: Sequence[Limit]) -> bool:
    return any(
        other.size <= limit.size
        and other.processor in (None, limit.processor)
        and other.feature in (None, limit.feature)
        and (other.feature is None or (other.below or 0) >= (limit.below or 0))
        for other in others
    )
