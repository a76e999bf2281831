"""Giving classified arguments their offsets, and appending the implicit ones."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, TypeVar

from ..kernel import Kernel
from ..model.arguments import Argument, Extension, Kind, changed
from ..model.data_layout import round_up
from ..model.errors import Error, Refusal, did_you_mean
from ..model.fields import Field
from ..model.locations import InBuffer
from ..model.signature import Function, Parameter
from ..model.types import Type
from . import classification
from .bounds import group_limits
from .rules import Context, Passed
from .target import Companion, Family, Limit, Target, matches

_Result = TypeVar("_Result")

_LARGEST_SHOWN = 12
_NEEDS_CPU = (
    "an offset or size depends on the processor; name a known one with --cpu, or cpu in code"
)
READ_ELSEWHERE = "the back end reads it from elsewhere than its slot; pass it first"
_UNKNOWN_FACT = "a stated fact is none of the target's"
_BAD_SIZE = "the attribute that gives the size of the implicit arguments is not a decimal number"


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
    return classification.classify(target, passed, context, 0, 0)


def layout(
    target: Target,
    parameters: Iterable[Parameter | Type],
    function: Function | None = None,
    cpu: str | None = None,
) -> Kernel:
    """Raises Refusal for a signature that the target cannot pass."""
    chosen = function or Function()
    if cpu is not None:
        chosen = replace(chosen, cpu=cpu)
    if target.offsets == "stated":
        _check_facts(target, chosen.stated or ())
    listed = list(parameters)
    passed = [_passed(target, each, at, len(listed)) for at, each in enumerate(listed)]
    kernel, warnings = _for_processor(
        target,
        chosen.cpu,
        lambda family: _layout(target, passed, chosen, family),
        lambda kernel: (kernel.size, *((a.offset, a.size) for a in kernel.explicit)),
    )
    return replace(kernel, warnings=warnings + kernel.warnings) if warnings else kernel


def place(
    target: Target, slots: Sequence[tuple[int, int]], function: Function, names: Sequence[str] = ()
) -> Placed:
    """Offsets for slots whose size and alignment are already known. `names` serve a refusal."""
    placed, warnings = _for_processor(
        target,
        function.cpu,
        lambda family: _place(target, slots, function, family, names),
        lambda placed: placed.offsets,
    )
    return placed._replace(warnings=warnings + placed.warnings)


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
    for fact in (fact for fact in stated if fact not in target.facts):
        hint = did_you_mean(str(fact), target.facts)
        raise Refusal(_UNKNOWN_FACT, detail=f"{fact!r}{hint}")


def _family(target: Target, cpu: str | None) -> Family | None:
    return next((f for f in target.families if cpu and matches(cpu, *f.patterns)), None)


def _default_family(target: Target) -> Family | None:
    return _family(target, target.default_cpu) or next(iter(target.families), None)


def family_name(target: Target, cpu: str | None) -> str | None:
    """What conditions take the processor for."""
    family = _family(target, cpu) or _default_family(target)
    return family.name if family else None


def _for_processor(
    target: Target,
    cpu: str | None,
    compute: Callable[[Family | None], _Result],
    geometry: Callable[[_Result], Hashable],
) -> tuple[_Result, tuple[str, ...]]:
    """Without a known processor, the default serves if no other would put things elsewhere."""
    family = _family(target, cpu)
    if family or not target.families:
        return compute(family), ()
    default = _default_family(target)
    result = compute(default)
    for family in target.families:
        try:
            other = result if family is default else compute(family)
        except Refusal:
            continue
        if geometry(other) != geometry(result):
            raise Refusal(_NEEDS_CPU)
    fault = f"{target.name} does not know the processor '{cpu}'" if cpu else "no processor is named"
    return result, (f"{fault}; assuming {target.default_cpu or target.families[0].name}",)


def _layout(
    target: Target, passed: Sequence[Passed], function: Function, family: Family | None
) -> Kernel:
    context = Context(function, family.name if family else None, passed)
    declared = list(_declared(target, context))
    slots = [(argument.size or 0, argument.align or 1) for _, argument in declared]

    def refusal(reason: str, at: int, detail: str = "") -> Refusal:
        position, argument = declared[at]
        name = classification.describe(argument.name, passed[position])
        return Refusal(reason, position, name, detail)

    try:
        placed = _place(target, slots, function, family, (a.name for _, a in declared))
    except Refusal as large:
        raise refusal(large.reason, large.position or 0, large.detail) from None

    fixed = target.has_offsets(function)
    arguments = [
        a if not fixed or a.bound or a.is_used is False else changed(a, location=InBuffer(offset))
        for (_, a), offset in zip(declared, placed.offsets, strict=True)
    ]
    end, align = placed.end, max([target.min_align, *(align for _, align in slots)])
    block = target.implicit
    size = _implicit_size(target, context)
    for at, ((position, _), argument) in enumerate(zip(declared, arguments, strict=True)):
        if argument.slot_rule and argument.offset:
            read_align = target.slot_of(passed[position], context).read_align
            if argument.offset % read_align:
                detail = f"its slot is at {argument.offset}, which is no multiple of {read_align}"
                raise refusal(READ_ELSEWHERE, at, detail)
    if size:
        start = target.header.size + round_up(end - target.header.size, block.align)
        arguments += [
            field_argument(field, start if fixed else None, block.extension)
            for field in block.fields
            if (field.end <= size or not block.omit_past_size) and target.is_listed(field, context)
        ]
        end, align = start + size, max(align, block.align)
    for group, owner in _trailing(target, context, declared):
        start = target.header.size + round_up(end - target.header.size, group.align)
        for field in group.fields:
            lane = field_argument(field, start if fixed else None, None)
            arguments.append(replace(lane, name=owner + lane.name))
        end, align = start + round_up(group.fields[-1].end, group.align), max(align, group.align)
    cpu, static = function.cpu or target.default_cpu, function.static_local_size
    reserved = any(a.kind is Kind.LOCAL_BUFFER for a in arguments) and target.reserved_local(cpu)
    return Kernel(
        function.name,
        tuple(arguments),
        round_up(end, target.size_multiple) if fixed else None,
        align if fixed else None,
        target.data_layout,
        cpu=cpu,
        header=tuple(field_argument(field, 0, None) for field in target.header.fields),
        static_local_size=static,
        first_local_offset=reserved + static if reserved and static is not None else None,
        launch_bounds=function.launch_bounds,
        group=group_limits(target, function),
        buffer_align=target.buffer_align(align) if fixed else None,
        is_indirect=target.offsets == "indirect",
        warnings=placed.warnings,
    )


def _declared(target: Target, context: Context) -> Iterator[tuple[int, Argument]]:
    """Each parameter's arguments, companions included, with the parameter's position."""
    index, owner = 0, ""
    companions = [classification.declared_companion(target, p) for p in context.parameters]
    for position, passed in enumerate(context.parameters):
        argument = classification.classify(target, passed, context, index, position)
        following: Iterable[Companion] = ()
        if companion := companions[position]:
            following = [companion]
        else:
            yield position, argument
            if argument.index is None:
                continue
            index, owner = index + 1, f"{argument.name}_"
            if not any(companions[position + 1 : position + 2]):
                following = [c for c in target.companions if target.is_inserted(c, passed, context)]
        for companion in following:
            for field in companion.fields:
                lane = field_argument(field, None, companion.extension)
                yield position, replace(lane, name=owner + lane.name, rule=companion.name)


def _trailing(
    target: Target, context: Context, declared: Sequence[tuple[int, Argument]]
) -> Iterator[tuple[Companion, str]]:
    """Those that the kernel has, each with the start of its lanes' names."""
    for group in target.trailing:
        if group.is_repeated:
            owners, owner = {at: f"{a.name}_" for at, a in declared if a.index is not None}, ""
            for position, passed in enumerate(context.parameters):
                owner = owners.get(position, owner)
                if target.is_inserted(group, passed, context):
                    yield group, owner
        elif target.is_listed(group.fields[0], context):
            yield group, ""


@lru_cache(maxsize=4096)
def field_argument(field: Field, start: int | None, extension: Extension | None) -> Argument:
    return Argument(
        field.name,
        None,
        Kind.IMPLICIT,
        None if start is None else start + field.offset,
        field.size,
        field.size,
        type=field.type,
        api_size=field.size if extension else None,
        extension=extension,
        source=field.source,
        lane=field.lane,
        constant=field.constant,
    )


def _implicit_size(target: Target, context: Context) -> int:
    if not target.has_implicit(context):
        return 0
    block = target.implicit
    if not block.size_attribute or block.size_attribute not in context.function.attributes:
        return block.size
    text = str(context.function.attributes[block.size_attribute])
    if not re.fullmatch("0|[1-9][0-9]{0,8}", text):
        raise Refusal(_BAD_SIZE)
    return int(text)


def _place(
    target: Target,
    slots: Sequence[tuple[int, int]],
    function: Function,
    family: Family | None,
    names: Iterable[str],
) -> Placed:
    if not target.has_offsets(function):
        # The consumer may reorder them, so only their sizes are sure to count against a limit.
        slots = [(size, 1) for size, _ in slots]
    ends = _ends(slots, 0)
    try:
        warnings = _check_limits(target, ends, function, family)
    except Refusal as large:
        sizes = zip(names, (size for size, _ in slots), strict=False)
        raise Refusal(large.reason, large.position, detail=_sizes(ends[-1], sizes)) from None
    if family and family.base and (family.base_up_to is None or ends[-1] <= family.base_up_to):
        ends = _ends(slots, family.base)
    start = target.header.size
    offsets = (start + end - size for end, (size, _) in zip(ends[1:], slots, strict=True))
    return Placed(tuple(offsets), start + ends[-1], warnings)


def _sizes(total: int, sizes: Iterable[tuple[str, int]]) -> str:
    """What a refusal for size says, so that its reader knows what to shrink."""
    words = [f"{name} {size}" for name, size in sorted(sizes, key=lambda pair: -pair[1])]
    if more := words[_LARGEST_SHOWN:]:
        words[_LARGEST_SHOWN:] = [f"and {len(more)} more"]
    return f"they take {total} bytes{': ' * bool(words)}{', '.join(words)}"


def _ends(slots: Sequence[tuple[int, int]], base: int) -> list[int]:
    """0, then where each slot ends."""
    ends = [0]
    for size, align in slots:
        ends.append(round_up(base + ends[-1], align) - base + size)
    return ends


def _check_limits(
    target: Target, ends: Sequence[int], function: Function, family: Family | None
) -> tuple[str, ...]:
    warnings = []
    for limit in target.limits:
        if ends[-1] <= limit.size or limit.family not in (None, family and family.name):
            continue
        version = _feature_version(limit, function)
        if limit.feature and version is None:
            warnings.append(
                f"no {limit.feature} version is named; assuming {limit.feature}{limit.below} or"
                f" later, since earlier ones allow only {limit.size} bytes of arguments"
            )
        elif version is None or version < limit.below:
            raise Refusal(limit.reason, next(n for n, e in enumerate(ends[1:]) if e > limit.size))
    return tuple(warnings)


def _feature_version(limit: Limit, function: Function) -> int | None:
    if not limit.feature:
        return None
    features = function.attributes.get("target-features", "").split(",")
    pattern = re.compile(rf"\+{re.escape(limit.feature)}([0-9]{{1,9}})")
    return max((int(m[1]) for m in map(pattern.fullmatch, features) if m), default=None)
