"""A call's values and launch, as one value for each place. Errors in a call are worded here."""

from collections.abc import Mapping, Sequence

from ..model.errors import Error, Unfit, did_you_mean, listed
from ..model.formulas import evaluate, launch_fact
from ..model.launch import GEOMETRY, GroupLimits, Launch
from ..model.sources import Source
from .host_values import BYTES, describe
from .launches import Groups, LocalBlock
from .plan import Place, Plan, fault
from .supplied import by_lane, check_launch, from_launch

_UNKNOWN_STATIC_SIZE = (
    "only the compiler knows how much local memory the kernel's own variables take; "
    "load the compiled binary"
)


def all_values(plan: Plan, values: Sequence[object], launch: Launch | None) -> list[object]:
    """The caller's, with offsets for local blocks, and then the implicit ones."""
    placed, added = place_blocks(plan, values, launch)
    if launch and plan.group:
        groups_of(plan).sizes(launch.global_size, launch.local_size, launch.global_offset)
    return placed + _implicit_values(plan, launch, added) if plan.implicit else placed


def groups_of(plan: Plan) -> Groups:
    limits = plan.group or GroupLimits()
    cluster = None if limits.grid_counts_clusters else limits.cluster
    return Groups(plan.kernel, limits.required, limits.most, limits.uniform, cluster)


def local_block(plan: Plan, place: Place) -> LocalBlock:
    align, least = place.block_align or 1, place.least_block_size
    return LocalBlock(plan.kernel, place.name, align, place.size, place.holds_size, least)


def lacks_static_size(plan: Plan, place: Place) -> bool:
    """Whether it holds an offset that follows the kernel's own variables, of unknown size."""
    return bool(place.block_align) and not place.holds_size and plan.static_local_size is None


def arrange(
    plan: Plan, values: Sequence[object], named: Mapping[str, object], noun: str = "value"
) -> list[object]:
    """One value for each explicit place, from those given by position and by keyword."""
    keys = [place.key for place in plan.explicit]
    if named and not plan.by_name:
        problem = f"it takes no keyword such as '{next(iter(named))}'"
        raise fault(plan.kernel, f"{problem}, because its types are not known")
    for name in named:
        if name not in keys:
            hint = did_you_mean(name, keys) or f"; it has {listed(keys) or 'none'}"
            raise fault(plan.kernel, f"it has no argument '{name}'{hint}")
        if name in keys[: len(values)]:
            raise fault(plan.kernel, "it is given twice", name)
    given = len(values) + len(named)
    if given != len(keys):
        missing = [key for key in keys[len(values) :] if key not in named]
        wanted = f"1 {noun}" if len(keys) == 1 else f"{len(keys)} {noun}s"
        if keys:
            wanted += f" ({listed(keys)})"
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
            if size is not None and place.pieces is not None:
                problem = f"Local is for a local buffer, and its kind is {place.kind}"
        elif size is None:
            if not isinstance(value, BYTES):
                problem = f"takes Local(nbytes), not {describe(value)}"
        elif lacks_static_size(plan, place):
            problem = _UNKNOWN_STATIC_SIZE
        else:
            placed[position], end = local_block(plan, place).place(end, size)
        if problem:
            raise fault(plan.kernel, problem, place.name)
    return placed, end - plan.local_start


def added_local_size(plan: Plan, values: Sequence[object], launch: Launch | None) -> int:
    for place, value in zip(plan.explicit, values, strict=True):
        if place.block_align and isinstance(value, BYTES):
            raise fault(plan.kernel, "raw bytes do not tell the size of its block", place.name)
    return place_blocks(plan, values, launch)[1]


def static_local_size(plan: Plan) -> int:
    if plan.static_local_size is None:
        raise fault(plan.kernel, _UNKNOWN_STATIC_SIZE)
    return plan.static_local_size


def _implicit_values(plan: Plan, launch: Launch | None, added_local: int) -> list[object]:
    for place in plan.implicit if launch is None else ():
        if any((source, 0) in GEOMETRY for source in place.sources):
            problem = f"'{place.name}' comes from the launch; pass launch=Launch(...)"
            raise fault(plan.kernel, problem)

    def fact(source: Source, lane: int) -> int:
        if source is Source.LOCAL_BLOCKS_SIZE:
            return added_local - from_launch(launch, Source.DYNAMIC_LOCAL_SIZE, 0)
        return from_launch(launch, source, lane)

    supplied = _supplied(plan, launch)
    values: list[object] = []
    for place in plan.implicit:
        try:
            if place.source is Source.SUPPLIED:
                value = supplied[place.name]
                values.append(bytes(place.size) if value is None else value)
            elif place.formula is not None:
                values.append(evaluate(place.formula, lambda name: fact(*launch_fact(name))))
            elif place.source is Source.CONSTANT or place.source is None:
                values.append(place.constant)
            else:
                values.append(fact(place.source, place.lane))
        except Error as error:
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
