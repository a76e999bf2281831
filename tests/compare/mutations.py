"""Every way to get one stated fact of a spec wrong, on the frozen model."""

from dataclasses import MISSING, fields, is_dataclass, replace

from abidsl.runtime.model.formulas import CHOICES, Formula
from abidsl.spec.conditions import AllOf, AnyOf, AnyParameter, Not
from abidsl.spec.conditions import Test as Leaf
from abidsl.spec.model import Entry, Field

SECTIONS = ("placement", "implicit_arguments", "local_memory")
NO_LAYOUT = {
    "name",
    "refuse",  # The wording. Its rule is deleted, and its condition changed.
    "value",  # What a launcher writes there.
    "route",  # How a kernel reaches the block.
    "since_llvm",  # When to warn.
    # No metadata states these. tests/specs/test_launches.py finds them in the compilers' code.
    *("read_align", "buffer_align", "reserved"),
}
POWERS_OF_TWO = {"align", "min_align", "size_multiple", "raise_align_up_to"}
WORDS = {
    "align": ["natural", "attribute", "larger"],
    "type": ["u16", "u32", "u64"],
    "allocator": ["least_padding", "unknown"],
    "as_pointer_to": ["tensor"],
    "address_space": ["generic"],
    "processor": ["volta_to_ada"],
}


def mutants(spec, sections=SECTIONS):
    """Pairs of a description and a spec."""
    for section in sections:
        for change, value in _changes(getattr(spec, section), section):
            yield f"{section}{change}", replace(spec, **{section: value})


def _changes(value, key):
    if isinstance(value, Leaf | Not | AllOf | AnyOf | AnyParameter):
        yield ": negated", Not(value)
        yield from ((f": without {what}", other) for what, other in _conditions(value))
    elif isinstance(value, Formula):
        yield from ((f": {other}", other) for other in _formulas(value))
    elif is_dataclass(value):
        yield from _members(value)
    elif isinstance(value, tuple):
        for index, item in enumerate(value):
            name, before, after = getattr(item, "name", item), value[:index], value[index + 1 :]
            yield f".{name}: deleted", before + after
            for change, other in _changes(item, key) if isinstance(item, Entry) else ():
                yield f".{name}{change}", (*before, other, *after)
    elif isinstance(value, bool):
        yield f": {not value}", not value
    elif isinstance(value, int):
        others = (value // 2, value * 2) if key in POWERS_OF_TWO else (value - 1, value + 1)
        # A total is rounded up to 4, so a step of 1 in the block's size may not show.
        others = (value - 4, value + 4) if key == "size" and value <= 256 else others
        yield from ((f": {other}", other) for other in others if other > 0)
    else:
        yield from ((f": {word}", word) for word in WORDS.get(key, ["other"]) if word != value)


def _formulas(term):
    """With a number halved or doubled, without an operand, or as one side of its choice."""
    if isinstance(term, int):
        yield from (term // 2, term * 2) if term else ()
    elif isinstance(term, Formula) and term.operator in CHOICES:
        yield from term.operands[2:]
    elif isinstance(term, Formula):
        for index, operand in enumerate(term.operands):
            before, after = term.operands[:index], term.operands[index + 1 :]
            others = before + after or term.operands
            yield replace(term, operands=others) if others[1:] else others[0]
            for other in _formulas(operand):
                yield replace(term, operands=(*before, other, *after))


def _members(entry):
    if isinstance(entry, Field):
        yield ": renamed", replace(entry, name="other")
    for member in fields(entry):
        value = getattr(entry, member.name)
        if not member.compare or member.name in NO_LAYOUT or value == member.default:
            continue
        # A field without a type holds a record.
        if member.default is not MISSING and member.name != "type":
            yield f".{member.name}: deleted", replace(entry, **{member.name: member.default})
        for change, other in _changes(value, member.name):
            yield f".{member.name}{change}", replace(entry, **{member.name: other})


def _conditions(condition):
    """The condition without one of its tests, or without one value of a test."""
    if isinstance(condition, Leaf):
        for value in condition.values if len(condition.values) > 1 else ():
            rest = tuple(other for other in condition.values if other != value)
            yield f"{condition.key} {value}", replace(condition, values=rest)
    elif isinstance(condition, Not | AnyParameter):
        for what, other in _conditions(condition.operand):
            yield what, replace(condition, operand=other)
    else:
        for index, operand in enumerate(condition.operands):
            before, after = condition.operands[:index], condition.operands[index + 1 :]
            yield _text(operand), replace(condition, operands=before + after)
            for what, other in _conditions(operand):
                yield what, replace(condition, operands=(*before, other, *after))


def _text(condition):
    if isinstance(condition, Leaf):
        return " ".join([condition.key, "/".join(map(str, condition.values))]).strip()
    if isinstance(condition, Not | AnyParameter):
        return f"{'not' if isinstance(condition, Not) else 'some'} {_text(condition.operand)}"
    return f"({', '.join(map(_text, condition.operands))})"
