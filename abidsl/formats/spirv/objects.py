"""Descriptors that are no buffers: images, samplers, acceleration structures and tensors."""

from collections.abc import Sequence
from typing import NamedTuple

from .blocks import PREFIXES, Blocks
from .constants import Constants
from .grammar import Decoration, Op
from .parsing import Parsed, Unknown

_DIMENSIONS = {0: "1D", 1: "2D", 2: "3D", 3: "Cube", 4: "2DRect", 5: "Buffer"}
_SUBPASS_DATA = 6
_FORMATS = dict(
    enumerate(
        """
        rgba32f rgba16f r32f rgba8 rgba8_snorm rg32f rg16f r11f_g11f_b10f r16f rgba16 rgb10_a2 rg16
        rg8 r16 r8 rgba16_snorm rg16_snorm rg8_snorm r16_snorm r8_snorm rgba32i rgba16i rgba8i r32i
        rg32i rg16i rg8i r16i r8i rgba32ui rgba16ui rgba8ui r32ui rgb10_a2ui rg32ui rg16ui rg8ui
        r16ui r8ui r64ui r64i
        """.split(),  # noqa: SIM905
        start=1,
    )
)
_FOR_IMAGE_PROCESSING = {
    Decoration.WEIGHT_TEXTURE: "weightTextureQCOM",
    Decoration.BLOCK_MATCH_TEXTURE: "blockMatchTextureQCOM",
}
"""Such a texture has an ordinary type in the shader, but a descriptor type of its own."""


class Object(NamedTuple):
    family: str
    """What a spec's rules know it by, such as `sampler2D`."""
    name: str
    """Its whole type in GLSL, such as `isampler2D`."""
    has_data: bool = False
    is_writable: bool = False
    format: str | None = None


def object_of(
    module: Parsed, constants: Constants, blocks: Blocks, variable: int, type: int
) -> Object:
    op, operands, _ = module.definition(type)
    if op == Op.SAMPLER:
        return Object("sampler", "sampler")
    if op == Op.ACCELERATION_STRUCTURE:
        return Object("accelerationStructureEXT", "accelerationStructureEXT")
    if op == Op.TENSOR:
        rank = "".join(f", {constants.typed(id)}" for id in operands[1:2])
        name = f"tensorARM<{blocks.scalar(operands[0]).name}{rank}>"
        return Object("tensorARM", name, has_data=True, is_writable=True)
    is_combined = op == Op.SAMPLED_IMAGE
    if is_combined:
        op, operands, _ = module.definition(operands[0])
    if op != Op.IMAGE:
        raise Unknown("its type is no descriptor of Vulkan")
    image = _image(operands, PREFIXES[blocks.scalar(operands[0])], is_combined)
    for decoration, family in _FOR_IMAGE_PROCESSING.items():
        if decoration in module.decorations(variable) and not is_combined:
            return image._replace(family=family)
    return image


def _image(operands: Sequence[int], prefix: str, is_combined: bool) -> Object:
    dimension, depth, is_arrayed, is_multisampled, sampled, format = operands[1:7]
    samples = "MS" if is_multisampled else ""
    if dimension == _SUBPASS_DATA:
        return Object(f"subpassInput{samples}", f"{prefix}subpassInput{samples}", has_data=True)
    if dimension not in _DIMENSIONS:
        raise Unknown(f"Vulkan has no descriptor for an image of dimensionality {dimension}")
    is_storage = sampled == 2
    if is_combined:
        family = "sampler"
    elif is_storage:
        family = "image"
    else:
        family = "texture"
    family += _DIMENSIONS[dimension] + samples + ("Array" if is_arrayed else "")
    name = prefix + family + ("Shadow" if depth == 1 else "")
    if not is_storage:
        return Object(family, name, has_data=True)
    return Object(family, name, has_data=True, is_writable=True, format=_FORMATS.get(format))
