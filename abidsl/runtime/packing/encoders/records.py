"""A pointer to structs or vectors, whose arrays may describe their members."""

import math
from dataclasses import dataclass
from typing import Any

from ...model.errors import Unfit
from .addresses import Address, element_name, element_size


@dataclass(eq=False, repr=False)
class RecordAddress(Address):
    members: tuple[tuple[int, str, tuple[str, ...]], ...] = ()
    """The offset and the path of each number in the pointee, and the types that it can have."""

    def checked(
        self, array: Any, address: Any, element: object, shape: Any, dense: bool, is_read_only: Any
    ) -> int:
        found = super().checked(array, address, element, shape, dense, is_read_only)
        if not element_name(element).startswith("void"):
            return found
        interface = getattr(array, "__cuda_array_interface__", {})
        descr = interface.get("descr") or getattr(getattr(array, "dtype", None), "descr", ())
        fields, _ = described_fields(descr)
        for offset, path, types in self.members if fields else ():
            if fields.get(offset) not in types:
                theirs = f"its records have {fields.get(offset, 'no number')} at byte {offset}"
                ours = f"{path} is {types[0]}"
                raise Unfit(f"{theirs}, but {ours}; if that is meant, give its address")
        return found


def described_fields(descr: Any) -> tuple[dict[int, str], int]:
    """The type of each number in a `descr` of NumPy, by offset, and the size of the whole."""
    fields: dict[int, str] = {}
    end = 0
    for name, kind, *shape in descr:
        if isinstance(kind, list):
            inner, size = described_fields(kind)
        else:
            typestr = kind if isinstance(kind, str) else kind[0]  # It can come with metadata.
            size = element_size(typestr)
            inner = {0: element_name(typestr)} if name else {}
            if typestr[1] == "c":
                inner = dict.fromkeys((0, size // 2), element_name(f"{typestr[0]}f{size // 2}"))
        for _ in range(math.prod(shape[0]) if shape else 1):
            fields |= {end + offset: type for offset, type in inner.items()}
            end += size
    return fields, end
