"""Two specs, fact by fact. A change that nothing here excuses breaks the binary."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any, cast

from ...runtime import Source
from ...spec import model
from ...spec.conditions import AnyOf, Condition
from .canonical import canonical
from .changes import GONE, NEW, Change, Code, Report, was
from .data_layouts import compare_data_layouts
from .entries import compare_tables, pairs, renames
from .rules import (
    compare_arguments,
    compare_conditions,
    compare_limits,
    compare_processors,
    compare_slots,
)

_Judge = Callable[[Any, Any, str], Iterable[Change]]
"""Takes the old value, the new one and their place."""

_Block = model.Header | model.ImplicitArguments | model.Record

_NEVER = AnyOf(())


def compare_specs(old: model.Spec, new: model.Spec) -> Report:
    """Each as it is by default, then what else changed for a version that both describe."""
    changes = _compare(old, new)
    seen = set(changes)
    for version in (version for version in old.editions if version in new.editions):
        for change in _compare(old.editions[version], new.editions[version]):
            if change not in seen and not change.place.startswith("versions"):
                seen.add(change)
                changes.append(replace(change, message=f"{change.message}, at version {version}"))
    return Report(changes)


def _compare(old: model.Spec, new: model.Spec) -> list[Change]:
    families = renames(old.processors.families, new.processors.families)
    renamed = {
        model.AddressSpace: renames(old.address_spaces, new.address_spaces),
        model.Annotation: renames(old.annotations.keys, new.annotations.keys),
        model.Family: families,
        model.Record: renames(old.records, new.records),
        model.Enumeration: renames(old.enums, new.enums),
    }
    followed = {(kind, a): b for kind, names in renamed.items() for a, b in names.items()}
    old, new = canonical(old, followed), canonical(new, {})
    widens = any(rule.then.widen for spec in (old, new) for rule in spec.placement.slots)
    return [
        *_value(_with_new_links(old, new), new, ""),
        *compare_data_layouts(old.data_layout, new.data_layout, widens),
        *(
            Change(Code.RESTATED, f"processors.families.{a}", f"it is now named {b}")
            for a, b in families.items()
        ),
    ]


def _with_new_links(old: model.Spec, new: model.Spec) -> model.Spec:
    """Routes follow the records and fields that they lead through to their new names."""
    links = {
        model.Link(record=a.name, field=x.name): model.Link(record=b.name, field=y.name)
        for a, b in pairs(old.records, new.records)
        if a and b
        for x, y in pairs(a.fields, b.fields)
        if x and y
    }

    def follow(route: model.Route) -> model.Route:
        base = route.base
        return replace(route, base=links.get(base, base)) if isinstance(base, model.Link) else route

    records = (replace(r, routes=tuple(map(follow, r.routes))) for r in old.records)
    return replace(old, records=tuple(records))


def _value(old: Any, new: Any, place: str) -> Iterator[Change]:
    if old == new:
        return
    if type(old) is not type(new) or not is_dataclass(old):
        yield Change(Code.FACT_CHANGED, place, was(old, new))
        return
    for name in (field.name for field in fields(old) if field.compare):
        before, after = getattr(old, name), getattr(new, name)
        if before == after:
            continue
        inner = f"{place}.{name}".lstrip(".")
        judge = _JUDGES.get((type(old), name)) or _JUDGES.get(name, _value)
        if name == "fields":
            yield from _fields(cast(_Block, old), new, inner)
        elif isinstance(judge, Code):
            yield Change(judge, inner, was(before, after))
        else:
            yield from judge(before, after, inner)


def _renamed(old: str, new: str, place: str) -> Iterator[Change]:
    yield Change(Code.RENAMED, place.removesuffix(".name"), f"it is now named {new}")


def _entries(
    old: Sequence[model.Entry], new: Sequence[model.Entry], place: str
) -> Iterator[Change]:
    """Their order does not matter, and a new one harms nothing that was there."""
    for before, after in pairs(old, new):
        if before and after:
            yield from _value(before, after, f"{place}.{before.name}")
        elif before:
            yield Change(Code.ENTRY_REMOVED, f"{place}.{before.name}", GONE)
        elif after:
            yield Change(Code.ENTRY_ADDED, f"{place}.{after.name}", NEW)


def _optional(old: object, new: object, place: str) -> Iterable[Change]:
    if old is not None and new is not None:
        return _value(old, new, place)
    if old is None:
        return [Change(Code.ENTRY_ADDED, place, NEW)]
    return [Change(Code.ENTRY_REMOVED, place, GONE)]


def _fields(old: _Block, new: _Block, place: str) -> Iterator[Change]:
    found = list(pairs(old.fields, new.fields))
    # Were an old field's bytes to change hands, that field would be among these.
    vacated = any(a and (not b or a.bit_range != b.bit_range) for a, b in found)
    for before, after in found:
        if before and after:
            yield from _value(before, after, f"{place}.{before.name}")
        elif before:
            message = f"it was at {before.offset}, and is gone"
            yield Change(Code.FIELD_REMOVED, f"{place}.{before.name}", message)
        elif after and isinstance(new, model.Record) and new.union:
            yield Change(Code.ENTRY_ADDED, f"{place}.{after.name}", NEW)
        elif after:
            code, why = Code.FIELD_ADDED, "an old launcher does not fill it"
            if _is_zero_by_default(after, new) and after.end <= old.size and not vacated:
                code, why = Code.FIELD_IN_PADDING, "the zeros of an old launcher are right for it"
            yield Change(code, f"{place}.{after.name}", f"it is new at {after.offset}; {why}")


def _is_zero_by_default(field: model.Field, block: _Block) -> bool:
    """A record packs what it is not given as zero, where a launch insists on being given it."""
    if field.record:
        return False  # The record that it holds may have constants.
    return field.value == 0 or (field.value == Source.SUPPLIED and isinstance(block, model.Record))


def _enumerators(
    old: Sequence[tuple[str, int]], new: Sequence[tuple[str, int]], place: str
) -> Iterator[Change]:
    before, after = dict(old), dict(new)
    fresh = {value: name for name, value in reversed(new) if name not in before}
    renamed = set()
    for name, value in old:
        if name in after:
            if after[name] != value:
                yield Change(Code.FIELD_VALUE_CHANGED, f"{place}.{name}", was(value, after[name]))
        elif value in fresh:
            renamed.add(fresh[value])
            yield Change(Code.RENAMED, f"{place}.{name}", f"it is now named {fresh[value]}")
        else:
            yield Change(Code.ENTRY_REMOVED, f"{place}.{name}", GONE)
    for name in after:
        if name not in before and name not in renamed:
            yield Change(Code.ENTRY_ADDED, f"{place}.{name}", NEW)


def _enum_of_field(old: str | None, new: str | None, place: str) -> Iterator[Change]:
    """Only under another enum does a value mean something else."""
    yield Change(Code.FIELD_RETYPED if old and new else Code.REDECLARED, place, was(old, new))


def _spellings(
    old: Sequence[model.Spelling], new: Sequence[model.Spelling], place: str
) -> Iterator[Change]:
    before, after = (
        {text: (name, access, s.qualifier) for s in side for text, name, access in s.expand()}
        for side in (old, new)
    )
    return compare_tables(before, after, place)


def _pipes(old: model.Pipes, new: model.Pipes, place: str) -> Iterator[Change]:
    yield from _entries(old.builtins, new.builtins, f"{place}.builtins")
    before, after = (
        {
            f"the form of {function} for size {size}": symbol
            for function in side.functions
            for size, symbol in side.symbols(function).items()
        }
        for side in (old.specialize, new.specialize)
    )
    yield from compare_tables(before, after, f"{place}.specialize")


def _origins(
    old: Sequence[model.Origin], new: Sequence[model.Origin], place: str
) -> Iterator[Change]:
    before, after = ({origin.name: origin for origin in side if origin.base} for side in (old, new))
    for name in before | after:
        zero = model.Origin(name=name, base=0)
        yield from _value(before.get(name, zero), after.get(name, zero), f"{place}.{name}")


def _companions(
    old: Sequence[model.Entry], new: Sequence[model.Entry], place: str
) -> Iterator[Change]:
    """They take room among the arguments, in this order."""
    kept = [(a, b) for a, b in pairs(old, new) if a and b]
    if len(kept) != len(old) or [b for _, b in kept] != list(new):
        yield Change(Code.FACT_CHANGED, place, was(*(tuple(c.name for c in s) for s in (old, new))))
    for before, after in kept:
        yield from _value(before, after, f"{place}.{before.name}")


def _companion_lanes(old: Sequence[str], new: Sequence[str], place: str) -> Iterator[Change]:
    in_place = len(old) == len(new) and all(a == new[n] or a not in new for n, a in enumerate(old))
    yield Change(Code.RENAMED if in_place else Code.FACT_CHANGED, place, was(old, new))


def _insertions(old: Condition | None, new: Condition | None, place: str) -> Iterable[Change]:
    return compare_conditions(old or _NEVER, new or _NEVER, place)


def _words(old: Sequence[str], new: Sequence[str], place: str) -> Iterator[Change]:
    return compare_tables(dict.fromkeys(old), dict.fromkeys(new), place)


def _abstract(old: bool, new: bool, place: str) -> Iterator[Change]:
    yield Change(Code.NOW_ABSTRACT if new else Code.DESCRIPTION_CHANGED, place, was(old, new))


def _detect(old: model.Detect, new: model.Detect, place: str) -> Iterator[Change]:
    return (replace(change, code=Code.DESCRIPTION_CHANGED) for change in _value(old, new, place))


# By attribute, with its class where other classes use the name for something else.
_JUDGES: dict[object, _Judge | Code] = {
    "name": _renamed,
    "when": compare_conditions,
    "enum": _enum_of_field,
    (model.Spec, "name"): Code.DESCRIPTION_CHANGED,
    (model.Spec, "abstract"): _abstract,
    (model.Spec, "evidence"): Code.DESCRIPTION_CHANGED,
    (model.Spec, "examples"): lambda *_: (),  # They test the spec, and are no fact of it.
    (model.Spec, "detect"): _detect,
    (model.Spec, "versions"): _optional,
    (model.Versions, "of"): Code.DESCRIPTION_CHANGED,
    (model.Versions, "known"): _words,
    (model.Spec, "triple"): _optional,
    (model.Spec, "data_layout"): lambda *_: (),  # compare_specs has what it takes to judge it.
    (model.Spec, "address_spaces"): _entries,
    (model.Spec, "images"): _entries,
    (model.Spec, "spellings"): _spellings,
    (model.Spec, "block_layouts"): _entries,
    (model.Spec, "device_limits"): lambda a, b, at: [
        Change(Code.DESCRIPTION_CHANGED, at, "other kernels get a warning")
    ],
    (model.Spec, "processors"): compare_processors,
    (model.Spec, "arguments"): compare_arguments,
    (model.Spec, "companions"): _companions,
    (model.Spec, "leading_arguments"): _companions,
    (model.Spec, "trailing_arguments"): _companions,
    (model.Spec, "pipes"): _pipes,
    (model.Spec, "enums"): _entries,
    (model.Spec, "records"): _entries,
    (model.Spec, "launch_bounds"): _entries,
    (model.AddressSpace, "number"): Code.ADDRESS_SPACE_CHANGED,
    (model.AddressSpace, "null_value"): Code.ADDRESS_SPACE_CHANGED,
    (model.Image, "access"): _words,
    (model.Kernels, "calling_conventions"): lambda a, b, at: compare_tables(dict(a), dict(b), at),
    (model.Kernels, "annotation"): _optional,
    (model.Kernels, "function_attribute"): _optional,
    (model.ArgumentMetadata, "name"): Code.RENAMED,
    (model.Annotations, "keys"): _entries,
    (model.Placement, "min_align"): Code.ALIGNMENT_CHANGED,
    (model.Placement, "buffer_align"): Code.ALIGNMENT_CHANGED,
    (model.Placement, "size_multiple"): Code.SIZE_CHANGED,
    (model.Placement, "slots"): compare_slots,
    (model.Placement, "origins"): _origins,
    (model.Placement, "limits"): compare_limits,
    (model.Header, "size"): Code.SIZE_CHANGED,
    (model.ImplicitArguments, "size"): Code.SIZE_CHANGED,
    (model.ImplicitArguments, "align"): Code.ALIGNMENT_CHANGED,
    (model.ImplicitArguments, "since_llvm"): Code.DESCRIPTION_CHANGED,
    (model.ImplicitArguments, "route"): _optional,
    (model.Field, "offset"): Code.FIELD_MOVED,
    (model.Field, "type"): Code.FIELD_RETYPED,
    (model.Field, "length"): Code.FIELD_RETYPED,
    (model.Field, "extents"): Code.FIELD_RETYPED,
    (model.Field, "record"): Code.FIELD_RETYPED,
    (model.Field, "width"): Code.FIELD_RETYPED,
    (model.Field, "shift"): Code.FIELD_MOVED,
    (model.Field, "anonymous"): Code.REDECLARED,
    (model.Field, "pointer"): Code.REDECLARED,
    (model.Field, "volatile"): Code.REDECLARED,
    (model.Field, "spelling"): Code.REDECLARED,
    (model.Field, "value"): Code.FIELD_VALUE_CHANGED,
    (model.Field, "runtime_only"): Code.DESCRIPTION_CHANGED,
    (model.Field, "bits"): _entries,
    (model.BitField, "shift"): Code.FIELD_MOVED,
    (model.BitField, "width"): Code.FIELD_RETYPED,
    (model.Companion, "lanes"): _companion_lanes,
    (model.Companion, "inserted_when"): _insertions,
    (model.LeadingField, "before_first"): compare_conditions,
    (model.TrailingField, "for_each"): _insertions,
    (model.Record, "size"): Code.SIZE_CHANGED,
    (model.Record, "align"): Code.ALIGNMENT_CHANGED,
    (model.Record, "type_name"): Code.RENAMED,
    (model.Record, "union"): Code.REDECLARED,
    (model.Record, "packed"): Code.REDECLARED,
    (model.Record, "natural_padding"): Code.REDECLARED,
    (model.Enumeration, "type"): Code.FIELD_RETYPED,
    (model.Enumeration, "values"): _enumerators,
    (model.Enumeration, "flags"): Code.REDECLARED,
    (model.Enumeration, "scoped"): Code.REDECLARED,
    (model.Record, "routes"): _entries,
}
