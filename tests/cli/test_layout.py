import json
import os
import subprocess
import sys

import pytest

from tests.tools import CASES, ROOT, abidsl

TWO_KERNELS = """
target triple = "nvptx64-nvidia-cuda"
@shared_counter = addrspace(1) global i32 0
define ptx_kernel void @good(i8 %lead, double %"two\\0Alines") "nvvm.maxntid"="64,2" { ret void }
define ptx_kernel void @bad(i24 %odd) { ret void }
!nvvm.annotations = !{!0}
!0 = !{ptr addrspace(1) @shared_counter, !"managed", i32 1}
"""


def layout(*words, **options):
    return abidsl("layout", "-", "--cpu", "sm_80", *words, input=TWO_KERNELS, **options)


def test_the_table_shows_padding_rules_bounds_and_globals():
    assert layout("--kernel", "good").stdout == (
        "good: nvptx-cuda, sm_80; 16 bytes, aligned to 8; max_threads 64 x 2\n"
        "  offset  size  align  name        kind   type    rule\n"
        "       0     1      1  lead        value  i8      value, scalar\n"
        "       1     7         (padding)\n"
        "       8     8      8  two\\nlines  value  double  value, scalar\n"
        "\n"
        "annotated globals\n"
        "  shared_counter  managed\n"
    )


def test_a_refused_kernel_does_not_hide_the_others():
    done = layout("--json", check=False)
    document = json.loads(done.stdout)
    assert done.returncode == 1
    assert [kernel["name"] for kernel in document["kernels"]] == ["good"]
    assert [error["name"] for error in document["errors"]] == ["bad"]
    assert "kernel 'bad': argument 'odd' (i24)" in done.stderr


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ([], 2, "COMMAND"),
        (["layout"], 2, "FILE"),
        (["layout", "absent.ll"], 1, "absent.ll: cannot read: No such file"),
        (["layout", ROOT], 1, "cannot read: Is a directory"),
        (["layout", CASES / "02_align16_direct.ll", "--kernel", "dirct"], 1, "mean 'direct'"),
        (
            ["layout", CASES / "15_mesa_prefix.ll", "--target", ROOT / "specs/amdgcn.yaml"],
            1,
            "abstract",
        ),
    ],
)
def test_faults_are_messages(words, status, message):
    done = abidsl(*words, check=False)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "huge.ll", "wb") as file:
        file.truncate(1 << 33)
    assert "larger than the limit" in abidsl("layout", file.name, check=False).stderr


def test_a_closed_pipe_and_a_full_disk_are_quiet_failures():
    command = [sys.executable, "-m", "abidsl", "layout", ROOT / "examples/saxpy.ll"]
    reading, closed = os.pipe()
    os.close(reading)
    with open(closed, "wb") as pipe:
        done = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, text=True, check=False)
    assert (done.returncode, done.stderr) == (1, "")
    if os.path.exists("/dev/full"):
        with open("/dev/full", "wb") as full:
            done = subprocess.run(
                command, stdout=full, stderr=subprocess.PIPE, text=True, check=False
            )
        assert (done.returncode, done.stderr) == (1, "abidsl: error: No space left on device\n")


def test_targets_lists_them_all():
    targets = json.loads(abidsl("targets", "--json").stdout)["targets"]
    assert {target["name"] for target in targets} == {
        *("amdhsa-v4", "amdhsa-v5", "amdhsa-v6", "amdgcn-mesa3d", "nvptx-cuda", "nvptx-opencl"),
        *("clover-r600-2016", "clover-r600", "beignet", "spir", "spir64", "spirv32", "spirv64"),
        *("intel-vc", "intel-neo-v0", "intel-neo-v1", "intel-neo-v2"),
        *("pocl-cpu", "rusticl", "vulkan"),
        *("openmp-amdhsa", "openmp-cuda", "triton-cuda", "triton-hip"),
    }
    assert all(target["evidence"] and target["doc"] for target in targets)


@pytest.mark.parametrize(
    ("descriptor", "file", "status", "message"),
    [
        (0, "-", 1, "abidsl: error: <stdin>: cannot read: it is closed\n"),
        (1, ROOT / "examples/saxpy.ll", 0, ""),
        (2, "absent.ll", 1, ""),
    ],
)
def test_a_standard_stream_may_be_closed(descriptor, file, status, message):
    done = abidsl("layout", file, check=False, timeout=60, preexec_fn=lambda: os.close(descriptor))
    assert (done.returncode, done.stdout, done.stderr) == (status, "", message)


def test_an_output_keeps_its_permissions_and_a_link_to_itself_is_refused(tmp_path):
    private, loop = tmp_path / "private.svg", tmp_path / "loop.svg"
    private.touch(0o600)
    loop.symlink_to(loop)
    layout("--kernel", "good", "--svg", private)
    assert private.stat().st_mode & 0o777 == 0o600
    assert "loop.svg: cannot write" in layout("--svg", loop, check=False).stderr
