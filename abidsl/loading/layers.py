"""A user's spec over kernels that are already laid out: a binary, PTX or saved JSON.

The file's offsets stand. The rules and fields that the spec itself writes are applied on top.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ..kernels.deferred import Deferred, deferred
from ..kernels.module import Module
from ..runtime import Argument, Error, Function, Kernel, Kind, Parameter, Refusal, Target
from ..runtime.model import types
from ..runtime.model.arguments import renumbered
from ..runtime.model.data_layout import round_up
from ..runtime.placement.classification import classify, deciding_rule, field_argument
from ..runtime.placement.offsets import block_fields, family_name
from ..runtime.placement.rules import Context, Passed
from ..runtime.source_types.slots import HANDLES
from ..spec.conditions import Condition, Key, tests_in
from ..spec.model import Entry, Spec
from ..targets import catalog, detection

_ANSWERABLE = (
    *(Key.TYPE, Key.POINTER_TO, Key.BITS, Key.BITS_ABOVE, Key.EMPTY, Key.ACCESS, Key.IMAGE),
    *(Key.NAME, Key.POSITION, Key.PROCESSOR),
)
"""The tests that a file can answer, or that `_possible_types` shows it cannot."""
_FILLING = ("source", "lane", "constant", "formula")
_IMPLICIT = (
    *("name", "index", "kind", "rule", "address_space", "pointee_align", "is_declared"),
    *_FILLING,
)


def apply_layer(module: Module, target: Target) -> Module:
    """Kernels that the module builds late stay that way."""
    spec = catalog.spec_of(target)
    generation = _generation(spec, target, module.target) if spec else 0
    if spec is None or generation == 0:
        raise Error(
            f"it was laid out for {module.target}, not {target.name}; leave the target out, or give"
            f" a spec that extends {module.target}"
        )
    layer = _Layer(target, spec, generation)
    kernels, errors = deferred((name, partial(layer.build, module, name)) for name in module.names)
    warnings = (*module.warnings, *layer.doubts())
    result = replace(module, target=target.name, kernels=kernels, errors=errors, warnings=warnings)
    return result if isinstance(module.kernels, Deferred) else result.built()


def _generation(spec: Spec, layer: Target, built: str) -> int:
    """How many of the spec's files are laid over the target that a file was built for, if any."""
    names = spec.lineage
    if built in names:
        return names.index(built)
    shipped = catalog.names()
    base = next((name for name in names if name in shipped), None)
    if not base or built not in shipped:
        return 0
    # Two versions of a target may differ in nothing that a layer sees.
    generation, ours, theirs = names.index(base), catalog.target(base), catalog.target(built)
    is_front_end = spec.versions is not None and spec.versions.writes_files
    has_only_rules = is_front_end and detection.are_alike(layer, ours)
    if detection.are_alike(ours, theirs) or (has_only_rules and ours.triple == theirs.triple):
        return generation
    return 0


class _Layer:
    def __init__(self, target: Target, spec: Spec, generation: int) -> None:
        def is_own(entry: Entry) -> bool:
            return entry.at.path.resolve() in spec.files[:generation]

        self._target = target
        self._base = _base(spec, generation)
        self._rules = {rule.name: rule for rule in spec.arguments if is_own(rule)}
        kinds = [rule.then.kind for rule in spec.arguments]
        self._kinds_before = {rule.name: kinds[:at] for at, rule in enumerate(spec.arguments)}
        fields = (*spec.placement.header.fields, *spec.implicit_arguments.fields)
        self._fields = {lane: f for f in fields if is_own(f) for lane in f.lane_names}
        conditions = [rule.when for rule in self._rules.values()]
        self._may_have_block = _is_open(spec.implicit_arguments.when)
        self._tested = {test.key for when in conditions for test in tests_in(when)}
        placed = (*spec.placement.slots, *spec.leading_arguments, *spec.trailing_arguments)
        self._moves = any(map(is_own, placed))

    def doubts(self) -> Iterator[str]:
        name = self._target.name
        if unknown := sorted(f"`{key}`" for key in self._tested if key not in _ANSWERABLE):
            tested = f"{name} tests {', '.join(unknown)}, which only IR can answer"
            yield f"{tested}; the caller passes each argument that such a rule might take"
        if self._moves or self._target.header.size != self._base.header.size:
            yield f"the file's offsets stand, so the placement that {name} adds is not applied"
        if self._fields and not self._target.fixed_offsets:
            yield f"the compiler chose the implicit arguments, so the fields of {name} are left out"

    def build(self, module: Module, name: str) -> Kernel:
        if name not in module.kernels:
            raise Refusal(module.errors[name])
        kernel = module.kernels[name]
        slots = kernel.parameters
        likeliest = [self._readings(kernel, slots, at)[0] for at in range(len(slots))]
        family = family_name(self._target, kernel.cpu)
        context = Context(Function(name, cpu=kernel.cpu), family, likeliest)
        kernel = self._with_kinds(kernel, slots, context)
        return self._with_fields(kernel, context) if self._target.fixed_offsets else kernel

    def _readings(self, kernel: Kernel, slots: Sequence[Argument], at: int) -> list[Passed]:
        """The parameters that a slot may have come from."""
        slot = slots[at]
        parameter = partial(
            Parameter,
            name=_given_name(kernel, slot),
            type_name=slot.image or "",
            access=slot.access,
        )
        found = _possible_types(self._target, slot)
        return [Passed(self._target, parameter(type), at, len(slots)) for type in found]

    def _with_kinds(self, kernel: Kernel, slots: Sequence[Argument], context: Context) -> Kernel:
        warnings = list(kernel.warnings)
        if Key.NAME in self._tested and slots and not any(_given_name(kernel, s) for s in slots):
            warnings.append(f"{self._target.name} tests names, but a kernel's parameters have none")
        decided: dict[int, Argument] = {}
        for at, slot in enumerate(slots):
            readings = self._readings(kernel, slots, at) if slot.index is not None else ()
            outcomes = [self._outcome(slot, passed, context, at) for passed in readings]
            # The file is said to be this spec's, so a reading that the spec refuses is not the one.
            taken = list(dict.fromkeys(o for o in outcomes if isinstance(o, Argument)))
            refusals = [outcome for outcome in outcomes if isinstance(outcome, Refusal)]
            if refusals and not taken:
                raise refusals[0]
            if len(taken) == 1:
                decided[id(slot)] = taken[0]
            elif taken:
                warnings.append(
                    f"kernel '{kernel.name}': the rules of {self._target.name} need the type of"
                    f" '{slot.name}', which the file does not give, so it is left as it was"
                )
        arguments = (decided.get(id(argument), argument) for argument in kernel.arguments)
        return replace(kernel, arguments=renumbered(arguments), warnings=tuple(warnings))

    def _outcome(
        self, slot: Argument, passed: Passed, context: Context, position: int
    ) -> Argument | Refusal:
        rule = self._rules.get(deciding_rule(self._target, passed, context) or "")
        if rule is None:
            return slot
        # The file has a handle's kind, but not what an earlier rule would have told it by.
        if slot.kind in HANDLES and slot.kind in self._kinds_before[rule.name]:
            return slot
        if doubtful := self._first_open_rule(rule.name, bool(passed.parameter.name)):
            reason = f"the rule '{doubtful}' tests what this file does not tell; give its IR"
            return Refusal(reason, position, f"'{slot.name}'")
        if rule.then.refuse:
            return Refusal(rule.then.refuse, position, f"'{slot.name}'")
        try:
            ruled = classify(self._target, passed, context, slot.index or 0)
        except Refusal as refusal:
            return refusal
        if ruled.index is None:
            return replace(slot, shape=None, **{fact: getattr(ruled, fact) for fact in _IMPLICIT})
        is_block = ruled.kind is Kind.LOCAL_BUFFER
        pointee_align = rule.then.pointee_align or slot.pointee_align or 1
        return replace(
            slot,
            kind=ruled.kind,
            rule=slot.rule and ruled.rule,  # `diff` tells IR from a binary by it.
            access=ruled.access,
            pointee_align=pointee_align if is_block else None,
        )

    def _first_open_rule(self, last: str, has_name: bool) -> str | None:
        """Of the layer's rules up to `last`, one that the file cannot say is true or false."""
        for rule in self._rules.values():
            tests_name = any(test.key is Key.NAME for test in tests_in(rule.when))
            if _is_open(rule.when) or (tests_name and not has_name):
                return rule.name
            if rule.name == last:
                break
        return None

    def _with_fields(self, kernel: Kernel, context: Context) -> Kernel:
        target, block = self._target, self._target.implicit
        if target.header.size == self._base.header.size and target.header != self._base.header:
            header = (field_argument(field, 0, None) for field in target.header.fields)
            kernel = replace(kernel, header=tuple(header))
        declared = [a for a in kernel.arguments if a.index is not None or a.rule]
        appended = {a.name: a for a in kernel.arguments if a.index is None and not a.rule}
        end = max([self._base.header.size, *(_span(a).stop for a in declared)])
        start = self._base.header.size + round_up(end - self._base.header.size, block.align)
        size = kernel.size or 0
        room = self._block_size(size - start, context)
        if room <= 0 or kernel.size is None:
            return kernel
        wanted = block_fields(target, context, room)
        for field in (field for field in block.fields if field.name in self._fields):
            added = field_argument(field, start, block.extension)
            if listed := appended.get(field.name):
                filling = {fact: getattr(added, fact) for fact in _FILLING}
                appended[field.name] = replace(listed, **filling)
            elif field.name in wanted or self._may_have(field.name, field.end <= room):
                if other := overlapped(added, (*declared, *appended.values())):
                    raise Refusal(f"the field '{added.name}' overlaps '{other.name}'")
                appended[field.name] = added
        arguments = (*declared, *sorted(appended.values(), key=lambda a: a.offset or 0))
        if start + room <= size:
            return replace(kernel, arguments=arguments)
        return replace(
            kernel,
            arguments=arguments,
            size=round_up(start + room, target.size_multiple),
            align=kernel.align and max(kernel.align, block.align),
            buffer_align=kernel.buffer_align and max(kernel.buffer_align, block.align),
        )

    def _block_size(self, in_file: int, context: Context) -> int:
        """The bytes of a kernel's implicit block, given those that the file has for it."""
        target, plain_size = self._target, self._base.implicit.size
        if not plain_size:  # The whole block is the layer's.
            has_block = target.has_block is None or target.has_block(context)
            return target.implicit.size if has_block or self._may_have_block else 0
        if in_file < plain_size:  # The kernel has no block, or a part of one.
            return in_file
        return max(in_file, target.implicit.size)

    def _may_have(self, field: str, has_room: bool) -> bool:
        """Filling a field that a kernel never reads is harmless, and leaving one out is not."""
        fits = has_room or not self._target.implicit.omit_past_size
        return fits and _is_open(self._fields[field].when)


def _is_open(condition: Condition | None) -> bool:
    return any(test.key not in _ANSWERABLE for test in tests_in(condition))


def _base(spec: Spec, generation: int) -> Target:
    name = spec.lineage[generation]
    return catalog.target(name if name in catalog.names() else spec.files[generation])


def overlapped(argument: Argument, others: Sequence[Argument]) -> Argument | None:
    """The first of the others that has one of the argument's bytes."""
    own = _span(argument)
    spans = zip(others, map(_span, others), strict=True)
    return next((o for o, s in spans if max(s.start, own.start) < min(s.stop, own.stop)), None)


def _span(argument: Argument) -> range:
    if argument.offset is None:
        return range(max((piece.offset + piece.size for piece in argument.pieces), default=0))
    return range(argument.offset, argument.offset + (argument.size or 0))


def _given_name(kernel: Kernel, slot: Argument) -> str:
    """Nothing, if a reader or a back end only numbered it."""
    is_numbered = slot.name == f"arg{slot.index}" or slot.name.startswith(f"{kernel.name}_param_")
    return "" if is_numbered else slot.name


def _possible_types(target: Target, slot: Argument) -> list[types.Type]:
    """One of each class that fits what the file says."""
    size, layout = slot.size or 0, target.data_layout
    spaces = (types.Pointer(space.number) for space in target.address_spaces)
    pointers: list[types.Type] = [type for type in spaces if layout.size(type) == size]
    if slot.type:  # Some formats write an address as an integer, and then give no kind.
        is_open = slot.kind is Kind.UNKNOWN and isinstance(slot.type, types.Integer)
        return [slot.type, *pointers] if is_open else [slot.type]
    scalars = (types.i8, types.i16, types.i32, types.i64, types.f16, types.f32, types.f64)
    values: list[types.Type] = [type for type in scalars if layout.size(type) == size]
    values.append(types.Struct((types.Array(types.i8, size),)))
    if slot.kind is Kind.UNKNOWN:
        return values + pointers
    return values if slot.kind is Kind.VALUE else pointers or values
