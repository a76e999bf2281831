"""One generated file of code: a whole target, or a snippet of one section that needs no other."""

from collections.abc import Callable, Iterator
from functools import partial
from hashlib import sha256
from typing import NamedTuple

from .. import runtime as rt
from ..lower import launches, tree
from ..lower.blocks import Blocks, rule_values
from ..lower.fields import lanes
from ..lower.launches import filler
from ..lower.pipes import pipe_symbol
from ..lower.placement import Placement
from ..lower.signature import CLASSES
from ..lower.stated import ARGUMENT, EMPTY_ARGUMENT, PLAN, Stated
from ..runtime.placement import reasons
from ..spec.names import snake
from .backend import Files, Job
from .naming import Conventions, Naming
from .structs.types import Types, implicit_types, record_types
from .tables import Tables


class AnnotationRow(NamedTuple):
    """One spelling of an annotation's key."""

    key: str
    lane: int
    annotation: rt.AnnotationKey
    doc: str


class Page:
    def __init__(self, tables: Tables, job: Job, section: str | None) -> None:
        """Without a section it is the whole target, which for some specs is only records."""
        self.tables, self.spec, self.job = tables, tables.spec, job
        self.section = section or ("records" if tables.spec.is_records_only else None)
        self.needs: set[str] = set()
        """The groups of shared declarations that its text has asked for."""

    def naming(self, conventions: Conventions, prefix: str = "") -> Naming:
        spellings = {
            (record.name, field.name): field.spelling
            for record in self.spec.records
            for field in record.fields
            if field.spelling
        }
        return Naming(conventions, prefix, self.job.style.names, self.spec.name, spellings)

    @property
    def namespace(self) -> list[str]:
        """The style's, if it has one."""
        return [part.format(target=snake(self.spec.name)) for part in self.job.style.namespace]

    @property
    def doc(self) -> str:
        if self.section and not self.spec.is_records_only:
            return f"The {self.section.replace('_', ' ')} of {self.spec.name}."
        return self.spec.doc or f"The ABI of {self.spec.name}."

    def types(self, section: str | None) -> Types:
        """The structs of a section, or of all."""
        records, blocks = record_types(self.spec), implicit_types(self.spec)
        if section is None:
            return records.joined(blocks)
        none = records._replace(enums=(), records=())
        return {"records": records, "implicit_arguments": blocks}.get(section, none)

    def initializers(self, types: Types) -> Iterator[tree.Function]:
        for record in types.records:
            filled = [field for field in record.fields if field.value != rt.Source.SUPPLIED]
            fields = [lane.field for lane in lanes(self.spec, filled)]
            if function := launches.initializer(record.name, fields):
                yield function

    @property
    def annotation_rows(self) -> list[AnnotationRow]:
        rows = []
        for row in self.tables.annotations:
            spellings = [
                (key + suffix, lane)
                for key in row.value.keys
                for lane, suffix in enumerate(row.value.lanes or ("",))
            ]
            for position, (key, lane) in enumerate(spellings or [("", 0)]):
                rows.append(AnnotationRow(key, lane, row.value, "" if position else row.doc))
        return rows

    def need(self, *groups: str) -> str:
        """For a template. It prints nothing."""
        self.needs.update(groups)
        return ""

    def rules(self, find_image: str) -> dict[str, object]:
        """A whole target's context, in a language whose callers state each parameter's facts."""
        stated = Stated(self.spec, find_image)
        return {
            "stated": stated,
            "placement": Placement(stated),
            "filler": filler(stated),
            "blocks": Blocks(self.spec, tree.Origin.OWN),
            "rule_values": rule_values,
            "classes": CLASSES,
            "reasons": reasons,
            "argument_struct": ARGUMENT,
            "empty_argument": EMPTY_ARGUMENT,
            "plan_struct": PLAN,
        }

    def context(self, names: Naming, **more: object) -> dict[str, object]:
        return self.job.context(
            page=self,
            spec=self.spec,
            tables=self.tables,
            rt=rt,
            launches=launches,
            shared=tree.Origin.SHARED,
            pipe_rule=pipe_symbol(self.spec),
            names=names,
            type_name=partial(names.type, own=True),
            function=partial(names.function, own=True),
            enumerator=partial(names.enumerator, own=True),
            table=names.table,
            **more,
        )


def pages(tables: Tables, job: Job, stem: str, suffix: str, text: Callable[[Page], str]) -> Files:
    """The file of the whole target, or one for each of the job's sections."""
    paths: dict[str, str | None] = {
        f"{job.package}/sections/{stem.rstrip('_')}_{section}{suffix}": section
        for section in job.sections
    }
    paths = paths or {f"{job.package}/{stem}{suffix}": None}
    return {
        path: partial(lambda section: text(Page(tables, job, section)), section)
        for path, section in paths.items()
    }


def guarded(text: str, name: str) -> str:
    """For C and C++. Equal copies are read once; two that differ clash, as they should."""
    text = text.strip("\n")
    if not text:
        return ""
    guard = f"{name.upper()}_{sha256(text.encode()).hexdigest()[:8].upper()}"
    return f"#ifndef {guard}\n#define {guard}\n{text}\n#endif\n"
