"""How Rust spells a spec's tests, once they are in terms of the facts that a driver states."""

from collections.abc import Mapping
from functools import partial

from ...spec.conditions import Condition, Key, Test
from ...spec.names import camel
from ..conditions import Dialect
from ..facts import KERNEL_FLAGS, PARAMETER_FLAGS
from .literals import string
from .names import Names

# A row with `matches!` takes all its values at once. The others are written once for each.
_ROWS = {
    Key.TYPE: "{no}matches!(p.type_class, {classes})",
    Key.POINTER_TO: "{no}p.points_to(AddressSpace::{space})",
    Key.BITS: "{no}matches!(p.bits, {numbers})",
    Key.BITS_ABOVE: "p.bits {above} {value}",
    Key.EMPTY: "p.size {equals} 0",
    Key.HOLDS: "{no}matches!(p.{value}, Some(true))",
    Key.NAME: "{no}fits(p.name, {text})",
    Key.POSITION: "i{from_end} {equals} {position}",
    Key.SOURCE_SPACE: "{no}matches!(p.source_space, {numbers})",
    Key.TYPE_NAME: "{no}fits(p.type_name, {text})",
    Key.DECLARED_TYPE: "{no}fits(p.declared_type(), {text})",
    Key.ACCESS: "{no}matches!(p.access, Some({accesses}))",
    Key.IMAGE: "image(p.type_name, p.access).is_{some}()",
    Key.PROCESSOR: "{no}matches!(Family::of(k.cpu), Some({families}))",
    **dict.fromkeys(PARAMETER_FLAGS, "{no}p.{value}"),
    **dict.fromkeys(KERNEL_FLAGS, "{no}k.{value}"),
}
_VALUED = ("attr_align", "attr_alignstack")


def _spell(names: Names, row: str, test: Test, negated: bool) -> list[str]:
    no, equals, above, some = ("!", "!=", "<=", "none") if negated else ("", "==", ">", "some")
    words = [str(value) for value in test.values]

    def spelled(value: str | int) -> str:
        is_from_end = isinstance(value, int) and value < 0
        if test.key is Key.ATTRIBUTE and value in _VALUED:
            return f"p.{value} {'==' if negated else '!='} 0"
        return row.format(
            no=no,
            equals=equals,
            above=above,
            some=some,
            value=value,
            text=string(str(value)),
            numbers=" | ".join(words),
            classes=" | ".join(f"Class::{camel(word)}" for word in words),
            accesses=" | ".join(f"Access::{camel(word)}" for word in words),
            families="{families}" in row
            and " | ".join(f"Family::{names.variant('family', word)}" for word in words),
            space="{space}" in row and names.variant("space", str(value)),
            from_end=f" + {-int(value)}" if is_from_end else "",
            position="k.parameters.len()" if is_from_end else value,
        )

    return [spelled(value) for value in test.values[: 1 if "matches!" in row else None] or ("",)]


def dialect(names: Names, searches: Mapping[Condition, str]) -> Dialect[str]:
    return Dialect(
        language="Rust",
        rows=_ROWS,
        spell=partial(_spell, names),
        conjunction="&&",
        disjunction="||",
        negation="!",
        any_parameter=lambda when: f"{searches[when]}(k)",
    )
