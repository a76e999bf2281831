"""A style file: how generated code is headed and named."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from .diagnostics import Code, Report
from .parse import parse_file
from .schema import check_against

SCHEMA_PATH = Path(__file__).with_name("style.schema.json")


@dataclass(frozen=True)
class Style:
    """What is left empty follows each language's custom."""

    banner: str = ""
    """Plain text, which may have several lines."""
    namespace: tuple[str, ...] = ()
    """From the outside in. A part may hold `{target}`."""
    names: Mapping[str, str] = field(default_factory=dict, hash=False)
    """Patterns for `str.format`, by role: type, member, constant or function."""
    path: Path | None = None
    """Absolute. A link stays one, since it can be redirected."""


def load_style(path: Path) -> Style:
    report = Report()
    root = parse_file(path, report)
    if "abidsl" in root.entries:
        report.add(root.at, Code.UNKNOWN_KEY, "a style has no `abidsl` key; is this a spec?")
    elif not root.broken and not isinstance(root.value, dict):
        message = "a style is a mapping with `banner`, `namespace` or `names`"
        report.add(root.at, Code.WRONG_TYPE, message)
    elif not root.broken:
        check_against(SCHEMA_PATH, root, report)
    report.raise_if_any()
    stated = root.plain()
    namespace = stated["namespace"].split("::") if "namespace" in stated else ()
    banner = stated.get("banner", "").rstrip()
    return Style(banner, tuple(namespace), stated.get("names", {}), Path(os.path.abspath(path)))
