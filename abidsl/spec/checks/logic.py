"""Whether conditions can hold together. A no is a proof; a yes is the lack of one."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from ...runtime.placement.patterns import matches
from ..conditions import AllOf, AnyParameter, Condition, Key, Not, Test, tests_in

MAX_STEPS = 200_000

_TYPES = ("integer", "float", "pointer", "vector", "array", "struct", "opaque")
# The only types for which these tests can hold.
_NEEDS = {
    Key.POINTER_TO: ("pointer",),
    Key.BITS: ("integer", "float"),
    Key.BITS_ABOVE: ("integer", "float"),
    Key.EMPTY: ("vector", "array", "struct"),
}
_NAMES = (Key.TYPE_NAME, Key.DECLARED_TYPE, Key.NAME)
_ONE_VALUE = (
    *(Key.TYPE, Key.POINTER_TO, Key.SOURCE_SPACE, Key.BITS, Key.ACCESS),
    *(Key.LINKAGE, Key.PROCESSOR),
)

_Facts = Mapping[Hashable, object]


class _Open(NamedTuple):
    """The answer depends on a fact that is not fixed yet."""

    fact: Hashable


class Solver:
    """Searches for a kernel and a parameter that satisfy some conditions, within MAX_STEPS in all.

    A key with one value per parameter is a fact that ranges over the values that are mentioned
    and None, for any other. Every other test is a free yes or no.
    """

    def __init__(self, conditions: Iterable[Condition | None]) -> None:
        self._steps = MAX_STEPS
        self._choices: dict[Hashable, dict[object, None]] = {
            key: {None: None} for key in (*_ONE_VALUE, *_NAMES)
        }
        self._choices[Key.TYPE] = dict.fromkeys(_TYPES)
        self._choices[Key.BITS] = {1: None}
        for test in (test for condition in conditions for test in tests_in(condition)):
            for value in test.values:
                if test.key in (Key.BITS, Key.BITS_ABOVE) and isinstance(value, int):
                    self._choices[Key.BITS] |= {max(value, 1): None, value + 1: None}
                elif test.key in self._choices and not _has_wildcard(str(value)):
                    self._choices[test.key][value] = None

    def can_hold(self, conditions: Sequence[Condition]) -> bool:
        pending: list[tuple[int, _Facts]] = [(0, {})]
        while pending:
            start, facts = pending.pop()
            if self._steps < 0:
                return True
            for index in range(start, len(conditions)):
                answer = self._answer(conditions[index], facts)
                if isinstance(answer, _Open):
                    choices = self._choices.get(answer.fact) or (False, True)
                    self._steps -= len(choices) * (1 + len(facts) // 16)
                    pending += [(index, {**facts, answer.fact: c}) for c in reversed(choices)]
                if answer is not True:
                    break
            else:
                return True
        return False

    def _answer(self, condition: Condition, facts: _Facts) -> bool | _Open:
        self._steps -= 1
        if isinstance(condition, Test):
            return self._test(condition, facts)
        if isinstance(condition, AnyParameter):
            return _free(condition, facts)
        if isinstance(condition, Not):
            answer = self._answer(condition.operand, facts)
            return answer if isinstance(answer, _Open) else not answer
        answers = (self._answer(operand, facts) for operand in condition.operands)
        return _join(answers, decisive=not isinstance(condition, AllOf))

    def _test(self, test: Test, facts: _Facts) -> bool | _Open:
        self._steps -= len(test.values)
        key = Key.BITS if test.key is Key.BITS_ABOVE else test.key
        if key in _NEEDS and Key.TYPE not in facts:
            return _Open(Key.TYPE)
        if key in _NEEDS and facts[Key.TYPE] not in _NEEDS[key]:
            return False
        if key in self._choices and key not in facts:
            return _Open(key)
        value = facts.get(key)
        if test.key is Key.BITS_ABOVE:
            return isinstance(value, int) and value > int(test.values[0])
        if key in _ONE_VALUE:
            return value in test.values
        if key is Key.LISTED_WITH or not test.values:
            return _free(test, facts)
        words = [str(word) for word in test.values]
        if key in _NAMES:
            if isinstance(value, str) or "*" in words:
                return matches(str(value), *words)
            words = [word for word in words if _has_wildcard(word)]
        return _join((_free((key, word), facts) for word in words), decisive=True)


def _has_wildcard(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern


def _free(fact: Hashable, facts: _Facts) -> bool | _Open:
    return bool(facts[fact]) if fact in facts else _Open(fact)


def _join(answers: Iterable[bool | _Open], decisive: bool) -> bool | _Open:
    result: bool | _Open = not decisive
    for answer in answers:
        if answer is decisive:
            return decisive
        if isinstance(result, bool):
            result = answer
    return result
