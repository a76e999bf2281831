"""A kernel's slots, sorted by who fills them."""

from dataclasses import dataclass

from ..runtime import Kernel, Kind, Source
from ..runtime.model.launch import GEOMETRY
from ..runtime.packing.slots import (
    Place,
    buffer_of,
    fault,
    local_start,
    require_known_version,
    takes_block,
)


@dataclass(frozen=True)
class Roles:
    kernel: Kernel
    size: int
    local_start: int
    explicit: tuple[Place, ...]
    geometry: tuple[Place, ...]
    """Computed from the launch's sizes."""
    constant: tuple[Place, ...]
    blocks: tuple[Place, ...]
    """The local buffers among `explicit`. None are listed when the static size is unknown."""
    dynamic_size: tuple[Place, ...]
    supplied: tuple[Place, ...]

    @property
    def implicit(self) -> tuple[Place, ...]:
        return (*self.geometry, *self.constant, *self.dynamic_size, *self.supplied)


def roles_of(kernel: Kernel) -> Roles:
    buffer = buffer_of(kernel)
    require_known_version(kernel)
    can_place = kernel.static_local_size is not None
    geometry, constant, dynamic_size, supplied = [], [], [], []
    for place in buffer.implicit:
        if place.source is Source.CONSTANT:
            constant.append(place)
        elif place.source is Source.DYNAMIC_LOCAL_SIZE and can_place:
            dynamic_size.append(place)
        elif place.source in (Source.DYNAMIC_LOCAL_SIZE, Source.SUPPLIED):
            supplied.append(place)
        elif (place.source, place.argument.lane) in GEOMETRY:
            geometry.append(place)
        else:
            raise fault(kernel, "it is read in a dimension past the third", place.argument)
    for place in (*geometry, *constant, *dynamic_size):
        if place.size not in (1, 2, 4, 8) or place.argument.pieces:
            raise fault(kernel, "it is computed, but is not one integer", place.argument)
    blocks = [p for p in buffer.explicit if takes_block(p.argument) and can_place]
    return Roles(
        kernel,
        buffer.size,
        local_start(kernel),
        buffer.explicit,
        *map(tuple, (geometry, constant, blocks, dynamic_size, supplied)),
    )


def summary(place: Place) -> str:
    """What a slot holds, for a comment."""
    argument = place.argument
    if place.source:
        return "supplied by the caller" if place.source is Source.SUPPLIED else "implicit"
    if takes_block(argument):
        return "offset of a local block"
    if argument.kind is Kind.VALUE and place.type:
        spelled = str(place.type)
        return spelled if len(spelled) <= 60 else f"{spelled[:57]}..."
    return "type unknown" if argument.kind in (Kind.VALUE, Kind.UNKNOWN) else str(argument.kind)
