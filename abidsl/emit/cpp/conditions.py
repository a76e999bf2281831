"""How C++ spells a spec's tests."""

from ...spec.conditions import Condition, Key, Test
from ..conditions import Dialect
from ..text import WIDTH
from .literals import literal
from .names import enumerator

# Each takes one value. {no} and {equals} turn it round when it is negated.
_ROWS = {
    Key.TYPE: "p.type.kind {equals} TypeKind::{name}",
    Key.POINTER_TO: "{no}p.points_to(AddressSpace::{name})",
    Key.BITS: "p.bits() {equals} {value}",
    Key.BITS_ABOVE: "p.bits() {above} {value}",
    Key.EMPTY: "{no}p.is_empty()",
    Key.HOLDS: "{no}p.holds({value})",
    Key.ATTRIBUTE: "{no}p.has_attribute({value})",
    Key.TYPE_NAME: "{no}matches(p.type_name, {value})",
    Key.DECLARED_TYPE: "{no}matches(p.declared_type, {value})",
    Key.QUALIFIER: "{no}p.has_qualifier({value})",
    Key.ACCESS: "p.access {equals} Access::{name}",
    Key.IMAGE: "{no}p.is_image()",
    Key.ANNOTATION: "{no}p.parameter.annotations.contains({value})",
    Key.PASSED_TO: "{no}p.is_passed_to({value})",
    Key.NAME: "{no}matches(p.parameter.name, {value})",
    Key.POSITION: "{no}p.is_at({value})",
    Key.SOURCE_SPACE: "p.parameter.source_space {equals} {value}",
    Key.DEAD: "{no}p.parameter.dead",
    Key.STATED: '{no}k.function.stated.value_or("").contains({value})',
    Key.FUNCTION_ATTRIBUTE: "{no}k.function.attributes.contains({value})",
    Key.NAMED_METADATA: "{no}k.function.named_metadata.contains({value})",
    Key.MODULE_CALLS: "{no}k.function.module_calls.contains({value})",
    Key.LISTED_WITH: "k.function.listed_with.text() {equals} {value}",
    Key.LINKAGE: "k.function.linkage {equals} {value}",
    Key.ADDRESS_TAKEN: "{no}k.function.address_taken",
    Key.PROCESSOR: "k.family {equals} {value}",
    Key.USES_DYNAMIC_LOCAL: "{no}k.function.uses_dynamic_local",
}


def _spell(row: str, test: Test, negated: bool) -> list[str]:
    no, equals, above = ("!", "!=", "<=") if negated else ("", "==", ">")
    values = (" ".join(map(str, test.values)),) if test.key is Key.LISTED_WITH else test.values
    return [
        row.format(
            no=no, equals=equals, above=above, value=literal(value), name=enumerator(str(value))
        )
        for value in values or ("",)
    ]


DIALECT = Dialect(
    language="C++",
    rows=_ROWS,
    spell=_spell,
    conjunction="&&",
    disjunction="||",
    negation="!",
    any_parameter=("k.any_parameter([&]([[maybe_unused]] const Passed &p) {\nreturn ", ";\n})"),
)


def condition(when: Condition, indent: int) -> str:
    return ("\n" + " " * indent).join(DIALECT.lines(when, WIDTH - indent - len(") {")))
