"""A place in a spec file."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, order=True, slots=True)
class Position:
    path: Path
    line: int
    """From 1, as is the column."""
    column: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"


NOWHERE = Position(Path(), 1, 1)
