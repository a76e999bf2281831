"""A real driver runs shaders on blocks that abidsl packed, and every member comes back."""

import pytest

import abidsl
from tests.spirv.compilers import glslang, slang
from tests.spirv.echo import echo_shader
from tests.spirv.lavapipe import dispatch


def echoed(code, values, length):
    kernel = abidsl.load(code)["main"]
    contents = {name: kernel.block(name).pack(**members) for name, members in values.items()}
    result = kernel.block("result")
    contents["result"] = result.pack([-1.0] * length)
    (doubles,) = result.unpack(dispatch(code, kernel, contents)["result"]).values()
    return list(doubles)


@pytest.mark.parametrize("seed", range(18))
def test_seeded_shaders(seed):
    source, values, expected = echo_shader(seed)
    assert echoed(glslang(source), values, len(expected)) == expected


@pytest.mark.parametrize("flags", [(), ("-fvk-use-scalar-layout",), ("-fvk-use-dx-layout",)])
def test_slang_indexes_a_matrix_as_it_was_packed(flags):
    source = """
        struct Scene { float weights[2]; float after;
                       row_major float2x3 rows; column_major float2x3 columns; };
        ConstantBuffer<Scene> scene; RWStructuredBuffer<float> result;
        [shader("compute")] [numthreads(1, 1, 1)] void main(uniform int3 size) {
          result[0] = scene.weights[1]; result[1] = scene.after; result[2] = size.z;
          result[3] = scene.rows[1][0]; result[4] = scene.rows[0][2];
          result[5] = scene.columns[1][0]; result[6] = scene.columns[0][2];
        }"""
    matrices = {"rows": [(4, 5, 6), (7, 8, 9)], "columns": [(10, 11, 12), (13, 14, 15)]}
    values = {
        "scene": {"weights": (1, 2), "after": 3, **matrices},
        "entryPointParams": {"size": (0, 0, -16)},
    }
    assert echoed(slang(source, *flags), values, 7) == [2, 3, -16, 7, 6, 13, 12]
