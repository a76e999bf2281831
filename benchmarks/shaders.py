"""Packing a shader's blocks against hand-written code, and how reading SPIR-V grows with it."""

import contextlib
import io
import struct
import subprocess
import tempfile
import time
import timeit
from pathlib import Path

import numpy
from speed import ABIDSL, best, measure

import abidsl
from abidsl import cli

BLOCKS = """
layout(binding = 0) uniform Plain { float a; float b; int c; uint d; float e; int f; };
layout(binding = 1) uniform Scene { float gain; vec3 lights[2]; mat3 turn; int count; };
layout(binding = 2) buffer Points { vec3 points[]; };
layout(push_constant) uniform Push { vec3 origin; float scale; };
void main() {}
"""
SETUP = """
plain, push, scene, points = (kernel.block(n) for n in ("Plain", "Push", "Scene", "Points"))
by_hand = {
    plain: struct.Struct("<ffiIfi8x"),
    push: struct.Struct("<4f"),
    scene: struct.Struct("<f12x" + "3f4x" * 5 + "i12x"),
}.get({block})
x, n, v = 1.5, 7, (1.0, 2.0, 3.0)
lights, turn, many = (v, v), (v, v, v), numpy.ones((100_000, 3), "f4")
def spread():
    padded = numpy.zeros((len(many), 4), "f4")
    padded[:, :3] = many
    return padded.tobytes()
"""
CALLS = {
    "six numbers": ("plain", "x, x, n, n, x, n", "by_hand.pack(x, x, n, n, x, n)"),
    "six numbers by name": (
        "plain",
        "a=x, b=x, c=n, d=n, e=x, f=n",
        "by_hand.pack(x, x, n, n, x, n)",
    ),
    "a vector and a number": ("push", "v, x", "by_hand.pack(*v, x)"),
    "a vector and a number by name": ("push", "origin=v, scale=x", "by_hand.pack(*v, x)"),
    "arrays and a matrix": (
        "scene",
        "x, lights, turn, n",
        "by_hand.pack(x, *lights[0], *lights[1], *turn[0], *turn[1], *turn[2], n)",
    ),
    "100,000 vectors from NumPy": ("points", "many", "spread()"),
}


def compiled(path: Path, source: str, stage: str = "comp") -> Path:
    options = ["--quiet", "--target-env", "vulkan1.2", "--stdin", "-S", stage]
    command = ["glslangValidator", *options, "-o", str(path)]
    subprocess.run(command, input=f"#version 460\n{source}", text=True, check=True)
    return path


def packing(folder: Path) -> None:
    kernel = abidsl.load(compiled(folder / "blocks.spv", BLOCKS))["main"]
    for title, (block, values, peer) in CALLS.items():
        scope = {"kernel": kernel, "struct": struct, "numpy": numpy}
        exec(SETUP.replace("{block}", block), scope)
        calls, count = (f"{block}.pack({values})", peer), 1 if block == "points" else 2000
        assert eval(calls[0], scope) == eval(calls[1], scope)
        timers = [timeit.Timer(call, globals=scope) for call in calls]
        rounds = [[timer.timeit(count) / count for timer in timers] for _ in range(200)]
        ours, theirs = map(min, zip(*rounds, strict=True))
        times = f"{ours * 1e9:.0f} ns against {theirs * 1e9:.0f} ns"
        print(f"block.pack, {title}: {ours / theirs:.2f} times the hand-written call ({times})")


def many_blocks(folder: Path, count: int) -> Path:
    text = "".join(
        f"layout(set = {n % 4}, binding = {n // 4}) buffer B{n}"
        f" {{ mat3 turn; vec3 at[{n % 9 + 1}]; float all[]; }} b{n};\n"
        f"void f{n}() {{ b{n}.all[0] = b{n}.turn[1].y * b{n}.at[0].x; }}\n"
        for n in range(count)
    )
    calls = "".join(f"f{n}();" for n in range(count))
    return compiled(folder / f"{count}.spv", f"{text}void main() {{ {calls} }}")


def growth(folder: Path, count: int = 500) -> None:
    files = [many_blocks(folder, size) for size in (count, 10 * count)]
    commands = [[*ABIDSL, "layout", file, "--json"] for file in files]
    small, large = best(*commands, rounds=3)
    print(
        f"SPIR-V, {count} to {10 * count} blocks: {large / small:.1f} times as long"
        f" ({small:.2f} s, {large:.2f} s); peak {measure(commands[1])[1] / 1e6:.0f} MB"
    )


def stage(folder: Path, number: int) -> Path:
    """A closest-hit shader that shares one block with all others, and has one of its own."""
    source = f"""#extension GL_EXT_ray_tracing : require
        layout(binding = 0) uniform Scene {{
          mat4 view; layout(offset = {64 + 4 * number}) float x{number};
        }};
        layout(set = 1, binding = {number}) buffer Own {{ mat3 turn; float all[]; }} own;
        layout(push_constant) uniform Push {{ vec3 sun; float gain; }};
        void main() {{ own.all[0] = view[0].x * x{number} * gain; }}"""
    return compiled(folder / f"stage{number}.spv", source, "rchit")


def pipelines(folder: Path, count: int = 30) -> None:
    """Without a command's start-up, which would flatter the ratio."""
    files = [stage(folder, number) for number in range(10 * count)]

    def seconds(command: str, number: int) -> float:
        start = time.process_time()
        with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO())):
            assert cli.main([command, *map(str, files[:number])]) == 0
        return time.process_time() - start

    for command in ("verify", "bind"):
        small, large = (min(seconds(command, n) for _ in range(3)) for n in (count, 10 * count))
        times = f"{large / small:.1f} times as long ({small:.2f} s, {large:.2f} s)"
        print(f"{command}, {count} to {10 * count} shaders: {times}")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        packing(Path(name))
        growth(Path(name))
        pipelines(Path(name))


if __name__ == "__main__":
    main()
