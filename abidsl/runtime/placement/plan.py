"""Where a target's generated rules put their answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..model.arguments import Extension, Kind
from ..model.fields import Field
from ..model.formulas import Formula
from ..model.signature import Access
from ..model.sources import Source
from ..model.types import Type
from .rules import Passed


class Group(NamedTuple):
    """Implicit arguments that stay together."""

    fields: tuple[Field, ...]
    extension: Extension | None = None
    rule: str | None = None
    """The spec's name for those that lie among the declared arguments."""
    is_companion: bool = False
    """Whether they describe one of the caller's arguments, and take its name."""


@dataclass(slots=True)
class Slot:
    """An argument in the making. `Argument` says what each member means."""

    position: int | None = None
    """Of the parameter that it is, or that it goes with."""
    field: Field | None = None
    """What it is, if it is no parameter."""
    name: str = ""
    kind: Kind = Kind.UNKNOWN
    offset: int | None = None
    size: int = 0
    align: int = 1
    type: Type | None = None
    rule: str | None = None
    slot_rule: str | None = None
    access: Access | None = None
    pointee_align: int | None = None
    api_size: int | None = None
    extension: Extension | None = None
    source: Source | None = None
    lane: int = 0
    constant: int = 0
    formula: Formula | None = None
    bound: bool = False
    dropped: bool = False
    is_companion: bool = False

    def start(self, passed: Passed) -> None:
        self.position, self.name = passed.position, passed.name
        self.type = None if passed.is_omitted() else passed.type


@dataclass(slots=True)
class Plan:
    """A layout in the making."""

    fields: Mapping[str, tuple[Field, Group]]
    arguments: list[Slot] = field(default_factory=list)
    parameter: int | None = None
    """The one at hand."""
    culprit: int | None = None
    """The argument that a refusal is about, if that is not the parameter at hand."""
    start: int | None = None
    """Of the implicit arguments at hand."""
    end: int = 0
    """Of the arguments so far, without the header."""
    size: int | None = None
    align: int = 0
    buffer_align: int = 0
    warnings: tuple[str, ...] = ()

    def add(self, name: str) -> None:
        found, group = self.fields[name]
        self.arguments.append(
            Slot(
                self.parameter,
                found,
                name,
                Kind.IMPLICIT,
                None if self.start is None else self.start + found.offset,
                found.size,
                found.size,
                rule=group.rule,
                extension=group.extension,
                is_companion=group.is_companion,
            )
        )

    def assume(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings += (warning,)
