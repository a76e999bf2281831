"""A kernel that is given in LLVM's types. The runtime's `Passed` and `Context` know its facts."""

from collections.abc import Collection

from .. import runtime as rt
from ..runtime.placement import reasons
from ..spec import model
from ..spec.conditions import Test
from . import building as b
from . import tree
from .signature import FLAGS, Signature
from .tree import INDEX, U32, U64, Block, Expression, Field, Maybe, Named, Passing, Plain, Variable

_TYPE_KIND = Named("TypeKind", is_enum=True)
_ACCESS = Maybe(b.enum_type(rt.Access))
_TYPE = Named("Type")
_FORMULA = Named("Formula")
_PASSED = Named("Passed")
_FACTS: dict[str, tree.Type] = {
    "type_class": _TYPE_KIND,
    "access": _ACCESS,
    **dict.fromkeys(("name", "type_name", "declared_type", "fault"), Plain.TEXT),
}
"""Any other is a number."""

_ARGUMENT = tree.Struct(
    Named("Slot"),
    "",
    (
        Field("kind", b.enum_type(rt.Kind)),
        Field("offset", Maybe(U64)),
        *(Field(name, U64) for name in ("size", "align", "pointee_align", "constant")),
        Field("api_size", Maybe(U64)),
        Field("extension", Maybe(b.enum_type(rt.Extension))),
        Field("access", _ACCESS),
        Field("source", Maybe(b.enum_type(rt.Source))),
        Field("lane", U32),
        Field("formula", _FORMULA),
        Field("type", _TYPE),
        *(Field(name, Plain.BOOL) for name in ("bound", "dropped", "is_companion")),
        *(Field(name, Plain.WORD) for name in ("name", "rule", "slot_rule")),
    ),
)
_PLAN = tree.Struct(
    Named("Plan"),
    "",
    (
        Field("arguments", tree.Sequence(_ARGUMENT.type, "count", is_mutable=True, grows=True)),
        *(Field(name, Maybe(INDEX)) for name in ("parameter", "culprit")),
        *(Field(name, Maybe(U64)) for name in ("start", "size")),
        *(Field(name, U64) for name in ("end", "align", "buffer_align")),
    ),
)


class Typed(Signature):
    k = Variable(Named("Context"), "k", Passing.READ)
    p = Variable(_PASSED, "p", Passing.READ)
    parameters = tree.Member(tree.Sequence(_PASSED), k, "parameters")
    argument, plan_struct = _ARGUMENT, _PLAN
    subject = (k, p)
    has_types = True

    def __init__(self, spec: model.Spec) -> None:
        super().__init__(spec)
        offsets = {"fixed": b.TRUE, "stated": self._ask("has_facts")}
        self.has_offsets = offsets.get(spec.placement.offsets, b.FALSE)

    def _ask(self, method: str, *operands: b.Operand, type: tree.Type = Plain.BOOL) -> Expression:
        return b.method(self.k, method, *operands, type=type)

    def _test(self, method: str, *operands: b.Operand) -> Expression:
        return b.method(self.p, method, *operands, type=Plain.BOOL)

    def fact(self, name: str, of: Expression | None = None) -> Expression:
        return tree.Member(_FACTS.get(name, U64), of or self.p, name)

    def is_of_class(self, *classes: str) -> Expression:
        return b.is_any(self.fact("type_class"), *(tree.Enumerator(_TYPE_KIND, c) for c in classes))

    def flag(self, test: Test) -> Expression:
        flag = FLAGS[test.key]
        return (self._ask if flag.of_kernel else self._test)(flag.method, *test.values)

    def points_to(self, space: Expression) -> Expression:
        return self._test("points_to", space)

    def holds(self, scalar: str, classes: Collection[str]) -> Expression:
        return self._test("holds", scalar)

    def is_at(self, position: int) -> Expression:
        return self._test("is_at", tree.Literal(tree.Integer(32, signed=True), position))

    def is_empty(self) -> Expression:
        return self._test("is_empty")

    def is_image(self) -> Expression:
        return self._test("is_image")

    def is_omitted(self) -> Expression:
        return self._test("is_omitted")

    def declared_type(self) -> Expression:
        return self.fact("declared_type")

    def family(self) -> Expression:
        return tree.Member(Plain.TEXT, self.k, "family")

    def version(self, feature: str) -> Expression:
        return self._ask("version", feature, type=U32)

    def without_version(self, limit: model.Limit, blame: Block) -> Block:
        warning = (
            f"no {limit.feature} version is named; assuming {limit.feature}{limit.below} or later,"
            f" since earlier ones allow only {limit.size} bytes of arguments"
        )
        return (tree.Do(b.method(self.plan, "assume", warning, type=Plain.BOOL)),)

    def implicit_size(self, block: model.ImplicitArguments) -> tuple[Block, Expression]:
        name = block.size_attribute or ""
        check = b.when(self._ask("is_malformed", name), b.refuse(reasons.BAD_SIZE))
        return check, self._ask("number", name, block.size, type=U64)

    def start_argument(self, arg: Variable) -> Block:
        return (tree.Do(b.method(arg, "start", self.p, type=Plain.BOOL)),)

    def start_layout(self) -> Block:
        return ()

    def finish_layout(self) -> Block:
        return ()

    def make_implicit(self, arg: Variable, field: rt.Field, name: str | None) -> Block:
        values: dict[str, b.Operand | None] = {
            "name": name,
            "source": field.source,
            "lane": field.lane,
            "constant": field.constant and tree.Literal(U64, field.constant),
            "formula": formula_of(field) if field.formula else None,
        }
        return b.block(b.assign(self.of(arg, key), value) for key, value in values.items() if value)

    def make_companion(self, arg: Variable, first: rt.Field) -> Block:
        return b.assign(self.of(arg, "is_companion"), True)

    def make_pointer(self, arg: Variable, space: int) -> Block:
        return b.assign(self.of(arg, "type"), b.method(self.p, "as_pointer", space, type=_TYPE))

    def make_sized(self, arg: Variable) -> Block:
        return b.assign(self.of(arg, "source"), rt.Source.BLOCK_SIZE)

    def append(self, field: rt.Field) -> tree.Statement:
        return tree.Do(b.method(self.plan, "add", field.name, type=Plain.BOOL))

    def blame(self, arg: Variable, index: Variable) -> Block:
        return b.assign(self.planned("culprit"), index)


def formula_of(field: rt.Field) -> tree.Global:
    """What a typed file declares for a computed argument."""
    return tree.Global(_FORMULA, f"formula_of_{field.name}", tree.Origin.PRIVATE)
