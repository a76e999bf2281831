"""The kinds of change. Each code has one impact for good; docs/diff.md explains them."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, fields, is_dataclass, replace
from enum import Enum, StrEnum

from ...runtime.model.formulas import Formula


class Impact(StrEnum):
    BINARY = "breaks-binary"
    NAMES = "breaks-names"
    NONE = "compatible"


class Code(Enum):
    def __init__(self, word: str, impact: Impact) -> None:
        self.word, self.impact = word, impact

    # Of specs and of builds.
    SIZE_CHANGED = "size-changed", Impact.BINARY
    ALIGNMENT_CHANGED = "alignment-changed", Impact.BINARY
    DATA_LAYOUT_CHANGED = "data-layout-changed", Impact.BINARY
    ADDRESS_SPACE_CHANGED = "address-space-changed", Impact.BINARY
    LIMIT_TIGHTENED = "limit-tightened", Impact.BINARY
    RENAMED = "renamed", Impact.NAMES
    LIMIT_LOOSENED = "limit-loosened", Impact.NONE
    NOW_ACCEPTED = "now-accepted", Impact.NONE
    NOW_REFUSED = "now-refused", Impact.BINARY

    # Of specs.
    RULE_CHANGED = "rule-changed", Impact.BINARY
    CONDITION_CHANGED = "condition-changed", Impact.BINARY
    FIELD_ADDED = "field-added", Impact.BINARY
    FIELD_MOVED = "field-moved", Impact.BINARY
    FIELD_REMOVED = "field-removed", Impact.BINARY
    FIELD_RETYPED = "field-retyped", Impact.BINARY
    FIELD_VALUE_CHANGED = "field-value-changed", Impact.BINARY
    PROCESSOR_MOVED = "processor-moved", Impact.BINARY
    ENTRY_REMOVED = "entry-removed", Impact.BINARY
    FACT_CHANGED = "fact-changed", Impact.BINARY
    REDECLARED = "redeclared", Impact.NAMES
    NOW_ABSTRACT = "now-abstract", Impact.NAMES
    FIELD_IN_PADDING = "field-in-padding", Impact.NONE
    ENTRY_ADDED = "entry-added", Impact.NONE
    RESTATED = "restated", Impact.NONE
    DESCRIPTION_CHANGED = "description-changed", Impact.NONE

    # Of folders of specs.
    TARGET_REMOVED = "target-removed", Impact.NAMES
    TARGET_ADDED = "target-added", Impact.NONE

    # Of builds.
    KERNEL_REMOVED = "kernel-removed", Impact.BINARY
    SYMBOL_CHANGED = "symbol-changed", Impact.BINARY
    ARGUMENT_ADDED = "argument-added", Impact.BINARY
    ARGUMENT_REMOVED = "argument-removed", Impact.BINARY
    ARGUMENT_MOVED = "argument-moved", Impact.BINARY
    ARGUMENT_RESIZED = "argument-resized", Impact.BINARY
    ARGUMENT_RETYPED = "argument-retyped", Impact.BINARY
    KIND_CHANGED = "kind-changed", Impact.BINARY
    POINTEE_CHANGED = "pointee-changed", Impact.BINARY
    POINTEE_ALIGNMENT_RAISED = "pointee-alignment-raised", Impact.BINARY
    IMPLICIT_ADDED = "implicit-added", Impact.BINARY
    IMPLICIT_CHANGED = "implicit-changed", Impact.BINARY
    LOCAL_BLOCKS_MOVED = "local-blocks-moved", Impact.BINARY
    DISPATCH_CHANGED = "dispatch-changed", Impact.BINARY
    VARIABLE_REMOVED = "variable-removed", Impact.BINARY
    VARIABLE_CHANGED = "variable-changed", Impact.BINARY
    ARGUMENT_REGROUPED = "argument-regrouped", Impact.NAMES
    IMPLICIT_REMOVED = "implicit-removed", Impact.NAMES
    KERNEL_ADDED = "kernel-added", Impact.NONE
    VARIABLE_ADDED = "variable-added", Impact.NONE
    ALIGNMENT_STILL_MET = "alignment-still-met", Impact.NONE
    RESOURCES_CHANGED = "resources-changed", Impact.NONE


GONE, NEW = "it is gone", "it is new"

Finding = tuple[Code, str]
"""A change, before it is given its place."""


@dataclass(frozen=True)
class Change:
    code: Code
    place: str
    """A dotted path into the spec; or an argument's name, or nothing for a whole kernel."""
    message: str
    kernel: str | None = None
    target: str | None = None
    variable: str | None = None

    @property
    def symbol(self) -> str:
        return self.kernel or self.variable or ""

    @property
    def detail(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


@dataclass(frozen=True)
class Report:
    changes: list[Change]
    """The gravest first."""
    warnings: tuple[str, ...] = ()
    kernels: int | None = None
    """How many were compared. None for specs."""
    sizes_only: dict[str, list[str]] = field(default_factory=dict)
    """By kernel, the arguments whose type one build or both do not state."""
    targets: int | None = None
    """How many were compared, in two folders."""
    variables: int | None = None
    """How many were compared, in two builds."""
    ignored: Counter[Code] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        ranks = {impact: rank for rank, impact in enumerate(Impact)}
        self.changes.sort(key=lambda change: ranks[change.code.impact])

    def ignoring(self, codes: Collection[Code]) -> "Report":
        ignored = Counter(change.code for change in self.changes if change.code in codes)
        kept = [change for change in self.changes if change.code not in codes]
        return replace(self, changes=kept, ignored=ignored)

    @property
    def breaks(self) -> bool:
        return any(change.code.impact is not Impact.NONE for change in self.changes)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def quote(word: object) -> str:
    return f"'{word}'"


def was(old: object, new: object, *, subject: str = "") -> str:
    return f"{subject} was {_spell(old)}, now {_spell(new)}".lstrip()


def _spell(value: object) -> str:
    if value is None or value == ():
        return "none"
    if is_dataclass(value) and not isinstance(value, Formula):
        parts = ((f.name, getattr(value, f.name)) for f in fields(value) if f.compare)
        return f"{{{', '.join(f'{name}: {_spell(part)}' for name, part in parts if part)}}}"
    if isinstance(value, tuple):
        return f"[{', '.join(map(_spell, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)
