"""Kernels' names: mangled, demangled, shortened, and as patterns."""

import re
from bisect import bisect
from collections.abc import Collection, Iterable, Iterator
from fnmatch import translate
from functools import cache, lru_cache
from itertools import takewhile

from ..runtime.model.errors import Error, did_you_mean
from .private_names import FILE_PREFIX, FILE_SUFFIX

MAX_MANGLED = 16_384
"""The demangler recurses, on the C stack."""
MAX_DEMANGLED = 131_072

_REFERENCE = re.compile(r"(?<=S)[0-9A-RU-Z]{1,3}(?=_)")
"""Those with S or T are passed over, since `..._SS` `I` `S1_` would look like one."""
_REFERENCES_AT_ONCE = 15
_LONGEST_SUFFIX = 42
_MAX_BRACKET_DEPTH = 48
_OPTIONAL_SPACE = re.compile(r" (?:(?<!\w )|(?!\w))")
_LAST_WORD = re.compile(r"(?> |\w++(?:::| ))*+(\w++)(?:[<(]|\Z)")
_ABI_TAG = re.compile(r"\[abi:[^]]*+\]")
_WILDCARD = re.compile(r"[*?[]")
_LISTED, _NEIGHBOURS = 10, 10
_LONGEST_SHOWN, _LONGEST_LISTING = 120, 400


class NoSuchKernel(Error, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would quote it.


@lru_cache(maxsize=1 << 15)
def demangle(name: str) -> str:
    """As C++ spells it. A name that is not mangled, or is past a limit, comes back as it is."""
    mangled = _without_file(name)
    if not mangled.startswith("_Z") or len(mangled) > MAX_MANGLED:
        return name
    from pycxxfilt import itanium_demangle  # An installation that only handles specs lacks it.

    # Each reference to an earlier part can double the result. So they are let in a few at a
    # time, while the later ones refer to one of the first parts.
    steps = list(_REFERENCE.finditer(mangled))[_REFERENCES_AT_ONCE::_REFERENCES_AT_ONCE]
    tame = _REFERENCE.sub(lambda found: "0" * len(found[0]), mangled) if steps else mangled
    for at in (*(step.start() for step in steps), len(mangled)):
        try:
            text = itanium_demangle(mangled[:at] + tame[at:])
        except ValueError:
            return name
        if not text or len(text) > MAX_DEMANGLED:
            return name
    return text or name


def _without_file(name: str) -> str:
    """In relocatable code, a static name has its file's ID: nvcc's before it, and clang's after."""
    if found := FILE_PREFIX.match(name):
        return name[found.end() + int(found[1]) + 1 :]
    found = FILE_SUFFIX.search(name, max(len(name) - _LONGEST_SUFFIX, 0))
    return name[: found.start()] if found else name


def qualified_name(name: str) -> str:
    """Without its return type and parameters, such as `blas::fill<float>`."""
    spellings = (text for text in _spellings(name) if not text.endswith(")"))
    longest = _ABI_TAG.sub("", max(spellings, key=len, default=name))
    return longest.removeprefix("void").lstrip() if demangle(name).startswith("void ") else longest


def named(asked: str, names: Collection[str]) -> list[str]:
    """Those that it could mean. A whole name, mangled or not, means only itself."""
    if asked in names:
        return [asked]
    wanted, word = _squeezed(asked), trace(asked)
    words = re.findall(r"\w+", wanted)
    whole: list[str] = []
    partial: list[str] = []
    for name in names:
        if word not in name or not _has_all(demangle(name), words):
            continue
        # Squeezing leaves at least every second character.
        fitting = (text for text in _parts(name) if len(text) <= 2 * len(wanted))
        for text in fitting:
            if _squeezed(text) == wanted:
                (whole if text == demangle(name) else partial).append(name)
                break
    return whole or partial


def trace(asked: str) -> str:
    """A word that stands in every symbol that it could mean. Most can then be passed over."""
    found = _LAST_WORD.match(_squeezed(asked).replace("(anonymous namespace)::", " "))
    return found[1] if found and found[1].isascii() else ""


def find(asked: str, names: Collection[str]) -> str:
    """The one name that it means."""
    return _only(asked, named(asked, names), names)


def matching(asked: str, names: Collection[str]) -> list[str]:
    """As `named`, but what names no kernel may be a pattern with `*`, `?` or `[...]`."""
    return named(asked, names) or _by_pattern(asked, names)


def select(asked: str, names: Collection[str]) -> list[str]:
    """The one name that it means, or all that match it as a pattern."""
    found = named(asked, names)
    if found or not _WILDCARD.search(asked):
        return [_only(asked, found, names)]
    if found := _by_pattern(asked, names):
        return found
    raise NoSuchKernel(f"no kernel matches '{shortened(asked)}'")


def listing(names: Iterable[str]) -> str:
    """The first few, for a message. Of long names, it shows where they begin to differ."""
    names = list(names)
    first = names[:_LISTED]
    shown = [demangle(name) for name in first]
    if len(set(shown)) < len(shown):  # Static kernels of different files can read alike.
        shown = first
    shared = _shared_length(shown) if len(shown) > 1 else 0
    separator = "; " if any("(" in name for name in shown) else ", "
    shown = list(dict.fromkeys(shortened(name, shared) for name in shown))
    while sum(map(len, shown)) > _LONGEST_LISTING:
        shown.pop()
    if len(shown) < len(names):
        shown.append("...")
    return separator.join(shown)


def shortened(text: str, shared: int = 0) -> str:
    """A name as a message can hold it, though a template's can have 10,000 characters.

    The first `shared` characters do not tell it from others, so they are the first to go.
    """
    half = _LONGEST_SHOWN // 2
    if len(text) > _LONGEST_SHOWN and shared > half + 20:
        text = f"{text[:half]}...{text[shared - 10 :]}"
    if len(text) > _LONGEST_SHOWN:
        text = f"{text[:_LONGEST_SHOWN]}..."
    return text


def _only(asked: str, found: list[str], names: Collection[str]) -> str:
    if len(found) > 1:
        raise NoSuchKernel(
            f"'{shortened(asked)}' could be any of {len(found)} kernels: {listing(found)}"
        )
    if not found:
        raise NoSuchKernel(f"no kernel is named '{shortened(asked)}'{_hint(asked, names)}")
    return found[0]


def _hint(asked: str, names: Collection[str]) -> str:
    if not names:
        return ""
    if not asked.startswith("_Z"):
        short = sorted({min(_parts(name), key=len) or name for name in names})
        listed = listing(names if len(names) <= _LISTED else short)
        return did_you_mean(asked, map(shortened, short)) or f"; there is {listed}"
    # Comparing it with each of a library's long names would take minutes.
    ordered = sorted(names)
    at = bisect(ordered, asked)
    near = ordered[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS]
    if len(asked) <= _LONGEST_SHOWN:
        return did_you_mean(asked, map(shortened, near)) or f"; there is {listing(names)}"
    shared, nearest = max((_shared_length([asked, name]), name) for name in near)
    return f"; the nearest is '{shortened(nearest, shared)}'"


def _shared_length(texts: list[str]) -> int:
    """How many characters at the start are the same in all."""
    columns = zip(*texts, strict=False)
    return len(list(takewhile(lambda column: len(set(column)) == 1, columns)))


def _by_pattern(asked: str, names: Collection[str]) -> list[str]:
    if not _WILDCARD.search(asked):
        return []
    pattern = _squeezed(asked)
    matches = re.compile(translate(pattern)).match
    # A word that is missing rules a name out, for much less than taking the name apart costs.
    words = re.findall(r"\w+", pattern.partition("[")[0])
    return [
        name
        for name in names
        if matches(name)
        or (_has_all(demangle(name), words) and any(map(matches, _spellings(name))))
    ]


def _has_all(text: str, words: list[str]) -> bool:
    return all(word in text for word in words)


def _spellings(name: str) -> Iterator[str]:
    return map(_squeezed, _parts(name))


def _parts(name: str) -> Iterator[str]:
    """With and without ABI tags, the return type, each scope, template arguments and parameters."""
    text = demangle(name)
    yield text
    if text == name:
        return
    if "[abi:" in text:
        text = _ABI_TAG.sub("", text)
        yield text
    starts: list[int] = []
    ends: list[int] = []
    for mark in _outer_marks().finditer(text):
        if mark[0] in ("::", " "):
            starts.append(mark.end())
            ends.clear()
        else:
            ends.append(mark.start())
    for start in (*reversed(starts[-8:]), 0):
        for end in (*ends[:3], None):
            if start or end:
                yield text[start:end]


@cache
def _outer_marks() -> re.Pattern[str]:
    """It finds `::`, a space, or a pair of brackets with all that they hold."""
    brackets = r"[<(][^<>()]*+[>)]"
    for _ in range(_MAX_BRACKET_DEPTH):
        brackets = rf"[<(](?>[^<>()]++|(?<=-)>|{brackets})*+[>)]"
    # A comparison among template arguments leaves a bracket open. The rest then belongs to it.
    return re.compile(rf"::| |{brackets}|[<(].*")


def _squeezed(text: str) -> str:
    return _OPTIONAL_SPACE.sub("", " ".join(text.split()))
