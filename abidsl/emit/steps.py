"""A target's rules as plain statements about the facts that a driver states."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import groupby
from typing import NamedTuple

from .. import runtime as rt
from ..runtime.model import types
from ..runtime.model.data_layout import power_of_two_ceiling, round_up
from ..runtime.placement import classification, offsets
from ..spec.conditions import AllOf, AnyOf, Condition, Key, Not, Test
from .facts import Facts, Form, of_class
from .rows import Row
from .scope import Scope, identifier
from .tables import Tables

REASONS = {
    "shape": "its class, size or alignment is missing or impossible",
    "bits": "an integer or a float needs its `bits`, and other types have none",
    "cpu": "the kernel's `cpu` is missing or unknown",
    "position": "the kernel has no such parameter",
    "room": "there is too little room for the arguments",
    "no_legal_integer": classification.NO_LEGAL_INTEGER,
    "companion_size": classification.COMPANION_SIZE,
    "not_a_number": classification.NOT_A_NUMBER,
    "read_elsewhere": offsets.READ_ELSEWHERE,
}
_INTEGER = AllOf((of_class("integer"), Not(Test(Key.BITS_ABOVE, (64,)))))
_FLOAT = AllOf((of_class("float"), Test(Key.BITS, (32, 64))))


class Stated(NamedTuple):
    """A member of the parameter `p`, or of `wide`, which is `p` with its integer widened."""

    owner: str
    name: str


class Implicit(NamedTuple):
    """An enumerator of the implicit arguments."""

    name: str


class Call(NamedTuple):
    function: str
    """`max`, `min`, `power_of_two`, or `either`, which is the first operand unless that is 0."""
    operands: tuple["Value", ...]


Value = int | str | Enum | Stated | Implicit | Call


@dataclass(frozen=True)
class Step:
    """One branch of a chain, of which the first that holds is taken."""

    doc: str
    when: Condition | None
    refuse: str | None
    sets: dict[str, Value]
    """Members of the argument."""
    widens: bool = False


class Width(NamedTuple):
    """An integer that others can be widened to."""

    bits: int
    size: int
    store_size: int
    align: int


class Companion(NamedTuple):
    when: Condition | None
    type_name: str
    fields: tuple[rt.Field, ...]


class Trailing(NamedTuple):
    doc: str
    when: Condition | None
    is_repeated: bool
    fields: tuple[rt.Field, ...]
    align: int
    size: int


class Limit(NamedTuple):
    """One branch of a chain. It holds for a `family`, and for a `version` that is `below` this."""

    doc: str
    size: int
    reason: str
    family: str | None
    version: str | None
    below: int


class Steps:
    def __init__(self, tables: Tables) -> None:
        spec, self._layout = tables.spec, tables.data_layout
        self.facts = facts = Facts(spec)
        self.functions: set[str] = set()
        """Those that the steps call."""

        companions = [
            Row(field, "" if field.lane else row.doc)
            for row in (*tables.companions, *tables.trailing)
            for field in row.value.fields
        ]
        self.implicit = [*tables.implicit, *companions, *tables.header]
        """Every argument that the runtime fills. Those of the appended block come first."""
        self._implicit_names = Scope(lambda name: False, [row.value.name for row in self.implicit])
        self.numbers: dict[str, Condition] = {}
        """What each parameter that a rule makes implicit must not be."""

        self.kinds = [self._kind(row) for row in tables.verdicts]
        self.slots = [self._slot(row) for row in tables.slots if row.value.rule]
        self.rules_need_cpu = Key.PROCESSOR in facts.keys
        self.widens = any(step.widens for step in self.slots)
        self.is_fixed = spec.placement.offsets in ("fixed", "stated")
        self.checks_reads = self.is_fixed and any("read_align" in s.sets for s in self.slots)

        self.fills = self.is_fixed and any(row.value.source != "supplied" for row in self.implicit)
        """Whether a launch gives any argument its value."""

        self.companions = [
            Companion(self._lowered(row.when), row.value.type_name, row.value.fields)
            for row in tables.companions
        ]
        self.trailing = [*map(self._trailing, tables.trailing)]
        block = spec.implicit_arguments
        self.extended: dict[rt.Extension, list[str]] = {}
        """The implicit arguments that the runtime's API describes as it does a value."""
        owners = [(row.value.extension, row.value.fields) for row in tables.companions]
        for extension, fields in [(block.extension, [r.value for r in tables.implicit]), *owners]:
            if extension and fields:
                names = self.extended.setdefault(rt.Extension(extension), [])
                names += (field.name for field in fields)
        self.has_block = bool(block.size or block.size_attribute)
        self.block_when = self._lowered(block.when) if self.has_block else None
        self.listed = [
            (facts.lowered(when), [row.value.name for row in rows])
            for when, rows in groupby(tables.implicit, lambda row: row.when)
            if when
        ]
        """The fields of the block that have a condition. Neighbours share theirs."""

        self.origins = [
            origin for origin in spec.placement.origins if origin.base and self.is_fixed
        ]
        self.places_by_family = bool(self.origins) or any(x.value.family for x in tables.limits)
        if Key.PROCESSOR in facts.keys or self.places_by_family:
            example = f"Such as `{spec.processors.default}`." if spec.processors.default else ""
            facts.read_of_kernel("cpu", Form.TEXT, example)
        self.limits = [*self._limits(tables)]
        if block.size_attribute:
            facts.read_of_kernel("implicit_size", Form.OPTIONAL, f"`{block.size_attribute}`.")

    def _lowered(self, when: Condition | None) -> Condition | None:
        return when and self.facts.lowered(when)

    def _trailing(self, row: Row[rt.Companion]) -> Trailing:
        fields, align = row.value.fields, row.value.align
        when, size = self._lowered(row.when), round_up(fields[-1].end, align)
        return Trailing(row.doc, when, row.value.is_repeated, fields, align, size)

    def _read(self, name: str, owner: str = "p") -> Stated:
        return Stated(owner, self.facts.read(name))

    def _kind(self, row: Row[rt.Verdict]) -> Step:
        verdict = row.value
        sets: dict[str, Value] = {"rule": verdict.rule, "kind": verdict.kind}
        if verdict.kind in (rt.Kind.IMAGE, rt.Kind.PIPE):
            sets["access"] = verdict.access or self._read("access")
        elif verdict.kind is rt.Kind.LOCAL_BUFFER:
            attribute = self._read("attr_align")
            sets["pointee_align"] = verdict.pointee_align or self._call("max", attribute, 1)
        elif verdict.source:
            name = self._implicit_names.claim(verdict.name or verdict.rule)
            field = rt.Field(name, 0, 0, verdict.source, verdict.lane, verdict.constant)
            self.implicit.append(Row(field, row.doc))
            sets["implicit"] = Implicit(name)
            floats = [_FLOAT] if verdict.source is rt.Source.SUPPLIED else []
            number = AnyOf((of_class("pointer"), _INTEGER, *floats))
            self.numbers[name] = self.facts.lowered(Not(number))
        return Step(row.doc, self._lowered(row.when), verdict.refuse, sets)

    def _slot(self, row: Row[rt.Slot]) -> Step:
        slot, when = row.value, self._lowered(row.when)
        if slot.refuse:
            return Step(row.doc, when, slot.refuse, {})
        if widens := slot.widen and slot.as_pointer_to is None:
            self.facts.read("bits")
        stored = "wide" if widens else "p"
        sets: dict[str, Value | None] = {
            "slot_rule": slot.rule,
            "size": 0 if slot.bound or slot.dropped else self._size(slot, stored, slot.size),
            "align": 1 if slot.dropped else self._align(slot, stored),
            "read_align": slot.read_align if slot.read_align > 1 else None,
            "api_size": None if slot.api_size is None else self._size(slot, "p", slot.api_size),
            "extension": slot.extension,
            "bound": slot.bound or None,
            "dropped": slot.dropped or None,
        }
        if self.numbers and slot.as_pointer_to is not None:
            sets["bits"] = self._measure(slot, "p", "bits")
        changed = {k: v for k, v in sets.items() if v is not None and v != Stated("p", k)}
        return Step(row.doc, when, None, changed, widens)

    def _measure(self, slot: rt.Slot, owner: str, name: str) -> Value:
        if slot.as_pointer_to is None:
            return self._read(name, owner)
        return int(getattr(self._layout, name)(types.Pointer(slot.as_pointer_to)))

    def _size(self, slot: rt.Slot, owner: str, measure: int | str) -> Value:
        if isinstance(measure, int):
            return measure
        size = self._measure(slot, owner, "size" if measure == "alloc" else "store_size")
        if measure != "power_of_two":
            return size
        return power_of_two_ceiling(size) if isinstance(size, int) else self._call(measure, size)

    def _align(self, slot: rt.Slot, owner: str) -> Value:
        align: Value = slot.align
        if isinstance(slot.align, str):
            align = self._measure(slot, owner, "align")
            align = self._call("min", align, slot.max_align) if slot.max_align else align
        if slot.align in ("attribute", "larger"):
            function = "max" if slot.align == "larger" else "either"
            align = self._call(function, self._read("attr_align"), align)
        elif slot.align == "stack_attribute":
            align = self._call("either", self._read("attr_alignstack"), align)
        return self._call("max", align, slot.min_align) if slot.min_align > 1 else align

    def _call(self, function: str, *operands: Value) -> Value:
        numbers = [operand for operand in operands if isinstance(operand, int)]
        if len(numbers) == len(operands):
            return max(numbers) if function == "max" else min(numbers)
        self.functions.add(function)
        return Call(function, operands)

    @property
    def widths(self) -> Iterator[Width]:
        layout = self._layout
        for type in map(types.Integer, layout.legal_integers):
            yield Width(type.bits, layout.size(type), layout.store_size(type), layout.align(type))

    def _limits(self, tables: Tables) -> Iterator[Limit]:
        """From the smallest up, to the first that always holds."""
        for row in tables.limits:
            limit, version = row.value, None
            if limit.feature:
                name = f"{identifier(limit.feature).lower()}_version"
                doc = f"The number after `+{limit.feature}` in `target-features`."
                version = self.facts.read_of_kernel(name, Form.NUMBER, doc)
                reason = f"past {limit.size} bytes of arguments, the kernel's `{name}` is needed"
                yield Limit("", limit.size, reason, limit.family, version, 1)
            yield Limit(row.doc, limit.size, limit.reason, limit.family, version, limit.below)
            if not (version or limit.family):
                return
