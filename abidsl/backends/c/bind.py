"""`abidsl bind` for C: a struct for each buffer, and functions that fill what a launch implies."""

import keyword
import re
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple

from ...runtime import Kernel, Source
from ...runtime.model.launch import FORMULAS
from ...runtime.packing.plan import Place
from ..backend import BindOptions
from ..bound import Bound, bindings
from ..cpp.files import render
from ..cpp.names import KEYWORDS
from ..scope import Scope
from ..structs import Builder, Definition, Field, Structs

_LONGEST_STEM = 160
# C's own keywords, and what its headers and ours define.
_DEFINED = re.compile(
    r"restrict|typeof_unqual|(u?int\w*|size|ptrdiff|max_align|nullptr)_t|[A-Z0-9_]+_(MAX|MIN|WIDTH)|(?i:abidsl_\w*)"
)
_TYPES = {"f32": "float", "f64": "double", "bool": "bool"}
_TYPES |= {f"any{bits}": f"union abidsl_any{bits}" for bits in (32, 64)}
_TYPES |= {f"{s or 'i'}{bits}": f"{s}int{bits}_t" for s in ("", "u") for bits in (8, 16, 32, 64)}


class Assignment(NamedTuple):
    member: str
    type: str
    value: str
    limit: str | None
    """The macro for the member's largest value, when `value` can exceed it."""


class LocalBlock(NamedTuple):
    members: Sequence[str]
    type: str
    parameter: str
    align: int


@dataclass(frozen=True)
class View:
    bound: Bound
    tag: str
    constants: dict[str, int]
    structs: Structs
    set_launch: str | None
    from_launch: Sequence[Assignment]
    set_local: str | None
    blocks: Sequence[LocalBlock]
    dynamic_size: Sequence[Assignment]


def write(kernels: Sequence[Kernel], options: BindOptions) -> str:
    buffers, descriptors = bindings(kernels, _LONGEST_STEM)
    file = Scope(_is_reserved)
    tags = file.claim_all(b.stem if b.is_block else f"{b.stem}_args" for b in buffers)
    builder = Builder(file, _is_reserved)
    views = [_view(bound, tag, file, builder) for bound, tag in zip(buffers, tags, strict=True)]
    definitions = [definition for view in views for definition in view.structs.definitions]
    # Two headers that differ then clash, where one would otherwise be skipped in silence.
    content = ascii(
        [tags, descriptors, [(d.tag, [_declared(f) for f in d.fields]) for d in definitions]]
    )
    context = {
        "banner": options.banner,
        "guard": f"ABIDSL_BIND_{sha256(content.encode()).hexdigest()[:12].upper()}",
        "views": views,
        "descriptors": [
            {file.claim(f"{stem}_set"): set, file.claim(f"{stem}_binding"): binding}
            for stem, set, binding in descriptors
        ],
        "byte_orders": sorted({kernel.data_layout.byte_order for kernel in kernels}),
        "needs_unions": any(f.type in ("any32", "any64") for d in definitions for f in d.fields),
        "needs_bits": any(definition.bits for definition in definitions),
        "formulas": FORMULAS,
        "claim": file.claim,
        "declared": _declared,
        "spelled": _spelled,
    }
    return render("c/bind.h.j2", context)


def _is_reserved(name: str) -> bool:
    return name in KEYWORDS or keyword.iskeyword(name) or bool(_DEFINED.fullmatch(name))


def _spelled(type: str | Definition) -> str:
    if isinstance(type, Definition):
        return f"{'union' if type.is_union else 'struct'} {type.tag}"
    return _TYPES[type]


def _declared(field: Field) -> str:
    return f"{_spelled(field.type)} {field.name}{''.join(f'[{n}]' for n in field.extents)}"


def _view(bound: Bound, tag: str, file: Scope, builder: Builder) -> View:
    plan = bound.plan
    constants = {file.claim(f"{tag}_size"): plan.size}
    constants |= {file.claim(f"{tag}_align"): bound.align} if bound.align else {}
    structs = builder.build(bound, tag)
    if tail := structs.tail:
        constants[file.claim(f"{tag}_{tail.name}_offset")] = tail.offset
        constants[file.claim(f"{tag}_{tail.name}_stride")] = tail.element.size

    def assign(places: Sequence[Place]) -> list[Assignment]:
        return [_assignment(place, name) for place in places for name in structs.names[place.key]]

    from_launch = assign([*bound.geometry, *bound.fed_by(Source.CONSTANT)])
    parameters = Scope(_is_reserved, ["dynamic_local_bytes"])
    blocks = [
        LocalBlock(
            structs.names[place.key],
            f"uint{8 * place.size}_t",
            parameters.claim(f"{next(iter(structs.names[place.key]), place.key)}_bytes"),
            place.block_align or 1,
        )
        for place in bound.local_blocks
    ]
    sets_local = bool(plan.size and bound.places_local_memory)
    if sets_local:
        constants[file.claim(f"{tag}_static_local_size")] = plan.static_local_size or 0
    return View(
        bound,
        tag,
        constants,
        structs,
        file.claim(f"{tag}_set_launch") if from_launch else None,
        from_launch,
        file.claim(f"{tag}_set_local") if sets_local else None,
        blocks,
        assign(bound.fed_by(Source.DYNAMIC_LOCAL_SIZE)),
    )


def _assignment(place: Place, member: str) -> Assignment:
    bits = 8 * place.size
    if place.source is Source.CONSTANT:
        return Assignment(member, f"uint{bits}_t", f"{place.constant % (1 << bits)}u", None)
    lane = "" if place.source is Source.DIMENSIONS else f"[{place.lane}]"
    limit = f"UINT{bits}_MAX" if bits < 64 else None
    return Assignment(member, f"uint{bits}_t", f"launch.{place.source}{lane}", limit)
