"""A plan as Python, for `Kernel.pack` to compile and for `abidsl bind` to write out.

The code is one `struct` call with an expression for each scalar. A value of the usual class goes
straight in, and any other through the reader that its class chose. Whatever raises there, because
a class is new or a value is wrong, is given to the encoders, which choose the reader or word the
error.
"""

import keyword
import re
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..model.formulas import facts_in, launch_fact
from ..model.launch import FORMULAS
from ..model.shapes import Member, Struct
from ..model.sources import Source
from .encoders.addresses import Address
from .encoders.aggregates import BitVector, Items, Union
from .encoders.base import Buffer, Encoder
from .encoders.integers import Integer, Multiple
from .encoders.pieces import Cut
from .encoders.reals import Real
from .encoders.strided import Strided
from .encoders.untyped import Opaque, Untyped, UntypedBytes
from .encoding import WORD_CODES, Slot
from .launches import Computed
from .members import parts, span
from .plan import Place, Plan, fault

SIZES = (*(f"_{what}_{lane}" for what in ("size", "local", "offset") for lane in "xyz"), "_rank")
"""The variables that take what `Groups.sizes` returns."""

_MAX_OPERANDS = 256
"""Past this, compiling costs more than it is likely to save."""


class Call(NamedTuple):
    statements: Sequence[str]
    format: str
    operands: Sequence[str]
    may_be_native: bool
    """Whether its floats are checked for overflow, as a native format needs."""


class _Operand(NamedTuple):
    offset: int
    size: int
    code: str
    expression: str


class _OverlapError(Exception):
    """Members share bytes, which one `struct` call cannot write."""


def is_plain(name: str) -> bool:
    """Whether Python's source can spell it."""
    return name.isascii() and name.isidentifier() and not keyword.iskeyword(name)


def computed_value(
    plan: Plan, place: Place, local: Mapping[Source, str], name_of: Callable[[object], str]
) -> str:
    """An expression for an implicit value that the caller does not supply.

    It reads the `SIZES`. `local` has the expressions for the sizes of local memory.
    """

    def fact(source: Source, lane: int) -> str:
        if source is Source.DIMENSIONS:
            return "_rank"
        if source in local:
            return local[source]
        if source not in FORMULAS:
            return f"{place.constant:d}"
        if lane > 2:
            problem = f"it is read in dimension {lane + 1}, and a launch has at most 3"
            raise fault(plan.kernel, problem, place.name)
        return re.sub("[a-z]+", rf"_\g<0>_{'xyz'[lane]}", FORMULAS[source]).replace("/", "//")

    if place.formula is None:
        return fact(place.source or Source.CONSTANT, place.lane)
    facts = [f"{name}={fact(*launch_fact(name))}" for name in sorted({*facts_in(place.formula)})]
    return f"{name_of(Computed(plan.kernel, place.name, place.formula))}.value({', '.join(facts)})"


def print_call(
    plan: Plan, slots: Sequence[Slot], values: Sequence[str], name_of: Callable[[object], str]
) -> Call | None:
    """`values` has an expression for each place, and `name_of` gives an object's variable.

    There is no call for an array of run-time length, or for very many values.
    """
    if len(slots) > _MAX_OPERANDS or any(place.is_unsized for place in plan.explicit):
        return None
    may_be_native = any(slot.encoder.format in ("<Q", "<q") for slot in slots)
    try:
        return _call(_Printer(name_of, values, may_be_native), plan, slots, values)
    except _OverlapError:
        return None


def _call(printer: "_Printer", plan: Plan, slots: Sequence[Slot], values: Sequence[str]) -> Call:
    places = plan.places
    for position, offset, encoder in slots:
        place, value = places[position], values[position]
        is_computed = place.source not in (None, Source.SUPPLIED)
        if is_computed and _takes_any_count(encoder) and place.constant >= 0:
            printer.add(offset, encoder, value)
        else:
            printer.argument(encoder, printer.variable(value), offset)
    mark = "<" if plan.byte_order == "little" else ">"
    format, operands = _formatted(printer.operands, mark, plan.size)
    return Call(printer.statements, format, operands, printer.may_be_native)


def _formatted(operands: Sequence[_Operand], mark: str, size: int) -> tuple[str, list[str]]:
    """The format of a `struct` call, and its operands in order."""
    codes, end = [], 0
    for operand in (*sorted(operands), _Operand(size, 0, "", "")):
        if operand.offset < end:
            raise _OverlapError
        if operand.offset > end:
            codes.append(f"{operand.offset - end}x")
        codes.append(operand.code)
        end = operand.offset + operand.size
    return mark + " ".join(codes[:-1]), [operand.expression for operand in sorted(operands)]


def buffer_of(plan: Plan, slots: Sequence[Slot], call: Call | None) -> Buffer:
    places = plan.places
    writes = tuple((places[position].name, offset, encoder) for position, offset, encoder in slots)
    if call is None:
        return Buffer(plan.kernel, f"<{plan.size}x", writes)
    return Buffer(plan.kernel, call.format, writes, call.may_be_native)


def _takes_any_count(encoder: Encoder) -> bool:
    """Whether the integers from 0 that it takes are those that its format takes."""
    if not isinstance(encoder, Integer):
        return False
    return encoder.is_checked_by_struct() or encoder.high + 1 == 1 << 8 * encoder.struct.size


def _is_taken_apart(encoder: Encoder) -> bool:
    return isinstance(encoder, Items) and not isinstance(encoder, Union | BitVector)


def _inner(items: Items) -> Iterator[tuple[Member, Encoder]]:
    for position, (_, member) in enumerate(parts(items.shape)):
        yield member, items.encoders[position if isinstance(items.shape, Struct) else 0]


def _count(encoder: Encoder, most: int) -> int:
    """Its operands, or any number above `most`."""
    if not isinstance(encoder, Items) or not _is_taken_apart(encoder):
        return 1
    total = 1
    for _, inner in _inner(encoder):
        total += _count(inner, most - total)
        if total > most:
            break
    return total


class _Printer:
    def __init__(
        self, name_of: Callable[[object], str], values: Sequence[str], may_be_native: bool
    ) -> None:
        self.may_be_native = may_be_native
        self.statements: list[str] = []
        self.operands: list[_Operand] = []
        self._name_of, self._values, self._variables = name_of, values, 0
        self._room = _MAX_OPERANDS

    def variable(self, expression: str | None = None) -> str:
        if expression and expression.isidentifier():
            return expression
        self._variables += 1
        if expression:
            self.statements.append(f"_{self._variables} = {expression}")
        return f"_{self._variables}"

    def add(self, offset: int, encoder: Encoder, expression: str) -> None:
        self._room -= 1
        if encoder.struct.size:
            code = encoder.format[1:]
            self.operands.append(_Operand(offset, encoder.struct.size, code, expression))
        else:
            self.statements.append(expression)

    def argument(self, encoder: Encoder, name: str, offset: int) -> None:
        """A struct is packed by itself first, since its caller may have laid it out already."""
        if isinstance(encoder, Cut) and _only_pads(encoder):
            encoder = encoder.whole
        if not isinstance(encoder, Items) or not isinstance(encoder.shape, Struct):
            self._value(encoder, name, offset)
            return
        outer = self.statements, self.operands
        self.statements, self.operands = [], []
        self._value(encoder, name, 0)
        format, operands = _formatted(self.operands, encoder.format[0], encoder.shape.size)
        data, copiers = self.variable(), f"{self._name_of(encoder)}.copiers"
        packed = [*self.statements, f"{data} = {self._name_of(struct.Struct(format))}.pack("]
        packed += [*(f"    {operand}," for operand in operands), ")"]
        self.statements, self.operands = outer
        self.statements += [
            f"if {name}.__class__ in {copiers}:",
            f"    {data} = {copiers}[{name}.__class__]({name})",
            "else:",
            *(f"    {line}" for line in packed),
        ]
        self.add(offset, encoder, data)

    def _value(self, encoder: Encoder, name: str, offset: int) -> None:
        is_small = encoder.struct.size and _count(encoder, self._room) <= self._room
        if isinstance(encoder, Items) and _is_taken_apart(encoder) and is_small:
            self._take_apart(encoder, name, offset)
        elif isinstance(encoder, Multiple):
            number = self.variable(self._operand(encoder.whole, name))
            self.statements += [f"if {number} % {encoder.step}:", "    raise ValueError"]
            self.add(offset, encoder, number)
        else:
            self.add(offset, encoder, self._operand(encoder, name))

    def _operand(self, encoder: Encoder, name: str) -> str:
        """A call would cost as much as all of a tensor's checks, so they are printed in line."""
        expression = self._expression(encoder, name)
        if not isinstance(encoder, Address) or encoder.struct.size != 8:
            return expression
        if isinstance(encoder, Untyped) and not encoder.may_point:
            return expression
        address, last = self.variable(), self._name_of(encoder)
        doubts = [f"{address} < {last}.least", f"{name}.is_cpu"]
        doubts.append(f"not ({last}.is_flat or {name}.is_contiguous())")
        if encoder.reach:
            doubts.append(f"{name}.nbytes > {encoder.reach}")
        self.statements += [
            f"if {name}.__class__ is {last}.kind and {name}.dtype is {last}.dtype:",
            f"    {address} = {name}.data_ptr()",
            f"    if {' or '.join(doubts)}:",
            f"        {address} = {self._read(encoder, name)}",
            "else:",
            f"    {address} = {expression}",
        ]
        return address

    def _is(self, name: str, builtin: str) -> str:
        """An argument can have a built-in class's name."""
        if builtin in self._values:
            return f"{name}.__class__.__name__ == {builtin!r}"
        return f"{name}.__class__ is {builtin}"

    def _read(self, encoder: Encoder, name: str) -> str:
        return f"{self._name_of(encoder)}.readers[{name}.__class__]({name})"

    def _expression(self, encoder: Encoder, name: str) -> str:
        if not isinstance(encoder, Integer | Real | Opaque | Strided | UntypedBytes):
            return f"{self._name_of(encoder)}.encode({name})"
        if isinstance(encoder, Integer):
            is_usual = self._is_usual_integer(encoder, name)
        elif type(encoder) is Real:
            is_usual = self._is(name, "float")
            if self.may_be_native and encoder.format == "<f":
                is_usual += f" and {name} < 1e38 and {name} > -1e38"
        else:
            return self._read(encoder, name)
        return f"{name} if {is_usual} else {self._read(encoder, name)}"

    def _is_usual_integer(self, encoder: Integer, name: str) -> str:
        if (encoder.low, encoder.high) == (0, 1):
            return self._is(name, "bool")
        if not _takes_any_count(encoder):
            return f"{self._is(name, 'int')} and 0 <= {name} <= {encoder.high}"
        is_pointer = isinstance(encoder, Address) and not isinstance(encoder, Untyped)
        if is_pointer or encoder.high - encoder.low + 1 == 1 << 8 * encoder.struct.size:
            return self._is(name, "int")
        return f"{self._is(name, 'int')} and {name} >= 0"

    def _take_apart(self, items: Items, name: str, offset: int) -> None:
        inner = [(member, encoder, self.variable()) for member, encoder in _inner(items)]
        targets = ", ".join(variable for _, _, variable in inner)
        source = f"{name} if {self._is(name, 'tuple')} else {self._read(items, name)}"
        self.statements.append(f"{targets if len(inner) > 1 else f'[{targets}]'} = {source}")
        fields = []
        for member, encoder, variable in inner:
            if member.width is None:
                self._value(encoder, variable, offset + member.offset)
            else:
                fields.append((member, self._expression(encoder, variable)))
        self._bit_fields(fields, offset, is_little=items.format.startswith("<"))

    def _bit_fields(self, fields: list[tuple[Member, str]], offset: int, is_little: bool) -> None:
        """Fields that share bytes become one operand."""
        runs: list[tuple[int, int, list[str]]] = []
        for member, bits in sorted(fields, key=lambda field: (field[0].offset, field[0].shift)):
            if not runs or member.offset >= runs[-1][1]:
                runs.append((member.offset, 0, []))
            start, _, terms = runs[-1]
            terms.append(f"({bits}) << {8 * (member.offset - start) + member.shift}")
            runs[-1] = start, member.offset + span(member), terms
        for start, end, terms in runs:
            size, whole = end - start, " | ".join(terms)
            if size in WORD_CODES and is_little:
                self.operands.append(_Operand(offset + start, size, WORD_CODES[size], whole))
            else:
                data = f'({whole}).to_bytes({size}, "little")'
                self.operands.append(_Operand(offset + start, size, f"{size}s", data))


def _only_pads(cut: Cut) -> bool:
    """Whether a value of its own size is written whole, and raw bytes of that size are too."""
    size = cut.whole.struct.size
    return not cut.start and size <= cut.struct.size and size in cut.raw_sizes
