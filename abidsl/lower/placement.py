"""`lay_out`: giving classified arguments their offsets, and adding the implicit ones."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from .. import runtime as rt
from ..runtime.model.data_layout import round_up
from ..runtime.placement import reasons
from ..spec import model
from . import building as b
from . import tree
from .classification import Classifier
from .conditions import lowered
from .signature import Signature
from .tree import INDEX, U64, Block, Expression, Failure, Passing, Plain, Variable

_AT = Variable(INDEX, "at")
_TOTAL, _BASE, _SIZE = (Variable(U64, name) for name in ("total", "base", "size"))


class Placement:
    """A target's functions. Each has the kernel and the plan to work on."""

    def __init__(self, s: Signature) -> None:
        self._s, self._rules = s, s.spec.placement
        self._end, self._align = s.planned("end"), s.planned("align")
        self._arguments = s.planned("arguments")
        classifier = Classifier(s)
        self.place = self._place()
        """It gives the plan's arguments their offsets."""
        self.add_block = self._add_block()
        """It adds the implicit block's fields at the plan's start, for a block of a given size."""
        holds = lowered(s, s.spec.implicit_arguments.when)
        self.has_block = b.function("has_block", (s.k,), tree.Return(holds), returns=Plain.BOOL)
        leading, companions = b.block(self._leading()), self._companions()
        appended = b.block(self._block(), self._trailing())
        self.classify = classifier.function()
        self.lay_out = b.function(
            "lay_out",
            (s.k, s.plan),
            s.start_layout(),
            (b.let(self._is_due(group.entry), True) for group in s.implicit.leading),
            b.for_each(s.p, s.i, s.parameters, self._declared(leading, companions)),
            self._forget_parameter(),
            tree.Do(b.call(self.place, s.k, s.plan)) if self.place.body else (),
            appended,
            b.when(s.has_offsets, self._figures()),
            s.finish_layout(),
            self._check_reads(),
            tree.Return(),
            failure=Failure.REASON,
        )

    @property
    def reads_family(self) -> bool:
        return self._s.family() in tree.walk(
            s for f in tree.closure([self.lay_out]) for s in f.body
        )

    @property
    def room(self) -> tuple[int, int]:
        """The most arguments that there are for each parameter, and that there are besides."""
        each, besides = 1, len(self._s.implicit.block)
        for entry, fields in self._s.implicit.groups:
            is_repeated = isinstance(entry, model.TrailingField) and entry.for_each
            if is_repeated or isinstance(entry, model.Companion):
                each += len(fields)
            else:
                besides += len(fields)
        return each, besides

    def _add(self, fields: Iterable[rt.Field]) -> Block:
        return b.block(map(self._s.append, fields))

    def _forget_parameter(self) -> Block:
        place = self._s.planned("parameter")
        assert isinstance(place.type, tree.Maybe)
        return b.assign(place, tree.Absent(place.type))

    # The declared arguments.

    def _declared(self, leading: Block, companions: Block) -> Iterator[b.Statements]:
        s, arg = self._s, self._s.arg(Passing.VALUE)
        yield b.assign(s.planned("parameter"), s.i)
        yield tree.Do(b.call(self.classify, *s.subject, arg))
        yield leading
        for entry, fields in s.implicit.companions:
            assert isinstance(entry, model.Companion)
            is_declared = b.is_any(s.fact("type_name"), entry.type_name)
            note = tree.Comment("A companion that the kernel declares is split into its lanes.")
            yield b.when(is_declared, note, self._add(fields), tree.Skip())
        yield tree.Append(self._arguments, arg)
        yield companions

    @staticmethod
    def _is_due(entry: model.Entry) -> Variable:
        return Variable(Plain.BOOL, f"lacks_{entry.name.replace('-', '_').lower()}")

    def _leading(self) -> Iterator[Block]:
        s = self._s
        newest = b.item(self._arguments, b.binary(b.length(self._arguments), "-", 1))
        for entry, (first, *others) in s.implicit.leading:
            assert isinstance(entry, model.LeadingField)
            yield b.when(
                b.all_of(self._is_due(entry), lowered(s, entry.before_first)),
                tree.Comment(entry.doc),
                b.assign(self._is_due(entry), False),
                s.append(first),
                b.assign(s.of(newest, "align"), entry.align) if entry.align > first.size else (),
                self._add(others),
            )

    def _companions(self) -> Block:
        """Those that the compiler inserts, unless the kernel declares one next."""
        s, inserted, names = self._s, [], []
        for entry, fields in s.implicit.companions:
            assert isinstance(entry, model.Companion)
            names.append(entry.type_name)
            if entry.inserted_when:
                body = tree.Comment(entry.doc), self._add(fields)
                inserted.append(b.when(lowered(s, entry.inserted_when), body))
        if not inserted:
            return ()
        following = b.binary(s.i, "+", 1)
        is_next = b.all_of(
            b.binary(following, "<", b.length(s.parameters)),
            b.is_any(s.fact("type_name", b.item(s.parameters, following)), *names),
        )
        is_implicit = b.is_any(s.of(s.arg(Passing.VALUE), "kind"), rt.Kind.IMPLICIT)
        return b.block(b.when(b.any_of(is_implicit, is_next), tree.Skip()), inserted)

    # Their offsets.

    def _place(self) -> tree.Function:
        s, limits = self._s, sorted(self._rules.limits, key=lambda limit: limit.size)
        origins = [o for o in self._rules.origins if o.base and s.has_offsets != b.FALSE]
        body: list[b.Statements] = [
            b.when(s.has_offsets, b.assign(self._align, self._rules.min_align))
        ]
        if limits or any(origin.up_to for origin in origins):
            arg = s.arg(Passing.READ)
            # A consumer may reorder them, so only their sizes are sure to count against a limit.
            start = b.round_up(_TOTAL, b.choice(s.has_offsets, s.of(arg, "align"), 1))
            advance = b.assign(_TOTAL, b.binary(start, "+", s.of(arg, "size")))
            checks = [self._limit(limit, s.blame(arg, _AT)) for limit in limits]
            body += [b.let(_TOTAL, 0), b.for_each(arg, _AT, self._arguments, advance, checks)]
        if origins:
            body += [b.let(_BASE, 0), map(self._origin, origins)]
        body.append(b.when(s.has_offsets, self._offsets(_BASE if origins else b.expression(0))))
        body.append(tree.Return() if limits else ())
        failure = Failure.REASON if limits else Failure.NEVER
        return b.function("place", (s.k, s.plan), body, failure=failure)

    def _limit(self, limit: model.Limit, blame: Block) -> Block:
        s, reason = self._s, f"{reasons.PAST_LIMIT} {limit.size} bytes"
        is_past = b.binary(_TOTAL, ">", limit.size)
        if limit.processor:
            reason += " on this processor"
            is_past = b.all_of(is_past, b.is_any(s.family(), limit.processor))
        if not limit.feature:
            return b.when(is_past, tree.Comment(limit.doc), blame, b.refuse(reason))
        version = s.version(limit.feature)
        refusal = b.refuse(f"{reason} before {limit.feature}{limit.below}")
        branches: list[tuple[Expression, b.Statements]] = [
            (b.binary(version, "==", 0), s.without_version(limit, blame)),
            (b.binary(version, "<", limit.below or 0), (blame, refusal)),
        ]
        return b.when(is_past, tree.Comment(limit.doc), b.first_of(branches))

    def _origin(self, origin: model.Origin) -> Block:
        fits = b.binary(_TOTAL, "<=", origin.up_to) if origin.up_to else b.TRUE
        applies = b.all_of(b.is_any(self._s.family(), origin.name), fits)
        return b.when(applies, tree.Comment(origin.doc), b.assign(_BASE, origin.base))

    def _offsets(self, base: Expression) -> Block:
        s, end, arg = self._s, self._end, self._s.arg(Passing.WRITE)
        slots = [rule.then for rule in self._rules.slots]
        may_drop = any(slot.dropped for slot in slots) or s.spec.argument_metadata.omitted
        has_no_slot = b.any_of(
            s.of(arg, "bound") if any(slot.bound for slot in slots) else b.FALSE,
            s.of(arg, "dropped") if may_drop else b.FALSE,
        )
        aligned = b.round_up(b.binary(base, "+", end), s.of(arg, "align"))
        return b.block(
            tree.Comment(self._rules.doc),
            b.for_each(
                arg,
                _AT,
                self._arguments,
                b.assign(end, b.binary(aligned, "-", base)),
                b.when(b.negated(has_no_slot), b.assign(s.of(arg, "offset"), self._here())),
                b.assign(end, b.binary(end, "+", s.of(arg, "size"))),
                b.assign(self._align, b.larger(self._align, s.of(arg, "align"))),
            ),
        )

    def _here(self) -> Expression:
        """The end of the arguments, as an offset in the buffer."""
        return b.binary(self._rules.header.size, "+", self._end)

    def _check_reads(self) -> Block:
        s, arg, checks = self._s, self._s.arg(Passing.READ), []
        for rule in self._rules.slots:
            offset, align = (
                tree.OrElse(U64, s.of(arg, "offset"), b.expression(0)),
                rule.then.read_align,
            )
            if align == 1 or s.has_offsets == b.FALSE:
                continue
            is_astray = b.binary(b.round_up(offset, align), "!=", offset)
            detail = ("its slot is at ", offset, f", which is no multiple of {align}")
            checks.append(
                b.when(
                    b.all_of(b.is_any(s.of(arg, "slot_rule"), rule.name), is_astray),
                    s.blame(arg, _AT),
                    b.refuse(reasons.READ_ELSEWHERE, *(detail if s.has_types else ())),
                )
            )
        return b.for_each(arg, _AT, self._arguments, checks)

    # What follows them.

    def _appended(self, align: int, size: b.Operand, fields: b.Statements) -> Block:
        s, end = self._s, self._end
        raised = b.larger(self._align, align) if align > self._rules.min_align else self._align
        return b.block(
            b.when(
                s.has_offsets,
                b.assign(end, b.round_up(end, align)),
                b.assign(s.planned("start"), self._here()),
                b.assign(end, b.binary(end, "+", size)),
                b.assign(self._align, raised),
            ),
            fields,
        )

    def _add_block(self) -> tree.Function:
        s, block, body = self._s, self._s.spec.implicit_arguments, []
        for when, lanes in groupby(s.implicit.block, lambda lane: lane.when):
            added = []
            for field, _, _ in lanes:
                may_pass = block.omit_past_size and (block.size_attribute or field.end > block.size)
                fits = b.binary(_SIZE, ">=", field.end) if may_pass else b.TRUE
                added.append((fits, s.append(field)))
            is_listed = lowered(s, when)
            if len(added) == 1:
                body.append(b.when(b.all_of(added[0][0], is_listed), added[0][1]))
            else:
                body.append(b.when(is_listed, (b.when(*each) for each in added)))
        return b.function("add_block", (s.k, s.plan, _SIZE), body)

    def _block(self) -> Block:
        s, block = self._s, self._s.spec.implicit_arguments
        if not (block.size or block.size_attribute):
            return ()
        size: b.Operand = _SIZE if block.size_attribute else block.size
        fields = tree.Do(b.call(self.add_block, s.k, s.plan, size)) if self.add_block.body else ()
        body = self._appended(block.align, size, fields)
        if body and block.size_attribute:
            check, stated = s.implicit_size(block)
            body = b.block(check, b.let(_SIZE, stated), b.when(b.binary(_SIZE, "!=", 0), body))
        has_block = b.call(self.has_block, s.k) if block.when else b.TRUE
        return b.when(has_block, tree.Comment(block.doc), body) if body else ()

    def _trailing(self) -> Iterator[b.Statements]:
        s = self._s
        for entry, fields in s.implicit.trailing:
            assert isinstance(entry, model.TrailingField)
            align = max(entry.align, entry.element_size)
            body = self._appended(align, round_up(fields[-1].end, align), self._add(fields))
            if not entry.for_each:
                yield b.when(lowered(s, entry.when), body)
                continue
            owned = b.when(lowered(s, entry.for_each), b.assign(s.planned("parameter"), s.i), body)
            yield b.for_each(s.p, s.i, s.parameters, owned)
            yield self._forget_parameter()

    def _figures(self) -> Block:
        s, least = self._s, self._rules.buffer_align
        buffer_align = b.larger(self._align, least) if least else self._align
        return b.block(
            b.assign(s.planned("size"), b.round_up(self._here(), self._rules.size_multiple)),
            b.assign(s.planned("buffer_align"), buffer_align),
        )
