"""The block layout rules, against glslang and between the languages."""

import json

import pytest
from gpuabi import types as t
from gpuabi import vulkan
from gpuabi.runtime import Error

from abidsl.compare.blocks.random_blocks import random_block
from abidsl.runtime import types
from abidsl.targets import catalog
from tests import everything
from tests.spirv.compilers import MAIN, glslang
from tests.tools import CASES, WARNINGS, abidsl, require, run


def test_offsets_by_the_rules_name():
    members = [t.f32, t.array(t.vector(t.f32, 3), 2), t.matrix(t.f32, columns=3, rows=3)]
    assert vulkan.offsets("std140", members) == (0, 16, 48)
    assert vulkan.offsets("scalar", members) == (0, 4, 28)
    with pytest.raises(Error, match="did you mean 'std140'"):
        vulkan.offsets("STD140", members)
    with pytest.raises(Error, match="larger than the limit"):
        vulkan.offsets("std140", [t.array(t.f32, 1 << 30)])


def test_conform():
    require("glslangValidator")
    report = json.loads(abidsl("conform", "vulkan", "--kernels", 200, "--json").stdout)
    assert report["blocks"] == 200
    assert [report["mismatched"][rule] for rule in ("std140", "std430", "scalar")] == [0, 0, 0]


@pytest.mark.parametrize(
    "rule",
    [
        "std140: {min_matrix_align: 16, min_struct_align: 16}",
        "scalar: {vector_align: element}",
    ],
)
def test_conform_finds_a_wrong_rule_and_shrinks_the_block(tmp_path, rule):
    require("glslangValidator")
    spec, shrunk = tmp_path / "mine.yaml", tmp_path / "shrunk.comp"
    spec.write_text(f"abidsl: 1\nname: mine\nextends: vulkan\nblock_layouts: {{{rule}}}\n")
    done = abidsl("conform", spec, "--kernels", 40, "-o", shrunk, check=False)
    assert done.returncode == 1
    assert f"where {rule.partition(':')[0]} gives" in done.stdout
    assert shrunk.read_text().partition("\n")[2].count(" m") <= 5


def cpp_type(type, lines):
    """Declares the type's parts, and returns an expression for it."""
    match type:
        case types.Matrix(types.Vector(lane, rows), columns, row_major):
            return f"matrix({cpp_type(lane, lines)}, {columns}, {rows}, {str(row_major).lower()})"
        case types.Vector(lane, count):
            return f"vector({cpp_type(lane, lines)}, {count})"
        case types.Array() | types.Struct():
            parts = [
                cpp_type(part, lines) for part in getattr(type, "members", 0) or [type.element]
            ]
            lines.append(f"constexpr Type t{len(lines)}[] = {{{', '.join(parts)}}};")
            name = f"t{len(lines) - 1}"
            return (
                f"array(*{name}, {type.count})" if hasattr(type, "count") else f"structure({name})"
            )
        case types.Pointer():
            return "pointer()"
    return f"{'f' if isinstance(type, types.Float) else 'i'}{type.bits}"


def test_cpp_agrees_with_python(tmp_path, seed=2, numbers=range(200)):
    target, lines, calls, expected = catalog.target("vulkan"), [], [], []
    for block in (random_block(seed, number) for number in numbers):
        for type in (block, *block.members):
            calls.append(cpp_type(type, lines))
            for rule in target.block_layouts.values():
                size, align, stride, offsets = rule.footprint(target.data_layout, type)
                expected += [size, align, stride, *offsets]
    (tmp_path / "main.cpp").write_text(f"""
        #include <cstdio>
        #include <gpuabi/vulkan.hpp>
        using namespace gpuabi;
        using namespace gpuabi::types;
        {"".join(lines)}
        constexpr Type all[] = {{{", ".join(calls)}}};
        static_assert(!vulkan::footprint("std141", f32).fault.empty());
        static_assert(!vulkan::footprint("std140", array(f32, 1 << 30)).fault.empty());
        static_assert(!vulkan::footprint("std140", matrix(f32, 2, 0)).fault.empty());
        int main() {{
          for (const Type &type : all)
            for (const BlockLayout &rule : vulkan::block_layouts) {{
              std::uint64_t at[8] = {{}};
              const bool is_block = type.kind == TypeKind::Struct;
              const Footprint found = is_block
                  ? vulkan::offsets(rule.name, {{type.members, type.count}}, at)
                  : vulkan::footprint(rule.name, type);
              std::printf("%lu %lu %lu ", found.size, found.align, found.stride);
              for (std::size_t n = 0; is_block && n < type.count; ++n) std::printf("%lu ", at[n]);
            }}
        }}""")
    run("g++", *WARNINGS, "-I", everything.folder() / "cpp", "main.cpp", "-o", "main", cwd=tmp_path)
    assert list(map(int, run(tmp_path / "main").stdout.split())) == expected


def verify(folder, source, *options):
    (folder / "shader.spv").write_bytes(glslang(source))
    return abidsl("verify", folder / "shader.spv", *options, check=False)


def test_verify_names_the_rules_that_each_block_follows(tmp_path):
    done = verify(tmp_path, (CASES / "41_block.comp").read_text(), "--json")
    assert done.returncode == 0
    assert {block["name"]: block["follows"] for block in json.loads(done.stdout)["blocks"]} == {
        "scene": ["std140", "std430"],
        "result": ["std430", "scalar"],
        "push": ["std140", "std430", "scalar", "cbuffer"],
    }


def test_verify_says_where_a_block_departs_from_all(tmp_path):
    source = "layout(binding = 0) buffer B { float a[2]; layout(offset = 12) float late; } b;"
    done = verify(tmp_path, source + MAIN)
    assert done.returncode == 1
    assert "a has stride 4, where std140 gives 16" in done.stdout
    assert "late has offset 12, where std430 gives 8" in done.stdout


def test_verify_fails_when_there_is_no_block(tmp_path):
    done = verify(tmp_path, MAIN)
    assert (done.returncode, "nothing was compared" in done.stderr) == (1, True)
