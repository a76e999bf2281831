"""Filling templates."""

import traceback
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import jinja2

from .. import locations
from ..runtime import Error
from ..spec import names
from ..spec.model import Spec
from . import cpp, python
from .tables import Tables

DEFAULT_PACKAGE = "gpuabi"


@cache
def environment(folder: Path = locations.TEMPLATES) -> jinja2.Environment:
    made = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder, encoding="utf-8-sig"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=folder != locations.TEMPLATES,
    )
    made.filters.update(python.FILTERS | cpp.FILTERS)
    made.filters.update(snake=names.snake, constant=names.upper, camel=names.camel)
    return made


def target_context(
    spec: Spec, package: str = DEFAULT_PACKAGE, banner: str = ""
) -> dict[str, object]:
    """What every template of a target can use."""
    return {
        "spec": spec,
        "tables": Tables(spec),
        "module": names.snake(spec.name),
        "package": package,
        "banner": banner,
    }


def render(template: str, context: Mapping[str, object]) -> str:
    """One of the shipped templates, by its path under templates/."""
    return environment().get_template(template).render(context)


def render_own(folder: Path, template: str, context: Mapping[str, object]) -> str:
    """A user's template. Whatever goes wrong in it is reported with its file and line."""
    try:
        return environment(folder).get_template(template).render(context)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [f"{f.filename}:{f.lineno}" for f in frames if f.filename.endswith(".j2")]
        place = places[-1] if places else folder / template
        cause = error.message if isinstance(error, jinja2.TemplateError) else error
        missing = "no template is named " if isinstance(error, jinja2.TemplateNotFound) else ""
        raise Error(f"{place}: {missing}{cause}") from None
