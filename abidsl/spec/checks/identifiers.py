"""Names stay distinct in every form that they take in code."""

from collections.abc import Callable, Iterable, Sequence

from ..build import Built
from ..diagnostics import Code, Report
from ..model import Entry, Field, Record
from ..names import camel, snake, upper
from .findings import Findings, repeats

_Named = tuple[str, Entry]
"""A name, and the entry that brings it."""


def check_spec_names(specs: Sequence[Built], report: Report) -> None:
    named = (built for built in specs if not built.root.entries["name"].broken)
    # Each name is also a file's, and some file systems ignore case.
    for code_name, first, second in repeats((snake(b.spec.name).lower(), b.spec) for b in named):
        if first.name == second.name:
            message = f"a spec named '{first.name}' is already in {first.at.path}"
            report.add(second.at, Code.DUPLICATE_NAME, message)
        else:
            message = f"this and '{first.name}' in {first.at.path} are both {code_name} in code"
            report.add(second.at, Code.NAME_COLLISION, message)


def check(found: Findings) -> None:
    spec = found.spec
    _scope(found, _own(spec.address_spaces), [camel, upper])
    companions = [
        (f"{companion.name}_{lane}" if lane else companion.name, companion)
        for companion in spec.companions
        for lane in companion.lanes or ("",)
    ]
    implicit = _lanes([*spec.placement.header.fields, *spec.implicit_arguments.fields])
    _scope(
        found,
        implicit + companions + _lanes((*spec.leading_arguments, *spec.trailing_arguments)),
        [camel, upper],
    )
    _scope(found, _own(spec.records), [camel, upper])
    for record in spec.records:
        _record(found, record)
    annotations = spec.annotations.keys
    flags = ("flag", "index_list")
    queries = [(f"is_{a.name}" if a.encoding in flags else a.name, a) for a in annotations]
    if _scope(found, _own(annotations), [camel]):
        _scope(found, queries, [snake])


def _own(entries: Iterable[Entry]) -> list[_Named]:
    return [(entry.name, entry) for entry in entries]


def _lanes(fields: Iterable[Field]) -> list[_Named]:
    return [(name, field) for field in fields for name in field.lane_names]


def _record(found: Findings, record: Record) -> None:
    members = _lanes(record.fields)
    for name, field in members:
        if name == "launch":
            message = "'launch' is a parameter of every record's `pack`; choose another name"
            found.add(Code.RESERVED_NAME, message, found.name(field))
    if _scope(found, members, [snake]):
        _scope(found, members, [camel])
    _scope(found, _own(record.routes), [camel])
    for field in record.fields:
        _scope(found, _own(field.bits), [camel])


def _scope(found: Findings, names: Sequence[_Named], forms: Sequence[Callable[[str], str]]) -> bool:
    """Whether the names are distinct in each of the forms that they take in one scope."""
    fine = True
    for form in forms:
        for derived, (one, first), (other, second) in repeats((form(n), (n, e)) for n, e in names):
            message = f"'{one}' and '{other}' are both {derived} in code"
            if one == other:
                message = f"'{first.name}' and '{second.name}' both give the name '{one}'"
            found.add(Code.NAME_COLLISION, message, found.name(second), found.name(first))
            fine = False
    return fine
