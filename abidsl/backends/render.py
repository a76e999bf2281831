"""Filling templates."""

import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import jinja2

from .. import locations
from ..runtime import Error
from ..spec import names

Filters = Mapping[str, Callable[..., Any]]

_CASES: Filters = {"snake": names.snake, "constant": names.upper, "camel": names.camel}


class Templates:
    """The templates in a folder, with the filters of the languages that they write."""

    def __init__(self, filters: Filters, folder: Path = locations.TEMPLATES) -> None:
        self._folder = folder
        self._environment = jinja2.Environment(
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

    def render_own(self, template: str, context: Mapping[str, object]) -> str:
        """A user's template. Whatever goes wrong in it is reported with its file and line."""
        try:
            return self.render(template, context)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            places = [f"{f.filename}:{f.lineno}" for f in frames if f.filename.endswith(".j2")]
            place = places[-1] if places else self._folder / template
            cause = error.message if isinstance(error, jinja2.TemplateError) else error
            missing = "no template is named " if isinstance(error, jinja2.TemplateNotFound) else ""
            raise Error(f"{place}: {missing}{cause}") from None
