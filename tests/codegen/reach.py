"""Which of a spec's rules a layout went through."""

from dataclasses import replace

from abidsl import runtime as rt
from abidsl.runtime.placement import reasons


def rules_of(spec):
    """Each under a name that says where it was written, so that heirs share it."""
    placement = spec.placement
    sections = {
        "arguments": spec.arguments,
        "slots": placement.slots,
        "limits": placement.limits,
        "origins": [origin for origin in placement.origins if origin.base],
        "companions": spec.companions,
        "leading_arguments": spec.leading_arguments,
        "trailing_arguments": spec.trailing_arguments,
        "fields": spec.implicit_arguments.fields,
    }
    return {
        (section, entry.name): (f"{entry.at.path.stem}: {section}.{entry.name}", entry)
        for section, entries in sections.items()
        for entry in entries
    }


def watched(spec, target, reached):
    """The target, which now adds to `reached` the rules that each of its layouts goes through."""
    rules = rules_of(spec)

    def lay_out(context, plan):
        reason = ""
        try:
            target.lay_out(context, plan)
        except rt.Refusal as refusal:
            reason = refusal.reason
            raise
        finally:
            reached.update(
                name
                for (section, _), (name, entry) in rules.items()
                if _is_reached(section, entry, context, plan, reason)
            )

    return replace(target, lay_out=lay_out)


def _is_reached(section, entry, context, plan, reason):
    if section == "limits":
        return reason.startswith(f"{reasons.PAST_LIMIT} {entry.size} bytes") and (
            ("processor" in reason) == bool(entry.processor)
            and (" before " in reason) == bool(entry.feature)
        )
    if section in ("arguments", "slots") and entry.then.refuse:
        return reason == entry.then.refuse
    if reason:
        return reason == reasons.READ_ELSEWHERE and _decided(section, entry, plan)
    if section == "origins":
        # The base shows only in an offset that is no multiple of its alignment.
        is_shifted = any((slot.offset or 0) % slot.align for slot in plan.arguments)
        return context.family == entry.name and is_shifted
    return _decided(section, entry, plan)


def _decided(section, entry, plan):
    for slot in plan.arguments:
        names = {"arguments": slot.rule, "slots": slot.slot_rule, "companions": slot.rule}
        if section in names and names[section] == entry.name:
            return True
        if section not in names and slot.field and slot.name in entry.lane_names:
            return True
    return False
