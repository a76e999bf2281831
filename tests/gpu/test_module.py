"""A module's variable and a cluster launch, on a GPU where there is one and on the stand-in."""

import ctypes
import struct
from pathlib import Path

import pytest

import abidsl
from tests.gpu.driver import Driver, DriverError, real_driver
from tests.tools import run

HERE = Path(__file__).parent


@pytest.fixture(scope="module", params=["gpu", "stand-in"])
def loaded(request, tmp_path_factory):
    """The driver, its module, and abidsl's."""
    folder = tmp_path_factory.mktemp("module")
    if request.param == "gpu":
        driver = real_driver()
    else:
        library = request.getfixturevalue("stand_in")
        run("g++", "-shared", "-fPIC", HERE / "host_module.cc", library, "-o", folder / "host.so")
        ctypes.CDLL(str(library)).stand_in_reset(90)
        ctypes.CDLL(str(folder / "host.so")).register_module()
        driver = Driver(library)
    cubin = folder / "module.cubin"
    run("nvcc", "-G", "-cubin", f"-arch=sm_{driver.sm}", HERE / "module.cu", "-o", cubin)
    yield driver, driver.load(cubin.read_bytes()), abidsl.load(cubin)
    driver.close()


def test_a_kernel_reads_a_packed_variable(loaded):
    driver, handle, module = loaded
    driver.set_variable(
        handle, "settings", module.variable("settings").pack(mode=1, gravity=2, dt=3)
    )
    output = driver.run(driver.function(handle, "fall"), module["fall"].pack_pointers, 8)
    assert struct.unpack("<d", output) == (7,)


@pytest.mark.parametrize("blocks", [1, 2, 3, 4])
def test_pack_takes_the_grids_that_the_driver_takes(loaded, blocks):
    driver, handle, module = loaded
    if driver.sm < 90:
        pytest.skip(f"sm_{driver.sm} has no clusters")
    paired, function = module["paired"], driver.function(handle, "paired")

    def launched(launch):
        return driver.run(
            function, lambda out: paired.pack(out, 10, launch=launch), 4 * blocks, blocks
        )

    if blocks % 2:
        with pytest.raises(abidsl.Error, match="clusters of 2"):
            launched(abidsl.Launch(blocks, 1))
        with pytest.raises(DriverError, match="cuLaunchKernel"):
            launched(None)
    else:
        assert launched(abidsl.Launch(blocks, 1)) == struct.pack("<ii", 10, 11) * (blocks // 2)
