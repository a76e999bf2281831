"""Choosing the library function behind a pipe builtin."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from . import types


@dataclass(frozen=True, slots=True)
class PipeCall:
    symbol: str
    operands: tuple[str, ...]
    """Roles: pipe, reservation, index, count, packet; in a generic call, then size and align."""
    returns: str
    """i32, reservation or void."""
    packet_type: types.Type | None
    """What a specialised function moves. None for a generic call."""


@dataclass(frozen=True, slots=True)
class PipeBuiltin:
    name: str
    operands: tuple[str, ...]
    """Those before the packet's size and alignment."""
    returns: str
    specialized: Mapping[int, str] = field(default_factory=dict, hash=False)
    """Symbols by packet size."""

    def select(self, size: int, align: int) -> PipeCall:
        if size != align or size not in self.specialized:
            return PipeCall(self.name, (*self.operands, "size", "align"), self.returns, None)
        packet = types.Integer(8 * size) if size <= 8 else types.Vector(types.i64, size // 8)
        return PipeCall(self.specialized[size], self.operands, self.returns, packet)
