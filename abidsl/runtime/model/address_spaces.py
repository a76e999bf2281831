"""A target's address spaces."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class AddressSpaceInfo:
    name: str
    number: int
    pointer_size: int
    null: int
    """The null pointer's bits, as an unsigned number."""


def find_address_space(
    spaces: Iterable[AddressSpaceInfo], key: str | int
) -> AddressSpaceInfo | None:
    return next((space for space in spaces if key in (space.name, space.number)), None)
