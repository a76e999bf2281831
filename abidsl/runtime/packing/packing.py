"""A kernel's buffer from a caller's values. This path takes every form and words every error."""

from collections.abc import Mapping, Sequence

from ..model.data_layout import round_up
from ..model.errors import did_you_mean
from ..model.launch import Launch
from ..model.layout import Layout
from ..model.sources import Source
from . import host_values as host
from .encoding import Encoder, Unfit
from .slot_encoding import slot_encoder
from .slots import Place, buffer_of, fault, local_start, require_known_version, takes_block
from .supplied import by_lane, check_launch, from_geometry, lane_groups

_WITHOUT_LAUNCH = (Source.CONSTANT, Source.DYNAMIC_LOCAL_SIZE, Source.SUPPLIED)


def check_count(kernel: Layout, given: int, noun: str = "value") -> None:
    names = [argument.name for argument in kernel.explicit]
    if given != len(names):
        listed = f" ({', '.join(names[:16])}{', ...' * (len(names) > 16)})" if names else ""
        lacking = f"; nothing is given for '{names[given]}'" if given < len(names) else ""
        wanted = f"{len(names)} {noun}{'s' * (len(names) != 1)}"
        raise fault(kernel, f"it takes {wanted}{listed}, not {given}{lacking}")


def _local_size(value: object) -> int | None:
    """Told by name, because a copy of this runtime has a Local class of its own."""
    return getattr(value, "nbytes", None) if type(value).__name__ == "Local" else None


def place_local_blocks(
    kernel: Layout, values: Sequence[object], launch: Launch | None
) -> tuple[list[object], int]:
    """The values with each Local replaced by its offset, and the bytes added to the static ones."""
    check_count(kernel, len(values))
    check_launch(launch)
    start = local_start(kernel)
    end = start + (launch.dynamic_local_size if launch else 0)
    placed = list(values)
    for position, argument in enumerate(kernel.explicit):
        value = values[position]
        size = _local_size(value)
        if not takes_block(argument):
            if size is not None:
                problem = f"Local is for a local buffer, and its kind is {argument.kind}"
                raise fault(kernel, problem, argument)
        elif size is not None:
            if kernel.static_local_size is None:
                raise fault(kernel, _UNKNOWN_STATIC_SIZE, argument)
            placed[position] = offset = round_up(end, argument.pointee_align or 1)
            end = offset + size
            if argument.size and end > 1 << 8 * argument.size:
                problem = f"its block ends at {end}, past what {argument.size} bytes can address"
                raise fault(kernel, problem, argument)
        elif not isinstance(value, bytes | bytearray | memoryview):
            raise fault(kernel, f"takes Local(nbytes), not {host.describe(value)}", argument)
    return placed, end - start


_UNKNOWN_STATIC_SIZE = (
    "only the compiler knows how much local memory the kernel's own variables take; "
    "load the compiled binary"
)


def local_memory(kernel: Layout, values: Sequence[object], launch: Launch | None) -> int:
    _, dynamic = place_local_blocks(kernel, values, launch)
    if kernel.static_local_size is None:
        raise fault(kernel, _UNKNOWN_STATIC_SIZE)
    for argument, value in zip(kernel.explicit, values, strict=True):
        if takes_block(argument) and _local_size(value) is None:
            raise fault(kernel, "raw bytes do not tell the size of its block", argument)
    return kernel.static_local_size + dynamic


class Packer:
    def __init__(self, kernel: Layout) -> None:
        self.kernel = kernel
        self.buffer = buffer_of(kernel)
        require_known_version(kernel)
        self.places = (*self.buffer.explicit, *self.buffer.implicit)
        self.encoders: list[Encoder] = [slot_encoder(kernel.data_layout, p) for p in self.places]
        self._supplied = [p.argument.name for p in self.places if p.source is Source.SUPPLIED]
        self._groups = lane_groups(
            (argument.name, argument.lane)
            for argument in (*kernel.header, *kernel.arguments)
            if argument.index is None and argument.source in (Source.SUPPLIED, None)
        )
        self._from_launch = next(
            (p.argument for p in self.buffer.implicit if p.source not in _WITHOUT_LAUNCH), None
        )

    def pack(self, values: Sequence[object], launch: Launch | None) -> bytes:
        placed, dynamic = place_local_blocks(self.kernel, values, launch)
        data = bytearray(self.buffer.size)
        supplied = None
        for position, (place, encode) in enumerate(zip(self.places, self.encoders, strict=True)):
            try:
                if position < len(placed):
                    value = placed[position]
                else:
                    if supplied is None:
                        supplied = self._supplied_by(launch)
                    value = _implicit(place, launch, supplied, dynamic)
                encoded = encode(value)
            except Unfit as error:
                raise fault(self.kernel, str(error), place.argument, error.path) from None
            for piece in place.pieces:
                part = encoded[piece.source_offset : piece.source_offset + piece.size]
                data[piece.offset : piece.offset + piece.size] = part
        return bytes(data)

    def _supplied_by(self, launch: Launch | None) -> Mapping[str, object]:
        if launch is None and self._from_launch:
            problem = f"'{self._from_launch.name}' comes from the launch; pass launch=Launch(...)"
            raise fault(self.kernel, problem)
        try:
            given = by_lane(launch.supplied, self._groups) if launch else {}
        except Unfit as error:
            raise fault(self.kernel, str(error)) from None
        if missing := [name for name in dict.fromkeys(self._supplied) if name not in given]:
            unlisted = [name for name in given if name not in self._supplied]
            near = [(name, did_you_mean(name, missing)) for name in unlisted]
            hint = next((f". It has no '{name}'{clause}" for name, clause in near if clause), "")
            waiver = ", ".join(f"{name!r}: None" for name in missing)
            raise fault(
                self.kernel,
                f"only the caller knows {', '.join(missing)}; give each in Launch(supplied=...), "
                f"or waive it with None, which writes zero: supplied={{{waiver}}}{hint}",
            )
        return given


def _implicit(
    place: Place, launch: Launch | None, supplied: Mapping[str, object], dynamic: int
) -> object:
    argument = place.argument
    if place.source is Source.SUPPLIED:
        value = supplied[argument.name]
        return bytes(place.size) if value is None else value
    if place.source is Source.CONSTANT:
        return argument.constant
    if place.source is Source.DYNAMIC_LOCAL_SIZE:
        return dynamic
    assert launch and place.source
    return from_geometry(launch, place.source, argument.lane)


def write_into(kernel: Layout, buffer: object, offset: object, data: bytes) -> None:
    """As `struct.pack_into` has it: a negative offset counts from the end."""
    try:
        view = memoryview(buffer).cast("B")  # type: ignore[arg-type]
    except (TypeError, ValueError):
        view = memoryview(b"")
    with view:
        if view.readonly:
            problem = f"it needs a writable, contiguous buffer, not {host.describe(buffer)}"
            raise fault(kernel, problem)
        start = host.integer(offset)
        if start is None:
            raise fault(kernel, f"the offset must be an integer, not {host.describe(offset)}")
        first = start + len(view) if start < 0 else start
        if not 0 <= first <= len(view) - len(data):
            place = f"at offset {host.describe(start)} of a buffer of {len(view)}"
            raise fault(kernel, f"its {len(data)} bytes do not fit {place}")
        view[first : first + len(data)] = data
