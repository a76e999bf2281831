"""What follows from a launch: each source's value, a record's fields, and a buffer's."""

import ast
from collections.abc import Iterable, Iterator

from .. import runtime as rt
from ..runtime.model.formulas import LARGEST, Formula, launch_fact
from ..runtime.model.launch import FORMULAS
from . import building as b
from . import tree
from .arithmetic import Amount, Arithmetic
from .stated import ARGUMENT, FIELD, FIELDS, IMPLICIT, Stated
from .tree import INDEX, U8, U64, Expression, Failure, Field, Origin, Passing, Plain, Variable

_LANES = tree.Sequence(U64, length=3)
LAUNCH = tree.Struct(
    tree.Named("Launch"),
    "The geometry of one launch. Sizes count work-items, and bytes of local memory.",
    (
        Field("dimensions", INDEX, "From 1 to 3. The lanes past it are ignored."),
        Field("global_size", _LANES),
        Field("local_size", _LANES),
        Field("global_offset", _LANES),
        Field("dynamic_local_size", U64),
    ),
)
LEFT_TO_CALLER = (rt.Source.SUPPLIED, rt.Source.LOCAL_BLOCKS_SIZE)
"""A caller that places local blocks itself is the one who knows their size."""

_launch = Variable(LAUNCH.type, "launch", Passing.READ)
_lane = Variable(INDEX, "lane")
_value = Variable(U64, "value")
_dimensions = b.member(_launch, LAUNCH, "dimensions")
_size, _local, _offset = (Variable(U64, name) for name in ("size", "local", "offset"))
_FAIL = b.refuse("")
_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Mod: "%"}


def _in_lane(name: str) -> Expression:
    return b.item(b.member(_launch, LAUNCH, name), _lane)


def _parsed(node: ast.expr) -> Expression:
    if isinstance(node, ast.BinOp):
        return b.binary(_parsed(node.left), _SIGNS[type(node.op)], _parsed(node.right))
    if isinstance(node, ast.Name):
        return Variable(U64, node.id)
    return b.expression(ast.literal_eval(node))


def _is_possible() -> tree.Function:
    is_empty = b.any_of(b.binary(_size, "==", 0), b.binary(_local, "==", 0))
    overflows = b.binary(b.binary(_size, "-", 1), ">", b.binary(LARGEST, "-", _local))
    each_lane = b.block(
        b.let(_size, _in_lane("global_size")),
        b.let(_local, _in_lane("local_size")),
        b.when(b.any_of(is_empty, overflows), tree.Return(b.FALSE)),
    )
    return b.function(
        "launch_is_possible",
        (_launch,),
        b.when(b.negated(b.is_any(_dimensions, 1, 2, 3)), tree.Return(b.FALSE)),
        tree.Repeat(_lane, _dimensions, each_lane),
        tree.Return(b.TRUE),
        returns=Plain.BOOL,
        origin=Origin.SHARED,
    )


def _source_value() -> tree.Function:
    """In one dimension of a launch that is possible."""
    source, is_used = Variable(b.enum_type(rt.Source), "source"), b.binary(_lane, "<", _dimensions)
    values = {name: _parsed(ast.parse(text, mode="eval").body) for name, text in FORMULAS.items()}
    values[rt.Source.DIMENSIONS] = b.widened(_dimensions)
    values[rt.Source.DYNAMIC_LOCAL_SIZE] = b.member(_launch, LAUNCH, "dynamic_local_size")
    return b.function(
        "launch_value",
        (_launch, source, _lane),
        b.let(_size, b.choice(is_used, _in_lane("global_size"), 1)),
        b.let(_local, b.choice(is_used, _in_lane("local_size"), 1)),
        b.let(_offset, b.choice(is_used, _in_lane("global_offset"), 0)),
        tree.Select(
            source, tuple((b.expression(k), v) for k, v in values.items()), b.converted(0, U64)
        ),
        returns=U64,
        origin=Origin.SHARED,
    )


IS_POSSIBLE, VALUE = _is_possible(), _source_value()
_IS_IMPOSSIBLE = b.negated(b.call(IS_POSSIBLE, _launch))


def _fact(name: str) -> Amount:
    source, lane = launch_fact(name)
    if source is rt.Source.DYNAMIC_LOCAL_SIZE:
        return Amount(b.member(_launch, LAUNCH, name))
    value = b.call(VALUE, _launch, source, lane)
    if source is rt.Source.DIMENSIONS:
        return Amount(value, 1, 3)
    may_be_zero = source in (rt.Source.GLOBAL_OFFSET, rt.Source.FULL_GROUPS, rt.Source.REMAINDER)
    return Amount(value, least=0 if may_be_zero else 1)


def _source_name(field: rt.Field) -> str:
    return f"{field.source}_{'xyz'[field.lane]}" if field.source in FORMULAS else str(field.source)


def is_derived(field: rt.Field) -> bool:
    return field.source not in (*LEFT_TO_CALLER, rt.Source.CONSTANT)


def computation(name: str, formula: Formula) -> tree.Function:
    """It works a formula out for a launch."""
    result = Variable(U64, "value", Passing.RESULT)
    amount = Arithmetic().lowered(formula, _fact)
    body = b.when(_IS_IMPOSSIBLE, _FAIL), amount.before, b.let(result, amount.value), tree.Return()
    return b.function(
        name, (result, _launch), body, failure=Failure.FLAG, doc=str(formula), has_formulas=True
    )


def initializer(record: str, fields: Iterable[rt.Field]) -> tree.Function | None:
    """It sets a record's constants and what a launch implies. None if there are neither."""
    fields = [field for field in fields if field.source not in LEFT_TO_CALLER]
    if not fields:
        return None
    type = tree.Named(record, Origin.SPEC)
    result, arithmetic = Variable(type, "record", Passing.RESULT), Arithmetic()
    checks: list[b.Statements] = []
    is_unfit = [_IS_IMPOSSIBLE]
    body: list[b.Statements] = [b.let(result, tree.Fresh(type))]
    for field in fields:
        integer = tree.Integer(8 * field.size, field.signed)
        value: Expression = tree.Literal(integer, field.constant)
        if field.formula:
            amount = arithmetic.at_most(arithmetic.lowered(field.formula, _fact), integer.most)
            value = amount.value
            checks.append(amount.before)
        elif is_derived(field):
            value, _, most, *_ = _fact(_source_name(field))
            is_unfit.append(b.binary(value, ">", integer.most) if most > integer.most else b.FALSE)
        body.append(b.assign(tree.Member(integer, result, field.name), value))
    if not any(map(is_derived, fields)):
        doc = "Sets the constants, and zeroes the rest."
        return b.function(f"{record} init", (result,), body, tree.Return(), doc=doc, is_public=True)
    return b.function(
        f"{record} init",
        (result, _launch),
        b.when(b.any_of(*is_unfit), _FAIL),
        checks,
        body,
        tree.Return(),
        failure=Failure.FLAG,
        doc="Sets what the launch implies, and zeroes the rest. It fails if a value does not fit.",
        has_formulas=arithmetic.has_formulas,
        is_public=True,
    )


def filler(s: Stated) -> tree.Function | None:
    """It writes each implicit argument that is not left to the caller. None if there are none."""
    fields = [lane.field for lane in s.implicit.all if lane.field.source not in LEFT_TO_CALLER]
    if not fields or s.has_offsets == b.FALSE:
        return None
    buffer = Variable(tree.Sequence(U8, is_mutable=True), "buffer")
    arguments = Variable(tree.Sequence(ARGUMENT.type, "count"), "args")
    arg = s.arg(Passing.READ)
    body = b.for_each(arg, Variable(INDEX, "at"), arguments, _fill_one(s, fields, buffer, arg))
    parameters = (buffer, _size, arguments, _launch)
    return b.function("fill_in", parameters, body, tree.Return(), failure=Failure.FLAG)


def _fill_one(
    s: Stated, fields: list[rt.Field], buffer: Variable, arg: Variable
) -> Iterator[b.Statements]:
    which, field = Variable(IMPLICIT, "which"), Variable(FIELD.type, "field", Passing.READ)
    source, size, most = b.member(field, FIELD, "source"), s.of(arg, "size"), Variable(U64, "most")
    yield tree.LetPresent(which, s.of(arg, "implicit"), tree.Skip())
    yield tree.LetPresent(_offset, s.of(arg, "offset"), tree.Skip())
    yield b.let(field, b.item(FIELDS, which))
    is_cut_off = b.binary(b.binary(_offset, "+", size), ">", _size)
    yield b.when(b.any_of(b.is_any(source, *LEFT_TO_CALLER), is_cut_off), tree.Skip())
    narrow = b.binary(
        b.binary(b.converted(1, U64), "<<", b.widened(b.binary(8, "*", size))), "-", 1
    )
    yield b.let(most, b.choice(b.binary(size, "<", 8), narrow, LARGEST))
    yield b.let(_value, b.member(field, FIELD, "constant"))
    branches: list[tuple[Expression, b.Statements]] = []
    for each in fields:
        if not each.formula:
            continue
        computed = Variable(U64, "computed")
        call = b.call(computation(f"compute {each.name}", each.formula), computed, _launch)
        is_this = b.is_any(which, tree.Enumerator(IMPLICIT, each.name))
        branches.append((is_this, (tree.Do(call), b.assign(_value, computed))))
    derived = b.assign(_value, b.call(VALUE, _launch, source, b.member(field, FIELD, "lane")))
    yield b.when(
        b.negated(b.is_any(source, rt.Source.CONSTANT)),
        b.when(_IS_IMPOSSIBLE, _FAIL),
        b.first_of([*branches, (b.TRUE, derived)]),
        b.when(b.binary(_value, ">", most), _FAIL),
    )
    if s.implicit.by_rule:
        bits = s.of(arg, "bits")
        has_other_width = b.binary(bits, "!=", b.binary(8, "*", b.widened(size)))
        is_odd = b.any_of(has_other_width, b.binary(bits, ">", 64))
        is_too_low = b.binary(b.binary(LARGEST, "-", _value), ">", b.binary(most, "/", 2))
        yield tree.Comment("A parameter must be as wide as its slot, and hold its constant.")
        yield b.when(b.all_of(b.binary(bits, "!=", 0), is_odd), _FAIL)
        yield b.when(b.all_of(b.binary(_value, ">", most), is_too_low), _FAIL)
    byte = Variable(INDEX, "byte")
    at: Expression = byte
    if rt.DataLayout(s.spec.data_layout).byte_order == "big":
        at = b.binary(b.binary(b.converted(size, INDEX), "-", 1), "-", byte)
    place = b.item(buffer, b.binary(tree.Cast(INDEX, _offset, is_implicit=True), "+", at))
    body = b.assign(place, _value) + b.assign(_value, b.binary(_value, ">>", 8))
    yield tree.Repeat(byte, b.converted(size, INDEX), body)
