"""The long runs of docs/vulkan.md. They need what the tests need.

With folders, it instead reads every .spv file in them, beside `spirv-cross --reflect`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path
from random import Random

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT))

import abidsl  # noqa: E402
from abidsl import cli  # noqa: E402
from tests import everything  # noqa: E402

sys.path.append(str(everything.folder() / "python"))

from tests.spirv import (  # noqa: E402
    damage,
    shaders,
    test_cbuffer,
    test_echo,
    test_reflection,
    test_rules,
    test_specialization,
    test_wgsl,
)
from tests.spirv.compilers import glslang, hlsl, slang, slangc  # noqa: E402
from tests.spirv.reflection import assert_equal_to_spirv_cross  # noqa: E402

BLOCKS, ECHOES, WGSL_BLOCKS, DAMAGED = 10_000, 300, 1000, 5000
CONSTANT_BUFFERS, SPECIALIZED = 2000, 50


def seeded() -> None:
    assert cli.main(["conform", "vulkan", f"--kernels={BLOCKS}", "--seed=0"]) == 0
    for first in range(0, BLOCKS, 100):
        test_reflection.test_seeded_blocks(0, first)
    print(f"the reader equals spirv-cross on those {BLOCKS} blocks under each rule", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for first in range(0, BLOCKS, 1000):
            test_rules.test_cpp_agrees_with_python(Path(folder), 0, range(first, first + 1000))
    print("C++ and Python agree on them", flush=True)
    for seed in range(ECHOES):
        test_echo.test_seeded_shaders(seed)
    print(f"lavapipe gave back every member in {ECHOES} shaders", flush=True)
    test_wgsl.test_seeded_blocks(WGSL_BLOCKS)
    print(f"wgpu agrees with the WGSL example on {WGSL_BLOCKS} blocks", flush=True)
    for module in (glslang(shaders.GLSL), hlsl(shaders.HLSL), slang(shaders.SLANG)):
        for data in islice(damage.damaged(module, Random(1)), DAMAGED):
            damage.survive(data)
    print(f"{3 * DAMAGED} damaged modules gave a result or an error")


def constant_buffers() -> None:
    os.environ["PATH"] += f"{os.pathsep}{slangc().parent}"
    assert cli.main(["conform", "vulkan", f"--kernels={CONSTANT_BUFFERS}", "--seed=0"]) == 0
    for language in test_cbuffer.LANGUAGES:
        with tempfile.TemporaryDirectory() as folder:
            test_cbuffer.test_seeded_blocks(Path(folder), language, 0, range(CONSTANT_BUFFERS))
        print(f"cbuffer in {language} equals slangc on {CONSTANT_BUFFERS} blocks", flush=True)


def specialization() -> None:
    lengths = sum(map(test_specialization.compare_with_spirv_opt, range(SPECIALIZED)))
    print(f"{lengths} specialised lengths equal spirv-opt's", flush=True)


def outcome(data: bytes) -> str:
    module = abidsl.load(data)
    if module.errors or not module:
        return "refused" if module.errors else "no entry point"
    if any(argument.shape is None for kernel in module.values() for argument in kernel.arguments):
        return "partly unknown"
    try:
        for name in module:
            assert_equal_to_spirv_cross(data, name)
    except subprocess.CalledProcessError:
        return "spirv-cross fails"
    except AssertionError:
        return "different"
    return "equal"


def files(folders: list[Path]) -> None:
    counts: Counter[str] = Counter()
    for path in sorted(path for folder in folders for path in folder.rglob("*.spv")):
        counts[found := outcome(path.read_bytes())] += 1
        if found in ("refused", "partly unknown", "different"):
            print(f"{path}: {found}")
    print(", ".join(f"{found}: {count}" for found, count in counts.most_common()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    folders = parser.parse_args().folders
    if folders:
        files(folders)
    else:
        seeded()
        constant_buffers()
        specialization()
