"""Direct3D's rule for constant buffers, in each language, against Slang's reflection for HLSL."""

import json
import os

import pytest
from gpuabi import types as t
from gpuabi import vulkan

from abidsl.compare.blocks.random_blocks import random_block
from abidsl.compare.blocks.slang import in_hlsl, shader
from abidsl.runtime import types
from tests.spirv.compilers import slang, slang_reflection, slangc
from tests.spirv.test_rules import cpp_type
from tests.tools import CASES, ROOT, WARNINGS, abidsl, run


def reflected_structs(seed, numbers):
    """Each struct in these blocks, at any depth, with the offsets that Slang gives its members."""
    blocks = [in_hlsl(random_block(seed, number)) for number in numbers]
    parameters = slang_reflection(shader(blocks))["parameters"]
    pending = [(b, p["type"]["elementType"]) for b, p in zip(blocks, parameters, strict=True)]
    found = []
    for type, reflected in pending:
        if isinstance(type, types.Struct):
            fields = reflected["fields"]
            found.append((type, [field["binding"]["offset"] for field in fields]))
            pending += zip(type.members, (field["type"] for field in fields), strict=True)
        elif reflected["kind"] == "array":
            pending.append((type.element, reflected["elementType"]))
    return found


def spelled(type, forms):
    """A footprint, as nested calls. `forms` has a language's way to write each."""
    match type:
        case types.Matrix(types.Vector(lane, rows), columns, row_major):
            lanes, vectors = (columns, rows) if row_major else (rows, columns)
            return forms["call"].format(
                "matrix", spelled(types.Vector(lane, lanes), forms), vectors
            )
        case types.Vector() | types.Array():
            call = "vector" if isinstance(type, types.Vector) else "array"
            return forms["call"].format(call, spelled(type.element, forms), type.count)
        case types.Struct():
            return forms["struct"].format(members(type, forms), len(type.members))
    return forms["scalar"].format(4 if type.bits == 1 else type.bits // 8)


def members(struct, forms):
    return ", ".join(spelled(member, forms) for member in struct.members)


def in_python(folder, structs):
    return [
        offset for struct in structs for offset in vulkan.offsets("cbuffer", _own(struct).members)
    ]


def _own(type):
    """Generated Python has its own copy of the classes."""
    match type:
        case types.Matrix(types.Vector(lane, rows), columns, row_major):
            return t.matrix(_own(lane), columns, rows, row_major)
        case types.Vector():
            return t.vector(_own(type.element), type.count)
        case types.Array():
            return t.array(_own(type.element), type.count)
        case types.Struct():
            return t.structure(map(_own, type.members))
    return getattr(t, f"{'f' if isinstance(type, types.Float) else 'i'}{type.bits}")


def in_cpp(folder, structs):
    lines = []
    calls = [cpp_type(struct, lines) for struct in structs]
    (folder / "main.cpp").write_text(f"""
        #include <cstdio>
        #include <gpuabi/vulkan.hpp>
        using namespace gpuabi;
        using namespace gpuabi::types;
        {"".join(lines)}
        constexpr Type all[] = {{{", ".join(calls)}}};
        int main() {{
          for (const Type &type : all) {{
            std::uint64_t at[8] = {{}};
            vulkan::offsets("cbuffer", {{type.members, type.count}}, at);
            for (std::size_t n = 0; n < type.count; ++n) std::printf("%lu ", at[n]);
          }}
        }}""")
    run("g++", *WARNINGS, "-I", folder / "out/cpp", "main.cpp", "-o", "main", cwd=folder)
    return run(folder / "main").stdout.split()


def in_c(folder, structs):
    forms = {
        "scalar": "(Footprint){{{0}, {0}, 0}}",
        "call": "gpuabi_vulkan_{}(RULE, {}, {})",
        "struct": "gpuabi_vulkan_structure(RULE, (Footprint[]){{{}}}, {}, NULL)",
    }
    calls = [f"show((Footprint[]){{{members(s, forms)}}}, {len(s.members)});" for s in structs]
    (folder / "main.c").write_text(f"""
        #include <stdio.h>
        #include <gpuabi/vulkan.h>
        #define RULE &GPUABI_VULKAN_LAYOUT_CBUFFER
        typedef struct gpuabi_vulkan_footprint Footprint;
        static void show(const Footprint *members, size_t count) {{
          uint64_t at[8];
          gpuabi_vulkan_structure(RULE, members, count, at);
          for (size_t n = 0; n < count; n++) printf("%lu ", at[n]);
        }}
        int main(void) {{ {" ".join(calls)} }}""")
    run("gcc", "-std=c11", "-Wall", "-I", folder / "out/c", "main.c", "-o", "main", cwd=folder)
    return run(folder / "main").stdout.split()


def in_rust(folder, structs):
    forms = {
        "scalar": "Footprint::new({0}, {0})",
        "call": "RULE.{}({}, {})",
        "struct": "RULE.structure(&[{}])",
    }
    calls = "\n".join(f"show(&[{members(struct, forms)}]);" for struct in structs)
    (folder / "main.rs").write_text(f"""
        #[allow(dead_code)] #[path = "{next((folder / "out/rust").rglob("vulkan.rs"))}"] mod vulkan;
        use vulkan::{{BlockLayout, Footprint}};
        const RULE: BlockLayout = BlockLayout::CBUFFER;
        fn show(members: &[Footprint]) {{ RULE.offsets(members).for_each(|at| print!("{{at}} ")); }}
        fn main() {{ {calls} }}""")
    run("rustc", "--edition", "2021", "main.rs", cwd=folder)
    return run(folder / "main").stdout.split()


LANGUAGES = {"python": in_python, "cpp": in_cpp, "c": in_c, "rust": in_rust}


@pytest.mark.parametrize("language", LANGUAGES)
def test_seeded_blocks(tmp_path, language, seed=3, numbers=range(100)):
    found = reflected_structs(seed, numbers)
    abidsl("generate", ROOT / "specs/vulkan.yaml", "--only", language, "-o", tmp_path / "out")
    offsets = LANGUAGES[language](tmp_path, [struct for struct, _ in found])
    assert list(map(int, offsets)) == [offset for _, expected in found for offset in expected]
    assert len(found) > len(numbers)


def test_verify_names_the_rule(tmp_path):
    source = (CASES / "48_cbuffer.hlsl").read_text().replace("[numt", '[shader("compute")] [numt')
    (tmp_path / "shader.spv").write_bytes(slang(source, "-fvk-use-dx-layout"))
    blocks = json.loads(abidsl("verify", tmp_path / "shader.spv", "--json").stdout)["blocks"]
    assert blocks[0]["follows"] == ["cbuffer"]
    frame = [t.f32, t.vector(t.f32, 2), t.vector(t.f32, 3), t.array(t.f32, 2), t.f32]
    assert vulkan.offsets("cbuffer", frame) == (0, 4, 16, 32, 52)


def test_conform():
    environment = os.environ | {"PATH": str(slangc().parent)}
    done = abidsl("conform", "vulkan", "--kernels=20", "--json", env=environment)
    assert json.loads(done.stdout)["mismatched"] == {"cbuffer": 0}
    assert "std140 was not compared: glslang is not on PATH" in done.stderr
