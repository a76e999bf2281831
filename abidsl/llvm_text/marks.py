"""A module's annotations, from metadata and from attributes."""

from collections.abc import Iterator
from typing import TypeVar, overload

from ..runtime import Annotations, Attribute, Mark, Target
from .globals import PrintedFunction, read_attributes
from .metadata import Global, Node
from .module import PrintedModule
from .tokens import Cursor, outermost, unquote

_Kind = TypeVar("_Kind", bound=Annotations)


@overload
def annotations(module: PrintedModule, target: Target) -> Annotations: ...
@overload
def annotations(module: PrintedModule, target: Target, kind: type[_Kind]) -> _Kind: ...
def annotations(
    module: PrintedModule, target: Target, kind: type[Annotations] = Annotations
) -> Annotations:
    return kind(target.annotation_keys, _marks(module, target), _attributes(module, target))


def annotated_variables(module: PrintedModule, target: Target) -> dict[str, tuple[str, ...]]:
    """The names of each annotated variable's annotations."""
    found = Annotations(target.annotation_keys, _marks(module, target))
    names = {v.name: tuple(found.of(v.name)) for v in module.variables.values()}
    return {variable: marks for variable, marks in names.items() if marks}


def _marks(module: PrintedModule, target: Target) -> list[Mark]:
    marks = []
    for node in module.metadata.named(target.annotation_metadata):
        if not node or not isinstance(node[0], Global):
            continue
        subject, is_function = unquote(node[0].symbol), node[0].symbol in module.functions
        for key, value in zip(node[1::2], node[2::2], strict=False):
            if isinstance(key, str) and isinstance(value, int):
                marks.append(Mark(subject, is_function, key, value))
            elif isinstance(key, str) and isinstance(value, Node):
                numbers = tuple(n for n in module.metadata.operands(value) if isinstance(n, int))
                marks.append(Mark(subject, is_function, key, numbers))
    return marks


def _attributes(module: PrintedModule, target: Target) -> list[Attribute]:
    names = {key.attribute for key in target.annotation_keys if key.attribute}
    conventions = {k.calling_convention for k in target.annotation_keys if k.calling_convention}
    found = []
    for function in module.functions.values() if names or conventions else ():
        found += [Attribute(function.name, None, w) for w in function.keywords if w in conventions]
        found += [
            Attribute(function.name, None, name, value)
            for name, value in function.attributes.items()
            if name in names
        ]
        if any(name in function.rest for name in names):
            found += _parameter_attributes(function, names)
    return found


def _parameter_attributes(function: PrintedFunction, names: set[str]) -> Iterator[Attribute]:
    for index, tokens in enumerate(function.parameters):
        for position in outermost(tokens):
            token = tokens[position]
            if token[0] != "%" and (name := unquote(token)) in names:
                if token == "align":  # The only value that follows a mere space.
                    value = Cursor(tokens, position + 1).peek()
                else:
                    value = read_attributes(Cursor(tokens, position))[name]
                yield Attribute(function.name, index, name, value)
