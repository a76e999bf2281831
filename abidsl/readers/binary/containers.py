"""Files that hold or describe kernels in a form that is not read, and what to run on them."""

import re
import shlex

_READABLE = "an AMD code object, a cubin, PTX or a zebin"
_BUNDLER = "clang-offload-bundler --type=o --input={file}"
_ADVICE = {
    "offload_bundle": (
        "a clang offload bundle; extract its first device's code (--list shows the others)",
        f"{_BUNDLER} --unbundle --output=device.o"
        f' --targets="$({_BUNDLER} --list | grep -m1 -v ^host)"',
    ),
    "hip": ("HIP code objects; extract them", "llvm-objdump --offloading {file}"),
    "offload_package": (
        "an LLVM offload package; extract its images",
        "llvm-offload-binary {file} --image=",
    ),
    "fat_binary": (
        "an NVIDIA fat binary; extract its cubins (or its PTX, with -xptx)",
        "cuobjdump -xelf all {file}",
    ),
    "archive": ("an archive; extract its members", "ar x {file}"),
    "patch_tokens": (
        "an Intel patch-token binary; compile its source to a zebin",
        "ocloc compile -file SOURCE -device DEVICE --format zebin",
    ),
}
_HOST_SECTIONS = {
    ".nv_fatbin": "fat_binary",
    "__nv_relfatbin": "fat_binary",
    ".hip_fatbin": "hip",
    ".llvm.offloading": "offload_package",
    "__CLANG_OFFLOAD_BUNDLE__": "offload_bundle",
}
_AMD_TARGET = re.compile(rb'\.amdgcn_target[ \t]+"amdgcn-amd-amdhsa--([\w:+-]{1,80})"')


def advice(format: str | None, data: bytes, name: str) -> str:
    """Why the file is not read. A command, where there is one, stands alone on the last line."""
    file = shlex.quote(f"./{name}" if name.startswith(("-", "@")) else name)
    if format == "host":
        if embedded := _embedded_format(data):
            return f"this is a host object that holds {_with_command(embedded, file)}"
        return f"this ELF file holds no GPU code; give LLVM IR, {_READABLE}"
    if format == "assembly":
        if target := _AMD_TARGET.search(data):
            flags = f"-x assembler -target amdgcn-amd-amdhsa -mcpu={target[1].decode()}"
            return f"this is AMD assembly; assemble it with:\n  clang {flags} -c {file} -o device.o"
        return f"this is assembly, but neither PTX nor for amdhsa; give LLVM IR, {_READABLE}"
    return f"this is {_with_command(format, file)}" if format else f"this is not {_READABLE}"


def _with_command(format: str, file: str) -> str:
    what, command = _ADVICE[format]
    return f"{what} with:\n  {command.format(file=file)}"


def _embedded_format(data: bytes) -> str | None:
    from ..elf.tables import Elf

    for section in Elf(data).sections:
        for prefix, format in _HOST_SECTIONS.items():
            if section.name.startswith(prefix):
                return format
    return None
