"""How Python spells a spec's tests."""

from ...spec.conditions import Condition, Key, Test
from ...spec.names import camel, upper
from ..conditions import Dialect
from ..text import WIDTH
from .literals import literal

# A row with {each} is written once for each value. The others take all their values at once.
_ROWS = {
    Key.TYPE: "{no}isinstance(p.type, {classes})",
    Key.POINTER_TO: "{no}p.points_to({spaces})",
    Key.BITS: "p.bits {is_one_of}",
    Key.BITS_ABOVE: "p.bits {above} {values}",
    Key.EMPTY: "{no}p.is_empty()",
    Key.HOLDS: "{no}p.holds({values})",
    Key.ATTRIBUTE: "{no}p.has_attribute({each})",
    Key.TYPE_NAME: "{no}rt.matches(p.type_name, {values})",
    Key.DECLARED_TYPE: "{no}rt.matches(p.declared_type, {values})",
    Key.QUALIFIER: "{each} {no}in p.qualifiers",
    Key.ACCESS: "p.access {is_one_of}",
    Key.IMAGE: "{no}p.is_image()",
    Key.ANNOTATION: "{each} {no}in p.annotations",
    Key.PASSED_TO: "{no}p.is_passed_to({values})",
    Key.NAME: "{no}rt.matches(p.parameter.name, {values})",
    Key.POSITION: "{no}p.is_at({values})",
    Key.SOURCE_SPACE: "p.parameter.source_space {is_one_of}",
    Key.DEAD: "{no}p.parameter.dead",
    Key.STATED: "{each} {no}in (k.function.stated or ())",
    Key.FUNCTION_ATTRIBUTE: "{each} {no}in k.function.attributes",
    Key.NAMED_METADATA: "{each} {no}in k.function.named_metadata",
    Key.MODULE_CALLS: "{each} {no}in k.function.module_calls",
    Key.LISTED_WITH: "tuple(k.function.listed_with) {equals} {sequence}",
    Key.LINKAGE: "k.function.linkage {is_one_of}",
    Key.ADDRESS_TAKEN: "{no}k.function.address_taken",
    Key.PROCESSOR: "k.family {is_one_of}",
    Key.USES_DYNAMIC_LOCAL: "{no}k.function.uses_dynamic_local",
}


def _spell(row: str, test: Test, negated: bool) -> list[str]:
    no, equals, above = ("not ", "!=", "<=") if negated else ("", "==", ">")
    values, sequence = ", ".join(map(literal, test.values)), literal(test.values)
    slots = {
        "no": no,
        "equals": equals,
        "above": above,
        "values": values,
        "sequence": sequence,
        "is_one_of": f"{no}in {sequence}" if test.values[1:] else f"{equals} {values}",
        "classes": " | ".join(f"rt.types.{camel(str(name))}" for name in test.values),
        "spaces": ", ".join(f"AddressSpace.{upper(str(name))}" for name in test.values),
    }
    each = test.values if "{each}" in row else (None,)
    return [row.format(each=literal(value), **slots) for value in each]


DIALECT = Dialect(
    language="Python",
    rows=_ROWS,
    spell=_spell,
    conjunction="and",
    disjunction="or",
    negation="not ",
    any_parameter=("any(\n", "\nfor p in k.parameters\n)"),
)


def condition(when: Condition, indent: int) -> str:
    lines = DIALECT.lines(when, WIDTH - indent - len("return "))
    body = "".join(f"{' ' * (indent + 4)}{line}\n" for line in lines)
    return f"(\n{body}{' ' * indent})" if lines[1:] else lines[0]
