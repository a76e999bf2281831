"""A caller's declaration against the types that a kernel already has. It may only add to them."""

from bisect import bisect_right
from dataclasses import replace
from typing import TypeVar

from ..model.arguments import Argument, Kind, changed
from ..model.errors import Error
from ..model.layout import Layout
from ..model.prototype import Declared, Prototype
from ..model.shapes import Encoding, Scalar, Shape, Vector
from ..packing.leaves import INTEGERS, Leaf, by_offset
from .c_types import unqualified
from .pointees import is_unexplained
from .slots import HANDLES, is_open, subject

_Kernel = TypeVar("_Kernel", bound=Layout)


def reconciled(declaration: Prototype, kernel: Layout) -> Prototype:
    """Each parameter with the best of both. Raises if the two contradict each other."""
    if len(declaration.parameters) != len(kernel.explicit):
        return declaration  # Matching it with the slots reports that.
    positions = {argument.name: argument.index for argument in kernel.explicit}
    parameters = []
    for (name, shape), argument in zip(declaration.parameters, kernel.explicit, strict=True):
        if name and positions.get(name, argument.index) != argument.index:
            raise Error(
                f"'{name}' is parameter {argument.index}, but the file has it as {positions[name]}"
            )
        try:
            parameters.append(Declared(name, _better(shape, argument)))
        except Error as error:
            raise Error(f"argument '{name or argument.name}': {error}") from None
    return declaration._replace(parameters=parameters)


def unstated(kernel: _Kernel) -> _Kernel:
    """Without what follows from a type that only has a name, which could be a pointer's too."""
    arguments = []
    for argument in kernel.arguments:
        if argument.index is not None and is_unexplained(argument.shape):
            is_inferred = argument.kind is Kind.VALUE and argument.type is None
            kind = Kind.UNKNOWN if is_inferred else argument.kind
            argument = changed(argument, shape=None, kind=kind)
        arguments.append(argument)
    return replace(kernel, arguments=tuple(arguments))


def _better(declared: Shape, argument: Argument) -> Shape:
    stated = argument.shape
    if stated is None or argument.kind in HANDLES:
        return declared
    if isinstance(declared, Scalar) and _is_spelled_alike(declared, stated):
        return stated  # The file knows what `long` is on its host, and that `Gain` may be a struct.
    if is_unexplained(stated):
        return declared
    if isinstance(stated, Scalar) and not stated.enumerators and is_open(declared):
        raise Error(f"it is '{declared.name}', but the file says '{stated.name}'")
    if is_open(declared):
        return stated
    _compare(by_offset(declared), by_offset(stated))
    if not isinstance(declared, Scalar) or not isinstance(stated, Scalar):
        return declared
    if stated.encoding is Encoding.ADDRESS:
        return _pointer(declared, stated)
    return declared if stated.encoding is Encoding.SIGNLESS and not stated.enumerators else stated


def _is_spelled_alike(declared: Shape, stated: Shape) -> bool:
    if isinstance(declared, Scalar) and declared.encoding is Encoding.ADDRESS:
        return False
    return unqualified(declared.name) == stated.name.removeprefix("const ")


def _pointer(declared: Scalar, stated: Scalar) -> Scalar:
    ours, theirs = _element(declared), _element(stated)
    if ours and theirs is None:
        is_named = isinstance(stated.pointee, Scalar) and stated.pointee.link
        return stated if is_named else replace(stated, pointee=declared.pointee)
    if not ours or not theirs or (theirs.size and _is_spelled_alike(ours, theirs)):
        return stated
    if theirs.size not in (0, ours.size) or not _is_alike(ours, theirs):
        raise Error(f"it is '{declared.name}', but the file says '{stated.name}'")
    return stated if theirs.size else replace(stated, pointee=declared.pointee)


def _element(pointer: Scalar) -> Scalar | None:
    """The numbers that it points to, if that is known."""
    pointee = pointer.pointee.element if isinstance(pointer.pointee, Vector) else pointer.pointee
    return pointee if isinstance(pointee, Scalar) and not is_unexplained(pointee) else None


def _compare(declared: list[Leaf], stated: list[Leaf]) -> None:
    """Unions, bit fields and raw bytes, on either side, may stand for anything."""
    starts = {leaf.path: leaf.start for leaf in stated if "." in leaf.path}
    for leaf in declared:
        if leaf.is_plain and starts.get(leaf.path, leaf.start) != leaf.start:
            raise Error(
                f"{subject(leaf)} is at byte {leaf.start // 8},"
                f" but the file has it at byte {starts[leaf.path] // 8}"
            )
    declared_starts = [leaf.start for leaf in declared]
    for theirs in (leaf for leaf in stated if leaf.is_plain):
        before = bisect_right(declared_starts, theirs.start)
        ours = declared[before - 1] if before else None
        if ours and not ours.is_plain:
            continue
        if ours is None or ours.end <= theirs.start:
            raise Error(f"it has nothing at byte {theirs.start // 8}, where {subject(theirs)} is")
        is_placed = (ours.start, ours.end) == (theirs.start, theirs.end)
        if not is_placed or not _is_alike(ours.scalar, theirs.scalar):
            raise Error(
                f"{subject(ours)} is '{ours.scalar.name}', but the file says '{theirs.scalar.name}'"
            )


def _is_alike(declared: Scalar, stated: Scalar) -> bool:
    ours, theirs = declared.encoding, stated.encoding
    if theirs is Encoding.SIGNLESS:
        return ours in (*INTEGERS, Encoding.BOOL, Encoding.ADDRESS)
    # NumPy has no pointers, and the compiler chooses an enum's sign.
    if theirs is Encoding.ADDRESS or stated.enumerators:
        return ours in (*INTEGERS, theirs)
    return ours is theirs or (ours is Encoding.SIGNLESS and theirs in INTEGERS)
