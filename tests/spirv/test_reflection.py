"""The reader finds what spirv-cross finds."""

import pytest

from abidsl.compare.blocks.glslang import RULES, shader
from abidsl.compare.blocks.random_blocks import random_block
from tests.spirv.compilers import glslang, hlsl, slang
from tests.spirv.reflection import assert_equal_to_spirv_cross
from tests.spirv.shaders import GLSL, HLSL, SLANG


def test_seeded_blocks(seed=1, first=0):
    blocks = [(rule, random_block(seed, first + n)) for n in range(100) for rule in RULES]
    assert assert_equal_to_spirv_cross(glslang(shader(blocks))) == 300


@pytest.mark.parametrize("flags", [(), ("-gVS",)], ids=["plain", "debug"])
@pytest.mark.parametrize("version", ["1.2", "1.3"])
def test_every_kind_of_argument(version, flags):
    assert assert_equal_to_spirv_cross(glslang(GLSL, *flags, version=version)) == 17


@pytest.mark.parametrize("flags", [(), ("--hlsl-offsets",), ("--target-env", "spirv1.0")])
def test_glslangs_hlsl(flags):
    assert assert_equal_to_spirv_cross(hlsl(HLSL, *flags)) == 10


@pytest.mark.parametrize(
    "flags",
    [
        (),
        ("-fvk-use-scalar-layout",),
        ("-fvk-use-dx-layout",),
        ("-matrix-layout-column-major", "-O0"),
    ],
)
def test_slang(flags):
    assert assert_equal_to_spirv_cross(slang(SLANG, *flags)) == 10
