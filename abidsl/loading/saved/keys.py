"""The keys of layout JSON that are spelled as the model's attributes, and hold plain values.

They are copied in both directions. A new one needs only its place here, and in schema.json.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from ...runtime import Access, Extension, Kind, Source
from ...runtime.model.shapes import Encoding
from ...runtime.model.stages import Stage

FORMAT = 1

Json = dict[str, Any]

KERNEL = ("name", "cpu", "size", "align", "buffer_align", "static_local_size", "assumed_version")
KERNEL_IF_KNOWN = ("first_local_offset", "stage")
KERNEL_FLAGS = {"typed": "is_typed", "indirect": "is_indirect", "assumed_cpu": "assumed_cpu"}
"""Each is written only when it is true, and stands with its attribute."""
ARGUMENT = ("name", "index", "kind", "size", "align")
ARGUMENT_IF_KNOWN = (
    *("rule", "slot_rule", "address_space", "image", "access", "pointee_align", "pointee_size"),
    *("api_size", "extension", "source", "is_declared", "count", "is_used", "image_format"),
    *("input_attachment", "unused_members", "is_flattened", "constant_id", "default"),
)
VARIABLE = ("name", "size", "align", "address_space")
SCALAR_IF_KNOWN = ("encoding", "bits", "is_const", "multiple_of", "reach", "stride")

_WORDS = {
    "kind": Kind,
    "access": Access,
    "extension": Extension,
    "source": Source,
    "encoding": Encoding,
    "stage": Stage,
    "unused_members": tuple,
}


def written(model: object, always: Iterable[str] = (), if_known: Iterable[str] = ()) -> Json:
    entry = {key: getattr(model, key) for key in always}
    for key in if_known:
        value = getattr(model, key)
        if value is not None:
            entry[key] = value
    return entry


def read(
    entry: Mapping[str, Any], always: Iterable[str] = (), if_known: Iterable[str] = ()
) -> Json:
    """As keywords for the model's class."""
    values: Json = {key: entry.get(key) for key in (*always, *if_known)}
    for key in values.keys() & _WORDS.keys():
        if values[key] is not None:
            values[key] = _WORDS[key](values[key])
    return values
