"""How C spells a spec's tests, once they are in terms of the facts that a driver states."""

from collections.abc import Mapping
from functools import partial

from ...spec.conditions import Condition, Key, Test
from ..conditions import Dialect
from ..cpp.literals import string
from ..facts import KERNEL_FLAGS, PARAMETER_FLAGS
from .names import Names

# Each takes one value. {no} and {equals} turn it round when it is negated.
_ROWS = {
    Key.TYPE: "p->type_class {equals} {SHARED}CLASS_{VALUE}",
    Key.POINTER_TO: "{no}{own}points_to(p, {space})",
    Key.BITS: "p->bits {equals} {value}",
    Key.BITS_ABOVE: "p->bits {above} {value}",
    Key.EMPTY: "p->size {equals} 0",
    Key.HOLDS: "p->{value} {equals} {SHARED}YES",
    Key.NAME: "{no}{shared}matches(p->name, {text})",
    Key.POSITION: "i{from_end} {equals} {position}",
    Key.SOURCE_SPACE: "p->source_space {equals} {value}",
    Key.TYPE_NAME: "{no}{shared}matches(p->type_name, {text})",
    Key.DECLARED_TYPE: "{no}{shared}matches({own}declared_type(p), {text})",
    Key.ACCESS: "p->access {equals} {SHARED}ACCESS_{VALUE}",
    Key.IMAGE: "{no}{own}find_image(p->type_name, p->access)",
    Key.PROCESSOR: "{own}family_of(k->cpu) {equals} {family}",
    **dict.fromkeys(PARAMETER_FLAGS, "{no}p->{value}"),
    **dict.fromkeys(KERNEL_FLAGS, "{no}k->{value}"),
}


def _spell(names: Names, row: str, test: Test, negated: bool) -> list[str]:
    no, equals, above = ("!", "!=", "<=") if negated else ("", "==", ">")

    def spelled(value: str | int) -> str:
        is_from_end = isinstance(value, int) and value < 0
        return row.format(
            no=no,
            equals=equals,
            above=above,
            shared=names.shared(""),
            SHARED=names.shared_constant(""),
            own=names.own(""),
            value=value,
            VALUE=str(value).upper(),
            text=string(str(value)),
            space="{space}" in row and names.constant("address_space", str(value)),
            family="{family}" in row and names.constant("family", str(value)),
            from_end=f" + {-int(value)}" if is_from_end else "",
            position="k->parameter_count" if is_from_end else value,
        )

    return [spelled(value) for value in test.values or ("",)]


def dialect(names: Names, searches: Mapping[Condition, str]) -> Dialect[str]:
    return Dialect(
        language="C",
        rows=_ROWS,
        spell=partial(_spell, names),
        conjunction="&&",
        disjunction="||",
        negation="!",
        any_parameter=lambda when: f"{names.own(searches[when])}(k)",
    )


def broken(lines: list[str], column: int) -> str:
    """The lines, with each operator at the end of one and each bracket beside its text."""
    text, depths = "", [column]
    for line in (line.strip() for line in lines):
        operator, _, rest = line.partition(" ")
        if operator in ("&&", "||"):
            text += f" {operator}\n{' ' * depths[-1]}"
            line = rest
        text += line
        if line == "(":
            depths.append(depths[-1] + 1)
        elif line == ")":
            depths.pop()
    return text
