"""The errors that a caller can cause."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class Error(Exception):
    """The input is at fault. The message names the cause and the place."""


class Unfit(Error):
    """A value does not suit its shape. Whoever knows the argument's name catches this."""

    path = ""
    """The members and indices that lead to the fault."""


class Refusal(Error):
    """The target cannot pass a signature, or its layout cannot be known."""

    def __init__(
        self, reason: str, position: int | None = None, argument: str = "", detail: str = ""
    ) -> None:
        text = f"{reason} ({detail})" if detail else reason
        super().__init__(f"argument {argument}: {text}" if argument else text)
        self.reason = reason
        self.detail = detail
        """The figures behind the reason."""
        self.position = position
        """The parameter at fault, or None when it is the whole kernel."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A clause to append to a message, or nothing when no choice is close."""
    spellings = {choice.lower(): choice for choice in choices}
    asked = word[:200].lower()
    # Unless it is a slip of a letter, a choice with a word too many (num_groups for groups) is
    # likelier than one with another word (for full_groups).
    parts = set(asked.split("_"))
    within = [choice for choice in spellings if parts.issuperset(choice.split("_"))]
    close = (
        get_close_matches(asked, spellings, n=1, cutoff=0.85)
        or get_close_matches(asked, within, n=1)
        or get_close_matches(asked, spellings, n=1)
    )
    return f"; did you mean '{spellings[close[0]]}'?" if close else ""


def listed(names: Sequence[str], most: int = 16) -> str:
    shown = ", ".join(names[:most])
    return f"{shown}, ..." if len(names) > most else shown
