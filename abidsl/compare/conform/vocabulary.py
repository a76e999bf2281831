"""What to try on a target: all that its compiler is known to react to, and all that its spec names.

The first part does not come from the spec, so that a fact which the spec lacks is still tried.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

from ...runtime import Parameter, matches
from ...runtime.model import types
from ...spec.conditions import Key, tests_in
from ...spec.model import Spec
from ...targets.triples import normalised
from ..toolchain import default_features
from .samples import Call
from .shapes import is_empty, parts

_Item = TypeVar("_Item")

_FREE_NAME = re.compile(r"(?![ar]\d+$)[A-Za-z_]\w*", re.ASCII)
"""It needs no quotes, and is none of the names that the kernels have anyway."""
_SHAPES = ("1d", "1d_array", "1d_buffer", "3d")
_PLANAR = ("", "_array", "_depth", "_array_depth", "_msaa", "_array_msaa")
_IMAGES = (
    *(f"image{shape}_t" for shape in _SHAPES),
    *(f"image2d{shape}_t" for shape in (*_PLANAR, "_msaa_depth", "_array_msaa_depth")),
)


@dataclass(frozen=True, kw_only=True)
class Vocabulary:
    triple: str = ""
    flags: tuple[tuple[str, int], ...] = ()
    processors: tuple[tuple[str, str], ...] = ()
    """Each with its features."""
    conventions: tuple[str, ...] = ()
    address_spaces: tuple[int, ...] = (0, 1, 3)
    local_space: int | None = None
    source_spaces: tuple[int, ...] = ()
    inline: tuple[tuple[str, int], ...] = ()
    """`byval` or `byref`, each with an address space that it may point to."""
    opaque_types: tuple[str, ...] = ()
    parameter_attributes: tuple[str, ...] = ("signext", "zeroext", "noundef", "noalias")
    parameter_names: tuple[str, ...] = ()
    positions: tuple[int, ...] = ()
    """Those that rules test."""
    function_attributes: tuple[str, ...] = ()
    kernel_attribute: str | None = None
    size_attributes: tuple[str, ...] = ()
    valued_attributes: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Function attributes, each with the values to try."""
    bounds: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Launch bounds: an attribute, and the annotation key of each of its lanes."""
    linkages: tuple[str, ...] = ("internal", "private", "weak", "linkonce_odr")
    drops_unused: bool = False
    """Whether the back end deletes a kernel that nothing outside or inside refers to."""
    named_metadata: tuple[str, ...] = ()
    builtins: tuple[str, ...] = ()
    kernel_list: str = ""
    annotation_list: str = ""
    kernel_annotation: str | None = None
    handle_keys: tuple[str, ...] = ()
    """Annotations that mark a parameter."""
    handle_calls: tuple[Call, ...] = ()
    """An operand whose value is one of `handle_keys` stands for a parameter with that mark."""
    type_names: tuple[str, ...] = (*_IMAGES, "sampler_t", "queue_t")
    qualifiers: tuple[str, ...] = ("const", "restrict", "volatile", "pipe")
    companions: tuple[tuple[str, int], ...] = ()
    """Type names that stand for so many 32-bit words."""
    totals: tuple[int, ...] = ()
    """Sizes of all the arguments at which something changes."""
    is_scarce: Callable[[Parameter], bool] = lambda _: False
    """Parameters that are tried seldom, since one is enough to have a kernel refused."""


def _scarce_on_amd(parameter: Parameter) -> bool:
    held, fat = parameter.byref or parameter.type, types.Pointer(7)
    nested = fat in parts(held) and parameter.type != fat
    return nested or bool(parameter.byval) or "amdgpu-hidden-argument" in parameter.attributes


def _scarce_in_loads(parameter: Parameter) -> bool:
    return parameter.type == types.Pointer(7) or _scarce_on_amd(parameter)


def _scarce_on_clover(parameter: Parameter) -> bool:
    is_foreign = parameter.type_name in (*_IMAGES, "queue_t") and (
        parameter.type_name not in ("image2d_t", "image3d_t") or parameter.access == "read_write"
    )
    return is_foreign or "pipe" in parameter.qualifiers or _scarce_in_loads(parameter)


def _scarce_on_nvidia(parameter: Parameter) -> bool:
    type = parameter.type
    if isinstance(type, types.Integer):
        return type.bits < 128 and type.bits not in (1, 8, 16, 32, 64)
    return is_empty(parameter.byval or type)


_COMPANIONS = (("__llvm_image_size", 3), ("__llvm_image_format", 2))
_AMD_CPUS = (
    "gfx900 gfx803 gfx942 gfx1030 gfx700 gfx1100 gfx90a gfx1201 gfx600 gfx950 gfx1010 gfx906 gfx908"
    " gfx1036 gfx1102 gfx1151 gfx1200 gfx1250 gfx9-generic gfx11-generic"
)
_AMD_UNUSED = (
    "implicitarg-ptr hostcall-ptr multigrid-sync-arg heap-ptr default-queue completion-action"
    " queue-ptr dispatch-ptr dispatch-id"
)
_AMD = Vocabulary(
    processors=tuple((cpu, "") for cpu in _AMD_CPUS.split()),
    conventions=("amdgpu_kernel", "spir_kernel"),
    address_spaces=tuple(range(10)),
    local_space=3,
    inline=(("byref", 4), ("byval", 5)),
    parameter_attributes=(*Vocabulary.parameter_attributes, "amdgpu-hidden-argument"),
    function_attributes=tuple(f"amdgpu-no-{name}" for name in _AMD_UNUSED.split()),
    size_attributes=("amdgpu-implicitarg-num-bytes",),
    valued_attributes=(
        ("amdgpu-flat-work-group-size", ("1,256", "64,64", "1,1024", "1,1025", "0,64", "128,64")),
        ("uniform-work-group-size", ("true", "false")),
    ),
    drops_unused=True,
    named_metadata=("llvm.printf.fmts",),
    builtins=("printf",),
    is_scarce=_scarce_on_amd,
)
_R600 = Vocabulary(
    processors=tuple((cpu, "") for cpu in ("cypress", "cayman", "redwood", "barts")),
    conventions=_AMD.conventions,
    address_spaces=(0, 1, 3, 4, 5),
    inline=_AMD.inline,
    kernel_list="opencl.kernels",
    companions=_COMPANIONS,
    is_scarce=_scarce_on_clover,
)

_NVIDIA_CPUS = (
    *((80, 81), (90, 81), (75, 80), (100, 86), (120, 87), (90, 80), (75, 81), (86, 78)),
    *((89, 83), (103, 88), (87, 81), (121, 88), (110, 90)),
)
_TEXEL = "{ float, float, float, float }"
_ZERO, _ORIGIN = ("i32", "0"), ("float", "0.0")
_TEXTURE, _SAMPLER = ("i64", "rdoimage"), ("i64", "sampler")
_NVIDIA = Vocabulary(
    processors=tuple((f"sm_{sm}", f"+ptx{ptx}") for sm, ptx in _NVIDIA_CPUS),
    conventions=("ptx_kernel",),
    address_spaces=(0, 1, 3, 4, 5, 6, 7, 101),
    local_space=3,
    inline=(("byval", 0), ("byval", 0), ("byval", 0), ("byref", 0)),
    bounds=(
        *((f"nvvm.{k}", (f"{k}x", f"{k}y", f"{k}z")) for k in ("maxntid", "reqntid")),
        *((f"nvvm.{key}", (key,)) for key in ("minctasm", "maxnreg")),
    ),
    annotation_list="nvvm.annotations",
    kernel_annotation="kernel",
    handle_keys=("rdoimage", "wroimage", "rdwrimage", "sampler"),
    handle_calls=(
        Call("llvm.nvvm.txq.width", "i32", (_TEXTURE,)),
        Call("llvm.nvvm.suq.width", "i32", (("i64", "wroimage"),)),
        Call("llvm.nvvm.suld.1d.i32.trap", "i32", (("i64", "rdwrimage"), _ZERO)),
        Call("llvm.nvvm.sust.b.1d.i32.trap", "void", (("i64", "wroimage"), _ZERO, _ZERO)),
    ),
    totals=(4096, 4352, 4352, 32764),
    is_scarce=_scarce_on_nvidia,
)
_SAMPLED = (
    Call("llvm.nvvm.tex.1d.v4f32.s32", _TEXEL, (_TEXTURE, _SAMPLER, _ZERO)),
    Call("llvm.nvvm.tld4.r.2d.v4f32.f32", _TEXEL, (_TEXTURE, _SAMPLER, _ORIGIN, _ORIGIN)),
)

_BY_TRIPLE = {
    "amdgcn-*-mesa3d*": replace(_AMD, companions=_COMPANIONS, is_scarce=_scarce_on_clover),
    "amdgcn-*-amdhsa*": _AMD,
    "amdgcn*": replace(_AMD, is_scarce=_scarce_in_loads),
    "r600*": _R600,
    "nvptx64-*-nvcl*": replace(_NVIDIA, handle_calls=(*_NVIDIA.handle_calls, *_SAMPLED)),
    "nvptx64-*": _NVIDIA,
    "*": Vocabulary(inline=(("byval", 0), ("byref", 0))),
}


def vocabulary(spec: Spec) -> Vocabulary:
    triple = normalised(spec.triple or "")
    known = next(found for pattern, found in _BY_TRIPLE.items() if matches(triple, pattern))
    tests = [test for condition in spec.conditions() for test in tests_in(condition)]

    def named(*keys: Key) -> list[str]:
        return _literal(str(value) for test in tests if test.key in keys for value in test.values)

    def values(key: Key) -> list[str | int]:
        return list(dict.fromkeys(v for test in tests if test.key is key for v in test.values))

    names = dict.fromkeys(re.sub("[*?]", "x", str(pattern)) for pattern in values(Key.NAME))
    spaces = {space.name: space.number for space in spec.address_spaces}
    marks = {key.name: key for key in spec.annotations.keys if key.key}
    kernel_mark = marks.get(spec.kernels.annotation or "")
    handles = (m for m in marks.values() if "parameter" in m.marks and m.encoding == "flag")
    cpus = [spec.processors.default, *(n for f in spec.processors.families for n in f.names)]
    tried = {cpu for cpu, _ in known.processors}
    spelled = (text for spelling in spec.spellings for text, _, _ in spelling.expand())
    placement, memory = spec.placement, spec.local_memory
    return replace(
        known,
        triple=triple,
        flags=spec.detect.module_flag,
        processors=_joined(
            known.processors, ((c, default_features(c)) for c in _literal(cpus) if c not in tried)
        ),
        conventions=_joined(known.conventions, dict(spec.kernels.calling_conventions)),
        address_spaces=_joined(known.address_spaces, spaces.values()),
        local_space=known.local_space or (spaces[memory.address_space] if memory else None),
        opaque_types=tuple(text for text in spelled if text.startswith("target(")),
        parameter_attributes=_joined(
            known.parameter_attributes,
            (a for a in named(Key.ATTRIBUTE) if a not in ("byval", "byref", "align", "alignstack")),
        ),
        parameter_names=tuple(filter(_FREE_NAME.fullmatch, names)),
        source_spaces=tuple(map(int, values(Key.SOURCE_SPACE))),
        positions=tuple(map(int, values(Key.POSITION))),
        function_attributes=_joined(known.function_attributes, named(Key.FUNCTION_ATTRIBUTE)),
        kernel_attribute=spec.kernels.function_attribute,
        size_attributes=_joined(
            known.size_attributes, _literal([spec.implicit_arguments.size_attribute])
        ),
        named_metadata=_joined(known.named_metadata, named(Key.NAMED_METADATA)),
        builtins=_joined(known.builtins, named(Key.MODULE_CALLS)),
        kernel_list=known.kernel_list or spec.kernels.named_metadata or "",
        annotation_list=known.annotation_list or spec.annotations.metadata or "",
        kernel_annotation=known.kernel_annotation or (kernel_mark.key[0] if kernel_mark else None),
        handle_keys=_joined(known.handle_keys, (key for mark in handles for key in mark.key)),
        type_names=_joined(
            known.type_names,
            [*(image.name for image in spec.images), *named(Key.TYPE_NAME, Key.DECLARED_TYPE)],
        ),
        qualifiers=_joined(known.qualifiers, named(Key.QUALIFIER)),
        totals=_joined(
            known.totals,
            [*(x.size for x in placement.limits), *(o.up_to for o in placement.origins if o.up_to)],
        ),
    )


def _literal(words: Iterable[str | None]) -> list[str]:
    return [word for word in words if word and "*" not in word and "?" not in word]


def _joined(known: tuple[_Item, ...], more: Iterable[_Item]) -> tuple[_Item, ...]:
    return (*known, *(item for item in dict.fromkeys(more) if item not in known))
