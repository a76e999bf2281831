"""The OpenMP layers on each form of what clang 19, 22 and 23 write."""

import pytest

import abidsl
from tests import newest, tools
from tests.compare.commands import command, write_spec

EXAMPLES = tools.ROOT / "examples" / "layers"
REGION = """
void scale(float *x, float factor, int n) {
#pragma omp target teams distribute parallel for map(tofrom: x[0:n])
  for (int i = 0; i < n; i++) x[i] *= factor;
}
"""
MACHINES = {
    "amdhsa": ("gfx942", ["-target", "amdgcn-amd-amdhsa", "-mcpu=gfx942", "-c"]),
    "cuda": ("sm_80", ["-target", "nvptx64-nvidia-cuda", "-march=sm_80", "-S"]),
}


def build(source, folder, version, vendor, *more):
    """The IR, then each compiled form."""
    clang, (cpu, back_end) = newest.clang(version), MACHINES[vendor]
    files = [folder / "k.ll", folder / "k.out"]
    flags = ["-O2", "-fopenmp", f"--offload-arch={cpu}", "--offload-device-only", "-nogpuinc"]
    tools.run(clang, *flags, *more, "-nogpulib", "-S", "-emit-llvm", source, "-o", files[0])
    tools.run(clang, *back_end, "-nogpulib", files[0], "-o", files[1])
    if vendor == "cuda":
        files.append(folder / "k.cubin")
        tools.run("ptxas", "-c", f"-arch={cpu}", files[1], "-o", files[2])
    return files


def places(module):
    (kernel,) = module.values()
    (pointer,) = (a for a in kernel.parameters if a.index is None)
    assert pointer.name == "dyn_ptr"
    return pointer.offset, [argument.offset for argument in kernel.explicit]


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    source = tools.CASES / "54_openmp_region.c"
    return {
        (version, vendor): build(source, tmp_path_factory.mktemp("openmp"), version, vendor)
        for version in (19, 22, 23)
        for vendor in MACHINES
    }


@pytest.mark.parametrize("vendor", MACHINES)
@pytest.mark.parametrize(
    ("version", "expected"), [(19, (0, [8, 16])), (22, (0, [8, 16])), (23, (16, [0, 8]))]
)
def test_every_form_tells_where_the_pointer_is(case, version, vendor, expected):
    for layer in (f"openmp-{vendor}", EXAMPLES / f"openmp-{vendor}.yaml"):
        for file in case[version, vendor]:
            module = abidsl.load(file, layer)
            assert (places(module), module.warnings) == (expected, ()), file.name


@pytest.mark.parametrize("version", [22, 23])
def test_debug_information_names_the_pointer_where_the_layer_does(tmp_path, version):
    (tmp_path / "k.c").write_text(REGION)
    ir, binary = build(tmp_path / "k.c", tmp_path, version, "amdhsa", "-g")
    (kernel,) = abidsl.load(ir, "openmp-amdhsa").values()
    names = [(argument.name, argument.index) for argument in kernel.typed().parameters]
    assert names.pop(0 if version == 22 else -1) == ("dyn_ptr", None)
    assert names == [("n", 0), ("x", 1), ("factor", 2)]
    assert command("verify", ir, binary, "--target", "openmp-amdhsa").status == 0


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("17.0.6", "made by clang 17, but openmp-cuda is for clang 19, 20, 21, 22, 23$"),
        ("24.1.0", "made by clang 24, but"),
        ("24.0.0git", "a snapshot between clang 23 and 24, and .*as in @23"),
        ("23.0.0git", "does not tell which version made it"),
    ],
)
def test_a_version_that_is_not_described_is_refused(case, written, reason):
    text = case[22, "cuda"][0].read_text().replace("clang version ", f"clang version {written} ")
    with pytest.raises(abidsl.Error, match=reason):
        abidsl.load(text.encode(), "openmp-cuda")


def test_a_stated_version_settles_a_snapshot_but_cannot_contradict_a_release(case):
    ir = case[22, "cuda"][0]
    snapshot = ir.read_text().replace("clang version ", "clang version 23.0.0git ")
    assert places(abidsl.load(snapshot.encode(), "openmp-cuda@22")) == (0, [8, 16])
    with pytest.raises(abidsl.Error, match=r"made by clang 22, but openmp-cuda is for clang 23$"):
        abidsl.load(ir, "openmp-cuda@23")


def test_a_layer_on_the_layer_follows_the_file_too(case, tmp_path):
    spec = write_spec(tmp_path, "openmp-amdhsa", "")
    assert places(abidsl.load(case[19, "amdhsa"][1], spec)) == (0, [8, 16])
    assert places(abidsl.load(case[23, "amdhsa"][1], spec)) == (16, [0, 8])
