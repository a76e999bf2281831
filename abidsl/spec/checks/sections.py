"""What a complete spec must have, and the facts that must agree within one section."""

from ...runtime.model.data_layout import DataLayout
from ...runtime.model.errors import Error
from ...runtime.placement.patterns import matches
from ..conditions import Key, Test
from ..diagnostics import Code, quote
from ..model import Annotation, Slot
from ..nodes import Node
from .findings import Findings, repeats

_BESIDE_RECORDS_ALONE = {
    *("abidsl", "name", "doc", "source", "evidence", "abstract", "extends", "include"),
    *("data_layout", "address_spaces", "enums", "records"),
}


def check(found: Findings) -> None:
    if found.complete:
        _completeness(found)
    _data_layout(found)
    _address_spaces(found)
    _processors(found)
    _annotations(found)
    _launch_bounds(found)
    _companions(found)
    _placement(found)
    _examples(found)


def _completeness(found: Findings) -> None:
    root = found.built.root
    needs: list[tuple[Node, Node, tuple[str, ...]]] = []
    if "records" not in root.entries or root.entries.keys() - _BESIDE_RECORDS_ALONE:
        needs.append((found.name(found.spec), root, ("data_layout", "arguments")))
    if memory := root.entries.get("local_memory"):
        needs.append((memory.key, memory, ("address_space",)))
    if versions := root.entries.get("versions"):
        needs.append((versions.key, versions, ("of", "known")))
    if records := root.entries.get("records"):
        needs += [(r.key, r, ("size", "align", "fields")) for r in records.entries.values()]
    for name, node, keys in needs:
        children = {key: node.find(key) for key in keys}
        absent = [key for key, child in children.items() if not child or child.value in ([], {})]
        if absent:
            message = f"missing `{'` and `'.join(absent)}`, which only an abstract spec may lack"
            found.add(Code.MISSING_KEY, message, name)


def _data_layout(found: Findings) -> None:
    text = found.node(found.spec, "data_layout")
    try:
        DataLayout(found.spec.data_layout)
    except Error as error:
        found.add(Code.BAD_DATA_LAYOUT, str(error), text)
    if found.data_layout and not found.data_layout.legal_integers and found.complete:
        for slot in (slot for slot in found.built.every(Slot) if slot.widen):
            message = "`widen` needs legal integers in the data layout, such as n32:64"
            found.add(Code.BAD_DATA_LAYOUT, message, found.node(slot, "widen"), text)


def _address_spaces(found: Findings) -> None:
    spaces = found.spec.address_spaces
    for number, first, space in repeats((space.number, space) for space in spaces):
        message = f"the address spaces '{first.name}' and '{space.name}' are both number {number}"
        culprits = found.node(space, "number"), found.node(first, "number")
        found.add(Code.DUPLICATE_NUMBER, message, *culprits)
    for space in spaces:
        bits = min(64, found.data_layout.pointer(space.number).bits) if found.data_layout else 64
        if not -(1 << bits - 1) <= space.null_value < 1 << bits:
            message = f"{space.null_value} does not fit in a pointer of {bits} bits"
            found.add(Code.OUT_OF_RANGE, message, found.node(space, "null_value"))


def _processors(found: Findings) -> None:
    processors = found.spec.processors
    written = found.node(processors, "families").entries
    if not (found.complete and processors.default and 0 < len(processors.families) == len(written)):
        return
    if not any(matches(processors.default, *family.names) for family in processors.families):
        message = f"the default processor {quote(processors.default)} is in no family"
        found.add(Code.UNKNOWN_NAME, message, found.node(processors, "default"))


def _annotations(found: Findings) -> None:
    annotations = found.spec.annotations
    for annotation in annotations.keys:
        _annotation(found, annotation)
    with_key = next((annotation for annotation in annotations.keys if annotation.key), None)
    if with_key and found.complete and not found.built.root.find("annotations", "metadata"):
        message = "an annotation's `key` needs `annotations.metadata`"
        found.add(Code.MISSING_KEY, message, found.node(with_key, "key"))
    forms = []
    for annotation in annotations.keys:
        for spelling in annotation.key:
            forms += [(("key", spelling + lane), annotation) for lane in annotation.lanes or ("",)]
    for key in ("attribute", "calling_convention"):
        forms += [((key, getattr(a, key)), a) for a in annotations.keys if getattr(a, key)]
    for (key, word), first, second in repeats(forms):
        message = f"the annotations '{first.name}' and '{second.name}' both read {quote(word)}"
        found.add(Code.DUPLICATE_NAME, message, found.node(second, key), found.node(first, key))


def _annotation(found: Findings, annotation: Annotation) -> None:
    if not (annotation.key or annotation.attribute or annotation.calling_convention):
        message = "missing `key`, `attribute` or `calling_convention`"
        found.add(Code.MISSING_KEY, message, found.name(annotation))
    if annotation.lanes and annotation.encoding != "count":
        message = "an annotation with `lanes` needs `encoding: count`"
        found.add(Code.BAD_LANES, message, found.node(annotation, "lanes"))
    if annotation.encoding.startswith("index") and "parameter" not in annotation.marks:
        message = f"the encoding {annotation.encoding} needs `marks: parameter`"
        found.add(Code.CONFLICTING_KEYS, message, found.node(annotation, "encoding"))


def _launch_bounds(found: Findings) -> None:
    encodings = {key.name: key.encoding for key in found.spec.annotations.keys}
    for bound in found.spec.launch_bounds:
        if encodings.get(bound.annotation or "", "count") != "count":
            message = f"a launch bound needs a `count`, which '{bound.annotation}' is not"
            found.add(Code.BAD_VALUE, message, found.node(bound, "annotation"))
        if bound.flag_attribute and bound.name not in ("uniform_groups", "blocks_are_clusters"):
            message = f"{bound.name} is a number, which a `flag_attribute` cannot give"
            found.add(Code.CONFLICTING_KEYS, message, found.node(bound, "flag_attribute").key)


def _placement(found: Findings) -> None:
    placement = found.spec.placement
    if not (found.complete and found.knows("placement", "offsets")):
        return
    for test in found.built.every(Test) if placement.offsets != "stated" else ():
        if test.key in (Key.DEAD, Key.STATED):
            message = f"IR does not tell `{test.key}`, so `placement` needs `offsets: stated`"
            found.add(Code.CONFLICTING_KEYS, message, found.built.node(test).key)
    if placement.appends_local_variables and placement.offsets not in ("fixed", "indirect"):
        message = "`appends_local_variables` needs `offsets: fixed` or `indirect`"
        found.add(Code.CONFLICTING_KEYS, message, found.node(placement, "appends_local_variables"))


def _companions(found: Findings) -> None:
    for name, first, second in repeats((c.type_name, c) for c in found.spec.companions):
        message = f"the companions '{first.name}' and '{second.name}' are both {quote(name)}"
        culprits = found.node(second, "type_name"), found.node(first, "type_name")
        found.add(Code.DUPLICATE_NAME, message, *culprits)


def _examples(found: Findings) -> None:
    examples = found.spec.examples
    for name, first, second in repeats((example.name, example) for example in examples):
        message = f"an example named '{name}' is already on line {first.at.line}"
        found.add(Code.DUPLICATE_NAME, message, found.name(second))
    for example in examples:
        expected = example.offsets, example.sizes, example.kinds, example.size, example.refused
        if all(value is None for value in expected) and not example.implicit:
            message = "missing `offsets`, `sizes`, `kinds`, `size`, `implicit` or `refused`"
            found.add(Code.MISSING_KEY, message, found.name(example))
    if found.spec.abstract and examples:
        message = "an abstract spec cannot run examples, and its children do not inherit them"
        found.add(Code.CONFLICTING_KEYS, message, found.node(found.spec, "examples").key)
