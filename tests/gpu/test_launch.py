"""Echo kernels through NVIDIA's launch call, as one buffer and as kernelParams.

The tests marked `gpu` in their id need a GPU, and skip without one. The others run the same code
against a stand-in for the driver, with each kernel on the host reading at its cubin's offsets.
"""

import ctypes
import struct
from pathlib import Path
from typing import NamedTuple

import llvmlite.binding as llvm
import pytest

import abidsl
from abidsl.runtime.model import types as t
from tests import echo
from tests.gpu.driver import Driver, DriverError, real_driver
from tests.tools import CASES, run

TRIPLE = "nvptx64-nvidia-cuda"
OVERALIGNED = [
    echo.Echo(f"over{align}", [t.structure([t.array(t.i32, align // 4)]), t.i32], {0: align})
    for align in (32, 64, 128)
]
ECHOES = [
    *OVERALIGNED,
    echo.Echo("tail", [t.i8, t.structure([t.i64, t.i16]), t.i8], {1: 8}),
    echo.Echo("small", [t.i1, t.i1, t.i16, t.f16, t.bf16, t.f32, t.i8, t.i128, t.i8], {}),
    echo.Echo("vec3", [t.i8, t.vector(t.f32, 3), t.vector(t.i8, 3), t.i8], {}),
    *echo.random_echoes(3, 10),
]


class Device(NamedTuple):
    driver: Driver
    is_real: bool
    folder: Path

    def load(self, ir, readers):
        """The kernels as the spec lays them out, and the driver's module.

        `readers` gives the stand-in's host functions, from the offsets in the cubin.
        """
        cpu, ptx, cubin = f"sm_{self.driver.sm}", self.folder / "k.ptx", self.folder / "k.cubin"
        llvm.initialize_all_targets()
        llvm.initialize_all_asmprinters()
        machine = llvm.Target.from_triple(TRIPLE).create_target_machine(cpu, "+ptx88")
        module = llvm.parse_assembly(ir.read_text(), llvm.create_context())
        module.data_layout = str(machine.target_data)
        ptx.write_text(machine.emit_assembly(module))
        run("ptxas", f"-arch={cpu}", ptx, "-o", cubin)
        if not self.is_real:
            register(self.driver.library, abidsl.load(cubin), readers)
        return abidsl.load(ir, cpu=cpu), self.driver.load(cubin.read_bytes())


_engines = []


def register(library, compiled, readers):
    offsets = {name: [a.offset for a in kernel.explicit] for name, kernel in compiled.items()}
    _engines.append(echo.compile_for_host(readers(offsets)))
    for name, kernel in compiled.items():
        numbers = ctypes.c_size_t * len(kernel.explicit)
        library.stand_in_register(
            name.encode(),
            ctypes.c_void_p(_engines[-1].get_function_address(name)),
            ctypes.c_size_t(len(kernel.explicit)),
            numbers(*offsets[name]),
            numbers(*(argument.size for argument in kernel.explicit)),
        )


@pytest.fixture(params=["gpu", 80, 90, 120], ids=lambda p: p if p == "gpu" else f"stand-in-sm_{p}")
def device(request, tmp_path):
    if request.param == "gpu":
        driver = real_driver()
    else:
        library = request.getfixturevalue("stand_in")
        ctypes.CDLL(str(library)).stand_in_reset(request.param)
        driver = Driver(library)
    yield Device(driver, request.param == "gpu", tmp_path)
    driver.close()


def slots(kernel):
    return [(argument.offset, argument.size) for argument in kernel.explicit]


@pytest.mark.parametrize("method", ["pack", "pack_pointers"])
def test_every_field_arrives(device, method):
    ir = device.folder / "echo.ll"
    kernels = "".join(case.definition("ptx_kernel", "byval") for case in ECHOES)
    ir.write_text(f'target triple = "{TRIPLE}"\n{kernels}')
    module, loaded = device.load(ir, lambda at: "".join(e.reader(at[e.name]) for e in ECHOES))

    # Every kernel is tried before anything is asserted, so that one run on a GPU shows it all.
    found, expected = {}, {}
    for case in ECHOES:
        kernel, function = module[case.name], device.driver.function(loaded, case.name)
        values, words = echo.marked_values(case.types)
        pack = getattr(kernel, method)
        try:
            output = device.driver.run(
                function, lambda out, p=pack, v=values: p(out, *v), 8 * len(words)
            )
            echoed = [hex(word) for (word,) in struct.iter_unpack("<Q", output)]
        except DriverError as error:
            echoed = str(error)
        reported = [device.driver.parameter(function, n) for n in range(len(kernel.explicit))]
        found[case.name] = reported, echoed
        expected[case.name] = slots(kernel), list(map(hex, words))
    assert found == expected


def test_overaligned_structs_from_cuda_source(device):
    ir, cpu = device.folder / "k.ll", f"--cuda-gpu-arch=sm_{device.driver.sm}"
    flags = ["--cuda-device-only", "-nocudainc", "-nocudalib", "--cuda-feature=+ptx88", "-w", "-O2"]
    run("clang-22", cpu, *flags, "-S", "-emit-llvm", CASES / "03_overaligned.cu", "-o", ir)
    module, loaded = device.load(ir, lambda at: "".join(SUM.format(n, *at[n]) for n in at))
    for name, length in (("a32", 8), ("a64", 16), ("a128", 32)):
        kernel, function = module[name], device.driver.function(loaded, name)
        block = struct.pack(f"<{length}i", *range(0x1100, 0x1100 + length))
        output = device.driver.run(function, lambda out, k=kernel, b=block: k.pack(out, b, 0x22), 4)
        assert struct.unpack("<i", output) == (0x1122,)
        assert [device.driver.parameter(function, n) for n in range(3)] == slots(kernel)


SUM = """define void @{}(ptr %buffer) {{
  %out.at = getelementptr i8, ptr %buffer, i64 {}
  %block.at = getelementptr i8, ptr %buffer, i64 {}
  %after.at = getelementptr i8, ptr %buffer, i64 {}
  %out = load ptr, ptr %out.at, align 1
  %first = load i32, ptr %block.at, align 1
  %after = load i32, ptr %after.at, align 1
  %sum = add i32 %first, %after
  store i32 %sum, ptr %out
  ret void
}}
"""
