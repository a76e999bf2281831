"""Types outside the argument buffer: behind pointers, of variables, and of arguments by index."""

import struct

from abidsl import load
from tests.bind.programs import bound, in_all_languages
from tests.source_types.builds import KEYWORDS, built
from tests.tools import CASES, abidsl, clang_opencl

MORE = """
enum Colour : short { Red, Green };
struct Node { Node *next; Colour *colours; Particle (*pairs)[2]; char depth; };
extern "C" __global__ void walk(Node **roots) { Node n = **roots; *n.colours = Colour(n.depth); }
namespace tuning { __device__ bool flags[3]; }
__device__ char huge[2 << 20];
"""


def test_pointees_and_variables(tmp_path):
    """The bytes follow from the structs of case 49 by C's rules."""
    source = KEYWORDS + (CASES / "49_behind_pointers.cu").read_text() + MORE
    c = """static advance_Particle p[2]; p[1].kind = 3; p[1].mass = 4; SHOW(p);
        static walk_Node n; n.pairs = 8; n.depth = walk_Colour_Green; SHOW(n);
        static settings_type s; s.dt = 1; s.gravity = 2; show(&s, settings_size);
        tuning_flags_type f = {false, true, false}; SHOW(f); puts(tuning_flags_name);
        CHECK(sizeof(walk_Particle) == 8 && huge_size == 2 << 20);"""
    rust = """let p = advance::Particle { kind: 3, mass: 4.0 };
        show(&[advance::Particle::new().to_bytes(), p.to_bytes()].concat());
        let depth = walk::Colour::Green.0 as _;
        show(&walk::Node { pairs: 8, depth, ..walk::Node::new() }.to_bytes());
        show(&settings::Type { dt: 1.0, gravity: 2.0, ..Default::default() }.to_bytes());
        let (flags, mut out): (tuning_flags::Type, _) = ([false, true, false], [9; 3]);
        flags.store(&mut out); show(&out); println!("{}", tuning_flags::NAME);"""

    def python(m):
        particles = [m.advance_Particle(kind=0, mass=0), m.advance_Particle(kind=3, mass=4)]
        return [
            b"".join(map(m.pack_advance_Particle, particles)),
            m.pack_walk_Node({"next": 0, "colours": 0, "pairs": 8, "depth": 1}),
            m.pack_settings({"dt": 1, "gravity": 2}),
            m.pack_tuning_flags([False, True, False]),
            m.tuning_flags_name,
        ]

    module = load(built(source, "nvcc"))
    assert in_all_languages(tmp_path, module, c, rust, python) == [
        struct.pack("<8xif", 3, 4),
        struct.pack("<16xQb7x", 8, 1),
        struct.pack("<f4xd", 1, 2),
        bytes([0, 1, 0]),
        "_ZN6tuning5flagsE",
    ]
    assert "# There is no pack_huge: " in bound("python", module)


def test_the_command_binds_a_module_of_variables_alone(tmp_path):
    (tmp_path / "k.cubin").write_bytes(built("__constant__ float gains[4];", "nvcc-plain"))
    header = abidsl("bind", tmp_path / "k.cubin").stdout
    assert "gains_size = 16" in header and "typedef uint8_t gains_type[16];" in header


OPENCL = """
typedef struct { char tag; float3 position; } Light;
typedef struct { int first, count; } Span;
kernel void shade(global const Span *spans, Light light, local int *scratch, float3 eye) {}
"""


def test_a_kernel_without_offsets_gets_its_structs_and_indices(tmp_path):
    """In OpenCL C a float3 has the size and the alignment of a float4."""
    (tmp_path / "k.cl").write_text(OPENCL)
    flags = ["-g", "-cl-kernel-arg-info", "-S", "-emit-llvm"]
    module = load(clang_opencl(tmp_path / "k.cl", tmp_path / "k.ll", "spir64", *flags))
    c = """static shade_Light l; l.tag = 1; l.position[2] = 2; show(&l, shade_light_size);
        shade_eye_type eye = {1, 2, 3}; SHOW(eye); static shade_Span s; s.count = 4; SHOW(s);
        printf("%d\\n%d\\n", shade_light_index, shade_scratch_index);"""
    rust = """let mut l = shade::Light::new(); l.tag = 1; l.position[2] = 2.0; show(&l.to_bytes());
        let (eye, mut out): (shade::EyeType, _) = ([1.0, 2.0, 3.0, 0.0], [9; 16]);
        eye.store(&mut out); show(&out); show(&shade::Span { first: 0, count: 4 }.to_bytes());
        println!("{}\\n{}", shade::LIGHT_INDEX, shade::SCRATCH_INDEX);"""

    def python(m):
        values = m.pack_shade_light({"tag": 1, "position": (0, 0, 2)}), m.pack_shade_eye((1, 2, 3))
        span = m.pack_shade_Span({"first": 0, "count": 4})
        return [*values, span, m.shade_light_index, m.shade_scratch_index]

    values = struct.pack("<b23xf4x", 1, 2), struct.pack("<3f4x", 1, 2, 3), struct.pack("<2i", 0, 4)
    assert in_all_languages(tmp_path, module, c, rust, python) == [*values, 1, 2]
