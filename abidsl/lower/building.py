"""Making nodes. What is known already is folded away, and integers get their right widths."""

from collections.abc import Iterable
from dataclasses import replace
from enum import Enum
from typing import Any

from . import tree
from .tree import U32, U64, Block, Expression, Integer, Literal, Plain, Statement

Operand = Expression | int | str | Enum
Statements = Statement | Iterable["Statements"]

TRUE, FALSE = Literal(Plain.BOOL, True), Literal(Plain.BOOL, False)
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_NEUTRAL = {"+": 0, "-": 0, "*": 1, "/": 1}


def enum_type(kind: type[Enum]) -> tree.Named:
    """The shared enum that has the members of one of the runtime's."""
    return tree.Named(kind.__name__, is_enum=True)


def expression(value: Operand) -> Expression:
    match value:
        case Enum():
            return tree.Enumerator(enum_type(type(value)), value.value)
        case bool():
            return Literal(Plain.BOOL, value)
        case int():
            return Literal(U64 if value >> 32 else U32, value)
        case str():
            return Literal(Plain.WORD, value)
    return value


def converted(operand: Operand, type: tree.Type) -> Expression:
    value = expression(operand)
    if isinstance(type, tree.Maybe) and not isinstance(value.type, tree.Maybe):
        return tree.Some(type, converted(value, type.of))
    if not isinstance(type, Integer) or value.type == type:
        return value
    if isinstance(value, Literal):
        return Literal(type, value.value)
    widens = isinstance(value.type, Integer) and value.type.most <= type.most
    return tree.Cast(type, value, is_implicit=widens)


def widened(operand: Operand) -> Expression:
    """As 64 bits, before any arithmetic on it."""
    value = converted(operand, U64)
    return replace(value, is_implicit=False) if isinstance(value, tree.Cast) else value


def alike(*operands: Operand) -> tuple[Expression, ...]:
    """Each in the widest of their types. A small literal takes any."""
    values = [expression(operand) for operand in operands]
    binding = [v for v in values if not isinstance(v, Literal) or v.type == U64] or values
    integers = [v.type for v in binding if isinstance(v.type, Integer)]
    if not integers:
        return tuple(values)
    widest = max(integers, key=lambda type: (type.bits, type.is_index))
    return tuple(converted(value, widest) for value in values)


def _is(value: Expression, number: int) -> bool:
    return isinstance(value, Literal) and value.value == number


def binary(left: Operand, operator: str, right: Operand) -> Expression:
    one, other = alike(left, right)
    if operator in _OPPOSITES:
        return tree.Binary(Plain.BOOL, operator, one, other)
    if operator in _NEUTRAL and _is(other, _NEUTRAL[operator]):
        return one
    if operator in ("+", "*") and _is(one, _NEUTRAL[operator]):
        return other
    return tree.Binary(one.type, operator, one, other)


def larger(one: Operand, other: Operand) -> Expression:
    operands = alike(one, other)
    return tree.Builtin(operands[0].type, "max", operands)


def smaller(one: Operand, other: Operand) -> Expression:
    operands = alike(one, other)
    return tree.Builtin(operands[0].type, "min", operands)


def round_up(value: Operand, multiple: Operand) -> Expression:
    operands = converted(value, U64), converted(multiple, U64)
    return operands[0] if _is(operands[1], 1) else tree.Builtin(U64, "round_up", operands)


def power_of_two(value: Operand) -> Expression:
    """The least that is no smaller than the value. That of 0 is 0."""
    return tree.Builtin(U64, "power_of_two", (converted(value, U64),))


def choice(condition: Expression, then: Operand, otherwise: Operand) -> Expression:
    one, other = alike(then, otherwise)
    if isinstance(condition, Literal):
        return one if condition.value else other
    return tree.Choice(one.type, condition, one, other)


def is_any(value: Expression, *options: Operand) -> Expression:
    if not options:
        return FALSE
    return tree.Is(Plain.BOOL, value, tuple(converted(each, value.type) for each in options))


def is_absent(maybe: Expression) -> Expression:
    assert isinstance(maybe.type, tree.Maybe)
    return is_any(maybe, tree.Absent(maybe.type))


def matches(text: Expression, *patterns: str) -> Expression:
    plain = [pattern for pattern in patterns if not {"*", "?"} & set(pattern)]
    wild = (tree.Matches(Plain.BOOL, text, each) for each in patterns if each not in plain)
    return any_of(is_any(text, *plain), *wild)


def negated(value: Expression) -> Expression:
    """The negation goes down to the tests, each of which has a neat way to say it."""
    match value:
        case Literal():
            return FALSE if value.value else TRUE
        case tree.Not():
            return value.operand
        case tree.Is():
            return replace(value, negated=not value.negated)
        case tree.Binary():
            return replace(value, operator=_OPPOSITES[value.operator])
        case tree.Chain():
            opposite = any_of if value.operator == "&&" else all_of
            return opposite(*map(negated, value.operands))
    return tree.Not(Plain.BOOL, value)


def all_of(*operands: Expression) -> Expression:
    return _chain("&&", operands, neutral=TRUE)


def any_of(*operands: Expression) -> Expression:
    return _chain("||", operands, neutral=FALSE)


def _chain(operator: str, operands: Iterable[Expression], neutral: Literal) -> Expression:
    terms: list[Expression] = []
    for operand in operands:
        if isinstance(operand, tree.Chain) and operand.operator == operator:
            terms += operand.operands
        elif operand == negated(neutral):
            return operand
        elif operand != neutral:
            terms.append(operand)
    terms = list(dict.fromkeys(terms))
    if len(terms) > 1:
        return tree.Chain(Plain.BOOL, operator, tuple(terms))
    return terms[0] if terms else neutral


def call(function: tree.Function, *arguments: Operand) -> tree.Call:
    pairs = zip(arguments, function.parameters, strict=True)
    given = tuple(converted(argument, parameter.type) for argument, parameter in pairs)
    return tree.Call(function.returns or Plain.BOOL, function, given)


def method(receiver: Expression, name: str, *arguments: Operand, type: tree.Type) -> tree.Method:
    return tree.Method(type, receiver, name, tuple(map(expression, arguments)))


def item(sequence: Expression, index: Operand) -> Expression:
    assert isinstance(sequence.type, tree.Sequence)
    return tree.Item(sequence.type.of, sequence, converted(index, tree.INDEX))


def length(sequence: Expression) -> Expression:
    return tree.Length(tree.INDEX, sequence)


def member(owner: Expression, struct: tree.Struct, name: str) -> tree.Member:
    types = {field.name: field.type for field in struct.fields}
    return tree.Member(types[name], owner, name)


def block(*statements: Statements) -> Block:
    """Flat, without empty comments, and without what follows a statement that leaves."""
    flat: list[Statement] = []
    for each in statements:
        flat += [each] if isinstance(each, Statement) else block(*each)
    kept = [each for each in flat if each != tree.Comment("")]
    ends = (at + 1 for at, each in enumerate(kept) if leaves((each,)))
    return tuple(kept[: next(ends, None)])


def leaves(body: Block) -> bool:
    """Whether nothing after it can run."""
    last = body[-1] if body else None
    if isinstance(last, tree.If):
        return leaves(last.otherwise) and all(leaves(each) for _, each in last.branches)
    return isinstance(last, tree.Return | tree.Select | tree.Refuse | tree.Skip)


def let(variable: tree.Variable, value: Operand) -> Statement:
    return tree.Let(variable, converted(value, variable.type))


def assign(place: Expression, value: Operand) -> Block:
    given = converted(value, place.type)
    return () if given == place else (tree.Set(place, given),)


def refuse(reason: Operand, *detail: str | Expression) -> Statement:
    return tree.Refuse(expression(reason), detail)


def when(condition: Expression, *then: Statements) -> Block:
    match body := block(then):
        case (tree.If(((inner, statements),), ()),):
            return first_of([(all_of(condition, inner), statements)])
    return first_of([(condition, body)])


def first_of(branches: Iterable[tuple[Expression, Statements]]) -> Block:
    """Only the first branch whose condition holds is taken."""
    kept: list[tuple[Expression, Block]] = []
    otherwise: Block = ()
    for condition, statements in branches:
        if condition == TRUE:
            otherwise = block(statements)
            break
        if condition != FALSE:
            kept.append((condition, block(statements)))
    while kept and not otherwise and not kept[-1][1]:
        kept.pop()
    early: list[Statement] = []  # A branch that leaves needs no `else`.
    while kept and leaves(kept[0][1]):
        early.append(tree.If((kept.pop(0),)))
    return (*early, tree.If(tuple(kept), otherwise)) if kept else (*early, *otherwise)


def for_each(
    item: tree.Variable, index: tree.Variable, sequence: Expression, *body: Statements
) -> Block:
    statements = block(body)
    return (tree.ForEach(item, index, sequence, statements),) if statements else ()


def function(
    name: str, parameters: Iterable[tree.Variable], *body: Statements, **more: Any
) -> tree.Function:
    """`more` is the rest of what a `Function` has."""
    return tree.Function(tuple(name.split()), tuple(parameters), _pruned(block(body)), **more)


def _pruned(body: Block) -> Block:
    """Without the variables that nothing uses."""
    kept: list[Statement] = []
    for statement in reversed(body):
        match statement:
            case tree.Let(variable) if variable.passing is not tree.Passing.RESULT:
                if not tree.uses(kept, variable):
                    continue
            case tree.If(branches, otherwise):
                pruned = tuple((condition, _pruned(each)) for condition, each in branches)
                statement = tree.If(pruned, _pruned(otherwise))
        kept.append(statement)
    return tuple(reversed(kept))
