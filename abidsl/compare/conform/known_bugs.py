"""Faults of the compilers, and the kernels that the shipped specs refuse on purpose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...runtime import Kernel, matches
from ...runtime.model import types
from ...runtime.placement.reasons import READ_ELSEWHERE
from ..differences import Difference
from .samples import Sample, Setting
from .shapes import parts, values


@dataclass(frozen=True)
class Crash:
    """A compiler fails on a kernel that has a layout. Once it has, such kernels are set aside."""

    name: str
    reason: str
    triple: str
    symptoms: tuple[str, ...]
    """The compiler's message holds one of them."""
    affects: Callable[[Sample], bool]

    def explains(self, setting: Setting, message: str) -> bool:
        return matches(setting.triple, self.triple) and any(s in message for s in self.symptoms)


def _has_strided_pointer(sample: Sample) -> bool:
    return any(types.Pointer(9) in parts(p.type) for p in sample.parameters)


def _has_index_past_values(sample: Sample) -> bool:
    counts = [values(parameter.type) for parameter in sample.parameters]
    return any(counts[sum(counts) :])


def _spir_vectors(sample: Sample) -> list[types.Vector]:
    found = (part for parameter in sample.parameters for part in parts(parameter.type))
    is_spir = sample.convention == "spir_kernel"
    return [part for part in found if is_spir and isinstance(part, types.Vector)]


def _has_lone_16_bit_lane(sample: Sample) -> bool:
    lanes = (types.i16, types.f16, types.bf16)
    return any(v.count == 1 and v.element in lanes for v in _spir_vectors(sample))


def _is_local(sample: Sample) -> bool:
    return sample.linkage in ("internal", "private") and sample.referrer in ("", "llvm.used")


CRASHES = (
    Crash(
        "amdgpu-strided-pointer",
        "LLVM 23, and 22 with assertions as in llvmlite, stop at a ptr addrspace(9) argument",
        "amdgcn-*",
        ("Invalid TRUNCATE", "amdgpuBufferStridedPointer,ch = load"),
        _has_strided_pointer,
    ),
    Crash(
        "amdgpu-empty-argument",
        "LLVM with assertions, as in llvmlite, indexes past a bit vector after an empty argument",
        "amdgcn-*",
        ("Out-of-bounds Bit access",),
        _has_index_past_values,
    ),
    Crash(
        "amdgpu-one-lane",
        "LLVM crashes on a spir_kernel's <1 x i16> or <1 x half>, and from 23 its <1 x bfloat>",
        "amdgcn-*",
        ("signal 11", "Invalid vector type"),
        _has_lone_16_bit_lane,
    ),
    Crash(
        "amdgpu-bfloat-vector",
        "LLVM with assertions, as in llvmlite, stops at a bfloat vector of a spir_kernel",
        "amdgcn-*",
        ("Invalid FP cast",),
        lambda sample: any(vector.element == types.bf16 for vector in _spir_vectors(sample)),
    ),
    Crash(
        "nvptx-internal-kernel",
        "LLVM with assertions, as in llvmlite, stops at a byte array of an internal kernel",
        "nvptx64-*",
        ("Expect kernels to have non-local linkage",),
        _is_local,
    ),
    Crash(
        "nvptx-reference-prototype",
        "llc declares a bare reference as a .u64 ahead of its kernel, and ptxas rejects the two",
        "nvptx64-*-nvcl*",
        ("Inconsistent prototypes",),
        lambda sample: sample.referrer == "variable" and bool(sample.calls),
    ),
)


@dataclass(frozen=True)
class Quirk:
    """A compiler's layout differs, and the spec is not at fault."""

    name: str
    reason: str
    explains: Callable[[Sample, Kernel, Sequence[Difference]], bool]
    """Given the compiler's layout."""


def _ends_before_padding(_: Sample, kernel: Kernel, differences: Sequence[Difference]) -> bool:
    match differences:
        case [Difference(fact="total size", spec=int(ours), compiler=int(theirs))]:
            return any(a.bound for a in kernel.arguments[-1:]) and 0 < ours - theirs < 4
    return False


def _takes_false_for_true(sample: Sample, _: Kernel, differences: Sequence[Difference]) -> bool:
    match differences:
        case [Difference(argument="uniform_groups", spec="absent")]:
            return ("uniform-work-group-size", "false") in sample.attributes
    return False


QUIRKS = (
    Quirk(
        "amdgpu-uniform-false",
        'LLVM 23 takes "uniform-work-group-size"="false", which earlier versions write, for true',
        _takes_false_for_true,
    ),
    Quirk(
        "ptxas-trailing-reference",
        "from sm_90 on, the total leaves out the padding before a last bare reference",
        _ends_before_padding,
    ),
)

DELIBERATE_REFUSALS = (
    "the back end lays out a buffer fat pointer anew",
    "the back end has two layouts for a buffer fat pointer",
    READ_ELSEWHERE,
    "the back end added this parameter",
    "a kernel cannot take a byval parameter",
    "the target lacks this image type",
    "the target has no pipes or queues",
)
"""How the reasons begin. The specs say why they refuse what the compiler lets through."""
