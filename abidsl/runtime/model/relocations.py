"""An address inside a variable's initial contents."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Relocation:
    """A loader stores the low `size` bytes of the symbol's address plus the addend."""

    offset: int
    """From the start of the variable."""
    size: int
    symbol: str
    """A section's name, where the address is in no symbol that a binary kept."""
    addend: int
    address_space: int = 0
    """The space that the address is to be valid in, which a cast makes other than the symbol's.
    Only IR tells it."""
    first_byte: int = field(default=0, repr=False)
    """The byte of the address that is stored first, where a binary splits the address."""
    inferred: bool = field(default=False, compare=False, repr=False)
    """Whether a binary gave only an address. The source may have reached it from a neighbour."""
