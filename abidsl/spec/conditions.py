"""The closed vocabulary of `when`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from .position import NOWHERE, Position


class Key(StrEnum):
    """A test holds when any of its values does. One with no values is a plain yes or no."""

    # About one parameter.
    TYPE = "type"
    POINTER_TO = "pointer_to"
    BITS = "bits"
    BITS_ABOVE = "bits_above"
    EMPTY = "empty"
    HOLDS = "holds"
    ATTRIBUTE = "attribute"
    TYPE_NAME = "type_name"
    DECLARED_TYPE = "declared_type"
    QUALIFIER = "qualifier"
    ACCESS = "access"
    IMAGE = "image"
    ANNOTATION = "annotation"
    PASSED_TO = "passed_to"
    NAME = "name"
    POSITION = "position"
    SOURCE_SPACE = "source_space"
    DEAD = "dead"
    # About the kernel.
    FUNCTION_ATTRIBUTE = "function_attribute"
    NAMED_METADATA = "named_metadata"
    MODULE_CALLS = "module_calls"
    LISTED_WITH = "listed_with"
    """The exception: its values are one sequence, which must match whole and in order."""
    LINKAGE = "linkage"
    ADDRESS_TAKEN = "address_taken"
    PROCESSOR = "processor"
    USES_DYNAMIC_LOCAL = "uses_dynamic_local"
    STATED = "stated"


@dataclass(frozen=True)
class Test:
    key: Key
    values: tuple[str | int, ...] = ()
    at: Position = field(default=NOWHERE, compare=False)


@dataclass(frozen=True)
class Not:
    operand: Condition


@dataclass(frozen=True)
class AllOf:
    operands: tuple[Condition, ...]


@dataclass(frozen=True)
class AnyOf:
    operands: tuple[Condition, ...]


@dataclass(frozen=True)
class AnyParameter:
    operand: Condition


Condition = Test | Not | AllOf | AnyOf | AnyParameter


def tests_in(condition: Condition | None) -> Iterator[Test]:
    if isinstance(condition, Test):
        yield condition
    elif isinstance(condition, Not | AnyParameter):
        yield from tests_in(condition.operand)
    elif condition is not None:
        for operand in condition.operands:
            yield from tests_in(operand)
