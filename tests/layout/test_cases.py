"""The faults that users have reported, from source through clang. tests/cases/README.md."""

import pytest

import abidsl
from tests.layout.slots import kinds, load_text, slots
from tests.tools import CASES, clang_opencl, run

AMD, NVIDIA = "amdgcn-amd-amdhsa", "nvptx64-nvidia-cuda"
CPUS = {AMD: "-mcpu=gfx900", NVIDIA: "-march=sm_80"}


def compiled(folder, case, triple, *flags, version=22, form="-S"):
    (source,) = CASES.glob(f"{case}_*.cl")
    output = folder / f"{case}.ir"
    clang_opencl(source, output, triple, CPUS[triple], form, "-emit-llvm", *flags, version=version)
    (kernel,) = abidsl.load(output).values()
    return kernel


@pytest.mark.parametrize(
    ("version", "form"), [(14, "-S"), (14, "-c"), (19, "-c"), (22, "-S"), (22, "-c")]
)
@pytest.mark.parametrize(
    ("case", "triple", "expected"),
    [
        ("01", AMD, "0+1 8+16 24+1 32+8"),
        ("01", NVIDIA, "0+1 8+16 24+1 32+8"),
        ("04", AMD, "0+1 16+16 32+4 36+1 40+8"),
        ("04", NVIDIA, "0+1 16+16 32+4 36+1 40+8"),
        ("16", AMD, "0+4 4+4 8+8 16+4"),
        ("17", AMD, "0+8 8+8 16+8 24+8 32+8 40+4"),
        ("17", NVIDIA, "0+8 8+8 16+8 24+8 32+8 40+4"),
        ("19", AMD, "0+8 8+8 16+4 20+4"),
        ("19", NVIDIA, "0+8 8+8 16+8 24+4"),
        ("22b", NVIDIA, "0+2400 2400+8 2408+4"),
    ],
)
def test_opencl(tmp_path, case, triple, expected, version, form):
    assert slots(compiled(tmp_path, case, triple, version=version, form=form)) == expected


@pytest.mark.parametrize(
    ("file", "kernel", "expected"),
    [
        ("02_align16_direct", "direct", "0+1 4+16 20+1"),
        ("02_align16_direct", "byval16", "0+1 16+16 32+1"),
        ("02_align16_direct", "stack16", "0+1 16+16 32+1"),
        ("06_bool.amdgcn", "flags", "0+1 1+1 2+2 8+8"),
        ("06_bool.nvptx", "flags", "0+1 1+1 2+2 8+8"),
        ("07_odd_ints.amdgcn", "odd", "0+1 1+1 4+4 8+1"),
        ("10_zero_size.amdgcn", "zst", "0+1 1+0 8+0 8+1"),
        ("11_half.amdgcn", "halves", "0+1 2+2 4+2 8+4 16+8"),
        ("11_half.nvptx", "halves", "0+1 2+2 4+2 8+4 16+8"),
        ("12a_amdgpu_byref", "by_ref", "0+1 16+20 36+1"),
        ("12a_amdgpu_byref", "by_value", "0+1 4+20 24+1"),
        ("12a_amdgpu_byref", "by_pointer", "0+1 8+8 16+1"),
        ("18_nvvm_annotations", "legacy", "0+1 16+8 24+8 32+8"),
        ("24_trailing_scratch", "after", "0+8 8+4 16+8 24+8"),
    ],
)
def test_ir(file, kernel, expected):
    assert slots(abidsl.load(CASES / f"{file}.ll")[kernel]) == expected


@pytest.mark.parametrize(
    ("file", "kernel", "reason"),
    [
        ("07_odd_ints.nvptx", "odd", r"argument 'a' \(i3\): PTX has no scalar"),
        ("10_zero_size.nvptx", "zst", "argument 'unit': PTX has no zero-sized"),
        ("12b_amdgpu_byval", "by_val", "byval"),
    ],
)
def test_refused(file, kernel, reason):
    with pytest.raises(abidsl.Error, match=reason):
        abidsl.load(CASES / f"{file}.ll")[kernel]


@pytest.mark.parametrize("version", [14, 22])
def test_03_over_aligned_structs_move_with_the_processor(tmp_path, version):
    cuda = ["-xcuda", "--cuda-device-only", "--cuda-gpu-arch=sm_80", "-nocudainc", "-nocudalib"]
    flags = [
        *cuda,
        "-Xclang",
        "-target-feature",
        "-Xclang",
        "+ptx75",
        "-S",
        "-emit-llvm",
        "-o",
        tmp_path / "k.ll",
    ]
    run(f"clang-{version}", *flags, CASES / "03_overaligned.cu")
    for cpu, expected in {
        None: [32, 32, 32],
        "sm_75": [32, 32, 32],
        "SM_90": [16, 48, 112],
        "sm_100": [32, 64, 128],
        "sm_120a": [32, 64, 128],
    }.items():
        module = abidsl.load(tmp_path / "k.ll", cpu=cpu)
        assert [kernel.arguments[1].offset for kernel in module.values()] == expected


def test_03_on_amd(tmp_path):
    hip = ["-xhip", "--cuda-device-only", "--offload-arch=gfx900", "-nogpulib", "-nogpuinc"]
    run("clang-22", *hip, "-S", "-emit-llvm", "-o", tmp_path / "k.ll", CASES / "03_overaligned.cu")
    module = abidsl.load(tmp_path / "k.ll")
    assert [kernel.arguments[1].offset for kernel in module.values()] == [32, 64, 128]


@pytest.mark.parametrize(("version", "size", "offset"), [(4, 12, None), (5, 272, 28), (6, 272, 28)])
def test_13_the_group_size_moves_between_versions(tmp_path, version, size, offset):
    kernel = compiled(tmp_path, "13", AMD, f"-mcode-object-version={version}")
    offsets = {argument.name: argument.offset for argument in kernel.arguments}
    assert (kernel.size, offsets.get("group_size_x")) == (size, offset)


@pytest.mark.parametrize(("level", "size"), [("-O2", 12), ("-O0", 272)])
def test_14_the_optimiser_removes_the_hidden_block(tmp_path, level, size):
    assert compiled(tmp_path, "14", AMD, level).size == size


def test_14_old_clang_does_not_predict_the_hidden_block(tmp_path):
    compiled(tmp_path, "14", AMD, "-O0", version=14)
    module = abidsl.load(tmp_path / "14.ir", target="amdhsa-v4")
    assert module["plain"].size == 72
    assert ["binary" in warning for warning in module.warnings] == [True]


@pytest.mark.parametrize(
    ("target", "expected"),
    [("amdhsa-v5", "0+4 8+8"), ("amdgcn-mesa3d", "0+4 8+8"), ("clover-r600", "36+4 40+4")],
)
def test_15_a_header_moves_the_first_argument(target, expected):
    assert slots(abidsl.load(CASES / "15_mesa_prefix.ll", target=target)["base"]) == expected


def test_16_local_blocks(tmp_path):
    kernel = compiled(tmp_path, "16", AMD)
    assert [argument.pointee_align for argument in kernel.explicit[:2]] == [1, 64]
    assert kernel.static_local_size == 6


@pytest.mark.parametrize("version", [14, 22])
def test_17_typedefs_do_not_hide_images(tmp_path, version):
    assert kinds(compiled(tmp_path, "17", AMD, version=version)) == [
        "image image2d_t read_only",
        "image image2d_t write_only",
        "image image3d_t read_write",
        "sampler",
        "buffer",
        "value",
    ]


def test_18_annotations():
    module = abidsl.load(CASES / "18_nvvm_annotations.ll")
    assert list(module) == ["legacy", "modern"]
    assert kinds(module["legacy"]) == ["value", "value", "image read_write", "sampler"]


@pytest.mark.parametrize(("triple", "local"), [(AMD, "local"), (NVIDIA, "shared")])
def test_19_address_spaces(tmp_path, triple, local):
    found = [(a.kind, a.address_space) for a in compiled(tmp_path, "19", triple).explicit[:3]]
    assert found == [("buffer", "global"), ("buffer", "constant"), ("local_buffer", local)]


@pytest.mark.parametrize(
    ("total", "features", "cpu", "outcome"),
    [
        (4352, "+ptx80", "sm_80", "fits"),
        (4353, "+ptx80", "sm_80", "4352"),
        (4353, "+ptx81", "sm_80", "fits"),
        (4353, "+ptx81", "sm_61", "4352"),
        (4353, "", "sm_80", "assumed"),
        (32764, "+ptx81", "sm_90", "fits"),
        (32765, "+ptx81", "sm_90", "32764"),
    ],
)
def test_22_limits(tmp_path, total, features, cpu, outcome):
    text = (CASES / "22_param_limit.ll").read_text().replace("4093", str(total - 4))
    text = text.replace("%blob)", f'%blob) "target-features"="{features}"')
    module = load_text(tmp_path, text, cpu=cpu)
    if outcome.isdigit():
        assert module.errors["big"].startswith("argument 'blob'")
        assert f"limit of {outcome} bytes" in module.errors["big"]
    else:
        assert (module["big"].size, bool(module.warnings)) == (total, outcome == "assumed")


def test_26_pipes(tmp_path):
    assert kinds(compiled(tmp_path, "26", AMD)) == ["pipe read_only", "pipe write_only"]


@pytest.mark.parametrize("version", [4, 5])
@pytest.mark.parametrize("flags", [[], ["-flto"], ["-flto", "-fno-builtin"]], ids=str)
def test_printf_gets_its_buffer_whoever_lowers_the_call(tmp_path, version, flags):
    source, ir, code = (tmp_path / name for name in ("k.cl", "k.ll", "k.o"))
    source.write_text('kernel void k(int n) { printf("%d", n); }')
    options = [CPUS[AMD], f"-mcode-object-version={version}", "-S", "-emit-llvm", *flags]
    run("llc-22", "-filetype=obj", clang_opencl(source, ir, AMD, *options), "-o", code)
    ours, theirs = (
        [(a.name, a.offset) for a in abidsl.load(f)["k"].arguments[1:]] for f in (ir, code)
    )
    assert ours == theirs
