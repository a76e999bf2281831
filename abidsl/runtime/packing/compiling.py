"""`Kernel.pack`: a plan, printed as one function and compiled."""

import keyword
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Protocol

from ..model.errors import Unfit
from ..model.launch import Launch
from . import shortcuts
from .plan import Plan
from .printing import print_plan
from .running import arrange, run

# An argument that was left out is _Miss, which no shortcut takes.
_SOURCE = """\
def pack({parameters}*_extra, launch=None, **_named):
    if not (_extra or _named):
        try:
{statements}
            return _pack({operands})
        except _MISSES:
            pass
    return _otherwise(({values}), _extra, _named, launch)
"""


class Pack(Protocol):
    def __call__(self, /, *values: object, launch: Launch | None = None, **named: Any) -> bytes: ...


def compile_pack(plan: Plan) -> Pack:
    values = [
        place.key if plan.by_name and _is_plain(place.key) else f"_v{position}"
        for position, place in enumerate(plan.explicit)
    ]
    if (printed := print_plan(plan, "_plan", values, "launch")) is None:
        return lambda *values, launch=None, **named: run(plan, arrange(plan, values, named), launch)
    source = _SOURCE.format(
        parameters="".join(f"{value}=_Miss, " for value in values),
        statements="\n".join(f"            {line}" for line in printed.statements),
        operands=", ".join(printed.operands),
        values="".join(f"{value}, " for value in values),
    )
    scope: dict[str, Any] = vars(shortcuts) | {
        "_plan": plan,
        "_pack": shortcuts._packer(printed.codes, plan.byte_order),
        "_otherwise": partial(_run_call, plan),
    }
    exec(compile(source, "<pack>", "exec"), scope)
    compiled: Pack = scope["pack"]
    return compiled


def _is_plain(name: str) -> bool:
    """Any other keyword reaches `arrange` through `_named`."""
    is_word = name.isascii() and name.isidentifier() and not keyword.iskeyword(name)
    return is_word and name != "launch" and not name.startswith("_")


def _run_call(
    plan: Plan,
    values: Sequence[object],
    extra: Sequence[object],
    named: Mapping[str, object],
    launch: Launch | None,
) -> bytes:
    first_gap = next((n for n, value in enumerate(values) if value is Unfit), len(values))
    later = zip(plan.explicit[first_gap:], values[first_gap:], strict=True)
    named = {**named, **{place.key: value for place, value in later if value is not Unfit}}
    return run(plan, arrange(plan, (*values[:first_gap], *extra), named), launch)
