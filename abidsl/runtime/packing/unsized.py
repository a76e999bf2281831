"""The shape of an array of run-time length, which ends a storage buffer."""

from dataclasses import replace

from ..model.errors import Unfit
from ..model.shapes import Array, Shape
from .comparing import compare
from .leaves import leaves


def with_length(array: Array, count: int) -> Array:
    return replace(array, size=count * array.stride, count=count)


def check_element(array: Array, host: Shape) -> list[str]:
    """The host's element must be as long as the stride, or every later one is misplaced."""
    if host.size != array.stride:
        raise Unfit(f"the host's element has {host.size} bytes, but the stride is {array.stride}")
    return compare(leaves(with_length(array, 1)), leaves(Array("", host.size, host, 1, host.size)))
