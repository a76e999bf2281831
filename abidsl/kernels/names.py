"""Kernels' names: mangled, demangled, shortened, and as patterns."""

import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

from pycxxfilt import itanium_demangle

from ..runtime.model.errors import Error, did_you_mean

MAX_MANGLED = 16_384
"""The demangler recurses, on the C stack."""
MAX_DEMANGLED = 131_072

_REFERENCE = re.compile(r"(?<=S)[0-9A-Z]{1,3}(?=_)")
_REFERENCES_AT_ONCE = 15
_PUNCTUATION = re.compile(r"->|::|[<>() ]")
_OPTIONAL_SPACE = re.compile(r"(?<!\w) | (?!\w)")
_LAST_WORD = re.compile(r"(?: |\w++(?:::| ))*+(\w++)(?:[<(]|\Z)")
_WILDCARD = re.compile(r"[*?[]")
_LISTED = 10


class NoSuchKernel(Error, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would quote it.


@lru_cache(maxsize=1024)
def demangle(name: str) -> str:
    """As C++ spells it. A name that is not mangled, or is past a limit, comes back as it is."""
    if not name.startswith("_Z") or len(name) > MAX_MANGLED:
        return name
    # Each reference to an earlier part can double the result. So they are let in a few at a
    # time, while the later ones refer to one of the first parts.
    steps = list(_REFERENCE.finditer(name))[_REFERENCES_AT_ONCE::_REFERENCES_AT_ONCE]
    tame = _REFERENCE.sub(lambda found: "0" * len(found[0]), name) if steps else name
    for at in (*(step.start() for step in steps), len(name)):
        try:
            text = itanium_demangle(name[:at] + tame[at:])
        except ValueError:
            return name
        if not text or len(text) > MAX_DEMANGLED:
            return name
    return text or name


def qualified_name(name: str) -> str:
    """Without its return type and parameters, such as `blas::fill<float>`."""
    spellings = (text for text in _spellings(name) if not text.endswith(")"))
    longest = max(spellings, key=len, default=name)
    return longest.removeprefix("void").lstrip() if demangle(name).startswith("void ") else longest


def named(asked: str, names: Collection[str]) -> list[str]:
    """Those that it could mean. A whole name, mangled or not, means only itself."""
    if asked in names:
        return [asked]
    wanted = _squeezed(asked)
    word = trace(asked)
    close = [name for name in names if word in name and wanted in _spellings(name)]
    return [name for name in close if _squeezed(demangle(name)) == wanted] or close


def trace(asked: str) -> str:
    """A word that stands in every symbol that it could mean. Most can then be passed over."""
    found = _LAST_WORD.match(_squeezed(asked).replace("(anonymous namespace)::", " "))
    return found[1] if found and found[1].isascii() else ""


def find(asked: str, names: Collection[str]) -> str:
    """The one name that it means."""
    found = named(asked, names)
    if len(found) > 1:
        raise NoSuchKernel(f"'{asked}' could be any of {len(found)} kernels: {listing(found)}")
    if not found:
        short = {min(_spellings(name), key=len) or name for name in names}
        hint = did_you_mean(asked, sorted({*short, *(n for n in names if asked[:2] == "_Z")}))
        hint = hint or (f"; there is {listing(names)}" if names else "")
        raise NoSuchKernel(f"no kernel is named '{asked}'{hint}")
    return found[0]


def matching(asked: str, names: Collection[str]) -> list[str]:
    """As `named`, but what names no kernel may be a pattern with `*`, `?` or `[...]`."""
    if (found := named(asked, names)) or not _WILDCARD.search(asked):
        return found
    pattern = _squeezed(asked)
    return [n for n in names if any(fnmatchcase(s, pattern) for s in (n, *_spellings(n)))]


def select(asked: str, names: Collection[str]) -> list[str]:
    """The one name that it means, or all that match it as a pattern."""
    if not _WILDCARD.search(asked) or named(asked, names):
        return [find(asked, names)]
    if found := matching(asked, names):
        return found
    raise NoSuchKernel(f"no kernel matches '{asked}'")


def listing(names: Iterable[str]) -> str:
    """The first few, for a message."""
    names = list(names)
    shown = [demangle(name) for name in names[:_LISTED]] + ["..."] * (len(names) > _LISTED)
    if len(set(shown)) < len(shown):  # Static kernels of different files can read alike.
        shown[:_LISTED] = names[:_LISTED]
    return ("; " if any("(" in name for name in shown) else ", ").join(shown)


def _spellings(name: str) -> set[str]:
    """With and without the return type, each scope, the template arguments and the parameters."""
    text, starts, depth = demangle(name), [0], 0
    if text == name:
        return {name}
    ends: list[int] = []
    for mark in _PUNCTUATION.finditer(text):
        if not depth and mark[0] in ("::", " "):
            starts.append(mark.end())
            ends.clear()
        elif not depth and mark[0] in ("<", "("):
            ends.append(mark.start())
        depth += (mark[0] in ("<", "(")) - (mark[0] in (">", ")"))
    return {_squeezed(text[start:end]) for start in (0, *starts[-8:]) for end in (*ends[:3], None)}


def _squeezed(text: str) -> str:
    return _OPTIONAL_SPACE.sub("", " ".join(text.split()))
