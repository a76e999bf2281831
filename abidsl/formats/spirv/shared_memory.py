"""The bytes of a shader's work-group memory.

A driver lays these variables out as it likes. Vulkan bounds it by the standard rule of storage
buffers, with four bytes for a Boolean, so that is the rule used here.
"""

from collections.abc import Iterable, Sequence

from ...runtime.model.data_layout import MAX_TYPE_BYTES, power_of_two_ceiling, round_up
from .blocks import Blocks
from .constants import Constants
from .grammar import Decoration, Op
from .parsing import Parsed, check_depth


class SharedMemory:
    def __init__(self, module: Parsed, constants: Constants, blocks: Blocks) -> None:
        self._module, self._constants, self._blocks = module, constants, blocks
        self._footprints: dict[int, tuple[int, int]] = {}

    def size(self, variables: Sequence[int]) -> int:
        types = [self._module.pointee(id) for id in variables]
        if any(Decoration.BLOCK in self._module.decorations(type) for type in types):
            # Blocks state their own offsets, and all start at one address.
            return max(self._blocks.shape(type).size for type in types)
        return self._side_by_side(types, 0)[0]

    def _side_by_side(self, types: Iterable[int], depth: int) -> tuple[int, int]:
        end, widest = 0, 1
        for type in types:
            size, align = self._footprint(type, depth)
            end, widest = round_up(end, align) + size, max(widest, align)
        return end, widest

    def _footprint(self, type: int, depth: int) -> tuple[int, int]:
        """Its size and its alignment."""
        if type not in self._footprints:
            check_depth(depth)
            self._footprints[type] = self._measure(type, depth + 1)
        if self._footprints[type][0] > MAX_TYPE_BYTES:
            raise self._constants.too_large(bool(self._module.specialization_ids))
        return self._footprints[type]

    def _measure(self, type: int, depth: int) -> tuple[int, int]:
        op, operands, _ = self._module.definition(type)
        if op == Op.STRUCT:
            end, align = self._side_by_side(operands, depth)
            return round_up(end, align), align
        if op in (Op.ARRAY, Op.MATRIX):
            size, align = self._footprint(operands[0], depth)
            count = self._constants.length(operands[1]) if op == Op.ARRAY else operands[1]
            return count * round_up(size, align), align
        if op in (Op.VECTOR, Op.LONG_VECTOR):
            vector = self._blocks.vector(type)
            return vector.size, power_of_two_ceiling(min(vector.count, 4) * vector.element.size)
        size = 8 if op in (Op.POINTER, Op.UNTYPED_POINTER) else self._blocks.scalar(type).size
        return size, size
