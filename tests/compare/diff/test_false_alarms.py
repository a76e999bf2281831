"""What differs between two real builds, and is no break."""

import json

import pytest

import abidsl
from abidsl.cli import main
from abidsl.compare.diff.builds import compare_builds
from abidsl.kernels.private_names import without_hashes
from tests.containers.builds import made, nvcc
from tests.source_types.builds import CUDA, HIP, KEYWORDS
from tests.tools import CASES, run

PRIVATE = """
namespace v2 { namespace { struct F { int a; }; __global__ void deep(F f, int *o) { *o = f.a; } } }
static __device__ int counter;
static __global__ void internal(int *o) { *o = counter++; }
void *used[] = {(void *)v2::deep, (void *)internal, &counter};
"""
NVCC = "nvcc -arch=sm_80 -cubin"
COMPILERS = {
    "nvcc": NVCC,
    "nvcc-separate": f"{NVCC} -rdc=true",
    "hip-separate": f"clang-22 {HIP} -fgpu-rdc -S -emit-llvm",
    "cuda-separate": f"clang-22 {CUDA} -fgpu-rdc -S -emit-llvm",
}


def built_in(folder, command, source):
    folder.mkdir()
    (folder / "k.cu").write_text(source)
    run(*command.split(), folder / "k.cu", "-o", folder / "out")
    return folder / "out"


def codes(old, new):
    report = compare_builds(abidsl.load(old), abidsl.load(new))
    return [change.code.word for change in report.changes]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_one_source_built_in_two_folders_has_one_interface(compiler, tmp_path):
    old, new = (built_in(tmp_path / n, COMPILERS[compiler], KEYWORDS + PRIVATE) for n in "ab")
    assert set(abidsl.load(old)) != set(abidsl.load(new))
    assert codes(old, new) == []


def test_case_51_still_shows_a_change_to_a_private_kernel(tmp_path, capsys):
    source = (CASES / "51_private_names.cu").read_text()
    wider = source.replace("hidden(float *out)", "hidden(float *out, int = 0)")
    old, same, new = (
        built_in(tmp_path / name, NVCC, text)
        for name, text in {"a": source, "b": source, "c": wider}.items()
    )
    assert codes(old, same) == []
    assert codes(old, new) == ["symbol-changed", "argument-added", "size-changed"]
    symbol = next(name for name in abidsl.load(old) if "hidden" in name)
    assert main(["diff", str(old), str(new), "--kernel", symbol, "--json"]) == 1
    report = json.loads(capsys.readouterr().out)
    assert report["changes"][0]["message"] == "it is now declared with (float*, int)"


def test_overloads_are_paired_only_where_one_is_left_on_each_side():
    def overloads(*types):
        return nvcc("-arch=sm_80 -cubin", "".join(f"__global__ void k({t}) {{}}" for t in types))

    old = overloads("int", "float")
    assert codes(old, overloads("int", "float, float"))[:2] == ["symbol-changed", "argument-added"]
    unclear = codes(old, overloads("char", "short"))
    assert unclear == ["kernel-removed", "kernel-removed", "kernel-added", "kernel-added"]


def test_a_private_scope_after_a_name_that_ends_in_a_digit():
    symbol = "_ZN2v236_GLOBAL__N__c927ce69_4_x_cu__Z2goPii4deepENS0_1FEPi"
    assert without_hashes(symbol) == ("_ZN2v212_GLOBAL__N_14deepENS0_1FEPi", "x_cu")


def test_the_driver_sizes_a_cuda_kernel_s_stack():
    def build(body):
        source = f"""__device__ __noinline__ int f(int n) {{ {body} }}
            extern "C" __global__ void k(int *o) {{ *o = f(*o); }}"""
        return made([*NVCC.split(), "k.cu", "-o", "out"], {"k.cu": source})

    small, large = (build(f"volatile int a[{size}]; a[n] = 1; return a[0];") for size in (8, 80))
    stacks = [abidsl.load(data)["k"].dispatch.private_segment_size for data in (small, large)]
    assert stacks[0] < stacks[1]
    assert set(codes(small, large)) == {"resources-changed"}


def test_a_parameter_put_in_the_middle_only_moves_those_after_it():
    old, new = (
        abidsl.load(nvcc("-arch=sm_80 -cubin", f"__global__ void k(int, {more}float *, char) {{}}"))
        for more in ("", "double, ")
    )
    assert [(c.code.word, c.place) for c in compare_builds(old, new).changes] == [
        ("symbol-changed", ""),
        ("argument-moved", "arg1"),
        ("argument-moved", "arg2"),
        ("argument-added", "arg1"),
        ("size-changed", ""),
    ]


@pytest.mark.parametrize(("scope", "expected"), [("", []), ("named", ["symbol-changed"])])
def test_the_same_types_spelled_otherwise_change_only_a_public_symbol(scope, expected):
    source = """namespace %s { template <class T> __global__ void k(%s n) {} }
        void go() { %s::k<long><<<1, 1>>>(1); }"""
    old, new = (nvcc("-arch=sm_80 -cubin", source % (scope, t, scope)) for t in ("T", "long"))
    assert codes(old, new) == expected


def test_a_debug_build_has_the_interface_of_its_release_build():
    source = "struct P { int a; }; __global__ void k(int3 *v, float2 f, P *p, P q) {}"
    old, new = (nvcc(f"-arch=sm_80 -cubin {flag}", source) for flag in ("", "-G"))
    assert set(codes(old, new)) <= {"resources-changed"}
