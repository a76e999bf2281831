"""A spec as the tables that generated code holds, before they are spelled in any language.

A key that has the same name in the model and in the runtime needs no line here.
"""

from typing import Any

from .. import runtime as rt
from ..lower.blocks import rule_values
from ..lower.fields import Group, Implicit
from ..lower.placement import Placement
from ..spec import model
from ..spec.conditions import Key, tests_in
from .records import record_view, route_of
from .rows import Named, Row, field_rows, like, rows_like

_DEFINED = ("data_layout", "address_spaces", "images", "pipes", "records")


class Tables:
    def __init__(self, spec: model.Spec) -> None:
        self.spec = spec
        self.data_layout = rt.DataLayout(spec.data_layout)
        self.space_numbers = {space.name: space.number for space in spec.address_spaces}
        spaces = sorted(spec.address_spaces, key=lambda space: space.number)
        self.address_spaces = tuple(map(self._address_space, spaces))
        self.images = rows_like(rt.Image, spec.images)
        self.block_layouts = tuple(map(_block_layout, spec.block_layouts))
        self.annotations = tuple(
            Row(like(rt.AnnotationKey, key, keys=key.key), key.doc) for key in spec.annotations.keys
        )
        self.header = field_rows(spec, spec.placement.header.fields)
        self.implicit = field_rows(spec, spec.implicit_arguments.fields)
        self.filled = Implicit(spec)
        symbols = spec.pipes.specialize.symbols
        self.pipes = tuple(
            Row(like(rt.PipeBuiltin, pipe, specialized=symbols(pipe.name)), pipe.doc)
            for pipe in spec.pipes.builtins
        )
        self.records = tuple(record_view(spec, record, self.data_layout) for record in spec.records)

    def _address_space(self, space: model.AddressSpace) -> Row[rt.AddressSpaceInfo]:
        bits = self.data_layout.pointer(space.number).bits
        null = space.null_value % (1 << bits)
        return Row(rt.AddressSpaceInfo(space.name, space.number, (bits + 7) // 8, null), space.doc)

    def target(self, rules: Placement) -> rt.Target:
        """To be printed, not run: a member may be a `Named`, a `Row` or a lowered function."""
        spec, placement, block = self.spec, self.spec.placement, self.spec.implicit_arguments
        marks, detect = spec.kernels, spec.detect
        flags, route = dict(detect.module_flag), block.route and route_of(spec, block.route)
        return like(
            rt.Target,
            placement,
            **{name: Named(name) for name in _DEFINED},
            annotation_keys=Named("annotation_keys", is_private=True) if self.annotations else (),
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
            families=tuple(
                Row(rt.Family(f.name, f.names), f.doc) for f in spec.processors.families
            ),
            reads_family=rules.reads_family,
            fixed_offsets=Row(placement.offsets == "fixed", placement.doc),
            min_buffer_align=placement.buffer_align,
            header=like(rt.Block, placement.header, fields=Named("header")),
            implicit=like(rt.Block, block, fields=Named("implicit_arguments"), route=route),
            implicit_since_llvm=block.since_llvm,
            groups=tuple(map(_group, self.filled.groups)),
            local_memory=spec.local_memory and self._local_memory(spec.local_memory),
            launch_bounds=rows_like(rt.LaunchBound, spec.every_launch_bound()),
            block_layouts=Named("block_layouts") if self.block_layouts else {},
            device_limits=rows_like(rt.DeviceLimit, spec.device_limits),
            constant_spaces=tuple(self.space_numbers[n] for n in spec.constants.address_spaces),
            most_for_each=rules.room[0],
            most_besides=rules.room[1],
            classify=rules.classify,
            lay_out=rules.lay_out,
            place=rules.place if rules.place.body else None,
            has_block=rules.has_block if block.when else None,
            add_block=rules.add_block if rules.add_block.body else None,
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


def _block_layout(rule: model.BlockLayout) -> Row[rt.BlockLayout]:
    keys: dict[str, Any] = {"steps": Named("block_steps", is_private=True), **rule_values(rule)}
    return Row(rt.BlockLayout(rule.name, **keys), rule.doc)


def _group(group: Group) -> Row[rt.Group]:
    entry, fields = group
    if isinstance(entry, model.TrailingField):
        return Row(rt.Group(fields, is_companion=entry.for_each is not None), entry.doc)
    if isinstance(entry, model.LeadingField):
        return Row(rt.Group(fields, rule=entry.name), entry.doc)
    extension = rt.Extension(entry.extension) if entry.extension else None
    return Row(rt.Group(fields, extension, entry.name, is_companion=True), entry.doc)
