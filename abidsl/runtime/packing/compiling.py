"""`Kernel.pack`: a plan, printed as one function and compiled."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from textwrap import indent
from typing import Any, NamedTuple, Protocol

from ..model.launch import Launch, Local
from ..model.sources import Source
from .encoders.addresses import Address
from .encoders.base import Buffer
from .encoding import Slot, slots_of
from .plan import Plan
from .printing import SIZES, buffer_of, computed_value, is_plain, print_call
from .running import all_values, arrange, groups_of, lacks_static_size, local_block

_SOURCE = """\
def pack({parameters}):
    try:
        if {surplus}:
            raise ValueError
{statements}
{quick}
    except _Exception:
        pass
{in_full}
"""


class Ending(NamedTuple):
    """Statements that turn the buffer, `_data`, into the result. `_given` holds the arguments."""

    source: str
    scope: Mapping[str, object]


class Pack(Protocol):
    def __call__(self, /, *values: object, launch: Launch | None = None, **named: Any) -> bytes: ...


class _Absent:
    """The default of each parameter. No encoder has a reader for it."""


def compile_pack(plan: Plan, ending: Ending | None = None) -> Pack:
    slots = slots_of(plan)
    names = [
        place.key if plan.by_name and _is_keyword(place.key) else f"_value{position}"
        for position, place in enumerate(plan.explicit)
    ]
    scope: dict[str, Any] = {"_absent": _Absent(), "_Exception": Exception, "_Local": Local}

    def name_of(thing: object) -> str:
        name = f"_at{id(thing):x}"
        scope[name] = thing
        return name

    statements, values = _prologue(plan, slots, names, name_of)
    call = print_call(plan, slots, values, name_of)
    statements = [*statements, *call.statements] if call else ["raise ValueError"]
    buffer = buffer_of(plan, slots, call)
    scope |= {"_pack": buffer.pack, "_in_full": partial(_pack_in_full, plan, slots, buffer)}
    parameters, surplus, keywords = _signature(plan, names)
    listed = "".join(f"{name}, " for name in names)

    def returned(data: str, depth: int) -> str:
        text = f"return {data}"
        if ending:
            text = f"_data = {data}\n_given = {listed}{keywords}\n{ending.source}"
        return indent(text, "    " * depth)

    source = _SOURCE.format(
        parameters=", ".join(parameters),
        surplus=surplus,
        statements=indent("\n".join(statements), " " * 8),
        quick=returned(f"_pack({', '.join(call.operands if call else ())})", 2),
        in_full=returned(f"_in_full(({listed}), _extra, {keywords})", 1),
    )
    scope |= ending.scope if ending else {}
    exec(compile(source, "<pack>", "exec"), scope)
    if not plan.by_name:  # Collecting keywords would add a sixth, so Python's own error says it.
        scope["pack"].__qualname__ = f"kernel '{plan.kernel}' has no source types, so its pack"
    compiled: Pack = scope["pack"]
    return compiled


def _signature(plan: Plan, names: Sequence[str]) -> tuple[list[str], str, str]:
    """The parameters, a test for values that none of them names, and `_named` with the launch.

    Each kind of parameter slows every call, so there are only those that the plan needs.
    """
    parameters = [*(f"{name}=_absent" for name in names), "*_extra"]
    if not plan.by_name:
        return [*parameters, "launch=None"], "_extra", "{}, launch"
    if plan.implicit or plan.group or plan.places_local_memory:
        return [*parameters, "launch=None", "**_named"], "_extra or _named", "_named, launch"
    surplus = "_extra or (_named and _named.keys() != {'launch'})"
    return [*parameters, "**_named"], surplus, "_named, _named.pop('launch', None)"


def _is_keyword(name: str) -> bool:
    """Any other keyword reaches `arrange` through `_named`."""
    return is_plain(name) and name != "launch" and not name.startswith("_")


def _prologue(
    plan: Plan, slots: Sequence[Slot], names: Sequence[str], name_of: Callable[[object], str]
) -> tuple[list[str], list[str]]:
    """Statements that read the launch, and then an expression for each place."""
    statements, values = [], list(names)
    sizes = name_of(lru_cache(maxsize=64)(groups_of(plan).sizes))
    checked = f"{sizes}(launch.global_size, launch.local_size, launch.global_offset)"
    if plan.reads_sizes:
        statements.append(f"{', '.join(SIZES)} = {checked}")
    elif plan.group:
        statements += ["if launch is not None:", f"    {checked}"]
    local = {Source.DYNAMIC_LOCAL_SIZE: "_dynamic"}
    local[Source.LOCAL_BLOCKS_SIZE] = f"_free - {plan.local_start} - _dynamic"
    if plan.places_local_memory:
        statements.append("_dynamic = 0 if launch is None else launch.dynamic_local_size")
        statements.append(f"_free = {plan.local_start} + _dynamic")
    if any(lacks_static_size(plan, place) for place in plan.explicit):
        statements.append("raise ValueError")
    for position, (place, name) in enumerate(zip(plan.explicit, names, strict=True)):
        if place.block_align:
            values[position] = offset = f"_block{position}"
            block = name_of(local_block(plan, place))
            statements += [f"if {name}.__class__ is not _Local:", "    raise ValueError"]
            statements.append(f"{offset}, _free = {block}.place(_free, {name}.nbytes)")
        elif place.pieces is None:
            statements += [f"if {name} is _absent:", "    raise ValueError"]
    addresses = {slot.position for slot in slots if isinstance(slot.encoder, Address)}
    for position, place in enumerate(plan.implicit, len(names)):
        if place.source is Source.SUPPLIED:
            value, zero = f"_supplied{position}", 0 if position in addresses else bytes(place.size)
            statements.append(f"{value} = launch.supplied[{place.name!a}]")
            statements += [f"if {value} is None:", f"    {value} = {zero!r}"]
            values.append(value)
        else:
            values.append(computed_value(plan, place, local, name_of))
    return statements, values


def _pack_in_full(
    plan: Plan,
    slots: Sequence[Slot],
    buffer: Buffer,
    given: Sequence[object],
    extra: Sequence[object],
    named: dict[str, object],
    launch: Launch | None,
) -> bytes:
    absent = [position for position, value in enumerate(given) if isinstance(value, _Absent)]
    if absent or extra or named:
        first = min(absent, default=len(given))
        later = zip(plan.explicit[first:], given[first:], strict=True)
        named = named | {p.key: value for p, value in later if not isinstance(value, _Absent)}
        given = arrange(plan, (*given[:first], *extra), named)
    values = all_values(plan, given, launch)
    return buffer.encode(*[values[slot.position] for slot in slots])
