"""Every kernel of a library, as abidsl reads it and as the vendor's or LLVM's tools print it.

    python benchmarks/real_libraries.py libcurand.so.10 sm_80 sm_90

With no processor, all that the library has are compared. NVIDIA's libraries need cuobjdump, and
AMD's llvm-readelf-22, llvm-objcopy-22 and clang-offload-bundler-22.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml
from libraries import CUOBJDUMP as NEWEST

import abidsl

CUOBJDUMP = os.environ.get("CUOBJDUMP", NEWEST)
"""CUDA 13's knows no processor before sm_75."""

Layout = tuple[int, tuple[tuple[int, int], ...]]
"""The buffer's size, and each argument's offset and size."""

_INFO = re.compile(r"^\.nv\.info\.(\S+)\n(.*?)(?=^\S|\Z)", re.MULTILINE | re.DOTALL)
_PARAMETER = re.compile(r"Ordinal\s*: 0x(\w+)\s+Offset\s*: 0x(\w+)\s+Size\s*: 0x(\w+)")
_TOTAL = re.compile(r"EIATTR_CBANK_PARAM_SIZE\s+Format:\s*\w+\s+Value:\s*0x(\w+)")
_BUNDLE = re.compile(rb"__CLANG_OFFLOAD_BUNDLE__|CCOB[\1-\3]\0[\0\1]\0")


def output(*command: object) -> str:
    done = subprocess.run([*map(str, command)], capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def by_cuobjdump(library: Path, cpu: str, folder: Path) -> Iterator[tuple[str, Layout]]:
    extract = [CUOBJDUMP, "-xelf", "all", "-arch", cpu, library]
    subprocess.run(extract, cwd=folder, check=True, capture_output=True)
    for cubin in folder.iterdir():
        kernels = set(re.findall(r"ENTRY[ \t]+(\S+)", output(CUOBJDUMP, "-symbols", cubin)))
        for name, records in _INFO.findall(output(CUOBJDUMP, "-elf", cubin) if kernels else ""):
            rows = sorted([int(n, 16) for n in row] for row in _PARAMETER.findall(records))
            total = _TOTAL.search(records)
            if name in kernels:
                yield name, (int(total[1], 16) if total else 0, tuple((r[1], r[2]) for r in rows))


def by_readelf(library: Path, cpu: str, folder: Path) -> Iterator[tuple[str, Layout]]:
    section, bundle, code = folder / "section", folder / "bundle", folder / "code"
    output("llvm-objcopy-22", "-O", "binary", "--only-section=.hip_fatbin", library, section)
    data = section.read_bytes()
    starts = [found.start() for found in _BUNDLE.finditer(data) if found.start() % 8 == 0]
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        bundle.write_bytes(data[start:end])
        bundler = ["clang-offload-bundler-22", "--type=o", f"--input={bundle}"]
        for id in output(*bundler, "--list").split():
            if re.search(f"-{cpu}(:|$)", id):
                output(*bundler, "--unbundle", f"--targets={id}", f"--output={code}")
                notes = output("llvm-readelf-22", "--notes", code)
                for note in re.findall(r"---\n(.*?)\n\.\.\.", notes, re.DOTALL):
                    yield from _listed(yaml.load(note, yaml.CSafeLoader)["amdhsa.kernels"] or [])


def _listed(kernels: list[dict]) -> Iterator[tuple[str, Layout]]:
    for kernel in kernels:
        arguments = [a for a in kernel.get(".args", []) if a[".value_kind"] != "hidden_none"]
        slots = tuple((argument[".offset"], argument[".size"]) for argument in arguments)
        yield kernel[".name"], (kernel[".kernarg_segment_size"], slots)


def compare(library: Path, cpu: str) -> bool:
    theirs: dict[str, set[Layout]] = {}
    with tempfile.TemporaryDirectory() as folder:
        oracle = by_cuobjdump if cpu.startswith("sm_") else by_readelf
        for name, layout in oracle(library, cpu, Path(folder)):
            theirs.setdefault(name, set()).add(layout)
    module = abidsl.load(library, cpu=cpu).built()
    ours = {
        name: {(kernel.size, tuple((a.offset, a.size) for a in kernel.arguments))}
        for name, kernel in module.items()
    }
    wrong = [name for name in ours if name in theirs and ours[name] != theirs[name]]
    missing, extra = theirs.keys() - module.names, module.names - theirs.keys()
    arguments = sum(len(kernel.arguments) for kernel in module.values())
    print(
        f"{library.name}, {cpu}: {len(ours)} kernels, {arguments} arguments; {len(wrong)} differ,"
        f" {len(missing)} missing, {len(extra)} extra, {len(module.errors)} refused",
        *[*wrong, *missing, *extra][:3],
        *[f"{name}: {why}" for name, why in module.errors.items()][:3],
        *module.warnings[:3],
        sep="\n  ",
        flush=True,
    )
    return not (wrong or missing or extra)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("cpus", nargs="*")
    options = parser.parse_args()
    library = options.library.resolve()
    compiled = (m for m in abidsl.modules(library) if m.kind in ("cubin", "amdgpu") and m.cpu)
    cpus = options.cpus or dict.fromkeys(module.cpu.partition(":")[0] for module in compiled)
    agreed = [compare(library, cpu) for cpu in cpus]
    return int(not all(agreed))


if __name__ == "__main__":
    sys.exit(main())
