"""The source's types in layout JSON. loading/saved_prototypes.py reads them back."""

from ..formats.source_types.finder import beyond_name
from ..runtime import Kernel
from .shapes import Json, ShapeWriter


def prototype_entry(kernel: Kernel, shapes: ShapeWriter) -> Json:
    """The key to add to a kernel, if its arguments and its name do not tell all."""
    found = beyond_name(kernel)
    if found is None:
        return {}
    if isinstance(found, str):
        return {"prototype": {"error": found}}
    entry: Json = {
        "from": found.source,
        "parameters": [
            {"name": name, "shape": shapes.entry(shape)} for name, shape in found.parameters
        ],
        "is_laid_out": found.is_laid_out,
        "is_altered": found.is_altered,
        "warnings": list(found.warnings),
    }
    if found.origins is not None:
        entry["origins"] = [origin._asdict() for origin in found.origins]
    return {"prototype": entry}
