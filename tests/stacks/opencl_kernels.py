"""Seeded OpenCL C signatures, and where PoCL's own pass reads each argument of one."""

import random
import re
from pathlib import Path

import abidsl
from tests import tools
from tests.runtime.test_echo import c_name
from tests.runtimes.kernels import random_value_type
from tests.stacks.languages import STACKS

POINTERS = ["global int *", "constant char *", "local long *"]
_DEVICE = {
    "device_arg_buffer_launcher": "i8 1",
    "device_alloca_locals": "i8 1",
    "device_address_bits": "i64 32",
    "WGDynamicLocalSize": "i8 1",
    **dict.fromkeys(["device_grid_launcher", "device_is_spmd", "device_side_printf"], "i8 0"),
    **{
        f"device_{use}_as_id": "i64 0" for use in ("args", "context", "global", "local", "constant")
    },
}
_LIBRARY = Path("/usr/lib/x86_64-linux-gnu/libpocl.so.2")
_FUNCTION = re.compile(r"^define [^@\n]*@(\w+)\(.*?^}\n", re.MULTILINE | re.DOTALL)
_READ = re.compile(r"%(arg|size)_byte_offset\d* = getelementptr i8, ptr %0, i32 (\d+)")


def compiled(folder, triple, seed, number):
    """By clang 15, since Debian's PoCL is built on that LLVM."""
    rng, typedefs, kernels = random.Random(seed), [], []
    for n in range(number):
        types = [
            rng.choice(POINTERS)
            if rng.random() < 0.35
            else c_name(random_value_type(rng), typedefs)
            for _ in range(rng.randint(1, 8))
        ]
        declared = ", ".join(f"{type} a{at}" for at, type in enumerate(types))
        kernels.append(f"kernel void k{n}({declared}) {{}}")
    (folder / "k.cl").write_text("\n".join([*typedefs, *kernels]))
    flags = ["-S", "-emit-llvm", "-Wno-everything"]
    return tools.clang_opencl(folder / "k.cl", folder / f"{triple}.ll", triple, *flags, version=15)


def read_by_pocl(ir):
    """By kernel, each argument's offset and whether the slot is read as a block's size."""
    if not _LIBRARY.exists():
        tools.missing("PoCL 3.1")
    text = ir.read_text()
    rest = _FUNCTION.sub("", text)
    return {found[1]: _reads(found[1], rest + found[0]) for found in _FUNCTION.finditer(text)}


def _reads(name, module):
    """The pass takes one kernel at a time. If none is named, it never ends."""
    facts = _DEVICE | {"KernelName": f'!"{name}"'}
    nodes = {f"!{900_000 + n}": f'!{{!"{key}", {facts[key]}}}' for n, key in enumerate(facts)}
    lines = [module, f"!pocl_meta = !{{{', '.join(nodes)}}}", *map(" = ".join, nodes.items())]
    command = ["opt-15", "-enable-new-pm=0", "-load", _LIBRARY, "-workgroup", "-S"]
    printed = tools.run(*command, input="\n".join(lines), timeout=60).stdout
    launcher = printed.partition(f"@{name}_workgroup_argbuffer(")[2]
    return [(int(offset), use == "size") for use, offset in _READ.findall(launcher)]


def read_by_abidsl(ir, spec=STACKS / "pocl-argbuffer.yaml"):
    module = abidsl.load(ir, spec)
    return {
        name: [(a.offset, a.source == "block_size") for a in kernel.arguments]
        for name, kernel in module.items()
    }
