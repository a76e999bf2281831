import random
import re

import pytest

from tests.ir.modules import AMD, llc, signatures_of
from tests.tools import CASES, clang_opencl

TYPES = ["i8", "i16", "i32", "i64", "<3 x float>", "<8 x i64>", "{ i8, i16 }", "{ i64, i8 }"]
SMALL_GROUP = '"amdgpu-flat-work-group-size"="1,64"'
STACK_SLOT = """
  %slot = alloca [3 x { i32, i8 }], addrspace(5)
  %at = getelementptr inbounds { i32, i8 }, ptr addrspace(5) %slot, i32 %i
  store i32 1, ptr addrspace(5) %at
  %value = load i32, ptr addrspace(5) %slot
  store volatile i32 %value, ptr addrspace(1) null
"""


def touch(name, rng):
    address = f"ptr addrspace(3) @{name}"
    return rng.choice(
        [
            f"store volatile i8 1, {address}",
            f"store volatile i8 1, ptr addrspace(3) getelementptr (i8, {address}, i32 1)",
            f"store volatile i8 1, ptr addrspacecast ({address} to ptr)",
        ]
    )


def random_program(seed, kernels):
    """Kernels with variables and callees of their own, and a few that all of them may use."""
    rng = random.Random(seed)
    lines = [
        "@everyones = internal addrspace(3) global [5 x i8] poison, align 1",
        "declare void @outside()",
        "declare void @leaf() nocallback",
    ]
    for k in range(kernels):
        names = [f"v{k}.{n}" for n in range(rng.randrange(7))]
        for name in names:
            type = rng.choice(TYPES)
            type = rng.choice([type, f"[{rng.randrange(1, 12)} x {type}]"])
            align = rng.choice(["", *(f", align {1 << n}" for n in (0, 1, 2, 2, 3, 3, 4, 6))])
            definition = f"internal addrspace(3) global {type} poison"
            declaration = f"external addrspace(3) global {rng.choice([type, '[0 x i32]'])}"
            lines.append(f"@{name} = {rng.choice([definition] * 5 + [declaration])}{align}")
        bodies = [[touch("everyones", rng)] * (rng.random() < 0.2), [], []]
        for name in names:
            for body in rng.choice([[0], [0], [0], [1], [2], [0, 2]]):
                bodies[body].append(touch(name, rng))
        bodies[1] += [f"call void @inner{k}(i32 %i)"] * (rng.random() < 0.8)
        bodies[0] += [f"call void @outer{k}(i32 %i)"] * (rng.random() < 0.7)
        bodies[0] += [f"call void @outer{rng.randrange(kernels)}(i32 %i)"] * (rng.random() < 0.05)
        bodies[0] += [rng.choice(["call void @leaf()", "call void @outside()", ""])]
        inline = rng.choice(["", "noinline", "alwaysinline"])
        if rng.random() < 0.15:
            rng.choice(bodies).insert(0, STACK_SLOT)
        heads = [
            f"amdgpu_kernel void @k{k}(i32 %i) {SMALL_GROUP}",
            f"void @outer{k}(i32 %i) {inline}",
            f"void @inner{k}(i32 %i)",
        ]
        for head, body in zip(heads, bodies, strict=True):
            lines += [f"define {head} {{", *body, "ret void }"]
    return "\n".join(lines)


def compiled(text, level="-O2"):
    """Each kernel's static size, and whether its metadata lists the dynamic size."""
    metadata = llc(text, AMD, "-mcpu=gfx900", level).partition("amdhsa.kernels:")[2]
    return {
        re.search(r"\.symbol: +(\S+)\.kd", entry)[1]: (
            int(re.search(r"\.group_segment_fixed_size: (\d+)", entry)[1]),
            "hidden_dynamic_lds_size" in entry,
        )
        for entry in metadata.split("\n  - .")[1:]
    }


def predicted(text, target="amdhsa-v5"):
    functions = [found.function for found in signatures_of(text, target).values()]
    return {f.name: (f.static_local_size, f.uses_dynamic_local) for f in functions}


@pytest.mark.parametrize(("seed", "level"), [(1, "-O0"), (2, "-O2")])
def test_random_variables_equal_llcs(seed, level):
    text = random_program(seed, 80)
    ours, theirs = predicted(text), compiled(text, level)
    for name, (size, is_dynamic) in ours.items():
        assert size in (None, theirs[name][0]), name
        assert is_dynamic == theirs[name][1], name
    assert sum(size is not None for size, _ in ours.values()) > 60


@pytest.mark.parametrize(
    "call",
    [
        "call void %pointer()",
        "call void @outside()",
        "call void @leaf()",
        "call void @leaf(i32 1)",
        'call void asm sideeffect "; @user", ""()',
        "call void @through()",
        "call void @other_name()",
    ],
)
def test_calls_that_llvm_cannot_follow_reach_every_escaped_function(call):
    text = f"""
    @dynamic = external addrspace(3) global [0 x i64], align 32
    @fixed = internal addrspace(3) global [3 x i16] poison, align 2
    @table = addrspace(1) global ptr @user
    @other_name = alias void (), ptr @through
    declare void @outside()
    declare void @leaf() nocallback
    define void @user() {{
      store volatile i8 1, ptr addrspace(3) @dynamic
      store volatile i8 1, ptr addrspace(3) @fixed
      ret void }}
    define void @through() {{ call void @outside() ret void }}
    define amdgpu_kernel void @k(ptr %pointer) {{ {call} ret void }}
    """
    assert predicted(text) == compiled(text, "-O0")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_case_16(level, tmp_path):
    flags = ("-mcpu=gfx900", "-S", "-emit-llvm", level)
    ir = clang_opencl(CASES / "16_local_align.cl", tmp_path / "k.ll", AMD, *flags)
    assert predicted(ir.read_text()) == {"lds": (6, False)}


def test_a_stack_slot_that_llc_may_move_makes_the_size_unknown():
    text = (
        f"define amdgpu_kernel void @k(i32 %i PARAMETER) {SMALL_GROUP} {{ {STACK_SLOT} ret void }}"
    )
    moved = text.replace("PARAMETER", "")
    assert compiled(moved, "-O0") != compiled(moved, "-O2")
    assert predicted(moved) == {"k": (None, False)}
    kept = text.replace("PARAMETER", ", ptr addrspace(3) %block")
    assert predicted(kept)["k"][0] == compiled(kept)["k"][0] == 0


def test_where_only_the_compiler_knows():
    text = """
    @tile = internal addrspace(3) global [4 x i32] undef
    define void @user() { store i8 0, ptr addrspace(3) @tile  ret void }
    define ptx_kernel void @uses() { call void @user()  ret void }
    define ptx_kernel void @plain() { %"@tile" = alloca i8  ret void }
    """
    assert predicted(text, "nvptx-cuda") == {"uses": (None, False), "plain": (0, False)}
