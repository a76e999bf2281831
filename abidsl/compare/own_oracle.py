"""A user's own tool in a compiler's place. docs/verify.md describes its JSON."""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..kernels.module import Module
from ..llvm_text.module import PrintedModule
from ..runtime import Argument, DataLayout, Error, Kernel, Kind, Target
from ..runtime.model.errors import did_you_mean
from ..runtime.model.locations import at_offset
from .differences import UNLISTED, Scope
from .ir_strings import quoted
from .json_nodes import Node
from .toolchain import run_tool


def ask(command: Sequence[str], text: str, cpu: str) -> Module:
    """Raises Rejection if the tool fails, and Error if its answer is malformed."""
    with tempfile.TemporaryDirectory(prefix="abidsl-") as folder:
        path = Path(folder, "module.ll")
        path.write_bytes(text.encode(errors="surrogateescape"))
        said = run_tool("the oracle", [*command, str(path)], variables={"ABIDSL_CPU": cpu})
    try:
        return _module(Node(json.loads(said.decode("utf-8-sig")), "$"))
    except Error as error:
        raise Error(f"the oracle's answer: {error}") from None
    except (ValueError, RecursionError):
        raise Error(f"the oracle printed no JSON: {said[:80].decode(errors='replace')!r}") from None


def with_data_layout(module: PrintedModule, target: Target) -> str:
    """Without one, the tool would assume LLVM's default, and abidsl the target's."""
    if module.data_layout:
        return module.text
    return f"target datalayout = {quoted(target.data_layout.text)}\n{module.text}"


def scope(target: Target) -> Scope:
    own = replace(Scope.of(target, source_kinds=True), bounds=(), knows_roles=True)
    return own if target.offsets == "consumer" else replace(own, implicit=True, geometry=True)


def _closed(node: Node, *keys: str) -> Node:
    """A misspelt key would otherwise go uncompared."""
    for key in (key for key in node.of(dict) if key not in keys):
        hint = did_you_mean(key, keys) or f"; the keys are {', '.join(keys)}"
        raise node.fault(f"'{key[:80]}' is not known{hint}")
    return node


def _module(root: Node) -> Module:
    _closed(root, "kernels")["kernels"].of(list)
    kernels, errors = {}, {}
    for node in root["kernels"].items():
        _closed(node, "name", "error", "arguments", "implicit", "size", "align")
        if (name := node["name"].of(str)) in kernels or name in errors:
            raise node.fault(f"a second kernel is named '{name}'")
        if node["error"].value is None:
            kernels[name] = _kernel(name, node)
        else:
            errors[name] = node["error"].of(str)
    return Module("", kernels, errors)


def _kernel(name: str, node: Node) -> Kernel:
    node["arguments"].of(list)
    arguments = [_argument(each, at) for at, each in enumerate(node["arguments"].items())]
    arguments += [_argument(each, None) for each in node["implicit"].items()]
    if node["implicit"].value is None:
        arguments.append(UNLISTED)
    size, align = node["size"].maybe_number(), node["align"].maybe_number(1)
    return Kernel(name, tuple(arguments), size, align, DataLayout(""), static_local_size=None)


def _argument(node: Node, index: int | None) -> Argument:
    if index is None:
        _closed(node, "name", "offset", "size")
        place = at_offset(node["offset"].number()), node["size"].number()
        return Argument(node["name"].of(str), None, Kind.IMPLICIT, *place)
    _closed(node, "offset", "size", "align", "kind", "name")
    return Argument(
        node["name"].maybe(str) or f"arg{index}",
        index,
        node["kind"].word(Kind) or Kind.UNKNOWN,
        at_offset(node["offset"].maybe_number()),
        node["size"].maybe_number(),
        node["align"].maybe_number(1),
    )
