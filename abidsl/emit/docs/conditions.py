"""A spec's conditions and verdicts in English, for the reference pages and for `diff`."""

from collections.abc import Callable, Iterable, Iterator

from ...runtime.model.formulas import Term
from ...spec.conditions import AllOf, AnyParameter, Condition, Key, Not, Test
from ...spec.model import Ruling, Slot

Quote = Callable[[object], str]
"""Sets a word from the spec apart from the sentence around it."""

# How each test reads when it holds, and when it does not.
_ROWS = {
    Key.TYPE: ("its type is {}", "its type is not {}"),
    Key.POINTER_TO: ("it points to {}", "it does not point to {}"),
    Key.BITS: ("it has {} bits", "it does not have {} bits"),
    Key.BITS_ABOVE: ("it has more than {} bits", "it has at most {} bits"),
    Key.EMPTY: ("it has no bytes", "it has bytes"),
    Key.HOLDS: ("it holds a {}", "it holds no {}"),
    Key.ATTRIBUTE: ("it has {}", "it has no {}"),
    Key.TYPE_NAME: ("its type name is {}", "its type name is not {}"),
    Key.DECLARED_TYPE: ("it is declared as {}", "it is not declared as {}"),
    Key.QUALIFIER: ("it is qualified {}", "it is not qualified {}"),
    Key.ACCESS: ("its access is {}", "its access is not {}"),
    Key.IMAGE: ("it is one of the target's images", "it is none of the target's images"),
    Key.ANNOTATION: ("it is annotated {}", "it is not annotated {}"),
    Key.PASSED_TO: ("it is passed to {}", "it is not passed to {}"),
    Key.NAME: ("it is named {}", "it is not named {}"),
    Key.POSITION: ("it is parameter {}", "it is not parameter {}"),
    Key.SOURCE_SPACE: ("its source address space is {}", "its source address space is not {}"),
    Key.DEAD: ("it is dead", "it is not dead"),
    Key.STATED: ("the caller states {}", "the caller does not state {}"),
    Key.FUNCTION_ATTRIBUTE: ("the kernel has {}", "the kernel has no {}"),
    Key.NAMED_METADATA: ("the module has {} metadata", "the module has no {} metadata"),
    Key.MODULE_CALLS: ("the module calls {}", "the module does not call {}"),
    Key.LISTED_WITH: ("the kernel is listed with {}", "the kernel is not listed with {}"),
    Key.LINKAGE: ("the kernel's linkage is {}", "the kernel's linkage is not {}"),
    Key.ADDRESS_TAKEN: ("the kernel's address is taken", "the kernel's address is not taken"),
    Key.PROCESSOR: ("the processor is in {}", "the processor is not in {}"),
    Key.USES_DYNAMIC_LOCAL: (
        "the kernel uses an unsized local variable",
        "the kernel uses no unsized local variable",
    ),
}
_SIZES: dict[Term, str] = {
    "alloc": "the alloc size",
    "store": "the store size",
}
_ALIGNMENTS: dict[Term, str] = {
    "attribute": "aligned by its `align`, if any",
    "larger": "aligned to the larger of its type's and its `align`",
}


def series(words: Iterable[str], last: str = "and") -> str:
    *most, final = list(words) or [""]
    return f"{', '.join(most)} {last} {final}" if most else final


def condition(when: Condition | None, quote: Quote) -> str:
    return _clause(when, quote, negated=False)[0] if when else "always"


def _clause(when: Condition, quote: Quote, negated: bool) -> tuple[str, str]:
    """The text, and the word that joins its outermost terms. Only the tests are negated."""
    if isinstance(when, Not):
        return _clause(when.operand, quote, not negated)
    if isinstance(when, Test):
        return _test(when, quote, negated), ""
    if isinstance(when, AnyParameter):
        some = f"for some parameter ({condition(when.operand, quote)})"
        return f"never, {some}" if negated else some, ""
    clauses = [_clause(operand, quote, negated) for operand in when.operands]
    if len(clauses) == 1:
        return clauses[0]
    word = "and" if isinstance(when, AllOf) != negated else "or"
    terms = (text if inner in ("", word) else f"({text})" for text, inner in clauses)
    return f" {word} ".join(terms), word


def _test(test: Test, quote: Quote, negated: bool) -> str:
    words = (str(value) if isinstance(value, int) else quote(value) for value in test.values)
    if test.key is Key.POSITION:
        words = (f"{-int(n)} from the end" if int(n) < 0 else str(n) for n in test.values)
    holds, fails = _ROWS[test.key]
    sentence = fails if negated else holds
    return sentence.format(series(words, "and" if test.key is Key.LISTED_WITH else "or"))


def verdict(then: Ruling, quote: Quote) -> str:
    """It must not be a refusal."""
    words = [quote(word) for word in (then.kind, then.access) if word]
    if then.pointee_align:
        words.append(f"its block aligned to {then.pointee_align}")
    if then.name:
        words.append(f"named {quote(then.name)}")
    if then.kind == "implicit":
        words.append(f"its value {quote(str(then.value))}")
    elif then.value == "block_size":
        words.append("its slot holding the block's size")
    if then.dimension:
        words.append(f"in dimension {then.dimension}")
    return ", ".join(words)


def slot(then: Slot, quote: Quote) -> str:
    """It must not be a refusal."""
    return "; ".join(_slot_facts(then, quote)) or "the type's own size and alignment"


def _slot_facts(then: Slot, quote: Quote) -> Iterator[str]:
    def size(measure: Term) -> str:
        if isinstance(measure, int):
            return f"{measure} bytes"
        return _SIZES.get(measure) or f"{quote(str(measure))} bytes"

    if then.bound:
        yield "no slot: the driver binds it"
    if then.dropped:
        yield "no slot: the compiler drops it"
    if then.as_pointer_to:
        yield f"as a pointer to {quote(then.as_pointer_to)}"
    if then.widen:
        yield "widened to a legal integer"
    if then.size != Slot.size:
        yield f"takes {size(then.size)}"
    if then.align != Slot.align:
        amount = then.align if isinstance(then.align, int) else quote(str(then.align))
        yield _ALIGNMENTS.get(then.align, f"aligned to {amount}")
    if then.read_align != Slot.read_align:
        yield f"refused unless it lies at a multiple of {then.read_align}"
    if then.api_size is not None:
        yield f"the API takes {size(then.api_size)}"
    if then.extension:
        yield f"{then.extension}-extended"
