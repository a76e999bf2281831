"""Every identifier of a generated file, in its language's usual form or in a user's style."""

import re
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from enum import StrEnum

from ..runtime import Error
from ..spec.names import snake

WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
PADDING = re.compile("padding_[0-9]+")
_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


class Role(StrEnum):
    TYPE = "type"
    MEMBER = "member"
    CONSTANT = "constant"
    FUNCTION = "function"
    # A style's pattern for constants holds for these too.
    ENUMERATOR = "enumerator"
    TABLE = "table"


@dataclass(frozen=True)
class Request:
    """What an identifier is wanted for."""

    role: Role
    words: tuple[str, ...]
    of: str = ""
    """The record or the enum that it belongs to."""
    is_own: bool = False
    """Whether the words are the generator's, and not a spec's."""

    def __str__(self) -> str:
        owner = f" of '{self.of}'" if self.of else ""
        return f"the {self.role} '{'_'.join(self.words)}'{owner}"


@dataclass(frozen=True)
class Conventions:
    """How a language names things."""

    usual: Callable[[Request, str], str]
    """The identifier without a style, given the prefix."""
    is_reserved: Callable[[str], bool]
    has_scopes: bool = True
    """Without them, every name but a member's starts with a prefix and shares one scope."""
    free_for_members: Container[str] = ()
    """Reserved words that a member may have all the same."""


def cases(name: str) -> dict[str, str]:
    """What each placeholder of a pattern stands for. `deviceID` is the words `device` and `ID`."""
    words = [word for word in re.split(r"[^A-Za-z0-9]+", WORD_START.sub("_", name)) if word]
    if name.isupper():
        words = [word.lower() for word in words]
    capitalised = [word[0].upper() + word[1:] for word in words]
    return {
        "name": snake(name),
        "snake": "_".join(words).lower(),
        "UPPER": "_".join(words).upper(),
        "Pascal": "".join(capitalised),
        "camel": "".join([*(word.lower() for word in words[:1]), *capitalised[1:]]),
    }


class Naming:
    """It gives the same answer to the same question, and refuses to give one name to two things."""

    def __init__(
        self,
        conventions: Conventions,
        prefix: str = "",
        patterns: Mapping[str, str] | None = None,
        target: str = "",
        spellings: Mapping[tuple[str, str], str] | None = None,
    ) -> None:
        """`patterns` are a style's, by role. `target` is what `{target}` stands for in them.

        `spellings` has what `{name}` stands for, by record and member, where the spec says.
        """
        self._spellings = spellings or {}
        self._conventions = conventions
        self._prefix = prefix
        self._patterns = patterns or {}
        self._target = snake(target)
        self._given: dict[Request, str] = {}
        self._holders: dict[tuple[str, str], Request] = {}

    @property
    def is_styled(self) -> bool:
        return bool(self._patterns)

    @property
    def given(self) -> list[str]:
        """Those at the file's top level, so far."""
        return [name for scope, name in self._holders if not scope]

    def type(self, name: str, *, own: bool = False) -> str:
        return self._name(Request(Role.TYPE, (name,), is_own=own))

    def member(self, name: str, of: str, *, own: bool = False) -> str:
        return self._name(Request(Role.MEMBER, (name,), of, own))

    def constant(self, *words: str, of: str = "", own: bool = False) -> str:
        """With `of`, it is declared inside that record, where the language allows it."""
        return self._name(Request(Role.CONSTANT, words, of, own))

    def table(self, name: str) -> str:
        return self._name(Request(Role.TABLE, (name,), is_own=True))

    def function(self, *words: str, own: bool = False) -> str:
        return self._name(Request(Role.FUNCTION, words, is_own=own))

    def enumerator(self, name: str, of: str, *, own: bool = False) -> str:
        """Without its enum's qualifier."""
        return self._name(Request(Role.ENUMERATOR, (name,), of, own))

    def _name(self, request: Request) -> str:
        if request in self._given:
            return self._given[request]
        has_own_scope = request.role is Role.MEMBER or self._conventions.has_scopes
        scope = f"{request.role} {request.of}" if request.of and has_own_scope else ""
        name = self._styled(request) or self._conventions.usual(request, self._prefix)
        while holder := self._holders.get((scope, name)):
            if self.is_styled:
                raise Error(f"the style gives the name '{name}' to both {holder} and {request}")
            name += "_"
        self._holders[scope, name] = request
        self._given[request] = name
        return name

    def _styled(self, request: Request) -> str | None:
        is_enumerator = request.role is Role.ENUMERATOR
        is_constant = is_enumerator or request.role is Role.TABLE
        pattern = self._patterns.get(Role.CONSTANT if is_constant else request.role)
        if not pattern:
            return None
        words = request.words
        # A spec's own enumerators are spelled as its header had them, with no enum's name.
        is_qualified = request.role is Role.CONSTANT or (is_enumerator and request.is_own)
        if request.of and is_qualified and not self._conventions.has_scopes:
            words = (request.of, *words)
        forms = cases("_".join(words))
        if request.role is Role.MEMBER:
            forms["name"] = self._spellings.get((request.of, words[0]), forms["name"])
        name = pattern.format(target=self._target, **forms)
        if not _IDENTIFIER.fullmatch(name):
            raise Error(f"the style names {request} '{name}', which is no identifier")
        if request.role is Role.MEMBER and name in self._conventions.free_for_members:
            return name
        return f"{name}_" if self._conventions.is_reserved(name) else name
