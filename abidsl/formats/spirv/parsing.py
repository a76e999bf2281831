"""One pass over a SPIR-V module, which keeps its declarations and skims its functions."""

import struct
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ...runtime import Error
from ...runtime.model.types import MAX_DEPTH
from .grammar import (
    FEWEST_OPERANDS,
    FIRST_EXTENSION,
    MAGIC,
    POINTER_OPERANDS,
    TYPES,
    UNTYPED_ACCESS,
    VALUES,
    Decoration,
    Op,
)

MAX_STEPS = 2_000_000
"""Calls followed and fields listed, in all. A large module gets one more for each word."""

_HEADER_WORDS = 5
_DECORATIONS = frozenset(Decoration)
_SPECIALIZABLE = (Op.SPEC_TRUE, Op.SPEC_FALSE, Op.SPEC_CONSTANT)

Subject = int | tuple[int, int]
"""An id, or a struct's id and the number of a member."""


class Definition(NamedTuple):
    op: int
    operands: Sequence[int]
    """Those after the result."""
    type: int = 0


class EntryPoint(NamedTuple):
    model: int
    function: int
    name: str


@dataclass
class Body:
    parameters: list[tuple[int, int]] = field(default_factory=list)
    """The type and the id of each."""
    callees: set[int] = field(default_factory=set)
    chains: set[tuple[int, ...]] = field(default_factory=set)
    """Each use of a variable: its id, then the first indices if it is an access chain."""
    heap_buffers: dict[int, int] = field(default_factory=dict)
    """The type of each pointer that it takes to a buffer in the resource heap."""
    viewed_as: dict[int, list[int]] = field(default_factory=dict)
    """The types through which it reads each of those that is untyped."""


class Unknown(Error):
    """The module may be valid, but abidsl cannot tell this much of it. The rest is still read."""


def corrupt(fault: str) -> Error:
    return Error(f"corrupt SPIR-V: {fault}")


class Parsed:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.addressing: int | None = None
        self.entry_points: list[EntryPoint] = []
        self.unread_entry_points: dict[str, str] = {}
        """Why each is no kernel, by name."""
        self.modes: dict[tuple[int, int], Sequence[int]] = {}
        """Operands, by function and execution mode."""
        self.names: dict[Subject, str] = {}
        self.definitions: dict[int, Definition] = {}
        self.variables: dict[int, Definition] = {}
        self._decorations: dict[Subject, dict[int, int]] = defaultdict(dict)
        self._functions: dict[int, Body] = {}
        self._extensions: dict[int, int] = {}
        """The opcode of an instruction that is not read, by each id that might be its result."""
        self._steps_left = MAX_STEPS + len(data) // 4

        words = _words(data)
        self.generator = words[2] >> 16
        instructions = _instructions(words)
        for op, operands in instructions:
            if op == Op.FUNCTION:
                self._functions[operands[1]] = self._skim(instructions)
            else:
                self._declare(op, operands)
        if self.addressing is None:
            raise corrupt("it has no memory model")
        wanted = {entry.function for entry in self.entry_points}
        wanted = wanted.union(*(body.callees for body in self._functions.values()))
        if missing := wanted - self._functions.keys():
            raise corrupt(f"function %{min(missing)} is missing, so the file may be cut short")

    def _declare(self, op: int, operands: Sequence[int]) -> None:
        match op:
            case Op.MEMBER_DECORATE | Op.MEMBER_DECORATE_ID:
                self._decorate((operands[0], operands[1]), operands[2], operands[3:])
            case Op.MEMBER_NAME:
                self.names[operands[0], operands[1]] = _text(operands[2:])
            case Op.DECORATE | Op.DECORATE_ID:
                self._decorate(operands[0], operands[1], operands[2:])
            case Op.NAME:
                self.names[operands[0]] = _text(operands[1:])
            case Op.GROUP_DECORATE | Op.GROUP_MEMBER_DECORATE:
                group = dict(self.decorations(operands[0]))
                members = zip(operands[1::2], operands[2::2], strict=False)
                for subject in operands[1:] if op == Op.GROUP_DECORATE else members:
                    for decoration, value in group.items():
                        found = self._decorations[subject]
                        found[decoration] = found.get(decoration, 0) | value
            case Op.MEMORY_MODEL:
                self.addressing = operands[0]
            case Op.ENTRY_POINT:
                self.entry_points.append(EntryPoint(operands[0], operands[1], _text(operands[2:])))
            case Op.GRAPH_ENTRY_POINT:
                self.unread_entry_points[_text(operands[1:])] = "it is a data graph, not a shader"
            case Op.CONDITIONAL_ENTRY_POINT:
                reason = "it exists only on some devices; specialise the module for one"
                self.unread_entry_points[_text(operands[3:])] = reason
            case Op.STRUCT_CONTINUED | Op.COMPOSITE_CONTINUED | Op.SPEC_COMPOSITE_CONTINUED:
                self._continue(operands)
            case Op.EXECUTION_MODE | Op.EXECUTION_MODE_ID:
                self.modes[operands[0], operands[1]] = operands[2:]
            case _ if op in TYPES:
                self._define(operands[0], Definition(op, operands[1:]))
            case _ if op in VALUES:
                self._define(operands[1], Definition(op, operands[2:], operands[0]))
            case _ if op >= FIRST_EXTENSION:
                for id in operands[:2]:
                    self._extensions.setdefault(id, op)

    def _continue(self, operands: Sequence[int]) -> None:
        """An instruction holds at most 65,535 words, so a longer one comes in parts."""
        last = next(reversed(self.definitions.values()), None)
        if last is None or not isinstance(last.operands, array):
            raise corrupt("an instruction continues nothing")
        last.operands.extend(operands)

    def _define(self, id: int, definition: Definition) -> None:
        if self.definitions.setdefault(id, definition) is not definition:
            raise corrupt(f"%{id} is defined twice")
        if definition.op in (Op.VARIABLE, Op.UNTYPED_VARIABLE):
            self.variables[id] = definition

    def _decorate(self, subject: Subject, decoration: int, values: Sequence[int]) -> None:
        if decoration in _DECORATIONS:
            found, value = self._decorations[subject], values[0] if values else 0
            if decoration == Decoration.PARAMETER_ATTRIBUTE:
                value = found.get(decoration, 0) | 1 << min(value, 31)
            found[decoration] = value

    def _skim(self, instructions: Iterator[tuple[int, Sequence[int]]]) -> Body:
        body = Body()
        for op, operands in instructions:
            if op in POINTER_OPERANDS or op >= FIRST_EXTENSION:
                named = operands[POINTER_OPERANDS.get(op, slice(None))]
                for id in filter(self.variables.__contains__, named):
                    is_chain = op in (Op.ACCESS_CHAIN, Op.IN_BOUNDS_ACCESS_CHAIN)
                    body.chains.add((id, *operands[3:5]) if is_chain else (id,))
                if op == Op.CALL:
                    body.callees.add(operands[2])
                elif op == Op.BUFFER_POINTER:
                    body.heap_buffers[operands[1]] = operands[0]
                elif op in UNTYPED_ACCESS and len(operands) > 3:
                    body.viewed_as.setdefault(operands[3], []).append(operands[2])
            elif op == Op.PARAMETER:
                body.parameters.append((operands[0], operands[1]))
            elif op == Op.FUNCTION_END:
                return body
        raise corrupt("it ends inside a function")

    def decorations(self, subject: Subject) -> Mapping[int, int]:
        """Each one's first operand. A parameter's attributes are the bits of one number."""
        return self._decorations.get(subject, {})

    @cached_property
    def specialization_ids(self) -> dict[int, list[int]]:
        """The constants that have each constant id, in the order of those ids."""
        found: dict[int, list[int]] = {}
        for subject, decorations in self._decorations.items():
            if Decoration.SPEC_ID not in decorations or not isinstance(subject, int):
                continue
            # glslang also gives an id to some operations, which no value can replace.
            defined = self.definitions.get(subject)
            is_unknown = defined is None and subject in self._extensions
            if is_unknown or (defined and defined.op in _SPECIALIZABLE):
                found.setdefault(decorations[Decoration.SPEC_ID], []).append(subject)
        return {number: sorted(found[number]) for number in sorted(found)}

    def definition(self, id: int) -> Definition:
        if id in self.definitions:
            return self.definitions[id]
        if id in self._extensions:
            raise Unknown(f"abidsl does not know opcode {self._extensions[id]}, which gives %{id}")
        raise Error(f"%{id} is not a type or a constant that abidsl knows")

    def parameters(self, entry: EntryPoint) -> Sequence[tuple[int, int]]:
        return self._functions[entry.function].parameters

    def bodies(self, entry: EntryPoint) -> list[Body]:
        """Of the entry point, and of every function that it calls."""
        found, seen = [self._functions[entry.function]], {entry.function}
        for body in found:
            self.spend(len(body.callees) + len(body.chains) + len(body.heap_buffers))
            found += [self._functions[id] for id in sorted(body.callees - seen)]
            seen |= body.callees
        return found

    def variables_used(self, entry: EntryPoint) -> dict[int, list[tuple[int, ...]]]:
        """With the first indices of each use. An entry point's own list may hold more, or fewer."""
        used: dict[int, list[tuple[int, ...]]] = {}
        for body in self.bodies(entry):
            for id, *indices in body.chains:
                used.setdefault(id, []).append(tuple(indices))
        return used

    def pointee(self, variable: int) -> int:
        """The type of a variable's value."""
        op, operands, type = self.variables[variable]
        if op == Op.UNTYPED_VARIABLE and len(operands) < 2:
            raise Unknown("it has no type")
        if op == Op.VARIABLE:
            op, operands, _ = self.definition(type)
            if op != Op.POINTER:
                raise corrupt("its type is no pointer")
        return operands[1]

    def spend(self, steps: int) -> None:
        """A module declares a thing once, and its layout spells it out wherever it is used."""
        self._steps_left -= steps
        if self._steps_left < 0:
            raise TooLarge(f"its kernels, written out, pass the limit of {MAX_STEPS} fields")


class TooLarge(Error):
    """It stops the whole module, where another error refuses one kernel."""


def name_cost(name: str) -> int:
    """The steps that a name adds to a field, since a long one is written out with each use."""
    return len(name) // 64


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise Error(f"a type is nested deeper than the limit of {MAX_DEPTH}")


def _words(data: bytes) -> Sequence[int]:
    if len(data) % 4 or len(data) < 4 * _HEADER_WORDS:
        raise corrupt(f"its {len(data)} bytes are not a header and whole words")
    words = array("I")
    words.frombytes(data)
    if words[0] != MAGIC:
        words.byteswap()
    if words[0] != MAGIC or words[1] >> 16 != 1:
        raise corrupt("its header is not that of version 1")
    return words


def _instructions(words: Sequence[int]) -> Iterator[tuple[int, Sequence[int]]]:
    at, end = _HEADER_WORDS, len(words)
    while at < end:
        count, op = divmod(words[at], 1 << 16)
        if count <= FEWEST_OPERANDS.get(op, 0) or at + count > end:
            fault = "runs past the end" if at + count > end else "is too short"
            raise corrupt(f"the instruction at byte {4 * at} {fault}")
        yield op, words[at + 1 : at + count]
        at += count


def _text(words: Sequence[int]) -> str:
    return struct.pack(f"<{len(words)}I", *words).partition(b"\0")[0].decode(errors="replace")
