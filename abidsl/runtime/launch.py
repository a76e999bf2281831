"""What a caller says about one launch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Local:
    """A block of local memory, passed for a local buffer."""

    nbytes: int


@dataclass(frozen=True, slots=True)
class Launch:
    global_size: Sequence[int]
    local_size: Sequence[int]
    global_offset: Sequence[int] = ()
    supplied: Mapping[str, object] = field(default_factory=dict)
