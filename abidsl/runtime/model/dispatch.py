"""What a launcher needs to know about a compiled kernel, besides its arguments."""

from typing import NamedTuple


class Dispatch(NamedTuple):
    """A value of None means that the input does not say. Only a binary says any of these."""

    descriptor_symbol: str | None = None
    """The symbol whose address a dispatch packet holds."""
    private_segment_size: int | None = None
    """Bytes of stack for each work-item."""
    dynamic_stack: bool | None = None
    """Whether the kernel needs more stack than that, by an amount that the launcher chooses."""
    wavefront_size: int | None = None
    """Work-items that run in lockstep."""
    preloaded_dwords: int | None = None
    """32-bit words of the buffer that are in registers when the kernel starts."""
    first_preloaded_dword: int | None = None
    registers: int | None = None
    """Of each work-item."""
    constant_bank_offset: int | None = None
    """Where the buffer starts in the constant bank that holds it."""

    def known(self) -> dict[str, str | int]:
        return {name: v for name, v in zip(self._fields, self, strict=True) if v is not None}
