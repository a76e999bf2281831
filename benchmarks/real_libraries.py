"""Every kernel of a library, as abidsl reads it and as the vendor's or LLVM's tools print it.

    python benchmarks/real_libraries.py libcurand.so.10 sm_80 sm_90

With no processor, all that the library has are compared. NVIDIA's libraries need cuobjdump, and
AMD's llvm-readelf-22, llvm-objcopy-22 and clang-offload-bundler-22.
"""

import argparse
import os
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import yaml
from libraries import CUOBJDUMP as NEWEST

import abidsl

CUOBJDUMP = os.environ.get("CUOBJDUMP", NEWEST)
"""CUDA 13's knows no processor before sm_75."""

_INFO = re.compile(r"^\.nv\.info\.(\S+)\n((?:[\t ].*\n|\n)*)", re.MULTILINE)
_PARAMETER = re.compile(r"Ordinal\s*: 0x(\w+)\s+Offset\s*: 0x(\w+)\s+Size\s*: 0x(\w+)")
_TOTAL = re.compile(r"EIATTR_CBANK_PARAM_SIZE\s+Format:\s*\w+\s+Value:\s*0x(\w+)")
_BANK = re.compile(r"EIATTR_PARAM_CBANK\s+Format:\s*\w+\s+Value:\s*0x\w+ 0x(\w+)")
_REGISTERS = re.compile(r"function: (\S+)\(0x\w+\)\s+register count: (\d+)")
_PIECE = re.compile(rb"\x7fELF\x02\x01\x01\x40|CCOB[\1-\3]\0[\0\1]\0")
_AMD_FACTS = {
    "descriptor_symbol": ".symbol",
    "private_segment_size": ".private_segment_fixed_size",
    "wavefront_size": ".wavefront_size",
}


class Printed(NamedTuple):
    """One module's copy of a kernel."""

    name: str
    size: int
    slots: tuple[tuple[int, int], ...]
    dispatch: dict[str, object]


def output(*command: object, cwd: Path | None = None) -> str:
    done = subprocess.run([*map(str, command)], capture_output=True, check=True, cwd=cwd)
    return done.stdout.decode(errors="replace")


def by_cuobjdump(library: Path, cpu: str, folder: Path) -> Iterator[Printed]:
    if library.suffix == ".dll":  # Linux's cuobjdump reads only the section.
        section = folder / "section.fatbin"
        output("llvm-objcopy-22", f"--dump-section=.nv_fatb={section}", library, os.devnull)
        library = section
    output(CUOBJDUMP, "-xelf", f".{cpu}", library, cwd=folder)
    for cubin in folder.glob("*.cubin"):
        kernels = set(re.findall(r"ENTRY[ \t]+(\S+)", output(CUOBJDUMP, "-symbols", cubin)))
        if not kernels:
            continue
        _drop_code(cubin)
        dump = output(CUOBJDUMP, "-elf", cubin)
        registers = {name: int(count) for name, count in _REGISTERS.findall(dump)}
        for name, records in _INFO.findall(dump):
            if name in kernels:
                rows = sorted([int(n, 16) for n in row] for row in _PARAMETER.findall(records))
                total, bank = _TOTAL.search(records), _BANK.search(records)
                facts = {
                    "registers": registers.get(name),
                    "constant_bank_offset": bank and int(bank[1], 16) & 0xFFFF,
                }
                slots = tuple((offset, size) for _, offset, size in rows)
                yield Printed(name, int(total[1], 16) if total else 0, slots, facts)


def _drop_code(cubin: Path) -> None:
    """Empties the executable sections, whose hex dump takes nine tenths of cuobjdump's time."""
    data = bytearray(cubin.read_bytes())
    table, count = struct.unpack_from("<Q12xH", data, 40)
    for at in range(table, table + 64 * count, 64):
        if data[at + 8] & 4:
            data[at + 32 : at + 40] = bytes(8)
    cubin.write_bytes(data)


def by_readelf(library: Path, folder: Path) -> dict[str, list[Printed]]:
    found: dict[str, list[Printed]] = {}
    for code in _code_objects(library, folder):
        notes = output("llvm-readelf-22", "--notes", code)
        for text in re.findall(r"---\n(.*?)\n\.\.\.", notes, re.DOTALL):
            note = yaml.load(text, yaml.CSafeLoader)
            cpu = re.search(r"gfx[\w-]+", note["amdhsa.target"])[0]
            found.setdefault(cpu, []).extend(map(_listed, note["amdhsa.kernels"] or []))
    return found


def _code_objects(library: Path, folder: Path) -> Iterator[Path]:
    """Plain ones are cut out at their ELF headers, since today's bundler refuses old bundles."""
    section, piece, code = folder / "section", folder / "piece", folder / "code"
    output("llvm-objcopy-22", "-O", "binary", "--only-section=.hip_fatbin", library, section)
    data = section.read_bytes()
    starts = [start.start() for start in _PIECE.finditer(data) if start.start() % 8 == 0]
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        piece.write_bytes(data[start:end])
        if data.startswith(b"CCOB", start):
            bundler = ["clang-offload-bundler-22", "--type=o", f"--input={piece}"]
            for id in re.findall(r"\S+gfx\S+", output(*bundler, "--list")):
                output(*bundler, "--unbundle", f"--targets={id}", f"--output={code}")
                yield code
        else:
            yield piece


def _listed(kernel: dict) -> Printed:
    arguments = [a for a in kernel.get(".args", []) if a[".value_kind"] != "hidden_none"]
    slots = tuple((argument[".offset"], argument[".size"]) for argument in arguments)
    facts = {fact: kernel[key] for fact, key in _AMD_FACTS.items()}
    return Printed(kernel[".name"], kernel[".kernarg_segment_size"], slots, facts)


def compare(library: Path, cpu: str, printed: Iterable[Printed]) -> bool:
    theirs: dict[str, list[Printed]] = {}
    for copy in printed:
        theirs.setdefault(copy.name, []).append(copy)
    module = abidsl.load(library, cpu=cpu).built()
    # What stands in for this processor's own code is compared under the one that it was built for.
    if own := [name for name in module.names if name in theirs or not _stands_in(module, name)]:
        module = module.only(*own)
    wrong, unstated = set(), 0
    for name, kernel in module.items():
        slots = tuple((argument.offset, argument.size) for argument in kernel.arguments)
        for copy in theirs.get(name, ()):
            ours = {fact: getattr(kernel.dispatch, fact) for fact in copy.dispatch}
            stated = {fact: value for fact, value in ours.items() if value is not None}
            unstated += ours != copy.dispatch
            if copy != (name, kernel.size, slots, copy.dispatch | stated):
                wrong.add(name)
    missing, extra = theirs.keys() - module.names, module.names - theirs.keys()
    arguments = sum(len(kernel.arguments) for kernel in module.values())
    print(
        f"{library.name}, {cpu}: {len(module)} kernels, {arguments} arguments; {len(wrong)} differ,"
        f" {len(missing)} missing, {len(extra)} extra, {len(module.errors)} refused;"
        f" {unstated} copies have a dispatch fact that abidsl leaves out",
        *[*wrong, *missing, *extra][:3],
        *[f"{name}: {why}" for name, why in module.errors.items()][:3],
        *module.warnings[:3],
        sep="\n  ",
        flush=True,
    )
    return not (wrong or missing or extra)


def _stands_in(module: abidsl.Module, name: str) -> bool:
    return name in module and module[name].build is not None


def agrees(library: Path, cpus: Iterable[str] = ()) -> bool:
    compiled = (m for m in abidsl.modules(library) if m.kind in ("cubin", "amdgpu") and m.cpu)
    cpus = list(cpus or dict.fromkeys(re.match(r"sm_\d+|[^:]+", m.cpu)[0] for m in compiled))
    agreed = []
    if amd := [cpu for cpu in cpus if cpu.startswith("gfx")]:
        with tempfile.TemporaryDirectory() as folder:
            printed = by_readelf(library, Path(folder))
        agreed += [compare(library, cpu, printed[cpu]) for cpu in amd]
    for cpu in (cpu for cpu in cpus if cpu not in amd):
        with tempfile.TemporaryDirectory() as folder:
            agreed.append(compare(library, cpu, by_cuobjdump(library, cpu, Path(folder))))
    return bool(agreed) and all(agreed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("cpus", nargs="*")
    options = parser.parse_args()
    sys.exit(not agrees(options.library.resolve(), options.cpus))
