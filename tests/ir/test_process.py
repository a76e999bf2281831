import os
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import llvmlite
import pytest

import abidsl
from abidsl import Error
from abidsl.formats.llvm_process import canonical, emit, read_module
from abidsl.llvm_text.signatures import kernels
from abidsl.system import llvm_child as child
from abidsl.targets import catalog
from tests.tools import CASES, clang_opencl, require, run

KERNEL = b"; caf\xe9\ndefine void @k(i32 %x) {\n  ret void\n}\n"
# LLVM takes quadratic time over a number's digits.
ENDLESS = b"@g = global i8000000 " + b"9" * 2_000_000
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def refusal(data, name="k.ll"):
    with pytest.raises(Error) as caught:
        canonical(data, name)
    assert "define void @k" in canonical(KERNEL, name)
    return str(caught.value)


@pytest.fixture(scope="module")
def bitcode(tmp_path_factory):
    output = tmp_path_factory.mktemp("bitcode") / "k.bc"
    source = CASES / "17_typedef_image.cl"
    return clang_opencl(source, output, "spir64", "-c", "-emit-llvm").read_bytes()


def test_a_bom_and_crlf_read_like_clean_text():
    saved = b"\xef\xbb\xbf" + KERNEL.replace(b"\n", b"\r\n")
    assert canonical(saved, "k.ll") == canonical(KERNEL, "k.ll")


def test_bitcode_reads_with_or_without_its_wrapper(bitcode):
    words = (0x0B17C0DE, 0, 20, len(bitcode), 0)
    wrapped = b"".join(word.to_bytes(4, "little") for word in words) + bitcode
    assert "@paint(" in canonical(bitcode, "k.bc")
    assert canonical(wrapped, "k.bc") == canonical(bitcode, "k.bc")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "k.ll: the file is empty"),
        (b"\xef\xbb\xbf \r\n", "k.ll: the file is empty"),
        (KERNEL + b"\0" + KERNEL, "k.ll:5: a NUL byte"),
        ("define void".encode("utf-16"), "k.ll: the text is UTF-16"),
        ("define void".encode("utf-16-be"), "k.ll: the text is UTF-16"),
        (b"\x03\x02\x23\x07\0\0\1\0", "llvm-spirv -r k.ll"),
        (b"\n@g = global \xff 0", "k.ll:2:13: expected type"),
        (b'@g = novel\n!0 = !{!"clang version 99.0.0"}', "from LLVM 99, newer than the LLVM 2"),
        (b'@g = dated\n!0 = !{!"clang version 14.0.0"}', "give its bitcode"),
        (b"__kernel void k() {}", "this is OpenCL source"),
        (b"__global__ void k() {}", "clang -x cuda"),
        (b"#include <hip/hip_runtime.h>\n__global__ void k() {}", "clang -x hip"),
        (b"define void @f() {\n  %a = add i8 %a, 1\n  ret void }", "k.ll:2: invalid IR: Only PHI"),
        (b"BC\xc0\xde", "k.ll: invalid bitcode"),
        (b"!nvvm.annotations = !{!0}\n!0 = !{}", "k.ll: LLVM "),
        (b"@g = external global " + b"[1 x " * 200_000, "nest too deeply"),
        (
            b"define void @f() {\n  %a = add i8 %a, 1\n  ret void }\n!llvm.module.flags = !{!0}\n"
            b'!0 = !{i32 2, !"Debug Info Version", i32 3}',
            "k.ll:2: LLVM stopped: Only PHI",
        ),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_bad_input_is_named_and_llvm_carries_on(data, message):
    assert message in refusal(data)


def test_what_clang_14_writes_for_a_vtable_reads():
    source = "struct B { virtual int f(); }; int g() { B b; return b.f(); } char s[] = %s;"
    flags = ("-x", "c++", "-S", "-emit-llvm", "-o", "-", "-")
    text = run("clang-14", *flags, input=source % '", inrange i"').stdout
    assert text.count(", inrange i") == 2
    assert canonical(text.encode(), "k.ll").count(", inrange i") == 1


def test_the_suggested_command_compiles_opencl(tmp_path):
    source = tmp_path / "my kernel.cl"
    source.write_text("kernel void k(global int *p) { *p = 1; }")
    command = refusal(source.read_bytes(), str(source)).partition(": clang ")[2]
    run("sh", "-c", f"{require('clang-22')} {command}", cwd=tmp_path)
    assert "@k(" in canonical((tmp_path / "kernels.ll").read_bytes(), "kernels.ll")


def test_endless_work_is_stopped_at_the_limit_that_the_user_sets(monkeypatch):
    monkeypatch.setenv("ABIDSL_LLVM_SECONDS", "0.2")
    assert refusal(ENDLESS) == (
        "k.ll: LLVM passed its limit of processor time, 0.2 s; set ABIDSL_LLVM_SECONDS to raise it"
    )


@linux_only
def test_memory_is_limited():
    assert refusal(b"@g = global <1000000000 x i64> splat (i64 1)") == (
        "k.ll: LLVM passed its limit of memory, 2048 MiB; set ABIDSL_LLVM_MIB to raise it"
    )


@pytest.mark.parametrize("variable", ["ABIDSL_LLVM_SECONDS", "ABIDSL_LLVM_MIB"])
def test_a_limit_is_any_positive_number(monkeypatch, variable):
    for text in ("inf", " 4096 ", ""):
        monkeypatch.setenv(variable, text)
        assert "@k" in canonical(KERNEL, "k.ll")
    for text in ("0", "-1", "nan", "1 GiB"):
        monkeypatch.setenv(variable, text)
        with pytest.raises(Error, match=f"{variable} must be a positive number, not '{text}'"):
            canonical(KERNEL, "k.ll")


def test_a_table_of_tiny_doubles_is_read():
    # LLVM prints each of these slowly. A quarter of a real table already takes 2 s.
    table = ", ".join(["double 0x01A56E1FC2F8F359"] * 32768)
    text = canonical(f"@t = constant [32768 x double] [{table}]".encode(), "k.ll")
    assert text.count("double ") == 32768


@linux_only
@pytest.mark.parametrize(
    "setting",
    [
        "ulimit -s 1048576",
        "export ASAN_OPTIONS=detect_leaks=0 LD_PRELOAD=$(g++ -print-file-name=libasan.so)",
    ],
    ids=["stack", "sanitizer"],
)
def test_what_was_mapped_before_does_not_count(setting):
    require("g++")
    body = "print(process.canonical(b'@g = global [9000000 x i8] zeroinitializer', 'k.ll'))"
    command = f'{setting}; ABIDSL_LLVM_MIB=200 exec "$@"'
    assert "@g" in run("sh", "-c", command, "sh", *script(body)).stdout


def test_damaged_bitcode_is_read_or_refused(bitcode):
    rng = random.Random(0)
    refused = []
    for _ in range(100):
        damaged = bytearray(bitcode)
        damaged[rng.randrange(4, len(damaged))] ^= 1 << rng.randrange(8)
        try:
            canonical(bytes(damaged), "k.bc")
        except Error as error:
            refused.append(str(error))
    assert refused
    assert all(message.startswith("k.bc: ") for message in refused)


def test_threads_get_their_own_answers():
    def name_read_back(n):
        return f"@g{n} " in canonical(f"@g{n} = global i8 0".encode(), "g.ll")

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(name_read_back, range(100)))


def script(body):
    prologue = """
import os, sys
from abidsl.formats import llvm_process as process
ENDLESS = b"@g = global i8000000 " + b"9" * 2_000_000
"""
    return [sys.executable, "-W", "error::ResourceWarning", "-c", prologue + body]


def test_a_fork_gets_its_own_llvm_while_a_thread_is_reading():
    body = """
import threading, time
threading.Thread(target=process.canonical, args=(ENDLESS, "a.ll"), daemon=True).start()
time.sleep(0.1)
if child := os.fork():
    sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
assert "@child" in process.canonical(b"@child = global i8 0", "b.ll")
"""
    run(*script(body), timeout=60)


def test_a_fork_leaves_the_parents_llvm_alone():
    body = """
process.canonical(b";", "a.ll")
before = process.llvm_child.start().process.pid
child = os.fork()
name = "@parent" if child else "@child"
for _ in range(50):
    assert name in process.canonical(f"{name} = global i8 0".encode(), "b.ll")
status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) if child else 0
assert (process.llvm_child.start().process.pid == before) == bool(child)
sys.exit(status)
"""
    assert run(*script(body), timeout=60).stderr == ""


def test_reading_carries_on_after_an_interrupt():
    body = """
import signal
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.2)
try:
    process.canonical(ENDLESS, "a.ll")
except KeyboardInterrupt:
    print(process.canonical(b"@after = global i8 0", "b.ll"))
"""
    assert "@after" in run(*script(body), timeout=60).stdout


def test_llvmlite_may_be_on_a_relative_path(tmp_path):
    root, packages = Path(abidsl.__file__).parents[1], Path(llvmlite.__file__).parents[1]
    (tmp_path / "vendored").symlink_to(packages)
    body = f"""
import os, sys
sys.path += ["vendored", {str(root)!r}]
from abidsl.formats.llvm_process import canonical
os.chdir("/")
print(canonical(b"@g = global i8 0", "k.ll"))
"""
    assert "@g" in run(sys.executable, "-S", "-E", "-c", body, cwd=tmp_path).stdout


def test_a_host_can_stop_llvm_and_wait_for_all_its_children():
    body = """
import abidsl
abidsl.stop_llvm()
for _ in range(2):
    process.canonical(b";", "a.ll")
    abidsl.stop_llvm()
    try:
        os.wait()
    except ChildProcessError:
        print("none")
"""
    assert run(*script(body), timeout=60).stdout.split() == ["none", "none"]


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@linux_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_busy_child_ends_with_its_parent(number):
    body = """
import signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
process.canonical(b";", "a.ll")
pid = process.llvm_child.start().process.pid
threading.Timer(0.1, lambda: print(pid, flush=True)).start()
process.canonical(ENDLESS, "b.ll")
"""
    with subprocess.Popen(script(body), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        assert is_alive(pid)
        parent.send_signal(number)
    deadline = time.monotonic() + 20
    while is_alive(pid) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not is_alive(pid)


@linux_only
def test_one_child_serves_many_modules_in_flat_memory():
    def resident_after(numbers):
        for n in numbers:
            canonical(f'!a = !{{!0}}\n!0 = !{{!"{n}{"x" * 100_000}"}}'.encode(), "m.ll")
        pages = Path(f"/proc/{child.start().process.pid}/statm").read_text().split()[1]
        return child.start().process.pid, int(pages) * os.sysconf("SC_PAGE_SIZE")

    (first, before), (second, after) = resident_after(range(20)), resident_after(range(20, 220))
    assert first == second
    assert after - before < 5 << 20


def test_emit():
    kernel = "define ptx_kernel void @k(i64 %x) { ret void }"
    arguments = ("nvptx64-nvidia-cuda", "sm_80", "+ptx81", True)
    with pytest.raises(Error, match=r"cannot compile for nvptx64.*Empty parameter"):
        emit(kernel.replace("i64", "{}"), *arguments)
    with pytest.raises(Error, match="cannot compile for nonsense"):
        emit(kernel, "nonsense", "")
    with pytest.raises(Error, match="'sm_8' is not a recognized processor"):
        emit(kernel, "nvptx64-nvidia-cuda", "sm_8", assembly=True)
    assert b".param .u64 k_param_0" in emit(kernel, *arguments)
    assert emit(kernel.replace("ptx", "amdgpu"), "amdgcn-amd-amdhsa", "gfx900")[:4] == b"\x7fELF"


@pytest.mark.parametrize(
    ("version", "flags"), [(14, ["-S"]), (19, ["-S", "-g"]), (19, ["-c", "-g"])]
)
def test_a_kernel_may_call_a_kernel_as_older_clangs_wrote_it(tmp_path, version, flags):
    source = tmp_path / "k.cl"
    source.write_text(
        "kernel void inner(global int *p) { local int l[8]; l[*p] = 1; *p = l[2]; }\n"
        "kernel void outer(global int *p) { inner(p); }"
    )
    flags = [*flags, "-O0", "-emit-llvm"]
    data = clang_opencl(source, tmp_path / "k", "spir64", *flags, version=version).read_bytes()
    found = kernels(read_module(data, "k"), catalog.target("spir64"))
    assert {k.name: k.function.static_local_size for k in found} == {"inner": None, "outer": None}
    with pytest.raises(Error, match="does not permit calls"):
        canonical(data, "k", strict=True)


def test_a_call_to_a_kernel_excuses_nothing_else():
    text = b"""
        define spir_kernel void @inner() { ret void }
        define void @outer() { call spir_kernel void @inner()  ret void }
        define void @broken() { %x = add i32 %x, 1  ret void }
    """
    assert "Only PHI nodes may reference their own value" in refusal(text)
