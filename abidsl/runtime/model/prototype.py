"""A kernel's parameters in the words of its source, before they are matched with its slots."""

from collections.abc import Sequence
from typing import NamedTuple

from .shapes import Shape


class Declared(NamedTuple):
    name: str | None
    shape: Shape
    """A type that only has a name is BYTES or UNKNOWN with size 0, and takes its slot's size."""


class Origin(NamedTuple):
    """The part of a parameter that a slot holds."""

    parameter: int
    offset: int | None = None
    """None for the whole of it."""


class Prototype(NamedTuple):
    source: str
    """For messages: `its debug information`."""
    parameters: Sequence[Declared]
    is_laid_out: bool = False
    """Whether the compiler wrote the shapes. Only then can a slot be a part of a parameter."""
    is_altered: bool = False
    """Whether an optimiser says that it changed the parameters, so their order proves nothing."""
    origins: Sequence[Origin] | None = None
    """One for each slot, where the compiler recorded them all."""
    warnings: tuple[str, ...] = ()
