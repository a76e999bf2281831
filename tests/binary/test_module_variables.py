"""A module's constant and global variables, from each form that a compiler gives them in."""

import struct

import numpy
import pytest

import abidsl
from tests import tools
from tests.binary.compilers import ptx

SOURCE = """
#define CONSTANT __attribute__((constant))
#define DEVICE __attribute__((device))
struct Settings { float dt; double gravity; };
CONSTANT Settings settings;
CONSTANT float table[3] = {1, 2, 3};
namespace tally { DEVICE int counter; }
DEVICE const char *greeting = "hello";
extern "C" __attribute__((global)) void step(float *out) {
  *out = settings.dt * settings.gravity + table[tally::counter++] + *greeting;
}
"""
# What sizeof and alignof give for each.
EXPECTED = {
    "settings": (16, 8),
    "table": (12, 4),
    "_ZN5tally7counterE": (4, 4),
    "greeting": (8, 8),
}
NVCC = ("nvcc", "-arch=sm_80")
HIP = (
    *("clang-22", "-x", "hip", "-O1", "--offload-device-only", "--offload-arch=gfx942"),
    *("--no-gpu-bundle-output", "-nogpuinc", "-nogpulib"),
)
BUILDS = {
    "cubin": (*NVCC, "-G", "-cubin"),
    "relocatable": (*NVCC, "-rdc=true", "-cubin"),
    "ptx": (*NVCC, "-ptx"),
    "code_object": (*HIP, "-g", "-c"),
    "ir": (*HIP, "-g", "-S", "-emit-llvm"),
}
WITH_TYPES = ["cubin", "code_object", "ir"]
SETTINGS = struct.pack("<f4xd", 1, 2)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("variables")
    (folder / "step.cu").write_text(SOURCE)

    def built(form):
        if not (folder / form).exists():
            tools.run(*BUILDS[form], "step.cu", "-o", form, cwd=folder)
        return folder / form

    return built


@pytest.mark.parametrize("form", BUILDS)
def test_each_has_its_size_and_alignment(built, form):
    module = abidsl.load(built(form))
    assert {v.name for v in module.variables} == EXPECTED.keys()
    for variable in module.variables:
        size, align = EXPECTED[variable.name]
        assert variable.size == size and variable.align % align == 0
        assert variable.align == align or form not in ("ptx", "ir")  # A binary does not state it.
    assert module.variable("table").address_space == "constant"
    assert module.variable("counter") is module.variable("tally::counter")


@pytest.mark.parametrize("form", WITH_TYPES)
def test_debug_information_lets_it_pack_by_name(built, form, tmp_path):
    saved = tmp_path / "saved.json"
    saved.write_text(tools.abidsl("layout", built(form), "--json").stdout)
    for module in map(abidsl.load, (built(form), saved)):
        settings = module.variable("settings")
        assert settings.pack(dt=1, gravity=2) == settings.pack((1, 2)) == SETTINGS
        assert settings.unpack(SETTINGS) == {"dt": 1, "gravity": 2}
        assert settings.dtype().fields["gravity"] == (numpy.dtype("<f8"), 8)
        assert module.variable("table").pack([1, 2, 3]) == struct.pack("<3f", 1, 2, 3)


def test_without_types_it_takes_bytes_or_a_typed_value(built):
    module = abidsl.load(built("relocatable"))
    assert module.variable("settings").pack(SETTINGS) == SETTINGS
    assert module.variable("counter").pack(numpy.int32(-2)) == struct.pack("<i", -2)
    with pytest.raises(abidsl.Error, match="does not name its members"):
        module.variable("settings").pack(dt=1, gravity=2)
    with pytest.raises(abidsl.Error, match="did you mean 'settings'"):
        module.variable("setings")


def test_layout_lists_them_and_decode_reads_one(built, tmp_path):
    table = tools.abidsl("layout", built("cubin")).stdout
    assert "settings.gravity" in table.partition("variables")[2]
    (tmp_path / "dump").write_bytes(SETTINGS)
    words = ("decode", tmp_path / "dump", "--layout", built("cubin"), "--variable", "settings")
    assert '{"settings": {"dt": 1.0, "gravity": 2.0}}' in tools.abidsl(*words, "--json").stdout


def test_a_type_that_ptx_states_is_used():
    text = ".global .f32 gain; .const .align 8 .v2 .f64 corners[2]; .global .b32 bits;"
    module = abidsl.load(ptx(text))
    assert module.variable("gain").pack(2) == struct.pack("<f", 2)
    assert module.variable("corners").pack([(1, 2), (3, 4)]) == struct.pack("<4d", 1, 2, 3, 4)
    with pytest.raises(abidsl.Error, match=r"^variable 'bits': "):
        module.variable("bits").pack(2.0)
