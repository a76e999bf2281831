"""What the reader says beyond spirv-cross's reflection: use, names, defaults and limits."""

import pytest

import abidsl
from tests.spirv.compilers import MAIN, glslang, hlsl, slang
from tests.spirv.shaders import GLSL, SLANG
from tests.tools import CASES


def kernel(source, *flags, **options):
    return abidsl.load(glslang(source, *flags, **options))["main"]


def by_name(found):
    return {argument.name: argument for argument in found.arguments}


@pytest.mark.parametrize("version", ["1.0", "1.1", "1.3"])
def test_a_shader_is_a_typed_kernel_whose_buffer_is_its_push_constants(version):
    main = kernel((CASES / "41_block.comp").read_text(), version=version)
    assert (main.is_typed, main.size, main.group.required) == (True, 16, (1, 1, 1))
    assert [(a.name, a.set, a.binding, a.offset, a.address_space) for a in main.arguments] == [
        ("scene", 0, 0, None, "uniform"),
        ("result", 0, 1, None, "storage_buffer"),
        ("push", None, None, 0, None),
    ]
    assert [member.offset for member in main.arguments[0].shape.members] == [0, 16, 48, 96]


@pytest.mark.parametrize("flags", [(), ("-gVS",), ("-Os",)])
def test_use_follows_calls(flags):
    used = {a.binding for a in kernel(GLSL, *flags).arguments if a.is_used and a.set == 0}
    assert used == {0, 1, 2}


def test_access_and_use_of_images():
    found = by_name(kernel(GLSL))
    facts = [(found[name].access, found[name].is_used) for name in ("canvas", "counters", "table")]
    assert facts == [("write_only", True), ("read_write", True), ("read_only", False)]


def test_a_literal_that_equals_a_variables_id_is_no_use():
    body = "".join(f"case {n}: b.n += {n}; break;\n" for n in range(600))
    source = f"""layout(binding = 0) buffer A {{ int n; }} a;
        layout(binding = 1) buffer B {{ int n; }} b;
        void early() {{ a.n = 1; }} void main() {{ switch (b.n) {{ {body} }} }}"""
    assert [a.is_used for a in kernel(source, "--keep-uncalled").arguments] == [False, True]


def test_a_buffer_address_names_a_block():
    found = by_name(kernel(GLSL))
    head, node = found["push"].shape.members[0], found["Node"]
    assert (head.offset, head.shape.name, head.shape.encoding) == (16, "Node *", "address")
    assert (node.binding, node.access) == (None, "read_only")
    assert [(member.name, member.offset) for member in node.shape.members] == [
        ("value", 0),
        ("next", 8),
    ]


@pytest.mark.parametrize("version", ["1.0", "1.3"])
def test_what_specialisation_can_change_is_a_warning(version):
    main = kernel(
        """layout(local_size_x = 16, local_size_x_id = 4, local_size_y = 2) in;
        layout(constant_id = 0) const int N = 3;
        layout(binding = 0) buffer B { float a[N > 2 ? (N * 5 - 1) / 2 << 1 : -N]; } b;
        layout(binding = 1) buffer C { float c[gl_WorkGroupSize.x + 1]; } c;
        void main() {}""",
        version=version,
    )
    assert [a.size for a in main.arguments[:2]] == [4 * 14, 4 * 17]
    assert [(a.name, a.default) for a in main.arguments[2:]] == [("N", 3), ("local_size_x", 16)]
    assert (main.launch_bounds["required_threads"], main.group.required) == ((16, 2, 1), None)
    assert [warning.partition(" is a default")[0] for warning in main.warnings] == [
        "the work-group size of 'main'",
        "the length of float[14]",
        "the length of float[17]",
    ]


@pytest.mark.parametrize("version", ["1.0", "1.3"])
def test_a_constant_may_share_its_number_with_the_groups_size(version):
    source = """layout(local_size_x_id = 0) in; layout(constant_id = 0) const int BLOCK = 32;
        layout(binding = 0) buffer B { int n; }; void main() { n = BLOCK; }"""
    _, constant = kernel(source, version=version).arguments
    assert (constant.name, constant.shape.name, constant.default) == ("BLOCK", "int", 32)
    assert kernel(source, "-g0", version=version).arguments[1].default == 32


def test_a_stripped_module_gets_names_from_places():
    main = kernel((CASES / "41_block.comp").read_text(), "-g0")
    assert list(by_name(main)) == ["set0_binding0", "set0_binding1", "push"]
    assert [member.name for member in main.arguments[2].shape.members] == ["m0", "m1"]


def test_the_next_member_may_start_in_an_arrays_last_padding():
    source = """#extension GL_EXT_scalar_block_layout : require
        struct S { double d; float f; };
        layout(scalar, binding = 0) buffer B { S s[2]; float next; } b;"""
    array, following = kernel(source + MAIN).arguments[0].shape.members
    assert (array.shape.stride, array.shape.size, following.offset) == (16, 28, 28)


def test_each_entry_point_has_its_own_push_constants():
    second = """[shader("compute")] [numthreads(2, 1, 1)]
        void second(uniform float gain, uniform int3 size) { result[0].power = gain + size.y; }"""
    module = abidsl.load(slang(SLANG + second))
    assert {name: (each.size, each.group.required) for name, each in module.items()} == {
        "main": (16, (8, 4, 1)),
        "second": (28, (2, 1, 1)),
    }
    assert [a.name for a in module["second"].arguments if a.is_used] == [
        "result",
        "entryPointParams",
    ]


def test_slangs_wrappers_and_suffixes_are_removed():
    """Behind a pointer it stores a matrix as an array of vectors, and in a block as a matrix."""
    source = """struct Table { float weights[2]; row_major float2x3 a; column_major float2x3 b; };
        ConstantBuffer<Table> table; RWStructuredBuffer<float> result; uniform Table *p;
        [shader("compute")] [numthreads(1, 1, 1)]
        void main() { result[0] = table.weights[1] + p.a[1][2] + p.b[1][2]; }"""
    found = by_name(abidsl.load(slang(source, "-fvk-use-scalar-layout"))["main"])
    shape = found["table"].shape
    names = [member.shape.name for member in shape.members]
    assert (shape.name, names) == ("Table", ["float[2]", "mat2x3", "row_major mat2x3"])
    assert found["Table"].shape.members == shape.members


def test_two_variables_may_share_a_binding_or_a_name():
    source = """RWStructuredBuffer<float> a : register(u0);
        RWStructuredBuffer<int> b : register(u0);
        [numthreads(1, 1, 1)] void main() { a[0] = b[1]; }"""
    assert [(a.name, a.binding) for a in abidsl.load(hlsl(source))["main"].arguments] == [
        ("a", 0),
        ("b", 0),
    ]


def test_another_target_is_refused():
    with pytest.raises(abidsl.Error, match="it is a shader, which spirv64 is not for"):
        abidsl.load(glslang(MAIN), target="spirv64")


@pytest.mark.parametrize(
    ("limit", "most", "source"),
    [
        ("PushConstantsSize", 32, "layout(push_constant) uniform P { int a[#]; } p; use(p.a[0])"),
        ("UniformBufferRange", 1024, "layout(binding = 0) uniform U { int a[#]; } u; use(u.a[0])"),
        ("BoundDescriptorSets", 3, "layout(set = #, binding = 0) buffer B { int a; } b; use(b.a)"),
        (
            "PerStageDescriptorStorageBuffers",
            4,
            "layout(binding = 0) buffer B { int a; } b[#]; use(b[0].a)",
        ),
        ("ComputeSharedMemorySize", 1024, "shared vec4 tile[#]; use(tile[0].x)"),
        (
            "ComputeWorkGroupInvocations",
            8,
            "layout(local_size_x = 16, local_size_y = #) in; use(0)",
        ),
    ],
)
def test_a_guaranteed_limit_is_a_warning(limit, most, source):
    source = source.replace("use(", "void main() { float x = (") + "; }"
    assert kernel(source.replace("#", str(most))).warnings == ()
    (warning,) = kernel(source.replace("#", str(most + 1))).warnings
    assert f"needs max{limit} to be at least" in warning


def test_what_is_not_used_counts_against_no_limit():
    assert kernel(f"layout(set = 9, binding = 0) buffer B {{ int a; }} b[9]; {MAIN}").warnings == ()
