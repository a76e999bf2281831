"""What layout JSON says of a shader, beyond its arguments."""

from dataclasses import replace

from ..runtime import Kernel
from ..runtime.model.stages import Stage
from ..runtime.packing.blocks import is_block
from .block_tails import with_tails
from .saved_nodes import Node


def with_shader_facts(kernel: Kernel, node: Node) -> Kernel:
    stage = node["stage"].word(Stage)
    if stage is None:
        if not any(
            is_block(a) or a.binding is not None or a.constant_id is not None
            for a in kernel.arguments
        ):
            return kernel
        stage = Stage.COMPUTE  # Version 0.1 read no other stage, and did not pad its blocks.
    if (
        sum(1 for argument in kernel.arguments if argument.offset is not None and argument.shape)
        > 1
    ):
        raise node.fault("a shader has at most one block of push constants")
    given = node["specialization"]
    values = None if given.value is None else tuple(map(_constant, given.items()))
    return with_tails(replace(kernel, stage=stage, specialized=values))


def _constant(node: Node) -> tuple[int, bytes]:
    try:
        data = bytes.fromhex(node["bytes"].of(str))
    except ValueError:
        data = b""
    if not data:
        raise node["bytes"].fault("expected pairs of hexadecimal digits")
    return node["constant_id"].number(), data
