"""Reading layout JSON back into a module."""

from __future__ import annotations

import json
from dataclasses import replace
from functools import lru_cache

from ..kernels.module import Module
from ..llvm_text.types import parse_type
from ..runtime import (
    Access,
    Argument,
    Binding,
    DataLayout,
    Error,
    Extension,
    GroupLimits,
    Kernel,
    Kind,
    Piece,
    Source,
    Target,
)
from ..runtime.model.dispatch import Dispatch
from ..runtime.model.layout import Build
from ..runtime.packing.slots import takes_block
from ..runtime.placement.bounds import limits_from
from ..runtime.source_types.slots import fitted
from ..targets import catalog
from .saved_nodes import MAX_NUMBER, Node
from .saved_prototypes import read_prototype
from .saved_shader import with_shader_facts
from .saved_shapes import Pointees, read_shape

_FORMAT = 1
_parse_type = lru_cache(maxsize=1024)(parse_type)
_data_layout = lru_cache(maxsize=16)(DataLayout)


def read_layout(data: bytes, name: str) -> Module:
    try:
        return _module(Node(json.loads(data.decode("utf-8-sig")), ""))
    except json.JSONDecodeError as error:
        raise Error(f"{name}:{error.lineno}:{error.colno}: not JSON: {error.msg}") from None
    except RecursionError:
        raise Error(f"{name}: nested too deeply for layout JSON") from None
    except (Error, ValueError) as error:
        raise Error(f"{name}: {error}") from None


def _module(root: Node) -> Module:
    if root["kernels"].value is None:
        raise Error("this JSON has no 'kernels'; it is not what `abidsl layout --json` writes")
    if (version := root["format"].of(int)) != _FORMAT:
        raise Error(f"layout format {version} is unknown; this abidsl reads format {_FORMAT}")
    target = root["target"].of(str)
    pointees = Pointees(root["pointees"])
    kernels: dict[str, Kernel] = {}
    for node in root["kernels"].items():
        kernel = _kernel(node, target, pointees)
        if kernels.setdefault(kernel.name, kernel) is not kernel:
            raise node.fault(f"a second kernel is named '{kernel.name}'")
    return Module(
        target,
        kernels,
        {node["name"].of(str): node["reason"].of(str) for node in root["errors"].items()},
        tuple(node.of(str) for node in root["warnings"].items()),
        {
            node["name"].of(str): tuple(n.of(str) for n in node["annotations"].items())
            for node in root["globals"].items()
        },
        host=root["host"].maybe(str),
    )


def _kernel(node: Node, target: str, pointees: Pointees) -> Kernel:
    listed = node["launch_bounds"]
    bounds = {k: tuple(n.number() for n in listed[k].items()) for k in listed.maybe(dict) or ()}
    layout = node["data_layout"].parsed(_data_layout)
    if not layout and target not in catalog.names():
        raise node.fault("it has no data_layout")
    kernel = Kernel(
        node["name"].of(str),
        tuple(_argument(item, pointees) for item in node["arguments"].items()),
        node["size"].maybe_number(),
        node["align"].maybe_number(1),
        layout or catalog.target(target).data_layout,
        cpu=node["cpu"].maybe(str),
        header=tuple(_argument(item, pointees) for item in node["header"].items()),
        build=None if node["build"].value is None else _build(node["build"]),
        static_local_size=node["static_local_size"].maybe_number(),
        first_local_offset=node["first_local_offset"].maybe_number(),
        launch_bounds=bounds,
        group=limits_from(bounds) if node["group"].value is None else _group(node["group"]),
        knows_group=node["group"].value is not None,
        buffer_align=node["buffer_align"].maybe_number(1),
        dispatch=Dispatch() if node["dispatch"].value is None else _dispatch(node["dispatch"]),
        is_indirect=bool(node["indirect"].maybe(bool)),
        is_typed=bool(node["typed"].maybe(bool)),
        find_prototype=read_prototype(node["prototype"], pointees),
        assumed_version=bool(node["assumed_version"].maybe(bool)),
    )
    kernel = with_shader_facts(kernel, node)
    for position, argument in enumerate(kernel.explicit):
        if argument.index != position:
            raise node.fault(f"'{argument.name}' has index {argument.index}, not {position}")
        if kernel.stage:
            continue  # A shader's size follows from its push constants.
        ends = [piece.offset + piece.size for piece in argument.pieces]
        end = max(ends, default=(argument.offset or 0) + (argument.size or 0))
        if kernel.size is not None and argument.offset is not None and end > kernel.size:
            raise node.fault(f"'{argument.name}' ends at {end}, past the size of {kernel.size}")
        if argument.shape and (argument.offset is not None or argument.pieces):
            try:
                fitted(argument.shape, argument, kernel.data_layout, is_laid_out=False)
            except Error as error:
                raise node.fault(f"the shape of '{argument.name}' does not fit: {error}") from None
    if "buffer_align" not in node.of(dict) and target in catalog.names():
        return _with_later_facts(kernel, catalog.target(target))
    return kernel


def _with_later_facts(kernel: Kernel, target: Target) -> Kernel:
    """JSON from before `buffer_align` also left out reserved local memory, except for a binary."""
    first, static = kernel.first_local_offset, kernel.static_local_size
    reserved = any(map(takes_block, kernel.explicit)) and target.reserved_local(kernel.cpu)
    if first is None and reserved and static is not None:
        first = reserved + static
    return replace(kernel, buffer_align=target.buffer_align(kernel.align), first_local_offset=first)


def _build(node: Node) -> Build:
    return Build(node["kind"].of(str), node["cpu"].of(str), node["module"].number())


def _group(node: Node) -> GroupLimits:
    required = tuple(lane.number(1) for lane in node["required"].items())
    if len(required) > 3:
        raise node["required"].fault("a group has at most 3 dimensions")
    most = node["most"].maybe_number(1, MAX_NUMBER**3)
    cluster = tuple(lane.number(1) for lane in node["cluster"].items())
    counts = bool(node["grid_counts_clusters"].maybe(bool))
    return GroupLimits(
        most, required or None, bool(node["uniform"].maybe(bool)), cluster or None, counts
    )


def _dispatch(node: Node) -> Dispatch:
    return Dispatch(
        descriptor_symbol=node["descriptor_symbol"].maybe(str),
        private_segment_size=node["private_segment_size"].maybe_number(),
        dynamic_stack=node["dynamic_stack"].maybe(bool),
        wavefront_size=node["wavefront_size"].maybe_number(),
        preloaded_dwords=node["preloaded_dwords"].maybe_number(),
        first_preloaded_dword=node["first_preloaded_dword"].maybe_number(),
        registers=node["registers"].maybe_number(),
        constant_bank_offset=node["constant_bank_offset"].maybe_number(),
    )


def _argument(node: Node, pointees: Pointees) -> Argument:
    kind = node["kind"].word(Kind) or Kind.UNKNOWN
    return Argument(
        node["name"].of(str),
        None if kind is Kind.IMPLICIT else node["index"].number(),
        kind,
        node["offset"].maybe_number(),
        node["size"].maybe_number(),
        node["align"].maybe_number(1),
        type=node["type"].parsed(_parse_type),
        shape=read_shape(node["shape"], pointees),
        rule=node["rule"].maybe(str),
        slot_rule=node["slot_rule"].maybe(str),
        address_space=node["address_space"].maybe(str),
        image=node["image"].maybe(str),
        access=node["access"].word(Access),
        pointee_align=node["pointee_align"].maybe_number(1),
        pointee_size=node["pointee_size"].maybe_number(),
        api_size=node["api_size"].maybe_number(),
        extension=node["extension"].word(Extension),
        source=node["source"].word(Source) or (Source.SUPPLIED if kind is Kind.IMPLICIT else None),
        lane=node["lane"].maybe_number() or 0,
        constant=node["constant"].maybe_number(-MAX_NUMBER) or 0,
        is_declared=node["is_declared"].maybe(bool),
        pieces=tuple(
            Piece(piece["offset"].number(), piece["size"].number(), piece["source_offset"].number())
            for piece in node["pieces"].items()
        ),
        bound=bool(node["bound"].maybe(bool)),
        location=Binding(node["set"].maybe_number(), node["binding"].maybe_number())
        if node["bound"].value
        else None,
        count=node["count"].maybe_number(),
        is_used=node["is_used"].maybe(bool),
        image_format=node["image_format"].maybe(str),
        input_attachment=node["input_attachment"].maybe_number(),
        constant_id=node["constant_id"].maybe_number(),
        default=_default(node["default"]),
    )


def _default(node: Node) -> int | float | None:
    return node.value if isinstance(node.value, float | bool) else node.maybe(int)
