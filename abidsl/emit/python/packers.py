"""The bodies of the functions that `abidsl bind` writes for Python, and all that they need."""

import re
import struct
from collections.abc import Iterable, Sequence
from dataclasses import MISSING, fields, is_dataclass, replace
from enum import Enum
from functools import cache
from typing import Any

from ...runtime.model.shapes import Scalar, Shape
from ...runtime.model.sources import Source
from ...runtime.packing import encoding
from ...runtime.packing.encoders.addresses import Address
from ...runtime.packing.encoders.base import Buffer, Encoder
from ...runtime.packing.launches import Computed, Groups, LocalMemory
from ...runtime.packing.plan import Plan
from ...runtime.packing.printing import SIZES, buffer_of, computed_value, print_call
from ...runtime.packing.running import groups_of, local_block
from ..scope import Scope, identifier
from ..text import WIDTH
from . import literals
from .declarations import Closure, closure

LAUNCH_PARAMETERS = ("global_size", "local_size", "global_offset")

_PROVIDED = ("Error",)
_LOCAL_SIZES = {
    Source.DYNAMIC_LOCAL_SIZE: "dynamic_local_size",
    Source.LOCAL_BLOCKS_SIZE: "_added - dynamic_local_size",
}
_LONGEST_NAME = 40


@cache
def reserved_names() -> set[str]:
    """Whatever a file may declare or import, which no name from a kernel may replace."""
    encoders = [
        v for v in vars(encoding).values() if isinstance(v, type) and issubclass(v, Encoder)
    ]
    return closure([*encoders, Buffer, Computed, Groups, LocalMemory], _PROVIDED).names | {
        *_PROVIDED
    }


class Packers:
    """Those of one file. Its constants start with an underscore, as no argument's name does."""

    def __init__(self) -> None:
        self.constants: list[str] = []
        self._classes: set[type] = {Buffer}
        self._by_text: dict[str, str] = {}
        self._by_identity: dict[int, tuple[object, str]] = {}
        self._scope = Scope(lambda name: f"_{name}" in reserved_names())

    def runtime(self, imports: Iterable[tuple[str, str]]) -> Closure:
        """What the constants are made from. The file declares `Error`, and needs the `imports`."""
        return closure(self._classes, _PROVIDED, imports)

    def body(
        self, stem: str, plan: Plan, names: Sequence[str], supplied: Sequence[str]
    ) -> list[str]:
        """`names` and `supplied` are the parameters for the explicit and the supplied places.

        The others are the `LAUNCH_PARAMETERS` and `dynamic_local_size`, where the plan needs them.
        """
        lines, values = [], list(names)
        if plan.reads_sizes:
            groups = self._constant(f"{stem}_groups", self._literal(groups_of(plan)))
            lines.append(f"_sizes = {groups}.sizes({', '.join(LAUNCH_PARAMETERS)})")
            lines.append(f"{', '.join(SIZES[:6])} = _sizes[:6]")
            lines.append(f"{', '.join(SIZES[6:])} = _sizes[6:]")
        blocks = [position for position, place in enumerate(plan.explicit) if place.block_align]
        if plan.places_local_memory:
            placed = self.placed_blocks(stem, plan, [names[position] for position in blocks])
            lines.append(f"_offsets, _added = {placed}")
            for number, position in enumerate(blocks):
                values[position] = f"_offsets[{number}]"
        slots, waiting = encoding.slots_of(plan), iter(supplied)
        addresses = {slot.position for slot in slots if isinstance(slot.encoder, Address)}
        for position, place in enumerate(plan.implicit, len(names)):
            if place.source is Source.SUPPLIED:
                name, zero = next(waiting), 0 if position in addresses else f'b"\\0" * {place.size}'
                lines.append(f"{name} = {zero} if {name} is None else {name}")
                values.append(name)
            else:
                values.append(computed_value(plan, place, _LOCAL_SIZES, self._named))

        call = print_call(plan, slots, values, self._named)
        buffer = self._constant(stem, self._literal(buffer_of(plan, slots, call)))
        in_full = _called(f"return {buffer}.encode", [values[slot.position] for slot in slots], 8)
        if not call:
            return lines + in_full
        quick = [*call.statements, *_called(f"return {buffer}.pack", call.operands, 8)]
        handler = "except Exception:  # A class is new, or a value is wrong."
        return [*lines, "try:", *_indented(quick), handler, *_indented(in_full)]

    def checked_sizes(self, stem: str, plan: Plan) -> list[str]:
        """For a plan that reads no sizes. It checks `global_size` and `local_size`, if given."""
        groups = self._constant(f"{stem}_groups", self._literal(groups_of(plan)))
        return [
            "if global_size is not None or local_size is not None:",
            f"    {groups}.sizes(global_size, local_size, ())",
        ]

    def placed_blocks(self, stem: str, plan: Plan, sizes: Sequence[str]) -> str:
        """An expression for the local blocks' offsets, and the bytes that the launch adds."""
        blocks = tuple(local_block(plan, place) for place in plan.explicit if place.block_align)
        memory = LocalMemory(plan.kernel, plan.local_start, blocks)
        constant = self._constant(f"{stem}_local", self._literal(memory))
        return f"{constant}.place({', '.join(['dynamic_local_size', *sizes])})"

    def _constant(self, wanted: str, text: str) -> str:
        if text not in self._by_text:
            name = "_" + self._scope.claim(identifier(wanted)[-_LONGEST_NAME:].upper())
            self._by_text[text] = name
            self.constants.append(f"{name} = {text}")
        return self._by_text[text]

    def _named(self, part: Any) -> str:
        """The constant for an encoder, a shape, a formula or a `struct` format."""
        if id(part) not in self._by_identity:
            shown = replace(part, pointee=None, link=None) if isinstance(part, Scalar) else part
            wanted = getattr(part, "name", "members").replace("*", " pointer") or "items"
            wanted = re.sub(r"^a (\w+) of \d+ bytes$", r"\1", wanted)
            wanted += " shape" if isinstance(part, Shape) else ""
            self._by_identity[id(part)] = part, self._constant(wanted, self._literal(shown))
        return self._by_identity[id(part)][1]

    def _operand(self, value: object) -> str:
        return self._named(value) if isinstance(value, Encoder | Shape) else self._literal(value)

    def _literal(self, value: Any) -> str:
        if isinstance(value, Enum):
            self._classes.add(type(value))
            return f"{type(value).__name__}.{value.name}"
        if isinstance(value, struct.Struct):
            return f"struct.Struct({literals.string(value.format)})"
        if isinstance(value, str):
            return literals.string(value)
        if isinstance(value, int) and abs(value) >> 16:
            return f"{value:#_x}"
        if is_dataclass(value):
            given = [(f.name, getattr(value, f.name), f.default) for f in fields(value)]
        elif hasattr(value, "_fields"):
            defaults = value._field_defaults
            given = [
                (key, item, defaults.get(key, MISSING)) for key, item in value._asdict().items()
            ]
        elif isinstance(value, tuple):
            items = [self._operand(item) for item in value]
            return f"({items[0]},)" if len(items) == 1 else "\n".join(_called("", items, 8))
        else:
            return repr(value)
        self._classes.add(type(value))
        operands = []
        for key, item, default in given:
            if default is MISSING:
                operands.append(self._operand(item))
            elif item != default:
                operands.append(f"{key}={self._operand(item)}")
        return "\n".join(_called(type(value).__name__, operands, _LONGEST_NAME // 2))


def _called(head: str, operands: Sequence[str], taken: int) -> list[str]:
    """On one line if it fits after `taken` columns. Otherwise short operands share lines."""
    line = f"{head}({', '.join(operands)})"
    if taken + len(line) <= WIDTH and "\n" not in line:
        return [line]
    rows: list[str] = []
    for operand in operands:
        joined = f"{rows[-1]} {operand}" if rows else "\n"
        if len(joined) < WIDTH - 16 and "\n" not in joined and " if " not in joined:
            rows[-1] += f" {operand},"
        else:
            rows.append(f"{operand},")
    return [f"{head}(", *_indented(rows), ")"]


def _indented(texts: Sequence[str]) -> list[str]:
    return [f"    {line}" for text in texts for line in text.split("\n")]
