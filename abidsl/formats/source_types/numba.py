"""The parameters of a kernel that Numba compiled, from its mangled name.

Numba gives each scalar inside an array, a tuple or a complex number a slot of its own, as
`_prepare_args` in its dispatcher.py shows.
"""

import re

from ...kernels.names import demangle
from ...runtime import Error
from ...runtime.model.data_layout import round_up
from ...runtime.model.layout import Layout
from ...runtime.model.prototype import Declared, Origin, Prototype
from ...runtime.model.shapes import Array, Encoding, Member, Scalar, Shape, Struct
from ...runtime.packing.leaves import leaves
from ...runtime.source_types.c_types import complex_of, number, split

SOURCE = "its Numba signature"

_NAME = re.compile(r"[\w:]+\[abi:v\d+\]\[abi:c\w+\]\((.*)\)")
"""Numba tags each function with a serial number, and with its compiler's flags."""
_TEMPLATE = re.compile(r"(Array|Tuple|UniTuple|Record)<(.*)>")
_TIME = re.compile(r"(datetime64|timedelta64)_5b(\w*)_5d")
"""With the escapes for the brackets around its unit."""
_COMPLEX_PARTS = {"complex64": "float", "complex128": "double"}
_COUNT = Scalar("int64", 8, Encoding.SIGNED)
_UNUSED = Scalar("void *", 8, Encoding.ADDRESS)
_MOST_SCALARS = 1 << 15
"""Each takes at least a byte of a buffer that holds fewer."""
_MOST_DEPTH = 64


def prototype(kernel: Layout) -> Prototype | None:
    if "B" not in kernel.name:  # That starts an ABI tag, and is quicker to find than to demangle.
        return None
    found = _NAME.fullmatch(demangle(kernel.name))
    if not found:
        return None
    shapes = [_shape(spelling, 0) for spelling in split(found[1])]
    origins = []
    for index, shape in enumerate(shapes):
        if isinstance(shape, Scalar):
            origins.append(Origin(index))
        else:
            origins += [Origin(index, leaf.start // 8) for leaf in leaves(shape)]
    parameters = [Declared(f"arg{index}", shape) for index, shape in enumerate(shapes)]
    return Prototype(SOURCE, parameters, is_altered=True, origins=origins)


def _shape(spelling: str, depth: int) -> Shape:
    """A type that is not known here, such as an enum, takes one slot and no bare number."""
    if spelling in _COMPLEX_PARTS:
        return complex_of(spelling, _scalar(_COMPLEX_PARTS[spelling]))
    found = _TEMPLATE.fullmatch(spelling)
    if not found:
        return _scalar(spelling)
    if depth > _MOST_DEPTH:
        raise Error(f"{SOURCE} is nested more than {_MOST_DEPTH} deep")
    match found[1], split(found[2]):
        case "Array", [element, rank, _, mutability, _] if rank.isdigit() and len(rank) < 3:
            return _array(spelling, _shape(element, depth + 1), int(rank), mutability == "readonly")
        case "UniTuple", [element, count] if count.isdigit():
            inner = _shape(element, depth + 1)
            return _tuple(spelling, [inner] * min(int(count[:6]), _MOST_SCALARS + 1))
        case "Tuple", elements:
            return _tuple(spelling, [_shape(element, depth + 1) for element in elements])
        case "Record", _:
            return Scalar(spelling, 8, Encoding.ADDRESS)  # A record is passed by its address.
    return _scalar(spelling)


def _scalar(spelling: str) -> Scalar:
    if spelling == "bfloat16":
        return Scalar(spelling, 2, Encoding.BFLOAT)
    if time := _TIME.fullmatch(spelling):
        return Scalar(f"{time[1]}[{time[2]}]", 8, Encoding.BYTES)
    if spelling.endswith("_2a"):  # The escape for `*`.
        return Scalar(f"{spelling.removesuffix('_2a')} *", 8, Encoding.ADDRESS)
    return number(spelling) or Scalar(spelling, 0, Encoding.BYTES)


def _array(name: str, element: Shape, rank: int, is_const: bool) -> Struct:
    pointee = None if element.name.startswith("Record<") else element
    data = Scalar(name, 8, Encoding.ADDRESS, pointee=pointee, is_const=is_const)
    counts = Array(f"int64[{rank}]", 8 * rank, _COUNT, rank, 8)
    members = (
        Member("meminfo", 0, _UNUSED),
        Member("parent", 8, _UNUSED),
        Member("nitems", 16, _COUNT),
        Member("itemsize", 24, _COUNT),
        Member("data", 32, data),
        Member("shape", 40, counts),
        Member("strides", 40 + counts.size, counts),
    )
    return Struct(name, 40 + 2 * counts.size, members)


def _tuple(name: str, elements: list[Shape]) -> Struct:
    """No memory holds it, so its members only have to lie apart."""
    members, end = [], 0
    for element in elements:
        if isinstance(element, Scalar) and not element.size:
            raise Error(f"{SOURCE} has '{element.name[:80]}' in a tuple, and its size is not known")
        members.append(Member(None, round_up(end, min(element.size, 8) or 1), element))
        end = members[-1].offset + element.size
        if end > _MOST_SCALARS or len(members) > _MOST_SCALARS:
            raise Error(f"{SOURCE} has a tuple that no kernel could take")
    # A struct that has a name, and only structs for members, would take their members by name.
    is_of_structs = all(isinstance(element, Struct) for element in elements)
    return Struct("" if is_of_structs else name, end, tuple(members))
