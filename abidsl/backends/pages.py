"""The reference pages: one per target, with its pictures, and one that compares them all."""

from collections.abc import Callable, Mapping
from functools import partial

from ..runtime import DataLayout
from ..spec.model import Spec
from . import markdown, page, page_blocks
from .markdown import code, table, text
from .render import MARK, render

COMPARISON = "docs/README.md"

_Summaries = Mapping[str, Mapping[str, str]]

_COLUMNS = {
    "evidence": "Evidence",
    "pointer": "Pointer bytes",
    "offsets": "Offsets",
    "header": "Header bytes",
    "implicit": "Implicit bytes",
    "limit": "Most argument bytes",
    "images": "Image types",
    "pipes": "Specialised pipe sizes",
    "records": "Records",
}
_LOW_SPACES = ("0", "1", "2", "3", "4", "5")


def target_files(spec: Spec, context: Mapping[str, object]) -> dict[str, Callable[[], str]]:
    header, implicit = page_blocks.header(spec), page_blocks.implicit_arguments(spec)
    records = page_blocks.records(spec)
    view = {
        "page": page,
        "md": markdown,
        "header": header,
        "implicit": implicit,
        "records": records,
    }
    files: dict[str, Callable[[], str]] = {
        f"docs/{spec.name}.md": partial(render, "docs/target.md.j2", {**context, **view})
    }
    for block in filter(None, (header, implicit, *records)):
        files[f"docs/{block.file}"] = partial(block.picture, spec.name, str(context["banner"]))
    return files


def summary(spec: Spec) -> dict[str, str]:
    """The target's row of the comparison. The manifest keeps it for runs that select others."""
    placement, sizes = spec.placement, spec.pipes.specialize.sizes
    facts = {
        "doc": "".join(spec.doc.partition(". ")[:2]).strip(),
        "triple": spec.triple,
        "evidence": spec.evidence,
        "pointer": DataLayout(spec.data_layout).pointer(0).bits // 8,
        "offsets": placement.offsets,
        "header": placement.header.size,
        "implicit": spec.implicit_arguments.size,
        "limit": " or ".join(map(str, sorted({limit.size for limit in placement.limits}))),
        "images": len(spec.images),
        "pipes": sizes and f"{min(sizes)} to {max(sizes)}",
        "records": len(spec.records),
        "address_spaces": " ".join(f"{space.number}={space.name}" for space in spec.address_spaces),
    }
    return {key: str(value) for key, value in facts.items() if value}


def comparison_files(summaries: _Summaries) -> dict[str, Callable[[], str]]:
    return {COMPARISON: partial(_comparison, dict(sorted(summaries.items())))}


def _comparison(summaries: _Summaries) -> str:
    targets = (
        (
            _link(name),
            text(facts.get("doc", "")),
            code(facts["triple"]) if "triple" in facts else "",
        )
        for name, facts in summaries.items()
    )
    layouts = (
        (_link(name), *(text(facts.get(key, "")) for key in _COLUMNS))
        for name, facts in summaries.items()
    )
    context = {
        "banner": markdown.comment(f"{MARK}. Do not edit; run `abidsl generate -o DIR`."),
        "targets": table(("Target", "What it is", "Triple"), targets),
        "layouts": table(("Target", *_COLUMNS.values()), layouts),
        "address_spaces": _address_spaces(summaries),
        "evidence": page.EVIDENCE,
    }
    return render("docs/README.md.j2", context)


def _link(name: str) -> str:
    return f"[{text(name)}]({name}.md)"


def _address_spaces(summaries: _Summaries) -> str:
    """By number, since one name can mean different memories on different targets."""
    rows = []
    for name, facts in summaries.items():
        spaces = dict(word.partition("=")[::2] for word in facts.get("address_spaces", "").split())
        low = [code(spaces.pop(number)) if number in spaces else "" for number in _LOW_SPACES]
        others = ", ".join(f"{text(number)} {code(space)}" for number, space in spaces.items())
        rows.append((_link(name), *low, others))
    return table(("Target", *_LOW_SPACES, "Others"), rows)
