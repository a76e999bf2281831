"""The debug metadata of LLVM IR: its functions' parameters, and their types."""

import re
from collections.abc import Collection, Hashable, Iterator, Mapping
from functools import cached_property, partial
from typing import NamedTuple

from ...llvm_text.metadata import Metadata, Node
from ...llvm_text.module import PrintedModule
from ...llvm_text.tokens import NAME, is_number, number, split, tokenize, unquote
from ...runtime import DataLayout, Error
from ...runtime.model.layout import Layout
from ...runtime.model.prototype import Origin, Prototype
from ...runtime.model.shapes import Shape
from .debug_types import DebugTypes, Entry
from .finder import DebugInformation

_IMPLIED_TAGS = {
    "!DIBasicType": "base_type",
    "!DISubrange": "subrange_type",
    "!DIEnumerator": "enumerator",
    "!DISubroutineType": "subroutine_type",
}
_LOCAL_SCOPES = ("!DISubprogram", "!DILexicalBlock")
_RECORD = re.compile(
    rf"^ *#dbg_(?:value|declare|assign)\(.*?(?: (%{NAME}))?, (!\d+), !DIExpression\(([^)\n]*)\)",
    re.ASCII | re.MULTILINE,
)
_HARMLESS = re.compile(
    r"(?>DW_OP_LLVM_convert, \d+, \w+|DW_OP_stack_value|DW_OP_constu, \d+, DW_OP_swap, DW_OP_xderef"
    r"|, )*+(?:DW_OP_LLVM_fragment, (\d{1,12}), \d+)?"
)
"""An expression under which a value is still the variable, or the part at an offset in bits."""


class Described(NamedTuple):
    """A function that has debug information."""

    node: str
    values: tuple[str, ...]
    """Its parameters, as operands spell them."""
    body: str


def metadata_of(
    module: PrintedModule, kernels: Collection[str], layout: DataLayout
) -> DebugInformation | None:
    if "llvm.dbg.cu" not in module.named_metadata:
        return None
    functions = {
        f.name: Described(f.attachments["dbg"], tuple(p[-1] for p in f.parameters), f.body)
        for f in module.definitions
        if f.name in kernels and "dbg" in f.attachments
    }
    return DebugInformation(partial(IrMetadata, module.metadata.nodes, functions, layout))


class IrMetadata:
    def __init__(
        self, nodes: Mapping[str, str], functions: Mapping[str, Described], layout: DataLayout
    ) -> None:
        if layout.byte_order != "little":
            raise Error("the debug information of a big-endian target is not read")
        self._nodes, self._functions = nodes, functions
        self._tuples = Metadata(nodes, {})
        self._read: dict[Hashable, dict[str, str]] = {}
        self._entries: dict[Hashable, Entry] = {}
        self._types = DebugTypes(self._entry, layout.pointer(0).bits // 8)

    def variable(self, symbol: str) -> Shape | None:
        return self._types.of_variable(self._variable_types.get(symbol, ()))

    @cached_property
    def _variable_types(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for key, text in self._nodes.items():
            if text.removeprefix("distinct ").startswith("!DIGlobalVariable("):
                fields = self._fields(key)
                is_local = self._fields(fields.get("scope"))[""] in _LOCAL_SCOPES
                if is_local and "linkageName" not in fields:
                    continue  # A function's static variable, which can share a global's name.
                symbol = unquote(fields.get("linkageName") or fields.get("name", ""))
                found.setdefault(symbol, []).append(fields.get("type", ""))
        return found

    def prototype(self, kernel: Layout) -> Prototype | None:
        if not (function := self._functions.get(kernel.name)):
            return None
        subprogram = self._fields(function.node)
        signature = self._fields(subprogram.get("type"))
        types = self._list(signature.get("types"))[1:]
        if not types or None in types:
            return None  # Only lines were recorded.
        records = _RECORD.findall(function.body)
        positions = {}
        for key in (*self._list(subprogram.get("retainedNodes")), *(r[1] for r in records)):
            fields = self._fields(key)
            if "arg" in fields and fields.get("scope") == function.node:
                positions[key] = number(fields["arg"]) - 1
        names = {at: unquote(self._fields(key).get("name", "")) for key, at in positions.items()}
        prototype = self._types.prototype([(names.get(n), key) for n, key in enumerate(types)])

        held = dict(reversed(list(_held(records, positions))))
        by_name = {name: Origin(at) for at, name in names.items() if name}
        origins = [held.get(value) or by_name.get(unquote(value)) for value in function.values]
        known = [origin for origin in origins if origin and origin.parameter < len(types)]
        return prototype._replace(
            is_altered=signature.get("cc") == "DW_CC_nocall",
            origins=known if len(known) == len(origins) else None,
        )

    def _list(self, key: str | None) -> list[str | None]:
        operands = self._tuples.operands(Node(key or ""))
        return [operand.key if isinstance(operand, Node) else None for operand in operands]

    def _fields(self, key: Hashable) -> dict[str, str]:
        """Of `!DIBasicType(name: "int", size: 32)` and the like. The kind has the empty key."""
        if key not in self._read:
            tokens = tokenize(self._nodes.get(str(key), "").removeprefix("distinct "))
            items = split(tokens, 1)[0] if tokens[1:2] == ["("] else []
            self._read[key] = {item[0]: " ".join(item[2:]) for item in items}
            self._read[key][""] = "".join(tokens[:1])
        return self._read[key]

    def _entry(self, key: Hashable) -> Entry:
        if key not in self._entries:
            self._entries[key] = self._read_entry(self._fields(key))
        return self._entries[key]

    def _read_entry(self, fields: Mapping[str, str]) -> Entry:
        def integer(name: str, default: str = "") -> int | None:
            text = fields.get(name, default)
            return number(text) if is_number(text) else None

        tag = fields.get("tag", "").removeprefix("DW_TAG_") or _IMPLIED_TAGS.get(fields[""], "")
        flags = fields.get("flags", "").split()
        size, offset = integer("size"), integer("offset", "0")
        if tag in ("member", "inheritance"):
            size = (size or 0) if "DIFlagBitField" in flags else None
        base = fields.get("baseType", "null")
        return Entry(
            tag,
            unquote(fields.get("name", "")),
            size,
            None if base == "null" else base,
            [key for key in self._list(fields.get("elements")) if key],
            None if "DIFlagVirtual" in flags else offset,
            integer("count" if tag == "subrange_type" else "value"),
            fields.get("encoding", "").removeprefix("DW_ATE_"),
            is_vector="DIFlagVector" in flags,
            is_declaration="DIFlagFwdDecl" in flags or "DIFlagStaticMember" in flags,
        )


def _held(
    records: list[tuple[str, str, str]], positions: Mapping[str | None, int]
) -> Iterator[tuple[str, Origin]]:
    """What each value holds on entry. A later record of the same part tells of an assignment."""
    seen = set()
    for value, variable, expression in records:
        found = _HARMLESS.fullmatch(expression)
        if variable in positions and (part := (variable, found and found[1])) not in seen:
            seen.add(part)
            if found and value:
                yield value, Origin(positions[variable], int(found[1]) // 8 if found[1] else None)
