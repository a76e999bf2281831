"""The reference pages: one per target, with its pictures, and one that compares them all."""

from functools import partial

from ...runtime import DataLayout
from ...spec.model import Spec
from ...system.authorship import banner
from ..backend import Files, Job, Summaries
from ..render import Templates
from ..tables import Tables
from . import blocks, literals, names, page
from .literals import code, table, text

render = Templates({}).render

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


def target_files(tables: Tables, job: Job) -> Files:
    spec = tables.spec
    header, implicit = blocks.header(spec), blocks.implicit_arguments(spec)
    records = blocks.records(spec)
    context = job.context(spec=spec, tables=tables, page=page, md=literals)
    context |= {"header": header, "implicit": implicit, "records": records}
    context |= {"leading": blocks.leading(spec), "trailing": blocks.trailing(spec)}
    context["enums"] = blocks.enums(spec)
    files: Files = {names.page(spec.name): partial(render, "docs/target.md.j2", context)}
    for block in filter(None, (header, implicit, *records)):
        files[block.file] = partial(block.picture, spec.name, job.banner)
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


def comparison(summaries: Summaries) -> str:
    summaries = dict(sorted(summaries.items()))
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
        "banner": literals.comment(banner("", "abidsl generate -o DIR --only docs")),
        "targets": table(("Target", "What it is", "Triple"), targets),
        "layouts": table(("Target", *_COLUMNS.values()), layouts),
        "address_spaces": _address_spaces(summaries),
        "evidence": page.EVIDENCE,
    }
    return render("docs/README.md.j2", context)


def _link(name: str) -> str:
    return f"[{text(name)}]({names.page(name)})"


def _address_spaces(summaries: Summaries) -> str:
    """By number, since one name can mean different memories on different targets."""
    rows = []
    for name, facts in summaries.items():
        spaces = dict(word.partition("=")[::2] for word in facts.get("address_spaces", "").split())
        low = [code(spaces.pop(number)) if number in spaces else "" for number in _LOW_SPACES]
        others = ", ".join(f"{text(number)} {code(space)}" for number, space in spaces.items())
        rows.append((_link(name), *low, others))
    return table(("Target", *_LOW_SPACES, "Others"), rows)
