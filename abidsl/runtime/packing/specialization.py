"""A shader's specialisation constants: the host's values, checked and turned into bytes."""

from collections.abc import Iterable
from typing import NamedTuple

from ..model.arguments import Argument
from ..model.errors import Unfit, did_you_mean, listed
from ..model.layout import Layout
from .blocks import is_shader
from .encoding import encode
from .plan import fault


class MapEntry(NamedTuple):
    """The fields of VkSpecializationMapEntry."""

    id: int
    offset: int
    size: int


class Specialization(NamedTuple):
    """What VkSpecializationInfo points to."""

    entries: list[MapEntry]
    data: bytes


def specialized(kernel: Layout, values: Iterable[tuple[object, object]]) -> Layout:
    """The values join those that the kernel already has."""
    if not is_shader(kernel):
        raise fault(kernel.name, "it is no shader, so it cannot be specialised")
    if kernel.specializer is None:
        raise fault(kernel.name, "a saved layout cannot be specialised; load the SPIR-V")
    given: dict[int, bytes] = {}
    for key, value in values:
        constant = constant_named(kernel, key)
        assert constant.constant_id is not None
        if constant.constant_id in given:
            raise fault(kernel.name, "it is given twice", constant.name)
        if constant.shape is None:
            raise fault(kernel.name, "its type is not known", constant.name)
        try:
            data = encode(constant.shape, value, kernel.data_layout.byte_order)
        except Unfit as error:
            raise fault(kernel.name, error, constant.name) from None
        given[constant.constant_id] = data
    return kernel.specializer(kernel, dict(kernel.specialized or ()) | given)


def constant_named(kernel: Layout, key: object) -> Argument:
    """By its name, or by its id as a number or in digits."""
    constants = {a.name: a for a in kernel.arguments if a.constant_id is not None}
    found = constants.get(str(key))
    found = found or next((a for a in constants.values() if str(a.constant_id) == str(key)), None)
    if found is None:
        known = listed([f"{a.name} ({a.constant_id})" for a in constants.values()])
        hint = did_you_mean(str(key), constants) or f"; it has {known or 'none'}"
        raise fault(kernel.name, f"it has no specialisation constant {key!r}{hint}")
    return found


def specialization(kernel: Layout) -> Specialization:
    """Each value is aligned to its size. A constant that keeps its default has no entry."""
    entries, data = [], b""
    for id, value in kernel.specialized or ():
        data += bytes(-len(data) % len(value))
        entries.append(MapEntry(id, len(data), len(value)))
        data += value
    return Specialization(entries, data)
