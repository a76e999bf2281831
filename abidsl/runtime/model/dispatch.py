"""What a launcher needs to know about a compiled kernel, besides its arguments."""

from typing import NamedTuple


class Dispatch(NamedTuple):
    """A value of None means that the input does not say. IR says none of these."""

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
    dynamic_local_size: int | None = None
    """Bytes of dynamic local memory that every launch must give it."""
    cooperative: bool | None = None
    """Whether it must be launched so that all its groups run at once."""
    overlaps_previous: bool | None = None
    """Whether it is meant to be launched before the stream's previous kernel has ended."""
    global_scratch_size: int | None = None
    """Bytes that its argument `global_scratch` must point to, for each group of the launch."""
    global_scratch_align: int | None = None
    profile_scratch_size: int | None = None
    """The same for `profile_scratch`."""
    profile_scratch_align: int | None = None

    def known(self) -> dict[str, str | int]:
        return {name: v for name, v in zip(self._fields, self, strict=True) if v is not None}
