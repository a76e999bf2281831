"""From the bytes of layout JSON to a module: parse, check the schema, upgrade, and build."""

import json
from collections.abc import Callable
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from ...kernels.module import Module
from ...runtime import Error
from .kernels import kernel_from, variable_from
from .keys import FORMAT, Json
from .shapes import ShapeReader
from .upgrade import upgrade

SCHEMA = Path(__file__).with_name("schema.json")
_MOST_DIGITS = 60


def read_layout(data: bytes, name: str) -> Module:
    try:
        # As a float, 8.0 would pass for an integer.
        document = json.loads(data.decode("utf-8-sig"), parse_int=_integer, parse_float=Decimal)
        _check(document)
        upgrade(document)
        return _module(document)
    except json.JSONDecodeError as error:
        raise Error(f"{name}:{error.lineno}:{error.colno}: not JSON: {error.msg}") from None
    except RecursionError:
        raise Error(f"{name}: nested too deeply for layout JSON") from None
    except (Error, ValueError) as error:
        raise Error(f"{name}: {str(error).removeprefix('data.')}") from None


def _integer(text: str) -> int:
    if len(text) > _MOST_DIGITS:
        raise Error(f"a number has more digits than the limit of {_MOST_DIGITS}")
    return int(text)


def _check(document: Any) -> None:
    if not isinstance(document, dict) or "kernels" not in document:
        raise Error("this JSON has no 'kernels'; it is not what `abidsl layout --json` writes")
    version = document.get("format")
    if isinstance(version, int) and version != FORMAT:
        raise Error(f"layout format {version} is unknown; this abidsl reads format {FORMAT}")
    _validator()(document)


@cache
def _validator() -> Callable[[Json], object]:
    """It raises ValueError. jsonschema would take most of a minute for a library's layout."""
    import fastjsonschema  # No other input needs it.

    schema = json.loads(SCHEMA.read_bytes())
    validate: Callable[[Json], object] = fastjsonschema.compile(schema, use_default=False)
    return validate


def _module(document: Json) -> Module:
    shapes = ShapeReader(document.get("pointees", ()))
    kernels = {}
    for entry in document["kernels"]:
        if entry["name"] in kernels:
            raise Error(f"a second kernel is named '{entry['name']}'")
        kernels[entry["name"]] = kernel_from(entry, shapes)
    return Module(
        document["target"],
        kernels,
        {entry["name"]: entry["reason"] for entry in document["errors"]},
        tuple(document["warnings"]),
        {entry["name"]: tuple(entry["annotations"]) for entry in document.get("globals", ())},
        tuple(variable_from(entry, shapes) for entry in document.get("variables", ())),
        lists_variables="variables" in document,
        host=document.get("host"),
    )
