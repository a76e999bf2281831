"""A spec with `extends` resolved. schema.json describes each key; the attributes have their names.

Where YAML takes one word or a list of words, the model has a tuple. A mapping of named entries
is a tuple of entries, in the order written, a parent's first.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from math import prod
from pathlib import Path

from ..runtime.model.formulas import Formula
from .conditions import Condition
from .position import NOWHERE, Position

LAUNCH_BOUNDS = (
    *("max_threads", "required_threads", "uniform_groups", "blocks_are_clusters"),
    *("cluster_size", "max_cluster_rank", "min_blocks", "max_registers"),
)


@dataclass(frozen=True, kw_only=True)
class Documented:
    doc: str = field(default="", compare=False)
    source: tuple[str, ...] = field(default=(), compare=False)
    at: Position = field(default=NOWHERE, compare=False)


@dataclass(frozen=True, kw_only=True)
class Entry(Documented):
    name: str
    since: str | None = field(default=None, compare=False)
    until: str | None = field(default=None, compare=False)


@dataclass(frozen=True, kw_only=True)
class Versions(Documented):
    of: str = "version"
    known: tuple[str, ...] = ()
    writes_files: bool = False


@dataclass(frozen=True, kw_only=True)
class Detect(Documented):
    triple: tuple[str, ...] = ()
    module_flag: tuple[tuple[str, int], ...] = ()
    without_flag: bool = False
    priority: int = 0


@dataclass(frozen=True, kw_only=True)
class AddressSpace(Entry):
    number: int
    null_value: int = 0


@dataclass(frozen=True, kw_only=True)
class Image(Entry):
    dimensions: int
    access: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Spelling(Entry):
    type: tuple[str, ...]
    """Templates, with `{type}` and `{access}`."""
    type_name: tuple[tuple[str, str], ...] = ()
    """Each type name with its word for `{type}`. One plain name has the empty word."""
    access: tuple[tuple[str, str], ...] = ()
    qualifier: str | None = None

    def expand(self) -> Iterator[tuple[str, str, str | None]]:
        """Every spelled type, with the type name and the access that it stands for."""
        for template in self.type:
            accesses = self.access if "{access}" in template else ((None, ""),)
            for type_name, type_word in self.type_name or (("", ""),):
                for access, word in accesses:
                    text = template.replace("{type}", type_word).replace("{access}", word)
                    yield text, type_name, access


@dataclass(frozen=True, kw_only=True)
class BlockLayout(Entry):
    vector_align: str = "power_of_two"
    min_array_align: int = 1
    min_matrix_align: int = 1
    min_struct_align: int = 1
    final_padding: bool = True
    boundary: int = 0


@dataclass(frozen=True, kw_only=True)
class DeviceLimit(Entry):
    of: str
    rules: tuple[str, ...] = ()
    most: int


@dataclass(frozen=True, kw_only=True)
class Kernels(Documented):
    calling_conventions: tuple[tuple[str, int], ...] = ()
    annotation: str | None = None
    named_metadata: str | None = None
    function_attribute: str | None = None


@dataclass(frozen=True, kw_only=True)
class ArgumentMetadata(Documented):
    name: tuple[str, ...] = ()
    type_name: tuple[str, ...] = ()
    declared_type: tuple[str, ...] = ()
    access: tuple[str, ...] = ()
    qualifiers: tuple[str, ...] = ()
    source_space: tuple[str, ...] = ()
    omitted: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Annotation(Entry):
    key: tuple[str, ...] = ()
    marks: tuple[str, ...]
    encoding: str = "flag"
    lanes: tuple[str, ...] = ()
    attribute: str | None = None
    calling_convention: str | None = None


@dataclass(frozen=True, kw_only=True)
class Annotations(Documented):
    metadata: str | None = None
    keys: tuple[Annotation, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Family(Entry):
    names: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Processors(Documented):
    default: str | None = None
    families: tuple[Family, ...] = ()
    in_triple: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, kw_only=True)
class Ruling:
    """The `then` of an argument rule, as written: exactly one of `kind` and `refuse`."""

    kind: str | None = None
    access: str | None = None
    pointee_align: int | None = None
    name: str | None = None
    value: str | int | Formula = "supplied"
    dimension: int = 0
    refuse: str | None = None


@dataclass(frozen=True, kw_only=True)
class Rule(Entry):
    when: Condition | None = None
    then: Ruling


@dataclass(frozen=True, kw_only=True)
class Slot:
    as_pointer_to: str | None = None
    widen: bool = False
    size: int | str | Formula = "alloc"
    align: int | str | Formula = "natural"
    read_align: int = 1
    api_size: int | str | Formula | None = None
    extension: str | None = None
    bound: bool = False
    dropped: bool = False
    refuse: str | None = None


@dataclass(frozen=True, kw_only=True)
class SlotRule(Entry):
    when: Condition | None = None
    then: Slot


@dataclass(frozen=True, kw_only=True)
class BitField(Entry):
    shift: int
    width: int
    enum: str | None = None
    variant: str | None = None


@dataclass(frozen=True, kw_only=True)
class Field(Entry):
    offset: int
    type: str = ""
    """u8 to u64, i8 to i64, f32, f64, bool or char. It is empty if the field is a `record`."""
    lanes: tuple[str, ...] = ()
    length: int | None = None
    value: str | int | Formula = "supplied"
    when: Condition | None = None
    bits: tuple[BitField, ...] = ()
    runtime_only: bool = False
    points_to: str | None = None
    record: str | None = None
    record_size: int = field(default=1, compare=False)
    """The `size` of that record, which is no key of the field."""
    anonymous: bool = False
    extents: tuple[int, ...] = ()
    enum: str | None = None
    pointer: str | None = None
    volatile: bool = False
    spelling: str | None = None
    shift: int = 0
    width: int | None = None

    @property
    def is_float(self) -> bool:
        return self.type.startswith("f")

    @property
    def is_integer(self) -> bool:
        return self.type.startswith(("u", "i"))

    @property
    def element_size(self) -> int:
        if self.record:
            return self.record_size
        return 1 if self.type in ("bool", "char") else int(self.type[1:]) // 8

    @property
    def dimensions(self) -> tuple[int, ...]:
        """Empty unless it is an array."""
        return (self.length,) if self.length else self.extents

    @property
    def lane_size(self) -> int:
        return self.element_size * prod(self.dimensions)

    @property
    def lane_names(self) -> tuple[str, ...]:
        return tuple(f"{self.name}_{lane}" for lane in self.lanes) or (self.name,)

    @property
    def end(self) -> int:
        return self.offset + self.lane_size * len(self.lane_names)

    @property
    def bit_range(self) -> range:
        """The bits of its block that it takes."""
        start = 8 * self.offset + self.shift
        return range(start, start + self.width if self.width else 8 * self.end)


@dataclass(frozen=True, kw_only=True)
class LeadingField(Field):
    offset: int = 0
    align: int = 1
    before_first: Condition


@dataclass(frozen=True, kw_only=True)
class TrailingField(Field):
    offset: int = 0
    align: int = 1
    for_each: Condition | None = None


@dataclass(frozen=True, kw_only=True)
class Read:
    call: str
    returns: str
    """`iN`, `<L x iN>`, or `ptr` for a pointer into the route's address space."""
    variable: str | None = None
    variable_attribute: str | None = None
    operands: tuple[int, ...] = ()
    view: str | None = None
    lane: int | None = None


@dataclass(frozen=True, kw_only=True)
class Link:
    record: str
    field: str


@dataclass(frozen=True, kw_only=True)
class Route(Entry):
    address_space: str
    base: Read | Link
    clear_low_bits: int = 0
    index: Read | None = None


@dataclass(frozen=True, kw_only=True)
class Header(Documented):
    size: int = 0
    fields: tuple[Field, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Origin(Entry):
    """Named after a processor family."""

    base: int
    up_to: int | None = None


@dataclass(frozen=True, kw_only=True)
class Limit(Entry):
    size: int
    processor: str | None = None
    feature: str | None = None
    below: int | None = None


@dataclass(frozen=True, kw_only=True)
class Placement(Documented):
    offsets: str = "fixed"
    appends_local_variables: bool = False
    inline: tuple[str, ...] = ()
    min_align: int = 1
    buffer_align: int | None = None
    size_multiple: int = 1
    header: Header = Header()
    slots: tuple[SlotRule, ...] = ()
    origins: tuple[Origin, ...] = ()
    limits: tuple[Limit, ...] = ()


@dataclass(frozen=True, kw_only=True)
class ImplicitArguments(Documented):
    when: Condition | None = None
    align: int = 1
    size: int = 0
    size_attribute: str | None = None
    omit_past_size: bool = False
    extension: str | None = None
    since_llvm: int | None = None
    route: Route | None = None
    fields: tuple[Field, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Companion(Entry):
    type_name: str
    type: str
    lanes: tuple[str, ...] = ()
    extension: str | None = None
    inserted_when: Condition | None = None
    """About the argument before it. None is never."""


@dataclass(frozen=True, kw_only=True)
class Reservation(Documented):
    size: int = 0
    cpus: tuple[str, ...] = ("*",)


@dataclass(frozen=True, kw_only=True)
class LocalMemory(Documented):
    address_space: str
    raise_align_up_to: int = 1
    allocator: str = "least_padding"
    reserved: Reservation = Reservation()

    @property
    def predictable(self) -> bool:
        """Whether IR alone tells the static size. Users' templates read it."""
        return self.allocator != "unknown"


@dataclass(frozen=True, kw_only=True)
class LaunchBound(Entry):
    annotation: str | None = None
    metadata: str | None = None
    flag_attribute: str | None = None
    list_attribute: str | None = None
    unset: tuple[int, ...] = ()
    range_attribute: str | None = None
    default: int | None = None


@dataclass(frozen=True, kw_only=True)
class Constants(Documented):
    address_spaces: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class PipeBuiltin(Entry):
    operands: tuple[str, ...]
    returns: str


@dataclass(frozen=True, kw_only=True)
class Specialize(Documented):
    functions: tuple[str, ...] = ()
    sizes: tuple[int, ...] = ()
    symbol: str = "{function}_{size}"

    def symbols(self, function: str) -> dict[int, str]:
        sizes = sorted(self.sizes) if function in self.functions else []
        named = self.symbol.replace("{function}", function)
        return {size: named.replace("{size}", str(size)) for size in sizes}


@dataclass(frozen=True, kw_only=True)
class Pipes(Documented):
    builtins: tuple[PipeBuiltin, ...] = ()
    specialize: Specialize = Specialize()


@dataclass(frozen=True, kw_only=True)
class Enumeration(Entry):
    type: str = "u32"
    values: tuple[tuple[str, int], ...]
    flags: bool = False
    scoped: bool = True


@dataclass(frozen=True, kw_only=True)
class Record(Entry):
    size: int
    align: int
    union: bool = False
    packed: bool = False
    natural_padding: bool = False
    version: int | None = None
    type_name: str | None = None
    function_attribute: str | None = None
    fields: tuple[Field, ...]
    routes: tuple[Route, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Example(Entry):
    parameters: tuple[str, ...]
    """In LLVM's syntax, attributes included."""
    cpu: str | None = None
    function_attributes: tuple[str, ...] = ()
    stated: tuple[str, ...] = ()
    dead: tuple[int, ...] = ()
    offsets: tuple[int | None, ...] | None = None
    sizes: tuple[int, ...] | None = None
    kinds: tuple[str, ...] | None = None
    size: int | None = None
    implicit: tuple[tuple[str, int | None], ...] = ()
    refused: str | None = None
    """Part of the reason."""


@dataclass(frozen=True, kw_only=True)
class Spec(Entry):
    """`doc`, `evidence`, `abstract` and `examples` are its own; `source` adds to its parents'."""

    files: tuple[Path, ...] = field(compare=False)
    """Its own file, then each ancestor's."""
    lineage: tuple[str, ...] = field(compare=False)
    """The names of the specs in those files."""
    extends: str | None = field(default=None, compare=False)
    include: str | None = field(default=None, compare=False)
    abstract: bool = False
    evidence: str | None = None
    triple: str | None = None
    detect: Detect = Detect()
    versions: Versions | None = None
    editions: Mapping[str, Spec] = field(default_factory=dict, compare=False, repr=False)
    """The spec for each known version, oldest first. This one has the entries of the newest."""
    stated_version: str | None = field(default=None, compare=False)
    """What followed `@` in its name."""
    data_layout: str = ""
    address_spaces: tuple[AddressSpace, ...] = ()
    images: tuple[Image, ...] = ()
    spellings: tuple[Spelling, ...] = ()
    block_layouts: tuple[BlockLayout, ...] = ()
    device_limits: tuple[DeviceLimit, ...] = ()
    kernels: Kernels = Kernels()
    argument_metadata: ArgumentMetadata = ArgumentMetadata()
    annotations: Annotations = Annotations()
    processors: Processors = Processors()
    arguments: tuple[Rule, ...] = ()
    placement: Placement = Placement()
    implicit_arguments: ImplicitArguments = ImplicitArguments()
    companions: tuple[Companion, ...] = ()
    leading_arguments: tuple[LeadingField, ...] = ()
    trailing_arguments: tuple[TrailingField, ...] = ()
    local_memory: LocalMemory | None = None
    launch_bounds: tuple[LaunchBound, ...] = ()
    constants: Constants = Constants()
    pipes: Pipes = Pipes()
    enums: tuple[Enumeration, ...] = ()
    records: tuple[Record, ...] = ()
    examples: tuple[Example, ...] = ()

    @property
    def is_records_only(self) -> bool:
        """Whether it describes structs, and no kernels."""
        return bool(self.records) and not self.arguments

    def every_launch_bound(self) -> Iterator[LaunchBound]:
        """Those in `launch_bounds`, and those that a count annotation states by its name."""
        counts = {key.name for key in self.annotations.keys if key.encoding == "count"}
        written = {bound.name: bound for bound in self.launch_bounds}
        for name in (name for name in LAUNCH_BOUNDS if name in written or name in counts):
            bound = written.get(name, LaunchBound(name=name))
            yield replace(bound, annotation=bound.annotation or (name if name in counts else None))

    def conditions(self) -> Iterator[Condition | None]:
        yield from (rule.when for rule in self.arguments)
        yield from (rule.when for rule in self.placement.slots)
        yield self.implicit_arguments.when
        yield from (entry.when for entry in self.implicit_arguments.fields)
        yield from (companion.inserted_when for companion in self.companions)
        yield from (entry.before_first for entry in self.leading_arguments)
        yield from (entry.when or entry.for_each for entry in self.trailing_arguments)
