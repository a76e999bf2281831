"""Runs kernels through Triton's own compiler and launcher, on a stand-in for the GPU's driver.

    python tests/layers/triton/record.py ARCHIVE.zip [TARGET...]

Each launch leaves a folder TARGET/KERNEL, with the cache's files and launch.json, which has the
values that went in and the bytes that the driver got. It needs Triton and gcc, and no GPU.
"""

import ctypes
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

WORK = Path(tempfile.mkdtemp())
os.environ |= {
    "TRITON_CACHE_DIR": str(WORK / "cache"),
    "TRITON_LIBCUDA_PATH": str(WORK),
    "TRITON_LIBHIP_PATH": str(WORK / "libamdhip64.so"),
    "TRITON_DEFAULT_FP_FUSION": "1",
}
os.environ.setdefault("TRITON_DISABLE_LINE_INFO", "1")  # It would hold this file's path.
os.environ.setdefault("TRITON_HIP_LLD_PATH", shutil.which("ld.lld-22") or "ld.lld")

import triton  # noqa: E402
import triton.language as tl  # noqa: E402
from triton.backends import backends  # noqa: E402
from triton.backends.compiler import GPUTarget  # noqa: E402

VERSION = tuple(map(int, triton.__version__.split(".")[:2]))
TARGETS = {
    "sm_80": GPUTarget("cuda", 80, 32),
    "sm_90": GPUTarget("cuda", 90, 32),
    "sm_100": GPUTarget("cuda", 100, 32),
    "gfx942": GPUTarget("hip", "gfx942", 64),
    "gfx1100": GPUTarget("hip", "gfx1100", 32),
    "gfx1250": GPUTarget("hip", "gfx1250", 32),
}
SCRATCH = 0x7F0000005000


class Dtype(NamedTuple):
    name: str
    itemsize: int

    def __str__(self):
        return f"torch.{self.name}"


class Tensor:
    def __init__(self, address, name="float32", itemsize=4):
        self.address, self.dtype = address, Dtype(name, itemsize)

    def data_ptr(self):
        return self.address

    def ptr_range(self):
        return 4096


def host_bytes(size, **_):
    KEPT.append(ctypes.create_string_buffer(size + 128))
    return Tensor(ctypes.addressof(KEPT[-1]) + 127 & -128)


KEPT = []
if VERSION < (3, 9):  # This is all that the older launchers want of PyTorch.
    sys.modules["torch"] = SimpleNamespace(Tensor=Tensor, empty=host_bytes, uint8=None)


@triton.jit
def row_sums(out, x, bias, rows, columns, stride, scale, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    row = tl.load(x + tl.program_id(0) * columns + at * stride, mask=at < columns, other=0.0)
    total = tl.sum(row.to(tl.float32), axis=0) * scale
    if bias is not None:
        total += tl.load(bias)
    tl.store(out + tl.program_id(0), total, mask=tl.program_id(0) < rows)


@triton.jit
def mixed(flag, bytes_, large, huge, unused, mask, out):
    tl.store(out, tl.where(flag, tl.load(bytes_) + large + huge, 0), mask=tl.load(mask))


@triton.jit
def annotated(out, a: tl.int8, b: tl.uint16, c: tl.float16, d: tl.bfloat16, e: tl.float64):
    tl.store(out, a + b + c.to(tl.float64) + d.to(tl.float64) + e)


@triton.jit
def paired(pair, out):
    tl.store(out, tl.load(pair[0] + pair[1][0] * pair[1][1] + pair[2]))


@triton.jit
def described(source, out, scale):
    rows, columns = tl.arange(0, 8), tl.arange(0, 32)
    tl.store(out + rows[:, None] * 32 + columns[None, :], source.load([0, 0]) * scale)


@triton.jit
def describing(x, rows):
    made = tl.make_tensor_descriptor(x, [rows, 32], [32, 1], [32, 32])
    made.store([0, 0], made.load([32, 0]))


@triton.jit
def noisy(x):
    tl.device_print("x", tl.load(x + tl.program_id(0)))


@triton.jit
def clustered(out, x):
    at = tl.arange(0, 1024)
    tl.store(out + at, tl.load(x + at))


def in_gluon():
    from triton.experimental import gluon
    from triton.experimental.gluon import language

    globals()["gl"] = language

    @gluon.jit
    def low_level(out, count):
        gl.store(out, count)  # noqa: F821

    return low_level


def launches(name):
    """Each kernel, with its values and options."""
    x, out, odd = Tensor(0x7F0000001000), Tensor(0x7F0000002000), Tensor(0x7F0000003004)
    half = Tensor(x.address, "float16", 2)
    yield row_sums, [odd, half, None, 7, 1024, 1, 0.1, 1024], {"num_warps": 8}
    small, mask = Tensor(x.address + 1, "uint8", 1), Tensor(x.address, "bool", 1)
    if VERSION >= (3, 2):
        yield mixed, [False, small, -(1 << 40), (1 << 64) - 3, -5, mask, out], {}
    yield noisy, [x], {}
    if VERSION >= (3, 3):
        yield paired, [(x, (32, 1), 5), out], {"launch_cooperative_grid": True}
    if VERSION >= (3, 4):
        from triton.tools.tensor_descriptor import TensorDescriptor

        brain = Tensor(x.address, "bfloat16", 2)
        yield annotated, [out, 100, 60000, 0.1, 1.5, 0.1], {}
        yield described, [TensorDescriptor(brain, [64, 96], [96, 1], [8, 32]), out, 2.0], {}
        yield describing, [x, 64], {}
    if VERSION >= (3, 6):
        yield in_gluon(), [Tensor(out.address, "int32"), 48], {}
    if name in ("sm_90", "sm_100", "gfx1250"):
        overlaps = {"launch_pdl": True} if VERSION >= (3, 4) and name != "gfx1250" else {}
        yield clustered, [out, x], {"num_ctas": 2, **overlaps}


def build_stand_in():
    """Every other function that a launcher names does nothing, and succeeds."""
    source = Path(__file__).with_name("stand_in.c").read_text()
    drivers = Path(triton.__file__).parent.glob("backends/*/driver.*")
    names = {n for file in drivers for n in re.findall(r"\b(?:cu|hip)[A-Z]\w+", file.read_text())}
    names |= {f"{name}_v2" for name in names}
    names -= set(re.findall(r"\w+", source))
    idle = (f"int {name}(void) {{ return 0; }}\n" for name in names)
    library = WORK / "libcuda.so.1"
    command = ["gcc", "-shared", "-fPIC", "-xc", "-", "-Wl,-soname,libcuda.so.1", "-o", library]
    subprocess.run(command, input=source + "".join(idle), text=True, check=True)
    for other in ("libcuda.so", "libamdhip64.so"):
        (WORK / other).symlink_to(library)
    return ctypes.CDLL(str(library), ctypes.RTLD_GLOBAL)


def activate(target):
    """Triton's driver class for the target, less what would ask PyTorch or a GPU."""
    real = backends["nvidia" if target.backend == "cuda" else "amd"].driver
    module = sys.modules.get(real.__module__)
    scope = vars(module) if module else real.__init__.__globals__
    driver = real.__new__(real)
    driver.utils = scope["CudaUtils" if target.backend == "cuda" else "HIPUtils"]()
    driver.launcher_cls = scope["CudaLauncher" if target.backend == "cuda" else "HIPLauncher"]
    driver.get_current_device = lambda: list(TARGETS.values()).index(target)
    driver.get_current_stream = lambda device=None: 0
    driver.get_current_target = lambda: target
    driver.utils.get_device_properties = lambda _: {
        "max_shared_mem": 1 << 20,
        "cooperativeLaunch": 1,
    }
    driver.utils.load_binary = lambda *_: (1, 1, 0, 0, 1024)[: 5 if VERSION >= (3, 4) else 4]
    driver.utils.unload_module = lambda _: None
    triton.runtime.driver.set_active(driver)


def parameter_sizes(folder, name):
    """As a driver knows them: from the compiled kernel."""
    if (ptx := folder / f"{name}.ptx").exists():
        entry = re.search(r"\.entry \w+\((.*?)\)", ptx.read_text(), re.DOTALL)[1]
        found = re.findall(r"\.param (?:\.align \d+ )?\.[a-z](\d+)[^,\[]*(?:\[(\d+)\])?", entry)
        return [max(int(bits) // 8, 1) * int(count or 1) for bits, count in found]
    text = (folder / f"{name}.amdgcn").read_text()
    return [int(n) for n in re.findall(r"\.size: +(\d+)\n +\.value_kind: +(?!hidden| )", text)]


def plain(value):
    """As JSON. A tensor is its address."""
    if isinstance(value, tuple | list):
        return [plain(each) for each in value]
    if hasattr(value, "block_shape"):
        return {"base": value.base.address, "shape": value.shape, "strides": value.strides}
    return getattr(value, "address", value)


def record(stand_in, kernel, values, options, folder):
    name, seen = kernel.__name__, {}

    @ctypes.CFUNCTYPE(None, ctypes.POINTER(ctypes.c_uint), ctypes.POINTER(ctypes.c_void_p))
    def on_launch(facts, parameters):
        cached = max(WORK.glob(f"cache/*/{name}.json"), key=lambda file: file.stat().st_mtime_ns)
        shutil.copytree(cached.parent, folder, dirs_exist_ok=True)
        sizes = enumerate(parameter_sizes(folder, name))
        seen.update(grid=facts[:3], block=facts[3:6], shared=facts[6], cluster=facts[7:10])
        seen.update(cooperative=bool(facts[10]), overlaps=bool(facts[11]))
        seen["parameters"] = [ctypes.string_at(parameters[n], size).hex() for n, size in sizes]

    def allocate(size, align, stream):
        seen["scratch"] = {"size": size, "align": align, "address": SCRATCH}
        return Tensor(SCRATCH)

    if VERSION >= (3, 3):
        triton.set_allocator(allocate)
    hook = ctypes.c_void_p.in_dll(stand_in, "on_launch")
    hook.value = ctypes.cast(on_launch, ctypes.c_void_p).value
    kernel[(6, 2)](*values, **options)
    given = dict(zip(kernel.arg_names, plain(values), strict=True))
    (folder / "launch.json").write_text(json.dumps({"values": given, **seen}) + "\n")


def archive(folder, path):
    """Without the assembly, which is large, or this machine's paths."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_LZMA) as out:
        for file in sorted(folder.glob("*/*/*")):
            if file.name.startswith("__grp__") or file.suffix in (".amdgcn", ".source"):
                continue
            if file.suffix in (".ptx", ".llir") and file.stem != "row_sums":
                continue
            if file.suffix == ".ttgir" and file.with_suffix(".ttir").exists():
                continue
            data = file.read_bytes()
            for place in (Path(triton.__file__).parents[1], Path(__file__).resolve().parent):
                if file.suffix not in (".cubin", ".hsaco"):
                    data = data.replace(f"{place}/".encode(), b"")
            out.writestr(zipfile.ZipInfo(str(file.relative_to(folder))), data, zipfile.ZIP_LZMA)


def main(path, *names):
    stand_in, folder = build_stand_in(), WORK / "launches"
    for name in names or TARGETS:
        activate(TARGETS[name])
        for kernel, values, options in launches(name):
            record(stand_in, kernel, values, options, folder / name / kernel.__name__)
    archive(folder, path)
    shutil.rmtree(WORK)


if __name__ == "__main__":
    main(*sys.argv[1:])
