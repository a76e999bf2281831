"""Seeded random kernels for any target. Every module passes LLVM's verifier."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from random import Random
from typing import TypeVar

from ...runtime import Access, Parameter
from ...runtime.model import types
from ...runtime.model.data_layout import round_up
from ...runtime.model.types import Array, Float, Integer, Opaque, Pointer, Struct, Type, Vector
from ...spec.model import Spec
from .samples import ARGUMENT_KEYS, Call, LocalVariable, Sample, Setting, module_text
from .vocabulary import Vocabulary, vocabulary

_Item = TypeVar("_Item")

_PLAIN: tuple[Integer | Float, ...] = (
    types.i1,
    types.i8,
    types.i8,
    types.i16,
    types.i32,
    types.i64,
    types.f32,
    types.f64,
)
_EXOTIC: tuple[Integer | Float, ...] = (types.f16, types.bf16, types.i128, types.f128, Integer(256))
_ODD_WIDTHS = (2, 3, 7, 9, 17, 24, 33, 48, 65, 96, 127, 129, 160)
_LANES = (1, 2, 2, 3, 3, 3, 4, 4, 5, 7, 8, 16, 32)
_ALIGNMENTS = (1, 2, 4, 8, 16, 32, 64, 128, 256)
_SCARCE = 0.04
"""The share of kernels that may have a scarce parameter."""


def random_module(spec: Spec, seed: int, kernels: int) -> str:
    """The text of one module. Seeds in a row take the target's processors in turn."""
    words = vocabulary(spec)
    processors = words.processors or (("", ""),)
    generator = Generator(words, seed)
    setting = generator.setting(*processors[seed % len(processors)])
    return module_text(setting, generator.samples(kernels))


class Generator:
    def __init__(self, words: Vocabulary, seed: int) -> None:
        self._words = words
        self._random = Random(seed)
        # A stream of its own, so that a seed that someone noted still gives the same signatures.
        self._valued = Random(f"{seed} valued")
        self._builtins = Random(seed)
        self._numbers = count()

    def setting(self, cpu: str, features: str) -> Setting:
        words = self._words
        named = self._some(words.named_metadata, 0.4)
        return Setting(
            words.triple,
            cpu,
            features,
            words.flags,
            named,
            words.annotation_list,
            words.kernel_list,
            tuple(name for name in words.builtins if self._builtins.random() < 0.25),
        )

    def samples(self, number: int) -> list[Sample]:
        return [self._sample(f"k{next(self._numbers)}") for _ in range(number)]

    def simplest(self) -> Sample:
        marker = Generator(self._words, 0)  # This one's stream stays as it is.
        marked = marker._marked(Sample("k0", (Parameter(Pointer(1), "a0"),)))
        if conventions := self._words.conventions:
            return replace(marked, convention=conventions[0], annotations=(), listed=False)
        return marked

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _pick(self, items: Sequence[_Item]) -> _Item:
        return self._random.choice(items)

    def _some(self, items: Sequence[_Item], probability: float) -> tuple[_Item, ...]:
        return tuple(item for item in items if self._chance(probability))

    def _maybe_align(self, probability: float) -> int | None:
        return self._pick(_ALIGNMENTS) if self._chance(probability) else None

    def _sample(self, name: str) -> Sample:
        words = self._words
        sample = self._marked(Sample(name, (), attributes=tuple(self._attributes())))
        if self._chance(0.9 if words.source_spaces else 0.5) or sample.listed:
            keys = self._some(ARGUMENT_KEYS, 0.7) if self._chance(0.15) else ARGUMENT_KEYS
            sample = replace(sample, argument_keys=keys + self._some(["kernel_arg_name"], 0.15))
        if self._chance(0.25):
            linkage = self._pick(words.linkages)
            sample = replace(sample, linkage=linkage)
            if words.drops_unused or self._chance(0.4):
                sample = replace(sample, referrer="variable" if self._chance(0.7) else "llvm.used")
        if words.bounds and self._chance(0.15):
            sample = self._bounded(sample)
        if words.local_space is not None and self._chance(0.1):
            number = self._random.randint(1, 4)
            variables = tuple(self._variable(words.local_space) for _ in range(number))
            sample = replace(sample, variables=variables)
        is_large = words.totals and self._chance(0.04)
        drawn = self._near(self._pick(words.totals), sample) if is_large else self._drawn(sample)
        parameters = self._named(self._framed(list(drawn)))
        return replace(sample, parameters=parameters, calls=tuple(self._calls(parameters)))

    def _framed(self, drawn: list[Parameter]) -> list[Parameter]:
        """Most kernels get a pointer at each position that a rule tests, or few would pass it."""
        positions = self._words.positions
        if not positions or self._chance(0.1):
            return drawn
        pointer = [Parameter(Pointer(1))]
        return pointer * (max(positions) + 1) + drawn + pointer * -min(positions)

    def _named(self, drawn: list[Parameter]) -> tuple[Parameter, ...]:
        names = [f"a{n}" for n in range(len(drawn))]
        for name in self._some(self._words.parameter_names, 0.3) if drawn else ():
            names[self._random.randrange(len(drawn))] = name
        return tuple(replace(p, name=name) for p, name in zip(drawn, names, strict=True))

    def _marked(self, sample: Sample) -> Sample:
        """Make it a kernel, in one of the ways that the target has."""
        words = self._words
        if words.kernel_attribute:
            sample = replace(sample, attributes=(*sample.attributes, (words.kernel_attribute, "")))
        if words.kernel_annotation and (not words.conventions or self._chance(0.3)):
            return replace(sample, annotations=((words.kernel_annotation, 1),))
        usual = words.conventions[:1] if self._chance(0.7) else words.conventions
        listed = bool(words.kernel_list) and (not usual or self._chance(0.3))
        return replace(sample, convention=self._pick(usual or [""]), listed=listed)

    def _attributes(self) -> Iterator[tuple[str, str]]:
        density = self._pick((0, 0.1, 0.3, 0.6))
        yield from ((name, "") for name in self._some(self._words.function_attributes, density))
        for name, values in self._words.valued_attributes:
            if self._valued.random() < 0.2:
                yield name, self._valued.choice(values)
        for name in self._some(self._words.size_attributes, 0.25):
            step = self._pick((1, 4, 8, 8))
            yield name, str(self._random.randrange(0, self._pick((64, 64, 300)), step))

    def _bounded(self, sample: Sample) -> Sample:
        attribute, keys = self._pick(self._words.bounds)
        lanes = [self._pick((24, 32, 64))]
        lanes += [self._pick((1, 2, 4)) for _ in range(self._random.randrange(len(keys)))]
        if self._chance(0.5):
            bound = (attribute, ",".join(map(str, lanes)))
            return replace(sample, attributes=(*sample.attributes, bound))
        return replace(sample, annotations=(*sample.annotations, *zip(keys, lanes, strict=False)))

    def _variable(self, space: int) -> LocalVariable:
        dynamic = self._chance(0.3)
        type = Array(self._pick(_PLAIN[1:]), 0 if dynamic else self._random.randint(1, 40))
        return LocalVariable(type, space, self._maybe_align(0.6), dynamic, self._chance(0.15))

    def _inline(self, sample: Sample) -> list[tuple[str, int]]:
        is_verified = sample.convention == "amdgpu_kernel"
        return [way for way in self._words.inline if not (is_verified and way[0] == "byval")]

    def _near(self, total: int, sample: Sample) -> Iterator[Parameter]:
        """Blocks of bytes that end at about `total`, if they are laid out from 0."""
        attribute, space = self._inline(sample)[0]
        end = 0
        total += self._pick((-1, 0, 0, 1, self._random.randint(-130, 130)))
        for size in (*(self._random.randint(1, 40) for _ in range(self._random.randrange(4))), 0):
            align = self._pick(_ALIGNMENTS[:8])
            start = round_up(end, align)
            size = size or max(total - start, 1)
            yield _inlined(attribute, space, Array(types.i8, size), align)
            end = start + size

    def _drawn(self, sample: Sample) -> Iterator[Parameter]:
        takes_scarce = self._chance(_SCARCE)
        remaining = self._pick((0, 1, 2, 3, 3, 4, 4, 5, 6, 8, 12))
        while remaining:
            parameter = self._parameter(sample)
            if sample.argument_keys:
                parameter = self._described(parameter)
            if takes_scarce or not self._words.is_scarce(parameter):
                remaining -= 1
                yield parameter
                if parameter.access and not sample.listed and self._chance(0.2):
                    for type_name, length in self._words.companions:
                        yield Parameter(Array(types.i32, length), type_name=type_name)

    def _parameter(self, sample: Sample) -> Parameter:
        words = self._words
        if words.handle_keys and self._chance(0.12):
            type = types.i64 if self._chance(0.7) else self._scalar()
            return Parameter(type, annotations=(self._pick(words.handle_keys),))
        if words.opaque_types and self._chance(0.1):
            return Parameter(Opaque(self._pick(words.opaque_types)))
        if (ways := self._inline(sample)) and self._chance(0.2):
            parameter = _inlined(*self._pick(ways), self._type(3), self._maybe_align(0.65))
        else:
            drawn = self._type(2)
            align = self._maybe_align(0.4) if isinstance(drawn, Pointer) else None
            parameter = Parameter(drawn, align=align)
        attributes = self._some([self._pick(words.parameter_attributes)], 0.3)
        return replace(
            parameter,
            stack_align=self._maybe_align(0.08),
            attributes=tuple(name for name in attributes if _suits(name, parameter.type)),
        )

    def _described(self, parameter: Parameter) -> Parameter:
        words, type = self._words, parameter.type
        qualifiers = self._some(words.qualifiers, 0.08)
        is_plain_pointer = isinstance(type, Pointer) and not (parameter.byval or parameter.byref)
        if is_plain_pointer and words.source_spaces:
            parameter = replace(parameter, source_space=self._pick(words.source_spaces))
        as_integer = 0.1 if type == types.i32 else 0.0
        if not self._chance(0.6 if is_plain_pointer else as_integer):
            return replace(parameter, type_name="T", qualifiers=qualifiers)
        name = self._pick(words.type_names if is_plain_pointer else ["sampler_t"])
        return replace(
            parameter,
            type_name=name,
            declared_type="alias_t" if self._chance(0.2) else "",
            access=self._pick(list(Access)) if name.startswith("image") else None,
            qualifiers=qualifiers,
        )

    def _calls(self, parameters: Sequence[Parameter]) -> Iterator[Call]:
        handles = {
            k: f"%{p.name}" for p in parameters if p.type == types.i64 for k in p.annotations
        }
        for call in self._some(self._words.handle_calls, 0.5) if handles else ():
            if all(v in handles for _, v in call.operands if v in self._words.handle_keys):
                operands = tuple((type, handles.get(value, value)) for type, value in call.operands)
                yield replace(call, operands=operands)

    def _scalar(self) -> Integer | Float | Pointer:
        draw = self._random.random()
        if draw < 0.5:
            return self._pick(_PLAIN)
        if draw < 0.8:
            return Pointer(self._pick(self._words.address_spaces))
        return self._pick(_EXOTIC) if draw < 0.9 else Integer(self._pick(_ODD_WIDTHS))

    def _type(self, depth: int) -> Type:
        draw = self._random.random()
        if draw < 0.15:
            element = self._scalar()
            is_narrow = element in _PLAIN or element == types.f16
            return Vector(element, self._pick(_LANES if is_narrow else _LANES[:8]))
        if draw < 0.7 or not depth:
            return self._scalar()
        if draw < 0.8:
            return Array(self._type(depth - 1), self._pick((0, 1, 2, 2, 3, 3, 5)))
        members = (self._type(depth - 1) for _ in range(self._pick((0, 1, 2, 2, 2, 3, 3, 4))))
        return Struct(tuple(members), packed=self._chance(0.25))


def _inlined(attribute: str, space: int, type: Type, align: int | None) -> Parameter:
    byval, byref = (type, None) if attribute == "byval" else (None, type)
    return Parameter(Pointer(space), byval=byval, byref=byref, align=align)


def _suits(attribute: str, type: Type) -> bool:
    """Whether LLVM's verifier lets a parameter of this type have the attribute."""
    if attribute in ("signext", "zeroext"):
        return isinstance(type, Integer)
    return isinstance(type, Pointer) or attribute not in ("noalias", "nonnull", "readonly")
