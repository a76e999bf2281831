"""A spec as the tables that generated code holds, before they are spelled in any language.

A key that has the same name in the model and in the runtime needs no line here.
"""

from typing import TypeVar

from .. import runtime as rt
from ..spec import model
from ..spec.conditions import Key, tests_in
from .records import record_view, route_of
from .rows import RULES, Named, Row, field_rows, filling, like, rows_like

_Value = TypeVar("_Value")

_DEFINED = ("data_layout", "address_spaces", "images", "annotation_keys", "pipes", "records")


class Tables:
    def __init__(self, spec: model.Spec) -> None:
        self.spec = spec
        self.data_layout = rt.DataLayout(spec.data_layout)
        self.space_numbers = {space.name: space.number for space in spec.address_spaces}
        spaces = sorted(spec.address_spaces, key=lambda space: space.number)
        self.address_spaces = tuple(map(self._address_space, spaces))
        self.images = rows_like(rt.Image, spec.images)
        self.block_layouts = rows_like(rt.BlockLayout, spec.block_layouts)
        self.annotations = tuple(
            Row(like(rt.AnnotationKey, key, keys=key.key), key.doc) for key in spec.annotations.keys
        )
        self.header = field_rows(spec, spec.placement.header.fields)
        self.implicit = field_rows(spec, spec.implicit_arguments.fields)
        self.companions = tuple(_companion(spec, entry) for entry in spec.companions)
        self.trailing = tuple(_trailing(spec, entry) for entry in spec.trailing_arguments)
        self.repeated = tuple(row for row in self.trailing if row.value.is_repeated)
        symbols = spec.pipes.specialize.symbols
        self.pipes = tuple(
            Row(like(rt.PipeBuiltin, pipe, specialized=symbols(pipe.name)), pipe.doc)
            for pipe in spec.pipes.builtins
        )
        self.records = tuple(record_view(spec, record, self.data_layout) for record in spec.records)
        unmatched = rt.Verdict("", refuse="no rule of the target matches it")
        self.verdicts = _ending_with([*map(_verdict, spec.arguments)], unmatched)
        self.slots = _ending_with([*map(self._slot, spec.placement.slots)], rt.Slot())
        self.limits = tuple(map(_limit, sorted(spec.placement.limits, key=lambda x: x.size)))
        self.target = self._target()
        """To be printed, not run: some members are a `Named`, a `Row` or a tuple of rows."""

    def _address_space(self, space: model.AddressSpace) -> Row[rt.AddressSpaceInfo]:
        bits = self.data_layout.pointer(space.number).bits
        null = space.null_value % (1 << bits)
        return Row(rt.AddressSpaceInfo(space.name, space.number, (bits + 7) // 8, null), space.doc)

    def _slot(self, rule: model.SlotRule) -> Row[rt.Slot]:
        space = self.space_numbers.get(rule.then.as_pointer_to or "")
        slot = like(rt.Slot, rule.then, rule=rule.name, as_pointer_to=space)
        return Row(slot, rule.doc, rule.when)

    def _target(self) -> rt.Target:
        spec, placement, block = self.spec, self.spec.placement, self.spec.implicit_arguments
        marks, detect = spec.kernels, spec.detect
        flags, route = dict(detect.module_flag), block.route and route_of(spec, block.route)
        return like(
            rt.Target,
            placement,
            **{name: Named(name) for name in (*_DEFINED, *RULES)},
            name=spec.name,
            doc=spec.doc,
            evidence=spec.evidence,
            triple=spec.triple,
            detection=rt.Detection(
                detect.triple,
                flags,
                detect.without_flag,
                detect.priority,
                dict(spec.processors.in_triple),
            ),
            spellings={
                text: rt.Spelling(name, rt.Access(access) if access else None, spelling.qualifier)
                for spelling in spec.spellings
                for text, name, access in spelling.expand()
            },
            kernels=like(
                rt.KernelMarks, marks, calling_conventions=dict(marks.calling_conventions)
            ),
            argument_metadata=like(rt.ArgumentMetadata, spec.argument_metadata),
            annotation_metadata=spec.annotations.metadata,
            watched_calls=_asked(spec, Key.PASSED_TO, Key.MODULE_CALLS),
            facts=_asked(spec, Key.STATED),
            default_cpu=spec.processors.default,
            families=tuple(_family(family, placement) for family in spec.processors.families),
            fixed_offsets=Row(placement.offsets == "fixed", placement.doc),
            min_buffer_align=placement.buffer_align,
            limits=self.limits,
            header=like(rt.Block, placement.header, fields=Named("header")),
            implicit=like(rt.Block, block, fields=Named("implicit_arguments"), route=route),
            implicit_since_llvm=block.since_llvm,
            companions=self.companions,
            trailing=self.trailing,
            local_memory=spec.local_memory and self._local_memory(spec.local_memory),
            launch_bounds=rows_like(rt.LaunchBound, spec.every_launch_bound()),
            block_layouts=Named("block_layouts") if self.block_layouts else {},
            device_limits=rows_like(rt.DeviceLimit, spec.device_limits),
            constant_spaces=tuple(self.space_numbers[n] for n in spec.constants.address_spaces),
        )

    def _local_memory(self, local: model.LocalMemory) -> rt.LocalMemory:
        return like(
            rt.LocalMemory,
            local,
            address_space=self.space_numbers[local.address_space],
            reserved=local.reserved.size,
            reserved_on=local.reserved.cpus,
        )


def _asked(spec: model.Spec, *keys: Key) -> tuple[str, ...]:
    tests = (test for condition in spec.conditions() for test in tests_in(condition))
    return tuple(sorted({str(value) for t in tests if t.key in keys for value in t.values}))


def _family(family: model.Family, placement: model.Placement) -> Row[rt.Family]:
    origins = (origin for origin in placement.origins if origin.name == family.name)
    origin = next(origins, model.Origin(name=family.name, base=0))
    value = rt.Family(family.name, family.names, origin.base, origin.up_to)
    return Row(value, f"{family.doc} {origin.doc}".strip())


def _limit(limit: model.Limit) -> Row[rt.Limit]:
    reason = f"it takes the arguments past the limit of {limit.size} bytes"
    if limit.processor:
        reason += " on this processor"
    if limit.feature:
        reason += f" before {limit.feature}{limit.below}"
    value = like(rt.Limit, limit, reason=reason, family=limit.processor, below=limit.below or 0)
    return Row(value, limit.doc)


def _companion(spec: model.Spec, entry: model.Companion) -> Row[rt.Companion]:
    field = model.Field(name=entry.name, offset=0, type=entry.type, lanes=entry.lanes)
    fields = tuple(lane.value for lane in field_rows(spec, [field]))
    return Row(like(rt.Companion, entry, fields=fields), entry.doc, entry.inserted_when)


def _trailing(spec: model.Spec, entry: model.TrailingField) -> Row[rt.Companion]:
    fields = tuple(lane.value for lane in field_rows(spec, [entry]))
    align = max(entry.align, entry.element_size)
    group = rt.Companion(entry.name, "", fields, align=align, is_repeated=bool(entry.for_each))
    return Row(group, entry.doc, entry.for_each or entry.when)


def _verdict(rule: model.Rule) -> Row[rt.Verdict]:
    kind = rt.Kind(rule.then.kind or rt.Kind.UNKNOWN)
    filled = filling(rule.then.value, rule.then.dimension) if kind is rt.Kind.IMPLICIT else {}
    verdict = like(rt.Verdict, rule.then, rule=rule.name, kind=kind, **filled)
    return Row(verdict, rule.doc, rule.when)


def _ending_with(rows: list[Row[_Value]], otherwise: _Value) -> list[Row[_Value]]:
    """The last row has no condition."""
    return rows if rows and rows[-1].when is None else [*rows, Row(otherwise)]
