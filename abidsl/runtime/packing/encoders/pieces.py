"""A value that has another size than its slot, or that a compiler split into several."""

from dataclasses import dataclass
from typing import Any

from ...model.errors import Unfit
from ..host_values import BYTES, is_host_array, is_host_struct, typed_bytes
from ..plan import PIECE_GRANULE
from .base import Encoder, exact
from .untyped import unless_extended


@dataclass(eq=False, repr=False)
class Cut(Encoder):
    """The bytes of a value from `start`, with zeros after its end."""

    whole: Encoder
    start: int
    raw_sizes: tuple[int, ...]
    """The lengths at which it takes raw bytes. Without any, the kernel only reads `read` bytes."""
    read: int = 0
    is_opaque: bool = False
    """Whether a NumPy or ctypes value is as good as raw bytes."""

    def encode(self, value: Any) -> bytes:
        data = bytes(value) if isinstance(value, BYTES) else None
        if data is None and self.is_opaque:
            data = typed_bytes(unless_extended(value))
            is_whole = data is not None and len(data) == self.whole.struct.size
            if is_whole and (is_host_array(value) or not is_host_struct(value)):
                data = None  # Its encoder has more to check.
        if data is None:
            data = self.whole.encode(value)
        elif self.raw_sizes:
            exact(data, *self.raw_sizes)
        elif len(data) + -len(data) % PIECE_GRANULE < self.read:
            raise Unfit(f"the kernel reads {self.read} bytes of it, but it has {len(data)}")
        return self.struct.pack(data[self.start :])
