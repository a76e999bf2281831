"""Oracles for output that lists no arguments: kernels read theirs, and the code tells from where.

Of the implicit arguments, this shows only where each group starts.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, groupby
from typing import NamedTuple

from ...llvm_text.signatures import Signature
from ...runtime import Argument, DataLayout, Error, Kernel, Kind, Parameter, Target, matches
from ...runtime.model.locations import at_offset
from ...runtime.model.types import Array, Float, Integer, Pointer, Struct, Type, Vector
from ..differences import UNLISTED, Scope
from ..toolchain import Rejection, Toolchain
from .samples import ARGUMENT_KEYS, Call, Sample, Setting, kept, module_text
from .shapes import is_empty, parts

_COMPANIONS = {
    "__llvm_image_size": ("llvm.OpenCL.image.get.size.2d", "[3 x i32]"),
    "__llvm_image_format": ("llvm.OpenCL.image.get.format.2d", "[2 x i32]"),
}
_LOWERED_IMAGES = ("image2d_t", "image3d_t")


class _Probes:
    def __init__(self, toolchain: Toolchain) -> None:
        self._toolchain = toolchain

    def versions(self) -> list[str]:
        return [self._toolchain.back_end_version()]

    def visible(self, kernel: Kernel, target: Target) -> tuple[Kernel, Scope]:
        inner = {field.name: field.offset for field in target.implicit.fields}
        groups = groupby(
            kernel.arguments, lambda a: (a.index is None and not a.is_declared, a.rule)
        )
        firsts = [next(group) for (is_added, _), group in groups if is_added]
        companions = _companions(first.offset or 0 for first in firsts if first.rule)
        block = [_block((a.offset or 0) - inner[a.name]) for a in firsts if not a.rule]
        arguments = (*kernel.parameters, *companions, *block)
        scope = Scope(spare=Scope.of(target, source_kinds=False).spare)
        return replace(kernel, arguments=arguments), scope

    def _llc(self, text: str, setting: Setting, *options: str) -> str:
        output = self._toolchain.run_llc(text, setting.triple, setting.cpu, *options)
        return output.decode(errors="replace")


def _companions(offsets: Iterable[int]) -> Iterator[Argument]:
    for number, offset in enumerate(sorted(offsets)):
        yield Argument(f"group {number}", None, Kind.IMPLICIT, at_offset(offset))


def _block(offset: int, is_used: bool | None = None) -> Argument:
    """`is_used` is False if the code tells where a block would be, but not whether there is one."""
    return Argument("implicit block", None, Kind.IMPLICIT, at_offset(offset), is_used=is_used)


def _kernel(
    sample: Sample, offsets: Mapping[str, int], starts: Iterable[int], block: Iterable[Argument]
) -> Kernel:
    """`offsets` are by parameter. Mesa knows a companion by its type name."""
    described = {"kernel_arg_type", "kernel_arg_base_type"} & set(sample.argument_keys)
    companions = {p.name for p in sample.parameters if described and p.type_name in _COMPANIONS}
    passed = (p.name for p in sample.parameters if p.name not in companions)
    if companions <= offsets.keys():
        groups = tuple(_companions([*starts, *(offsets[name] for name in companions)]))
    else:  # llc makes no loads of a spir_kernel's arguments.
        groups = (UNLISTED,)
    arguments = (
        *(Argument(a, n, Kind.UNKNOWN, at_offset(offsets.get(a))) for n, a in enumerate(passed)),
        *groups,
        *block,
    )
    return Kernel(sample.name, arguments, None, None, DataLayout(""), static_local_size=None)


def _sections(text: str, heading: str) -> dict[str, str]:
    """The text that follows each heading, by the heading's first group."""
    parts = re.split(heading, text, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


_LABEL = r"^(?:\.L)?(k\d\w*):"
_LOWERED = re.compile(
    r"%(\w+)\.(?:byval\.)?kernarg\.offset[.a-z]* = getelementptr .*, i64 (\d+)\n"
    r"(?:.* = load .*\n.* = lshr i32 %\w+, (\d+)\n)?"
)
_PROMISES = {("amdgpu-no-implicitarg-ptr", ""), ("amdgpu-implicitarg-num-bytes", "0")}
_READ_WORD = (
    "%.word = load float, ptr addrspace(4) %.block, !invariant.load !{}",
    'call void asm sideeffect "; read $0", "s"(float %.word)',
)
"""A float, since llc would have an i32 preloaded into a register on some processors."""
_RULER, _RULER_BYTES = Sample("k0ruler", (Parameter(Pointer(4), "a0"),), "amdgpu_kernel"), 64
"""It reads at a known distance, since an immediate offset counts words on older processors."""
_SCALAR_LOAD = re.compile(r"s_load_(?:dword|b32) s\d+, s\[\d+:\d+\], (0x[0-9a-f]+|s\d+)")


class GcnProbes(_Probes):
    """Explicit offsets come from the pass that makes arguments loads; the rest from assembly."""

    def ask(self, setting: Setting, samples: Sequence[Sample]) -> Mapping[str, Kernel]:
        text = module_text(setting, samples, self._use_all)
        lowered = self._llc(text, setting, "-O0", "-stop-after=amdgpu-lower-kernel-arguments")
        bodies = _sections(lowered, r"^ *define [^@\n]*@(\w+)\(")
        text = module_text(setting, [*samples, _RULER], self._read_implicit)
        # At -O0, LLVM 23 also loads unused arguments, and adds the block's offset in registers.
        code = _sections(self._llc(text, setting, "-O1"), _LABEL)
        if any(s.name not in bodies or s.name not in code for s in samples):
            raise Rejection("llc's output lacks the kernel")
        unit = _RULER_BYTES // _loaded_from(code[_RULER.name], 1)
        return {s.name: self._read(s, bodies[s.name], code[s.name], unit) for s in samples}

    def _use_all(self, sample: Sample) -> list[str]:
        return [kept(p.type, f"%{p.name}") for p in sample.parameters]

    def _read_implicit(self, sample: Sample) -> list[str]:
        address = "call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()"
        if sample is _RULER:
            address = f"getelementptr i8, ptr addrspace(4) %a0, i64 {_RULER_BYTES}"
        return [f"%.block = {address}", *_READ_WORD]

    def _read(self, sample: Sample, lowered: str, code: str, unit: int) -> Kernel:
        offsets = {a: int(at) + int(shift or 0) // 8 for a, at, shift in _LOWERED.findall(lowered)}
        header = {key: int(value) for key, value in re.findall(r"^\s+(\w+) = (\d+)$", code, re.M)}
        start = _loaded_from(code, unit)
        if (size := header.get("kernarg_segment_byte_size")) is None:  # Only Mesa's code has one.
            # A kernel that promises not to read the block may lack the register for its address.
            is_broken = not _PROMISES.isdisjoint(sample.attributes)
            return _kernel(sample, offsets, (), [UNLISTED if is_broken else _block(start, False)])
        # A kernel that promises not to read the block has none, and would read past the end.
        block = [_block(start)] if start < size else []
        # Here the driver places unsized variables, so the header lacks the padding before them.
        is_linked = any(variable.dynamic for variable in sample.variables)
        return replace(
            _kernel(sample, offsets, (), block),
            size=size,
            align=1 << header["kernarg_segment_alignment"],
            static_local_size=None if is_linked else header["workgroup_group_segment_byte_size"],
        )


def _loaded_from(code: str, unit: int) -> int:
    """An immediate offset counts units. One in a register always counts bytes."""
    code = code.partition("; read")[0]
    if load := _SCALAR_LOAD.search(code):
        if load[1].startswith("0x"):
            return int(load[1], 16) * unit
        if move := re.search(rf"s_movk?_[bi]32 {load[1]}, (0x[0-9a-f]+)", code):
            return int(move[1], 16)
    raise Rejection("llc's code reads no implicit argument")


_FETCH = re.compile(r"VTX_READ_\d+ .*, (\d+), #3")
_CONSTANT = re.compile(r"KC([01])\[(\d+)\]\.([XYZW])")
_BANKS = re.compile(r"@(\d+), KC0\[CB0:(\d+)-\d+\], KC1\[(?:CB0:(\d+))?")
_READ_BLOCK = (
    "%.block = call ptr addrspace(7) @llvm.r600.implicitarg.ptr()",
    "%.word = load i32, ptr addrspace(7) %.block",
    kept("i32", "%.word"),
)


class _Probe(NamedTuple):
    parameter: str | None
    """None for an implicit argument."""
    body: Sequence[str] = ()
    calls: tuple[Call, ...] = ()


class R600Probes(_Probes):
    """A copy of the kernel for each value, which reads the start of it and nothing else."""

    def ask(self, setting: Setting, samples: Sequence[Sample]) -> Mapping[str, Kernel]:
        probes = {s.name: {f"{s.name}_{n}": p for n, p in enumerate(_probes(s))} for s in samples}
        bodies = {name: probe.body for own in probes.values() for name, probe in own.items()}
        # Local variables change the form of the assembly, and a referrer crashes the image pass.
        copies = [
            replace(sample, name=name, calls=probe.calls, variables=(), referrer="")
            for sample in samples
            for name, probe in probes[sample.name].items()
        ]
        text = module_text(setting, copies, lambda copy: bodies[copy.name])
        code = _sections(self._llc(text, setting, "-O1"), _LABEL)
        kernels = {}
        for sample in samples:
            own = probes[sample.name].items()
            read = [(probe.parameter, _first_read(code.get(name, ""))) for name, probe in own]
            offsets = {name: offset for name, offset in read if name}
            block, *starts = (at for name, at in read if not name)
            kernels[sample.name] = _kernel(sample, offsets, starts, [_block(block, is_used=False)])
        return kernels


def _probes(sample: Sample) -> Iterator[_Probe]:
    yield _Probe(None, _READ_BLOCK)
    is_lowered = sample.listed and sample.argument_keys == ARGUMENT_KEYS
    for parameter in sample.parameters:
        value = f"%{parameter.name}"
        # llc reserves the bytes of a byref parameter, but then reads them as a pointer.
        if _is_readable(parameter.type) and not parameter.byref:
            yield _Probe(parameter.name, list(_read_start(parameter.type, value)))
        # If llc does not lower the image after all, it fails on these calls.
        if is_lowered and (parameter.declared_type or parameter.type_name) in _LOWERED_IMAGES:
            for callee, returns in _COMPANIONS.values():
                type = str(parameter.type)  # It overloads the name.
                yield _Probe(None, calls=(Call(f"{callee}.{type}", returns, ((type, value),)),))


def _is_readable(type: Type) -> bool:
    """llc has no code for the others. What follows one still shows where it ends."""
    return not is_empty(type) and not any(
        part.count == 1 if isinstance(part, Vector) else isinstance(part, Float) and part.bits == 16
        for part in parts(type)
    )


def _read_start(type: Type, value: str) -> Iterator[str]:
    for step in map("%.step{}".format, count()):
        match type:
            case Struct():
                index = next(n for n, member in enumerate(type.members) if not is_empty(member))
                yield f"{step} = extractvalue {type} {value}, {index}"
                type = type.members[index]
            case Array():
                yield f"{step} = extractvalue {type} {value}, 0"
                type = type.element
            case Vector():
                yield f"{step} = extractelement {type} {value}, i32 0"
                type = type.element
            case Float():
                yield f"{step} = bitcast {type} {value} to i{type.bits}"
                type = Integer(type.bits)
            case Integer(bits) if bits != 32:
                yield f"{step} = {'zext' if bits < 32 else 'trunc'} {type} {value} to i32"
                type = Integer(32)
            case _:
                yield kept(type, value)
                return
        value = step


def _first_read(code: str) -> int:
    """A fetch names its byte. A constant is a word in a row of 16, in one of its clause's banks."""
    offsets = [int(offset) for offset in _FETCH.findall(code)]
    clauses = _sections(code, r"ALU clause starting at (\d+):")
    for address, *banks in _BANKS.findall(code):
        for bank, row, word in _CONSTANT.findall(clauses.get(address, "")):
            offsets.append(16 * (int(banks[int(bank)]) + int(row)) + 4 * "XYZW".index(word))
    if not offsets:
        raise Rejection("llc's code reads no argument")
    return min(offsets)


def probes_for(triple: str, toolchain: Toolchain) -> GcnProbes | R600Probes:
    found = toolchain if toolchain.llc else toolchain.with_llvmlites_llc()
    if found is None:
        raise Error(f"the offsets for {triple} are read from llc's code; give --llc")
    return R600Probes(found) if matches(triple, "r600*") else GcnProbes(found)


def copy_of(signature: Signature, name: str) -> Sample:
    """A user's kernel without its body, which need not read every argument."""
    parameters = (
        # llc leaves the load of a `noalias` or `inreg` argument to a later pass.
        replace(p, name=f"a{at}", attributes={"signext", "zeroext"} & {*p.attributes})
        for at, p in enumerate(signature.parameters)
    )
    function = signature.function
    keys = tuple(key for key in function.listed_with if key in (*ARGUMENT_KEYS, "kernel_arg_name"))
    return Sample(
        name,
        tuple(parameters),
        "amdgpu_kernel",
        attributes=tuple(pair for pair in function.attributes.items() if "implicitarg" in pair[0]),
        argument_keys=keys or ARGUMENT_KEYS,
        listed=bool(keys) and keys == function.listed_with,
    )
