"""A spec as the tables that generated code holds, before they are spelled in any language."""

from functools import cached_property
from typing import Any, TypeVar

from .. import runtime as rt
from ..spec import model
from ..spec.conditions import Key, tests_in
from .records import RecordView, record_view, route_of
from .rows import Row, field_rows

_Value = TypeVar("_Value")


class Tables:
    def __init__(self, spec: model.Spec) -> None:
        self.spec = spec
        self.data_layout = rt.DataLayout(spec.data_layout)
        self.space_numbers = {space.name: space.number for space in spec.address_spaces}

    @cached_property
    def address_spaces(self) -> list[Row[rt.AddressSpaceInfo]]:
        rows = []
        for space in sorted(self.spec.address_spaces, key=lambda space: space.number):
            bits = self.data_layout.pointer(space.number).bits
            null = space.null_value % (1 << bits)
            info = rt.AddressSpaceInfo(space.name, space.number, (bits + 7) // 8, null)
            rows.append(Row(info, space.doc))
        return rows

    @cached_property
    def images(self) -> list[Row[rt.Image]]:
        return [
            Row(
                rt.Image(image.name, image.dimensions, tuple(map(rt.Access, image.access))),
                image.doc,
            )
            for image in self.spec.images
        ]

    @cached_property
    def spellings(self) -> dict[str, rt.Spelling]:
        return {
            text: rt.Spelling(type_name, _access(access), spelling.qualifier)
            for spelling in self.spec.spellings
            for text, type_name, access in spelling.expand()
        }

    @cached_property
    def block_layouts(self) -> list[Row[rt.BlockLayout]]:
        return [
            Row(
                rt.BlockLayout(
                    rule.name,
                    rt.VectorAlign(rule.vector_align),
                    rule.min_array_align,
                    rule.min_matrix_align,
                    rule.min_struct_align,
                    rule.final_padding,
                ),
                rule.doc,
            )
            for rule in self.spec.block_layouts
        ]

    @cached_property
    def device_limits(self) -> list[Row[rt.DeviceLimit]]:
        return [
            Row(rt.DeviceLimit(limit.name, limit.of, limit.most, limit.rules), limit.doc)
            for limit in self.spec.device_limits
        ]

    @cached_property
    def detection(self) -> rt.Detection:
        detect = self.spec.detect
        flags = dict(detect.module_flag)
        return rt.Detection(detect.triple, flags, detect.without_flag, detect.priority)

    @cached_property
    def kernels(self) -> rt.KernelMarks:
        marks = self.spec.kernels
        conventions = dict(marks.calling_conventions)
        return rt.KernelMarks(
            conventions, marks.annotation, marks.named_metadata, marks.function_attribute
        )

    @cached_property
    def argument_metadata(self) -> rt.ArgumentMetadata:
        keys = self.spec.argument_metadata
        return rt.ArgumentMetadata(
            keys.name, keys.type_name, keys.declared_type, keys.access, keys.qualifiers
        )

    @cached_property
    def annotations(self) -> list[Row[rt.AnnotationKey]]:
        return [
            Row(
                rt.AnnotationKey(
                    key.name,
                    key.key,
                    key.marks,
                    rt.Encoding(key.encoding),
                    key.lanes,
                    key.attribute,
                    key.calling_convention,
                ),
                key.doc,
            )
            for key in self.spec.annotations.keys
        ]

    @cached_property
    def watched_calls(self) -> tuple[str, ...]:
        tests = (test for condition in self.spec.conditions() for test in tests_in(condition))
        about_calls = (Key.PASSED_TO, Key.MODULE_CALLS)
        patterns = {str(value) for t in tests if t.key in about_calls for value in t.values}
        return tuple(sorted(patterns))

    @cached_property
    def families(self) -> list[Row[rt.Family]]:
        origins = {origin.name: origin for origin in self.spec.placement.origins}
        rows = []
        for family in self.spec.processors.families:
            origin = origins.get(family.name, model.Origin(name=family.name, base=0))
            value = rt.Family(family.name, family.names, origin.base, origin.up_to)
            rows.append(Row(value, f"{family.doc} {origin.doc}"))
        return rows

    @cached_property
    def verdicts(self) -> list[Row[rt.Verdict]]:
        """The last one has no condition."""
        rows = [Row(_verdict(rule), rule.doc, rule.when) for rule in self.spec.arguments]
        return _ending_with(rows, rt.Verdict("", refuse="no rule of the target matches it"))

    @cached_property
    def slots(self) -> list[Row[rt.Slot]]:
        """The last one has no condition."""
        rows = [Row(self._slot(rule), rule.doc, rule.when) for rule in self.spec.placement.slots]
        return _ending_with(rows, rt.Slot())

    def _slot(self, rule: model.SlotRule) -> rt.Slot:
        then: dict[str, Any] = vars(rule.then) | {
            "as_pointer_to": self.space_numbers.get(rule.then.as_pointer_to or ""),
            "extension": _extension(rule.then.extension),
        }
        return rt.Slot(rule.name, **then)

    @cached_property
    def limits(self) -> list[Row[rt.Limit]]:
        rows = []
        for limit in sorted(self.spec.placement.limits, key=lambda limit: limit.size):
            reason = f"it takes the arguments past the limit of {limit.size} bytes"
            if limit.processor:
                reason += " on this processor"
            if limit.feature:
                reason += f" before {limit.feature}{limit.below}"
            value = rt.Limit(limit.size, reason, limit.processor, limit.feature, limit.below or 0)
            rows.append(Row(value, limit.doc))
        return rows

    @cached_property
    def header(self) -> tuple[Row[rt.Field], ...]:
        return field_rows(self.spec.placement.header.fields)

    @cached_property
    def implicit(self) -> tuple[Row[rt.Field], ...]:
        return field_rows(self.spec.implicit_arguments.fields)

    @cached_property
    def implicit_extension(self) -> rt.Extension | None:
        return _extension(self.spec.implicit_arguments.extension)

    @cached_property
    def implicit_route(self) -> rt.Route | None:
        route = self.spec.implicit_arguments.route
        return route_of(self.spec, route) if route else None

    @cached_property
    def companions(self) -> list[Row[rt.Companion]]:
        rows = []
        for entry in self.spec.companions:
            field = model.Field(name=entry.name, offset=0, type=entry.type, lanes=entry.lanes)
            fields = tuple(lane.value for lane in field_rows([field]))
            value = rt.Companion(entry.name, entry.type_name, fields, _extension(entry.extension))
            rows.append(Row(value, entry.doc, entry.inserted_when))
        return rows

    @cached_property
    def local_memory(self) -> rt.LocalMemory | None:
        if not (local := self.spec.local_memory):
            return None
        number = self.space_numbers[local.address_space]
        reserved = local.reserved
        return rt.LocalMemory(
            number, local.raise_align_up_to, local.allocator, reserved.size, reserved.cpus
        )

    @cached_property
    def launch_bounds(self) -> list[Row[rt.LaunchBound]]:
        return [
            Row(
                rt.LaunchBound(
                    b.name, b.annotation, b.metadata, b.flag_attribute, b.range_attribute, b.default
                ),
                b.doc,
            )
            for b in self.spec.every_launch_bound()
        ]

    @cached_property
    def constant_spaces(self) -> tuple[int, ...]:
        return tuple(self.space_numbers[name] for name in self.spec.constants.address_spaces)

    @cached_property
    def pipes(self) -> list[Row[rt.PipeBuiltin]]:
        symbols = self.spec.pipes.specialize.symbols
        return [
            Row(
                rt.PipeBuiltin(pipe.name, pipe.operands, pipe.returns, symbols(pipe.name)), pipe.doc
            )
            for pipe in self.spec.pipes.builtins
        ]

    @cached_property
    def records(self) -> list[RecordView]:
        return [record_view(self.spec, record, self.data_layout) for record in self.spec.records]


def _access(word: str | None) -> rt.Access | None:
    return rt.Access(word) if word else None


def _extension(word: str | None) -> rt.Extension | None:
    return rt.Extension(word) if word else None


def _verdict(rule: model.Rule) -> rt.Verdict:
    then = rule.then
    kind = rt.Kind(then.kind or rt.Kind.UNKNOWN)
    return rt.Verdict(rule.name, kind, _access(then.access), then.pointee_align, then.refuse)


def _ending_with(rows: list[Row[_Value]], otherwise: _Value) -> list[Row[_Value]]:
    return rows if rows and rows[-1].when is None else [*rows, Row(otherwise)]
