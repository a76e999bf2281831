"""From a target's rules to one argument's kind, size and alignment."""

from ..model.arguments import Argument, Kind
from ..model.data_layout import DataLayout, power_of_two_ceiling
from ..model.errors import Error, Refusal
from ..model.sources import Source
from ..model.types import Array, Integer, Opaque, Pointer, Struct, Type, f32, f64
from .rules import Context, Passed, Slot
from .target import Companion, Target

NO_LEGAL_INTEGER = "the target has no integer that is wide enough"
COMPANION_SIZE = "its size is not the one that the runtime writes"
NOT_A_NUMBER = (
    "an implicit parameter must be a pointer, an integer of up to 64 bits, or a supplied float"
)


def classify(
    target: Target, passed: Passed, context: Context, index: int, position: int
) -> Argument:
    """The argument has no offset yet. `position` counts all parameters, `index` the caller's."""
    name = passed.parameter.name or f"arg{index}"
    try:
        return _classify(target, passed, context, name, index)
    except Error as error:
        raise Refusal(str(error), position, describe(name, passed)) from None


def describe(name: str, passed: Passed) -> str:
    """How a refusal names an argument."""
    if passed.type_name:
        return f"'{name}' ({f'{passed.access} ' if passed.access else ''}{passed.type_name})"
    return f"'{name}'" if isinstance(passed.type, Array | Struct) else f"'{name}' ({passed.type})"


def declared_companion(target: Target, passed: Passed) -> Companion | None:
    return next((c for c in target.companions if c.type_name == passed.type_name), None)


def _classify(target: Target, passed: Passed, context: Context, name: str, index: int) -> Argument:
    layout = target.data_layout
    if companion := declared_companion(target, passed):
        size, align = companion.fields[-1].end, companion.fields[0].size
        if layout.size(passed.type) != size:
            raise Error(COMPANION_SIZE)
        return Argument(name, None, Kind.IMPLICIT, None, size, align, rule=companion.name)

    verdict = target.kind_of(passed, context)
    slot = target.slot_of(passed, context)
    if reason := verdict.refuse or slot.refuse:
        raise Error(reason)

    given = passed.type if slot.as_pointer_to is None else Pointer(slot.as_pointer_to)
    stored = _widen(layout, given) if slot.widen else given
    kind = verdict.kind
    is_implicit = kind is Kind.IMPLICIT
    if is_implicit:
        name = verdict.name or passed.parameter.name or verdict.rule
        if not _can_be_implicit(given, verdict.source):
            raise Error(NOT_A_NUMBER)
    is_buffer = kind in (Kind.BUFFER, Kind.LOCAL_BUFFER)
    # LLVM takes `align` for the pointee's even on an inline parameter, where it is the slot's.
    pointee_align = verdict.pointee_align or passed.parameter.align or 1
    return Argument(
        name,
        None if is_implicit else index,
        kind,
        None,
        0 if slot.bound or slot.dropped else _size(layout, stored, slot.size),
        1 if slot.dropped else max(_align(layout, stored, slot, passed), slot.min_align),
        type=passed.type if _fills(layout, passed.type, given) else given,
        rule=verdict.rule,
        slot_rule=slot.rule,
        address_space=_space_name(target, passed.type) if is_buffer else None,
        image=passed.type_name if kind is Kind.IMAGE and passed.is_image() else None,
        access=verdict.access or passed.access if kind in (Kind.IMAGE, Kind.PIPE) else None,
        pointee_align=pointee_align if kind is Kind.LOCAL_BUFFER else None,
        api_size=None if slot.api_size is None else _size(layout, given, slot.api_size),
        extension=slot.extension,
        source=verdict.source,
        lane=verdict.lane,
        constant=verdict.constant,
        is_declared=is_implicit or None,
        bound=slot.bound,
        is_used=False if slot.dropped else None,
    )


def _can_be_implicit(type: Type, source: Source | None) -> bool:
    if type in (f32, f64):
        return source is Source.SUPPLIED
    return isinstance(type, Pointer) or (isinstance(type, Integer) and type.bits <= 64)


def _fills(layout: DataLayout, declared: Type, given: Type) -> bool:
    """Whether the declared type still describes a slot that a rule made a pointer's."""
    if isinstance(declared, Integer | Pointer):
        return layout.bits(declared) == layout.bits(given)
    return isinstance(declared, Opaque)


def _widen(layout: DataLayout, type: Type) -> Type:
    if not isinstance(type, Integer):
        return type
    for bits in layout.legal_integers:
        if bits >= type.bits:
            return Integer(bits)
    raise Error(NO_LEGAL_INTEGER)


def _size(layout: DataLayout, type: Type, measure: int | str) -> int:
    if isinstance(measure, int):
        return measure
    if measure == "alloc":
        return layout.size(type)
    stored = layout.store_size(type)
    return stored if measure == "store" else power_of_two_ceiling(stored)


def _align(layout: DataLayout, type: Type, slot: Slot, passed: Passed) -> int:
    if isinstance(slot.align, int):
        return slot.align
    natural = layout.align(type)
    natural = min(natural, slot.max_align or natural)
    match slot.align:
        case "attribute":
            return passed.parameter.align or natural
        case "larger":
            return max(passed.parameter.align or 1, natural)
        case "stack_attribute":
            return passed.parameter.stack_align or natural
        case "natural":
            return natural


def _space_name(target: Target, type: Type) -> str | None:
    if not isinstance(type, Pointer):
        return None
    space = target.address_space(type.address_space)
    return space.name if space else f"{type.address_space:d}"
