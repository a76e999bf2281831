"""The source's types in layout JSON, from which a kernel gets the same types as from its file."""

from ..formats.source_types.finder import Finder, Settled
from ..runtime.model.prototype import Declared, Origin, Prototype
from .saved_nodes import Node
from .saved_shapes import Pointees, read_shape


def read_prototype(node: Node, pointees: Pointees) -> Finder | Settled:
    if node.value is None:
        return Finder()
    if node["error"].value is not None:
        return Settled(node["error"].of(str))
    parameters = []
    for item in node["parameters"].items():
        shape = read_shape(item["shape"], pointees)
        if shape is None:
            raise item["shape"].fault("missing")
        parameters.append(Declared(item["name"].maybe(str), shape))
    origins = [
        Origin(item["parameter"].number(0, len(parameters) - 1), item["offset"].maybe_number())
        for item in node["origins"].items()
    ]
    return Settled(
        Prototype(
            node["from"].of(str),
            parameters,
            is_laid_out=bool(node["is_laid_out"].maybe(bool)),
            is_altered=bool(node["is_altered"].maybe(bool)),
            origins=None if node["origins"].value is None else origins,
            warnings=tuple(item.of(str) for item in node["warnings"].items()),
        )
    )
