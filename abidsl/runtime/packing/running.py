"""Running a plan: a kernel's buffer from a caller's values. This takes every form of value, and
words every error."""

from collections.abc import Mapping, Sequence
from math import prod

from ..model.errors import Unfit, did_you_mean, listed
from ..model.launch import GEOMETRY, Launch
from ..model.sources import Source
from .host_values import describe
from .places import encode_place
from .plan import Plan, fault
from .supplied import by_lane, check_launch, from_launch

_UNKNOWN_STATIC_SIZE = (
    "only the compiler knows how much local memory the kernel's own variables take; "
    "load the compiled binary"
)


def run(plan: Plan, values: Sequence[object], launch: Launch | None) -> bytes:
    placed, _ = place_blocks(plan, values, launch)
    if launch:
        _check_group(plan, launch)
    data = bytearray(plan.size)
    for position, place in enumerate(plan.places):
        if position == len(values):
            placed += _implicit_values(plan, launch)
        try:
            encoded = encode_place(place, placed[position], plan.byte_order)
        except Unfit as error:
            raise fault(plan.kernel, error, place.name, error.path) from None
        for piece in place.pieces or ():
            size = len(encoded) if place.is_unsized else piece.size
            start = piece.source_offset
            data[piece.offset : piece.offset + size] = encoded[start : start + size]
    return bytes(data)


def arrange(
    plan: Plan, values: Sequence[object], named: Mapping[str, object], noun: str = "value"
) -> list[object]:
    """One value for each explicit place, from those given by position and by keyword."""
    keys = [place.key for place in plan.explicit]
    if named and not plan.by_name:
        problem = f"it takes no keyword such as '{next(iter(named))}'"
        raise fault(plan.kernel, f"{problem}; kernel.typed() takes the source's names")
    for name in named:
        if name not in keys:
            hint = did_you_mean(name, keys) or f"; it has {listed(keys) or 'none'}"
            raise fault(plan.kernel, f"it has no argument '{name}'{hint}")
        if name in keys[: len(values)]:
            raise fault(plan.kernel, "it is given twice", name)
    given = len(values) + len(named)
    if given != len(keys):
        missing = [key for key in keys[len(values) :] if key not in named]
        wanted = f"{len(keys)} {noun}{'s' * (len(keys) != 1)}" + f" ({listed(keys)})" * bool(keys)
        lacking = f"; nothing is given for '{missing[0]}'" if missing else ""
        if missing[:1] == ["launch"]:
            lacking += ", which must go by position because that keyword takes a Launch"
        raise fault(plan.kernel, f"it takes {wanted}, not {given}{lacking}")
    return [*values, *(named[key] for key in keys[len(values) :])]


def block_size(value: object) -> int | None:
    """Told by name, because a copy of this runtime has a Local class of its own."""
    return getattr(value, "nbytes", None) if type(value).__name__ == "Local" else None


def place_blocks(
    plan: Plan, values: Sequence[object], launch: Launch | None
) -> tuple[list[object], int]:
    """The values with each Local replaced by its offset, and the bytes added to the static ones."""
    check_launch(launch)
    end = plan.local_start + (launch.dynamic_local_size if launch else 0)
    placed = list(values)
    for position, (place, value) in enumerate(zip(plan.explicit, values, strict=True)):
        size, problem = block_size(value), ""
        if place.block_align is None:
            if size is not None:
                problem = f"Local is for a local buffer, and its kind is {place.kind}"
        elif size is None:
            if not isinstance(value, bytes | bytearray | memoryview):
                problem = f"takes Local(nbytes), not {describe(value)}"
        elif plan.static_local_size is None:
            problem = _UNKNOWN_STATIC_SIZE
        else:
            placed[position] = offset = -(-end // place.block_align) * place.block_align
            end = offset + size
            if place.size and end > 1 << 8 * place.size:
                problem = f"its block ends at {end}, past what {place.size} bytes can address"
        if problem:
            raise fault(plan.kernel, problem, place.name)
    return placed, end - plan.local_start


def added_local_size(plan: Plan, values: Sequence[object], launch: Launch | None) -> int:
    for place, value in zip(plan.explicit, values, strict=True):
        if place.block_align and isinstance(value, bytes | bytearray | memoryview):
            raise fault(plan.kernel, "raw bytes do not tell the size of its block", place.name)
    return place_blocks(plan, values, launch)[1]


def static_local_size(plan: Plan) -> int:
    if plan.static_local_size is None:
        raise fault(plan.kernel, _UNKNOWN_STATIC_SIZE)
    return plan.static_local_size


def _check_group(plan: Plan, launch: Launch) -> None:
    group, local = plan.group, launch.local_size
    if group is None:
        return
    shown = " x ".join(map(str, local))
    if group.required and (*local, 1, 1)[:3] != (*group.required, 1, 1)[:3]:
        problem = f"groups of {' x '.join(map(str, group.required))}, not of {shown}"
    elif group.most and prod(local) > group.most:
        problem = f"groups of at most {group.most} work-items, not of {shown}"
    elif group.uniform and any(a % b for a, b in zip(launch.global_size, local, strict=True)):
        sizes = " x ".join(map(str, launch.global_size))
        problem = f"whole groups, but the global size {sizes} is no multiple of {shown}"
    else:
        return
    raise fault(plan.kernel, f"it was compiled for {problem}")


def _implicit_values(plan: Plan, launch: Launch | None) -> list[object]:
    for place in plan.implicit if launch is None else ():
        if (place.source, 0) in GEOMETRY:
            problem = f"'{place.name}' comes from the launch; pass launch=Launch(...)"
            raise fault(plan.kernel, problem)
    supplied = _supplied(plan, launch)
    values: list[object] = []
    for place in plan.implicit:
        if place.source is Source.SUPPLIED:
            value = supplied[place.name]
            values.append(bytes(place.size) if value is None else value)
        elif place.source is Source.CONSTANT or place.source is None:
            values.append(place.constant)
        else:
            try:
                values.append(from_launch(launch, place.source, place.lane))
            except Unfit as error:
                raise fault(plan.kernel, error, place.name) from None
    return values


def _supplied(plan: Plan, launch: Launch | None) -> Mapping[str, object]:
    try:
        given = by_lane(launch.supplied, plan.lanes) if launch else {}
    except Unfit as error:
        raise fault(plan.kernel, error) from None
    wanted = dict.fromkeys(p.name for p in plan.implicit if p.source is Source.SUPPLIED)
    if missing := [name for name in wanted if name not in given]:
        near = [(name, did_you_mean(name, missing)) for name in given if name not in wanted]
        hint = next((f". It has no '{name}'{clause}" for name, clause in near if clause), "")
        waiver = ", ".join(f"{name!r}: None" for name in missing)
        raise fault(
            plan.kernel,
            f"only the caller knows {', '.join(missing)}; give each in Launch(supplied=...), "
            f"or waive it with None, which writes zero: supplied={{{waiver}}}{hint}",
        )
    return given
