"""A formula as a function of the facts that it reads, for code that has its own kind of launch."""

from ..runtime.model.formulas import Formula, facts_in
from . import building as b
from . import tree
from .arithmetic import Amount, Arithmetic
from .tree import U64, Failure, Passing, Variable


def facts_of(formula: Formula) -> list[str]:
    """In the order of its function's parameters."""
    return sorted(set(facts_in(formula)))


def function_of(name: str, formula: Formula, failure: Failure) -> tree.Function:
    """One that fails with a flag gives its value as a result, which comes first."""
    facts = {fact: Variable(U64, fact) for fact in facts_of(formula)}
    amount = Arithmetic().lowered(formula, lambda fact: Amount(facts[fact]))
    about = {"failure": failure, "doc": str(formula), "has_formulas": True}
    if failure is Failure.FLAG:
        result = Variable(U64, "value", Passing.RESULT)
        body = amount.before, b.let(result, amount.value), tree.Return()
        return b.function(name, (result, *facts.values()), body, **about)
    body_with_value = amount.before, tree.Return(amount.value)
    return b.function(name, facts.values(), body_with_value, returns=U64, **about)
