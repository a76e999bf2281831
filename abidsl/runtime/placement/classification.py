"""The arguments that a target's generated rules have worked out, with their names and indices."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache

from ..model.arguments import Argument, Extension, Kind, changed
from ..model.errors import Refusal
from ..model.fields import Field
from ..model.locations import Binding, InBuffer, Location
from ..model.types import Array, Pointer, Struct
from .plan import Slot
from .rules import Context, Passed
from .target import Target


def classify(target: Target, passed: Passed, context: Context, index: int) -> Argument:
    """The argument has no offset. `index` counts the caller's arguments."""
    slot = Slot()
    try:
        target.classify(context, passed, slot)
    except Refusal as refusal:
        name = describe(passed.name or f"arg{index}", passed)
        raise Refusal(refusal.reason, passed.position, name) from None
    return _declared(target, slot, passed, index)


def deciding_rule(target: Target, passed: Passed, context: Context) -> str | None:
    """The argument rule that takes the parameter, whether or not it is then refused."""
    slot = Slot()
    with suppress(Refusal):
        target.classify(context, passed, slot)
    return slot.rule


def describe(name: str, passed: Passed) -> str:
    """How a refusal names an argument."""
    if passed.type_name:
        access = f"{passed.access} " if passed.access else ""
        return f"'{name}' ({access}{passed.type_name})"
    return f"'{name}'" if isinstance(passed.type, Array | Struct) else f"'{name}' ({passed.type})"


def arguments(target: Target, slots: Iterable[Slot], passed: Sequence[Passed]) -> list[Argument]:
    found: list[Argument] = []
    owners: dict[int, str] = {}  # The caller's arguments, by position.
    for slot in slots:
        position = slot.position or 0
        if slot.field is None:
            argument = _declared(target, slot, passed[position], len(owners))
            if argument.index is not None:
                owners[position] = argument.name
        else:
            start = None if slot.offset is None else slot.offset - slot.field.offset
            argument = field_argument(slot.field, start, slot.extension)
            if slot.rule or slot.is_companion:
                name = _owned_name(slot, owners) if slot.is_companion else slot.name
                argument = changed(argument, name=name, rule=slot.rule, align=slot.align)
        found.append(argument)
    return found


def _owned_name(slot: Slot, owners: dict[int, str]) -> str:
    for position in range(slot.position or 0, -1, -1):
        if position in owners:
            return f"{owners[position]}_{slot.name}"
    return slot.name


def _declared(target: Target, slot: Slot, passed: Passed, index: int) -> Argument:
    is_ruled_implicit = slot.kind is Kind.IMPLICIT and not slot.is_companion
    unnamed = slot.rule if is_ruled_implicit and slot.rule else f"arg{index}"
    location: Location = None
    if slot.bound:
        location = Binding()
    elif slot.offset is not None:
        location = InBuffer(slot.offset)
    is_buffer = slot.kind in (Kind.BUFFER, Kind.LOCAL_BUFFER)
    return Argument(
        name=slot.name or unnamed,
        index=None if slot.kind is Kind.IMPLICIT else index,
        kind=slot.kind,
        location=location,
        size=slot.size,
        align=slot.align,
        type=None if slot.is_companion else slot.type,
        rule=slot.rule,
        slot_rule=slot.slot_rule,
        address_space=_space_name(target, passed) if is_buffer else None,
        image=passed.type_name if slot.kind is Kind.IMAGE and passed.is_image() else None,
        access=slot.access,
        pointee_align=slot.pointee_align,
        api_size=slot.api_size,
        extension=slot.extension,
        source=slot.source,
        lane=slot.lane,
        constant=slot.constant,
        formula=slot.formula,
        is_declared=is_ruled_implicit or None,
        is_used=False if slot.dropped else None,
    )


def _space_name(target: Target, passed: Passed) -> str | None:
    if not isinstance(passed.type, Pointer):
        return None
    space = target.address_space(passed.type.address_space)
    return space.name if space else f"{passed.type.address_space:d}"


@lru_cache(maxsize=4096)
def field_argument(field: Field, start: int | None, extension: Extension | None) -> Argument:
    return Argument(
        name=field.name,
        index=None,
        kind=Kind.IMPLICIT,
        location=None if start is None else InBuffer(start + field.offset),
        size=field.size,
        align=field.size,
        type=field.type,
        api_size=field.size if extension else None,
        extension=extension,
        source=field.source,
        lane=field.lane,
        constant=field.constant,
        formula=field.formula,
    )
