"""Layout JSON from an earlier release gets today's keys. Nothing else knows what was missing."""

from dataclasses import asdict

from ...runtime import Error, Target
from ...runtime.placement.bounds import limits_from
from ...targets import catalog
from .keys import Json


def upgrade(document: Json) -> None:
    """The document fits the schema, and is changed in place."""
    name = document["target"]
    for kernel in document["kernels"]:
        lacks_facts = "buffer_align" not in kernel or "data_layout" not in kernel
        if lacks_facts and name in catalog.names():
            _add_the_targets_facts(kernel, catalog.target(name))
        if "data_layout" not in kernel:
            raise Error(f"kernel '{kernel['name']}' has no data_layout")
        kernel.setdefault("assumed_version", False)
        _add_group(kernel)
        _add_stage(kernel)


def _add_the_targets_facts(kernel: Json, target: Target) -> None:
    """JSON without `buffer_align` also left out reserved local memory, except for a binary."""
    kernel.setdefault("data_layout", target.data_layout.text)
    kernel.setdefault("buffer_align", target.buffer_align(kernel["align"]))
    reserved, static = target.reserved_local(kernel["cpu"]), kernel.get("static_local_size")
    has_blocks = any(a["index"] is not None and "pointee_align" in a for a in kernel["arguments"])
    if reserved and has_blocks and static is not None:
        kernel.setdefault("first_local_offset", reserved + static)


def _add_group(kernel: Json) -> None:
    """`launch_bounds` tells some of a group's limits. The kernel may have the others too."""
    if "cluster" in kernel.get("group", ()):
        return
    bounds = {name: tuple(lanes) for name, lanes in kernel.get("launch_bounds", {}).items()}
    unknown = {"blocks_are_clusters"} if "cluster_size" in bounds else set()
    if "group" not in kernel:
        unknown |= {"max_threads", "required_threads", "uniform_groups"}
    kernel["unknown_bounds"] = sorted(unknown - bounds.keys())
    kernel["group"] = asdict(limits_from(bounds)) | kernel.get("group", {})


def _add_stage(kernel: Json) -> None:
    """Only compute shaders were read. Their blocks get their tail padding like any others."""
    for argument in kernel["arguments"]:
        is_block = "access" in argument and argument.get("shape", {}).get("form") == "struct"
        if is_block or "binding" in argument or "constant_id" in argument:
            kernel.setdefault("stage", "compute")
