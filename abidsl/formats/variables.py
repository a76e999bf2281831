"""A variable's initial contents, as a compiler wrote them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..runtime import Error
from ..runtime.model.relocations import Relocation

MAX_VARIABLE_BYTES = 256 << 20
"""Of all a file's variables together. Zeros take no room in a file, so its size is no bound."""

_COMPILER_MADE = (
    *("$", "_$", ".", "llvm.", "__unnamed_", "__const.", "__const_$"),
    *("__hip_cuid_", "__oclc_", "__cudart_"),
)


@dataclass(frozen=True, slots=True)
class Symbol:
    bytes: bytes
    """Relocated bytes are zero."""
    relocations: tuple[Relocation, ...] = ()


def is_compiler_made(name: str) -> bool:
    """String literals, tables and marks that no source declares, so that no host asks for them."""
    return name.startswith(_COMPILER_MADE)


def check_total_size(total: int) -> None:
    if total > MAX_VARIABLE_BYTES:
        raise Error(f"its variables are larger than the limit of {MAX_VARIABLE_BYTES >> 20} MiB")


def joined(relocations: Iterable[Relocation]) -> tuple[Relocation, ...]:
    """By offset, and with an address that is stored a byte at a time made one relocation."""
    found: list[Relocation] = []
    for this in sorted(relocations, key=lambda relocation: relocation.offset):
        if found and _continues(found[-1], this):
            found[-1] = replace(found[-1], size=found[-1].size + this.size)
        else:
            found.append(this)
    return tuple(found)


def _continues(last: Relocation, this: Relocation) -> bool:
    same_address = (last.symbol, last.addend) == (this.symbol, this.addend)
    steps = (this.offset - last.offset, this.first_byte - last.first_byte)
    return same_address and steps == (last.size, last.size)
