"""Laying a spec's nodes over its parent's."""

from .diagnostics import Code, Report, quote, suggest
from .nodes import BROKEN, GAP, Node

MAX_RULES = 1000

_OWN = ("name", "doc", "evidence", "abstract", "extends", "include", "remove", "examples")
RULE_LISTS = ("arguments", "placement.slots")
# The mappings that merge key by key. Anything else is replaced whole.
MERGED = frozenset(
    """
    address_spaces images spellings kernels argument_metadata annotations annotations.keys
    processors processors.families placement placement.header placement.header.fields
    placement.origins placement.limits implicit_arguments implicit_arguments.fields companions
    leading_arguments
    trailing_arguments local_memory launch_bounds constants pipes pipes.builtins pipes.specialize
    records records.* records.*.fields records.*.routes block_layouts device_limits enums
    versions
    """.split()  # noqa: SIM905
)


def inherit(parent: Node | None, child: Node, report: Report) -> Node:
    """The child with everything that it inherits. A broken parent leaves gaps."""
    if parent and not parent.broken:
        parent = parent.holding({k: v for k, v in parent.entries.items() if k not in _OWN})
    if removals := child.entries.get("remove"):
        parent = _remove_all(parent or child.holding({}), removals, report)
    merged = _merge(parent, child, "", report).entries
    merged.pop("remove", None)
    if parent and "source" in parent.entries and "source" in child.entries:
        sources = child.entries["source"].items + parent.entries["source"].items
        merged["source"] = merged["source"].holding(list({s.value: s for s in sources}.values()))
    return child.holding(merged)


def place_below(place: str, key: str) -> str:
    """The dotted path of a key, as MERGED spells it."""
    return "records.*" if place == "records" else f"{place}.{key}".lstrip(".")


def _merge(parent: Node | None, child: Node, place: str, report: Report) -> Node:
    if child.broken:
        return child
    if place in RULE_LISTS:
        return _merge_rules(parent, child, report)
    if place and place not in MERGED:
        if parent and place != "detect":  # A child that is detected at all is detected otherwise.
            _warn_of_dropped(parent, child, child, place.rpartition(".")[2], report)
        return child
    base = parent or child.holding({})
    entries = dict((base.with_gap() if base.broken else base).entries)
    for key, node in child.entries.items():
        entries[key] = _merge(base.find(key), node, place_below(place, key), report)
    return child.holding(entries)


def _warn_of_dropped(old: Node, new: Node, at: Node, name: str, report: Report) -> None:
    """What replaces an entry whole is easily taken to change only the keys that it has."""
    dropped = [k for k in old.entries if k not in new.entries and k not in ("doc", "source", GAP)]
    if dropped and new.entries and GAP not in new.entries:
        message = (
            f"this replaces the inherited {quote(name)} whole, so it loses "
            f"`{'` and `'.join(dropped)}`; restate that, or `remove` the inherited one first"
        )
        report.warn(at.key_at, Code.DROPPED_FACT, message)


def _rules_by_name(rules: Node) -> dict[str, Node]:
    return {rule.text("name") or GAP: rule for rule in rules.items}


def _merge_rules(parent: Node | None, child: Node, report: Report) -> Node:
    rules = _rules_by_name(parent) if parent else {}
    if len(rules.keys() | _rules_by_name(child).keys()) > MAX_RULES:
        report.add(child.key_at, Code.LIMIT, f"more rules than the limit of {MAX_RULES}")
        return child.holding(BROKEN)
    inherits, order, seen = bool(rules), list(rules), dict[str, int]()
    for rule in child.items:
        name = rule.text("name") or GAP
        at = rule.entries.get("name", rule).at
        if name in seen and name != GAP:
            message = f"a rule named {quote(name)} is already on line {seen[name]}"
            report.add(at, Code.DUPLICATE_NAME, message)
            continue
        seen[name] = at.line
        side = next((side for side in ("before", "after") if side in rule.entries), None)
        neighbour = rule.text(side) if side else None
        placed = rule.holding({k: v for k, v in rule.entries.items() if k != side})
        if neighbour in rules and neighbour != name:
            if name in rules:
                order.remove(name)
            position = order.index(neighbour)
            order.insert(position + 1 if side == "after" else position, name)
        elif side or GAP in rules or (inherits and name not in rules):
            if GAP not in rules and not any(v.broken for v in rule.entries.values()):
                _report_unplaced(rule, side, order, report)
            # Its place is unknown, so it must not seem to hide another rule, or be hidden.
            placed = placed.with_gap()
            order += [] if name in rules else [name]
        elif name not in rules:
            order.append(name)
        if name in rules:
            _warn_of_dropped(rules[name], placed, rule.entries.get("name", rule), name, report)
        rules[name] = placed
    return child.holding([rules[name] for name in order])


def _report_unplaced(rule: Node, side: str | None, order: list[str], report: Report) -> None:
    name = rule.text("name")
    if side:
        neighbour = rule.text(side) or ""
        hint = suggest(neighbour, [other for other in order if other != name])
        message = f"no other rule named {quote(neighbour)} is inherited or written above{hint}"
        report.add(rule.entries[side].at, Code.UNKNOWN_NAME, message)
    elif name:
        message = (
            f"the new rule {quote(name)} needs `before` or `after`, or else the name of a rule "
            f"to replace{suggest(name, order)}"
        )
        report.add(rule.entries["name"].at, Code.UNPLACED_RULE, message)


def _remove_all(parent: Node, removals: Node, report: Report) -> Node:
    tree = _Removable(parent, "")
    for path in removals.items:
        if not isinstance(path.value, str):
            return parent.holding(BROKEN)
        if reason := tree.remove(path.value):
            report.add(path.at, Code.BAD_REMOVE, f"cannot remove {quote(path.value)}: {reason}")
    return tree.rest()


class _Removable:
    """A copy of a part of the parent, made once however many paths lead through it."""

    def __init__(self, node: Node, place: str) -> None:
        self._node, self._place = node, place
        self._members = _rules_by_name(node) if place in RULE_LISTS else dict(node.entries)
        self._opened: dict[str, _Removable] = {}

    def remove(self, path: str) -> str | None:
        """Gives the reason if it cannot."""
        key, _, rest = path.partition(".")
        below = place_below(self._place, key)
        if path in self._members:
            del self._members[path]
        elif key not in self._members:
            if not self._node.broken and GAP not in self._members:
                return f"nothing named {quote(key)} is inherited{suggest(key, self._members)}"
        elif below in MERGED or below in RULE_LISTS:
            if key not in self._opened:
                self._opened[key] = _Removable(self._members[key], below)
            return self._opened[key].remove(rest)
        else:
            return f"{quote(key)} can only be removed or replaced whole"
        return None

    def rest(self) -> Node:
        if self._node.broken:
            return self._node
        left = {
            key: self._opened[key].rest() if key in self._opened else member
            for key, member in self._members.items()
        }
        return self._node.holding(list(left.values()) if self._place in RULE_LISTS else left)
