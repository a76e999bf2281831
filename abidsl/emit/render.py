"""Filling templates."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import jinja2

from ..spec import names
from ..system import locations

Filters = Mapping[str, Callable[..., Any]]

_CASES: Filters = {"snake": names.snake, "constant": names.upper, "camel": names.camel}


class Templates:
    """The templates in a folder, with the filters of the languages that they write."""

    def __init__(
        self,
        filters: Filters,
        folder: Path = locations.TEMPLATES,
        environment: type[jinja2.Environment] = jinja2.Environment,
    ) -> None:
        self._environment = environment(
            loader=jinja2.FileSystemLoader(folder, encoding="utf-8-sig"),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            optimized=False,  # Each template runs too few times to repay it.
            auto_reload=False,
        )
        self._environment.filters.update({**_CASES, **filters})

    def render(self, template: str, context: Mapping[str, object]) -> str:
        return self._environment.get_template(template).render(context)
