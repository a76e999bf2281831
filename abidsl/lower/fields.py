"""A spec's fields, lane by lane, and where each gets its value."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from .. import runtime as rt
from ..runtime.model import formulas, types
from ..runtime.model.launch import FORMULAS
from ..spec import model
from ..spec.conditions import Condition


class Lane(NamedTuple):
    field: rt.Field
    doc: str = ""
    when: Condition | None = None


def target_facts(spec: model.Spec) -> dict[str, int]:
    """What a formula can ask about the target."""
    layout = rt.DataLayout(spec.data_layout)
    pointer = types.Pointer()
    return {"pointer_size": layout.size(pointer), "pointer_align": layout.align(pointer)}


def filling(spec: model.Spec, value: formulas.Term, lane: int) -> dict[str, Any]:
    """A spec's `value`, as the runtime's `source`, `lane`, `constant` and `formula`."""
    if isinstance(value, int):
        return {"source": rt.Source.CONSTANT, "lane": lane, "constant": value}
    if isinstance(value, str):
        return {"source": rt.Source(value), "lane": lane}
    known = target_facts(spec)

    def meaning(fact: str) -> formulas.Term:
        return f"{fact}_{'xyz'[lane]}" if fact in FORMULAS else known.get(fact, fact)

    formula = formulas.substituted(value, meaning)
    return {"source": rt.Source.COMPUTED, "lane": lane, "formula": formula}


def lanes(spec: model.Spec, fields: Iterable[model.Field]) -> tuple[Lane, ...]:
    """By offset. Only a field's first lane has its doc."""
    spaces = {space.name: space.number for space in spec.address_spaces}
    found = []
    for field in sorted(fields, key=lambda field: field.offset):
        for lane, name in enumerate(field.lane_names):
            value = rt.Field(
                name,
                field.offset + lane * field.lane_size,
                field.element_size,
                **filling(spec, field.value, lane),
                signed=field.type.startswith("i"),
                length=field.length,
                bits=tuple(rt.BitField(b.name, b.shift, b.width) for b in field.bits),
                is_float=field.is_float,
                runtime_only=field.runtime_only,
                points_to=spaces.get(field.points_to or ""),
            )
            found.append(Lane(value, "" if lane else field.doc, field.when))
    return tuple(sorted(found, key=lambda lane: lane.field.offset))


class Group(NamedTuple):
    """Implicit arguments that have no fixed offset, and that stay together."""

    entry: model.Companion | model.LeadingField | model.TrailingField
    fields: tuple[rt.Field, ...]


class Implicit:
    """Every argument of a target that its runtime fills."""

    def __init__(self, spec: model.Spec) -> None:
        def group(entry: Any, field: model.Field) -> Group:
            return Group(entry, tuple(lane.field for lane in lanes(spec, [field])))

        self.header = lanes(spec, spec.placement.header.fields)
        self.block = lanes(spec, spec.implicit_arguments.fields)
        self.companions = [
            group(c, model.Field(name=c.name, offset=0, type=c.type, lanes=c.lanes))
            for c in spec.companions
        ]
        self.leading = [group(field, field) for field in spec.leading_arguments]
        self.trailing = [group(field, field) for field in spec.trailing_arguments]
        self.groups = [*self.companions, *self.leading, *self.trailing]
        self.all = [*self.block]
        """Those of the appended block come first."""
        for entry, (first, *others) in self.groups:
            self.all += [Lane(first, entry.doc), *map(Lane, others)]
        self.all += self.header
        self.by_rule: dict[str, rt.Field] = {}
        """The parameters that rules make implicit. Their size is their slot's."""
        for rule in spec.arguments:
            if rule.then.kind == rt.Kind.IMPLICIT:
                name = unique(rule.then.name or rule.name, [lane.field.name for lane in self.all])
                filled = filling(spec, rule.then.value, rule.then.dimension)
                self.by_rule[rule.name] = rt.Field(name, 0, 0, **filled)
                self.all.append(Lane(self.by_rule[rule.name], rule.doc))


def unique(wanted: str, taken: Iterable[str]) -> str:
    """An identifier of letters, digits and single underscores that is not taken yet."""
    plain = "".join(letter if letter.isascii() and letter.isalnum() else " " for letter in wanted)
    name = first = "_".join(plain.split())
    taken, number = set(taken), 1
    while name in taken:
        number += 1
        name = f"{first}_{number}"
    return name
