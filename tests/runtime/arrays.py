"""Stand-ins for device arrays. benchmarks/pack_libraries.py tries the real libraries."""

from abidsl.emit.backend import BindOptions
from abidsl.emit.registry import BACKENDS

ADDRESS = 0x7F00_1234_5000


class Tensor:
    """torch.Tensor"""

    def __init__(self, dtype="torch.float32", address=ADDRESS, offset=0, **flags):
        self.dtype, self.shape, self._address, self._offset = dtype, (4,), address, offset
        self.is_cpu, self.is_meta = flags.pop("is_cpu", False), flags.pop("is_meta", False)
        self._flags = flags

    def data_ptr(self):
        if self._address is None:
            raise RuntimeError("Cannot access data pointer of Tensor that doesn't have storage")
        return self._address

    def is_contiguous(self):
        return not self._flags.get("is_strided")

    def is_pinned(self):
        return self._flags.get("is_pinned", False)

    def is_conj(self):
        return self._flags.get("is_conj", False)

    def storage_offset(self):
        return self._offset

    def element_size(self):
        return 4

    def __index__(self):
        return 5


class Interfaced:
    """NumPy's own description of an array, under the name that CuPy and Numba give it."""

    def __init__(self, array, **changes):
        self.array, self._changes = array, changes

    @property
    def __cuda_array_interface__(self):
        return self.array.__array_interface__ | self._changes


class Exported:
    """NumPy's own DLPack export, on the device of that number."""

    def __init__(self, array, device=2):
        self.array, self._device = array, device

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._device, 0


class ExportedBeforeVersion1(Exported):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


def packers(kernel):
    """`pack`, and the function that `bind` writes."""
    scope = {}
    exec(BACKENDS["python"].bind.write([kernel], BindOptions("")), scope)
    first = next(name for name in scope if name.startswith("pack_"))
    return [kernel.pack, scope[first]]
