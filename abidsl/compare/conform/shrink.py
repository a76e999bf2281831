"""From a kernel that shows a mismatch to the least that still shows one."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

from ...runtime import Parameter
from ...runtime.model import types
from ...runtime.model.types import Array, Struct, Type, Vector
from .samples import Sample, Setting

_Item = TypeVar("_Item")

MAX_ATTEMPTS = 500


def shrink(
    setting: Setting, sample: Sample, fails: Callable[[Setting, Sample], bool]
) -> tuple[Setting, Sample]:
    """Takes the first simpler case that still fails, until there is none."""
    cases, passed = _simpler_cases(setting, sample), set()
    for _ in range(MAX_ATTEMPTS):
        if (case := next((case for case in cases if case not in passed), None)) is None:
            break
        if fails(*case):
            setting, sample = case
            cases = _simpler_cases(setting, sample)
        else:
            passed.add(case)
    return setting, sample


def _without_one(items: tuple[_Item, ...]) -> Iterator[tuple[_Item, ...]]:
    return (items[:n] + items[n + 1 :] for n in reversed(range(len(items))))


def _simpler_cases(setting: Setting, sample: Sample) -> Iterator[tuple[Setting, Sample]]:
    yield from ((setting, other) for other in _simpler_samples(sample) if other != sample)
    for named in _without_one(setting.named_metadata):
        yield replace(setting, named_metadata=named), sample
    for builtins in _without_one(setting.builtins):
        yield replace(setting, builtins=builtins), sample


def _simpler_samples(sample: Sample) -> Iterator[Sample]:
    for parameters in _without_one(sample.parameters):
        yield _with_parameters(sample, parameters)
    yield from (replace(sample, attributes=a) for a in _without_one(sample.attributes))
    yield from (replace(sample, variables=v) for v in _without_one(sample.variables))
    yield from (replace(sample, calls=calls) for calls in _without_one(sample.calls))
    yield replace(sample, annotations=() if sample.convention else sample.annotations[:1])
    yield replace(sample, argument_keys=(), listed=sample.listed and not sample.convention)
    yield replace(sample, linkage="", referrer="")
    yield replace(sample, linkage="")
    for index, parameter in enumerate(sample.parameters):
        before, after = sample.parameters[:index], sample.parameters[index + 1 :]
        for simpler in _simpler_parameters(parameter):
            yield _with_parameters(sample, (*before, simpler, *after))


def _with_parameters(sample: Sample, parameters: tuple[Parameter, ...]) -> Sample:
    """Calls go with the parameters that they were given."""
    changed = {f"%{p.name}" for p in sample.parameters if p not in parameters}
    calls = (
        call for call in sample.calls if changed.isdisjoint(value for _, value in call.operands)
    )
    return replace(sample, parameters=parameters, calls=tuple(calls))


def _simpler_parameters(parameter: Parameter) -> Iterator[Parameter]:
    yield Parameter(types.i8, parameter.name)
    yield replace(parameter, attributes=(), stack_align=None)
    yield replace(parameter, attributes=())
    yield replace(parameter, align=None)
    if parameter.byval:
        yield from (replace(parameter, byval=type) for type in _simpler_types(parameter.byval))
    elif parameter.byref:
        yield from (replace(parameter, byref=type) for type in _simpler_types(parameter.byref))
    elif isinstance(parameter.type, Struct | Array | Vector):
        yield from (replace(parameter, type=type) for type in _simpler_types(parameter.type))


def _simpler_types(type: Type) -> Iterator[Type]:
    yield types.i8
    if isinstance(type, Array | Vector):
        yield type.element
        yield from (replace(type, count=count) for count in (1, 2) if count < type.count)
    if isinstance(type, Array):
        yield from (Array(element, type.count) for element in _simpler_types(type.element))
    if isinstance(type, Struct):
        yield from type.members
        yield from (Struct(members, type.packed) for members in _without_one(type.members))
        for index, member in enumerate(type.members):
            before, after = type.members[:index], type.members[index + 1 :]
            yield from (Struct((*before, m, *after), type.packed) for m in _simpler_types(member))
