"""The arithmetic of block rules, such as std140. A caller walks a type, and takes these steps."""

from typing import NamedTuple

from ..spec import model
from . import building as b
from . import tree
from .tree import U32, U64, Expression, Field, Origin, Passing, Plain, Variable

RULE_FIELDS = (
    Field("whole_vectors", Plain.BOOL, "A vector is aligned as a whole, and not as one lane."),
    Field("min_array_align", U32),
    Field("min_matrix_align", U32),
    Field("min_struct_align", U32),
    Field("final_padding", Plain.BOOL),
    Field("boundary", U32, "If it is not 0, no member straddles a multiple of it."),
)


def rule_values(rule: model.BlockLayout) -> dict[str, int]:
    """Of each of `RULE_FIELDS`."""
    return {
        "whole_vectors": rule.vector_align == "power_of_two",
        **{field.name: getattr(rule, field.name) for field in RULE_FIELDS[1:]},
    }


class Steps(NamedTuple):
    vector: tree.Function
    repeated: tree.Function
    member_offset: tree.Function
    finished: tree.Function


class Blocks:
    def __init__(self, spec: model.Spec, origin: Origin) -> None:
        """`origin` is that of the two structs."""
        self._has_boundary = any(rule.boundary for rule in spec.block_layouts)
        doc = "How the members of a block lie."
        self.rule = tree.Struct(tree.Named("block_layout", origin), doc, RULE_FIELDS)
        self.footprint = tree.Struct(
            tree.Named("footprint", origin),
            "The room that a type takes in a block. The caller states a scalar's.",
            (
                Field("size", U64),
                Field("align", U32 if origin is Origin.OWN else U64),
                Field("stride", U64, "Between an array's elements or a matrix's vectors."),
            ),
        )
        self._rule = Variable(self.rule.type, "rule", Passing.READ)
        self._count = Variable(self.footprint.fields[1].type, "count")
        self._align = Variable(self._count.type, "align")
        self.steps = Steps(self._vector(), self._repeated(), self._offset(), self._finished())

    def _key(self, name: str) -> Expression:
        return b.member(self._rule, self.rule, name)

    def _part(self, name: str) -> tuple[Variable, Expression, Expression]:
        part = Variable(self.footprint.type, name)
        return part, b.member(part, self.footprint, "size"), b.member(part, self.footprint, "align")

    def _giving(self, *values: b.Operand) -> tree.Statement:
        pairs = zip(self.footprint.fields, values, strict=True)
        members = tuple((field.name, b.converted(value, field.type)) for field, value in pairs)
        return tree.Return(tree.New(self.footprint.type, members))

    def _function(self, name: str, *parameters: Variable, body: b.Statements) -> tree.Function:
        return b.function(name, (self._rule, *parameters), body, returns=self.footprint.type)

    def _vector(self) -> tree.Function:
        (lane, lane_size, lane_align), size = self._part("lane"), Variable(U64, "size")
        whole = b.smaller(b.power_of_two(size), 1 << 31)
        align = b.choice(self._key("whole_vectors"), whole, lane_align)
        body = b.let(size, b.binary(lane_size, "*", self._count)), self._giving(size, align, 0)
        return self._function("vector_footprint", lane, self._count, body=body)

    def _repeated(self) -> tree.Function:
        element, element_size, element_align = self._part("element")
        least, stride = Variable(self._align.type, "least"), Variable(U64, "stride")
        whole = b.binary(stride, "*", self._count)
        trimmed = b.binary(whole, "-", b.binary(stride, "-", element_size))
        is_padded = b.any_of(self._key("final_padding"), b.binary(self._count, "==", 0))
        body = (
            b.let(self._align, b.larger(element_align, least)),
            b.let(stride, b.round_up(element_size, self._align)),
            self._giving(b.choice(is_padded, whole, trimmed), self._align, stride),
        )
        return self._function("repeated_footprint", element, self._count, least, body=body)

    def _offset(self) -> tree.Function:
        (member, size, align), end = self._part("member"), Variable(U64, "end")
        offset, boundary = Variable(U64, "offset"), self._key("boundary")
        body: b.Statements = tree.Return(b.round_up(end, align))
        if self._has_boundary:
            last = b.binary(b.binary(offset, "%", boundary), "+", size)
            straddles = b.all_of(b.binary(boundary, "!=", 0), b.binary(last, ">", boundary))
            chosen = b.choice(straddles, b.round_up(offset, boundary), offset)
            body = b.let(offset, b.round_up(end, align)), tree.Return(chosen)
        doc = "Where a member starts, after those that end at `end`."
        return b.function("member_offset", (self._rule, end, member), body, returns=U64, doc=doc)

    def _finished(self) -> tree.Function:
        end = Variable(U64, "end")
        size = b.choice(self._key("final_padding"), b.round_up(end, self._align), end)
        body = self._giving(size, self._align, 0)
        return self._function("struct_footprint", end, self._align, body=body)
