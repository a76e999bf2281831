"""A shader's bound blocks hold the bytes of `Kernel.block`, which other tests run on a driver."""

import struct
from dataclasses import replace
from functools import cache

import pytest

from abidsl import Error, Pipeline, load
from abidsl.runtime.model.shapes import Array
from tests.bind.programs import (
    C,
    Rust,
    bound,
    c_output,
    filled,
    in_all_languages,
    python_module,
    rust_output,
)
from tests.spirv.compilers import glslang, slang
from tests.spirv.echo import echo_shader
from tests.spirv.shaders import GLSL, SLANG
from tests.tools import CASES, abidsl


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


def test_blocks_have_their_tails_and_push_constants_their_range(tmp_path):
    kernels = [
        replace(load(glslang((CASES / f"{case}.comp").read_text()))["main"], name=name)
        for case, name in (("44_block_tails", "tails"), ("45_push_range", "late"))
    ]
    c = """static tails_tint t; static tails_push p; static late_push l; t.gain = 1; p.steps = 2;
        l.gain = 3; SHOW(t); SHOW(p); SHOW(l); printf("%d\\n", late_push_offset);"""
    rust = """show(&tails::Tint { gain: 1.0, ..tails::Tint::new() }.to_bytes());
        show(&tails::Push { steps: 2, ..tails::Push::new() }.to_bytes());
        show(&late::Push { gain: 3.0, ..late::Push::new() }.to_bytes());
        println!("{}", late::PUSH_OFFSET);"""

    def python(m):
        tails = m.pack_tails_tint((0, 0, 0, 0), 1), m.pack_tails_push(0, 2)
        return [*tails, m.pack_late_push((0, 0), 3), m.late_push_offset]

    expected = [struct.pack("<16xf12x", 1), struct.pack("<4xH2x", 2), struct.pack("<8xf", 3), 64]
    assert in_all_languages(tmp_path, kernels, c, rust, python) == expected


def test_an_array_whose_last_row_holds_other_members(tmp_path):
    """The offsets are slangc's for Direct3D, in the table of tests/cases."""
    source = (CASES / "48_cbuffer.hlsl").read_text().replace("[num", '[shader("compute")] [num')
    source += """struct Inner { float2 pair[2]; };
        [[vk::binding(2)]] cbuffer Nested { Inner inner; float after; int last; };
        [numthreads(1, 1, 1)] [shader("compute")] void other() { result[0] = after; }"""
    module = load(slang(source, "-fvk-use-dx-layout", "-entry", "main", "-entry", "other"))
    kernels = [replace(module["main"], name="k"), module["other"]]
    assert "float weights[2][4];" in bound("c", kernels)
    c = """static k_Frame f; f.weights[0][0] = 1; f.weights[1][0] = 2; f.tail = 3; SHOW(f);
        static other_Nested n; n.inner.pair[1][1] = 4; n.after = 5; n.last = 6; SHOW(n);"""
    rust = """let mut f = k::Frame::new(); f.tail = 3.0;
        f.weights = [[1.0, 0., 0., 0.], [2.0, 0., 0., 0.]];
        assert_eq!(k::Frame::from_bytes(&f.to_bytes()).tail, 3.0); show(&f.to_bytes());
        let mut n = other::Nested { after: 5.0, last: 6, ..other::Nested::new() };
        n.inner.pair[1][1] = 4.0; show(&n.to_bytes());"""

    def python(m):
        frame = m.pack_k_Frame(0, (0, 0), (0, 0, 0), (1, 2), 3)
        return [frame, m.pack_other_Nested({"pair": [(0, 0), (0, 4)]}, 5, 6)]

    expected = [struct.pack("<32xf12xff8x", 1, 2, 3), struct.pack("<20xffi", 4, 5, 6)]
    assert in_all_languages(tmp_path, kernels, c, rust, python) == expected


def test_a_specialised_shader_has_its_sizes_and_its_map(tmp_path):
    shader = load(glslang((CASES / "46_specialised.comp").read_text()))["main"]
    kernel = replace(shader.specialize(TAPS=5, GAIN=2), name="k")
    c = """printf("%d\\n", k_weights_size); SHOW(k_specialization_data);
        for (const auto &e : k_specialization_entries) {
          printf("%zu\\n", e.id + e.offset + e.size); }"""
    rust = """println!("{}", k::Weights::SIZE); show(k::SPECIALIZATION_DATA);
        for e in k::SPECIALIZATION_ENTRIES { println!("{}", e.id + e.offset + e.size as u32); }"""

    def python(m):
        entries = [e.id + e.offset + e.size for e in m.k_specialization_entries]
        return [len(m.pack_k_weights([(0, 0, 0, 0)] * 5)), m.k_specialization_data, *entries]

    expected = [80, struct.pack("<if", 5, 2), 2 + 0 + 4, 4 + 4 + 4]
    assert in_all_languages(tmp_path, [kernel], c, rust, python) == expected


SCENE = "layout(set = 0, binding = 1) uniform Scene { mat4 view; float gain; } scene;"
VERTEX = f"""{SCENE} layout(push_constant) uniform Place {{ vec4 shift; }} place;
    void main() {{ gl_Position = scene.view * place.shift; }}"""
FRAGMENT = f"""{SCENE} layout(set = 1, binding = 0) uniform sampler2D maps[3];
    layout(push_constant) uniform Tint {{ layout(offset = 16) vec2 at; }} tint;
    layout(constant_id = 7) const bool DIM = false; layout(location = 0) out vec4 colour;
    void main() {{ colour = texture(maps[1], tint.at) * (DIM ? 0.5 : scene.gain); }}"""


def test_a_pipeline_has_each_block_once_and_vulkans_numbers(tmp_path):
    """In vulkan_core.h the vertex stage is 1 and the fragment stage 16. A combined image and
    sampler is the descriptor type 1, and a uniform buffer 6."""
    stages = [load(glslang(VERTEX, stage="vert")), load(glslang(FRAGMENT, stage="frag"))]
    pipeline = Pipeline([stage["main"] for stage in stages])
    assert bound("c", pipeline).count("float view[4][4];") == 1
    c = """SHOW(pipeline_descriptors); SHOW(pipeline_push_ranges);
        static pipeline_tint t; t.at[1] = 2; SHOW(t); puts(pipeline_fragment_name);
        printf("%d\\n%d\\n", pipeline_tint_stages, pipeline_fragment_DIM_constant_id);"""
    rust = """let words = |all: Vec<u32>|
            show(&all.iter().flat_map(|n| n.to_le_bytes()).collect::<Vec<_>>());
        let row = |d: &Descriptor|
            [d.set, d.binding, d.descriptor_type, d.descriptor_count, d.stages];
        words(pipeline::DESCRIPTORS.iter().flat_map(row).collect());
        words(pipeline::PUSH_RANGES.iter().flat_map(|r| [r.stages, r.offset, r.size]).collect());
        show(&pipeline::Tint { at: [0.0, 2.0] }.to_bytes());
        println!("{}", pipeline_fragment::NAME);
        println!("{}\\n{}", pipeline::TINT_STAGES, pipeline_fragment::DIM_CONSTANT_ID);"""

    def words(rows):
        return b"".join(struct.pack(f"<{len(row)}I", *row) for row in rows)

    def python(m):
        tables = words(m.pipeline_descriptors), words(m.pipeline_push_ranges)
        numbers = m.pipeline_tint_stages, m.pipeline_fragment_DIM_constant_id
        return [*tables, m.pack_pipeline_tint((0, 2)), m.pipeline_fragment_name, *numbers]

    tables = words([(0, 1, 6, 1, 17), (1, 0, 1, 3, 16)]), words([(1, 0, 16), (16, 16, 8)])
    expected = [*tables, struct.pack("<2f", 0, 2), "main", 16, 7]
    assert in_all_languages(tmp_path, pipeline, c, rust, python) == expected


def test_the_command_binds_stages_together_unless_they_disagree(tmp_path):
    shaders = {
        "a.spv": glslang(VERTEX, stage="vert"),
        "b.spv": glslang(FRAGMENT, stage="frag"),
        "c.spv": glslang(FRAGMENT.replace("mat4 view", "mat3 view"), stage="frag"),
    }
    for name, data in shaders.items():
        (tmp_path / name).write_bytes(data)
    flags = ["--pipeline", "sky", "--specialize", "DIM=true"]
    header = abidsl("bind", "a.spv", "b.spv", *flags, cwd=tmp_path).stdout
    assert "sky_fragment_specialization_data[] = {1, 0, 0, 0};" in header
    refused = abidsl("bind", "a.spv", "c.spv", "-o", "out.h", cwd=tmp_path, check=False)
    assert "the stages disagree: set 0, binding 1" in refused.stderr
    assert refused.returncode == 1 and not (tmp_path / "out.h").exists()


def test_what_a_shaders_addresses_lead_to(tmp_path):
    source = """#extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Node;
        layout(buffer_reference, std430) buffer Weights { uint count; float values[]; };
        layout(buffer_reference, std430) buffer Node { Node next; Weights weights; int depth; };
        layout(push_constant) uniform Push { Node root; } push;
        void main() { push.root.next.weights.values[push.root.depth] = 1; }"""
    kernels = [replace(load(glslang(source))["main"], name="k")]
    c = """static k_Node n; n.weights = 8; n.depth = 3; SHOW(n);
        printf("%d\\n", k_Weights_values_offset + k_Weights_values_stride);"""
    rust = """show(&k::Node { weights: 8, depth: 3, ..k::Node::new() }.to_bytes());
        println!("{}", k::Weights::size_with(1));"""

    def python(m):
        node = m.pack_k_Node(next=0, weights=8, depth=3)
        return [node, len(m.pack_k_Weights(1, [0.5]))]

    node, size = in_all_languages(tmp_path, kernels, c, rust, python)
    assert (node[:20], size) == (struct.pack("<QQi", 0, 8, 3), 8)


def test_each_ray_stage_keeps_its_own_record():
    source = """#extension GL_EXT_ray_tracing : require
        layout(shaderRecordEXT) buffer Own { %s value; } own; void main() {}"""
    shaders = {f"{type}.spv": glslang(source % type, stage="rmiss") for type in ("int", "float")}
    header = bound("c", Pipeline({name: load(data)["main"] for name, data in shaders.items()}))
    assert "struct pipeline_int_own {\n  int32_t value;" in header
    assert "struct pipeline_float_own {\n  float value;" in header
