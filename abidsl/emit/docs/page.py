"""What a target's reference page says about its arguments. Every string here is Markdown."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from ...spec import model
from ...spec.conditions import Condition
from ...spec.own import is_detected
from ..tables import Tables
from . import conditions as prose
from .literals import code, codes, table, text

EVIDENCE = {
    "hardware": "checked by launching kernels on a GPU",
    "driver": "checked by launching kernels through a real driver, without a GPU",
    "compiler": "checked against a real compiler's output",
    "source": "read from source code, with no compiler to check it against",
}


def notes(*entries: model.Documented) -> str:
    docs = (text(entry.doc) for entry in entries)
    cited = "; ".join(text(source) for entry in entries for source in entry.source)
    return " ".join(filter(None, [*docs, cited and f"Source: {cited}."]))


def remark(entry: model.Documented) -> str:
    """The spec's own words about a section, set apart from what is derived."""
    return notes(entry) and f"> {notes(entry)}"


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


@lru_cache(maxsize=1024)
def condition(when: Condition | None) -> str:
    return prose.condition(when, code)


def _facts(rows: Iterable[tuple[str, object]]) -> str:
    return bullets(f"**{name}:** {value}" for name, value in rows if value)


def overview(spec: model.Spec) -> str:
    detect = spec.detect
    found = prose.series(map(code, detect.triple), "or") if is_detected(spec) else ""
    if found and detect.module_flag:
        flags = (f"{code(flag)} = {value}" for flag, value in detect.module_flag)
        found += f", with the module flag {prose.series(flags)}"
        if detect.without_flag:
            found += " or without it"
    if found and notes(detect):
        found += f". {notes(detect)}"
    return _facts(
        [
            ("Evidence", EVIDENCE.get(spec.evidence or "")),
            ("Describes", _versions(spec)),
            ("Extends", spec.extends and code(spec.files[2 if spec.include else 1].stem)),
            ("Includes", spec.include and code(spec.files[1].stem)),
            ("Triple", spec.triple and code(spec.triple)),
            ("Detected by", found or "nothing; name it with `--target`"),
            ("Data layout", code(spec.data_layout)),
        ]
    )


def _versions(spec: model.Spec) -> str:
    versions = spec.versions
    if not versions or not versions.known:
        return ""
    described = text(f"{versions.of} {prose.series(versions.known)}")
    shown = text(spec.stated_version or "the newest")
    return f"{described}; this page is for {shown}" if versions.known[1:] else described


def address_spaces(spec: model.Spec, tables: Tables) -> str:
    entries = {space.name: space for space in spec.address_spaces}
    rows = []
    for info in (row.value for row in tables.address_spaces):
        entry, bits = entries[info.name], tables.data_layout.pointer(info.number).bits
        number = hex(info.null) if info.null else 0
        null = "all ones" if entry.null_value == -1 else number
        rows.append((info.number, code(info.name), bits, null, notes(entry)))
    return table(("Number", "Name", "Pointer bits", "Null", "Notes"), rows)


def memory(spec: model.Spec) -> str:
    local, constants = spec.local_memory, spec.constants
    shared = []
    if local:
        shared = [f"lies in {code(local.address_space)}."]
        if local.raise_align_up_to > 1:
            shared += [f"Variables are aligned to their size, up to {local.raise_align_up_to}."]
        shared += [notes(local)]
        if local.reserved.size:
            where = prose.series(map(code, local.reserved.cpus))
            shared += [f"On {where}, the first {local.reserved.size} bytes are reserved."]
        if local.allocator == "unknown":
            shared += ["Only a compiled binary tells how much a kernel uses."]
    pooled = constants.address_spaces and f"lie in {codes(constants.address_spaces)}."
    return _facts(
        [
            ("Work-group memory", " ".join(filter(None, shared))),
            ("Constants", pooled and f"{pooled} {notes(constants)}".strip()),
            *((f"Launch bound {code(b.name)}", _bound(b)) for b in spec.every_launch_bound()),
        ]
    )


def _bound(bound: model.LaunchBound) -> str:
    attributes = (bound.flag_attribute, bound.list_attribute, bound.range_attribute)
    places = (
        bound.annotation and f"the annotation {code(bound.annotation)}",
        bound.metadata and f"the metadata {code('!' + bound.metadata)}",
        *(name and f"the attribute {code(name)}" for name in attributes),
        bound.default and str(bound.default),
    )
    return f"{', else '.join(place for place in places if place)}. {notes(bound)}".strip()


def kernel_marks(spec: model.Spec) -> str:
    marks = spec.kernels
    conventions = prose.series((code(name) for name, _ in marks.calling_conventions), "or")
    ways = [f"has the calling convention {conventions}"] if conventions else []
    if marks.annotation:
        ways.append(f"is annotated {code(marks.annotation)}")
    if marks.named_metadata:
        ways.append(f"is listed in {code('!' + marks.named_metadata)}")
    if marks.function_attribute:
        ways.append(f"has the attribute {code(marks.function_attribute)}")
    sentence = f"A function is a kernel if it {', or '.join(ways)}. {notes(marks)}"
    return sentence.strip() if ways else ""


def argument_metadata(spec: model.Spec) -> str:
    keys = spec.argument_metadata
    rows = (
        ("Name", keys.name),
        ("Type name", keys.type_name),
        ("Declared type", keys.declared_type),
        ("Access", keys.access),
        ("Qualifiers", keys.qualifiers),
        ("Source address space", keys.source_space),
        ("That the compiler dropped it", keys.omitted),
    )
    cells = ((fact, ", else ".join(map(code, names))) for fact, names in rows if names)
    return table(("What rules know of a parameter", "Comes from the metadata"), cells)


def rules(listed: Iterable[model.Rule | model.SlotRule], outcome: str) -> str:
    rows = (
        (code(r.name), condition(r.when) if r.when else "otherwise", _outcome(r.then), notes(r))
        for r in listed
    )
    return table(("Rule", "When", outcome, "Notes"), rows)


def _outcome(then: model.Ruling | model.Slot) -> str:
    if then.refuse:
        return f"**refused:** {text(then.refuse)}"
    return prose.verdict(then, code) if isinstance(then, model.Ruling) else prose.slot(then, code)


def placement(spec: model.Spec) -> str:
    return bullets(_placement(spec.placement))


def _placement(place: model.Placement) -> Iterator[str]:
    if place.offsets == "stated":
        yield "There are no offsets until a caller states the facts that IR does not tell."
    if place.offsets == "indirect":
        yield "The kernel takes an array with a pointer to each argument, so there are no offsets."
        if place.appends_local_variables:
            yield "The array ends with an entry for the address of each local variable."
    elif place.offsets != "consumer":
        yield "Arguments lie in their declared order, each at the next multiple of its alignment."
        if place.appends_local_variables:
            yield "Each local variable of the kernel counts as one more pointer parameter."
        if place.header.size:
            yield f"Alignment counts from the end of the header, at {place.header.size}."
        if place.origins:
            yield "On some processors, alignment counts from the base that is listed below."
        if place.min_align > 1:
            yield f"The buffer is aligned to at least {place.min_align}."
        if place.buffer_align:
            yield f"A launcher must align it to at least {place.buffer_align}."
        if place.size_multiple > 1:
            yield f"The buffer's size is rounded up to a multiple of {place.size_multiple}."
    else:
        yield "The compiler that consumes the IR chooses the offsets, so abidsl gives none."
    if place.inline:
        attributes = prose.series(map(code, place.inline), "or")
        yield f"A {attributes} parameter is passed as the bytes that it points to."


def processors(spec: model.Spec) -> str:
    origins = {origin.name: origin for origin in spec.placement.origins}
    rows = []
    for family in spec.processors.families:
        origin, base = origins.get(family.name), "0" if origins else ""
        if origin:
            base = hex(origin.base)
            base += f", or 0 past {origin.up_to} bytes of arguments" if origin.up_to else ""
        said = notes(family, origin) if origin else notes(family)
        rows.append((code(family.name), codes(family.names), base, said))
    return table(("Family", "Processors", "Alignment counts from", "Notes"), rows)


def limits(spec: model.Spec) -> str:
    rows = []
    for limit in sorted(spec.placement.limits, key=lambda limit: limit.size):
        scope = [f"on {code(limit.processor)}"] if limit.processor else []
        scope += [f"below {code(f'+{limit.feature}{limit.below}')}"] if limit.feature else []
        rows.append((limit.size, ", ".join(scope) or "always", notes(limit)))
    return table(("Most bytes", "Applies", "Notes"), rows)


def images(spec: model.Spec) -> str:
    rows = ((code(i.name), i.dimensions, codes(i.access), notes(i)) for i in spec.images)
    return table(("Type", "Dimensions", "Access", "Notes"), rows)


def block_layouts(spec: model.Spec) -> str:
    vectors = {"power_of_two": "its size, rounded up to a power of two", "element": "its element"}
    rows = (
        (
            code(rule.name),
            vectors[rule.vector_align],
            f"{rule.min_array_align}, {rule.min_matrix_align}, {rule.min_struct_align}",
            "yes" if rule.final_padding else "no",
            rule.boundary or "",
            notes(rule),
        )
        for rule in spec.block_layouts
    )
    least = "Least alignment of an array, a matrix, a struct"
    return table(
        ("Rule", "A vector is aligned to", least, "Final padding", "No member straddles", "Notes"),
        rows,
    )


def device_limits(spec: model.Spec) -> str:
    rows = (
        (code(limit.name), limit.most, code(limit.of), codes(limit.rules), notes(limit))
        for limit in spec.device_limits
    )
    return table(("Limit", "Most", "Of", "For the rules", "Notes"), rows)


def spellings(spec: model.Spec) -> str:
    rows = []
    for spelling in spec.spellings:
        example, type_name, access = next(spelling.expand())
        meaning = filter(None, (access, spelling.qualifier, type_name))
        rows.append((codes(spelling.type), code(example), code(" ".join(meaning)), notes(spelling)))
    return table(("IR type", "For example", "Is", "Notes"), rows)


def annotations(spec: model.Spec) -> str:
    rows = (
        (
            code(key.name),
            ", ".join(key.marks),
            codes(spelling + lane for spelling in key.key for lane in key.lanes or ("",)),
            _encoding(key),
            codes(filter(None, (key.attribute, key.calling_convention))),
            notes(key),
        )
        for key in spec.annotations.keys
    )
    return table(("Annotation", "Marks", "Key", "Value", "Attribute or convention", "Notes"), rows)


def _encoding(key: model.Annotation) -> str:
    index = "an index from 0 (1 on a global)" if key.marks[1:] else "an index from 0"
    words = {
        "flag": index if "parameter" in key.marks else "1",
        "index_list": "a node of indices from 1",
        "indexed_value": "65536 times an index from 1, plus the value",
        "count": "a number",
    }
    return words[key.encoding] if key.key else ""


def companions(spec: model.Spec) -> str:
    rows = (
        (
            code(entry.name),
            code(entry.type_name),
            f"{code(entry.type)} {', '.join(map(text, entry.lanes))}",
            condition(entry.inserted_when) if entry.inserted_when else "never",
            notes(entry),
        )
        for entry in spec.companions
    )
    return table(
        ("Companion", "Type name", "Holds", "Inserted after a parameter when", "Notes"), rows
    )


def pipes(spec: model.Spec) -> str:
    alike: dict[tuple[str, str, str], list[str]] = {}
    for builtin in spec.pipes.builtins:
        shape = ", ".join(builtin.operands), builtin.returns, notes(builtin)
        alike.setdefault(shape, []).append(builtin.name)
    rows = ((codes(names), *shape) for shape, names in alike.items())
    return table(("Builtins", "Operands", "Returns", "Notes"), rows)


def specialized_pipes(spec: model.Spec) -> str:
    special = spec.pipes.specialize
    if not (special.functions and special.sizes):
        return "No call is specialised for its packet's size."
    size, symbol = special.symbols(special.functions[0]).popitem()
    return (
        f"A call to {prose.series(map(code, special.functions), 'or')} is specialised when its"
        " packet's size equals its alignment and is"
        f" {prose.series(map(str, sorted(special.sizes)), 'or')}. It loses those two operands, and"
        f" calls {code(symbol)} for {size} bytes, and so on."
    )


def sources(spec: model.Spec) -> str:
    return bullets(map(text, spec.source))
