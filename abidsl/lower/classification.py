"""`classify`: from a target's rules to one argument's kind, size and alignment."""

from collections.abc import Iterator
from functools import partial

from .. import runtime as rt
from ..runtime.model import types
from ..runtime.model.data_layout import MAX_TYPE_BYTES
from ..runtime.model.formulas import Formula, Operator, Term, facts_in, substituted
from ..runtime.placement import reasons
from ..spec import model
from . import building as b
from . import tree
from .arithmetic import Amount, Arithmetic, constant
from .conditions import lowered
from .fields import target_facts
from .signature import Signature
from .tree import U32, Block, Expression, Passing, Plain, Variable

_MEASURES = {"alloc": "size", "store": "store_size", "natural": "align", "bits": "bits"}
"""A formula's facts about the slot's type, each with the parameter's member that has it."""
_ATTRIBUTES = {"align_attribute": "attr_align", "stack_align_attribute": "attr_alignstack"}
_SHORT_FORMS: dict[str, Term] = {
    "attribute": Formula(Operator.IF_EQUAL, ("align_attribute", 0, "natural", "align_attribute")),
    "larger": Formula(Operator.MAX, ("align_attribute", "natural")),
}
_IS_MEASURED = Variable(Plain.BOOL, "is_measured")
_IS_POINTER = Variable(Plain.BOOL, "is_pointer")


class Classifier:
    def __init__(self, s: Signature) -> None:
        self._s = s
        self._arg = s.arg(Passing.RESULT)
        self._layout = rt.DataLayout(s.spec.data_layout)
        self._arithmetic = Arithmetic()
        self._wideners: dict[str, tree.Function] = {}
        slots = [rule.then for rule in s.spec.placement.slots if not rule.then.refuse]
        self._may_skip_type = s.has_types and not all(map(_reads_type, slots))
        self._may_point = any(slot.as_pointer_to for slot in slots) and bool(s.implicit.by_rule)
        self._body = b.block(
            self._set(size=s.fact("size"), align=s.fact("align")),
            self._omitted(),
            self._companions(),
            b.first_of(self._kinds()),
            b.let(_IS_MEASURED, True) if self._may_skip_type else (),
            b.let(_IS_POINTER, False) if self._may_point else (),
            b.first_of((lowered(s, r.when), self._slot(r)) for r in s.spec.placement.slots),
            self._numbers(),
            self._check_measured(_IS_MEASURED if self._may_skip_type else b.TRUE),
            tree.Return(),
        )

    def function(self) -> tree.Function:
        """To be asked when all other rules are lowered, since its start depends on them."""
        return b.function(
            "classify",
            (*self._s.subject, self._arg),
            self._s.start_argument(self._arg),
            self._body,
            failure=tree.Failure.REASON,
            doc="Works out all but the offset of a parameter, or gives the reason for refusing it.",
            is_public=not self._s.has_types,
            has_formulas=self._arithmetic.has_formulas,
        )

    def _set(self, **values: b.Operand | None) -> Block:
        given = {name: value for name, value in values.items() if value is not None}
        return b.block(b.assign(self._s.of(self._arg, k), value) for k, value in given.items())

    def _check_measured(self, is_measured: Expression) -> Block:
        """Refuses a type that has no size, if the slot needed that."""
        if not self._s.has_types:
            return ()
        fault = self._s.fact("fault")
        return b.when(b.all_of(is_measured, b.negated(b.is_any(fault, ""))), b.refuse(fault))

    def _omitted(self) -> Block:
        if not self._s.spec.argument_metadata.omitted:
            return ()
        return b.when(self._s.is_omitted(), self._set(size=0, align=1, dropped=True), tree.Return())

    def _companions(self) -> Iterator[Block]:
        s = self._s
        for entry, fields in s.implicit.companions:
            assert isinstance(entry, model.Companion)
            has_other_size = b.binary(s.fact("size"), "!=", fields[-1].end)
            yield b.when(
                b.is_any(s.fact("type_name"), entry.type_name),
                self._check_measured(b.TRUE),
                b.when(has_other_size, b.refuse(reasons.COMPANION_SIZE)),
                self._set(kind=rt.Kind.IMPLICIT, rule=entry.name, align=fields[0].size),
                s.make_companion(self._arg, fields[0]),
                tree.Return(),
            )

    def _kinds(self) -> Iterator[tuple[Expression, b.Statements]]:
        for rule in self._s.spec.arguments:
            yield lowered(self._s, rule.when), (tree.Comment(rule.doc), self._kind(rule))
        yield b.TRUE, b.refuse(reasons.NO_RULE)

    def _kind(self, rule: model.Rule) -> Block:
        s, then = self._s, rule.then
        if not then.kind:
            return b.block(
                self._set(rule=rule.name) if s.has_types else (), b.refuse(then.refuse or "")
            )
        kind = rt.Kind(then.kind)
        body = self._set(rule=rule.name, kind=kind)
        if kind in (rt.Kind.IMAGE, rt.Kind.PIPE):
            body += self._set(access=rt.Access(then.access) if then.access else s.fact("access"))
        elif kind is rt.Kind.LOCAL_BUFFER:
            # LLVM takes `align` for the pointee's even on an inline parameter.
            body += self._set(pointee_align=then.pointee_align or b.larger(s.fact("attr_align"), 1))
            if then.value == rt.Source.BLOCK_SIZE:
                body += s.make_sized(self._arg)
        elif kind is rt.Kind.IMPLICIT:
            body += s.make_implicit(self._arg, s.implicit.by_rule[rule.name], then.name)
        return body

    def _slot(self, rule: model.SlotRule) -> Block:
        s, slot = self._s, rule.then
        if slot.refuse:
            return b.block(tree.Comment(rule.doc), b.refuse(slot.refuse))
        body = b.block(tree.Comment(rule.doc), self._set(slot_rule=rule.name))
        if slot.as_pointer_to:
            body += s.make_pointer(self._arg, self._space(slot))
            body += b.assign(_IS_POINTER, True) if self._may_point else ()
        elif slot.widen:
            is_wider = b.binary(s.fact("bits"), ">", max(self._layout.legal_integers, default=0))
            is_too_wide = b.all_of(s.is_of_class("integer"), is_wider)
            body += b.when(is_too_wide, b.refuse(reasons.NO_LEGAL_INTEGER))
        for name, term in _terms(slot).items():
            amount = self._amount(slot, name, term)
            body += amount.before
            if name == "api_size" or amount.value != s.fact(name):
                body += self._set(**{name: amount.value})
        if self._may_skip_type and not _reads_type(slot):
            body += b.assign(_IS_MEASURED, False)
        extension = slot.extension and rt.Extension(slot.extension)
        flags = {"extension": extension, "bound": slot.bound, "dropped": slot.dropped}
        return b.block(body, self._set(**{name: each for name, each in flags.items() if each}))

    def _amount(self, slot: model.Slot, name: str, term: Term) -> Amount:
        arithmetic = self._arithmetic
        fact = partial(self._fact, slot, slot.widen and name != "api_size")
        amount = arithmetic.lowered(term, fact)
        if isinstance(term, Formula):
            amount = arithmetic.at_most(amount, U32.most)
        if name != "align" or (amount.is_aligned and amount.least > 0):
            return amount
        if amount.least == amount.most:
            return constant(1)._replace(before=(*amount.before, b.refuse(reasons.BAD_ALIGN)))
        amount = arithmetic.named(amount)
        is_zero = b.binary(amount.value, "==", 0) if amount.least == 0 else b.FALSE
        is_odd = b.binary(b.power_of_two(amount.value), "!=", amount.value)
        is_bad = b.any_of(is_zero, b.FALSE if amount.is_aligned else is_odd)
        return amount._replace(before=amount.before + b.when(is_bad, b.refuse(reasons.BAD_ALIGN)))

    def _space(self, slot: model.Slot) -> int:
        return next(s.number for s in self._s.spec.address_spaces if s.name == slot.as_pointer_to)

    def _fact(self, slot: model.Slot, widens: bool, name: str) -> Amount:
        if name in _ATTRIBUTES:
            return Amount(self._s.fact(_ATTRIBUTES[name]), 0, 1 << 31, is_aligned=True)
        if name not in _MEASURES:
            return constant(target_facts(self._s.spec)[name])
        measure = _MEASURES[name]
        if slot.as_pointer_to:
            return constant(self._measure(measure, types.Pointer(self._space(slot))))
        value = b.call(self._widener(measure), self._s.p) if widens else self._s.fact(measure)
        if measure == "align":
            return Amount(value, 1, 1 << 31, is_aligned=True)
        return Amount(value, 0, MAX_TYPE_BYTES if self._s.has_types else U32.most)

    def _measure(self, measure: str, type: types.Type) -> int:
        layout = self._layout
        ways = {"size": layout.size, "store_size": layout.store_size, "align": layout.align}
        return ways.get(measure, layout.bits)(type)

    def _widener(self, measure: str) -> tree.Function:
        if measure not in self._wideners:
            s, own = self._s, self._s.fact(measure)
            branches = [(b.negated(s.is_of_class("integer")), own)]
            for bits in self._layout.legal_integers:
                is_last = bits == self._layout.legal_integers[-1]
                fits = b.TRUE if is_last else b.binary(s.fact("bits"), "<=", bits)
                branches.append(
                    (fits, b.converted(self._measure(measure, types.Integer(bits)), own.type))
                )
            self._wideners[measure] = b.function(
                f"widened_{measure}",
                (s.p,),
                (b.when(holds, tree.Return(value)) for holds, value in branches),
                returns=own.type,
                doc="An integer takes that of the smallest legal integer that holds it.",
            )
        return self._wideners[measure]

    def _numbers(self) -> Iterator[Block]:
        """An implicit parameter must be something that a launcher can write."""
        s = self._s
        for rule, field in s.implicit.by_rule.items():
            bits = s.fact("bits")
            is_float = b.all_of(s.is_of_class("float"), b.is_any(bits, 32, 64))
            is_number = b.any_of(
                _IS_POINTER if self._may_point else b.FALSE,
                s.is_of_class("pointer"),
                b.all_of(s.is_of_class("integer"), b.binary(bits, "<=", 64)),
                is_float if field.source is rt.Source.SUPPLIED else b.FALSE,
            )
            is_ruled = b.is_any(s.of(self._arg, "rule"), rule)
            yield b.when(b.all_of(is_ruled, b.negated(is_number)), b.refuse(reasons.NOT_A_NUMBER))


def _terms(slot: model.Slot) -> dict[str, Term]:
    """The formula of each of the argument's measures."""
    terms: dict[str, Term | None] = {
        "size": 0 if slot.bound or slot.dropped else slot.size,
        "align": 1 if slot.dropped else slot.align,
        "api_size": slot.api_size,
    }
    return {
        name: substituted(term, lambda word: _SHORT_FORMS.get(word, word))
        for name, term in terms.items()
        if term is not None
    }


def _reads_type(slot: model.Slot) -> bool:
    facts = (fact for term in _terms(slot).values() for fact in facts_in(term))
    return not slot.as_pointer_to and any(fact in _MEASURES for fact in facts)
