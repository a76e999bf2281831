"""The checks of meaning: what a schema cannot say about a resolved spec."""

from ..build import Built
from ..diagnostics import Report
from . import doubts, fields, identifiers, references, routes, rules, sections, templates
from .findings import Findings


def check_meaning(built: Built, report: Report) -> None:
    found = Findings(built, report)
    for topic in (sections, references, rules, fields, routes, templates, identifiers, doubts):
        topic.check(found)
