"""A plan as Python statements, for `Kernel.pack` to compile and for `abidsl bind` to write out.

The statements use the names of shortcuts.py. They return the buffer, or raise one of `_MISSES`.
A variable is only ever replaced by a value that packs to the same bytes.
"""

import keyword
import sys
from collections.abc import Sequence
from textwrap import indent
from typing import NamedTuple

from ..model.launch import GEOMETRY
from ..model.shapes import Encoding, Member, Scalar, Shape, Struct
from ..model.sources import Source
from .members import is_bit_vector, is_named, parts, span
from .plan import Place, Plan
from .scalars import element_names, value_range

_MAX_OPERANDS = 256
"""Past this, compiling costs more than it is likely to save."""
_CODES = {1: "B", 2: "H", 4: "I", 8: "Q"}
_FLOATS = {
    Encoding.HALF: ("e", 65504.0),
    Encoding.FLOAT: ("f", float.fromhex("0x1.fffffep127")),
    Encoding.DOUBLE: ("d", None),
}


class Printed(NamedTuple):
    statements: Sequence[str]
    codes: str
    operands: Sequence[str]
    """Of the one `struct` call, which follows the statements."""


class _Operand(NamedTuple):
    offset: int
    size: int
    code: str
    expression: str


_Ways = Sequence[tuple[str, str]]
"""Tests, each with the statements that run if it is the first to hold."""


class _NoShortcutError(Exception):
    """The shape holds something that `struct` has no code for."""


def print_plan(plan: Plan, name: str, values: Sequence[str], launch: str) -> Printed | None:
    """`name`, `values` and `launch` are variables. None means that the plan must be run."""
    if len(plan.places) > _MAX_OPERANDS or any(place.is_unsized for place in plan.explicit):
        return None
    printed = _print(_Printer(plan, name, may_be_native=False), values, launch)
    if printed and "q" in printed.codes.lower():  # As `_packer` decides.
        return _print(_Printer(plan, name, may_be_native=True), values, launch)
    return printed


def _print(printer: "_Printer", values: Sequence[str], launch: str) -> Printed | None:
    plan, name = printer.plan, printer.name
    printer.check_launch(launch)
    if any(place.block_align for place in plan.explicit):
        listed = "".join(f"{value}, " for value in values)
        printer.lines.append(f"_placed = _place_blocks({name}, ({listed}), {launch})[0]")
        values = [
            printer.variable(f"_placed[{position}]") if place.block_align else value
            for position, (place, value) in enumerate(zip(plan.explicit, values, strict=True))
        ]
    for position, (place, value) in enumerate(zip(plan.explicit, values, strict=True)):
        printer.place(position, place, value)
    for position, place in enumerate(plan.implicit, len(values)):
        if place.source is not Source.SUPPLIED and place.lane > 2:
            return None
        printer.implicit(position, place, launch)
    codes, end = [], 0
    operands = sorted(printer.operands)
    for operand in (*operands, _Operand(plan.size, 0, "", "")):
        if operand.offset < end:
            return None
        codes += [f"{operand.offset - end}x"] * (operand.offset > end) + [operand.code]
        end = operand.offset + operand.size
    lines = ["global _tensor, _number"] * printer.remembers + printer.lines
    return Printed(lines, " ".join(codes[:-1]), [o.expression for o in operands])


def is_plain(name: str) -> bool:
    """Whether Python's source can spell it."""
    return name.isascii() and name.isidentifier() and not keyword.iskeyword(name)


def _chain(ways: _Ways, otherwise: str = "") -> list[str]:
    if not ways:
        return [otherwise]
    heads = [(f"{'el' * bool(n)}if {test}:", body) for n, (test, body) in enumerate(ways)]
    heads += [("else:", otherwise)] * bool(otherwise)
    return [line for head, body in heads for line in (head, *indent(body, "    ").split("\n"))]


class _Printer:
    def __init__(self, plan: Plan, name: str, may_be_native: bool) -> None:
        self.plan, self.name, self._may_be_native = plan, name, may_be_native
        self.lines: list[str] = []
        self.operands: list[_Operand] = []
        self.remembers = False
        self._variables = 0

    def variable(self, expression: str = "") -> str:
        self._variables += 1
        self.lines += [f"_{self._variables} = {expression}"] * bool(expression)
        return f"_{self._variables}"

    def _miss_if(self, condition: str) -> None:
        self.lines += [f"if {condition}:", "    raise _Miss"]

    def check_launch(self, launch: str) -> None:
        plan, group = self.plan, self.plan.group
        tests = [f"{launch}.__class__ is not _Launch"]
        if group and group.required:
            sizes = (*group.required, 1, 1)[:3]
            spellings = [sizes[:n] for n in (1, 2, 3) if all(size == 1 for size in sizes[n:])]
            tests.append(f"{launch}.local_size not in {tuple(spellings)}")
        tests += [f"{launch}._group_size > {group.most}"] if group and group.most else []
        tests += [f"not {launch}._is_uniform"] if group and group.uniform else []
        if any(place.source is not Source.CONSTANT for place in plan.implicit):
            self._miss_if(" or ".join(tests))
            self.lines.append(f"_sizes = {launch}._geometry")
        elif group:
            self._miss_if(f"{launch} is not None and ({' or '.join(tests)})")

    def implicit(self, position: int, place: Place, launch: str) -> None:
        assert place.source
        is_word = isinstance(place.shape, Scalar) and place.shape.encoding is Encoding.ADDRESS
        if place.source is Source.SUPPLIED:
            value = self.variable(f"{launch}.supplied[{place.name!a}]")
            zero = 0 if is_word else f'b"\\0" * {place.size}'
            self.lines += [f"if {value} is None:", f"    {value} = {zero}"]
            self.place(position, place, value)
            return
        if place.source is Source.CONSTANT:
            value = f"{place.constant:d}"
        elif place.source is Source.DYNAMIC_LOCAL_SIZE:
            value = f"{launch}.dynamic_local_size"
        else:
            value = f"_sizes[{GEOMETRY[place.source, place.lane]}]"
        if is_word and place.size in _CODES and place.constant >= 0 and not place.is_split:
            for piece in place.pieces or ():
                self.operands.append(_Operand(piece.offset, place.size, _CODES[place.size], value))
        else:
            self._encoded(position, place, value)

    def place(self, position: int, place: Place, value: str) -> None:
        shape, pieces = place.shape, place.pieces or ()
        if len(pieces) != 1 or place.is_split or place.extension or shape.size != place.size:
            self._encoded(position, place, value)
        elif isinstance(shape, Scalar) and shape.encoding is Encoding.UNKNOWN:
            self._untyped(position, place, value)
        else:
            before = len(self.lines), len(self.operands)
            try:
                self._value(shape, value, pieces[0].offset, f"{self.name}.places[{position}].shape")
            except _NoShortcutError:
                del self.lines[before[0] :], self.operands[before[1] :]
                self._encoded(position, place, value)

    def _encoded(self, position: int, place: Place, value: str) -> None:
        if place.pieces is None:
            self._miss_if(f"{value} is _Miss or {value}.__class__ is _Local")
            return
        data = self.variable(f"_encoded({self.name}, {position}, {value})")
        for piece in place.pieces:
            part = f"{data}[{piece.source_offset}:]" if piece.source_offset else data
            self.operands.append(_Operand(piece.offset, piece.size, f"{piece.size}s", part))

    def _untyped(self, position: int, place: Place, v: str) -> None:
        size = place.size
        if size not in _CODES or not place.pieces:
            self._encoded(position, place, v)
            return
        # Such a slot comes from a binary, whose callers hold tensors and NumPy's floats.
        usual, ways = [], self._device_arrays(v, ()) if place.may_point else []
        if ways:
            usual = [(f"{v}.__class__ is _tensor and not {v}.is_cpu", f"{v} = {v}.data_ptr()")]
            ways[0] = ways[0][0], f"_tensor, {v} = {v}.__class__, {v}.data_ptr()"
        if self.plan.byte_order == sys.byteorder:
            bits = f"{v}, = _bits{size}({v})"
            if size == 4:
                usual.append((f"{v}.__class__ is _number", bits))
                bits = f"_number, ({v},) = {v}.__class__, _bits4({v})"
            ways.append((f"{v}.__class__ in _words{size}", bits))
        self.remembers = self.remembers or bool(usual)
        self._convert(v, ways, f"_word({self.name}, {position}, {v})", usual)
        self.lines += [f"elif {v} < 0 and {v} >= {-1 << 8 * size - 1}:"]
        self.lines += [f"    {v} += {1 << 8 * size}"]
        self.operands.append(_Operand(place.pieces[0].offset, size, _CODES[size], v))

    def _convert(self, v: str, ways: _Ways, otherwise: str, usual: _Ways = ()) -> None:
        """Turn anything but an int into one. The `usual` ways are tried even before an int."""
        inner = _chain(ways, f"{v} = {otherwise}")
        self.lines += _chain([*usual, (f"{v}.__class__ is not _int", "\n".join(inner))])

    def _device_arrays(self, v: str, elements: Sequence[str]) -> list[tuple[str, str]]:
        tensor = f"{v}.__class__ in _tensors and not {v}.is_cpu"
        holder = f"{v}.__class__ in _holders"
        array, interface = f"{v}.__class__ in _arrays", f"{v}.__cuda_array_interface__"
        if elements:
            tensor += f" and _elements.get({v}.dtype) in {elements}"
            holder += f' and _elements.get(_getattr({v}, "dtype", None)) in {elements}'
            array += f' and _elements.get((_found := {interface}).get("typestr")) in {elements}'
            interface = "_found"
        return [
            (tensor, f"{v} = {v}.data_ptr()"),
            (holder, f"{v} = {v}.data_ptr()"),
            (array, f'{v} = {interface}["data"][0] or 0'),
        ]

    def _value(self, shape: Shape, v: str, offset: int, path: str) -> None:
        """`path` is an expression for the shape."""
        if len(self.operands) > _MAX_OPERANDS or is_bit_vector(shape):
            raise _NoShortcutError
        if isinstance(shape, Scalar):
            self.operands.append(_Operand(offset, shape.size, self._scalar(shape, v, path), v))
            return
        count = len(shape.members) if isinstance(shape, Struct) else shape.count
        if not count or count > _MAX_OPERANDS:
            raise _NoShortcutError
        members = [member for _, member in parts(shape)]
        if len(members) != count:
            raise _NoShortcutError
        names = [self.variable() for _ in members]
        self._take_apart(shape, v, members, names)
        fields = []
        for position, (member, name) in enumerate(zip(members, names, strict=True)):
            if member.width is not None:
                fields.append((member, name))
            else:
                step = f"members[{position}].shape" if isinstance(shape, Struct) else "element"
                self._value(member.shape, name, offset + member.offset, f"{path}.{step}")
        self._bit_fields(fields, offset)

    def _take_apart(self, shape: Shape, v: str, members: list[Member], names: list[str]) -> None:
        targets, count = "".join(f"{name}, " for name in names), len(names)
        ways = [(f"{v}.__class__ is _tuple or {v}.__class__ is _list", f"{targets}= {v}")]
        if isinstance(shape, Struct) and is_named(shape):
            keys = tuple(member.name or "" for member in members)
            if shape.is_union or not all(keys) or len(set(keys)) < count:
                raise _NoShortcutError
            pairs = list(zip(names, keys, strict=True))
            items = "\n".join(f"{name} = {v}[{key!a}]" for name, key in pairs)
            ways.insert(0, (f"{v}.__class__ is _dict and _len({v}) == {count}", items))
            if all(map(is_plain, keys)):
                attributes = "\n".join(f"{name} = {v}.{key}" for name, key in pairs)
                ways.insert(1, (f'_getattr({v}, "__match_args__", None) == {keys}', attributes))
        self.lines += _chain(ways, "raise _Miss")

    def _scalar(self, shape: Scalar, v: str, path: str) -> str:
        """The `struct` code for it, after statements that leave only what that code takes."""
        if shape.encoding is Encoding.BOOL or shape.bits == 1:
            if shape.size not in _CODES or (shape.bits and shape.size > 1):
                raise _NoShortcutError
            self._miss_if(f"{v}.__class__ is not _bool and ({v}.__class__ is not _int or {v} >> 1)")
            return _CODES[shape.size]
        if shape.size not in _CODES or shape.bits or shape.encoding.value in ("bytes", "unknown"):
            raise _NoShortcutError
        if shape.encoding is Encoding.ADDRESS:
            ways = self._device_arrays(v, element_names(shape))
            self._convert(v, ways, f"_address({v}, {path})" if shape.pointee else f"_address({v})")
            return _CODES[shape.size]
        if shape.encoding is Encoding.BFLOAT:
            raise _NoShortcutError
        if shape.encoding in _FLOATS:
            code, largest = _FLOATS[shape.encoding]
            if (
                largest and self._may_be_native
            ):  # In native mode, struct lets a float overflow to infinity.
                check = f"if {v} > {largest} or {v} < {-largest}:\n    raise _Miss"
                other = f"{v}.__class__ not in _singles", f"{v} = _single({v}, {largest})"
                self.lines += _chain([(f"{v}.__class__ is _float", check), other])
            else:
                test = f"{v}.__class__ not in _singles and ({v}.__class__ is not _int or {v} >> 53)"
                other = f"{test} and not _isinstance({v}, _float)", f"{v} = _single({v}, 0)"
                self.lines += _chain([(f"{v}.__class__ is not _float", "\n".join(_chain([other])))])
            return code
        if shape.size == 8:  # struct would take the item of a one-element tensor for its address.
            test = f"{v}.__class__ is not _int and {v}.__class__ not in _integers"
            self.lines += [f"if {test}:", f"    {v} = _integer({v})"]
        code = _CODES[shape.size]
        return code if shape.encoding is Encoding.UNSIGNED else code.lower()

    def _bit_fields(self, fields: Sequence[tuple[Member, str]], offset: int) -> None:
        """Fields that share bytes become one operand."""
        runs: list[tuple[int, int, list[str]]] = []
        for member, v in sorted(fields, key=lambda field: (field[0].offset, field[0].shift)):
            assert member.width is not None and isinstance(member.shape, Scalar)
            allowed = value_range(member.width, member.shape.encoding)
            is_integer = f"{v}.__class__ is _int or {v}.__class__ is _bool"
            self._miss_if(f"not (({is_integer}) and {allowed.start} <= {v} < {allowed.stop})")
            if not runs or member.offset >= runs[-1][1]:
                runs.append((member.offset, 0, []))
            start, _, terms = runs[-1]
            bits = f"({v} & {(1 << member.width) - 1})" if allowed.start else v
            terms.append(f"{bits} << {8 * (member.offset - start) + member.shift}")
            runs[-1] = start, member.offset + span(member), terms
        for start, end, terms in runs:
            size, whole = end - start, " | ".join(terms)
            if size in _CODES and self.plan.byte_order == "little":
                self.operands.append(_Operand(offset + start, size, _CODES[size], whole))
            else:
                data = f'({whole}).to_bytes({size}, "little")'
                self.operands.append(_Operand(offset + start, size, f"{size}s", data))
