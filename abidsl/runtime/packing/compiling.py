"""`Kernel.pack`: a plan, printed as one function and compiled."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Protocol

from ..model.errors import Unfit
from ..model.launch import Launch
from . import shortcuts
from .plan import Plan
from .printing import is_plain, print_plan
from .running import arrange, run

# An argument that was left out is _Miss, which no shortcut takes.
_SOURCE = """\
def pack({parameters}*_extra, launch=None{keywords}):
    if {is_expected}:
        try:
{statements}
            return _pack({operands})
        except _MISSES:
            pass
    return _otherwise(({values}), launch, _extra, {named})
"""


class Pack(Protocol):
    def __call__(self, /, *values: object, launch: Launch | None = None, **named: Any) -> bytes: ...


def compile_pack(plan: Plan) -> Pack:
    values = [
        place.key if plan.by_name and _is_keyword(place.key) else f"_v{position}"
        for position, place in enumerate(plan.explicit)
    ]
    if (printed := print_plan(plan, "_plan", values, "launch")) is None:
        return lambda *values, launch=None, **named: run(plan, arrange(plan, values, named), launch)
    source = _SOURCE.format(
        parameters="".join(f"{value}=_Miss, " for value in values),
        keywords=", **_named" * plan.by_name,
        is_expected="not _extra" + " and not _named" * plan.by_name,
        statements="\n".join(f"            {line}" for line in printed.statements),
        operands=", ".join(printed.operands),
        values="".join(f"{value}, " for value in values),
        named="_named" if plan.by_name else "{}",
    )
    scope: dict[str, Any] = vars(shortcuts) | {
        "_plan": plan,
        "_pack": shortcuts._packer(printed.codes, plan.byte_order),
        "_otherwise": partial(_run_call, plan),
    }
    exec(compile(source, "<pack>", "exec"), scope)
    if not plan.by_name:  # Collecting keywords would add a tenth, so Python's own error says it.
        scope["pack"].__qualname__ = f"kernel '{plan.kernel}' is not typed(), so its pack"
    compiled: Pack = scope["pack"]
    return compiled


def _is_keyword(name: str) -> bool:
    """Any other keyword reaches `arrange` through `_named`."""
    return is_plain(name) and name != "launch" and not name.startswith("_")


def _run_call(
    plan: Plan, values: Sequence[object], launch: Any, extra: Sequence[object], named: Any
) -> bytes:
    first_gap = next((n for n, value in enumerate(values) if value is Unfit), len(values))
    later = zip(plan.explicit[first_gap:], values[first_gap:], strict=True)
    named |= {place.key: value for place, value in later if value is not Unfit}
    return run(plan, arrange(plan, (*values[:first_gap], *extra), named), launch)
