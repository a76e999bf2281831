"""The reference pages: one per target, and one that compares them all."""

from collections.abc import Callable, Mapping

from ..spec.model import Spec

COMPARISON = "docs/README.md"


def target_files(spec: Spec, context: Mapping[str, object]) -> dict[str, Callable[[], str]]:
    return {}


def summary(spec: Spec) -> dict[str, str]:
    """The target's row of the comparison. The manifest keeps it for runs that select others."""
    return {"evidence": spec.evidence or ""}


def comparison_files(summaries: Mapping[str, Mapping[str, str]]) -> dict[str, Callable[[], str]]:
    return {}
