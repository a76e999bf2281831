"""`verify PROGRAM` on what real compilers build for a host and a device together."""

import json

import pytest

from tests.binary.compilers import case
from tests.source_types.builds import HIP_RUNTIME, KEYWORDS
from tests.source_types.test_random_structs import KERNELS, cached_sample
from tests.tools import WHEEL_TOOLS, abidsl, run

COMPILERS = {
    "nvcc": "nvcc -std=c++17 --extended-lambda -w -g -G -arch=sm_80 -c",
    "hip": "clang-22 -x hip --offload-arch=gfx900 -nogpuinc -nogpulib -w -g -O2 -c"
    " -fno-eliminate-unused-debug-types",
    "clang": "clang-22 -x cuda --offload-arch=sm_75 -nocudainc -nocudalib -w -g -O2 -c"
    f" --cuda-noopt-device-debug --cuda-path={WHEEL_TOOLS.parent}",
}
CUDA_RUNTIME = HIP_RUNTIME.replace("hipLaunch", "cudaLaunch")
ON_DEVICE = """
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define EITHER(host, device) device
#else
#define EITHER(host, device) host
#endif
#ifndef __NVCC__
#define __constant__ __attribute__((constant))
#endif
"""


def build(folder, source, compiler, *flags):
    runtime = {"nvcc": "", "hip": HIP_RUNTIME, "clang": CUDA_RUNTIME}[compiler]
    (folder / "k.cu").write_text(KEYWORDS + runtime + ON_DEVICE + source)
    run(*COMPILERS[compiler].split(), *flags, "k.cu", "-o", "k.o", cwd=folder)
    return folder / "k.o"


def verified(path):
    done = abidsl("verify", path, "--json", check=False)
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["passed"] else 1)
    return report


def test_case_50_a_linked_program(tmp_path):
    (tmp_path / "k.cu").write_text(case("50_"))
    flags = ["-g", "-G", "-Xcompiler", "-O2,-gz", f"-L{WHEEL_TOOLS.parent / 'lib'}"]
    run("nvcc", *flags, "k.cu", "-o", "program", cwd=tmp_path)
    done = abidsl("verify", tmp_path / "program", check=False)
    assert done.returncode == 1
    assert "Job.count: it is at byte 8 on the host, and byte 12 on the device" in done.stdout


MUTATED = """
enum Mode { Fast = EITHER(1, 2), Slow = 5 };
struct Node { Node *next; EITHER(int, float) weight; };
struct Bits { unsigned low : EITHER(3, 4), high : 8; Node *head; Mode mode; };
struct Grown { int a; EITHER(, int b;) };
struct Table { int rows[EITHER(4, 5)]; };
struct Same { double x; EITHER(int old_name, int new_name); };
namespace ns { __constant__ Table table; }
template <class T> __global__ void bits(T value, int *out) { *out = value.head->next->weight; }
extern "C" __global__ void grown(Grown value, int *out) { *out = value.a + ns::table.rows[1]; }
#ifdef __NVCC__
struct Wide { long double a; };
__global__ void wide(Wide value, char *out) { *out = *(char *)&value; }
#endif
namespace { __global__ void same(Same value, Same *out) { *out = value; } }
void *keep[] = {(void *)bits<Bits>, (void *)same};
"""


@pytest.mark.parametrize("compiler", COMPILERS)
def test_each_seeded_mutation_is_found(compiler, tmp_path):
    run("ar", "rc", tmp_path / "k.a", build(tmp_path, MUTATED, compiler))
    report = verified(tmp_path / "k.a")
    found = {each["place"]: each["text"] for each in report["differences"]}
    if compiler == "nvcc":  # It makes a `long double` a double, but describes it as the host's.
        assert (
            found.pop("wide(Wide, char*): value")
            == "its size is 16 on the host, and 8 on the device"
        )
    assert found == {
        "Bits.low": "it is at bits 0 to 2 on the host, and bits 0 to 3 on the device",
        "Bits.high": "it is at bits 3 to 10 on the host, and bits 4 to 11 on the device",
        "Mode: Fast": "it is 1 on the host, and 2 on the device",
        "Node.weight": "it is int on the host, and float on the device",
        "Grown.b": "it is only on the device, at byte 4",
        "Grown": "its size is 4 on the host, and 8 on the device",
        "Table.rows": "it is int[4] on the host, and int[5] on the device",
        "Table": "its size is 16 on the host, and 20 on the device",
    }
    assert len(report["kernels"]) >= 3 and not report["not_compared"]


LAMBDAS = """
template <class F> struct Same { using type = F; };
template <class F> __global__ void each(typename Same<F>::type f) { f(1); }
void call(float *out, char shift, double gain) {
  auto fine = [shift, out] __attribute__((host, device)) (int i) { out[i] = shift; };
  auto torn = [=] __device__ (int i) {
    EITHER(out[i] = 0; (void)gain, double g = gain; out[i] = g);
  };
  static void *volatile keep[] = {(void *)each<decltype(fine)>, (void *)each<decltype(torn)>};
}
"""


@pytest.mark.parametrize("compiler", ["nvcc", "clang"])
def test_a_lambda_that_captures_in_another_order_is_found(compiler, tmp_path):
    report = verified(build(tmp_path, LAMBDAS, compiler))
    assert len(report["kernels"]) == 2 and report["differences"]
    assert len({each["user"] for each in report["differences"]}) == 1
    assert any(each["place"].endswith(".gain") for each in report["differences"])


def test_hips_lambdas_are_listed_as_not_compared(tmp_path):
    report = verified(build(tmp_path, LAMBDAS, "hip"))
    assert (report["passed"], len(report["not_compared"])) == (False, 2)


@pytest.mark.parametrize("compiler", ["nvcc", "hip"])
def test_random_structs_raise_no_false_alarm(compiler, tmp_path):
    report = verified(
        build(tmp_path, cached_sample(1, KERNELS, compiler == "nvcc").source, compiler)
    )
    assert (report["differences"], len(report["kernels"])) == ([], KERNELS)


def test_what_lacks_debug_information_is_not_called_equal(tmp_path):
    source = "struct J { int a; EITHER(, int b;) }; __global__ void k(J j, int *o) { *o = j.a; }"
    done = abidsl("verify", build(tmp_path, source, "hip", "-g0"), check=False)
    assert done.returncode == 1 and "its host code has no DWARF" in done.stderr
    report = verified(build(tmp_path, source, "hip", "-Xarch_device", "-g0"))
    assert "no kernel has debug information on both sides" in report["errors"][0]
    assert [each["text"] for each in report["differences"]] == [
        "its size is 4 on the host, and 8 on the device"
    ]
