"""A spec's conditions as expressions."""

from collections.abc import Collection

from .. import runtime as rt
from ..spec.conditions import AllOf, AnyOf, AnyParameter, Condition, Key, Not, Test, tests_in
from . import building as b
from . import tree
from .fields import unique
from .signature import ADDRESS_SPACE, CLASSES, FLAGS, Signature
from .tree import Expression


def lowered(s: Signature, when: Condition | None, classes: Collection[str] = CLASSES) -> Expression:
    """The parameter is known to be of one of the `classes`. No condition always holds."""
    match when:
        case None:
            return b.TRUE
        case Not(operand):
            return b.negated(lowered(s, operand, classes))
        case AnyOf(operands):
            return b.any_of(*(lowered(s, operand, classes) for operand in operands))
        case AllOf(operands):
            for operand in operands:
                if isinstance(operand, Test) and operand.key is Key.TYPE:
                    classes = [name for name in classes if name in operand.values]
            return b.all_of(*(lowered(s, operand, classes) for operand in operands))
        case AnyParameter(operand):
            return b.call(_search(s, operand), s.k)
    return _test(s, when, classes)


def _test(s: Signature, test: Test, classes: Collection[str]) -> Expression:
    values, words = test.values, [str(value) for value in test.values]
    match test.key:
        case Key.TYPE:
            return s.is_of_class(*words)
        case Key.POINTER_TO:
            return b.any_of(*(s.points_to(tree.Enumerator(ADDRESS_SPACE, w)) for w in words))
        case Key.BITS | Key.SOURCE_SPACE:
            return b.is_any(s.fact(test.key.value), *values)
        case Key.BITS_ABOVE:
            return b.binary(s.fact("bits"), ">", values[0])
        case Key.EMPTY:
            return s.is_empty()
        case Key.HOLDS:
            return b.any_of(*(s.holds(word, classes) for word in words))
        case Key.NAME | Key.TYPE_NAME:
            return b.matches(s.fact(test.key.value), *words)
        case Key.DECLARED_TYPE:
            return b.matches(s.declared_type(), *words)
        case Key.ACCESS:
            return b.is_any(s.fact("access"), *map(rt.Access, words))
        case Key.IMAGE:
            return s.is_image()
        case Key.POSITION:
            return b.any_of(*(s.is_at(int(value)) for value in values))
        case Key.PROCESSOR:
            return b.is_any(s.family(), *words)
        case Key.LISTED_WITH:
            return s.flag(Test(test.key, (" ".join(words),)))
    assert test.key in FLAGS
    singles = [Test(test.key, (value,)) for value in values] or [test]
    return b.any_of(*map(s.flag, singles))


def _search(s: Signature, when: Condition) -> tree.Function:
    holds = lowered(s, when)
    if holds not in s.searches:
        first = next(tests_in(when))
        wanted = "_".join(["any", first.key, *map(str, first.values[:1])]).lower()
        name = unique(wanted, (function.words[0] for function in s.searches.values()))
        s.searches[holds] = b.function(
            name,
            (s.k,),
            b.for_each(s.p, s.i, s.parameters, b.when(holds, tree.Return(b.TRUE))),
            tree.Return(b.FALSE),
            returns=tree.Plain.BOOL,
        )
    return s.searches[holds]
