"""Shaders that run together, and so share one pipeline layout."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from ..runtime import Access, Argument, Error, Kernel
from ..runtime.model.shapes import Struct
from ..runtime.model.stages import Stage
from ..runtime.packing.blocks import Range, push_constants, range_of
from .descriptors import COMBINED, DESCRIPTOR_TYPES, HALVES, MUTABLE, declarator
from .shared_block import SharedBlock, merged_block, without_fillers

_GRAPHICS = {
    Stage.VERTEX,
    Stage.TESSELLATION_CONTROL,
    Stage.TESSELLATION_EVALUATION,
    Stage.GEOMETRY,
    Stage.FRAGMENT,
    Stage.TASK,
    Stage.MESH,
}
_RAY_TRACING = set(Stage) - _GRAPHICS - {Stage.COMPUTE, Stage.UNKNOWN}
_SHADER_RECORD = "shader_record_buffer"
_PUSH_CONSTANTS = "push constants"


class Descriptor(NamedTuple):
    """One VkDescriptorSetLayoutBinding, with its set."""

    set: int
    binding: int
    descriptor_type: int
    count: int  # type: ignore[assignment]  # It hides the method that every tuple has.
    """0 if the host chooses it."""
    stages: int
    """The flags of the stages that use it."""
    name: str


class PushRange(NamedTuple):
    """One VkPushConstantRange. No two overlap, so each is also a call of vkCmdPushConstants."""

    stages: int
    offset: int
    size: int
    name: str
    """Of the block that packs its bytes."""


class Disagreement(NamedTuple):
    place: str
    """A binding, or the push constants."""
    byte: int | None
    text: str

    def __str__(self) -> str:
        byte = "" if self.byte is None else f", byte {self.byte}"
        return f"{self.place}{byte}: {self.text}"


class _Use(NamedTuple):
    """One shader's declaration."""

    shader: str
    stage: Stage
    argument: Argument
    must_agree: bool = True
    """False if the shader only declares it, while another uses it."""


class Pipeline:
    """It takes kernels, or a mapping from what messages should call each one to the kernel.

    The merged layout is refused while the stages disagree.
    """

    def __init__(self, kernels: Mapping[str, Kernel] | Iterable[Kernel]) -> None:
        given = list(kernels.values() if isinstance(kernels, Mapping) else kernels)
        for each in given:
            if not isinstance(each, Kernel):
                what = type(each).__name__
                raise Error(f'a pipeline takes kernels, such as module["main"], and no {what}')
        self.kernels = dict(kernels) if isinstance(kernels, Mapping) else _labelled(given)
        self.disagreements: list[Disagreement] = []
        self.warnings: list[str] = []
        self._arguments: list[Argument] = []
        self._names: set[str] = set()
        self._descriptors: list[Descriptor] = []
        self._push_ranges: list[PushRange] = []
        self._unknown: list[str] = []
        if not self.kernels:
            raise Error("a pipeline needs at least one shader")

        bindings: dict[tuple[int, int], list[_Use]] = {}
        pushed, unbound = [], []
        for shader, kernel in self.kernels.items():
            if kernel.stage is None:
                raise Error(f"{shader} is no shader, so it cannot be a stage of a pipeline")
            if argument := push_constants(kernel):
                pushed.append(_Use(shader, kernel.stage, argument))
            for argument in kernel.arguments:
                if argument.set is not None and argument.binding is not None:
                    uses = bindings.setdefault((argument.set, argument.binding), [])
                    uses.append(_Use(shader, kernel.stage, argument))
                elif _is_shared_without_binding(argument):
                    unbound.append(argument)
        for (number, binding), uses in sorted(bindings.items()):
            self._bind(number, binding, uses)
        self._push(pushed)
        for argument in {(a.name, a.rule, a.shape): a for a in unbound}.values():
            self._add(argument)

    @property
    def descriptors(self) -> list[Descriptor]:
        """By set and binding."""
        self._require_agreement()
        if self._unknown:
            raise Error(f"the descriptor sets cannot be laid out: {self._unknown[0]}")
        return self._descriptors

    @property
    def push_ranges(self) -> list[PushRange]:
        self._require_agreement()
        return self._push_ranges

    @cached_property
    def merged(self) -> Kernel:
        """Each argument that stages can share, once. A push range is a block of its own."""
        self._require_agreement()
        layout = next(iter(self.kernels.values())).data_layout
        return Kernel("pipeline", tuple(self._arguments), 0, None, layout, is_typed=True)

    def block(self, name: str) -> Kernel:
        """With the members of every stage that declares it."""
        return self.merged.block(name)

    def _require_agreement(self) -> None:
        if self.disagreements:
            others = len(self.disagreements) - 1
            more = f" (and {others} more, which `abidsl verify` lists)" if others else ""
            raise Error(f"the stages disagree: {self.disagreements[0]}{more}")

    def _add(self, argument: Argument, suffix: object = None) -> str:
        """Returns its name, which gains the suffix or its index if another has the same."""
        name, index = argument.name, len(self._arguments)
        while name in self._names:
            name, suffix = f"{name}_{suffix or index}", None
        self._names.add(name)
        self._arguments.append(replace(argument, name=name, index=index))
        return name

    def _report(self, use: _Use, found: Sequence[Disagreement]) -> bool:
        """Returns whether the declaration joins the others."""
        if use.must_agree:
            self.disagreements += found
        elif found:
            self.warnings.append(f"{found[0]}; {use.shader} does not use it, so it is left out")
        return not found

    def _bind(self, number: int, binding: int, uses: list[_Use]) -> None:
        place = f"set {number}, binding {binding}"
        uses = _used_first(uses)
        if unknown := [use for use in uses if use.argument.rule not in DESCRIPTOR_TYPES]:
            problem = f"the type of {place} in {unknown[0].shader} is not known"
            self.warnings.append(f"{problem}, so it is not compared")
            if any(use.argument.is_used is not False for use in uses):
                self._unknown.append(problem)
            return
        rule, uses = self._of_one_type(place, uses)
        # A shader may view one binding through several variables, and each element of an array
        # that the host sizes may hold something else. Then only variables of one name must agree.
        per_shader = Counter(use.shader for use in uses)
        has_views = max(per_shader.values()) > 1 or any(use.argument.count == 0 for use in uses)
        views: dict[tuple[str, str | None], list[_Use]] = {}
        for use in uses:
            name = use.argument.name if has_views else ""
            views.setdefault((name, use.argument.rule), []).append(use)
        names, kept = [], []
        for view in views.values():
            agreeing = self._agreeing(place, view)
            names.append(self._add(_merged(agreeing), f"set{number}_binding{binding}"))
            kept += agreeing
        counts = [1 if use.argument.count is None else use.argument.count for use in kept]
        count = max(counts) if all(counts) else 0
        stages = _flags(use for use in kept if use.argument.is_used is not False)
        found = Descriptor(number, binding, DESCRIPTOR_TYPES[rule], count, stages, names[0])
        self._descriptors.append(found)

    def _of_one_type(self, place: str, uses: list[_Use]) -> tuple[str, list[_Use]]:
        """The descriptor type that serves the first shader, and the uses that it also serves."""
        first = uses[0]
        counted = [use for use in uses if use.must_agree]
        rules: dict[str, set[str | None]] = {}
        for use in counted:
            rules.setdefault(use.shader, set()).add(use.argument.rule)
        served = max(rules.values(), key=len)
        every = {use.argument.rule for use in counted}
        if every <= {COMBINED, *HALVES} and (COMBINED in every or len(served) > 1):
            rule, served = COMBINED, {COMBINED, *HALVES}
        elif len(served) > 1:
            rule = MUTABLE
            kinds = " and ".join(sorted(map(str, served)))
            self.warnings.append(f"{place} is {kinds} at once, so it needs a mutable descriptor")
        else:
            rule = str(first.argument.rule)
        example = next(use for use in counted if use.argument.rule in served)
        kept = []
        for use in uses:
            if use.argument.rule in served:
                kept.append(use)
            else:
                self._report(use, [Disagreement(place, None, _contrast(example, use))])
        return rule, kept

    def _agreeing(self, place: str, uses: list[_Use]) -> list[_Use]:
        arguments = without_fillers([use.argument for use in uses])
        uses = [use._replace(argument=own) for use, own in zip(uses, arguments, strict=True)]
        block = SharedBlock(names_may_repeat=place == _PUSH_CONSTANTS)
        kept: list[_Use] = []
        for use in uses:
            shape, found = use.argument.shape, []
            if kept and not _are_alike(kept[0].argument, use.argument):
                found.append(Disagreement(place, None, _contrast(kept[0], use)))
            if shape is None and len(uses) > 1:
                self.warnings.append(
                    f"{place} is not compared with {use.shader}, where it is unknown"
                )
            conflicts = block.conflicts(use.shader, shape) if isinstance(shape, Struct) else ()
            for byte, text, is_only_names in conflicts:
                if is_only_names:
                    self.warnings.append(
                        f"{Disagreement(place, byte, text)}; only the names differ"
                    )
                else:
                    found.append(Disagreement(place, byte, text))
            if self._report(use, found):
                kept.append(use)
                if isinstance(shape, Struct):
                    block.add(use.shader, shape)
        return kept

    def _push(self, uses: list[_Use]) -> None:
        declared = {use.shader: range_of(use.argument) for use in uses}
        uses = self._agreeing(_PUSH_CONSTANTS, _used_first([u for u in uses if u.argument.size]))
        uses = [use for use in uses if use.must_agree]
        for group in _push_groups(uses, declared):
            argument = _merged(group)
            name = self._add(argument, group[0].stage)
            self._push_ranges.append(PushRange(_flags(group), *range_of(argument), name))


def run_together(kernels: Iterable[Kernel]) -> bool:
    """Whether a module's entry points can only be the stages of one pipeline.

    Otherwise they are alternatives, as several compute or several fragment shaders are.
    """
    stages = [kernel.stage for kernel in kernels]
    if set(stages) <= _RAY_TRACING:
        return True
    return len(set(stages)) == len(stages) and set(stages) <= _GRAPHICS


def _labelled(kernels: list[Kernel]) -> dict[str, Kernel]:
    labels = [f"the {k.stage} shader" if k.stage else f"kernel '{k.name}'" for k in kernels]
    uses = Counter(labels)
    return {
        label if uses[label] == 1 else f"{label} at index {index}": kernel
        for index, (label, kernel) in enumerate(zip(labels, kernels, strict=True))
    }


def _is_shared_without_binding(argument: Argument) -> bool:
    """A block in a heap or behind an address. Constants and records belong to one shader."""
    is_own = argument.offset is not None or argument.address_space == _SHADER_RECORD
    return isinstance(argument.shape, Struct) and not is_own


def _used_first(uses: list[_Use]) -> list[_Use]:
    used = [use for use in uses if use.argument.is_used is not False]
    unused = [use for use in uses if use.argument.is_used is False]
    return used + [use._replace(must_agree=not used) for use in unused]


def _flags(uses: Iterable[_Use]) -> int:
    flags = 0
    for use in uses:
        flags |= use.stage.flag
    return flags


def _are_alike(a: Argument, b: Argument) -> bool:
    """In all but a block's members. A shader need not state an image's format."""
    if 0 not in (a.count, b.count) and (a.count or 1) != (b.count or 1):
        return False
    if a.image_format and b.image_format and a.image_format != b.image_format:
        return False
    if a.shape is None or b.shape is None or isinstance(a.shape, Struct):
        return True
    # HLSL has no type for a shadow texture, so compilers mark it as they like.
    return a.shape.name.removesuffix("Shadow") == b.shape.name.removesuffix("Shadow")


def _contrast(first: _Use, second: _Use) -> str:
    return f"{_described(first)}, but {_described(second)}"


def _described(use: _Use) -> str:
    argument = use.argument
    facts = (argument.rule, argument.shape.name if argument.shape else None, argument.image_format)
    return f"{use.shader} has {declarator(argument)} ({', '.join(filter(None, facts))})"


def _merged(uses: list[_Use]) -> Argument:
    arguments = [use.argument for use in uses]
    first = arguments[0]
    if len({argument.access for argument in arguments}) > 1:
        first = replace(first, access=Access.READ_WRITE)
    if any(argument.count == 0 for argument in arguments):
        first = replace(first, count=0)
    if any(argument.shape is None for argument in arguments):
        return replace(first, shape=None, size=None)
    blocks = [argument.shape for argument in arguments if isinstance(argument.shape, Struct)]
    if not blocks:
        return first
    shape = merged_block(blocks)
    return replace(first, shape=shape, size=shape.size)


def _push_groups(uses: list[_Use], declared: Mapping[str, Range]) -> Iterator[list[_Use]]:
    """By offset. Vulkan lets a stage be in only one range, and ranges that overlap are joined."""
    extents: dict[Stage, tuple[int, int]] = {}
    for use in uses:
        start, size = declared[use.shader]
        low, high = extents.get(use.stage, (start, start + size))
        extents[use.stage] = min(low, start), max(high, start + size)
    groups: list[set[Stage]] = []
    end = 0
    for stage in sorted(extents, key=lambda stage: extents[stage]):
        if not groups or extents[stage][0] >= end:
            groups.append(set())
        groups[-1].add(stage)
        end = max(end, extents[stage][1])
    for stages in groups:
        yield [use for use in uses if use.stage in stages]
