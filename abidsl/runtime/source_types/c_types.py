"""Types and parameters in C's spelling, as a caller, a demangler or OpenCL writes them."""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from ..model.errors import Error
from ..model.prototype import Declared
from ..model.shapes import Array, Encoding, Member, Scalar, Shape, Struct, Vector
from .hosts import OPENCL, Host

_SIGNED, _UNSIGNED = Encoding.SIGNED, Encoding.UNSIGNED
_INTEGERS = {"char": 1, "short": 2, "int": 4, "long": 8, "long long": 8, "__int128": 16}
_FLOAT8 = {
    Encoding.FLOAT8_E4M3FN: ("__nv_fp8_e4m3", "__hip_fp8_e4m3", "c10::Float8_e4m3fn"),
    Encoding.FLOAT8_E5M2: ("__nv_fp8_e5m2", "__hip_fp8_e5m2", "c10::Float8_e5m2"),
    Encoding.FLOAT8_E4M3FNUZ: ("__hip_fp8_e4m3_fnuz", "c10::Float8_e4m3fnuz"),
    Encoding.FLOAT8_E5M2FNUZ: ("__hip_fp8_e5m2_fnuz", "c10::Float8_e5m2fnuz"),
    Encoding.FLOAT8_E8M0FNU: ("__nv_fp8_e8m0", "c10::Float8_e8m0fnu"),
}
NUMBERS: dict[str, tuple[int, Encoding]] = {
    **{name: (size, _SIGNED) for name, size in _INTEGERS.items()},
    **{f"unsigned {name}": (size, _UNSIGNED) for name, size in _INTEGERS.items()},
    **{f"u{name}": (_INTEGERS[name], _UNSIGNED) for name in ("char", "short", "int", "long")},
    **{f"int{8 * size}_t": (size, _SIGNED) for size in (1, 2, 4, 8)},
    **{f"uint{8 * size}_t": (size, _UNSIGNED) for size in (1, 2, 4, 8)},
    **{f"char{8 * size}_t": (size, _UNSIGNED) for size in (1, 2, 4)},
    **dict.fromkeys(("bool", "_Bool"), (1, Encoding.BOOL)),
    **dict.fromkeys(("half", "_Float16", "__fp16", "__half"), (2, Encoding.HALF)),
    **dict.fromkeys(("c10::Half", "cutlass::half_t"), (2, Encoding.HALF)),
    **dict.fromkeys(("c10::BFloat16", "cutlass::bfloat16_t"), (2, Encoding.BFLOAT)),
    **{name: (1, encoding) for encoding, names in _FLOAT8.items() for name in names},
    **dict.fromkeys(
        ("__bf16", "bfloat16_t", "__nv_bfloat16", "__hip_bfloat16", "hip_bfloat16"),
        (2, Encoding.BFLOAT),
    ),
    "longlong": (8, _SIGNED),
    "ulonglong": (8, _UNSIGNED),
    "float": (4, Encoding.FLOAT),
    "double": (8, Encoding.DOUBLE),
    "__float128": (16, Encoding.FP128),
}
_LONGS = ("long", "unsigned long", "ulong")
_POINTER_SIZED = {
    **dict.fromkeys(("size_t", "uintptr_t"), _UNSIGNED),
    **dict.fromkeys(("ssize_t", "ptrdiff_t", "intptr_t"), _SIGNED),
}
_KEYWORDS = {"void", "bool", "signed", "unsigned", "float", "double", *_INTEGERS}
_TAGS = ("struct", "class", "union", "enum")

_QUALIFIER = re.compile(
    r"\b(?<!:)(?:const|volatile|(?:__)?restrict(?:__)?|__grid_constant__|AS\d+|CL[a-z]+"
    r"|(?:__)?(?:global|local|constant|generic|private|read_only|write_only|read_write))\b(?!:)"
)
_READ_ONLY = re.compile(r"\b(?<!:)(?:const|(?:__|CL)?constant)\b(?!:)")
_NOT_A_NAME = re.compile(r"const|volatile|(?:__)?restrict(?:__)?|_Complex")
_BRACKET = re.compile(r" <[<=]? |->|[][(){}<>]")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|//[^\n]*", re.DOTALL)
_LANES = r"([1-9]\d{0,2})"
_NAMED_VECTOR = re.compile(
    rf"(u?(?:char|short|int|long|longlong)|(?:__)?half|\w+bfloat16|float|double){_LANES}"
    r"(?:_16a|_32a)?"
)
_HIP_VECTOR = re.compile(r"HIP_vector_type<([\w ]+), ([1-4])[uU]?>")
_BUILT_IN_VECTOR = re.compile(rf"([\w ]+) vector\[{_LANES}\]")
_FLOAT8_VECTOR = re.compile(r"(__(?:nv|hip)_fp8)x([24])(_\w+)")
_COMPLEX = re.compile(
    r"(float|double) (?:complex|_Complex)"
    r"|(?:(?:\w+::std|thrust|c10)::)?(?:_\w+::|THRUST_\w+::)?complex<(float|double|__half|c10::Half)>"
)
_POINTER_TO_ARRAY = re.compile(r"([\w :]+?) ?\([*&][\w ]*\) ?((?:\[\d{1,9}\]){1,8})")
_INNER_NAME = re.compile(r"[*&][*& ]*+(?:const )?(\w+) ?\)")


def read_parameters(text: str, pointer_size: int, host: Host = OPENCL) -> list[Declared]:
    """From a list such as `const float *in, unsigned n`. A name can be left out."""
    text = " ".join(_COMMENT.sub(" ", text).lstrip("\ufeff").split())
    if re.fullmatch(r"\(#*\)", _outline(text)):
        text = text[1:-1].strip()
    return [_parameter(part, pointer_size, host) for part in split(text)]


def split(text: str) -> list[str]:
    """At the commas that no bracket holds."""
    if text in ("", "void"):
        return []
    commas = [-1, *(found.start() for found in re.finditer(",", _outline(text))), len(text)]
    parts = [text[start + 1 : end].strip() for start, end in pairwise(commas)]
    return parts if parts[-1] else parts[:-1]


def _outline(text: str) -> str:
    """The text with `#` for whatever the outermost brackets hold."""
    parts, awaited, done = [], list[str](), 0
    for found in _BRACKET.finditer(text):
        mark = found[0]
        # Inside other brackets, an angle can be an operator.
        if len(mark) > 1 or (mark in "<>" and awaited and awaited[-1] != ">"):
            continue
        if mark in _CLOSERS:
            if not awaited:
                parts.append(text[done : found.end()])
                done = found.end()
            awaited.append(_CLOSERS[mark])
        elif not awaited or awaited.pop() != mark:
            raise Error(f"the '{mark}' at character {found.end()} closes nothing")
        elif not awaited:
            parts.append("#" * (found.start() - done))
            done = found.start()
    if awaited:
        raise Error(f"a '{awaited[-1]}' is missing")
    return "".join(parts) + text[done:]


def _parameter(text: str, pointer_size: int, host: Host) -> Declared:
    outline = _outline(text).partition("=")[0].rstrip()
    text, name = text[: len(outline)], None
    if stray := re.search(r"[^\w *&:#()<>\[\]]", outline):
        raise Error(f"'{stray[0]}' cannot be part of a parameter, in {text[:80]!r}")
    if _is_indirect(text, outline):
        if inner := _INNER_NAME.match(text, outline.index("(") + 1):
            name, text = inner[1], text[: inner.start(1)] + text[inner.end(1) :]
        return Declared(name, read_type(text, pointer_size, host))
    head, bracket, _ = outline.partition("[")
    words = re.findall(r"\w+|\S", head)
    before = [word for word in words[:-1] if word not in _TAGS and not _QUALIFIER.fullmatch(word)]
    text = text[: len(head)].rstrip()
    is_name = before and before[-1] != ":" and words[-1].isidentifier()
    if is_name and words[-1] not in _KEYWORDS and not _NOT_A_NAME.fullmatch(words[-1]):
        name, text = words[-1], text.removesuffix(words[-1]).rstrip()
    if not text:
        raise Error("a parameter has no type")
    return Declared(name, read_type(f"{text} *" if bracket else text, pointer_size, host))


def _is_indirect(text: str, outline: str) -> bool:
    """Whether it points to a function or an array, as in `void (*)(int)`."""
    return any(text[found.end()] in "*&" for found in re.finditer(r"\(", outline))


@lru_cache(maxsize=4096)
def read_type(text: str, pointer_size: int, host: Host = OPENCL) -> Shape:
    """A name that C does not define gives UNKNOWN, or BYTES if it is surely a struct's.

    Those have size 0, as does an integer whose width `host` leaves open.
    """
    if found := _POINTER_TO_ARRAY.fullmatch(text):
        return _pointer_to_array(text, found[1], found[2], pointer_size, host)
    bare = unqualified(text)
    if not _is_pointer(bare):
        return _value(text, bare, pointer_size, host)
    outline = _outline(text)
    end = max(outline.rfind("*"), outline.rfind("&"))
    target = text[:end].removesuffix("&")
    inner = unqualified(target)
    pointee: Shape | None = None
    if _is_pointer(inner):
        pointee = Scalar(inner, pointer_size, Encoding.ADDRESS)
    elif inner != "void":
        pointee = _value(inner, inner, pointer_size, host)
        if isinstance(pointee, Scalar) and pointee.encoding is Encoding.UNKNOWN:
            pointee = replace(pointee, encoding=Encoding.BYTES)
    return Scalar(text, pointer_size, Encoding.ADDRESS, pointee=pointee, is_const=_is_const(target))


def _pointer_to_array(name: str, element: str, extents: str, size: int, host: Host) -> Scalar:
    pointee = read_type(element, size, host)
    for count in map(int, reversed(re.findall(r"\d+", extents))):
        pointee = Array(element + extents, count * pointee.size, pointee, count, pointee.size)
    known = pointee if pointee.size else None
    return Scalar(name, size, Encoding.ADDRESS, pointee=known, is_const=_is_const(element))


def _is_const(text: str) -> bool:
    """Of the type itself: `float *const` is, and `const float *` is not."""
    return _READ_ONLY.search(_outline(text).rpartition("*")[2]) is not None


def _is_pointer(bare: str) -> bool:
    return bare.endswith(("*", "&")) and not bare.endswith("::*")


def unqualified(text: str) -> str:
    cuts = [edge for found in _QUALIFIER.finditer(_outline(text)) for edge in found.span()]
    edges = [0, *cuts, len(text)]
    kept = (text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return " ".join("".join(kept).split())


def _value(name: str, bare: str, pointer_size: int, host: Host) -> Shape:
    bare = bare.removeprefix("std::")
    if _is_indirect(bare, _outline(bare)) or bare == "nullptr_t":
        return Scalar(name, pointer_size, Encoding.ADDRESS)
    if bare in _POINTER_SIZED:
        return Scalar(name, pointer_size, _POINTER_SIZED[bare])
    if scalar := number(bare, host):
        return replace(scalar, name=name)
    if vector := _vector(name, bare, host):
        return vector
    if (found := _COMPLEX.fullmatch(bare)) and (part := number(found[1] or found[2])):
        return complex_of(name, part)
    is_struct = bare.endswith((">", ")")) or bare.partition(" ")[0] in _TAGS[:3]
    if is_struct and not bare.startswith("decltype"):
        return Scalar(name, 0, Encoding.BYTES)
    return Scalar(name, 0, Encoding.UNKNOWN)


def _vector(name: str, bare: str, host: Host) -> Vector | None:
    if found := _FLOAT8_VECTOR.fullmatch(bare):
        bare = f"{found[1]}{found[3]} vector[{found[2]}]"
    if found := _NAMED_VECTOR.fullmatch(bare):
        host = host._replace(char=_SIGNED)  # `char4` holds signed chars on any host.
    found = found or _BUILT_IN_VECTOR.fullmatch(bare) or _HIP_VECTOR.fullmatch(bare)
    lane = number(found[1], host) if found else None
    if not found or not lane or not lane.size:
        return None
    return Vector(name, lane.size * int(found[2]), lane, int(found[2]))


def number(name: str, host: Host = OPENCL) -> Scalar | None:
    """The words of an integer's name can come in any order."""
    words, key = name.split(), name
    if words == ["char"]:
        return Scalar(name, 1, host.char)
    if words == ["wchar_t"]:
        return Scalar(name, host.wchar_size, host.wchar)
    if words and _KEYWORDS.issuperset(words):
        sign = [word for word in words if word == "unsigned"]
        rest = [word for word in words if word not in ("signed", "unsigned")]
        if rest.count("int") == 1 and {"short", "long"} & {*rest}:
            rest.remove("int")
        key = " ".join([*sign, *(rest or ["int"])])
    if key not in NUMBERS:
        return None
    size, encoding = NUMBERS[key]
    return Scalar(name, host.long_size if key in _LONGS else size, encoding)


def complex_of(name: str, part: Scalar) -> Struct:
    return Struct(name, 2 * part.size, (Member("real", 0, part), Member("imag", part.size, part)))
