"""The names that the generator derives are legal, and distinct, in Python and in C++."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence

from ..build import Built
from ..diagnostics import Code, Report
from ..model import Entry, Field, Record
from ..names import camel, is_identifier, is_like_macro, snake, upper
from .findings import Findings, repeats

# The runtime's types, which a target must not hide and a target's header uses unqualified.
_TYPES = """
    Access AddressSpaceInfo Alignment Amount AnnotationKey Argument ArgumentMetadata BitField Block
    CallingConvention Classification Companion Context DataLayout Destination Encoding Error
    Extension Extent Family Field Found Function Image Kernel KernelMarks Kind Launch Layout
    Limit Link Optional
    Local LocalMemory Measure Members Packed Parameter Passed PipeBuiltin PipeCall
    PipeSpecialization PointerShape Raw Read Record Refusal Route Shape Slot Source Span Spelling
    Supplied Target Type TypeKind Verdict WidthAlignment Words
"""
# What else the generated package and namespace hold besides the targets.
_BESIDE_TARGETS = """
    gpuabi std detail index layout classify members pack pack_into unpack matches
    name_of round_up power_of_two_ceiling find_named find_image find_address_space to_argument
"""
# Files and folders beside a target's own. Some file systems ignore case.
_FILES = ("runtime", "types", "llvm", "ir", "sections", "readme")
# What else a target's module and namespace hold besides its records.
_BESIDE_RECORDS = """
    TARGET DATA_LAYOUT ADDRESS_SPACES IMAGES HEADER IMPLICIT_ARGUMENTS PIPES RECORDS RECORD
    AddressSpace ImplicitArgument Annotations Annotation
"""
PACKAGE_NAMES = frozenset([*_TYPES.split(), *_BESIDE_TARGETS.split(), *_FILES])
_MODULE = frozenset((_TYPES + _BESIDE_RECORDS).split())
_MEMBERS = ("launch", "self", "Field", "Route", "RECORD")
_QUERIES = ("of", "str", "tuple", "Annotations")
_PADDING = re.compile("padding_[0-9]+")

_Named = tuple[str, Entry]
"""A name, and the entry that brings it."""


def check_spec_names(specs: Sequence[Built], report: Report) -> None:
    named = (built for built in specs if not built.root.entries["name"].broken)
    # Each name is also a file's, and some file systems ignore case.
    for code_name, first, second in repeats((snake(b.spec.name).lower(), b.spec) for b in named):
        if first.name == second.name:
            message = f"a spec named '{first.name}' is already in {first.at.path}"
            report.add(second.at, Code.DUPLICATE_NAME, message)
        else:
            message = f"this and '{first.name}' in {first.at.path} are both {code_name} in code"
            report.add(second.at, Code.NAME_COLLISION, message)


def check(found: Findings) -> None:
    spec = found.spec
    if found.complete and found.knows("name"):
        taken = {snake(spec.name)} if spec.name.lower() in _FILES else PACKAGE_NAMES
        _scope(found, [(spec.name, spec)], [snake], taken)
    _scope(found, _own(spec.address_spaces), [camel, upper])
    companions = [
        (f"{companion.name}_{lane}" if lane else companion.name, companion)
        for companion in spec.companions
        for lane in companion.lanes or ("",)
    ]
    implicit = _lanes([*spec.placement.header.fields, *spec.implicit_arguments.fields])
    _scope(found, implicit + companions, [camel, upper])
    _scope(found, _own(spec.records), [camel, upper], _MODULE)
    for record in spec.records:
        _record(found, record)
    annotations = spec.annotations.keys
    flags = ("flag", "index_list")
    queries = [(f"is_{a.name}" if a.encoding in flags else a.name, a) for a in annotations]
    if _scope(found, _own(annotations), [camel]):
        _scope(found, queries, [snake], _QUERIES)


def _own(entries: Iterable[Entry]) -> list[_Named]:
    return [(entry.name, entry) for entry in entries]


def _lanes(fields: Iterable[Field]) -> list[_Named]:
    return [(name, field) for field in fields for name in field.lane_names]


def _record(found: Findings, record: Record) -> None:
    members = _lanes(record.fields)
    padding = [snake(name) for name, _ in members if _PADDING.fullmatch(snake(name))]
    if _scope(found, members, [snake], {*_MEMBERS, *padding, camel(record.name)}):
        _scope(found, members, [camel])
    _scope(found, _own(record.routes), [camel])
    for field in record.fields:
        _scope(found, _own(field.bits), [camel])


def _scope(
    found: Findings,
    names: Sequence[_Named],
    forms: Sequence[Callable[[str], str]],
    taken: Collection[str] = (),
) -> bool:
    """Whether the names are fine in each of the forms that they take in one scope."""
    fine = True
    for form in forms:
        for name, entry in names:
            derived = form(name)
            # Only Python has the upper-case form, and none of its keywords is upper case.
            if derived in taken or not (form is upper or is_identifier(derived)):
                user = "generated code uses" if derived in taken else "Python or C++ reserves"
                if derived not in taken and is_like_macro(derived):
                    user = "a C++ header may define as a macro"
                shown = "" if derived == name else f"{derived} in code, "
                message = f"'{name}' is {shown}a name that {user}; choose another"
                found.add(Code.RESERVED_NAME, message, found.name(entry))
                fine = False
        for derived, (one, first), (other, second) in repeats((form(n), (n, e)) for n, e in names):
            message = f"'{one}' and '{other}' are both {derived} in code"
            if one == other:
                message = f"'{first.name}' and '{second.name}' both give the name '{one}'"
            found.add(Code.NAME_COLLISION, message, found.name(second), found.name(first))
            fine = False
    return fine
