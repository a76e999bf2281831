"""What the Python tools say of a module, in the form that the example compiler prints."""

import re
from dataclasses import asdict

from abidsl.llvm_text import signatures
from abidsl.llvm_text.constants import constants as pool_of
from abidsl.llvm_text.pipes import call_sites
from abidsl.loading.from_ir import lay_out
from abidsl.report.document import module_document
from abidsl.targets import catalog
from tests.ir.modules import module_of

_KERNEL = ["name", "cpu", "size", "align", "buffer_align", "group", "static_local_size"]
_ARGUMENT = ["name", "index", "kind", "offset", "size", "align", "type", "rule", "address_space"]
_ARGUMENT += ["image", "access", "pointee_align", "api_size", "extension"]
_RELOCATION = ["offset", "size", "symbol", "addend", "address_space"]


def _pick(entry, keys):
    return {key: entry.get(key) for key in keys}


def _in_three(lanes):
    return [*lanes, 1, 1][:3] if lanes else [0, 0, 0]


def without_figures(reason):
    """C++ gives a refusal as constant text."""
    return re.sub(r" \((they take|its slot is at) \d.*\)$", "", reason)


def arguments(text, target, cpu=None):
    module, target = module_of(text), catalog.target(target)
    document = module_document(lay_out(module, "test.ll", target, cpu))
    dynamic = {s.name for s in signatures.kernels(module, target) if s.function.uses_dynamic_local}
    kernels = [
        _pick(kernel, _KERNEL) | {"arguments": [_pick(a, _ARGUMENT) for a in kernel["arguments"]]}
        for kernel in document["kernels"]
    ]
    for kernel in kernels:
        group = kernel["group"]  # C++ has zeros for no limit, and always three dimensions.
        lanes = {key: _in_three(group[key]) for key in ("required", "cluster")}
        kernel["group"] = group | {"most": group["most"] or 0} | lanes
        if kernel["static_local_size"] or kernel["name"] in dynamic:
            kernel["static_local_size"] = None  # C++ does not place local variables.
    errors = [error | {"reason": without_figures(error["reason"])} for error in document["errors"]]
    return {"errors": errors, "kernels": kernels}


def constants(text, target, all=False):
    pool = pool_of(module_of(text), catalog.target(target), all)
    return {
        "errors": [{"name": name, "reason": reason} for name, reason in pool.errors.items()],
        "constants": [
            _pick(asdict(c), ["name", "offset", "align"])
            | {
                "bytes": c.data.hex(),
                "relocations": [_pick(asdict(r), _RELOCATION) for r in c.relocations],
            }
            for c in pool.constants
        ],
        "size": pool.size,
        "align": pool.align,
    }


def pipes(text, target):
    calls = []
    for site in call_sites(module_of(text), catalog.target(target)):
        packet = site.selected.packet_type
        calls.append(
            {key: getattr(site, key) for key in ("function", "builtin", "size", "align", "reason")}
            | {"symbol": site.selected.symbol, "packet_type": packet and str(packet)}
        )
    return {"calls": calls}


def assert_same(ours, theirs, place=""):
    """Names the first difference, which is easier to read than both reports."""
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys(), place
        for key, value in theirs.items():
            assert_same(ours[key], value, f"{place} {theirs.get('name', '')}.{key}")
    elif isinstance(theirs, list):
        for one, other in zip(ours, theirs, strict=False):
            assert_same(one, other, place)
        assert len(ours) == len(theirs), place
    else:
        assert ours == theirs, f"{place}: C++ says {ours!r}, Python {theirs!r}"
