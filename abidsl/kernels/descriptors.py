"""Vulkan's kinds of descriptor."""

from ..runtime import Argument

COMBINED, MUTABLE = "combined-image-sampler", "mutable"
HALVES = {"sampler", "sampled-image"}
"""A shader may see a combined image and sampler as either of these."""
DESCRIPTOR_TYPES = {
    "sampler": 0,
    COMBINED: 1,
    "sampled-image": 2,
    "storage-image": 3,
    "uniform-texel-buffer": 4,
    "storage-texel-buffer": 5,
    "uniform-buffer": 6,
    "storage-buffer": 7,
    "input-attachment": 10,
    "acceleration-structure": 1000150000,
    MUTABLE: 1000351000,
    "sample-weight-image": 1000440000,
    "block-match-image": 1000440001,
    "tensor": 1000460000,
}
"""VkDescriptorType, by the name of an argument's rule."""


def declarator(argument: Argument) -> str:
    """Its name, with its length if it is an array of descriptors."""
    if argument.count is None:
        return argument.name
    return f"{argument.name}[{argument.count or ''}]"
