"""Running a target's generated rules: choosing a processor, and explaining a refusal."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..kernel import Kernel
from ..model.arguments import Argument, Kind
from ..model.data_layout import round_up
from ..model.errors import Error, Refusal, did_you_mean
from ..model.signature import Function, Parameter
from ..model.types import Type
from . import classification, reasons
from .bounds import group_limits
from .patterns import matches
from .plan import Plan, Slot
from .rules import Context, Passed
from .target import Target

_LARGEST_SHOWN = 12


class Placed(NamedTuple):
    offsets: tuple[int, ...]
    end: int
    """Like the offsets, it counts the header."""
    warnings: tuple[str, ...] = ()


def classify(
    target: Target, parameter: Parameter | Type, function: Function | None = None
) -> Argument:
    function = function or Function()
    passed = _passed(target, parameter)
    context = Context(function, family_name(target, function.cpu), [passed])
    return classification.classify(target, passed, context, 0)


def layout(
    target: Target,
    parameters: Iterable[Parameter | Type],
    function: Function | None = None,
    cpu: str | None = None,
    *,
    checks_reads: bool = True,
) -> Kernel:
    """Raises Refusal for a signature that the target cannot pass.

    Without `checks_reads`, it gives the slots even of a kernel that is compiled to read elsewhere.
    """
    chosen = function or Function()
    if cpu is not None:
        chosen = replace(chosen, cpu=cpu)
    if target.offsets == "stated":
        _check_facts(target, chosen.stated or ())
    listed = list(parameters)
    passed = [_passed(target, each, at, len(listed)) for at, each in enumerate(listed)]

    def planned(family: str | None) -> Plan:
        plan = Plan(target.fields)
        try:
            target.lay_out(Context(chosen, family, passed), plan)
        except Refusal as refusal:
            # The reads are checked last, so the plan is whole by then.
            if checks_reads or refusal.reason != reasons.READ_ELSEWHERE:
                raise _explained(target, refusal, plan, passed) from None
        return plan

    plan = _for_processor(target, chosen.cpu, planned)
    return _kernel(target, chosen, plan, classification.arguments(target, plan.arguments, passed))


def place(
    target: Target, slots: Sequence[tuple[int, int]], function: Function, names: Sequence[str] = ()
) -> Placed:
    """Offsets for slots whose size and alignment are already known. `names` serve a refusal."""

    def planned(family: str | None) -> Plan:
        plan = Plan({}, [Slot(size=size, align=align) for size, align in slots])
        try:
            if target.place:
                target.place(Context(function, family, ()), plan)
        except Refusal as large:
            raise Refusal(large.reason, plan.culprit, detail=_sizes(plan, names)) from None
        return plan

    plan = _for_processor(target, function.cpu, planned)
    offsets = tuple(slot.offset or 0 for slot in plan.arguments)
    return Placed(offsets, target.header.size + plan.end, plan.warnings)


def block_fields(target: Target, context: Context, size: int) -> list[str]:
    """The names of the fields that a kernel has in an implicit block of this size."""
    plan = Plan(target.fields)
    if target.add_block:
        target.add_block(context, plan, size)
    return [slot.name for slot in plan.arguments]


def family_name(target: Target, cpu: str | None) -> str | None:
    """What conditions take the processor for."""
    first = target.families[0].name if target.families else None
    return _family(target, cpu) or _family(target, target.default_cpu) or first


def _family(target: Target, cpu: str | None) -> str | None:
    return next((f.name for f in target.families if cpu and matches(cpu, *f.patterns)), None)


def _passed(
    target: Target, parameter: Parameter | Type, position: int = 0, count: int = 0
) -> Passed:
    if isinstance(parameter, Type):
        parameter = Parameter(parameter)
    if not isinstance(parameter, Parameter):
        raise Error(f"{parameter!r} is neither a type nor a Parameter")
    return Passed(target, parameter, position, count)


def _check_facts(target: Target, stated: Collection[str]) -> None:
    if isinstance(stated, str):
        raise Error(f"give a collection of facts, such as [{stated!r}], not one string")
    for fact in stated:
        if fact not in target.facts:
            hint = did_you_mean(str(fact), target.facts)
            raise Refusal(reasons.UNKNOWN_FACT, detail=f"{fact!r}{hint}")


def _for_processor(target: Target, cpu: str | None, planned: Callable[[str | None], Plan]) -> Plan:
    """Without a known processor, the default serves if no other would put things elsewhere."""
    usual = family_name(target, cpu)
    plan = planned(usual)
    if usual == _family(target, cpu):
        return plan
    for family in target.families if target.reads_family else ():
        try:
            other = plan if family.name == usual else planned(family.name)
        except Refusal:
            continue
        if _geometry(other) != _geometry(plan):
            raise Refusal(reasons.NEEDS_CPU)
    fault = f"{target.name} does not know the processor '{cpu}'" if cpu else "no processor is named"
    plan.warnings = (f"{fault}; assuming {target.default_cpu or usual}", *plan.warnings)
    return plan


def _geometry(plan: Plan) -> Hashable:
    explicit = (slot for slot in plan.arguments if slot.kind is not Kind.IMPLICIT)
    return plan.size, *((slot.offset, slot.size) for slot in explicit)


def _kernel(target: Target, function: Function, plan: Plan, arguments: list[Argument]) -> Kernel:
    cpu, static = function.cpu or target.default_cpu, function.static_local_size
    reserved = any(a.kind is Kind.LOCAL_BUFFER for a in arguments) and target.reserved_local(cpu)
    return Kernel(
        function.name,
        tuple(arguments),
        plan.size,
        plan.align or None,
        target.data_layout,
        cpu=cpu,
        header=tuple(classification.field_argument(f, 0, None) for f in target.header.fields),
        static_local_size=static,
        first_local_offset=reserved + static if reserved and static is not None else None,
        launch_bounds=function.launch_bounds,
        group=group_limits(target, function),
        buffer_align=plan.buffer_align or None,
        is_indirect=target.offsets == "indirect",
        warnings=plan.warnings,
    )


def _explained(target: Target, refusal: Refusal, plan: Plan, passed: Sequence[Passed]) -> Refusal:
    """With the argument at fault, and the figures."""
    arguments = classification.arguments(target, plan.arguments, passed)
    if plan.culprit is not None:
        position, name = plan.arguments[plan.culprit].position or 0, arguments[plan.culprit].name
    elif plan.parameter is not None:
        position, index = plan.parameter, sum(a.index is not None for a in arguments)
        name = passed[position].name or f"arg{index}"
    else:
        return refusal
    detail = refusal.detail
    if refusal.reason.startswith(reasons.PAST_LIMIT):
        detail = _sizes(plan, [argument.name for argument in arguments])
    described = classification.describe(name, passed[position])
    return Refusal(refusal.reason, position, described, detail)


def _sizes(plan: Plan, names: Sequence[str]) -> str:
    """What a refusal for size says, so that its reader knows what to shrink."""
    total = 0
    for slot in plan.arguments:
        total = round_up(total, slot.align if plan.align else 1) + slot.size
    sizes = zip(names, (slot.size for slot in plan.arguments), strict=False)
    words = [f"{name} {size}" for name, size in sorted(sizes, key=lambda pair: -pair[1])]
    if more := words[_LARGEST_SHOWN:]:
        words[_LARGEST_SHOWN:] = [f"and {len(more)} more"]
    return f"they take {total} bytes: {', '.join(words)}" if words else f"they take {total} bytes"
