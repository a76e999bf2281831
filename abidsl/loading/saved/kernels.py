"""The kernels and variables of layout JSON that fits its schema."""

from decimal import Decimal
from functools import lru_cache, partial

from ...formats.registry import naming
from ...formats.source_types.finder import Finder, Settled
from ...kernels.variable import Variable
from ...llvm_text.types import parse_type
from ...runtime import (
    Argument,
    Binding,
    DataLayout,
    Error,
    GroupLimits,
    InBuffer,
    Kernel,
    Kind,
    Piece,
    Source,
)
from ...runtime.model import formulas
from ...runtime.model.arguments import TensorMap
from ...runtime.model.dispatch import Dispatch
from ...runtime.model.layout import Build
from ...runtime.model.locations import Location
from ...runtime.model.prototype import Declared, Origin, Prototype
from ...runtime.model.shapes import Shape
from ...runtime.model.types import Type
from ...runtime.source_types.slots import fitted
from ..block_tails import with_tails
from . import keys
from .keys import Json
from .shapes import ShapeReader

_data_layout = lru_cache(maxsize=16)(DataLayout)


def kernel_from(entry: Json, shapes: ShapeReader) -> Kernel:
    with naming(f"kernel '{entry['name']}'"):
        kernel = Kernel(
            arguments=tuple(_argument(item, shapes) for item in entry["arguments"]),
            header=tuple(_argument(item, shapes) for item in entry["header"]),
            data_layout=_data_layout(entry["data_layout"]),
            launch_bounds={name: tuple(n) for name, n in entry.get("launch_bounds", {}).items()},
            unknown_bounds=frozenset(entry.get("unknown_bounds", ())),
            group=_group(entry["group"]),
            dispatch=Dispatch(**entry.get("dispatch", {})),
            build=Build(**entry["build"]) if "build" in entry else None,
            specialized=_specialized(entry),
            find_prototype=_prototype(entry.get("prototype"), shapes),
            **{field: entry.get(key, False) for key, field in keys.KERNEL_FLAGS.items()},
            **keys.read(entry, keys.KERNEL, keys.KERNEL_IF_KNOWN),
        )
        _check(kernel)
    return with_tails(kernel) if kernel.stage else kernel


def variable_from(entry: Json, shapes: ShapeReader) -> Variable:
    with naming(f"variable '{entry['name']}'"):
        shape = shapes.shape(entry["shape"]) if "shape" in entry else None
        return Variable(
            data_layout=_data_layout(entry["data_layout"]),
            type=_type(entry.get("type")),
            shape_finders=(partial(_settled, shape),),
            **keys.read(entry, keys.VARIABLE),
        )


def _settled(shape: Shape | None) -> Shape | None:
    return shape


@lru_cache(maxsize=1024)
def _type(text: str | None) -> Type | None:
    return None if text is None else parse_type(text)


def _group(entry: Json) -> GroupLimits:
    lanes: Json = {key: tuple(entry.get(key) or ()) or None for key in ("required", "cluster")}
    return GroupLimits(**entry | lanes)


def _specialized(entry: Json) -> tuple[tuple[int, bytes], ...] | None:
    if "specialization" not in entry:
        return None
    return tuple((c["constant_id"], bytes.fromhex(c["bytes"])) for c in entry["specialization"])


def _argument(entry: Json, shapes: ShapeReader) -> Argument:
    values = keys.read(entry, keys.ARGUMENT, keys.ARGUMENT_IF_KNOWN)
    with naming(f"argument '{entry['name']}'"):
        if (values["kind"] is Kind.IMPLICIT) != (values["index"] is None):
            raise Error("an implicit argument has no index, and any other has one")
        if (values["source"] is Source.COMPUTED) != ("formula" in entry):
            raise Error("a computed argument has a formula, and no other has one")
        if values["kind"] is Kind.IMPLICIT and values["source"] is None:
            values["source"] = Source.SUPPLIED
        if isinstance(values["default"], Decimal):
            values["default"] = float(values["default"])
        return Argument(
            location=_location(entry),
            type=_type(entry.get("type")),
            shape=shapes.shape(entry["shape"]) if "shape" in entry else None,
            lane=entry.get("lane", 0),
            constant=entry.get("constant", 0),
            formula=_formula(entry["formula"]) if "formula" in entry else None,
            tensor_map=_tensor_map(entry["tensor_map"]) if "tensor_map" in entry else None,
            **values,
        )


def _tensor_map(entry: Json) -> TensorMap:
    return TensorMap(entry["data_type"], tuple(entry["box"]), entry["swizzle"])


def _formula(plain: object) -> formulas.Formula:
    try:
        term = formulas.from_plain(plain)
    except (KeyError, StopIteration, RuntimeError):
        raise Error("its formula has an operation that is not whole") from None
    return (
        term
        if isinstance(term, formulas.Formula)
        else formulas.Formula(formulas.Operator.SUM, (term,))
    )


def _location(entry: Json) -> Location:
    if entry.get("bound"):
        return Binding(entry.get("set"), entry.get("binding"))
    pieces = tuple(Piece(**piece) for piece in entry.get("pieces", ()))
    if pieces or entry["offset"] is not None:
        return InBuffer(entry["offset"], pieces)
    return None


def _prototype(entry: Json | None, shapes: ShapeReader) -> Finder | Settled:
    if entry is None:
        return Finder()
    if "error" in entry:
        return Settled(entry["error"])
    parameters = [Declared(p["name"], shapes.shape(p["shape"])) for p in entry["parameters"]]
    origins = [Origin(**origin) for origin in entry["origins"]] if "origins" in entry else None
    if any(origin.parameter >= len(parameters) for origin in origins or ()):
        raise Error("one of its origins names a parameter that it does not have")
    return Settled(
        Prototype(
            entry["from"],
            parameters,
            is_laid_out=entry.get("is_laid_out", False),
            is_altered=entry.get("is_altered", False),
            origins=origins,
            warnings=tuple(entry.get("warnings", ())),
        )
    )


def _check(kernel: Kernel) -> None:
    """What a schema cannot say."""
    for position, argument in enumerate(kernel.explicit):
        if argument.index != position:
            raise Error(f"'{argument.name}' has index {argument.index}, not {position}")
    if not kernel.stage:
        for argument in kernel.explicit:
            _check_slot(kernel, argument)
    elif sum(1 for a in kernel.arguments if a.offset is not None and a.shape) > 1:
        raise Error("a shader has at most one block of push constants")


def _check_slot(kernel: Kernel, argument: Argument) -> None:
    ends = [piece.offset + piece.size for piece in argument.pieces]
    end = max(ends, default=(argument.offset or 0) + (argument.size or 0))
    if kernel.size is not None and argument.offset is not None and end > kernel.size:
        raise Error(f"'{argument.name}' ends at {end}, past the size of {kernel.size}")
    if argument.shape and (argument.offset is not None or argument.pieces):
        with naming(f"the shape of '{argument.name}' does not fit"):
            fitted(argument.shape, argument, kernel.data_layout, is_laid_out=False)
