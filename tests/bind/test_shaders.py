"""A shader's bound blocks hold the bytes of `Kernel.block`, which other tests run on a driver."""

from dataclasses import replace
from functools import cache

import pytest

from abidsl import Error, load
from abidsl.runtime.model.shapes import Array
from tests.bind.programs import C, Rust, bound, c_output, filled, python_module, rust_output
from tests.spirv.compilers import glslang, slang
from tests.spirv.echo import echo_shader
from tests.spirv.shaders import GLSL, SLANG


@cache
def shaders(seeds=range(6)):
    made = [echo_shader(seed) for seed in seeds]
    kernels = [replace(load(glslang(m[0]))["main"], name=f"k{n}") for n, m in enumerate(made)]
    blocks = [
        (kernel.name, name, kernel.block(name), members)
        for kernel, (_, values, _) in zip(kernels, made, strict=True)
        for name, members in values.items()
    ]
    return kernels, blocks, [block.pack(**members).hex() for _, _, block, members in blocks]


def fill(language, block, members):
    """Statements that fill `a`, and those that fill `tail`, an array of run-time length."""
    own, tail = "", None
    for member in block.explicit:
        shape = member.shape
        if isinstance(shape, Array) and shape.count is None:
            tail = member.name, filled(language, "tail", shape, members[member.name])
        else:
            own += filled(language, f"a.{member.name}", shape, members[member.name])
    return own, tail


def test_c(tmp_path, seeds=range(6)):
    kernels, blocks, expected = shaders(seeds)
    body = ""
    for kernel, name, block, members in blocks:
        tag, (own, tail) = f"{kernel}_{name}", fill(C(), block, members)
        body += "{ static unsigned char out[4096]; size_t size = 0;"
        if own:
            body += f"static struct {tag} a; {own} memcpy(out, &a, size = sizeof a);"
        if tail:
            body += f"""static {tag}_{tail[0]}_element tail[2]; {tail[1]}
                memcpy(out + {tag}_{tail[0]}_offset, tail, sizeof tail);
                size = {tag}_{tail[0]}_offset + 2 * {tag}_{tail[0]}_stride;"""
        body += "show(out, size); }\n"
    assert c_output(tmp_path, kernels, body) == expected


def test_rust(tmp_path, seeds=range(6)):
    kernels, blocks, expected = shaders(seeds)
    body = ""
    for kernel, name, block, members in blocks:
        type, (own, tail) = f"{kernel}::{name.title()}", fill(Rust(), block, members)
        body += f"let mut a = {type}::new(); {own}"
        if tail:
            body += f"""let mut out = vec![0; {type}::size_with(2)];
                let mut tail = [{type}::load_element(&out, 1); 2]; {tail[1]}
                out.fill(0xEE); a.store_with(&tail, &mut out); show(&out);\n"""
        else:
            body += "show(&a.to_bytes());\n"
    assert rust_output(tmp_path, kernels, body) == expected


def test_python(tmp_path, seeds=range(6)):
    kernels, blocks, expected = shaders(seeds)
    module = python_module(tmp_path, kernels)
    packed = [module[f"pack_{kernel}_{name}"](**members) for kernel, name, _, members in blocks]
    assert [data.hex() for data in packed] == expected


def test_constants_are_those_of_the_source(tmp_path):
    kernels = [load(glslang(GLSL))["main"], replace(load(slang(SLANG))["main"], name="other")]
    expected = {
        "main_inputs_binding": 1,
        "main_inputs_count": 3,
        "main_canvas_set": 1,
        "main_canvas_binding": 3,
        "main_GAIN_constant_id": 2,
        "other_volumes_count": 2,
        "other_LAYERS_constant_id": 3,
    }
    module, lines = python_module(tmp_path, kernels), list(map(str, expected.values()))
    assert {name: module[name] for name in expected} == expected
    body = "".join(f'printf("%d\\n", {name});' for name in expected)
    assert c_output(tmp_path, kernels, body) == lines
    paths = (name.split("_", 1) for name in expected)
    body = "".join(f'println!("{{}}", bound::{a}::{b.upper()});' for a, b in paths)
    assert rust_output(tmp_path, kernels, body) == lines
    with pytest.raises(Error, match="a table cannot hold it"):
        bound("c", kernels, "all")


def test_rust_for_a_shader_without_blocks(tmp_path):
    source = "layout(binding = 3, r32f) uniform image2D picture; void main() {}"
    body = 'println!("{}", k::PICTURE_BINDING);'
    assert rust_output(tmp_path, [replace(load(glslang(source))["main"], name="k")], body) == ["3"]
