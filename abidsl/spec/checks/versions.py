"""`since` and `until`, against the versions that the spec knows."""

from ..diagnostics import Code
from ..versions import dated_entries, is_within, numbers
from .findings import Findings


def check(found: Findings) -> None:
    for entry in dated_entries(found.built.root):
        since, until = entry.text("since"), entry.text("until")
        key = "since" if since else "until"
        if not found.spec.versions and found.knows("versions"):
            message = f"`{key}` needs `versions`, which names the tool and lists its versions"
            found.add(Code.MISSING_KEY, message, entry.entries[key])
        elif since and until and not is_within(numbers(since), until=numbers(until)):
            message = f"no version is both since {since} and until {until}"
            found.add(Code.CONFLICTING_KEYS, message, entry.entries["until"])
