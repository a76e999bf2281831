"""The checks of meaning: what a schema cannot say about a resolved spec."""

from ..build import Built
from ..diagnostics import Report
from . import (
    doubts,
    fields,
    formulas,
    identifiers,
    records,
    references,
    routes,
    rules,
    sections,
    templates,
    versions,
)
from .findings import Findings


def check_meaning(built: Built, report: Report) -> None:
    found = Findings(built, report)
    topics = (sections, references, rules, fields, records, routes, templates, identifiers, doubts)
    for topic in (versions, *topics, formulas):
        topic.check(found)
